//! What a class remembers of how `new` builds its objects.

use std::cell::UnsafeCell;

use inlay_heap::SizeClass;

use super::hierarchy::Classes;
use super::method::Method;
use crate::object::{Func, Gc, Header, KeywordList, Obj};
use crate::value::{Raw, Sym};

/// Where a field's value comes from: an immediate constant, or an absent value with an argument's register above it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct FieldSource(pub Raw);

impl FieldSource {
    /// A parameter that was not given, and what stands for `self`. Neither can be stored.
    pub const UNKNOWN: FieldSource = FieldSource(Raw::ABSENT);

    pub fn argument(register: usize) -> FieldSource {
        FieldSource(Raw::from_bits(Raw::ABSENT.bits() | (register as u64) << 8))
    }

    /// The register of the argument, unless it is a constant.
    #[inline(always)]
    pub fn register(self) -> Option<usize> {
        (self.0.bits() as u8 == Raw::ABSENT.bits() as u8).then_some((self.0.bits() >> 8) as usize)
    }

    /// # Safety
    /// `base` must be a window of the call that the template is for.
    #[inline(always)]
    pub unsafe fn read(self, base: *const Raw) -> Raw {
        // SAFETY: an argument's register is within the window.
        self.register().map_or(self.0, |register| unsafe { base.add(register).read() })
    }
}

/// All that an `initialize` does, where that is only to store.
#[derive(Default)]
pub(crate) struct Template {
    /// The variables, in the order of first assignment.
    pub names: Vec<Sym>,
    pub sources: Vec<FieldSource>,
    pub freezes: bool,
    /// How many Ruby methods it stands for, which is its cost in fuel.
    pub calls: u8,
}

pub(crate) enum Way {
    /// `initialize` or the size of instances has changed since it was worked out.
    Expired,
    /// The fields are the first so many arguments, in order.
    Copy(usize),
    /// Where each field comes from.
    Fill(Box<[FieldSource]>),
    /// The same for an object that keeps its variables in a table.
    FillTable(Box<Template>),
    /// Enter `initialize`, whose parameters are the arguments as they lie.
    Enter(Gc<Method>, Gc<Func>),
    /// Call `initialize` as any other method is called.
    Invoke(Gc<Method>),
}

pub(crate) struct Recipe {
    /// The header of a new object: with its final shape if it is filled, and with no variables otherwise.
    pub header: Header,
    pub size_class: SizeClass,
    /// The fuel for the calls that filling saves.
    pub calls: u8,
    pub way: Way,
}

/// How `new` builds a plain object of one class from one list of arguments. It lasts as long as its class.
pub(crate) struct Constructor {
    pub count: usize,
    pub keywords: KeywordList,
    recipe: UnsafeCell<Recipe>,
    pub next: Option<Box<Constructor>>,
}

impl Constructor {
    pub fn new(count: usize, keywords: KeywordList, recipe: Recipe, next: Option<Box<Constructor>>) -> Constructor {
        Constructor { count, keywords, recipe: UnsafeCell::new(recipe), next }
    }

    /// The recipe, to be used before any Ruby runs.
    #[inline(always)]
    pub fn recipe(&self) -> &Recipe {
        // SAFETY: it is replaced only when a method or a class changes, and callers hold it across neither.
        unsafe { &*self.recipe.get() }
    }

    pub fn renew(&self, recipe: Recipe) {
        // SAFETY: as in `recipe`.
        unsafe { *self.recipe.get() = recipe };
    }

    pub fn expire(&self) {
        self.renew(Recipe { way: Way::Expired, ..*self.recipe() });
    }
}

impl Recipe {
    /// A new object with no variables, for `initialize` to fill.
    #[inline(always)]
    pub fn allocate(&self, classes: &Classes) -> Obj {
        let object = classes.allocate_slot(self.size_class, self.header);
        // SAFETY: every slot has a body word. In an object with no shape, zero says that it has no table yet.
        unsafe { object.body::<usize>().write(0) };
        object
    }

    /// Fills a new object from the window at `base`, if the way is to fill its slot.
    ///
    /// # Safety
    /// `base` must be a window of the call that this recipe is for.
    #[inline(always)]
    pub unsafe fn fill(&self, classes: &Classes, base: *const Raw) -> Option<Raw> {
        // SAFETY: the slot was chosen to hold the fields, and each source is a constant or one of the arguments.
        // The stores are volatile so that these stay plain loops: most objects have too few fields for anything else.
        unsafe {
            match &self.way {
                &Way::Copy(count) => {
                    let object = classes.allocate_slot(self.size_class, self.header);
                    for index in 0..count {
                        object.body::<Raw>().add(index).write_volatile(base.add(1 + index).read());
                    }
                    Some(object.value())
                }
                Way::Fill(sources) => {
                    let object = classes.allocate_slot(self.size_class, self.header);
                    for (index, source) in sources.iter().enumerate() {
                        object.body::<Raw>().add(index).write_volatile(source.read(base));
                    }
                    Some(object.value())
                }
                _ => None,
            }
        }
    }
}

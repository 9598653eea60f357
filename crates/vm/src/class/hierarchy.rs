//! Classes and modules: their objects, their ids, and their superclasses.
//!
//! Invariant: classes, methods and linked code never move, and only a major collection frees them. Sites may
//! therefore point at them, so long as each major collection empties the sites that point at the dead.

use std::cell::{Cell, RefCell};
use std::ptr::NonNull;

use inlay_sparse::Table;

use super::assumptions::{Assumptions, Dependant, Subject};
use super::constants::Constant;
use super::constructor::Constructor;
use super::intact::Intact;
use super::library::CoreLibrary;
use super::lookup::Recent;
use super::method::{Entry, Method};
use crate::object::{Gc, Header, IvarTable, Kind, Layout, Obj, Objects, Ordered, SideTable};
use crate::value::{Allocator, CLASS, ClassId, ClassRow, MODULE, ROWS, Raw, Sym, Value};

/// The objects, with all that says which methods and variables they have.
pub struct Classes {
    pub(super) objects: Objects,
    pub(crate) intact: Intact,
    pub(crate) class_table: RefCell<ClassTable>,
    pub(crate) recent: Recent,
    pub(crate) assumptions: RefCell<Assumptions>,
    /// What is told when a name changes that compiled code has assumed something of.
    pub(crate) dependant: Cell<Option<NonNull<dyn Dependant>>>,
    pub(crate) side_ivars: RefCell<SideTable<IvarTable>>,
    /// What the tables in `side_ivars` have allocated.
    pub(crate) side_ivar_bytes: Cell<usize>,
    pub(crate) library: &'static CoreLibrary,
    pub(crate) uses_shapes: bool,
}

impl std::ops::Deref for Classes {
    type Target = Objects;

    #[inline(always)]
    fn deref(&self) -> &Objects {
        &self.objects
    }
}

/// Who may call a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Public,
    Protected,
    Private,
    /// The core library and the compiler. To scripts it does not exist.
    Internal,
}

/// How a class with members takes their values in `new`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberStyle {
    Struct,
    KeywordStruct,
    Data,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flavor {
    Class,
    Module,
    Singleton,
}

#[repr(C)]
pub(crate) struct Class {
    header: Cell<Header>,
    pub superclass: Cell<Option<Gc<Class>>>,
    /// The name as a frozen String or `nil`; for a singleton class, its one instance.
    pub label: Cell<Raw>,
    pub id: ClassId,
    pub flavor: Flavor,
    pub allocator: Cell<Allocator>,
    /// How many variables new instances get room for, or [`Class::UNKNOWN_FIELDS`].
    pub fields: Cell<u8>,
    /// How often its instances have forked the tree of shapes.
    pub forks: Cell<u8>,
    /// Whether a cache may depend on this class's methods or ancestors.
    pub looked_into: Cell<bool>,
    /// Whether some class or module has this one among its mixins.
    pub mixed_in: Cell<bool>,
    pub has_subclasses: Cell<bool>,
    /// Whether one of its instances has been given a singleton class.
    pub has_lost_instance: Cell<bool>,
    pub has_permanent_name: Cell<bool>,
    /// See [`sealed`].
    pub is_sealed: Cell<bool>,
    /// Whether the built-in methods and constants are still to be put in their tables.
    pub lacks_builtin_methods: Cell<bool>,
    pub lacks_builtin_constants: Cell<bool>,
    pub tables: RefCell<Tables>,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for Class {
    const KIND: Kind = Kind::Class;
}

#[derive(Default)]
pub(crate) struct Tables {
    pub methods: Table<Entry>,
    /// What lookups from this class found, or did not.
    pub cache: Table<Option<Gc<Method>>>,
    /// The first of a list with one for each way that `new` has been called.
    pub constructors: Option<Box<Constructor>>,
    pub rare: Option<Box<Rare>>,
}

impl Tables {
    /// The constructors, for as long as the class lives.
    #[inline]
    pub fn constructors<'a>(&self) -> impl Iterator<Item = &'a Constructor> + use<'a> {
        // SAFETY: each is boxed, and is dropped only with the class.
        let first = self.constructors.as_deref().map(|first| unsafe { &*std::ptr::from_ref(first) });
        std::iter::successors(first, |constructor| constructor.next.as_deref())
    }
}

/// What most classes do without.
#[derive(Clone, Default)]
pub(crate) struct Rare {
    /// The ancestors up to the superclass: prepended modules, the class itself, included modules. Empty if that is
    /// the class alone.
    pub chain: Vec<Gc<Class>>,
    pub constants: Ordered<Constant>,
    pub class_vars: Ordered<Raw>,
    /// The instance variables of the class itself.
    pub ivars: Ordered<Raw>,
    /// The built-in methods that scripts have replaced or removed.
    pub replaced: Vec<Gc<Method>>,
    pub members: Option<(Box<[Sym]>, MemberStyle)>,
    /// The most bytes that it has taken, which is what the heap has been told of.
    counted_bytes: usize,
}

impl Rare {
    fn bytes(&self) -> usize {
        size_of::<Rare>()
            + (self.chain.capacity() + self.replaced.capacity()) * 8
            + self.constants.allocated_bytes()
            + self.class_vars.allocated_bytes()
            + self.ivars.allocated_bytes()
    }
}

const _: () = assert!(size_of::<Class>() <= 80);

impl Class {
    /// No instance has so many. It stands until the first one is made.
    pub const UNKNOWN_FIELDS: u8 = u8::MAX;

    pub fn is_module(&self) -> bool {
        self.flavor == Flavor::Module
    }

    pub fn is_singleton(&self) -> bool {
        self.flavor == Flavor::Singleton
    }

    /// The one instance of a singleton class.
    pub fn attached(&self) -> Option<Raw> {
        self.is_singleton().then(|| self.label.get())
    }

    #[inline]
    pub fn with_rare<R>(&self, read: impl FnOnce(&Rare) -> Option<R>) -> Option<R> {
        self.tables.borrow().rare.as_deref().and_then(read)
    }

    /// What the heap has been told that it owns.
    pub fn counted_bytes(&self) -> usize {
        CLASS_OUTSIDE_BYTES + self.with_rare(|rare| Some(rare.counted_bytes)).unwrap_or(0)
    }

    pub fn outside_bytes(&self) -> usize {
        let tables = self.tables.borrow();
        let rare = tables.rare.as_deref().map_or(0, Rare::bytes);
        tables.methods.allocated_bytes() + tables.cache.allocated_bytes() + rare
    }
}

impl Gc<Class> {
    /// The class and its superclasses.
    #[inline]
    pub(crate) fn lineage(self) -> impl Iterator<Item = Gc<Class>> {
        std::iter::successors(Some(self), |class| class.superclass.get())
    }
}

/// Every living class, by id.
#[derive(Default)]
pub(crate) struct ClassTable {
    pub slots: Vec<Option<Gc<Class>>>,
    pub free: Vec<ClassId>,
}

/// What a class is taken to own beside its [`Rare`] tables, for pacing collections and for the memory limit.
const CLASS_OUTSIDE_BYTES: usize = 128;

impl Classes {
    #[inline(always)]
    pub(crate) fn new(objects: Objects, library: &'static CoreLibrary, uses_shapes: bool) -> Classes {
        Classes {
            objects,
            intact: Intact::default(),
            class_table: RefCell::default(),
            recent: Recent::default(),
            assumptions: RefCell::default(),
            dependant: Cell::new(None),
            side_ivars: RefCell::default(),
            side_ivar_bytes: Cell::new(0),
            library,
            uses_shapes,
        }
    }

    #[inline]
    pub(crate) fn class(&self, id: ClassId) -> Gc<Class> {
        // SAFETY: the table is borrowed mutably only where no lookup is made.
        let table = unsafe { self.class_table.try_borrow_unguarded().unwrap_unchecked() };
        table.slots[id.0 as usize].expect("an object keeps its class alive")
    }

    /// The class that methods of `value` are looked up in.
    #[inline]
    pub(crate) fn class_of(&self, value: Value<'_>) -> Gc<Class> {
        self.class(value.class_id())
    }

    /// The class of `value` that is not a singleton.
    #[inline]
    pub(crate) fn real_class(&self, value: Value<'_>) -> Gc<Class> {
        let class = self.class_of(value);
        class.lineage().find(|class| !class.is_singleton()).unwrap_or(class)
    }

    pub(crate) fn all_classes(&self) -> Vec<Gc<Class>> {
        self.class_table.borrow().slots.iter().flatten().copied().collect()
    }

    /// Changes the tables that most classes lack, with the barrier.
    pub(crate) fn edit_rare<R>(&self, class: Gc<Class>, edit: impl FnOnce(&mut Rare) -> R) -> R {
        self.touch(class.object());
        let mut tables = class.tables.borrow_mut();
        let rare = tables.rare.get_or_insert_default();
        let counted = rare.counted_bytes;
        let result = edit(rare);
        rare.counted_bytes = rare.bytes().max(counted);
        if rare.counted_bytes > counted {
            self.add_outside(class.object(), rare.counted_bytes - counted);
        }
        result
    }

    fn make_class(&self, flavor: Flavor, instance_of: ClassId, superclass: Option<Gc<Class>>) -> Option<Gc<Class>> {
        let mut table = self.class_table.borrow_mut();
        let id = table.free.pop().unwrap_or(ClassId(table.slots.len() as u32));
        if id.0 >= Header::CLASS_LIMIT {
            return None;
        }
        let class = self.allocate_lasting(Class {
            header: Cell::new(Header::new(Kind::Class, instance_of)),
            superclass: Cell::new(superclass),
            label: Cell::new(Raw::NIL),
            id,
            flavor,
            allocator: Cell::new(superclass.map_or(Allocator::None, |class| class.allocator.get())),
            fields: Cell::new(Class::UNKNOWN_FIELDS),
            forks: Cell::new(0),
            looked_into: Cell::new(false),
            mixed_in: Cell::new(false),
            has_subclasses: Cell::new(false),
            has_lost_instance: Cell::new(false),
            has_permanent_name: Cell::new(false),
            is_sealed: Cell::new(superclass.is_some_and(|class| self.seals_subclasses(class))),
            lacks_builtin_methods: Cell::new(false),
            lacks_builtin_constants: Cell::new(false),
            tables: RefCell::default(),
        });
        self.add_outside(class.object(), CLASS_OUTSIDE_BYTES);
        match table.slots.get_mut(id.0 as usize) {
            Some(freed) => *freed = Some(class),
            None => table.slots.push(Some(class)),
        }
        drop(table);
        superclass.inspect(|&superclass| self.note_subclass_of(superclass));
        Some(class)
    }

    fn note_subclass_of(&self, class: Gc<Class>) {
        if !class.has_subclasses.replace(true) {
            self.review_units(Subject::Instances(class.id));
        }
    }

    /// A class with no name. With no superclass it is uninitialised.
    pub(crate) fn try_new_class(&self, superclass: Option<Gc<Class>>) -> Option<Gc<Class>> {
        let class = self.make_class(Flavor::Class, CLASS, superclass)?;
        // Subclasses inherit singleton methods, so a class has its own singleton from the start.
        self.try_singleton_class(class.object())?;
        Some(class)
    }

    /// Gives an uninitialised class its superclass.
    pub(crate) fn set_superclass(&self, class: Gc<Class>, superclass: Gc<Class>) {
        class.allocator.set(superclass.allocator.get());
        for (below, above) in [(class, superclass), (self.class_of(class.value()), self.class_of(superclass.value()))] {
            below.superclass.set(Some(above));
            self.note_subclass_of(above);
            below.is_sealed.set(self.seals_subclasses(superclass));
            self.touch(below.object());
            if below.looked_into.get() {
                self.hierarchy_changed();
            }
        }
    }

    pub(crate) fn try_new_module(&self, instance_of: ClassId) -> Option<Gc<Class>> {
        self.make_class(Flavor::Module, instance_of, None)
    }

    pub(crate) fn existing_singleton(&self, object: Obj) -> Option<Gc<Class>> {
        Some(self.class(object.class_id())).filter(|class| class.attached() == Some(object.value()))
    }

    /// The object's singleton class, made if need be.
    pub(crate) fn try_singleton_class(&self, object: Obj) -> Option<Gc<Class>> {
        if let Some(singleton) = self.existing_singleton(object) {
            return Some(singleton);
        }
        // Its superclasses need theirs first, and there may be too many of them to recurse over.
        let above = object.value().cast::<Class>().and_then(|class| class.superclass.get());
        let superclasses = above.into_iter().flat_map(Gc::lineage).map(Gc::object);
        let lacking: Vec<Obj> = superclasses.take_while(|&class| self.existing_singleton(class).is_none()).collect();
        lacking.into_iter().rev().try_for_each(|class| self.make_singleton(class).map(drop))?;
        self.make_singleton(object)
    }

    fn make_singleton(&self, object: Obj) -> Option<Gc<Class>> {
        let above = object.value().cast::<Class>().and_then(|class| class.superclass.get());
        let parent = self.class(above.map_or(object, Gc::object).class_id());
        // Until it is asked for its own singleton, it answers as its superclass does.
        let singleton = self.make_class(Flavor::Singleton, parent.object().class_id(), Some(parent))?;
        singleton.label.set(object.value());
        singleton.is_sealed.set(object.value().cast::<Class>().unwrap_or(parent).is_sealed.get());
        singleton.object().update_header(|header| header.with(Header::FROZEN, object.header().is_frozen()));
        self.change_class(object, singleton.id);
        if let Some(text) = object.value().as_str() {
            text.thaw();
        }
        Some(singleton)
    }

    /// `class` must lay its instances out as the object is.
    pub(crate) fn change_class(&self, object: Obj, class: ClassId) {
        let former = self.class(object.class_id());
        object.update_header(|header| header.with_class(class));
        if !former.has_lost_instance.replace(true) {
            self.review_units(Subject::Instances(former.id));
        }
        self.touch(object);
    }

    pub(crate) fn builtin_rows(&self) -> impl Iterator<Item = &'static ClassRow> + use<> {
        ROWS.iter().chain(self.library.classes)
    }

    pub(crate) fn builtin_row(&self, class: ClassId) -> Option<&'static ClassRow> {
        self.builtin_rows().nth(class.0 as usize)
    }

    /// Makes the built-in classes, and then their singletons. Their tables stay empty until they are needed.
    pub(crate) fn create_builtin_classes(&self) -> Option<()> {
        // Each has a singleton class, and so has `main`.
        self.class_table.borrow_mut().slots.reserve_exact(2 * self.builtin_rows().count() + 1);
        for row in self.builtin_rows() {
            let (flavor, instance_of) = if row.is_module { (Flavor::Module, MODULE) } else { (Flavor::Class, CLASS) };
            let class = self.make_class(flavor, instance_of, row.superclass.map(|id| self.class(id)))?;
            class.allocator.update(|inherited| row.allocator.unwrap_or(inherited));
            class.has_permanent_name.set(true);
            class.is_sealed.update(|inherited| inherited || self.library.sealed.contains(&class.id));
            class.lacks_builtin_methods.set(true);
            class.lacks_builtin_constants.set(true);
        }
        for (class, row) in self.all_classes().into_iter().zip(self.builtin_rows()) {
            self.try_singleton_class(class.object())?.lacks_builtin_methods.set(true);
            if !row.includes.is_empty() {
                let modules = row.includes.iter().map(|&id| self.class(id)).inspect(|module| module.mixed_in.set(true));
                self.edit_rare(class, |rare| rare.chain = std::iter::once(class).chain(modules).collect());
            }
        }
        Some(())
    }
}

//! `new` without `Class#new`: allocates in the receiver's register, and enters `initialize` with the arguments where
//! they lie. Where `initialize` only stores, a template fills the object and no frame is pushed at all.

use inlay_heap::SizeClass;

use super::call::ENTERED;
use super::keywords::KeywordList;
use super::plan::Plan;
use super::template::Source;
use super::window::Window;
use crate::internal::*;
use crate::limits::UNCHECKED_BYTES;
use crate::object::shape::ShapeId;

/// How `new` builds a plain object of one class from one list of arguments.
pub(crate) struct Constructor {
    /// The header of a new object: with its final shape for a template, and with no variables otherwise.
    header: Header,
    size_class: SizeClass,
    pub way: Way,
    count: usize,
    keywords: KeywordList,
    next: Option<Box<Constructor>>,
}

pub(crate) enum Way {
    /// The fields are the first so many arguments, in order.
    Copy(usize),
    /// Where each field comes from.
    Template(Box<[Source]>),
    /// Enter `initialize`, whose parameters are the arguments as they lie.
    Enter(Gc<Method>, Gc<Func>),
    /// Call `initialize` by the general path.
    Invoke(Gc<Method>),
}

/// A class keeps this many constructors. A splat can ask for any number.
const MOST_CONSTRUCTORS: usize = 12;

impl Constructor {
    /// A new object, whose fields a template has yet to fill.
    #[inline(always)]
    pub fn allocate(&self, vm: &Vm) -> Obj {
        vm.allocate_slot(self.size_class, self.header)
    }

    /// Fills a new object from the window at `base`, if the way is a template.
    ///
    /// # Safety
    /// `base` must be a window of the call that this constructor is for.
    #[inline(always)]
    pub unsafe fn instantiate(&self, vm: &Vm, base: *const Raw) -> Option<Raw> {
        // SAFETY: the slot was chosen to hold the fields, and each source is a constant or one of the arguments.
        unsafe {
            match &self.way {
                &Way::Copy(count) => {
                    let object = self.allocate(vm);
                    for index in 0..count {
                        // Volatile, so that this stays a plain loop: most objects have too few fields for anything else.
                        object.body::<Raw>().add(index).write_volatile(base.add(1 + index).read());
                    }
                    Some(object.value())
                }
                Way::Template(sources) => {
                    let object = self.allocate(vm);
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

impl Vm {
    /// The constructor for `receiver.new` with such arguments, if `receiver` is a class of plain objects.
    #[inline]
    pub(super) fn constructor_for(
        &self,
        receiver: Raw,
        count: usize,
        keywords: KeywordList,
    ) -> Result<Option<*const Constructor>> {
        let Some(class) = receiver.cast::<Class>() else { return Ok(None) };
        let tables = class.tables.borrow();
        let mut known = 0;
        for constructor in
            std::iter::successors(tables.constructors.as_deref(), |constructor| constructor.next.as_deref())
        {
            if (constructor.count, constructor.keywords) == (count, keywords) {
                return Ok(Some(constructor));
            }
            known += 1;
        }
        drop(tables);
        let is_plain = class.allocator.get() == Allocator::Object && !class.is_singleton() && self.options.shapes;
        if !is_plain || known == MOST_CONSTRUCTORS {
            return Ok(None);
        }
        self.add_constructor(class, count, keywords)
    }

    #[cold]
    fn add_constructor(
        &self,
        class: Gc<Class>,
        count: usize,
        keywords: KeywordList,
    ) -> Result<Option<*const Constructor>> {
        let Some(initialize) = self.find_method(class, known!("initialize")) else { return Ok(None) };
        let size_class = self.instance_size_class(class);
        let mut header = Header::new(Kind::Object, class.id).with_detail(ShapeId::root(size_class).0);
        let capacity = self.heap.size_classes().size_of(size_class) / 8 - 1;
        let template =
            self.template(class, initialize, count, keywords)?.filter(|template| template.names.len() <= capacity);
        let shaped = template.and_then(|template| {
            Some((self.shapes.borrow_mut().with_names(ShapeId::root(size_class), &template.names)?, template))
        });
        let way = match (shaped, initialize.body.get()) {
            (Some((shape, template)), _) => {
                self.keep_shape(shape);
                header = header.with_detail(shape.0).with(Header::FROZEN, template.freezes);
                let in_order =
                    template.sources.iter().zip(1..).all(|(&source, register)| source == Source::argument(register));
                if in_order { Way::Copy(template.sources.len()) } else { Way::Template(template.sources.into()) }
            }
            _ if self.takes_positional_members(class, count, keywords) => return Ok(None),
            (_, Body::Ruby(func)) if Plan::new(self, func, count, keywords).is_some_and(Plan::is_identity) => {
                Way::Enter(initialize, func)
            }
            _ => Way::Invoke(initialize),
        };
        let constructors = &mut class.tables.borrow_mut().constructors;
        let constructor = Constructor { header, size_class, way, count, keywords, next: constructors.take() };
        Ok(Some(&**constructors.insert(Box::new(constructor))))
    }

    /// Builds an object by `constructor`, and gives it or [`ENTERED`].
    #[inline]
    pub(super) fn construct(&self, constructor: &Constructor, window: &mut Window) -> Result<Raw> {
        let (Way::Enter(initialize, _) | Way::Invoke(initialize)) = constructor.way else {
            // SAFETY: the constructor was found for this window's arguments.
            return Ok(unsafe { constructor.instantiate(self, window.base) }.expect("the other ways are templates"));
        };
        let object = constructor.allocate(self).value();
        self.initialize(object, Some(initialize), window)
    }

    /// `Class#new`, reached by a site with no constructor, by `super` or by `send`.
    pub(super) fn call_new(&self, window: &mut Window) -> Result<Raw> {
        if self.options.opt_new
            && let Some(constructor) = self.constructor_for(window.receiver(), window.count, window.keywords)?
        {
            // SAFETY: nothing has run since the class gave it.
            return self.construct(unsafe { &*constructor }, window);
        }
        let class = window
            .receiver()
            .cast::<Class>()
            .ok_or_else(|| self.error(TYPE_ERROR, "the receiver of `new` is not a class"))?;
        if self.takes_positional_members(class, window.count, window.keywords) {
            self.name_members(class, window)?;
        }
        // `Array.new(size)` is about to be that long, and can be embedded only if its slot is chosen for that.
        let size = window.arguments().first().and_then(|size| usize::try_from(size.as_int()?).ok());
        let object = match size.filter(|&size| class.id == ARRAY && size <= UNCHECKED_BYTES / 8) {
            Some(size) => self.array_with_capacity(size).value(),
            None => self.allocate_instance(class)?,
        };
        self.initialize(object, self.find_method(self.class_of(object), known!("initialize")), window)
    }

    fn initialize(&self, object: Raw, method: Option<Gc<Method>>, window: &mut Window) -> Result<Raw> {
        window.all()[0] = object;
        window.flags |= Flags::CONSTRUCTOR;
        // A method that finishes at once may pass a safepoint with something else in the receiver's register.
        let pins = self.stack.pin(object);
        let result = match method {
            Some(method) => self.invoke(method, window),
            None => self.send(known!("initialize"), window, false),
        };
        self.stack.unpin_to(pins);
        result.map(|result| if result == ENTERED { ENTERED } else { object })
    }

    /// Whether this is a Data class being given its members by position.
    fn takes_positional_members(&self, class: Gc<Class>, count: usize, keywords: KeywordList) -> bool {
        let has_positional =
            count > self.keyword_lists.names(keywords).len() + usize::from(keywords == KeywordList::HASH);
        has_positional && self.members(class, |_, style| style == MemberStyle::Data) == Some(true)
    }

    /// Turns a Data class's positional arguments into the keywords that its `initialize` takes.
    fn name_members(&self, class: Gc<Class>, window: &mut Window) -> Result<()> {
        window.pack_keywords(self);
        let count = window.count;
        let named = self.members(class, |names, _| {
            names.get(..count).map(|names| self.keyword_lists.intern(names)).ok_or(names.len())
        });
        window.keywords = named.unwrap_or(Err(0)).map_err(|most| self.arity_error(count, 0, Some(most)))?;
        Ok(())
    }
}

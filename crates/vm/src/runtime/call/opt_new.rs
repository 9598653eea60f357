//! `new` without `Class#new`: allocates in the receiver's register, and enters `initialize` with the arguments where
//! they lie. Where `initialize` only stores, a template fills the object and no frame is pushed at all.

use super::invoke::ENTERED;
use super::window::Window;
use crate::class::{Body, Class, Constructor, MemberStyle, Method, Recipe, Result, Template, Way};
use crate::code::{Arrangement, Flags};
use crate::known;
use crate::object::{Gc, Header, KeywordList, Obj, ShapeId, UNCHECKED_BYTES};
use crate::runtime::vm::Vm;
use crate::value::{ARRAY, Allocator, Raw, TYPE_ERROR};

/// A class keeps this many constructors. A splat can ask for any number.
const MOST_CONSTRUCTORS: usize = 12;

impl Vm {
    /// The constructor for `class.new` with such arguments, if that is a class of plain objects.
    #[inline]
    pub(crate) fn constructor_for<'a>(
        &self,
        class: Gc<Class>,
        count: usize,
        keywords: KeywordList,
    ) -> Result<Option<&'a Constructor>> {
        if class.allocator.get() != Allocator::Object || self.tracing.is_stepwise() {
            return Ok(None);
        }
        let known =
            class.tables.borrow().constructors().find(|known| (known.count, known.keywords) == (count, keywords));
        match known {
            Some(known) if !matches!(known.recipe().way, Way::Expired) => Ok(Some(known)),
            _ => self.work_out_constructor(class, count, keywords, known),
        }
    }

    #[cold]
    fn work_out_constructor<'a>(
        &self,
        class: Gc<Class>,
        count: usize,
        keywords: KeywordList,
        expired: Option<&'a Constructor>,
    ) -> Result<Option<&'a Constructor>> {
        let is_full = expired.is_none() && class.tables.borrow().constructors().count() == MOST_CONSTRUCTORS;
        if !self.options.opt_new || class.is_singleton() || is_full {
            return Ok(None);
        }
        let Some(recipe) = self.recipe(class, count, keywords)? else { return Ok(None) };
        self.touch(class.object());
        if let Some(expired) = expired {
            expired.renew(recipe);
            return Ok(Some(expired));
        }
        let tables = &mut *class.tables.borrow_mut();
        tables.constructors = Some(Box::new(Constructor::new(count, keywords, recipe, tables.constructors.take())));
        Ok(tables.constructors().next())
    }

    fn recipe(&self, class: Gc<Class>, count: usize, keywords: KeywordList) -> Result<Option<Recipe>> {
        let Some(initialize) = self.find_method(class, known!("initialize")) else { return Ok(None) };
        let (header, size_class) = self.blank_instance(class);
        let blank = Recipe { header, size_class, calls: 0, way: Way::Invoke(initialize) };
        if let Some(template) = self.template(class, initialize, count, keywords)?
            && let Some(recipe) = self.recipe_from(template, &blank)
        {
            return Ok(Some(recipe));
        }
        if self.takes_positional_members(class, count, keywords) {
            return Ok(None);
        }
        Ok(Some(match initialize.body.get() {
            Body::Ruby(func)
                if Arrangement::of(&self.keyword_lists, func, count, keywords) == Some(Arrangement::AsTheyLie) =>
            {
                Recipe { way: Way::Enter(initialize, func), ..blank }
            }
            _ => blank,
        }))
    }

    /// The recipe that fills an object from `template`, if the variables fit its slot.
    fn recipe_from(&self, template: Template, blank: &Recipe) -> Option<Recipe> {
        let (root, calls) = (ShapeId(blank.header.detail()), template.calls);
        if root == ShapeId::TABLE {
            return Some(Recipe { calls, way: Way::FillTable(Box::new(template)), ..*blank });
        }
        if 8 + 8 * template.names.len() > self.heap.size_classes().size_of(blank.size_class) {
            return None;
        }
        let shape = self.shapes.borrow_mut().with_names(root, &template.names)?;
        self.keep_shape(shape);
        let header = blank.header.with_detail(shape.0).with(Header::FROZEN, template.freezes);
        let in_order = template.sources.iter().zip(1..).all(|(source, register)| source.register() == Some(register));
        let way = if in_order { Way::Copy(template.sources.len()) } else { Way::Fill(template.sources.into()) };
        Some(Recipe { header, calls, way, ..*blank })
    }

    /// Builds an object by a constructor for the window's arguments, and gives it or [`ENTERED`].
    #[inline]
    pub(crate) fn construct(&self, constructor: &Constructor, window: &mut Window) -> Result<Raw> {
        let recipe = constructor.recipe();
        let object = match &recipe.way {
            Way::Expired => return self.call_new(window),
            &(Way::Enter(initialize, _) | Way::Invoke(initialize)) => {
                return self.initialize(recipe.allocate(self).value(), Some(initialize), window);
            }
            Way::FillTable(template) => self.fill_table(recipe.allocate(self), template, window),
            // SAFETY: the constructor is for this window's arguments.
            Way::Copy(_) | Way::Fill(_) => unsafe { recipe.fill(self, window.base) }.expect("these ways fill the slot"),
        };
        self.pay_for_calls(object, recipe.calls)
    }

    fn fill_table(&self, object: Obj, template: &Template, window: &Window) -> Raw {
        for (&name, source) in template.names.iter().zip(&template.sources) {
            self.store_ivar(object, name, source.register().map_or(source.0, |register| window.all()[register]));
        }
        object.update_header(|header| header.with(Header::FROZEN, template.freezes));
        object.value()
    }

    /// `Class#new`, reached by a site with no constructor, by `super` or by `send`.
    pub(super) fn call_new(&self, window: &mut Window) -> Result<Raw> {
        let class = window
            .receiver()
            .cast::<Class>()
            .ok_or_else(|| self.error(TYPE_ERROR, "the receiver of `new` is not a class"))?;
        if let Some(constructor) = self.constructor_for(class, window.count, window.keywords)? {
            return self.construct(constructor, window);
        }
        if self.takes_positional_members(class, window.count, window.keywords) {
            self.name_members(class, window)?;
        }
        // `Array.new(size)` is about to be that long, and can be embedded only if its slot is chosen for that.
        let size = window.arguments().first().and_then(|size| usize::try_from(size.as_int()?).ok());
        let object = match size.filter(|&size| class.id == ARRAY && size <= UNCHECKED_BYTES / 8) {
            Some(size) => self.array_with_capacity(size).value(),
            None => self.allocate_instance(class)?,
        };
        // A new class is not asked through its singleton, which would have to forget that once it has its superclass.
        self.initialize(object, self.find_method(class, known!("initialize")), window)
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

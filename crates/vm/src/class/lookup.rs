//! Finding methods: among the latest answers, then in the class's cache, then along its ancestors.

use std::cell::{Cell, OnceCell};
use std::ops::ControlFlow;

use super::hierarchy::{Class, Classes};
use super::method::{Body, Definition, Method};
use crate::object::Gc;
use crate::value::{ClassId, Sym, Value};

/// A class and a name in one word, with the method that they lead to.
type Answer = (u64, Option<Gc<Method>>);

/// The answers to the latest lookups, ahead of the classes' own caches. A site that sees many classes lives on it.
/// The first lookup makes the table.
#[derive(Default)]
pub(crate) struct Recent(OnceCell<Box<[Cell<Answer>; 256]>>);

impl Recent {
    const EMPTY: Answer = (u64::MAX, None);

    /// The key for a lookup, and the one place that it can be in.
    #[inline(always)]
    fn place(&self, class: ClassId, name: Sym) -> (u64, &Cell<Answer>) {
        let key = u64::from(class.0) << 32 | u64::from(name.0);
        let answers = self.0.get_or_init(|| Box::new([const { Cell::new(Recent::EMPTY) }; 256]));
        (key, &answers[(key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as usize])
    }

    pub(crate) fn forget(&self, class: ClassId, name: Sym) {
        self.place(class, name).1.set(Recent::EMPTY);
    }

    pub(crate) fn clear(&self) {
        self.0.get().into_iter().flat_map(|answers| answers.iter()).for_each(|place| place.set(Recent::EMPTY));
    }
}

impl Gc<Class> {
    /// Visits the ancestors in the order that methods are looked for.
    #[inline]
    pub(crate) fn find_ancestor<R>(self, mut visit: impl FnMut(Gc<Class>) -> Option<R>) -> Option<R> {
        self.lineage().find_map(|class| {
            // The chain is read afresh for each step, so that `visit` may use the class's tables.
            let mut chain = (0..).map_while(|index| class.with_rare(|rare| rare.chain.get(index).copied())).peekable();
            if chain.peek().is_some() { chain.find_map(&mut visit) } else { visit(class) }
        })
    }

    pub(crate) fn ancestors(self) -> Vec<Gc<Class>> {
        let mut all = Vec::new();
        self.find_ancestor(|ancestor| -> Option<()> {
            all.push(ancestor);
            None
        });
        all
    }

    /// Whether `other` is this class or an ancestor of it.
    #[inline]
    pub(crate) fn descends_from(self, other: Gc<Class>) -> bool {
        if other.is_module() {
            self.lineage()
                .any(|class| class == other || class.with_rare(|rare| Some(rare.chain.contains(&other))) == Some(true))
        } else {
            self.lineage().any(|class| class == other)
        }
    }
}

/// A place among a class's ancestors, to look on from.
#[derive(Clone, Copy)]
struct Place {
    module: ClassId,
    occurrence: u8,
}

impl Classes {
    #[inline]
    pub(crate) fn is_a(&self, value: Value<'_>, class: Gc<Class>) -> bool {
        value.class_id() == class.id || self.class_of(value).descends_from(class)
    }

    /// The method that instances of `class` run for `name`, whatever its visibility.
    #[inline]
    pub(crate) fn find_method(&self, class: Gc<Class>, name: Sym) -> Option<Gc<Method>> {
        self.find_method_by_id(class.id, name)
    }

    #[inline(always)]
    pub(crate) fn find_method_by_id(&self, class: ClassId, name: Sym) -> Option<Gc<Method>> {
        let (key, place) = self.recent.place(class, name);
        let (known, method) = place.get();
        if known == key { method } else { self.find_in_class(class, name) }
    }

    #[inline(never)]
    fn find_in_class(&self, id: ClassId, name: Sym) -> Option<Gc<Method>> {
        let (class, (key, place)) = (self.class(id), self.recent.place(id, name));
        let cached = class.tables.borrow().cache.get(name.0);
        let method = cached.unwrap_or_else(|| self.search_and_cache(class, name));
        place.set((key, method));
        method
    }

    #[cold]
    fn search_and_cache(&self, class: Gc<Class>, name: Sym) -> Option<Gc<Method>> {
        let method = self.search(class, name, None);
        class.tables.borrow_mut().cache.insert(name.0, method);
        // The method may have been made for this answer alone.
        self.touch(class.object());
        self.watch_class(class, name);
        method
    }

    /// The method that `super` runs from `current`, for an instance of `class`.
    pub(crate) fn find_super(&self, class: Gc<Class>, current: &Definition) -> Option<Gc<Method>> {
        let home = self.class(current.home);
        if let Some(target) = self.has_refinements().then(|| self.refined_by(home)).flatten() {
            return self.find_refined_super(class, current, target);
        }
        // A module's method can be bound to any object, and then goes on to that object's own.
        let after = class.descends_from(home).then_some(Place { module: home.id, occurrence: current.occurrence });
        self.search(class, current.original_name, after)
    }

    fn search(&self, class: Gc<Class>, name: Sym, mut after: Option<Place>) -> Option<Gc<Method>> {
        let mut passed: smallvec::SmallVec<[ClassId; 16]> = smallvec::SmallVec::new();
        let mut visibility = None;
        let outcome = class.find_ancestor(|ancestor| {
            ancestor.looked_into.set(true);
            let occurrence = passed.iter().filter(|&&id| id == ancestor.id).count() as u8;
            if ancestor.is_module() {
                passed.push(ancestor.id);
            }
            if after.is_some() {
                after.take_if(|place| place.module == ancestor.id && place.occurrence == occurrence);
                return None;
            }
            let method = self.own_method(ancestor, name)?;
            match method.body.get() {
                Body::Undefined => Some(ControlFlow::Break(())),
                Body::Inherited => {
                    visibility.get_or_insert((method.visibility, method.owner));
                    None
                }
                _ if visibility.is_none() && occurrence == 0 => Some(ControlFlow::Continue(method)),
                body => {
                    let (visibility, owner) = visibility.unwrap_or((method.visibility, method.owner));
                    let definition = Definition { visibility, owner, occurrence, ..method.definition };
                    Some(ControlFlow::Continue(self.new_method(definition, body)))
                }
            }
        });
        outcome?.continue_value()
    }

    /// Whether the core library's own method is the one that instances of `class` run for `name`.
    pub(crate) fn is_builtin(&self, class: Gc<Class>, name: Sym) -> bool {
        self.find_method(class, name).is_some_and(|method| method.is_builtin && method.original_name == name)
    }
}

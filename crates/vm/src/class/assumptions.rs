//! The registry of what has been assumed about methods and constants, and of who assumes it.
//!
//! Invariant: every remembered answer, at a site or in a class, is listed under its name. A change to a method disturbs
//! only the answers for that name, in the classes that inherit from the changed one. A collection takes out what has
//! died, and leaves the rest.

use std::cell::Cell;
use std::ptr::NonNull;

use super::constructor::Constructor;
use super::hierarchy::{Class, Classes};
use super::intact::Builtin;
use crate::known;
use crate::object::{FastMap, Gc, Obj};
use crate::value::{ClassId, Sym};

/// The words that a site compares for a hit, which are all of it that the registry knows.
pub(crate) struct Keys {
    /// The receiver's class for a call, the low half of its header for a variable, or `FILLED`.
    pub first: Cell<u32>,
    /// The class again, with a hint of how the call is made. For a variable, the key if it has spilled.
    pub second: Cell<u32>,
}

impl Keys {
    /// No class has either of these ids, and no header this low half.
    pub const UNLISTED: u32 = u32::MAX;
    pub const NO_MATCH: u32 = u32::MAX - 1;
    /// The key of a site that does not depend on a receiver.
    pub const FILLED: u32 = 0;

    pub fn unlisted() -> Keys {
        Keys { first: Cell::new(Keys::UNLISTED), second: Cell::new(Keys::NO_MATCH) }
    }

    #[inline(always)]
    pub fn is_listed(&self) -> bool {
        self.first.get() != Keys::UNLISTED
    }

    #[inline(always)]
    pub fn is_filled(&self) -> bool {
        self.first.get() < Keys::NO_MATCH
    }

    #[inline(always)]
    pub fn set(&self, first: u32, second: u32) {
        self.first.set(first);
        self.second.set(second);
    }

    /// Empties a site that stays listed.
    pub fn empty(&self) {
        self.set(Keys::NO_MATCH, Keys::NO_MATCH);
    }
}

/// What an answer is about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    Method(Sym),
    /// A constant, a class variable or a global.
    Binding(Sym),
    Builtin(Builtin),
    /// Which objects are instances of a class, and which of those are direct ones.
    Instances(ClassId),
}

/// The owner of compiled code. It keeps what each unit has assumed, and so can tell whether a change matters.
pub(crate) trait Dependant {
    /// Checks what a unit has assumed of `subject`, and returns whether it still assumes anything of it.
    fn review(&self, unit: u32, subject: Subject) -> bool;

    fn forget_all(&self);
}

#[derive(Clone, Copy)]
struct Site {
    keys: NonNull<Keys>,
    /// The code that it is part of.
    owner: Obj,
}

impl Site {
    fn keys(&self) -> &Keys {
        // SAFETY: a site is taken out of the registry before its owner is released.
        unsafe { self.keys.as_ref() }
    }

    fn unlist(&self) {
        self.keys().set(Keys::UNLISTED, Keys::NO_MATCH);
    }
}

#[derive(Default)]
struct Watchers {
    /// It may still name a class that has dropped its answer, and then maybe twice.
    classes: Vec<ClassId>,
    sites: Vec<Site>,
    /// It may still name a unit that has gone, or another that has its number now.
    units: Vec<u32>,
}

#[derive(Default)]
pub(crate) struct Assumptions {
    watchers: FastMap<Subject, Watchers>,
    /// How many classes are listed, under all names.
    answers: usize,
}

/// What a class's answer takes, with its share of the tables.
const ANSWER_BYTES: usize = 32;
/// How many answers the heap is told of at once.
const ANSWER_BATCH: usize = 1024;
/// A collection that finds more answers than this drops them all. There can be as many as classes times names.
const MOST_ANSWERS: usize = 128 << 10;

impl Classes {
    /// Lists a class that has just remembered its answer for `name`.
    pub(crate) fn watch_class(&self, class: Gc<Class>, name: Sym) {
        let assumptions = &mut *self.assumptions.borrow_mut();
        assumptions.watchers.entry(Subject::Method(name)).or_default().classes.push(class.id);
        assumptions.answers += 1;
        if assumptions.answers.is_multiple_of(ANSWER_BATCH) {
            self.heap.add_unowned(ANSWER_BATCH * ANSWER_BYTES);
        }
    }

    /// Lists a site of `owner` that is about to be filled.
    #[cold]
    pub(crate) fn watch_site(&self, keys: &Keys, owner: Obj, subject: Subject) {
        let site = Site { keys: keys.into(), owner };
        self.assumptions.borrow_mut().watchers.entry(subject).or_default().sites.push(site);
    }

    pub(crate) fn watch_unit(&self, unit: u32, subject: Subject) {
        let assumptions = &mut *self.assumptions.borrow_mut();
        let units = &mut assumptions.watchers.entry(subject).or_default().units;
        if units.last() != Some(&unit) {
            units.push(unit);
        }
    }

    fn dependant(&self) -> Option<&dyn Dependant> {
        // SAFETY: the VM that these classes are part of owns it.
        self.dependant.get().map(|dependant| unsafe { dependant.as_ref() })
    }

    pub(crate) fn review_units(&self, subject: Subject) {
        let Some(dependant) = self.dependant() else { return };
        let listed =
            self.assumptions.borrow_mut().watchers.get_mut(&subject).map(|known| std::mem::take(&mut known.units));
        for unit in listed.unwrap_or_default() {
            if dependant.review(unit, subject) {
                self.watch_unit(unit, subject);
            }
        }
    }

    /// Disturbs what may have another answer now that `name` has changed in `class` or among its mixins.
    pub(crate) fn method_changed(&self, class: Gc<Class>, name: Sym) {
        if class.looked_into.get() {
            // A refinement stands in for classes that do not inherit from it.
            let affects_all = self.is_refinement(class);
            let has_heirs = class.has_subclasses.get() || class.is_module();
            let is_affected = |id| id == class.id || affects_all || (has_heirs && self.class(id).descends_from(class));
            self.drop_answer(class, name);
            if let Some(watchers) = self.assumptions.borrow_mut().watchers.get_mut(&Subject::Method(name)) {
                if has_heirs {
                    let affected = watchers.classes.extract_if(.., |&mut id| is_affected(id));
                    affected.for_each(|id| self.drop_answer(self.class(id), name));
                }
                let is_stale = |keys: &Keys| !keys.is_filled() || is_affected(ClassId(keys.first.get()));
                watchers.sites.extract_if(.., |site| is_stale(site.keys())).for_each(|site| site.unlist());
            }
            self.review_units(Subject::Method(name));
        }
        self.review_builtins(class, name);
    }

    /// Disturbs what has read the constant, class variable or global `name`.
    pub(crate) fn binding_changed(&self, name: Sym) {
        if let Some(watchers) = self.assumptions.borrow_mut().watchers.get_mut(&Subject::Binding(name)) {
            watchers.sites.drain(..).for_each(|site| site.unlist());
        }
        self.review_units(Subject::Binding(name));
    }

    /// Disturbs everything, for a class that has been looked into and now gets its superclass.
    pub(crate) fn hierarchy_changed(&self) {
        let watchers = std::mem::take(&mut self.assumptions.borrow_mut().watchers);
        for (subject, Watchers { classes, sites, .. }) in watchers {
            if let Subject::Method(name) = subject {
                classes.into_iter().for_each(|id| self.drop_answer(self.class(id), name));
            }
            sites.iter().for_each(Site::unlist);
        }
        self.dependant().inspect(|dependant| dependant.forget_all());
    }

    fn drop_answer(&self, class: Gc<Class>, name: Sym) {
        let mut tables = class.tables.borrow_mut();
        tables.cache.remove(name.0);
        self.recent.forget(class.id, name);
        if name == known!("initialize") {
            tables.constructors().for_each(Constructor::expire);
        }
    }

    /// Takes out what a major collection has found dead. The dead classes must still be in their table.
    pub(crate) fn purge_assumptions(&self, survives: impl Fn(Obj) -> bool) {
        self.recent.clear();
        let Assumptions { watchers, answers } = &mut *self.assumptions.borrow_mut();
        let are_too_many = *answers > MOST_ANSWERS;
        let counted = std::mem::take(answers) / ANSWER_BATCH;
        watchers.retain(|&subject, Watchers { classes, sites, units }| {
            units.sort_unstable();
            units.dedup();
            sites.retain(|site| survives(site.owner));
            if let Subject::Method(name) = subject {
                classes.retain(|&id| survives(self.class(id).object()));
                if are_too_many || !self.symbols.is_marked(name) {
                    classes.drain(..).for_each(|id| self.drop_answer(self.class(id), name));
                }
                classes.sort_unstable_by_key(|id| id.0);
                classes.dedup();
                *answers += classes.len();
            }
            let is_named =
                !matches!(subject, Subject::Method(name) | Subject::Binding(name) if !self.symbols.is_marked(name));
            !classes.is_empty() || !sites.is_empty() || (is_named && !units.is_empty())
        });
        self.heap.subtract_outside((counted - *answers / ANSWER_BATCH) * ANSWER_BATCH * ANSWER_BYTES);
    }
}

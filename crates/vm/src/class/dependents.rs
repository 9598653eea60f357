//! Forgetting what was looked up when methods, constants or variables change.
//!
//! Invariant: every filled cache entry, at a site or in a class, is listed under its name in [`Dependents`]. A change
//! clears the entries of that name and no others.

use std::ptr::NonNull;

use crate::internal::*;
use crate::interp::Cache;

/// The caches that depend on one name.
#[derive(Default)]
struct Dependent {
    classes: Vec<ClassId>,
    sites: Vec<NonNull<Cache>>,
}

#[derive(Default)]
pub(crate) struct Dependents {
    /// By the name of a method, constant or variable.
    by_name: FastMap<Sym, Dependent>,
    /// The sites that hold a constructor, whatever the name that they call.
    constructors: Vec<NonNull<Cache>>,
    /// How many answers the classes have cached since they were all emptied.
    answers: usize,
}

/// What a cached answer takes, with its share of the tables.
const ANSWER_BYTES: usize = 32;
/// How many answers the heap is told of at once.
const ANSWER_BATCH: usize = 1024;

impl Vm {
    /// Lists a class that has just cached its answer for `name`.
    pub(super) fn watch_class(&self, class: Gc<Class>, name: Sym) {
        let mut dependents = self.dependents.borrow_mut();
        dependents.by_name.entry(name).or_default().classes.push(class.id);
        dependents.answers += 1;
        if dependents.answers.is_multiple_of(ANSWER_BATCH) {
            self.heap.add_unowned(ANSWER_BATCH * ANSWER_BYTES);
        }
    }

    /// Lists a site that has just been filled, so that a change to its name empties it.
    #[inline]
    pub(crate) fn watch_site(&self, cache: &Cache) {
        if !cache.is_listed.replace(true) {
            self.list_site(cache);
        }
    }

    #[cold]
    fn list_site(&self, cache: &Cache) {
        self.dependents.borrow_mut().by_name.entry(cache.name.get()).or_default().sites.push(cache.into());
    }

    /// Lists a site that has just been given a constructor.
    pub(crate) fn watch_constructor_site(&self, cache: &Cache) {
        if !cache.is_listed_as_constructor.replace(true) {
            self.dependents.borrow_mut().constructors.push(cache.into());
        }
    }

    pub(crate) fn method_changed(&self, class: Gc<Class>, name: Sym) {
        if class.looked_into.get() {
            self.forget_name(name);
        }
        self.review_fast_paths(class, name);
    }

    /// Empties every cache of `name`.
    pub(crate) fn forget_name(&self, name: Sym) {
        let Some(dependent) = self.dependents.borrow_mut().by_name.remove(&name) else { return };
        let affects_new = name == known!("initialize");
        if affects_new {
            self.forget_constructor_sites();
        }
        for class in dependent.classes.iter().map(|&id| self.class(id)) {
            let mut tables = class.tables.borrow_mut();
            tables.cache.remove(name.0);
            self.recent.forget(class.id, name);
            tables.constructors.take_if(|_| affects_new);
        }
        empty_sites(&dependent.sites);
    }

    pub(crate) fn forget_constructor_sites(&self) {
        for site in self.dependents.borrow_mut().constructors.drain(..) {
            // SAFETY: the lists are emptied before any linked code is freed.
            let cache = unsafe { site.as_ref() };
            cache.is_listed_as_constructor.set(false);
            cache.empty();
        }
    }

    /// Empties every cache.
    pub(crate) fn flush_caches(&self) {
        self.forget_constructor_sites();
        self.recent.clear();
        let answers = std::mem::take(&mut self.dependents.borrow_mut().answers);
        self.heap.subtract_outside((answers - answers % ANSWER_BATCH) * ANSWER_BYTES);
        let by_name = std::mem::take(&mut self.dependents.borrow_mut().by_name);
        for dependent in by_name.into_values() {
            for class in dependent.classes.iter().map(|&id| self.class(id)) {
                let mut tables = class.tables.borrow_mut();
                (tables.cache, tables.constructors) = Default::default();
            }
            empty_sites(&dependent.sites);
        }
    }
}

fn empty_sites(sites: &[NonNull<Cache>]) {
    for site in sites {
        // SAFETY: the lists are emptied before any linked code is freed.
        let cache = unsafe { site.as_ref() };
        cache.is_listed.set(false);
        cache.empty();
    }
}

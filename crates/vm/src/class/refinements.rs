//! Refinements: modules whose methods stand in for those of a target, in code that has said `using`.
//!
//! A func's nesting lists the active ones in arrays among its modules. Code without any never comes here, and a site
//! caches a refined method like any other.

use super::hierarchy::{Class, Classes};
use super::method::{Body, Definition, Method};
use crate::known;
use crate::object::{Array, Func, Gc};
use crate::value::{ClassId, Raw, Sym};

/// The refinements that some code has active, the strongest first.
pub(crate) fn active(nesting: Raw) -> impl Iterator<Item = Gc<Class>> {
    let groups = nesting.as_array().into_iter().flat_map(Array::as_slice).filter_map(|item| item.as_array());
    groups.flat_map(Array::as_slice).filter_map(|refinement| refinement.cast())
}

impl Classes {
    /// What `module` refines, if it is a refinement.
    pub(crate) fn refined_by(&self, module: Gc<Class>) -> Option<Gc<Class>> {
        module.is_module().then(|| self.ivar(module.value(), known!("%target")))??.cast()
    }

    pub(crate) fn is_refinement(&self, module: Gc<Class>) -> bool {
        self.has_refinements() && self.refined_by(module).is_some()
    }

    /// The method that code of `func` calls on instances of `class`.
    #[inline(always)]
    pub(crate) fn find_method_from(&self, func: Gc<Func>, class: ClassId, name: Sym) -> Option<Gc<Method>> {
        let refined =
            if func.is_refined { self.find_refined(func.nesting.get(), self.class(class), name) } else { None };
        refined.or_else(|| self.find_method_by_id(class, name))
    }

    /// The refinement's method that comes before any ordinary one.
    #[cold]
    fn find_refined(&self, nesting: Raw, class: Gc<Class>, name: Sym) -> Option<Gc<Method>> {
        let refined = |target| self.refining(active(nesting), target, name);
        for class in class.lineage() {
            // A class's refinements come even before the modules that are prepended to it.
            let (first, chain) = (refined(class), class.with_rare(|rare| Some(rare.chain.clone())).unwrap_or_default());
            for ancestor in chain.iter().copied().chain(chain.is_empty().then_some(class)) {
                let found = first.or_else(|| refined(ancestor));
                if found.is_some() || self.own_method(ancestor, name).is_some() {
                    return found;
                }
            }
        }
        None
    }

    fn refining(&self, among: impl Iterator<Item = Gc<Class>>, target: Gc<Class>, name: Sym) -> Option<Gc<Method>> {
        target.looked_into.set(true);
        among
            .filter(|&module| self.refined_by(module) == Some(target))
            .find_map(|module| self.find_method(module, name))
    }

    /// The method that `super` runs from a refinement of `target`: one that was active where it was written, or else
    /// the target's own.
    #[cold]
    pub(super) fn find_refined_super(
        &self,
        class: Gc<Class>,
        current: &Definition,
        target: Gc<Class>,
    ) -> Option<Gc<Method>> {
        let (home, name) = (self.class(current.home), current.original_name);
        let nesting = match self.own_method(home, name).map(|method| method.body.get()) {
            Some(Body::Ruby(func)) => func.nesting.get(),
            _ => Raw::NIL,
        };
        let beyond = || self.find_super(class, &Definition::new(name, target.id, current.visibility));
        let refined = self.refining(active(nesting).filter(|&module| module != home), target, name);
        refined.or_else(|| self.find_method(target, name)).or_else(|| target.is_module().then(beyond)?)
    }
}

//! Sealed classes: on their instances, the core library's Ruby calls the built-in methods.
//!
//! Ruby's own core methods work on arrays, hashes and the like through C functions, which no override or patch can
//! reach. This gives the same to those that Inlay writes in Ruby. A script's calls are not affected.

use inlay_compiler::CallStyle;

use super::hierarchy::{Class, Classes, Visibility};
use super::method::{Body, Method};
use crate::object::Gc;
use crate::value::{ClassId, Raw, Sym};

impl Method {
    /// Whether it is a built-in method under its own name, in its own class.
    #[inline(always)]
    pub(crate) fn is_original(&self) -> bool {
        self.is_builtin && self.name == self.original_name && self.owner == self.home
    }
}

impl Classes {
    pub(super) fn seals_subclasses(&self, class: Gc<Class>) -> bool {
        class.is_sealed.get() && !self.library.open_to_subclasses.contains(&class.id)
    }

    /// Sets the built-in method `name` of `class` aside, if that is what is about to be replaced or removed.
    pub(super) fn keep_original(&self, class: Gc<Class>, name: Sym) {
        let subject = class.attached().and_then(Raw::cast::<Class>).unwrap_or(class);
        if !self.library.has_class(subject.id) || self.replaced(class, name).is_some() {
            return;
        }
        if let Some(method) = self.own_method(class, name).filter(|method| method.is_original()) {
            self.edit_rare(class, |rare| rare.replaced.push(method));
        }
    }

    fn replaced(&self, class: Gc<Class>, name: Sym) -> Option<Gc<Method>> {
        class.with_rare(|rare| rare.replaced.iter().copied().find(|method| method.name == name))
    }

    /// The method that the core library means by `name`, where a script's own may be in the way.
    #[inline(never)]
    pub(crate) fn method_for_core(&self, style: CallStyle, class: ClassId, name: Sym) -> Option<Gc<Method>> {
        if style == CallStyle::Core {
            return self.sealed_method(class, name);
        }
        let is_internal = |method: &Gc<Method>| method.visibility == Visibility::Internal;
        self.class(class).find_ancestor(|ancestor| {
            self.own_method(ancestor, name)
                .filter(is_internal)
                .or_else(|| self.replaced(ancestor, name).filter(is_internal))
        })
    }

    /// The method that instances of `class` would run for `name` had no script defined any, if `class` is sealed.
    #[inline(never)]
    pub(crate) fn sealed_method(&self, class: ClassId, name: Sym) -> Option<Gc<Method>> {
        let class = Some(self.class(class)).filter(|class| class.is_sealed.get())?;
        let original = class.find_ancestor(|ancestor| {
            self.replaced(ancestor, name).or_else(|| self.own_method(ancestor, name).filter(|own| own.is_original()))
        });
        original.filter(|method| !matches!(method.body.get(), Body::Undefined))
    }
}

//! The order in which modules are searched for a constant or a class variable, and how they get their names.

use super::vm::Vm;
use crate::class::{Class, Constant, Content, Result};
use crate::object::{Array, Func, Gc};
use crate::value::{OBJECT, RUNTIME_ERROR, Raw, Sym};

/// A constant, with the module that has it.
pub(crate) type Found = (Gc<Class>, Constant);

impl Vm {
    /// The class's own constant, unless it is an autoload that can come to nothing.
    pub(crate) fn visible_constant(&self, class: Gc<Class>, name: Sym) -> Option<Found> {
        let constant = self.own_constant(class, name)?;
        match constant.content {
            Content::Autoload(path) if self.is_autoload_void(class.id, name, path) => None,
            _ => Some((class, constant)),
        }
    }

    /// Looks in `class` and its ancestors, and in Object too if `top_level`.
    pub(crate) fn inherited_constant(&self, class: Gc<Class>, name: Sym, top_level: bool) -> Option<Found> {
        let found = self
            .visible_constant(class, name)
            .or_else(|| class.find_ancestor(|ancestor| self.visible_constant(ancestor, name)))
            .filter(|(owner, _)| top_level || owner.id != OBJECT || class.id == OBJECT);
        found.or_else(|| {
            (top_level && class.is_module()).then(|| self.inherited_constant(self.class(OBJECT), name, true))?
        })
    }

    /// The value that code of `func` finds for a constant, by itself or under `scope`, if reading it does nothing else.
    pub(crate) fn settled_constant(&self, func: Gc<Func>, scope: Option<Gc<Class>>, name: Sym) -> Option<Raw> {
        let (owner, constant) = match scope {
            Some(scope) => self.inherited_constant(scope, name, false)?,
            None => self.lexical_constant(func.nesting.get(), name)?,
        };
        let is_plain = !(constant.is_deprecated || constant.is_private && scope.is_some());
        match constant.content {
            Content::Value(value) if is_plain && self.autoloader(owner.id, name).is_none() => Some(value),
            _ => None,
        }
    }

    /// Looks in the modules of `nesting`, innermost first, and then in the ancestors of the innermost.
    pub(crate) fn lexical_constant(&self, nesting: Raw, name: Sym) -> Option<Found> {
        let innermost = self.innermost_module(nesting);
        lexical_scopes(nesting).find_map(|module| self.visible_constant(module, name)).or_else(|| {
            // In `class << Foo`, the constants that Foo inherits are seen too.
            let attached = innermost.attached().and_then(Raw::cast::<Class>);
            let beside = attached.and_then(|class| self.inherited_constant(class, name, false));
            self.inherited_constant(innermost, name, false)
                .or(beside)
                .or_else(|| self.inherited_constant(innermost, name, true))
        })
    }

    /// The one ancestor that has the class variable, if any has. It is an error for two to have it.
    pub(crate) fn class_var_holder(&self, class: Gc<Class>, name: Sym) -> Result<Option<Gc<Class>>> {
        match self.class_var_holders(class, name) {
            Some((nearest, furthest)) if nearest != furthest => {
                let (name, [nearest, furthest]) =
                    (self.sym_text(name), [nearest, furthest].map(|of| self.class_text(of)));
                Err(self.error(RUNTIME_ERROR, format!("class variable {name} of {nearest} is overtaken by {furthest}")))
            }
            holders => Ok(holders.map(|(holder, _)| holder)),
        }
    }
}

/// Follows a singleton class in a nesting when `instance_eval` put it there.
pub(crate) const WITH_REAL_CLASS: Raw = Raw::TRUE;

/// The modules whose own constants some code sees, innermost first.
fn lexical_scopes(nesting: Raw) -> impl Iterator<Item = Gc<Class>> {
    let entries = nesting.as_array().map_or(&[][..], Array::as_slice);
    entries.iter().enumerate().filter_map(|(index, &entry)| match entry {
        WITH_REAL_CLASS => entries[index - 1].cast::<Class>()?.lineage().find(|class| !class.is_singleton()),
        _ => entry.cast(),
    })
}

impl Vm {
    /// Names `module` after the constant that it is being assigned to, and the nameless modules within it too.
    pub(crate) fn name_module(&self, module: Gc<Class>, scope: Gc<Class>, name: Sym) -> Result<()> {
        let permanent = scope.has_permanent_name.get();
        let mut pending = vec![(module, scope, name)];
        while let Some((module, scope, name)) = pending.pop() {
            let is_named = module.has_permanent_name.get() || (!permanent && self.class_name(module).is_some());
            if module.is_singleton() || is_named {
                continue;
            }
            let prefix = if scope.id == OBJECT { String::new() } else { self.class_text(scope) + "::" };
            // Each name holds all those around it, so a deep nest of modules takes memory by the square of its depth.
            self.make_room(prefix.len())?;
            self.set_class_name(module, Some(&[prefix.as_bytes(), self.symbols.name(name)].concat()), permanent);
            for name in self.constant_names(module).into_iter().filter(|_| permanent) {
                if let Some(Content::Value(value)) = self.own_constant(module, name).map(|constant| constant.content) {
                    pending.extend(value.cast().map(|inner| (inner, module, name)));
                }
            }
        }
        Ok(())
    }
}

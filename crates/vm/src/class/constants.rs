//! Constants and class variables: their tables, and the order in which modules are searched for them.

use super::library::{ConstantSource, Getter};
use crate::internal::*;

#[derive(Clone, Copy)]
pub(crate) enum Content {
    Value(Raw),
    /// A built-in constant that has not been read yet.
    Builtin(Getter),
    /// The path of a file to require.
    Autoload(Raw),
}

#[derive(Clone, Copy)]
pub(crate) struct Constant {
    pub content: Content,
    pub is_private: bool,
    pub is_deprecated: bool,
    /// Where a script assigned it.
    pub place: Option<Place>,
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub file: Sym,
    pub line: i32,
}

impl Place {
    /// For what no script defined.
    pub const NONE: Place = Place { file: known!(""), line: 0 };
}

impl Constant {
    pub fn new(content: Content) -> Constant {
        Constant { content, is_private: false, is_deprecated: false, place: None }
    }

    /// The value that it refers to, for the collector.
    pub fn reference(&mut self) -> Option<&mut Raw> {
        match &mut self.content {
            Content::Value(value) | Content::Autoload(value) => Some(value),
            Content::Builtin(_) => None,
        }
    }
}

/// A constant, with the module that has it.
pub(crate) type Found = (Gc<Class>, Constant);

impl Vm {
    fn fill_constants(&self, class: Gc<Class>) {
        if !class.lacks_builtin_constants.replace(false) {
            return;
        }
        let path = self.builtin_row(class.id).map_or("", |row| row.name);
        for (index, row) in self.builtin_rows().enumerate() {
            let (scope, name) = row.scope_and_name();
            if (scope == path || (class.id == BASIC_OBJECT && index == 0))
                && let Ok(name) = self.intern(name.as_bytes())
            {
                let nested = Constant::new(Content::Value(self.class(ClassId::builtin(index)).value()));
                self.edit_rare(class, |rare| rare.constants.insert(name, nested));
            }
        }
        for row in self.library.constants_of(class.id) {
            let content = match row.source {
                ConstantSource::Made(make) => Content::Builtin(make),
                ConstantSource::Feature(feature) => {
                    Content::Autoload(self.concat(Encoding::US_ASCII, &[feature.as_bytes()], None).value())
                }
            };
            let name = self.library.index.symbols.get(row.name);
            self.edit_rare(class, |rare| rare.constants.insert(name, Constant::new(content)));
        }
    }

    pub(crate) fn own_constant(&self, class: Gc<Class>, name: Sym) -> Option<Constant> {
        self.fill_constants(class);
        class.with_rare(|rare| rare.constants.get(name).copied())
    }

    pub(crate) fn constant_names(&self, class: Gc<Class>) -> Vec<Sym> {
        self.fill_constants(class);
        class.with_rare(|rare| Some(rare.constants.iter().map(|(name, _)| name).collect())).unwrap_or_default()
    }

    /// Sets or removes a constant, with no check and no hook.
    pub(crate) fn store_constant(&self, class: Gc<Class>, name: Sym, constant: Option<Constant>) {
        self.fill_constants(class);
        self.edit_rare(class, |rare| match constant {
            Some(constant) => rare.constants.insert(name, constant),
            None => drop(rare.constants.remove(name)),
        });
        self.forget_name(name);
    }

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

    pub(crate) fn innermost_module(&self, nesting: Raw) -> Gc<Class> {
        modules(nesting).next().unwrap_or(self.class(OBJECT))
    }

    /// The nearest and the furthest ancestor that have the class variable.
    pub(crate) fn class_var_holders(&self, class: Gc<Class>, name: Sym) -> Option<(Gc<Class>, Gc<Class>)> {
        let mut found = None;
        for start in [Some(class), class.attached().and_then(Raw::cast::<Class>)].into_iter().flatten() {
            start.find_ancestor(|ancestor| -> Option<()> {
                ancestor.with_rare(|rare| rare.class_vars.get(name).copied())?;
                found.get_or_insert((ancestor, ancestor)).1 = ancestor;
                None
            });
        }
        found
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

/// The modules that enclose some code, innermost first.
pub(crate) fn modules(nesting: Raw) -> impl Iterator<Item = Gc<Class>> {
    nesting.as_array().into_iter().flat_map(|list| list.as_slice()).filter_map(|module| module.cast())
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

//! The tables of constants and class variables.

use inlay_strings::Encoding;

use super::hierarchy::{Class, Classes};
use super::library::ConstantSource;
use super::native::Getter;
use crate::known;
use crate::object::Gc;
use crate::value::{BASIC_OBJECT, ClassId, OBJECT, Raw, Sym};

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

impl Classes {
    fn fill_constants(&self, class: Gc<Class>) {
        if !class.lacks_builtin_constants.replace(false) {
            return;
        }
        let path = self.builtin_row(class.id).map_or("", |row| row.name);
        for (index, row) in self.builtin_rows().enumerate() {
            let (scope, name) = row.scope_and_name();
            if (scope == path || (class.id == BASIC_OBJECT && index == 0))
                && let Some(name) = self.try_intern(name.as_bytes(), None)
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
        self.binding_changed(name);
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
}

/// The modules that enclose some code, innermost first.
pub(crate) fn modules(nesting: Raw) -> impl Iterator<Item = Gc<Class>> {
    nesting.as_array().into_iter().flat_map(|list| list.as_slice()).filter_map(|module| module.cast())
}

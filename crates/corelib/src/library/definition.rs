//! The classes and modules that a feature defines or opens, with their methods in Rust.

use crate::prelude::*;

type Rows = &'static [&'static [MethodRow]];

#[derive(Clone, Copy)]
enum Kind {
    Module,
    Class,
    Records,
    /// Of the definition with this path.
    Subclass(&'static str),
}

/// A class or module at a path such as `Outer::Inner`. Whatever is missing on the way to it becomes a module.
///
/// It is registered under its path, where [`Cx::registered`] finds it whatever a script does to the constant.
pub struct Definition {
    path: &'static str,
    kind: Kind,
    methods: Rows,
}

impl Definition {
    /// A module, which a script may have opened already.
    pub const fn module(path: &'static str, methods: Rows) -> Definition {
        Definition { path, kind: Kind::Module, methods }
    }

    /// A class of plain objects, which the core or a script may have opened already.
    pub const fn class(path: &'static str, methods: Rows) -> Definition {
        Definition { path, kind: Kind::Class, methods }
    }

    /// A new class, whose instances are [`Record`]s and so can hold Rust data.
    pub const fn records(path: &'static str, methods: Rows) -> Definition {
        Definition { path, kind: Kind::Records, methods }
    }

    /// A new subclass of the earlier definition at the path `superclass`.
    pub const fn subclass(path: &'static str, superclass: &'static str, methods: Rows) -> Definition {
        Definition { path, kind: Kind::Subclass(superclass), methods }
    }

    /// Defines or opens it, and adds its methods.
    pub fn make<'s>(&self, cx: &mut Cx<'s>) -> Result<Module<'s>> {
        let (outer_names, own_name) = self.path.rsplit_once("::").unwrap_or(("", self.path));
        let mut scope = cx.module(class::OBJECT);
        for name in outer_names.split_terminator("::") {
            scope = open(cx, scope, name, Kind::Module)?;
        }
        let module = open(cx, scope, own_name, self.kind)?;
        cx.register(cx.intern(self.path.as_bytes())?, module);
        for row in self.methods.iter().copied().flatten() {
            module.define_builtin(cx, row)?;
        }
        Ok(module)
    }
}

fn open<'s>(cx: &mut Cx<'s>, scope: Module<'s>, name: &str, kind: Kind) -> Result<Module<'s>> {
    let name = cx.intern(name.as_bytes())?;
    let may_exist = matches!(kind, Kind::Module | Kind::Class);
    if may_exist && scope.has_constant(cx, name, false) && scope.autoload_path(cx, name, false).is_none() {
        let known = scope.get_constant(cx, name, false)?;
        return Module::from_value(cx, known);
    }
    let module = match kind {
        Kind::Module => cx.new_module()?,
        Kind::Class => cx.new_class(cx.module(class::OBJECT))?,
        Kind::Records => cx.new_record_class()?,
        Kind::Subclass(path) => {
            let superclass = Module::from_value(cx, cx.registered(cx.intern(path.as_bytes())?))?;
            cx.new_class(superclass)?
        }
    };
    scope.set_constant(cx, name, module)?;
    Ok(module)
}

//! Where the host's definitions go, and the classes that stand for its types.

use std::any::{Any, TypeId};
use std::error::Error as StdError;
use std::sync::Arc;

use inlay_corelib::class::OBJECT;
use inlay_vm::{ClassId, Cx, Module, Result, Sym, Value as Pinned};

/// The classes that the host has defined. A copy of an image has the same ids for them.
#[derive(Clone, Default)]
pub(crate) struct Known {
    pub types: Vec<KnownType>,
    pub errors: Vec<KnownError>,
}

#[derive(Clone)]
pub(crate) struct KnownType {
    pub id: TypeId,
    pub class: ClassId,
    /// A `fn(&T) -> usize`.
    pub size: Option<Arc<dyn Any + Send + Sync>>,
}

#[derive(Clone)]
pub(crate) struct KnownError {
    pub is_one: fn(&(dyn StdError + 'static)) -> bool,
    pub class: ClassId,
}

/// Keeps `class` and its id for as long as the VM lives, whatever scripts do with its constant.
pub(crate) fn keep(cx: &mut Cx<'_>, class: Module<'_>) -> Result<()> {
    let key = cx.intern(format!("%host_class:{:?}", class.id()).as_bytes())?;
    cx.register(key, class);
    Ok(())
}

fn constant_name(cx: &Cx<'_>, owner: Module<'_>, name: &str) -> Result<Sym> {
    let symbol = cx.intern(name.as_bytes())?;
    if !name.starts_with(char::is_uppercase) || !name.chars().all(|letter| letter.is_alphanumeric() || letter == '_') {
        return Err(cx.name_error(format!("wrong constant name {name}"), owner, symbol));
    }
    Ok(symbol)
}

/// The constant at `path`, such as `Shop::SoldOut`.
pub(crate) fn constant_at<'s>(cx: &mut Cx<'s>, path: &str) -> Result<Pinned<'s>> {
    let const_get = cx.intern(b"const_get")?;
    cx.call(cx.module(OBJECT), const_get, &[cx.string(path)?.value()])
}

/// The class or module at `path`. Each part of that which is missing is made a module.
pub(crate) fn module_at<'s>(cx: &mut Cx<'s>, path: &str) -> Result<Module<'s>> {
    let mut owner = cx.module(OBJECT);
    for name in path.split("::") {
        let symbol = constant_name(cx, owner, name)?;
        if !owner.has_constant(cx, symbol, false) {
            owner.set_constant(cx, symbol, cx.new_module()?)?;
        }
        let found = owner.get_constant(cx, symbol, false)?;
        owner = found.as_module().ok_or_else(|| cx.type_error(format!("{name} is not a class or a module")))?;
    }
    Ok(owner)
}

/// The owner and the name of a constant that is about to be defined at `path`.
pub(crate) fn vacant<'s>(cx: &mut Cx<'s>, path: &str) -> Result<(Module<'s>, Sym)> {
    let (owner, name) = match path.rsplit_once("::") {
        Some((owner, name)) => (module_at(cx, owner)?, name),
        None => (cx.module(OBJECT), path),
    };
    let symbol = constant_name(cx, owner, name)?;
    if owner.has_constant(cx, symbol, false) {
        return Err(cx.name_error(format!("{path} is already defined"), owner, symbol));
    }
    Ok((owner, symbol))
}

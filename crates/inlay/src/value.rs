//! Ruby values that the host holds.

use std::fmt;
use std::sync::Arc;

use inlay_vm::{Cx, Result, Root, Value as Pinned};

/// A handle to any Ruby value. It keeps the value alive until the last clone is dropped, on any thread.
///
/// Only the VM that it came from can use it: any other gives an `ArgumentError`. The collector cannot see through a
/// handle, so a host object should keep its Ruby values in [fields](crate::Context::set_field), where a cycle is freed.
#[derive(Clone)]
pub struct Value(Arc<Root>);

impl Value {
    pub(crate) fn new(cx: &Cx<'_>, value: Pinned<'_>) -> Value {
        Value(Arc::new(cx.root(value)))
    }

    pub(crate) fn try_get<'s>(&self, cx: &Cx<'s>) -> Option<Pinned<'s>> {
        cx.rooted(&self.0)
    }

    pub(crate) fn get<'s>(&self, cx: &Cx<'s>) -> Result<Pinned<'s>> {
        self.try_get(cx).ok_or_else(|| cx.argument_error("the value belongs to another VM"))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Value").finish_non_exhaustive()
    }
}

/// A handle to the block that a host function was given, to call then or later.
///
/// A parameter of this type requires a block, and an `Option<Block>` accepts one.
#[derive(Clone, Debug)]
pub struct Block(pub(crate) Value);

/// The name of a Ruby Symbol.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub String);

impl From<&str> for Symbol {
    fn from(name: &str) -> Symbol {
        Symbol(name.to_owned())
    }
}

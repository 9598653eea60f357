//! Ruby values that the host holds.

use std::fmt;
use std::sync::Arc;

use inlay_vm::{Cx, Proc, Root, Unpacked, Value as Pinned};

use crate::convert::read;
use crate::{Context, Error, FromRuby, IntoRuby, Scope, Vm};

/// A handle to any Ruby value. It keeps the value alive until the last clone is dropped, on any thread.
///
/// Only the VM that it came from can use it: any other gives an `ArgumentError`. The collector cannot see through a
/// handle, so a host object should keep its Ruby values in [fields](crate::Context::set_field), where a cycle is freed.
///
/// Its methods work on the value itself, whatever a script has redefined. To call Ruby's, use `call_method`.
///
/// ```
/// use inlay::{Symbol, Value, ValueKind, Vm};
///
/// let mut vm = Vm::builder().build()?;
/// let order: Value = vm.eval("{ items: ['tea'] }")?;
/// let items: Value = order.get(&mut vm, Symbol::from("items"))?;
/// assert_eq!(items.kind(), ValueKind::Array);
/// items.push(&mut vm, "milk")?;
/// assert_eq!(items.to::<Vec<String>>(&mut vm)?, ["tea", "milk"]);
/// # Ok::<(), inlay::Error>(())
/// ```
#[derive(Clone)]
pub struct Value {
    root: Arc<Root>,
    kind: ValueKind,
}

/// What a [`Value`] is. An instance of a subclass is of its built-in class's kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ValueKind {
    /// `nil`.
    Nil,
    /// `true` or `false`.
    Bool,
    /// An Integer of any size.
    Integer,
    /// A Float.
    Float,
    /// A String, in any encoding.
    String,
    /// A Symbol.
    Symbol,
    /// An Array.
    Array,
    /// A Hash.
    Hash,
    /// A Proc, which converts to a [`Block`].
    Proc,
    /// Anything else.
    Object,
}

/// A way into a VM: the [`Vm`] itself, a [`Scope`], or in a host function its [`Context`].
pub trait Access {
    #[doc(hidden)]
    fn with_context<R>(&mut self, body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>) -> Result<R, Error>;
}

impl Access for Vm {
    fn with_context<R>(&mut self, body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>) -> Result<R, Error> {
        self.enter_aside(body)
    }
}

impl Access for Scope<'_, '_> {
    fn with_context<R>(&mut self, body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>) -> Result<R, Error> {
        self.enter_aside(body)
    }
}

impl Access for Context<'_> {
    fn with_context<R>(&mut self, body: impl FnOnce(&mut Context<'_>) -> Result<R, Error>) -> Result<R, Error> {
        body(self)
    }
}

impl Value {
    pub(crate) fn new(cx: &Cx<'_>, value: Pinned<'_>) -> Value {
        let kind = match value.unpack() {
            Unpacked::Nil => ValueKind::Nil,
            Unpacked::Bool(_) => ValueKind::Bool,
            Unpacked::Int(_) | Unpacked::Big(_) => ValueKind::Integer,
            Unpacked::Float(_) => ValueKind::Float,
            Unpacked::Str(_) => ValueKind::String,
            Unpacked::Sym(_) => ValueKind::Symbol,
            Unpacked::Array(_) => ValueKind::Array,
            Unpacked::Hash(_) => ValueKind::Hash,
            Unpacked::Proc(_) => ValueKind::Proc,
            _ => ValueKind::Object,
        };
        Value { root: Arc::new(cx.root(value)), kind }
    }

    pub(crate) fn try_get_pinned<'s>(&self, cx: &Cx<'s>) -> Option<Pinned<'s>> {
        cx.rooted(&self.root)
    }

    pub(crate) fn get_pinned<'s>(&self, cx: &Cx<'s>) -> inlay_vm::Result<Pinned<'s>> {
        self.try_get_pinned(cx).ok_or_else(|| cx.argument_error("the value belongs to another VM"))
    }

    /// A new, empty Array.
    pub fn array(vm: &mut impl Access) -> Result<Value, Error> {
        vm.with_context(|context| context.obtain(|cx| Ok(cx.array(&[])?.value())))
    }

    /// A new, empty Hash.
    pub fn hash(vm: &mut impl Access) -> Result<Value, Error> {
        vm.with_context(|context| context.obtain(|cx| Ok(cx.hash()?.value())))
    }

    /// What it is.
    pub fn kind(&self) -> ValueKind {
        self.kind
    }

    /// The name of its class.
    pub fn class_name(&self, vm: &mut impl Access) -> Result<String, Error> {
        self.with(vm, |cx, this| Ok(cx.class_name(this)))
    }

    /// Converts it to a `T`.
    pub fn to<T: FromRuby>(&self, vm: &mut impl Access) -> Result<T, Error> {
        vm.with_context(|context| context.convert(self))
    }

    /// How many elements an Array has, pairs a Hash, or bytes a String.
    pub fn len(&self, vm: &mut impl Access) -> Result<usize, Error> {
        self.with(vm, |cx, this| match this.unpack() {
            Unpacked::Array(array) => Ok(array.len(cx)),
            Unpacked::Hash(hash) => Ok(hash.len(cx)),
            Unpacked::Str(string) => Ok(string.len(cx)),
            _ => Err(cx.conversion_error(this, "Array, Hash or String")),
        })
    }

    /// Converts an Array's element at an index from zero, or a Hash's value for a key. What is missing is `nil`.
    pub fn get<T: FromRuby>(&self, vm: &mut impl Access, key: impl IntoRuby) -> Result<T, Error> {
        vm.with_context(|context| {
            context.obtain(|cx| {
                let (this, key) = (self.get_pinned(cx)?, key.make(cx)?);
                let found = match this.unpack() {
                    Unpacked::Array(array) => read(cx, key).map(|index| array.get(cx, index))?,
                    Unpacked::Hash(hash) => hash.get(cx, key)?,
                    _ => return Err(cx.conversion_error(this, "Array or Hash")),
                };
                Ok(found.unwrap_or(Pinned::NIL))
            })
        })
    }

    /// Stores in an Array at an index from zero, or in a Hash for a key.
    pub fn set(&self, vm: &mut impl Access, key: impl IntoRuby, value: impl IntoRuby) -> Result<(), Error> {
        self.with(vm, |cx, this| {
            let (key, value) = (key.make(cx)?, value.make(cx)?);
            match this.unpack() {
                Unpacked::Array(array) => read(cx, key).and_then(|index| array.set(cx, index, value)),
                Unpacked::Hash(hash) => hash.insert(cx, key, value),
                _ => Err(cx.conversion_error(this, "Array or Hash")),
            }
        })
    }

    /// Adds an element to the end of an Array.
    pub fn push(&self, vm: &mut impl Access, value: impl IntoRuby) -> Result<(), Error> {
        self.with(vm, |cx, this| {
            let array = this.as_array().ok_or_else(|| cx.conversion_error(this, "Array"))?;
            value.make(cx).and_then(|value| array.push(cx, value))
        })
    }

    /// Converts the keys and values of a Hash, in its order.
    pub fn pairs<K: FromRuby, V: FromRuby>(&self, vm: &mut impl Access) -> Result<Vec<(K, V)>, Error> {
        let pairs: crate::convert::Pairs<K, V> = self.to(vm)?;
        Ok(pairs.0)
    }

    fn with<R>(
        &self,
        vm: &mut impl Access,
        action: impl for<'s> FnOnce(&mut Cx<'s>, Pinned<'s>) -> inlay_vm::Result<R>,
    ) -> Result<R, Error> {
        vm.with_context(|context| context.attempt(|cx| action(cx, self.get_pinned(cx)?)))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Value").field("kind", &self.kind).finish_non_exhaustive()
    }
}

/// A handle to a Proc, such as the block that a host function was given, to call then or later.
///
/// A parameter of this type requires a block, and an `Option<Block>` accepts one.
#[derive(Clone, Debug)]
pub struct Block(pub(crate) Value);

impl Block {
    pub(crate) fn get<'s>(&self, cx: &Cx<'s>) -> inlay_vm::Result<Proc<'s>> {
        Ok(self.0.get_pinned(cx)?.as_proc().expect("a block's handle holds a Proc"))
    }
}

/// The name of a Ruby Symbol.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Symbol(pub String);

impl From<&str> for Symbol {
    fn from(name: &str) -> Symbol {
        Symbol(name.to_owned())
    }
}

/// The bytes of a String in any encoding. It goes to Ruby as a binary String, where a `Vec<u8>` would be an Array.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Bytes(pub Vec<u8>);

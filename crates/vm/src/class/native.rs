//! What a method in Rust is given and what it returns. The layer `runtime` gives these types their meaning.

use std::marker::PhantomData;
use std::ptr::NonNull;

use crate::value::Value;

/// A core method's access to its VM.
///
/// What it returns is *pinned*: alive and in place until the method or the [`scope`](Self::scope) ends. Whatever can
/// collect, run Ruby or change an object needs `&mut`, and a view into an object borrows the `Cx`. So no method roots
/// anything by hand, and none can hold a stale pointer.
///
/// ```
/// # use inlay_vm::prelude::*;
/// fn first_byte(cx: &mut Cx<'_>, text: Str<'_>, list: Array<'_>) -> Result<u8> {
///     let (byte, first) = (text.bytes(cx)[0], cx.keep(list.items(cx)[0]));
///     cx.poll()?;
///     cx.scope(|cx| cx.string("scratch").map(drop))?;
///     list.push(cx, first)?;
///     Ok(byte)
/// }
/// ```
///
/// Bytes cannot be held across a safepoint:
///
/// ```compile_fail,E0502
/// # use inlay_vm::prelude::*;
/// fn first_byte(cx: &mut Cx<'_>, text: Str<'_>) -> Result<u8> {
///     let bytes = text.bytes(cx);
///     cx.poll()?;
///     Ok(bytes[0])
/// }
/// ```
///
/// Nor can an element that has not been pinned:
///
/// ```compile_fail,E0502
/// # use inlay_vm::prelude::*;
/// fn repeat_first(cx: &mut Cx<'_>, list: Array<'_>) -> Result<()> {
///     let first = list.items(cx)[0];
///     list.push(cx, first)
/// }
/// ```
///
/// A value from an inner scope cannot outlive it and then meet a safepoint:
///
/// ```compile_fail,E0499
/// # use inlay_vm::prelude::*;
/// fn leak(cx: &mut Cx<'_>) -> Result<bool> {
///     let text = cx.scope(|cx| cx.string("scratch"))?;
///     cx.poll()?;
///     Ok(text.value().is_nil())
/// }
/// ```
///
/// And none can leave the VM:
///
/// ```compile_fail
/// # use inlay_vm::{Classes, prelude::*};
/// fn leak(classes: &mut Classes) -> Value<'static> {
///     classes.enter(|cx| cx.main())
/// }
/// ```
#[repr(transparent)]
pub struct Cx<'s> {
    /// The VM, whose type a lower layer cannot name.
    pub(crate) context: NonNull<()>,
    pub(crate) lifetime: PhantomData<&'s ()>,
}

/// Says that the fiber is unwinding. It holds no value: what is unwinding is a root of the fiber.
#[derive(Debug)]
#[must_use]
pub struct Error(());

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    #[inline(always)]
    pub(crate) fn pending() -> Error {
        Error(())
    }
}

/// A method in Rust. The slice is the receiver and then the arguments.
pub type NativeFn = for<'s> fn(&mut Cx<'s>, &'s [Value<'s>]) -> Result<Value<'s>>;

/// A method in Rust that runs with no frame, given its receiver and its arguments. One that is not given is absent.
pub type LeafFn = for<'s> extern "C-unwind" fn(Cx<'s>, Value<'s>, Value<'s>, Value<'s>) -> LeafResult;

pub const MOST_LEAF_ARGUMENTS: usize = 2;

/// The bits of a value, or zero. Then either a limit has stopped the script, or nothing has happened and the call needs a
/// frame after all, to convert an argument or to raise.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct LeafResult(pub(crate) u64);

/// A method that runs no Ruby, changes no object and does not look at its own frame. Its function takes `&Cx`, so the
/// compiler checks the first two.
pub struct Leaf {
    pub framed: NativeFn,
    pub frameless: LeafFn,
}

/// Makes the value of a constant or global.
pub type Getter = for<'s> fn(&mut Cx<'s>) -> Result<Value<'s>>;

/// Checks or acts on a value assigned to a global, and returns the value to keep.
pub type Setter = for<'s> fn(&mut Cx<'s>, Value<'s>) -> Result<Value<'s>>;

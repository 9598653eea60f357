//! Internal to Inlay, with no stable API: values, classes, the interpreter, and the [`Cx`] that core methods use.
//!
//! # Two kinds of code
//!
//! The public interface is for safe code: a [`Value`] carries a lifetime for which it is pinned, and whatever can
//! collect takes `&mut Cx`. It trusts its callers in four things that types do not check, which is why it is internal:
//! a value goes only to the VM that it came from, a [`Vm`] stays in its box, bytecode is as the compiler made it, and
//! a [`Binding`]'s environment or a [`MethodEntry`] is never given to a script.
//!
//! Inside the crate, values are also held *raw*, with no lifetime, under one rule:
//!
//! > A raw value is used only until the next safepoint, unless it is in a register, a pin or a traced object.
//!
//! Allocation is not a safepoint, so most of the VM never has to think about it. Asking the memory limit for room,
//! as a `Cx` does before it makes anything large, counts as one here, though it moves nothing. The modules that may
//! hold `unsafe` are named below.

#![deny(unsafe_code)]

pub mod api;
#[allow(unsafe_code)]
pub mod class;
#[allow(unsafe_code)]
mod fiber;
#[allow(unsafe_code)]
mod gc;
#[allow(unsafe_code)]
mod interp;
mod limits;
#[allow(unsafe_code)]
mod native_stack;
#[allow(unsafe_code)]
mod object;
pub mod record;
mod source;
#[allow(unsafe_code)]
pub mod symbol;
#[allow(unsafe_code)]
mod value;
mod vm;

pub use inlay_compiler as bytecode;
pub use inlay_heap as heap;

pub use self::native_stack::on_new_stack;
pub use self::prelude::*;
pub use self::source::compile;
pub use self::vm::{Options, Vm};

/// What a file of core methods needs.
pub mod prelude {
    pub use inlay_strings::Encoding;
    pub use num_bigint::BigInt;

    pub use crate::api::*;
    pub use crate::class::autoloads::Requires;
    pub use crate::class::core_index::CoreIndex;
    pub use crate::class::library::{
        ConstantRow, CoreLibrary, GlobalRow, Intrinsic, MethodRow, RubyMethods, RubyRow, Topic,
    };
    pub use crate::class::{ClassId, MemberStyle, Visibility};
    pub use crate::limits::{Buffer, ByteBuffer, Claim, Halt, Limits, LongByteBuffer, Moment, SmallBuffer};
    pub use crate::object::{Array, Hash, HashDefault, Range, Record, Str};
    pub use crate::symbol::Sym;
    pub use crate::value::{Unpacked, Value};
}

/// The shared vocabulary of this crate's modules.
mod internal {
    pub(crate) use std::cell::{Cell, RefCell};

    pub(crate) use crate::class::core_classes::*;
    pub(crate) use crate::class::method::{Body, Method};
    pub(crate) use crate::class::{Allocator, Class};
    pub(crate) use crate::interp::{Flags, Frame, Func, Scope};
    pub(crate) use crate::known;
    pub(crate) use crate::object::{Gc, Header, Kind, Obj};
    pub(crate) use crate::prelude::*;
    pub(crate) use crate::value::Raw;
    pub(crate) use crate::vm::Vm;

    pub(crate) type FastMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
}

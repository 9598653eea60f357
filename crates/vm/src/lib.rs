//! Internal to Inlay, with no stable API: values, classes, the interpreter, and the [`Cx`] that core methods use.
//!
//! # Layers
//!
//! From the bottom: `value`, `object`, `class`, `code`, `gc`, `runtime`, `interp`, `jit` and `api`. Each uses only those below
//! it, which `tools/check_layers` checks by building the crate with no layer above each in turn. The state is nested
//! in the same way: a [`Vm`] holds the `Classes`, which hold the `Objects`, and each lends its methods to the next.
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
//! hold `unsafe` are named below, and in `runtime` and `api`.

#![deny(unsafe_code)]
#![cfg_attr(
    not(feature = "jit"),
    allow(dead_code, unused_imports, reason = "the compiler alone uses some of the layers")
)]

#[cfg(not(without_layer = "api"))]
mod api;
#[cfg(not(without_layer = "class"))]
#[allow(unsafe_code)]
mod class;
#[cfg(not(without_layer = "code"))]
#[allow(unsafe_code)]
mod code;
#[cfg(not(without_layer = "gc"))]
#[allow(unsafe_code)]
mod gc;
#[cfg(not(without_layer = "interp"))]
#[allow(unsafe_code)]
mod interp;
#[cfg(all(feature = "jit", not(without_layer = "jit")))]
#[allow(unsafe_code)]
mod jit;
#[cfg(not(without_layer = "object"))]
#[allow(unsafe_code)]
mod object;
#[cfg(not(without_layer = "runtime"))]
mod runtime;
#[allow(unsafe_code)]
pub mod value;

#[cfg(not(without_layer = "api"))]
pub use self::api::exports::*;

//! Internal to Inlay, with no stable API: compiles Ruby to register bytecode.
//!
//! Invariant: bytecode is immutable and holds no heap pointer, so VMs can share it. This crate knows no heap.

#![forbid(unsafe_code)]

mod code;
mod insn;
mod unit;

pub use code::*;
pub use insn::*;
pub use unit::*;

//! The compiler to machine code: when to compile, building a graph from bytecode, and entering and leaving the code.
//!
//! docs/jit.md explains the design. The crate `inlay-jit` turns a graph into instructions.

mod assumption;
mod build;
mod compiler;
mod exits;
#[allow(improper_ctypes_definitions, reason = "each of these types is one word, or a pointer to what Rust alone reads")]
mod helpers;
mod tiers;
mod unit;

pub(crate) use self::compiler::new_compiler;

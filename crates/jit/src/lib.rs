//! Compiles a graph of machine-level operations to x86-64 code, with tables for leaving that code midway.
//!
//! It is the back end for an optimising compiler that guesses. The client builds a [`Graph`], whose guards and calls
//! carry [`Exit`]s, and a [`CodeSpace`] makes a [`Function`] of it. Where a guess fails, the client's
//! [`ExitHandler`] reads the values that it asked to have there, and finishes the call in some other way.
//!
//! ```
//! use inlay_jit::{Activation, Binary, Bump, CodeSpace, End, Exit, Graph, Op, Rep};
//!
//! extern "C" fn saturate(_: *mut u8, _: *mut u8, _: Activation, _number: u32, _result: u64) -> u64 {
//!     i64::MAX as u64
//! }
//!
//! let arena = Bump::new();
//! let mut graph = Graph::new(&arena);
//! let number = graph.floating(Op::Argument(0), Rep::Word);
//! let exit = Exit { number: 0, state: graph.state(None, &[number]) };
//! let square = graph.push(graph.entry(), Op::Checked(Binary::Mul, number, number, exit), Rep::Word);
//! graph.end(graph.entry(), End::Return(square));
//!
//! let Some(mut space) = CodeSpace::new(saturate) else { return };
//! let function = space.compile(&graph).unwrap();
//! let nowhere = std::ptr::null_mut();
//! // SAFETY: the function is in the space, and touches no memory.
//! let run = |number| unsafe { space.enter(function.entry(), nowhere, nowhere, [number, 0, 0, 0]) };
//! assert_eq!(run(12), 144);
//! assert_eq!(run(1 << 40), i64::MAX as u64);
//! ```
//!
//! # Passes
//!
//! Inlining, value numbering and the like are the client's work. What is done here:
//!
//! | Module | Its job |
//! |---|---|
//! | `flow` | Finds loops and cold blocks, and orders the blocks |
//! | `usage` | Finds what is not dead |
//! | `plan` | Numbers the operations, and folds loads into their users |
//! | `liveness` | Finds where each value is needed |
//! | `allocate` | Gives out registers and stack slots, and checks that in builds with debug assertions |
//! | `x64` | Selects and encodes instructions, with nothing beyond SSE2 |
//! | `tables` | Records where the values are at each exit |
//! | `space`, `pages` | Put the code in memory that is never writable |
//!
//! # Calls
//!
//! A compiled function takes its arguments as a C function does, and gives its result in `rax`. It preserves only
//! the context (`rbx`) and the frame (`rbp`). Code is never patched: to invalidate a function, stop calling it, and
//! [divert](Function::divert) the activations that it has.

#![warn(missing_docs)]

mod allocate;
mod display;
mod flow;
mod function;
mod graph;
mod liveness;
mod operands;
mod pages;
mod plan;
mod space;
mod tables;
mod usage;
mod x64;

use std::fmt;

pub use bumpalo::Bump;
pub use function::{Activation, Function};
pub use graph::{
    Address, Binary, Block, Condition, End, Exit, Graph, Op, Poll, Rep, State, Target, Test, Unary, Value, Width,
};
pub use space::{CodeSpace, enter};

/// Called at an exit, with the function's own context and frame. For a site, `result` is what its call gave. What the
/// handler returns, the function returns to its caller.
pub type ExitHandler =
    unsafe extern "C" fn(context: *mut u8, frame: *mut u8, activation: Activation, number: u32, result: u64) -> u64;

/// Why a graph was not compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// Its frame would near 4 KiB, an exit's number needs over 16 bits, or it has over 32,768 exits that differ.
    TooLarge,
    /// The system gave no executable memory.
    NoMemory,
    /// A block that can be reached has no end, something jumps to the first block, or two sites have one number.
    Malformed,
}

impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Refusal::TooLarge => "the function is too large",
            Refusal::NoMemory => "the system gave no executable memory",
            Refusal::Malformed => "the graph is malformed",
        })
    }
}

impl std::error::Error for Refusal {}

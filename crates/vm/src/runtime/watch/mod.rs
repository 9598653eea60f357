//! Watching a program as it runs: samples for a profile, events for tracers, and where objects come from.
//!
//! Invariant: no bytecode changes for these, and the ordinary copy of the interpreter's loop holds no hook. What needs
//! each instruction has the recording copy run it, and what needs each native method has that called through a wrapper.

mod allocations;
mod announce;
mod event;
mod natives;
mod sampler;
mod samples;
mod tracing;

pub use self::allocations::Allocation;
pub use self::event::{Event, Traceable};
pub(crate) use self::sampler::Sampler;
pub use self::samples::{Activity, CallNode, SampledFrame, Samples, Split};
pub(crate) use self::tracing::Tracing;

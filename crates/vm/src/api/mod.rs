//! What only the core library and the host call: starting a VM, and making methods of Rust functions.

mod copy;
pub mod exports;
mod fibers;
mod gc;
mod host;
#[allow(unsafe_code)]
mod image;
mod leaf;
#[allow(unsafe_code)]
mod loan;
mod reachable;
mod signature;
mod start;

pub use self::host::{ParkedJump, Root};
pub use self::leaf::{LeafSignature, leaf_arity_of};
pub use self::signature::{FromValue, IntoValue, Keywords, Rest, Signature, arity_of, with_cx};

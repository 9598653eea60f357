//! Runs Ruby 4.0 inside a Rust program.
//!
//! ```
//! let mut vm = inlay::Vm::builder().build()?;
//! vm.eval::<()>("def total(prices) = prices.sum")?;
//! assert_eq!(vm.eval::<i64>("total([1200, 34])")?, 1234);
//!
//! let error = vm.eval::<i64>("total(nil)").unwrap_err();
//! assert_eq!(error.class_name(), "NoMethodError");
//! # Ok::<(), inlay::Error>(())
//! ```
//!
//! A script can print and read the clock. It cannot reach files, the environment or standard input, and `exit` is an
//! error value.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod convert;
mod error;
#[doc(hidden)]
pub mod internal;
mod vm;

pub use convert::FromRuby;
pub use error::Error;
pub use vm::{Builder, Vm};

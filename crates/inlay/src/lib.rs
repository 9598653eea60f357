//! Runs Ruby 4.0 inside a Rust program, even Ruby that cannot be trusted to end or to stay small.
//!
//! ```
//! use std::time::Duration;
//!
//! use inlay::{ErrorKind, Script, Vm};
//!
//! let rules = Script::compile("rules.rb", "def total(prices) = prices.sum + shipping(prices.size)")?;
//! let mut vm = Vm::builder().memory_limit(16 << 20).timeout(Duration::from_secs(1)).build()?;
//! vm.define_function("shipping", |items: i64| 50 * items)?;
//! vm.run(&rules)?;
//! assert_eq!(vm.call::<i64>("total", (vec![1200, 34],))?, 1334);
//!
//! assert_eq!(vm.eval::<()>("loop {}").unwrap_err().kind(), ErrorKind::Timeout);
//! # Ok::<(), inlay::Error>(())
//! ```
//!
//! A script can print and read the clock. It cannot reach files, the environment or standard input unless the
//! [`Builder`] grants them, and `exit` is an error value.
//!
//! The `serde` feature, which is on by default, adds the `Serde` conversion.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod builder;
mod class;
mod context;
mod convert;
mod error;
mod function;
#[doc(hidden)]
pub mod internal;
mod libraries;
mod panics;
mod parameter;
mod script;
#[cfg(feature = "serde")]
mod serde;
mod value;
mod vm;

pub use self::builder::Builder;
pub use self::class::{ClassBuilder, HostType};
pub use self::context::Context;
pub use self::convert::{Arguments, FromRuby, IntoRuby};
pub use self::error::{Error, ErrorKind};
pub use self::function::HostFunction;
pub use self::parameter::{Keywords, Rest};
pub use self::script::Script;
#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use self::value::{Block, Symbol, Value};
pub use self::vm::{InterruptHandle, Vm};

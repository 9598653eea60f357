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
//! | To | Start at |
//! |---|---|
//! | Await Rust futures from Ruby, on any executor | [`Vm::call_async`], [`Vm::define_async_function`] |
//! | Load a library once, and start many VMs with it | [`Vm::snapshot`] |
//! | Give each call a budget, and bill for it | [`Vm::set_limits`], [`Vm::usage`] |
//! | Run a script a little in each frame | [`Coroutine`] |
//! | Give scripts Rust types, or lend them data | [`Vm::define_class`], [`Vm::scope`] |
//! | See where a script spends its time | [`Vm::start_profiling`] |
//! | Show an author what is wrong | [`Error`], [`Script::check`] |
//!
//! The `serde` feature, which is on by default, adds the `Serde` conversion.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod arguments;
mod asynchronous;
mod body;
mod builder;
mod class;
mod context;
mod convert;
mod coroutine;
mod define;
mod diagnostic;
mod error;
mod function;
mod image;
mod instance;
#[doc(hidden)]
pub mod internal;
mod libraries;
mod limits;
mod names;
mod panics;
mod parameter;
mod profile;
mod scope;
mod script;
#[cfg(feature = "serde")]
mod serde;
mod value;
mod vm;

pub use self::arguments::{Args, Arguments};
pub use self::builder::Builder;
pub use self::class::{ClassBuilder, HostType};
pub use self::context::Context;
pub use self::convert::{FromRuby, IntoRuby};
pub use self::coroutine::{Coroutine, Step};
pub use self::diagnostic::{Diagnostic, Frame};
pub use self::error::{Error, ErrorKind};
pub use self::function::{HostFunction, Shared};
pub use self::image::Image;
pub use self::limits::{InterruptHandle, Limits, Usage};
pub use self::parameter::{Keywords, Rest};
pub use self::profile::{Activity, Profile, Sample};
pub use self::scope::Scope;
pub use self::script::Script;
#[cfg(feature = "serde")]
pub use self::serde::Serde;
pub use self::value::{Access, Block, Bytes, Symbol, Value, ValueKind};
pub use self::vm::Vm;

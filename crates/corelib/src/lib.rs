//! Internal to Inlay, with no stable API: Ruby's core classes, in safe Rust and in Ruby.
//!
//! Invariant: all of it is static. `build.rs` compiles the Ruby and the symbols are a constant, so starting a VM parses
//! nothing and copies no table.

#![forbid(unsafe_code)]

mod array;
mod callable;
pub mod class;
mod complex;
mod encoding;
mod enumerable;
mod enumerator;
mod exception;
mod float;
mod format;
mod hash;
pub mod host;
mod image;
mod integer;
mod io;
mod kernel;
pub mod library;
mod marshal;
mod module;
mod names;
mod numeric;
mod object_space;
mod pack;
mod prelude;
mod random;
mod range;
mod rational;
mod regexp;
mod string;
mod structs;
mod support;
mod symbol;
mod system;
mod thread;
mod time;
mod tracing;

use inlay_os as os;
#[doc(hidden)]
pub use inlay_precompile as precompile;
use inlay_vm::{CoreIndex, CoreLibrary, Topic};

/// The names that the bytecode of the methods in Ruby has.
const RUBY_NAMES: &[&str] = include!(concat!(env!("OUT_DIR"), "/names.rs"));

#[allow(long_running_const_eval)]
static INDEX: CoreIndex = CoreIndex::new(class::ROWS, TOPICS, &[RUBY_NAMES, names::NAMES]);

/// The methods in Rust, one entry for each folder.
#[rustfmt::skip]
static TOPICS: &[&[&Topic]] = &[
    array::TOPICS,
    callable::TOPICS,
    complex::TOPICS,
    encoding::TOPICS,
    enumerable::TOPICS,
    enumerator::TOPICS,
    exception::TOPICS,
    float::TOPICS,
    format::TOPICS,
    hash::TOPICS,
    integer::TOPICS,
    io::TOPICS,
    kernel::TOPICS,
    marshal::TOPICS,
    module::TOPICS,
    numeric::TOPICS,
    object_space::TOPICS,
    pack::TOPICS,
    random::TOPICS,
    range::TOPICS,
    rational::TOPICS,
    regexp::TOPICS,
    &[&library::opaque::METHODS],
    string::TOPICS,
    structs::TOPICS,
    support::TOPICS,
    symbol::TOPICS,
    system::TOPICS,
    thread::TOPICS,
    time::TOPICS,
    tracing::TOPICS,
];

/// The core library, for [`inlay_vm::Vm::new`].
pub static LIBRARY: CoreLibrary = CoreLibrary {
    index: &INDEX,
    classes: class::ROWS,
    stateful: thread::CLASSES,
    is_atomic: thread::is_atomic,
    requires: kernel::features::REQUIRES,
    for_command: system::fork::FOR_COMMAND,
    sealed: class::SEALED,
    open_to_subclasses: &[class::SET],
    topics: TOPICS,
    ruby: include!(concat!(env!("OUT_DIR"), "/ruby.rs")),
};

//! IO, File and Dir, and printing.

pub mod argf;
pub mod buffer;
mod close;
pub mod codec;
mod control;
mod dir;
pub mod failure;
pub mod file;
mod globals;
mod hooks;
pub mod lines;
pub mod mode;
pub mod open;
pub mod path;
pub mod print;
mod read;
pub mod reader;
mod select;
pub mod standard;
pub mod stream;
pub mod wait;
pub mod warning;
mod whole;
mod write;

use crate::prelude::*;
use crate::support::call::given;

/// Roughly what a system call takes.
const CALL_NANOSECONDS: usize = 2000;

pub static TOPICS: &[&Topic] = &[
    &close::METHODS,
    &control::METHODS,
    &dir::METHODS,
    &file::CONSTANTS,
    &file::METHODS,
    &file::change::METHODS,
    &file::stat::FILE,
    &file::stat::IO,
    &file::stat::METHODS,
    &file::test::FILE,
    &file::test::FILE_TEST,
    &file::test::STAT,
    &globals::KERNEL,
    &open::FILE,
    &open::METHODS,
    &path::METHODS,
    &print::IO,
    &print::KERNEL,
    &read::METHODS,
    &read::SHARED,
    &select::METHODS,
    &standard::KERNEL,
    &standard::OBJECT,
    &warning::KERNEL,
    &warning::METHODS,
    &whole::METHODS,
    &write::METHODS,
];

/// One of a call's options, unless it is absent or `nil`.
pub fn option<'s>(cx: &mut Cx<'s>, options: Option<Hash<'s>>, name: Sym) -> Result<Option<Value<'s>>> {
    options.map_or(Ok(None), |options| options.get(cx, name).map(given))
}

/// A length or offset that may be left out or `nil`.
pub fn optional_size(cx: &mut Cx<'_>, value: Option<Value<'_>>, what: &str) -> Result<Option<usize>> {
    let Some(value) = given(value) else { return Ok(None) };
    let size = cx.to_i64(value)?;
    usize::try_from(size).map(Some).map_err(|_| cx.argument_error(format!("negative {what} {size} given")))
}

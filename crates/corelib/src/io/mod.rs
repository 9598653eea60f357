//! The standard streams, printing, and whole-file operations.

mod file;
pub mod path;
pub mod print;
mod stream;
mod warning;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &stream::METHODS,
    &stream::STANDARD,
    &print::KERNEL,
    &print::IO,
    &warning::METHODS,
    &warning::KERNEL,
    &file::IO,
    &file::FILE,
    &file::DIR,
    &path::METHODS,
];

//! The standard streams, printing, and whole-file operations.

mod file;
pub mod path;
pub mod print;
mod stream;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &stream::METHODS,
    &stream::STANDARD,
    &print::KERNEL,
    &print::IO,
    &print::WARNING,
    &file::IO,
    &file::FILE,
    &file::DIR,
    &path::METHODS,
];

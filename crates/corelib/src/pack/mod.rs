//! `Array#pack` and `String#unpack`.

mod armor;
mod pointers;
mod read;
mod template;
mod write;

pub use self::pointers::has_pointers;
use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&write::METHODS, &read::METHODS];

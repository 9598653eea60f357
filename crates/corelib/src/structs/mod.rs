//! Struct and Data: classes of objects with a fixed list of named members.
//!
//! Member `i` is the hidden variable `Sym::member(i)`, so instances are plain objects and `opt_new` can fill them.

pub mod common;
mod data;
mod define;
mod mutable;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&data::METHODS, &mutable::METHODS];

//! GC, ObjectSpace, weak maps, and `Inlay.layout`: the heap as scripts see it.

mod gc;
pub mod gc_log;
mod layout;
mod objects;

use crate::prelude::*;

pub static TOPICS: &[&Topic] =
    &[&gc::METHODS, &objects::METHODS, &objects::INTERNAL, &layout::METHODS, &layout::GC_METHODS];

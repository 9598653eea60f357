//! ObjectSpace, weak maps, and `Inlay.layout`: the heap as scripts see it.

mod layout;
mod objects;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&objects::METHODS, &objects::INTERNAL, &layout::METHODS, &layout::GC_METHODS];

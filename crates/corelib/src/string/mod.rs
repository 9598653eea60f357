//! `String`, a topic to a file.
//!
//! Offsets are in bytes unless they are called indices, which count characters. Converting an argument can run Ruby
//! that changes the receiver, so a method converts its arguments before it measures anything.

pub mod basics;
mod builder;
mod bytes;
mod case;
mod codes;
mod compare;
mod concat;
mod convert;
mod crypt;
mod index;
mod inspect;
mod inspection;
mod lines;
mod search;
mod selector;
mod split;
mod substitute;
mod successor;
pub mod text;
mod translate;
mod trim;
mod undump;
mod unicode;

pub use basics::deduplicated;
pub use builder::Builder;
pub use inspect::{displayable, inspect, quoted, quoted_for};
pub use inspection::Inspection;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &basics::METHODS,
    &bytes::METHODS,
    &case::METHODS,
    &compare::METHODS,
    &concat::METHODS,
    &convert::METHODS,
    &convert::KERNEL_METHODS,
    &crypt::METHODS,
    &index::METHODS,
    &inspect::METHODS,
    &lines::METHODS,
    &search::METHODS,
    &split::METHODS,
    &substitute::METHODS,
    &successor::METHODS,
    &translate::METHODS,
    &trim::METHODS,
    &undump::METHODS,
    &unicode::METHODS,
];

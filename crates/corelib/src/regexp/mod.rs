//! `Regexp` and `MatchData`.
//!
//! A source is translated from Ruby's syntax (`translate`) and compiled by the `engine`. A search yields plain
//! [`Groups`] of offsets, and a MatchData is made from them only when a script can see it.

mod charset;
mod compiled;
mod engine;
mod groups;
mod match_data;
mod metered;
mod methods;
mod object;
mod pattern;
mod simple;
mod source;
mod translate;
mod wide;

pub use engine::{NamedGroup, Search, unicode};
pub use groups::Groups;
pub use object::Regexp;
pub use pattern::{Pattern, name_of, named_group};

use crate::prelude::*;

pub static TOPICS: &[&Topic] =
    &[&methods::METHODS, &methods::LITERALS, &source::METHODS, &match_data::METHODS, &match_data::VARIABLES];

/// The bits of `Regexp#options`.
mod option {
    pub const IGNORECASE: u8 = 1;
    pub const EXTENDED: u8 = 2;
    pub const MULTILINE: u8 = 4;
    pub const FIXEDENCODING: u8 = 16;
    pub const NOENCODING: u8 = 32;

    /// Those that have a letter, in the order that Ruby writes them.
    pub const LETTERS: [(u8, u8); 3] = [(b'm', MULTILINE), (b'i', IGNORECASE), (b'x', EXTENDED)];

    pub fn for_letter(letter: u8) -> Option<u8> {
        LETTERS.iter().find(|(other, _)| *other == letter).map(|&(_, bit)| bit)
    }
}

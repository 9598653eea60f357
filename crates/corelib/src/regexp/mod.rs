//! `Regexp` and `MatchData`.
//!
//! The engine is the crate `inlay-regexp`. A search yields plain [`Groups`] of offsets, and a MatchData is made from
//! them only when a script can see it.

mod cache;
mod charset;
mod compiled;
mod groups;
mod literal;
mod match_data;
mod methods;
mod object;
mod pattern;
mod search;
mod source;
mod wide;

pub use groups::Groups;
pub use inlay_regexp::{NamedGroup, Search, unicode};
pub use object::{Regexp, allow_in_images, carry};
pub use pattern::{Pattern, name_of, named_group};

use crate::prelude::*;

pub static TOPICS: &[&Topic] =
    &[&methods::METHODS, &literal::METHODS, &source::METHODS, &match_data::METHODS, &match_data::VARIABLES];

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

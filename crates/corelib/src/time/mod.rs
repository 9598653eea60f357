//! Time: an exact count of nanoseconds since 1970, and the zone that it is seen from.

mod arithmetic;
pub mod calendar;
mod create;
mod dump;
pub mod exact;
mod fields;
mod object;
mod parse;
pub mod strftime;
mod text;
mod zone;

pub use self::dump::DUMP_VARIABLES;
use crate::prelude::*;

pub static TOPICS: &[&Topic] =
    &[&arithmetic::METHODS, &create::METHODS, &dump::METHODS, &fields::METHODS, &text::METHODS, &zone::METHODS];

/// Nanoseconds in a second.
const SECOND: i128 = 1_000_000_000;

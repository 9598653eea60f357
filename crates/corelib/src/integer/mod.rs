//! Integer, at any size.

pub mod arithmetic;
mod bits;
pub mod cost;
pub mod digits;
pub mod fraction;
pub mod kernel;
pub mod long;
mod power;

use crate::prelude::*;

pub static TOPICS: &[&Topic] =
    &[&arithmetic::METHODS, &bits::METHODS, &digits::METHODS, &fraction::METHODS, &power::METHODS];

/// A power beyond this many bits is refused before any work.
const MAX_POWER_BITS: u64 = 1 << 28;

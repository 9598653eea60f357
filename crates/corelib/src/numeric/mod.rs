//! What all numbers share: Numeric, coercion, parsing, the conversion functions and Math.

pub mod coerce;
pub mod conversion;
mod math;
pub mod number;
pub mod parse;
pub mod rounding;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&coerce::METHODS, &conversion::METHODS, &math::METHODS, &rounding::METHODS];

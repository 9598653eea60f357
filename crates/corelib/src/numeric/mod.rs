//! What all numbers share: Numeric, coercion, parsing, the conversion functions and Math.

mod c_int;
pub mod coerce;
pub mod conversion;
mod math;
pub mod number;
pub mod parse;
pub mod rounding;

pub use self::c_int::CInt;
use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&coerce::METHODS, &conversion::METHODS, &math::METHODS, &rounding::METHODS];

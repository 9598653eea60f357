//! Float.

pub mod arithmetic;
mod rounding;
pub mod text;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&arithmetic::METHODS, &rounding::METHODS, &text::METHODS];

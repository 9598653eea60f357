//! Mechanisms that several core classes share, each with one home.

pub mod call;
pub mod compare;
pub mod dig;
pub mod index;
mod internal;
pub mod names;
pub mod sort;
pub mod text;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&internal::METHODS];

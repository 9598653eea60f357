//! Module and Class.

mod class;
pub mod constants;
pub mod methods;
pub mod mixins;
pub mod refinements;
mod visibility;

use crate::prelude::Topic;

pub static TOPICS: &[&Topic] = &[
    &class::MODULE,
    &class::CLASS,
    &constants::METHODS,
    &methods::METHODS,
    &mixins::METHODS,
    &refinements::MODULE,
    &refinements::REFINEMENT,
    &visibility::METHODS,
];

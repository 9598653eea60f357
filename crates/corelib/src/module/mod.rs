//! Module and Class.

mod class;
mod class_variables;
pub mod constants;
pub mod methods;
pub mod mixins;
pub mod refinements;
mod visibility;

use std::collections::HashSet;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &class::MODULE,
    &class::CLASS,
    &class_variables::METHODS,
    &constants::METHODS,
    &methods::METHODS,
    &mixins::METHODS,
    &refinements::MODULE,
    &refinements::REFINEMENT,
    &visibility::METHODS,
];

/// `names` without repeats, in their order.
fn distinct(names: impl Iterator<Item = Sym>) -> Vec<Sym> {
    let mut seen = HashSet::new();
    names.filter(|&name| seen.insert(name)).collect()
}

//! BasicObject, Kernel, `main`, and `nil`, `true` and `false`; and what Kernel loads code with: `require`, gems, `eval`.

mod basic_object;
pub mod caller;
mod control;
pub mod copy;
pub mod coverage;
pub mod eval;
pub mod features;
pub mod gems;
pub mod load;
mod main_object;
mod nil_and_booleans;
pub mod object;
mod pattern;
pub mod raise;
pub mod ruby_vm;
pub mod sources;
pub mod stdlib;
pub mod tools;
mod variables;

pub use self::main_object::prepare_main;
use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &basic_object::METHODS,
    &caller::METHODS,
    &coverage::INTERNAL,
    &control::METHODS,
    &copy::METHODS,
    &eval::KERNEL,
    &eval::BASIC_OBJECT,
    &eval::MODULE,
    &eval::OBJECT,
    &gems::OBJECT,
    &gems::KERNEL,
    &load::METHODS,
    &load::LOCATION,
    &nil_and_booleans::NIL,
    &nil_and_booleans::TRUE,
    &nil_and_booleans::FALSE,
    &object::METHODS,
    &pattern::METHODS,
    &raise::METHODS,
    &raise::INTERNAL,
    &ruby_vm::OBJECT,
    &variables::METHODS,
];

//! What a program learns of its surroundings: the environment, the process and clocks.

pub mod children;
mod clock;
pub mod ending;
mod env;
pub mod fork;
mod identity;
pub mod invocation;
pub mod process;
pub mod prompt;
mod resources;
pub mod signal;
pub mod trap;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &children::METHODS,
    &clock::PROCESS,
    &ending::KERNEL,
    &ending::INTERNAL,
    &env::OBJECT,
    &fork::KERNEL,
    &fork::METHODS,
    &identity::METHODS,
    &invocation::OBJECT,
    &process::OBJECT,
    &process::METHODS,
    &process::KERNEL,
    &process::INLAY,
    &resources::METHODS,
    &trap::METHODS,
    &trap::KERNEL,
    &trap::INTERNAL,
];

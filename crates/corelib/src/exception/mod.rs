//! Exceptions: their backtraces, their reports, and those that stand for the system's errors.

pub mod backtrace;
pub mod errno;
pub mod report;
mod spelling;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&backtrace::METHODS, &errno::METHODS, &errno::NUMBERS, &report::METHODS];

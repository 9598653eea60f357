//! The interpreter: one loop, the fast step of each instruction, and the slow paths that fill its sites.

mod cursor;
mod dispatch;
mod driver;
mod interpolate;
mod observe;
pub(crate) mod operators;
pub(crate) mod ops;
mod perform;
mod rare;
mod send;
mod variables;

pub(crate) use self::driver::{Resume, go_on, interpret};
pub(crate) use self::operators::{Arithmetic, Order};

//! The interpreter: one loop, the fast step of each instruction, and the slow paths that fill its sites.

mod cursor;
mod dispatch;
mod interpolate;
mod observe;
mod operators;
mod ops;
mod perform;
mod rare;
mod send;
mod variables;

pub(crate) use self::dispatch::interpret;

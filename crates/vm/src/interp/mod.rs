//! The interpreter: frames on one register stack, calls that do not recurse in Rust, and the caches that make them
//! quick. `dispatch` is the loop; every other file here is a slow path of it, or a structure that it reads.

pub(crate) mod bind;
mod block;
mod cache;
mod call;
mod define;
mod dispatch;
mod env;
mod fast_paths;
mod frame;
mod func;
mod interpolate;
mod keywords;
mod operators;
mod opt_new;
mod plan;
mod rare;
mod send;
mod shortcuts;
mod simple;
mod stack;
mod template;
mod unwind;
mod variables;
mod window;

pub(crate) use self::block::{BlockTarget, ProcBody};
pub(crate) use self::cache::Cache;
pub(crate) use self::call::Missing;
pub(crate) use self::env::Env;
pub(crate) use self::fast_paths::FastPaths;
pub(crate) use self::frame::{Flags, Frame, Scope};
pub(crate) use self::func::Func;
pub(crate) use self::keywords::KeywordLists;
pub(crate) use self::opt_new::Constructor;
pub(crate) use self::stack::Stack;
pub(crate) use self::unwind::Unwinding;

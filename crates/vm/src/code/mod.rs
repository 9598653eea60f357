//! Running code: linked functions with their sites and profiles, frames, and the stacks that hold those.

mod block;
mod env;
mod event;
mod fiber;
mod frame;
mod func;
mod image;
mod native_stack;
mod plan;
mod profile;
mod site;
mod stack;
mod stack_pool;
mod unwinding;

pub(crate) use self::block::{BlockTarget, ProcBody};
pub(crate) use self::env::Env;
pub(crate) use self::event::Happening;
pub use self::event::{EventKind, Events};
pub(crate) use self::fiber::{FiberBody, FiberState, Handoff, Message, Native};
pub(crate) use self::frame::{Callee, Flags, Frame, Scope};
pub(crate) use self::func::CODE_UNIT;
pub use self::native_stack::on_new_stack;
pub(crate) use self::native_stack::{Bounds, native_room, on_stack};
pub(crate) use self::plan::{Arrangement, Plan};
pub(crate) use self::profile::{Focus, Kinds, Note, Profile, Seen, Sight};
pub(crate) use self::site::{Cached, ShortCut, Site};
pub(crate) use self::stack::{CompiledFrames, Stack, UNIT_REGISTERS};
pub(crate) use self::stack_pool::{PooledStack, StackPool};
pub use self::unwinding::Halt;
pub(crate) use self::unwinding::Unwinding;

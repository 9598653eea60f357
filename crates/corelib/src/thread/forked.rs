//! What becomes of the threads in the child of a `fork`: the one that forked is the main one, and the others are dead.
//!
//! They are not unwound, since even a built-in `ensure` may close a file or change the folder under the one that goes
//! on. They stay where they stopped, and whatever they held is taken from them.

use super::{Waiter, call_current, id_of};
use crate::kernel::features;
use crate::prelude::*;

/// The ids of the dead threads.
#[derive(Default)]
struct LeftBehind(Vec<u64>);

/// The first fiber of the thread that last forked, in the child.
pub(super) fn heir<'s>(cx: &Cx<'s>) -> Option<Fiber<'s>> {
    cx.registered(sym!("%heir")).as_fiber()
}

/// The first fiber of the main thread.
pub fn main_root<'s>(cx: &Cx<'s>) -> Fiber<'s> {
    heir(cx).unwrap_or_else(|| cx.main_fiber())
}

pub fn is_left_behind(cx: &Cx<'_>, thread: u64) -> bool {
    cx.state::<LeftBehind>().0.contains(&thread)
}

/// The fiber that last forked, in the child. As if it were the first, it cannot yield, and its end is the program's.
pub(super) fn forker<'s>(cx: &Cx<'s>) -> Option<Fiber<'s>> {
    cx.os().is_forked().then(|| cx.registered(sym!("%forker")).as_fiber())?
}

pub fn leave_others_behind(cx: &mut Cx<'_>) -> Result<()> {
    let fiber = cx.current_fiber();
    cx.register(sym!("%heir"), fiber.root(cx));
    cx.register(sym!("%forker"), fiber);
    let others = call_current(cx, sym!("__outlive_others"), &[])?;
    for other in cx.to_ary(others)?.to_buffer(cx)?.iter().filter_map(|other| other.as_fiber()) {
        let id = id_of(cx, other.root(cx));
        cx.state::<LeftBehind>().0.push(id);
    }
    features::forget_other_loaders(cx, Waiter::of(cx, fiber));
    cx.forget_others_autoloads();
    cx.set_ivar(fiber, sym!("%is_blocking"), Value::TRUE)
}

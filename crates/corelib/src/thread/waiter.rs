//! What a wait holds up: a whole thread, or under a fiber scheduler only one fiber.

use super::{current_id, has_scheduler, id_of};
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
pub struct Waiter {
    pub thread: u64,
    /// Present if the fiber may hand its waits to a scheduler, which runs others of the same thread meanwhile.
    pub fiber: Option<u64>,
}

impl Waiter {
    pub fn current(cx: &mut Cx<'_>) -> Result<Waiter> {
        let fiber = has_scheduler(cx)?.then(|| cx.builtin_hash(cx.current_fiber().value()));
        Ok(Waiter { thread: current_id(cx), fiber })
    }

    /// Stands for `fiber` as if its thread had a scheduler. It runs no Ruby.
    pub fn of(cx: &Cx<'_>, fiber: Fiber<'_>) -> Waiter {
        let root = fiber.root(cx);
        let is_blocking = fiber.value() == root.value() || cx.ivar(fiber, sym!("%is_blocking")).is_truthy();
        let fiber = (!is_blocking).then(|| cx.builtin_hash(fiber.value()));
        Waiter { thread: id_of(cx, root), fiber }
    }

    /// Within a thread, only a scheduler lets one fiber run while another waits.
    pub fn can_wait_for(self, other: Waiter) -> bool {
        self.thread != other.thread || self.fiber.zip(other.fiber).is_some_and(|(own, other)| own != other)
    }
}

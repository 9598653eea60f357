//! The object for a fiber, which holds its stacks while another runs.

use std::cell::{Cell, RefCell, UnsafeCell};

use corosensei::{Coroutine, Yielder};

use super::native_stack::Bounds;
use super::stack::Stack;
use super::stack_pool::{Guard, PooledStack};
use super::unwinding::Unwinding;
use crate::object::{Gc, Header, Kind, Layout};
use crate::value::Raw;

/// What crosses a switch: a value, or what the other side is to unwind with.
pub(crate) type Message = std::result::Result<Raw, Unwinding>;

/// What a fiber tells the hub.
pub(crate) struct Handoff {
    pub(crate) to: Gc<FiberBody>,
    pub(crate) message: Message,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum FiberState {
    Uninitialized,
    Created,
    Running,
    Yielded,
    /// Waiting for the fiber that it resumed.
    Resuming,
    /// It has transferred to another fiber, or its thread is waiting for a turn.
    Transferred,
    /// It has spent the budget that the host gave it.
    Paused,
    Ended,
}

/// The native side of a fiber that has started.
pub(crate) struct Native {
    pub(crate) coroutine: Coroutine<Message, Handoff, Message, PooledStack>,
    pub(crate) bounds: Bounds,
    pub(crate) guard: Guard,
}

#[repr(C)]
pub(crate) struct FiberBody {
    pub(crate) header: Cell<Header>,
    pub block: Cell<Raw>,
    /// The fiber that is waiting for this one, and the one that this is waiting for.
    pub resumer: Cell<Option<Gc<FiberBody>>>,
    pub resumed: Cell<Option<Gc<FiberBody>>>,
    /// The first fiber of its thread, unless it is that itself.
    pub root: Cell<Option<Gc<FiberBody>>>,
    pub stack: RefCell<Option<Box<Stack>>>,
    pub(crate) native: UnsafeCell<Option<Box<Native>>>,
    pub(crate) yielder: Cell<*const Yielder<Message, Handoff>>,
    /// Where `Fibers::started` lists it.
    pub(crate) position: Cell<usize>,
    /// What its stacks count for.
    pub bytes: Cell<u32>,
    pub state: Cell<FiberState>,
    /// It is to end as soon as it runs again.
    pub is_killed: Cell<bool>,
    /// The host has made it, to run on a budget.
    pub is_hosts: Cell<bool>,
}

// SAFETY: it is `repr(C)`, starts with the header, changes only through cells, and is its kind's only layout.
unsafe impl Layout for FiberBody {
    const KIND: Kind = Kind::Fiber;
}

impl Gc<FiberBody> {
    pub(crate) fn thread(self) -> Gc<FiberBody> {
        self.root.get().unwrap_or(self)
    }

    /// The last of the fibers that have resumed each other from this one.
    pub(crate) fn innermost(self) -> Gc<FiberBody> {
        std::iter::successors(Some(self), |fiber| fiber.resumed.get()).last().unwrap_or(self)
    }
}

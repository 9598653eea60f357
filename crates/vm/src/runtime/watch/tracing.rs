//! Which events are wanted, and how much of the VM's speed has to go for them.
//!
//! | Wanted | Runs |
//! |---|---|
//! | Threads, fibers, compiled scripts | As ever |
//! | The bodies of classes | Those bodies in the recording copy of the loop |
//! | Exceptions | In the interpreter, since compiled code leaves no frame for one to be announced in |
//! | Any other event, or allocations | *Stepwise*: in the recording copy, and with no cache that would skip a frame |

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use inlay_compiler::{CodeKind, Stop};
use inlay_heap::Heap;

use super::allocations::Allocations;
use crate::class::{Cx, Result};
use crate::code::EventKind::*;
use crate::code::{Events, Frame};
use crate::object::{FastMap, Func, Gc, Obj};
use crate::runtime::vm::Vm;

const BUILTIN_CALLS: Events = Events::of(&[BuiltinCall, BuiltinReturn]);
const BODIES: Events = Events::of(&[Class, End]);
const STEPWISE: Events = Events::of(&[Line, Call, Return, BlockCall, BlockReturn, Rescue]).or(BUILTIN_CALLS);

/// Is called for each event that is wanted, which it finds in [`Cx::event`].
pub type Listener = fn(&mut Cx<'_>) -> Result<()>;

#[derive(Default)]
pub(crate) struct Tracing {
    events: Cell<Events>,
    is_stepwise: Cell<bool>,
    pub(super) listener: Cell<Option<Listener>>,
    /// The bits of an exception that has been raised and not yet announced.
    pub(super) raised: Cell<u64>,
    /// By the address of the func, until a major collection may have freed that.
    stops: RefCell<FastMap<u64, Arc<[Stop]>>>,
    pub(super) allocations: RefCell<Allocations>,
}

impl Tracing {
    #[inline(always)]
    pub fn events(&self) -> Events {
        self.events.get()
    }

    #[inline(always)]
    pub fn is_stepwise(&self) -> bool {
        self.is_stepwise.get()
    }

    /// Whether there may be an event at each instruction of `frame`, and when it is left.
    #[inline(always)]
    pub fn follows(&self, frame: &Frame) -> bool {
        self.is_stepwise() || (self.wants_bodies() && frame.func().code().kind == CodeKind::Module)
    }

    #[inline(always)]
    pub fn wants_bodies(&self) -> bool {
        self.events().meets(BODIES)
    }

    #[inline(always)]
    pub fn wants_builtin_calls(&self) -> bool {
        self.events().meets(BUILTIN_CALLS)
    }

    /// Whether the operators of `frame` must call their methods.
    #[inline(always)]
    pub fn follows_operators(&self, frame: &Frame) -> bool {
        self.wants_builtin_calls() && frame.is_user_code()
    }

    #[inline(always)]
    pub fn needs_interpreter(&self) -> bool {
        self.is_stepwise() || self.events().has(Raise)
    }

    pub(super) fn stops_of(&self, func: Gc<Func>) -> Arc<[Stop]> {
        let unpack = || func.code().stops.unpack(func.code().line).into();
        Arc::clone(self.stops.borrow_mut().entry(func.value().bits()).or_insert_with(unpack))
    }

    /// Takes out what a collection has found dead.
    pub fn purge(&self, heap: &Heap, is_major: bool, survives: impl Fn(Obj) -> bool) {
        self.allocations.borrow_mut().purge(heap, is_major, survives);
        if is_major {
            self.stops.take();
        }
    }
}

impl Vm {
    /// Puts into effect what is wanted now. Each running loop changes over as soon as its call returns.
    pub(super) fn review_tracing(&self) {
        let tracing = &self.tracing;
        tracing.is_stepwise.set(tracing.events().meets(STEPWISE) || tracing.allocations.borrow().is_on());
        self.choose_native_wrapper();
        if let Some(tier) = self.tier().filter(|_| tracing.needs_interpreter()) {
            tier.leave_all();
        }
    }

    /// Has a copy of a VM want the events that its original does.
    pub(crate) fn trace_like(&self, original: &Vm) {
        self.tracing.events.set(original.tracing.events());
        self.tracing.listener.set(original.tracing.listener.get());
        self.review_tracing();
    }
}

impl Cx<'_> {
    /// Has `listener` called for `events`, and for no others.
    pub fn listen_for(&mut self, events: Events, listener: Listener) {
        let vm = self.vm();
        vm.tracing.events.set(events);
        vm.tracing.listener.set(Some(listener));
        vm.review_tracing();
    }
}

//! Fibers that the host runs on a budget of fuel, and that *pause* when it is spent.
//!
//! A pause is a switch to the main fiber from a safepoint, as a thread's turn ends with one to another thread. Scripts
//! cannot switch to a paused fiber, nor to those that are waiting for it.

use super::limits::meter::SLICE;
use super::vm::Vm;
use crate::class::{Cx, Result};
use crate::code::{FiberBody, FiberState, Flags, Halt, Message};
use crate::object::Gc;
use crate::value::Raw;

/// How far past its budget a fiber may go where it cannot pause, before it is stopped.
const MOST_OVERDRAWN: u64 = 1_000_000;

impl Vm {
    /// Runs a started fiber, from the main one, until it yields, ends, or has spent `fuel`.
    pub(crate) fn run_on_budget(&self, fiber: Gc<FiberBody>, message: Raw, fuel: u64) -> Message {
        self.fibers.on_budget.set(Some(fiber));
        self.pause_after(Some(fuel));
        let innermost = fiber.innermost();
        let reply = if innermost.state.get() == FiberState::Paused {
            self.main_fiber().resumed.set(Some(fiber));
            self.touch(self.main_fiber().object());
            self.switch_fiber(innermost, FiberState::Resuming, Ok(Raw::NIL))
        } else {
            self.resume_fiber(fiber, Ok(message))
        };
        self.pause_after(None);
        self.fibers.on_budget.set(None);
        reply
    }

    /// The last step of a safepoint at which the budget is spent, and `overdrawn` more.
    #[cold]
    pub(crate) fn pause(&self, overdrawn: u64, is_in_script: bool) -> Result<()> {
        let cx = Cx::new(self);
        let is_running = self.fibers.on_budget.get().map(Gc::innermost) == self.fibers.running();
        if !is_running || self.fibers.host_calls.get() > 0 || self.weak.borrow().is_finalizing {
            return if overdrawn > MOST_OVERDRAWN && !self.shelters(1) { Err(self.halt(Halt::Fuel)) } else { Ok(()) };
        }
        if cx.is_sheltered() {
            return Ok(());
        }
        // A built-in method has a slice to end in, and a native one is never left with its data half changed.
        let is_native = self.stack.frame().has(Flags::NATIVE);
        if !is_in_script && (overdrawn < SLICE || is_native || (self.library.is_atomic)(&cx)) {
            self.look_in_script();
            return Ok(());
        }
        let message = self.switch_fiber(self.main_fiber(), FiberState::Paused, Ok(Raw::NIL));
        message.map(drop).map_err(|unwinding| self.stack.unwind(unwinding))
    }
}

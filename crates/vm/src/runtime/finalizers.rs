//! Running finalizers, and weak references as core methods see them.

use super::vm::Vm;
use crate::class::{Cx, Result};
use crate::code::Unwinding;
use crate::known;
use crate::object::Header;
use crate::value::Value;

impl Vm {
    pub(crate) fn has_due_finalizers(&self) -> bool {
        let weak = self.weak.borrow();
        !weak.due.is_empty() && !weak.is_finalizing && self.fibers.host_calls.get() == 0
    }

    /// Finalizers are a script's code, so they wait for a safepoint in a script.
    pub(crate) fn run_finalizers_if_due(&self, is_in_script: bool) -> Result<()> {
        if self.weak.borrow().due.is_empty() || self.fibers.host_calls.get() > 0 || Cx::new(self).is_sheltered() {
            return Ok(());
        }
        if is_in_script {
            return self.run_finalizers();
        }
        self.look_in_script();
        Ok(())
    }

    /// Has the core library's `__finalize` run those that are due. Nothing but a halt gets out of one, since the code
    /// that it happens to interrupt is not its caller.
    fn run_finalizers(&self) -> Result<()> {
        if self.weak.borrow().due.is_empty() || std::mem::replace(&mut self.weak.borrow_mut().is_finalizing, true) {
            return Ok(());
        }
        let catching = self.stack.catching.take();
        let outcome = self.finalize_each();
        self.stack.catching.replace(catching);
        self.weak.borrow_mut().is_finalizing = false;
        if outcome.is_err() {
            // The others are likely the same code, and would each halt a later call.
            self.weak.borrow_mut().due.clear();
        }
        outcome?;
        Cx::new(self).scope(|cx| cx.call(cx.main(), known!("__after_finalizers"), &[]).map(drop))
    }

    fn finalize_each(&self) -> Result<()> {
        while let Some(id) = { self.weak.borrow_mut().due.pop_front() } {
            let id = [Value::int(id as i64)];
            let outcome = Cx::new(self).scope(|cx| cx.call(cx.main(), known!("__finalize"), &id).map(drop));
            match self.stack.unwinding() {
                Unwinding::Break { .. } | Unwinding::Return { .. } if outcome.is_err() => {
                    _ = self.stack.take_unwinding()
                }
                _ => outcome?,
            }
        }
        Ok(())
    }
}

impl<'s> Cx<'s> {
    /// The id by which [`weak_target`](Self::weak_target) finds an object while it lives. An immediate has none.
    pub fn weak_reference(&self, value: Value<'_>) -> Option<u64> {
        let object = value.object()?;
        let id = self.vm().object_id(object);
        self.vm().weak.borrow_mut().objects.insert(id, object);
        Some(id)
    }

    pub fn weak_target(&self, id: u64) -> Option<Value<'s>> {
        self.vm().weak.borrow().objects.get(&id).map(|object| self.keep(object.value()))
    }

    /// Has `__finalize` called with the object's id once it has died, and returns that id.
    pub fn watch_death(&self, value: Value<'_>) -> Option<u64> {
        self.weak_reference(value).inspect(|&id| self.vm().weak.borrow_mut().finalized.extend([id]))
    }

    /// The id that [`watch_death`](Self::watch_death) gave for `value`, if it has been called.
    #[inline]
    pub fn watched_id(&self, value: Value<'_>) -> Option<u64> {
        let object = value.object().filter(|object| object.header().has(Header::HAS_ID))?;
        Some(self.vm().object_id(object)).filter(|id| self.vm().weak.borrow().finalized.contains(id))
    }

    /// Runs the finalizers that are due. Otherwise they wait for the next safepoint in a script.
    pub fn run_finalizers(&mut self) -> Result<()> {
        self.vm().run_finalizers()
    }
}

//! Weak references and finalizers, both by object id: an id names its object for good, and keeps nothing alive.

use crate::internal::*;

#[derive(Default)]
pub(crate) struct WeakTable {
    /// The living objects that can be found by their id.
    pub(super) objects: FastMap<u64, Obj>,
    /// The ids that have finalizers.
    finalized: std::collections::HashSet<u64, foldhash::fast::RandomState>,
    /// Those of them whose objects have died.
    due: Vec<u64>,
}

impl WeakTable {
    /// Notes that the object with this id has died.
    pub(super) fn forget(&mut self, id: u64) {
        if self.objects.remove(&id).is_some() && self.finalized.remove(&id) {
            self.due.push(id);
        }
    }
}

impl Vm {
    /// Hands the core library's `__finalize` the id of each object that has died with a finalizer.
    pub(crate) fn run_finalizers(&self) -> Result<()> {
        let due = std::mem::take(&mut self.weak.borrow_mut().due);
        for id in due {
            Cx::new(self).scope(|cx| cx.call(cx.main(), known!("__finalize"), &[Value::int(id as i64)]).map(drop))?;
        }
        Ok(())
    }
}

impl<'s> Cx<'s> {
    /// The id by which [`weak_target`](Self::weak_target) finds an object while it lives. An immediate has none.
    pub fn weak_reference(&self, value: Value<'_>) -> Option<u64> {
        let object = value.object()?;
        let id = self.vm.object_id(object);
        self.vm.weak.borrow_mut().objects.insert(id, object);
        Some(id)
    }

    pub fn weak_target(&self, id: u64) -> Option<Value<'s>> {
        self.vm.weak.borrow().objects.get(&id).map(|object| self.keep(object.value()))
    }

    /// Has `__finalize` called with the object's id once it has died, and returns that id.
    pub fn watch_death(&self, value: Value<'_>) -> Option<u64> {
        self.weak_reference(value).inspect(|&id| self.vm.weak.borrow_mut().finalized.extend([id]))
    }

    /// Runs the finalizers that are due. Otherwise they wait for the next safepoint in a script.
    pub fn run_finalizers(&mut self) -> Result<()> {
        self.vm.run_finalizers()
    }
}

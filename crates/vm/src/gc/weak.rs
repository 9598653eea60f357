//! Weak references and finalizers, both by object id: an id names its object for good, and keeps nothing alive.

use crate::object::{NearMap, Obj, map_bytes};

#[derive(Default)]
pub(crate) struct WeakTable {
    /// The living objects that can be found by their id.
    pub(crate) objects: NearMap<u64, Obj>,
    /// The ids that have finalizers.
    pub(crate) finalized: std::collections::HashSet<u64, foldhash::fast::RandomState>,
    /// Those of them whose objects have died.
    pub(crate) due: std::collections::VecDeque<u64>,
    pub(crate) is_finalizing: bool,
}

impl WeakTable {
    pub(crate) fn allocated_bytes(&self) -> usize {
        map_bytes(&self.objects) + 2 * self.finalized.capacity() * size_of::<u64>()
    }

    /// Notes that the object with this id has died.
    pub(crate) fn forget(&mut self, id: u64) {
        if self.objects.remove(&id).is_some() && self.finalized.remove(&id) {
            self.due.push_back(id);
        }
    }
}

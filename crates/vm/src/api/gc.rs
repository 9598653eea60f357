//! Driving and watching the collector.

use std::time::Duration;

use inlay_heap::{Collection, Heap};

use crate::internal::*;

impl<'s> Cx<'s> {
    /// `GC.start`
    pub fn collect(&mut self, full: bool) {
        if full {
            self.vm.collect_fully(false)
        } else {
            self.vm.collect(Collection::Minor, false)
        }
        // It may have taken long enough to be worth a look at the clock.
        self.vm.look_soon();
    }

    /// `GC.compact`
    pub fn compact(&mut self) {
        self.vm.collect_fully(true);
        self.vm.look_soon();
    }

    /// The heap, for its statistics and its stress switch.
    pub fn heap(&self) -> &Heap {
        &self.vm.heap
    }

    /// The time spent collecting so far.
    pub fn collection_time(&self) -> Duration {
        self.vm.collector.time.get()
    }

    /// Stops or restarts automatic collection, and returns whether it was stopped.
    pub fn set_collection_disabled(&mut self, disabled: bool) -> bool {
        self.vm.collector.is_disabled.replace(disabled)
    }

    pub fn compacts_automatically(&self) -> bool {
        !self.vm.collector.never_compacts.get()
    }

    pub fn set_compacts_automatically(&mut self, compacts: bool) {
        self.vm.collector.never_compacts.set(!compacts);
    }
}

//! Driving and watching the collector.

use std::time::Duration;

use inlay_heap::{Collection, Heap};

use crate::class::{Cx, Result};
use crate::object::{Array, Module, Obj};
use crate::runtime::{Claim, CollectionLog, ObjectLayout};
use crate::value::{Raw, Value};

impl<'s> Cx<'s> {
    /// `GC.start`
    pub fn collect(&mut self, full: bool) {
        if full {
            self.vm().collect_fully(false)
        } else {
            self.vm().collect(Collection::Minor, false)
        }
        // It may have taken long enough to be worth a look at the clock.
        self.vm().look_soon();
    }

    /// `GC.compact`
    pub fn compact(&mut self) {
        self.vm().collect_fully(true);
        self.vm().look_soon();
    }

    /// The heap, for its statistics and its stress switch.
    pub fn heap(&self) -> &Heap {
        &self.vm().heap
    }

    /// The time spent collecting so far.
    pub fn collection_time(&self) -> Duration {
        self.vm().collector.time.get()
    }

    pub fn is_collection_timed(&self) -> bool {
        !self.vm().collector.is_untimed.get()
    }

    pub fn set_collection_timed(&mut self, is_timed: bool) {
        self.vm().collector.is_untimed.set(!is_timed);
    }

    pub fn collection_log(&self) -> &CollectionLog {
        &self.vm().collector.log
    }

    /// Whether allocation may start a major collection. A limit on memory may, whatever this says.
    pub fn starts_major_collections(&self) -> bool {
        !self.vm().collector.puts_off_major.get()
    }

    pub fn set_starts_major_collections(&mut self, starts: bool) {
        self.vm().collector.puts_off_major.set(!starts);
    }

    /// Stops or restarts automatic collection, and returns whether it was stopped.
    pub fn set_collection_disabled(&mut self, disabled: bool) -> bool {
        self.vm().collector.is_disabled.replace(disabled)
    }

    pub fn compacts_automatically(&self) -> bool {
        !self.vm().collector.never_compacts.get()
    }

    pub fn set_compacts_automatically(&mut self, compacts: bool) {
        self.vm().collector.never_compacts.set(!compacts);
    }

    /// How `value` is stored. An immediate is not.
    pub fn layout(&self, value: Value<'_>) -> Option<ObjectLayout> {
        value.object().map(|object| self.vm().layout(object))
    }

    /// Visits the layout of each object that has not been found dead.
    pub fn for_each_layout(&self, mut visit: impl FnMut(ObjectLayout)) {
        self.vm().heap.for_each_object(|slot| visit(self.vm().layout(Obj(slot))));
        self.vm().look_soon();
    }

    /// The objects that are of `class`, or all that scripts can hold. Garbage is among them only while collection is
    /// disabled, which is how a memory profiler sees what has been allocated.
    pub fn living_objects(&mut self, class: Option<Module<'_>>) -> Result<Array<'s>> {
        if !self.vm().collector.is_disabled.get() || self.heap().is_marking() {
            self.collect(true);
        }
        let mut count = 0;
        self.vm().heap.for_each_object(|_| count += 1);
        let _list = Claim::new(self, count * size_of::<Raw>())?;
        let mut found = Vec::new();
        self.vm().heap.for_each_object(|slot| {
            let object = Obj(slot);
            if object.is_visible() && class.is_none_or(|class| self.is_a(object.value(), class)) {
                found.push(object.value());
            }
        });
        // Nothing refers to some of them, so no collection may come first.
        Ok(self.pinned(self.vm().array(&found)))
    }
}

//! The VM's side of collection: when it runs, and what happens around it.

mod compact;
mod references;
mod trace;

use std::time::{Duration, Instant};

use inlay_heap::Collection;

pub(crate) use self::references::{outside_bytes, release};
use crate::internal::*;
use crate::object::Layout;

#[derive(Default)]
pub(crate) struct Collector {
    /// Classes, methods and funcs made since the last collection. A minor collection keeps them all, so that plain
    /// objects and caches need not.
    lasting: RefCell<Vec<Obj>>,
    /// The header of the last object scanned, whose class and shape are marked already.
    last_scanned: Cell<u64>,
    pub is_disabled: Cell<bool>,
    pub never_compacts: Cell<bool>,
    pub time: Cell<Duration>,
}

impl Vm {
    /// Allocates an object that never moves, and that only a major collection frees.
    pub(crate) fn allocate_lasting<T: Layout>(&self, object: T) -> Gc<T> {
        let allocated = self.allocate(object);
        self.collector.lasting.borrow_mut().push(allocated.object());
        allocated
    }

    pub(crate) fn collect_if_due(&self) {
        if let Some(work) = self.heap.due().filter(|_| !self.collector.is_disabled.get()) {
            self.collect(work, self.heap.is_stressed());
        }
    }

    pub(crate) fn collect_fully(&self, compact: bool) {
        self.collect(Collection::Full, compact);
        if !self.heap.is_stressed() {
            self.heap.trim();
        }
    }

    /// Does a piece of the collector's work. The stack must hold the state of the running frame.
    pub(crate) fn collect(&self, work: Collection, compact: bool) {
        let started = Instant::now();
        if work != Collection::Minor && !self.heap.is_marking() {
            // From here on a shape is marked when an object takes it, which a filled cache would skip.
            self.flush_caches();
        }
        // SAFETY: the VM is its heap's model, every object is whole at a safepoint, and compaction directly follows
        // the end of a major collection.
        unsafe {
            let ended_major = self.heap.collect(self, work);
            if ended_major && (compact || (!self.collector.never_compacts.get() && self.heap.is_fragmented())) {
                self.heap.compact(self);
                self.options.after_compaction.filter(|_| !self.heap.is_stressed()).inspect(|hook| hook());
            }
        }
        self.collector.time.update(|time| time + started.elapsed());
        self.end_abandoned_fibers();
    }
}

//! What `GC.latest_gc_info` and `GC::Profiler` tell of the collections that have ended.

use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

use inlay_heap::Stats;

/// Why a collection ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CollectionCause {
    Allocation,
    Stress,
    /// A script or the host asked for it.
    Request,
    /// A large request for memory would have passed a limit.
    Room,
}

#[derive(Clone, Copy, Debug)]
pub struct EndedCollection {
    pub cause: CollectionCause,
    pub is_major: bool,
    /// Of all its steps.
    pub time: Duration,
    pub at: Instant,
}

#[derive(Default)]
pub struct CollectionLog {
    latest: Cell<Option<EndedCollection>>,
    /// The time of the steps of the collection that is under way.
    unfinished: Cell<Duration>,
    pub keeps_all: Cell<bool>,
    /// Those that ended while all were kept, each with the heap that it left.
    pub kept: RefCell<Vec<(EndedCollection, Stats)>>,
}

impl CollectionLog {
    pub fn latest(&self) -> Option<EndedCollection> {
        self.latest.get()
    }

    pub(super) fn add_step(&self, time: Duration) {
        self.unfinished.update(|before| before + time);
    }

    pub(super) fn end(&self, cause: CollectionCause, is_major: bool, at: Instant, heap: impl FnOnce() -> Stats) {
        let ended = EndedCollection { cause, is_major, time: self.unfinished.take(), at };
        self.latest.set(Some(ended));
        if self.keeps_all.get() {
            self.kept.borrow_mut().push((ended, heap()));
        }
    }

    pub(crate) fn allocated_bytes(&self) -> usize {
        size_of_val(&self.kept.borrow()[..])
    }
}

//! Collections: when each kind is due, and the order of its phases.
//!
//! Invariant: no minor collection runs during a major one, and a major one ends with one uninterrupted rescan of the
//! roots. Everything is paced by bytes allocated, inside the heap and outside.

use std::cell::Cell;

use crate::heap::{Heap, Pages};
use crate::mark::Marker;
use crate::poison::IS_SANITIZED;
use crate::slot::Slot;

/// Bytes allocated between minor collections. Half of a common second-level cache.
const NURSERY: usize = 512 << 10;
/// The nursery doubles up to this while much of it survives, which gives those objects time to die.
const LARGEST_NURSERY: usize = 4 << 20;
/// How many minor collections in a row must see much survive first. Loading a library takes fewer.
const CROWDED_RUN: u32 = 6;
/// Bytes allocated between two steps of a major collection.
const STEP: usize = 256 << 10;
/// Bytes scanned for each byte allocated, so the heap grows by a sixteenth while it is marked.
const MARKING_RATE: usize = 16;
/// Under the sanitizer, work is due this many times sooner and steps are as much shorter. Stress makes only full
/// collections, which need no barrier, so this is what finds one that is missing.
const HASTE: usize = if IS_SANITIZED { 512 } else { 1 };

/// How the heap finds references.
///
/// # Safety
/// `mark_roots` and `scan` together must reach every object that the client will use again, and a reference that is
/// stored in a watched object must go through a barrier. No method may allocate, collect or use a barrier on the heap.
/// If one panics, the heap may only be dropped.
pub unsafe trait Model {
    /// Marks what the client holds outside the heap. A major collection calls it at its start and at its end.
    fn mark_roots(&self, marker: &mut Marker<'_>);

    /// Marks what `object` refers to.
    ///
    /// # Safety
    /// `object` must be a live slot of the heap that this model describes.
    unsafe fn scan(&self, object: Slot, marker: &mut Marker<'_>);

    /// Called when nothing more is reachable. It may mark more, and is then called again if it returns `true`.
    fn revive(&self, _marker: &mut Marker<'_>) -> bool {
        false
    }

    /// Called once the marks are final: drops unmarked objects from weak tables.
    fn purge(&self, _marker: &Marker<'_>) {}
}

/// A piece of the collector's work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Collection {
    /// Frees the young objects that are unreachable. During a major collection, it finishes that instead.
    Minor,
    /// Starts a major collection or takes it one step on.
    MajorStep,
    /// Frees and releases everything that is unreachable now.
    Full,
}

pub(crate) struct Pacing {
    allocated: Cell<usize>,
    /// The value of `allocated` at which the next piece of work is due.
    limit: Cell<usize>,
    nursery: Cell<usize>,
    /// How many minor collections in a row have seen much survive.
    crowded: Cell<u32>,
    /// The number of old bytes at which a major collection starts.
    major_limit: Cell<usize>,
}

impl Default for Pacing {
    fn default() -> Self {
        Pacing {
            allocated: Cell::new(0),
            limit: Cell::new(NURSERY / HASTE),
            nursery: Cell::new(NURSERY),
            crowded: Cell::new(0),
            major_limit: Cell::new(2 * NURSERY / HASTE),
        }
    }
}

impl Heap {
    #[inline]
    pub(crate) fn charge(&self, bytes: usize) {
        self.pacing.allocated.update(|allocated| allocated.saturating_add(bytes));
        if self.pacing.allocated.get() >= self.pacing.limit.get() || self.stress.get() {
            self.countdown.arm();
        }
    }

    /// The work that allocation has asked for, if any.
    pub fn due(&self) -> Option<Collection> {
        let allocated = self.pacing.allocated.get();
        if self.stress.get() {
            (allocated > 0).then_some(Collection::Full)
        } else if allocated < self.pacing.limit.get() {
            None
        } else if self.marking.get() || self.old_bytes() > self.pacing.major_limit.get() {
            Some(Collection::MajorStep)
        } else {
            Some(Collection::Minor)
        }
    }

    /// Does one piece of work, and returns whether a major collection ended with it.
    ///
    /// # Safety
    /// `model` must describe this heap, and be the same for every step of a major collection. Each object that it can
    /// reach must be fit to scan, and have been allocated with [`RESERVED_HEADER_BITS`](crate::RESERVED_HEADER_BITS)
    /// clear.
    pub unsafe fn collect(&self, model: &impl Model, collection: Collection) -> bool {
        let ended_major = match collection {
            Collection::Minor if !self.marking.get() => {
                self.collect_young(model);
                false
            }
            Collection::Minor => self.advance_major(model, usize::MAX),
            Collection::MajorStep => {
                // One large allocation buys a longer step, but not a much longer pause.
                let owed = if self.marking.get() { self.pacing.allocated.get() } else { 0 };
                self.advance_major(model, owed.clamp(STEP, 2 * STEP) * MARKING_RATE / HASTE)
            }
            Collection::Full => {
                if self.marking.get() {
                    self.advance_major(model, usize::MAX);
                }
                self.advance_major(model, usize::MAX);
                self.finish_sweeping();
                true
            }
        };
        self.reset_pacing();
        ended_major
    }

    /// Returns every empty page but a nursery's worth to the OS.
    pub fn trim(&self) {
        self.pages.borrow_mut().pool.trim(NURSERY);
    }

    pub(crate) fn reset_pacing(&self) {
        self.pacing.allocated.set(0);
        self.pacing.limit.set(if self.marking.get() { STEP } else { self.pacing.nursery.get() } / HASTE);
    }

    fn old_bytes(&self) -> usize {
        self.counters.old.get().bytes + self.counters.outside_bytes.get()
    }

    fn collect_young(&self, model: &impl Model) {
        let before = self.counters.old.get().bytes;
        self.finish_marking(model, Marker::new(self, isize::MAX));
        self.sweep_young();
        self.counters.minor_collections.update(|count| count + 1);
        let (survived, nursery) = (self.counters.old.get().bytes - before, self.pacing.nursery.get());
        self.pacing.crowded.update(|run| if survived > nursery / 8 { run.saturating_add(1) } else { 0 });
        if self.pacing.crowded.get() >= CROWDED_RUN {
            self.pacing.nursery.set((nursery * 2).min(LARGEST_NURSERY));
        } else if survived < nursery / 64 {
            self.pacing.nursery.set((nursery / 2).max(NURSERY));
        }
    }

    fn advance_major(&self, model: &impl Model, budget: usize) -> bool {
        let starting = !self.marking.replace(true);
        if starting {
            self.finish_sweeping();
            self.gray.borrow_mut().clear();
            self.remembered.borrow_mut().clear();
        }
        let mut marker = Marker::new(self, budget.try_into().unwrap_or(isize::MAX));
        if starting {
            model.mark_roots(&mut marker);
        }
        marker.queue_remembered();
        if !marker.drain(model) {
            return false;
        }
        self.finish_marking(model, marker);
        self.marking.set(false);
        self.counters.old.set(self.counters.marked.take());
        self.counters.major_collections.update(|count| count + 1);
        self.adopt_marks();
        self.plan_next_major(&mut self.pages.borrow_mut());
        true
    }

    fn finish_marking(&self, model: &impl Model, mut marker: Marker<'_>) {
        marker.lift_budget();
        marker.queue_remembered();
        model.mark_roots(&mut marker);
        marker.drain(model);
        while model.revive(&mut marker) {
            marker.drain(model);
        }
        model.purge(&marker);
    }

    /// Allows a quarter's growth or a nursery's, and keeps only as many empty pages as that will use.
    pub(crate) fn plan_next_major(&self, pages: &mut Pages) {
        let growth = (self.old_bytes() / 4).max(self.pacing.nursery.get() / HASTE);
        self.pacing.major_limit.set(self.old_bytes() + growth);
        pages.pool.trim(growth.max(LARGEST_NURSERY) + self.pacing.nursery.get());
    }
}

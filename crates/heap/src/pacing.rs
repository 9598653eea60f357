//! Pacing: when each kind of work is due. Everything goes by bytes allocated, inside the heap and outside.

use std::cell::Cell;

use crate::collect::Collection;
use crate::heap::Heap;
use crate::poison::IS_SANITIZED;

/// Bytes allocated between minor collections. Half of a common second-level cache.
const NURSERY: usize = 512 << 10;
/// The nursery doubles up to this while much of it survives, which gives those objects time to die.
const LARGEST_NURSERY: usize = 4 << 20;
/// How many minor collections in a row must see much survive first. Loading a library takes fewer.
const CROWDED_RUN: u32 = 6;
/// Bytes allocated between two steps of a major collection or of a compaction.
const STEP: usize = 128 << 10;
/// Bytes scanned for each byte allocated, so the heap grows by a sixteenth while it is marked.
const MARKING_RATE: usize = 16;
/// A small heap may grow by this much, unless a major collection is cheap beside what has been done since the last.
const PATIENT_GROWTH: usize = 3 << 20;
/// It is cheap once the program has allocated this many times the size of the old objects.
const CHEAP_AFTER: usize = 32;
/// The most that one pause gives back to the OS.
const MOST_TRIMMED: usize = 2 << 20;
/// Under the sanitizer, work is due this many times sooner and steps are as much shorter. Stress makes only full
/// collections, which need no barrier, so this is what finds one that is missing.
pub(crate) const HASTE: usize = if IS_SANITIZED { 512 } else { 1 };

#[derive(Default)]
pub(crate) struct Pacing {
    /// Since the last piece of work.
    allocated: Cell<usize>,
    /// The value of `allocated` at which the next is due.
    limit: Cell<usize>,
    /// Between the end of the last major collection and the last piece of work.
    allocated_since_major: Cell<usize>,
    nursery: Cell<usize>,
    /// How many minor collections in a row have seen much survive.
    crowded: Cell<u32>,
    /// The old bytes that the last major collection left.
    settled: Cell<usize>,
    /// This is decided straight after a collection, when no young object's outside memory passes for old.
    is_major_due: Cell<bool>,
}

impl Pacing {
    pub fn new() -> Pacing {
        let (limit, nursery) = (Cell::new(NURSERY / HASTE), Cell::new(NURSERY));
        Pacing { limit, nursery, ..Pacing::default() }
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
        } else if self.marking.get() || self.pacing.is_major_due.get() {
            Some(Collection::MajorStep)
        } else {
            Some(Collection::Minor)
        }
    }

    /// Returns every empty page but a nursery's worth to the OS.
    pub fn trim(&self) {
        self.pages.borrow_mut().pool.trim(NURSERY, usize::MAX);
    }

    /// How many bytes the next step of a major collection scans.
    pub(crate) fn marking_budget(&self) -> usize {
        // One large allocation buys a longer step, but not a much longer pause.
        let owed = if self.marking.get() { self.pacing.allocated.get() } else { 0 };
        owed.clamp(STEP, 4 * STEP) * MARKING_RATE / HASTE
    }

    /// Plans the next piece of work, and gives back some of the empty pages that growth will not need.
    pub(crate) fn end_pause(&self) {
        let pacing = &self.pacing;
        pacing.allocated_since_major.update(|bytes| bytes.saturating_add(pacing.allocated.take()));
        let is_evacuating = self.is_compacting();
        pacing.is_major_due.set(!self.marking.get() && !is_evacuating && self.needs_major());
        let is_stepping = self.marking.get() || is_evacuating || pacing.is_major_due.get();
        pacing.limit.set(if is_stepping { STEP } else { pacing.nursery.get() } / HASTE);
        let kept = (pacing.settled.get() / 4).max(LARGEST_NURSERY) + pacing.nursery.get();
        self.pages.borrow_mut().pool.trim(kept, MOST_TRIMMED);
    }

    fn needs_major(&self) -> bool {
        let (settled, allocated) = (self.pacing.settled.get(), self.pacing.allocated_since_major.get());
        let is_cheap = allocated / CHEAP_AFTER >= settled;
        let least = if is_cheap { NURSERY } else { PATIENT_GROWTH }.max(self.pacing.nursery.get()) / HASTE;
        self.old_bytes() > settled + (settled / 4).max(least)
            || (allocated >= settled / HASTE && self.urges_evacuation())
    }

    fn old_bytes(&self) -> usize {
        self.counters.old.get().bytes + self.counters.outside_bytes.get()
    }

    /// Notes that a major collection has just ended.
    pub(crate) fn restart_major_pacing(&self) {
        self.pacing.allocated.set(0);
        self.pacing.allocated_since_major.set(0);
        self.pacing.settled.set(self.old_bytes());
    }

    /// Notes that `bytes` of what the last major collection left have been given up after all.
    pub(crate) fn settle_lower(&self, bytes: usize) {
        self.pacing.settled.update(|settled| settled.saturating_sub(bytes));
    }

    /// Runs `work`, which takes slots only for objects that it moves, and counts what it gives up.
    pub(crate) fn while_moving<R>(&self, work: impl FnOnce() -> R) -> R {
        let before = self.old_bytes();
        let result = work();
        self.settle_lower(before.saturating_sub(self.old_bytes()));
        self.pacing.allocated.set(0);
        self.end_pause();
        result
    }

    pub(crate) fn size_nursery(&self, survived: usize) {
        let nursery = self.pacing.nursery.get();
        self.pacing.crowded.update(|run| if survived > nursery / 8 { run.saturating_add(1) } else { 0 });
        if self.pacing.crowded.get() >= CROWDED_RUN {
            self.pacing.nursery.set((nursery * 2).min(LARGEST_NURSERY));
        } else if survived < nursery / 64 {
            self.pacing.nursery.set((nursery / 2).max(NURSERY));
        }
    }
}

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
/// The nursery is also this many times what the roots cost, as far as its largest size allows.
const NURSERY_PER_ROOT: usize = 8;
/// Bytes allocated between two steps of a major collection.
const MARKING_STEP: usize = 16 << 10;
/// Bytes scanned for each byte allocated, so the heap grows by a sixteenth while it is marked.
const MARKING_RATE: usize = 16;
/// What the first step scans, which is the whole of a small heap.
const FIRST_BUDGET: usize = 1 << 20;
/// One large allocation buys a longer step, up to this.
const LARGEST_BUDGET: usize = 8 << 20;
/// Bytes allocated between two steps of a compaction.
const COMPACTION_STEP: usize = 128 << 10;
/// A small heap may grow by a nursery before a major collection. That doubles this often while those find that all the
/// growth was garbage, and come so soon that they take a good share of the time.
const MOST_CHURN: u32 = 6;
/// A byte in a slot stands for about as much of a program's time as this many outside the heap.
const SLOT_WEIGHT: usize = 8;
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
    /// How much of what has been allocated since then is outside the heap.
    outside_since_major: Cell<usize>,
    nursery: Cell<usize>,
    /// How many minor collections in a row have seen much survive.
    crowded: Cell<u32>,
    /// The old bytes that the last major collection left.
    settled: Cell<usize>,
    /// What the one before that left.
    settled_before: Cell<usize>,
    /// How often the growth that a small heap is allowed has been doubled.
    churn: Cell<u32>,
    /// How often the running major collection has run out of objects, and gone on to those that the barrier remembered.
    rounds: Cell<u32>,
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

    #[inline]
    pub(crate) fn charge_outside(&self, bytes: usize) {
        self.pacing.outside_since_major.update(|outside| outside.wrapping_add(bytes));
        self.charge(bytes);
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

    /// Whether the next work that allocation asks for will start a major collection.
    pub fn is_major_due(&self) -> bool {
        self.pacing.is_major_due.get() && !self.marking.get()
    }

    /// Returns every empty page but a nursery's worth to the OS.
    pub fn trim(&self) {
        self.pages.borrow_mut().pool.trim(NURSERY, usize::MAX);
    }

    /// How many bytes the next step of a major collection scans.
    pub(crate) fn marking_budget(&self) -> usize {
        if !self.marking.get() {
            return FIRST_BUDGET / HASTE;
        }
        let owed = self.pacing.allocated.get().max(MARKING_STEP).saturating_mul(MARKING_RATE).min(LARGEST_BUDGET);
        // A program that stores into objects as fast as they are scanned again must be overtaken.
        (owed / HASTE).saturating_mul(2_usize.saturating_pow(self.pacing.rounds.get().saturating_sub(2)))
    }

    pub(crate) fn count_marking_round(&self) {
        self.pacing.rounds.update(|rounds| rounds + 1);
    }

    /// Plans the next piece of work, and gives back some of the empty pages that growth will not need.
    pub(crate) fn end_pause(&self) {
        let pacing = &self.pacing;
        pacing.allocated_since_major.update(|bytes| bytes.saturating_add(pacing.allocated.take()));
        let is_evacuating = self.is_compacting();
        if !self.marking.get() {
            pacing.is_major_due.set(!is_evacuating && self.needs_major());
        }
        let limit = match (is_evacuating, self.marking.get()) {
            (_, true) => MARKING_STEP,
            (true, false) => COMPACTION_STEP,
            (false, false) => pacing.nursery.get(),
        };
        pacing.limit.set(limit / HASTE);
        let kept = (pacing.settled.get() / 4).max(LARGEST_NURSERY) + pacing.nursery.get();
        self.pages.borrow_mut().pool.trim(kept, MOST_TRIMMED);
    }

    fn needs_major(&self) -> bool {
        // A compaction is worth a collection of its own if that is cheap, or if it gains much.
        let worth = self.urgent_gain().map(|gain| self.pacing.allocated_since_major.get().saturating_add(2 * gain));
        self.old_bytes() > self.major_limit() || worth.is_some_and(|worth| worth >= self.pacing.settled.get() / HASTE)
    }

    fn major_limit(&self) -> usize {
        self.pacing.settled.get() + self.allowed_growth(self.pacing.settled.get())
    }

    fn allowed_growth(&self, settled: usize) -> usize {
        let least = (NURSERY << self.pacing.churn.get()).max(self.pacing.nursery.get());
        (settled / 4).max(least / HASTE)
    }

    /// Whether objects keep growing old only to die, so that memory which is freed will soon be needed again.
    pub fn is_churning(&self) -> bool {
        self.pacing.churn.get() > 1
    }

    fn old_bytes(&self) -> usize {
        self.counters.old.get().bytes + self.counters.outside_bytes.get()
    }

    /// Notes that a major collection has just ended.
    pub(crate) fn restart_major_pacing(&self) {
        let pacing = &self.pacing;
        // What this one leaves is known only after sweeping, so it goes by the last two.
        let settled = pacing.settled.replace(self.old_bytes());
        let is_level = settled < pacing.settled_before.replace(settled) + self.allowed_growth(settled) / 4;
        let (allocated, outside) = (pacing.allocated_since_major.take(), pacing.outside_since_major.take());
        let activity = allocated.saturating_sub(outside) + outside / SLOT_WEIGHT;
        pacing.churn.update(|churn| match activity / settled.max(1) {
            _ if !pacing.is_major_due.get() => 0,
            _ if !is_level => churn.saturating_sub(1),
            0..2 => MOST_CHURN.min(churn + 1),
            2..6 => churn,
            _ => churn.saturating_sub(1),
        });
        pacing.rounds.set(0);
        pacing.allocated.set(0);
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

    pub(crate) fn size_nursery(&self, survived: usize, roots: usize) {
        let nursery = self.pacing.nursery.get();
        self.pacing.crowded.update(|run| if survived > nursery / 8 { run.saturating_add(1) } else { 0 });
        let wanted = match self.pacing.crowded.get() {
            CROWDED_RUN.. => nursery * 2,
            _ if survived < nursery / 64 => nursery / 2,
            _ => nursery,
        };
        self.pacing.nursery.set(wanted.max(roots.saturating_mul(NURSERY_PER_ROOT)).clamp(NURSERY, LARGEST_NURSERY));
    }
}

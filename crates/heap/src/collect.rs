//! Collections: the order of their phases.
//!
//! Invariant: no minor collection runs during a major one, and a major one ends with one uninterrupted rescan of the
//! roots.

use crate::heap::Heap;
use crate::mark::Marker;
use crate::slot::Slot;

/// How many pages with something to release a minor collection sweeps, for a program that takes few new pages.
const SWEPT_PAGES: usize = 16;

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

    /// About how many bytes `object` would give up if compaction moved it. It is asked of a sample.
    ///
    /// # Safety
    /// As for [`scan`](Self::scan).
    unsafe fn waste(&self, _object: Slot) -> usize {
        0
    }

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

impl Heap {
    /// Does one piece of work, and returns whether a major collection ended with it.
    ///
    /// # Safety
    /// `model` must describe this heap, and be the same for every step of a major collection. Each object that it can
    /// reach must be fit to scan, and have been allocated with [`RESERVED_HEADER_BITS`](crate::RESERVED_HEADER_BITS)
    /// clear: a minor collection does not scan one that is watched.
    pub unsafe fn collect(&self, model: &impl Model, collection: Collection) -> bool {
        let ended_major = match collection {
            Collection::Minor if !self.marking.get() => {
                self.collect_young(model);
                false
            }
            Collection::Minor => self.advance_major(model, usize::MAX),
            Collection::MajorStep if !self.marking.get() && self.wants_evacuation() => {
                // Only a page with no young objects can be kept from allocation.
                self.collect_young(model);
                self.finish_sweeping();
                self.choose_evacuation();
                self.start_major(model, 0);
                false
            }
            Collection::MajorStep => self.advance_major(model, self.marking_budget()),
            Collection::Full => {
                self.cancel_evacuation();
                if self.marking.get() {
                    self.advance_major(model, usize::MAX);
                }
                self.advance_major(model, usize::MAX);
                self.finish_sweeping();
                true
            }
        };
        self.end_pause();
        ended_major
    }

    fn collect_young(&self, model: &impl Model) {
        let before = self.counters.old.get().bytes;
        let roots = self.finish_marking(model, Marker::new(self, isize::MAX));
        self.sweep_young();
        self.sweep_some(&mut self.pages.borrow_mut(), SWEPT_PAGES);
        self.counters.minor_collections.update(|count| count + 1);
        self.size_nursery(self.counters.old.get().bytes - before, roots);
    }

    fn start_major(&self, model: &impl Model, budget: isize) -> Marker<'_> {
        self.marking.set(true);
        self.gray.borrow_mut().clear();
        self.remembered.borrow_mut().clear();
        let mut marker = Marker::new(self, budget);
        model.mark_roots(&mut marker);
        marker
    }

    fn advance_major(&self, model: &impl Model, budget: usize) -> bool {
        let budget = budget.try_into().unwrap_or(isize::MAX);
        let mut marker = if self.marking.get() {
            Marker::new(self, budget)
        } else {
            self.finish_sweeping();
            self.cancel_evacuation();
            self.start_major(model, budget)
        };
        if !marker.drain(model) {
            return false;
        }
        // Remembered objects have waited until now, so that one which keeps changing is not scanned in every step.
        self.count_marking_round();
        marker.queue_remembered();
        if !marker.drain(model) {
            return false;
        }
        self.finish_marking(model, marker);
        self.marking.set(false);
        self.counters.old.set(self.counters.marked.take());
        self.counters.major_collections.update(|count| count + 1);
        self.restart_major_pacing();
        self.start_sweeping();
        true
    }

    /// Returns what the model has [spent](Marker::spend) on its roots.
    fn finish_marking(&self, model: &impl Model, mut marker: Marker<'_>) -> usize {
        marker.lift_budget();
        marker.queue_remembered();
        model.mark_roots(&mut marker);
        let roots = marker.spent_since_lift();
        marker.drain(model);
        while model.revive(&mut marker) {
            marker.drain(model);
        }
        model.purge(&marker);
        roots
    }
}

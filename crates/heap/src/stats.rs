//! What the heap has done, and what it holds.

use std::cell::Cell;

use crate::allocate::Run;
use crate::heap::Heap;
use crate::size_class::SizeClass;
use crate::slot::Slot;

#[derive(Clone, Copy, Default)]
pub(crate) struct Tally {
    pub objects: usize,
    pub bytes: usize,
}

#[derive(Default)]
pub(crate) struct Counters {
    /// The objects with a `live` bit.
    pub old: Cell<Tally>,
    /// The objects that the running major collection has marked.
    pub marked: Cell<Tally>,
    pub outside_bytes: Cell<usize>,
    pub minor_collections: Cell<u64>,
    pub major_collections: Cell<u64>,
    pub compactions: Cell<u64>,
    pub moved_objects: Cell<u64>,
}

impl Counters {
    #[inline]
    pub fn count_marked(&self, size: usize, major: bool) {
        let tally = if major { &self.marked } else { &self.old };
        tally.update(|tally| Tally { objects: tally.objects + 1, bytes: tally.bytes + size });
    }

    pub fn count_vacated(&self, size: usize) {
        self.old.update(|tally| Tally { objects: tally.objects - 1, bytes: tally.bytes - size });
    }
}

/// Totals for a whole heap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Objects ever allocated.
    pub allocated_objects: u64,
    /// Objects that have survived a collection, and have not been found dead since.
    pub old_objects: usize,
    /// The size of their slots.
    pub old_bytes: usize,
    /// Bytes that objects own outside the heap.
    pub outside_bytes: usize,
    /// Pages that belong to a size class.
    pub pages: usize,
    /// Empty pages that have not been returned to the OS.
    pub pooled_pages: usize,
    /// Minor collections finished.
    pub minor_collections: u64,
    /// Major collections finished.
    pub major_collections: u64,
    /// Compactions finished.
    pub compactions: u64,
    /// Objects that they moved.
    pub moved_objects: u64,
}

/// How full one page is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PageUse {
    /// The class of its slots.
    pub class: SizeClass,
    /// How many slots it has.
    pub slots: usize,
    /// How many of them hold old objects.
    pub old_objects: usize,
}

impl Heap {
    /// The totals now. It takes constant time.
    pub fn stats(&self) -> Stats {
        let (pages, counters) = (self.pages.borrow(), &self.counters);
        Stats {
            allocated_objects: self.runs.iter().map(Run::allocated).sum(),
            old_objects: counters.old.get().objects,
            old_bytes: counters.old.get().bytes,
            outside_bytes: counters.outside_bytes.get(),
            pages: pages.all.len(),
            pooled_pages: pages.pool.resident_pages(),
            minor_collections: counters.minor_collections.get(),
            major_collections: counters.major_collections.get(),
            compactions: counters.compactions.get(),
            moved_objects: counters.moved_objects.get(),
        }
    }

    /// The number of objects ever allocated in `class`.
    pub fn allocated_in(&self, class: SizeClass) -> u64 {
        self.runs[class.index()].allocated()
    }

    /// Every page that is in use.
    pub fn page_uses(&self) -> Vec<PageUse> {
        let pages = self.pages.borrow();
        let uses = pages.all.iter();
        uses.map(|page| PageUse { class: page.class, slots: page.slot_count(), old_objects: page.live.count() })
            .collect()
    }

    /// Visits the old objects. Straight after a full collection, those are all objects, and all are live.
    ///
    /// # Panics
    /// If `visit` makes the heap start a new run of slots, as allocating may.
    pub fn for_each_old(&self, mut visit: impl FnMut(Slot)) {
        for page in &self.pages.borrow().all {
            page.live.ones().for_each(|index| visit(page.slot(index)));
        }
    }
}

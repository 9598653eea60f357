//! What the heap has done, and what it holds.

use std::cell::Cell;

use crate::allocate::Run;
use crate::heap::{Heap, Pages};
use crate::page::Page;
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
    /// How many of them hold an object that has not been found dead.
    pub objects: usize,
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

    /// [`Stats::major_collections`], without the sums that the other figures take.
    pub fn major_collections(&self) -> u64 {
        self.counters.major_collections.get()
    }

    /// How many collections of either kind have finished.
    pub fn collections(&self) -> u64 {
        self.counters.minor_collections.get() + self.counters.major_collections.get()
    }

    /// The number of objects ever allocated in `class`.
    pub fn allocated_in(&self, class: SizeClass) -> u64 {
        self.runs[class.index()].allocated()
    }

    /// Every page that is in use.
    pub fn page_uses(&self) -> Vec<PageUse> {
        self.finish_adopting();
        let pages = self.pages.borrow();
        let describe =
            |page: &Page| PageUse { class: page.class, slots: page.slot_count(), objects: page.live.count() };
        let mut uses: Vec<PageUse> = pages.all.iter().map(describe).collect();
        for &page in &pages.young {
            uses[page.position.get() as usize].objects += self.young_slots(&pages, page).count();
        }
        uses
    }

    /// Visits every object that has not been found dead. Straight after a full collection, all are reachable.
    ///
    /// # Panics
    /// If `visit` makes the heap start a new run of slots, as allocating may.
    pub fn for_each_object(&self, mut visit: impl FnMut(Slot)) {
        self.finish_adopting();
        self.for_each_old(&mut visit);
        let pages = self.pages.borrow();
        pages.young.iter().flat_map(|&page| self.young_slots(&pages, page)).for_each(visit);
    }

    pub(crate) fn for_each_old(&self, mut visit: impl FnMut(Slot)) {
        for page in &self.pages.borrow().all {
            page.live.ones().for_each(|index| visit(page.slot(index)));
        }
    }

    fn young_slots(&self, pages: &Pages, page: Page) -> impl Iterator<Item = Slot> + use<> {
        (0..self.passed_slots(pages, page))
            .filter(move |&index| !page.live.get(index))
            .map(move |index| page.slot(index))
    }
}

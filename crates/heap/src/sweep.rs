//! Sweeping: releases what dead objects own, and sends each page back to allocation or to the pool.
//!
//! Invariant: a slot is handed out only after the outside memory of its last object has been released. Sweeping
//! reads the bitmaps alone, and touches no other dead object.

use crate::heap::{Heap, Pages};
use crate::pacing::HASTE;
use crate::page::Page;
use crate::poison::{self, IS_SANITIZED};

/// What fills free slots under stress. As a pointer it is aligned and unmapped.
const POISON: u8 = 0xD8;
/// How many pages adopt a major collection's marks as it ends, besides the young ones. The rest follow lazily.
const ADOPTED_AT_ONCE: usize = 1024 / HASTE;
/// How many adopt them for each one that is swept, which costs far more.
const ADOPTED_PER_SWEEP: usize = 32;

impl Heap {
    /// Sweeps the pages that held young objects, after a minor collection.
    pub(crate) fn sweep_young(&self) {
        let pages = &mut *self.pages.borrow_mut();
        self.end_runs(pages);
        while let Some(page) = pages.young.pop() {
            self.sweep(pages, page);
        }
    }

    /// Starts to sweep after a major collection.
    pub(crate) fn start_sweeping(&self) {
        let pages = &mut *self.pages.borrow_mut();
        self.evacuation.borrow_mut().forget_survey();
        let mut young = pages.young.clone();
        young.sort_unstable_by_key(|page| page.position.get());
        pages.behind = self.withdraw_all(pages);
        // On a young page `live` lacks some survivors, so the next minor collection must not find it as it is.
        for &page in young.iter().rev() {
            pages.behind.swap_remove(page.position.get() as usize);
        }
        young.into_iter().for_each(|page| self.adopt_marks(pages, page));
        // With few survivors the pause has been short, and is the moment to compact.
        self.adopt_some(pages, if self.has_few_survivors() { 4 * ADOPTED_AT_ONCE } else { ADOPTED_AT_ONCE });
    }

    fn adopt_some(&self, pages: &mut Pages, limit: usize) {
        for _ in 0..limit {
            let Some(page) = pages.behind.pop() else { break };
            self.adopt_marks(pages, page);
        }
    }

    /// Makes the marks of a major collection the new `live` bits. A page with something to release waits its turn.
    fn adopt_marks(&self, pages: &mut Pages, page: Page) {
        page.live.replace(&page.marked.take());
        self.evacuation.borrow_mut().survey(page);
        if page.outside.without(&page.live).is_empty() {
            self.file(pages, page);
        } else {
            pages.unswept.push(page);
        }
    }

    /// Takes every page away from allocation, and returns them.
    pub(crate) fn withdraw_all(&self, pages: &mut Pages) -> Vec<Page> {
        self.end_runs(pages);
        pages.young.clear();
        pages.supplies.iter_mut().for_each(|supply| supply.partial.clear());
        pages.all.clone()
    }

    /// Sweeps up to `limit` of the pages that wait.
    pub(crate) fn sweep_some(&self, pages: &mut Pages, limit: usize) {
        self.adopt_some(pages, limit.saturating_mul(ADOPTED_PER_SWEEP));
        let before = self.counters.outside_bytes.get();
        for _ in 0..limit {
            let Some(page) = pages.unswept.pop() else { break };
            self.sweep(pages, page);
        }
        self.settle_lower(before - self.counters.outside_bytes.get());
    }

    /// Has every page's `live` bits leave out what has been found dead.
    pub(crate) fn finish_adopting(&self) {
        if !self.pages.borrow().behind.is_empty() {
            self.adopt_some(&mut self.pages.borrow_mut(), usize::MAX);
        }
    }

    pub(crate) fn has_unswept_pages(&self) -> bool {
        let pages = self.pages.borrow();
        !pages.behind.is_empty() || !pages.unswept.is_empty()
    }

    pub(crate) fn finish_sweeping(&self) {
        self.sweep_some(&mut self.pages.borrow_mut(), usize::MAX);
    }

    fn sweep(&self, pages: &mut Pages, page: Page) {
        for index in page.outside.without(&page.live).ones() {
            page.outside.clear(index);
            // SAFETY: `add_outside` set the bit, and the object is dead and has not been overwritten.
            self.subtract_outside(unsafe { (self.release)(page.slot(index)) });
        }
        self.file(pages, page);
    }

    /// Puts a swept page where its fullness says.
    pub(crate) fn file(&self, pages: &mut Pages, page: Page) {
        if self.stress.get() || IS_SANITIZED {
            poison_free_slots(page);
        }
        if page.live.is_empty() {
            if page.turn.get() != 0 {
                self.evacuation.borrow_mut().spare(page);
            }
            let position = page.position.get();
            pages.all.swap_remove(position as usize);
            if let Some(moved) = pages.all.get(position as usize) {
                moved.position.set(position);
            }
            pages.pool.give(page.memory());
        } else if page.turn.get() == 0 && (page.slot_count() - page.live.count()) * 16 >= page.slot_count() {
            // A fuller page would cost a slow path for nearly every object.
            pages.supplies[page.class.index()].partial.push(page);
        }
    }
}

fn poison_free_slots(page: Page) {
    let mut run = page.free_run(0);
    while !run.is_empty() {
        let (first, bytes) = (page.slot(run.start), run.len() * page.slot_size());
        poison::permit(first.address(), bytes);
        // SAFETY: the run is inside the page, and its objects are dead and released.
        unsafe { first.word(0).cast::<u8>().write_bytes(POISON, bytes) };
        poison::forbid(first.address(), bytes);
        run = page.free_run(run.end);
    }
}

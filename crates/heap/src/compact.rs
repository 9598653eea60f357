//! Compaction: empties sparse pages, and moves objects to the size class that fits them now.
//!
//! Invariant: it runs straight after a collection, when `live` lists every object. A moved object's old slot stays
//! taken, and holds the new address, until every reference has been updated.

use std::marker::PhantomData;

use crate::collect::Model;
use crate::heap::Heap;
use crate::page::{PAGE_SIZE, Page};
use crate::size_class::SizeClass;
use crate::slot::{FORWARDED, Slot, WATCHED};

/// Compaction is worth its pause when it frees this much, and a quarter of all pages.
const WORTHWHILE_BYTES: usize = 2 << 20;

/// Where an object would best live.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fit {
    /// Where it is, for good.
    Fixed,
    /// Any slot of its present class. The heap copies it.
    Same,
    /// A slot of this class, which [`Movable::refit`] fills.
    Refit(SizeClass),
}

/// How the heap moves objects.
///
/// # Safety
/// Every reference that the client will use again must be pinned or updated. As in a [`Model`], no method may
/// allocate, collect or use a barrier, and if one panics, the heap may only be dropped.
pub unsafe trait Movable: Model {
    /// Pins the objects whose references cannot be updated.
    fn pin_roots(&self, pins: &Pins<'_>);

    /// Where `object` should go.
    ///
    /// # Safety
    /// `object` must be a live slot. Its references may lead to objects that have moved.
    unsafe fn fit(&self, object: Slot) -> Fit;

    /// Rebuilds an object in `to`, which has its header and the class that [`Fit::Refit`] asked for. Outside memory
    /// now belongs to `to`, or is freed here.
    ///
    /// # Safety
    /// `from` must be the live slot that `fit` was just asked about, and `to` a new one. `from` is dead afterwards.
    unsafe fn refit(&self, from: Slot, to: Slot);

    /// Updates the references in `object`.
    ///
    /// # Safety
    /// `object` must be a live slot.
    unsafe fn update(&self, object: Slot, forwarding: &Forwarding<'_>);

    /// Updates the references outside the heap.
    fn update_roots(&self, forwarding: &Forwarding<'_>);
}

/// Keeps objects in place through one compaction.
#[derive(Debug)]
pub struct Pins<'h>(PhantomData<&'h Heap>);

impl Pins<'_> {
    /// Keeps `object` where it is.
    ///
    /// # Safety
    /// `object` must be a live slot of the heap that is being compacted.
    pub unsafe fn pin(&self, object: Slot) {
        // SAFETY: the caller promises a live slot.
        let page = unsafe { Page::of(object) };
        page.marked.set(page.index_of(object));
    }
}

/// Tells where objects have gone.
#[derive(Debug)]
pub struct Forwarding<'h>(PhantomData<&'h Heap>);

impl Forwarding<'_> {
    /// The present address of `object`.
    ///
    /// # Safety
    /// `object` must be a slot that was live when this compaction began, or the new address of one.
    #[inline]
    pub unsafe fn follow(&self, object: Slot) -> Slot {
        // SAFETY: old slots stay taken until references are updated, and a forwarded one holds its new address.
        unsafe { if is_forwarded(object) { Slot::from_address(object.word(1).read() as usize) } else { object } }
    }
}

/// # Safety
/// `object` must have its `live` bit.
#[inline]
unsafe fn is_forwarded(object: Slot) -> bool {
    // SAFETY: such a slot has a page and a header. Asking the page first spares most objects a cache miss.
    unsafe { Page::of(object).has_forwards.get() && object.header() & FORWARDED != 0 }
}

impl Heap {
    /// Whether compacting now, straight after a major collection, would free a good share of the pages.
    pub fn is_fragmented(&self) -> bool {
        let pages = self.pages.borrow();
        let held = pages.all.iter().filter(|page| !page.live.is_empty()).count() * PAGE_SIZE;
        let free = held.saturating_sub(self.counters.old.get().bytes);
        free >= WORTHWHILE_BYTES && free > held / 3
    }

    /// Compacts the heap, and returns the number of objects moved.
    ///
    /// # Safety
    /// `model` must describe this heap. A major collection must just have ended, with no allocation and no barrier
    /// since.
    pub unsafe fn compact(&self, model: &impl Movable) -> usize {
        self.finish_sweeping();
        model.pin_roots(&Pins(PhantomData));
        let mut moved = 0;
        for (page, emptying) in self.choose_pages() {
            for index in page.live.without(&page.marked).ones() {
                // SAFETY: the bit is of a live object that is not pinned.
                moved += usize::from(unsafe { self.relocate(model, page, index, emptying) });
            }
        }
        self.update_references(model);
        self.free_old_slots();
        self.counters.compactions.update(|count| count + 1);
        self.counters.moved_objects.update(|count| count + moved as u64);
        self.reset_pacing();
        moved
    }

    /// Lists every page with whether to empty it, and leaves only the others to allocation.
    fn choose_pages(&self) -> Vec<(Page, bool)> {
        let pages = &mut *self.pages.borrow_mut();
        let mut all = self.withdraw_all(pages);
        // Pages that must stay come first, then the fullest.
        all.sort_by_cached_key(|page| (page.class.index(), page.marked.is_empty(), usize::MAX - page.live.count()));
        let mut choices = Vec::with_capacity(all.len());
        for group in all.chunk_by(|a, b| a.class == b.class) {
            let objects: usize = group.iter().map(|page| page.live.count()).sum();
            let kept = if self.stress.get() { 0 } else { objects.div_ceil(group[0].slot_count()) };
            pages.supplies[group[0].class.index()].partial.extend(group[..kept].iter().rev());
            choices.extend(group.iter().enumerate().map(|(rank, &page)| (page, rank >= kept)));
        }
        choices
    }

    /// Moves one object if it should move, and returns whether it did.
    ///
    /// # Safety
    /// `index` must be that of a live, unpinned object of `page`.
    unsafe fn relocate(&self, model: &impl Movable, page: Page, index: usize, emptying: bool) -> bool {
        let from = page.slot(index);
        // SAFETY: `from` is live, and `to` is a new slot that is filled here, to its whole size when it is copied.
        unsafe {
            let fit = model.fit(from);
            let class = match fit {
                Fit::Refit(class) => class,
                Fit::Same if emptying => page.class,
                Fit::Same | Fit::Fixed => return false,
            };
            let to = self.allocate(class, from.header());
            self.runs[class.index()].discount_one();
            if fit == Fit::Same {
                from.word(0).cast::<u8>().copy_to_nonoverlapping(to.word(0).cast(), page.slot_size());
            } else {
                model.refit(from, to);
            }
            to.set_header(to.header() | WATCHED);
            self.set_mark(to, false);
            // The new slot is pinned, so that it is not moved again when the walk reaches its page.
            let target = Page::of(to);
            target.marked.set(target.index_of(to));
            if page.outside.get(index) {
                page.outside.clear(index);
                target.outside.set(target.index_of(to));
            }
            self.counters.count_vacated(page.slot_size());
            from.set_header(FORWARDED);
            from.word(1).write(to.address() as u64);
        }
        page.has_forwards.set(true);
        true
    }

    fn update_references(&self, model: &impl Movable) {
        let forwarding = Forwarding(PhantomData);
        // SAFETY: the walk gives slots with their `live` bit, and those not forwarded are whole objects.
        self.for_each_old(|object| unsafe {
            if !is_forwarded(object) {
                model.update(object, &forwarding);
            }
        });
        model.update_roots(&forwarding);
    }

    fn free_old_slots(&self) {
        let pages = &mut *self.pages.borrow_mut();
        for page in self.withdraw_all(pages) {
            // SAFETY: these slots have their `live` bit.
            let forwarded = page.live.ones().filter(|&index| unsafe { is_forwarded(page.slot(index)) });
            forwarded.for_each(|index| page.live.clear(index));
            page.has_forwards.set(false);
            page.marked.take();
            self.file(pages, page);
        }
        self.plan_next_major(pages);
    }
}

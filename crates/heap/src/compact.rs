//! Compaction: empties sparse pages, and moves objects to the size class that fits them now. This does the whole heap
//! at once, and `evacuate` a few pages at a time.
//!
//! Invariant: it runs straight after a collection, when `live` lists every object. A moved object's old slot stays
//! taken, and holds the new address, until every reference has been updated.

use std::marker::PhantomData;

use crate::collect::Model;
use crate::heap::{Heap, Pages};
use crate::pacing::HASTE;
use crate::page::{PAGE_SIZE, Page};
use crate::size_class::SizeClass;
use crate::slot::{FORWARDED, Slot, WATCHED};

/// Compaction is worth its while only if it frees this much.
pub(crate) const WORTHWHILE_BYTES: usize = 2 << 20;
const SMALL_HEAP: usize = 8 << 20;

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

    /// Gives up the spare room in what `object` owns outside the heap. It is asked of those that are not refitted.
    ///
    /// # Safety
    /// `object` must be a live slot. Its references may lead to objects that have moved.
    unsafe fn shrink(&self, _object: Slot) {}

    /// Called when an object has moved, for tables that are keyed by address.
    ///
    /// # Safety
    /// `to` must hold the object that was at `from`. Its references may lead to objects that have moved.
    unsafe fn moved(&self, _from: Slot, _to: Slot) {}

    /// Updates the references in `object`.
    ///
    /// # Safety
    /// `object` must be a live slot.
    unsafe fn update(&self, object: Slot, forwarding: &Forwarding<'_>);

    /// Updates at least the references that lay in these [parts](crate::Marker::enter_part) of `object` when it was
    /// scanned, wherever in it they are now.
    ///
    /// # Safety
    /// `object` must be a live slot.
    unsafe fn update_parts(&self, object: Slot, _parts: impl Iterator<Item = u32>, forwarding: &Forwarding<'_>) {
        // SAFETY: the caller makes the same promise.
        unsafe { self.update(object, forwarding) }
    }

    /// Updates the references outside the heap.
    fn update_roots(&self, forwarding: &Forwarding<'_>);
}

/// Keeps objects in place through one compaction.
#[derive(Debug)]
pub struct Pins<'h> {
    /// In a step, only pages that are about to forward objects take pins.
    pub(crate) is_for_step: bool,
    pub(crate) heap: PhantomData<&'h Heap>,
}

impl Pins<'_> {
    /// Keeps `object` where it is.
    ///
    /// # Safety
    /// `object` must be a live slot of the heap that is being compacted.
    pub unsafe fn pin(&self, object: Slot) {
        // SAFETY: the caller promises a live slot.
        let page = unsafe { Page::of(object) };
        if !self.is_for_step || page.has_forwards.get() {
            page.marked.set(page.index_of(object));
        }
    }
}

/// Tells where objects have gone.
#[derive(Debug)]
pub struct Forwarding<'h>(pub(crate) PhantomData<&'h Heap>);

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
pub(crate) unsafe fn is_forwarded(object: Slot) -> bool {
    // SAFETY: such a slot has a page and a header. Asking the page first spares most objects a cache miss.
    unsafe { Page::of(object).has_forwards.get() && object.header() & FORWARDED != 0 }
}

impl Heap {
    /// Whether compacting now, straight after a major collection, would free a good share of the memory.
    pub fn is_fragmented(&self) -> bool {
        self.finish_adopting();
        let survey = self.evacuation.borrow().survey;
        let free = (survey.pages * PAGE_SIZE).saturating_sub(self.counters.old.get().bytes) + survey.waste;
        free >= WORTHWHILE_BYTES && free > (survey.pages * PAGE_SIZE + self.counters.outside_bytes.get()) / 3
    }

    /// Whether there is so little that a whole [compaction](Self::compact) is about as brief as a few steps.
    pub fn is_small(&self) -> bool {
        self.has_few_survivors() && self.pages.borrow().behind.is_empty()
    }

    pub(crate) fn has_few_survivors(&self) -> bool {
        self.counters.old.get().bytes <= SMALL_HEAP / HASTE
    }

    /// Compacts the heap, and returns the number of objects moved.
    ///
    /// # Safety
    /// `model` must describe this heap. A major collection must just have ended, with no allocation and no barrier
    /// since.
    pub unsafe fn compact(&self, model: &impl Movable) -> usize {
        self.finish_sweeping();
        self.cancel_evacuation();
        self.evacuation.borrow_mut().forget_survey();
        self.counters.compactions.update(|count| count + 1);
        self.while_moving(|| {
            model.pin_roots(&Pins { is_for_step: false, heap: PhantomData });
            let mut moved = 0;
            for (page, emptying) in self.choose_pages() {
                for index in page.live.without(&page.marked).ones() {
                    // SAFETY: the bit is of a live object that is not pinned.
                    let Some(to) = (unsafe { self.relocate(model, page, index, emptying) }) else { continue };
                    // SAFETY: the new slot is live.
                    let target = unsafe { Page::of(to) };
                    // It is pinned, so that it is not moved again when the walk reaches its page.
                    target.marked.set(target.index_of(to));
                    moved += 1;
                }
            }
            self.update_references(model);
            let pages = &mut *self.pages.borrow_mut();
            self.withdraw_all(pages).into_iter().for_each(|page| self.free_old_slots(pages, page));
            moved
        })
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

    /// Moves one object if it should move, and returns where to.
    ///
    /// # Safety
    /// `index` must be that of a live, unpinned object of `page`.
    pub(crate) unsafe fn relocate(
        &self,
        model: &impl Movable,
        page: Page,
        index: usize,
        emptying: bool,
    ) -> Option<Slot> {
        let from = page.slot(index);
        // SAFETY: `from` is live, and `to` is a new slot that is filled here, to its whole size when it is copied.
        unsafe {
            let fit = model.fit(from);
            if fit == Fit::Same && page.outside.get(index) {
                model.shrink(from);
            }
            let class = match fit {
                Fit::Refit(class) => class,
                Fit::Same if emptying => page.class,
                Fit::Same | Fit::Fixed => return None,
            };
            let to = self.allocate(class, from.header() & !WATCHED);
            self.runs[class.index()].discount_one();
            if fit == Fit::Same {
                from.word(0).cast::<u8>().copy_to_nonoverlapping(to.word(0).cast(), page.slot_size());
            } else {
                model.refit(from, to);
            }
            to.set_header(to.header() | WATCHED);
            let target = Page::of(to);
            self.set_mark(target, to, false);
            if page.outside.get(index) {
                page.outside.clear(index);
                target.outside.set(target.index_of(to));
            }
            self.counters.count_vacated(page.slot_size());
            from.set_header(FORWARDED);
            from.word(1).write(to.address() as u64);
            page.has_forwards.set(true);
            self.counters.moved_objects.update(|count| count + 1);
            model.moved(from, to);
            Some(to)
        }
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

    /// Frees the slots that objects have left, and drops the pins. `page` must be in no list but that of all.
    pub(crate) fn free_old_slots(&self, pages: &mut Pages, page: Page) {
        // SAFETY: these slots have their `live` bit.
        let forwarded = page.live.ones().filter(|&index| unsafe { is_forwarded(page.slot(index)) });
        forwarded.for_each(|index| page.live.clear(index));
        page.has_forwards.set(false);
        page.marked.take();
        self.file(pages, page);
    }
}

//! Allocation: bumps a pointer through a run of free slots, and finds the next run when that one ends.
//!
//! Invariant: between two collections, allocation passes over a page once. So a slot whose `live` bit is clear and
//! that lies ahead of the run is free, though young objects have no bit either.

use std::cell::Cell;

use crate::heap::{Heap, Pages};
use crate::page::Page;
use crate::poison::{self, IS_SANITIZED};
use crate::size_class::{MAX_CLASSES, SizeClass, SizeClasses};
use crate::slot::Slot;

/// The addresses that a size class is allocating from.
#[repr(align(32))]
pub(crate) struct Run {
    next: Cell<usize>,
    end: Cell<usize>,
    slot_size: usize,
    /// Slots handed to this run and to those before it, so that no allocation has to count.
    granted: Cell<u64>,
}

impl Run {
    pub fn for_classes(classes: &SizeClasses) -> [Run; MAX_CLASSES] {
        std::array::from_fn(|index| Run {
            next: Cell::new(0),
            end: Cell::new(0),
            slot_size: classes.size_of(SizeClass(index as u8)),
            granted: Cell::new(0),
        })
    }

    fn unused_slots(&self) -> usize {
        (self.end.get() - self.next.get()).checked_div(self.slot_size).unwrap_or(0)
    }

    pub fn allocated(&self) -> u64 {
        self.granted.get() - self.unused_slots() as u64
    }

    /// Takes back the count of a slot that went to a moved object, not a new one.
    pub fn discount_one(&self) {
        self.granted.update(|granted| granted - 1);
    }

    fn cut_short(&self) {
        self.granted.set(self.allocated());
        self.end.set(self.next.get());
    }
}

/// Where a size class gets its next run.
#[derive(Default)]
pub(crate) struct Supply {
    /// The page of the current run, and the index at which that run ends.
    current: Option<(Page, usize)>,
    /// Swept pages with room. One that has since been given a turn to be evacuated is passed over.
    pub partial: Vec<Page>,
}

impl Heap {
    /// A slot of `class` that starts with `header`, which must have the
    /// [`RESERVED_HEADER_BITS`](crate::RESERVED_HEADER_BITS) clear. Its other words are uninitialised, and must be fit
    /// for the [`Model`](crate::Model) to scan by the next collection. It may release objects that are already dead.
    ///
    /// `class` is only a position, so one from another list means this heap's size at that position.
    ///
    /// # Panics
    /// If the heap has no class at that position.
    #[inline]
    pub fn allocate(&self, class: SizeClass, header: u64) -> Slot {
        debug_assert_eq!(header & crate::RESERVED_HEADER_BITS, 0);
        let run = &self.runs[class.index()];
        let mut address = run.next.get();
        if address == run.end.get() {
            address = self.start_run(class);
        }
        run.next.set(address + run.slot_size);
        poison::permit(address, run.slot_size);
        // SAFETY: the run was not empty, so this is a free slot of one of our pages.
        unsafe {
            let slot = Slot::from_address(address);
            slot.word(0).write(header);
            slot
        }
    }

    /// How many bytes apart the [addresses](Self::run_addresses) of one class are from those of the next.
    pub const RUN_STRIDE: usize = size_of::<Run>();

    /// The addresses of a class's next slot and of the end of its run, for generated code. While they differ, that may
    /// take the slot, write its header and move the first on by the slot's size.
    pub fn run_addresses(&self, class: SizeClass) -> (*const usize, *const usize) {
        let run = &self.runs[class.index()];
        (run.next.as_ptr(), run.end.as_ptr())
    }

    /// The address of a class's slot size, which lies with its [run](Self::run_addresses).
    pub fn slot_size_address(&self, class: SizeClass) -> *const usize {
        &self.runs[class.index()].slot_size
    }

    /// Whether the next slot of `class` starts a run. That is so for one object in many, which makes a cheap sample.
    #[inline]
    pub fn is_run_spent(&self, class: SizeClass) -> bool {
        let run = &self.runs[class.index()];
        run.next.get() == run.end.get()
    }

    /// Starts or stops listing each slot that is handed out. That makes allocation slow, and costs nothing otherwise.
    pub fn set_listing(&self, is_listing: bool) {
        self.listed.replace(is_listing.then(Vec::new));
        self.shorten_runs(&mut self.pages.borrow_mut());
    }

    /// The slots that have been [listed](Self::set_listing) since this was last asked. Those that a compaction fills are
    /// among them, and a collection may free any of them, so ask before and after one.
    pub fn take_listed(&self) -> Vec<Slot> {
        self.listed.borrow_mut().as_mut().map(std::mem::take).unwrap_or_default()
    }

    #[cold]
    #[inline(never)]
    fn start_run(&self, class: SizeClass) -> usize {
        let pages = &mut *self.pages.borrow_mut();
        let (page, mut slots) = loop {
            if let Some((page, from)) = pages.supplies[class.index()].current {
                let slots = page.free_run(from);
                if !slots.is_empty() {
                    break (page, slots);
                }
            }
            let page = self.next_page(pages, class);
            pages.young.push(page);
            pages.supplies[class.index()].current = Some((page, 0));
        };
        if let Some(listed) = &mut *self.listed.borrow_mut() {
            listed.push(page.slot(slots.start));
            slots.end = slots.start + 1;
        } else if self.stress.get() || IS_SANITIZED {
            slots.end = slots.start + 1;
        }
        pages.supplies[class.index()].current = Some((page, slots.end));
        let run = &self.runs[class.index()];
        run.end.set(page.address_of(slots.end));
        run.granted.update(|granted| granted + slots.len() as u64);
        self.charge(slots.len() * run.slot_size);
        page.address_of(slots.start)
    }

    fn next_page(&self, pages: &mut Pages, class: SizeClass) -> Page {
        // Sweeping stays well ahead of allocation, so that it is over long before the next major collection.
        self.sweep_some(pages, 8);
        let partial = &mut pages.supplies[class.index()].partial;
        std::iter::from_fn(|| partial.pop()).find(|page| page.turn.get() == 0).unwrap_or_else(|| {
            // SAFETY: the pool gives aligned pages that nothing else uses.
            let page = unsafe { Page::format(pages.pool.take(), class, self.classes.size_of(class)) };
            page.position.set(pages.all.len() as u32);
            pages.all.push(page);
            page
        })
    }

    /// Sends the next allocation of each class down the slow path, which goes on from the same slot.
    pub(crate) fn shorten_runs(&self, pages: &mut Pages) {
        for (run, supply) in self.runs.iter().zip(&mut pages.supplies) {
            supply.current.iter_mut().for_each(|(_, end)| *end -= run.unused_slots());
            run.cut_short();
        }
    }

    /// How many of a young page's slots allocation has passed.
    pub(crate) fn passed_slots(&self, pages: &Pages, page: Page) -> usize {
        match pages.supplies[page.class.index()].current {
            Some((current, end)) if current == page => end - self.runs[page.class.index()].unused_slots(),
            _ => page.slot_count(),
        }
    }

    /// Leaves the current pages, ahead of a change to the bitmaps.
    pub(crate) fn end_runs(&self, pages: &mut Pages) {
        self.shorten_runs(pages);
        pages.supplies.iter_mut().for_each(|supply| supply.current = None);
    }
}

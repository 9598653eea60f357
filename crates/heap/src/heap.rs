//! The heap's state, its settings, and the write barrier.

use std::cell::{Cell, RefCell};
use std::fmt;

use crate::allocate::{Run, Supply};
use crate::countdown::Countdown;
use crate::evacuate::Evacuation;
use crate::pacing::Pacing;
use crate::page::Page;
use crate::pool::Pool;
use crate::size_class::{MAX_CLASSES, SizeClasses};
use crate::slot::{Slot, WATCHED};
use crate::stats::Counters;

/// Frees what a dead object owns outside the heap, and returns the number of bytes that were counted for it.
/// It must not touch the heap or any other object. It runs in a collection, in a later allocation, or when the heap is
/// dropped, on whichever thread has the heap then.
pub type Release = unsafe fn(Slot) -> usize;

/// A heap for one thread at a time. Dropping it releases every object.
pub struct Heap {
    pub(crate) countdown: Countdown,
    pub(crate) runs: [Run; MAX_CLASSES],
    pub(crate) classes: SizeClasses,
    pub(crate) pages: RefCell<Pages>,
    /// Marked objects that wait to be scanned.
    pub(crate) gray: RefCell<Vec<Slot>>,
    /// Objects that were stored into after their last scan.
    pub(crate) remembered: RefCell<Vec<Slot>>,
    /// Whether a major collection has started and not finished.
    pub(crate) marking: Cell<bool>,
    pub(crate) stress: Cell<bool>,
    /// The slots that have been handed out, while those are listed.
    pub(crate) listed: RefCell<Option<Vec<Slot>>>,
    pub(crate) evacuation: RefCell<Evacuation>,
    pub(crate) pacing: Pacing,
    pub(crate) counters: Counters,
    pub(crate) release: Release,
}

/// Every page, by what it is waiting for.
#[derive(Default)]
pub(crate) struct Pages {
    /// All that are in use. Each is also in at most one of the other lists.
    pub all: Vec<Page>,
    pub supplies: Vec<Supply>,
    /// Allocated from since the last collection.
    pub young: Vec<Page>,
    /// Yet to adopt the marks of the last major collection.
    pub behind: Vec<Page>,
    /// Holding dead objects that still own outside memory.
    pub unswept: Vec<Page>,
    pub pool: Pool,
}

// SAFETY: the heap owns every page that its pointers lead to, and `add_outside` has its callers vouch for the rest.
unsafe impl Send for Heap {}

impl Heap {
    /// An empty heap, which maps no memory until it allocates.
    pub fn new(classes: SizeClasses, release: Release) -> Heap {
        let supplies = classes.iter().map(|_| Supply::default()).collect();
        Heap {
            countdown: Countdown::default(),
            runs: Run::for_classes(&classes),
            classes,
            pages: RefCell::new(Pages { supplies, ..Pages::default() }),
            gray: RefCell::default(),
            remembered: RefCell::default(),
            marking: Cell::new(false),
            stress: Cell::new(false),
            listed: RefCell::default(),
            evacuation: RefCell::default(),
            pacing: Pacing::new(),
            counters: Counters::default(),
            release,
        }
    }

    /// The slot sizes.
    #[inline]
    pub fn size_classes(&self) -> &SizeClasses {
        &self.classes
    }

    /// The counter that allocation arms when a collection is due.
    #[inline]
    pub fn countdown(&self) -> &Countdown {
        &self.countdown
    }

    /// Whether a major collection is under way.
    #[inline]
    pub fn is_marking(&self) -> bool {
        self.marking.get()
    }

    /// Under stress, every allocation makes a full collection due, compaction moves all that it can, and freed slots
    /// are overwritten. A missing root or barrier then shows at once.
    pub fn set_stress(&self, stress: bool) {
        self.stress.set(stress);
        self.shorten_runs(&mut self.pages.borrow_mut());
    }

    /// Whether the heap is under [stress](Self::set_stress).
    pub fn is_stressed(&self) -> bool {
        self.stress.get()
    }

    /// The write barrier: has `object` scanned again, because a reference was stored in it.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap.
    #[inline]
    pub unsafe fn remember(&self, object: Slot) {
        // SAFETY: the caller promises a live slot.
        unsafe {
            if object.is_watched() {
                object.set_header(object.header() & !WATCHED);
                self.push_remembered(object);
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn push_remembered(&self, object: Slot) {
        self.remembered.borrow_mut().push(object);
    }

    /// The write barrier for a watched object that is too large to scan again: keeps `stored`, the reference that
    /// was put in it, through the next collection. A compaction in steps that is under way leaves it where it is.
    ///
    /// # Safety
    /// `stored` must be a live slot of this heap.
    pub unsafe fn shade(&self, stored: Slot) {
        // SAFETY: the caller promises a live slot.
        let page = unsafe { Page::of(stored) };
        if page.turn.get() != 0 {
            self.evacuation.borrow_mut().spare(page);
        }
        if self.set_mark(page, stored, self.marking.get()) {
            self.gray.borrow_mut().push(stored);
        }
    }

    /// Whether minor collections keep all that `object` refers to without scanning it. No object is *clean* in this way
    /// during a major collection or a compaction, which must see each reference where it lies.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap.
    #[inline]
    pub unsafe fn is_clean(&self, object: Slot) -> bool {
        // SAFETY: the caller promises a live slot.
        (unsafe { object.is_watched() }) && !self.marking.get() && !self.is_compacting()
    }

    /// Spares an object its scan by the next minor collection. It is watched from now on, and may still die young.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap, and refer only to what a [clean](Self::is_clean) object does now.
    #[inline]
    pub unsafe fn declare_clean(&self, object: Slot) {
        // SAFETY: the caller promises a live slot.
        unsafe { object.set_header(object.header() | WATCHED) }
    }

    /// How many objects are marked and wait to be scanned.
    #[inline]
    pub fn shaded(&self) -> usize {
        self.gray.borrow().len()
    }

    /// Notes that `object` now owns `bytes` more outside the heap, so that it is released when it dies.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap, fit to be given to its [`Release`] function from now on, on any
    /// thread that the heap is sent to.
    #[inline]
    pub unsafe fn add_outside(&self, object: Slot, bytes: usize) {
        // SAFETY: the caller promises a live slot.
        let page = unsafe { Page::of(object) };
        page.outside.set(page.index_of(object));
        self.add_unowned(bytes);
    }

    /// Counts `bytes` outside the heap that belong to no one object, but that a collection may let the client free.
    #[inline]
    pub fn add_unowned(&self, bytes: usize) {
        self.counters.outside_bytes.update(|total| total + bytes);
        self.charge_outside(bytes);
    }

    /// Notes that `bytes` outside the heap have been freed, other than by the [`Release`] function.
    #[inline]
    pub fn subtract_outside(&self, bytes: usize) {
        self.counters.outside_bytes.update(|total| total.saturating_sub(bytes));
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for page in &self.pages.get_mut().all {
            for index in page.outside.ones() {
                // SAFETY: `add_outside` set this bit, and sweeping clears it when it releases the object.
                unsafe { (self.release)(page.slot(index)) };
            }
        }
    }
}

impl fmt::Debug for Heap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Heap").field(&self.stats()).finish()
    }
}

//! Marking: an explicit stack of objects that have been reached and not yet scanned.
//!
//! A minor collection marks straight into `live`, where old objects already have their bit. A major one marks into
//! `marked`, so that allocation can go on reading `live` between its steps.

use crate::collect::Model;
use crate::heap::Heap;
use crate::page::Page;
use crate::slot::{Slot, WATCHED};

/// How many objects are being fetched from memory while one is scanned.
const LOOKAHEAD: usize = 8;

#[inline(always)]
fn prefetch(_object: Slot) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_object.word(0).cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}

/// What a [`Model`] reports references to.
#[derive(Debug)]
pub struct Marker<'h> {
    heap: &'h Heap,
    gray: Vec<Slot>,
    major: bool,
    /// Bytes left to scan in this step.
    budget: isize,
}

impl Heap {
    /// Sets the mark of `object`, and returns whether it had none.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap.
    #[inline]
    pub(crate) unsafe fn set_mark(&self, object: Slot, major: bool) -> bool {
        // SAFETY: the caller promises a live slot.
        let page = unsafe { Page::of(object) };
        let (marks, index) = (if major { &page.marked } else { &page.live }, page.index_of(object));
        if marks.get(index) {
            return false;
        }
        marks.set(index);
        self.counters.count_marked(page.slot_size(), major);
        true
    }
}

impl<'h> Marker<'h> {
    pub(crate) fn new(heap: &'h Heap, budget: isize) -> Self {
        Marker { heap, gray: heap.gray.take(), major: heap.marking.get(), budget }
    }

    /// Whether this collection frees old objects too.
    #[inline]
    pub fn is_major(&self) -> bool {
        self.major
    }

    /// Keeps `object`, and has it scanned if it has not been.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap.
    #[inline]
    pub unsafe fn mark(&mut self, object: Slot) {
        // SAFETY: the caller's promise is the one that `set_mark` needs.
        if unsafe { self.heap.set_mark(object, self.major) } {
            self.gray.push(object);
        }
    }

    /// Whether `object` survives, as far as marking has come.
    ///
    /// # Safety
    /// `object` must have been a live slot of this heap when this collection began, or allocated since.
    #[inline]
    pub unsafe fn is_marked(&self, object: Slot) -> bool {
        // SAFETY: no page is freed while a marker exists.
        let page = unsafe { Page::of(object) };
        if self.major { &page.marked } else { &page.live }.get(page.index_of(object))
    }

    /// Has a marked object scanned once more. A model scans a huge object in pieces this way.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap that is [marked](Self::is_marked).
    pub unsafe fn scan_again(&mut self, object: Slot) {
        self.gray.push(object);
    }

    /// Counts `bytes` scanned outside the heap toward the length of this step.
    #[inline]
    pub fn spend(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub_unsigned(bytes);
    }

    pub(crate) fn lift_budget(&mut self) {
        self.budget = isize::MAX;
    }

    /// Queues the objects that the barrier remembered. An unmarked one is scanned if and when it is reached.
    pub(crate) fn queue_remembered(&mut self) {
        for object in self.heap.remembered.borrow_mut().drain(..) {
            // SAFETY: the list is emptied by every collection, so nothing in it has been freed.
            if unsafe { self.is_marked(object) } {
                self.gray.push(object);
            }
        }
    }

    /// Scans until the stack or the budget runs out, and returns whether the stack did.
    pub(crate) fn drain(&mut self, model: &impl Model) -> bool {
        // Objects wait their turn in a ring, which gives their memory time to arrive.
        let (mut ring, mut waiting, mut turn) = ([None; LOOKAHEAD], 0, 0);
        while self.budget > 0 && (waiting > 0 || !self.gray.is_empty()) {
            let incoming = self.gray.pop().inspect(|&object| prefetch(object));
            let due = std::mem::replace(&mut ring[turn % LOOKAHEAD], incoming);
            (waiting, turn) = (waiting + usize::from(incoming.is_some()) - usize::from(due.is_some()), turn + 1);
            let Some(object) = due else { continue };
            // SAFETY: only live slots are pushed, and nothing is freed or moved while the stack holds any.
            unsafe {
                if !object.is_watched() {
                    object.set_header(object.header() | WATCHED);
                }
                self.budget -= object.size() as isize;
                model.scan(object, self);
            }
        }
        self.gray.extend(ring.into_iter().flatten());
        self.gray.is_empty()
    }
}

impl Drop for Marker<'_> {
    fn drop(&mut self) {
        self.heap.gray.replace(std::mem::take(&mut self.gray));
    }
}

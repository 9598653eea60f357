//! Marking: an explicit stack of objects that have been reached and not yet scanned.
//!
//! A major collection looks at a reference's mark only once the page's header has been fetched. That costs a little
//! where objects lie in order, and halves the time where they are scattered.
//!
//! A minor collection marks straight into `live`, where old objects already have their bit. A major one marks into
//! `marked`, so that allocation can go on reading `live` between its steps.

use crate::collect::Model;
use crate::evacuate::Referrer;
use crate::heap::Heap;
use crate::page::Page;
use crate::size_class::MAX_SLOT_SIZE;
use crate::slot::{Slot, WATCHED};

/// How many objects are being fetched from memory while one is scanned.
const LOOKAHEAD: usize = 8;
/// How many references may wait for their marks to be looked at. Unlike gray objects, they can repeat.
const MOST_DEFERRED: usize = 8192;
/// What reaching an object counts for in a step, in bytes scanned. Its size matters little.
const OBJECT_COST: isize = 40;
/// A major collection asks one object in this many what it wastes. A prime, so as not to fall in step with a program.
const WASTE_SAMPLE: usize = 17;

/// Asks for the two cache lines from `start`.
#[inline(always)]
fn prefetch(_start: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, and every x86-64 processor has it.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch(_start.cast(), _MM_HINT_T0);
        _mm_prefetch(_start.wrapping_add(64).cast(), _MM_HINT_T0);
    }
}

/// An object whose memory is being fetched.
#[derive(Clone, Copy)]
struct Fetched {
    object: Slot,
    /// If not, it is scanned only if it turns out to have no mark yet.
    is_gray: bool,
}

/// What a [`Model`] reports references to.
#[derive(Debug)]
pub struct Marker<'h> {
    heap: &'h Heap,
    gray: Vec<Slot>,
    /// References whose marks have yet to be looked at, which waits until their pages' headers have been fetched.
    reached: Vec<Slot>,
    /// Whether references go there. That pays only for old objects, and would lose track of their referrers.
    defers: bool,
    major: bool,
    /// Bytes left to scan in this step.
    budget: isize,
    /// What holds the references that are being marked, unless they are roots.
    scanning: Option<Slot>,
    part: u32,
}

impl Heap {
    /// Sets the mark of `object`, which lies in `page`, and returns whether it had none.
    #[inline]
    pub(crate) fn set_mark(&self, page: Page, object: Slot, major: bool) -> bool {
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
        let (gray, major) = (heap.gray.take(), heap.marking.get());
        Marker { heap, gray, reached: Vec::new(), defers: false, major, budget, scanning: None, part: 0 }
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
        if self.defers && self.reached.len() < MOST_DEFERRED {
            return self.reached.push(object);
        }
        // SAFETY: the caller promises a live slot.
        let page = unsafe { Page::of(object) };
        if page.turn.get() != 0 {
            self.note_reference_into(page);
        }
        if self.heap.set_mark(page, object, self.major) {
            self.gray.push(object);
        }
    }

    #[inline(never)]
    fn note_reference_into(&self, page: Page) {
        if let Some(object) = self.scanning {
            // SAFETY: it is being scanned, so it is live.
            let home = unsafe { Page::of(object) }.turn.get();
            self.heap.evacuation.borrow_mut().note(page, Referrer { object, part: self.part, home });
        }
    }

    /// Says in which part of the scanned object the next references lie, so that a [step](Heap::compact_step) need
    /// [update](crate::Movable::update_parts) only that. The model numbers the parts. A scan starts in part zero,
    /// which stands for the whole.
    #[inline]
    pub fn enter_part(&mut self, part: u32) {
        self.part = part;
    }

    /// Keeps the running compaction in steps from moving `object`, as suits one that is too large to update in a step.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap.
    pub unsafe fn keep_in_place(&self, object: Slot) {
        // SAFETY: the caller promises a live slot.
        self.heap.evacuation.borrow_mut().spare(unsafe { Page::of(object) });
    }

    /// Whether `object` survives, as far as marking has come. During a scan that may lag behind [`mark`](Self::mark).
    ///
    /// # Safety
    /// `object` must have been a live slot of this heap when this collection began, or allocated since.
    #[inline]
    pub unsafe fn is_marked(&self, object: Slot) -> bool {
        // SAFETY: no page is freed while a marker exists.
        let page = unsafe { Page::of(object) };
        if self.major { &page.marked } else { &page.live }.get(page.index_of(object))
    }

    /// Has a major collection scan a marked object once more. A model scans a huge object in pieces this way.
    ///
    /// # Safety
    /// `object` must be a live slot of this heap that is [marked](Self::is_marked).
    pub unsafe fn scan_again(&mut self, object: Slot) {
        self.gray.push(object);
    }

    /// Counts `bytes` of scanned references toward the length of this step. What is spent on roots makes minor
    /// collections rarer.
    #[inline]
    pub fn spend(&mut self, bytes: usize) {
        self.budget = self.budget.saturating_sub_unsigned(bytes);
    }

    pub(crate) fn lift_budget(&mut self) {
        self.budget = isize::MAX;
    }

    pub(crate) fn spent_since_lift(&self) -> usize {
        isize::MAX.abs_diff(self.budget)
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
        self.defers = self.major && !self.heap.is_compacting();
        let skips_clean = !self.major && !self.heap.is_compacting();
        // Objects wait their turn in a ring, which gives their memory time to arrive.
        let (mut ring, mut waiting, mut turn) = ([None; LOOKAHEAD], 0, 0);
        let mut until_sample = WASTE_SAMPLE;
        while self.budget > 0 && (waiting > 0 || !self.reached.is_empty() || !self.gray.is_empty()) {
            let incoming = self.fetch_next();
            let due = std::mem::replace(&mut ring[turn % LOOKAHEAD], incoming);
            (waiting, turn) = (waiting + usize::from(incoming.is_some()) - usize::from(due.is_some()), turn + 1);
            let Some(Fetched { object, .. }) = due.filter(|&due| self.make_gray(due)) else { continue };
            // SAFETY: only live slots are pushed, and nothing is freed or moved while the stacks hold any.
            unsafe {
                if !object.is_watched() {
                    object.set_header(object.header() | WATCHED);
                } else if skips_clean {
                    continue;
                }
                self.budget -= OBJECT_COST;
                until_sample -= usize::from(self.major);
                if until_sample == 0 {
                    until_sample = WASTE_SAMPLE;
                    add_waste(Page::of(object), model.waste(object));
                }
                (self.scanning, self.part) = (Some(object), 0);
                model.scan(object, self);
            }
        }
        (self.scanning, self.defers) = (None, false);
        let reached = std::mem::take(&mut self.reached).into_iter().map(|object| Fetched { object, is_gray: false });
        for left in reached.chain(ring.into_iter().flatten()) {
            if self.make_gray(left) {
                self.gray.push(left.object);
            }
        }
        self.gray.is_empty()
    }

    #[inline(always)]
    fn fetch_next(&mut self) -> Option<Fetched> {
        let next = match self.reached.pop() {
            Some(object) => {
                // SAFETY: only live slots are pushed.
                prefetch(unsafe { Page::of(object) }.memory().as_ptr());
                Fetched { object, is_gray: false }
            }
            None => Fetched { object: self.gray.pop()?, is_gray: true },
        };
        prefetch(next.object.word(0).cast());
        Some(next)
    }

    /// Marks an object that has only been reached, and returns whether it is to be scanned.
    #[inline(always)]
    fn make_gray(&self, Fetched { object, is_gray }: Fetched) -> bool {
        // SAFETY: only live slots are pushed.
        is_gray || self.heap.set_mark(unsafe { Page::of(object) }, object, self.major)
    }
}

/// Counts a sample for the objects that it stands for. One with much to give up is taken to be an exception.
fn add_waste(page: Page, bytes: usize) {
    let estimate = bytes.min(MAX_SLOT_SIZE) * WASTE_SAMPLE;
    page.waste.update(|waste| waste.saturating_add(estimate as u32));
}

impl Drop for Marker<'_> {
    fn drop(&mut self) {
        self.heap.gray.replace(std::mem::take(&mut self.gray));
    }
}

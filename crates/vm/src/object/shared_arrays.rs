//! Long arrays share their elements with their slices and copies, until one of them is written.
//!
//! The first to share hands its buffer to a *store*: a hidden array that never changes. Each that shares then refers
//! to the store alone, so a collection scans the elements once, however many arrays have them.

use std::ops::Range;

use super::array::{Array, Spill, buffer_layout, copy_values};
use super::header::{Header, Kind};
use super::objects::Objects;
use crate::value::{ARRAY, Raw, Value};

/// A shorter slice is quicker to copy.
const SHORTEST_SHARED: usize = 128;
/// Sharing makes the source's next write copy all of it, so only a slice of at least this fraction of it starts that.
const STARTING_FRACTION: usize = 4;
/// A slice keeps its whole store alive, so it is copied unless it is this fraction of that, or slow to copy.
const SHARED_FRACTION: usize = 16;
const SLOW_TO_COPY: usize = 1024;
/// What is stored in a clean copy is kept even if the copy dies young, so only one of half a nursery is made so.
const SHORTEST_CLEAN: usize = 32 << 10;

impl Array<'_> {
    #[inline(always)]
    pub(crate) fn shares(self) -> bool {
        self.0.header().has(Header::SHARES)
    }

    /// What a collection follows: the elements, or the store that has them.
    #[inline(always)]
    pub(crate) fn references<'b>(self) -> &'b mut [Raw] {
        if !self.shares() {
            return self.elements();
        }
        // SAFETY: an array that shares has spilled, and its store follows its buffer.
        unsafe { std::slice::from_raw_parts_mut(self.first_place(), 1) }
    }

    #[inline]
    pub(super) fn store(self) -> Option<Array<'static>> {
        self.shares().then(|| self.references()[0].as_array())?
    }

    /// The store that a slice of `len` elements would share, if any.
    #[inline]
    pub(crate) fn store_for(self, len: usize) -> Option<Array<'static>> {
        let store = self.store()?;
        (len >= (store.count() / SHARED_FRACTION).clamp(SHORTEST_SHARED, SLOW_TO_COPY)).then_some(store)
    }

    /// Hands the buffer to a store, if a slice of `len` elements is worth that. No element moves.
    #[inline]
    pub(crate) fn prepare_to_share(self, objects: &Objects, len: usize) {
        let is_worth_it = len >= SHORTEST_SHARED.max(self.count() / STARTING_FRACTION);
        if is_worth_it && self.buffer().is_some() && !self.shares() {
            self.hand_to_store(objects);
        }
    }

    #[inline(never)]
    fn hand_to_store(self, objects: &Objects) {
        let header = Header::internal(Kind::Array).with(Header::SPILLED | Header::IS_STORE, true);
        let store = Array::wrap(objects.allocate_slot(objects.heap.size_classes().smallest(), header));
        // SAFETY: the buffer passes to the store, which has nothing else, and this array's body is then overwritten.
        unsafe {
            if objects.is_clean(self.0) {
                objects.heap.declare_clean(store.0.0);
            }
            store.0.body::<*mut Spill>().write(self.0.body::<*mut Spill>().read());
            objects.add_outside(store.0, 0);
            store.buffer().into_iter().for_each(|buffer| buffer.unscanned = 0);
            self.attach(objects, store, store.as_slice());
        }
    }

    /// A plain Array of the elements in `range`.
    #[inline]
    pub(crate) fn part(self, objects: &Objects, range: Range<usize>) -> Array<'static> {
        let items = &self.as_slice()[range];
        let Some(store) = self.store_for(items.len()) else { return objects.array(items) };
        let slot = objects.allocate_slot(objects.heap.size_classes().smallest(), Header::new(Kind::Array, ARRAY));
        // SAFETY: the array is new, and the elements of one that shares are its store's.
        unsafe { Array::wrap(slot).attach(objects, store, items) };
        Array::wrap(slot)
    }

    /// Gives up its own elements to share those of `other`, and returns whether that has a store for them.
    pub(crate) fn try_share(self, objects: &Objects, other: Array<'_>) -> bool {
        let Some(store) = other.store_for(other.count()) else { return false };
        let items = other.as_slice();
        // SAFETY: the body is overwritten at once, and the elements of an array that shares are its store's.
        unsafe {
            objects.heap.subtract_outside(self.release());
            self.attach(objects, store, items);
        }
        true
    }

    /// As `replace_range`, for an array that shares. It goes on sharing if it only loses one of its ends.
    #[inline(never)]
    pub(super) fn replace_shared_range(self, objects: &Objects, range: Range<usize>, values: &[Value<'_>]) {
        let (items, Some(buffer)) = (self.as_slice(), self.buffer()) else { return };
        let (before, after) = (&items[..range.start], &items[range.end..]);
        let kept = if before.is_empty() { after } else { before };
        let new_len = before.len() + values.len() + after.len();
        if new_len == kept.len() && self.store_for(new_len).is_some() {
            (buffer.start, buffer.len) = (kept.as_ptr().cast_mut(), new_len);
            return;
        }
        buffer.len = before.len();
        self.move_to_buffer(objects, 0, new_len);
        // SAFETY: there is room for both. Nothing has collected, so the store still has `after`, and the barrier that
        // `move_to_buffer` has run covers all of the store's elements.
        unsafe {
            let gap = self.first_place().add(before.len());
            copy_values(values.as_ptr().cast(), gap, values.len());
            copy_values(after.as_ptr(), gap.add(values.len()), after.len());
            self.set_len(new_len);
        }
        values.iter().for_each(|&value| objects.barrier(self.0, value));
    }

    /// The barrier for an array that has just taken its elements out of `store`. A program that keeps changing and
    /// slicing a long array would otherwise have each copy scanned, though all of it is old.
    pub(super) fn note_copied_from(self, objects: &Objects, store: Array<'_>) {
        let is_worth_it = self.room() >= SHORTEST_CLEAN && !self.0.header().has(Header::HAS_SIDE_IVARS);
        if is_worth_it && objects.is_clean(store.0) {
            // SAFETY: it refers only to some of the store's elements. Minor collections keep classes in another way.
            unsafe { objects.heap.declare_clean(self.0.0) }
        } else {
            objects.touch(self.0);
        }
    }

    /// # Safety
    /// The array must own no buffer, and `items` must be among the elements of `store`.
    unsafe fn attach(self, objects: &Objects, store: Array<'_>, items: &[Raw]) {
        let (layout, start, end) = (buffer_layout(1), items.as_ptr().cast_mut(), std::ptr::null_mut());
        // SAFETY: the allocation holds the buffer and one value.
        unsafe {
            let buffer: *mut Spill = std::alloc::alloc(layout).cast();
            if buffer.is_null() {
                std::alloc::handle_alloc_error(layout);
            }
            buffer.write(Spill { start, len: items.len(), end, unscanned: 0 });
            buffer.add(1).cast::<Raw>().write(store.value().raw());
            self.0.body::<*mut Spill>().write(buffer);
        }
        self.0.update_header(|header| header.with(Header::SPILLED | Header::SHARES, true));
        objects.add_outside(self.0, layout.size());
        // The barrier would take it for a long array, and keep the store even if this dies young.
        objects.touch(self.0);
    }
}

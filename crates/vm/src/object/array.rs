//! Arrays: elements in the slot while they fit, and then in a buffer with room at both ends.

use std::mem::offset_of;
use std::{alloc, ops};

use inlay_heap::Fit;

use super::header::{Header, Kind};
use super::objects::{Objects, UNCHECKED_BYTES};
use super::reference::{Obj, view};
use crate::value::{ARRAY, BASIC_OBJECT, Raw, Value};

view!(
    /// An Array.
    Array, Array, as_array
);

/// From this length on, the barrier keeps the stored value instead of having the whole array scanned again.
const LARGE: usize = 256;
/// A buffer with room for this many more than twice its elements is cut down. Compaction leaves one so large alone.
const MUCH_SLACK: usize = 1 << 16;
/// No array may be longer.
pub(crate) const MAX_LEN: usize = isize::MAX as usize / 32;

/// A spilled array's memory. Its elements follow, or else the store that has them: see `shared_arrays`.
#[repr(C)]
pub(crate) struct Spill {
    pub(super) start: *mut Raw,
    pub(super) len: usize,
    /// The end of the room for elements. It is null while they are shared, so that no push finds room.
    pub(super) end: *mut Raw,
    /// How many elements, from the first, a collection that is scanning this array in pieces has yet to reach.
    pub unscanned: usize,
}

impl Spill {
    pub const START: usize = offset_of!(Spill, start);
    pub const LEN: usize = offset_of!(Spill, len);
    pub const END: usize = offset_of!(Spill, end);
}

/// The header of an array of `len` elements in a slot of `slot_size` bytes.
#[inline(always)]
pub(crate) fn embedded_array_header(len: usize, slot_size: usize) -> Header {
    Header::new(Kind::Array, ARRAY).with_detail(detail(len, slot_size / 8 - 1))
}

pub(super) fn buffer_layout(capacity: usize) -> alloc::Layout {
    let size = capacity.saturating_mul(8).saturating_add(size_of::<Spill>());
    alloc::Layout::from_size_align(size, 8).expect("lengths are checked against `MAX_LEN`")
}

/// An embedded array's `detail` is its length, then its capacity, a byte each.
#[inline(always)]
fn detail(len: usize, capacity: usize) -> u32 {
    (len | capacity << 8) as u32
}

impl Objects {
    #[inline]
    pub(crate) fn array_with_capacity(&self, capacity: usize) -> Array<'static> {
        let classes = self.heap.size_classes();
        let fitting = classes.fitting(capacity.saturating_mul(8).saturating_add(8));
        let class = fitting.unwrap_or(classes.smallest());
        let header = embedded_array_header(0, classes.size_of(class));
        let array = Array::wrap(self.allocate_slot(class, header));
        if fitting.is_none() {
            array.move_to_buffer(self, 0, capacity);
        }
        array
    }

    #[inline]
    pub(crate) fn array(&self, items: &[Value<'_>]) -> Array<'static> {
        let array = self.array_with_capacity(items.len());
        // SAFETY: the array is new and has room.
        unsafe {
            copy_values(items.as_ptr().cast(), array.start(), items.len());
            array.set_len(items.len());
        }
        array
    }

    /// An array for the VM's own use, which no script can come by.
    pub(crate) fn hidden_array(&self, items: &[Value<'_>]) -> Array<'static> {
        let array = self.array(items);
        array.0.update_header(|header| header.with_class(BASIC_OBJECT));
        array
    }
}

/// Copies values, first to last. Most lists are a few values long, and for those a call to `memmove` is the main cost.
///
/// # Safety
/// Both ranges must be valid, and `to` must not lie inside the source past its start.
#[inline(always)]
pub(crate) unsafe fn copy_values(from: *const Raw, to: *mut Raw, count: usize) {
    // SAFETY: the caller's promise.
    unsafe {
        if count > 4 {
            return from.copy_to(to, count);
        }
        for index in 0..4 {
            if index >= count {
                break;
            }
            to.add(index).write(from.add(index).read());
        }
    }
}

impl<'a> Array<'a> {
    #[inline(always)]
    pub(crate) fn buffer<'b>(self) -> Option<&'b mut Spill> {
        // SAFETY: a spilled array's body points to its buffer, and callers hold the result only briefly.
        self.0.header().is_spilled().then(|| unsafe { &mut *self.0.body::<*mut Spill>().read() })
    }

    #[inline(always)]
    fn start(self) -> *mut Raw {
        self.buffer().map_or(self.0.body(), |buffer| buffer.start)
    }

    #[inline(always)]
    pub(crate) fn count(self) -> usize {
        self.buffer().map_or(self.0.header().detail() as u8 as usize, |buffer| buffer.len)
    }

    /// Its buffer, unless it has none or shares another's.
    #[inline(always)]
    fn own_buffer<'b>(self) -> Option<&'b mut Spill> {
        self.buffer().filter(|_| !self.shares())
    }

    /// Free elements before the first.
    #[inline]
    pub(crate) fn headroom(self) -> usize {
        // SAFETY: a spilled array's `start` lies among the elements that follow its buffer.
        self.own_buffer().map_or(0, |buffer| unsafe { buffer.start.offset_from_unsigned(self.first_place()) })
    }

    /// # Safety
    /// The array must have spilled.
    #[inline]
    pub(super) unsafe fn first_place(self) -> *mut Raw {
        // SAFETY: the elements follow the buffer in one allocation.
        unsafe { self.0.body::<*mut Spill>().read().add(1).cast() }
    }

    /// How long the array can become at its end without moving.
    #[inline(always)]
    pub(crate) fn room(self) -> usize {
        match self.buffer() {
            Some(buffer) if self.shares() => buffer.len,
            Some(buffer) => (buffer.end.addr() - buffer.start.addr()) / 8,
            None => self.0.header().detail() as usize >> 8,
        }
    }

    /// How many values its allocation has room for, if it has spilled.
    fn capacity_of_buffer(self) -> Option<usize> {
        self.buffer().map(|_| if self.shares() { 1 } else { self.headroom() + self.room() })
    }

    /// # Safety
    /// `len` elements must fit, and be initialised.
    #[inline(always)]
    pub(crate) unsafe fn set_len(self, len: usize) {
        match self.buffer() {
            Some(buffer) => buffer.len = len,
            None => self.0.update_header(|header| header.with_detail(header.detail() & !0xFF | len as u32)),
        }
    }

    /// The elements of an array that shares none, until it changes size or a safepoint is passed. A store needs the
    /// barrier.
    #[inline(always)]
    pub(crate) fn elements<'b>(self) -> &'b mut [Raw] {
        debug_assert!(!self.shares());
        // SAFETY: `count` elements from `start` are initialised, and callers hold the result only briefly.
        unsafe { std::slice::from_raw_parts_mut(self.start(), self.count()) }
    }

    /// The elements to read, until the array changes or a safepoint is passed.
    #[inline(always)]
    pub(crate) fn as_slice<'b>(self) -> &'b [Raw] {
        // SAFETY: as in `elements`.
        unsafe { std::slice::from_raw_parts(self.start(), self.count()) }
    }

    /// The element at `index`, counted from the end if it is negative, or `nil`.
    #[inline(always)]
    pub(crate) fn at(self, index: i64) -> Raw {
        let items = self.as_slice();
        match items.get(index as usize) {
            Some(&item) => item,
            None if index < 0 => items.get((index + items.len() as i64) as usize).copied().unwrap_or(Raw::NIL),
            None => Raw::NIL,
        }
    }

    pub(crate) fn is_large(self) -> bool {
        self.count() >= LARGE
    }

    /// Appends as many of `items` as there is room for, without the barrier. They must not change the array.
    #[inline]
    pub(crate) fn fill_room<'v>(self, items: impl Iterator<Item = Value<'v>>) {
        let (start, room) = (self.start(), self.room());
        let len = items.fold(self.count(), |len, item| {
            if len == room {
                return len;
            }
            // SAFETY: that place is inside the array's room.
            unsafe { start.add(len).write(item.raw()) };
            len + 1
        });
        // SAFETY: that many elements have been written.
        unsafe { self.set_len(len) };
    }

    /// Pushes, whether or not the array is frozen, unless that takes memory which must be asked for.
    #[inline(always)]
    #[must_use]
    pub(crate) fn try_append(self, objects: &Objects, value: Value<'_>) -> bool {
        let len = self.count();
        if len == self.room() && !self.try_grow(objects, len + 1) {
            return false;
        }
        // SAFETY: there is now room for one more.
        unsafe {
            self.start().add(len).write(value.raw());
            self.set_len(len + 1);
        }
        objects.barrier(self.0, value);
        true
    }

    /// Replaces `range` with `values`, which are not this array's own, whether or not it is frozen.
    pub(crate) fn replace_range(self, objects: &Objects, range: ops::Range<usize>, values: &[Value<'_>]) {
        let len = self.count();
        assert!(range.start <= range.end && range.end <= len, "the range is outside the array");
        let new_len = len - range.len() + values.len();
        if self.shares() {
            return self.replace_shared_range(objects, range, values);
        }
        let at_front = range.start == 0 && range.end < len && (len >= 16 || new_len < len);
        if at_front && new_len > len + self.headroom() {
            self.move_to_buffer(objects, new_len - len + len / 2, new_len + len / 2 + (self.room() - len).min(len));
        }
        // SAFETY: either the front has the headroom, or the end has been given room; the gap is then filled.
        unsafe {
            if let Some(buffer) = self.buffer().filter(|_| at_front) {
                buffer.start = buffer.start.add(range.end).sub(values.len());
            } else {
                if new_len > self.room() {
                    self.move_to_buffer(objects, 0, self.grown_capacity(new_len));
                }
                let start = self.start();
                start.add(range.end).copy_to(start.add(range.start + values.len()), len - range.end);
            }
            copy_values(values.as_ptr().cast(), self.start().add(range.start), values.len());
            self.set_len(new_len);
        }
        if range.end < len && new_len != len {
            self.0.note_rearranged();
        }
        if let Some(buffer) = self.buffer().filter(|buffer| buffer.unscanned > range.start) {
            buffer.unscanned += new_len.saturating_sub(len);
        }
        if self.0.is_watched() {
            values.iter().for_each(|&value| objects.barrier(self.0, value));
        }
        if new_len < len {
            self.give_back_slack(objects);
        }
    }

    #[inline]
    fn give_back_slack(self, objects: &Objects) {
        let (len, Some(capacity)) = (self.count(), self.capacity_of_buffer()) else { return };
        if capacity > 2 * len + MUCH_SLACK {
            self.move_to_buffer(objects, 0, (len + len / 8).max(8));
        } else if capacity > 8 * len.max(64) {
            self.move_to_buffer(objects, 0, (2 * len).max(8));
        }
    }

    #[inline]
    pub(crate) fn extend(self, objects: &Objects, values: &[Value<'_>]) {
        self.replace_range(objects, self.count()..self.count(), values);
    }

    #[inline]
    pub(crate) fn grown_capacity(self, needed: usize) -> usize {
        let len = self.count();
        // Doubling soon wastes more than the moves that it saves are worth.
        needed.max(if len < 1024 { len * 2 } else { len + len / 2 }).max(12)
    }

    #[inline(never)]
    fn try_grow(self, objects: &Objects, needed: usize) -> bool {
        let capacity = self.grown_capacity(needed);
        let is_small = capacity * 8 <= UNCHECKED_BYTES;
        if is_small {
            self.move_to_buffer(objects, 0, capacity);
        }
        is_small
    }

    /// Moves the elements to a buffer of `capacity`, leaving `headroom` before them.
    #[inline(never)]
    pub(crate) fn move_to_buffer(self, objects: &Objects, headroom: usize, capacity: usize) {
        let (len, layout) = (self.count(), buffer_layout(capacity));
        assert!(headroom + len <= capacity);
        let (old_bytes, unscanned) = (self.outside_bytes(), self.buffer().map_or(0, |buffer| buffer.unscanned));
        let store = self.store();
        let in_place = self.own_buffer().is_some() && headroom == 0 && self.headroom() == 0;
        // SAFETY: the new allocation holds the buffer and `capacity` elements. The old one is freed with the layout
        // that it was made with, once the elements have left it.
        unsafe {
            let buffer: *mut Spill = if in_place {
                let old = self.0.body::<*mut Spill>().read();
                alloc::realloc(old.cast(), buffer_layout(self.room()), layout.size()).cast()
            } else {
                alloc::alloc(layout).cast()
            };
            if buffer.is_null() {
                alloc::handle_alloc_error(layout);
            }
            let start = buffer.add(1).cast::<Raw>().add(headroom);
            if !in_place {
                copy_values(self.start(), start, len);
                self.release();
            }
            buffer.write(Spill { start, len, end: start.add(capacity - headroom), unscanned });
            self.0.body::<*mut Spill>().write(buffer);
        }
        self.0.update_header(|header| header.with(Header::SPILLED, true).with(Header::SHARES, false));
        objects.heap.subtract_outside(old_bytes);
        objects.add_outside(self.0, layout.size());
        if let Some(store) = store {
            self.note_copied_from(objects, store);
        }
    }

    pub(crate) fn outside_bytes(self) -> usize {
        self.capacity_of_buffer().map_or(0, |capacity| buffer_layout(capacity).size())
    }

    /// # Safety
    /// The array's body must be overwritten or never used again.
    pub(crate) unsafe fn release(self) -> usize {
        let bytes = self.outside_bytes();
        if let Some(capacity) = self.capacity_of_buffer() {
            // SAFETY: the buffer was allocated with this layout.
            unsafe { alloc::dealloc(self.0.body::<*mut u8>().read(), buffer_layout(capacity)) };
        }
        bytes
    }

    /// The slot that would suit the array now.
    pub(crate) fn fit(self, objects: &Objects) -> Fit {
        let classes = objects.heap.size_classes();
        match classes.fitting(8 + 8 * self.count()) {
            _ if self.0.header().has(Header::SHARES | Header::IS_STORE) => Fit::Same,
            Some(best) if self.buffer().is_some() || classes.size_of(best) != self.0.slot_size() => Fit::Refit(best),
            _ => Fit::Same,
        }
    }

    /// # Safety
    /// `to` must be a new slot of the class that `fit` asked for, with this array's header.
    pub(crate) unsafe fn refit(self, objects: &Objects, to: Obj) {
        let embedded = detail(self.count(), to.slot_size() / 8 - 1);
        to.update_header(|header| header.with(Header::SPILLED, false).with_detail(embedded));
        // SAFETY: the new slot holds the elements, and the old body is not used again.
        unsafe {
            copy_values(self.start(), to.body(), self.count());
            objects.heap.subtract_outside(self.release());
        }
    }
}

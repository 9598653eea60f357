//! The memory of a string that is too long for its slot.
//!
//! A [`Spill`] either *owns* bytes, which follow it in the same allocation, or is a view into an owner's bytes.
//! Invariant: bytes are written only through their owner, and while it has views, only past its end. No view reaches
//! there, since an owner that has views never gives up bytes at its end.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ptr::NonNull;

use crate::milestones::Milestones;

/// A character index and the byte offset at which that character starts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    pub chars: usize,
    pub bytes: usize,
}

pub(crate) struct Spill {
    pub start: NonNull<u8>,
    pub len: usize,
    /// Bytes of this record's allocation from `start` on; zero in a view.
    room: usize,
    /// The record whose bytes these are: itself in an owner.
    owner: NonNull<Spill>,
    /// Strings that use this record's bytes. It outlives its own string while views remain.
    users: Cell<usize>,
    /// The last position that was looked up, so that a walk by index is linear.
    pub cursor: Cell<Position>,
    /// The end, once it has been counted to; all zero before that.
    pub end: Cell<Position>,
    pub milestones: Cell<Option<Box<Milestones>>>,
}

fn layout(capacity: usize) -> Layout {
    let size = size_of::<Spill>().saturating_add(capacity);
    Layout::from_size_align(size, align_of::<Spill>()).expect("a string's capacity fits in memory")
}

impl Spill {
    /// An empty owner with room for `capacity` bytes.
    pub fn with_capacity(capacity: usize) -> NonNull<Spill> {
        // SAFETY: the layout is not empty, and the record is written before it is used.
        unsafe { Spill::adopt(alloc::alloc(layout(capacity)), capacity, 0) }
    }

    /// # Safety
    /// `memory` must be null, or allocated with `layout(capacity)` and hold `len` bytes after the record.
    unsafe fn adopt(memory: *mut u8, capacity: usize, len: usize) -> NonNull<Spill> {
        let Some(this) = NonNull::new(memory.cast::<Spill>()) else { alloc::handle_alloc_error(layout(capacity)) };
        let (room, users, (cursor, end, milestones)) = (capacity, Cell::new(1), Default::default());
        // SAFETY: the allocation holds the record and then the bytes.
        unsafe {
            this.write(Spill { start: this.add(1).cast(), len, room, owner: this, users, cursor, end, milestones })
        };
        this
    }

    /// A view of `len` of these bytes from `offset`, which must lie within them.
    pub fn view(&self, offset: usize, len: usize) -> NonNull<Spill> {
        assert!(offset <= self.len && len <= self.len - offset);
        let mut view = Spill::with_capacity(0);
        // SAFETY: the range was checked, the view is new, and an owner lives as long as it has users.
        unsafe {
            self.owner.as_ref().users.update(|users| users + 1);
            let view = view.as_mut();
            (view.start, view.len, view.owner) = (self.start.add(offset), len, self.owner);
        }
        view
    }

    /// Drops the first `count` bytes, and moves none.
    pub fn skip(&mut self, count: usize) {
        assert!(count <= self.len);
        // SAFETY: the new start lies within the bytes.
        self.start = unsafe { self.start.add(count) };
        self.len -= count;
        self.room = self.room.saturating_sub(count);
    }

    /// How many bytes follow this record in its allocation.
    fn capacity(&self) -> usize {
        let is_owner = self.owner == NonNull::from(self);
        if is_owner { self.start.addr().get() - self.owner.addr().get() - size_of::<Spill>() + self.room } else { 0 }
    }

    /// The capacity of the buffer that these bytes keep alive.
    pub fn owner_capacity(&self) -> usize {
        // SAFETY: an owner lives as long as it has users.
        unsafe { self.owner.as_ref().capacity() }
    }

    /// How many bytes may be written from `start`, or `None` if they are shared.
    #[inline]
    pub fn writable_capacity(&self) -> Option<usize> {
        (self.room != 0 && self.users.get() == 1).then_some(self.room)
    }

    /// How long its string can become by appending, which leaves shared bytes as they are.
    #[inline]
    pub fn room(&self) -> usize {
        self.room
    }

    /// The size of this record and the bytes that it owns.
    pub fn allocated_bytes(&self) -> usize {
        size_of::<Spill>() + self.capacity()
    }

    /// Forgets every position, and returns the number of bytes freed.
    #[inline]
    pub fn forget_positions(&self) -> usize {
        self.cursor.take();
        self.end.take();
        self.milestones.take().map_or(0, |milestones| milestones.allocated_bytes())
    }

    /// Gives an owner a new capacity, at least its length.
    ///
    /// # Safety
    /// `this` must be writable, and is dangling afterwards.
    pub unsafe fn resize(this: NonNull<Spill>, capacity: usize) -> NonNull<Spill> {
        // SAFETY: an owner was allocated with the layout of its capacity, and no view points into it.
        unsafe {
            let (old, len) = (layout(this.as_ref().capacity()), this.as_ref().len);
            if this.as_ref().start != this.add(1).cast() {
                this.as_ref().start.copy_to(this.add(1).cast(), len);
            }
            Spill::adopt(alloc::realloc(this.as_ptr().cast(), old, layout(capacity).size()), capacity, len)
        }
    }

    /// Ends one string's use of `this`, and returns the number of bytes freed.
    ///
    /// # Safety
    /// `this` must be in use by the caller, and is dangling afterwards.
    pub unsafe fn release(this: NonNull<Spill>) -> usize {
        // SAFETY: each record is freed once, with its own layout: a view by its string, an owner by its last user.
        unsafe {
            let free = |record: NonNull<Spill>| {
                let layout = layout(record.as_ref().capacity());
                alloc::dealloc(record.as_ptr().cast(), layout);
                layout.size()
            };
            let owner = this.as_ref().owner;
            let own_bytes = this.as_ref().forget_positions() + if owner == this { 0 } else { free(this) };
            owner.as_ref().users.update(|users| users - 1);
            own_bytes + if owner.as_ref().users.get() == 0 { free(owner) } else { 0 }
        }
    }
}

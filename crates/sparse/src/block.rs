//! A table's one allocation: the values, a header and then the keys, with a fixed number of slots.
//!
//! Invariant: the header and keys are always initialised, and so is the value in every occupied slot.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};
use std::slice;

use crate::compare::{self, MAX_LANES};
use crate::hashed::Hashed;
use crate::sizing;

#[repr(C)]
struct Header {
    len: u32,
    /// Up to `MAX_LANES` in a flat block, and more in a hashed one.
    slots: u32,
}

enum Keys<'a> {
    /// The first `len` are occupied.
    Flat(&'a [u32]),
    Hashed(&'a Hashed),
}

enum KeysMut<'a> {
    Flat(&'a mut [u32]),
    Hashed(&'a mut Hashed),
}

pub struct Block<V: Copy> {
    header: NonNull<Header>,
    values: PhantomData<V>,
}

// SAFETY: a block owns its allocation, as a `Vec<V>` does.
unsafe impl<V: Copy + Send> Send for Block<V> {}
// SAFETY: nothing is changed through a shared reference.
unsafe impl<V: Copy + Sync> Sync for Block<V> {}

impl<V: Copy> Block<V> {
    /// An empty block with room for at least `entries`.
    pub fn with_capacity(entries: usize) -> Self {
        const { assert!(size_of::<V>() <= size_of::<u64>(), "a value must fit in a word") };
        let slots = sizing::slots_for(entries);
        // The second bound keeps the size in bytes from overflowing on 32-bit targets.
        assert!(u32::try_from(slots).is_ok() && slots <= usize::MAX / 32, "capacity overflow");
        let layout = Self::layout(slots);
        // SAFETY: the layout includes the header, so its size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) };
        let start = NonNull::new(start).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // SAFETY: the layout has room for a header at this offset, suitably aligned.
        let header = unsafe { start.add(Self::header_offset(slots)).cast::<Header>() };
        // SAFETY: as above.
        unsafe { header.write(Header { len: 0, slots: slots as u32 }) };
        let mut block = Self { header, values: PhantomData };
        if let (KeysMut::Hashed(keys), _) = block.parts_mut() {
            keys.reset();
        }
        block
    }

    /// A multiple of the alignments of both the header and a value.
    fn header_offset(slots: usize) -> usize {
        (slots * size_of::<V>()).next_multiple_of(align_of::<Header>())
    }

    fn layout(slots: usize) -> Layout {
        let words = if slots <= MAX_LANES { slots } else { Hashed::WORDS + slots };
        let size = Self::header_offset(slots) + size_of::<Header>() + words * size_of::<u32>();
        Layout::from_size_align(size, align_of::<Header>().max(align_of::<V>())).expect("capacity overflow")
    }

    #[inline(always)]
    fn header(&self) -> &Header {
        // SAFETY: `with_capacity` wrote the header, and `self` owns it.
        unsafe { self.header.as_ref() }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.header().len as usize
    }

    fn set_len(&mut self, len: usize) {
        // SAFETY: `with_capacity` wrote the header, and `self` is borrowed exclusively.
        unsafe { self.header.as_mut().len = len as u32 };
    }

    #[inline(always)]
    fn slots(&self) -> usize {
        self.header().slots as usize
    }

    /// The number of entries at which the block counts as full.
    pub fn capacity(&self) -> usize {
        sizing::capacity_of(self.slots())
    }

    pub fn allocated_bytes(&self) -> usize {
        Self::layout(self.slots()).size()
    }

    /// The words after the header, with the number of slots as their length.
    #[inline(always)]
    fn raw_keys(&self) -> *mut [u32] {
        ptr::slice_from_raw_parts_mut(self.header.as_ptr().wrapping_add(1).cast(), self.slots())
    }

    #[inline(always)]
    fn keys(&self) -> Keys<'_> {
        let keys = self.raw_keys();
        // SAFETY: `layout` leaves room for either kind of keys after the header, whose alignment they share. They
        // began as zeroes, which is valid for both.
        unsafe { if keys.len() <= MAX_LANES { Keys::Flat(&*keys) } else { Keys::Hashed(&*(keys as *mut Hashed)) } }
    }

    #[inline(always)]
    fn values(&self) -> NonNull<V> {
        // SAFETY: `layout` leaves room for one value to a slot before the header, which is aligned for them.
        unsafe { self.header.cast::<V>().sub(self.slots()) }
    }

    #[inline]
    fn parts_mut(&mut self) -> (KeysMut<'_>, &mut [MaybeUninit<V>]) {
        let keys = self.raw_keys();
        // SAFETY: as in `keys` and `values`. The two do not overlap, and `self` is borrowed exclusively.
        unsafe {
            let values = slice::from_raw_parts_mut(self.values().as_ptr().cast(), keys.len());
            if keys.len() <= MAX_LANES {
                (KeysMut::Flat(&mut *keys), values)
            } else {
                (KeysMut::Hashed(&mut *(keys as *mut Hashed)), values)
            }
        }
    }

    #[inline(always)]
    fn find(&self, key: u32) -> Option<usize> {
        match self.keys() {
            Keys::Flat(keys) => compare::position(keys, self.len(), key),
            Keys::Hashed(keys) => keys.find(key),
        }
    }

    #[inline(always)]
    pub fn get(&self, key: u32) -> Option<V> {
        // SAFETY: `find` returns only occupied slots, which are in bounds and initialised.
        self.find(key).map(|slot| unsafe { self.values().add(slot).read() })
    }

    pub fn get_mut(&mut self, key: u32) -> Option<&mut V> {
        // SAFETY: as in `get`, and `self` is borrowed exclusively.
        self.find(key).map(|slot| unsafe { self.values().add(slot).as_mut() })
    }

    /// Adds `key`, which must be absent. Panics if the block is full.
    pub fn add(&mut self, key: u32, value: V) {
        let len = self.len();
        assert!(len < self.capacity());
        let (keys, values) = self.parts_mut();
        let slot = match keys {
            KeysMut::Flat(keys) => {
                keys[len] = key;
                len
            }
            KeysMut::Hashed(keys) => keys.add(key, values),
        };
        values[slot].write(value);
        self.set_len(len + 1);
    }

    pub fn remove(&mut self, key: u32) -> Option<V> {
        let slot = self.find(key)?;
        // SAFETY: `find` returns only occupied slots, which are in bounds and initialised.
        let value = unsafe { self.values().add(slot).read() };
        self.vacate(slot);
        Some(value)
    }

    /// Removes the entry in an occupied slot. A later entry may take its place.
    fn vacate(&mut self, slot: usize) {
        let len = self.len() - 1;
        match self.parts_mut() {
            (KeysMut::Flat(keys), values) => (keys[slot], values[slot]) = (keys[len], values[len]),
            (KeysMut::Hashed(keys), values) => keys.remove(slot, values),
        }
        self.set_len(len);
    }

    /// The first occupied slot from `from` on, with its key and value.
    #[inline]
    pub fn next_entry(&self, from: usize) -> Option<(usize, u32, V)> {
        let (slot, key) = match self.keys() {
            Keys::Flat(keys) => (from, *keys[..self.len()].get(from)?),
            Keys::Hashed(keys) => keys.next_key(from)?,
        };
        // SAFETY: the slot has a key, so it is occupied: in bounds and initialised.
        Some((slot, key, unsafe { self.values().add(slot).read() }))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u32, &mut V) -> bool) {
        let mut from = 0;
        while let Some((slot, key, mut value)) = self.next_entry(from) {
            if keep(key, &mut value) {
                self.parts_mut().1[slot].write(value);
                from = slot + 1;
            } else {
                self.vacate(slot);
                from = slot;
            }
        }
    }
}

impl<V: Copy> Drop for Block<V> {
    fn drop(&mut self) {
        let slots = self.slots();
        // SAFETY: `with_capacity` allocated there with this layout, since the number of slots never changes.
        unsafe {
            alloc::dealloc(self.header.byte_sub(Self::header_offset(slots)).as_ptr().cast(), Self::layout(slots))
        };
    }
}

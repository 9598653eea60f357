//! A table's one allocation: a header, the keys and then the values, with a fixed number of slots.
//!
//! Invariant: the header and keys are always initialised, and so is the value in every occupied slot.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;
use std::slice;

use crate::compare;
use crate::group::{self, Group, LANES};

/// How many entries a group holds on average when its table is full. The vacancies keep searches short.
const GROUP_LOAD: usize = LANES - 1;

#[repr(C)]
struct Header {
    len: u32,
    /// Up to `LANES` in a flat block; a larger multiple of `LANES` in a hashed one.
    slots: u32,
}

enum Keys<'a> {
    /// The first `len` are occupied.
    Flat(&'a [u32]),
    Hashed(&'a [Group]),
}

enum KeysMut<'a> {
    Flat(&'a mut [u32]),
    Hashed(&'a mut [Group]),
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
        let slots = match entries {
            0 | 1 => 1,
            2..=LANES => entries.next_multiple_of(2),
            _ => entries.div_ceil(GROUP_LOAD).saturating_mul(LANES),
        };
        // The second bound keeps the size in bytes from overflowing on 32-bit targets.
        assert!(u32::try_from(slots).is_ok() && slots <= usize::MAX / 32, "capacity overflow");
        let layout = Self::layout(slots);
        // SAFETY: the layout includes the header, so its size is not zero.
        let start = unsafe { alloc::alloc_zeroed(layout) };
        let header = NonNull::new(start.cast::<Header>()).unwrap_or_else(|| alloc::handle_alloc_error(layout));
        // SAFETY: the allocation starts with room for a header, suitably aligned.
        unsafe { header.write(Header { len: 0, slots: slots as u32 }) };
        Self { header, values: PhantomData }
    }

    #[inline(always)]
    fn values_offset(slots: usize) -> usize {
        let keys = if slots <= LANES { slots * size_of::<u32>() } else { slots / LANES * size_of::<Group>() };
        (size_of::<Header>() + keys).next_multiple_of(align_of::<V>())
    }

    fn layout(slots: usize) -> Layout {
        let size = Self::values_offset(slots) + slots * size_of::<V>();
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
        let slots = self.slots();
        if slots <= LANES { slots } else { slots / LANES * GROUP_LOAD }
    }

    /// The capacity to grow to when full: one step while flat, then a quarter more groups.
    pub fn next_capacity(&self) -> usize {
        self.capacity() + (self.slots() / LANES / 4 * GROUP_LOAD).max(1)
    }

    pub fn allocated_bytes(&self) -> usize {
        Self::layout(self.slots()).size()
    }

    #[inline(always)]
    fn keys(&self) -> Keys<'_> {
        let slots = self.slots();
        // SAFETY: `values_offset` leaves room for these keys or groups right after the header, whose alignment they
        // share. They began as zeroes, which is valid for both.
        unsafe {
            let start = self.header.add(1).as_ptr();
            if slots <= LANES {
                Keys::Flat(slice::from_raw_parts(start.cast(), slots))
            } else {
                Keys::Hashed(slice::from_raw_parts(start.cast(), slots / LANES))
            }
        }
    }

    fn keys_mut(&mut self) -> KeysMut<'_> {
        let slots = self.slots();
        // SAFETY: as in `keys`, and `self` is borrowed exclusively.
        unsafe {
            let start = self.header.add(1).as_ptr();
            if slots <= LANES {
                KeysMut::Flat(slice::from_raw_parts_mut(start.cast(), slots))
            } else {
                KeysMut::Hashed(slice::from_raw_parts_mut(start.cast(), slots / LANES))
            }
        }
    }

    #[inline(always)]
    fn values(&self) -> NonNull<V> {
        // SAFETY: `layout` puts the values at this offset of the allocation.
        unsafe { self.header.byte_add(Self::values_offset(self.slots())).cast() }
    }

    fn values_mut(&mut self) -> &mut [MaybeUninit<V>] {
        // SAFETY: there is room for one aligned value to a slot, and `self` is borrowed exclusively.
        unsafe { slice::from_raw_parts_mut(self.values().as_ptr().cast(), self.slots()) }
    }

    #[inline(always)]
    fn find(&self, key: u32) -> Option<usize> {
        match self.keys() {
            Keys::Flat(keys) => compare::position(keys, self.len(), key),
            Keys::Hashed(groups) => group::find(groups, key),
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
        let slot = match self.keys_mut() {
            KeysMut::Flat(keys) => {
                keys[len] = key;
                len
            }
            KeysMut::Hashed(groups) => group::add(groups, key),
        };
        self.values_mut()[slot].write(value);
        self.set_len(len + 1);
    }

    pub fn remove(&mut self, key: u32) -> Option<V> {
        let slot = self.find(key)?;
        // SAFETY: `find` returns only occupied slots, which are in bounds and initialised.
        let value = unsafe { self.values().add(slot).read() };
        self.vacate(slot);
        Some(value)
    }

    /// Removes the entry in an occupied slot. A later entry of the same group may take its place.
    fn vacate(&mut self, slot: usize) {
        let len = self.len() - 1;
        let moved = match self.keys_mut() {
            KeysMut::Flat(keys) => {
                keys[slot] = keys[len];
                len
            }
            KeysMut::Hashed(groups) => group::remove(groups, slot),
        };
        self.values_mut().copy_within(moved..=moved, slot);
        self.set_len(len);
    }

    /// The first occupied slot from `from` on, with its key and value.
    #[inline]
    pub fn next_entry(&self, from: usize) -> Option<(usize, u32, V)> {
        let (slot, key) = match self.keys() {
            Keys::Flat(keys) => (from, *keys[..self.len()].get(from)?),
            Keys::Hashed(groups) => {
                let mut slot = from;
                loop {
                    match groups.get(slot / LANES)?.keys().get(slot % LANES) {
                        Some(&key) => break (slot, key),
                        None => slot = (slot + 1).next_multiple_of(LANES),
                    }
                }
            }
        };
        // SAFETY: the slot has a key, so it is occupied: in bounds and initialised.
        Some((slot, key, unsafe { self.values().add(slot).read() }))
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u32, &mut V) -> bool) {
        let mut from = 0;
        while let Some((slot, key, mut value)) = self.next_entry(from) {
            if keep(key, &mut value) {
                self.values_mut()[slot].write(value);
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
        // SAFETY: `with_capacity` allocated with this layout, since the number of slots never changes.
        unsafe { alloc::dealloc(self.header.as_ptr().cast(), Self::layout(self.slots())) };
    }
}

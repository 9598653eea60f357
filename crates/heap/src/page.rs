//! A page: a header with three bitmaps, then slots of one size.

use std::cell::Cell;
use std::ops::{Deref, Range};
use std::ptr::NonNull;

use crate::poison;
use crate::size_class::{MIN_SLOT_SIZE, SizeClass};
use crate::slot::Slot;

/// The size and alignment of a page, in bytes. It is not the system's, and its value may change between releases.
pub const PAGE_SIZE: usize = 16 << 10;
const BITMAP_WORDS: usize = PAGE_SIZE / MIN_SLOT_SIZE / 64;
const FIRST_SLOT: usize = size_of::<PageHeader>().next_multiple_of(16);

/// One bit for each slot of a page.
#[derive(Default)]
pub(crate) struct Bitmap([Cell<u64>; BITMAP_WORDS]);

impl Bitmap {
    #[inline]
    fn word(&self, index: usize) -> &Cell<u64> {
        &self.0[index / 64 % BITMAP_WORDS]
    }

    #[inline]
    pub fn get(&self, index: usize) -> bool {
        self.word(index).get() >> (index % 64) & 1 != 0
    }

    #[inline]
    pub fn set(&self, index: usize) {
        self.word(index).update(|word| word | 1 << (index % 64));
    }

    #[inline]
    pub fn clear(&self, index: usize) {
        self.word(index).update(|word| word & !(1 << (index % 64)));
    }

    pub fn count(&self) -> usize {
        self.0.iter().map(|word| word.get().count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word.get()) == 0
    }

    /// Empties this bitmap, and returns what it held.
    pub fn take(&self) -> Bitmap {
        Bitmap(std::array::from_fn(|index| Cell::new(self.0[index].take())))
    }

    pub fn replace(&self, other: &Bitmap) {
        self.0.iter().zip(&other.0).for_each(|(to, from)| to.set(from.get()));
    }

    /// The bits that are set here and clear in `other`.
    pub fn without(&self, other: &Bitmap) -> Bitmap {
        Bitmap(std::array::from_fn(|index| Cell::new(self.0[index].get() & !other.0[index].get())))
    }

    /// The first index in `within` whose bit equals `wanted`, or the end of `within`.
    pub fn find(&self, wanted: bool, within: Range<usize>) -> usize {
        let flip = if wanted { 0 } else { u64::MAX };
        let mut index = within.start;
        while index < within.end {
            let ahead = (self.word(index).get() ^ flip) >> (index % 64);
            if ahead != 0 {
                return within.end.min(index + ahead.trailing_zeros() as usize);
            }
            index = (index / 64 + 1) * 64;
        }
        within.end
    }

    /// The indices of the set bits. Each word is read when the walk reaches it.
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(position, word)| {
            let mut bits = word.get();
            std::iter::from_fn(move || {
                let bit = (bits != 0).then(|| bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(position * 64 + bit)
            })
        })
    }
}

#[repr(C)]
pub(crate) struct PageHeader {
    slot_size: u16,
    slot_count: u16,
    /// `2^32 / slot_size`, rounded up, so that finding a slot's index needs no division.
    reciprocal: u32,
    /// Where the heap lists this page.
    pub position: Cell<u32>,
    pub class: SizeClass,
    /// Whether the running compaction has moved an object out of this page.
    pub has_forwards: Cell<bool>,
    /// Its turn to be evacuated, counted from one, or zero.
    pub turn: Cell<u16>,
    /// About how many bytes its objects would give up in slots that fit them, as the running major collection finds.
    pub waste: Cell<u32>,
    /// What the running major collection has reached, or what the running compaction must not move.
    /// It comes first, since marking then mostly finds its bit in the cache line of the fields above.
    pub marked: Bitmap,
    /// What survived the last finished collection. Allocation uses the other slots.
    pub live: Bitmap,
    /// The objects that own memory outside the heap.
    pub outside: Bitmap,
}

/// A page that is in use. Copies must not outlive its return to the pool.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Page(NonNull<PageHeader>);

impl Page {
    /// Lays out an empty page.
    ///
    /// # Safety
    /// `memory` must be `PAGE_SIZE` unused bytes, aligned to as many.
    pub unsafe fn format(memory: NonNull<u8>, class: SizeClass, slot_size: usize) -> Page {
        let header = PageHeader {
            slot_size: slot_size as u16,
            slot_count: ((PAGE_SIZE - FIRST_SLOT) / slot_size) as u16,
            reciprocal: (1u64 << 32).div_ceil(slot_size as u64) as u32,
            position: Cell::new(0),
            class,
            has_forwards: Cell::new(false),
            turn: Cell::new(0),
            waste: Cell::new(0),
            live: Bitmap::default(),
            marked: Bitmap::default(),
            outside: Bitmap::default(),
        };
        poison::permit(memory.addr().get(), FIRST_SLOT);
        // SAFETY: the caller gives memory that is large and aligned enough for the header.
        unsafe { memory.cast().write(header) };
        Page(memory.cast())
    }

    /// # Safety
    /// `slot` must lie in a page that is in use.
    #[inline]
    pub unsafe fn of(slot: Slot) -> Page {
        let header = slot.word(0).map_addr(|address| address & !(PAGE_SIZE - 1));
        // SAFETY: pages are aligned to their size, and none is mapped at address zero.
        Page(unsafe { NonNull::new_unchecked(header.cast()) })
    }

    #[inline]
    pub fn memory(self) -> NonNull<u8> {
        self.0.cast()
    }

    #[inline]
    pub fn slot_size(self) -> usize {
        self.slot_size.into()
    }

    #[inline]
    pub fn slot_count(self) -> usize {
        self.slot_count.into()
    }

    #[inline]
    pub fn index_of(self, slot: Slot) -> usize {
        let offset = slot.address() % PAGE_SIZE - FIRST_SLOT;
        ((offset as u64 * u64::from(self.reciprocal)) >> 32) as usize
    }

    /// The address of slot `index`, which may be one past the last.
    #[inline]
    pub fn address_of(self, index: usize) -> usize {
        self.0.as_ptr().expose_provenance() + FIRST_SLOT + index * self.slot_size()
    }

    #[inline]
    pub fn slot(self, index: usize) -> Slot {
        // SAFETY: the address is past the start of the page, which is not null.
        unsafe { Slot::from_address(self.address_of(index)) }
    }

    /// The first run of free slots at or after index `from`. It is empty if there is none.
    pub fn free_run(self, from: usize) -> Range<usize> {
        let start = self.live.find(false, from..self.slot_count());
        start..self.live.find(true, start..self.slot_count())
    }
}

impl Deref for Page {
    type Target = PageHeader;

    #[inline]
    fn deref(&self) -> &PageHeader {
        // SAFETY: `format` wrote the header, and it changes only through its cells while the page is in use.
        unsafe { self.0.as_ref() }
    }
}

//! The address of an object, and the header bits that the heap keeps for itself.

use std::ptr::NonNull;

use crate::page::Page;

/// Set when the collector scans an object, and cleared when the barrier remembers it.
pub const WATCHED: u64 = 1 << 32;
/// Set in the old copy of a moved object, whose second word is then the new address.
pub(crate) const FORWARDED: u64 = 1 << 33;

/// The bits of an object's first word that belong to the heap. They are clear in a new object, and a client that
/// rewrites a header must keep them.
pub const RESERVED_HEADER_BITS: u64 = WATCHED | FORWARDED;

/// The address of an object: 8-byte words, of which the first is its header.
///
/// A slot is *live* from its allocation until a collection finds it unreachable or moves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Slot(NonNull<u64>);

impl Slot {
    /// The slot at an address that [`address`](Self::address) gave.
    ///
    /// # Safety
    /// `address` must not be zero.
    #[inline]
    pub const unsafe fn from_address(address: usize) -> Slot {
        // SAFETY: the caller rules out null.
        Slot(unsafe { NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(address)) })
    }

    /// The address, a multiple of 8.
    #[inline]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    /// A pointer to word `index`, where the header is word 0.
    #[inline]
    pub fn word(self, index: usize) -> *mut u64 {
        self.0.as_ptr().wrapping_add(index)
    }

    /// The first word.
    ///
    /// # Safety
    /// The slot must be live.
    #[inline]
    pub unsafe fn header(self) -> u64 {
        // SAFETY: a live slot starts with its header.
        unsafe { self.0.read() }
    }

    /// Replaces the first word.
    ///
    /// # Safety
    /// The slot must be live, and [`RESERVED_HEADER_BITS`] must be unchanged.
    #[inline]
    pub unsafe fn set_header(self, header: u64) {
        // SAFETY: a live slot starts with its header.
        unsafe { self.0.write(header) }
    }

    /// Whether storing a reference in this object needs a barrier.
    ///
    /// # Safety
    /// The slot must be live.
    #[inline]
    pub unsafe fn is_watched(self) -> bool {
        // SAFETY: the caller's promise is the one that `header` needs.
        unsafe { self.header() & WATCHED != 0 }
    }

    /// The size of the slot in bytes, header included.
    ///
    /// # Safety
    /// The slot must be live.
    #[inline]
    pub unsafe fn size(self) -> usize {
        // SAFETY: a live slot lies in a page that is in use.
        unsafe { Page::of(self) }.slot_size()
    }
}

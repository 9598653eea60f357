//! A string's header, its creation, and its part in collection.

use std::fmt;
use std::ops::Range;
use std::ptr::NonNull;

use inlay_heap::{Fit, Heap, RESERVED_HEADER_BITS, Slot};

use crate::encoding::{Encoding, Validity};
use crate::spill::Spill;

const SPILLED: u64 = 1 << 7;
pub(crate) const LEN_SHIFT: u32 = 8;
pub(crate) const LEN: u64 = 0x3FF << LEN_SHIFT;
pub(crate) const VALIDITY_SHIFT: u32 = 18;
pub(crate) const VALIDITY: u64 = 0b11 << VALIDITY_SHIFT;
pub(crate) const ENCODING_SHIFT: u32 = 20;
pub(crate) const ENCODING: u64 = 0xFF << ENCODING_SHIFT;

/// The header bits that a string uses: whether it has spilled, its embedded length, its validity and its encoding.
pub const HEADER_BITS: u64 = SPILLED | LEN | VALIDITY | ENCODING;
const NOT_FOR_TAGS: u64 = HEADER_BITS | RESERVED_HEADER_BITS;

/// A piece no longer than this is copied, since a view would take about as much memory.
const SHORTEST_SHARED: usize = 128;
/// A piece shares a buffer only if it is at least this fraction of it.
const SHARED_FRACTION: usize = 4;

/// Access to a string in a heap, as a reference would give it.
///
/// Like a `Vec`, a string panics if its capacity overflows, and aborts if the allocator refuses it.
pub struct HeapString<'h> {
    pub(crate) heap: &'h Heap,
    slot: Slot,
}

impl<'h> HeapString<'h> {
    /// Access to the string in `slot`.
    ///
    /// # Safety
    /// `slot` must hold a string of `heap`, and stay live and unmoved while the result is used. While the string is
    /// changed through one `HeapString`, no other may be used on it, nor any bytes borrowed from one.
    #[inline]
    pub unsafe fn from_slot(heap: &'h Heap, slot: Slot) -> Self {
        HeapString { heap, slot }
    }

    /// An empty string with room for `capacity` bytes. `tag` is the client's part of the header.
    ///
    /// # Safety
    /// `tag` must have none of [`HEADER_BITS`] or of the heap's [`RESERVED_HEADER_BITS`], and the heap's release
    /// function must call [`release`](Self::release) for objects that have it. The result must not be used after a
    /// collection that frees or moves it. The same holds for every constructor.
    #[inline]
    pub unsafe fn with_capacity(heap: &'h Heap, tag: u64, encoding: Encoding, capacity: usize) -> Self {
        debug_assert!(tag & NOT_FOR_TAGS == 0);
        let validity = if encoding.is_ascii_compatible() { Validity::Ascii } else { Validity::Valid };
        HeapString::allocate(heap, tag | (validity as u64) << VALIDITY_SHIFT, encoding, capacity)
    }

    #[inline]
    fn allocate(heap: &'h Heap, tag: u64, encoding: Encoding, capacity: usize) -> Self {
        let header = tag | u64::from(encoding.0) << ENCODING_SHIFT;
        match heap.size_classes().fitting(capacity.saturating_add(8)) {
            Some(class) => HeapString { heap, slot: heap.allocate(class, header) },
            None => HeapString::spilled(heap, header, Spill::with_capacity(capacity)),
        }
    }

    /// A string of `parts` joined, in one allocation. `validity` is what the caller knows of the result.
    ///
    /// # Safety
    /// As for [`with_capacity`](Self::with_capacity).
    #[inline(always)]
    pub unsafe fn concat(
        heap: &'h Heap,
        tag: u64,
        encoding: Encoding,
        parts: &[&[u8]],
        validity: Option<Validity>,
    ) -> Self {
        // SAFETY: the caller makes the constructor's promises.
        unsafe {
            match *parts {
                [only] => HeapString::joined(heap, tag, encoding, [only], validity),
                _ => HeapString::joined(heap, tag, encoding, parts, validity),
            }
        }
    }

    /// Most strings have one part, and for an array of one this has no loops.
    ///
    /// # Safety
    /// As for [`with_capacity`](Self::with_capacity).
    #[inline]
    unsafe fn joined<'p>(
        heap: &'h Heap,
        tag: u64,
        encoding: Encoding,
        parts: impl AsRef<[&'p [u8]]>,
        validity: Option<Validity>,
    ) -> Self {
        let parts = parts.as_ref();
        debug_assert!(tag & NOT_FOR_TAGS == 0);
        let len = parts.iter().fold(0, |len: usize, part| len.saturating_add(part.len()));
        let validity = validity.map_or(0, |validity| validity as u64);
        let header = tag | validity << VALIDITY_SHIFT | u64::from(encoding.0) << ENCODING_SHIFT;
        // The slot is seldom in the cache, so it is only written, and never read back.
        let (string, mut end) = match heap.size_classes().fitting(len.saturating_add(8)) {
            Some(class) => {
                let slot = heap.allocate(class, header | (len as u64) << LEN_SHIFT);
                (HeapString { heap, slot }, slot.word(1).cast())
            }
            None => {
                let mut spill = Spill::with_capacity(len);
                // SAFETY: the spill is new, and its bytes are filled below.
                let start = unsafe {
                    spill.as_mut().len = len;
                    spill.as_ref().start.as_ptr()
                };
                (HeapString::spilled(heap, header, spill), start)
            }
        };
        for part in parts {
            // SAFETY: the parts fill the new string exactly.
            unsafe {
                copy_bytes(part, end);
                end = end.add(part.len());
            }
        }
        string
    }

    /// A new string of the bytes in `range`, which shares them if they are many.
    ///
    /// # Safety
    /// As for [`with_capacity`](Self::with_capacity).
    ///
    /// # Panics
    /// If `range` is not within the string.
    #[inline]
    pub unsafe fn substring(&self, tag: u64, range: Range<usize>) -> Self {
        debug_assert!(tag & NOT_FOR_TAGS == 0);
        let bytes = &self.bytes()[range.clone()];
        let whole = bytes.len() == self.len();
        // Once here is better than once for each copy, which takes no time otherwise.
        let known = if whole && self.would_share(bytes.len()) { Some(self.validity()) } else { self.known_validity() };
        let validity = known.filter(|&validity| whole || validity == Validity::Ascii);
        match self.spill() {
            Some(spill) if self.would_share(bytes.len()) => {
                let header = tag | self.header() & ENCODING;
                let piece = HeapString::spilled(self.heap, header, spill.view(range.start, bytes.len()));
                piece.set_validity(validity);
                piece.learn_from(self, range);
                piece
            }
            // SAFETY: the caller makes the constructor's promises.
            _ => unsafe { HeapString::concat(self.heap, tag, self.encoding(), &[bytes], validity) },
        }
    }

    /// Whether a [`substring`](Self::substring) of `len` bytes shares them.
    #[inline]
    pub fn would_share(&self, len: usize) -> bool {
        self.spill().is_some_and(|spill| len >= SHORTEST_SHARED.max(spill.owner_capacity() / SHARED_FRACTION))
    }

    #[inline(never)]
    fn spilled(heap: &'h Heap, header: u64, spill: NonNull<Spill>) -> Self {
        let mut string = HeapString { heap, slot: heap.allocate(heap.size_classes().smallest(), header) };
        string.attach(spill);
        string
    }

    /// The slot that holds the string.
    #[inline]
    pub fn slot(&self) -> Slot {
        self.slot
    }

    /// The bytes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        // SAFETY: `len` bytes from `start` are initialised, and change only through `&mut self`.
        unsafe { std::slice::from_raw_parts(self.start(), self.len()) }
    }

    /// The number of bytes.
    #[inline]
    pub fn len(&self) -> usize {
        self.spill().map_or(((self.header() & LEN) >> LEN_SHIFT) as usize, |spill| spill.len)
    }

    /// Whether there are no bytes.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the bytes are in the slot.
    #[inline]
    pub fn is_embedded(&self) -> bool {
        self.header() & SPILLED == 0
    }

    /// The memory that the string owns outside its slot. Shared bytes count for the string that first had them.
    pub fn outside_bytes(&self) -> usize {
        self.spill().map_or(0, Spill::allocated_bytes)
    }

    /// The encoding.
    #[inline]
    pub fn encoding(&self) -> Encoding {
        Encoding(((self.header() & ENCODING) >> ENCODING_SHIFT) as u8)
    }

    /// Reads the same bytes in another encoding.
    pub fn set_encoding(&mut self, encoding: Encoding) {
        self.set_bits(ENCODING, u64::from(encoding.0) << ENCODING_SHIFT);
        self.forget_content(
            self.known_validity().filter(|&validity| validity == Validity::Ascii && encoding.is_ascii_compatible()),
        );
    }

    /// The validity, if it is cached.
    #[inline]
    pub fn known_validity(&self) -> Option<Validity> {
        match (self.header() & VALIDITY) >> VALIDITY_SHIFT {
            1 => Some(Validity::Ascii),
            2 => Some(Validity::Valid),
            3 => Some(Validity::Broken),
            _ => None,
        }
    }

    /// The validity, found and cached if need be.
    #[inline]
    pub fn validity(&self) -> Validity {
        self.known_validity().unwrap_or_else(|| self.classify())
    }

    #[inline(never)]
    fn classify(&self) -> Validity {
        let validity = self.encoding().classify(self.bytes());
        self.set_validity(Some(validity));
        validity
    }

    /// The slot that would suit the string now, for [`Movable::fit`](inlay_heap::Movable::fit).
    pub fn fit(&self) -> Fit {
        let classes = self.heap.size_classes();
        let embedding = classes.fitting(self.len() + 8);
        let best = embedding.unwrap_or(classes.smallest());
        let settled = classes.size_of(best) == self.slot_size() && self.is_embedded() == embedding.is_some();
        if settled { Fit::Same } else { Fit::Refit(best) }
    }

    /// Moves the string, for [`Movable::refit`](inlay_heap::Movable::refit).
    ///
    /// # Safety
    /// `to` must be a new slot of the class that [`fit`](Self::fit) asked for, with this string's header. The old
    /// slot must not be used or released afterwards.
    pub unsafe fn refit(self, to: Slot) {
        let mut moved = HeapString { heap: self.heap, slot: to };
        // SAFETY: the bytes are copied only where they fit, and otherwise the string has a spill to hand over.
        unsafe {
            if self.len() + 8 > moved.slot_size() {
                return to.word(1).write(self.slot.word(1).read());
            }
            moved.set_bits(SPILLED, 0);
            copy_bytes(self.bytes(), moved.start());
            moved.set_len(self.len());
            self.heap.subtract_outside(HeapString::release(self.slot));
        }
    }

    /// Frees the outside memory of a dead string, for the heap's [`Release`](inlay_heap::Release) function.
    ///
    /// # Safety
    /// `slot` must hold a string that is never used or released again.
    pub unsafe fn release(slot: Slot) -> usize {
        // SAFETY: a spilled string's second word is its spill.
        unsafe {
            if slot.header() & SPILLED == 0 { 0 } else { Spill::release(slot.word(1).cast::<NonNull<_>>().read()) }
        }
    }

    #[inline]
    fn header(&self) -> u64 {
        // SAFETY: the slot is live, as every constructor requires.
        unsafe { self.slot.header() }
    }

    #[inline]
    fn set_bits(&self, mask: u64, bits: u64) {
        // SAFETY: the slot is live, and the masks of this module leave the heap's bits alone.
        unsafe { self.slot.set_header(self.header() & !mask | bits) }
    }

    #[inline]
    pub(crate) fn slot_size(&self) -> usize {
        // SAFETY: the slot is live.
        unsafe { self.slot.size() }
    }

    #[inline]
    pub(crate) fn spill_pointer(&self) -> Option<NonNull<Spill>> {
        // SAFETY: a spilled string's second word is its spill.
        (!self.is_embedded()).then(|| unsafe { self.slot.word(1).cast::<NonNull<Spill>>().read() })
    }

    #[inline]
    pub(crate) fn spill(&self) -> Option<&Spill> {
        // SAFETY: the string is a user of its spill, which is replaced only through `&mut self`.
        self.spill_pointer().map(|spill| unsafe { spill.as_ref() })
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.spill().map_or(self.slot.word(1).cast(), |spill| spill.start.as_ptr())
    }

    /// Makes `spill` this string's memory, forgetting any that it had.
    pub(crate) fn attach(&mut self, spill: NonNull<Spill>) {
        self.set_bits(SPILLED | LEN, SPILLED);
        // SAFETY: every slot has a second word, and the constructors' callers promise to release strings.
        unsafe {
            self.slot.word(1).cast::<NonNull<Spill>>().write(spill);
            self.heap.add_outside(self.slot, spill.as_ref().allocated_bytes());
        }
    }

    /// # Safety
    /// `len` bytes from `start` must be this string's to use, and initialised.
    #[inline]
    pub(crate) unsafe fn set_len(&mut self, len: usize) {
        match self.spill_pointer() {
            // SAFETY: a spill's length is read by its own string alone.
            Some(spill) => unsafe { (*spill.as_ptr()).len = len },
            None => self.set_bits(LEN, (len as u64) << LEN_SHIFT),
        }
    }

    #[inline]
    pub(crate) fn set_validity(&self, validity: Option<Validity>) {
        self.set_bits(VALIDITY, validity.map_or(0, |validity| validity as u64) << VALIDITY_SHIFT);
    }

    /// Drops what is cached about the bytes, which are now known to be `validity`.
    #[inline]
    pub(crate) fn forget_content(&self, validity: Option<Validity>) {
        self.set_validity(validity);
        if let Some(spill) = self.spill() {
            self.heap.subtract_outside(spill.forget_positions());
        }
    }
}

/// Copies `from` to `to`. Most strings are a few bytes long, and for those a call to `memcpy` is the main cost.
///
/// # Safety
/// `to` must have room for `from`, and not overlap it.
#[inline(always)]
pub(crate) unsafe fn copy_bytes(from: &[u8], to: *mut u8) {
    let (source, len) = (from.as_ptr(), from.len());
    // SAFETY: each arm copies a head and a tail that lie within `len` bytes and together cover them.
    unsafe {
        let both_ends = |width: usize| {
            source.copy_to_nonoverlapping(to, width);
            source.add(len - width).copy_to_nonoverlapping(to.add(len - width), width);
        };
        match len {
            17.. => source.copy_to_nonoverlapping(to, len),
            8.. => both_ends(8),
            4.. => both_ends(4),
            2.. => both_ends(2),
            1 => to.write(from[0]),
            0 => {}
        }
    }
}

impl fmt::Debug for HeapString<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.bytes().escape_ascii())
    }
}

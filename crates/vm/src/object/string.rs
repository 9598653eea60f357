//! Ruby strings: `inlay-strings` with a class, a frozen bit and rules for mixing encodings.

use std::ops;

use inlay_strings::{Encoding, HeapString, Validity};

use super::header::{Header, Kind};
use super::objects::Objects;
use super::reference::{Obj, view};
use crate::value::STRING;

view!(
    /// A String.
    Str, String, as_str
);

const PLAIN: Header = Header::new(Kind::String, STRING);

impl Objects {
    #[inline]
    pub(crate) fn concat(&self, encoding: Encoding, parts: &[&[u8]], validity: Option<Validity>) -> Str<'static> {
        // SAFETY: `gc::release` releases strings, and the result is a raw reference.
        Str::wrap(Obj(unsafe { HeapString::concat(&self.heap, PLAIN.0, encoding, parts, validity) }.slot()))
    }

    pub(crate) fn string(&self, text: impl AsRef<[u8]>) -> Str<'static> {
        self.concat(Encoding::UTF_8, &[text.as_ref()], None)
    }

    #[inline]
    pub(crate) fn string_with_capacity(&self, encoding: Encoding, capacity: usize) -> Str<'static> {
        // SAFETY: as in `concat`.
        Str::wrap(Obj(unsafe { HeapString::with_capacity(&self.heap, PLAIN.0, encoding, capacity) }.slot()))
    }
}

impl<'a> Str<'a> {
    /// The string's storage. The caller holds no bytes of this string while it changes it.
    #[inline(always)]
    pub(crate) fn storage(self, objects: &Objects) -> HeapString<'_> {
        // SAFETY: the view is of a live string. Bytes that are lent out borrow a `Cx`, and changes need `&mut Cx`.
        unsafe { HeapString::from_slot(&objects.heap, self.0.0) }
    }

    /// The bytes, until the string changes or a safepoint is passed.
    #[inline(always)]
    pub(crate) fn raw_bytes(self, objects: &Objects) -> &[u8] {
        // SAFETY: the bytes belong to the object, not to the short-lived `HeapString`.
        unsafe { &*std::ptr::from_ref(self.storage(objects).bytes()) }
    }

    #[inline]
    pub(crate) fn slice(self, objects: &Objects, range: ops::Range<usize>) -> Str<'static> {
        // SAFETY: as in `Objects::concat`.
        Str::wrap(Obj(unsafe { self.storage(objects).substring(PLAIN.0, range) }.slot()))
    }

    #[inline]
    pub(crate) fn duplicate(self, objects: &Objects) -> Str<'static> {
        self.slice(objects, 0..self.storage(objects).len())
    }

    /// The string that a literal gives each time.
    #[inline]
    pub(crate) fn instantiate(self, objects: &Objects, is_chilled: bool) -> Str<'static> {
        let (storage, tag) = (self.storage(objects), PLAIN.with(Header::VARIANT, is_chilled));
        // SAFETY: as in `Objects::concat`.
        Str::wrap(Obj(unsafe { storage.substring(tag.0, 0..storage.len()) }.slot()))
    }

    /// Itself if it is frozen, or else a frozen copy.
    #[inline]
    pub(crate) fn snapshot(self, objects: &Objects) -> Str<'a> {
        if self.0.header().is_frozen() {
            return self;
        }
        let copy = self.duplicate(objects);
        copy.0.update_header(Header::frozen);
        copy
    }

    #[inline(always)]
    pub(crate) fn same_text(self, objects: &Objects, other: Str<'_>) -> bool {
        let (left, right) = (self.storage(objects), other.storage(objects));
        same_bytes(objects, left.bytes(), right.bytes())
            && (left.encoding() == right.encoding() || self.means_the_same(objects, other))
    }

    /// Whether the same bytes in two encodings are the same text.
    #[inline(never)]
    fn means_the_same(self, objects: &Objects, other: Str<'_>) -> bool {
        let (left, right) = (self.storage(objects), other.storage(objects));
        left.is_empty() || (left.validity() == Validity::Ascii && right.encoding().is_ascii_compatible())
    }

    /// The encoding of the two strings joined, if they can be.
    #[inline]
    pub(crate) fn common_encoding(self, objects: &Objects, other: Str<'_>) -> Option<Encoding> {
        let (left, right) = (self.storage(objects), other.storage(objects));
        if left.encoding() == right.encoding() { Some(left.encoding()) } else { self.mixed_encoding(objects, other) }
    }

    #[inline(never)]
    fn mixed_encoding(self, objects: &Objects, other: Str<'_>) -> Option<Encoding> {
        let (left, right) = (self.storage(objects), other.storage(objects));
        if (right.validity() == Validity::Ascii && left.encoding().is_ascii_compatible()) || right.is_empty() {
            return Some(left.encoding());
        }
        let gives_way = left.validity() == Validity::Ascii && right.encoding().is_ascii_compatible();
        (gives_way || left.is_empty()).then(|| right.encoding())
    }
}

/// Slice equality that settles short and unlike strings without calling `memcmp`.
#[inline(always)]
fn same_bytes(objects: &Objects, left: &[u8], right: &[u8]) -> bool {
    match (left, right) {
        _ if left.len() != right.len() => false,
        ([a], [b]) => a == b,
        ([a, ..], [b, ..]) if a != b => false,
        _ => {
            objects.lend(left.len());
            left == right
        }
    }
}

//! Ruby strings: `inlay-strings` with a class, a frozen bit and rules for mixing encodings.

use std::borrow::Cow;
use std::ops;

use inlay_strings::{HeapString, Validity};

use super::view;
use crate::internal::*;
use crate::limits::UNCHECKED_BYTES;

view!(
    /// A String.
    Str, String, as_str
);

const PLAIN: Header = Header::new(Kind::String, STRING);

impl Vm {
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
    pub(crate) fn storage(self, vm: &Vm) -> HeapString<'_> {
        // SAFETY: the view is of a live string. Bytes that are lent out borrow a `Cx`, and changes need `&mut Cx`.
        unsafe { HeapString::from_slot(&vm.heap, self.0.0) }
    }

    /// The bytes, until the string changes or a safepoint is passed.
    #[inline(always)]
    pub(crate) fn raw_bytes(self, vm: &Vm) -> &[u8] {
        // SAFETY: the bytes belong to the object, not to the short-lived `HeapString`.
        unsafe { &*std::ptr::from_ref(self.storage(vm).bytes()) }
    }

    #[inline]
    pub(crate) fn slice(self, vm: &Vm, range: ops::Range<usize>) -> Str<'static> {
        // SAFETY: as in `Vm::concat`.
        Str::wrap(Obj(unsafe { self.storage(vm).substring(PLAIN.0, range) }.slot()))
    }

    #[inline]
    pub(crate) fn duplicate(self, vm: &Vm) -> Str<'static> {
        self.slice(vm, 0..self.storage(vm).len())
    }

    /// The string that a literal gives each time.
    #[inline]
    pub(crate) fn instantiate(self, vm: &Vm, is_chilled: bool) -> Str<'static> {
        let (storage, tag) = (self.storage(vm), PLAIN.with(Header::VARIANT, is_chilled));
        // SAFETY: as in `Vm::concat`.
        Str::wrap(Obj(unsafe { storage.substring(tag.0, 0..storage.len()) }.slot()))
    }

    /// Itself if it is frozen, or else a frozen copy.
    #[inline]
    pub(crate) fn snapshot(self, vm: &Vm) -> Str<'a> {
        if self.0.header().is_frozen() {
            return self;
        }
        let copy = self.duplicate(vm);
        copy.0.update_header(Header::frozen);
        copy
    }

    #[inline(always)]
    pub(crate) fn same_text(self, vm: &Vm, other: Str<'_>) -> bool {
        let (left, right) = (self.storage(vm), other.storage(vm));
        same_bytes(vm, left.bytes(), right.bytes())
            && (left.encoding() == right.encoding() || self.means_the_same(vm, other))
    }

    /// Whether the same bytes in two encodings are the same text.
    #[inline(never)]
    fn means_the_same(self, vm: &Vm, other: Str<'_>) -> bool {
        let (left, right) = (self.storage(vm), other.storage(vm));
        left.is_empty() || (left.validity() == Validity::Ascii && right.encoding().is_ascii_compatible())
    }

    /// The encoding of the two strings joined, if they can be.
    #[inline]
    pub(crate) fn common_encoding(self, vm: &Vm, other: Str<'_>) -> Option<Encoding> {
        let (left, right) = (self.storage(vm), other.storage(vm));
        if left.encoding() == right.encoding() { Some(left.encoding()) } else { self.mixed_encoding(vm, other) }
    }

    #[inline(never)]
    fn mixed_encoding(self, vm: &Vm, other: Str<'_>) -> Option<Encoding> {
        let (left, right) = (self.storage(vm), other.storage(vm));
        if (right.validity() == Validity::Ascii && left.encoding().is_ascii_compatible()) || right.is_empty() {
            return Some(left.encoding());
        }
        let gives_way = left.validity() == Validity::Ascii && right.encoding().is_ascii_compatible();
        (gives_way || left.is_empty()).then(|| right.encoding())
    }

    #[inline]
    fn negotiate(self, vm: &Vm, other: Str<'_>) -> Result<Encoding> {
        self.common_encoding(vm, other)
            .ok_or_else(|| vm.incompatible_encodings(self.storage(vm).encoding(), other.storage(vm).encoding()))
    }

    /// Makes ready to put `other` in this string: settles the encoding, and returns a source that is not this string.
    #[inline(never)]
    fn receive<'b>(self, vm: &Vm, other: Str<'b>) -> Result<Str<'b>> {
        let encoding = self.negotiate(vm, other)?;
        if encoding != self.storage(vm).encoding() {
            self.storage(vm).set_encoding(encoding);
        }
        Ok(if self.0 == other.0 { other.duplicate(vm) } else { other })
    }

    /// Appends, whether or not the string is frozen.
    #[inline(always)]
    pub(crate) fn push_str(self, vm: &Vm, other: Str<'_>) -> Result<()> {
        let is_plain = other.storage(vm).known_validity() == Some(Validity::Ascii)
            && self.0 != other.0
            && self.storage(vm).encoding().is_ascii_compatible();
        let source = if is_plain { other } else { self.receive(vm, other)? }.storage(vm);
        self.storage(vm).append(source.bytes(), Some(if is_plain { Validity::Ascii } else { valid_part(&source) }));
        Ok(())
    }

    #[inline]
    pub fn bytes<'c>(self, cx: &'c Cx<'_>) -> &'c [u8]
    where
        'a: 'c,
    {
        let bytes = self.raw_bytes(cx.vm);
        cx.vm.lend(bytes.len());
        bytes
    }

    /// The bytes as they are now, which stay so whatever runs meanwhile. A long string's are shared, not copied.
    pub fn stable_bytes<'s>(self, cx: &Cx<'s>) -> &'s [u8] {
        // Nothing can change a frozen string's bytes, and a pin keeps them in place.
        let snapshot = cx.pinned(Str::wrap(self.snapshot(cx.vm).0));
        cx.vm.lend(snapshot.len(cx));
        snapshot.raw_bytes(cx.vm)
    }

    #[inline]
    pub fn len(self, cx: &Cx<'_>) -> usize {
        self.storage(cx.vm).len()
    }

    #[inline]
    pub fn is_empty(self, cx: &Cx<'_>) -> bool {
        self.len(cx) == 0
    }

    #[inline]
    pub fn encoding(self, cx: &Cx<'_>) -> Encoding {
        self.storage(cx.vm).encoding()
    }

    #[inline]
    pub fn is_ascii(self, cx: &Cx<'_>) -> bool {
        self.storage(cx.vm).validity() == Validity::Ascii
    }

    #[inline]
    pub fn is_valid(self, cx: &Cx<'_>) -> bool {
        self.storage(cx.vm).validity() != Validity::Broken
    }

    /// Whether each character is one byte.
    #[inline]
    pub fn is_single_byte(self, cx: &Cx<'_>) -> bool {
        self.storage(cx.vm).is_single_byte()
    }

    #[inline]
    pub fn char_len(self, cx: &Cx<'_>) -> usize {
        self.storage(cx.vm).char_len()
    }

    /// Where character `index` starts; the length for the index one past the last.
    #[inline]
    pub fn byte_offset(self, cx: &Cx<'_>, index: usize) -> Option<usize> {
        self.storage(cx.vm).byte_offset(index)
    }

    /// The number of characters that start before byte `offset`.
    #[inline]
    pub fn char_index(self, cx: &Cx<'_>, offset: usize) -> usize {
        self.storage(cx.vm).char_index(offset)
    }

    /// The bytes as UTF-8, with what is not replaced.
    pub fn text<'c>(self, cx: &'c Cx<'_>) -> Cow<'c, str> {
        String::from_utf8_lossy(Str::wrap(self.0).bytes(cx))
    }

    /// `String#==`
    #[inline]
    pub fn equals(self, cx: &Cx<'_>, other: Str<'_>) -> bool {
        self.same_text(cx.vm, other)
    }

    /// The encoding of the two strings joined.
    #[inline]
    pub fn compatible_encoding(self, cx: &Cx<'_>, other: Str<'_>) -> Result<Encoding> {
        self.negotiate(cx.vm, other)
    }

    /// The encoding of the two strings joined, if they can be.
    #[inline]
    pub fn try_compatible_encoding(self, cx: &Cx<'_>, other: Str<'_>) -> Option<Encoding> {
        self.common_encoding(cx.vm, other)
    }

    /// A plain String of the bytes in `range`.
    #[inline]
    pub fn substring<'s>(self, cx: &Cx<'s>, range: ops::Range<usize>) -> Result<Str<'s>> {
        if range.len() > UNCHECKED_BYTES && !self.storage(cx.vm).would_share(range.len()) {
            cx.make_room(range.len())?;
        }
        Ok(cx.pinned(self.slice(cx.vm, range)))
    }

    /// A plain, unfrozen String of the same text.
    #[inline]
    pub fn copy<'s>(self, cx: &Cx<'s>) -> Result<Str<'s>> {
        Ok(cx.pinned(self.duplicate(cx.vm)))
    }

    /// Itself if it is frozen, or else a frozen copy.
    #[inline]
    pub fn frozen_copy<'s>(self, cx: &Cx<'s>) -> Result<Str<'s>> {
        Ok(cx.pinned(Str::wrap(self.snapshot(cx.vm).0)))
    }

    /// Checks that the string may change, and that there is memory to stop sharing or to grow by `extra`.
    #[inline]
    fn prepare_change(self, cx: &mut Cx<'_>, extra: usize) -> Result<()> {
        cx.check_frozen(self)?;
        let storage = self.storage(cx.vm);
        cx.vm.lend(storage.len());
        match storage.cost_of_change(extra) {
            0 => Ok(()),
            cost => cx.vm.make_room_to_grow(storage.capacity(), storage.capacity().saturating_add(cost)),
        }
    }

    #[inline]
    pub fn append(self, cx: &mut Cx<'_>, bytes: &[u8]) -> Result<()> {
        self.prepare_change(cx, bytes.len())?;
        self.storage(cx.vm).append(bytes, bytes.is_ascii().then_some(Validity::Ascii));
        Ok(())
    }

    #[inline]
    pub fn append_str(self, cx: &mut Cx<'_>, other: Str<'_>) -> Result<()> {
        self.prepare_change(cx, other.len(cx))?;
        self.push_str(cx.vm, other)
    }

    #[inline]
    pub fn splice(self, cx: &mut Cx<'_>, range: ops::Range<usize>, bytes: &[u8]) -> Result<()> {
        self.prepare_change(cx, bytes.len().saturating_sub(range.len()))?;
        self.storage(cx.vm).splice(range, bytes, bytes.is_ascii().then_some(Validity::Ascii));
        Ok(())
    }

    #[inline]
    pub fn splice_str(self, cx: &mut Cx<'_>, range: ops::Range<usize>, other: Str<'_>) -> Result<()> {
        self.prepare_change(cx, other.len(cx).saturating_sub(range.len()))?;
        let source = self.receive(cx.vm, other)?.storage(cx.vm);
        self.storage(cx.vm).splice(range, source.bytes(), Some(valid_part(&source)));
        Ok(())
    }

    /// Takes the bytes and the encoding of `other`.
    pub fn replace(self, cx: &mut Cx<'_>, other: Str<'_>) -> Result<()> {
        self.prepare_change(cx, other.len(cx).saturating_sub(self.len(cx)))?;
        if self.0 != other.0 {
            let (mut target, source) = (self.storage(cx.vm), other.storage(cx.vm));
            target.set_encoding(source.encoding());
            target.splice(0..target.len(), source.bytes(), None);
        }
        Ok(())
    }

    #[inline]
    pub fn bytes_mut<'c>(self, cx: &'c mut Cx<'_>) -> Result<&'c mut [u8]> {
        self.prepare_change(cx, 0)?;
        // SAFETY: the bytes belong to the object, and nothing can reach it while `cx` is borrowed.
        Ok(unsafe { &mut *std::ptr::from_mut(self.storage(cx.vm).bytes_mut()) })
    }

    pub fn set_encoding(self, cx: &mut Cx<'_>, encoding: Encoding) -> Result<()> {
        cx.check_frozen(self)?;
        if encoding != self.encoding(cx) {
            self.storage(cx.vm).set_encoding(encoding);
        }
        Ok(())
    }
}

/// What a string brings to the one that it is put in. An empty one brings nothing, whatever its encoding.
#[inline]
fn valid_part(source: &HeapString<'_>) -> Validity {
    if source.is_empty() { Validity::Ascii } else { source.validity() }
}

/// Slice equality that settles short and unlike strings without calling `memcmp`.
#[inline(always)]
fn same_bytes(vm: &Vm, left: &[u8], right: &[u8]) -> bool {
    match (left, right) {
        _ if left.len() != right.len() => false,
        ([a], [b]) => a == b,
        ([a, ..], [b, ..]) if a != b => false,
        _ => {
            vm.lend(left.len());
            left == right
        }
    }
}

//! Strings, as core methods see them: with the checks for frozen objects, limits and errors.

use std::borrow::Cow;
use std::ops;

use inlay_strings::{Encoding, HeapString, Validity};

use crate::class::{Cx, Result};
use crate::known;
use crate::object::{Header, Str, UNCHECKED_BYTES};
use crate::runtime::vm::Vm;
use crate::value::Value;

impl<'a> Str<'a> {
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
        let bytes = self.raw_bytes(cx.vm());
        cx.vm().lend(bytes.len());
        bytes
    }

    /// The bytes, for a caller that reads only a few or charges for those that it reads.
    #[inline]
    pub fn peek<'c>(self, cx: &'c Cx<'_>) -> &'c [u8]
    where
        'a: 'c,
    {
        self.raw_bytes(cx.vm())
    }

    /// The bytes as they are now, which stay so whatever runs meanwhile. A long string's are shared, not copied.
    pub fn stable_bytes<'s>(self, cx: &Cx<'s>) -> &'s [u8] {
        // Nothing can change a frozen string's bytes, and a pin keeps them in place.
        let snapshot = cx.pinned(Str::wrap(self.snapshot(cx.vm()).0));
        cx.vm().lend(snapshot.len(cx));
        snapshot.raw_bytes(cx.vm())
    }

    #[inline]
    pub fn len(self, cx: &Cx<'_>) -> usize {
        self.storage(cx.vm()).len()
    }

    #[inline]
    pub fn is_empty(self, cx: &Cx<'_>) -> bool {
        self.len(cx) == 0
    }

    #[inline]
    pub fn encoding(self, cx: &Cx<'_>) -> Encoding {
        self.storage(cx.vm()).encoding()
    }

    #[inline]
    pub fn is_ascii(self, cx: &Cx<'_>) -> bool {
        self.storage(cx.vm()).validity() == Validity::Ascii
    }

    #[inline]
    pub fn is_valid(self, cx: &Cx<'_>) -> bool {
        self.storage(cx.vm()).validity() != Validity::Broken
    }

    /// Whether each character is one byte.
    #[inline]
    pub fn is_single_byte(self, cx: &Cx<'_>) -> bool {
        self.storage(cx.vm()).is_single_byte()
    }

    #[inline]
    pub fn char_len(self, cx: &Cx<'_>) -> usize {
        self.storage(cx.vm()).char_len()
    }

    /// Where character `index` starts; the length for the index one past the last.
    #[inline]
    pub fn byte_offset(self, cx: &Cx<'_>, index: usize) -> Option<usize> {
        self.storage(cx.vm()).byte_offset(index)
    }

    /// The number of characters that start before byte `offset`.
    #[inline]
    pub fn char_index(self, cx: &Cx<'_>, offset: usize) -> usize {
        self.storage(cx.vm()).char_index(offset)
    }

    /// The bytes as UTF-8, with what is not replaced.
    pub fn text<'c>(self, cx: &'c Cx<'_>) -> Cow<'c, str> {
        String::from_utf8_lossy(Str::wrap(self.0).bytes(cx))
    }

    /// `String#==`
    #[inline]
    pub fn equals(self, cx: &Cx<'_>, other: Str<'_>) -> bool {
        self.same_text(cx.vm(), other)
    }

    /// The encoding of the two strings joined.
    #[inline]
    pub fn compatible_encoding(self, cx: &Cx<'_>, other: Str<'_>) -> Result<Encoding> {
        self.negotiate(cx.vm(), other)
    }

    /// The encoding of the two strings joined, if they can be.
    #[inline]
    pub fn try_compatible_encoding(self, cx: &Cx<'_>, other: Str<'_>) -> Option<Encoding> {
        self.common_encoding(cx.vm(), other)
    }

    /// A plain String of the bytes in `range`.
    #[inline]
    pub fn substring<'s>(self, cx: &Cx<'s>, range: ops::Range<usize>) -> Result<Str<'s>> {
        if range.len() > UNCHECKED_BYTES && !self.storage(cx.vm()).would_share(range.len()) {
            cx.make_room(range.len())?;
        }
        Ok(cx.pinned(self.slice(cx.vm(), range)))
    }

    /// A plain, unfrozen String of the same text.
    #[inline]
    pub fn copy<'s>(self, cx: &Cx<'s>) -> Result<Str<'s>> {
        Ok(cx.pinned(self.duplicate(cx.vm())))
    }

    /// Itself if it is frozen, or else a frozen copy.
    #[inline]
    pub fn frozen_copy<'s>(self, cx: &Cx<'s>) -> Result<Str<'s>> {
        Ok(cx.pinned(Str::wrap(self.snapshot(cx.vm()).0)))
    }

    /// Checks that the string may change, and that there is memory to stop sharing or to grow by `extra`.
    #[inline]
    fn prepare_change(self, cx: &mut Cx<'_>, extra: usize) -> Result<()> {
        cx.check_frozen(self)?;
        let storage = self.storage(cx.vm());
        cx.vm().lend(storage.len());
        afford(cx.vm(), &storage, storage.cost_of_change(extra))
    }

    /// The same for adding `extra` bytes at the end.
    #[inline]
    fn prepare_append(self, cx: &mut Cx<'_>, extra: usize) -> Result<()> {
        cx.check_frozen(self)?;
        let storage = self.storage(cx.vm());
        let cost = storage.cost_of_appending(extra);
        cx.vm().lend(extra.max(cost));
        afford(cx.vm(), &storage, cost)
    }

    #[inline]
    pub fn append(self, cx: &mut Cx<'_>, bytes: &[u8]) -> Result<()> {
        self.prepare_append(cx, bytes.len())?;
        self.storage(cx.vm()).append(bytes, bytes.is_ascii().then_some(Validity::Ascii));
        Ok(())
    }

    #[inline]
    pub fn append_str(self, cx: &mut Cx<'_>, other: Str<'_>) -> Result<()> {
        self.prepare_append(cx, other.len(cx))?;
        self.push_str(cx.vm(), other)
    }

    #[inline]
    pub fn splice(self, cx: &mut Cx<'_>, range: ops::Range<usize>, bytes: &[u8]) -> Result<()> {
        self.prepare_change(cx, bytes.len().saturating_sub(range.len()))?;
        self.storage(cx.vm()).splice(range, bytes, bytes.is_ascii().then_some(Validity::Ascii));
        Ok(())
    }

    #[inline]
    pub fn splice_str(self, cx: &mut Cx<'_>, range: ops::Range<usize>, other: Str<'_>) -> Result<()> {
        self.prepare_change(cx, other.len(cx).saturating_sub(range.len()))?;
        let source = self.receive(cx.vm(), other)?.storage(cx.vm());
        self.storage(cx.vm()).splice(range, source.bytes(), Some(valid_part(&source)));
        Ok(())
    }

    /// Changes the byte at `offset`, which is within the string.
    #[inline]
    pub fn set_byte(self, cx: &mut Cx<'_>, offset: usize, byte: u8) -> Result<()> {
        cx.check_frozen(self)?;
        if self.storage(cx.vm()).try_set_byte(offset, byte) {
            Ok(())
        } else {
            self.splice(cx, offset..offset + 1, &[byte])
        }
    }

    /// Takes the bytes and the encoding of `other`.
    pub fn replace(self, cx: &mut Cx<'_>, other: Str<'_>) -> Result<()> {
        if other.storage(cx.vm()).would_share(other.len(cx)) {
            cx.check_frozen(self)?;
        } else {
            self.prepare_change(cx, other.len(cx).saturating_sub(self.len(cx)))?;
        }
        if self.0 != other.0 {
            self.storage(cx.vm()).replace(&other.storage(cx.vm()));
        }
        Ok(())
    }

    #[inline]
    pub fn bytes_mut<'c>(self, cx: &'c mut Cx<'_>) -> Result<&'c mut [u8]> {
        self.prepare_change(cx, 0)?;
        // SAFETY: the bytes belong to the object, and nothing can reach it while `cx` is borrowed.
        Ok(unsafe { &mut *std::ptr::from_mut(self.storage(cx.vm()).bytes_mut()) })
    }

    pub fn set_encoding(self, cx: &mut Cx<'_>, encoding: Encoding) -> Result<()> {
        cx.check_frozen(self)?;
        if encoding != self.encoding(cx) {
            self.storage(cx.vm()).set_encoding(encoding);
        }
        Ok(())
    }
}

/// Makes sure that there is memory for a string to own `cost` more bytes.
#[inline]
fn afford(vm: &Vm, storage: &HeapString<'_>, cost: usize) -> Result<()> {
    if cost == 0 { Ok(()) } else { vm.make_room_to_grow(storage.capacity(), storage.capacity().saturating_add(cost)) }
}

/// What a string brings to the one that it is put in. An empty one brings nothing, whatever its encoding.
#[inline]
fn valid_part(source: &HeapString<'_>) -> Validity {
    if source.is_empty() { Validity::Ascii } else { source.validity() }
}

impl Cx<'_> {
    /// Tells the VM what `Warning[:deprecated]` is.
    pub fn warn_of_deprecation(&self, is_on: bool) {
        self.vm().warns_of_deprecation.set(is_on);
    }

    /// Notes that `value` is about to change, in case it is a chilled string.
    #[inline(never)]
    pub fn thaw(&mut self, value: Value<'_>) -> Result<()> {
        match value.as_str() {
            Some(text) if !value.is_frozen() && !self.vm().opens_quietly(text) => self.scope(|cx| cx.thaw_aloud(text)),
            _ => Ok(()),
        }
    }

    #[cold]
    fn thaw_aloud(&mut self, text: Str<'_>) -> Result<()> {
        if text.is_locked() {
            return Err(self.runtime_error("can't modify string; temporarily locked"));
        }
        self.keep(text);
        let message = if text.0.header().has(Header::FROM_SYMBOL) {
            format!("string returned by :{}.to_s will be frozen in the future", text.text(self))
        } else {
            "literal string will be frozen in the future".to_owned()
        };
        text.thaw();
        let (before, message) = (text.copy(self)?, self.string(message)?);
        self.call(self.main(), known!("__warn_deprecated"), &[message.value()])?;
        // The caller may have measured the string already, and the warning has run Ruby.
        if !text.equals(self, before) || text.encoding(self) != before.encoding(self) {
            return Err(self.runtime_error("string modified"));
        }
        self.check_frozen(text)
    }
}

impl Str<'_> {
    /// The frozen string that equal ones share. This one must be a plain String with no variables.
    pub fn shared<'s>(self, cx: &Cx<'s>) -> Str<'s> {
        cx.pinned(cx.vm().shared_string(self.encoding(cx), self.bytes(cx), || self.snapshot(cx.vm()).0))
    }
}

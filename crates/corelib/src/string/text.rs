//! What the string methods share: characters, offsets, searching, and the two endings of an edit.

use std::ops::Range as Span;

use memchr::memmem;
use smallvec::SmallVec;

pub use super::codes::{ascii_at, code_in, code_point, push_code_point};
use crate::prelude::*;

/// A few bytes under construction, such as one character or number. What can grow with a script's data is a
/// [`ByteBuffer`], whose `room` lends one of these.
pub type Piece = SmallVec<[u8; 128]>;

/// Roughly what a method takes for each character that it decodes and looks at.
pub const CHARACTER_NANOSECONDS: usize = 8;

/// Whether `byte` is ASCII white space. Unlike Rust, Ruby counts the vertical tab.
#[inline]
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn push_char(out: &mut Piece, character: char) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// Appends formatted text.
pub fn push_fmt(out: &mut Piece, text: std::fmt::Arguments<'_>) {
    struct Writer<'a>(&'a mut Piece);
    impl std::fmt::Write for Writer<'_> {
        fn write_str(&mut self, text: &str) -> std::fmt::Result {
            self.0.extend_from_slice(text.as_bytes());
            Ok(())
        }
    }
    // Neither the writer nor the numbers and strings given to it can fail.
    let _ = std::fmt::write(&mut Writer(out), text);
}

/// Whether a character starts, or the string ends, at `offset`.
#[inline]
pub fn is_boundary(cx: &Cx<'_>, string: Str<'_>, offset: usize) -> bool {
    string.encoding(cx).char_start(string.bytes(cx), offset) == offset
}

pub fn require_boundary(cx: &Cx<'_>, string: Str<'_>, offset: usize) -> Result<()> {
    if is_boundary(cx, string, offset) {
        return Ok(());
    }
    Err(cx.index_error(format!("offset {offset} does not land on character boundary")))
}

/// The offset after the character at `offset`, which is past the end if there is no such character.
pub fn step(cx: &Cx<'_>, string: Str<'_>, offset: usize) -> usize {
    offset + string.bytes(cx).get(offset..).map_or(1, |rest| string.encoding(cx).char_width(rest))
}

#[inline]
pub fn require_valid(cx: &Cx<'_>, string: Str<'_>) -> Result<()> {
    if string.is_valid(cx) { Ok(()) } else { Err(invalid_bytes(cx, string.encoding(cx))) }
}

/// Checks that a block, a trap or another thread has left `string` at `len` bytes, so that offsets into it hold.
#[inline]
pub fn require_unmodified(cx: &Cx<'_>, string: Str<'_>, len: usize) -> Result<()> {
    if string.len(cx) == len { Ok(()) } else { Err(cx.runtime_error("string modified")) }
}

#[cold]
pub fn invalid_bytes(cx: &Cx<'_>, encoding: Encoding) -> Error {
    cx.argument_error(format!("invalid byte sequence in {}", encoding.name()))
}

/// Counts a negative `index` back from `len()`, which is not measured otherwise. The result may be past the end.
#[inline]
pub fn from_start(index: i64, len: impl FnOnce() -> usize) -> Option<usize> {
    usize::try_from(index).ok().or_else(|| crate::support::index::offset(index, len()))
}

/// The bytes of up to `count` characters from the index `start`, which may be the end but not beyond it.
#[inline]
pub fn char_span(cx: &Cx<'_>, string: Str<'_>, start: usize, count: usize) -> Option<Span<usize>> {
    let (len, end) = (string.len(cx), start.saturating_add(count));
    if string.is_single_byte(cx) {
        return (start <= len).then(|| start..end.min(len));
    }
    Some(string.byte_offset(cx, start)?..string.byte_offset(cx, end).unwrap_or(len))
}

#[inline]
pub fn find_bytes(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [byte] if haystack.len() < 16 => haystack.iter().position(|&other| other == byte),
        [byte] => memchr::memchr(byte, haystack),
        _ => memmem::find(haystack, needle),
    }
}

/// Whether valid text can only be found on a character boundary, so that a search need not read characters.
#[inline]
pub fn is_searchable_as_bytes(encoding: Encoding) -> bool {
    encoding == Encoding::UTF_8 || encoding.is_single_byte()
}

/// The offset of the first character of `haystack` at which `needle` lies.
#[inline]
pub fn find_text(cx: &Cx<'_>, encoding: Encoding, haystack: &[u8], needle: &[u8]) -> Result<Option<usize>> {
    if is_searchable_as_bytes(encoding) {
        Ok(find_bytes(haystack, needle))
    } else {
        walk_to(cx, encoding, haystack, needle)
    }
}

fn walk_to(cx: &Cx<'_>, encoding: Encoding, haystack: &[u8], needle: &[u8]) -> Result<Option<usize>> {
    let mut at = 0;
    while !haystack[at..].starts_with(needle) {
        if at == haystack.len() {
            return Ok(None);
        }
        cx.work(CHARACTER_NANOSECONDS + needle.len() / 32)?;
        at += encoding.char_width(&haystack[at..]);
    }
    Ok(Some(at))
}

/// The offset of the last character of `haystack` at which `needle` lies.
fn walk_to_last(cx: &Cx<'_>, encoding: Encoding, haystack: &[u8], needle: &[u8]) -> Result<Option<usize>> {
    let (mut last, mut from) = (None, 0);
    while let Some(rest) = haystack.get(from..)
        && let Some(offset) = walk_to(cx, encoding, rest, needle)?
    {
        cx.work(CHARACTER_NANOSECONDS + needle.len() / 32)?;
        last = Some(from + offset);
        from += offset + encoding.char_width(&rest[offset..]);
    }
    Ok(last)
}

/// The offset of the first `needle` at or after `from`. Broken text is never found.
#[inline]
pub fn find(cx: &Cx<'_>, haystack: Str<'_>, needle: Str<'_>, from: usize) -> Result<Option<usize>> {
    haystack.compatible_encoding(cx, needle)?;
    let rest = haystack.bytes(cx).get(from..).filter(|_| needle.is_valid(cx));
    let Some(rest) = rest else { return Ok(None) };
    Ok(find_text(cx, haystack.encoding(cx), rest, needle.bytes(cx))?.map(|offset| from + offset))
}

/// Whether `needle` lies at `offset`.
#[inline]
pub fn is_at(cx: &Cx<'_>, haystack: Str<'_>, needle: Str<'_>, offset: usize) -> Result<bool> {
    haystack.compatible_encoding(cx, needle)?;
    Ok(haystack.bytes(cx).get(offset..).is_some_and(|rest| rest.starts_with(needle.bytes(cx))))
}

/// The offset of the last `needle` that starts at or before `from`.
pub fn rfind(cx: &Cx<'_>, haystack: Str<'_>, needle: Str<'_>, from: usize) -> Result<Option<usize>> {
    haystack.compatible_encoding(cx, needle)?;
    let end = from.saturating_add(needle.len(cx)).min(haystack.len(cx));
    let (encoding, bytes, wanted) = (haystack.encoding(cx), &haystack.bytes(cx)[..end], needle.bytes(cx));
    let found = if is_searchable_as_bytes(encoding) {
        memmem::rfind(bytes, wanted)
    } else {
        walk_to_last(cx, encoding, bytes, wanted)?
    };
    Ok(found.filter(|_| needle.is_valid(cx)))
}

/// Whether the first characters of `string` are `prefix`.
pub fn starts_with(cx: &Cx<'_>, string: Str<'_>, prefix: Str<'_>) -> Result<bool> {
    string.compatible_encoding(cx, prefix)?;
    Ok(string.bytes(cx).starts_with(prefix.bytes(cx)) && is_boundary(cx, string, prefix.len(cx)))
}

/// Whether the last characters of `string` are `suffix`.
pub fn ends_with(cx: &Cx<'_>, string: Str<'_>, suffix: Str<'_>) -> Result<bool> {
    string.compatible_encoding(cx, suffix)?;
    Ok(string.bytes(cx).ends_with(suffix.bytes(cx)) && is_boundary(cx, string, string.len(cx) - suffix.len(cx)))
}

/// An Array of the substrings at `spans`.
pub fn substrings<'s>(cx: &Cx<'s>, string: Str<'_>, spans: impl IntoIterator<Item = Span<usize>>) -> Result<Array<'s>> {
    let mut pieces = Buffer::new();
    for span in spans {
        pieces.push(cx, string.substring(cx, span)?.value())?;
    }
    cx.array(&pieces)
}

/// Ends an edit such as `upcase`, where `edited` is `None` if nothing changed.
#[inline]
pub fn or_copy<'s>(cx: &Cx<'s>, this: Str<'s>, edited: Option<Str<'s>>) -> Result<Str<'s>> {
    edited.map_or_else(|| this.copy(cx), Ok)
}

/// Ends an edit such as `upcase!`, which returns `nil` if nothing changed.
pub fn in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, edited: Option<Str<'s>>) -> Result<Option<Str<'s>>> {
    match edited {
        Some(edited) => this.replace(cx, edited).map(|_| Some(this)),
        None => cx.check_frozen(this).map(|()| None),
    }
}

/// `bytes` as a string, unless they are what `this` holds already.
pub fn if_changed<'s>(cx: &Cx<'s>, this: Str<'_>, encoding: Encoding, bytes: &[u8]) -> Result<Option<Str<'s>>> {
    (bytes != this.bytes(cx)).then(|| cx.string_in(encoding, bytes)).transpose()
}

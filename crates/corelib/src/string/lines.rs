//! A string as an Array of lines, characters or code points, for the loops in `iteration.rb`.

use std::ops::Range as Span;

use super::text::{self, Piece, code_in};
use crate::encoding;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("__line_separator", line_separator),
        method!("__lines", lines),
        method!("__some_lines", some_lines),
        method!("__chars", chars),
        method!("__char_at_byte", char_at_byte),
        method!("__code_point", first_code_point),
        leaf!("ord", ord),
    ],
);

/// The next line of some bytes: how long its text is, and where it ends with and without any surplus newlines.
struct Line {
    text: usize,
    end: usize,
    next: usize,
}

/// `\n` and `\r` in one encoding.
struct Newlines(Piece);

impl Newlines {
    fn of(encoding: Encoding) -> Self {
        Self(encoding::unicode_bytes(encoding, "\r\n"))
    }

    fn feed(&self) -> &[u8] {
        &self.0[self.0.len() / 2..]
    }

    /// The length of the `\n` or `\r\n` at the start of `bytes`.
    fn len_at(&self, bytes: &[u8]) -> Option<usize> {
        [self.feed(), &self.0].into_iter().find(|newline| bytes.starts_with(newline)).map(<[u8]>::len)
    }

    /// The length of `text` without a last `\r`.
    fn before_return(&self, text: &[u8]) -> usize {
        text.strip_suffix(&self.0[..self.0.len() / 2]).unwrap_or(text).len()
    }
}

/// A paragraph ends at two newlines, and any more that follow are dropped.
fn next_paragraph(cx: &Cx<'_>, encoding: Encoding, newlines: &Newlines, bytes: &[u8]) -> Result<Option<Line>> {
    let mut after = 0;
    let (text, end) = loop {
        cx.work(2 * text::CHARACTER_NANOSECONDS)?;
        let Some(offset) = text::find_text(cx, encoding, &bytes[after..], newlines.feed())? else { return Ok(None) };
        let first = after + offset;
        after = first + newlines.feed().len();
        if let Some(second) = newlines.len_at(&bytes[after..]) {
            break (newlines.before_return(&bytes[..first]), after + second);
        }
    };
    let mut next = end;
    while let Some(len) = newlines.len_at(&bytes[next..]) {
        cx.work(text::CHARACTER_NANOSECONDS)?;
        next += len;
    }
    Ok(Some(Line { text, end, next }))
}

fn next_line(
    cx: &Cx<'_>,
    encoding: Encoding,
    newlines: &Newlines,
    bytes: &[u8],
    separator: &[u8],
) -> Result<Option<Line>> {
    if separator.is_empty() {
        return next_paragraph(cx, encoding, newlines, bytes);
    }
    let Some(mut found) = text::find_text(cx, encoding, bytes, separator)? else { return Ok(None) };
    while encoding == Encoding::UTF_8 && encoding.char_start(bytes, found) != found {
        cx.work(4 * text::CHARACTER_NANOSECONDS + separator.len())?;
        let Some(offset) = text::find_bytes(&bytes[found + 1..], separator) else { return Ok(None) };
        found += 1 + offset;
    }
    let end = found + separator.len();
    let text = if separator == newlines.feed() { newlines.before_return(&bytes[..found]) } else { found };
    Ok(Some(Line { text, end, next: end }))
}

/// `__line_separator(separator) -> String or nil`: one that suits this string, and that no block can change.
fn line_separator<'s>(cx: &mut Cx<'s>, this: Str<'s>, separator: Value<'s>) -> Result<Option<Str<'s>>> {
    if separator.is_nil() {
        return Ok(None);
    }
    let (separator, encoding) = (cx.to_str(separator)?, this.encoding(cx));
    // The usual separator stands for a newline in any encoding that has one.
    if !encoding.is_ascii_compatible() && separator.is_ascii(cx) && separator.bytes(cx) == b"\n" {
        return encoding::convert(cx, separator, encoding).map(Some);
    }
    this.compatible_encoding(cx, separator)?;
    separator.frozen_copy(cx).map(Some)
}

/// At most `count` lines from `start`, which it moves past them. An empty separator gives paragraphs.
fn lines_from<'s>(
    cx: &Cx<'s>,
    this: Str<'_>,
    separator: Value<'_>,
    chomp: bool,
    start: &mut usize,
    count: usize,
) -> Result<Array<'s>> {
    let Some(separator) = separator.as_str() else {
        *start = this.len(cx);
        return cx.array(&[this.copy(cx)?.value()]);
    };
    let (encoding, newlines) = (this.encoding(cx), Newlines::of(this.encoding(cx)));
    let (bytes, separator) = (this.bytes(cx), separator.bytes(cx));
    let mut lines = Buffer::new();
    while lines.len() < count && *start < bytes.len() {
        let rest = &bytes[*start..];
        let all = Line { text: rest.len(), end: rest.len(), next: rest.len() };
        let line = next_line(cx, encoding, &newlines, rest, separator)?.unwrap_or(all);
        lines.push(cx, this.substring(cx, *start..*start + if chomp { line.text } else { line.end })?.value())?;
        *start += line.next;
    }
    cx.array(&lines)
}

/// `__lines(separator, chomp) -> Array`. A `nil` separator gives the whole string.
fn lines<'s>(cx: &mut Cx<'s>, this: Str<'s>, separator: Value<'s>, chomp: bool) -> Result<Array<'s>> {
    lines_from(cx, this, separator, chomp, &mut 0, usize::MAX)
}

/// `__some_lines(separator, chomp, offset) -> [lines, offset or nil]`: the next few, and where the rest start.
fn some_lines<'s>(cx: &mut Cx<'s>, this: Str<'s>, separator: Value<'s>, chomp: bool, offset: i64) -> Result<Array<'s>> {
    let mut start = offset as usize;
    // A loop that is left early is mostly left at the first line.
    let batch = if start == 0 { 1 } else { 64 };
    let lines = lines_from(cx, this, separator, chomp, &mut start, batch)?;
    cx.array(&[lines.value(), cx.value((start < this.len(cx)).then_some(start))?])
}

/// The spans of consecutive pieces with the given lengths.
pub fn consecutive(lengths: impl Iterator<Item = usize>) -> impl Iterator<Item = Span<usize>> {
    lengths.scan(0, |end, len| {
        *end += len;
        Some(*end - len..*end)
    })
}

/// `__chars -> Array`
fn chars<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Array<'s>> {
    text::substrings(cx, this, consecutive(this.encoding(cx).chars(this.bytes(cx)).map(<[u8]>::len)))
}

/// `__char_at_byte(offset) -> String or nil`
fn char_at_byte<'s>(cx: &mut Cx<'s>, this: Str<'s>, offset: i64) -> Result<Option<Str<'s>>> {
    let offset = usize::try_from(offset).ok().filter(|&offset| offset < this.len(cx));
    offset.map(|offset| this.substring(cx, offset..text::step(cx, this, offset))).transpose()
}

/// `__code_point -> Integer`: as `ord`, but any byte of a single-byte encoding is its own code point.
fn first_code_point<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<i64> {
    match this.bytes(cx) {
        [byte, ..] if this.encoding(cx).is_single_byte() => Ok((*byte).into()),
        _ => ord(cx, this),
    }
}

/// `ord -> Integer`
fn ord<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<i64> {
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
    match encoding.valid_width(bytes) {
        Some(width) => Ok(code_in(encoding, &bytes[..width]).into()),
        None if bytes.is_empty() => Err(cx.argument_error("empty string")),
        None => Err(text::invalid_bytes(cx, encoding)),
    }
}

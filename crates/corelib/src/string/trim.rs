//! Taking characters off the ends of a string. Each edit finds the span to keep.

use std::ops::Range as Span;

use super::selector::Selection;
use super::text::{self, ascii_at, code_in, is_space};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("strip", strip),
        method!("strip!", strip_in_place),
        method!("lstrip", lstrip),
        method!("lstrip!", lstrip_in_place),
        method!("rstrip", rstrip),
        method!("rstrip!", rstrip_in_place),
        method!("chomp", chomp),
        method!("chomp!", chomp_in_place),
        method!("chop", chop),
        method!("chop!", chop_in_place),
        method!("delete_prefix", delete_prefix),
        method!("delete_prefix!", delete_prefix_in_place),
        method!("delete_suffix", delete_suffix),
        method!("delete_suffix!", delete_suffix_in_place),
    ],
);

/// Cuts `this` down to `kept`, or returns `None` if that is all of it.
fn keep_only<'s>(cx: &mut Cx<'s>, this: Str<'s>, kept: Span<usize>) -> Result<Option<Str<'s>>> {
    cx.check_frozen(this)?;
    let len = this.len(cx);
    if kept.len() == len {
        return Ok(None);
    }
    this.splice(cx, kept.end..len, b"")?;
    if kept.start > 0 {
        this.splice(cx, 0..kept.start, b"")?;
    }
    Ok(Some(this))
}

#[derive(Clone, Copy, PartialEq)]
enum Ends {
    Left,
    Right,
    Both,
}

/// What is left without white space and NUL, or else without the characters that `selectors` choose.
#[inline]
fn stripped<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: &[Value<'s>], ends: Ends) -> Result<Span<usize>> {
    if !selectors.is_empty() {
        return stripped_of_selection(cx, this, selectors, ends);
    }
    if !this.encoding(cx).is_ascii_compatible() {
        return stripped_wide(cx, this, ends);
    }
    let bytes = this.bytes(cx);
    let is_blank = |byte: &&u8| is_space(**byte) || **byte == 0;
    let start = if ends == Ends::Right { 0 } else { bytes.iter().take_while(is_blank).count() };
    let tail = if ends == Ends::Left { 0 } else { bytes[start..].iter().rev().take_while(is_blank).count() };
    if !this.is_valid(cx) {
        check_broken_ends(cx, this, start, ends)?;
    }
    Ok(start..bytes.len() - tail)
}

#[cold]
fn stripped_wide(cx: &Cx<'_>, this: Str<'_>, ends: Ends) -> Result<Span<usize>> {
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
    let unit = encoding.min_width();
    let is_blank = |character: &&[u8]| ascii_at(encoding, character).is_some_and(|byte| is_space(byte) || byte == 0);
    let start = if ends == Ends::Right { 0 } else { unit * bytes.chunks(unit).take_while(is_blank).count() };
    if !this.is_valid(cx) {
        check_broken_ends(cx, this, start, ends)?;
    }
    if ends == Ends::Left {
        return Ok(start..bytes.len());
    }
    crate::encoding::require_characters(cx, encoding)?;
    Ok(start..bytes.len() - unit * bytes[start..].rchunks(unit).take_while(is_blank).count())
}

/// Broken text cannot be read backwards, and can be read forwards only as far as its first invalid byte.
#[cold]
fn check_broken_ends(cx: &Cx<'_>, this: Str<'_>, start: usize, ends: Ends) -> Result<()> {
    let encoding = this.encoding(cx);
    if ends != Ends::Right && !encoding.is_single_byte() && encoding.valid_width(&this.bytes(cx)[start..]).is_none() {
        return Err(text::invalid_bytes(cx, encoding));
    }
    if ends != Ends::Left {
        return Err(cx.error(class::COMPATIBILITY_ERROR, format!("invalid byte sequence in {}", encoding.name())));
    }
    Ok(())
}

fn stripped_of_selection<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    selectors: &[Value<'s>],
    ends: Ends,
) -> Result<Span<usize>> {
    let selection = Selection::new(cx, this, selectors)?;
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
    let is_selected = |character: &[u8]| selection.contains(cx, code_in(encoding, character));
    let mut kept = 0..bytes.len();
    for character in encoding.chars(bytes).take_while(|_| ends != Ends::Right) {
        if !is_selected(character)? {
            break;
        }
        kept.start += character.len();
    }
    while ends != Ends::Left && !kept.is_empty() {
        let last = encoding.char_start(bytes, kept.end - 1);
        if !is_selected(&bytes[last..kept.end])? {
            break;
        }
        kept.end = last;
    }
    Ok(kept)
}

/// `strip(*selectors) -> String`
fn strip<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Str<'s>> {
    stripped(cx, this, &selectors, Ends::Both).and_then(|kept| this.substring(cx, kept))
}

/// `strip!(*selectors) -> self or nil`
fn strip_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Option<Str<'s>>> {
    stripped(cx, this, &selectors, Ends::Both).and_then(|kept| keep_only(cx, this, kept))
}

/// `lstrip(*selectors) -> String`
fn lstrip<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Str<'s>> {
    stripped(cx, this, &selectors, Ends::Left).and_then(|kept| this.substring(cx, kept))
}

/// `lstrip!(*selectors) -> self or nil`
fn lstrip_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Option<Str<'s>>> {
    stripped(cx, this, &selectors, Ends::Left).and_then(|kept| keep_only(cx, this, kept))
}

/// `rstrip(*selectors) -> String`
fn rstrip<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Str<'s>> {
    stripped(cx, this, &selectors, Ends::Right).and_then(|kept| this.substring(cx, kept))
}

/// `rstrip!(*selectors) -> self or nil`
fn rstrip_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Option<Str<'s>>> {
    stripped(cx, this, &selectors, Ends::Right).and_then(|kept| keep_only(cx, this, kept))
}

/// `bytes` without their last character, if that is `wanted`.
#[inline]
fn without_last(encoding: Encoding, bytes: &[u8], wanted: u8) -> Option<&[u8]> {
    if encoding.is_ascii_compatible() {
        return bytes.strip_suffix(&[wanted]);
    }
    let (rest, last) = bytes.split_at(bytes.len().checked_sub(encoding.min_width())?);
    (rest.len().is_multiple_of(last.len()) && ascii_at(encoding, last) == Some(wanted)).then_some(rest)
}

#[inline]
fn without_newline(encoding: Encoding, bytes: &[u8]) -> Option<&[u8]> {
    without_last(encoding, bytes, b'\n').map(|line| without_last(encoding, line, b'\r').unwrap_or(line))
}

fn chomped<'s>(cx: &mut Cx<'s>, this: Str<'s>, separator: Option<Value<'s>>) -> Result<Span<usize>> {
    let separator = separator.map_or_else(|| cx.global(sym!("$/")), Ok)?;
    if separator.is_nil() {
        return Ok(0..this.len(cx));
    }
    let separator = cx.to_str(separator)?;
    let (encoding, mut bytes) = (this.encoding(cx), this.bytes(cx));
    match separator.bytes(cx) {
        newline if without_last(separator.encoding(cx), newline, b'\n').is_some_and(<[u8]>::is_empty) => {
            bytes = without_newline(encoding, bytes).or_else(|| without_last(encoding, bytes, b'\r')).unwrap_or(bytes);
        }
        b"" => {
            while let Some(shorter) = without_newline(encoding, bytes) {
                bytes = shorter;
            }
        }
        longer if longer.len() > bytes.len() => {}
        _ => return without_suffix(cx, this, separator),
    }
    Ok(0..bytes.len())
}

/// `chomp(separator = $/) -> String`
fn chomp<'s>(cx: &mut Cx<'s>, this: Str<'s>, separator: Option<Value<'s>>) -> Result<Str<'s>> {
    chomped(cx, this, separator).and_then(|kept| this.substring(cx, kept))
}

/// `chomp!(separator = $/) -> self or nil`
fn chomp_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, separator: Option<Value<'s>>) -> Result<Option<Str<'s>>> {
    chomped(cx, this, separator).and_then(|kept| keep_only(cx, this, kept))
}

fn chopped(cx: &Cx<'_>, this: Str<'_>) -> Span<usize> {
    let bytes = this.bytes(cx);
    let last_char = || match this.encoding(cx) {
        // As in Ruby, whatever continues a character goes with it, valid or not.
        Encoding::UTF_8 => bytes.iter().rposition(|byte| byte & 0xC0 != 0x80).unwrap_or(0),
        encoding => encoding.char_start(bytes, bytes.len().saturating_sub(1)),
    };
    0..without_newline(this.encoding(cx), bytes).map_or_else(last_char, <[u8]>::len)
}

/// `chop -> String`, without the last character or a last `\r\n`.
fn chop<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    this.substring(cx, chopped(cx, this))
}

/// `chop! -> self or nil`
fn chop_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Option<Str<'s>>> {
    keep_only(cx, this, chopped(cx, this))
}

fn without_prefix(cx: &Cx<'_>, this: Str<'_>, prefix: Str<'_>) -> Result<Span<usize>> {
    Ok(if text::starts_with(cx, this, prefix)? { prefix.len(cx) } else { 0 }..this.len(cx))
}

/// `delete_prefix(prefix) -> String`
fn delete_prefix<'s>(cx: &mut Cx<'s>, this: Str<'s>, prefix: Str<'s>) -> Result<Str<'s>> {
    this.substring(cx, without_prefix(cx, this, prefix)?)
}

/// `delete_prefix!(prefix) -> self or nil`
fn delete_prefix_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, prefix: Str<'s>) -> Result<Option<Str<'s>>> {
    keep_only(cx, this, without_prefix(cx, this, prefix)?)
}

fn without_suffix(cx: &Cx<'_>, this: Str<'_>, suffix: Str<'_>) -> Result<Span<usize>> {
    let found = suffix.is_valid(cx) && text::ends_with(cx, this, suffix)?;
    Ok(0..this.len(cx) - if found { suffix.len(cx) } else { 0 })
}

/// `delete_suffix(suffix) -> String`
fn delete_suffix<'s>(cx: &mut Cx<'s>, this: Str<'s>, suffix: Str<'s>) -> Result<Str<'s>> {
    this.substring(cx, without_suffix(cx, this, suffix)?)
}

/// `delete_suffix!(suffix) -> self or nil`
fn delete_suffix_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, suffix: Str<'s>) -> Result<Option<Str<'s>>> {
    keep_only(cx, this, without_suffix(cx, this, suffix)?)
}

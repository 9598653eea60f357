//! Writing patterns as text: `inspect`, `to_s`, `Regexp.escape` and `Regexp.union`.

use std::borrow::Cow;

use super::compiled::{self, Compiled};
use super::methods::{subject_of, try_to_regexp};
use super::{Regexp, option, unicode};
use crate::encoding;
use crate::prelude::*;
use crate::string::text::{ascii_at, code_in, is_space};

pub static METHODS: Topic = Topic::new(
    class::REGEXP,
    &[
        method!("escape", escape).singleton(),
        method!("quote", escape).singleton(),
        method!("union", union).singleton(),
        method!("inspect", inspect),
        method!("to_s", to_s),
    ],
);

/// Appends `source` as it would stand between slashes, in text whose encoding is `display`.
fn push_source(cx: &Cx<'_>, out: &mut ByteBuffer, display: Encoding, encoding: Encoding, source: &[u8]) -> Result<()> {
    let (mut is_escaped, is_shown) = (false, encoding == display && encoding != Encoding::BINARY);
    for character in encoding.chars(source) {
        let (ascii, code) = (ascii_at(encoding, character), || code_in(encoding, character));
        let mut push = |bytes: &[u8]| out.extend_from_slice(cx, bytes);
        match (ascii, character) {
            (Some(b'/'), _) if !is_escaped => push(br"\/"),
            (Some(byte), _) if byte.is_ascii_graphic() || is_space(byte) || is_escaped => out.push(cx, byte),
            (None, [_]) if is_escaped || (is_shown && encoding.valid_width(character).is_some()) => push(character),
            (Some(_), _) | (_, [_]) => push(format!("\\x{:02X}", code()).as_bytes()),
            _ if is_shown && (is_escaped || !encoding.is_unicode() || unicode::is_printable(code())) => push(character),
            _ if !encoding.is_unicode() => push(format!("\\x{{{:X}}}", code()).as_bytes()),
            _ if is_shown || code() > 0xFFFF => push(format!("\\u{{{:X}}}", code()).as_bytes()),
            _ => push(format!("\\u{:04X}", code()).as_bytes()),
        }?;
        is_escaped = !is_escaped && ascii == Some(b'\\');
    }
    Ok(())
}

fn letters(options: u8) -> impl Iterator<Item = u8> {
    option::LETTERS.iter().filter(move |(_, bit)| options & bit != 0).map(|&(letter, _)| letter)
}

/// A pattern as a literal, such as `/a/i`.
pub(super) fn literal(
    cx: &Cx<'_>,
    display: Encoding,
    encoding: Encoding,
    source: &[u8],
    options: u8,
) -> Result<ByteBuffer> {
    let mut out = ByteBuffer::from_slice(cx, b"/")?;
    push_source(cx, &mut out, display, encoding, source)?;
    out.push(cx, b'/')?;
    out.extend(cx, letters(options))?;
    if options & option::NOENCODING != 0 {
        out.push(cx, b'n')?;
    }
    Ok(out)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Str<'s>> {
    if !this.is_initialized(cx) {
        return cx.string(cx.default_to_s(this.value()));
    }
    let compiled = this.compiled(cx)?;
    let display = encoding::for_display(cx);
    let encoding = Some(compiled.encoding).filter(|encoding| encoding.is_ascii_compatible()).unwrap_or(display);
    cx.string_in(encoding, literal(cx, display, compiled.encoding, this.source(cx)?.bytes(cx), compiled.options)?)
}

/// Applies the letters of a leading `(?on-off` to `options`, and returns them with what follows.
fn leading_options(source: &[u8], mut options: u8) -> Option<(u8, &[u8])> {
    let mut rest = source.strip_prefix(b"(?")?;
    let mut is_negated = false;
    loop {
        match (*rest.first()?, option::for_letter(rest[0])) {
            (_, Some(bit)) => options = if is_negated { options & !bit } else { options | bit },
            (b'-', _) if !is_negated => is_negated = true,
            _ => return Some((options, rest)),
        }
        rest = &rest[1..];
    }
}

/// Moves any options that govern the whole of `source` out of it.
fn hoist_options<'t>(cx: &Cx<'_>, encoding: Encoding, source: &'t [u8], options: u8) -> Result<(u8, &'t [u8])> {
    let mut hoisted = (options, source);
    while hoisted.1.starts_with(b"(?") {
        match leading_options(hoisted.1, hoisted.0) {
            Some((options, [b')', rest @ ..])) => hoisted = (options, rest),
            // The last parenthesis closes the first only if what lies between is a pattern.
            Some((options, [b':', inner @ .., b')'])) if compiled::is_valid(cx, inner, encoding, options)? => {
                return Ok((options, inner));
            }
            _ => return Ok((options, source)),
        }
    }
    Ok(hoisted)
}

/// Text in a form that can be read for ASCII: itself, or UTF-16 and UTF-32 as UTF-8.
fn narrowed(encoding: Encoding, bytes: &[u8]) -> (Encoding, Cow<'_, [u8]>) {
    match encoding.min_width() {
        1 => (encoding, bytes.into()),
        _ => (Encoding::UTF_8, encoding::unicode_text(encoding, bytes).into_bytes().into()),
    }
}

/// A string in `encoding` of [`narrowed`] text.
fn widened<'s>(cx: &Cx<'s>, encoding: Encoding, bytes: &[u8]) -> Result<Str<'s>> {
    match encoding.min_width() {
        1 => cx.string_in(encoding, bytes),
        _ => cx.string_in(encoding, encoding::unicode_bytes(encoding, &String::from_utf8_lossy(bytes))),
    }
}

/// `to_s -> String`: a group that means the same wherever it is put.
fn to_s<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Str<'s>> {
    let compiled = this.compiled(cx)?;
    let (encoding, source) = narrowed(compiled.encoding, this.source(cx)?.bytes(cx));
    let (options, source) = hoist_options(cx, encoding, &source, compiled.options)?;
    let mut out = ByteBuffer::from_slice(cx, b"(?")?;
    out.extend(cx, letters(options))?;
    if letters(!options).next().is_some() {
        out.push(cx, b'-')?;
        out.extend(cx, letters(!options))?;
    }
    out.push(cx, b':')?;
    push_source(cx, &mut out, encoding, encoding, source)?;
    out.push(cx, b')')?;
    widened(cx, compiled.encoding, &out)
}

/// The source of a pattern that matches just `string`.
pub(super) fn escaped<'s>(cx: &Cx<'s>, string: Str<'_>) -> Result<Str<'s>> {
    let mut out = ByteBuffer::with_capacity(cx, string.len(cx))?;
    let (encoding, bytes) = narrowed(string.encoding(cx), string.bytes(cx));
    for character in encoding.chars(&bytes) {
        match *character {
            [byte @ b'\t'..=b'\r'] => out.extend_from_slice(cx, &[b'\\', b"tnvfr"[usize::from(byte - b'\t')]])?,
            [byte] if br"[]{}()|-*.\?+^$# ".contains(&byte) => out.extend_from_slice(cx, &[b'\\', byte])?,
            _ => out.extend_from_slice(cx, character)?,
        }
    }
    widened(cx, if string.is_ascii(cx) { Encoding::US_ASCII } else { string.encoding(cx) }, &out)
}

/// `Regexp.escape(string or symbol) -> String`
fn escape<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Value<'s>) -> Result<Str<'s>> {
    let string = subject_of(cx, text)?.ok_or_else(|| cx.conversion_error(text, "String"))?;
    escaped(cx, string)
}

/// `Regexp.union(*patterns)` or `Regexp.union(array) -> Regexp`
fn union<'s>(cx: &mut Cx<'s>, class: Value<'s>, arguments: Rest<'s>) -> Result<Value<'s>> {
    let list = if let [only] = *arguments { cx.try_to_ary(only)? } else { None };
    let patterns = list.map_or_else(|| cx.array(&arguments), Ok)?;
    let count = patterns.len(cx);
    let (mut joined, mut fixed, mut has_plain) = (ByteBuffer::new(), None, false);
    for index in 0..count {
        let pattern = patterns.get(cx, index).unwrap_or(Value::NIL);
        let regexp = try_to_regexp(cx, pattern)?;
        let source = match regexp {
            Some(regexp) if count == 1 => return Ok(regexp.value()),
            Some(regexp) => to_s(cx, regexp)?,
            None => escape(cx, class, pattern)?,
        };
        let encoding = source.encoding(cx);
        let is_fixed = regexp.map_or(Ok(!source.is_ascii(cx)), |regexp| regexp.compiled(cx).map(Compiled::is_fixed))?;
        if is_fixed && let Some(other) = fixed.replace(encoding).filter(|&other| other != encoding) {
            let (other, encoding) = (encoding::label(other), encoding::label(encoding));
            return Err(cx.argument_error(format!("incompatible encodings: {other} and {encoding}")));
        }
        has_plain |= !is_fixed;
        if index > 0 {
            joined.extend_from_slice(cx, &encoding::unicode_bytes(encoding, "|"))?;
        }
        joined.extend_from_slice(cx, source.bytes(cx))?;
        cx.poll()?;
    }
    let encoding = fixed.unwrap_or(Encoding::BINARY);
    if has_plain && !encoding.is_ascii_compatible() {
        return Err(cx.argument_error(format!("incompatible encodings: {} and US-ASCII", encoding.name())));
    }
    let source = cx.string_in(encoding, if count == 0 { b"(?!)" } else { &joined[..] })?;
    Ok(Regexp::new(cx, source, 0)?.value())
}

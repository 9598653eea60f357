//! Writing a string as a literal: `inspect` and `dump`.

use super::text::{CHARACTER_NANOSECONDS, Piece, ascii_at, code_in, push_fmt};
use crate::encoding::{self, Codec};
use crate::prelude::*;
use crate::regexp::unicode;

pub static METHODS: Topic = Topic::new(class::STRING, &[method!("inspect", inspect_method), method!("dump", dump)]);

/// The control characters that have an escape of their own, with its letter.
pub const NAMED_ESCAPES: [(u8, u8); 8] =
    [(b'\n', b'n'), (b'\t', b't'), (b'\r', b'r'), (0x0C, b'f'), (0x0B, b'v'), (0x08, b'b'), (0x07, b'a'), (0x1B, b'e')];

/// The most plain characters that are copied between two checks of the limits.
const LONGEST_RUN: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Leaves as they are the printable characters of this encoding.
    Inspect(Encoding),
    /// Writes only ASCII.
    Dump,
    /// Escapes only what is not ASCII.
    Bare,
}

/// The character to put after a backslash for `byte`, if it has such an escape where `after` follows it.
fn short_escape(encoding: Encoding, byte: u8, after: &[u8]) -> Option<u8> {
    match byte {
        b'"' | b'\\' => Some(byte),
        b'#' => matches!(ascii_at(encoding, after), Some(b'{' | b'$' | b'@')).then_some(byte),
        ..b' ' => NAMED_ESCAPES.iter().find(|(control, _)| *control == byte).map(|&(_, letter)| letter),
        _ => None,
    }
}

/// Whether a valid `character` beyond ASCII can be shown as itself.
fn is_printable(encoding: Encoding, character: &[u8]) -> bool {
    if encoding.is_unicode() {
        return unicode::is_printable(code_in(encoding, character));
    }
    let letter = || Codec::of(encoding).and_then(|codec| codec.decode(character));
    character.len() > 1 || letter().is_some_and(|letter| unicode::is_printable(letter.into()))
}

/// Whether `byte` is an ASCII character that is never escaped.
fn is_plain(byte: u8) -> bool {
    matches!(byte, b' ' | b'!' | b'$'..=b'[' | b']'..=b'~')
}

fn push_escaped(cx: &Cx<'_>, out: &mut ByteBuffer, encoding: Encoding, mut rest: &[u8], style: Style) -> Result<()> {
    while !rest.is_empty() {
        let most = if encoding.is_ascii_compatible() { LONGEST_RUN } else { 0 };
        let plain = rest.iter().take(most).take_while(|&&byte| is_plain(byte)).count();
        cx.work(4 * CHARACTER_NANOSECONDS + plain)?;
        out.extend_from_slice(cx, rest.split_off(..plain).unwrap_or_default())?;
        if !rest.is_empty() {
            push_next(out.room(cx, 1)?, encoding, &mut rest, style);
        }
    }
    Ok(())
}

/// Takes the first character off `rest`, and appends it.
fn push_next(out: &mut Piece, encoding: Encoding, rest: &mut &[u8], style: Style) {
    let (is_unicode, has_ascii) = (encoding.is_unicode(), !encoding.is_dummy());
    let is_valid = encoding.valid_width(rest).is_some();
    let character = rest.split_off(..encoding.char_width(rest)).unwrap_or_default();
    let code = code_in(encoding, character);
    let ascii = u8::try_from(code).ok().filter(|byte| byte.is_ascii() && is_valid);
    let escapes = |byte: &u8| *byte < b' ' || (has_ascii && style != Style::Bare);
    if let Some(letter) = ascii.filter(escapes).and_then(|byte| short_escape(encoding, byte, rest)) {
        out.extend_from_slice(&[b'\\', letter]);
    } else if let Some(byte @ b' '..=b'~') = ascii.filter(|_| has_ascii) {
        out.push(byte);
    } else if !is_valid || (style == Style::Dump && ascii.is_some()) {
        let bytes = if is_valid { &[code as u8] } else { character };
        bytes.iter().for_each(|byte| push_fmt(out, format_args!("\\x{byte:02X}")));
    } else if style == Style::Inspect(encoding) && is_printable(encoding, character) {
        out.extend_from_slice(character);
    } else {
        match (is_unicode, code) {
            (true, ..0x1_0000) => push_fmt(out, format_args!("\\u{code:04X}")),
            (true, _) => push_fmt(out, format_args!("\\u{{{code:X}}}")),
            (false, ..0x100) => push_fmt(out, format_args!("\\x{code:02X}")),
            (false, _) => push_fmt(out, format_args!("\\x{{{code:X}}}")),
        }
    }
}

fn quote(cx: &Cx<'_>, encoding: Encoding, bytes: &[u8], style: Style) -> Result<ByteBuffer> {
    let mut out = ByteBuffer::with_capacity(cx, bytes.len() + 2)?;
    out.push(cx, b'"')?;
    push_escaped(cx, &mut out, encoding, bytes, style)?;
    out.push(cx, b'"')?;
    Ok(out)
}

/// What `inspect` shows for a few `bytes` in `encoding`, as UTF-8.
pub fn quoted(encoding: Encoding, bytes: &[u8]) -> Piece {
    quoted_for(Encoding::UTF_8, encoding, bytes)
}

/// What `inspect` shows for a few `bytes` in `encoding`, as text in `display`.
pub fn quoted_for(display: Encoding, encoding: Encoding, mut bytes: &[u8]) -> Piece {
    let mut out = Piece::from_slice(b"\"");
    while !bytes.is_empty() {
        push_next(&mut out, encoding, &mut bytes, Style::Inspect(display));
    }
    out.push(b'"');
    out
}

/// What an object's `inspect` returned, escaped if it could not be put in the `inspect` of another.
#[inline]
pub fn displayable<'s>(cx: &Cx<'s>, text: Str<'s>) -> Result<Str<'s>> {
    if text.is_ascii(cx) || text.encoding(cx) == encoding::for_display(cx) {
        return Ok(text);
    }
    let mut out = ByteBuffer::new();
    push_escaped(cx, &mut out, text.encoding(cx), text.bytes(cx), Style::Bare)?;
    cx.string_in(Encoding::US_ASCII, out)
}

/// What the built-in `String#inspect` returns.
pub fn inspect<'s>(cx: &Cx<'s>, string: Str<'_>) -> Result<Str<'s>> {
    let display = encoding::for_display(cx);
    cx.string_in(display, quote(cx, string.encoding(cx), string.bytes(cx), Style::Inspect(display))?)
}

/// `inspect -> String`
fn inspect_method<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    inspect(cx, this)
}

/// `dump -> String`. Only UTF-8 is written by characters.
fn dump<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    let encoding = this.encoding(cx);
    let mut out =
        quote(cx, if encoding == Encoding::UTF_8 { encoding } else { Encoding::BINARY }, this.bytes(cx), Style::Dump)?;
    if encoding.is_ascii_compatible() {
        return cx.string_in(encoding, out);
    }
    push_fmt(out.room(cx, 1)?, format_args!(".dup.force_encoding(\"{}\")", encoding.name()));
    cx.string_in(Encoding::BINARY, out)
}

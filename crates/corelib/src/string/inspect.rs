//! Writing a string as a literal: `inspect` and `dump`.

use super::text::{Buffer, code_point, push_fmt};
use crate::prelude::*;
use crate::regexp::unicode;

pub static METHODS: Topic = Topic::new(class::STRING, &[method!("inspect", inspect_method), method!("dump", dump)]);

/// The control characters that have an escape of their own, with its letter.
pub const NAMED_ESCAPES: [(u8, u8); 8] =
    [(b'\n', b'n'), (b'\t', b't'), (b'\r', b'r'), (0x0C, b'f'), (0x0B, b'v'), (0x08, b'b'), (0x07, b'a'), (0x1B, b'e')];

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Leaves printable characters as they are.
    Inspect,
    /// Writes only ASCII.
    Dump,
}

/// The character to put after a backslash for the first byte of `rest`, if it has such an escape.
fn short_escape(rest: &[u8]) -> Option<u8> {
    match *rest {
        [byte @ (b'"' | b'\\'), ..] | [byte @ b'#', b'{' | b'$' | b'@', ..] => Some(byte),
        [byte @ ..b' ', ..] => NAMED_ESCAPES.iter().find(|(control, _)| *control == byte).map(|&(_, letter)| letter),
        _ => None,
    }
}

fn quote(encoding: Encoding, mut rest: &[u8], style: Style) -> Buffer {
    let mut out = Buffer::with_capacity(rest.len() + 2);
    out.push(b'"');
    while let Some(&byte) = rest.first() {
        let width = encoding.valid_width(rest);
        let character = &rest[..width.unwrap_or(1)];
        let code = code_point(character);
        if let Some(letter) = short_escape(rest) {
            out.extend_from_slice(&[b'\\', letter]);
        } else if matches!(byte, b' '..=b'~') {
            out.push(byte);
        } else if encoding != Encoding::UTF_8 || width.is_none() || (style == Style::Dump && byte.is_ascii()) {
            push_fmt(&mut out, format_args!("\\x{byte:02X}"));
        } else if style == Style::Inspect && unicode::is_printable(code) {
            out.extend_from_slice(character);
        } else if code > 0xFFFF {
            push_fmt(&mut out, format_args!("\\u{{{code:X}}}"));
        } else {
            push_fmt(&mut out, format_args!("\\u{code:04X}"));
        }
        rest = &rest[character.len()..];
    }
    out.push(b'"');
    out
}

/// What `inspect` shows for `bytes` in `encoding`, as UTF-8.
pub fn quoted(encoding: Encoding, bytes: &[u8]) -> Buffer {
    quote(encoding, bytes, Style::Inspect)
}

/// What the built-in `String#inspect` returns.
pub fn inspect<'s>(cx: &Cx<'s>, string: Str<'_>) -> Result<Str<'s>> {
    cx.string(quoted(string.encoding(cx), string.bytes(cx)))
}

/// `inspect -> String`
fn inspect_method<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    inspect(cx, this)
}

/// `dump -> String`
fn dump<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    cx.string_in(this.encoding(cx), quote(this.encoding(cx), this.bytes(cx), Style::Dump))
}

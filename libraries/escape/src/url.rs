//! Percent-encoding.

use inlay_corelib::library::exports::encoding;
use inlay_corelib::library::prelude::*;

/// Where the text goes. In a form, a space is written `+`.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Form,
    Component,
}

fn escape<'s>(cx: &mut Cx<'s>, text: Str<'s>, place: Place) -> Result<Str<'s>> {
    let digit = |value: u8| b"0123456789ABCDEF"[usize::from(value)];
    let mut out = ByteBuffer::with_capacity(cx, text.len(cx))?;
    for &byte in text.bytes(cx) {
        match byte {
            b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'.' | b'_' | b'~' => out.push(cx, byte)?,
            b' ' if place == Place::Form => out.push(cx, b'+')?,
            _ => out.extend_from_slice(cx, &[b'%', digit(byte >> 4), digit(byte & 15)])?,
        }
    }
    cx.string_in(text.encoding(cx), out)
}

/// The result is in `wanted` if it is valid there, and otherwise in the encoding of `text`.
fn unescape<'s>(cx: &mut Cx<'s>, text: Str<'s>, wanted: Option<Value<'s>>, place: Place) -> Result<Str<'s>> {
    let accepted = || cx.registered(sym!(cx, "CGI")).as_module()?.try_class_var(cx, sym!(cx, "@@accept_charset"));
    let wanted = wanted.or_else(accepted);
    let wanted = wanted.map_or(Ok(Encoding::UTF_8), |wanted| encoding::from_value(cx, wanted))?;
    let value = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let (mut rest, mut out) = (text.bytes(cx), ByteBuffer::new());
    loop {
        let (byte, used) = match *rest {
            [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (value(high) << 4 | value(low), 3)
            }
            [b'+', ..] if place == Place::Form => (b' ', 1),
            [byte, ..] => (byte, 1),
            [] => break,
        };
        out.push(cx, byte)?;
        rest = &rest[used..];
    }
    let result = cx.string_in(wanted, &out)?;
    if result.is_valid(cx) { Ok(result) } else { cx.string_in(text.encoding(cx), &out) }
}

/// `CGI.escape(string) -> String`
pub fn escape_form<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>) -> Result<Str<'s>> {
    escape(cx, text, Place::Form)
}

/// `CGI.escapeURIComponent(string) -> String`
pub fn escape_component<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>) -> Result<Str<'s>> {
    escape(cx, text, Place::Component)
}

/// `CGI.unescape(string, encoding = @@accept_charset) -> String`
pub fn unescape_form<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, wanted: Option<Value<'s>>) -> Result<Str<'s>> {
    unescape(cx, text, wanted, Place::Form)
}

/// `CGI.unescapeURIComponent(string, encoding = @@accept_charset) -> String`
pub fn unescape_component<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    text: Str<'s>,
    wanted: Option<Value<'s>>,
) -> Result<Str<'s>> {
    unescape(cx, text, wanted, Place::Component)
}

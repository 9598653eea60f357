//! Reading the numeral at the start of a text.

use inlay_corelib::library::exports::numeric::lenient_integer;
use inlay_corelib::library::prelude::*;

fn skip_spaces(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| matches!(byte, b' ' | b'\t'..=b'\r')).count()..]
}

/// Moves digits from `text` to `out`, without the single underscores between them, and tells how many they were.
fn take_digits(cx: &Cx<'_>, text: &mut &[u8], out: &mut ByteBuffer) -> Result<usize> {
    let start = out.len();
    loop {
        *text = match *text {
            [digit @ b'0'..=b'9', rest @ ..] => out.push(cx, *digit).map(|()| rest)?,
            [b'_', b'0'..=b'9', ..] if out.len() > start => &text[1..],
            _ => return Ok(out.len() - start),
        };
    }
}

/// Takes a sign, and gives the start of a numeral with it.
fn take_sign(cx: &Cx<'_>, text: &mut &[u8]) -> Result<ByteBuffer> {
    let sign = text.split_off(..usize::from(matches!(text.first(), Some(b'+' | b'-')))).unwrap_or_default();
    ByteBuffer::from_slice(cx, sign)
}

fn take_exponent<'s>(cx: &Cx<'s>, text: &mut &[u8]) -> Result<Option<Value<'s>>> {
    let [b'e' | b'E' | b'd' | b'D', rest @ ..] = *text else { return Ok(None) };
    let mut rest = rest;
    let mut numeral = take_sign(cx, &mut rest)?;
    if take_digits(cx, &mut rest, &mut numeral)? == 0 {
        return Ok(None);
    }
    *text = rest;
    lenient_integer(cx, &numeral, 10).map(Some)
}

/// `Numeral.read(text) -> [digits, exponent, places, is_negative, is_all]`, where `is_all` tells whether the text is a
/// numeral and nothing else.
pub fn read<'s>(cx: &Cx<'s>, _: Value<'s>, text: Str<'s>) -> Result<Array<'s>> {
    if text.bytes(cx).contains(&0) {
        return Err(cx.argument_error("string contains null byte"));
    }
    let mut rest = skip_spaces(text.bytes(cx));
    let mut numeral = take_sign(cx, &mut rest)?;
    let whole = take_digits(cx, &mut rest, &mut numeral)?;
    let has_point = rest.starts_with(b".");
    rest = &rest[usize::from(has_point)..];
    let places = if has_point { take_digits(cx, &mut rest, &mut numeral)? } else { 0 };
    let exponent = take_exponent(cx, &mut rest)?;
    if !has_point && exponent.is_none() {
        rest = rest.strip_prefix(b"_").unwrap_or(rest);
    }
    let (is_negative, is_all) = (numeral.starts_with(b"-"), whole + places > 0 && skip_spaces(rest).is_empty());
    let digits = lenient_integer(cx, &numeral, 10)?;
    cx.array(&[digits, exponent.unwrap_or(0.into()), cx.value(places)?, is_negative.into(), is_all.into()])
}

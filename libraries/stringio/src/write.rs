//! Changing a StringIO's string.

use inlay_corelib::library::exports::encoding;
use inlay_corelib::library::exports::io::reader::{bytes_to_unget, character_to_unget};
use inlay_corelib::library::exports::io::{errno, transcode};
use inlay_corelib::library::prelude::*;

use super::{State, StringIo};

pub static METHODS: &[MethodRow] = &[
    method!("write", write),
    method!("truncate", truncate),
    method!("ungetc", unget_character),
    method!("ungetbyte", unget_byte),
];

/// Adds zero bytes to `string` until it has `length`.
fn pad(cx: &mut Cx<'_>, string: Str<'_>, length: usize) -> Result<()> {
    const ZEROS: &[u8] = &[0; 4096];
    cx.check_frozen(string)?;
    cx.make_room(length.saturating_sub(string.len(cx)))?;
    while string.len(cx) < length {
        string.append(cx, &ZEROS[..ZEROS.len().min(length - string.len(cx))])?;
    }
    Ok(())
}

/// `text` in `encoding`. Bytes that have no real encoding, on either side, are taken as they are.
fn converted<'s>(cx: &mut Cx<'s>, text: Str<'s>, encoding: Encoding) -> Result<Str<'s>> {
    let is_raw = |encoding| encoding == Encoding::BINARY || encoding == Encoding::US_ASCII;
    let own = text.encoding(cx);
    if own == encoding || is_raw(encoding) || own == Encoding::BINARY {
        return Ok(text);
    }
    transcode(cx, text, encoding, Value::NIL).or_else(|error| {
        cx.rescue(error, class::ENCODING_ERROR)?;
        if is_raw(own) { Ok(text) } else { Err(encoding::incompatible(cx, encoding, own)) }
    })
}

/// `write(*objects) -> Integer`
fn write<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, objects: Rest<'s>) -> Result<usize> {
    objects.iter().try_fold(0, |total, &object| {
        let text = cx.to_s(object)?;
        Ok(total + write_text(cx, this, text)?)
    })
}

/// Writes `text`, and a newline if `ends_line`, if `port` is a StringIO. It returns whether it is.
pub fn write_directly(cx: &mut Cx<'_>, port: Value<'_>, text: Str<'_>, ends_line: bool) -> Result<bool> {
    if port.as_record().is_none_or(|record| record.payload::<State>(cx).is_none()) {
        return Ok(false);
    }
    let (this, text) = (StringIo::from_value(cx, cx.keep(port))?, cx.to_str(text)?);
    write_text(cx, this, text)?;
    if ends_line {
        write_text(cx, this, cx.string_in(Encoding::US_ASCII, "\n")?)?;
    }
    Ok(true)
}

fn write_text<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, text: Str<'s>) -> Result<usize> {
    let encoding = this.encoding(cx, this.writable(cx)?);
    let is_plain = text.encoding(cx) == encoding || (encoding == Encoding::UTF_8 && text.is_ascii(cx));
    let text = if is_plain { text } else { converted(cx, text, encoding)? };
    let (string, count) = (this.string(cx)?, text.len(cx));
    let start = if this.state(cx).appends { string.len(cx) } else { this.state(cx).position };
    if start == string.len(cx) && is_plain && string.encoding(cx) == encoding {
        string.append_str(cx, text)?;
    } else if count > 0 {
        let bytes = text.stable_bytes(cx);
        pad(cx, string, start)?;
        string.splice(cx, start..string.len(cx).min(start + count), bytes)?;
    }
    this.state_mut(cx).position = start + count;
    Ok(count)
}

/// `truncate(length) -> 0`
fn truncate<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, length: i64) -> Result<i64> {
    let string = this.writable(cx)?;
    let length = usize::try_from(length).map_err(|_| errno(cx, libc::EINVAL, "negative length"))?;
    pad(cx, string, length)?;
    string.splice(cx, length..string.len(cx), b"").map(|()| 0)
}

/// Writes `bytes` before the position, and moves back to their start.
fn unget(cx: &mut Cx<'_>, this: StringIo<'_>, bytes: &[u8]) -> Result<()> {
    let (string, end) = (this.modifiable(cx)?, this.state(cx).position);
    if !bytes.is_empty() {
        pad(cx, string, end)?;
        string.splice(cx, end.saturating_sub(bytes.len())..end, bytes)?;
        this.state_mut(cx).position = end.saturating_sub(bytes.len());
    }
    Ok(())
}

/// `ungetc(string, integer or nil) -> nil`
fn unget_character<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, character: Value<'s>) -> Result<()> {
    let encoding = this.encoding(cx, this.readable(cx)?);
    if character.is_nil() {
        return Ok(());
    }
    let text = character_to_unget(cx, character, encoding)?;
    let bytes = converted(cx, text, encoding)?.stable_bytes(cx);
    unget(cx, this, bytes)
}

/// `ungetbyte(string, integer or nil) -> nil`
fn unget_byte<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, byte: Value<'s>) -> Result<()> {
    this.readable(cx)?;
    bytes_to_unget(cx, byte).and_then(|bytes| unget(cx, this, bytes))
}

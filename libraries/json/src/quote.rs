//! Writes the strings of a JSON text.

use inlay_corelib::library::exports::encoding;
use inlay_corelib::library::exports::string::CHARACTER_NANOSECONDS;
use inlay_corelib::library::prelude::*;

use super::{json_error, plain_length};

/// What is escaped beyond what must be.
#[derive(Clone, Copy, Default)]
pub struct Escapes {
    /// Everything that is not ASCII.
    pub is_ascii_only: bool,
    /// What could end a script in a page: `/` and the separators of lines and paragraphs.
    pub is_script_safe: bool,
}

/// Writes `text`, which is valid UTF-8, in quotes.
#[inline]
pub fn write(cx: &Cx<'_>, output: &mut LongByteBuffer, text: &[u8], escapes: Escapes) -> Result<()> {
    let plain = plain_length(text);
    if plain < text.len() || escapes.is_ascii_only || escapes.is_script_safe {
        return write_escaped(cx, output, text, plain, escapes);
    }
    let output = output.room(cx, text.len() + 2)?;
    output.push(b'"');
    output.extend_from_slice(text);
    output.push(b'"');
    Ok(())
}

/// Like [`write()`], for a text that may need escapes, and whose [`plain_length`] is `run`.
#[inline(never)]
fn write_escaped(
    cx: &Cx<'_>,
    output: &mut LongByteBuffer,
    mut text: &[u8],
    mut run: usize,
    escapes: Escapes,
) -> Result<()> {
    output.push(cx, b'"')?;
    loop {
        let (plain, rest) = text.split_at(run);
        let is_cautious = escapes.is_ascii_only || escapes.is_script_safe;
        if is_cautious {
            write_cautiously(cx, output, plain, escapes)?;
        }
        let output = output.room(cx, plain.len() + UNIT_BYTES)?;
        if !is_cautious {
            output.extend_from_slice(plain);
        }
        let Some((&special, rest)) = rest.split_first() else {
            output.push(b'"');
            return Ok(());
        };
        write_special(output, special);
        (text, run) = (rest, plain_length(rest));
    }
}

/// The length of an escape such as `\u00e9`.
const UNIT_BYTES: usize = 6;

fn write_special(output: &mut Vec<u8>, special: u8) {
    let letter = match special {
        b'"' | b'\\' => special,
        0x08 => b'b',
        0x0C => b'f',
        b'\n' => b'n',
        b'\r' => b'r',
        b'\t' => b't',
        _ => return write_unit(output, special.into()),
    };
    output.extend_from_slice(&[b'\\', letter]);
}

fn write_cautiously(cx: &Cx<'_>, output: &mut LongByteBuffer, text: &[u8], escapes: Escapes) -> Result<()> {
    cx.work(text.len() * CHARACTER_NANOSECONDS)?;
    for character in String::from_utf8_lossy(text).chars() {
        let output = output.room(cx, 2 * UNIT_BYTES)?;
        let is_separator = matches!(character, '\u{2028}' | '\u{2029}');
        if (escapes.is_ascii_only && !character.is_ascii()) || (escapes.is_script_safe && is_separator) {
            character.encode_utf16(&mut [0; 2]).iter().for_each(|&unit| write_unit(output, unit));
        } else if escapes.is_script_safe && character == '/' {
            output.extend_from_slice(b"\\/");
        } else {
            output.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
        }
    }
    Ok(())
}

fn write_unit(output: &mut Vec<u8>, unit: u16) {
    output.extend_from_slice(b"\\u");
    output.extend([12, 8, 4, 0].map(|shift| b"0123456789abcdef"[usize::from(unit >> shift & 15)]));
}

pub fn transcode<'s>(cx: &mut Cx<'s>, string: Str<'_>) -> Result<Str<'s>> {
    let utf8 = encoding::object(cx, Encoding::UTF_8)?;
    let converted = cx.call(string, sym!(cx, "encode"), &[utf8])?;
    cx.to_str(converted)
}

/// A string whose bytes are the characters of `string` in valid UTF-8.
#[inline]
pub fn as_utf8<'s>(cx: &mut Cx<'s>, string: Str<'s>) -> Result<Str<'s>> {
    let is_utf8 = matches!(string.encoding(cx), Encoding::UTF_8 | Encoding::US_ASCII);
    if is_utf8 && string.is_valid(cx) { Ok(string) } else { convert(cx, string, is_utf8) }
}

#[cold]
fn convert<'s>(cx: &mut Cx<'s>, string: Str<'s>, claims_utf8: bool) -> Result<Str<'s>> {
    if string.encoding(cx) == Encoding::BINARY && str::from_utf8(string.bytes(cx)).is_ok() {
        let copy = cx.string(string.bytes(cx))?;
        if !copy.is_ascii(cx) {
            cx.warn("JSON.generate: UTF-8 string passed as BINARY, this will raise an encoding error in json 3.0")?;
        }
        return Ok(copy);
    }
    let message = match (!claims_utf8).then(|| transcode(cx, string)) {
        None => "source sequence is illegal/malformed utf-8".to_owned(),
        Some(Ok(converted)) => return Ok(converted),
        Some(Err(error)) => {
            let exception = cx.rescue(error, class::ENCODING_ERROR)?;
            cx.to_s(exception)?.text(cx).into_owned()
        }
    };
    Err(generator_error(cx, &message, string.value()))
}

#[cold]
pub fn generator_error(cx: &mut Cx<'_>, message: &str, object: Value<'_>) -> Error {
    json_error(cx, sym!(cx, "GeneratorError"), message, &[(sym!(cx, "@invalid_object"), object)])
}

//! Reads the strings of a JSON text.

use std::ops::Range;

use inlay_corelib::library::prelude::{self, Cx, LongByteBuffer};

use super::plain_length;
use super::problem::Problem;

/// Roughly what a byte takes in a string that is all escapes.
const BYTE_NANOSECONDS: usize = 4;

/// Reads the string whose opening quote is just before `start`. Gives its contents, which are in `buffer` only if they
/// have escapes, and the place after it.
#[inline(always)]
pub fn read<'t>(
    cx: &mut Cx<'_>,
    text: &'t [u8],
    start: usize,
    buffer: &'t mut LongByteBuffer,
    allows_controls: bool,
) -> prelude::Result<(&'t [u8], usize)> {
    let end = start + plain_length(&text[start..]);
    if text.get(end) == Some(&b'"') {
        return Ok((&text[start..end], end + 1));
    }
    read_escaped(cx, text, start..end, buffer, allows_controls)
}

/// Like [`read`], for a string that goes on after its `plain` start.
fn read_escaped<'t>(
    cx: &mut Cx<'_>,
    text: &[u8],
    plain: Range<usize>,
    buffer: &'t mut LongByteBuffer,
    allows_controls: bool,
) -> prelude::Result<(&'t [u8], usize)> {
    let start = plain.start;
    let end = find_end(text, plain.end, allows_controls).map_err(|problem| problem.raise(cx, text))?;
    cx.work((end - start) * BYTE_NANOSECONDS)?;
    buffer.clear();
    let unescaped = unescape_all(&text[..end], start, buffer.room(cx, end - start)?, allows_controls);
    unescaped.map_err(|problem| problem.raise(cx, text))?;
    Ok((buffer, end + 1))
}

/// The place of the closing quote.
fn find_end(text: &[u8], mut at: usize, allows_controls: bool) -> Result<usize, Problem> {
    loop {
        at += plain_length(text.get(at..).unwrap_or_default());
        match text.get(at) {
            Some(b'"') => return Ok(at),
            Some(b'\\') => at += 2,
            Some(_) if allows_controls => at += 1,
            Some(_) => return Err(Problem { message: CONTROL, at }),
            None => return Err(Problem { message: "unexpected end of input, expected closing \"", at }),
        }
    }
}

/// Appends what `text` says from `at` to its end.
fn unescape_all(text: &[u8], mut at: usize, buffer: &mut Vec<u8>, allows_controls: bool) -> Result<(), Problem> {
    while let Some(plain) = memchr::memchr(b'\\', &text[at..]) {
        buffer.extend_from_slice(&text[at..at + plain]);
        at += plain;
        if text[at + 1] == b'u' {
            at = read_unicode(text, at, buffer)?;
        } else {
            buffer.push(unescape(text[at + 1], allows_controls).map_err(|message| Problem { message, at })?);
            at += 2;
        }
    }
    buffer.extend_from_slice(&text[at..]);
    Ok(())
}

const CONTROL: &str = "invalid ASCII control character in string: %s";

fn unescape(letter: u8, allows_controls: bool) -> Result<u8, &'static str> {
    match letter {
        b'"' | b'\\' | b'/' => Ok(letter),
        b'b' => Ok(0x08),
        b'f' => Ok(0x0C),
        b'n' => Ok(b'\n'),
        b'r' => Ok(b'\r'),
        b't' => Ok(b'\t'),
        ..0x20 if allows_controls => Ok(letter),
        b'\n' => Err("Invalid unescaped newline character (\\n) in string: %s"),
        ..0x20 => Err(CONTROL),
        _ => Err("invalid escape character in string: %s"),
    }
}

/// The number in the `\uXXXX` at `at`.
fn code_unit(text: &[u8], at: usize) -> Result<u32, Problem> {
    let add_digit = |code, &digit: &u8| Some(code << 4 | char::from(digit).to_digit(16)?);
    let code = text.get(at + 2..at + 6).and_then(|digits| digits.iter().try_fold(0, add_digit));
    code.ok_or(Problem { message: "incomplete unicode character escape sequence at %s", at })
}

/// Appends the character of the `\u` escape or pair at `at`, and gives the place after it.
fn read_unicode(text: &[u8], at: usize, buffer: &mut Vec<u8>) -> Result<usize, Problem> {
    let (mut code, mut end) = (code_unit(text, at)?, at + 6);
    if (0xD800..0xDC00).contains(&code) {
        if !matches!(text[end..], [b'\\', b'u', _, _, _, _, ..]) {
            return Err(Problem { message: "incomplete surrogate pair at %s", at });
        }
        let low @ 0xDC00..0xE000 = code_unit(text, end)? else {
            return Err(Problem { message: "invalid surrogate pair at %s", at });
        };
        (code, end) = (0x1_0000 + ((code & 0x3FF) << 10 | low & 0x3FF), end + 6);
    }
    match char::from_u32(code) {
        Some(character) => buffer.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        // Half a pair is no character, but Ruby keeps it in the form of one.
        None => buffer.extend([0xED, 0x80 | (code >> 6 & 0x3F) as u8, 0x80 | (code & 0x3F) as u8]),
    }
    Ok(end)
}

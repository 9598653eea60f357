//! Reads the strings of a JSON text.

use super::plain_length;
use super::problem::Problem;

/// Reads the string whose opening quote is just before `start`. Gives its contents, which are in `buffer` only if they
/// have escapes, and the place after it.
#[inline]
pub fn read<'t>(
    text: &'t [u8],
    start: usize,
    buffer: &'t mut Vec<u8>,
    allows_controls: bool,
) -> Result<(&'t [u8], usize), Problem> {
    let end = start + plain_length(&text[start..]);
    if text.get(end) == Some(&b'"') {
        return Ok((&text[start..end], end + 1));
    }
    buffer.clear();
    read_escaped(text, start, buffer, allows_controls).map(|after| (&buffer[..], after))
}

fn read_escaped(text: &[u8], mut at: usize, buffer: &mut Vec<u8>, allows_controls: bool) -> Result<usize, Problem> {
    loop {
        let end = at + plain_length(&text[at..]);
        buffer.extend_from_slice(&text[at..end]);
        let fail = |message| Problem { message, at: end };
        let (byte, length) = match text[end..] {
            [b'"', ..] => return Ok(end + 1),
            [] | [b'\\'] => {
                let at = text.len() + (text.len() - end);
                return Err(Problem { message: "unexpected end of input, expected closing \"", at });
            }
            [b'\\', b'u', ..] => {
                at = end + read_unicode(&text[end..], buffer).map_err(fail)?;
                continue;
            }
            [b'\\', letter, ..] => (unescape(letter, allows_controls).map_err(fail)?, 2),
            [control, ..] if allows_controls => (control, 1),
            _ => return Err(fail(CONTROL)),
        };
        buffer.push(byte);
        at = end + length;
    }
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

/// The number in the `\uXXXX` that `text` starts with.
fn code_unit(text: &[u8]) -> Option<u32> {
    let digits = text.strip_prefix(b"\\u")?.get(..4)?;
    digits.iter().try_fold(0, |code, &digit| Some(code << 4 | char::from(digit).to_digit(16)?))
}

/// Appends the character of one `\u` escape or a pair, and gives their length.
fn read_unicode(text: &[u8], buffer: &mut Vec<u8>) -> Result<usize, &'static str> {
    let (code, length) = match code_unit(text).ok_or("incomplete unicode character escape sequence at %s")? {
        high @ 0xD800..0xDC00 => match code_unit(&text[6..]).ok_or("incomplete surrogate pair at %s")? {
            low @ 0xDC00..0xE000 => (0x1_0000 + ((high & 0x3FF) << 10 | low & 0x3FF), 12),
            _ => return Err("invalid surrogate pair at %s"),
        },
        code => (code, 6),
    };
    match char::from_u32(code) {
        Some(character) => buffer.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
        // Half a pair is no character, but Ruby keeps it in the form of one.
        None => buffer.extend([0xED, 0x80 | (code >> 6 & 0x3F) as u8, 0x80 | (code & 0x3F) as u8]),
    }
    Ok(length)
}

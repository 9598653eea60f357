//! Bytes as printable text: Base64, uuencoding and quoted-printable, with the leniency that Ruby has.

use crate::prelude::*;
use crate::string::text::push_fmt;

const BASE64_DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/// Roughly what a byte takes to encode or decode.
const BYTE_NANOSECONDS: usize = 3;

/// Appends four digits of six bits for every three bytes. `digit` gets `None` for those that only pad.
fn push_sextets(cx: &Cx<'_>, out: &mut ByteBuffer, bytes: &[u8], digit: impl Fn(Option<u8>) -> u8) -> Result<()> {
    for chunk in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, index| bits << 8 | u32::from(chunk.get(index).copied().unwrap_or(0)));
        let sextet = |index: usize| (index <= chunk.len()).then_some((bits >> (18 - 6 * index)) as u8 & 63);
        cx.work(3 * BYTE_NANOSECONDS)?;
        out.room(cx, 4)?.extend([0, 1, 2, 3].map(|index| digit(sextet(index))));
    }
    Ok(())
}

/// The whole bytes that digits of six bits make.
fn join_sextets(sextets: &[u8]) -> impl Iterator<Item = u8> {
    sextets.chunks(4).flat_map(|chunk| {
        let bits = (0..4).fold(0, |bits, index| bits << 6 | u32::from(chunk.get(index).copied().unwrap_or(0)));
        bits.to_be_bytes().into_iter().skip(1).take(chunk.len() - 1)
    })
}

/// Appends Base64, in lines for `line_bytes` bytes each, or else without a newline.
pub fn encode_base64(cx: &Cx<'_>, out: &mut ByteBuffer, bytes: &[u8], line_bytes: Option<usize>) -> Result<()> {
    for line in bytes.chunks(line_bytes.unwrap_or(usize::MAX)) {
        push_sextets(cx, out, line, |sextet| sextet.map_or(b'=', |sextet| BASE64_DIGITS[usize::from(sextet)]))?;
        out.extend(cx, line_bytes.map(|_| b'\n'))?;
    }
    Ok(())
}

fn base64_value(digit: u8) -> Option<u8> {
    match digit {
        b'A'..=b'Z' => Some(digit - b'A'),
        b'a'..=b'z' => Some(digit - b'a' + 26),
        b'0'..=b'9' => Some(digit - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

/// Decodes up to the first padding, skipping what is not Base64.
pub fn decode_base64(cx: &Cx<'_>, text: &[u8]) -> Result<ByteBuffer> {
    let mut sextets = ByteBuffer::with_capacity(cx, text.len())?;
    for &digit in text {
        if digit == b'=' && sextets.len() % 4 >= 2 {
            break;
        }
        cx.work(BYTE_NANOSECONDS)?;
        if let Some(value) = base64_value(digit) {
            sextets.push(cx, value)?;
        }
    }
    ByteBuffer::collect(cx, join_sextets(&sextets))
}

/// Decodes text that is exactly what `encode_base64` would write on one line.
pub fn decode_strict_base64(cx: &Cx<'_>, text: &[u8]) -> Result<Option<ByteBuffer>> {
    let (bytes, mut canonical) = (decode_base64(cx, text)?, ByteBuffer::new());
    encode_base64(cx, &mut canonical, &bytes, None)?;
    Ok((*canonical == *text).then_some(bytes))
}

pub fn uuencode(cx: &Cx<'_>, out: &mut ByteBuffer, bytes: &[u8], line_bytes: usize) -> Result<()> {
    let digit = |sextet: Option<u8>| sextet.filter(|&sextet| sextet > 0).map_or(b'`', |sextet| b' ' + sextet);
    for line in bytes.chunks(line_bytes) {
        out.push(cx, b' ' + line.len() as u8)?;
        push_sextets(cx, out, line, digit)?;
        out.push(cx, b'\n')?;
    }
    Ok(())
}

pub fn uudecode(cx: &Cx<'_>, text: &[u8]) -> Result<ByteBuffer> {
    /// No line says that it has more bytes than this many digits make.
    const MOST_DIGITS: usize = 84;
    let value = |digit: &u8| digit.wrapping_sub(b' ') & 63;
    let mut out = ByteBuffer::new();
    for line in text.split(|&byte| byte == b'\n') {
        let [len @ b'!'..=b'`', digits @ ..] = line else { break };
        cx.work(16 + line.len() * BYTE_NANOSECONDS)?;
        let digits = digits.iter().take(MOST_DIGITS).take_while(|&&digit| digit != b'\r');
        let sextets = ByteBuffer::collect(cx, digits.map(value))?;
        out.extend(cx, join_sextets(&sextets).chain(std::iter::repeat(0)).take(value(len).into()))?;
    }
    Ok(out)
}

/// Appends quoted-printable text, breaking a line once it is longer than `line_len`.
pub fn encode_quoted_printable(cx: &Cx<'_>, text: &mut ByteBuffer, bytes: &[u8], line_len: usize) -> Result<()> {
    let mut line_start = text.len();
    for &byte in bytes {
        cx.work(BYTE_NANOSECONDS)?;
        let out = text.room(cx, 1)?;
        match byte {
            b'\n' => {
                if out.len() > line_start && matches!(out.last(), Some(b' ' | b'\t')) {
                    out.extend_from_slice(b"=\n");
                }
                out.push(b'\n');
                line_start = out.len();
            }
            b'\t' | b' '..=b'<' | b'>'..=b'~' => out.push(byte),
            _ => push_fmt(out, format_args!("={byte:02X}")),
        }
        if out.len() - line_start > line_len {
            out.extend_from_slice(b"=\n");
            line_start = out.len();
        }
    }
    if text.len() > line_start { text.extend_from_slice(cx, b"=\n") } else { Ok(()) }
}

/// Decodes quoted-printable text. From a malformed escape on, the text is kept as it is.
pub fn decode_quoted_printable(cx: &Cx<'_>, mut text: &[u8]) -> Result<ByteBuffer> {
    let hex = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let mut out = ByteBuffer::new();
    loop {
        let (byte, used) = match *text {
            [b'=', b'\n', ..] => (None, 2),
            [b'=', b'\r', b'\n', ..] => (None, 3),
            [b'=', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                (Some(hex(high) << 4 | hex(low)), 3)
            }
            [] | [b'=', ..] => break,
            [byte, ..] => (Some(byte), 1),
        };
        cx.work(BYTE_NANOSECONDS)?;
        out.extend(cx, byte)?;
        text = &text[used..];
    }
    out.extend_from_slice(cx, text)?;
    Ok(out)
}

//! Bytes as printable text: Base64, uuencoding and quoted-printable, with the leniency that Ruby has.

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD, STANDARD};

use crate::prelude::*;
use crate::string::text::push_fmt;

/// Reads Base64 that has lost its padding, whatever the spare bits of its last digit are.
static LENIENT: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, NO_PAD.with_decode_allow_trailing_bits(true));
/// Base64 is written and read in stretches of this length, which hold whole groups of bytes and of digits.
const STRETCH: usize = 3 << 10;
/// Room for what one stretch becomes.
static ZEROS: [u8; STRETCH / 3 * 4] = [0; _];
/// Roughly what a byte takes to encode or decode.
const BYTE_NANOSECONDS: usize = 3;

/// Appends four of uuencoding's digits for every three bytes.
fn push_sextets(cx: &Cx<'_>, out: &mut ByteBuffer, bytes: &[u8]) -> Result<()> {
    let digit = |sextet: u8| if sextet == 0 { b'`' } else { b' ' + sextet };
    for chunk in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, index| bits << 8 | u32::from(chunk.get(index).copied().unwrap_or(0)));
        let sextet = |index: usize| (bits >> (18 - 6 * index)) as u8 & 63;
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

/// Appends what `write` puts in up to `most` bytes, and tells whether it could.
fn append_with(
    cx: &Cx<'_>,
    out: &mut ByteBuffer,
    most: usize,
    write: impl FnOnce(&mut [u8]) -> Option<usize>,
) -> Result<bool> {
    let start = out.len();
    cx.work(most)?;
    out.extend_from_slice(cx, &ZEROS[..most])?;
    let written = write(&mut out[start..]);
    out.truncate(start + written.unwrap_or(0));
    Ok(written.is_some())
}

/// Appends Base64, in lines for `line_bytes` bytes each, or else without a newline.
pub fn encode_base64(cx: &Cx<'_>, out: &mut ByteBuffer, bytes: &[u8], line_bytes: Option<usize>) -> Result<()> {
    for line in bytes.chunks(line_bytes.unwrap_or(usize::MAX)) {
        for stretch in line.chunks(STRETCH) {
            append_with(cx, out, stretch.len().div_ceil(3) * 4, |room| STANDARD.encode_slice(stretch, room).ok())?;
        }
        out.extend(cx, line_bytes.map(|_| b'\n'))?;
    }
    Ok(())
}

fn is_base64_digit(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() | (byte == b'+') | (byte == b'/')
}

fn decode_with(cx: &Cx<'_>, engine: &GeneralPurpose, text: &[u8]) -> Result<Option<ByteBuffer>> {
    let mut out = ByteBuffer::with_capacity(cx, base64::decoded_len_estimate(text.len()))?;
    for (index, stretch) in text.chunks(STRETCH).enumerate() {
        let is_padded_early = stretch.ends_with(b"=") && (index + 1) * STRETCH < text.len();
        let most = base64::decoded_len_estimate(stretch.len());
        if is_padded_early || !append_with(cx, &mut out, most, |room| engine.decode_slice(stretch, room).ok())? {
            return Ok(None);
        }
    }
    Ok(Some(out))
}

/// Decodes up to the first padding, skipping what is not Base64.
pub fn decode_base64(cx: &Cx<'_>, mut text: &[u8]) -> Result<ByteBuffer> {
    let mut digits = ByteBuffer::with_capacity(cx, text.len())?;
    while !text.is_empty() && (text[0] != b'=' || digits.len() % 4 < 2) {
        let ahead = &text[..text.len().min(STRETCH)];
        let line = &ahead[..memchr::memchr2(b'\n', b'=', ahead).unwrap_or(ahead.len()).max(1)];
        cx.work(8 + line.len())?;
        if line.iter().fold(true, |is_clean, &byte| is_clean & is_base64_digit(byte)) {
            digits.extend_from_slice(cx, line)?;
        } else {
            digits.extend(cx, line.iter().copied().filter(|&byte| is_base64_digit(byte)))?;
        }
        text = &text[line.len()..];
    }
    // One digit alone is less than a byte.
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    Ok(decode_with(cx, &LENIENT, &digits)?.unwrap_or_default())
}

/// Decodes text that is exactly what `encode_base64` would write on one line.
pub fn decode_strict_base64(cx: &Cx<'_>, text: &[u8]) -> Result<Option<ByteBuffer>> {
    decode_with(cx, &STANDARD, text)
}

pub fn uuencode(cx: &Cx<'_>, out: &mut ByteBuffer, bytes: &[u8], line_bytes: usize) -> Result<()> {
    for line in bytes.chunks(line_bytes) {
        out.push(cx, b' ' + line.len() as u8)?;
        push_sextets(cx, out, line)?;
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
pub fn encode_quoted_printable(cx: &Cx<'_>, text: &mut ByteBuffer, mut bytes: &[u8], line_len: usize) -> Result<()> {
    let mut line_start = text.len();
    let is_plain = |byte: &&u8| matches!(byte, b'\t' | b' '..=b'<' | b'>'..=b'~');
    while let Some(&byte) = bytes.first() {
        let room = (line_len - (text.len() - line_start)).saturating_add(1).min(STRETCH);
        let plain = bytes.iter().take(room).take_while(is_plain).count();
        cx.work(BYTE_NANOSECONDS + plain)?;
        let out = text.room(cx, plain + 1)?;
        match byte {
            _ if plain > 0 => out.extend_from_slice(&bytes[..plain]),
            b'\n' => {
                if out.len() > line_start && matches!(out.last(), Some(b' ' | b'\t')) {
                    out.extend_from_slice(b"=\n");
                }
                out.push(b'\n');
                line_start = out.len();
            }
            _ => push_fmt(out, format_args!("={byte:02X}")),
        }
        bytes = &bytes[plain.max(1)..];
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
            _ => {
                let plain = text.split_off(..memchr::memchr(b'=', text).unwrap_or(text.len()));
                out.extend_from_slice(cx, plain.unwrap_or_default())?;
                continue;
            }
        };
        cx.work(BYTE_NANOSECONDS)?;
        out.extend(cx, byte)?;
        text = &text[used..];
    }
    out.extend_from_slice(cx, text)?;
    Ok(out)
}

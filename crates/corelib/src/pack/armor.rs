//! Bytes as printable text: Base64, uuencoding and quoted-printable, with the leniency that Ruby has.

use crate::string::text::{Buffer, push_fmt};

const BASE64_DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Appends four digits of six bits for every three bytes. `digit` gets `None` for those that only pad.
fn push_sextets(out: &mut Buffer, bytes: &[u8], digit: impl Fn(Option<u8>) -> u8) {
    for chunk in bytes.chunks(3) {
        let bits = (0..3).fold(0, |bits, index| bits << 8 | u32::from(chunk.get(index).copied().unwrap_or(0)));
        out.extend((0..4).map(|index| digit((index <= chunk.len()).then_some((bits >> (18 - 6 * index)) as u8 & 63))));
    }
}

/// The whole bytes that digits of six bits make.
fn join_sextets(sextets: &[u8]) -> impl Iterator<Item = u8> {
    sextets.chunks(4).flat_map(|chunk| {
        let bits = (0..4).fold(0, |bits, index| bits << 6 | u32::from(chunk.get(index).copied().unwrap_or(0)));
        bits.to_be_bytes().into_iter().skip(1).take(chunk.len() - 1)
    })
}

/// Appends Base64, in lines for `line_bytes` bytes each, or else without a newline.
pub fn encode_base64(out: &mut Buffer, bytes: &[u8], line_bytes: Option<usize>) {
    for line in bytes.chunks(line_bytes.unwrap_or(usize::MAX)) {
        push_sextets(out, line, |sextet| sextet.map_or(b'=', |sextet| BASE64_DIGITS[usize::from(sextet)]));
        out.extend(line_bytes.map(|_| b'\n'));
    }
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
pub fn decode_base64(text: &[u8]) -> Buffer {
    let mut sextets = Vec::with_capacity(text.len());
    for &digit in text {
        if digit == b'=' && sextets.len() % 4 >= 2 {
            break;
        }
        sextets.extend(base64_value(digit));
    }
    join_sextets(&sextets).collect()
}

/// Decodes text that is exactly what `encode_base64` would write on one line.
pub fn decode_strict_base64(text: &[u8]) -> Option<Buffer> {
    let (bytes, mut canonical) = (decode_base64(text), Buffer::new());
    encode_base64(&mut canonical, &bytes, None);
    (*canonical == *text).then_some(bytes)
}

pub fn uuencode(out: &mut Buffer, bytes: &[u8], line_bytes: usize) {
    for line in bytes.chunks(line_bytes) {
        out.push(b' ' + line.len() as u8);
        push_sextets(out, line, |sextet| sextet.filter(|&sextet| sextet > 0).map_or(b'`', |sextet| b' ' + sextet));
        out.push(b'\n');
    }
}

pub fn uudecode(text: &[u8]) -> Buffer {
    let value = |digit: &u8| digit.wrapping_sub(b' ') & 63;
    let mut out = Buffer::new();
    for line in text.split(|&byte| byte == b'\n') {
        let [len @ b'!'..=b'`', digits @ ..] = line else { break };
        let sextets: Vec<_> = digits.iter().take_while(|&&digit| digit != b'\r').map(value).collect();
        out.extend(join_sextets(&sextets).chain(std::iter::repeat(0)).take(value(len).into()));
    }
    out
}

/// Appends quoted-printable text, breaking a line once it is longer than `line_len`.
pub fn encode_quoted_printable(out: &mut Buffer, bytes: &[u8], line_len: usize) {
    let mut line_start = out.len();
    for &byte in bytes {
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
    if out.len() > line_start {
        out.extend_from_slice(b"=\n");
    }
}

/// Decodes quoted-printable text. From a malformed escape on, the text is kept as it is.
pub fn decode_quoted_printable(mut text: &[u8]) -> Buffer {
    let hex = |digit: u8| char::from(digit).to_digit(16).unwrap_or(0) as u8;
    let mut out = Buffer::new();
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
        out.extend(byte);
        text = &text[used..];
    }
    out.extend_from_slice(text);
    out
}

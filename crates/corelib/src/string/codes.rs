//! Between characters and their code points, in any encoding.

use super::text::{Piece, push_char};
use crate::prelude::*;

/// The code point of one valid UTF-8 character, or the value of one byte.
#[inline]
pub fn code_point(character: &[u8]) -> u32 {
    match *character {
        [] => 0,
        [byte] => byte.into(),
        [lead, ref rest @ ..] => {
            let high = u32::from(lead & (0x7F >> character.len()));
            rest.iter().fold(high, |code, byte| code << 6 | u32::from(byte & 0x3F))
        }
    }
}

/// The code point of one valid character. Outside Unicode, that is its bytes read as one number.
#[inline]
pub fn code_in(encoding: Encoding, character: &[u8]) -> u32 {
    if character.len() == 1 || encoding == Encoding::UTF_8 {
        code_point(character)
    } else {
        other_code(encoding, character)
    }
}

fn other_code(encoding: Encoding, character: &[u8]) -> u32 {
    let shift_in = |code: u32, &byte: &u8| code << 8 | u32::from(byte);
    let unit = |bytes: &[u8]| match encoding {
        Encoding::UTF_16LE | Encoding::UTF_32LE => bytes.iter().rev().fold(0, shift_in),
        _ if encoding.is_unicode() && encoding.is_ascii_compatible() => code_point(bytes),
        _ => bytes.iter().fold(0, shift_in),
    };
    // UTF-16 and CESU-8 write a high code point as a pair of surrogates.
    if character.len() == 6 || (character.len() == 4 && encoding.min_width() == 2) {
        let (high, low) = character.split_at(character.len() / 2);
        return 0x1_0000 + ((unit(high) & 0x3FF) << 10 | unit(low) & 0x3FF);
    }
    unit(character)
}

/// Appends the character `code`, unless `encoding` has none such.
#[inline]
pub fn push_code_point(out: &mut Piece, encoding: Encoding, code: u32) -> Option<()> {
    if encoding.is_single_byte() {
        out.push(code.try_into().ok()?);
    } else if encoding == Encoding::UTF_8 {
        push_char(out, char::from_u32(code)?);
    } else {
        push_other(out, encoding, code)?;
    }
    Some(())
}

fn push_other(out: &mut Piece, encoding: Encoding, code: u32) -> Option<()> {
    let (start, mut pair) = (out.len(), [0; 2]);
    let units = char::from_u32(code).map(|letter| letter.encode_utf16(&mut pair).iter().copied());
    match encoding {
        Encoding::UTF_16BE => out.extend(units?.flat_map(u16::to_be_bytes)),
        Encoding::UTF_16LE => out.extend(units?.flat_map(u16::to_le_bytes)),
        Encoding::UTF_32BE => out.extend(code.to_be_bytes()),
        Encoding::UTF_32LE => out.extend(code.to_le_bytes()),
        _ if code > 0xFFFF && encoding.name() == "CESU-8" => {
            let tail = |bits: u16| 0x80 | (bits & 0x3F) as u8;
            out.extend(units?.flat_map(|unit| [0xED, tail(unit >> 6), tail(unit)]));
        }
        _ if encoding.is_unicode() => push_char(out, char::from_u32(code)?),
        _ => out.extend_from_slice(&code.to_be_bytes()[(code.leading_zeros() as usize / 8).min(3)..]),
    }
    let is_valid = encoding.valid_width(&out[start..]) == Some(out.len() - start);
    out.truncate(if is_valid { out.len() } else { start });
    is_valid.then_some(())
}

/// The first character of `bytes`, if it is one of ASCII's. It is as wide as the narrowest in its encoding.
#[inline]
pub fn ascii_at(encoding: Encoding, bytes: &[u8]) -> Option<u8> {
    let unit = bytes.get(..encoding.min_width())?;
    u8::try_from(code_in(encoding, unit)).ok().filter(u8::is_ascii)
}

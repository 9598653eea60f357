//! Between the characters of one encoding and Unicode's.

use super::legacy::Legacy;
use crate::prelude::*;
use crate::string::text::{Piece, code_in, push_char, push_code_point};

/// How to read and write an encoding that has no shift states.
#[derive(Clone, Copy)]
pub enum Codec {
    /// US-ASCII and binary, which have no other characters.
    Ascii,
    Unicode(Encoding),
    /// The first 256 code points.
    Latin1,
    Legacy(Legacy),
}

impl Codec {
    pub fn of(encoding: Encoding) -> Option<Self> {
        match encoding.name() {
            "US-ASCII" | "ASCII-8BIT" => Some(Self::Ascii),
            "UTF-8" | "CESU-8" | "UTF-16BE" | "UTF-16LE" | "UTF-32BE" | "UTF-32LE" => Some(Self::Unicode(encoding)),
            "ISO-8859-1" => Some(Self::Latin1),
            name => Legacy::named(name).map(Self::Legacy),
        }
    }

    /// What one valid `character` stands for.
    #[inline]
    pub fn decode(self, character: &[u8]) -> Option<char> {
        match (self, character) {
            (Self::Unicode(encoding), _) => char::from_u32(code_in(encoding, character)),
            (Self::Latin1, &[byte]) | (_, &[byte @ ..0x80]) => Some(byte.into()),
            (Self::Legacy(legacy), _) => legacy.decode(character),
            _ => None,
        }
    }

    /// Appends `letter`, if the encoding has it.
    #[inline]
    pub fn encode(self, letter: char, out: &mut Piece) -> Option<()> {
        match (self, letter) {
            (Self::Unicode(Encoding::UTF_8), _) => push_char(out, letter),
            (Self::Unicode(encoding), _) => push_code_point(out, encoding, letter.into())?,
            (Self::Latin1, ..='\u{FF}') | (_, ..='\x7F') => out.push(letter as u8),
            (Self::Legacy(legacy), _) => legacy.encode(letter, out)?,
            _ => return None,
        }
        Some(())
    }
}

/// Valid text in any form of Unicode, as Rust has it.
pub fn unicode_text(encoding: Encoding, bytes: &[u8]) -> String {
    let letter = |character| char::from_u32(code_in(encoding, character)).unwrap_or(char::REPLACEMENT_CHARACTER);
    encoding.chars(bytes).map(letter).collect()
}

/// `text` in `encoding`, which is a form of Unicode unless the text is ASCII.
pub fn unicode_bytes(encoding: Encoding, text: &str) -> Piece {
    let mut out = Piece::new();
    text.chars().for_each(|letter| _ = push_code_point(&mut out, encoding, letter.into()));
    out
}

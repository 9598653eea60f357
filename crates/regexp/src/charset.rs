//! How bytes make characters, and which characters differ only in case.
//!
//! A character is known by its *code*: its code point in UTF-8, and elsewhere its bytes as one big-endian number.
//! Nothing here panics on bytes that are not valid, or on an offset inside a character.

use smallvec::SmallVec;

use crate::unicode;

/// A few bytes: one character, or its case folding.
pub(crate) type Bytes = SmallVec<[u8; 16]>;

/// An encoding that is based on ASCII, other than UTF-8.
pub trait Encoding: Sync {
    /// Whether every character is one byte.
    fn is_single_byte(&self) -> bool;
    /// The width of the first character, or else how many of the first bytes could be the start of one.
    fn read(&self, bytes: &[u8]) -> Result<usize, usize>;
    /// The offset of the character that holds the byte at `offset`.
    fn char_start(&self, text: &[u8], offset: usize) -> usize;
    /// What a character is in Unicode.
    fn decode(&self, character: &[u8]) -> Option<char>;
    /// The code of `letter`, if the encoding has it.
    fn encode(&self, letter: char) -> Option<u32>;
}

/// The encoding of a pattern, and of the texts that it searches.
#[derive(Clone, Copy)]
pub enum Charset {
    /// ASCII, where any other byte is a character without properties.
    Bytes,
    Utf8,
    Other(&'static dyn Encoding),
}

pub(crate) fn is_continuation(byte: u8) -> bool {
    byte & 0xC0 == 0x80
}

impl Charset {
    pub(crate) fn is_utf8(self) -> bool {
        matches!(self, Self::Utf8)
    }

    pub(crate) fn is_single_byte(self) -> bool {
        match self {
            Self::Bytes => true,
            Self::Utf8 => false,
            Self::Other(encoding) => encoding.is_single_byte(),
        }
    }

    /// Whether a character's later bytes can be told from the first byte of any other.
    pub(crate) fn is_searchable_as_bytes(self) -> bool {
        self.is_utf8() || self.is_single_byte()
    }

    /// As [`Encoding::read`], for bytes that are at most one character.
    pub(crate) fn read(self, bytes: &[u8]) -> Result<usize, usize> {
        match self {
            Self::Bytes => Ok(1),
            Self::Utf8 => match str::from_utf8(bytes) {
                Ok(_) => Ok(bytes.len()),
                Err(error) => Err(if error.error_len().is_none() { bytes.len() } else { 0 }),
            },
            Self::Other(encoding) => encoding.read(bytes),
        }
    }

    /// The width of the first character of `text`, which is not empty.
    #[inline]
    pub(crate) fn width(self, text: &[u8]) -> usize {
        match self {
            Self::Bytes => 1,
            Self::Utf8 => (text[0].leading_ones() as usize).clamp(1, 4).min(text.len()),
            Self::Other(encoding) => encoding.read(text).unwrap_or(1),
        }
    }

    /// The code and the width of the first character of `text`, which is not empty.
    #[inline]
    pub(crate) fn decode(self, text: &[u8]) -> (u32, usize) {
        let width = self.width(text);
        let code = match self {
            Self::Utf8 if width > 1 => {
                let lead = u32::from(text[0]) & 0x7F >> width;
                text[1..width].iter().fold(lead, |code, &byte| code << 6 | u32::from(byte & 0x3F))
            }
            _ => text[..width].iter().fold(0, |code, &byte| code << 8 | u32::from(byte)),
        };
        (code, width)
    }

    pub(crate) fn encode(self, code: u32) -> Bytes {
        match char::from_u32(code) {
            Some(letter) if self.is_utf8() => letter.encode_utf8(&mut [0; 4]).as_bytes().into(),
            _ => code.to_be_bytes()[(code.leading_zeros() as usize / 8).min(3)..].into(),
        }
    }

    /// Whether a character of `text` starts, or it ends, at `offset`.
    #[inline]
    pub(crate) fn is_boundary(self, text: &[u8], offset: usize) -> bool {
        match self {
            Self::Bytes => true,
            Self::Utf8 => !text.get(offset).is_some_and(|&byte| is_continuation(byte)),
            Self::Other(encoding) => offset >= text.len() || encoding.char_start(text, offset) == offset,
        }
    }

    /// The offset of the character before `offset`.
    #[inline]
    pub(crate) fn previous(self, text: &[u8], offset: usize) -> Option<usize> {
        let last = offset.checked_sub(1)?;
        Some(match self {
            Self::Bytes => last,
            Self::Utf8 => (offset.saturating_sub(4)..offset).rfind(|&at| !is_continuation(text[at])).unwrap_or(last),
            Self::Other(encoding) => encoding.char_start(text, last),
        })
    }

    pub(crate) fn letter(self, code: u32) -> Option<char> {
        match self {
            Self::Other(encoding) if code >= 0x80 => encoding.decode(&self.encode(code)),
            Self::Bytes if code >= 0x80 => None,
            _ => char::from_u32(code),
        }
    }

    /// Whether `\b` takes a character beyond ASCII for part of a word.
    pub(crate) fn is_word(self, code: u32) -> bool {
        match self {
            Self::Other(_) if code > 0xFF => true,
            _ => self.letter(code).is_some_and(unicode::is_word),
        }
    }

    /// The other cases of a character beyond ASCII that are beyond ASCII too.
    pub(crate) fn other_cases(self, code: u32) -> impl Iterator<Item = u32> {
        let letters = self.letter(code).map(unicode::other_cases).unwrap_or_default();
        letters.into_iter().filter(|letter| !letter.is_ascii()).filter_map(move |letter| match self {
            Self::Other(encoding) => encoding.encode(letter),
            _ => Some(letter.into()),
        })
    }

    /// What all the cases of a character have in common.
    pub(crate) fn fold(self, code: u32) -> Bytes {
        match (self, self.letter(code)) {
            (_, Some(letter)) if letter.is_ascii() => Bytes::from_slice(&[(letter as u8).to_ascii_lowercase()]),
            (Self::Utf8, Some(letter)) => unicode::fold(letter),
            _ => self.encode(self.other_cases(code).fold(code, u32::min)),
        }
    }

    /// How many bytes at the start of `text` fold to `folded`.
    #[inline]
    pub(crate) fn folded_prefix(self, text: &[u8], mut folded: &[u8]) -> Option<usize> {
        let mut len = 0;
        while let [wanted, rest @ ..] = folded {
            let byte = *text.get(len)?;
            if !byte.is_ascii() {
                let (code, width) = self.decode(&text[len..]);
                (folded, len) = (folded.strip_prefix(&self.fold(code)[..])?, len + width);
            } else if byte.to_ascii_lowercase() == *wanted {
                (folded, len) = (rest, len + 1);
            } else {
                return None;
            }
        }
        Some(len)
    }

    pub(crate) fn codes(self, mut text: &[u8]) -> impl Iterator<Item = u32> {
        std::iter::from_fn(move || {
            text.first()?;
            let (code, width) = self.decode(text);
            text = &text[width..];
            Some(code)
        })
    }
}

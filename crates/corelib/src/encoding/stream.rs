//! Reading and writing whole texts, where a byte order mark or an escape sequence says what later bytes mean.

use super::codec::Codec;
use crate::prelude::*;
use crate::string::text::Piece;

const ESCAPE: u8 = 0x1B;
const MARK: char = '\u{FEFF}';

/// What some bytes start with.
#[derive(Clone, Copy)]
pub enum Sequence {
    /// A character of this width.
    Character(usize),
    /// Bytes that are no character, and how many after them had to be read to know that.
    Invalid { len: usize, read_ahead: usize },
    /// All of the bytes are the start of a character.
    Incomplete,
}

impl Sequence {
    #[inline]
    pub fn first(encoding: Encoding, bytes: &[u8]) -> Self {
        encoding.valid_width(bytes).map_or_else(|| Self::broken(encoding, bytes), Self::Character)
    }

    fn broken(encoding: Encoding, bytes: &[u8]) -> Self {
        let (plausible, unit) = (encoding.plausible_len(bytes), encoding.min_width());
        if plausible == bytes.len() || bytes.len() < unit {
            return Self::Incomplete;
        }
        let len = (plausible - plausible % unit).max(unit);
        Self::Invalid { len, read_ahead: (plausible + 1).saturating_sub(len) }
    }

    /// How many of `bytes`, which start with this piece, belong to it.
    pub fn len_in(self, bytes: &[u8]) -> usize {
        match self {
            Self::Character(len) | Self::Invalid { len, .. } => len,
            Self::Incomplete => bytes.len(),
        }
    }
}

/// What a piece of text stands for.
pub enum Meaning {
    Letter(char),
    /// It only changes how the rest is read.
    Shift,
    Undefined,
}

/// One end of a conversion.
#[derive(Clone, Copy)]
pub enum Stream {
    Plain(Encoding, Codec),
    /// UTF-16 or UTF-32 before its byte order mark. It has the big-endian form, and then the other.
    Unmarked([Encoding; 2]),
    /// ISO-2022-JP, which shifts between ASCII and JIS X 0208. The codec is EUC-JP's.
    Shifting {
        codec: Codec,
        is_shifted: bool,
    },
}

impl Stream {
    pub fn of(encoding: Encoding) -> Option<Self> {
        Some(match encoding.name() {
            "UTF-16" => Self::Unmarked([Encoding::UTF_16BE, Encoding::UTF_16LE]),
            "UTF-32" => Self::Unmarked([Encoding::UTF_32BE, Encoding::UTF_32LE]),
            "ISO-2022-JP" => Self::Shifting { codec: Codec::of(Encoding::named(b"EUC-JP")?)?, is_shifted: false },
            _ => Self::Plain(encoding, Codec::of(encoding)?),
        })
    }

    /// Reads the first piece of `bytes`, which are not empty.
    #[inline]
    pub fn read(&mut self, bytes: &[u8]) -> (Sequence, Meaning) {
        let meaning = |letter: Option<char>| letter.map_or(Meaning::Undefined, Meaning::Letter);
        let invalid = |len, read_ahead| (Sequence::Invalid { len, read_ahead }, Meaning::Undefined);
        match self {
            Self::Plain(encoding, codec) => match Sequence::first(*encoding, bytes) {
                piece @ Sequence::Character(len) => (piece, meaning(codec.decode(&bytes[..len]))),
                piece => (piece, Meaning::Undefined),
            },
            Self::Unmarked(forms) => {
                let unit = forms[0].min_width();
                let Some(first) = bytes.get(..unit) else { return (Sequence::Incomplete, Meaning::Undefined) };
                let Some(form) = marked_form(*forms, first) else { return invalid(unit, 0) };
                *self = Self::Plain(form, Codec::Unicode(form));
                (Sequence::Character(unit), Meaning::Shift)
            }
            Self::Shifting { codec, is_shifted } => match (bytes, *is_shifted) {
                ([ESCAPE, b'(', b'B' | b'J', ..] | [ESCAPE, b'$', b'@' | b'B', ..], _) => {
                    *is_shifted = bytes[1] == b'$';
                    (Sequence::Character(3), Meaning::Shift)
                }
                ([ESCAPE] | [ESCAPE, b'(' | b'$'], _) | ([0x21..=0x7E], true) => {
                    (Sequence::Incomplete, Meaning::Undefined)
                }
                ([ESCAPE, b'(' | b'$', ..], _) => invalid(2, 1),
                (&[row @ 0x21..=0x7E, cell @ 0x21..=0x7E, ..], true) => {
                    (Sequence::Character(2), meaning(codec.decode(&[row | 0x80, cell | 0x80])))
                }
                ([ESCAPE, ..], _) | ([0x21..=0x7E, ..], true) => invalid(1, 1),
                (&[byte @ ..0x80, ..], false) => (Sequence::Character(1), Meaning::Letter(byte.into())),
                _ => invalid(1, 0),
            },
        }
    }

    /// Appends `letter`, if the encoding has it.
    #[inline]
    pub fn write(&mut self, letter: char, out: &mut Piece) -> Option<()> {
        match *self {
            Self::Plain(_, codec) => codec.encode(letter, out),
            Self::Unmarked([form, _]) => {
                *self = Self::Plain(form, Codec::Unicode(form));
                [MARK, letter].into_iter().try_for_each(|letter| Codec::Unicode(form).encode(letter, out))
            }
            Self::Shifting { codec, .. } => {
                let mut character = Piece::new();
                codec.encode(letter, &mut character).filter(|()| !matches!(character[0], ESCAPE | 0x8E | 0x8F))?;
                self.shift(!letter.is_ascii(), out);
                out.extend(character.iter().map(|byte| byte & 0x7F));
                Some(())
            }
        }
    }

    /// Appends whatever must end a text.
    pub fn finish(&mut self, out: &mut Piece) {
        self.shift(false, out);
    }

    fn shift(&mut self, wanted: bool, out: &mut Piece) {
        if let Self::Shifting { is_shifted, .. } = self
            && std::mem::replace(is_shifted, wanted) != wanted
        {
            out.extend_from_slice(if wanted { b"\x1B$B" } else { b"\x1B(B" });
        }
    }
}

/// The one of `forms` in which `unit` is a byte order mark.
fn marked_form(forms: [Encoding; 2], unit: &[u8]) -> Option<Encoding> {
    forms.into_iter().find(|&form| Codec::Unicode(form).decode(unit) == Some(MARK))
}

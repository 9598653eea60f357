//! The encodings that are arithmetic on code points, between which a run of valid text is converted in one loop.

use crate::prelude::*;
use crate::string::text::Piece;

/// What one call may write.
const RUN_BYTES: usize = 256;
const WIDEST: usize = 4;

#[derive(Clone, Copy)]
pub enum Form {
    Utf8,
    Utf16 { is_big_endian: bool },
    Latin1,
}

impl Form {
    pub fn of(encoding: Encoding) -> Option<Form> {
        match encoding {
            Encoding::UTF_8 => Some(Form::Utf8),
            Encoding::UTF_16BE => Some(Form::Utf16 { is_big_endian: true }),
            Encoding::UTF_16LE => Some(Form::Utf16 { is_big_endian: false }),
            _ => (encoding.name() == "ISO-8859-1").then_some(Form::Latin1),
        }
    }

    /// The first letter and its width, if it is valid and not written with surrogates.
    #[inline(always)]
    fn read(self, bytes: &[u8]) -> Option<(char, usize)> {
        match (self, bytes) {
            (Form::Utf8, &[byte @ ..0x80, ..]) | (Form::Latin1, &[byte, ..]) => Some((byte.into(), 1)),
            (Form::Utf8, _) => match bstr::decode_utf8(bytes) {
                (Some(letter), width) => Some((letter, width)),
                (None, _) => None,
            },
            (Form::Utf16 { is_big_endian }, &[first, second, ..]) => {
                let unit = u16::from_be_bytes(if is_big_endian { [first, second] } else { [second, first] });
                Some((char::from_u32(unit.into())?, 2))
            }
            _ => None,
        }
    }

    /// Writes `letter` and gives its width, if the form has it without surrogates.
    #[inline(always)]
    fn write(self, letter: char, out: &mut [u8]) -> Option<usize> {
        match self {
            Form::Utf8 => Some(letter.encode_utf8(out).len()),
            Form::Latin1 => {
                out[0] = letter.try_into().ok()?;
                Some(1)
            }
            Form::Utf16 { is_big_endian } => {
                let unit = u16::try_from(letter).ok()?;
                out[..2].copy_from_slice(&if is_big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() });
                Some(2)
            }
        }
    }

    /// Moves some letters from the start of `rest` onto `out`, and tells whether there were any.
    pub fn convert_run(self, to: Form, rest: &mut &[u8], out: &mut Piece) -> bool {
        let (mut run, mut len, mut unread) = ([0; RUN_BYTES], 0, *rest);
        while len + WIDEST <= RUN_BYTES
            && let Some((letter, read)) = self.read(unread)
            && let Some(written) = to.write(letter, &mut run[len..])
        {
            (unread, len) = (&unread[read..], len + written);
        }
        *rest = unread;
        out.extend_from_slice(&run[..len]);
        len > 0
    }
}

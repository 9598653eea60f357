//! The ways in which bytes make characters. Many encodings share one.

use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Scheme {
    Bytes,
    /// Not read as text at all, because it has shift states or a byte order mark, or is not based on ASCII.
    Dummy,
    Ascii,
    Utf8,
    Cesu8,
    Utf16Be,
    Utf16Le,
    Utf32Be,
    Utf32Le,
    Euc,
    EucJp,
    EucTw,
    ShiftJis,
    Big5,
    Cp949,
    Gbk,
    Gb18030,
    EmacsMule,
}

/// One form of character: what each of its bytes may be.
type Form = &'static [RangeInclusive<u8>];

const ANY: RangeInclusive<u8> = 0..=0xFF;
const ASCII: RangeInclusive<u8> = 0..=0x7F;
const ZERO: RangeInclusive<u8> = 0..=0;
const TAIL: RangeInclusive<u8> = 0x80..=0xBF;
const EUC: RangeInclusive<u8> = 0xA1..=0xFE;
const HIGH: RangeInclusive<u8> = 0x81..=0xFE;
const MULE: RangeInclusive<u8> = 0xA0..=0xFF;

impl Scheme {
    #[rustfmt::skip]
    fn forms(self) -> &'static [Form] {
        match self {
            Scheme::Bytes | Scheme::Dummy => &[&[ANY]],
            Scheme::Ascii => &[&[ASCII]],
            Scheme::Utf8 => &[
                &[ASCII], &[0xC2..=0xDF, TAIL],
                &[0xE0..=0xE0, 0xA0..=0xBF, TAIL], &[0xE1..=0xEC, TAIL, TAIL],
                &[0xED..=0xED, 0x80..=0x9F, TAIL], &[0xEE..=0xEF, TAIL, TAIL],
                &[0xF0..=0xF0, 0x90..=0xBF, TAIL, TAIL], &[0xF1..=0xF3, TAIL, TAIL, TAIL],
                &[0xF4..=0xF4, 0x80..=0x8F, TAIL, TAIL],
            ],
            Scheme::Cesu8 => &[
                &[ASCII], &[0xC2..=0xDF, TAIL],
                &[0xE0..=0xE0, 0xA0..=0xBF, TAIL], &[0xE1..=0xEC, TAIL, TAIL],
                &[0xED..=0xED, 0x80..=0x9F, TAIL], &[0xEE..=0xEF, TAIL, TAIL],
                &[0xED..=0xED, 0xA0..=0xAF, TAIL, 0xED..=0xED, 0xB0..=0xBF, TAIL],
            ],
            Scheme::Utf16Be => &[&[0..=0xD7, ANY], &[0xE0..=0xFF, ANY], &[0xD8..=0xDB, ANY, 0xDC..=0xDF, ANY]],
            Scheme::Utf16Le => &[&[ANY, 0..=0xD7], &[ANY, 0xE0..=0xFF], &[ANY, 0xD8..=0xDB, ANY, 0xDC..=0xDF]],
            Scheme::Utf32Be => &[
                &[ZERO, ZERO, 0..=0xD7, ANY], &[ZERO, ZERO, 0xE0..=0xFF, ANY], &[ZERO, 1..=0x10, ANY, ANY],
            ],
            Scheme::Utf32Le => &[
                &[ANY, 0..=0xD7, ZERO, ZERO], &[ANY, 0xE0..=0xFF, ZERO, ZERO], &[ANY, ANY, 1..=0x10, ZERO],
            ],
            Scheme::Euc => &[&[ASCII], &[EUC, EUC]],
            Scheme::EucJp => &[&[ASCII], &[EUC, EUC], &[0x8E..=0x8E, EUC], &[0x8F..=0x8F, EUC, EUC]],
            Scheme::EucTw => &[&[ASCII], &[EUC, EUC], &[0x8E..=0x8E, 0xA1..=0xB0, EUC, EUC]],
            Scheme::ShiftJis => &[
                &[ASCII], &[0x81..=0x9F, 0x40..=0x7E], &[0x81..=0x9F, 0x80..=0xFC], &[0xA1..=0xDF],
                &[0xE0..=0xFC, 0x40..=0x7E], &[0xE0..=0xFC, 0x80..=0xFC],
            ],
            Scheme::Big5 => &[&[ASCII], &[EUC, 0x40..=0x7E], &[EUC, EUC]],
            Scheme::Cp949 => &[&[0..=0x80], &[HIGH, HIGH], &[HIGH, 0x41..=0x5A], &[HIGH, 0x61..=0x7A]],
            Scheme::Gbk => &[&[0..=0x80], &[HIGH, 0x80..=0xFE], &[HIGH, 0x40..=0x7E]],
            Scheme::Gb18030 => &[
                &[ASCII], &[HIGH, 0x80..=0xFE], &[HIGH, 0x40..=0x7E],
                &[0x81..=0x84, 0x30..=0x39, HIGH, 0x30..=0x39], &[0x90..=0xE3, 0x30..=0x39, HIGH, 0x30..=0x39],
            ],
            Scheme::EmacsMule => &[
                &[ASCII], &[0x81..=0x8F, MULE], &[0x90..=0x99, MULE, MULE], &[0x9A..=0x9B, 0xE0..=0xEF, MULE],
                &[0x9C..=0x9C, 0xF0..=0xF4, MULE, MULE], &[0x9D..=0x9D, 0xF5..=0xFE, MULE, MULE],
            ],
        }
    }

    /// The width of the narrowest character.
    pub const fn unit(self) -> usize {
        match self {
            Scheme::Utf16Be | Scheme::Utf16Le => 2,
            Scheme::Utf32Be | Scheme::Utf32Le => 4,
            _ => 1,
        }
    }

    /// The width of the first character, or else how many bytes could be the start of one.
    #[inline(never)]
    pub fn read(self, bytes: &[u8]) -> Result<usize, usize> {
        let mut longest = 0;
        for form in self.forms() {
            match form.iter().zip(bytes).take_while(|(allowed, byte)| allowed.contains(byte)).count() {
                fitting if fitting == form.len() => return Ok(fitting),
                fitting => longest = longest.max(fitting),
            }
        }
        Err(longest)
    }
}

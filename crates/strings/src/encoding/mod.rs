//! Encodings: where characters begin and end, and whether bytes are text.

mod scheme;
mod table;

use scheme::Scheme;
use table::ROWS;

/// How bytes make characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding(pub(crate) u8);

/// What a string's bytes are, in its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    /// All below 128, in an encoding where that is ASCII.
    Ascii = 1,
    /// Whole characters, not all ASCII.
    Valid = 2,
    /// Not text.
    Broken = 3,
}

const SINGLE_BYTE: u8 = 1;
const ASCII_COMPATIBLE: u8 = 2;

/// What hot paths ask of an encoding, for every value of its byte, so that asking is one load.
const TRAITS: &[u8; 256] = &{
    let (mut traits, mut index) = ([0; 256], 0);
    while index < ROWS.len() {
        traits[index] = match ROWS[index].0 {
            Scheme::Bytes | Scheme::Ascii => SINGLE_BYTE | ASCII_COMPATIBLE,
            Scheme::Dummy => SINGLE_BYTE,
            scheme if scheme.unit() == 1 => ASCII_COMPATIBLE,
            _ => 0,
        };
        index += 1;
    }
    traits
};

impl Encoding {
    /// Any bytes, one to a character.
    pub const BINARY: Encoding = Encoding(0);
    /// UTF-8.
    pub const UTF_8: Encoding = Encoding(1);
    /// Bytes below 128.
    pub const US_ASCII: Encoding = Encoding(2);
    /// UTF-16 with the high byte first.
    pub const UTF_16BE: Encoding = Encoding(3);
    /// UTF-16 with the low byte first.
    pub const UTF_16LE: Encoding = Encoding(4);
    /// UTF-32 with the high byte first.
    pub const UTF_32BE: Encoding = Encoding(5);
    /// UTF-32 with the low byte first.
    pub const UTF_32LE: Encoding = Encoding(6);
    /// Every encoding, in the order of [`index`](Self::index). A later release may add more at the end.
    pub const ALL: &[Encoding] = &{
        let (mut all, mut index) = ([Encoding::BINARY; ROWS.len()], 0);
        while index < all.len() {
            all[index] = Encoding(index as u8);
            index += 1;
        }
        all
    };

    /// The encoding with this name or alias, in any case.
    pub fn named(name: &[u8]) -> Option<Encoding> {
        let index = ROWS.iter().position(|row| row.1.iter().any(|other| name.eq_ignore_ascii_case(other.as_bytes())));
        index.map(|index| Encoding::ALL[index])
    }

    /// The position in [`ALL`](Self::ALL).
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The usual name, such as `UTF-8`.
    pub fn name(self) -> &'static str {
        ROWS[self.index()].1[0]
    }

    /// The other names.
    pub fn aliases(self) -> &'static [&'static str] {
        &ROWS[self.index()].1[1..]
    }

    fn scheme(self) -> Scheme {
        ROWS[self.index()].0
    }

    /// Whether it is one of the three that have fast paths. In those, an ASCII byte is always a character.
    #[inline]
    pub(crate) fn is_common(self) -> bool {
        self.0 <= Encoding::US_ASCII.0
    }

    /// Whether every character is one byte.
    #[inline]
    pub fn is_single_byte(self) -> bool {
        TRAITS[usize::from(self.0)] & SINGLE_BYTE != 0
    }

    /// Whether ASCII text is the same text in this encoding.
    #[inline]
    pub fn is_ascii_compatible(self) -> bool {
        self.is_common() || TRAITS[usize::from(self.0)] & ASCII_COMPATIBLE != 0
    }

    /// Whether it only labels bytes, which are not read as characters.
    pub fn is_dummy(self) -> bool {
        self.scheme() == Scheme::Dummy
    }

    /// Whether its code points are Unicode's.
    pub fn is_unicode(self) -> bool {
        matches!(self.scheme(), Scheme::Utf8 | Scheme::Cesu8) || self.min_width() > 1
    }

    /// The width of the narrowest character.
    pub fn min_width(self) -> usize {
        self.scheme().unit()
    }

    /// The width of the first character, or `None` if `bytes` does not start with one.
    #[inline]
    pub fn valid_width(self, bytes: &[u8]) -> Option<usize> {
        match (self, *bytes.first()?) {
            (Encoding::UTF_8 | Encoding::US_ASCII, 0..0x80) | (Encoding::BINARY, _) => Some(1),
            (Encoding::UTF_8, _) => utf8_width(bytes),
            _ => self.scheme().read(bytes).ok(),
        }
    }

    /// How many of the first bytes are a character, or could be the start of one.
    pub fn plausible_len(self, bytes: &[u8]) -> usize {
        self.scheme().read(bytes).unwrap_or_else(|len| len)
    }

    /// The width of the first character. An invalid one is as wide as the narrowest valid one, if there are that many
    /// bytes. It is never zero, even for no bytes.
    #[inline]
    pub fn char_width(self, bytes: &[u8]) -> usize {
        self.valid_width(bytes).unwrap_or_else(|| self.min_width().min(bytes.len()).max(1))
    }

    /// The offset of the character that contains the byte at `offset`.
    #[inline]
    pub fn char_start(self, bytes: &[u8], offset: usize) -> usize {
        match bytes.get(offset) {
            Some(byte) if self == Encoding::UTF_8 && !matches!(byte, 0x80..=0xBF) => offset,
            Some(_) if !self.is_single_byte() => self.walk_to(bytes, offset),
            _ => offset,
        }
    }

    /// Goes back to where a character must start, and reads forward from there.
    fn walk_to(self, bytes: &[u8], offset: usize) -> usize {
        let mut start = match (self.scheme(), self.min_width()) {
            (Scheme::Utf8 | Scheme::Cesu8, _) => offset.saturating_sub(5),
            // No encoding has a byte below the digits inside a character.
            (_, 1) => bytes[..=offset].iter().rposition(|&byte| byte < b'0').unwrap_or(0),
            (_, unit) => (offset - offset % unit).saturating_sub(unit),
        };
        loop {
            match start + self.char_width(&bytes[start..]) {
                next if next > offset => return start,
                next => start = next,
            }
        }
    }

    /// The characters of `bytes`, with each invalid one on its own.
    pub fn chars(self, mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
        std::iter::from_fn(move || bytes.split_off(..self.char_width(bytes)))
    }

    /// Reads all of `bytes` to find what they are.
    pub fn classify(self, bytes: &[u8]) -> Validity {
        if bytes.is_ascii() && self.is_ascii_compatible() {
            return Validity::Ascii;
        }
        let is_valid = match self.scheme() {
            Scheme::Bytes | Scheme::Dummy => true,
            Scheme::Utf8 => str::from_utf8(bytes).is_ok(),
            _ if self.is_utf16_without_surrogates(bytes) => true,
            _ => self.chars(bytes).all(|character| self.valid_width(character).is_some()),
        };
        if is_valid { Validity::Valid } else { Validity::Broken }
    }

    fn is_utf16_without_surrogates(self, bytes: &[u8]) -> bool {
        let high = match self {
            Self::UTF_16BE => 0,
            Self::UTF_16LE => 1,
            _ => return false,
        };
        let (units, rest) = bytes.as_chunks::<2>();
        rest.is_empty() && units.iter().all(|unit| unit[high] & 0xF8 != 0xD8)
    }
}

fn utf8_width(bytes: &[u8]) -> Option<usize> {
    match bytes {
        [0xC2..=0xDF, 0x80..=0xBF, ..] => Some(2),
        [0xE0, 0x80..=0x9F, ..] | [0xED, 0xA0..=0xBF, ..] | [0xF0, 0x80..=0x8F, ..] | [0xF4, 0x90..=0xBF, ..] => None,
        [0xE0..=0xEF, 0x80..=0xBF, 0x80..=0xBF, ..] => Some(3),
        [0xF0..=0xF4, 0x80..=0xBF, 0x80..=0xBF, 0x80..=0xBF, ..] => Some(4),
        _ => None,
    }
}

impl Validity {
    /// What is known of two strings joined, in an encoding that suits both.
    #[inline]
    pub fn join(left: Option<Validity>, right: Option<Validity>) -> Option<Validity> {
        match (left?, right?) {
            (Validity::Ascii, Validity::Ascii) => Some(Validity::Ascii),
            // Two broken ends may make a whole character.
            (Validity::Broken, _) | (_, Validity::Broken) => None,
            _ => Some(Validity::Valid),
        }
    }
}

//! Encodings: where characters begin and end, and whether bytes are text.

/// How bytes make characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding(pub(crate) u8);

/// What a string's bytes are, in its encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Validity {
    /// All below 128.
    Ascii = 1,
    /// Whole characters, not all ASCII.
    Valid = 2,
    /// Not text.
    Broken = 3,
}

impl Encoding {
    /// Any bytes, one to a character.
    pub const BINARY: Encoding = Encoding(0);
    /// UTF-8.
    pub const UTF_8: Encoding = Encoding(1);
    /// Bytes below 128.
    pub const US_ASCII: Encoding = Encoding(2);
    /// Every encoding, in the order of [`index`](Self::index).
    pub const ALL: &[Encoding] = &[Encoding::BINARY, Encoding::UTF_8, Encoding::US_ASCII];

    /// The position in [`ALL`](Self::ALL).
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The usual name, such as `UTF-8`.
    pub fn name(self) -> &'static str {
        ["ASCII-8BIT", "UTF-8", "US-ASCII"][self.index()]
    }

    /// Whether every character is one byte.
    #[inline]
    pub fn is_single_byte(self) -> bool {
        self != Encoding::UTF_8
    }

    /// The width of the first character, or `None` if `bytes` does not start with one.
    #[inline]
    pub fn valid_width(self, bytes: &[u8]) -> Option<usize> {
        match (self, *bytes.first()?) {
            (_, 0..0x80) | (Encoding::BINARY, _) => Some(1),
            (Encoding::UTF_8, _) => utf8_width(bytes),
            _ => None,
        }
    }

    /// The width of the first character, where an invalid byte counts as one.
    #[inline]
    pub fn char_width(self, bytes: &[u8]) -> usize {
        self.valid_width(bytes).unwrap_or(1)
    }

    /// The characters of `bytes`, with each invalid byte on its own.
    pub fn chars(self, mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
        std::iter::from_fn(move || bytes.split_off(..self.char_width(bytes)))
    }

    /// Reads all of `bytes` to find what they are.
    pub fn classify(self, bytes: &[u8]) -> Validity {
        if bytes.is_ascii() {
            Validity::Ascii
        } else if self == Encoding::BINARY || (self == Encoding::UTF_8 && str::from_utf8(bytes).is_ok()) {
            Validity::Valid
        } else {
            Validity::Broken
        }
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

//! Teaches the engine the encodings that are based on ASCII, other than UTF-8.

use std::sync::LazyLock;

use inlay_regexp::Charset;

use crate::encoding::Codec;
use crate::prelude::Encoding;
use crate::string::text::{Piece, code_in};

struct Legacy(Encoding, Codec);

static ALL: LazyLock<Vec<Legacy>> = LazyLock::new(|| {
    Encoding::ALL.iter().map(|&encoding| Legacy(encoding, Codec::of(encoding).unwrap_or(Codec::Ascii))).collect()
});

/// How the engine reads text that is in `encoding`. It is given UTF-16 and UTF-32 as UTF-8.
pub fn of(encoding: Encoding) -> Charset {
    match encoding {
        Encoding::UTF_8 => Charset::Utf8,
        Encoding::BINARY | Encoding::US_ASCII => Charset::Bytes,
        _ if encoding.is_unicode() && encoding.name() != "CESU-8" => Charset::Utf8,
        _ => Charset::Other(&ALL[encoding.index()]),
    }
}

impl inlay_regexp::Encoding for Legacy {
    fn is_single_byte(&self) -> bool {
        self.0.is_single_byte()
    }

    fn read(&self, bytes: &[u8]) -> Result<usize, usize> {
        self.0.valid_width(bytes).ok_or_else(|| self.0.plausible_len(bytes))
    }

    fn char_start(&self, text: &[u8], offset: usize) -> usize {
        self.0.char_start(text, offset)
    }

    fn decode(&self, character: &[u8]) -> Option<char> {
        (self.0.valid_width(character) == Some(character.len())).then(|| self.1.decode(character))?
    }

    fn encode(&self, letter: char) -> Option<u32> {
        let mut out = Piece::new();
        self.1.encode(letter, &mut out)?;
        Some(code_in(self.0, &out))
    }
}

//! From character indices to byte offsets and back.
//!
//! One-byte text needs no search. A spilled string remembers its last position and its end, so walking it in either
//! direction is linear overall; an embedded one is short enough to count each time.

use crate::encoding::Validity;
use crate::spill::Position;
use crate::string::HeapString;

fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

fn count_characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|&&byte| starts_character(byte)).count()
}

impl HeapString<'_> {
    /// Whether each of the string's characters is one byte.
    #[inline]
    pub fn is_single_byte(&self) -> bool {
        self.known_validity() == Some(Validity::Ascii)
            || self.encoding().is_single_byte()
            || self.validity() == Validity::Ascii
    }

    /// The number of characters, where an invalid byte counts as one.
    #[inline]
    pub fn char_len(&self) -> usize {
        if self.is_single_byte() { self.len() } else { self.count_to_end() }
    }

    /// Where character `index` starts: the length for the index one past the last, and `None` beyond that.
    #[inline]
    pub fn byte_offset(&self, index: usize) -> Option<usize> {
        if self.is_single_byte() { (index <= self.len()).then_some(index) } else { self.seek_character(index) }
    }

    /// The number of characters that start before byte `offset`.
    #[inline]
    pub fn char_index(&self, offset: usize) -> usize {
        let offset = offset.min(self.len());
        if self.is_single_byte() { offset } else { self.seek_byte(offset) }
    }

    fn cursor(&self) -> Position {
        self.spill().map(|spill| spill.cursor.get()).unwrap_or_default()
    }

    fn move_cursor(&self, position: Position) {
        self.spill().inspect(|spill| spill.cursor.set(position));
    }

    fn count_to_end(&self) -> usize {
        let known = self.spill().map(|spill| spill.end.get()).unwrap_or_default();
        let rest = &self.bytes()[known.bytes..];
        let valid = self.validity() == Validity::Valid;
        let chars = known.chars + if valid { count_characters(rest) } else { self.encoding().chars(rest).count() };
        self.spill().inspect(|spill| spill.end.set(Position { chars, bytes: self.len() }));
        chars
    }

    fn seek_character(&self, index: usize) -> Option<usize> {
        let (bytes, mut at) = (self.bytes(), self.cursor());
        if index < at.chars && (index < at.chars / 2 || self.validity() == Validity::Broken) {
            at = Position::default();
        }
        if let Some(end) = self.spill().map(|spill| spill.end.get())
            && end.chars > at.chars
            && index > at.chars.midpoint(end.chars)
            && self.validity() == Validity::Valid
        {
            at = end;
        }
        while at.chars > index {
            let previous = bytes[..at.bytes].iter().rposition(|&byte| starts_character(byte))?;
            at = Position { chars: at.chars - 1, bytes: previous };
        }
        while at.chars < index && at.bytes < bytes.len() {
            at = self.after(at);
        }
        self.move_cursor(at);
        (at.chars == index).then_some(at.bytes)
    }

    fn seek_byte(&self, offset: usize) -> usize {
        let (bytes, mut at) = (self.bytes(), self.cursor());
        if self.validity() == Validity::Valid {
            let offset = offset + bytes[offset..].iter().take_while(|&&byte| !starts_character(byte)).count();
            let between = count_characters(&bytes[offset.min(at.bytes)..offset.max(at.bytes)]);
            at = Position {
                chars: if offset < at.bytes { at.chars - between } else { at.chars + between },
                bytes: offset,
            };
        } else if offset < at.bytes {
            at = Position::default();
        }
        while at.bytes < offset {
            at = self.after(at);
        }
        self.move_cursor(at);
        at.chars
    }

    fn after(&self, at: Position) -> Position {
        Position { chars: at.chars + 1, bytes: at.bytes + self.encoding().char_width(&self.bytes()[at.bytes..]) }
    }
}

//! Character classes, as a search uses them.
//!
//! ASCII is one look-up. Any other character is looked for in Unicode's tables where they lie, and its other cases are
//! found during the search. So a class is small and quickly made, however many members it has.

mod named;
mod set;

pub use named::{Reach, bare_unicode_word, posix, property, shared_shorthand, shorthand};
pub use set::Set;

use crate::charset::Charset;
use crate::lookahead::Lookahead;
use crate::unicode;

/// The members beyond ASCII, where they are neither all nor none.
struct Wide {
    set: Set,
    ignores_case: bool,
    is_negated: bool,
    charset: Charset,
}

impl Wide {
    fn contains(&self, code: u32) -> bool {
        let has = |code| self.set.contains(code);
        (has(code) || (self.ignores_case && self.charset.other_cases(code).any(has))) != self.is_negated
    }
}

/// A set of characters.
pub struct Class {
    /// The bytes that are members, or of which only members are made.
    bytes: [bool; 256],
    wide: Option<Box<Wide>>,
    charset: Charset,
    /// The bytes that a member may start with.
    pub first: Lookahead,
    /// The only character that is not a member, where that is ASCII.
    only_outsider: Option<u8>,
}

impl Class {
    pub fn new(mut set: Set, ignores_case: bool, is_negated: bool, charset: Charset) -> Self {
        if ignores_case {
            set.add_ascii_cases(charset);
        }
        set.normalize();
        let ascii = if is_negated { !set.ascii() } else { set.ascii() };
        let has_all = set.uniform_beyond_ascii().map(|has_all| has_all != is_negated);
        let mut wide = Some(Wide { set, ignores_case, is_negated, charset });
        let mut sure = Lookahead::ascii(ascii);
        match has_all {
            Some(false) => wide = None,
            Some(true) if charset.is_searchable_as_bytes() => {
                (sure, wide) = (sure.union(Lookahead::BEYOND_ASCII), None)
            }
            _ => {}
        }
        if let Some(wide) = wide.take_if(|_| charset.is_single_byte()) {
            let members = (0x80..=u8::MAX).filter(|&byte| wide.contains(byte.into()));
            sure = members.map(Lookahead::byte).fold(sure, Lookahead::union);
        }
        Self {
            bytes: sure.to_table(),
            first: if wide.is_some() { sure.union(Lookahead::BEYOND_ASCII) } else { sure },
            only_outsider: (sure.len() == 255 && ascii != u128::MAX).then_some(ascii.trailing_ones() as u8),
            wide: wide.map(Box::new),
            charset,
        }
    }

    pub fn memory(&self) -> usize {
        size_of::<Self>() + self.wide.as_ref().map_or(0, |wide| size_of::<Wide>() + wide.set.memory())
    }

    pub fn is_ascii(&self) -> bool {
        !self.first.overlaps(&Lookahead::BEYOND_ASCII)
    }

    /// The offset after the character at `offset`, if that is a member.
    #[inline(always)]
    pub fn step(&self, text: &[u8], offset: usize) -> Option<usize> {
        let byte = *text.get(offset)?;
        if byte.is_ascii() { self.bytes[usize::from(byte)].then_some(offset + 1) } else { self.wide_step(text, offset) }
    }

    #[inline(never)]
    fn wide_step(&self, text: &[u8], offset: usize) -> Option<usize> {
        let rest = &text[offset..];
        let Some(wide) = &self.wide else {
            return self.bytes[usize::from(rest[0])].then(|| offset + self.charset.width(rest));
        };
        let (code, width) = self.charset.decode(rest);
        wide.contains(code).then_some(offset + width)
    }

    /// The end of the members from `offset` on.
    #[inline(always)]
    pub fn run_end(&self, text: &[u8], mut offset: usize) -> usize {
        if let Some(outsider) = self.only_outsider {
            return memchr::memchr(outsider, &text[offset..]).map_or(text.len(), |len| offset + len);
        }
        while let Some(&byte) = text.get(offset) {
            if self.bytes[usize::from(byte)] {
                offset += 1;
            } else if let (0x80.., Some(_)) = (byte, &self.wide)
                && let Some(next) = self.wide_step(text, offset)
            {
                offset = next;
            } else {
                break;
            }
        }
        offset
    }

    /// Whether a class in UTF-8 has a member that folds to several characters which `accept` takes.
    pub fn has_ligature(&self, accept: impl Fn(&str) -> bool) -> bool {
        let has = |letter: char| self.step(letter.encode_utf8(&mut [0; 4]).as_bytes(), 0).is_some();
        unicode::LIGATURES.iter().any(|(letter, folded)| accept(folded) && has(*letter))
    }
}

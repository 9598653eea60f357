//! From character indices to byte offsets and back.
//!
//! One-byte text needs no search. A spilled string remembers its last position, its end and some [`Milestones`], so
//! indexing it in any order is linear overall. In UTF-8, so is editing it while walking along it. An embedded one is
//! short enough to count each time.

use std::ops::Range;

use crate::encoding::{Encoding, Validity};
use crate::milestones::{Milestones, SPACING};
use crate::spill::{Position, Spill};
use crate::string::HeapString;

/// How far into a shared piece to look for a character that shows it is not all ASCII.
const SAMPLE: usize = 2048;

/// A seek in UTF-8 counts whole strides of this many bytes for as long as it has that many characters to go.
const STRIDE: usize = 64;

fn starts_character(byte: u8) -> bool {
    byte & 0xC0 != 0x80
}

fn count_characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|&&byte| starts_character(byte)).count()
}

/// A position from `at` towards character `index`, and within a stride of it unless the text ends first.
fn stride_towards(utf8: &[u8], mut at: Position, index: usize) -> Position {
    let count =
        |stride: &[u8; STRIDE]| usize::from(stride.iter().map(|&byte| u8::from(starts_character(byte))).sum::<u8>());
    while at.chars + STRIDE < index
        && let Some(stride) = utf8[at.bytes..].first_chunk()
    {
        at = Position { chars: at.chars + count(stride), bytes: at.bytes + STRIDE };
    }
    while at.chars > index + STRIDE
        && let Some(stride) = utf8[..at.bytes].last_chunk()
    {
        at = Position { chars: at.chars - count(stride), bytes: at.bytes - STRIDE };
    }
    at.bytes += utf8[at.bytes..].iter().take_while(|&&byte| !starts_character(byte)).count();
    at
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

    fn is_valid_utf8(&self) -> bool {
        self.encoding() == Encoding::UTF_8 && self.validity() == Validity::Valid
    }

    /// Whether `range` is known to be whole characters of UTF-8 text that is not all ASCII.
    fn cuts_utf8_cleanly(&self, range: &Range<usize>) -> bool {
        let is_boundary = |offset| self.bytes().get(offset).is_none_or(|&byte| starts_character(byte));
        self.encoding() == Encoding::UTF_8
            && self.known_validity() == Some(Validity::Valid)
            && is_boundary(range.start)
            && is_boundary(range.end)
    }

    /// Takes over what is known of `range` of `source`, whose bytes this new string shares.
    #[inline(never)]
    pub(crate) fn learn_from(&self, source: &HeapString<'_>, range: Range<usize>) {
        if let Some(spill) = source.spill().filter(|_| range.len() == source.len()) {
            self.move_cursor(spill.cursor.get());
            self.spill().inspect(|own| own.end.set(spill.end.get()));
        } else if source.cuts_utf8_cleanly(&range) && !self.bytes()[..self.len().min(SAMPLE)].is_ascii() {
            self.set_validity(Some(Validity::Valid));
            // Counting what is cut off keeps a loop that takes the rest of a string again and again linear.
            if let Some(end) = source.spill().map(|spill| spill.end.get())
                && end.bytes == source.len()
                && range.len() > end.bytes / 2
            {
                let cut = [&source.bytes()[..range.start], &source.bytes()[range.end..]].map(count_characters);
                let own_end = Position { chars: end.chars - cut[0] - cut[1], bytes: range.len() };
                self.spill().inspect(|own| own.end.set(own_end));
            }
        }
    }

    /// The cursor and the end as they will be once `range` is replaced with `bytes`, if the text stays valid UTF-8.
    #[inline(never)]
    pub(crate) fn positions_after(
        &self,
        range: &Range<usize>,
        bytes: &[u8],
        validity: Option<Validity>,
    ) -> Option<(Position, Position)> {
        let is_text = matches!(validity, Some(Validity::Ascii | Validity::Valid));
        (is_text && !self.is_embedded() && self.cuts_utf8_cleanly(range)).then(|| {
            let chars = self.count_to_end() - count_characters(&self.bytes()[range.clone()]) + count_characters(bytes);
            let cursor = Position { chars: self.seek_byte(range.start), bytes: range.start };
            (cursor, Position { chars, bytes: self.len() - range.len() + bytes.len() })
        })
    }

    pub(crate) fn restore_positions(&self, cursor: Position, end: Position) {
        self.set_validity(Some(if end.chars == end.bytes { Validity::Ascii } else { Validity::Valid }));
        self.move_cursor(cursor);
        self.spill().inspect(|spill| spill.end.set(end));
    }

    fn move_cursor(&self, position: Position) {
        self.spill().inspect(|spill| spill.cursor.set(position));
    }

    fn count_to_end(&self) -> usize {
        let known = self.spill().map(|spill| spill.end.get()).unwrap_or_default();
        let rest = &self.bytes()[known.bytes..];
        let valid = self.is_valid_utf8();
        let chars = known.chars + if valid { count_characters(rest) } else { self.encoding().chars(rest).count() };
        self.spill().inspect(|spill| spill.end.set(Position { chars, bytes: self.len() }));
        chars
    }

    fn seek_character(&self, index: usize) -> Option<usize> {
        let at = self.walk(self.nearest(index, |at| at.chars), index);
        self.move_cursor(at);
        (at.chars == index).then_some(at.bytes)
    }

    /// The position of character `index`, or the end. Only valid UTF-8 can be walked backwards.
    #[inline]
    fn walk(&self, mut at: Position, index: usize) -> Position {
        let bytes = self.bytes();
        if at.chars.abs_diff(index) > STRIDE && self.is_valid_utf8() {
            at = stride_towards(bytes, at, index);
        }
        while at.chars > index {
            let previous = bytes[..at.bytes].iter().rposition(|&byte| starts_character(byte)).unwrap_or(0);
            at = Position { chars: at.chars - 1, bytes: previous };
        }
        while at.chars < index && at.bytes < bytes.len() {
            at = self.after(at);
        }
        at
    }

    fn seek_byte(&self, offset: usize) -> usize {
        let (bytes, mut at) = (self.bytes(), self.nearest(offset, |at| at.bytes));
        if self.is_valid_utf8() {
            let offset = offset + bytes[offset..].iter().take_while(|&&byte| !starts_character(byte)).count();
            let between = count_characters(&bytes[offset.min(at.bytes)..offset.max(at.bytes)]);
            at = Position {
                chars: if offset < at.bytes { at.chars - between } else { at.chars + between },
                bytes: offset,
            };
        }
        while at.bytes < offset {
            at = self.after(at);
        }
        self.move_cursor(at);
        at.chars
    }

    /// A known position from which to walk to `goal`, which counts what `measure` picks: characters or bytes.
    #[inline]
    fn nearest(&self, goal: usize, measure: fn(Position) -> usize) -> Position {
        let Some(spill) = self.spill() else { return Position::default() };
        let cursor = spill.cursor.get();
        let is_just_ahead = goal.wrapping_sub(measure(cursor)) <= STRIDE;
        if is_just_ahead { cursor } else { self.nearest_of_all(spill, goal, measure) }
    }

    #[inline(never)]
    fn nearest_of_all(&self, spill: &Spill, goal: usize, measure: fn(Position) -> usize) -> Position {
        let (is_past, goes_back) = (|at| measure(at) > goal, self.is_valid_utf8());
        let distance = |at| if is_past(at) && !goes_back { usize::MAX } else { measure(at).abs_diff(goal) };
        let nearer = |one, other| if distance(other) < distance(one) { other } else { one };
        let known = nearer(nearer(Position::default(), spill.cursor.get()), spill.end.get());
        if distance(known) <= 2 * SPACING {
            return known;
        }
        // Laying no more than the walk would pass bounds the waste, should the string change before they are used.
        let milestone = self.with_milestones(spill, |milestones| {
            milestones.extend(distance(known) / SPACING, is_past, |from, index| self.walk(from, index));
            milestones.last_before(is_past)
        });
        nearer(known, milestone)
    }

    /// Lends the milestones to `action`, and tells the heap what they take afterwards.
    fn with_milestones<R>(&self, spill: &Spill, action: impl FnOnce(&mut Milestones) -> R) -> R {
        let kept = spill.milestones.take();
        let before = kept.as_ref().map_or(0, |milestones| milestones.allocated_bytes());
        let mut milestones = kept.unwrap_or_default();
        let result = action(&mut milestones);
        // The heap already knows that a spilled string must be released.
        self.heap.add_unowned(milestones.allocated_bytes() - before);
        spill.milestones.set(Some(milestones));
        result
    }

    fn after(&self, at: Position) -> Position {
        Position { chars: at.chars + 1, bytes: at.bytes + self.encoding().char_width(&self.bytes()[at.bytes..]) }
    }
}

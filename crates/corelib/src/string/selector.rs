//! Character selectors, such as `"a-z"` and `"^aeiou"`: the arguments of `tr`, `count`, `delete` and `squeeze`.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::text::{code_in, require_valid};
use crate::prelude::*;

/// One selector: code points in the order written.
pub struct Selector {
    ranges: SmallVec<[RangeInclusive<u32>; 4]>,
    pub is_negated: bool,
}

impl Selector {
    /// Parses a selector in which a leading `^` negates.
    pub fn new(cx: &Cx<'_>, source: Str<'_>) -> Result<Self> {
        Self::parse(cx, source, true)
    }

    /// Parses a plain list of characters and ranges.
    pub fn list(cx: &Cx<'_>, source: Str<'_>) -> Result<Self> {
        Self::parse(cx, source, false)
    }

    fn parse(cx: &Cx<'_>, source: Str<'_>, may_negate: bool) -> Result<Self> {
        const BACKSLASH: u32 = b'\\' as u32;
        const CARET: u32 = b'^' as u32;
        const DASH: u32 = b'-' as u32;

        require_valid(cx, source)?;
        let encoding = source.encoding(cx);
        let codes: SmallVec<[u32; 16]> =
            encoding.chars(source.bytes(cx)).map(|character| code_in(encoding, character)).collect();
        let is_negated = may_negate && matches!(codes[..], [CARET, _, ..]);
        let mut rest = &codes[usize::from(is_negated)..];
        let mut ranges = SmallVec::new();
        loop {
            if let [BACKSLASH, _, ..] = rest {
                rest = &rest[1..];
            }
            let (range, used) = match *rest {
                [] => return Ok(Self { ranges, is_negated }),
                [first, DASH, last, ..] if first > last => return Err(backward_range(cx, first, last)),
                [first, DASH, last, ..] => (first..=last, 3),
                [only, ..] => (only..=only, 1),
            };
            ranges.push(range);
            rest = &rest[used..];
        }
    }

    pub fn contains(&self, code: u32) -> bool {
        self.ranges.iter().any(|range| range.contains(&code)) != self.is_negated
    }

    /// The position of the last mention of `code`, with the ranges written out.
    pub fn position(&self, code: u32) -> Option<usize> {
        let (mut found, mut before) = (None, 0);
        for range in &self.ranges {
            if range.contains(&code) {
                found = Some(before + (code - range.start()) as usize);
            }
            before += (range.end() - range.start()) as usize + 1;
        }
        found
    }

    /// The code point at `position`, or the last one if there are too few.
    pub fn at_or_last(&self, mut position: usize) -> Option<u32> {
        for range in &self.ranges {
            match position.checked_sub((range.end() - range.start()) as usize + 1) {
                Some(beyond) => position = beyond,
                None => return Some(range.start() + position as u32),
            }
        }
        self.ranges.last().map(|range| *range.end())
    }

    /// The ASCII characters that the selector chooses, as bits.
    fn ascii_bits(&self) -> u128 {
        let below = |code: u32| 1_u128.checked_shl(code).map_or(u128::MAX, |bit| bit - 1);
        let bits = self.ranges.iter().fold(0, |bits, range| bits | (below(range.end() + 1) & !below(*range.start())));
        if self.is_negated { !bits } else { bits }
    }
}

fn backward_range(cx: &Cx<'_>, first: u32, last: u32) -> Error {
    let ends =
        if first < 0x80 { format!(" \"{}-{}\"", first as u8 as char, last as u8 as char) } else { String::new() };
    cx.argument_error(format!("invalid range{ends} in string transliteration"))
}

/// The characters that every one of some selectors chooses.
pub struct Selection {
    ascii: u128,
    selectors: SmallVec<[Selector; 1]>,
}

impl Selection {
    /// Also checks that `subject` can be read by characters and compared with the selectors.
    pub fn new<'s>(cx: &mut Cx<'s>, subject: Str<'s>, sources: &[Value<'s>]) -> Result<Self> {
        let mut selection = Self { ascii: u128::MAX, selectors: SmallVec::new() };
        let mut bytes = 0;
        for &source in sources {
            let source = cx.to_str(source)?;
            bytes += source.len(cx) * size_of::<RangeInclusive<u32>>();
            cx.reserve(bytes)?;
            subject.compatible_encoding(cx, source)?;
            let selector = Selector::new(cx, source)?;
            selection.ascii &= selector.ascii_bits();
            selection.selectors.push(selector);
        }
        if !subject.encoding(cx).is_single_byte() {
            require_valid(cx, subject)?;
        }
        Ok(selection)
    }

    #[inline]
    pub fn contains(&self, code: u32) -> bool {
        match self.ascii.checked_shr(code) {
            Some(bits) => bits & 1 == 1,
            None => self.selectors.iter().all(|selector| selector.contains(code)),
        }
    }
}

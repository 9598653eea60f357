//! Character selectors, such as `"a-z"` and `"^aeiou"`: the arguments of `tr`, `count`, `delete` and `squeeze`.

use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use super::text::{CHARACTER_NANOSECONDS, code_in, is_searchable_as_bytes, require_valid};
use crate::prelude::*;

/// A selector of more runs than this is searched through an index.
const MOST_SCANNED: usize = 100;
/// Roughly what each of its runs takes to index.
const INDEXING_NANOSECONDS: usize = 200;

/// One character or one range of a selector.
struct Run {
    codes: RangeInclusive<u32>,
    /// The number of characters that the runs before it stand for.
    position: usize,
}

/// One selector: code points in the order written.
pub struct Selector {
    runs: SmallBuffer<[Run; 4]>,
    /// For a long selector, the stretches between the ends of runs, in order.
    index: SmallBuffer<[Stretch; 1]>,
    pub is_negated: bool,
}

/// The first code point of a stretch, and the last run that covers the stretch.
type Stretch = (u32, Option<usize>);

fn index_of(cx: &Cx<'_>, runs: &[Run]) -> Result<SmallBuffer<[Stretch; 1]>> {
    cx.work(runs.len() * INDEXING_NANOSECONDS)?;
    let edges_of = |(number, run): (usize, &Run)| [(*run.codes.start(), Some(number)), (run.codes.end() + 1, None)];
    let mut edges = SmallBuffer::<[Stretch; 1]>::collect(cx, runs.iter().enumerate().flat_map(edges_of))?;
    edges.sort_unstable_by_key(|&(code, _)| code);
    let mut begun = BinaryHeap::new();
    for (code, run) in edges.iter_mut() {
        begun.extend(*run);
        while begun.peek().is_some_and(|&last: &usize| runs[last].codes.end() < code) {
            begun.pop();
        }
        *run = begun.peek().copied();
    }
    Ok(edges)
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
        let codes =
            Buffer::collect(cx, encoding.chars(source.bytes(cx)).map(|character| code_in(encoding, character)))?;
        cx.work(codes.len() * 2 * CHARACTER_NANOSECONDS)?;
        let is_negated = may_negate && matches!(codes[..], [CARET, _, ..]);
        let mut rest = &codes[usize::from(is_negated)..];
        let (mut runs, mut position) = (SmallBuffer::<[Run; 4]>::new(), 0);
        loop {
            if let [BACKSLASH, _, ..] = rest {
                rest = &rest[1..];
            }
            let (first, last, used) = match *rest {
                [] => break,
                [first, DASH, last, ..] if first > last => return Err(backward_range(cx, first, last)),
                [first, DASH, last, ..] => (first, last, 3),
                [only, ..] => (only, only, 1),
            };
            runs.push(cx, Run { codes: first..=last, position })?;
            position += (last - first) as usize + 1;
            rest = &rest[used..];
        }
        let index = if runs.len() > MOST_SCANNED { index_of(cx, &runs)? } else { SmallBuffer::new() };
        Ok(Self { runs, index, is_negated })
    }

    fn last_run_with(&self, code: u32) -> Option<&Run> {
        if self.index.is_empty() {
            return self.runs.iter().rfind(|run| run.codes.contains(&code));
        }
        let (_, run) = self.index[..self.index.partition_point(|&(first, _)| first <= code)].last()?;
        run.map(|number| &self.runs[number])
    }

    pub fn contains(&self, code: u32) -> bool {
        self.last_run_with(code).is_some() != self.is_negated
    }

    /// The position of the last mention of `code`, with the ranges written out.
    pub fn position(&self, code: u32) -> Option<usize> {
        self.last_run_with(code).map(|run| run.position + (code - run.codes.start()) as usize)
    }

    /// The code point at `position`, or the last one if there are too few.
    pub fn at_or_last(&self, position: usize) -> Option<u32> {
        let run = self.runs[..self.runs.partition_point(|run| run.position <= position)].last()?;
        let (first, last) = (*run.codes.start(), *run.codes.end());
        Some(first + (position - run.position).min((last - first) as usize) as u32)
    }

    /// Whether it chooses nothing beyond ASCII.
    pub fn is_within_ascii(&self) -> bool {
        !self.is_negated && self.runs.iter().all(|run| *run.codes.end() < 0x80)
    }

    /// The ASCII characters that the selector chooses, as bits.
    pub fn ascii_bits(&self) -> u128 {
        let below = |code: u32| 1_u128.checked_shl(code).map_or(u128::MAX, |bit| bit - 1);
        let bits_of = |run: &Run| below(run.codes.end() + 1) & !below(*run.codes.start());
        let bits = self.runs.iter().fold(0, |bits, run| bits | bits_of(run));
        if self.is_negated { !bits } else { bits }
    }
}

fn backward_range(cx: &Cx<'_>, first: u32, last: u32) -> Error {
    let ends =
        if first < 0x80 { format!(" \"{}-{}\"", first as u8 as char, last as u8 as char) } else { String::new() };
    cx.argument_error(format!("invalid range{ends} in string transliteration"))
}

/// Some of ASCII's characters, in a form that is quick to test a byte against.
#[derive(Clone, Copy)]
pub struct AsciiSet([u64; 4]);

impl AsciiSet {
    /// The set of `bits`, if the bytes of `subject` show which of its characters are chosen.
    pub fn for_bytes_of(cx: &Cx<'_>, subject: Str<'_>, bits: u128, is_within_ascii: bool) -> Option<Self> {
        let is_bytewise = subject.is_ascii(cx) || (is_within_ascii && is_searchable_as_bytes(subject.encoding(cx)));
        is_bytewise.then_some(Self([bits as u64, (bits >> 64) as u64, 0, 0]))
    }

    #[inline(always)]
    pub fn contains(&self, byte: u8) -> bool {
        self.0[usize::from(byte >> 6)] >> (byte & 63) & 1 == 1
    }
}

/// The characters that every one of some selectors chooses.
pub struct Selection {
    ascii: u128,
    selectors: SmallBuffer<[Selector; 1]>,
}

impl Selection {
    /// Also checks that `subject` can be read by characters and compared with the selectors.
    pub fn new<'s>(cx: &mut Cx<'s>, subject: Str<'s>, sources: &[Value<'s>]) -> Result<Self> {
        let mut selection = Self { ascii: u128::MAX, selectors: SmallBuffer::new() };
        for &source in sources {
            let source = cx.to_str(source)?;
            subject.compatible_encoding(cx, source)?;
            let selector = Selector::new(cx, source)?;
            selection.ascii &= selector.ascii_bits();
            selection.selectors.push(cx, selector)?;
        }
        if !subject.encoding(cx).is_single_byte() {
            require_valid(cx, subject)?;
        }
        Ok(selection)
    }

    /// The selection as a test of the bytes of `subject`, if it can be one.
    pub fn by_bytes(&self, cx: &Cx<'_>, subject: Str<'_>) -> Option<AsciiSet> {
        AsciiSet::for_bytes_of(cx, subject, self.ascii, self.selectors.iter().any(Selector::is_within_ascii))
    }

    #[inline]
    pub fn contains(&self, cx: &Cx<'_>, code: u32) -> Result<bool> {
        if let Some(bits) = self.ascii.checked_shr(code) {
            cx.work(CHARACTER_NANOSECONDS / 2)?;
            return Ok(bits & 1 == 1);
        }
        cx.work((1 + self.selectors.len()) * CHARACTER_NANOSECONDS)?;
        Ok(self.selectors.iter().all(|selector| selector.contains(code)))
    }
}

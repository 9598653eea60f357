//! The algebra of character classes: union, intersection and complement.

use crate::charset::Charset;
use crate::unicode::{self, Table};

type Range = [u32; 2];

const BEYOND_ASCII: Range = [0x80, u32::MAX];
const LOWER_CASE: u128 = ((1 << 26) - 1) << b'a';
const KELVIN_SIGN: u32 = 0x212A;
const LONG_S: u32 = 0x17F;
/// The letters whose cases lie on both sides of ASCII's edge, in threes.
const CROSSERS: [u32; 6] = [b'k' as u32, b'K' as u32, KELVIN_SIGN, b's' as u32, b'S' as u32, LONG_S];
/// More tables than this are merged, so that a look-up stays quick.
const MOST_TABLES: usize = 4;

/// A class that is being put together.
#[derive(Clone, Default)]
pub struct Set {
    ascii: u128,
    /// Members beyond ASCII. They are in order only after `normalize`.
    ranges: Vec<Range>,
    /// More members beyond ASCII.
    tables: Vec<Table>,
    /// A bit for each of `CROSSERS` that draws in its other cases. Those that came with `\w` or `\W` do not.
    crossers: u8,
}

fn ascii_bits([first, last]: Range) -> u128 {
    if first < 0x80 { u128::MAX << first & u128::MAX >> (127 - last.min(127)) } else { 0 }
}

fn crosser_bits(is_member: impl Fn(u32) -> bool) -> u8 {
    CROSSERS.iter().rfold(0, |bits, &code| bits << 1 | u8::from(is_member(code)))
}

impl Set {
    pub fn of(ranges: &[Range]) -> Self {
        let mut set = Self::default();
        ranges.iter().for_each(|&range| set.add(range));
        set
    }

    pub fn of_table(table: Table) -> Self {
        let ascii =
            table.iter().take_while(|&&[first, _]| first < 0x80).fold(0, |bits, &range| bits | ascii_bits(range));
        let crossers = crosser_bits(|code| unicode::contains(table, code));
        Self { ascii, ranges: Vec::new(), tables: vec![table], crossers }
    }

    pub fn ascii(&self) -> u128 {
        self.ascii
    }

    pub fn memory(&self) -> usize {
        size_of_val(&self.ranges[..]) + size_of_val(&self.tables[..])
    }

    pub fn add(&mut self, [first, last]: Range) {
        self.ascii |= ascii_bits([first, last]);
        self.crossers |= crosser_bits(|code| (first..=last).contains(&code));
        if last >= 0x80 {
            self.ranges.push([first.max(0x80), last]);
        }
    }

    pub fn add_all(&mut self, other: Self) {
        self.ascii |= other.ascii;
        self.crossers |= other.crossers;
        self.ranges.extend(other.ranges);
        self.tables.extend(other.tables);
        if self.tables.len() > MOST_TABLES {
            self.copy_tables();
        }
    }

    pub fn only_ascii(self) -> Self {
        Self { ascii: self.ascii, ..Self::default() }
    }

    /// Keeps the members on either side of ASCII's edge from drawing in cases on the other.
    pub fn without_crossers(self) -> Self {
        Self { crossers: 0, ..self }
    }

    pub fn complement(mut self) -> Self {
        self.copy_tables();
        self.normalize();
        let (mut gaps, mut next) = (Vec::with_capacity(self.ranges.len() + 1), Some(0x80));
        for [first, last] in self.ranges {
            gaps.extend(next.filter(|&next| next < first).map(|next| [next, first - 1]));
            next = last.checked_add(1);
        }
        gaps.extend(next.map(|next| [next, u32::MAX]));
        Self { ascii: !self.ascii, ranges: gaps, tables: Vec::new(), crossers: !self.crossers }
    }

    pub fn intersection(self, other: Self) -> Self {
        let mut outside = self.complement();
        outside.add_all(other.complement());
        outside.complement()
    }

    fn copy_tables(&mut self) {
        let ranges = self.tables.drain(..).flatten().filter(|&&[_, last]| last >= 0x80);
        self.ranges.extend(ranges.map(|&[first, last]| [first.max(0x80), last]));
    }

    pub(super) fn normalize(&mut self) {
        self.ranges.sort_unstable();
        self.ranges.dedup_by(|[first, last], [_, end]| {
            let touches = *first <= end.saturating_add(1);
            if touches {
                *end = (*end).max(*last);
            }
            touches
        });
        self.ranges.shrink_to_fit();
    }

    /// Adds the other cases of the members in ASCII, and the cases in ASCII of the others.
    pub(super) fn add_ascii_cases(&mut self, charset: Charset) {
        let crossers = if charset.is_utf8() { self.crossers } else { 0 };
        for (cases, mask) in CROSSERS.chunks(3).zip([0b111, 0b111_000]) {
            if crossers & mask != 0 {
                cases.iter().for_each(|&code| self.add([code, code]));
            }
        }
        self.ascii |= (self.ascii & LOWER_CASE) >> 32 | (self.ascii << 32) & LOWER_CASE;
    }

    /// Whether a normalized set has all that is beyond ASCII or none of it, unless it has some.
    pub(super) fn uniform_beyond_ascii(&self) -> Option<bool> {
        match self.ranges[..] {
            [BEYOND_ASCII] => Some(true),
            [] if self.tables.is_empty() => Some(false),
            _ => None,
        }
    }

    /// Whether a normalized set has a character beyond ASCII.
    pub(super) fn contains(&self, code: u32) -> bool {
        unicode::contains(&self.ranges, code) || self.tables.iter().any(|table| unicode::contains(table, code))
    }
}

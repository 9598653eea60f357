//! Where a match and its groups lie in their subject.

use std::ops::Range as Span;

use inlay_regexp::{Matcher, Program};
use smallvec::SmallVec;

use super::NamedGroup;
use crate::prelude::*;

/// The byte offsets of a match.
#[derive(Clone)]
pub struct Groups {
    /// The whole match, which is group 0, and each group. Those that took no part are negative.
    spans: SmallVec<[(isize, isize); 4]>,
    attempt: usize,
}

impl PartialEq for Groups {
    fn eq(&self, other: &Self) -> bool {
        self.spans == other.spans
    }
}

impl Groups {
    /// A match without groups.
    #[inline]
    pub fn only(span: Span<usize>) -> Self {
        let spans = SmallVec::from_buf_and_len([(span.start.cast_signed(), span.end.cast_signed()); 4], 1);
        Self { spans, attempt: span.start }
    }

    /// What the engine has just found, in a text that starts at `origin`.
    #[inline(always)]
    pub(super) fn found_by(matcher: &Matcher, program: &Program, origin: usize) -> Self {
        let place = |&[start, end]: &[usize; 2]| match end {
            inlay_regexp::UNSET => (-1, -1),
            _ => ((origin + start.min(end)).cast_signed(), (origin + end).cast_signed()),
        };
        let spans = match matcher.groups(program) {
            [[start, end]] => Self::only(origin + start..origin + end).spans,
            groups => groups.iter().map(place).collect(),
        };
        Self { spans, attempt: origin + matcher.attempt() }
    }

    /// Where the pattern began to match, which is what `=~` gives. `\K` moves the start of the whole match from there.
    pub fn attempt(&self) -> usize {
        self.attempt
    }

    /// The bytes that it holds outside itself.
    pub fn outside_bytes(&self) -> usize {
        if self.spans.spilled() { size_of_val(&self.spans[..]) } else { 0 }
    }

    /// Of the groups with a name, the last that took part in the match, or else the last.
    pub fn index_of(&self, name: &NamedGroup) -> usize {
        let taking_part = name.numbers.iter().rfind(|&&number| self.get(number).is_some());
        taking_part.or(name.numbers.last()).copied().unwrap_or(0)
    }

    pub(super) fn map_offsets(&self, change: impl Fn(usize) -> usize) -> Self {
        let place = |offset: isize| usize::try_from(offset).map_or(offset, |offset| change(offset).cast_signed());
        let spans = self.spans.iter().map(|&(start, end)| (place(start), place(end))).collect();
        Self { spans, attempt: change(self.attempt) }
    }

    /// The number of groups, counting the whole match.
    #[inline]
    pub fn count(&self) -> usize {
        self.spans.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Span<usize>> {
        let &(start, end) = self.spans.get(index)?;
        Some(start.try_into().ok()?..end.cast_unsigned())
    }

    #[inline]
    pub fn whole(&self) -> Span<usize> {
        self.get(0).unwrap_or_default()
    }

    /// The index for a group's number. A negative one counts from the end, and cannot reach the whole match.
    pub fn capture_index(&self, number: i64) -> Option<usize> {
        let index = crate::string::text::from_start(number, || self.count())?;
        (index < self.count() && (index > 0 || number == 0)).then_some(index)
    }

    /// The last group that took part, other than the whole match.
    pub fn last_capture(&self) -> Option<Span<usize>> {
        (1..self.count()).rev().find_map(|index| self.get(index))
    }

    /// What a group matched, or `nil`.
    #[inline]
    pub fn text<'s>(&self, cx: &Cx<'s>, subject: Str<'_>, index: usize) -> Result<Value<'s>> {
        self.get(index).map_or(Ok(Value::NIL), |span| Ok(subject.substring(cx, span)?.value()))
    }

    pub fn texts<'s>(&self, cx: &Cx<'s>, subject: Str<'_>, indices: Span<usize>) -> Result<Array<'s>> {
        let mut texts = Buffer::new();
        for index in indices {
            texts.push(cx, self.text(cx, subject, index)?)?;
        }
        cx.array(&texts)
    }
}

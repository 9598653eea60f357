//! Where a match and its groups lie in their subject.

use std::ops::Range as Span;

use smallvec::SmallVec;

use crate::prelude::*;

/// Byte offsets for the whole match, which is group 0, and for each group. Those that took no part are negative.
#[derive(Clone, PartialEq)]
pub struct Groups(SmallVec<[(isize, isize); 4]>);

impl Groups {
    /// A match without groups.
    #[inline]
    pub fn only(span: Span<usize>) -> Self {
        Self(SmallVec::from_buf_and_len([(span.start.cast_signed(), span.end.cast_signed()); 4], 1))
    }

    #[inline]
    pub(super) fn from_offsets(origin: usize, starts: &[i32], ends: &[i32]) -> Self {
        let place = |offset: i32| if offset < 0 { -1 } else { origin.cast_signed() + offset as isize };
        let span = |(&start, &end): (&i32, &i32)| (place(start.min(end)), place(end));
        match (starts, ends) {
            ([start], [end]) => Self(SmallVec::from_buf_and_len([span((start, end)); 4], 1)),
            _ => Self(starts.iter().zip(ends).map(span).collect()),
        }
    }

    pub(super) fn map_offsets(&self, change: impl Fn(usize) -> usize) -> Self {
        let place = |offset: isize| usize::try_from(offset).map_or(offset, |offset| change(offset).cast_signed());
        Self(self.0.iter().map(|&(start, end)| (place(start), place(end))).collect())
    }

    /// The number of groups, counting the whole match.
    #[inline]
    pub fn count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<Span<usize>> {
        let &(start, end) = self.0.get(index)?;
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
        let texts: Result<SmallVec<[Value<'s>; 8]>> = indices.map(|index| self.text(cx, subject, index)).collect();
        cx.array(&texts?)
    }
}

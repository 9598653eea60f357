//! Turns Ruby's index and range arguments, which may count from the end, into offsets.

use crate::prelude::*;

/// The offset that `index` names in a sequence of `len`; it may lie past the end. `None` before the start.
#[inline]
pub fn offset(index: i64, len: usize) -> Option<usize> {
    usize::try_from(if index < 0 { index + len as i64 } else { index }).ok()
}

/// The offset of the element that `index` names, if there is one.
#[inline]
pub fn element(index: i64, len: usize) -> Option<usize> {
    offset(index, len).filter(|&offset| offset < len)
}

/// The start and clamped length for `[start, count]`; `None` when they name nothing.
pub fn span(start: i64, count: i64, len: usize) -> Option<(usize, usize)> {
    let start = offset(start, len).filter(|&start| start <= len)?;
    Some((start, usize::try_from(count).ok()?.min(len - start)))
}

/// The start and clamped length of `range`; `None` when its start is out of range.
pub fn range_span(cx: &mut Cx<'_>, range: Range<'_>, len: usize) -> Result<Option<(usize, usize)>> {
    let span = open_span(cx, range, len)?.filter(|&(start, _)| start <= len);
    Ok(span.map(|(start, count)| (start, count.min(len - start))))
}

/// The start and length of `range`, which may reach past the end. A start before the first element is a RangeError.
pub fn growing_span(cx: &mut Cx<'_>, range: Range<'_>, len: usize) -> Result<(usize, usize)> {
    open_span(cx, range, len)?.ok_or_else(|| out_of_range(cx, range.value()))
}

/// The RangeError for a range that starts outside its sequence.
#[cold]
pub fn out_of_range(cx: &mut Cx<'_>, range: Value<'_>) -> Error {
    match cx.inspect_text(range) {
        Ok(text) => cx.range_error(format!("{text} out of range")),
        Err(error) => error,
    }
}

fn open_span(cx: &mut Cx<'_>, range: Range<'_>, len: usize) -> Result<Option<(usize, usize)>> {
    let (first, last) = (cx.keep(range.start(cx)), cx.keep(range.end(cx)));
    let start = if first.is_nil() { 0 } else { cx.to_i64(first)? };
    let end = if last.is_nil() { -1 } else { cx.to_i64(last)? };
    let Some(start) = offset(start, len) else { return Ok(None) };
    let inclusive = last.is_nil() || !range.is_exclusive(cx);
    let end = if end < 0 { end + len as i64 } else { end }.saturating_add(i64::from(inclusive));
    Ok(Some((start, usize::try_from(end).unwrap_or(0).saturating_sub(start))))
}

/// A count that the script gave, or an ArgumentError with `complaint` when it is negative.
pub fn count(cx: &Cx<'_>, count: i64, complaint: &str) -> Result<usize> {
    usize::try_from(count).map_err(|_| cx.argument_error(complaint))
}

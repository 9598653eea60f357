//! Reading an array's elements by position.

use super::MAX_LEN;
use crate::prelude::*;
use crate::support::{dig::dig_into, index};

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[
        leaf!("length", length).primitive(Primitive::ArrayLength),
        leaf!("size", length).primitive(Primitive::ArrayLength),
        leaf!("empty?", is_empty).primitive(Primitive::ArrayIsEmpty),
        method!("[]", slice).primitive(Primitive::ArrayAt),
        method!("slice", slice),
        method!("__slice", slice),
        leaf!("at", at).primitive(Primitive::ArrayAt),
        leaf!("first", first).primitive(Primitive::ArrayFirst),
        leaf!("last", last).primitive(Primitive::ArrayLast),
        method!("take", take),
        method!("drop", drop),
        method!("values_at", values_at),
        method!("dig", dig),
        method!("__span_of", span_of),
    ],
);

/// `length -> Integer`
fn length<'s>(cx: &Cx<'s>, this: Array<'s>) -> Result<usize> {
    Ok(this.len(cx))
}

/// `empty? -> bool`
fn is_empty<'s>(cx: &Cx<'s>, this: Array<'s>) -> Result<bool> {
    Ok(this.is_empty(cx))
}

/// `at(index) -> object`
fn at<'s>(cx: &Cx<'s>, this: Array<'s>, index: i64) -> Result<Value<'s>> {
    Ok(index::element(index, this.len(cx)).and_then(|index| this.get(cx, index)).unwrap_or(Value::NIL))
}

/// The start and length that `[start, count]` or `[range]` selects.
pub fn selection<'s>(
    cx: &mut Cx<'s>,
    this: Array<'s>,
    start: Value<'s>,
    count: Value<'s>,
) -> Result<Option<(usize, usize)>> {
    let (start, count) = (cx.to_i64(start)?, cx.to_i64(count)?);
    Ok(index::span(start, count, this.len(cx)))
}

/// The start and length that `range` selects. Converting its ends may shorten the array.
pub fn range_selection<'s>(cx: &mut Cx<'s>, this: Array<'s>, range: Range<'s>) -> Result<Option<(usize, usize)>> {
    let len = this.len(cx);
    let span = index::range_span(cx, range, len)?;
    Ok(span.and_then(|(start, count)| index::span(start as i64, count as i64, this.len(cx))))
}

/// `[index] -> object`, `[start, count] -> Array or nil`, `[range] -> Array or nil`
fn slice<'s>(cx: &mut Cx<'s>, this: Array<'s>, start: Value<'s>, count: Option<Value<'s>>) -> Result<Value<'s>> {
    let span = match (count, start.as_range()) {
        (Some(count), _) => selection(cx, this, start, count)?,
        (None, Some(range)) => range_selection(cx, this, range)?,
        (None, None) if !start.is_immediate() && cx.is_a(start, class::ARITHMETIC_SEQUENCE) => {
            return cx.call(start, sym!("__pick_from"), &[this.value()]);
        }
        (None, None) => {
            let index = cx.to_i64(start)?;
            return at(cx, this, index);
        }
    };
    span.map_or(Ok(Value::NIL), |(start, count)| this.slice(cx, start..start + count).map(Array::value))
}

/// How many elements `first(count)` and its like take.
pub fn clamped_count(cx: &Cx<'_>, this: Array<'_>, count: i64) -> Result<usize> {
    Ok(index::count(cx, count, "negative array size")?.min(this.len(cx)))
}

/// `first -> object`, `first(count) -> Array`
fn first<'s>(cx: &Cx<'s>, this: Array<'s>, count: Option<i64>) -> Result<Value<'s>> {
    let Some(count) = count else { return at(cx, this, 0) };
    this.subarray(cx, 0..clamped_count(cx, this, count)?).map(Array::value)
}

/// `last -> object`, `last(count) -> Array`
fn last<'s>(cx: &Cx<'s>, this: Array<'s>, count: Option<i64>) -> Result<Value<'s>> {
    let Some(count) = count else { return at(cx, this, -1) };
    let len = this.len(cx);
    this.subarray(cx, len - clamped_count(cx, this, count)?..len).map(Array::value)
}

/// `take(count) -> Array`
fn take<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: i64) -> Result<Array<'s>> {
    let end = index::count(cx, count, "attempt to take negative size")?.min(this.len(cx));
    this.slice(cx, 0..end)
}

/// `drop(count) -> Array`
fn drop<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: i64) -> Result<Array<'s>> {
    let len = this.len(cx);
    let start = index::count(cx, count, "attempt to drop negative size")?.min(len);
    this.slice(cx, start..len)
}

/// `values_at(*indices_and_ranges) -> Array`
fn values_at<'s>(cx: &mut Cx<'s>, this: Array<'s>, selectors: Rest<'s>) -> Result<Array<'s>> {
    let values = cx.array_with_capacity(selectors.len())?;
    for &selector in selectors.iter() {
        let Some(range) = selector.as_range() else {
            let index = cx.to_i64(selector)?;
            let value = at(cx, this, index)?;
            values.push(cx, value)?;
            continue;
        };
        let len = this.len(cx);
        let (start, count) = index::growing_span(cx, range, len)?;
        let (present, end) = (this.len(cx), values.len(cx).saturating_add(count));
        let part = this.subarray(cx, start.min(present)..start.saturating_add(count).min(present))?;
        super::append(cx, values, part)?;
        values.fill(cx, values.len(cx)..end, Value::NIL)?;
    }
    Ok(values)
}

/// `dig(index, *keys) -> object`
fn dig<'s>(cx: &mut Cx<'s>, this: Array<'s>, index: i64, keys: Rest<'s>) -> Result<Value<'s>> {
    let item = at(cx, this, index)?;
    dig_into(cx, item, &keys)
}

/// `__span_of(start_or_range, count) -> [start, end]`: the part that `fill` covers.
fn span_of<'s>(cx: &mut Cx<'s>, this: Array<'s>, start: Value<'s>, count: Value<'s>) -> Result<Array<'s>> {
    let len = this.len(cx);
    let (start, count) = match start.as_range() {
        Some(range) if count.is_nil() => {
            index::growing_span(cx, range, len).map(|(start, count)| (start, Some(count)))?
        }
        _ => {
            let start = if start.is_nil() { 0 } else { index::offset(cx.to_i64(start)?, len).unwrap_or(0) };
            (start, if count.is_nil() { len.checked_sub(start) } else { usize::try_from(cx.to_i64(count)?).ok() })
        }
    };
    // A span of no elements still has the array padded up to it, but a negative one does not.
    let end = count.map_or(0, |count| start.saturating_add(count));
    if end > MAX_LEN {
        return Err(cx.argument_error("argument too big"));
    }
    cx.array(&[cx.value(start)?, cx.value(end)?])
}

//! Adding, storing and removing an array's elements by position.

use super::access::{clamped_count, range_selection, selection};
use super::{MAX_LEN, append};
use crate::prelude::*;
use crate::support::index;

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[
        method!("<<", push_one).primitive(Primitive::ArrayPush),
        method!("push", push).primitive(Primitive::ArrayPush),
        method!("append", push).primitive(Primitive::ArrayPush),
        method!("pop", pop),
        method!("shift", shift),
        method!("unshift", unshift),
        method!("prepend", unshift),
        method!("insert", insert),
        method!("concat", concat),
        method!("[]=", assign).primitive(Primitive::ArrayStore),
        method!("__store", store).primitive(Primitive::ArrayStore),
        method!("clear", clear),
        method!("delete_at", delete_at),
        method!("slice!", cut),
        method!("__cut", cut),
        method!("compact!", compact),
    ],
);

/// `<<(item) -> self`
fn push_one<'s>(cx: &mut Cx<'s>, this: Array<'s>, item: Value<'s>) -> Result<Array<'s>> {
    this.push(cx, item).map(|()| this)
}

/// `push(*items) -> self`
fn push<'s>(cx: &mut Cx<'s>, this: Array<'s>, items: Rest<'s>) -> Result<Array<'s>> {
    if let [item] = *items {
        return push_one(cx, this, item);
    }
    let end = this.len(cx);
    this.splice(cx, end..end, &items).map(|()| this)
}

/// Removes `count` elements from `start` on, and returns them.
fn remove<'s>(cx: &mut Cx<'s>, this: Array<'s>, start: usize, count: usize) -> Result<Value<'s>> {
    let removed = this.subarray(cx, start..start + count)?;
    this.splice(cx, start..start + count, &[]).map(|()| removed.value())
}

/// `pop -> object`, `pop(count) -> Array`
fn pop<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: Option<i64>) -> Result<Option<Value<'s>>> {
    let Some(count) = count else { return this.pop(cx) };
    let count = clamped_count(cx, this, count)?;
    let start = this.len(cx) - count;
    remove(cx, this, start, count).map(Some)
}

/// `shift -> object`, `shift(count) -> Array`
fn shift<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: Option<i64>) -> Result<Option<Value<'s>>> {
    let Some(count) = count else { return this.shift(cx) };
    let count = clamped_count(cx, this, count)?;
    remove(cx, this, 0, count).map(Some)
}

/// `unshift(*items) -> self`
fn unshift<'s>(cx: &mut Cx<'s>, this: Array<'s>, items: Rest<'s>) -> Result<Array<'s>> {
    this.splice(cx, 0..0, &items).map(|()| this)
}

/// The offset for storing at `index`, which may lie past the end.
fn store_offset(cx: &Cx<'_>, index: i64, len: usize) -> Result<usize> {
    index::offset(index, len)
        .ok_or_else(|| cx.index_error(format!("index {index} too small for array; minimum: {}", -(len as i64))))
}

/// Pads the array with `nil` until it has `len` elements.
fn pad(cx: &mut Cx<'_>, this: Array<'_>, len: usize) -> Result<()> {
    if len <= this.len(cx) {
        return Ok(());
    }
    if len >= MAX_LEN {
        return Err(cx.index_error(format!("index {len} too big")));
    }
    this.set(cx, len - 1, Value::NIL)
}

/// `insert(index, *items) -> self`
fn insert<'s>(cx: &mut Cx<'s>, this: Array<'s>, index: i64, items: Rest<'s>) -> Result<Array<'s>> {
    cx.check_frozen(this)?;
    if !items.is_empty() {
        let at = store_offset(cx, index, this.len(cx) + 1)?;
        pad(cx, this, at)?;
        this.splice(cx, at..at, &items)?;
    }
    Ok(this)
}

/// `concat(*arrays) -> self`
fn concat<'s>(cx: &mut Cx<'s>, this: Array<'s>, arrays: Rest<'s>) -> Result<Array<'s>> {
    cx.check_frozen(this)?;
    // Several are gathered first, since the receiver may be among them.
    let target = if arrays.len() == 1 { this } else { cx.array(&[])? };
    for &array in arrays.iter() {
        let array = cx.to_ary(array)?;
        append(cx, target, array)?;
    }
    if arrays.len() > 1 {
        append(cx, this, target)?;
    }
    Ok(this)
}

/// `__store(index, value) -> value`
fn store<'s>(cx: &mut Cx<'s>, this: Array<'s>, index: i64, value: Value<'s>) -> Result<Value<'s>> {
    let at = store_offset(cx, index, this.len(cx))?;
    pad(cx, this, at)?;
    this.set(cx, at, value).map(|()| value)
}

/// `[index] = value`, `[start, count] = values`, `[range] = values`
fn assign<'s>(
    cx: &mut Cx<'s>,
    this: Array<'s>,
    first: Value<'s>,
    second: Value<'s>,
    third: Option<Value<'s>>,
) -> Result<Value<'s>> {
    cx.check_frozen(this)?;
    let (start, count) = match (third, first.as_range()) {
        (Some(_), _) => {
            let (start, count) = (cx.to_i64(first)?, cx.to_i64(second)?);
            let count = usize::try_from(count).map_err(|_| cx.index_error(format!("negative length ({count})")))?;
            (store_offset(cx, start, this.len(cx))?, count)
        }
        (None, Some(range)) => {
            let len = this.len(cx);
            index::growing_span(cx, range, len)?
        }
        (None, None) => {
            let index = cx.to_i64(first)?;
            return store(cx, this, index, second);
        }
    };
    let value = third.unwrap_or(second);
    let source = match cx.try_to_ary(value)? {
        Some(source) if source.value() == this.value() => super::copy(cx, source)?,
        Some(source) => source,
        None => cx.array(&[value])?,
    };
    pad(cx, this, start)?;
    let end = start.saturating_add(count).min(this.len(cx));
    this.splice_array(cx, start..end, source).map(|()| value)
}

/// `clear -> self`
fn clear<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    this.truncate(cx, 0).map(|()| this)
}

/// `delete_at(index) -> object`
fn delete_at<'s>(cx: &mut Cx<'s>, this: Array<'s>, index: i64) -> Result<Option<Value<'s>>> {
    let Some(at) = index::element(index, this.len(cx)) else { return Ok(None) };
    let item = this.get(cx, at);
    this.splice(cx, at..at + 1, &[]).map(|()| item)
}

/// `slice!(index) -> object`, `slice!(start, count) -> Array or nil`, `slice!(range) -> Array or nil`
fn cut<'s>(cx: &mut Cx<'s>, this: Array<'s>, start: Value<'s>, count: Option<Value<'s>>) -> Result<Option<Value<'s>>> {
    cx.check_frozen(this)?;
    let span = match (count, start.as_range()) {
        (Some(count), _) => selection(cx, this, start, count)?,
        (None, Some(range)) => range_selection(cx, this, range)?,
        (None, None) => {
            let index = cx.to_i64(start)?;
            return delete_at(cx, this, index);
        }
    };
    span.map(|(start, count)| remove(cx, this, start, count)).transpose()
}

/// `compact! -> self or nil`
fn compact<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Option<Array<'s>>> {
    let len = this.len(cx);
    super::remove_identical(cx, this, Value::NIL)?;
    Ok((this.len(cx) < len).then_some(this))
}

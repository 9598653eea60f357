//! Making arrays: from sizes, from arguments and from other arrays.

use super::{MAX_LEN, append, copy, replace};
use crate::prelude::*;
use crate::support::index;

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[
        method!("[]", literal).singleton(),
        method!("try_convert", try_convert).singleton(),
        method!("__sized_for", sized_for).singleton(),
        method!("__reset", reset),
        method!("__fill", fill),
        method!("initialize_copy", replace).private(),
        method!("replace", replace),
        method!("__replace", replace),
        method!("__copy", plain_copy),
        leaf!("__array_for_some", room_for_some),
        method!("to_a", to_a).primitive(Primitive::Itself),
        method!("+", plus),
        method!("*", times),
        method!("compact", compact),
    ],
);

/// `Array[*items] -> Array`
fn literal<'s>(cx: &mut Cx<'s>, this: Module<'s>, items: Rest<'s>) -> Result<Array<'s>> {
    let blank = cx.allocate(this)?;
    let array = cx.to_ary(blank)?;
    array.splice(cx, 0..0, &items).map(|()| array)
}

/// `Array.try_convert(value) -> Array or nil`
fn try_convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Option<Array<'s>>> {
    cx.try_to_ary(value)
}

/// `Array.__sized_for(*arguments) -> []` with exactly the room that `Array.new(*arguments)` will fill.
fn sized_for<'s>(cx: &mut Cx<'s>, this: Module<'s>, arguments: Rest<'s>) -> Result<Value<'s>> {
    match arguments.first().and_then(|size| usize::try_from(size.as_int()?).ok()) {
        Some(size @ 1..=MAX_LEN) if this.id() == class::ARRAY => cx.array_with_capacity(size).map(Array::value),
        _ => cx.allocate(this),
    }
}

/// `__reset(size) -> Integer`: empties the array, and checks the size that `initialize` was given.
fn reset<'s>(cx: &mut Cx<'s>, this: Array<'s>, size: i64) -> Result<usize> {
    let size = index::count(cx, size, "negative array size")?;
    if size > MAX_LEN {
        return Err(cx.argument_error("array size too big"));
    }
    cx.make_room(size.saturating_sub(this.capacity(cx)) * size_of::<Value<'_>>())?;
    this.truncate(cx, 0).map(|()| size)
}

/// `__fill(value, start, end) -> self`
fn fill<'s>(cx: &mut Cx<'s>, this: Array<'s>, value: Value<'s>, start: i64, end: i64) -> Result<Array<'s>> {
    let (start, end) = (start.max(0) as usize, end.max(0) as usize);
    this.fill(cx, start..end, value).map(|()| this)
}

/// `__copy -> Array`
fn plain_copy<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    copy(cx, this)
}

/// `__array_for_some -> []`, for a selection: it has room for all the elements of a short array.
fn room_for_some<'s>(cx: &Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    const SHORT: usize = 64;
    cx.array_with_capacity(this.len(cx).min(SHORT))
}

/// `to_a -> Array`
fn to_a<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    if cx.class_of(this).id() == class::ARRAY { Ok(this) } else { this.copy(cx) }
}

/// `+(other) -> Array`
fn plus<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Array<'s>) -> Result<Array<'s>> {
    let len = this.len(cx) + other.len(cx);
    let sum = cx.array_with_capacity(len)?;
    append(cx, sum, this)?;
    append(cx, sum, other).map(|()| sum)
}

/// `*(count) -> Array`, `*(separator) -> String`
fn times<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: Value<'s>) -> Result<Value<'s>> {
    if let Some(separator) = cx.try_to_str(count)? {
        return super::text::join(cx, this, Some(separator.value())).map(Str::value);
    }
    let count = cx.to_i64(count)?;
    let count = index::count(cx, count, "negative argument")?;
    let len = this.len(cx).checked_mul(count).filter(|&len| len <= MAX_LEN);
    let len = len.ok_or_else(|| cx.argument_error("argument too big"))?;
    let repeated = cx.array_with_capacity(len)?;
    while repeated.len(cx) < len {
        cx.work(16)?;
        append(cx, repeated, this)?;
    }
    Ok(repeated.value())
}

/// `compact -> Array`
fn compact<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    let compacted = copy(cx, this)?;
    super::remove_identical(cx, compacted, Value::NIL).map(|()| compacted)
}

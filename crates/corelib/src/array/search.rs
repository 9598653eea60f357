//! Finding an array's elements by value, and comparing arrays.

use std::ops::ControlFlow;

use super::{for_each, position, walk};
use crate::prelude::*;
use crate::support::compare::{Sameness, hash_container, is_leaf, order_value, plain_order};

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[
        method!("include?", includes),
        method!("__index_of", index_of),
        method!("__last_index_of", last_index_of),
        method!("__count_of", count_of),
        method!("delete", delete),
        method!("assoc", assoc),
        method!("rassoc", rassoc),
        method!("==", is_equal),
        method!("eql?", is_eql),
        method!("<=>", spaceship),
        method!("hash", hash),
    ],
);

/// Whether `item == wanted`, if that can be told without a call.
#[inline]
fn plainly_equal(item: Value<'_>, wanted: Value<'_>) -> Option<bool> {
    let is_token = |value: Value<'_>| value.as_int().is_some() || value.as_sym().is_some() || value.is_nil();
    (item == wanted || (is_token(item) && is_token(wanted))).then_some(item == wanted)
}

/// `__index_of(value) -> Integer or nil`
fn index_of<'s>(cx: &mut Cx<'s>, this: Array<'s>, wanted: Value<'s>) -> Result<Option<usize>> {
    if !cx.immediates_compare_plainly() {
        return position(cx, this, |cx, _, item| cx.equal(item, wanted));
    }
    let items = this.items(cx);
    let Some(start) = items.iter().position(|&item| plainly_equal(item, wanted) != Some(false)) else {
        return Ok(None);
    };
    if items[start] == wanted {
        return Ok(Some(start));
    }
    position(cx, this, |cx, _, item| cx.equal(item, wanted))
}

/// `__last_index_of(value) -> Integer or nil`
fn last_index_of<'s>(cx: &mut Cx<'s>, this: Array<'s>, wanted: Value<'s>) -> Result<Option<usize>> {
    let mut end = this.len(cx);
    if cx.immediates_compare_plainly() {
        let last = this.items(cx).iter().rposition(|&item| plainly_equal(item, wanted) != Some(false));
        end = last.map_or(0, |last| last + 1);
    }
    while let Some(index) = end.min(this.len(cx)).checked_sub(1) {
        if cx.scope(|cx| cx.equal(this.get(cx, index).unwrap_or(Value::NIL), wanted))? {
            return Ok(Some(index));
        }
        cx.poll()?;
        end = index;
    }
    Ok(None)
}

/// How many elements equal `wanted`, if that can be told without a call.
fn plain_count(cx: &Cx<'_>, array: Array<'_>, wanted: Value<'_>) -> Option<usize> {
    let mut items = cx.immediates_compare_plainly().then(|| array.items(cx))?.iter();
    items.try_fold(0, |count, &item| Some(count + usize::from(plainly_equal(item, wanted)?)))
}

/// `include?(value) -> bool`
fn includes<'s>(cx: &mut Cx<'s>, this: Array<'s>, wanted: Value<'s>) -> Result<bool> {
    Ok(index_of(cx, this, wanted)?.is_some())
}

/// `__count_of(value) -> Integer`
fn count_of<'s>(cx: &mut Cx<'s>, this: Array<'s>, wanted: Value<'s>) -> Result<usize> {
    if let Some(count) = plain_count(cx, this, wanted) {
        return Ok(count);
    }
    let mut count = 0;
    for_each(cx, this, |cx, _, item| cx.equal(item, wanted).map(|equal| count += usize::from(equal)))?;
    Ok(count)
}

/// `delete(value) { |value| ... } -> the last element removed, the block's value or nil`
fn delete<'s>(cx: &mut Cx<'s>, this: Array<'s>, wanted: Value<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    match plain_count(cx, this, wanted) {
        Some(0) => return block.map_or(Ok(Value::NIL), |block| block.call(cx, &[wanted])),
        Some(_) => return super::remove_identical(cx, this, wanted).map(|()| wanted),
        None => {}
    }
    let (removed, mut kept) = (cx.slot(Value::NIL), 0);
    for_each(cx, this, |cx, index, item| {
        if cx.equal(item, wanted)? {
            removed.set(cx, item);
            return Ok(());
        }
        kept += 1;
        if kept - 1 == index { Ok(()) } else { this.set(cx, kept - 1, item) }
    })?;
    if kept >= this.len(cx) {
        return block.map_or(Ok(Value::NIL), |block| block.call(cx, &[wanted]));
    }
    this.truncate(cx, kept)?;
    Ok(cx.keep(removed.get(cx)))
}

/// The first inner array whose element in `column` equals `wanted`.
fn find_row<'s>(cx: &mut Cx<'s>, this: Array<'s>, column: usize, wanted: Value<'s>) -> Result<Value<'s>> {
    let found = cx.slot(Value::NIL);
    position(cx, this, |cx, _, item| {
        let Some(row) = cx.try_to_ary(item)? else { return Ok(false) };
        let Some(cell) = row.get(cx, column) else { return Ok(false) };
        let matches = cx.equal(cell, wanted)?;
        if matches {
            found.set(cx, row);
        }
        Ok(matches)
    })?;
    Ok(cx.keep(found.get(cx)))
}

/// `assoc(key) -> Array or nil`
fn assoc<'s>(cx: &mut Cx<'s>, this: Array<'s>, key: Value<'s>) -> Result<Value<'s>> {
    find_row(cx, this, 0, key)
}

/// `rassoc(value) -> Array or nil`
fn rassoc<'s>(cx: &mut Cx<'s>, this: Array<'s>, value: Value<'s>) -> Result<Value<'s>> {
    find_row(cx, this, 1, value)
}

/// Whether no element can lead back to the array, so that a walk needs no guard against cycles.
pub fn is_flat(cx: &Cx<'_>, array: Array<'_>) -> bool {
    array.items(cx).iter().all(|&item| is_leaf(item))
}

fn same_elements<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Array<'s>, sameness: Sameness) -> Result<bool> {
    if this.value() == other.value() || this.len(cx) != other.len(cx) {
        return Ok(this.value() == other.value());
    }
    let counterparts = other.items(cx);
    if this.items(cx).iter().enumerate().all(|(index, &item)| item == counterparts[index]) {
        return Ok(true);
    }
    let compare = |cx: &mut Cx<'s>| {
        let differs = position(cx, this, |cx, index, item| match other.get(cx, index) {
            Some(counterpart) => Ok(!sameness.holds(cx, item, counterpart)?),
            None => Ok(true),
        })?;
        Ok(differs.is_none() && this.len(cx) == other.len(cx))
    };
    if is_flat(cx, this) {
        return compare(cx);
    }
    Ok(cx.guard_recursion(sameness.name(), this, other, compare)?.unwrap_or(true))
}

/// `==(other) -> bool`
fn is_equal<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Value<'s>) -> Result<bool> {
    match other.as_array() {
        Some(other) => same_elements(cx, this, other, Sameness::Equal),
        None => Ok(cx.responds_to(other, sym!("to_ary"), false)? && cx.equal(other, this)?),
    }
}

/// `eql?(other) -> bool`
fn is_eql<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Value<'s>) -> Result<bool> {
    other.as_array().map_or(Ok(false), |other| same_elements(cx, this, other, Sameness::Eql))
}

/// `<=>(other) -> -1, 0, 1 or nil`
fn spaceship<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Value<'s>) -> Result<Value<'s>> {
    let Some(other) = cx.try_to_ary(other)? else { return Ok(Value::NIL) };
    let pairs = this.items(cx).iter().zip(other.items(cx));
    let first_difference = pairs.map(|(&a, &b)| plain_order(cx, a, b)).find(|order| order.is_none_or(|o| o.is_ne()));
    let answer = match first_difference {
        Some(None) if this.value() != other.value() => {
            cx.guard_recursion(sym!("<=>"), this, other, |cx| first_unequal_answer(cx, this, other))?.flatten()
        }
        Some(Some(order)) => Some(order_value(Some(order))),
        _ => None,
    };
    Ok(answer.unwrap_or(order_value(Some(this.len(cx).cmp(&other.len(cx))))))
}

/// The first answer other than 0 that `<=>` gives about two elements in the same place.
fn first_unequal_answer<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Array<'s>) -> Result<Option<Value<'s>>> {
    let answer = cx.slot(0);
    walk(cx, this, |cx, index, item| {
        let Some(counterpart) = other.get(cx, index) else { return Ok(ControlFlow::Break(())) };
        let order = cx.call(item, sym!("<=>"), &[counterpart])?;
        answer.set(cx, order);
        Ok(if order.as_int() == Some(0) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    Ok(Some(cx.keep(answer.get(cx))).filter(|answer| answer.as_int() != Some(0)))
}

/// `hash -> Integer`
fn hash<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Value<'s>> {
    let combine = |cx: &mut Cx<'s>| {
        let mut code = this.len(cx) as u64;
        for_each(cx, this, |cx, _, item| cx.hash_of(item).map(|item| code = cx.hash_combine(code, item)))?;
        Ok(code)
    };
    if is_flat(cx, this) { combine(cx).map(Value::from_hash) } else { hash_container(cx, this.value(), combine) }
}

//! Array.
//!
//! Any call into Ruby may change the array, so a loop that makes one reads the length again in each round.

mod access;
mod change;
mod choices;
mod create;
mod nested;
mod order;
mod search;
mod sets;
mod sum;
mod text;

use std::ops::ControlFlow;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &access::METHODS,
    &change::METHODS,
    &choices::METHODS,
    &create::METHODS,
    &nested::METHODS,
    &order::METHODS,
    &search::METHODS,
    &sets::METHODS,
    &sum::METHODS,
    &text::METHODS,
];

/// Ruby's limit on the length of an array.
const MAX_LEN: usize = i64::MAX as usize / size_of::<Value<'_>>();

/// Visits the elements in order, each in its own scope, until `visit` breaks.
#[inline]
fn walk<B>(
    cx: &mut Cx<'_>,
    array: Array<'_>,
    mut visit: impl for<'t> FnMut(&mut Cx<'t>, usize, Value<'t>) -> Result<ControlFlow<B>>,
) -> Result<Option<B>> {
    let mut index = 0;
    while index < array.len(cx) {
        let flow = cx.scope(|cx| {
            let item = array.get(cx, index).unwrap_or(Value::NIL);
            let flow = visit(cx, index, item)?;
            cx.poll().map(|()| flow)
        })?;
        if let ControlFlow::Break(found) = flow {
            return Ok(Some(found));
        }
        index += 1;
    }
    Ok(None)
}

/// Visits every element in order, each in its own scope.
#[inline]
pub fn for_each(
    cx: &mut Cx<'_>,
    array: Array<'_>,
    mut visit: impl for<'t> FnMut(&mut Cx<'t>, usize, Value<'t>) -> Result<()>,
) -> Result<()> {
    walk(cx, array, |cx, index, item| visit(cx, index, item).map(ControlFlow::<()>::Continue)).map(drop)
}

/// The index of the first element that passes `test`.
#[inline]
fn position(
    cx: &mut Cx<'_>,
    array: Array<'_>,
    mut test: impl for<'t> FnMut(&mut Cx<'t>, usize, Value<'t>) -> Result<bool>,
) -> Result<Option<usize>> {
    walk(cx, array, |cx, index, item| {
        Ok(if test(cx, index, item)? { ControlFlow::Break(index) } else { ControlFlow::Continue(()) })
    })
}

/// Adds the elements of `other` to the end of `array`.
fn append(cx: &mut Cx<'_>, array: Array<'_>, other: Array<'_>) -> Result<()> {
    let end = array.len(cx);
    array.splice_array(cx, end..end, other)
}

/// Takes out every element that is `unwanted` itself.
fn remove_identical(cx: &mut Cx<'_>, array: Array<'_>, unwanted: Value<'_>) -> Result<()> {
    let mut kept = 0;
    array.reorder(cx, |items| {
        let first = items.iter().position(|&item| item == unwanted).unwrap_or(items.len());
        kept = first;
        for index in first..items.len() {
            if items[index] != unwanted {
                items.swap(kept, index);
                kept += 1;
            }
        }
    })?;
    array.truncate(cx, kept)
}

/// A plain Array with the same elements, which is about to change and so does not share them.
fn copy<'s>(cx: &Cx<'s>, array: Array<'_>) -> Result<Array<'s>> {
    cx.array(array.items(cx))
}

/// `replace(other) -> self`
fn replace<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Value<'s>) -> Result<Array<'s>> {
    cx.check_frozen(this)?;
    let other = cx.to_ary(other)?;
    this.replace(cx, other).map(|()| this)
}

//! The `coerce` protocol, by which a number works with one of a class that it does not know.

use std::cmp::Ordering;

use super::number::Number;
use crate::integer::cost;
use crate::prelude::*;
use crate::support::compare::{comparison_failed, describe_operand, order_value};

pub static METHODS: Topic = Topic::new(
    class::NUMERIC,
    &[method!("__coerced", coerced), method!("__coerced_order", coerced_order), method!("__coerce_pair", coerce_pair)],
);

/// `[this, other]` in a common class; `None` when `other` has no `coerce`, or it answers `nil` and may do so.
fn try_pair<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>, nil_ok: bool) -> Result<Option<[Value<'s>; 2]>> {
    let Some(answer) = cx.try_call(other, sym!("coerce"), &[this])? else { return Ok(None) };
    if answer.is_nil() && nil_ok {
        return Ok(None);
    }
    match answer.as_array().map(|pair| pair.items(cx)) {
        Some(&[left, right]) => Ok(Some([cx.keep(left), cx.keep(right)])),
        _ => Err(cx.type_error("coerce must return [x, y]")),
    }
}

fn pair<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<[Value<'s>; 2]> {
    try_pair(cx, this, other, false)?.ok_or_else(|| cannot_coerce(cx, this, other))
}

/// The TypeError for an operand that is no number.
#[cold]
pub fn cannot_coerce(cx: &mut Cx<'_>, this: Value<'_>, other: Value<'_>) -> Error {
    match describe_operand(cx, other) {
        Ok(other) => cx.type_error(format!("{other} can't be coerced into {}", cx.class_name(this))),
        Err(error) => error,
    }
}

/// `__coerce_pair(other) -> [self, other]` in a common class.
fn coerce_pair<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Array<'s>> {
    let pair = pair(cx, this, other)?;
    cx.array(&pair)
}

/// `__coerced(operator, other)`: applies a binary operator after coercion.
#[cold]
pub fn coerced<'s>(cx: &mut Cx<'s>, this: Value<'s>, operator: Sym, other: Value<'s>) -> Result<Value<'s>> {
    let [left, right] = pair(cx, this, other)?;
    cx.call(left, operator, &[right])
}

/// `__coerced_order(other)`: `<=>` after coercion, or `nil`.
fn coerced_order<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match try_pair(cx, this, other, true)? {
        Some([left, right]) => cx.call(left, sym!("<=>"), &[right]),
        None => Ok(Value::NIL),
    }
}

/// `<=>(other) -> -1, 0, 1 or nil`, for Integer and Float.
pub fn spaceship<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    if let (Some(left), Some(right)) = (Number::of(this), Number::of(other)) {
        cost::reading(cx, this)?;
        return Ok(order_value(left.compare(right)));
    }
    if let Some(infinity) = this.as_float().filter(|float| float.is_infinite())
        && let Some(answer) = cx.try_call(other, sym!("infinite?"), &[])?
    {
        let sign = if infinity > 0.0 { Ordering::Greater } else { Ordering::Less };
        let same = answer.is_truthy() && crate::support::compare::order_of(cx, answer, this, other)? == sign;
        return Ok(order_value(Some(if same { Ordering::Equal } else { sign })));
    }
    coerced_order(cx, this, other)
}

/// `==(other) -> bool`, for Integer and Float.
pub fn equal<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    match (Number::of(this), Number::of(other)) {
        (Some(left), Some(right)) => {
            cost::reading(cx, this)?;
            Ok(left.compare(right) == Some(Ordering::Equal))
        }
        _ => Ok(cx.call(other, sym!("=="), &[this])?.is_truthy()),
    }
}

fn relation<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    other: Value<'s>,
    operator: Sym,
    holds: fn(Ordering) -> bool,
) -> Result<Value<'s>> {
    if let (Some(left), Some(right)) = (Number::of(this), Number::of(other)) {
        cost::reading(cx, this)?;
        return Ok(left.compare(right).is_some_and(holds).into());
    }
    let answer = match try_pair(cx, this, other, true)? {
        Some([left, right]) => cx.call(left, operator, &[right])?,
        None => Value::NIL,
    };
    if answer.is_nil() { Err(comparison_failed(cx, this, other)) } else { Ok(answer) }
}

/// `<(other) -> bool`
pub fn less<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    relation(cx, this, other, sym!("<"), Ordering::is_lt)
}

/// `<=(other) -> bool`
pub fn at_most<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    relation(cx, this, other, sym!("<="), Ordering::is_le)
}

/// `>(other) -> bool`
pub fn greater<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    relation(cx, this, other, sym!(">"), Ordering::is_gt)
}

/// `>=(other) -> bool`
pub fn at_least<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Value<'s>> {
    relation(cx, this, other, sym!(">="), Ordering::is_ge)
}

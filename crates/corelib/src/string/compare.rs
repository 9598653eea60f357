//! Equality, order and hashing of strings.

use std::cmp::Ordering;

use super::case;
use super::text::{CHARACTER_NANOSECONDS, code_in, is_searchable_as_bytes};
use crate::encoding;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("==", equal),
        method!("===", equal),
        leaf!("eql?", eql),
        leaf!("hash", hash),
        method!("<=>", compare),
        method!("casecmp", casecmp),
        method!("casecmp?", equal_when_folded),
    ],
);

/// `string == other -> true or false`. An object that has `to_str` is asked for its own opinion.
fn equal<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<bool> {
    match other.as_str() {
        Some(other) => Ok(this.equals(cx, other)),
        None => Ok(cx.responds_to(other, sym!("to_str"), false)? && cx.equal(other, this)?),
    }
}

/// `eql?(other) -> true or false`
fn eql<'s>(cx: &Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<bool> {
    Ok(other.as_str().is_some_and(|other| this.equals(cx, other)))
}

/// `hash -> Integer`
fn hash<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    Ok(Value::from_hash(cx.builtin_hash(this.value())))
}

/// Orders by bytes, and the same bytes by encoding unless they are ASCII.
pub fn order(cx: &Cx<'_>, left: Str<'_>, right: Str<'_>) -> Ordering {
    left.bytes(cx).cmp(right.bytes(cx)).then_with(|| {
        if left.equals(cx, right) {
            Ordering::Equal
        } else {
            left.encoding(cx).index().cmp(&right.encoding(cx).index())
        }
    })
}

/// `string <=> other -> -1, 0, 1 or nil`
fn compare<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<Option<i64>> {
    if let Some(other) = cx.try_to_str(other)? {
        return Ok(Some(order(cx, this, other) as i64));
    }
    let inverse =
        cx.guard_recursion(sym!("<=>"), this, other, |cx| cx.try_call(other, sym!("<=>"), &[this.value()]))?;
    let Some(inverse) = inverse.flatten().filter(|inverse| !inverse.is_nil()) else { return Ok(None) };
    let zero = [Value::from(0)];
    if cx.call(inverse, sym!(">"), &zero)?.is_truthy() {
        return Ok(Some(-1));
    }
    Ok(Some(cx.call(inverse, sym!("<"), &zero)?.is_truthy().into()))
}

/// `other` as a string, if it is one whose encoding suits `this`.
fn comparable<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<Option<Str<'s>>> {
    Ok(cx.try_to_str(other)?.filter(|&other| encoding::common(cx, this, other).is_some()))
}

/// `casecmp(other) -> -1, 0, 1 or nil`, ignoring the case of ASCII letters.
fn casecmp<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<Option<i64>> {
    let Some(other) = comparable(cx, this, other)? else { return Ok(None) };
    if ![this, other].iter().all(|string| is_searchable_as_bytes(string.encoding(cx))) {
        let lowered = |string: Str<'s>| {
            let encoding = string.encoding(cx);
            let lower = |code: u32| u8::try_from(code).map_or(code, |byte| byte.to_ascii_lowercase().into());
            encoding.chars(string.bytes(cx)).map(move |character| lower(code_in(encoding, character)))
        };
        return compare_in_turn(cx, lowered(this), lowered(other), 2 * CHARACTER_NANOSECONDS).map(Some);
    }
    let lowered = |string: Str<'s>| string.bytes(cx).iter().map(u8::to_ascii_lowercase);
    compare_in_turn(cx, lowered(this), lowered(other), 1).map(Some)
}

/// The order of two sequences, each of whose items takes `nanoseconds`.
fn compare_in_turn<I: Iterator<Item: Ord>>(cx: &Cx<'_>, mut left: I, mut right: I, nanoseconds: usize) -> Result<i64> {
    loop {
        let (one, other) = (left.next(), right.next());
        if one != other || one.is_none() {
            return Ok(one.cmp(&other) as i64);
        }
        cx.work(nanoseconds)?;
    }
}

/// `casecmp?(other) -> true, false or nil`, after Unicode case folding.
fn equal_when_folded<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<Option<bool>> {
    let Some(other) = comparable(cx, this, other)? else { return Ok(None) };
    if this.is_ascii(cx) && other.is_ascii(cx) {
        return Ok(Some(this.bytes(cx).eq_ignore_ascii_case(other.bytes(cx))));
    }
    Ok(Some(case::folded(cx, this)?.equals(cx, case::folded(cx, other)?)))
}

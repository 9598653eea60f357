//! Comparing, hashing and printing whole hashes.

use super::{all, for_each};
use crate::prelude::*;
use crate::string::Inspection;
use crate::support::compare::{Sameness, hash_container};
use crate::support::text::ascii;

pub static METHODS: Topic = Topic::new(
    class::HASH,
    &[
        method!("==", is_equal),
        method!("eql?", is_eql),
        method!("<=", is_subset),
        method!("<", is_proper_subset),
        method!(">=", is_superset),
        method!(">", is_proper_superset),
        method!("hash", hash),
        method!("inspect", inspect),
        method!("to_s", inspect),
    ],
);

/// Whether `whole` has every entry of `part`.
fn is_within(cx: &mut Cx<'_>, part: Hash<'_>, whole: Hash<'_>, sameness: Sameness) -> Result<bool> {
    all(cx, part, |cx, key, value| match whole.get(cx, key)? {
        Some(counterpart) => sameness.holds(cx, value, counterpart),
        None => Ok(false),
    })
}

fn same_entries<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Value<'s>, sameness: Sameness) -> Result<bool> {
    let Some(other) = other.as_hash() else {
        return Ok(cx.responds_to(other, sym!("to_hash"), false)? && sameness.holds(cx, other, this.value())?);
    };
    if this.value() == other.value() || (this.is_empty(cx) && other.is_empty(cx)) {
        return Ok(true);
    }
    if this.len(cx) != other.len(cx) || this.is_by_identity(cx) != other.is_by_identity(cx) {
        return Ok(false);
    }
    Ok(cx.guard_recursion(sameness.name(), this, other, |cx| is_within(cx, this, other, sameness))?.unwrap_or(true))
}

/// `==(other) -> bool`
fn is_equal<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Value<'s>) -> Result<bool> {
    same_entries(cx, this, other, Sameness::Equal)
}

/// `eql?(other) -> bool`
fn is_eql<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Value<'s>) -> Result<bool> {
    same_entries(cx, this, other, Sameness::Eql)
}

/// `<=(other) -> bool`
fn is_subset<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<bool> {
    Ok(this.len(cx) <= other.len(cx) && is_within(cx, this, other, Sameness::Equal)?)
}

/// `<(other) -> bool`
fn is_proper_subset<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<bool> {
    Ok(this.len(cx) < other.len(cx) && is_subset(cx, this, other)?)
}

/// `>=(other) -> bool`
fn is_superset<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<bool> {
    is_subset(cx, other, this)
}

/// `>(other) -> bool`
fn is_proper_superset<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<bool> {
    is_proper_subset(cx, other, this)
}

/// `hash -> Integer`, whatever the order of the entries.
fn hash<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Value<'s>> {
    hash_container(cx, this.value(), |cx| {
        let mut sum = 0u64;
        for_each(cx, this, |cx, key, value| {
            let (key, value) = (cx.hash_of(key)?, cx.hash_of(value)?);
            sum = sum.wrapping_add(cx.hash_combine(key, value));
            Ok(())
        })?;
        Ok(cx.hash_combine(sum, this.len(cx) as u64))
    })
}

fn can_show(cx: &Cx<'_>, name: Sym) -> bool {
    cx.sym_name(name).is_ascii() || cx.sym_encoding(name) == crate::encoding::for_display(cx)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Str<'s>> {
    if this.is_empty(cx) {
        return ascii(cx, "{}");
    }
    let (mut text, mut separator) = (Inspection::new(cx, "{")?, "");
    let visit = cx.guard_recursion(sym!("inspect"), this, Value::NIL, |cx| {
        for_each(cx, this, |cx, key, value| {
            text.push(cx, std::mem::replace(&mut separator, ", "))?;
            match key.as_sym() {
                Some(name) if crate::symbol::is_plain_label(cx.sym_name(name)) && can_show(cx, name) => {
                    text.meet(cx.sym_encoding(name));
                    text.push(cx, cx.sym_name(name))?;
                }
                Some(name) => {
                    let name = cx.sym_string(name)?;
                    text.push_inspected(cx, name.value())?;
                }
                None => text.push_inspected(cx, key)?,
            }
            text.push(cx, if key.as_sym().is_some() { ": " } else { " => " })?;
            text.push_inspected(cx, value)
        })
    })?;
    text.finish(cx, if visit.is_some() { "}" } else { "...}" })
}

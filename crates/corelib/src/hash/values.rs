//! Hash's methods that go by its values.

use super::{all, for_each};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::HASH,
    &[
        method!("value?", has_value),
        method!("has_value?", has_value),
        method!("key", key_for),
        method!("invert", invert),
        method!("compact!", compact),
    ],
);

/// `key(value) -> object or nil`
fn key_for<'s>(cx: &mut Cx<'s>, this: Hash<'s>, wanted: Value<'s>) -> Result<Option<Value<'s>>> {
    let is_token = |value: Value<'_>| value.as_int().is_some() || value.as_sym().is_some() || value.is_nil();
    if is_token(wanted) && cx.immediates_compare_plainly() {
        match this.entries(cx).find(|&(_, value)| value == wanted || !is_token(value)) {
            Some((key, value)) if value == wanted => return Ok(Some(cx.keep(key))),
            Some(_) => {}
            None => return Ok(None),
        }
    }
    let last = cx.slot(Value::NIL);
    let is_missing = all(cx, this, |cx, key, value| {
        last.set(cx, key);
        Ok(!cx.equal(value, wanted)?)
    })?;
    Ok((!is_missing).then(|| cx.keep(last.get(cx))))
}

/// `value?(value) -> bool`
fn has_value<'s>(cx: &mut Cx<'s>, this: Hash<'s>, wanted: Value<'s>) -> Result<bool> {
    Ok(key_for(cx, this, wanted)?.is_some())
}

/// `invert -> Hash`
fn invert<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Hash<'s>> {
    let inverse = cx.hash_with_capacity(this.len(cx))?;
    for_each(cx, this, |cx, key, value| inverse.insert(cx, value, key))?;
    Ok(inverse)
}

/// `compact! -> self or nil`
fn compact<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Option<Hash<'s>>> {
    cx.check_frozen(this)?;
    if !this.entries(cx).any(|(_, value)| value.is_nil()) {
        return Ok(None);
    }
    this.begin_iteration(cx)?;
    let outcome = remove_nils(cx, this);
    this.end_iteration(cx);
    outcome.map(|()| Some(this))
}

fn remove_nils(cx: &mut Cx<'_>, hash: Hash<'_>) -> Result<()> {
    let mut from = 0;
    while let Some(position) = hash.next_position(cx, from) {
        if cx.scope(|cx| hash.entry_at(cx, position).is_some_and(|(_, value)| value.is_nil())) {
            cx.work(20)?;
            hash.remove_at(cx, position)?;
        }
        from = position + 1;
    }
    Ok(())
}

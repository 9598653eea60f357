//! The algebra of Set, on the hashes whose keys are its members.

use super::{all, for_each};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::HASH,
    &[
        method!("__remove_keys", remove_keys),
        method!("__toggle_keys", toggle_keys),
        method!("__shared_keys", shared_keys),
        method!("__shares_key?", shares_key),
    ],
);

/// `__remove_keys(other) -> nil`
fn remove_keys<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<()> {
    for_each(cx, other, |cx, key, _| this.remove(cx, key).map(drop))
}

/// `__toggle_keys(other) -> nil`: removes each key of `other` that is here, and adds the rest.
fn toggle_keys<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<()> {
    for_each(cx, other, |cx, key, value| match this.remove(cx, key)? {
        Some(_) => Ok(()),
        None => this.insert(cx, key, value),
    })
}

/// `__shared_keys(other) -> Hash` of the entries whose keys `other` has too.
fn shared_keys<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<Hash<'s>> {
    let shared = cx.hash()?;
    for_each(cx, this, |cx, key, value| match other.get(cx, key)? {
        Some(_) => shared.insert(cx, key, value),
        None => Ok(()),
    })?;
    Ok(shared)
}

/// `__shares_key?(other) -> bool`
fn shares_key<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<bool> {
    Ok(!all(cx, this, |cx, key, _| Ok(other.get(cx, key)?.is_none()))?)
}

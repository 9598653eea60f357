//! A cursor over a hash's entries, for the loops that are written in Ruby.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::HASH,
    &[
        method!("__begin_walk", begin),
        method!("__end_walk", end),
        leaf!("__position_after", position_after),
        leaf!("__key_at", key_at),
        leaf!("__value_at", value_at),
        method!("__set_value_at", set_value_at),
        method!("__remove_at", remove_at),
    ],
);

/// `__begin_walk -> Integer or nil`: the first position. New keys are refused until `__end_walk`.
fn begin<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Option<usize>> {
    this.begin_iteration(cx)?;
    Ok(this.next_position(cx, 0))
}

/// `__end_walk -> nil`
fn end<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<()> {
    this.end_iteration(cx);
    Ok(())
}

/// `__position_after(position) -> Integer or nil`
fn position_after<'s>(cx: &Cx<'s>, this: Hash<'s>, position: i64) -> Result<Option<usize>> {
    Ok(this.next_position(cx, position as usize + 1))
}

/// `__key_at(position) -> object`
fn key_at<'s>(cx: &Cx<'s>, this: Hash<'s>, position: i64) -> Result<Option<Value<'s>>> {
    Ok(this.entry_at(cx, position as usize).map(|(key, _)| key))
}

/// `__value_at(position) -> object`
fn value_at<'s>(cx: &Cx<'s>, this: Hash<'s>, position: i64) -> Result<Option<Value<'s>>> {
    Ok(this.entry_at(cx, position as usize).map(|(_, value)| value))
}

/// `__set_value_at(position, value) -> nil`, unless the entry has gone.
fn set_value_at<'s>(cx: &mut Cx<'s>, this: Hash<'s>, position: i64, value: Value<'s>) -> Result<()> {
    match this.entry_at(cx, position as usize) {
        Some(_) => this.set_value_at(cx, position as usize, value),
        None => Ok(()),
    }
}

/// `__remove_at(position) -> nil`, unless the entry has gone.
fn remove_at<'s>(cx: &mut Cx<'s>, this: Hash<'s>, position: i64) -> Result<()> {
    match this.entry_at(cx, position as usize) {
        Some(_) => this.remove_at(cx, position as usize).map(drop),
        None => Ok(()),
    }
}

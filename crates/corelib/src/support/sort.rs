//! Sorting by an order that runs Ruby code, and so may fail or contradict itself.
//!
//! The standard library's sorts may panic on an inconsistent order and cannot stop early, so they serve only for keys
//! whose order is built in.

use std::cmp::Ordering;

use super::compare::plain_text;
use crate::prelude::*;

/// Runs up to this long are sorted by insertion.
const SHORT_RUN: usize = 4;

/// Sorts `items` stably. After an error they are in no particular state.
pub fn merge_sort<T: Copy>(items: &mut [T], mut order: impl FnMut(T, T) -> Result<Ordering>) -> Result<()> {
    sort_run(items, &mut Vec::with_capacity(items.len() / 2), &mut order)
}

fn sort_run<T: Copy>(
    items: &mut [T],
    spare: &mut Vec<T>,
    order: &mut dyn FnMut(T, T) -> Result<Ordering>,
) -> Result<()> {
    if items.len() <= SHORT_RUN {
        for next in 1..items.len() {
            let mut at = next;
            while at > 0 && order(items[at - 1], items[at])?.is_gt() {
                items.swap(at - 1, at);
                at -= 1;
            }
        }
        return Ok(());
    }
    let middle = items.len() / 2;
    sort_run(&mut items[..middle], spare, order)?;
    sort_run(&mut items[middle..], spare, order)?;
    spare.clear();
    spare.extend_from_slice(&items[..middle]);
    let (mut right, mut out) = (middle, 0);
    for &left in spare.iter() {
        while right < items.len() && order(left, items[right])?.is_gt() {
            items[out] = items[right];
            (right, out) = (right + 1, out + 1);
        }
        items[out] = left;
        out += 1;
    }
    Ok(())
}

/// `items` in the order of their `keys`, if those are all small integers, all floats or all plain strings.
pub fn sort_by_plain_keys<'v>(cx: &Cx<'_>, items: &[Value<'v>], keys: &[Value<'_>]) -> Option<Vec<Value<'v>>> {
    let Some(&first) = keys.first() else { return Some(Vec::new()) };
    if !cx.is_builtin(first, sym!("<=>")) {
        return None;
    }
    match first.unpack() {
        Unpacked::Int(_) => sort_by_key(items, keys.iter().map(|key| key.as_int())),
        Unpacked::Float(_) => sort_by_key(items, keys.iter().map(|key| float_rank(key.as_float()?))),
        Unpacked::Str(_) => sort_by_key(items, keys.iter().map(|&key| Some(plain_text(cx, key)?.bytes(cx)))),
        _ => None,
    }
}

fn sort_by_key<'v, K: Ord>(items: &[Value<'v>], keys: impl Iterator<Item = Option<K>>) -> Option<Vec<Value<'v>>> {
    let mut pairs = Vec::with_capacity(items.len());
    for (key, &item) in keys.zip(items) {
        pairs.push((key?, item));
    }
    pairs.sort_by(|left, right| left.0.cmp(&right.0));
    Some(pairs.into_iter().map(|(_, item)| item).collect())
}

/// An integer that rises with `float`, by one for each representable value. NaN has none.
pub fn float_rank(float: f64) -> Option<i64> {
    let magnitude = float.abs().to_bits() as i64;
    (!float.is_nan()).then_some(if float < 0.0 { -magnitude } else { magnitude })
}

//! Sorting by an order that runs Ruby code, and so may fail or contradict itself.
//!
//! The standard library's sorts may panic on an inconsistent order and cannot stop early, so they serve only for keys
//! whose order is built in.

use std::cmp::Ordering;

use super::compare::plain_text;
use crate::prelude::*;

/// The standard library sorts runs up to this long, which take it a few milliseconds.
const PLAIN_RUN: usize = 1 << 15;
/// Roughly what an element takes at each level of a sort by plain keys.
const LEVEL_NANOSECONDS: usize = 2;

/// Sorts `items` stably. After an error they are in no particular state.
pub fn merge_sort<'s, T: Copy>(
    cx: &mut Cx<'s>,
    items: &mut [T],
    mut order: impl FnMut(&mut Cx<'s>, T, T) -> Result<Ordering>,
) -> Result<()> {
    let mut spare = Buffer::from_slice(cx, &items[..items.len() / 2])?;
    sort_run(items, &mut spare, &mut |left, right| Ok(order(cx, left, right)?.is_gt()))
}

fn sort_run<T: Copy>(items: &mut [T], spare: &mut [T], follows: &mut dyn FnMut(T, T) -> Result<bool>) -> Result<()> {
    if items.len() <= 2 {
        if items.len() == 2 && follows(items[0], items[1])? {
            items.swap(0, 1);
        }
        return Ok(());
    }
    let middle = items.len() / 2;
    sort_run(&mut items[..middle], spare, follows)?;
    sort_run(&mut items[middle..], spare, follows)?;
    merge_halves(items, spare, follows)
}

#[inline]
fn merge_halves<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    mut follows: impl FnMut(T, T) -> Result<bool>,
) -> Result<()> {
    let middle = items.len() / 2;
    let first_half = &mut spare[..middle];
    first_half.copy_from_slice(&items[..middle]);
    let (mut left, mut right) = (0, middle);
    while left < middle && right < items.len() {
        let takes_right = follows(first_half[left], items[right])?;
        items[left + right - middle] = if takes_right { items[right] } else { first_half[left] };
        right += usize::from(takes_right);
        left += usize::from(!takes_right);
    }
    items[left + right - middle..right].copy_from_slice(&first_half[left..]);
    Ok(())
}

/// `items` in the order of their `keys`, if those are all small integers, all floats or all plain strings.
pub fn sort_by_plain_keys<'s>(cx: &Cx<'s>, items: &[Value<'_>], keys: &[Value<'_>]) -> Result<Option<Array<'s>>> {
    let Some(&first) = keys.first() else { return cx.array(&[]).map(Some) };
    if !cx.is_builtin(first, sym!("<=>")) {
        return Ok(None);
    }
    match first.unpack() {
        Unpacked::Int(_) if std::ptr::eq(items, keys) && items.iter().all(|item| item.as_int().is_some()) => {
            let mut numbers = Buffer::from_slice(cx, items)?;
            sort_plainly(cx, &mut numbers, |number| number.as_int().unwrap_or(0))?;
            cx.array(&numbers).map(Some)
        }
        Unpacked::Int(_) => sort_by_key(cx, items, keys.iter().map(|key| key.as_int())),
        Unpacked::Float(_) => sort_by_key(cx, items, keys.iter().map(|key| float_rank(key.as_float()?))),
        Unpacked::Str(_) => sort_by_key(cx, items, keys.iter().map(|&key| Some(plain_text(cx, key)?.bytes(cx)))),
        _ => Ok(None),
    }
}

fn sort_by_key<'s, K: Ord + Copy>(
    cx: &Cx<'s>,
    items: &[Value<'_>],
    keys: impl Iterator<Item = Option<K>>,
) -> Result<Option<Array<'s>>> {
    let mut pairs = Buffer::with_capacity(cx, items.len())?;
    for (key, &item) in keys.zip(items) {
        let Some(key) = key else { return Ok(None) };
        pairs.push(cx, (key, item))?;
    }
    sort_plainly(cx, &mut pairs, |(key, _)| key)?;
    cx.array_of(pairs.iter().map(|&(_, item)| item)).map(Some)
}

fn sort_plainly<T: Copy, K: Ord>(cx: &Cx<'_>, items: &mut [T], key: impl Fn(T) -> K + Copy) -> Result<()> {
    if items.len() <= PLAIN_RUN {
        cx.work(items.len() * (items.len() | 1).ilog2() as usize * LEVEL_NANOSECONDS)?;
        items.sort_by_key(|&item| key(item));
        return Ok(());
    }
    let middle = items.len() / 2;
    sort_plainly(cx, &mut items[..middle], key)?;
    sort_plainly(cx, &mut items[middle..], key)?;
    if key(items[middle - 1]) <= key(items[middle]) {
        return Ok(());
    }
    let mut spare = Buffer::from_slice(cx, &items[..middle])?;
    merge_halves(items, &mut spare, |left, right| cx.work(LEVEL_NANOSECONDS).map(|()| key(left) > key(right)))
}

/// An integer that rises with `float`, by one for each representable value. NaN has none.
pub fn float_rank(float: f64) -> Option<i64> {
    let magnitude = float.abs().to_bits() as i64;
    (!float.is_nan()).then_some(if float < 0.0 { -magnitude } else { magnitude })
}

//! Sorting, reversing and rotating an array, and finding its extremes.

use std::cmp::Ordering;

use super::{copy, for_each, replace};
use crate::prelude::*;
use crate::support::compare::{PLAIN_NANOSECONDS, compare, order_of, plain_order};
use crate::support::sort::{merge_sort, sort_by_plain_keys};

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[
        method!("sort", sort),
        method!("sort!", sort_in_place),
        method!("__sorted_by", sorted_by),
        method!("reverse", reverse),
        method!("reverse!", reverse_in_place),
        method!("rotate", rotate),
        method!("rotate!", rotate_in_place),
        method!("min", min),
        method!("max", max),
    ],
);

/// `min(count)` and `max(count)` sort at least this many candidates at a time.
const LEAST_BATCH: usize = 32;
/// They pass over at most this many others between two polls.
const LONGEST_SKIP: usize = 1 << 14;

/// Orders two elements by the block, or else by `<=>`.
#[inline]
fn order(cx: &mut Cx<'_>, block: Option<Block<'_>>, left: Value<'_>, right: Value<'_>) -> Result<Ordering> {
    let Some(block) = block else { return compare(cx, left, right) };
    cx.scope(|cx| {
        let answer = block.call(cx, &[left, right])?;
        cx.work(PLAIN_NANOSECONDS)?;
        order_of(cx, answer, left, right)
    })
}

/// `sort { |a, b| ... } -> Array`
fn sort<'s>(cx: &mut Cx<'s>, this: Array<'s>, block: Option<Block<'s>>) -> Result<Array<'s>> {
    if block.is_none() {
        return sorted_by(cx, this, this);
    }
    let mut items = this.to_buffer(cx)?;
    merge_sort(cx, &mut items, |cx, left, right| order(cx, block, left, right))?;
    cx.array(&items)
}

/// `sort! { |a, b| ... } -> self`
fn sort_in_place<'s>(cx: &mut Cx<'s>, this: Array<'s>, block: Option<Block<'s>>) -> Result<Array<'s>> {
    cx.check_frozen(this)?;
    let sorted = sort(cx, this, block)?;
    replace(cx, this, sorted.value())
}

/// `__sorted_by(keys) -> Array`, where each element has the key in the same place.
fn sorted_by<'s>(cx: &mut Cx<'s>, this: Array<'s>, keys: Array<'s>) -> Result<Array<'s>> {
    if let Some(sorted) = sort_by_plain_keys(cx, this.items(cx), keys.items(cx))? {
        return Ok(sorted);
    }
    let pairs = keys.items(cx).iter().zip(this.items(cx)).map(|(&key, &item)| (cx.keep(key), cx.keep(item)));
    let mut pairs = Buffer::collect(cx, pairs)?;
    merge_sort(cx, &mut pairs, |cx, (left, _), (right, _)| compare(cx, left, right))?;
    cx.array_of(pairs.iter().map(|&(_, item)| item))
}

/// `reverse -> Array`
fn reverse<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    let copy = copy(cx, this)?;
    reverse_in_place(cx, copy)
}

/// `reverse! -> self`
fn reverse_in_place<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    this.reorder(cx, |items| items.reverse()).map(|()| this)
}

/// `rotate(count = 1) -> Array`
fn rotate<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: Option<i64>) -> Result<Array<'s>> {
    let copy = copy(cx, this)?;
    rotate_in_place(cx, copy, count)
}

/// `rotate!(count = 1) -> self`
fn rotate_in_place<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: Option<i64>) -> Result<Array<'s>> {
    let distance = count.unwrap_or(1).checked_rem_euclid(this.len(cx) as i64).unwrap_or(0);
    this.reorder(cx, |items| items.rotate_left(distance as usize)).map(|()| this)
}

/// `min { |a, b| ... } -> object`, `min(count) { |a, b| ... } -> Array`
fn min<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: Option<Value<'s>>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    extreme(cx, this, count, block, Ordering::Less)
}

/// `max { |a, b| ... } -> object`, `max(count) { |a, b| ... } -> Array`
fn max<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: Option<Value<'s>>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    extreme(cx, this, count, block, Ordering::Greater)
}

#[inline]
fn extreme<'s>(
    cx: &mut Cx<'s>,
    this: Array<'s>,
    count: Option<Value<'s>>,
    block: Option<Block<'s>>,
    wanted: Ordering,
) -> Result<Value<'s>> {
    if let Some(count) = count.filter(|count| !count.is_nil()) {
        return extremes(cx, this, count, block, wanted).map(Array::value);
    }
    let Some((&first, rest)) = this.items(cx).split_first() else { return Ok(Value::NIL) };
    cx.work(rest.len() * 2)?;
    let (first, rest) =
        if block.is_none() && cx.numbers_order_plainly() { fold_integers(first, rest, wanted) } else { (first, rest) };
    let plainly = |best, &item| plain_order(cx, item, best).map(|order| if order == wanted { item } else { best });
    if block.is_none()
        && let Some(best) = rest.iter().try_fold(first, plainly)
    {
        return Ok(cx.keep(best));
    }
    let best = cx.slot(first);
    for_each(cx, this, |cx, index, item| {
        let so_far = cx.keep(best.get(cx));
        let beats = |cx: &mut Cx<'_>| match block {
            Some(_) => order(cx, block, item, so_far),
            None => compare(cx, so_far, item).map(Ordering::reverse),
        };
        if index > 0 && beats(cx)? == wanted {
            best.set(cx, item);
        }
        Ok(())
    })?;
    Ok(cx.keep(best.get(cx)))
}

/// The extreme of `first` and the small integers that `items` start with, and the items after those.
fn fold_integers<'v>(first: Value<'v>, items: &'v [Value<'v>], wanted: Ordering) -> (Value<'v>, &'v [Value<'v>]) {
    let Some(start) = first.as_int() else { return (first, items) };
    let numbers = items.iter().map_while(|item| item.as_int());
    let (best, count) = match wanted {
        Ordering::Less => numbers.fold((start, 0), |(best, count), number| (best.min(number), count + 1)),
        _ => numbers.fold((start, 0), |(best, count), number| (best.max(number), count + 1)),
    };
    (Value::small_int(best).unwrap_or(first), &items[count..])
}

fn extremes<'s>(
    cx: &mut Cx<'s>,
    this: Array<'s>,
    count: Value<'s>,
    block: Option<Block<'s>>,
    wanted: Ordering,
) -> Result<Array<'s>> {
    let count = cx.to_i64(count)?;
    let count = usize::try_from(count).map_err(|_| cx.argument_error(format!("negative size ({count})")))?;
    let (best, batch, mut index) = (cx.array(&[])?, count.saturating_mul(4).max(LEAST_BATCH), 0);
    // Once some have been sorted, only what beats the last of those is a candidate.
    let mut bar = None;
    while count > 0 && index < this.len(cx) {
        cx.scope(|cx| {
            let to_beat = bar.and_then(|place| best.get(cx, place));
            if let (Some(to_beat), None) = (to_beat, block) {
                let loses = |item: &&Value<'_>| plain_order(cx, **item, to_beat).is_some_and(|order| order != wanted);
                let skipped = this.items(cx)[index..].iter().take(LONGEST_SKIP).take_while(loses).count();
                cx.work(2 * skipped)?;
                index += skipped;
            }
            let Some(item) = this.get(cx, index) else { return Ok(()) };
            index += 1;
            if to_beat.map_or(Ok(wanted), |to_beat| order(cx, block, item, to_beat))? == wanted {
                best.push(cx, item)?;
            }
            if best.len(cx) >= batch {
                keep_extremes(cx, best, count, block, wanted)?;
                bar = Some(if wanted.is_gt() { 0 } else { count - 1 });
            }
            cx.poll()
        })?;
    }
    keep_extremes(cx, best, count, block, wanted)?;
    if wanted.is_gt() { reverse_in_place(cx, best) } else { Ok(best) }
}

/// Sorts `best`, and leaves `count` at the end that is `wanted`.
fn keep_extremes<'s>(
    cx: &mut Cx<'s>,
    best: Array<'s>,
    count: usize,
    block: Option<Block<'s>>,
    wanted: Ordering,
) -> Result<()> {
    let sorted = sort(cx, best, block)?;
    let (len, kept) = (sorted.len(cx), count.min(sorted.len(cx)));
    let chosen = sorted.subarray(cx, if wanted.is_gt() { len - kept..len } else { 0..kept })?;
    best.splice_array(cx, 0..len, chosen)
}

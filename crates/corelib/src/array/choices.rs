//! The steps of `permutation`, `combination` and `sample`, which choose elements by their indices.

use foldhash::{HashMap, HashMapExt};

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[leaf!("__pick", pick), method!("__next_arrangement", next_arrangement), method!("__sample_by", sample_by)],
);

/// Ruby reads the draws for a sample of up to this many by rank, and seeded programs depend on it.
const MOST_RANKED: usize = 10;
/// Roughly what one draw takes to follow.
const DRAW_NANOSECONDS: usize = 20;

fn as_index(index: &Value<'_>) -> usize {
    index.as_int().unwrap_or(0) as usize
}

fn elements_at<'s>(cx: &Cx<'s>, array: Array<'_>, indices: impl ExactSizeIterator<Item = usize>) -> Result<Array<'s>> {
    let items = array.items(cx);
    cx.array_of(indices.map(|index| items.get(index).copied().unwrap_or(Value::NIL)))
}

/// `__pick(indices, count) -> Array`: the elements at the first `count` of `indices`.
fn pick<'s>(cx: &Cx<'s>, this: Array<'s>, indices: Array<'s>, count: i64) -> Result<Array<'s>> {
    elements_at(cx, this, indices.items(cx).iter().take(count as usize).map(as_index))
}

/// `__next_arrangement(count) -> bool`: gives the first `count` of these indices their next order, if they have one.
/// The others are in rising order, before and after.
fn next_arrangement<'s>(cx: &mut Cx<'s>, this: Array<'s>, count: i64) -> Result<bool> {
    let mut has_next = false;
    this.reorder(cx, |indices| has_next = advance(indices, count as usize).is_some())?;
    Ok(has_next)
}

fn advance(indices: &mut [Value<'_>], count: usize) -> Option<()> {
    let last = count.checked_sub(1)?;
    let larger = count + indices.get(count..)?.partition_point(|index| as_index(index) < as_index(&indices[last]));
    if larger < indices.len() {
        indices.swap(last, larger);
        return Some(());
    }
    indices[count..].reverse();
    let rising = (0..last).rfind(|&place| as_index(&indices[place]) < as_index(&indices[place + 1]))?;
    let larger = indices.iter().rposition(|index| as_index(index) > as_index(&indices[rising]))?;
    indices.swap(rising, larger);
    indices[rising + 1..].reverse();
    Some(())
}

/// `__sample_by(draws) -> Array`, where each draw is below the number of elements that are then left.
fn sample_by<'s>(cx: &mut Cx<'s>, this: Array<'s>, draws: Array<'s>) -> Result<Array<'s>> {
    let mut indices = Buffer::collect(cx, draws.items(cx).iter().map(as_index))?;
    if indices.len() <= MOST_RANKED {
        follow_ranks(&mut indices);
    } else if indices.len() > this.len(cx) / 16 {
        follow_many_swaps(cx, &mut indices, this.len(cx))?;
    } else {
        follow_swaps(cx, &mut indices)?;
    }
    elements_at(cx, this, indices.iter().copied())
}

/// Each draw counts among the elements not yet taken.
fn follow_ranks(draws: &mut [usize]) {
    let mut taken = [0; MOST_RANKED];
    for (count, draw) in draws.iter_mut().enumerate() {
        *draw = taken[..count].iter().fold(*draw, |index, &earlier| index + usize::from(index >= earlier));
        taken[count] = *draw;
        taken[..=count].sort_unstable();
    }
}

/// Each draw is a step of a shuffle from the front.
fn follow_swaps(cx: &Cx<'_>, draws: &mut [usize]) -> Result<()> {
    let _table = Claim::new(cx, 3 * draws.len() * size_of::<[usize; 2]>())?;
    let mut moved = HashMap::with_capacity(draws.len());
    for (place, draw) in draws.iter_mut().enumerate() {
        cx.work(DRAW_NANOSECONDS)?;
        let (index, displaced) = (place + *draw, moved.get(&place).copied().unwrap_or(place));
        *draw = moved.insert(index, displaced).unwrap_or(index);
    }
    Ok(())
}

/// The same, where a list of all the `len` indices is quicker than a table of those that have moved.
fn follow_many_swaps(cx: &Cx<'_>, draws: &mut [usize], len: usize) -> Result<()> {
    let mut order = Buffer::collect(cx, 0..len)?;
    for (place, draw) in draws.iter_mut().enumerate() {
        cx.work(DRAW_NANOSECONDS)?;
        // The array may have shrunk while the numbers were drawn.
        let displaced = order.get(place).copied().unwrap_or(place);
        *draw = order.get_mut(place + *draw).map_or(len, |index| std::mem::replace(index, displaced));
    }
    Ok(())
}

//! Arrays as sets, whose elements are told apart by `eql?`.

use super::{for_each, position, replace};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[
        method!("-", minus),
        method!("difference", difference),
        method!("&", and),
        method!("intersection", intersection),
        method!("intersect?", intersects),
        method!("|", or),
        method!("union", union),
        method!("uniq", uniq),
        method!("uniq!", uniq_in_place),
    ],
);

/// Up to this many elements, searching costs less than hashing.
const SMALL: usize = 16;
/// So many searches of any array cost less than hashing it.
const FEW: usize = 4;
/// A set starts with room for no more than this, since most of a long array may be repeats.
const MOST_EXPECTED: usize = 1 << 15;

/// A set of values.
#[derive(Clone, Copy)]
enum Members<'a> {
    Listed(Array<'a>),
    Hashed(Hash<'a>),
}

impl<'s> Members<'s> {
    /// An empty set that will hold at most `count` values.
    fn with_room(cx: &Cx<'s>, count: usize) -> Result<Self> {
        if count <= SMALL { cx.array_with_capacity(count).map(Self::Listed) } else { Self::hashed(cx, count) }
    }

    fn hashed(cx: &Cx<'s>, count: usize) -> Result<Self> {
        cx.hash_with_capacity(count.min(MOST_EXPECTED)).map(Self::Hashed)
    }

    fn of(cx: &mut Cx<'s>, array: Array<'s>) -> Result<Self> {
        if array.len(cx) <= SMALL {
            return Ok(Self::Listed(array));
        }
        let hash = cx.hash_with_capacity(array.len(cx))?;
        for_each(cx, array, |cx, _, item| hash.insert(cx, item, true))?;
        Ok(Self::Hashed(hash))
    }

    fn contains(self, cx: &mut Cx<'_>, value: Value<'_>) -> Result<bool> {
        match self {
            Self::Listed(array) => Ok(position(cx, array, |cx, _, member| cx.eql(value, member))?.is_some()),
            Self::Hashed(hash) => Ok(hash.get(cx, value)?.is_some()),
        }
    }

    /// Adds `value`, and tells whether it is new.
    fn add(self, cx: &mut Cx<'_>, value: Value<'_>) -> Result<bool> {
        match self {
            Self::Listed(_) if self.contains(cx, value)? => Ok(false),
            Self::Listed(array) => array.push(cx, value).map(|()| true),
            Self::Hashed(hash) => {
                let before = hash.len(cx);
                hash.insert(cx, value, true).map(|()| hash.len(cx) > before)
            }
        }
    }
}

fn filter<'s>(
    cx: &mut Cx<'s>,
    array: Array<'s>,
    mut test: impl for<'t> FnMut(&mut Cx<'t>, Value<'t>) -> Result<bool>,
) -> Result<Array<'s>> {
    let kept = cx.array_with_capacity(array.len(cx).min(SMALL))?;
    for_each(cx, array, |cx, _, item| if test(cx, item)? { kept.push(cx, item) } else { Ok(()) })?;
    Ok(kept)
}

/// Applies `operator` to the receiver and each of `others` in turn.
fn fold<'s>(
    cx: &mut Cx<'s>,
    first: Array<'s>,
    others: &[Value<'s>],
    operator: fn(&mut Cx<'s>, Array<'s>, Array<'s>) -> Result<Array<'s>>,
) -> Result<Array<'s>> {
    others.iter().try_fold(super::copy(cx, first)?, |result, &other| {
        let other = cx.to_ary(other)?;
        operator(cx, result, other)
    })
}

/// `-(other) -> Array`
fn minus<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Array<'s>) -> Result<Array<'s>> {
    let unwanted = if this.len(cx) <= FEW { Members::Listed(other) } else { Members::of(cx, other)? };
    filter(cx, this, |cx, item| Ok(!unwanted.contains(cx, item)?))
}

/// `difference(*others) -> Array`
fn difference<'s>(cx: &mut Cx<'s>, this: Array<'s>, others: Rest<'s>) -> Result<Array<'s>> {
    fold(cx, this, &others, minus)
}

/// `&(other) -> Array`
fn and<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Array<'s>) -> Result<Array<'s>> {
    let (wanted, seen) = (Members::of(cx, other)?, Members::with_room(cx, other.len(cx))?);
    filter(cx, this, |cx, item| Ok(wanted.contains(cx, item)? && seen.add(cx, item)?))
}

/// `intersection(*others) -> Array`
fn intersection<'s>(cx: &mut Cx<'s>, this: Array<'s>, others: Rest<'s>) -> Result<Array<'s>> {
    fold(cx, this, &others, and)
}

/// `intersect?(other) -> bool`
fn intersects<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Array<'s>) -> Result<bool> {
    let is_other_long = other.len(cx) > this.len(cx).max(SMALL);
    let (walked, asked) = if is_other_long { (other, this) } else { (this, other) };
    let wanted = Members::of(cx, asked)?;
    Ok(position(cx, walked, |cx, _, item| wanted.contains(cx, item))?.is_some())
}

/// `|(other) -> Array`
fn or<'s>(cx: &mut Cx<'s>, this: Array<'s>, other: Value<'s>) -> Result<Array<'s>> {
    union_of(cx, this, &[other])
}

/// `union(*others) -> Array`
fn union<'s>(cx: &mut Cx<'s>, this: Array<'s>, others: Rest<'s>) -> Result<Array<'s>> {
    union_of(cx, this, &others)
}

fn union_of<'s>(cx: &mut Cx<'s>, this: Array<'s>, others: &[Value<'s>]) -> Result<Array<'s>> {
    let all = fold(cx, this, others, |cx, all, other| super::append(cx, all, other).map(|()| all))?;
    let seen = Members::with_room(cx, all.len(cx))?;
    filter(cx, all, |cx, item| seen.add(cx, item))
}

/// `uniq { |item| ... } -> Array`
fn uniq<'s>(cx: &mut Cx<'s>, this: Array<'s>, block: Option<Block<'s>>) -> Result<Array<'s>> {
    if this.len(cx) <= 1 {
        return super::copy(cx, this);
    }
    let seen = Members::hashed(cx, this.len(cx))?;
    filter(cx, this, |cx, item| {
        let key = block.map_or(Ok(item), |block| block.call(cx, &[item]))?;
        seen.add(cx, key)
    })
}

/// `uniq! { |item| ... } -> self or nil`
fn uniq_in_place<'s>(cx: &mut Cx<'s>, this: Array<'s>, block: Option<Block<'s>>) -> Result<Option<Array<'s>>> {
    cx.check_frozen(this)?;
    let distinct = uniq(cx, this, block)?;
    if distinct.len(cx) == this.len(cx) { Ok(None) } else { replace(cx, this, distinct.value()).map(Some) }
}

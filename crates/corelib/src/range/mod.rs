//! Range: its ends, its comparisons and its text. The loops are written in Ruby.

use crate::prelude::*;
use crate::support::compare::{Sameness, hash_container, try_compare};

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(
    class::RANGE,
    &[
        method!("initialize", initialize).private(),
        method!("initialize_copy", initialize_copy).private(),
        leaf!("begin", start).primitive(Primitive::RangeBegin),
        leaf!("__begin", start).primitive(Primitive::RangeBegin),
        leaf!("end", end).primitive(Primitive::RangeEnd),
        leaf!("__end", end).primitive(Primitive::RangeEnd),
        leaf!("exclude_end?", is_exclusive).primitive(Primitive::RangeIsExclusive),
        leaf!("__exclusive?", is_exclusive).primitive(Primitive::RangeIsExclusive),
        method!("==", is_equal),
        method!("eql?", is_eql),
        method!("hash", hash),
        method!("===", covers),
        method!("__covers?", covers),
        method!("to_s", to_s),
        method!("inspect", inspect),
        method!("__small_integers", small_integers),
    ],
);

/// `initialize(first, last, exclude_end = false)`
fn initialize<'s>(
    cx: &mut Cx<'s>,
    this: Range<'s>,
    first: Value<'s>,
    last: Value<'s>,
    exclusive: Option<bool>,
) -> Result<()> {
    cx.check_frozen(this)?;
    if this.is_initialized(cx) {
        return Err(cx.error(class::NAME_ERROR, "'initialize' called twice"));
    }
    this.initialize(cx, first, last, exclusive.unwrap_or(false))?;
    if cx.class_of(this).id() == class::RANGE {
        cx.freeze(this);
    }
    Ok(())
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Range<'s>, original: Range<'s>) -> Result<Range<'s>> {
    cx.check_frozen(this)?;
    if !this.is_initialized(cx) {
        let ([first, last], exclusive) = (ends(cx, original), original.is_exclusive(cx));
        this.initialize(cx, first, last, exclusive)?;
    }
    Ok(this)
}

fn ends<'s>(cx: &Cx<'s>, range: Range<'s>) -> [Value<'s>; 2] {
    [cx.keep(range.start(cx)), cx.keep(range.end(cx))]
}

/// `begin -> object`
fn start<'s>(cx: &Cx<'s>, this: Range<'s>) -> Result<Value<'s>> {
    Ok(cx.keep(this.start(cx)))
}

/// `end -> object`
fn end<'s>(cx: &Cx<'s>, this: Range<'s>) -> Result<Value<'s>> {
    Ok(cx.keep(this.end(cx)))
}

/// `exclude_end? -> bool`
fn is_exclusive<'s>(cx: &Cx<'s>, this: Range<'s>) -> Result<bool> {
    Ok(this.is_exclusive(cx))
}

fn same_ends<'s>(cx: &mut Cx<'s>, this: Range<'s>, other: Value<'s>, sameness: Sameness) -> Result<bool> {
    let Some(other) = other.as_range().filter(|other| other.is_exclusive(cx) == this.is_exclusive(cx)) else {
        return Ok(false);
    };
    let (ours, theirs) = (ends(cx, this), ends(cx, other));
    let compare =
        |cx: &mut Cx<'s>| Ok(sameness.holds(cx, ours[0], theirs[0])? && sameness.holds(cx, ours[1], theirs[1])?);
    Ok(cx.guard_recursion(sameness.name(), this, other, compare)?.unwrap_or(true))
}

/// `==(other) -> bool`
fn is_equal<'s>(cx: &mut Cx<'s>, this: Range<'s>, other: Value<'s>) -> Result<bool> {
    same_ends(cx, this, other, Sameness::Equal)
}

/// `eql?(other) -> bool`
fn is_eql<'s>(cx: &mut Cx<'s>, this: Range<'s>, other: Value<'s>) -> Result<bool> {
    same_ends(cx, this, other, Sameness::Eql)
}

/// `hash -> Integer`
fn hash<'s>(cx: &mut Cx<'s>, this: Range<'s>) -> Result<Value<'s>> {
    hash_container(cx, this.value(), |cx| {
        ends(cx, this).into_iter().try_fold(u64::from(this.is_exclusive(cx)), |code, end| {
            let end = cx.hash_of(end)?;
            Ok(cx.hash_combine(code, end))
        })
    })
}

/// `===(value) -> bool`
fn covers<'s>(cx: &mut Cx<'s>, this: Range<'s>, value: Value<'s>) -> Result<bool> {
    let ([first, last], exclusive) = (ends(cx, this), this.is_exclusive(cx));
    if !first.is_nil() && try_compare(cx, first, value)?.is_none_or(|order| order.is_gt()) {
        return Ok(false);
    }
    Ok(last.is_nil()
        || try_compare(cx, value, last)?.is_some_and(|order| order.is_lt() || (order.is_eq() && !exclusive)))
}

fn dots(cx: &Cx<'_>, range: Range<'_>) -> &'static str {
    if range.is_exclusive(cx) { "..." } else { ".." }
}

/// `to_s -> String`
fn to_s<'s>(cx: &mut Cx<'s>, this: Range<'s>) -> Result<Str<'s>> {
    let [first, last] = ends(cx, this);
    let (first, last, dots) = (cx.to_s(first)?, cx.to_s(last)?, dots(cx, this));
    let text = cx.concat(first.encoding(cx), &[first.bytes(cx), dots.as_bytes()])?;
    text.append_str(cx, last).map(|()| text)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Range<'s>) -> Result<String> {
    let ([first, last], dots) = (ends(cx, this), dots(cx, this));
    let text = cx.guard_recursion(sym!("inspect"), this, Value::NIL, |cx| {
        let mut show = |end: Value<'s>| {
            if end.is_nil() && first != last { Ok(String::new()) } else { cx.inspect_text(end) }
        };
        Ok(format!("{}{dots}{}", show(first)?, show(last)?))
    })?;
    Ok(text.unwrap_or_else(|| format!("(... {dots} ...)")))
}

/// `__small_integers -> Array`, or `nil` unless both ends are small integers.
fn small_integers<'s>(cx: &mut Cx<'s>, this: Range<'s>) -> Result<Option<Array<'s>>> {
    let [Some(first), Some(last)] = ends(cx, this).map(Value::as_int) else { return Ok(None) };
    let stop = last + i64::from(!this.is_exclusive(cx));
    let array = cx.array_with_capacity(usize::try_from(stop.saturating_sub(first)).unwrap_or(0))?;
    (first..stop).filter_map(Value::small_int).try_for_each(|item| array.push(cx, item)).map(|()| Some(array))
}

//! Looking for a substring or pattern.

use std::ops::Range as Span;

use super::text::{self, from_start, require_boundary};
use crate::prelude::*;
use crate::regexp::{Pattern, Regexp, Search};

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        leaf!("include?", includes),
        method!("start_with?", starts_with),
        method!("end_with?", ends_with),
        method!("index", index),
        method!("rindex", rindex),
        method!("byteindex", byteindex),
        method!("byterindex", byterindex),
        method!("partition", partition),
        method!("rpartition", rpartition),
        method!("=~", match_operator),
        method!("match", match_data),
        method!("match?", is_match),
    ],
);

/// `include?(other) -> true or false`
fn includes<'s>(cx: &Cx<'s>, this: Str<'s>, other: Str<'s>) -> Result<bool> {
    Ok(text::find(cx, this, other, 0)?.is_some())
}

/// `start_with?(*prefixes) -> true or false`, where a prefix may be a Regexp.
fn starts_with<'s>(cx: &mut Cx<'s>, this: Str<'s>, prefixes: Rest<'s>) -> Result<bool> {
    for &prefix in prefixes.iter() {
        cx.poll()?;
        let found = match Pattern::implicit(cx, prefix)? {
            Pattern::Text(prefix) => text::starts_with(cx, this, prefix)?,
            pattern => locate(cx, this, pattern, Search::At(0))?.is_some(),
        };
        if found {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `end_with?(*suffixes) -> true or false`
fn ends_with<'s>(cx: &mut Cx<'s>, this: Str<'s>, suffixes: Rest<'s>) -> Result<bool> {
    for &suffix in suffixes.iter() {
        cx.poll()?;
        let suffix = cx.to_str(suffix)?;
        if text::ends_with(cx, this, suffix)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Where `pattern` matches. A Regexp sets `$~`, and a String leaves it alone.
fn locate<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Pattern<'s>, search: Search) -> Result<Option<Span<usize>>> {
    let groups = pattern.search(cx, this, search)?;
    if let Pattern::Regexp(_) = pattern {
        pattern.publish(cx, this, groups.as_ref())?;
    }
    Ok(groups.map(|groups| groups.whole()))
}

/// The offset of a match, for a search whose start may have been out of range.
fn offset_of<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Pattern<'s>,
    search: Option<Search>,
) -> Result<Option<usize>> {
    match (search, pattern) {
        (Some(search), _) => Ok(locate(cx, this, pattern, search)?.map(|span| span.start)),
        (None, Pattern::Regexp(_)) => pattern.publish(cx, this, None).map(|()| None),
        (None, Pattern::Text(_)) => Ok(None),
    }
}

/// `index(pattern, start = 0) -> Integer or nil`
fn index<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>, start: Option<i64>) -> Result<Option<usize>> {
    let pattern = Pattern::implicit(cx, pattern)?;
    let from = from_start(start.unwrap_or(0), || this.char_len(cx)).and_then(|index| this.byte_offset(cx, index));
    Ok(offset_of(cx, this, pattern, from.map(Search::Forward))?.map(|offset| this.char_index(cx, offset)))
}

/// `rindex(pattern, start = length) -> Integer or nil`
fn rindex<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>, start: Option<i64>) -> Result<Option<usize>> {
    let pattern = Pattern::implicit(cx, pattern)?;
    let offset = |index| this.byte_offset(cx, index).unwrap_or(this.len(cx));
    let from = start.map_or(Some(this.len(cx)), |start| from_start(start, || this.char_len(cx)).map(offset));
    Ok(offset_of(cx, this, pattern, from.map(Search::Backward))?.map(|offset| this.char_index(cx, offset)))
}

/// `byteindex(pattern, start = 0) -> Integer or nil`
fn byteindex<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>, start: Option<i64>) -> Result<Option<usize>> {
    let pattern = Pattern::implicit(cx, pattern)?;
    let len = this.len(cx);
    let from = from_start(start.unwrap_or(0), || len).filter(|&from| from <= len);
    require_boundary(cx, this, from.unwrap_or(0))?;
    offset_of(cx, this, pattern, from.map(Search::Forward))
}

/// `byterindex(pattern, start = bytesize) -> Integer or nil`
fn byterindex<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>, start: Option<i64>) -> Result<Option<usize>> {
    let pattern = Pattern::implicit(cx, pattern)?;
    let len = this.len(cx);
    let from = from_start(start.unwrap_or(i64::MAX), || len).map(|from| from.min(len));
    require_boundary(cx, this, from.unwrap_or(0))?;
    offset_of(cx, this, pattern, from.map(Search::Backward))
}

/// The text before, in and after the match that `search` finds. Without one, the cut is at `fallback`.
fn split_around<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Pattern<'s>,
    search: Search,
    fallback: usize,
) -> Result<Array<'s>> {
    let found = locate(cx, this, pattern, search)?;
    let span = found.clone().unwrap_or(fallback..fallback);
    let middle = match pattern {
        Pattern::Text(separator) if found.is_some() => separator.copy(cx)?,
        _ => this.substring(cx, span.clone())?,
    };
    let parts = [this.substring(cx, 0..span.start)?, middle, this.substring(cx, span.end..this.len(cx))?];
    cx.array(&parts.map(Str::value))
}

/// `partition(pattern) -> [head, match, tail]`
fn partition<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>) -> Result<Array<'s>> {
    let pattern = Pattern::expect(cx, pattern)?;
    split_around(cx, this, pattern, Search::Forward(0), this.len(cx))
}

/// `rpartition(pattern) -> [head, match, tail]`
fn rpartition<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>) -> Result<Array<'s>> {
    let pattern = Pattern::expect(cx, pattern)?;
    split_around(cx, this, pattern, Search::Backward(this.len(cx)), 0)
}

/// `string =~ other -> Integer or nil`
fn match_operator<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<Value<'s>> {
    match Regexp::of(cx, other) {
        Some(regexp) => regexp.first_index(cx, this).and_then(|index| cx.value(index)),
        None if other.as_str().is_some() => Err(cx.type_error("type mismatch: String given")),
        None => cx.call(other, sym!("=~"), &[this.value()]),
    }
}

/// `match(pattern, start = 0) -> MatchData or nil`, or what a block makes of the match.
fn match_data<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Value<'s>,
    start: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let regexp = Pattern::expect(cx, pattern)?.as_source(cx)?;
    let arguments = [this.value(), start.unwrap_or(Value::NIL)];
    let found = cx.call(regexp.value(), sym!("match"), &arguments[..1 + usize::from(start.is_some())])?;
    match block {
        Some(block) if !found.is_nil() => block.call(cx, &[found]),
        _ => Ok(found),
    }
}

/// `match?(pattern, start = 0) -> true or false`
fn is_match<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>, start: Option<i64>) -> Result<bool> {
    Pattern::expect(cx, pattern)?.as_source(cx)?.is_match(cx, this, start.unwrap_or(0))
}

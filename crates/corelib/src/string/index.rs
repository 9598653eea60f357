//! Reading, replacing and removing the part of a string that an index, range, substring or pattern selects.

use std::ops::Range as Span;

use super::text::{self, char_span, from_start};
use crate::prelude::*;
use crate::regexp::Regexp;
use crate::support::index::{out_of_range, range_span};

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("[]", slice),
        method!("slice", slice),
        method!("[]=", store),
        method!("slice!", remove),
        leaf!("chr", first_char),
    ],
);

#[inline]
fn counted_span(cx: &Cx<'_>, this: Str<'_>, start: i64, count: i64) -> Option<Span<usize>> {
    char_span(cx, this, from_start(start, || this.char_len(cx))?, count.try_into().ok()?)
}

fn range_to_span<'s>(cx: &mut Cx<'s>, this: Str<'s>, range: Range<'s>) -> Result<Option<Span<usize>>> {
    let len = this.char_len(cx);
    Ok(range_span(cx, range, len)?.and_then(|(start, count)| char_span(cx, this, start, count)))
}

fn substring_span(cx: &Cx<'_>, this: Str<'_>, part: Str<'_>) -> Result<Option<Span<usize>>> {
    Ok(text::find(cx, this, part, 0)?.map(|start| start..start + part.len(cx)))
}

/// `span`, if the string has not been shortened since it was found.
fn still_within(cx: &Cx<'_>, this: Str<'_>, span: Span<usize>) -> Option<Span<usize>> {
    (span.end <= this.len(cx)).then_some(span)
}

/// The bytes of a group in the first match, or `unmatched` if that group took no part.
fn select_group<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    regexp: Regexp<'s>,
    group: Option<Value<'s>>,
    unmatched: Option<Span<usize>>,
) -> Result<Option<Span<usize>>> {
    let Some(groups) = regexp.search_and_publish(cx, this, 0)? else { return Ok(None) };
    let number = regexp.group_number(cx, &groups, group.unwrap_or(Value::from(0)))?;
    let span = groups.capture_index(number).and_then(|index| groups.get(index).or(unmatched));
    Ok(span.and_then(|span| still_within(cx, this, span)))
}

/// The bytes that the arguments of `[]` select.
fn select<'s>(cx: &mut Cx<'s>, this: Str<'s>, key: Value<'s>, extra: Option<Value<'s>>) -> Result<Option<Span<usize>>> {
    if let Some(regexp) = Regexp::of(cx, key) {
        return select_group(cx, this, regexp, extra, None);
    }
    if let Some(count) = extra {
        let (start, count) = (cx.to_i64(key)?, cx.to_i64(count)?);
        return Ok(counted_span(cx, this, start, count));
    }
    match key.unpack() {
        Unpacked::Range(range) => range_to_span(cx, this, range),
        Unpacked::Str(part) => substring_span(cx, this, part),
        _ => {
            let index = cx.to_i64(key)?;
            Ok(counted_span(cx, this, index, 1).filter(|span| !span.is_empty()))
        }
    }
}

/// `string[index]`, `string[start, count]`, `string[range]`, `string[substring]` or `string[regexp, group = 0]`
fn slice<'s>(cx: &mut Cx<'s>, this: Str<'s>, key: Value<'s>, extra: Option<Value<'s>>) -> Result<Option<Str<'s>>> {
    let span = match (key.as_int(), extra.and_then(Value::as_int)) {
        (Some(start), Some(count)) => counted_span(cx, this, start, count),
        _ => select(cx, this, key, extra)?,
    };
    span.map(|span| key.as_str().map_or_else(|| this.substring(cx, span), |part| part.copy(cx))).transpose()
}

/// `slice!(...) -> String or nil`, with the arguments of `[]`.
fn remove<'s>(cx: &mut Cx<'s>, this: Str<'s>, key: Value<'s>, extra: Option<Value<'s>>) -> Result<Option<Str<'s>>> {
    cx.check_frozen(this)?;
    let span = match Regexp::of(cx, key) {
        // A group that took no part is removed as an empty string.
        Some(regexp) => select_group(cx, this, regexp, extra, Some(0..0))?,
        None => select(cx, this, key, extra)?,
    };
    let Some(span) = span else { return Ok(None) };
    let removed = this.substring(cx, span.clone())?;
    this.splice(cx, span, b"")?;
    Ok(Some(removed))
}

fn counted_target(cx: &Cx<'_>, this: Str<'_>, start: i64, count: i64) -> Result<Span<usize>> {
    if count < 0 {
        return Err(cx.index_error(format!("negative length {count}")));
    }
    counted_span(cx, this, start, count).ok_or_else(|| cx.index_error(format!("index {start} out of string")))
}

fn group_target<'s>(cx: &mut Cx<'s>, this: Str<'s>, regexp: Regexp<'s>, group: Value<'s>) -> Result<Span<usize>> {
    let groups = regexp.search_and_publish(cx, this, 0)?.ok_or_else(|| cx.index_error("regexp not matched"))?;
    let number = regexp.group_number(cx, &groups, group)?;
    let index = groups.capture_index(number).ok_or_else(|| cx.index_error(format!("index {number} out of regexp")))?;
    groups.get(index).ok_or_else(|| cx.index_error(format!("regexp group {index} not matched")))
}

/// The bytes that the arguments of `[]=` select. Selecting nothing is an error.
fn target<'s>(cx: &mut Cx<'s>, this: Str<'s>, key: Value<'s>, extra: Option<Value<'s>>) -> Result<Span<usize>> {
    if let Some(regexp) = Regexp::of(cx, key) {
        return group_target(cx, this, regexp, extra.unwrap_or(Value::from(0)));
    }
    match (key.unpack(), extra) {
        (Unpacked::Str(part), None) => {
            substring_span(cx, this, part)?.ok_or_else(|| cx.index_error("string not matched"))
        }
        (Unpacked::Range(range), None) => {
            range_to_span(cx, this, range)?.ok_or_else(|| out_of_range(cx, range.value()))
        }
        _ => {
            let (start, count) = (cx.to_i64(key)?, extra.map_or(Ok(1), |count| cx.to_i64(count))?);
            counted_target(cx, this, start, count)
        }
    }
}

/// `string[...] = replacement`, with the arguments of `[]`.
fn store<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    key: Value<'s>,
    second: Value<'s>,
    third: Option<Value<'s>>,
) -> Result<Value<'s>> {
    let value = third.unwrap_or(second);
    let convert = |cx: &mut Cx<'s>| value.as_str().map_or_else(|| cx.to_str(value), Ok);
    let count = if third.is_some() { second.as_int() } else { Some(1) };
    let (replacement, span) = match key.as_int().zip(count) {
        Some((index, count @ 0..)) => (convert(cx)?, counted_target(cx, this, index, count)?),
        _ => target(cx, this, key, third.map(|_| second)).and_then(|span| Ok((convert(cx)?, span)))?,
    };
    let span = still_within(cx, this, span).ok_or_else(|| cx.runtime_error("string modified"))?;
    this.splice_str(cx, span, replacement)?;
    Ok(value)
}

/// `chr -> String`: the first character, if there is one.
fn first_char<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    this.substring(cx, 0..text::step(cx, this, 0).min(this.len(cx)))
}

//! The methods that make a Regexp, match with it and describe it.

use std::time::Duration;

use super::match_data::{self, MatchData};
use super::object::Shared;
use super::{Pattern, Regexp, Search, option};
use crate::encoding;
use crate::prelude::*;
use crate::string::text::from_start;
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(
    class::REGEXP,
    &[
        MethodRow::intrinsic("compile", Intrinsic::New).singleton(),
        method!("try_convert", try_convert).singleton(),
        method!("linear_time?", is_linear).singleton(),
        method!("last_match", last_match).singleton(),
        method!("timeout", default_timeout).singleton(),
        method!("timeout=", set_default_timeout).singleton(),
        method!("initialize", initialize).private(),
        method!("initialize_copy", initialize_copy).private(),
        method!("=~", match_operator),
        method!("===", case_equal),
        method!("~", match_last_line),
        method!("match", match_data),
        method!("match?", is_match),
        method!("==", equal),
        method!("eql?", equal),
        method!("hash", hash),
        method!("source", source),
        method!("options", options),
        method!("casefold?", ignores_case),
        method!("encoding", encoding),
        method!("fixed_encoding?", has_fixed_encoding),
        method!("names", names),
        method!("named_captures", named_captures),
        method!("timeout", timeout),
    ],
)
.constants(&[
    constant!("IGNORECASE", |_| Ok(Value::from(option::IGNORECASE))),
    constant!("EXTENDED", |_| Ok(Value::from(option::EXTENDED))),
    constant!("MULTILINE", |_| Ok(Value::from(option::MULTILINE))),
    constant!("FIXEDENCODING", |_| Ok(Value::from(option::FIXEDENCODING))),
    constant!("NOENCODING", |_| Ok(Value::from(option::NOENCODING))),
]);

pub(super) fn option_bits(bits: i64) -> u8 {
    bits as u8
        & (option::IGNORECASE | option::EXTENDED | option::MULTILINE | option::FIXEDENCODING | option::NOENCODING)
}

fn parse_options(cx: &mut Cx<'_>, options: Value<'_>) -> Result<u8> {
    match options.unpack() {
        Unpacked::Int(bits) => Ok(option_bits(bits)),
        Unpacked::Nil | Unpacked::Bool(false) => Ok(0),
        Unpacked::Bool(true) => Ok(option::IGNORECASE),
        Unpacked::Str(letters) => {
            let bits = letters.bytes(cx).iter().try_fold(0, |bits, &letter| Some(bits | option::for_letter(letter)?));
            bits.ok_or_else(|| cx.argument_error(format!("unknown regexp option: {}", letters.text(cx))))
        }
        _ => {
            let shown = cx.inspect_text(options)?;
            cx.warn_verbose(format!("expected true or false as ignorecase: {shown}"))?;
            Ok(option::IGNORECASE)
        }
    }
}

fn parse_timeout(cx: &mut Cx<'_>, timeout: Option<Value<'_>>) -> Result<Option<Duration>> {
    let Some(timeout) = given(timeout) else { return Ok(None) };
    let seconds = cx.to_f64(timeout)?;
    if seconds > 0.0 {
        let longest = Duration::from_nanos(u64::MAX);
        return Ok(Some(Duration::try_from_secs_f64(seconds).map_or(longest, |timeout| timeout.min(longest))));
    }
    let shown = cx.to_s(timeout)?;
    Err(cx.argument_error(format!("invalid timeout: {}", shown.text(cx))))
}

/// The source and options that the arguments of `Regexp.new` stand for.
fn definition<'s>(cx: &mut Cx<'s>, pattern: Value<'s>, options: Option<Value<'s>>) -> Result<(Str<'s>, u8)> {
    let Some(other) = Regexp::of(cx, pattern) else {
        let options = parse_options(cx, options.unwrap_or(Value::NIL))?;
        return Ok((cx.to_str(pattern)?, options));
    };
    if given(options).is_some() {
        cx.warn("flags ignored")?;
    }
    Ok((other.source(cx)?, other.compiled(cx)?.options))
}

/// `Regexp.new(source or regexp, options = 0, timeout: nil)`
fn initialize<'s>(
    cx: &mut Cx<'s>,
    this: Regexp<'s>,
    pattern: Value<'s>,
    options: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    let [timeout] = keywords.take(cx, [sym!("timeout")])?;
    let ((source, options), timeout) = (definition(cx, pattern, options)?, parse_timeout(cx, timeout)?);
    this.initialize(cx, source, options, timeout)?;
    Ok(this.value())
}

/// `Regexp.linear_time?(source or regexp, options = 0) -> true or false`
fn is_linear<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    pattern: Value<'s>,
    options: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<bool> {
    keywords.take(cx, [sym!("timeout")])?;
    let (source, options) = definition(cx, pattern, options)?;
    Ok(Regexp::new(cx, source, options)?.compiled(cx)?.code.program.is_linear())
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Regexp<'s>, original: Regexp<'s>) -> Result<Value<'s>> {
    if this.value() != original.value() {
        let (source, payload) = (original.source(cx)?, original.payload(cx)?.clone());
        this.initialize(cx, source, payload.compiled.options, payload.timeout)?;
    }
    Ok(this.value())
}

/// `object` as a Regexp, by `to_regexp` if need be.
pub(super) fn try_to_regexp<'s>(cx: &mut Cx<'s>, object: Value<'s>) -> Result<Option<Regexp<'s>>> {
    if let Some(regexp) = Regexp::of(cx, object) {
        return Ok(Some(regexp));
    }
    let Some(result) = given(cx.try_call(object, sym!("to_regexp"), &[])?) else { return Ok(None) };
    Regexp::of(cx, result).map(Some).ok_or_else(|| {
        let (class, gives) = (cx.class_name(object), cx.class_name(result));
        cx.type_error(format!("can't convert {class} to Regexp ({class}#to_regexp gives {gives})"))
    })
}

/// `Regexp.try_convert(object) -> Regexp or nil`
fn try_convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<Value<'s>>> {
    Ok(try_to_regexp(cx, object)?.map(Regexp::value))
}

/// `Regexp.last_match -> MatchData or nil`, or `Regexp.last_match(group) -> String or nil`
fn last_match<'s>(cx: &mut Cx<'s>, _: Value<'s>, group: Option<Value<'s>>) -> Result<Value<'s>> {
    let last = cx.last_match();
    match MatchData::of(cx, last).zip(group) {
        Some((data, group)) => match_data::group_text(cx, data, group),
        None => Ok(last),
    }
}

/// `Regexp.timeout -> Float or nil`
fn default_timeout<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<f64>> {
    Ok(cx.state::<Shared>().timeout.as_ref().map(Duration::as_secs_f64))
}

/// `Regexp.timeout = seconds or nil`
fn set_default_timeout<'s>(cx: &mut Cx<'s>, _: Value<'s>, seconds: Value<'s>) -> Result<Value<'s>> {
    let timeout = parse_timeout(cx, Some(seconds))?;
    cx.state::<Shared>().timeout = timeout;
    Ok(seconds)
}

/// `timeout -> Float or nil`
fn timeout<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Option<f64>> {
    Ok(this.payload(cx)?.timeout.as_ref().map(Duration::as_secs_f64))
}

/// What to match against: a String, the name of a Symbol, or nothing for `nil`.
pub(super) fn subject_of<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Option<Str<'s>>> {
    match value.unpack() {
        Unpacked::Str(string) => Ok(Some(string)),
        Unpacked::Sym(name) => cx.sym_string(name).map(Some),
        Unpacked::Nil => Ok(None),
        _ => cx.to_str(value).map(Some),
    }
}

fn first_index<'s>(cx: &mut Cx<'s>, this: Regexp<'s>, subject: Option<Str<'s>>) -> Result<Option<usize>> {
    let Some(subject) = subject else {
        cx.set_last_match(Value::NIL);
        return Ok(None);
    };
    this.first_index(cx, subject)
}

/// `regexp =~ string -> Integer or nil`
fn match_operator<'s>(cx: &mut Cx<'s>, this: Regexp<'s>, subject: Value<'s>) -> Result<Option<usize>> {
    subject_of(cx, subject).and_then(|subject| first_index(cx, this, subject))
}

/// `regexp === object -> true or false`
fn case_equal<'s>(cx: &mut Cx<'s>, this: Regexp<'s>, object: Value<'s>) -> Result<bool> {
    let subject = if object.as_sym().is_some() { subject_of(cx, object)? } else { cx.try_to_str(object)? };
    match subject {
        Some(subject) if !cx.wants_last_match() => this.is_match(cx, subject, 0),
        _ => Ok(first_index(cx, this, subject)?.is_some()),
    }
}

/// `~regexp -> Integer or nil`, which matches against `$_`.
fn match_last_line<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Option<usize>> {
    let line = cx.global(sym!("$_"))?;
    first_index(cx, this, line.as_str())
}

/// `match(string, start = 0) -> MatchData or nil`, or what a block makes of the match.
fn match_data<'s>(
    cx: &mut Cx<'s>,
    this: Regexp<'s>,
    subject: Value<'s>,
    start: Option<i64>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    this.payload(cx)?;
    let mut data = Value::NIL;
    if let Some(subject) = subject_of(cx, subject)?
        && let Some(index) = from_start(start.unwrap_or(0), || subject.char_len(cx))
        && let from = subject.byte_offset(cx, index).unwrap_or(subject.len(cx))
        && let Some(groups) = this.search(cx, subject, Search::Forward(from))?
    {
        data = MatchData::new(cx, Pattern::Regexp(this), subject, groups)?.value();
    }
    cx.set_last_match(data);
    match block {
        Some(block) if !data.is_nil() => block.call(cx, &[data]),
        _ => Ok(data),
    }
}

/// `match?(string, start = 0) -> true or false`, which leaves `$~` alone.
fn is_match<'s>(cx: &mut Cx<'s>, this: Regexp<'s>, subject: Value<'s>, start: Option<i64>) -> Result<bool> {
    subject_of(cx, subject)?.map_or(Ok(false), |subject| this.is_match(cx, subject, start.unwrap_or(0)))
}

/// `regexp == other -> true or false`
pub(super) fn equal<'s>(cx: &mut Cx<'s>, this: Regexp<'s>, other: Value<'s>) -> Result<bool> {
    let Some(other) = Regexp::of(cx, other) else { return Ok(false) };
    if this.value() == other.value() {
        return Ok(true);
    }
    let (left, right) = (this.compiled(cx)?, other.compiled(cx)?);
    Ok((left.options ^ right.options) & !option::NOENCODING == 0
        && left.encoding == right.encoding
        && this.source(cx)?.equals(cx, other.source(cx)?))
}

pub(super) fn hash_code(cx: &Cx<'_>, regexp: Regexp<'_>) -> Result<u64> {
    let options = regexp.compiled(cx)?.options & !(option::NOENCODING | option::FIXEDENCODING);
    Ok(cx.hash_combine(cx.hash_bytes(regexp.source(cx)?.bytes(cx)), options.into()))
}

/// `hash -> Integer`
fn hash<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Value<'s>> {
    hash_code(cx, this).map(Value::from_hash)
}

/// `source -> String`
fn source<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Str<'s>> {
    this.source(cx)
}

/// `options -> Integer`
fn options<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<u8> {
    Ok(this.compiled(cx)?.options)
}

/// `casefold? -> true or false`
fn ignores_case<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<bool> {
    Ok(this.compiled(cx)?.options & option::IGNORECASE != 0)
}

/// `encoding -> Encoding`
fn encoding<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Value<'s>> {
    encoding::object(cx, this.encoding(cx))
}

/// `fixed_encoding? -> true or false`
fn has_fixed_encoding<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<bool> {
    Ok(this.is_initialized(cx) && this.compiled(cx)?.is_fixed())
}

pub(super) fn group_names<'s>(cx: &Cx<'s>, pattern: Pattern<'_>) -> Result<Array<'s>> {
    let names = pattern.named_groups(cx)?.iter().map(|group| pattern.name_string(cx, &group.name).map(Str::value));
    cx.array(&names.collect::<Result<Vec<_>>>()?)
}

/// `names -> Array`
fn names<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Array<'s>> {
    group_names(cx, Pattern::Regexp(this))
}

/// `named_captures -> Hash`, from each name to the numbers of its groups.
fn named_captures<'s>(cx: &mut Cx<'s>, this: Regexp<'s>) -> Result<Hash<'s>> {
    let (compiled, table) = (this.payload(cx)?.compiled.clone(), cx.hash()?);
    for group in &compiled.named_groups {
        let numbers: Vec<_> = group.numbers.iter().map(|&number| Value::from(number as i32)).collect();
        let (name, numbers) = (Pattern::Regexp(this).name_string(cx, &group.name)?, cx.array(&numbers)?);
        table.insert(cx, name, numbers)?;
    }
    Ok(table)
}

//! `MatchData`, and the variables that read `$~`.

use std::ops::Range as Span;

use super::methods::{self, group_names};
use super::pattern::name_of;
use super::{Groups, Pattern, Regexp, source};
use crate::exception::wrong_type;
use crate::prelude::*;
use crate::string::text::from_start;
use crate::support::call::given;
use crate::support::index::{self, range_span};

pub static METHODS: Topic = Topic::new(
    class::MATCH_DATA,
    &[
        MethodRow::undefined("allocate").singleton(),
        method!("initialize_copy", initialize_copy).private(),
        method!("[]", element),
        method!("values_at", values_at),
        method!("match", matched_text),
        method!("match_length", matched_length),
        method!("to_a", to_a),
        method!("captures", captures),
        method!("deconstruct", captures),
        method!("named_captures", named_captures),
        method!("deconstruct_keys", deconstruct_keys),
        method!("names", names),
        method!("size", size),
        method!("length", size),
        method!("begin", begin),
        method!("end", end),
        method!("offset", offset),
        method!("bytebegin", bytebegin),
        method!("byteend", byteend),
        method!("byteoffset", byteoffset),
        method!("pre_match", pre_match),
        method!("post_match", post_match),
        method!("to_s", to_s),
        method!("string", string),
        method!("regexp", regexp),
        method!("inspect", inspect),
        method!("==", equal),
        method!("eql?", equal),
        method!("hash", hash),
    ],
);

pub static VARIABLES: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        method!("__nth_match", nth_match),
        method!("__back_reference", back_reference),
        method!("__named_capture", named_capture),
    ],
);

const PATTERN_FIELD: usize = 0;
const SUBJECT_FIELD: usize = 1;

/// A record of a pattern and a frozen subject, with the [`Groups`] as its payload.
#[derive(Clone, Copy)]
pub struct MatchData<'s> {
    record: Record<'s>,
    subject: Str<'s>,
}

impl<'s> FromValue<'s> for MatchData<'s> {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Self::of(cx, value).ok_or_else(|| uninitialized(cx))
    }
}

fn uninitialized(cx: &Cx<'_>) -> Error {
    cx.type_error("uninitialized MatchData")
}

impl<'s> MatchData<'s> {
    pub fn new(cx: &mut Cx<'s>, pattern: Pattern<'_>, subject: Str<'_>, groups: Groups) -> Result<Self> {
        let subject = subject.frozen_copy(cx)?;
        // For a String pattern, the matched text tells what it was.
        let pattern = if let Pattern::Regexp(regexp) = pattern { regexp.value() } else { Value::NIL };
        let bytes = groups.outside_bytes();
        let record = cx.record(class::MATCH_DATA, &[pattern, subject.value()], groups)?;
        if bytes > 0 {
            record.count_payload_bytes(cx, bytes);
        }
        Ok(Self { record, subject })
    }

    #[inline]
    pub fn of(cx: &Cx<'s>, value: Value<'s>) -> Option<Self> {
        let record = value.as_record().filter(|record| record.payload::<Groups>(cx).is_some())?;
        Some(Self { record, subject: record.field(cx, SUBJECT_FIELD).as_str()? })
    }

    pub fn value(self) -> Value<'s> {
        self.record.value()
    }

    #[inline]
    fn groups<'c>(self, cx: &'c Cx<'_>) -> Result<&'c Groups> {
        self.record.payload(cx).ok_or_else(|| uninitialized(cx))
    }

    fn pattern(self, cx: &Cx<'s>) -> Result<Pattern<'s>> {
        let regexp = Regexp::of(cx, self.record.field(cx, PATTERN_FIELD));
        regexp.map_or_else(|| self.part(cx, Groups::whole).map(Pattern::Text), |regexp| Ok(Pattern::Regexp(regexp)))
    }

    fn regexp(self, cx: &mut Cx<'s>) -> Result<Regexp<'s>> {
        match self.pattern(cx)? {
            Pattern::Regexp(regexp) => Ok(regexp),
            Pattern::Text(text) => Regexp::new(cx, source::escaped(cx, text)?, 0),
        }
    }

    fn part(self, cx: &Cx<'s>, span: impl FnOnce(&Groups) -> Span<usize>) -> Result<Str<'s>> {
        self.subject.substring(cx, span(self.groups(cx)?))
    }

    fn text(self, cx: &Cx<'s>, index: usize) -> Result<Value<'s>> {
        self.groups(cx)?.text(cx, self.subject, index)
    }

    /// The number of the group that a name or an Integer stands for.
    #[inline]
    fn number(self, cx: &mut Cx<'s>, group: Value<'s>) -> Result<i64> {
        match name_of(cx, group) {
            Some(name) => Ok(self.pattern(cx)?.named_group(cx, self.groups(cx)?, name)? as i64),
            None => cx.to_i64(group),
        }
    }

    /// Where a group lies, which must exist although it need not have taken part.
    fn span(self, cx: &mut Cx<'s>, group: Value<'s>) -> Result<Option<Span<usize>>> {
        let number = self.number(cx, group)?;
        let groups = self.groups(cx)?;
        let index = usize::try_from(number).ok().filter(|&index| index < groups.count());
        Ok(groups.get(index.ok_or_else(|| cx.index_error(format!("index {number} out of matches")))?))
    }

    /// As `span`, in characters.
    fn char_span(self, cx: &mut Cx<'s>, group: Value<'s>) -> Result<Option<Span<usize>>> {
        let span = self.span(cx, group)?;
        Ok(span.map(|span| self.subject.char_index(cx, span.start)..self.subject.char_index(cx, span.end)))
    }
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, original: MatchData<'s>) -> Result<Record<'s>> {
    for index in [PATTERN_FIELD, SUBJECT_FIELD] {
        this.set_field(cx, index, original.record.field(cx, index))?;
    }
    this.set_payload(cx, original.groups(cx)?.clone())?;
    this.count_payload_bytes(cx, original.groups(cx)?.outside_bytes());
    Ok(this)
}

/// What the group with a name or number captured, or `nil`.
pub(super) fn group_text<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Value<'s>> {
    let number = this.number(cx, group)?;
    let groups = this.groups(cx)?;
    from_start(number, || groups.count()).map_or(Ok(Value::NIL), |index| groups.text(cx, this.subject, index))
}

/// `match[index or name] -> String or nil`, or `match[start, count]` or `match[range] -> Array or nil`
fn element<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, key: Value<'s>, count: Option<Value<'s>>) -> Result<Value<'s>> {
    let len = this.groups(cx)?.count();
    let selection = match (key.as_range(), given(count)) {
        (None, None) => return group_text(cx, this, key),
        (Some(range), None) => range_span(cx, range, len)?,
        (_, Some(count)) => index::span(cx.to_i64(key)?, cx.to_i64(count)?, len),
    };
    let Some((start, count)) = selection else { return Ok(Value::NIL) };
    Ok(this.groups(cx)?.texts(cx, this.subject, start..start + count)?.value())
}

/// `values_at(*indices, ranges or names) -> Array`
fn values_at<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, keys: Rest<'s>) -> Result<Value<'s>> {
    let mut indices = Buffer::new();
    for &key in keys.iter() {
        let index = if name_of(cx, key).is_some() { Value::from(this.number(cx, key)? as i32) } else { key };
        indices.push(cx, index)?;
    }
    let all = to_a(cx, this)?;
    cx.call(all, sym!("values_at"), &indices)
}

/// `match(group) -> String or nil`
fn matched_text<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Option<Str<'s>>> {
    this.span(cx, group)?.map(|span| this.subject.substring(cx, span)).transpose()
}

/// `match_length(group) -> Integer or nil`
fn matched_length<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Option<usize>> {
    Ok(this.char_span(cx, group)?.map(|span| span.len()))
}

/// `to_a -> Array`
fn to_a<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Array<'s>> {
    let groups = this.groups(cx)?;
    groups.texts(cx, this.subject, 0..groups.count())
}

/// `captures -> Array`
fn captures<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Array<'s>> {
    let groups = this.groups(cx)?;
    groups.texts(cx, this.subject, 1..groups.count())
}

fn capture_table<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, symbolize: bool) -> Result<Hash<'s>> {
    let table = cx.hash()?;
    let pattern = this.pattern(cx)?;
    for index in 0..pattern.named_groups(cx)?.len() {
        let group = &pattern.named_groups(cx)?[index];
        let (name, text) = (pattern.name_string(cx, &group.name)?, this.text(cx, this.groups(cx)?.index_of(group))?);
        let key = if symbolize { cx.to_sym(name)?.into() } else { name.value() };
        table.insert(cx, key, text)?;
    }
    Ok(table)
}

/// `named_captures(symbolize_names: false) -> Hash`
fn named_captures<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, options: Keywords<'s>) -> Result<Hash<'s>> {
    let [symbolize] = options.take(cx, [sym!("symbolize_names")])?;
    capture_table(cx, this, symbolize.is_some_and(Value::is_truthy))
}

/// `deconstruct_keys(names or nil) -> Hash`, which stops at the first name that no group has.
fn deconstruct_keys<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, keys: Value<'s>) -> Result<Hash<'s>> {
    let all = capture_table(cx, this, true)?;
    if keys.is_nil() {
        return Ok(all);
    }
    let keys = keys.as_array().ok_or_else(|| wrong_type(cx, keys, "Array"))?;
    let chosen = cx.hash()?;
    let count = if keys.len(cx) > all.len(cx) { 0 } else { keys.len(cx) };
    for index in 0..count {
        let key = keys.get(cx, index).unwrap_or(Value::NIL);
        key.as_sym().ok_or_else(|| wrong_type(cx, key, "Symbol"))?;
        let Some(text) = all.get(cx, key)? else { break };
        chosen.insert(cx, key, text)?;
    }
    Ok(chosen)
}

/// `names -> Array`
fn names<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Array<'s>> {
    group_names(cx, this.pattern(cx)?)
}

/// `size -> Integer`
fn size<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<usize> {
    Ok(this.groups(cx)?.count())
}

fn ends<'s>(cx: &mut Cx<'s>, span: Option<Span<usize>>) -> Result<Array<'s>> {
    let ends = [cx.value(span.as_ref().map(|span| span.start))?, cx.value(span.map(|span| span.end))?];
    cx.array(&ends)
}

/// `begin(group) -> Integer or nil`
fn begin<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Option<usize>> {
    Ok(this.char_span(cx, group)?.map(|span| span.start))
}

/// `end(group) -> Integer or nil`
fn end<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Option<usize>> {
    Ok(this.char_span(cx, group)?.map(|span| span.end))
}

/// `offset(group) -> [begin, end]`
fn offset<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Array<'s>> {
    this.char_span(cx, group).and_then(|span| ends(cx, span))
}

/// `bytebegin(group) -> Integer or nil`
fn bytebegin<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Option<usize>> {
    Ok(this.span(cx, group)?.map(|span| span.start))
}

/// `byteend(group) -> Integer or nil`
fn byteend<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Option<usize>> {
    Ok(this.span(cx, group)?.map(|span| span.end))
}

/// `byteoffset(group) -> [begin, end]`
fn byteoffset<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, group: Value<'s>) -> Result<Array<'s>> {
    this.span(cx, group).and_then(|span| ends(cx, span))
}

/// `pre_match -> String`
fn pre_match<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Str<'s>> {
    this.part(cx, |groups| 0..groups.whole().start)
}

/// `post_match -> String`
fn post_match<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Str<'s>> {
    this.part(cx, |groups| groups.whole().end..this.subject.len(cx))
}

/// `to_s -> String`
fn to_s<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Str<'s>> {
    this.part(cx, Groups::whole)
}

/// `string -> String`: the subject as it was, frozen.
fn string<'s>(_: &mut Cx<'s>, this: MatchData<'s>) -> Result<Str<'s>> {
    Ok(this.subject)
}

/// `regexp -> Regexp`
fn regexp<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Value<'s>> {
    let regexp = this.regexp(cx)?.value();
    if !this.value().is_frozen() {
        this.record.set_field(cx, PATTERN_FIELD, regexp)?;
    }
    Ok(regexp)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Str<'s>> {
    let (named, groups) = (this.pattern(cx)?.named_groups(cx)?, this.groups(cx)?);
    let mut out = ByteBuffer::from_slice(cx, b"#<MatchData")?;
    for index in 0..groups.count() {
        cx.work(named.len())?;
        let label = match named.iter().find(|group| group.numbers.binary_search(&index).is_ok()) {
            Some(group) => format!(" {}:", String::from_utf8_lossy(&group.name)),
            None if index > 0 => format!(" {index}:"),
            None => " ".into(),
        };
        out.extend_from_slice(cx, label.as_bytes())?;
        match groups.get(index) {
            Some(span) => {
                let quoted = crate::string::quoted(this.subject.encoding(cx), &this.subject.bytes(cx)[span]);
                out.extend_from_slice(cx, &quoted)?;
            }
            None => out.extend_from_slice(cx, b"nil")?,
        }
    }
    out.push(cx, b'>')?;
    cx.string(out)
}

/// `match == other -> true or false`
fn equal<'s>(cx: &mut Cx<'s>, this: MatchData<'s>, other: Value<'s>) -> Result<bool> {
    let Some(other) = MatchData::of(cx, other) else { return Ok(false) };
    if !this.subject.equals(cx, other.subject) || this.groups(cx)? != other.groups(cx)? {
        return Ok(false);
    }
    let (left, right) = (this.regexp(cx)?, other.regexp(cx)?);
    methods::equal(cx, left, right.value())
}

/// `hash -> Integer`
fn hash<'s>(cx: &mut Cx<'s>, this: MatchData<'s>) -> Result<Value<'s>> {
    let regexp = this.regexp(cx)?;
    let parts = cx.hash_combine(methods::hash_code(cx, regexp)?, cx.hash_bytes(this.subject.bytes(cx)));
    Ok(Value::from_hash(cx.hash_combine(parts, this.groups(cx)?.whole().start as u64)))
}

/// `__nth_match(match or nil, number) -> String or nil`: `$1` and its kin.
fn nth_match<'s>(cx: &mut Cx<'s>, _: Value<'s>, data: Value<'s>, number: Value<'s>) -> Result<Value<'s>> {
    MatchData::of(cx, data).map_or(Ok(Value::NIL), |data| group_text(cx, data, number))
}

/// `__named_capture(match or nil, name) -> String or nil`: the value for a local that `/(?<name>.)/ =~ text` sets.
fn named_capture<'s>(cx: &mut Cx<'s>, this: Value<'s>, data: Value<'s>, name: Sym) -> Result<Value<'s>> {
    nth_match(cx, this, data, name.into())
}

/// `__back_reference(match or nil, name) -> String or nil`: `$&`, `` $` ``, `$'` and `$+`.
fn back_reference<'s>(cx: &mut Cx<'s>, _: Value<'s>, data: Value<'s>, name: Sym) -> Result<Option<Str<'s>>> {
    let Some(data) = MatchData::of(cx, data) else { return Ok(None) };
    let groups = data.groups(cx)?;
    let span = match cx.sym_name(name) {
        b"$`" => Some(0..groups.whole().start),
        b"$'" => Some(groups.whole().end..data.subject.len(cx)),
        b"$+" => groups.last_capture(),
        _ => Some(groups.whole()),
    };
    span.map(|span| data.subject.substring(cx, span)).transpose()
}

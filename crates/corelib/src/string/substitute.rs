//! Walking the matches of a pattern: `sub`, `gsub` and `scan`.

use super::builder::Builder;
use super::text::{self, in_place, or_copy};
use crate::prelude::*;
use crate::regexp::{Groups, Pattern, Search};

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("sub", sub),
        method!("sub!", sub_in_place),
        method!("gsub", gsub),
        method!("gsub!", gsub_in_place),
        method!("scan", scan),
    ],
);

/// What takes the place of a match.
#[derive(Clone, Copy)]
enum Replacement<'s> {
    Literal(Str<'s>),
    /// A string with backslashes, which may refer to groups.
    Template(Str<'s>),
    Table(Hash<'s>),
    Block(Block<'s>),
}

impl<'s> Replacement<'s> {
    fn new(cx: &mut Cx<'s>, argument: Option<Value<'s>>, block: Option<Block<'s>>) -> Result<Option<Self>> {
        let Some(argument) = argument else { return Ok(block.map(Self::Block)) };
        if argument.as_str().is_none()
            && let Some(table) = cx.try_to_hash(argument)?
        {
            return Ok(Some(Self::Table(table)));
        }
        let string = cx.to_str(argument)?;
        Ok(Some(if string.bytes(cx).contains(&b'\\') && string.encoding(cx).is_ascii_compatible() {
            Self::Template(string)
        } else {
            Self::Literal(string)
        }))
    }
}

/// One pass of a pattern over a string.
#[derive(Clone, Copy)]
struct Walk<'s> {
    this: Str<'s>,
    /// `this`, or a frozen copy for every MatchData to share.
    subject: Str<'s>,
    len: usize,
    pattern: Pattern<'s>,
}

impl<'s> Walk<'s> {
    fn new(cx: &Cx<'s>, this: Str<'s>, pattern: Pattern<'s>) -> Result<Self> {
        let subject = if cx.wants_last_match() { this.frozen_copy(cx)? } else { this };
        Ok(Self { this, subject, len: this.len(cx), pattern })
    }

    /// The match that follows `previous`. After an empty one, the search moves on by a character.
    fn next(self, cx: &mut Cx<'_>, previous: &Groups) -> Result<Option<Groups>> {
        let span = previous.whole();
        let from = if span.is_empty() { text::step(cx, self.subject, span.end) } else { span.end };
        self.pattern.search(cx, self.subject, Search::Forward(from))
    }

    fn check_unmodified(self, cx: &Cx<'_>) -> Result<()> {
        text::require_unmodified(cx, self.this, self.len)
    }

    fn push_replacement(
        self,
        cx: &mut Cx<'_>,
        out: &mut Builder,
        groups: &Groups,
        with: Replacement<'s>,
    ) -> Result<()> {
        match with {
            Replacement::Literal(string) => out.push_str(cx, string),
            Replacement::Template(template) => self.expand(cx, out, groups, template),
            Replacement::Table(table) => {
                self.push_computed(cx, out, groups, |cx, matched| cx.call(table, sym!("[]"), &[matched]))
            }
            Replacement::Block(block) => self.push_computed(cx, out, groups, |cx, matched| block.call(cx, &[matched])),
        }
    }

    fn push_computed(
        self,
        cx: &mut Cx<'_>,
        out: &mut Builder,
        groups: &Groups,
        compute: impl for<'t> FnOnce(&mut Cx<'t>, Value<'t>) -> Result<Value<'t>>,
    ) -> Result<()> {
        cx.scope(|cx| {
            self.pattern.publish(cx, self.subject, Some(groups))?;
            let matched = self.subject.substring(cx, groups.whole())?;
            let result = compute(cx, matched.value())?;
            let result = cx.to_s(result)?;
            self.check_unmodified(cx)?;
            out.push_str(cx, result)
        })
    }

    /// Appends `template`, with `\1`, `\k<name>`, `\0`, `\&`, `` \` ``, `\'`, `\+` and `\\` filled in.
    fn expand(self, cx: &Cx<'_>, out: &mut Builder, groups: &Groups, template: Str<'_>) -> Result<()> {
        let (encoding, mut rest) = (template.encoding(cx), template.bytes(cx));
        while let Some(backslash) = text::find_text(cx, encoding, rest, b"\\")? {
            cx.work(2 * text::CHARACTER_NANOSECONDS)?;
            out.push(cx, encoding, &rest[..backslash])?;
            rest = &rest[backslash + 1..];
            let (span, used) = match rest {
                [b'0' | b'&', ..] => (groups.get(0), 1),
                // Once groups have names, numbers do not reach them.
                [b'1'..=b'9', ..] if self.pattern.has_names(cx)? => (None, 1),
                [digit @ b'1'..=b'9', ..] => (groups.get(usize::from(digit - b'0')), 1),
                [b'`', ..] => (Some(0..groups.whole().start), 1),
                [b'\'', ..] => (Some(groups.whole().end..self.len), 1),
                [b'+', ..] => (groups.last_capture(), 1),
                [b'k', b'<', name @ ..] => {
                    let end = memchr::memchr(b'>', name);
                    let end = end.ok_or_else(|| cx.runtime_error("invalid group name reference format"))?;
                    (groups.get(self.pattern.named_group(cx, groups, &name[..end])?), end + 3)
                }
                _ => {
                    out.bytes.push(cx, b'\\')?;
                    (None, usize::from(rest.starts_with(b"\\")))
                }
            };
            out.push_span(cx, self.subject, span.unwrap_or_default())?;
            rest = &rest[used..];
        }
        out.push(cx, encoding, rest)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    First,
    All,
}

/// The string with matches replaced, or `None` if there are none.
fn substitute<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Value<'s>,
    replacement: Replacement<'s>,
    extent: Extent,
) -> Result<Option<Str<'s>>> {
    let pattern = Pattern::expect(cx, pattern)?;
    let Some(mut groups) = pattern.search(cx, this, Search::Forward(0))? else {
        return pattern.publish(cx, this, None).map(|()| None);
    };
    let walk = Walk::new(cx, this, pattern)?;
    let mut out = Builder::new(this.encoding(cx));
    let mut copied = 0;
    loop {
        out.push_span(cx, walk.subject, copied..groups.whole().start)?;
        walk.push_replacement(cx, &mut out, &groups, replacement)?;
        copied = groups.whole().end;
        if extent == Extent::First {
            break;
        }
        let Some(next) = walk.next(cx, &groups)? else { break };
        groups = next;
        cx.poll()?;
        walk.check_unmodified(cx)?;
    }
    out.push_span(cx, walk.subject, copied..walk.len)?;
    pattern.publish(cx, walk.subject, Some(&groups))?;
    out.finish(cx).map(Some)
}

/// `sub(pattern, string or hash)` or `sub(pattern) { |match| ... } -> String`
fn sub<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Value<'s>,
    with: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Str<'s>> {
    let replacement = Replacement::new(cx, with, block)?.ok_or_else(|| cx.arity_error(1, 2, Some(2)))?;
    let edited = substitute(cx, this, pattern, replacement, Extent::First)?;
    or_copy(cx, this, edited)
}

/// `sub!(...) -> self or nil`
fn sub_in_place<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Value<'s>,
    with: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Option<Str<'s>>> {
    let replacement = Replacement::new(cx, with, block)?.ok_or_else(|| cx.arity_error(1, 2, Some(2)))?;
    cx.check_frozen(this)?;
    let edited = substitute(cx, this, pattern, replacement, Extent::First)?;
    in_place(cx, this, edited)
}

/// `gsub(pattern, string or hash)` or `gsub(pattern) { |match| ... } -> String`, or `gsub(pattern) -> Enumerator`
fn gsub<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Value<'s>,
    with: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let Some(replacement) = Replacement::new(cx, with, block)? else {
        return cx.call(this, sym!("__enum"), &[sym!("gsub").into(), pattern]);
    };
    let edited = substitute(cx, this, pattern, replacement, Extent::All)?;
    Ok(or_copy(cx, this, edited)?.value())
}

/// `gsub!(...) -> self, nil or Enumerator`
fn gsub_in_place<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Value<'s>,
    with: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    cx.check_frozen(this)?;
    let Some(replacement) = Replacement::new(cx, with, block)? else {
        return cx.call(this, sym!("__enum"), &[sym!("gsub!").into(), pattern]);
    };
    let edited = substitute(cx, this, pattern, replacement, Extent::All)?;
    Ok(in_place(cx, this, edited)?.map_or(Value::NIL, Str::value))
}

/// `scan(pattern) -> Array` or `scan(pattern) { |match| ... } -> self`. With groups, each match is an Array of them.
fn scan<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Value<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let pattern = Pattern::expect(cx, pattern)?;
    text::require_valid(cx, this)?;
    let walk = Walk::new(cx, this, pattern)?;
    let all = cx.array(&[])?;
    let (mut last, mut next) = (None, pattern.search(cx, this, Search::Forward(0))?);
    while let Some(groups) = next {
        cx.scope(|cx| {
            let item = match groups.count() {
                1 => groups.text(cx, walk.subject, 0)?,
                count => groups.texts(cx, walk.subject, 1..count)?.value(),
            };
            let Some(block) = block else { return all.push(cx, item) };
            pattern.publish(cx, walk.subject, Some(&groups))?;
            block.call(cx, &[item]).map(drop)
        })?;
        cx.poll()?;
        walk.check_unmodified(cx)?;
        next = walk.next(cx, &groups)?;
        last = Some(groups);
    }
    pattern.publish(cx, walk.subject, last.as_ref())?;
    Ok(if block.is_some() { this.value() } else { all.value() })
}

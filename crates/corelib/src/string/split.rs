//! `String#split`.

use std::ops::Range as Span;

use super::text::{self, ascii_at, is_space};
use crate::prelude::*;
use crate::regexp::{Pattern, Regexp, Search};
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(class::STRING, &[method!("split", split)]);

/// The fields found so far.
struct Fields {
    spans: Buffer<Span<usize>>,
    /// Where the next field starts.
    start: usize,
    cuts_left: usize,
}

impl Fields {
    /// Ends a field at `separator`.
    #[inline]
    fn cut(&mut self, cx: &Cx<'_>, separator: Span<usize>) -> Result<()> {
        self.spans.push(cx, self.start..separator.start)?;
        self.start = separator.end;
        self.cuts_left -= 1;
        Ok(())
    }

    #[inline]
    fn cut_at_spaces(&mut self, cx: &Cx<'_>, this: Str<'_>) -> Result<()> {
        let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
        if encoding.is_ascii_compatible() {
            let run = |rest: &[u8], blank| rest.iter().take_while(|&&byte| is_space(byte) == blank).count();
            return self.cut_between_runs(cx, bytes, run);
        }
        cx.work(bytes.len() / encoding.min_width() * text::CHARACTER_NANOSECONDS)?;
        self.cut_between_runs(cx, bytes, |rest, blank| {
            let is_in_run = |character: &&[u8]| ascii_at(encoding, character).is_some_and(is_space) == blank;
            encoding.chars(rest).take_while(is_in_run).map(<[u8]>::len).sum()
        })
    }

    /// `run` measures the white space, or the other characters, that some bytes start with.
    fn cut_between_runs(&mut self, cx: &Cx<'_>, bytes: &[u8], run: impl Fn(&[u8], bool) -> usize) -> Result<()> {
        let skip = |from: usize, blank: bool| from + run(&bytes[from..], blank);
        self.start = skip(0, true);
        while self.cuts_left > 0 {
            let end = skip(self.start, false);
            if end == bytes.len() {
                break;
            }
            self.cut(cx, end..skip(end, true))?;
        }
        Ok(())
    }

    fn cut_after_chars(&mut self, cx: &Cx<'_>, this: Str<'_>) -> Result<()> {
        for character in this.encoding(cx).chars(this.bytes(cx)).take(self.cuts_left) {
            let end = self.start + character.len();
            self.cut(cx, end..end)?;
        }
        Ok(())
    }

    fn cut_at_text(&mut self, cx: &Cx<'_>, this: Str<'_>, separator: Str<'_>) -> Result<()> {
        text::require_valid(cx, separator)?;
        this.compatible_encoding(cx, separator)?;
        match separator.bytes(cx) {
            b"" => self.cut_after_chars(cx, this),
            _ if is_one_space(cx, separator) => self.cut_at_spaces(cx, this),
            separator => self.cut_at_bytes(cx, this, separator),
        }
    }

    fn cut_at_bytes(&mut self, cx: &Cx<'_>, this: Str<'_>, separator: &[u8]) -> Result<()> {
        let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
        while self.cuts_left > 0
            && let Some(offset) = text::find_text(cx, encoding, &bytes[self.start..], separator)?
        {
            self.cut(cx, self.start + offset..self.start + offset + separator.len())?;
        }
        Ok(())
    }

    /// What the groups of a separator capture become fields too.
    fn cut_at_matches(&mut self, cx: &mut Cx<'_>, this: Str<'_>, regexp: Regexp<'_>) -> Result<()> {
        let (len, mut from) = (this.len(cx), 0);
        while self.cuts_left > 0
            && let Some(groups) = regexp.search(cx, this, Search::Forward(from))?
        {
            let separator = groups.whole();
            if separator.end <= self.start {
                // An empty match cannot end a field where it starts.
                from = text::step(cx, this, from);
                cx.work(text::CHARACTER_NANOSECONDS)?;
                continue;
            }
            from = separator.end;
            self.cut(cx, separator.start.max(self.start)..separator.end)?;
            self.spans.extend(cx, (1..groups.count()).filter_map(|index| groups.get(index)))?;
            text::require_unmodified(cx, this, len)?;
        }
        text::require_unmodified(cx, this, len)
    }
}

fn is_one_space(cx: &Cx<'_>, text: Str<'_>) -> bool {
    text.len(cx) <= 4 && text.char_len(cx) == 1 && ascii_at(text.encoding(cx), text.bytes(cx)) == Some(b' ')
}

/// The separator that the argument stands for, where `None` is white space.
fn separator<'s>(cx: &mut Cx<'s>, argument: Option<Value<'s>>) -> Result<Option<Pattern<'s>>> {
    let value = match given(argument) {
        Some(value) => value,
        None => {
            let default = cx.global(sym!("$;"))?;
            if !default.is_nil() {
                cx.call(cx.main(), sym!("__warn_deprecated"), &[cx.value("$; is set to non-nil value")?])?;
            }
            default
        }
    };
    given(Some(value)).map(|value| Pattern::expect(cx, value)).transpose()
}

/// `split(separator = $;, limit = 0) -> Array`, or `self` after yielding each field.
fn split<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    pattern: Option<Value<'s>>,
    limit: Option<i64>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let fields = fields(cx, this, pattern, limit.unwrap_or(0))?.value();
    if block.is_none() {
        return Ok(fields);
    }
    cx.invoke(this, sym!("__yield_each"), Call::new(&[fields]).block(block))
}

/// A positive `limit` bounds the number of fields, and zero drops the empty ones at the end.
fn fields<'s>(cx: &mut Cx<'s>, this: Str<'s>, pattern: Option<Value<'s>>, limit: i64) -> Result<Array<'s>> {
    if i32::try_from(limit).is_err() {
        let size = if limit < 0 { "small" } else { "big" };
        return Err(cx.range_error(format!("integer {limit} too {size} to convert to 'int'")));
    }
    let cuts_left = usize::try_from(limit - 1).unwrap_or(usize::MAX);
    let mut fields = Fields { spans: Buffer::new(), start: 0, cuts_left };
    if limit != 1 {
        let separator = separator(cx, pattern)?;
        text::require_valid(cx, this)?;
        match separator {
            None => fields.cut_at_spaces(cx, this)?,
            Some(Pattern::Regexp(regexp)) => fields.cut_at_matches(cx, this, regexp)?,
            Some(Pattern::Text(separator)) => fields.cut_at_text(cx, this, separator)?,
        }
    }
    fields.spans.push(cx, fields.start..this.len(cx))?;
    while (limit == 0 || this.is_empty(cx)) && fields.spans.last().is_some_and(Span::is_empty) {
        fields.spans.pop();
    }
    text::substrings(cx, this, fields.spans.iter().cloned())
}

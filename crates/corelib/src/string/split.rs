//! `String#split`.

use std::ops::Range as Span;

use smallvec::SmallVec;

use super::text::{self, ascii_at, is_space};
use crate::prelude::*;
use crate::regexp::{Pattern, Regexp, Search};
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(class::STRING, &[method!("split", split)]);

/// The fields found so far.
struct Fields {
    spans: SmallVec<[Span<usize>; 16]>,
    /// Where the next field starts.
    start: usize,
    cuts_left: usize,
}

impl Fields {
    /// Ends a field at `separator`.
    #[inline]
    fn cut(&mut self, separator: Span<usize>) {
        self.spans.push(self.start..separator.start);
        self.start = separator.end;
        self.cuts_left -= 1;
    }

    #[inline]
    fn cut_at_spaces(&mut self, encoding: Encoding, bytes: &[u8]) {
        if encoding.is_ascii_compatible() {
            let run = |rest: &[u8], blank| rest.iter().take_while(|&&byte| is_space(byte) == blank).count();
            return self.cut_between_runs(bytes, run);
        }
        self.cut_between_runs(bytes, |rest, blank| {
            let is_in_run = |character: &&[u8]| ascii_at(encoding, character).is_some_and(is_space) == blank;
            encoding.chars(rest).take_while(is_in_run).map(<[u8]>::len).sum()
        });
    }

    /// `run` measures the white space, or the other characters, that some bytes start with.
    fn cut_between_runs(&mut self, bytes: &[u8], run: impl Fn(&[u8], bool) -> usize) {
        let skip = |from: usize, blank: bool| from + run(&bytes[from..], blank);
        self.start = skip(0, true);
        while self.cuts_left > 0 {
            let end = skip(self.start, false);
            if end == bytes.len() {
                break;
            }
            self.cut(end..skip(end, true));
        }
    }

    fn cut_after_chars(&mut self, encoding: Encoding, bytes: &[u8]) {
        for character in encoding.chars(bytes).take(self.cuts_left) {
            let end = self.start + character.len();
            self.cut(end..end);
        }
    }

    fn cut_at_text(&mut self, encoding: Encoding, bytes: &[u8], separator: &[u8]) {
        while self.cuts_left > 0
            && let Some(offset) = text::find_text(encoding, &bytes[self.start..], separator)
        {
            self.cut(self.start + offset..self.start + offset + separator.len());
        }
    }

    /// What the groups of a separator capture become fields too.
    fn cut_at_matches(&mut self, cx: &mut Cx<'_>, this: Str<'_>, regexp: Regexp<'_>) -> Result<()> {
        let mut from = 0;
        while self.cuts_left > 0
            && let Some(groups) = regexp.search(cx, this, Search::Forward(from))?
        {
            let separator = groups.whole();
            if separator.end <= self.start {
                // An empty match cannot end a field where it starts.
                from = text::step(cx, this, from);
                continue;
            }
            from = separator.end;
            self.cut(separator.start.max(self.start)..separator.end);
            self.spans.extend((1..groups.count()).filter_map(|index| groups.get(index)));
            cx.poll()?;
        }
        Ok(())
    }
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
    let mut fields =
        Fields { spans: SmallVec::new(), start: 0, cuts_left: usize::try_from(limit - 1).unwrap_or(usize::MAX) };
    if limit != 1 {
        let separator = separator(cx, pattern)?;
        text::require_valid(cx, this)?;
        match separator {
            None => fields.cut_at_spaces(this.encoding(cx), this.bytes(cx)),
            Some(Pattern::Regexp(regexp)) => fields.cut_at_matches(cx, this, regexp)?,
            Some(Pattern::Text(separator)) => {
                text::require_valid(cx, separator)?;
                this.compatible_encoding(cx, separator)?;
                match separator.bytes(cx) {
                    space
                        if space.len() <= 4
                            && separator.char_len(cx) == 1
                            && ascii_at(separator.encoding(cx), space) == Some(b' ') =>
                    {
                        fields.cut_at_spaces(this.encoding(cx), this.bytes(cx))
                    }
                    b"" => fields.cut_after_chars(this.encoding(cx), this.bytes(cx)),
                    separator => fields.cut_at_text(this.encoding(cx), this.bytes(cx), separator),
                }
            }
        }
    }
    fields.spans.push(fields.start..this.len(cx));
    while (limit == 0 || this.is_empty(cx)) && fields.spans.last().is_some_and(Span::is_empty) {
        fields.spans.pop();
    }
    text::substrings(cx, this, fields.spans.iter().cloned())
}

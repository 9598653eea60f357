//! The methods that match at or after the position.

use std::ops::Range as Span;

use inlay_corelib::library::exports::encoding;
use inlay_corelib::library::exports::numeric::lenient_integer;
use inlay_corelib::library::exports::regexp::{Groups, Pattern, Search};
use inlay_corelib::library::prelude::*;

use super::Scanner;

pub static METHODS: &[MethodRow] = &[
    method!("scan", scan),
    method!("skip", skip),
    method!("check", check),
    method!("match?", match_length),
    method!("scan_full", scan_full),
    method!("scan_until", scan_until),
    method!("skip_until", skip_until),
    method!("check_until", check_until),
    method!("exist?", distance),
    method!("search_full", search_full),
    method!("getch", next_character),
    method!("get_byte", next_byte),
    method!("scan_byte", scan_byte),
    method!("scan_integer", scan_integer),
];

#[derive(Clone, Copy)]
enum Reach {
    Here,
    Ahead,
}

impl<'s> Scanner<'s> {
    /// The bytes from the position to the end of a match of `pattern`.
    #[inline]
    fn find(self, cx: &mut Cx<'s>, pattern: Value<'s>, reach: Reach, advances: bool) -> Result<Option<Span<usize>>> {
        let pattern =
            pattern.as_str().map_or_else(|| Pattern::implicit(cx, pattern), |text| Ok(Pattern::Text(text)))?;
        let state = self.state(cx)?;
        let (start, search) = (state.position, |from| match reach {
            Reach::Here => Search::At(from),
            Reach::Ahead => Search::Forward(from),
        });
        let (regexp, found) = match pattern {
            _ if start > self.string.len(cx) => (Value::NIL, None),
            Pattern::Text(_) => (Value::NIL, pattern.search(cx, self.string, search(start))?),
            Pattern::Regexp(regexp) => {
                let origin = if state.has_fixed_anchor { 0 } else { start };
                (regexp.value(), regexp.search_tail(cx, self.string, origin, search(start - origin))?)
            }
        };
        let span = found.as_ref().map(|groups| start..groups.whole().end.max(start));
        self.remember(cx, regexp, found, advances).map(|()| span)
    }

    #[inline]
    fn find_text(self, cx: &mut Cx<'s>, pattern: Value<'s>, reach: Reach, advances: bool) -> Result<Option<Str<'s>>> {
        self.find(cx, pattern, reach, advances)?.map(|span| self.string.substring(cx, span)).transpose()
    }

    #[inline]
    fn find_len(self, cx: &mut Cx<'s>, pattern: Value<'s>, reach: Reach, advances: bool) -> Result<Option<usize>> {
        Ok(self.find(cx, pattern, reach, advances)?.map(|span| span.len()))
    }

    fn outcome(self, cx: &Cx<'s>, span: Option<Span<usize>>, gives_text: bool) -> Result<Value<'s>> {
        match span {
            Some(span) if gives_text => Ok(self.string.substring(cx, span)?.value()),
            _ => cx.value(span.map(|span| span.len())),
        }
    }

    /// Takes the next `len` bytes as a match, or fails to match if that is none.
    #[inline(always)]
    fn take(self, cx: &mut Cx<'s>, len: usize) -> Result<Option<Span<usize>>> {
        let start = self.state(cx)?.position;
        let span = (len > 0).then_some(start..start + len);
        self.remember(cx, Value::NIL, span.clone().map(Groups::only), true).map(|()| span)
    }
}

/// `scan(pattern) -> String or nil`
fn scan<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<Str<'s>>> {
    this.find_text(cx, pattern, Reach::Here, true)
}

/// `skip(pattern) -> Integer or nil`
fn skip<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<usize>> {
    this.find_len(cx, pattern, Reach::Here, true)
}

/// `check(pattern) -> String or nil`, without moving.
fn check<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<Str<'s>>> {
    this.find_text(cx, pattern, Reach::Here, false)
}

/// `match?(pattern) -> Integer or nil`, without moving.
fn match_length<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<usize>> {
    this.find_len(cx, pattern, Reach::Here, false)
}

/// `scan_full(pattern, advances, gives_text) -> String, Integer or nil`
fn scan_full<'s>(
    cx: &mut Cx<'s>,
    this: Scanner<'s>,
    pattern: Value<'s>,
    advances: bool,
    gives_text: bool,
) -> Result<Value<'s>> {
    this.find(cx, pattern, Reach::Here, advances).and_then(|span| this.outcome(cx, span, gives_text))
}

/// `scan_until(pattern) -> String or nil`
fn scan_until<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<Str<'s>>> {
    this.find_text(cx, pattern, Reach::Ahead, true)
}

/// `skip_until(pattern) -> Integer or nil`
fn skip_until<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<usize>> {
    this.find_len(cx, pattern, Reach::Ahead, true)
}

/// `check_until(pattern) -> String or nil`, without moving.
fn check_until<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<Str<'s>>> {
    this.find_text(cx, pattern, Reach::Ahead, false)
}

/// `exist?(pattern) -> Integer or nil`, without moving.
fn distance<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, pattern: Value<'s>) -> Result<Option<usize>> {
    this.find_len(cx, pattern, Reach::Ahead, false)
}

/// `search_full(pattern, advances, gives_text) -> String, Integer or nil`
fn search_full<'s>(
    cx: &mut Cx<'s>,
    this: Scanner<'s>,
    pattern: Value<'s>,
    advances: bool,
    gives_text: bool,
) -> Result<Value<'s>> {
    this.find(cx, pattern, Reach::Ahead, advances).and_then(|span| this.outcome(cx, span, gives_text))
}

/// `getch -> String or nil`
fn next_character<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<Str<'s>>> {
    let len = this.string.encoding(cx).chars(this.rest(cx)?).next().map_or(0, <[u8]>::len);
    this.take(cx, len)?.map(|span| this.string.substring(cx, span)).transpose()
}

/// `get_byte -> String or nil`
fn next_byte<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<Str<'s>>> {
    let len = this.rest(cx)?.len().min(1);
    this.take(cx, len)?.map(|span| this.string.substring(cx, span)).transpose()
}

/// `scan_byte -> Integer or nil`
fn scan_byte<'s>(cx: &mut Cx<'s>, this: Scanner<'s>) -> Result<Option<u8>> {
    let byte = this.rest(cx)?.first().copied();
    this.take(cx, byte.is_some().into()).map(|_| byte)
}

/// The length of the integer that `text` starts with, or 0.
fn integer_len(text: &[u8], base: u32) -> usize {
    let sign = usize::from(matches!(text, [b'+' | b'-', ..]));
    let has_prefix = base == 16 && matches!(text[sign..], [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit());
    let start = sign + if has_prefix { 2 } else { 0 };
    match text[start..].iter().take_while(|&&byte| char::from(byte).is_digit(base)).count() {
        0 => 0,
        digits => start + digits,
    }
}

/// `scan_integer(base: 10) -> Integer or nil`
fn scan_integer<'s>(cx: &mut Cx<'s>, this: Scanner<'s>, options: Keywords<'s>) -> Result<Option<Value<'s>>> {
    let base = match options.take(cx, [sym!(cx, "base")])? {
        [None] => 10,
        [Some(base)] => match base.as_int() {
            Some(base @ (10 | 16)) => base as u32,
            _ => {
                let base = cx.inspect_text(base)?;
                return Err(cx.argument_error(format!("Unsupported integer base: {base}, expected 10 or 16")));
            }
        },
    };
    encoding::require_ascii_compatible(cx, this.string)?;
    let len = integer_len(this.rest(cx)?, base);
    this.take(cx, len)?.map(|span| lenient_integer(cx, &this.string.bytes(cx)[span], base)).transpose()
}

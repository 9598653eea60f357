//! `format`, `sprintf` and `String#%`.

mod directive;
mod float;
mod integer;
mod ties;

use directive::{Arguments, Directive};

use crate::prelude::*;
use crate::string::Builder;
use crate::string::text::{self, Piece};

pub static TOPICS: &[&Topic] = &[&KERNEL_METHODS, &STRING_METHODS];

static KERNEL_METHODS: Topic = Topic::new(
    class::KERNEL,
    &[method!("format", sprintf).module_function(), method!("sprintf", sprintf).module_function()],
);

static STRING_METHODS: Topic = Topic::new(class::STRING, &[method!("%", percent)]);

/// `format(template, *values) -> String`
fn sprintf<'s>(cx: &mut Cx<'s>, _: Value<'s>, arguments: Rest<'s>) -> Result<Str<'s>> {
    let (&template, values) = arguments.split_first().ok_or_else(|| cx.argument_error("too few arguments"))?;
    let template = cx.to_str(template)?;
    format(cx, template, values)
}

/// `string % value or array -> String`
fn percent<'s>(cx: &mut Cx<'s>, this: Str<'s>, value: Value<'s>) -> Result<Str<'s>> {
    match cx.try_to_ary(value)? {
        Some(values) => format(cx, this, &values.to_buffer(cx)?),
        None => format(cx, this, &[value]),
    }
}

/// Fills in the directives of `template`.
pub fn format<'s>(cx: &mut Cx<'s>, template: Str<'_>, values: &[Value<'s>]) -> Result<Str<'s>> {
    crate::encoding::require_ascii_compatible(cx, template)?;
    let (encoding, template) = (template.encoding(cx), ByteBuffer::from_slice(cx, template.bytes(cx))?);
    let (mut out, mut arguments) = (Builder::new(encoding), Arguments::new(values));
    let mut rest = &template[..];
    while let Some(percent) = text::find_bytes(rest, b"%") {
        out.push(cx, encoding, &rest[..percent])?;
        rest = &rest[percent + 1..];
        match directive::parse(cx, &mut rest, &mut arguments)? {
            Some((directive, value)) => push_value(cx, &mut out, &directive, value)?,
            None => out.bytes.push(cx, b'%')?,
        }
        cx.poll()?;
    }
    out.push(cx, encoding, rest)?;
    arguments.finish(cx)?;
    out.finish(cx)
}

fn push_value<'s>(cx: &mut Cx<'s>, out: &mut Builder, directive: &Directive, value: Value<'s>) -> Result<()> {
    match directive.conversion {
        b's' => cx.to_s(value).and_then(|string| push_text(cx, out, directive, string, directive.precision)),
        b'p' => cx.inspect(value).and_then(|string| push_text(cx, out, directive, string, directive.precision)),
        b'c' => character(cx, out.encoding, value).and_then(|string| push_text(cx, out, directive, string, Some(1))),
        b'd' | b'i' | b'u' | b'x' | b'X' | b'o' | b'b' | b'B' => integer::push(cx, out, directive, value),
        _ => float::push(cx, out, directive, value),
    }
}

/// Appends at most `limit` characters of `string`, padded with spaces.
fn push_text(
    cx: &mut Cx<'_>,
    out: &mut Builder,
    directive: &Directive,
    string: Str<'_>,
    limit: Option<usize>,
) -> Result<()> {
    let end = limit.and_then(|limit| string.byte_offset(cx, limit)).unwrap_or(string.len(cx));
    let padding = if directive.width == 0 { 0 } else { directive.width.saturating_sub(string.char_index(cx, end)) };
    let (before, after) = if directive.is_left_aligned { (0, padding) } else { (padding, 0) };
    out.fill(cx, b' ', before)?;
    out.push_span(cx, string, 0..end)?;
    out.fill(cx, b' ', after)
}

/// The operand of `%c`: a String, or the character for a code point.
fn character<'s>(cx: &mut Cx<'s>, encoding: Encoding, value: Value<'s>) -> Result<Str<'s>> {
    if let Some(string) = cx.try_to_str(value)? {
        return Ok(string);
    }
    let code = cx.to_i64(value)?;
    let mut bytes = Piece::new();
    match u32::try_from(code).ok().and_then(|code| text::push_code_point(&mut bytes, encoding, code)) {
        Some(()) if encoding == Encoding::US_ASCII && code >= 0x80 => cx.string_in(Encoding::BINARY, bytes),
        Some(()) => cx.string_in(encoding, bytes),
        None if code > 0 && encoding.is_single_byte() => Err(cx.range_error(format!("{code} out of char range"))),
        None => Err(cx.argument_error("invalid character")),
    }
}

/// A number in its parts, which are written in this order.
struct Numeral<'a> {
    sign: Option<u8>,
    /// Such as `0x`.
    prefix: &'a [u8],
    /// The digit that pads on the left, if a digit may.
    fill: Option<u8>,
    /// How many of `fill` the precision asks for.
    leading: usize,
    digits: &'a [u8],
}

impl Numeral<'_> {
    fn push(&self, cx: &mut Cx<'_>, out: &mut Builder, directive: &Directive) -> Result<()> {
        let len = usize::from(self.sign.is_some()) + self.prefix.len() + self.leading + self.digits.len();
        let padding = directive.width.saturating_sub(len);
        let (before, within, after) = match self.fill {
            _ if directive.is_left_aligned => (0, 0, padding),
            Some(_) if directive.pads_with_zeroes => (0, padding, 0),
            _ => (padding, 0, 0),
        };
        out.fill(cx, b' ', before)?;
        out.bytes.extend(cx, self.sign.into_iter().chain(self.prefix.iter().copied()))?;
        out.fill(cx, self.fill.unwrap_or(b'0'), self.leading + within)?;
        out.bytes.extend_from_slice(cx, self.digits)?;
        out.fill(cx, b' ', after)
    }
}

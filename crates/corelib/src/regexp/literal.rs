//! The values of regular expression literals.
//!
//! Above their low byte, a literal's options have the index of the encoding that `n`, `u`, `e` or `s` asks for.

use super::methods::option_bits;
use super::{Regexp, option};
use crate::encoding;
use crate::prelude::*;

pub static METHODS: Topic =
    Topic::new(class::BASIC_OBJECT, &[method!("__regexp", literal), method!("__interpolated_regexp", interpolated)]);

/// `__regexp(source, options) -> Regexp`
fn literal<'s>(cx: &mut Cx<'s>, _: Value<'s>, source: Str<'s>, options: i64) -> Result<Value<'s>> {
    let source = cx.string_in(asked_encoding(options).unwrap_or(source.encoding(cx)), source.bytes(cx))?;
    frozen_regexp(cx, source, options, class::SYNTAX_ERROR)
}

/// `__interpolated_regexp(parts, options) -> Regexp`. A part that is tied to an encoding ties the whole to it.
fn interpolated<'s>(cx: &mut Cx<'s>, _: Value<'s>, parts: Array<'s>, options: i64) -> Result<Value<'s>> {
    let (mut source, mut written_in, mut tied) = (ByteBuffer::new(), None, None);
    for index in 0..parts.len(cx) {
        let part = cx.to_s(parts.get(cx, index).unwrap_or(Value::NIL))?;
        let (encoding, bytes) = (part.encoding(cx), part.bytes(cx));
        let own = *written_in.get_or_insert(encoding);
        source.extend_from_slice(cx, bytes)?;
        let is_tied = !bytes.is_empty() && (!part.is_ascii(cx) || (encoding != own && has_high_escape(bytes)));
        if is_tied && let Some(other) = tied.replace(encoding).filter(|&other| other != encoding) {
            let (other, encoding) = (encoding::label(other), encoding::label(encoding));
            let message = format!("encoding mismatch in dynamic regexp: {other} and {encoding}");
            return Err(cx.error(class::REGEXP_ERROR, message));
        }
    }
    let encoding = asked_encoding(options).or(tied).or(written_in).unwrap_or(Encoding::UTF_8);
    let source = cx.string_in(encoding, source)?;
    frozen_regexp(cx, source, options, class::REGEXP_ERROR)
}

fn asked_encoding(options: i64) -> Option<Encoding> {
    let is_asked = option_bits(options) & (option::FIXEDENCODING | option::NOENCODING) != 0;
    Encoding::ALL.get((options >> 8) as usize).copied().filter(|_| is_asked)
}

/// Whether a source spells out a byte beyond ASCII.
fn has_high_escape(mut source: &[u8]) -> bool {
    while let Some(backslash) = memchr::memchr(b'\\', source) {
        source = match source[backslash + 1..] {
            [b'x', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', low, ..] if low.is_ascii_hexdigit() => return true,
            [b'2' | b'3', b'0'..=b'7', b'0'..=b'7', ..] | [b'M', b'-', ..] => return true,
            [_, ref rest @ ..] => rest,
            [] => break,
        };
    }
    false
}

fn frozen_regexp<'s>(cx: &mut Cx<'s>, source: Str<'s>, options: i64, refusal: ClassId) -> Result<Value<'s>> {
    let regexp = Regexp::new_or_raise(cx, source, option_bits(options), refusal)?.value();
    cx.freeze(regexp);
    Ok(regexp)
}

//! Joining, repeating, inserting and padding.

use super::builder::Builder;
use super::text::{Piece, from_start, push_code_point};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("+", plus),
        method!("*", times),
        method!("<<", append),
        method!("concat", concat),
        method!("prepend", prepend),
        method!("insert", insert),
        method!("ljust", ljust),
        method!("rjust", rjust),
        method!("center", center),
    ],
);

/// `string + other -> String`
fn plus<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Str<'s>) -> Result<Str<'s>> {
    cx.concat(this.compatible_encoding(cx, other)?, &[this.bytes(cx), other.bytes(cx)])
}

/// A size that the script chose, where `None` is one that overflowed.
#[inline]
fn checked_size(cx: &Cx<'_>, bytes: Option<usize>) -> Result<usize> {
    bytes.filter(|&bytes| isize::try_from(bytes).is_ok()).ok_or_else(|| cx.argument_error("argument too big"))
}

/// Fills `out` with repetitions of `unit`, the last of which may be cut short.
#[inline]
fn repeat_into(out: &mut [u8], unit: &[u8]) {
    if let [byte] = *unit {
        return out.fill(byte);
    }
    let mut done = unit.len().min(out.len());
    out[..done].copy_from_slice(&unit[..done]);
    while done < out.len() {
        let more = done.min(out.len() - done);
        out.copy_within(..more, done);
        done += more;
    }
}

/// `string * count -> String`
fn times<'s>(cx: &mut Cx<'s>, this: Str<'s>, count: i64) -> Result<Str<'s>> {
    let count = usize::try_from(count).map_err(|_| cx.argument_error("negative argument"))?;
    let len = checked_size(cx, this.len(cx).checked_mul(count))?;
    cx.string_with(this.encoding(cx), len, |out| repeat_into(out, this.bytes(cx)))
}

/// The character that an Integer stands for when it is appended to text in `encoding`.
fn character<'s>(cx: &Cx<'s>, encoding: Encoding, code: Value<'_>) -> Result<Str<'s>> {
    let code = code.as_int().ok_or_else(|| cx.range_error("bignum out of char range"))?;
    let out_of_range = || cx.range_error(format!("{code} out of char range"));
    let code = u32::try_from(code).map_err(|_| out_of_range())?;
    let mut bytes = Piece::new();
    match push_code_point(&mut bytes, encoding, code) {
        Some(()) if encoding == Encoding::US_ASCII && code >= 0x80 => cx.string_in(Encoding::BINARY, &bytes),
        Some(()) => cx.string_in(encoding, &bytes),
        None if encoding.is_single_byte() => Err(out_of_range()),
        None => Err(cx.range_error(format!("invalid codepoint 0x{code:X} in {}", encoding.name()))),
    }
}

/// `string << other -> self`, where an Integer is a code point.
fn append<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<Str<'s>> {
    let encoding = this.encoding(cx);
    match other.as_int().and_then(|code| u8::try_from(code).ok()) {
        Some(byte) if (byte.is_ascii() && encoding.is_ascii_compatible()) || encoding == Encoding::BINARY => {
            this.append(cx, &[byte])?
        }
        _ => {
            let other = if other.is_integer() { character(cx, encoding, other)? } else { cx.to_str(other)? };
            this.append_str(cx, other)?;
        }
    }
    Ok(this)
}

/// `concat(*others) -> self`. Where the receiver is among the others, it stands for its text before the call.
fn concat<'s>(cx: &mut Cx<'s>, this: Str<'s>, others: Rest<'s>) -> Result<Str<'s>> {
    if let [other] = *others {
        return append(cx, this, other);
    }
    cx.check_frozen(this)?;
    let joined = cx.string_in(this.encoding(cx), b"")?;
    for &other in others.iter() {
        append(cx, joined, other)?;
    }
    append(cx, this, joined.value())
}

/// `prepend(*others) -> self`
fn prepend<'s>(cx: &mut Cx<'s>, this: Str<'s>, others: Rest<'s>) -> Result<Str<'s>> {
    cx.check_frozen(this)?;
    let mut joined = Builder::new(this.encoding(cx));
    for &other in others.iter() {
        let other = cx.to_str(other)?;
        joined.push_str(cx, other)?;
    }
    let joined = joined.finish(cx)?;
    this.splice_str(cx, 0..0, joined)?;
    Ok(this)
}

/// `insert(index, other) -> self`. A negative index names the character to insert after.
fn insert<'s>(cx: &mut Cx<'s>, this: Str<'s>, index: i64, other: Str<'s>) -> Result<Str<'s>> {
    let offset = from_start(index, || this.char_len(cx) + 1).and_then(|index| this.byte_offset(cx, index));
    let offset =
        offset.ok_or_else(|| cx.index_error(format!("index {} out of string", index + i64::from(index < 0))))?;
    this.splice_str(cx, offset..offset, other)?;
    Ok(this)
}

/// Pads to `width` characters. Of those that are missing, `on_left` says how many go in front.
fn justify<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    width: i64,
    pad: Option<Str<'s>>,
    on_left: fn(usize) -> usize,
) -> Result<Str<'s>> {
    let wide_space = || cx.string_in(this.encoding(cx), crate::encoding::unicode_bytes(this.encoding(cx), " "));
    let pad = if pad.is_some() || this.encoding(cx).is_ascii_compatible() { pad } else { Some(wide_space()?) };
    let encoding = this.compatible_encoding(cx, pad.unwrap_or(this))?;
    if pad.is_some_and(|pad| pad.is_empty(cx)) {
        return Err(cx.argument_error("zero width padding"));
    }
    let missing = usize::try_from(width).unwrap_or(0).saturating_sub(this.char_len(cx));
    if missing == 0 {
        return this.copy(cx);
    }
    let padding_bytes = |chars: usize| match pad {
        Some(pad) => {
            let (whole, part) = (chars / pad.char_len(cx), chars % pad.char_len(cx));
            whole.checked_mul(pad.len(cx))?.checked_add(pad.byte_offset(cx, part)?)
        }
        None => Some(chars),
    };
    let (left, right) = (padding_bytes(on_left(missing)), padding_bytes(missing - on_left(missing)));
    let len = this.len(cx);
    let total = checked_size(cx, left.zip(right).and_then(|(left, right)| left.checked_add(right)?.checked_add(len)))?;
    let (left, unit) = (left.unwrap_or(0), pad.map_or(b" ".as_slice(), |pad| pad.bytes(cx)));
    cx.string_with(encoding, total, |out| {
        repeat_into(&mut out[..left], unit);
        out[left..left + len].copy_from_slice(this.bytes(cx));
        repeat_into(&mut out[left + len..], unit);
    })
}

/// `ljust(width, pad = " ") -> String`
fn ljust<'s>(cx: &mut Cx<'s>, this: Str<'s>, width: i64, pad: Option<Str<'s>>) -> Result<Str<'s>> {
    justify(cx, this, width, pad, |_| 0)
}

/// `rjust(width, pad = " ") -> String`
fn rjust<'s>(cx: &mut Cx<'s>, this: Str<'s>, width: i64, pad: Option<Str<'s>>) -> Result<Str<'s>> {
    justify(cx, this, width, pad, |missing| missing)
}

/// `center(width, pad = " ") -> String`
fn center<'s>(cx: &mut Cx<'s>, this: Str<'s>, width: i64, pad: Option<Str<'s>>) -> Result<Str<'s>> {
    justify(cx, this, width, pad, |missing| missing / 2)
}

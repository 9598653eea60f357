//! Counting with strings: `succ` and `upto`.

use std::cmp::Ordering;
use std::ops::Range as Span;

use num_bigint::BigUint;

use super::compare::order;
use super::text::{CHARACTER_NANOSECONDS, Piece, code_in, is_searchable_as_bytes, push_code_point};
use crate::integer::{cost, long};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("succ", succ),
        method!("next", succ),
        method!("succ!", succ_in_place),
        method!("next!", succ_in_place),
        method!("upto", upto),
    ],
);

/// The result of adding one to a character.
enum Step {
    To(u32),
    /// It wraps round, and `carry` is inserted before it if nothing to its left can be increased.
    Wraps {
        to: u32,
        carry: u32,
    },
}

/// The step of a letter or digit, which stays within its own run of such characters.
fn alphanumeric_step(encoding: Encoding, code: u32) -> Option<Step> {
    let letter = char::from_u32(code).filter(|letter| letter.is_ascii() || encoding.is_unicode())?;
    let is_digit = crate::regexp::unicode::is_digit;
    let is_alike = |other: u32| {
        let same_width = char::from_u32(other).filter(|other| other.len_utf8() == letter.len_utf8());
        same_width.is_some_and(|other| if is_digit(code) { is_digit(other.into()) } else { other.is_alphabetic() })
    };
    if !is_alike(code) {
        return None;
    }
    // An alphabet may have a gap of one code point.
    if let Some(next) = [code + 1, code + 2].into_iter().find(|&next| is_alike(next)) {
        return Some(Step::To(next));
    }
    let first = (0..code).rev().take_while(|&other| is_alike(other)).last()?;
    Some(Step::Wraps { to: first, carry: first + u32::from(is_digit(code)) })
}

/// The step of any character, which keeps its width.
fn plain_step(encoding: Encoding, code: u32) -> Option<Step> {
    let wraps_to = |to| Step::Wraps { to, carry: 1 };
    if !matches!(encoding, Encoding::UTF_8 | Encoding::US_ASCII) {
        let width = |code: u32| {
            let mut character = Piece::new();
            push_code_point(&mut character, encoding, code).map(|()| character.len())
        };
        let is_alike = |other: &u32| width(*other) == width(code);
        // No gap between two characters of one width is wider than the surrogates.
        let next = (code..code.saturating_add(0x802)).skip(1).find(is_alike);
        return next.map(Step::To).or_else(|| (code.saturating_sub(0xFFFF)..=code).find(is_alike).map(wraps_to));
    }
    Some(match code {
        0x7F => wraps_to(0),
        0x7FF => wraps_to(0x80),
        0xFFFF => wraps_to(0x800),
        0x10_FFFF => wraps_to(0x1_0000),
        0xD7FF => Step::To(0xE000),
        _ => Step::To(code + 1),
    })
}

fn write_char(bytes: &mut Piece, encoding: Encoding, span: Span<usize>, code: u32) {
    let mut character = Piece::new();
    push_code_point(&mut character, encoding, code);
    if character.len() == span.len() {
        return bytes[span].copy_from_slice(&character);
    }
    bytes.drain(span.clone());
    bytes.insert_from_slice(span.start, &character);
}

/// Adds one to the characters that `step` accepts, from the right. Returns `false` if it accepts none.
fn increment(
    cx: &Cx<'_>,
    bytes: &mut Piece,
    encoding: Encoding,
    step: fn(Encoding, u32) -> Option<Step>,
) -> Result<bool> {
    let widths = ByteBuffer::collect(cx, encoding.chars(bytes).map(|character| character.len() as u8))?;
    let (mut pending, mut start): (Option<(usize, u32)>, _) = (None, bytes.len());
    for &width in widths.iter().rev() {
        cx.work(16 * CHARACTER_NANOSECONDS)?;
        let span = start - usize::from(width)..start;
        start = span.start;
        let character = &bytes[span.clone()];
        let Some(step) = encoding.valid_width(character).and_then(|_| step(encoding, code_in(encoding, character)))
        else {
            continue;
        };
        // A carry crosses punctuation only between two letters or two digits.
        if let Some((wrapped, _)) = pending
            && wrapped > span.end
            && let (left, right) = (character[0], bytes[wrapped])
            && ((left.is_ascii_digit() && right.is_ascii_alphabetic())
                || (left.is_ascii_alphabetic() && right.is_ascii_digit()))
        {
            break;
        }
        match step {
            Step::To(next) => {
                write_char(bytes, encoding, span, next);
                return Ok(true);
            }
            Step::Wraps { to, carry } => {
                pending = Some((span.start, carry));
                write_char(bytes, encoding, span, to);
            }
        }
    }
    Ok(pending.inspect(|&(offset, carry)| write_char(bytes, encoding, offset..offset, carry)).is_some())
}

/// `succ -> String`
fn succ<'s>(cx: &mut Cx<'s>, this: Str<'_>) -> Result<Str<'s>> {
    let encoding = this.encoding(cx);
    let mut buffer = ByteBuffer::from_slice(cx, this.bytes(cx))?;
    let bytes = buffer.room(cx, 0)?;
    if let Some(last @ (b'0'..=b'8' | b'a'..=b'y' | b'A'..=b'Y')) = bytes.last_mut()
        && is_searchable_as_bytes(encoding)
    {
        *last += 1;
    } else if !bytes.is_empty()
        && !increment(cx, bytes, encoding, alphanumeric_step)?
        && !increment(cx, bytes, encoding, plain_step)?
    {
        bytes.insert(0, 1);
    }
    cx.string_in(encoding, bytes)
}

/// `succ! -> self`
fn succ_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    let next = succ(cx, this)?;
    this.replace(cx, next)?;
    Ok(this)
}

/// The number that `bytes` spell in decimal.
fn plain_number(cx: &Cx<'_>, bytes: &[u8]) -> Result<Option<BigUint>> {
    let is_plain = !bytes.is_empty() && bytes.iter().all(u8::is_ascii_digit);
    is_plain.then(|| long::under(cx).parse(bytes, 10)).transpose()
}

fn yield_text(cx: &mut Cx<'_>, block: Block<'_>, encoding: Encoding, bytes: &[u8]) -> Result<()> {
    cx.scope(|cx| {
        let string = cx.string_in(encoding, bytes)?;
        block.call(cx, &[string.value()])?;
        cx.poll()
    })
}

/// Yields successors of `first`, until one equals `last` or is longer.
fn yield_successors<'s>(
    cx: &mut Cx<'s>,
    first: Str<'s>,
    last: Str<'s>,
    exclusive: bool,
    block: Block<'s>,
) -> Result<()> {
    if order(cx, first, last) == Ordering::Greater {
        return Ok(());
    }
    let (current, after_last) = (first.copy(cx)?, succ(cx, last)?);
    while !current.equals(cx, after_last) {
        let is_last = current.equals(cx, last);
        if is_last && exclusive {
            break;
        }
        cx.scope(|cx| {
            let copy = current.copy(cx)?;
            block.call(cx, &[copy.value()])?;
            succ_in_place(cx, current)?;
            cx.poll()
        })?;
        if is_last || current.len(cx) > last.len(cx) || current.is_empty(cx) {
            break;
        }
    }
    Ok(())
}

/// `upto(last, exclusive = false) { |string| ... } -> self`. Single characters count by code, and numbers by value,
/// with zeros to the width of the first.
fn upto<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    last: Value<'s>,
    exclusive: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let Some(block) = block else {
        let arguments = [sym!("upto").into(), last, exclusive.unwrap_or(Value::NIL)];
        return cx.call(this, sym!("__enum"), &arguments[..2 + usize::from(exclusive.is_some())]);
    };
    let (last, exclusive) = (cx.to_str(last)?, exclusive.is_some_and(Value::is_truthy));
    let encoding = this.compatible_encoding(cx, last)?;
    if this.bytes(cx).first().is_some_and(u8::is_ascii_digit) {
        cost::conversion(cx, 4 * this.len(cx).max(last.len(cx)) as u64, 10)?;
    }
    if !encoding.is_ascii_compatible() {
        yield_successors(cx, this, last, exclusive, block)?;
    } else if let (&[first @ ..0x80], &[last @ ..0x80]) = (this.bytes(cx), last.bytes(cx)) {
        (first..last + u8::from(!exclusive)).try_for_each(|byte| yield_text(cx, block, encoding, &[byte]))?;
    } else if let Some((mut number, last)) = plain_number(cx, this.bytes(cx))?.zip(plain_number(cx, last.bytes(cx))?) {
        let (end, width) = (last + u8::from(!exclusive), this.len(cx));
        while number < end {
            let mut text = long::under(cx).text(&number, 10)?;
            text.splice(..0, std::iter::repeat_n(b'0', width.saturating_sub(text.len())));
            yield_text(cx, block, Encoding::US_ASCII, &text)?;
            cost::conversion(cx, number.bits(), 10)?;
            number += 1_u8;
        }
    } else {
        yield_successors(cx, this, last, exclusive, block)?;
    }
    Ok(this.value())
}

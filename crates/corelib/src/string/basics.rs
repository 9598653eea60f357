//! Making, copying, freezing and measuring strings.

use super::text::CHARACTER_NANOSECONDS;
use crate::encoding;
use crate::pack::has_pointers;
use crate::prelude::*;
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("try_convert", try_convert).singleton(),
        method!("initialize", initialize).private(),
        method!("initialize_copy", replace).private(),
        method!("replace", replace),
        method!("dup", dup),
        method!("clear", clear),
        method!("freeze", freeze),
        method!("+@", unfrozen),
        method!("-@", deduplicated),
        method!("dedup", deduplicated),
        leaf!("length", length),
        leaf!("size", length),
        leaf!("empty?", is_empty).primitive(Primitive::StringIsEmpty),
        method!("reverse", reverse),
        method!("reverse!", reverse_in_place),
        method!("__copy", copy),
    ],
);

/// `String.try_convert(object) -> String or nil`
fn try_convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<Str<'s>>> {
    cx.try_to_str(object)
}

/// `String.new(source = "".b, encoding: nil, capacity: nil)`. The capacity is only a hint, and goes unused.
fn initialize<'s>(cx: &mut Cx<'s>, this: Str<'s>, source: Option<Str<'s>>, options: Keywords<'s>) -> Result<Str<'s>> {
    let [encoding, capacity] = options.take(cx, [sym!("encoding"), sym!("capacity")])?;
    if let Some(capacity) = given(capacity) {
        cx.to_i64(capacity)?;
    }
    if let Some(source) = source {
        this.replace(cx, source)?;
    }
    if let Some(name) = given(encoding) {
        let encoding = encoding::from_value(cx, name)?;
        this.set_encoding(cx, encoding)?;
    }
    Ok(this)
}

/// `replace(other) -> self`
fn replace<'s>(cx: &mut Cx<'s>, this: Str<'s>, other: Value<'s>) -> Result<Str<'s>> {
    cx.check_frozen(this)?;
    let other = cx.to_str(other)?;
    this.replace(cx, other)?;
    Ok(this)
}

/// `clear -> self`
fn clear<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    let len = this.len(cx);
    this.splice(cx, 0..len, b"")?;
    Ok(this)
}

/// `freeze -> self`
fn freeze<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    cx.freeze(this);
    Ok(this)
}

/// Whether a string is nothing but its text.
fn is_bare(cx: &Cx<'_>, string: Str<'_>) -> bool {
    cx.class_of(string).id() == class::STRING && cx.ivars(string).is_empty()
}

/// `dup -> String`
fn dup<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    if is_bare(cx, this) && cx.watched_id(this.value()).is_none() && !has_pointers(cx, this) {
        return Ok(this.copy(cx)?.value());
    }
    let copy = cx.copy_object(this.value(), false)?;
    cx.call(copy, sym!("initialize_dup"), &[this.value()])?;
    Ok(copy)
}

/// `+string -> String`: itself, or a copy if it is frozen or chilled.
fn unfrozen<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    if this.value().is_frozen() || this.is_chilled() { dup(cx, this) } else { Ok(this.value()) }
}

/// `-string -> String`: a frozen string with the same text, which equal strings share.
pub fn deduplicated<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    if is_bare(cx, this) {
        return Ok(this.shared(cx).value());
    }
    let frozen = if this.value().is_frozen() { this.value() } else { dup(cx, this)? };
    cx.freeze(frozen);
    Ok(frozen)
}

/// `length -> Integer`, in characters.
fn length<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<usize> {
    Ok(this.char_len(cx))
}

/// `empty? -> true or false`
fn is_empty<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<bool> {
    Ok(this.is_empty(cx))
}

/// `reverse -> String`
fn reverse<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
    let mut reversed = ByteBuffer::from_slice(cx, bytes)?;
    if this.is_single_byte(cx) {
        reversed.reverse();
    } else {
        let mut end = bytes.len();
        for character in encoding.chars(bytes) {
            cx.work(CHARACTER_NANOSECONDS)?;
            reversed[end - character.len()..end].copy_from_slice(character);
            end -= character.len();
        }
    }
    cx.string_in(encoding, &reversed)
}

/// `reverse! -> self`
fn reverse_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    let reversed = reverse(cx, this)?;
    this.replace(cx, reversed)?;
    Ok(this)
}

/// `__copy -> String`: a plain copy, for a loop that must not see its block's changes.
fn copy<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Str<'s>> {
    this.copy(cx)
}

//! The String methods that tell, relabel and repair a string's encoding.

use super::stream::Sequence;
use crate::prelude::*;
use crate::string::Builder;
use crate::string::text::{CHARACTER_NANOSECONDS, push_code_point};
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("encoding", encoding),
        method!("force_encoding", force_encoding),
        leaf!("valid_encoding?", is_valid),
        leaf!("ascii_only?", is_ascii),
        method!("scrub", scrub),
        method!("scrub!", scrub_in_place),
    ],
);

/// `encoding -> Encoding`
fn encoding<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    super::object(cx, this.encoding(cx))
}

/// `force_encoding(encoding) -> self`
fn force_encoding<'s>(cx: &mut Cx<'s>, this: Str<'s>, encoding: Value<'s>) -> Result<Str<'s>> {
    cx.check_frozen(this)?;
    let is_unset = super::defaults(cx).internal.is_none()
        && encoding.as_str().is_some_and(|name| name.bytes(cx).eq_ignore_ascii_case(b"internal"));
    let encoding = if is_unset { Encoding::BINARY } else { super::from_value(cx, encoding)? };
    this.set_encoding(cx, encoding)?;
    Ok(this)
}

/// `valid_encoding? -> true or false`
fn is_valid<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<bool> {
    Ok(this.is_valid(cx))
}

/// `ascii_only? -> true or false`
fn is_ascii<'s>(cx: &Cx<'s>, this: Str<'s>) -> Result<bool> {
    Ok(this.is_ascii(cx))
}

fn push_replacement(cx: &mut Cx<'_>, out: &mut Builder, replacement: Value<'_>) -> Result<()> {
    let replacement = cx.to_str(replacement)?;
    if !replacement.is_valid(cx) {
        return Err(cx.argument_error(format!("replacement must be valid byte sequence '{}'", replacement.text(cx))));
    }
    if replacement.encoding(cx) != out.encoding && !(replacement.is_ascii(cx) && out.encoding.is_ascii_compatible()) {
        return Err(super::incompatible(cx, out.encoding, replacement.encoding(cx)));
    }
    out.push_str(cx, replacement)?;
    cx.poll()
}

/// The first character or broken piece of `bytes`. In UTF-8, a run of valid characters counts as one.
fn first_piece(encoding: Encoding, bytes: &[u8]) -> Sequence {
    const LONGEST_RUN: usize = 1 << 16;
    let ahead = if encoding == Encoding::UTF_8 { &bytes[..bytes.len().min(LONGEST_RUN)] } else { &[] };
    match str::from_utf8(ahead).map_or_else(|error| error.valid_up_to(), str::len) {
        0 => Sequence::first(encoding, bytes),
        valid => Sequence::Character(valid),
    }
}

/// `scrub(replacement = nil)` or `scrub { |bytes| ... } -> String`
pub fn scrub<'s>(cx: &mut Cx<'s>, this: Str<'s>, with: Option<Value<'s>>, block: Option<Block<'s>>) -> Result<Str<'s>> {
    if given(with).is_some() && block.is_some() {
        return Err(cx.argument_error("both of block and replacement given"));
    }
    if this.is_valid(cx) {
        return this.copy(cx);
    }
    let (encoding, bytes) = (this.encoding(cx), this.stable_bytes(cx));
    let (mut out, mut rest) = (Builder::new(encoding), bytes);
    let mark = if encoding.is_unicode() { 0xFFFD } else { b'?'.into() };
    while !rest.is_empty() {
        let piece = first_piece(encoding, rest);
        cx.work(CHARACTER_NANOSECONDS + piece.len_in(rest))?;
        let bytes = rest.split_off(..piece.len_in(rest)).unwrap_or_default();
        match (piece, given(with), block) {
            (Sequence::Character(_), ..) => out.bytes.extend_from_slice(cx, bytes)?,
            (_, Some(replacement), _) => push_replacement(cx, &mut out, replacement)?,
            (_, _, Some(block)) => cx.scope(|cx| {
                let invalid = cx.string_in(encoding, bytes)?;
                let replacement = block.call(cx, &[invalid.value()])?;
                push_replacement(cx, &mut out, replacement)
            })?,
            _ => _ = push_code_point(out.bytes.room(cx, 4)?, encoding, mark),
        }
    }
    out.finish(cx)
}

/// `scrub!(replacement = nil)` or `scrub! { |bytes| ... } -> self`
fn scrub_in_place<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    with: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Str<'s>> {
    let scrubbed = scrub(cx, this, with, block)?;
    if !this.is_valid(cx) {
        this.replace(cx, scrubbed)?;
    }
    Ok(this)
}

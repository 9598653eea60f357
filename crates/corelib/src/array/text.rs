//! An array as text: `join` and `inspect`.

use super::for_each;
use crate::prelude::*;
use crate::string::Inspection;
use crate::support::text::ascii;

pub static METHODS: Topic =
    Topic::new(class::ARRAY, &[method!("join", join), method!("inspect", inspect), method!("to_s", inspect)]);

type Pieces<'s> = Buffer<Str<'s>>;

fn default_separator<'s>(cx: &mut Cx<'s>) -> Result<Option<Str<'s>>> {
    let separator = cx.global(sym!("$,"))?.as_str();
    if separator.is_some() {
        cx.call(cx.main(), sym!("__warn_deprecated"), &[cx.string("$, is set to non-nil value")?.value()])?;
    }
    Ok(separator)
}

/// `join(separator = $,) -> String`
pub fn join<'s>(cx: &mut Cx<'s>, this: Array<'s>, separator: Option<Value<'s>>) -> Result<Str<'s>> {
    let separator = match separator.filter(|separator| !separator.is_nil()) {
        Some(separator) if !this.is_empty(cx) => Some(cx.to_str(separator)?),
        Some(_) => None,
        None => default_separator(cx)?,
    };
    if this.is_empty(cx) {
        return ascii(cx, "");
    }
    let mut pieces = Pieces::new();
    gather(cx, this, &mut pieces)?;
    let gap = separator.map_or(0, |separator| separator.len(cx));
    let len = pieces.iter().fold(0, |len: usize, piece| len.saturating_add(piece.len(cx) + gap)) - gap;
    cx.work(pieces.len() * 16)?;
    let Some(encoding) = shared_encoding(cx, &pieces, separator) else { return join_mixed(cx, &pieces, separator) };
    let gap = separator.map_or(&[][..], |separator| separator.bytes(cx));
    cx.string_with(encoding, len, |mut rest: &mut [u8]| {
        for (index, piece) in pieces.iter().enumerate() {
            for bytes in [if index == 0 { &[] } else { gap }, piece.bytes(cx)] {
                let (place, after) = rest.split_at_mut(bytes.len());
                place.copy_from_slice(bytes);
                rest = after;
            }
        }
    })
}

/// Converts the elements to strings, those of inner arrays too. An empty inner array counts as an empty string.
fn gather<'s>(cx: &mut Cx<'s>, array: Array<'s>, pieces: &mut Pieces<'s>) -> Result<()> {
    let mut index = 0;
    while let Some(item) = array.get(cx, index) {
        index += 1;
        if let Some(text) = item.as_str() {
            pieces.push(cx, text)?;
        } else if item.is_immediate() {
            let text = cx.to_s(item)?;
            pieces.push(cx, text)?;
        } else if let Some(text) = if item.as_array().is_none() { cx.try_to_str(item)? } else { None } {
            pieces.push(cx, text)?;
        } else if let Some(inner) = cx.try_to_ary(item)? {
            let visit = cx.guard_recursion(sym!("join"), item, Value::NIL, |cx| gather(cx, inner, pieces))?;
            visit.ok_or_else(|| cx.argument_error("recursive array join"))?;
        } else {
            let text = cx.to_s(item)?;
            pieces.push(cx, text)?;
        }
        cx.poll()?;
    }
    if index == 0 {
        pieces.push(cx, ascii(cx, "")?)?;
    }
    Ok(())
}

/// The encoding of the first piece, if every other piece has it too or is ASCII.
fn shared_encoding(cx: &Cx<'_>, pieces: &[Str<'_>], separator: Option<Str<'_>>) -> Option<Encoding> {
    let encoding = pieces.first()?.encoding(cx);
    let fits = |piece: &Str<'_>| piece.encoding(cx) == encoding || (piece.is_ascii(cx) && pieces[0].is_ascii(cx));
    (pieces.iter().all(fits) && separator.iter().all(fits)).then_some(encoding)
}

/// Joins piece by piece, which settles the encoding or finds that there is none.
fn join_mixed<'s>(cx: &mut Cx<'s>, pieces: &[Str<'s>], separator: Option<Str<'s>>) -> Result<Str<'s>> {
    let joined = pieces[0].copy(cx)?;
    for piece in pieces[1..].iter().flat_map(|&piece| separator.into_iter().chain([piece])) {
        joined.append_str(cx, piece)?;
    }
    Ok(joined)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Str<'s>> {
    if this.is_empty(cx) {
        return ascii(cx, "[]");
    }
    let mut text = Inspection::new(cx, "[")?;
    let visit = cx.guard_recursion(sym!("inspect"), this, Value::NIL, |cx| {
        for_each(cx, this, |cx, index, item| {
            text.push(cx, if index == 0 { "" } else { ", " })?;
            text.push_inspected(cx, item)
        })
    })?;
    text.finish(cx, if visit.is_some() { "]" } else { "...]" })
}

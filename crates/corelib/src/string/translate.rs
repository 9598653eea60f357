//! Counting, deleting, squeezing and translating the characters that selectors choose.

use super::selector::{AsciiSet, Selection, Selector};
use super::text::{self, CHARACTER_NANOSECONDS, code_in, if_changed, in_place, or_copy};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("count", count),
        method!("delete", delete),
        method!("delete!", delete_in_place),
        method!("squeeze", squeeze),
        method!("squeeze!", squeeze_in_place),
        method!("tr", tr),
        method!("tr!", tr_in_place),
        method!("tr_s", tr_s),
        method!("tr_s!", tr_s_in_place),
    ],
);

/// A loop over bytes is charged a nanosecond for each, so many at a time.
const STRETCH: usize = 1 << 16;

fn required_selection<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: &[Value<'s>]) -> Result<Selection> {
    if selectors.is_empty() {
        return Err(cx.arity_error(0, 1, None));
    }
    Selection::new(cx, this, selectors)
}

/// `count(*selectors) -> Integer`
fn count<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<usize> {
    if let [only] = *selectors
        && let Some(&[byte @ 0..0x80]) = only.as_str().map(|only| only.bytes(cx))
        && text::is_searchable_as_bytes(this.encoding(cx))
        && this.encoding(cx).is_ascii_compatible()
        && this.is_valid(cx)
    {
        return Ok(memchr::memchr_iter(byte, this.bytes(cx)).count());
    }
    let selection = required_selection(cx, this, &selectors)?;
    let encoding = this.encoding(cx);
    let mut count = 0;
    if let Some(set) = selection.by_bytes(cx, this) {
        for stretch in this.bytes(cx).chunks(STRETCH) {
            cx.work(stretch.len())?;
            count += stretch.iter().filter(|&&byte| set.contains(byte)).count();
        }
        return Ok(count);
    }
    for character in encoding.chars(this.bytes(cx)) {
        count += usize::from(selection.contains(cx, code_in(encoding, character))?);
    }
    Ok(count)
}

/// The characters whose code points `keep` accepts, or `None` if that is all of them.
fn filtered<'s>(cx: &Cx<'s>, this: Str<'s>, mut keep: impl FnMut(u32) -> Result<bool>) -> Result<Option<Str<'s>>> {
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
    let mut buffer = ByteBuffer::with_capacity(cx, bytes.len())?;
    let out = buffer.room(cx, bytes.len())?;
    if this.is_single_byte(cx) {
        for &byte in bytes {
            if keep(byte.into())? {
                out.push(byte);
            }
        }
    } else {
        let (mut start, mut end) = (0, 0);
        for character in encoding.chars(bytes) {
            cx.work(CHARACTER_NANOSECONDS)?;
            if !keep(code_in(encoding, character))? {
                out.extend_from_slice(&bytes[start..end]);
                start = end + character.len();
            }
            end += character.len();
        }
        out.extend_from_slice(&bytes[start..]);
    }
    if_changed(cx, this, encoding, out)
}

/// The bytes that `keep` accepts, or `None` if that is all of them.
fn filtered_bytes<'s>(cx: &Cx<'s>, this: Str<'s>, mut keep: impl FnMut(u8) -> bool) -> Result<Option<Str<'s>>> {
    let (mut buffer, mut len) = (ByteBuffer::from_slice(cx, this.bytes(cx))?, 0);
    let kept = &mut buffer[..];
    for stretch in this.bytes(cx).chunks(STRETCH) {
        cx.work(stretch.len())?;
        for &byte in stretch {
            // A byte that is not kept is written over, which saves a branch that cannot be predicted.
            kept[len] = byte;
            len += usize::from(keep(byte));
        }
    }
    (len < kept.len()).then(|| cx.string_in(this.encoding(cx), &kept[..len])).transpose()
}

fn deleted<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: &[Value<'s>]) -> Result<Option<Str<'s>>> {
    let selection = required_selection(cx, this, selectors)?;
    if let Some(set) = selection.by_bytes(cx, this) {
        return filtered_bytes(cx, this, |byte| !set.contains(byte));
    }
    filtered(cx, this, |code| Ok(!selection.contains(cx, code)?))
}

/// `delete(*selectors) -> String`
fn delete<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Str<'s>> {
    deleted(cx, this, &selectors).and_then(|edited| or_copy(cx, this, edited))
}

/// `delete!(*selectors) -> self or nil`
fn delete_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Option<Str<'s>>> {
    deleted(cx, this, &selectors).and_then(|edited| in_place(cx, this, edited))
}

fn squeezed<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: &[Value<'s>]) -> Result<Option<Str<'s>>> {
    let selection = Selection::new(cx, this, selectors)?;
    if let Some(set) = selection.by_bytes(cx, this) {
        // No set has this byte, so the first is kept whatever it is.
        let mut previous = u8::MAX;
        return filtered_bytes(cx, this, move |byte| {
            (std::mem::replace(&mut previous, byte) != byte) | !set.contains(byte)
        });
    }
    let mut previous = None;
    filtered(cx, this, |code| Ok(previous.replace(code) != Some(code) || !selection.contains(cx, code)?))
}

/// `squeeze(*selectors) -> String`
fn squeeze<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Str<'s>> {
    squeezed(cx, this, &selectors).and_then(|edited| or_copy(cx, this, edited))
}

/// `squeeze!(*selectors) -> self or nil`
fn squeeze_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, selectors: Rest<'s>) -> Result<Option<Str<'s>>> {
    squeezed(cx, this, &selectors).and_then(|edited| in_place(cx, this, edited))
}

/// What `tr` does with a character.
#[derive(Clone, Copy)]
enum Fate {
    Kept,
    Dropped,
    Becomes(u32),
}

/// Whether a run of characters translated to the same one is kept, or squeezed as by `tr_s`.
#[derive(Clone, Copy, PartialEq)]
enum Runs {
    Keep,
    Squeeze,
}

fn translated<'s>(cx: &mut Cx<'s>, this: Str<'s>, from: Str<'s>, to: Str<'s>, runs: Runs) -> Result<Option<Str<'s>>> {
    if this.is_empty(cx) || from.is_empty(cx) {
        return Ok(None);
    }
    this.compatible_encoding(cx, from)?;
    let encoding = this.compatible_encoding(cx, to)?;
    if !this.encoding(cx).is_single_byte() {
        text::require_valid(cx, this)?;
    }
    let is_to_ascii = to.is_ascii(cx) && !to.is_empty(cx);
    let (from, to) = (Selector::new(cx, from)?, Selector::list(cx, to)?);
    let fate_of = |code: u32| {
        let position = if from.is_negated { from.contains(code).then_some(usize::MAX) } else { from.position(code) };
        position.map_or(Fate::Kept, |position| to.at_or_last(position).map_or(Fate::Dropped, Fate::Becomes))
    };
    if runs == Runs::Keep
        && is_to_ascii
        && let Some(set) = AsciiSet::for_bytes_of(cx, this, from.ascii_bits(), from.is_within_ascii())
    {
        return translated_bytes(cx, this, encoding, set, fate_of);
    }
    let mut ascii_fates = [None; 128];
    let mut out = ByteBuffer::with_capacity(cx, this.len(cx))?;
    let (mut previous, mut any_chosen) = (None, false);
    for character in this.encoding(cx).chars(this.bytes(cx)) {
        cx.work(CHARACTER_NANOSECONDS)?;
        let code = code_in(this.encoding(cx), character);
        let known = ascii_fates.get_mut(code as usize);
        let fate = known.map_or_else(|| fate_of(code), |known| *known.get_or_insert_with(|| fate_of(code)));
        match fate {
            Fate::Kept => {
                out.extend(cx, character.iter().copied())?;
                previous = None;
                continue;
            }
            Fate::Becomes(new) if previous.replace(new) != Some(new) || runs == Runs::Keep => {
                // A range may cross the surrogates, which are not characters and so are left out.
                text::push_code_point(out.room(cx, 1)?, encoding, new);
            }
            Fate::Becomes(_) | Fate::Dropped => {}
        }
        any_chosen = true;
    }
    any_chosen.then(|| cx.string_in(encoding, &out)).transpose()
}

/// `tr`, where each byte in `chosen` becomes one other.
fn translated_bytes<'s>(
    cx: &Cx<'s>,
    this: Str<'s>,
    encoding: Encoding,
    chosen: AsciiSet,
    fate_of: impl Fn(u32) -> Fate,
) -> Result<Option<Str<'s>>> {
    let bytes = this.bytes(cx);
    cx.work(bytes.len())?;
    if !bytes.iter().any(|&byte| chosen.contains(byte)) {
        return Ok(None);
    }
    let translate = |byte: u8| match chosen.contains(byte).then(|| fate_of(byte.into())) {
        Some(Fate::Becomes(new)) => new as u8,
        _ => byte,
    };
    let fill = |out: &mut [u8]| {
        if out.len() < 32 {
            return out.iter_mut().zip(bytes).for_each(|(new, &byte)| *new = translate(byte));
        }
        let mut table = [0; 256];
        for (byte, new) in table.iter_mut().enumerate() {
            *new = translate(byte as u8);
        }
        out.iter_mut().zip(bytes).for_each(|(new, &byte)| *new = table[usize::from(byte)]);
    };
    cx.string_with(encoding, bytes.len(), fill).map(Some)
}

/// `tr(from, to) -> String`
fn tr<'s>(cx: &mut Cx<'s>, this: Str<'s>, from: Str<'s>, to: Str<'s>) -> Result<Str<'s>> {
    translated(cx, this, from, to, Runs::Keep).and_then(|edited| or_copy(cx, this, edited))
}

/// `tr!(from, to) -> self or nil`
fn tr_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, from: Str<'s>, to: Str<'s>) -> Result<Option<Str<'s>>> {
    translated(cx, this, from, to, Runs::Keep).and_then(|edited| in_place(cx, this, edited))
}

/// `tr_s(from, to) -> String`
fn tr_s<'s>(cx: &mut Cx<'s>, this: Str<'s>, from: Str<'s>, to: Str<'s>) -> Result<Str<'s>> {
    translated(cx, this, from, to, Runs::Squeeze).and_then(|edited| or_copy(cx, this, edited))
}

/// `tr_s!(from, to) -> self or nil`
fn tr_s_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, from: Str<'s>, to: Str<'s>) -> Result<Option<Str<'s>>> {
    translated(cx, this, from, to, Runs::Squeeze).and_then(|edited| in_place(cx, this, edited))
}

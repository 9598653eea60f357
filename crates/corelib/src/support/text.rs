//! Making a few common kinds of string.

use crate::prelude::*;

/// A US-ASCII string, as numbers and empty containers print.
pub fn ascii<'s>(cx: &Cx<'s>, text: &str) -> Result<Str<'s>> {
    cx.string_in(Encoding::US_ASCII, text)
}

/// `text` in `encoding` if it is ASCII, and otherwise in UTF-8.
pub fn ascii_in<'s>(cx: &Cx<'s>, encoding: Encoding, text: impl AsRef<[u8]>) -> Result<Str<'s>> {
    cx.string_in(if text.as_ref().is_ascii() { encoding } else { Encoding::UTF_8 }, text)
}

/// A frozen string, as constants and the environment hold.
pub fn frozen_text<'s>(cx: &mut Cx<'s>, text: impl AsRef<[u8]>) -> Result<Value<'s>> {
    let text = cx.string(text)?;
    cx.freeze(text);
    Ok(text.value())
}

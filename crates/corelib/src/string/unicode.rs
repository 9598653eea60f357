//! Grapheme clusters and Unicode normalization.

use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::lines::consecutive;
use super::text;
use crate::encoding;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("__grapheme_clusters", grapheme_clusters),
        method!("unicode_normalize", normalize),
        method!("unicode_normalize!", normalize_in_place),
        method!("unicode_normalized?", is_normalized),
    ],
);

/// `__grapheme_clusters -> Array`, with each invalid byte on its own.
fn grapheme_clusters<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Array<'s>> {
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx));
    if encoding != Encoding::UTF_8 && encoding.is_unicode() && this.is_valid(cx) {
        let _text = Claim::new(cx, 2 * bytes.len())?;
        cx.work(bytes.len() * text::CHARACTER_NANOSECONDS)?;
        let width = |cluster: &str| encoding::unicode_bytes(encoding, cluster).len();
        return text::substrings(
            cx,
            this,
            consecutive(encoding::unicode_text(encoding, bytes).graphemes(true).map(width)),
        );
    }
    if encoding != Encoding::UTF_8 {
        return text::substrings(cx, this, consecutive(encoding.chars(bytes).map(<[u8]>::len)));
    }
    cx.work(bytes.len() * text::CHARACTER_NANOSECONDS)?;
    let lengths = bytes
        .utf8_chunks()
        .flat_map(|chunk| chunk.valid().graphemes(true).map(str::len).chain(chunk.invalid().iter().map(|_| 1)));
    text::substrings(cx, this, consecutive(lengths))
}

/// `unicode_normalize(form = :nfc) -> String`
fn normalize<'s>(cx: &mut Cx<'s>, this: Str<'s>, form: Option<Value<'s>>) -> Result<Str<'s>> {
    let encoding = this.encoding(cx);
    match encoding {
        _ if encoding == Encoding::UTF_8 || encoding.min_width() > 1 => text::require_valid(cx, this)?,
        Encoding::US_ASCII => return this.copy(cx),
        other => {
            let message = format!("Unicode Normalization not appropriate for {}", other.name());
            return Err(cx.error(class::COMPATIBILITY_ERROR, message));
        }
    }
    let form = form.unwrap_or(sym!("nfc").into());
    let _scratch = Claim::new(cx, scratch_bytes(cx, this))?;
    let source = encoding::unicode_text(encoding, this.bytes(cx));
    let normalized = match form.as_sym().map(|form| cx.sym_name(form)) {
        Some(b"nfc") => gather(cx, encoding, &mut source.nfc())?,
        Some(b"nfd") => gather(cx, encoding, &mut source.nfd())?,
        Some(b"nfkc") => gather(cx, encoding, &mut source.nfkc())?,
        Some(b"nfkd") => gather(cx, encoding, &mut source.nfkd())?,
        _ => {
            let form = cx.to_s(form)?.text(cx);
            return Err(cx.argument_error(format!("Invalid normalization form {form}.")));
        }
    };
    cx.string_in(encoding, normalized)
}

/// What normalizing takes beside its result: the text as UTF-8, and the marks that it gathers to put in order.
fn scratch_bytes(cx: &Cx<'_>, string: Str<'_>) -> usize {
    const BYTES_PER_MARKED_BYTE: usize = 16;
    let runs = string.bytes(cx).split(|byte| byte.is_ascii() && string.encoding(cx) == Encoding::UTF_8);
    2 * string.len(cx) + runs.map(<[u8]>::len).max().unwrap_or(0) * BYTES_PER_MARKED_BYTE
}

fn gather(cx: &Cx<'_>, encoding: Encoding, characters: &mut dyn Iterator<Item = char>) -> Result<ByteBuffer> {
    let mut out = ByteBuffer::new();
    for character in characters {
        cx.work(4 * text::CHARACTER_NANOSECONDS)?;
        text::push_code_point(out.room(cx, 1)?, encoding, character.into());
    }
    Ok(out)
}

/// `unicode_normalize!(form = :nfc) -> self`
fn normalize_in_place<'s>(cx: &mut Cx<'s>, this: Str<'s>, form: Option<Value<'s>>) -> Result<Str<'s>> {
    let normalized = normalize(cx, this, form)?;
    this.replace(cx, normalized)?;
    Ok(this)
}

/// `unicode_normalized?(form = :nfc) -> true or false`
fn is_normalized<'s>(cx: &mut Cx<'s>, this: Str<'s>, form: Option<Value<'s>>) -> Result<bool> {
    Ok(normalize(cx, this, form)?.equals(cx, this))
}

//! The five characters that HTML gives a meaning, and numeric character references.

use inlay_corelib::library::exports::encoding;
use inlay_corelib::library::exports::string::push_code_point;
use inlay_corelib::library::prelude::*;

/// Roughly what it takes to read what follows an ampersand.
const REFERENCE_NANOSECONDS: usize = 30;

const ENTITIES: [(&[u8], u8); 5] =
    [(b"&amp;", b'&'), (b"&lt;", b'<'), (b"&gt;", b'>'), (b"&quot;", b'"'), (b"&apos;", b'\'')];

#[inline]
fn entity(byte: u8) -> Option<&'static [u8]> {
    match byte {
        b'&' => Some(b"&amp;"),
        b'<' => Some(b"&lt;"),
        b'>' => Some(b"&gt;"),
        b'"' => Some(b"&quot;"),
        b'\'' => Some(b"&#39;"),
        _ => None,
    }
}

/// `text` escaped, or `None` if it has nothing to escape.
fn escaped<'s>(cx: &mut Cx<'s>, text: Str<'s>) -> Result<Option<Str<'s>>> {
    if !text.encoding(cx).is_ascii_compatible() {
        let utf8 = encoding::convert(cx, text, Encoding::UTF_8)?;
        return escaped(cx, utf8)?.map(|escaped| encoding::convert(cx, escaped, text.encoding(cx))).transpose();
    }
    let added: usize = text.bytes(cx).iter().filter_map(|&byte| entity(byte)).map(|entity| entity.len() - 1).sum();
    if added == 0 {
        return Ok(None);
    }
    cx.work((text.len(cx) + added) * 2)?;
    let fill = |mut out: &mut [u8]| {
        let mut put =
            |part: &[u8]| out.split_off_mut(..part.len()).into_iter().for_each(|room| room.copy_from_slice(part));
        for piece in text.bytes(cx).split_inclusive(|&byte| entity(byte).is_some()) {
            match piece.last().and_then(|&last| entity(last)) {
                Some(entity) => [&piece[..piece.len() - 1], entity].into_iter().for_each(&mut put),
                None => put(piece),
            }
        }
    };
    cx.string_with(text.encoding(cx), text.len(cx) + added, fill).map(Some)
}

/// `CGI.escapeHTML(string) -> String`
pub fn escape<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>) -> Result<Str<'s>> {
    escaped(cx, text)?.map_or_else(|| text.copy(cx), Ok)
}

/// `ERB::Escape.html_escape(object) -> String`, which is the argument itself if that needs no change.
pub fn escape_any<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Str<'s>> {
    let text = object.as_str().map_or_else(|| cx.to_s(object), Ok)?;
    Ok(escaped(cx, text)?.unwrap_or(text))
}

/// The code point and the length of the `&#233;` or `&#xE9;` that `text` starts with.
fn numeric_reference(text: &[u8]) -> Option<(u32, usize)> {
    let (radix, start) = match text {
        [b'&', b'#', b'x' | b'X', ..] => (16, 3),
        [b'&', b'#', ..] => (10, 2),
        _ => return None,
    };
    let end = start + text[start..].iter().take_while(|&&byte| char::from(byte).is_digit(radix)).count();
    let code = u32::from_str_radix(str::from_utf8(&text[start..end]).ok()?, radix).ok()?;
    (text.get(end) == Some(&b';')).then_some((code, end + 1))
}

/// `CGI.unescapeHTML(string) -> String`. A reference to a character that the encoding lacks stays as it is.
pub fn unescape<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>) -> Result<Str<'s>> {
    if !text.encoding(cx).is_ascii_compatible() {
        let utf8 = encoding::convert(cx, text, Encoding::UTF_8)?;
        return unescaped(cx, utf8).and_then(|plain| encoding::convert(cx, plain, text.encoding(cx)));
    }
    unescaped(cx, text)
}

fn unescaped<'s>(cx: &Cx<'s>, text: Str<'s>) -> Result<Str<'s>> {
    let (encoding, mut rest) = (text.encoding(cx), text.bytes(cx));
    let limit = match encoding.name() {
        "UTF-8" => 0x10_FFFF,
        "ISO-8859-1" => 0xFF,
        _ => 0x80,
    };
    let mut out = ByteBuffer::with_capacity(cx, rest.len())?;
    while let Some(plain) = memchr::memchr(b'&', rest).and_then(|ampersand| rest.split_off(..ampersand)) {
        cx.work(REFERENCE_NANOSECONDS)?;
        out.extend_from_slice(cx, plain)?;
        let named = ENTITIES.iter().find(|(name, _)| rest.starts_with(name));
        let reference = named.map(|&(name, byte)| (byte.into(), name.len())).or_else(|| numeric_reference(rest));
        let used = match reference {
            Some((code, len)) if code < limit && push_code_point(out.room(cx, 4)?, encoding, code).is_some() => len,
            // As in Ruby, a surrogate is spelt as if it were a character, which leaves the text invalid.
            Some((code @ 0xD800..=0xDFFF, len)) if encoding == Encoding::UTF_8 => {
                let tail = |bits: u32| 0x80 | (bits & 0x3F) as u8;
                out.extend_from_slice(cx, &[0xED, tail(code >> 6), tail(code)])?;
                len
            }
            _ => {
                out.push(cx, b'&')?;
                1
            }
        };
        rest = &rest[used..];
    }
    out.extend_from_slice(cx, rest)?;
    cx.string_in(encoding, out)
}

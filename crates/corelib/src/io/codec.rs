//! How a stream converts the text that it reads and writes.

use bstr::ByteSlice;

use crate::encoding;
use crate::prelude::*;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Newline {
    #[default]
    Unchanged,
    /// Reading turns CRLF and CR into LF.
    Universal,
    /// Writing turns LF into this.
    Written(&'static [u8]),
}

/// How text is read and written.
#[derive(Clone, Copy, Default)]
pub struct Codec {
    /// With none, reading follows `Encoding.default_external` and writing converts nothing.
    pub external: Option<Encoding>,
    /// What is read is converted to this.
    pub internal: Option<Encoding>,
    /// The internal encoding that was asked for, even if it is the external one. A byte order mark may change that.
    pub wanted: Option<Encoding>,
    pub newline: Newline,
    /// Where the external encoding leaves the order of bytes to a mark: what the stream's mark has said.
    pub marked: Option<Encoding>,
}

/// An internal encoding as a script gives it.
#[derive(Clone, Copy)]
pub enum Internal {
    Default,
    None,
    Given(Encoding),
}

impl Codec {
    pub const BINARY: Codec = Codec {
        external: Some(Encoding::BINARY),
        internal: None,
        wanted: None,
        newline: Newline::Unchanged,
        marked: None,
    };

    /// Fills in the defaults as they are now.
    pub fn new(cx: &Cx<'_>, external: Option<Encoding>, internal: Internal) -> Codec {
        let defaults = encoding::defaults(cx);
        let outer = external.unwrap_or(defaults.external);
        let inner = match internal {
            _ if outer == Encoding::BINARY => None,
            Internal::Default => defaults.internal,
            Internal::None => None,
            Internal::Given(inner) => Some(inner),
        };
        let internal = inner.filter(|&inner| inner != outer);
        Codec { external: external.or(inner.map(|_| outer)), internal, wanted: inner, ..Codec::default() }
    }

    /// From `"external"`, `"external:internal"` or an Encoding. It also says whether there was a `BOM|` prefix.
    pub fn named(cx: &mut Cx<'_>, name: Value<'_>) -> Result<(Codec, bool)> {
        let Some(name) = cx.try_to_str(name)? else {
            let external = encoding::from_value(cx, name)?;
            return Ok((Codec::new(cx, Some(external), Internal::Default), false));
        };
        if !name.encoding(cx).is_ascii_compatible() {
            return Err(cx.argument_error("invalid encoding name (non ASCII)"));
        }
        let name = name.stable_bytes(cx);
        let has_mark = name.get(..4).is_some_and(|prefix| prefix.eq_ignore_ascii_case(b"bom|"));
        let mut names = name[if has_mark { 4 } else { 0 }..].splitn(2, |&byte| byte == b':');
        let external = known(cx, names.next().unwrap_or_default())?;
        let internal = match names.next() {
            Some(b"-") => Internal::None,
            Some(name) => known(cx, name)?.map_or(Internal::Default, Internal::Given),
            None => Internal::Default,
        };
        Ok((Codec::new(cx, external, internal), has_mark))
    }

    /// The encoding of the bytes that are read.
    #[inline]
    pub fn source(self, cx: &Cx<'_>) -> Encoding {
        self.marked.or(self.external).unwrap_or_else(|| encoding::defaults(cx).external)
    }

    /// Whether the external encoding starts with a byte order mark, and that has yet to pass.
    #[inline]
    pub fn awaits_mark(self) -> bool {
        self.marked.is_none() && self.external.is_some_and(|external| matches!(external.name(), "UTF-16" | "UTF-32"))
    }

    /// Whether it writes strings as they are.
    #[inline]
    pub fn writes_plainly(self) -> bool {
        self.external.is_none_or(|external| external == Encoding::BINARY)
            && !matches!(self.newline, Newline::Written(_))
    }

    /// Converts text that has just been read.
    pub fn decode<'s>(self, cx: &mut Cx<'s>, text: Str<'s>, options: Value<'s>) -> Result<Str<'s>> {
        let text = self.internal.map_or(Ok(text), |internal| transcode(cx, text, internal, options))?;
        let has_return = || text.encoding(cx).is_ascii_compatible() && text.bytes(cx).contains(&b'\r');
        if self.newline != Newline::Universal || !has_return() {
            return Ok(text);
        }
        cx.string_in(text.encoding(cx), text.bytes(cx).replace("\r\n", "\n").replace("\r", "\n"))
    }

    /// Converts text that is about to be written.
    pub fn encode<'s: 't, 't>(self, cx: &mut Cx<'s>, text: Str<'t>, options: Value<'_>) -> Result<Str<'t>> {
        let text = match self.newline {
            Newline::Written(ending) => cx.string_in(text.encoding(cx), text.bytes(cx).replace("\n", ending))?,
            _ => text,
        };
        match self.marked.or(self.external) {
            Some(external) if external != Encoding::BINARY => transcode(cx, text, external, options),
            _ => Ok(text),
        }
    }
}

/// `text.encode(to, **options)`, or `text` itself if that would change nothing.
pub fn transcode<'s: 't, 't>(cx: &mut Cx<'s>, text: Str<'t>, to: Encoding, options: Value<'_>) -> Result<Str<'t>> {
    match text.encoding(cx) {
        own if own == to && options.is_nil() => Ok(text),
        _ if options.is_nil() => cx.to_str(text).and_then(|text| encoding::convert(cx, text, to)),
        _ => {
            let arguments = [encoding::object(cx, to)?, options];
            cx.invoke(text, sym!("encode"), Call::new(&arguments).keywords(true)).and_then(|text| cx.to_str(text))
        }
    }
}

/// The encoding with this name. An unknown one is only warned of.
fn known(cx: &mut Cx<'_>, name: &[u8]) -> Result<Option<Encoding>> {
    let text = cx.string(name)?;
    encoding::from_value(cx, text.value()).map(Some).or_else(|error| {
        cx.rescue(error, class::ARGUMENT_ERROR)?;
        cx.warn(format!("Unsupported encoding {} ignored", name.as_bstr())).map(|()| None)
    })
}

/// The encoding that a byte order mark at the start of `bytes` stands for, and the mark's length.
pub fn byte_order_mark(bytes: &[u8]) -> Option<(Encoding, usize)> {
    let (name, length) = match bytes {
        [0xEF, 0xBB, 0xBF, ..] => ("UTF-8", 3),
        [0xFF, 0xFE, 0, 0, ..] => ("UTF-32LE", 4),
        [0xFF, 0xFE, ..] => ("UTF-16LE", 2),
        [0xFE, 0xFF, ..] => ("UTF-16BE", 2),
        [0, 0, 0xFE, 0xFF, ..] => ("UTF-32BE", 4),
        _ => return None,
    };
    Some((Encoding::named(name.as_bytes())?, length))
}

impl<'s> FromValue<'s> for Internal {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let name = cx.try_to_str(value)?;
        if value.is_nil() || name.is_some_and(|name| name.bytes(cx) == b"-") {
            return Ok(Internal::None);
        }
        encoding::from_value(cx, name.map_or(value, Str::value)).map(Internal::Given)
    }
}

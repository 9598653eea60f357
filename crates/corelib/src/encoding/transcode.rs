//! The String methods that tell, change and repair a string's encoding.

use crate::prelude::*;
use crate::string::text::{self, Buffer, code_point, given, push_fmt};
use crate::string::{Builder, quoted};

pub static METHODS: Topic = Topic::new(
    class::STRING,
    &[
        method!("encoding", encoding),
        method!("force_encoding", force_encoding),
        method!("valid_encoding?", is_valid),
        method!("ascii_only?", is_ascii),
        method!("scrub", scrub),
        method!("scrub!", scrub_in_place),
        method!("encode", encode),
        method!("encode!", encode_in_place),
    ],
);

/// `encoding -> Encoding`
fn encoding<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<Value<'s>> {
    super::object(cx, this.encoding(cx))
}

/// `force_encoding(encoding) -> self`
fn force_encoding<'s>(cx: &mut Cx<'s>, this: Str<'s>, encoding: Value<'s>) -> Result<Str<'s>> {
    cx.check_frozen(this)?;
    let encoding = super::from_value(cx, encoding)?;
    this.set_encoding(cx, encoding)?;
    Ok(this)
}

/// `valid_encoding? -> true or false`
fn is_valid<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<bool> {
    Ok(this.is_valid(cx))
}

/// `ascii_only? -> true or false`
fn is_ascii<'s>(cx: &mut Cx<'s>, this: Str<'s>) -> Result<bool> {
    Ok(this.is_ascii(cx))
}

/// The first character of `bytes`, or else the longest run of bytes that only starts one.
fn first_piece(encoding: Encoding, bytes: &[u8]) -> std::result::Result<&[u8], &[u8]> {
    match encoding.valid_width(bytes) {
        Some(width) => Ok(&bytes[..width]),
        None if encoding.is_single_byte() => Err(&bytes[..1]),
        None => Err(bytes[..bytes.len().min(4)].utf8_chunks().next().map_or(bytes, |chunk| chunk.invalid())),
    }
}

fn replacement_character(encoding: Encoding) -> &'static [u8] {
    if encoding == Encoding::UTF_8 { "\u{FFFD}".as_bytes() } else { b"?" }
}

fn push_replacement(cx: &mut Cx<'_>, out: &mut Builder, replacement: Value<'_>) -> Result<()> {
    let replacement = cx.to_str(replacement)?;
    if !replacement.is_valid(cx) {
        return Err(cx.argument_error(format!("replacement must be valid byte sequence '{}'", replacement.text(cx))));
    }
    if replacement.encoding(cx) != out.encoding && !replacement.is_ascii(cx) {
        return Err(super::incompatible(cx, out.encoding, replacement.encoding(cx)));
    }
    out.push_str(cx, replacement)?;
    out.poll(cx)
}

/// `scrub(replacement = nil)` or `scrub { |bytes| ... } -> String`
fn scrub<'s>(cx: &mut Cx<'s>, this: Str<'s>, with: Option<Value<'s>>, block: Option<Block<'s>>) -> Result<Str<'s>> {
    if given(with).is_some() && block.is_some() {
        return Err(cx.argument_error("both of block and replacement given"));
    }
    if this.is_valid(cx) {
        return this.copy(cx);
    }
    let (encoding, bytes) = (this.encoding(cx), this.bytes(cx).to_vec());
    let (mut out, mut rest) = (Builder::new(encoding), &bytes[..]);
    while !rest.is_empty() {
        let piece = first_piece(encoding, rest);
        match (piece, given(with), block) {
            (Ok(character), ..) => out.bytes.extend_from_slice(character),
            (Err(_), Some(replacement), _) => push_replacement(cx, &mut out, replacement)?,
            (Err(invalid), _, Some(block)) => cx.scope(|cx| {
                let invalid = cx.string_in(encoding, invalid)?;
                let replacement = block.call(cx, &[invalid.value()])?;
                push_replacement(cx, &mut out, replacement)
            })?,
            (Err(_), None, None) => out.bytes.extend_from_slice(replacement_character(encoding)),
        }
        rest = &rest[piece.unwrap_or_else(|invalid| invalid).len()..];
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

#[derive(Clone, Copy, PartialEq)]
enum Xml {
    Text,
    Attribute,
}

/// What `encode` was asked to do.
struct Conversion<'s> {
    from: Encoding,
    to: Encoding,
    replaces_invalid: bool,
    replaces_undefined: bool,
    replacement: Option<Value<'s>>,
    fallback: Option<Value<'s>>,
    xml: Option<Xml>,
    /// What to write for `\n`.
    newline: Option<&'static [u8]>,
    /// Whether `\r\n` and `\r` are read as `\n`.
    universal_newline: bool,
}

/// The position among `choices` of the Symbol that an option has, if it is set.
fn choice(cx: &mut Cx<'_>, value: Option<Value<'_>>, choices: &[Sym], complaint: &str) -> Result<Option<usize>> {
    let Some(value) = given(value) else { return Ok(None) };
    let position = choices.iter().position(|&choice| value.as_sym() == Some(choice));
    position.map(Some).ok_or_else(|| cx.argument_error(complaint))
}

impl<'s> Conversion<'s> {
    fn new(cx: &mut Cx<'s>, from: Encoding, to: Encoding, options: Option<Hash<'s>>) -> Result<Self> {
        // Options that are not known are ignored.
        let mut option = |name: Sym| options.map_or(Ok(None), |options| options.get(cx, name));
        let (invalid, undefined, xml) = (option(sym!("invalid"))?, option(sym!("undef"))?, option(sym!("xml"))?);
        let (replacement, fallback) = (given(option(sym!("replace"))?), given(option(sym!("fallback"))?));
        let newline = option(sym!("newline"))?;
        let mut flagged_newline = None;
        for (style, name) in [sym!("universal_newline"), sym!("lf_newline"), sym!("crlf_newline"), sym!("cr_newline")]
            .into_iter()
            .enumerate()
        {
            flagged_newline = flagged_newline.or(option(name)?.is_some_and(Value::is_truthy).then_some(style));
        }
        let styles = [sym!("universal"), sym!("lf"), sym!("crlf"), sym!("cr")];
        let newline = choice(cx, newline, &styles, "unexpected value for newline option")?.or(flagged_newline);
        let xml = choice(cx, xml, &[sym!("text"), sym!("attr")], "unexpected value for xml option")?;
        let replace = [sym!("replace")];
        Ok(Self {
            from,
            to,
            replaces_invalid: choice(cx, invalid, &replace, "unknown value for invalid byte sequence")?.is_some(),
            replaces_undefined: choice(cx, undefined, &replace, "unknown value for undefined character")?.is_some(),
            replacement,
            fallback,
            xml: xml.map(|index| [Xml::Text, Xml::Attribute][index]),
            newline: newline.map(|style| [&b"\n"[..], b"\n", b"\r\n", b"\r"][style]),
            universal_newline: matches!(newline, Some(0 | 1)),
        })
    }

    fn run(&self, cx: &mut Cx<'s>, mut rest: &[u8]) -> Result<Str<'s>> {
        let mut out = Builder::new(self.to);
        let quote = (self.xml == Some(Xml::Attribute)).then_some(b'"');
        out.bytes.extend(quote);
        while !rest.is_empty() {
            let piece = first_piece(self.from, rest);
            rest = &rest[piece.unwrap_or_else(|invalid| invalid).len()..];
            match piece {
                Ok(b"\r") if self.universal_newline => out.bytes.extend((!rest.starts_with(b"\n")).then_some(b'\n')),
                Ok(&[byte]) if byte.is_ascii() => self.push_ascii(&mut out.bytes, byte),
                Err(_) if self.replaces_invalid => self.push_replacement(cx, &mut out)?,
                Ok(bytes) | Err(bytes) if self.from == self.to => out.bytes.extend_from_slice(bytes),
                // No two of the encodings share a character beyond ASCII.
                Ok(character) => self.push_undefined(cx, &mut out, character)?,
                Err(invalid) => return Err(self.invalid_error(cx, invalid, rest)),
            }
        }
        out.bytes.extend(quote);
        out.finish(cx)
    }

    fn push_ascii(&self, out: &mut Buffer, byte: u8) {
        let written: &[u8] = match (byte, self.xml) {
            (b'\n', _) => self.newline.unwrap_or(b"\n"),
            (b'&', Some(_)) => b"&amp;",
            (b'<', Some(_)) => b"&lt;",
            (b'>', Some(_)) => b"&gt;",
            (b'"', Some(Xml::Attribute)) => b"&quot;",
            (b'\'', Some(Xml::Attribute)) => b"&apos;",
            _ => return out.push(byte),
        };
        out.extend_from_slice(written);
    }

    fn push_replacement(&self, cx: &mut Cx<'s>, out: &mut Builder) -> Result<()> {
        match self.replacement {
            Some(replacement) => push_replacement(cx, out, replacement),
            None => out.push(cx, self.to, replacement_character(self.to)),
        }
    }

    fn push_undefined(&self, cx: &mut Cx<'s>, out: &mut Builder, character: &[u8]) -> Result<()> {
        if self.xml.is_some() && self.from == Encoding::UTF_8 {
            push_fmt(&mut out.bytes, format_args!("&#x{:X};", code_point(character)));
            return Ok(());
        }
        if self.replaces_undefined || self.xml.is_some() {
            return self.push_replacement(cx, out);
        }
        if let Some(fallback) = self.fallback {
            let key = cx.string_in(self.from, character)?;
            if let Some(replacement) = given(cx.try_call(fallback, sym!("[]"), &[key.value()])?) {
                let replacement = cx.to_str(replacement)?;
                if replacement.encoding(cx) != self.to && !replacement.is_ascii(cx) {
                    return Err(cx.argument_error("too big fallback string"));
                }
                return out.push_str(cx, replacement);
            }
        }
        let (from, to) = (self.from.name(), self.to.name());
        let message = match (self.from, self.to) {
            (Encoding::UTF_8, _) => format!("U+{:04X} from {from} to {to}", code_point(character)),
            (_, Encoding::UTF_8) => format!("{} from {from} to {to}", shown(character)),
            _ => format!("{} to UTF-8 in conversion from {from} to UTF-8 to {to}", shown(character)),
        };
        Err(cx.error(class::UNDEFINED_CONVERSION_ERROR, message))
    }

    fn invalid_error(&self, cx: &Cx<'_>, invalid: &[u8], rest: &[u8]) -> Error {
        let starts_character = self.from == Encoding::UTF_8 && matches!(invalid, [0xC2..=0xF4, ..]);
        let problem = match rest.get(..1) {
            Some(next) if starts_character => format!("{} followed by {}", shown(invalid), shown(next)),
            None if starts_character => format!("incomplete {}", shown(invalid)),
            _ => shown(invalid),
        };
        cx.error(class::INVALID_BYTE_SEQUENCE_ERROR, format!("{problem} on {}", self.from.name()))
    }
}

fn shown(bytes: &[u8]) -> String {
    String::from_utf8_lossy(&quoted(Encoding::BINARY, bytes)).into_owned()
}

/// `encode(to = Encoding.default_internal, from = encoding, **options) -> String`
fn encode<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    to: Option<Value<'s>>,
    from: Option<Value<'s>>,
    options: Keywords<'s>,
) -> Result<Str<'s>> {
    let (own, internal) = (this.encoding(cx), super::defaults(cx).internal);
    let target = to.map_or(Ok(Ok(internal.unwrap_or(own))), |to| super::resolve(cx, to))?;
    let source = from.map_or(Ok(Ok(own)), |from| super::resolve(cx, from))?;
    let (Ok(source), Ok(target)) = (&source, &target) else {
        let [from, to] = [source, target].map(|end| end.map_or_else(|name| name, |encoding| encoding.name().into()));
        return Err(cx.error(class::CONVERTER_NOT_FOUND_ERROR, format!("code converter not found ({from} to {to})")));
    };
    if options.hash().is_none() && (source == target || this.is_ascii(cx)) {
        return cx.string_in(*target, this.bytes(cx));
    }
    let mut conversion = Conversion::new(cx, *source, *target, options.hash())?;
    if to.is_none() && internal.is_some() {
        (conversion.replaces_invalid, conversion.replaces_undefined) = (true, true);
    }
    let bytes = Buffer::from_slice(this.bytes(cx));
    conversion.run(cx, &bytes)
}

/// `encode!(...) -> self`
fn encode_in_place<'s>(
    cx: &mut Cx<'s>,
    this: Str<'s>,
    to: Option<Value<'s>>,
    from: Option<Value<'s>>,
    options: Keywords<'s>,
) -> Result<Str<'s>> {
    cx.check_frozen(this)?;
    let encoded = encode(cx, this, to, from, options)?;
    text::in_place(cx, this, Some(encoded)).map(|_| this)
}

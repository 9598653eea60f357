//! The options of a conversion.

use crate::prelude::*;
use crate::support::call::given;

/// The values of the constants of `Encoding::Converter`.
pub mod flag {
    pub const INVALID_REPLACE: u32 = 0x2;
    pub const UNDEF_MASK: u32 = 0xF0;
    pub const UNDEF_REPLACE: u32 = 0x20;
    pub const UNDEF_HEX_CHARREF: u32 = 0x30;
    pub const UNIVERSAL_NEWLINE: u32 = 0x100;
    pub const CRLF_NEWLINE: u32 = 0x1000;
    pub const CR_NEWLINE: u32 = 0x2000;
    pub const LF_NEWLINE: u32 = 0x4000;
    pub const XML_TEXT: u32 = 0x8000;
    pub const XML_ATTR_CONTENT: u32 = 0x1_0000;
    pub const XML_ATTR_QUOTE: u32 = 0x10_0000;

    pub const NEWLINES: u32 = UNIVERSAL_NEWLINE | CRLF_NEWLINE | CR_NEWLINE | LF_NEWLINE;
    pub const DECORATORS: u32 = NEWLINES | XML_TEXT | XML_ATTR_CONTENT | XML_ATTR_QUOTE;

    /// As messages name the decorators.
    pub const NAMES: [(u32, &str); 7] = [
        (UNIVERSAL_NEWLINE, "universal_newline"),
        (CRLF_NEWLINE, "crlf_newline"),
        (CR_NEWLINE, "cr_newline"),
        (LF_NEWLINE, "lf_newline"),
        (XML_TEXT, "xml_text"),
        (XML_ATTR_CONTENT, "xml_attr_content"),
        (XML_ATTR_QUOTE, "xml_attr_quote"),
    ];
}

/// Each style of newline, with its own option.
const NEWLINES: [(Sym, Sym, u32); 4] = [
    (sym!("universal"), sym!("universal_newline"), flag::UNIVERSAL_NEWLINE),
    (sym!("crlf"), sym!("crlf_newline"), flag::CRLF_NEWLINE),
    (sym!("cr"), sym!("cr_newline"), flag::CR_NEWLINE),
    (sym!("lf"), sym!("lf_newline"), flag::LF_NEWLINE),
];

#[derive(Default)]
pub struct Options<'s> {
    pub flags: u32,
    pub replacement: Option<Str<'s>>,
    pub fallback: Option<Value<'s>>,
}

/// The flags for the Symbol that the option `name` has, among `choices`.
fn choice(cx: &mut Cx<'_>, options: Hash<'_>, name: Sym, choices: &[(Sym, u32)]) -> Result<Option<u32>> {
    let Some(value) = given(options.get(cx, name)?) else { return Ok(None) };
    if let Some(&(_, flags)) = choices.iter().find(|(choice, _)| value.as_sym() == Some(*choice)) {
        return Ok(Some(flags));
    }
    Err(cx.argument_error(match (cx.sym_text(name).as_str(), value.as_sym()) {
        ("invalid", _) => "unknown value for invalid character option".into(),
        ("undef", _) => "unknown value for undefined character option".into(),
        (name, Some(value)) => format!("unexpected value for {name} option: {}", cx.sym_text(value)),
        (name, None) => format!("unexpected value for {name} option"),
    }))
}

fn newline_flags(cx: &mut Cx<'_>, options: Hash<'_>) -> Result<u32> {
    let named = choice(cx, options, sym!("newline"), &NEWLINES.map(|(style, _, flag)| (style, flag)))?;
    let mut flags = 0;
    for (_, name, flag) in NEWLINES {
        flags |= if options.get(cx, name)?.is_some_and(Value::is_truthy) { flag } else { 0 };
    }
    Ok(named.unwrap_or(flags))
}

/// A replacement, which must be text.
pub fn replacement<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Str<'s>> {
    let text = cx.to_str(value)?;
    if text.is_valid(cx) {
        return Ok(text);
    }
    let (shown, encoding) = (super::errors::dumped(text.bytes(cx)), text.encoding(cx).name());
    Err(cx.argument_error(format!("replacement string is broken: {shown} as {encoding}")))
}

impl<'s> Options<'s> {
    /// Reads the keywords of a call. Those that are not known are ignored.
    pub fn new(cx: &mut Cx<'s>, options: Option<Hash<'s>>) -> Result<Self> {
        let Some(options) = options else { return Ok(Self::default()) };
        let xml = [
            (sym!("text"), flag::XML_TEXT | flag::UNDEF_HEX_CHARREF),
            (sym!("attr"), flag::XML_ATTR_CONTENT | flag::XML_ATTR_QUOTE | flag::UNDEF_HEX_CHARREF),
        ];
        let invalid = choice(cx, options, sym!("invalid"), &[(sym!("replace"), flag::INVALID_REPLACE)])?;
        let undefined = choice(cx, options, sym!("undef"), &[(sym!("replace"), flag::UNDEF_REPLACE)])?;
        let replacement = given(options.get(cx, sym!("replace"))?).map(|text| replacement(cx, text)).transpose()?;
        // A replacement with nothing said about invalid bytes is for undefined characters.
        let undefined = undefined.or(replacement.filter(|_| invalid.is_none()).map(|_| flag::UNDEF_REPLACE));
        let chosen = [invalid, undefined, choice(cx, options, sym!("xml"), &xml)?];
        let flags = chosen.into_iter().flatten().fold(newline_flags(cx, options)?, |all, flags| all | flags);
        Ok(Self { flags, replacement, fallback: given(options.get(cx, sym!("fallback"))?) })
    }
}

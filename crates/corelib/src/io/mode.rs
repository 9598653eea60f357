//! The mode and the options that a stream is opened with.

use super::codec::{Codec, Internal, Newline};
use super::option;
use crate::encoding;
use crate::numeric::CInt;
use crate::prelude::*;
use crate::support::call::given;

/// The options that are passed on to `String#encode`.
const ENCODE_OPTIONS: [Sym; 5] = [sym!("invalid"), sym!("undef"), sym!("replace"), sym!("fallback"), sym!("xml")];

/// What a mode string or flags, and the options beside them, ask for.
#[derive(Clone, Copy, Default)]
pub struct Mode<'s> {
    /// The system's `O_` flags.
    pub flags: i32,
    pub is_given: bool,
    pub is_binary: bool,
    is_text: bool,
    pub codec: Codec,
    pub names_encoding: bool,
    /// Whether a byte order mark decides the encoding.
    pub reads_mark: bool,
    pub encode_options: Option<Hash<'s>>,
}

impl<'s> Mode<'s> {
    pub fn with_flags(cx: &Cx<'_>, flags: i32) -> Self {
        Mode { flags, codec: Codec::new(cx, None, Internal::Default), ..Mode::default() }
    }

    pub fn reads(&self) -> bool {
        self.flags & libc::O_ACCMODE != libc::O_WRONLY
    }

    pub fn writes(&self) -> bool {
        self.flags & libc::O_ACCMODE != libc::O_RDONLY
    }

    /// `flags` are for when there is no mode, either as an argument or among the options.
    pub fn parse(cx: &mut Cx<'s>, mode: Option<Value<'s>>, options: Option<Hash<'s>>, flags: i32) -> Result<Self> {
        let mut parsed = Mode::with_flags(cx, flags);
        match (given(mode), option(cx, options, sym!("mode"))?) {
            (Some(_), Some(_)) => return Err(cx.argument_error("mode specified twice")),
            (Some(mode), None) | (None, Some(mode)) => parsed.take_mode(cx, mode)?,
            (None, None) => {}
        }
        if let Some(options) = options {
            if let Some(flags) = option(cx, Some(options), sym!("flags"))? {
                parsed.flags |= CInt::from_value(cx, flags)?.0;
            }
            parsed.take_kind(cx, options)?;
            parsed.take_encodings(cx, options)?;
        }
        if parsed.is_binary && !parsed.names_encoding {
            parsed.codec = Codec::BINARY;
        }
        parsed.codec.newline = if parsed.is_text { Newline::Universal } else { Newline::Unchanged };
        parsed.take_conversions(cx, options).map(|()| parsed)
    }

    fn take_mode(&mut self, cx: &mut Cx<'s>, mode: Value<'s>) -> Result<()> {
        self.is_given = true;
        if let Some(flags) = if mode.as_str().is_some() { None } else { cx.try_to_int(mode)? } {
            return CInt::from_value(cx, flags).map(|CInt(flags)| self.flags = flags);
        }
        let text = cx.to_str(mode)?.text(cx).into_owned();
        let (letters, name) = text.split_once(':').map_or((&*text, None), |(letters, name)| (letters, Some(name)));
        self.take_letters(letters.as_bytes())
            .ok_or_else(|| cx.argument_error(format!("invalid access mode {text}")))?;
        if let Some(name) = name {
            let name = cx.string(name)?;
            (self.codec, self.reads_mark) = Codec::named(cx, name.value())?;
            self.names_encoding = true;
        }
        Ok(())
    }

    fn take_letters(&mut self, letters: &[u8]) -> Option<()> {
        let (first, rest) = letters.split_first()?;
        self.flags = match first {
            b'r' => libc::O_RDONLY,
            b'w' => libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC,
            b'a' => libc::O_WRONLY | libc::O_CREAT | libc::O_APPEND,
            _ => return None,
        };
        for letter in rest {
            match letter {
                b'+' => self.flags = (self.flags & !libc::O_ACCMODE) | libc::O_RDWR,
                b'b' if !self.is_text => self.is_binary = true,
                b't' if !self.is_binary => self.is_text = true,
                b'x' if *first == b'w' => self.flags |= libc::O_EXCL,
                _ => return None,
            }
        }
        Some(())
    }

    /// Takes `textmode:` and `binmode:`.
    fn take_kind(&mut self, cx: &mut Cx<'s>, options: Hash<'s>) -> Result<()> {
        let text = option(cx, Some(options), sym!("textmode"))?.map(Value::is_truthy);
        let binary = option(cx, Some(options), sym!("binmode"))?.map(Value::is_truthy);
        let complaint = match (text, binary) {
            (Some(_), _) if self.is_text => "textmode specified twice",
            (_, Some(_)) if self.is_binary => "binmode specified twice",
            (Some(_), _) | (_, Some(_)) if self.is_text || self.is_binary => "both textmode and binmode specified",
            (Some(true), Some(true)) => "both textmode and binmode specified",
            _ => {
                self.is_text |= text == Some(true);
                self.is_binary |= binary == Some(true);
                return Ok(());
            }
        };
        Err(cx.argument_error(complaint))
    }

    fn take_encodings(&mut self, cx: &mut Cx<'s>, options: Hash<'s>) -> Result<()> {
        let both = option(cx, Some(options), sym!("encoding"))?;
        let external = option(cx, Some(options), sym!("external_encoding"))?;
        let internal = options.get(cx, sym!("internal_encoding"))?;
        if both.or(external).or(internal).is_none() {
            return Ok(());
        }
        if std::mem::replace(&mut self.names_encoding, true) {
            return Err(cx.argument_error("encoding specified twice"));
        }
        match both {
            Some(both) if external.or(internal).is_none() => {
                (self.codec, self.reads_mark) = Codec::named(cx, both)?;
                return Ok(());
            }
            Some(both) => {
                let (name, side) = (cx.to_s(both)?, if external.is_some() { "external" } else { "internal" });
                let message = format!("Ignoring encoding parameter '{}': {side}_encoding is used", name.text(cx));
                cx.warn(message)?;
            }
            None => {}
        }
        let external = external.map(|external| encoding::from_value(cx, external)).transpose()?;
        let internal = internal.map_or(Ok(Internal::Default), |internal| Internal::from_value(cx, internal))?;
        self.codec = Codec::new(cx, external, internal);
        Ok(())
    }

    /// Takes the options about newlines, and those for `String#encode`.
    pub fn take_conversions(&mut self, cx: &mut Cx<'s>, options: Option<Hash<'s>>) -> Result<()> {
        let Some(options) = options else { return Ok(()) };
        let kinds = [
            (sym!("universal"), sym!("universal_newline"), Newline::Universal),
            (sym!("crlf"), sym!("crlf_newline"), Newline::Written(b"\r\n")),
            (sym!("cr"), sym!("cr_newline"), Newline::Written(b"\r")),
            (sym!("lf"), sym!("lf_newline"), Newline::Written(b"\n")),
        ];
        let named = option(cx, Some(options), sym!("newline"))?;
        if let Some(named) = named.filter(|&named| kinds.iter().all(|kind| named != kind.0.into())) {
            let detail = named.as_sym().map(|name| format!(": {}", cx.sym_text(name))).unwrap_or_default();
            return Err(cx.argument_error(format!("unexpected value for newline option{detail}")));
        }
        for (name, flag, newline) in kinds {
            if named == Some(name.into()) || options.get(cx, flag)?.is_some_and(Value::is_truthy) {
                self.codec.newline = newline;
            }
        }
        if self.is_binary && self.codec.newline != Newline::Unchanged {
            return Err(cx.argument_error("newline decorator with binary mode"));
        }
        for name in ENCODE_OPTIONS {
            if let Some(value) = option(cx, Some(options), name)? {
                let kept = self.encode_options.map_or_else(|| cx.hash(), Ok)?;
                self.encode_options.insert(kept).insert(cx, name, value)?;
            }
        }
        Ok(())
    }
}

//! A Regexp object: compiling it, choosing the program for a subject, and searching.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::engine::{Charset, NamedGroup, Program, Scratch, Search};
use super::translate::{Assertions, Translation, translate};
use super::{Groups, Pattern, metered, option, source};
use crate::encoding;
use crate::prelude::*;
use crate::string::text;

/// How many compiled sources are remembered, so that an interpolated literal in a loop is compiled once.
const CACHE_SIZE: usize = 128;

/// What all Regexps of one source and options share.
pub(super) struct Compiled {
    pub options: u8,
    pub encoding: Encoding,
    pub named_groups: Vec<NamedGroup>,
    program: Program,
    /// For binary subjects, if `program` reads UTF-8.
    byte_program: OnceLock<std::result::Result<Program, String>>,
}

impl Compiled {
    fn new(source: &[u8], source_encoding: Encoding, options: u8) -> std::result::Result<Self, String> {
        let is_raw = options & option::NOENCODING != 0;
        if source_encoding.chars(source).any(|character| source_encoding.valid_width(character).is_none()) {
            return Err("invalid multibyte character".into());
        }
        if is_raw && source_encoding != Encoding::BINARY && !source.is_ascii() {
            return Err("/.../n has a non escaped non ASCII character in non ASCII-8BIT script".into());
        }
        let written_in = if is_raw { Encoding::BINARY } else { source_encoding };
        let charset = if written_in == Encoding::UTF_8 { Charset::Utf8 } else { Charset::Bytes };
        let translation = translate(source, options, charset, Assertions::Bare)?;
        let fixed = fixed_encoding(&translation, written_in, options)?;
        let program =
            build(source, options, if fixed == Some(Encoding::BINARY) { Charset::Bytes } else { Charset::Utf8 })?;
        Ok(Self {
            options: if fixed.is_some() { options | option::FIXEDENCODING } else { options },
            encoding: fixed.unwrap_or(Encoding::US_ASCII),
            named_groups: program.named_groups(),
            program,
            byte_program: OnceLock::new(),
        })
    }

    pub fn is_fixed(&self) -> bool {
        self.options & option::FIXEDENCODING != 0
    }
}

/// Ruby lets a quantifier follow an assertion, as in `(?:^|,)*`. The engine does so only if it is wrapped.
fn build(source: &[u8], options: u8, charset: Charset) -> std::result::Result<Program, String> {
    let attempt =
        |assertions| Program::new(&translate(source, options, charset, assertions)?.pattern, options, charset);
    attempt(Assertions::Bare).or_else(|problem: String| attempt(Assertions::Wrapped).map_err(|_| problem))
}

/// The one encoding whose text a pattern can match, unless it is plain ASCII and can match any.
fn fixed_encoding(
    translation: &Translation,
    written_in: Encoding,
    options: u8,
) -> std::result::Result<Option<Encoding>, &'static str> {
    let is_fixed = options & option::FIXEDENCODING != 0 || translation.has_high_bytes;
    match written_in {
        Encoding::UTF_8 => Ok((is_fixed || translation.has_unicode || translation.has_property).then_some(written_in)),
        _ if is_fixed && translation.has_unicode => Err("UTF-8 character in non UTF-8 regexp"),
        _ if translation.has_unicode => Ok(Some(Encoding::UTF_8)),
        _ if translation.has_high_bytes => Ok(Some(Encoding::BINARY)),
        _ => Ok(is_fixed.then_some(written_in)),
    }
}

/// The state of regular expressions in one VM.
#[derive(Default)]
pub(super) struct Shared {
    pub timeout: Option<Duration>,
    scratch: Scratch,
    cache: HashMap<(Vec<u8>, Encoding, u8), Arc<Compiled>>,
}

#[derive(Clone)]
pub(super) struct Payload {
    pub compiled: Arc<Compiled>,
    pub timeout: Option<Duration>,
}

fn compile(cx: &Cx<'_>, source: Str<'_>, options: u8) -> Result<Arc<Compiled>> {
    let (bytes, encoding) = (source.bytes(cx), source.encoding(cx));
    let key = (bytes.to_vec(), encoding, options);
    if let Some(compiled) = cx.state::<Shared>().cache.get(&key) {
        return Ok(compiled.clone());
    }
    let compiled = Compiled::new(bytes, encoding, options).map(Arc::new);
    let compiled = compiled.map_err(|problem| invalid(cx, source, options, &problem))?;
    let cache = &mut cx.state::<Shared>().cache;
    if cache.len() == CACHE_SIZE {
        cache.clear();
    }
    cache.insert(key, compiled.clone());
    Ok(compiled)
}

fn invalid(cx: &Cx<'_>, source: Str<'_>, options: u8, problem: &str) -> Error {
    let literal = source::literal(source.encoding(cx), source.bytes(cx), options);
    cx.error(class::REGEXP_ERROR, format!("{problem}: {}", String::from_utf8_lossy(&literal)))
}

/// A Regexp: a record whose one field is its frozen source.
#[derive(Clone, Copy)]
pub struct Regexp<'s>(Record<'s>);

impl<'s> FromValue<'s> for Regexp<'s> {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Self::of(cx, value).ok_or_else(|| cx.conversion_error(value, "Regexp"))
    }
}

impl<'s> Regexp<'s> {
    #[inline]
    pub fn of(cx: &Cx<'_>, value: Value<'s>) -> Option<Self> {
        let record = value.as_record()?;
        (record.payload::<Payload>(cx).is_some() || cx.is_a(value, class::REGEXP)).then_some(Self(record))
    }

    pub fn new(cx: &mut Cx<'s>, source: Str<'_>, options: u8) -> Result<Self> {
        let record = cx.allocate(cx.module(class::REGEXP))?;
        let regexp = Self::from_value(cx, record)?;
        regexp.initialize(cx, source, options, None)?;
        Ok(regexp)
    }

    pub(super) fn initialize(
        self,
        cx: &mut Cx<'_>,
        source: Str<'_>,
        options: u8,
        timeout: Option<Duration>,
    ) -> Result<()> {
        cx.check_frozen(self.0)?;
        if self.is_initialized(cx) {
            return Err(cx.type_error("already initialized regexp"));
        }
        let compiled = compile(cx, source, options)?;
        let source = cx.string_in(compiled.encoding, source.bytes(cx))?;
        cx.freeze(source);
        self.0.set_field(cx, 0, source)?;
        self.0.set_payload(cx, Payload { compiled, timeout })
    }

    pub fn value(self) -> Value<'s> {
        self.0.value()
    }

    pub fn encoding(self, cx: &Cx<'_>) -> Encoding {
        self.0.payload::<Payload>(cx).map_or(Encoding::BINARY, |payload| payload.compiled.encoding)
    }

    pub(super) fn is_initialized(self, cx: &Cx<'_>) -> bool {
        self.0.payload::<Payload>(cx).is_some()
    }

    #[inline]
    pub(super) fn payload<'c>(self, cx: &'c Cx<'_>) -> Result<&'c Payload> {
        self.0.payload(cx).ok_or_else(|| cx.type_error("uninitialized Regexp"))
    }

    #[inline]
    pub(super) fn compiled<'c>(self, cx: &'c Cx<'_>) -> Result<&'c Compiled> {
        Ok(&self.payload(cx)?.compiled)
    }

    pub(super) fn source<'t>(self, cx: &Cx<'t>) -> Result<Str<'t>> {
        self.0.field(cx, 0).as_str().ok_or_else(|| cx.type_error("uninitialized Regexp"))
    }

    /// The program that can read `subject`.
    #[inline]
    fn program<'c>(self, cx: &'c Cx<'_>, compiled: &'c Compiled, subject: Str<'_>) -> Result<&'c Program> {
        if subject.is_ascii(cx) { Ok(&compiled.program) } else { self.program_beyond_ascii(cx, compiled, subject) }
    }

    fn program_beyond_ascii<'c>(self, cx: &'c Cx<'_>, compiled: &'c Compiled, subject: Str<'_>) -> Result<&'c Program> {
        text::require_valid(cx, subject)?;
        let encoding = subject.encoding(cx);
        if compiled.is_fixed() && encoding != compiled.encoding {
            let (own, other) = (encoding::label(compiled.encoding), encoding::label(encoding));
            let message = format!("incompatible encoding regexp match ({own} regexp with {other} string)");
            return Err(cx.error(class::COMPATIBILITY_ERROR, message));
        }
        if compiled.is_fixed() || encoding == Encoding::UTF_8 {
            return Ok(&compiled.program);
        }
        let (source, options) = (self.source(cx)?, compiled.options);
        let program = compiled.byte_program.get_or_init(|| build(source.bytes(cx), options, Charset::Bytes));
        program.as_ref().map_err(|problem| invalid(cx, source, options, problem))
    }

    #[inline]
    pub fn search(self, cx: &Cx<'_>, subject: Str<'_>, search: Search) -> Result<Option<Groups>> {
        self.search_tail(cx, subject, 0, search)
    }

    /// Searches as if `subject` began at the offset `origin`, from which `search` counts and the groups do not.
    pub fn search_tail(self, cx: &Cx<'_>, subject: Str<'_>, origin: usize, search: Search) -> Result<Option<Groups>> {
        let Payload { compiled, timeout } = self.payload(cx)?;
        let (program, text) = (self.program(cx, compiled, subject)?, &subject.bytes(cx)[origin..]);
        let Shared { timeout: default_timeout, scratch, .. } = &mut *cx.state::<Shared>();
        let is_found = metered::search(cx, program, text, search, timeout.or(*default_timeout), Some(scratch))?;
        Ok(if is_found { scratch.groups(origin) } else { None })
    }

    /// Searches from the offset `from`, and sets `$~`.
    pub fn search_and_publish(self, cx: &mut Cx<'_>, subject: Str<'_>, from: usize) -> Result<Option<Groups>> {
        let groups = self.search(cx, subject, Search::Forward(from))?;
        Pattern::Regexp(self).publish(cx, subject, groups.as_ref())?;
        Ok(groups)
    }

    /// Whether there is a match at or after the character `index`, which counts from the end if negative.
    pub fn is_match(self, cx: &Cx<'_>, subject: Str<'_>, index: i64) -> Result<bool> {
        let Payload { compiled, timeout } = self.payload(cx)?;
        let program = self.program(cx, compiled, subject)?;
        let from = text::from_start(index, || subject.char_len(cx)).and_then(|index| subject.byte_offset(cx, index));
        let Some(from) = from else { return Ok(false) };
        let timeout = timeout.or(cx.state::<Shared>().timeout);
        metered::search(cx, program, subject.bytes(cx), Search::Forward(from), timeout, None)
    }

    /// The number of the group that a name or an Integer stands for.
    pub fn group_number(self, cx: &mut Cx<'_>, groups: &Groups, group: Value<'_>) -> Result<i64> {
        Pattern::Regexp(self).group_number(cx, groups, group)
    }
}

/// Whether `source` compiles.
pub(super) fn is_valid(source: &[u8], encoding: Encoding, options: u8) -> bool {
    Compiled::new(source, encoding, options).is_ok()
}

//! A Regexp object: finding what it compiles to, choosing the program for a subject, and searching.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::compiled::Compiled;
use super::engine::{Program, Scratch, Search};
use super::simple::Verdict;
use super::{Groups, Pattern, metered, source, wide};
use crate::encoding;
use crate::prelude::*;
use crate::string::text;

/// How many compiled sources are remembered, so that an interpolated literal in a loop is compiled once.
const CACHE_SIZE: usize = 128;
/// About what compiling takes, for each byte of a source and for each class that spans Unicode.
const NANOSECONDS_PER_BYTE: u64 = 200;
const NANOSECONDS_PER_CLASS: u64 = 20_000;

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
    let unicode_classes =
        bytes.windows(2).filter(|pair| matches!(pair, [b'\\', b'p' | b'P'] | [b'[', b':'])).count() as u64;
    cx.charge(bytes.len() as u64 * NANOSECONDS_PER_BYTE + unicode_classes * NANOSECONDS_PER_CLASS)?;
    let compiled = Compiled::new(bytes, encoding, options, cx.stack_room()).map(Arc::new);
    let compiled = compiled.map_err(|problem| invalid(cx, source, options, &problem))?;
    let cache = &mut cx.state::<Shared>().cache;
    if cache.len() == CACHE_SIZE {
        cache.clear();
    }
    cache.insert(key, compiled.clone());
    Ok(compiled)
}

fn invalid(cx: &Cx<'_>, source: Str<'_>, options: u8, problem: &str) -> Error {
    let literal = source::literal(Encoding::UTF_8, source.encoding(cx), source.bytes(cx), options);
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
        if subject.is_ascii(cx) && compiled.encoding.is_ascii_compatible() {
            Ok(&compiled.program)
        } else {
            self.program_beyond_ascii(cx, compiled, subject)
        }
    }

    fn program_beyond_ascii<'c>(self, cx: &'c Cx<'_>, compiled: &'c Compiled, subject: Str<'_>) -> Result<&'c Program> {
        text::require_valid(cx, subject)?;
        let encoding = subject.encoding(cx);
        if (compiled.is_fixed() || !encoding.is_ascii_compatible()) && encoding != compiled.encoding {
            let (own, other) = (encoding::label(compiled.encoding), encoding::label(encoding));
            let message = format!("incompatible encoding regexp match ({own} regexp with {other} string)");
            return Err(cx.error(class::COMPATIBILITY_ERROR, message));
        }
        if compiled.is_fixed() || encoding == Encoding::UTF_8 {
            return Ok(&compiled.program);
        }
        let source = self.source(cx)?;
        compiled
            .program_for(source.bytes(cx), encoding, cx.stack_room())
            .map_err(|problem| invalid(cx, source, compiled.options, problem))
    }

    #[inline]
    pub fn search(self, cx: &Cx<'_>, subject: Str<'_>, search: Search) -> Result<Option<Groups>> {
        self.search_tail(cx, subject, 0, search)
    }

    /// Searches as if `subject` began at the offset `origin`, from which `search` counts and the groups do not.
    pub fn search_tail(self, cx: &Cx<'_>, subject: Str<'_>, origin: usize, search: Search) -> Result<Option<Groups>> {
        let Payload { compiled, timeout } = self.payload(cx)?;
        let (program, text) = (self.program(cx, compiled, subject)?, &subject.bytes(cx)[origin..]);
        if let Search::At(start) = search
            && let Some(rest) = text.get(start..).filter(|_| compiled.encoding.is_ascii_compatible())
        {
            match program.try_simply(rest) {
                Verdict::Match(len) => {
                    return cx.charge(len as u64).map(|()| Some(Groups::only(origin + start..origin + start + len)));
                }
                Verdict::Mismatch => return Ok(None),
                Verdict::AskEngine => {}
            }
        }
        let Shared { timeout: default_timeout, scratch, .. } = &mut *cx.state::<Shared>();
        let mut run = |text: &[u8], search, origin| {
            let is_found = metered::search(cx, program, text, search, timeout.or(*default_timeout), Some(scratch))?;
            Ok(if is_found { scratch.groups(origin) } else { None })
        };
        if compiled.encoding.is_ascii_compatible() {
            return run(text, search, origin);
        }
        wide::search(compiled.encoding, text, origin, search, |text, search| run(text, search, 0))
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
        if !compiled.encoding.is_ascii_compatible() {
            return Ok(self.search(cx, subject, Search::Forward(from))?.is_some());
        }
        let timeout = timeout.or(cx.state::<Shared>().timeout);
        metered::search(cx, program, subject.bytes(cx), Search::Forward(from), timeout, None)
    }

    /// The number of the group that a name or an Integer stands for.
    pub fn group_number(self, cx: &mut Cx<'_>, groups: &Groups, group: Value<'_>) -> Result<i64> {
        Pattern::Regexp(self).group_number(cx, groups, group)
    }
}

/// Whether `source` compiles.
pub(super) fn is_valid(cx: &Cx<'_>, source: &[u8], encoding: Encoding, options: u8) -> bool {
    Compiled::new(source, encoding, options, cx.stack_room()).is_ok()
}

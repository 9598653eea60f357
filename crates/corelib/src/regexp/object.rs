//! A Regexp object, and finding what it compiles to.

use std::sync::Arc;
use std::time::Duration;

use inlay_regexp::Matcher;

use super::cache::Cache;
use super::compiled::{Compiled, Failure};
use super::{Groups, Pattern, source};
use crate::prelude::*;

/// The state of regular expressions in one VM.
#[derive(Default)]
pub(super) struct Shared {
    pub timeout: Option<Duration>,
    /// The memory that short searches reuse.
    pub matcher: Matcher,
    cache: Cache,
}

#[derive(Clone)]
pub(super) struct Payload {
    pub compiled: Arc<Compiled>,
    pub timeout: Option<Duration>,
}

pub fn allow_in_images(cx: &Cx<'_>) {
    cx.allow_in_images(
        |payload: &Payload| Some(Payload { compiled: Arc::new(payload.compiled.copy()), ..*payload }),
        None,
    );
}

/// Gives the copy of an image the `Regexp.timeout` of its original.
pub fn carry(from: &Cx<'_>, to: &Cx<'_>) {
    to.state::<Shared>().timeout = from.state::<Shared>().timeout;
}

fn compile(cx: &Cx<'_>, source: Str<'_>, options: u8, refusal: ClassId) -> Result<Arc<Compiled>> {
    let (bytes, encoding) = (source.bytes(cx), source.encoding(cx));
    if let Some(compiled) = cx.state::<Shared>().cache.get(bytes, encoding, options) {
        return Ok(compiled);
    }
    let compiled =
        Compiled::new(cx, bytes, encoding, options).map_err(|failure| raise(cx, refusal, source, options, failure))?;
    let compiled = Arc::new(compiled);
    cx.state::<Shared>().cache.insert(bytes, encoding, options, &compiled);
    Ok(compiled)
}

pub(super) fn raise(cx: &Cx<'_>, class: ClassId, source: Str<'_>, options: u8, failure: Failure) -> Error {
    let problem = match failure {
        Failure::Invalid(problem) => problem,
        Failure::Stopped(error) => return error,
    };
    match source::literal(cx, Encoding::UTF_8, source.encoding(cx), source.bytes(cx), options) {
        Ok(literal) => cx.error(class, format!("{problem}: {}", String::from_utf8_lossy(&literal))),
        Err(error) => error,
    }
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
        Self::new_or_raise(cx, source, options, class::REGEXP_ERROR)
    }

    /// As `new`, with the class of the error for a source that is refused.
    pub(super) fn new_or_raise(cx: &mut Cx<'s>, source: Str<'_>, options: u8, refusal: ClassId) -> Result<Self> {
        let compiled = compile(cx, source, options, refusal)?;
        let record = cx.allocate(cx.module(class::REGEXP))?;
        let regexp = Self::from_value(cx, record)?;
        regexp.fill(cx, source, Payload { compiled, timeout: None })?;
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
        let compiled = compile(cx, source, options, class::REGEXP_ERROR)?;
        self.fill(cx, source, Payload { compiled, timeout })
    }

    fn fill(self, cx: &mut Cx<'_>, source: Str<'_>, payload: Payload) -> Result<()> {
        let source = cx.string_in(payload.compiled.encoding, source.bytes(cx))?;
        cx.freeze(source);
        self.0.set_field(cx, 0, source)?;
        self.0.set_payload(cx, payload)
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

    /// The number of the group that a name or an Integer stands for.
    pub fn group_number(self, cx: &mut Cx<'_>, groups: &Groups, group: Value<'_>) -> Result<i64> {
        Pattern::Regexp(self).group_number(cx, groups, group)
    }
}

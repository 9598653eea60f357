//! Searching with a Regexp: choosing the program for a subject, and running it within the limits.
//!
//! Nearly every search ends in its first slice, and reads no clock. One that pauses goes on a slice at a time, and in
//! between it is charged, may time out, and lets threads and traps run.

use std::sync::Arc;
use std::time::Instant;

use inlay_regexp::{Matcher, Progress, Search};

use super::compiled::{Code, Compiled, Failure};
use super::object::{Shared, raise};
use super::{Groups, Pattern, Regexp, option, wide};
use crate::encoding;
use crate::prelude::*;
use crate::string::text;

/// A search that has outlasted its first slice. It owns its matcher, since other threads may search meanwhile.
struct Paused {
    code: Arc<Code>,
    matcher: Matcher,
}

/// How a search stands after its first slice.
enum Begun {
    Ended(Option<Groups>),
    Paused(Box<Paused>),
}

impl<'s> Regexp<'s> {
    #[inline]
    pub fn search(self, cx: &mut Cx<'_>, subject: Str<'_>, search: Search) -> Result<Option<Groups>> {
        self.search_tail(cx, subject, 0, search)
    }

    /// Searches as if `subject` began at the offset `origin`, from which `search` counts and the groups do not.
    pub fn search_tail(
        self,
        cx: &mut Cx<'_>,
        subject: Str<'_>,
        origin: usize,
        search: Search,
    ) -> Result<Option<Groups>> {
        let compiled = self.compiled(cx)?;
        let code = if subject.is_ascii(cx) && compiled.encoding.is_ascii_compatible() {
            &compiled.code
        } else {
            self.check_subject(cx, compiled, subject)?;
            match subject.encoding(cx) {
                Encoding::UTF_8 if compiled.is_fixed() => &compiled.code,
                Encoding::UTF_8 if compiled.options & option::NOENCODING == 0 => {
                    compiled.code_for_utf8(cx).map_err(|failure| self.raise(cx, failure))?
                }
                Encoding::BINARY => &compiled.code,
                _ => return self.search_rare_encoding(cx, subject, origin, search),
            }
        };
        match begin(cx, code, subject, origin, search)? {
            Begun::Ended(found) => Ok(found),
            Begun::Paused(paused) => self.finish(cx, paused, subject, origin),
        }
    }

    /// Refuses a subject beyond ASCII that the pattern cannot read.
    #[inline]
    fn check_subject(self, cx: &Cx<'_>, compiled: &Compiled, subject: Str<'_>) -> Result<()> {
        text::require_valid(cx, subject)?;
        let encoding = subject.encoding(cx);
        if encoding == compiled.encoding || (!compiled.is_fixed() && encoding.is_ascii_compatible()) {
            return Ok(());
        }
        let (own, other) = (encoding::label(compiled.encoding), encoding::label(encoding));
        let message = format!("incompatible encoding regexp match ({own} regexp with {other} string)");
        Err(cx.error(class::COMPATIBILITY_ERROR, message))
    }

    #[cold]
    fn raise(self, cx: &Cx<'_>, failure: Failure) -> Error {
        match (self.source(cx), self.compiled(cx)) {
            (Ok(source), Ok(compiled)) => raise(cx, class::REGEXP_ERROR, source, compiled.options, failure),
            (Err(error), _) | (_, Err(error)) => error,
        }
    }

    #[inline(never)]
    fn search_rare_encoding(
        self,
        cx: &mut Cx<'_>,
        subject: Str<'_>,
        origin: usize,
        search: Search,
    ) -> Result<Option<Groups>> {
        let (compiled, encoding) = (self.compiled(cx)?, subject.encoding(cx));
        let is_historical = !compiled.is_fixed() && compiled.options & option::NOENCODING != 0;
        let code = if compiled.is_fixed() { Ok(compiled.code.clone()) } else { compiled.code_for(cx, encoding) };
        let code = code.map_err(|failure| self.raise(cx, failure))?;
        let run = |cx: &mut Cx<'_>, subject: Str<'_>, origin, search| match begin(cx, &code, subject, origin, search)? {
            Begun::Ended(found) => Ok(found),
            Begun::Paused(paused) => self.finish(cx, paused, subject, origin),
        };
        if is_historical {
            cx.warn(format!("historical binary regexp match /.../n against {} string", encoding.name()))?;
        }
        if encoding.is_ascii_compatible() {
            return run(cx, subject, origin, search);
        }
        wide::search(cx, subject, origin, search, |cx, copy, search| run(cx, copy, 0, search))
    }

    /// Another thread may change the subject between two slices. The search keeps to the length that it had.
    #[cold]
    #[inline(never)]
    fn finish(self, cx: &mut Cx<'_>, paused: Box<Paused>, subject: Str<'_>, origin: usize) -> Result<Option<Groups>> {
        let Paused { code, mut matcher } = *paused;
        let timeout = self.payload(cx)?.timeout.or(cx.state::<Shared>().timeout);
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let (span, mut claim) = (origin..subject.len(cx), Claim::default());
        loop {
            claim.resize(cx, matcher.memory())?;
            cx.poll()?;
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(cx.error(class::REGEXP_TIMEOUT_ERROR, "regexp match timeout"));
            }
            let text = subject.bytes(cx).get(span.clone()).ok_or_else(|| cx.runtime_error("string modified"))?;
            let progress = matcher.resume(&code.program, text);
            cx.work(matcher.work())?;
            match progress {
                Progress::Found => return Ok(Some(Groups::found_by(&matcher, &code.program, origin))),
                Progress::NotFound => return Ok(None),
                Progress::Paused => {}
            }
        }
    }

    /// Searches from the offset `from`, and sets `$~`.
    pub fn search_and_publish(self, cx: &mut Cx<'_>, subject: Str<'_>, from: usize) -> Result<Option<Groups>> {
        let groups = self.search(cx, subject, Search::Forward(from))?;
        Pattern::Regexp(self).publish(cx, subject, groups.as_ref())?;
        Ok(groups)
    }

    /// What `=~` gives: the index of the character at which the pattern first matches. It sets `$~`.
    #[inline]
    pub fn first_index(self, cx: &mut Cx<'_>, subject: Str<'_>) -> Result<Option<usize>> {
        Ok(self.search_and_publish(cx, subject, 0)?.map(|groups| subject.char_index(cx, groups.attempt())))
    }

    /// Whether there is a match at or after the character `index`, which counts from the end if negative.
    pub fn is_match(self, cx: &mut Cx<'_>, subject: Str<'_>, index: i64) -> Result<bool> {
        let from = text::from_start(index, || subject.char_len(cx)).and_then(|index| subject.byte_offset(cx, index));
        Ok(self.search(cx, subject, Search::Forward(from.unwrap_or(usize::MAX)))?.is_some())
    }
}

#[inline(always)]
fn begin(cx: &Cx<'_>, code: &Arc<Code>, subject: Str<'_>, origin: usize, search: Search) -> Result<Begun> {
    let (program, text) = (&code.program, subject.peek(cx).get(origin..).unwrap_or_default());
    // Most of a lexer's attempts fail at the first byte.
    if let Search::At(at) = search
        && !program.may_start_at(text, at)
    {
        return Ok(Begun::Ended(None));
    }
    let mut shared = cx.state::<Shared>();
    let progress = shared.matcher.start(program, text, search);
    let work = shared.matcher.work();
    let begun = match progress {
        Progress::Found => Begun::Ended(Some(Groups::found_by(&shared.matcher, program, origin))),
        Progress::NotFound => Begun::Ended(None),
        Progress::Paused => {
            Begun::Paused(Box::new(Paused { code: code.clone(), matcher: std::mem::take(&mut shared.matcher) }))
        }
    };
    drop(shared);
    cx.work(work)?;
    Ok(begun)
}

//! What stands behind one call into SQLite: the limits, and the Ruby that answers its questions.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use inlay_corelib::library::prelude::*;
use inlay_os::sqlite::{Connection, Datum, Host, Question};

/// SQLite bounds the depth of its recursion, but does not check the stack.
const STACK_BYTES: usize = 4 << 20;

/// A connection, with what the VM keeps for it.
pub struct Link {
    pub connection: Connection,
    claim: Mutex<Claim>,
    /// How long one step may take.
    pub timeout: Mutex<Option<Duration>>,
}

struct Call<'c, 's> {
    cx: &'c mut Cx<'s>,
    link: &'c Link,
    /// The object whose `__answer` is called.
    listener: Value<'s>,
    /// The aggregates that are under way. None outlasts a step.
    groups: Option<Hash<'s>>,
    deadline: Option<Instant>,
    /// Once there is one, no more Ruby runs.
    error: Option<Error>,
}

impl Link {
    pub fn new(connection: Connection) -> Link {
        Link { connection, claim: Mutex::default(), timeout: Mutex::default() }
    }

    fn charge(&self, cx: &Cx<'_>, bytes: usize) -> Result<()> {
        // This may collect, and so must not hold the lock of a claim that is dropped meanwhile.
        let mut claim = std::mem::take(&mut *self.claim.lock().unwrap_or_else(PoisonError::into_inner));
        let outcome = claim.resize(cx, bytes);
        *self.claim.lock().unwrap_or_else(PoisonError::into_inner) = claim;
        outcome
    }

    /// Counts what the connection holds toward the memory limit, and stops the script if it has been refused more.
    pub fn settle(&self, cx: &Cx<'_>) -> Result<()> {
        let past_the_limit = || cx.limits().memory.map_or(0, |limit| limit.saturating_add(1));
        self.charge(cx, self.connection.bytes().unwrap_or_else(past_the_limit))
    }

    /// Runs `body`, which calls SQLite. What Ruby raises meanwhile takes the place of its result.
    pub fn call<'s, R>(
        &self,
        cx: &mut Cx<'s>,
        listener: Value<'s>,
        body: impl FnOnce(&mut dyn Host) -> R,
    ) -> Result<R> {
        let timeout = *self.timeout.lock().unwrap_or_else(PoisonError::into_inner);
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let result = cx.in_foreign_code(STACK_BYTES, |cx| {
            let mut call = Call { cx, link: self, listener, groups: None, deadline, error: None };
            let result = body(&mut call);
            call.error.map_or(Ok(result), Err)
        })??;
        self.settle(cx)?;
        cx.check_time().map(|()| result)
    }
}

impl<'s> Call<'_, 's> {
    fn attempt<R>(&mut self, action: impl FnOnce(&mut Self) -> Result<R>) -> Option<R> {
        if self.error.is_some() {
            return None;
        }
        action(self).map_err(|error| self.error = Some(error)).ok()
    }

    /// Calls `listener.__answer(kind, number, groups, group, *arguments)`.
    fn ask_ruby(&mut self, question: Question, arguments: &[Datum<'_>]) -> Result<Datum<'static>> {
        let (kind, number, group) = match question {
            Question::Function(function) => ("function", function, 0),
            Question::Step { function, group } => ("step", function, group),
            Question::Finish { function, group } => ("finish", function, group),
            Question::Collate(collation) => ("collate", collation, 0),
            Question::Authorize => ("authorize", 0, 0),
            Question::Trace => ("trace", 0, 0),
        };
        if group > 0 && self.groups.is_none() {
            self.groups = Some(self.cx.hash()?);
        }
        let (listener, groups) = (self.listener, self.groups.map_or(Value::NIL, Hash::value));
        self.cx.scope(|cx| {
            let mut values = vec![cx.intern(kind.as_bytes())?.into(), cx.value(number)?, groups, cx.value(group)?];
            for argument in arguments {
                values.push(value_of(cx, argument)?);
            }
            let answer = cx.call(listener, sym!(cx, "__answer"), &values)?;
            Ok(match datum_of(cx, answer) {
                Datum::Text(text) => Datum::Text(text.into_owned().into()),
                Datum::Blob(bytes) => Datum::Blob(bytes.into_owned().into()),
                Datum::Integer(number) => Datum::Integer(number),
                Datum::Float(number) => Datum::Float(number),
                Datum::Null => Datum::Null,
            })
        })
    }
}

impl Host for Call<'_, '_> {
    fn progress(&mut self, nanoseconds: usize, bytes: usize) -> bool {
        let is_within_limits = self.attempt(|call| {
            call.cx.work(nanoseconds)?;
            call.cx.check_time()?;
            call.link.charge(call.cx, bytes)
        });
        is_within_limits.is_some() && self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    fn answer(&mut self, question: Question, arguments: &[Datum<'_>]) -> Option<Datum<'static>> {
        self.attempt(|call| call.ask_ruby(question, arguments))
    }
}

pub fn value_of<'s>(cx: &Cx<'s>, datum: &Datum<'_>) -> Result<Value<'s>> {
    match datum {
        Datum::Null => Ok(Value::NIL),
        Datum::Integer(number) => cx.integer(*number),
        Datum::Float(number) => cx.float(*number),
        Datum::Text(text) => cx.string(text).map(Str::value),
        Datum::Blob(bytes) => cx.string_in(Encoding::BINARY, bytes).map(Str::value),
    }
}

/// The Ruby half has made `value` an Integer of 64 bits, a Float, a binary String, one in UTF-8, or `nil`.
pub fn datum_of<'c>(cx: &'c Cx<'_>, value: Value<'c>) -> Datum<'c> {
    let integer = value.as_int().or_else(|| value.as_big().and_then(|big| i64::try_from(big).ok()));
    match (value.as_str(), integer, value.as_float()) {
        (Some(text), ..) if text.encoding(cx) == Encoding::BINARY => Datum::Blob(text.bytes(cx).into()),
        (Some(text), ..) => Datum::Text(text.bytes(cx).into()),
        (_, Some(number), _) => Datum::Integer(number),
        (.., Some(number)) => Datum::Float(number),
        _ => Datum::Null,
    }
}

//! Errors, on their way from Ruby to the host and from the host to Ruby.

use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;

use inlay_corelib::{class, host};
use inlay_vm::bytecode::SyntaxError;
use inlay_vm::{Cx, Halt, Location, Value as Pinned};

use crate::Value;

pub(crate) type HostError = Box<dyn StdError + Send + Sync>;
type SharedError = Arc<dyn StdError + Send + Sync>;

/// The hidden variable in which an exception carries the host's own error.
const HOST_ERROR: &[u8] = b"%host_error";

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An exception that nothing rescued, and that has no kind of its own. A failed conversion is one.
    Exception,
    /// Source that does not compile.
    Syntax,
    /// A host function's own error, which [`Error::downcast_ref`] gives back.
    Host,
    /// The script called `exit`, `exit!` or `abort`.
    Exit,
    /// Calls nested too deeply, and nothing rescued the `SystemStackError`.
    StackOverflow,
    /// The fuel ran out.
    Fuel,
    /// The time ran out, or would have during one long operation.
    Timeout,
    /// The memory limit was reached.
    Memory,
    /// An [`InterruptHandle`](crate::InterruptHandle) stopped the script.
    Interrupted,
    /// Seen only in a host function: a `break`, `return`, `throw` or panic is passing, and goes on when it returns.
    Unwinding,
    /// A [`Builder`](crate::Builder) was given a setting that cannot be used.
    Setting,
}

/// Why a call into Ruby failed. A host function that returns one raises it.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    class_name: String,
    message: String,
    place: Option<(String, i32)>,
    backtrace: Vec<String>,
    exception: Option<Value>,
    host_error: Option<SharedError>,
    exit_status: Option<i32>,
}

impl Error {
    /// An error for a host function to return, which raises the exception class of that name, such as `KeyError` or
    /// `Shop::SoldOut`.
    pub fn new(class_name: impl Into<String>, message: impl Into<String>) -> Error {
        Error(Box::new(Details {
            kind: ErrorKind::Exception,
            class_name: class_name.into(),
            message: message.into(),
            place: None,
            backtrace: Vec::new(),
            exception: None,
            host_error: None,
            exit_status: None,
        }))
    }

    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The name of the exception's class, such as `ArgumentError`. What is no exception, such as a limit, has none.
    pub fn class_name(&self) -> &str {
        &self.0.class_name
    }

    /// The exception's message.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file of the script where it happened, if it happened in one.
    pub fn file(&self) -> Option<&str> {
        self.0.place.as_ref().map(|(file, _)| file.as_str())
    }

    /// The line in that file.
    pub fn line(&self) -> Option<u32> {
        self.0.place.as_ref().and_then(|&(_, line)| line.try_into().ok())
    }

    /// Where it happened, innermost first, with each line as Ruby words it.
    pub fn backtrace(&self) -> &[String] {
        &self.0.backtrace
    }

    /// The exception itself, if Ruby raised one.
    pub fn exception(&self) -> Option<&Value> {
        self.0.exception.as_ref()
    }

    /// The status that the script gave to `exit`.
    pub fn exit_status(&self) -> Option<i32> {
        self.0.exit_status
    }

    /// The error that a host function returned, if this is one and it is an `E`.
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.0.host_error.as_ref()?.downcast_ref()
    }

    fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Error {
        let mut error = Error::new("", message);
        error.0.kind = kind;
        error
    }

    pub(crate) fn from_setting(problem: impl fmt::Display) -> Error {
        Error::of_kind(ErrorKind::Setting, problem.to_string())
    }

    pub(crate) fn from_jump() -> Error {
        Error::of_kind(ErrorKind::Unwinding, "a jump is leaving the host function")
    }

    pub(crate) fn from_syntax(file: &str, syntax: SyntaxError) -> Error {
        let mut error = Error::new("SyntaxError", syntax.message);
        error.0.kind = ErrorKind::Syntax;
        error.0.place = Some((file.to_owned(), syntax.line));
        error
    }

    pub(crate) fn from_halt(cx: &Cx<'_>, reason: Halt) -> Error {
        let kind = match reason {
            Halt::Fuel => ErrorKind::Fuel,
            Halt::Timeout => ErrorKind::Timeout,
            Halt::Memory => ErrorKind::Memory,
            Halt::Interrupted => ErrorKind::Interrupted,
            Halt::Panicked | Halt::Abandoned => ErrorKind::Unwinding,
        };
        let (mut error, locations) = (Error::of_kind(kind, host::describe_halt(reason)), cx.halted_at());
        error.0.backtrace = locations.iter().map(Location::to_string).collect();
        error.0.place = innermost(locations);
        error
    }

    /// What the exception's own methods fail to tell is left empty.
    pub(crate) fn from_exception(cx: &mut Cx<'_>, exception: Pinned<'_>) -> Error {
        let message = or_default(cx, |cx| {
            let message = cx.intern(b"message").and_then(|name| cx.call(exception, name, &[]))?;
            Ok(cx.to_s(message)?.text(cx).into_owned())
        });
        let mut error = Error::new(cx.class_name(exception), message);
        let details = &mut *error.0;
        details.backtrace = or_default(cx, |cx| host::backtrace_lines(cx, exception));
        details.place = cx.exception_backtrace(exception).and_then(innermost);
        details.exception = Some(Value::new(cx, exception));
        details.host_error =
            hidden(cx, exception, HOST_ERROR).and_then(|carrier| carrier.as_record()?.payload(cx).cloned());
        if details.host_error.is_some() {
            details.kind = ErrorKind::Host;
        } else if cx.is_a(exception, class::SYSTEM_STACK_ERROR) {
            details.kind = ErrorKind::StackOverflow;
        } else if cx.is_a(exception, class::SYSTEM_EXIT) {
            details.kind = ErrorKind::Exit;
            details.exit_status = hidden(cx, exception, b"%status").and_then(|status| status.as_int()?.try_into().ok());
        } else if cx.is_a(exception, class::SYNTAX_ERROR) {
            details.kind = ErrorKind::Syntax;
            details.place = syntax_place(cx, exception, &details.message).or(details.place.take());
        }
        error
    }
}

fn innermost(locations: Vec<Location>) -> Option<(String, i32)> {
    locations.into_iter().next().map(|location| (location.path, location.line))
}

fn or_default<'s, T: Default>(cx: &mut Cx<'s>, body: impl FnOnce(&mut Cx<'s>) -> inlay_vm::Result<T>) -> T {
    body(cx).map_err(|error| cx.take_unwound(error)).unwrap_or_default()
}

fn hidden<'s>(cx: &Cx<'s>, exception: Pinned<'_>, name: &[u8]) -> Option<Pinned<'s>> {
    cx.try_ivar(exception, cx.intern(name).ok()?)
}

/// A SyntaxError's message starts with its file and line.
fn syntax_place(cx: &Cx<'_>, exception: Pinned<'_>, message: &str) -> Option<(String, i32)> {
    let file = hidden(cx, exception, b"%path")?.as_str()?.text(cx).into_owned();
    let line = message.strip_prefix(&file)?.split(':').nth(1)?.parse().ok()?;
    Some((file, line))
}

/// Raises what a host function returned.
pub(crate) fn raise(cx: &mut Cx<'_>, error: HostError) -> inlay_vm::Error {
    let ours = error.downcast_ref::<Error>().map(|error| &*error.0);
    let exception = match ours {
        Some(Details { exception: Some(exception), .. }) => exception.try_get(cx).map(Ok),
        Some(Details { class_name, message, .. }) if !class_name.is_empty() => Some(named(cx, class_name, message)),
        _ => None,
    };
    match exception {
        Some(exception) => exception.map_or_else(|error| error, |exception| cx.raise(exception)),
        None => raise_foreign(cx, error),
    }
}

fn named<'s>(cx: &mut Cx<'s>, class_name: &str, message: &str) -> inlay_vm::Result<Pinned<'s>> {
    let (const_get, new) = (cx.intern(b"const_get")?, cx.intern(b"new")?);
    let class = cx.call(cx.module(class::OBJECT), const_get, &[cx.string(class_name)?.value()])?;
    let exception = cx.call(class, new, &[cx.string(message)?.value()])?;
    if cx.is_a(exception, class::EXCEPTION) { Ok(exception) } else { Err(cx.type_error("exception object expected")) }
}

/// Raises a RuntimeError that carries `error`.
pub(crate) fn raise_foreign(cx: &Cx<'_>, error: HostError) -> inlay_vm::Error {
    let message = error.to_string();
    match (cx.intern(HOST_ERROR), cx.record(class::BASIC_OBJECT, &[], SharedError::from(error))) {
        (Ok(name), Ok(carrier)) => cx.error_with(class::RUNTIME_ERROR, message, &[(name, carrier.value())]),
        (Err(error), _) | (_, Err(error)) => error,
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.backtrace().iter().take(1).try_for_each(|place| write!(f, "{place}: "))?;
        f.write_str(self.message().trim_end())?;
        if self.class_name().is_empty() { Ok(()) } else { write!(f, " ({})", self.class_name()) }
    }
}

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        // The host error's own words are this error's message already.
        self.0.host_error.as_ref()?.source()
    }
}

//! Errors, on their way from Ruby to the host and from the host to Ruby.

use std::error::Error as StdError;
use std::fmt;
use std::sync::Arc;

use inlay_corelib::{class, host};
use inlay_vm::bytecode::{self, SyntaxError};
use inlay_vm::{Cx, Halt, Location, Value as Pinned};

use crate::names::{self, Known};
use crate::{Frame, Value, diagnostic, script};

pub(crate) type HostError = Box<dyn StdError + Send + Sync>;
pub(crate) type SharedError = Arc<dyn StdError + Send + Sync>;

/// The hidden variable in which an exception carries the host's own error.
const HOST_ERROR: &[u8] = b"%host_error";

/// How many causes an error has at most.
const MOST_CAUSES: usize = 16;
/// What the search for a misspelt name may take. The script is not charged for it.
const SUGGESTION_FUEL: u64 = 1_000_000;

/// Why a host function last stopped the script.
#[derive(Default)]
struct StopReason(Option<SharedError>);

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
    /// A host function called [`Context::stop`](crate::Context::stop).
    Stopped,
    /// The VM holds something that an [`Image`](crate::Image) cannot.
    Image,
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
    frames: Vec<Frame>,
    /// The text of the file, and how to find the column in it.
    source: Option<(Arc<str>, Spot)>,
    cause: Option<Error>,
    suggestions: Vec<String>,
}

#[derive(Clone, Copy, Debug)]
enum Spot {
    /// The node with this mark, if the instruction has one.
    Node(Option<u8>),
    FirstSyntaxError,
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
            frames: Vec::new(),
            source: None,
            cause: None,
            suggestions: Vec::new(),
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

    /// The character of that line where it happened, from one: for a call, where its name starts.
    ///
    /// This parses the script again. There is none without a [`source_line`](Self::source_line), nor in the rare case
    /// that several places could be meant.
    pub fn column(&self) -> Option<u32> {
        let (source, spot) = self.0.source.as_ref()?;
        let line = diagnostic::line_span(source, self.line()?)?;
        let offset = match *spot {
            Spot::Node(mark) => bytecode::locate(source.as_bytes(), line.clone(), mark?)?,
            Spot::FirstSyntaxError => script::compile("", source).err()?.problems.first()?.0.start,
        };
        let before = source.get(line.start..offset.clamp(line.start, line.end))?;
        (before.chars().count() + 1).try_into().ok()
    }

    /// The text of that line, if the host gave the script: as a [`Script`](crate::Script), to `eval`, or by its loader.
    pub fn source_line(&self) -> Option<&str> {
        let (source, _) = self.0.source.as_ref()?;
        Some(&source[diagnostic::line_span(source, self.line()?)?])
    }

    /// The calls that were under way, innermost first.
    pub fn frames(&self) -> &[Frame] {
        &self.0.frames
    }

    /// The exception that was being handled when this one was raised.
    pub fn cause(&self) -> Option<&Error> {
        self.0.cause.as_ref()
    }

    /// Ruby's "Did you mean?": the names or keys that are close to one that is missing. Only an outer call finds them.
    pub fn suggestions(&self) -> &[String] {
        &self.0.suggestions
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

    pub(crate) fn of_kind(kind: ErrorKind, message: impl Into<String>) -> Error {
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

    /// Notes that an error of compiling, if this is one, is about `source`.
    pub(crate) fn in_source(mut self, source: &str) -> Error {
        if self.kind() == ErrorKind::Syntax {
            self.0.source = Some((source.into(), Spot::FirstSyntaxError));
        }
        self
    }

    pub(crate) fn from_halt(cx: &Cx<'_>, reason: Halt) -> Error {
        let kind = match reason {
            Halt::Fuel => ErrorKind::Fuel,
            Halt::Timeout => ErrorKind::Timeout,
            Halt::Memory => ErrorKind::Memory,
            Halt::Interrupted => ErrorKind::Interrupted,
            Halt::Stopped => ErrorKind::Stopped,
            Halt::Panicked | Halt::Abandoned => ErrorKind::Unwinding,
        };
        let (mut error, locations) = (Error::of_kind(kind, host::describe_halt(reason)), cx.halted_at());
        error.0.backtrace = locations.iter().map(Location::to_string).collect();
        error.0.happened_at(cx, &locations);
        if let Some(reason) = cx.state::<StopReason>().0.clone().filter(|_| kind == ErrorKind::Stopped) {
            (error.0.message, error.0.host_error) = (reason.to_string(), Some(reason));
        }
        error
    }

    pub(crate) fn from_exception<'s>(cx: &mut Cx<'s>, exception: Pinned<'s>) -> Error {
        let mut error = Error::with_causes(cx, exception, MOST_CAUSES);
        if !cx.is_under_host() && (cx.is_a(exception, class::NAME_ERROR) || cx.is_a(exception, class::KEY_ERROR)) {
            error.0.suggestions =
                cx.unbilled(SUGGESTION_FUEL, |cx| or_default(cx, |cx| host::close_names(cx, exception)));
        }
        error
    }

    /// What the exception's own methods fail to tell is left empty.
    fn with_causes(cx: &mut Cx<'_>, exception: Pinned<'_>, most_causes: usize) -> Error {
        let message = or_default(cx, |cx| {
            let message = cx.intern(b"message").and_then(|name| cx.call(exception, name, &[]))?;
            Ok(cx.to_s(message)?.text(cx).into_owned())
        });
        let mut error = Error::new(cx.class_name(exception), message);
        let details = &mut *error.0;
        details.backtrace = or_default(cx, |cx| host::backtrace_lines(cx, exception));
        details.happened_at(cx, &cx.exception_backtrace(exception).unwrap_or_default());
        if let Some(cause) = hidden(cx, exception, b"%cause").filter(|&cause| cx.is_a(cause, class::EXCEPTION)) {
            details.cause = most_causes.checked_sub(1).map(|most| Error::with_causes(cx, cause, most));
        }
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
            if let Some(place) = syntax_place(cx, exception, &details.message) {
                (details.place, details.source) = (Some(place), None);
            }
        }
        error
    }
}

impl Details {
    fn happened_at(&mut self, cx: &Cx<'_>, locations: &[Location]) {
        self.frames = locations.iter().map(Frame::at).collect();
        if let Some(innermost) = locations.first() {
            self.place = Some((innermost.path.clone(), innermost.line));
            self.source = host::source_of(cx, innermost).map(|source| (source, Spot::Node(innermost.mark)));
        }
    }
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
        Some(Details { exception: Some(exception), .. }) => exception.try_get_pinned(cx).map(Ok),
        Some(Details { class_name, message, .. }) if !class_name.is_empty() => Some(named(cx, class_name, message)),
        _ => None,
    };
    match exception {
        Some(exception) => exception.map_or_else(|error| error, |exception| cx.raise(exception)),
        None => raise_foreign(cx, error),
    }
}

fn named<'s>(cx: &mut Cx<'s>, class_name: &str, message: &str) -> inlay_vm::Result<Pinned<'s>> {
    let (class, new) = (names::constant_at(cx, class_name)?, cx.intern(b"new")?);
    let exception = cx.call(class, new, &[cx.string(message)?.value()])?;
    if cx.is_a(exception, class::EXCEPTION) { Ok(exception) } else { Err(cx.type_error("exception object expected")) }
}

/// Stops the script for `reason`.
pub(crate) fn stop(cx: &Cx<'_>, reason: HostError) -> inlay_vm::Error {
    cx.state::<StopReason>().0 = Some(reason.into());
    cx.halt(Halt::Stopped)
}

/// Raises an exception that carries `error`: of the class that the host has given its type, or else a RuntimeError.
pub(crate) fn raise_foreign(cx: &Cx<'_>, error: HostError) -> inlay_vm::Error {
    let message = error.to_string();
    let known = cx.state::<Known>().errors.iter().rfind(|known| (known.is_one)(&*error)).map(|known| known.class);
    match (cx.intern(HOST_ERROR), cx.record(class::BASIC_OBJECT, &[], SharedError::from(error))) {
        (Ok(name), Ok(carrier)) => {
            cx.error_with(known.unwrap_or(class::RUNTIME_ERROR), message, &[(name, carrier.value())])
        }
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
        match &self.0.host_error {
            Some(error) => error.source(),
            None => Some(self.cause()?),
        }
    }
}

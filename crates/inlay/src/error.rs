//! A Ruby exception, as a Rust error.

use std::{fmt, io};

use inlay_corelib::host;
use inlay_vm::Cx;

/// An exception that no script rescued. Syntax errors and failed conversions are exceptions too.
#[derive(Clone, Debug)]
pub struct Error {
    class_name: String,
    message: String,
    backtrace: Vec<String>,
}

impl Error {
    /// The name of the exception's class, such as `ArgumentError`.
    pub fn class_name(&self) -> &str {
        &self.class_name
    }

    /// The exception's message.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where it was raised, innermost first, with each line as Ruby words it.
    pub fn backtrace(&self) -> &[String] {
        &self.backtrace
    }

    /// Takes the exception that is unwinding. What its own methods fail to tell is left empty.
    pub(crate) fn take(cx: &mut Cx<'_>, error: inlay_vm::Error) -> Error {
        let exception = host::exception_of(cx, error);
        let message =
            cx.intern(b"message").and_then(|name| cx.call(exception, name, &[])).and_then(|text| cx.to_s(text));
        let message = message.map_err(|error| cx.take_unwound(error)).ok().map(|text| text.text(cx).into_owned());
        let backtrace = host::backtrace_lines(cx, exception).map_err(|error| cx.take_unwound(error));
        Error {
            class_name: cx.class_name(exception),
            message: message.unwrap_or_default(),
            backtrace: backtrace.unwrap_or_default(),
        }
    }

    pub(crate) fn from_setting(error: impl fmt::Display) -> Error {
        Error { class_name: "ArgumentError".to_owned(), message: error.to_string(), backtrace: Vec::new() }
    }

    pub(crate) fn from_output(error: &io::Error) -> Error {
        Error { class_name: "IOError".to_owned(), message: error.to_string(), backtrace: Vec::new() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.backtrace.iter().take(1).try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "{} ({})", self.message.trim_end(), self.class_name)
    }
}

impl std::error::Error for Error {}

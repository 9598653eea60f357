//! Places in a script, as its author would be shown them. Lines and columns count from one, and columns characters.

use std::ops::Range;

use inlay_vm::Location;
use inlay_vm::bytecode;

/// One syntax error or warning. See [`Script::check`](crate::Script::check).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it keeps the script from compiling. If not, it is a warning.
    pub is_error: bool,
    /// What is wrong, in one line.
    pub message: String,
    /// The bytes of the source that it is about, which can be sliced with it.
    pub span: Range<usize>,
    /// The line where they start, from one.
    pub line: u32,
    /// The character of that line where they start, from one.
    pub column: u32,
}

/// One call that was under way. See [`Error::frames`](crate::Error::frames).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    /// The name of the script. A built-in or host method is shown at the place that called it.
    pub file: String,
    /// The line in it, from one.
    pub line: u32,
    /// What was running, such as `block in Cart#total`.
    pub label: String,
}

impl Frame {
    pub(crate) fn at(location: &Location) -> Frame {
        Frame {
            file: location.path.clone(),
            line: location.line.try_into().unwrap_or(0),
            label: location.label.clone(),
        }
    }
}

/// The compiler's findings, in the order of the source.
pub(crate) fn placed(source: &str, mut found: Vec<bytecode::Diagnostic>) -> Vec<Diagnostic> {
    found.sort_by_key(|diagnostic| diagnostic.span.start);
    let (mut passed, mut line, mut column) = (0, 1, 1);
    let place = |bytecode::Diagnostic { span, message, is_error }| {
        let start = source.floor_char_boundary(span.start);
        for character in source[passed..start].chars() {
            (line, column) = if character == '\n' { (line + 1, 1) } else { (line, column + 1) };
        }
        passed = start;
        Diagnostic { is_error, message, span: start..source.ceil_char_boundary(span.end.max(start)), line, column }
    };
    found.into_iter().map(place).collect()
}

/// The bytes of a line, without its end.
pub(crate) fn line_span(source: &str, line: u32) -> Option<Range<usize>> {
    let index = line.checked_sub(1)? as usize;
    let start = source.split_inclusive('\n').take(index).map(str::len).sum();
    Some(start..start + source[start..].lines().next()?.len())
}

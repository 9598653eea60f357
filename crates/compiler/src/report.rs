//! Words syntax errors as Ruby does: the file and line, then the source with a caret under each.

use std::fmt::Write;
use std::ops::Range;

use ruby_prism::Location;

use crate::{Source, SyntaxError};

const MAX_PROBLEMS: usize = 20;
/// How many bytes of a long line are shown on either side of a problem.
const CONTEXT: usize = 80;

/// One thing that is wrong with a range of the source.
#[derive(Debug)]
pub(crate) struct Problem {
    span: Range<usize>,
    pub message: String,
}

impl Problem {
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Problem { span, message: message.into() }
    }

    pub fn at(location: &Location<'_>, message: impl Into<String>) -> Self {
        Problem::new(location.start() as usize..location.end() as usize, message)
    }
}

pub(crate) fn report(source: &Source<'_>, problems: &[Problem]) -> SyntaxError {
    let mut shown: Vec<_> = problems.iter().take(MAX_PROBLEMS).map(|problem| Excerpt::new(source, problem)).collect();
    // The first that was found is the cause. Those on earlier lines follow from it.
    let line = shown.first().map_or(source.line, |first| first.line);
    shown.sort_by_key(|excerpt| excerpt.line);
    let width = shown.iter().map(|excerpt| excerpt.line.to_string().len()).max().unwrap_or(1);
    let plural = if problems.len() > 1 { "s" } else { "" };
    let mut message = format!("{}:{line}: syntax error{plural} found\n", source.file);
    let mut previous = None;
    for Excerpt { line, text, column, length, message: what } in &shown {
        if previous.replace((line, text)) != Some((line, text)) {
            let _ = writeln!(message, "> {line:width$} | {text}");
        }
        let _ = writeln!(message, "  {:width$} | {:column$}^{} {what}", "", "", "~".repeat(length.saturating_sub(1)));
    }
    let spans = problems.iter().map(|problem| (problem.span.clone(), problem.message.clone())).collect();
    SyntaxError { line, message, is_unfinished: is_unfinished(problems), problems: spans }
}

/// Whether the parser met the end too soon, and nothing else that it did not expect.
fn is_unfinished(problems: &[Problem]) -> bool {
    let is_about_end = |Problem { message, .. }: &Problem| {
        ["end-of-input", "end of file", "unterminated heredoc", "unterminated list"]
            .iter()
            .any(|end| message.contains(end))
    };
    problems.iter().any(is_about_end)
        && problems.iter().all(|problem| is_about_end(problem) || !problem.message.starts_with("unexpected"))
}

/// A problem with its line of source. `column` and `length` count characters.
struct Excerpt<'a> {
    line: i32,
    text: String,
    column: usize,
    length: usize,
    message: &'a str,
}

impl<'a> Excerpt<'a> {
    fn new(source: &Source<'_>, problem: &'a Problem) -> Self {
        // A problem at the end of the input belongs to its last line.
        let text = source.text.strip_suffix(b"\n").unwrap_or(source.text);
        let (before, after) = text.split_at(problem.span.start.min(text.len()));
        let newlines = before.iter().filter(|&&byte| byte == b'\n').count();
        let before = before.rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let before = before.strip_prefix("\u{feff}".as_bytes()).unwrap_or(before);
        let after = after.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let show = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(char::is_control, " ");
        let ellipsis = |part: &[u8]| if part.len() > CONTEXT { "..." } else { "" };
        let head = format!("{}{}", ellipsis(before), show(&before[before.len().saturating_sub(CONTEXT)..]));
        let tail = &after[..after.len().min(CONTEXT)];
        Excerpt {
            line: source.line.saturating_add(i32::try_from(newlines).unwrap_or(i32::MAX)),
            text: format!("{head}{}{}", show(tail), ellipsis(after)),
            column: head.chars().count(),
            length: show(&tail[..problem.span.len().min(tail.len())]).chars().count(),
            message: &problem.message,
        }
    }
}

//! What Prism finds doubtful in source that is valid.

use ruby_prism::ParseResult;

use crate::Source;

/// The starts of the warnings that Ruby gives even without `-w`. Prism's binding does not tell their level.
const ALWAYS_SHOWN: [&str; 7] = [
    "key ",
    "END in method",
    "found '= literal'",
    "integer literal in flip-flop",
    "string literal in",
    "regex literal in",
    "invalid character syntax",
];

#[derive(Clone, Debug)]
pub struct Warning {
    pub line: i32,
    pub message: String,
    /// Whether it is shown only while `$VERBOSE` is true.
    pub is_verbose: bool,
}

pub(crate) fn collect(source: &Source<'_>, parsed: &ParseResult<'_>) -> Vec<Warning> {
    let mut found: Vec<_> = parsed.warnings().map(|warning| (warning.location().start() as usize, warning)).collect();
    found.sort_by_key(|(offset, _)| *offset);
    let (mut counted, mut line) = (0, source.line);
    let place = |(offset, warning): (usize, ruby_prism::Diagnostic<'_>)| {
        let passed = source.text.get(counted..offset).unwrap_or_default();
        (counted, line) = (offset, line.saturating_add(passed.iter().filter(|&&byte| byte == b'\n').count() as i32));
        let message = String::from_utf8_lossy(warning.message()).into_owned();
        Warning { line, is_verbose: !ALWAYS_SHOWN.iter().any(|start| message.starts_with(start)), message }
    };
    found.into_iter().map(place).collect()
}

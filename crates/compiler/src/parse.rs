//! Runs Prism, on the sources that it can take.

use ruby_prism::{
    CallNode, CommandLineFlag, Node, Options, ParseResult, ProgramNode, Scope, ScopeForwardingFlag, Version, Visit,
};

use crate::report::{Problem, report};
use crate::{Code, Encodings, Role, Source, SourceEncoding, Switches, SyntaxError, stack};

/// Prism takes quadratic time over the terms of one condition.
const MAX_CONDITION_TERMS: usize = 20_000;
/// Prism's own depth limit does not cover destructuring parameters.
const MAX_PARENTHESES: usize = 100_000;

/// Parses `source` and gives its tree to `consume`, which runs on the same large stack.
pub(crate) fn with_tree<T>(
    source: &Source<'_>,
    switches: Switches,
    encodings: Encodings,
    consume: impl FnOnce(&ProgramNode<'_>, &ParseResult<'_>) -> Result<T, Problem>,
) -> Result<T, SyntaxError> {
    let options = switched(options(source, encodings), switches).build();
    let ends_code = |code: &[u8]| ruby_prism::parse_with_options(code, &options).data_loc().is_some();
    let text = match check_size(source.text) {
        Ok(()) => source.text,
        Err(problem) => without_data(source.text, ends_code).ok_or_else(|| report(source, &[problem]))?,
    };
    let outcome = stack::for_source(text.len(), || {
        let parsed = ruby_prism::parse_with_options(text, &options);
        let problems: Vec<_> = parsed
            .errors()
            .map(|error| Problem::at(&error.location(), String::from_utf8_lossy(error.message())))
            .collect();
        match parsed.node().as_program_node() {
            Some(program) if problems.is_empty() => {
                consume(&program, &parsed).map_err(|problem| report(source, &[problem]))
            }
            _ => Err(report(source, &problems)),
        }
    });
    outcome.unwrap_or_else(|| Err(report(source, &[Problem::new(0..0, "failed to allocate a stack to compile on")])))
}

/// `text` to the end of its first `__END__` line, if that much is within the limits and `ends_code` says that the line
/// is not just part of a string.
fn without_data(text: &[u8], ends_code: impl FnOnce(&[u8]) -> bool) -> Option<&[u8]> {
    let mut end = 0;
    let mut lines = text.split_inclusive(|&byte| byte == b'\n').inspect(|line| end += line.len());
    if !lines.any(|line| matches!(line, b"__END__\n" | b"__END__\r\n")) {
        return None;
    }
    let code = &text[..end];
    let is_code = check_size(code).is_ok() && stack::for_source(code.len(), || ends_code(code))?;
    is_code.then_some(code)
}

/// How many nodes the tree of `text` has, which need not be a whole program. `None` if it is beyond what can be parsed.
pub fn count_nodes(text: &[u8]) -> Option<usize> {
    check_size(text).ok()?;
    stack::for_source(text.len(), || {
        let mut counter = NodeCounter(Some(0));
        counter.visit(&ruby_prism::parse(text).node());
        counter.0
    })?
}

/// Runs `parse` on a stack that Prism cannot overflow with `text`, or says why there is none.
pub fn with_room_to_parse<T>(text: &[u8], parse: impl FnOnce() -> T) -> Result<T, String> {
    check_size(text).map_err(|problem| problem.message)?;
    stack::for_source(text.len(), parse).ok_or_else(|| "failed to allocate a stack to parse on".into())
}

struct NodeCounter(Option<usize>);

impl<'a> Visit<'a> for NodeCounter {
    fn visit_branch_node_enter(&mut self, node: Node<'a>) {
        self.visit_leaf_node_enter(node);
    }

    fn visit_leaf_node_enter(&mut self, _: Node<'a>) {
        self.0 = self.0.map(|count| count + 1);
    }

    /// Only a chain of calls can be deeper than the stack.
    fn visit_call_node(&mut self, call: &CallNode<'a>) {
        if stack::is_low() { self.0 = None } else { ruby_prism::visit_call_node(self, call) }
    }
}

/// Where the text after `__END__` starts.
pub(crate) fn data_offset(parsed: &ParseResult<'_>) -> Option<usize> {
    parsed.data_loc().map(|marker| marker.start() as usize + first_line_length(marker.as_slice()))
}

fn options(source: &Source<'_>, encodings: Encodings) -> Options {
    let mut options = Options::default().version(Version::CRuby4_0).line(source.line);
    if source.encoding != SourceEncoding::Utf8 {
        options = options.encoding((encodings.name)(source.encoding));
    }
    if let Role::Eval(outer) = source.role {
        // Prism wants them outermost first, and takes the last as the scope of the source itself.
        options = options.scopes(outer.iter().rev().map(|code| scope(code)).chain([Scope::default()]).collect());
    }
    options
}

fn switched(options: Options, switches: Switches) -> Options {
    let flags = [
        (switches.is_inline, CommandLineFlag::E),
        (switches.loops || switches.prints, CommandLineFlag::N),
        (switches.prints, CommandLineFlag::P),
        (switches.splits, CommandLineFlag::A),
        (switches.chomps, CommandLineFlag::L),
    ];
    let flags = flags.into_iter().filter_map(|(is_on, flag)| is_on.then_some(flag));
    options.frozen_string_literal(switches.frozen_literals).command_line(flags.collect())
}

fn first_line_length(text: &[u8]) -> usize {
    text.split_inclusive(|&byte| byte == b'\n').next().map_or(0, <[u8]>::len)
}

fn scope(code: &Code) -> Scope {
    let (mut locals, mut forwarding) = (Vec::new(), Vec::new());
    for name in code.locals.iter() {
        match &**name {
            b"" => {}
            b"*" => forwarding.push(ScopeForwardingFlag::Positionals),
            b"**" => forwarding.push(ScopeForwardingFlag::Keywords),
            b"&" => forwarding.push(ScopeForwardingFlag::Block),
            b"..." => forwarding.push(ScopeForwardingFlag::All),
            [b'_', b'1'..=b'9'] => {}
            name => locals.push(name.to_vec()),
        }
    }
    Scope::default().locals(locals).forwarding(forwarding)
}

/// Refuses what would exhaust Prism's time or stack. It does not lex, so its limits are far beyond real programs.
fn check_size(text: &[u8]) -> Result<(), Problem> {
    if u32::try_from(text.len()).is_err() {
        return Err(Problem::new(0..0, "source is too large"));
    }
    // Only these bytes count toward either limit, and nearly every source has too few of them.
    let counted = || text.iter().filter(|byte| matches!(byte, b'&' | b'|' | b'd' | b'r' | b'(')).count();
    if text.len() <= MAX_CONDITION_TERMS || counted() <= MAX_CONDITION_TERMS {
        return Ok(());
    }
    let (mut terms, mut parentheses, mut continued) = (0, 0usize, false);
    for (at, &byte) in text.iter().enumerate() {
        let before = &text[..=at];
        match byte {
            b'&' | b'|' if at > 0 && text[at - 1] == byte => (terms, continued) = (terms + 1, true),
            b'd' | b'r' if before.ends_with(b" and") || before.ends_with(b" or") => {
                continued = text.get(at + 1).is_some_and(u8::is_ascii_whitespace);
                terms += usize::from(continued);
            }
            b'\n' if !continued && !starts_with_logical_operator(&text[at..]) => terms = 0,
            b'(' => parentheses += 1,
            b')' => parentheses = parentheses.saturating_sub(1),
            b' ' | b'\t' | b'\r' | b'\n' => {}
            _ => continued = byte == b'\\',
        }
        if terms > MAX_CONDITION_TERMS {
            return Err(Problem::new(at..at, "too many terms in one condition"));
        }
        if parentheses > MAX_PARENTHESES {
            return Err(Problem::new(at..at, "nesting too deep"));
        }
    }
    Ok(())
}

fn starts_with_logical_operator(newline: &[u8]) -> bool {
    let indent = newline[1..].iter().take_while(|&&byte| byte == b' ' || byte == b'\t').count();
    [&b"&&"[..], b"||", b"and ", b"or "].iter().any(|operator| newline[1 + indent..].starts_with(operator))
}

/// The source's encoding: from its magic comment if it has one. Prism has refused a name that is not known.
pub(crate) fn declared_encoding(source: &Source<'_>, encodings: Encodings) -> SourceEncoding {
    let unmarked = source.text.strip_prefix("\u{FEFF}".as_bytes());
    let mut lines = unmarked.unwrap_or(source.text).split(|&byte| byte == b'\n');
    let line = lines.next().filter(|first| !first.starts_with(b"#!")).or_else(|| lines.next());
    let comment = line.map(<[u8]>::trim_ascii_start).filter(|line| line.starts_with(b"#"));
    let declared = comment.and_then(|comment| {
        let comment = String::from_utf8_lossy(comment).to_ascii_lowercase();
        let mut words = encoding_setting(&comment[1..])?
            .trim_start()
            .split(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_');
        let name = words.find(|word| !word.is_empty())?;
        // Emacs may add the style of line endings.
        let bare = || ["-unix", "-dos", "-mac"].iter().find_map(|ending| name.strip_suffix(ending));
        (encodings.named)(name).or_else(|| (encodings.named)(bare()?))
    });
    declared.or(unmarked.map(|_| SourceEncoding::Utf8)).unwrap_or(source.encoding)
}

/// What follows the key that names the encoding. A comment that is only `key: value`, or Emacs's list of those, must
/// have the whole key; in any other, as Vim writes them, a word that ends in `coding` will do.
fn encoding_setting(comment: &str) -> Option<&str> {
    let is_word = |text: &str| text.split_whitespace().count() == 1;
    let emacs = comment.split_once("-*-").and_then(|(_, rest)| rest.split_once("-*-")).map(|(list, _)| list);
    let is_pair = comment.split_once(':').is_some_and(|(key, value)| is_word(key) && is_word(value));
    match emacs.or(is_pair.then_some(comment)) {
        Some(list) => {
            let mut pairs = list.split(';').filter_map(|pair| pair.split_once(':'));
            pairs
                .find(|(key, _)| matches!(key.split_whitespace().last(), Some("coding" | "encoding")))
                .map(|pair| pair.1)
        }
        None => comment.split("coding").skip(1).find_map(|rest| rest.trim_start().strip_prefix([':', '='])),
    }
}

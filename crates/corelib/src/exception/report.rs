//! The text that is printed for an exception that nothing rescued.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::os;
use crate::prelude::*;
use crate::support::text::reserve_copies;

pub static METHODS: Topic = Topic::new(
    class::EXCEPTION,
    &[
        method!("full_message", full_message),
        method!("detailed_message", detailed_message),
        method!("to_tty?", is_colored).singleton(),
    ],
);

/// How many lines of a stack overflow's backtrace are shown, at its start and at its end.
const OVERFLOW_LINES: (usize, usize) = (8, 4);
const BOLD: &str = "\x1b[1m";
const UNDERLINED: &str = "\x1b[1;4m";
const PLAIN: &str = "\x1b[m";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Plain,
    /// The innermost call comes last.
    Reversed,
    /// A misspelt name gets suggestions.
    Uncaught,
}

/// `Exception.to_tty? -> bool`: whether reports have colour, which needs a terminal and no `NO_COLOR`.
fn is_colored<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.os().is_terminal(os::Stream::Error) && cx.os().variable(b"NO_COLOR").is_none_or(|value| value.is_empty()))
}

fn highlighting(cx: &mut Cx<'_>, keywords: Option<Hash<'_>>) -> Result<bool> {
    let value =
        keywords.map(|keywords| keywords.get(cx, sym!("highlight"))).transpose()?.flatten().unwrap_or(Value::NIL);
    if value.is_truthy() && value != Value::TRUE {
        let shown = cx.inspect_text(value)?;
        return Err(cx.argument_error(format!("expected true or false as highlight: {shown}")));
    }
    Ok(value.is_truthy())
}

/// `detailed_message(highlight: false, **) -> String`
fn detailed_message<'s>(cx: &mut Cx<'s>, this: Value<'s>, keywords: Keywords<'s>) -> Result<String> {
    let (bold, underlined, plain) =
        if highlighting(cx, keywords.hash())? { (BOLD, UNDERLINED, PLAIN) } else { ("", "", "") };
    let message = cx.call(this, sym!("message"), &[])?;
    let message = message.as_str().map(|text| text.text(cx).into_owned()).unwrap_or_default();
    let (class, name) = (cx.class_of(this), cx.class_name(this));
    if message.is_empty() {
        return Ok(format!(
            "{underlined}{}{plain}",
            if class.id() == class::RUNTIME_ERROR { "unhandled exception" } else { &name }
        ));
    }
    let mut lines = message.split('\n');
    let label = if class.name(cx).is_some() { format!(" ({underlined}{name}{plain}{bold})") } else { String::new() };
    let first = format!("{bold}{}{label}{plain}", lines.next().unwrap_or_default());
    Ok(lines.fold(first, |text, line| if line.is_empty() { text + "\n" } else { text + "\n" + bold + line + plain }))
}

/// `full_message(highlight: false, order: :top, **) -> String`
fn full_message<'s>(cx: &mut Cx<'s>, this: Value<'s>, keywords: Keywords<'s>) -> Result<String> {
    let options = keywords.hash().map_or_else(|| cx.hash(), Ok)?;
    let is_reversed = match options.remove(cx, sym!("order"))?.filter(|order| !order.is_nil()) {
        Some(order) if order == sym!("bottom").into() => true,
        Some(order) if order != sym!("top").into() => {
            let shown = cx.inspect_text(order)?;
            return Err(cx.argument_error(format!("expected :top or :bottom as order: {shown}")));
        }
        _ => false,
    };
    let is_given = options.get(cx, sym!("highlight"))?.is_some_and(|value| !value.is_nil());
    let is_highlighted = if is_given { highlighting(cx, Some(options))? } else { is_colored(cx, this)? };
    options.insert(cx, sym!("highlight"), Value::from(is_highlighted))?;
    let (mut parts, mut bytes) = (Vec::new(), 0);
    for exception in with_causes(cx, this) {
        let part = describe(cx, exception, options, if is_reversed { Style::Reversed } else { Style::Plain })?;
        bytes += part.len();
        cx.reserve(bytes)?;
        parts.push(part);
    }
    if is_reversed {
        let (bold, plain) = if is_highlighted { (BOLD, PLAIN) } else { ("", "") };
        parts.push(format!("{bold}Traceback{plain} (most recent call last):\n"));
        parts.reverse();
    }
    let last = parts.pop().unwrap_or_default();
    Ok(parts.into_iter().map(ended).collect::<String>() + &last)
}

fn ended(text: String) -> String {
    if text.ends_with('\n') { text } else { text + "\n" }
}

/// An exception and its causes, each once: `Marshal.load` can make a ring of them.
pub fn with_causes<'s>(cx: &Cx<'s>, exception: Value<'s>) -> Vec<Value<'s>> {
    let mut seen = BTreeSet::new();
    let links = std::iter::successors(Some(exception), |&link| cx.try_ivar(link, sym!("%cause")));
    links.take_while(|&link| !link.is_nil() && seen.insert(link.bits())).collect()
}

/// The lines of an exception's backtrace.
pub fn backtrace_lines(cx: &mut Cx<'_>, exception: Value<'_>) -> Result<Vec<String>> {
    let list = cx.call(exception, sym!("backtrace"), &[])?.as_array();
    let lines = list.map_or_else(Vec::new, |list| list.to_vec(cx));
    reserve_copies(cx, &lines)?;
    Ok(lines.iter().filter_map(|line| line.as_str()).map(|line| line.text(cx).into_owned()).collect())
}

fn describe<'s>(cx: &mut Cx<'s>, exception: Value<'s>, options: Hash<'s>, style: Style) -> Result<String> {
    let (is_reversed, suggests) = (style == Style::Reversed, style == Style::Uncaught);
    let lines = backtrace_lines(cx, exception)?;
    let place = match lines.first() {
        Some(first) => first.clone(),
        None => match cx.caller_position() {
            Some((path, line)) => format!("{path}:{line}:in 'Exception#full_message'"),
            None => cx.global(sym!("$0"))?.as_str().map(|name| name.text(cx).into_owned()).unwrap_or_default(),
        },
    };
    let mut message = None;
    if cx.responds_to(exception, sym!("detailed_message"), true)? {
        let answer = cx.invoke(exception, sym!("detailed_message"), Call::new(&[options.value()]).keywords(true))?;
        message = cx.try_to_str(answer)?.map(|text| text.text(cx).into_owned());
    }
    let (underlined, plain) = if highlighting(cx, Some(options))? { (UNDERLINED, PLAIN) } else { ("", "") };
    let message = message.unwrap_or_else(|| format!("{underlined}{}{plain}", cx.class_name(exception)));
    let suggestion = if suggests { super::spelling::suggestion(cx, exception)? } else { None };
    let headline = format!("{place}: {message}{}", suggestion.unwrap_or_default());
    if lines.is_empty() {
        return Ok(headline);
    }
    let callers = caller_lines(&lines[1..], cx.is_a(exception, class::SYSTEM_STACK_ERROR), is_reversed);
    Ok(if is_reversed { callers + &ended(headline) } else { ended(headline) + &callers })
}

fn caller_lines(lines: &[String], is_overflow: bool, is_reversed: bool) -> String {
    let (head, tail) = OVERFLOW_LINES;
    let skipped = if is_overflow && lines.len() > head + tail + 5 { head..lines.len() - tail } else { 0..0 };
    let (mut text, width) = (String::new(), lines.len().to_string().len() + 4);
    for step in 0..lines.len() {
        let index = if is_reversed { lines.len() - 1 - step } else { step };
        let _ = match (skipped.contains(&step), is_reversed) {
            (true, _) if step == head => writeln!(text, "\t ... {} levels...", skipped.len()),
            (true, _) => Ok(()),
            (_, true) => writeln!(text, "\t{:width$}: from {}", index + 1, lines[index]),
            (_, false) => writeln!(text, "\tfrom {}", lines[index]),
        };
    }
    text
}

/// What to print for `exception`, even if its own methods fail.
pub fn uncaught(cx: &mut Cx<'_>, exception: Value<'_>) -> String {
    let exception = cx.keep(exception);
    let described = cx.hash().and_then(|options| {
        let is_highlighted = is_colored(cx, exception)?;
        options.insert(cx, sym!("highlight"), Value::from(is_highlighted))?;
        with_causes(cx, exception)
            .into_iter()
            .map(|link| describe(cx, link, options, Style::Uncaught).map(ended))
            .collect()
    });
    described.unwrap_or_else(|error| {
        cx.take_unwound(error);
        let place =
            cx.exception_backtrace(exception).and_then(|places| places.first().map(|first| format!("{first}: ")));
        format!("{}{}\n", place.unwrap_or_default(), cx.class_name(exception))
    })
}

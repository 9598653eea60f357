//! The text that is printed for an exception that nothing rescued.

use std::collections::BTreeSet;

use crate::os;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::EXCEPTION,
    &[
        method!("full_message", full_message),
        method!("detailed_message", detailed_message),
        method!("to_tty?", is_colored).singleton(),
    ],
);

pub static BACKTRACE: Topic = Topic::new(class::BACKTRACE, &[method!("limit", limit).singleton()]);

/// How many callers a report shows, as `--backtrace-limit` says.
#[derive(Default)]
pub struct BacktraceLimit(pub Option<usize>);

/// `Thread::Backtrace.limit -> Integer`, which is -1 for none.
fn limit<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i64> {
    Ok(cx.state::<BacktraceLimit>().0.map_or(-1, |limit| limit as i64))
}

/// How many lines of a stack overflow's backtrace are shown, at its start and at its end.
const OVERFLOW_LINES: (usize, usize) = (8, 4);
const BOLD: &str = "\x1b[1m";
const UNDERLINED: &str = "\x1b[1;4m";
const PLAIN: &str = "\x1b[m";

/// What noting one exception of a chain takes, in bytes and in nanoseconds.
const LINK_COST: usize = 32;

/// Where a report puts the innermost call.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    Top,
    Bottom,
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

/// `detailed_message(highlight: false, did_you_mean: true, **) -> String`
fn detailed_message<'s>(cx: &mut Cx<'s>, this: Value<'s>, keywords: Keywords<'s>) -> Result<Str<'s>> {
    let (bold, underlined, plain) =
        if highlighting(cx, keywords.hash())? { (BOLD, UNDERLINED, PLAIN) } else { ("", "", "") };
    let wish = keywords.hash().map(|keywords| keywords.get(cx, sym!("did_you_mean"))).transpose()?.flatten();
    let mut message = message_with_advice(cx, this)?;
    let (class, name) = (cx.class_of(this), cx.class_name(this));
    if message.is_empty() {
        let title = if class.id() == class::RUNTIME_ERROR { "unhandled exception" } else { &name };
        return cx.string(format!("{underlined}{title}{plain}"));
    }
    if wish.is_none_or(Value::is_truthy)
        && let Some(suggestion) = super::spelling::suggestion(cx, this)?
    {
        message.extend_from_slice(cx, suggestion.as_bytes())?;
    }
    let label = if class.name(cx).is_some() { format!(" ({underlined}{name}{plain}{bold})") } else { String::new() };
    let (mut text, mut lines) = (ByteBuffer::new(), message.split(|&byte| byte == b'\n'));
    add(cx, &mut text, &[bold.as_bytes(), lines.next().unwrap_or_default(), label.as_bytes(), plain.as_bytes()])?;
    for line in lines {
        let (bold, plain) = if line.is_empty() { ("", "") } else { (bold, plain) };
        add(cx, &mut text, &[b"\n", bold.as_bytes(), line, plain.as_bytes()])?;
    }
    cx.string(text)
}

/// The message, and for a LoadError how to supply the library.
fn message_with_advice<'s>(cx: &mut Cx<'s>, exception: Value<'s>) -> Result<ByteBuffer> {
    let mut text = ByteBuffer::new();
    for part in [cx.call(exception, sym!("message"), &[])?, cx.ivar(exception, sym!("%advice"))] {
        if let Some(part) = part.as_str() {
            text.extend_from_slice(cx, part.text(cx).as_bytes())?;
        }
    }
    Ok(text)
}

fn add(cx: &Cx<'_>, text: &mut ByteBuffer, parts: &[&[u8]]) -> Result<()> {
    parts.iter().try_for_each(|part| text.extend_from_slice(cx, part))
}

/// `full_message(highlight: false, order: :top, **) -> String`
fn full_message<'s>(cx: &mut Cx<'s>, this: Value<'s>, keywords: Keywords<'s>) -> Result<Str<'s>> {
    let options = keywords.hash().map_or_else(|| cx.hash(), Ok)?;
    let order = match options.remove(cx, sym!("order"))?.filter(|order| !order.is_nil()) {
        Some(order) if order == sym!("bottom").into() => Order::Bottom,
        Some(order) if order != sym!("top").into() => {
            let shown = cx.inspect_text(order)?;
            return Err(cx.argument_error(format!("expected :top or :bottom as order: {shown}")));
        }
        _ => Order::Top,
    };
    let is_given = options.get(cx, sym!("highlight"))?.is_some_and(|value| !value.is_nil());
    let is_highlighted = if is_given { highlighting(cx, Some(options))? } else { is_colored(cx, this)? };
    options.insert(cx, sym!("highlight"), Value::from(is_highlighted))?;
    let mut text = ByteBuffer::new();
    if order == Order::Bottom {
        let (bold, plain) = if is_highlighted { (BOLD, PLAIN) } else { ("", "") };
        text.extend_from_slice(cx, format!("{bold}Traceback{plain} (most recent call last):\n").as_bytes())?;
    }
    describe_all(cx, &mut text, this, options, order)?;
    cx.string(text)
}

/// An exception and its causes, each once: `Marshal.load` can make a ring of them.
fn with_causes<'s>(cx: &Cx<'s>, exception: Value<'s>) -> Result<Buffer<Value<'s>>> {
    let (mut chain, mut seen, mut claim) = (Buffer::new(), BTreeSet::new(), Claim::default());
    let mut link = exception;
    while !link.is_nil() && seen.insert(link.bits()) {
        chain.push(cx, link)?;
        claim.resize(cx, seen.len() * LINK_COST)?;
        cx.work(LINK_COST)?;
        link = cx.ivar(link, sym!("%cause"));
    }
    Ok(chain)
}

/// The strings among what an exception's `backtrace` gives.
fn backtrace_strings<'s>(cx: &mut Cx<'s>, exception: Value<'_>) -> Result<Buffer<Str<'s>>> {
    let Some(list) = cx.call(exception, sym!("backtrace"), &[])?.as_array() else { return Ok(Buffer::new()) };
    Buffer::collect(cx, list.to_buffer(cx)?.iter().filter_map(|line| line.as_str()))
}

/// The lines of an exception's backtrace.
pub fn backtrace_lines(cx: &mut Cx<'_>, exception: Value<'_>) -> Result<Vec<String>> {
    let lines = backtrace_strings(cx, exception)?;
    cx.make_room(lines.iter().map(|line| line.len(cx) + size_of::<String>()).sum())?;
    Ok(lines.iter().map(|line| line.text(cx).into_owned()).collect())
}

fn describe_all<'s>(
    cx: &mut Cx<'s>,
    text: &mut ByteBuffer,
    exception: Value<'s>,
    options: Hash<'s>,
    order: Order,
) -> Result<()> {
    let mut chain = with_causes(cx, exception)?;
    if order == Order::Bottom {
        chain.reverse();
    }
    chain.iter().try_for_each(|&link| cx.scope(|cx| describe(cx, text, link, options, order)))
}

fn describe(
    cx: &mut Cx<'_>,
    text: &mut ByteBuffer,
    exception: Value<'_>,
    options: Hash<'_>,
    order: Order,
) -> Result<()> {
    let lines = backtrace_strings(cx, exception)?;
    let (first, callers) = lines.split_first().map_or((None, &[][..]), |(&first, callers)| (Some(first), callers));
    let is_overflow = cx.is_a(exception, class::SYSTEM_STACK_ERROR);
    if order == Order::Top {
        add_headline(cx, text, exception, first, options)?;
    }
    add_callers(cx, text, callers, is_overflow, order)?;
    if order == Order::Bottom {
        add_headline(cx, text, exception, first, options)?;
    }
    Ok(())
}

fn add_headline(
    cx: &mut Cx<'_>,
    text: &mut ByteBuffer,
    exception: Value<'_>,
    place: Option<Str<'_>>,
    options: Hash<'_>,
) -> Result<()> {
    let place = match (place, cx.caller_position()) {
        (Some(place), _) => Some(place),
        (None, Some((path, line))) => Some(cx.string(format!("{path}:{line}:in 'full_message'"))?),
        (None, None) => cx.global(sym!("$0"))?.as_str(),
    };
    add(cx, text, &[place.map(|place| place.text(cx)).unwrap_or_default().as_bytes(), b": "])?;
    let mut message = None;
    if cx.responds_to(exception, sym!("detailed_message"), true)? {
        let answer = cx.invoke(exception, sym!("detailed_message"), Call::new(&[options.value()]).keywords(true))?;
        message = cx.try_to_str(answer)?;
    }
    let (underlined, plain) = if highlighting(cx, Some(options))? { (UNDERLINED, PLAIN) } else { ("", "") };
    match message {
        Some(message) => text.extend_from_slice(cx, message.text(cx).as_bytes())?,
        None => add(cx, text, &[underlined, &cx.class_name(exception), plain].map(str::as_bytes))?,
    }
    if text.ends_with(b"\n") { Ok(()) } else { text.push(cx, b'\n') }
}

fn add_callers(cx: &Cx<'_>, text: &mut ByteBuffer, lines: &[Str<'_>], is_overflow: bool, order: Order) -> Result<()> {
    let (head, tail) = OVERFLOW_LINES;
    let skipped = match cx.state::<BacktraceLimit>().0 {
        Some(limit) if lines.len() > limit + 1 => limit..lines.len(),
        _ if is_overflow && lines.len() > head + tail + 5 => head..lines.len() - tail,
        _ => 0..0,
    };
    let width = lines.len().to_string().len();
    for step in 0..lines.len() {
        if skipped.contains(&step) {
            if step == skipped.start {
                text.extend_from_slice(cx, format!("\t ... {} levels...\n", skipped.len()).as_bytes())?;
            }
            continue;
        }
        let (index, number) = match order {
            Order::Top => (step, String::new()),
            Order::Bottom => (lines.len() - 1 - step, format!("{:width$}: ", lines.len() - step)),
        };
        add(cx, text, &["\t", &number, "from ", &lines[index].text(cx), "\n"].map(str::as_bytes))?;
    }
    Ok(())
}

/// What to print for `exception`, even if its own methods fail.
pub fn uncaught(cx: &mut Cx<'_>, exception: Value<'_>) -> String {
    let exception = cx.keep(exception);
    try_uncaught(cx, exception).unwrap_or_else(|error| {
        cx.take_unwound(error);
        let place =
            cx.exception_backtrace(exception).and_then(|places| places.first().map(|first| format!("{first}: ")));
        format!("{}{}\n", place.unwrap_or_default(), cx.class_name(exception))
    })
}

fn try_uncaught<'s>(cx: &mut Cx<'s>, exception: Value<'s>) -> Result<String> {
    let (options, is_highlighted, mut text) = (cx.hash()?, is_colored(cx, exception)?, ByteBuffer::new());
    options.insert(cx, sym!("highlight"), Value::from(is_highlighted))?;
    describe_all(cx, &mut text, exception, options, Order::Top)?;
    Ok(String::from_utf8_lossy(&text).into_owned())
}

//! Parses a text, and tells a `Psych::Handler` of each event.

use std::io::{self, BufReader, Read};
use std::panic::{self, AssertUnwindSafe};

use inlay_corelib::library::prelude::*;
use libyaml_safer::{ErrorKind, Event, EventData, MappingStyle, Mark, Parser, ScalarStyle, SequenceStyle};
use smallvec::{SmallVec, smallvec};

use super::input::{BadBytes, Input};
use super::{MOST_DEPTH, SCALAR_STYLES};

/// Roughly what the parser takes for a byte. It cannot be stopped inside a scalar, which may be all of the text.
const BYTE_NANOSECONDS: usize = 40;
/// The text as it is prepared, and a scalar as it grows.
const COPIES: usize = 3;

/// What is wrong with a text.
#[derive(Default)]
struct Problem {
    place: Mark,
    offset: usize,
    what: &'static str,
    context: Option<&'static str>,
}

impl From<libyaml_safer::Error> for Problem {
    fn from(error: libyaml_safer::Error) -> Problem {
        // Ruby gives the place of the context, which libyaml's scanner always has and its parser may not.
        let scanned = error.problem_mark().filter(|_| error.kind() == ErrorKind::Scanner);
        let place = error.context_mark().or(scanned).unwrap_or_default();
        Problem { place, offset: 0, what: error.problem(), context: error.context() }
    }
}

/// `Native.parse(text, handler) -> nil, or [line, column, offset, problem, context]` for a text that is not YAML.
pub fn parse<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>, handler: Value<'s>) -> Result<Option<Array<'s>>> {
    let _scratch = Claim::new(cx, text.len(cx) * COPIES)?;
    cx.work(text.len(cx) * BYTE_NANOSECONDS)?;
    let input = Input::new(cx, text.bytes(cx))?;
    let problem = send_events(cx, &input, handler)?;
    let describe = |Problem { place, offset, what, context }| {
        let (line, column) = (cx.value(place.line + 1)?, cx.value(place.column + 1)?);
        cx.array(&[line, column, cx.value(offset)?, cx.value(what)?, cx.value(context)?])
    };
    problem.map(describe).transpose()
}

/// What follows the part of a text that can be read.
struct End {
    is_bad: bool,
}

impl Read for End {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        if self.is_bad { Err(io::ErrorKind::InvalidData.into()) } else { Ok(0) }
    }
}

fn send_events(cx: &mut Cx<'_>, input: &Input, handler: Value<'_>) -> Result<Option<Problem>> {
    let (mut parser, mut depth) = (Parser::new(), 0);
    // In pieces, or the parser would decode all of it at once, at four bytes a character.
    parser.set_input(BufReader::new(input.text.as_bytes().chain(End { is_bad: input.bad_bytes.is_some() })));
    parser.set_encoding(libyaml_safer::Encoding::Utf8);
    loop {
        // No input that `Input` lets through is known to panic, but a host must outlive one that does.
        let mut event = match panic::catch_unwind(AssertUnwindSafe(|| parser.parse())) {
            Ok(Ok(event)) => event,
            Ok(Err(error)) => {
                let bad_bytes = input.bad_bytes.filter(|_| error.kind() == ErrorKind::Io);
                let of_bytes = |BadBytes(what, offset)| Problem { offset, what, ..Problem::default() };
                return Ok(Some(bad_bytes.map_or_else(|| error.into(), of_bytes)));
            }
            Err(_) => return Ok(Some(Problem { what: "the parser failed", ..Problem::default() })),
        };
        match &mut event.data {
            EventData::SequenceStart { .. } | EventData::MappingStart { .. } => depth += 1,
            EventData::SequenceEnd | EventData::MappingEnd => depth -= 1,
            EventData::Scalar { value, style: ScalarStyle::Literal | ScalarStyle::Folded, .. } => {
                input.mend_block_scalar(event.start_mark.index as usize..event.end_mark.index as usize, value);
            }
            EventData::Scalar { value, .. } => input.long_keys.restore(event.end_mark, value),
            _ => {}
        }
        if depth > MOST_DEPTH {
            let what = "exceeded maximum nesting depth";
            return Ok(Some(Problem { place: event.start_mark, what, ..Problem::default() }));
        }
        cx.scope(|cx| send(cx, &event, handler))?;
        if let EventData::StreamEnd = event.data {
            return Ok(None);
        }
    }
}

fn send<'s>(cx: &mut Cx<'s>, event: &Event, handler: Value<'_>) -> Result<()> {
    let (start, end) = (event.start_mark, event.end_mark);
    let place = [start.line, start.column, end.line, end.column].map(|count| Value::from(count as i32));
    cx.call(handler, sym!(cx, "event_location"), &place)?;
    let (name, arguments) = message(cx, &event.data)?;
    cx.call(handler, name, &arguments)?;
    cx.poll()
}

/// The method of a handler that hears of an event, and its arguments.
fn message<'s>(cx: &Cx<'s>, data: &EventData) -> Result<(Sym, SmallVec<[Value<'s>; 6]>)> {
    let text = |text: &Option<String>| cx.value(text.as_deref());
    let collection = |anchor, tag, is_implicit: bool, is_flow: bool| -> Result<_> {
        Ok(smallvec![text(anchor)?, text(tag)?, is_implicit.into(), (1 + i32::from(is_flow)).into()])
    };
    Ok(match data {
        EventData::StreamStart { .. } => (sym!(cx, "start_stream"), smallvec![1.into()]),
        EventData::StreamEnd => (sym!(cx, "end_stream"), smallvec![]),
        EventData::DocumentStart { version_directive, tag_directives, implicit } => {
            let version = version_directive.map_or_else(Vec::new, |version| vec![version.major, version.minor]);
            let tags: Vec<_> = tag_directives.iter().map(|tag| vec![&tag.handle[..], &tag.prefix[..]]).collect();
            (sym!(cx, "start_document"), smallvec![cx.value(version)?, cx.value(tags)?, (*implicit).into()])
        }
        EventData::DocumentEnd { implicit } => (sym!(cx, "end_document"), smallvec![(*implicit).into()]),
        EventData::Alias { anchor } => (sym!(cx, "alias"), smallvec![cx.value(&anchor[..])?]),
        EventData::Scalar { anchor, tag, value, plain_implicit, quoted_implicit, style } => {
            let style = cx.value(SCALAR_STYLES.iter().position(|known| known == style))?;
            let (is_plain, is_quoted) = ((*plain_implicit).into(), (*quoted_implicit).into());
            (
                sym!(cx, "scalar"),
                smallvec![cx.value(&value[..])?, text(anchor)?, text(tag)?, is_plain, is_quoted, style],
            )
        }
        EventData::SequenceStart { anchor, tag, implicit, style } => {
            (sym!(cx, "start_sequence"), collection(anchor, tag, *implicit, *style == SequenceStyle::Flow)?)
        }
        EventData::SequenceEnd => (sym!(cx, "end_sequence"), smallvec![]),
        EventData::MappingStart { anchor, tag, implicit, style } => {
            (sym!(cx, "start_mapping"), collection(anchor, tag, *implicit, *style == MappingStyle::Flow)?)
        }
        EventData::MappingEnd => (sym!(cx, "end_mapping"), smallvec![]),
    })
}

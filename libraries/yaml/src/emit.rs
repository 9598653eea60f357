//! Writes events as a text.

use std::io::{self, Write};

use inlay_corelib::library::exports::exception::wrong_type;
use inlay_corelib::library::exports::string::{push_char, push_fmt};
use inlay_corelib::library::prelude::*;
use libyaml_safer::{Emitter, ErrorKind, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use super::SCALAR_STYLES;

/// The length of an escape such as `\U0001F600`.
const ESCAPE_WIDTH: usize = 10;
/// Roughly what an event takes, and a byte of it.
const EVENT_NANOSECONDS: usize = 300;
const BYTE_NANOSECONDS: usize = 30;
/// The emitter looks ahead by this many events, each with a copy of its text.
const HELD_EVENTS: usize = 4;

/// `Native.emit(events, indentation, line_width, canonical) -> String`. An event is the name of a handler's method
/// and its arguments, but that of a document has the text of its directives in place of the first two.
pub fn emit<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    events: Array<'s>,
    indentation: i64,
    line_width: i64,
    is_canonical: bool,
) -> Result<Str<'s>> {
    let (mut output, mut emitter) = (Output { cx, text: ByteBuffer::new(), repeats: 0, stop: None }, Emitter::new());
    emitter.set_output(&mut output);
    emitter.set_unicode(true);
    emitter.set_indent(indentation.clamp(0, 10) as i32);
    emitter.set_width(line_width.clamp(-1, i32::MAX.into()) as i32);
    emitter.set_canonical(is_canonical);
    let outcome = emit_all(cx, emitter, events.items(cx));
    output.stop.map_or(outcome, Err)?;
    cx.string(output.text)
}

fn emit_all(cx: &Cx<'_>, mut emitter: Emitter<'_>, events: &[Value<'_>]) -> Result<()> {
    let (mut prefixes, mut held, mut claim) = (Vec::new(), [0; HELD_EVENTS], Claim::default());
    for (index, event) in events.iter().enumerate() {
        let fields = event.as_array().ok_or_else(|| wrong_type(cx, *event, "Array"))?.items(cx);
        let size = fields.iter().filter_map(|field| field.as_str()).map(|text| widened_len(text.bytes(cx))).sum();
        held[index % HELD_EVENTS] = size;
        claim.resize(cx, size + held.iter().sum::<usize>())?;
        cx.work(EVENT_NANOSECONDS + size * BYTE_NANOSECONDS)?;
        let event = read_event(cx, fields)?;
        check_tag(cx, &event.data, &mut prefixes)?;
        match emitter.emit(event) {
            // The output knows why.
            Err(error) if error.kind() == ErrorKind::Io => break,
            outcome => outcome.map_err(|error| cx.runtime_error(error.problem()))?,
        }
    }
    Ok(())
}

/// Collects what the emitter writes, with an escape for each run that [`widen`] has made.
struct Output<'c, 's> {
    cx: &'c Cx<'s>,
    text: ByteBuffer,
    /// How much of a run is still to come.
    repeats: usize,
    stop: Option<Error>,
}

impl Output<'_, '_> {
    fn append(&mut self, piece: &[u8]) -> Result<()> {
        self.cx.work(piece.len() * BYTE_NANOSECONDS / 4)?;
        if piece.is_ascii() {
            return self.text.extend_from_slice(self.cx, piece);
        }
        for character in String::from_utf8_lossy(piece).chars() {
            let text = self.text.room(self.cx, ESCAPE_WIDTH)?;
            if !is_wide(character) {
                push_char(text, character);
                continue;
            }
            if self.repeats == 0 {
                push_fmt(text, format_args!("\\U{:08X}", u32::from(character)));
                self.repeats = ESCAPE_WIDTH;
            }
            self.repeats -= 1;
        }
        Ok(())
    }
}

impl Write for Output<'_, '_> {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        self.stop = self.append(piece).err();
        if self.stop.is_some() { Err(io::ErrorKind::Other.into()) } else { Ok(piece.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The crate cuts a tag at the length of each prefix until one fits, and panics if that is inside a character.
fn check_tag(cx: &Cx<'_>, event: &EventData, prefixes: &mut Vec<String>) -> Result<()> {
    match event {
        EventData::DocumentStart { tag_directives, .. } => {
            let own = tag_directives.iter().map(|directive| directive.prefix.as_str());
            *prefixes = own.chain(["!", "tag:yaml.org,2002:"]).map(str::to_owned).collect();
        }
        EventData::Scalar { tag: Some(tag), .. }
        | EventData::SequenceStart { tag: Some(tag), .. }
        | EventData::MappingStart { tag: Some(tag), .. } => {
            let shorter = prefixes.iter().filter(|prefix| prefix.len() < tag.len());
            if shorter.take_while(|prefix| !tag.starts_with(*prefix)).any(|prefix| !tag.is_char_boundary(prefix.len()))
            {
                return Err(cx.runtime_error(format!("cannot write the tag {tag} (use ASCII, or start it with \"!\")")));
            }
        }
        _ => {}
    }
    Ok(())
}

fn read_event(cx: &Cx<'_>, fields: &[Value<'_>]) -> Result<Event> {
    let field = |index: usize| fields.get(index).copied().unwrap_or(Value::NIL);
    let name = field(0).as_sym().ok_or_else(|| wrong_type(cx, field(0), "Symbol"))?;
    let flag = |index| field(index).is_truthy();
    let text = |index| text_of(cx, field(index));
    let is_flow = field(4).as_int() == Some(2);
    Ok(match cx.sym_name(name) {
        b"start_stream" => Event::stream_start(libyaml_safer::Encoding::Utf8),
        b"end_stream" => Event::stream_end(),
        b"start_document" => document_start(cx, &text(1)?.unwrap_or_default(), flag(2))?,
        b"end_document" => Event::document_end(flag(1)),
        b"alias" => Event::alias(&text(1)?.unwrap_or_default()),
        b"scalar" => {
            let style = field(6).as_int().and_then(|number| SCALAR_STYLES.get(number as usize)).copied();
            let (value, style) = widen(text(1)?.unwrap_or_default(), style.unwrap_or_default());
            Event::scalar(text(2)?.as_deref(), text(3)?.as_deref(), &value, flag(4), flag(5), style)
        }
        b"start_sequence" => {
            let style = if is_flow { SequenceStyle::Flow } else { SequenceStyle::Block };
            Event::sequence_start(text(1)?.as_deref(), text(2)?.as_deref(), flag(3), style)
        }
        b"end_sequence" => Event::sequence_end(),
        b"start_mapping" => {
            let style = if is_flow { MappingStyle::Flow } else { MappingStyle::Block };
            Event::mapping_start(text(1)?.as_deref(), text(2)?.as_deref(), flag(3), style)
        }
        _ => Event::mapping_end(),
    })
}

fn text_of(cx: &Cx<'_>, value: Value<'_>) -> Result<Option<String>> {
    let Some(string) = value.as_str() else {
        return if value.is_nil() { Ok(None) } else { Err(wrong_type(cx, value, "String")) };
    };
    let text = str::from_utf8(string.bytes(cx)).map_err(|_| cx.argument_error("invalid byte sequence in UTF-8"))?;
    Ok(Some(text.to_owned()))
}

/// Only the crate's parser can make directives, so they are read back from their text.
fn document_start(cx: &Cx<'_>, directives: &str, is_implicit: bool) -> Result<Event> {
    if directives.is_empty() {
        return Ok(Event::document_start(None, &[], is_implicit));
    }
    let (header, mut parser) = (format!("{directives}\n---\n"), Parser::new());
    parser.set_input(header.as_bytes());
    parser.parse().and_then(|_| parser.parse()).map_err(|error| cx.runtime_error(error.problem()))
}

fn is_wide(character: char) -> bool {
    character.len_utf8() == 4
}

/// libyaml escapes characters of four bytes, and the crate does not. Each is repeated to the width of its escape, so
/// that lines fold where libyaml folds them, and [`Output`] then puts the escape in the place of the run.
fn widen(value: String, style: ScalarStyle) -> (String, ScalarStyle) {
    if value.is_ascii() || !value.contains(is_wide) {
        return (value, style);
    }
    let run = |character| std::iter::repeat_n(character, if is_wide(character) { ESCAPE_WIDTH } else { 1 });
    (value.chars().flat_map(run).collect(), ScalarStyle::DoubleQuoted)
}

fn widened_len(text: &[u8]) -> usize {
    text.len() + text.iter().filter(|&&byte| byte >= 0xF0).count() * 4 * (ESCAPE_WIDTH - 1)
}

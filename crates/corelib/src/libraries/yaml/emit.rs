//! Writes events as a text.

use std::fmt::Write;

use libyaml_safer::{Emitter, Event, EventData, MappingStyle, Parser, ScalarStyle, SequenceStyle};

use super::SCALAR_STYLES;
use crate::exception::wrong_type;
use crate::prelude::*;

/// The length of an escape such as `\U0001F600`.
const ESCAPE_WIDTH: usize = 10;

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
    let (mut output, mut emitter) = (Vec::new(), Emitter::new());
    emitter.set_output(&mut output);
    emitter.set_unicode(true);
    emitter.set_indent(indentation.clamp(0, 10) as i32);
    emitter.set_width(line_width.clamp(-1, i32::MAX.into()) as i32);
    emitter.set_canonical(is_canonical);
    let (mut depth, mut size, mut reported) = (0_usize, 0_usize, 0);
    let mut prefixes = Vec::new();
    for index in 0..events.len(cx) {
        let event = cx.scope(|cx| read_event(cx, events.get(cx, index).unwrap_or(Value::NIL)))?;
        check_tag(cx, &event.data, &mut prefixes)?;
        match &event.data {
            EventData::SequenceStart { .. } | EventData::MappingStart { .. } => depth += 1,
            EventData::SequenceEnd | EventData::MappingEnd => depth = depth.saturating_sub(1),
            EventData::Scalar { value, .. } => size += value.len(),
            _ => {}
        }
        size += depth;
        if size > reported {
            reported = size * 2;
            cx.reserve(reported)?;
        }
        emitter.emit(event).map_err(|error| cx.runtime_error(error.problem()))?;
        cx.poll()?;
    }
    drop(emitter);
    cx.string(escape_wide(&String::from_utf8_lossy(&output)))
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

fn read_event<'s>(cx: &mut Cx<'s>, event: Value<'s>) -> Result<Event> {
    let fields = cx.to_ary(event)?.to_vec(cx);
    let field = |index: usize| fields.get(index).copied().unwrap_or(Value::NIL);
    let (name, flag) = (cx.to_sym(field(0))?, |index| field(index).is_truthy());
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
/// that lines fold where libyaml folds them, and [`escape_wide`] then puts the escape in the place of the run.
fn widen(value: String, style: ScalarStyle) -> (String, ScalarStyle) {
    if value.is_ascii() || !value.contains(is_wide) {
        return (value, style);
    }
    let run = |character| std::iter::repeat_n(character, if is_wide(character) { ESCAPE_WIDTH } else { 1 });
    (value.chars().flat_map(run).collect(), ScalarStyle::DoubleQuoted)
}

fn escape_wide(text: &str) -> String {
    let (mut escaped, mut characters) = (String::with_capacity(text.len()), text.chars());
    while let Some(character) = characters.next() {
        if is_wide(character) {
            characters.nth(ESCAPE_WIDTH - 2);
            // Writing to a string cannot fail.
            let _ = write!(escaped, "\\U{:08X}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

//! A key with no `?` before it may have 1,024 characters, but libyaml-safer counts its bytes. So the parser is given
//! such a key with a placeholder of one byte for each wider character, and the key is put back in its event.

use std::collections::HashMap;
use std::ops::Range;

use inlay_corelib::library::prelude::*;
use libyaml_safer::{Mark, TokenData};

use super::input::{is_break, scan};

const MOST_BYTES: usize = 1024;
/// It means nothing in YAML.
const PLACEHOLDER: char = '$';
/// What the table keeps for a key, besides its text.
const ENTRY_BYTES: usize = 96;

/// The keys that were shortened, by the line and the column where each ends.
#[derive(Default)]
pub struct LongKeys {
    keys: HashMap<(u64, u64), String>,
    bytes: usize,
    claim: Claim,
}

/// Whether a key on `line` could end too many bytes after its start.
fn is_in_doubt(line: &str) -> bool {
    line.len() > MOST_BYTES && line.rfind(':').is_some_and(|colon| colon > MOST_BYTES && !line[..colon].is_ascii())
}

fn narrow(character: char) -> char {
    if character.is_ascii() || is_break(character) || character == '\u{FEFF}' { character } else { PLACEHOLDER }
}

impl LongKeys {
    /// Shortens the keys of `text` that need it. Every character keeps its line and its column.
    pub fn shorten(cx: &Cx<'_>, text: &mut String) -> Result<LongKeys> {
        let mut found = LongKeys::default();
        if text.is_ascii() || !text.split('\n').any(is_in_doubt) {
            return Ok(found);
        }
        let _scratch = Claim::new(cx, 2 * text.len())?;
        let probe: String = text.chars().map(narrow).collect();
        let (mut shortened, mut rest, mut done) = (String::with_capacity(text.len()), &text[..], 0);
        for (span, end) in keys_in(cx, &probe)?.iter() {
            shortened += take_like(&mut rest, &probe[done..span.start]);
            let (key, narrowed) = (take_like(&mut rest, &probe[span.clone()]), &probe[span.clone()]);
            if key != narrowed {
                found.remember(cx, key, *end)?;
            }
            shortened += narrowed;
            done = span.end;
        }
        *text = shortened + rest;
        Ok(found)
    }

    fn remember(&mut self, cx: &Cx<'_>, source: &str, end: Mark) -> Result<()> {
        self.bytes += source.len() + ENTRY_BYTES;
        self.claim.resize(cx, self.bytes)?;
        // At the start of a line it might be taken for a marker.
        scan(cx, &format!(" {source}\n"), |token| {
            if let TokenData::Scalar { value, .. } = token.data {
                self.keys.insert((end.line, end.column), value);
            }
            Ok(())
        })
    }

    /// Puts back the `value` of the scalar that ends at `end`, if that was shortened.
    pub fn restore(&self, end: Mark, value: &mut String) {
        if let Some(key) = self.keys.get(&(end.line, end.column)).filter(|_| !value.is_empty()) {
            value.clone_from(key);
        }
    }
}

/// The bytes and the end of each scalar on one line that a `:` follows there.
fn keys_in(cx: &Cx<'_>, text: &str) -> Result<Buffer<(Range<usize>, Mark)>> {
    let (mut keys, mut scalar) = (Buffer::new(), None::<(Mark, Mark)>);
    scan(cx, text, |token| {
        match (&token.data, scalar.take()) {
            (TokenData::Scalar { .. }, _) => scalar = Some((token.start_mark, token.end_mark)),
            (TokenData::Value, Some((start, end))) if start.line == token.start_mark.line => {
                keys.push(cx, (start.index as usize..end.index as usize, end))?;
            }
            _ => {}
        }
        Ok(())
    })?;
    Ok(keys)
}

/// Takes as many characters off `text` as `model` has.
fn take_like<'t>(text: &mut &'t str, model: &str) -> &'t str {
    let length = text.char_indices().nth(model.chars().count()).map_or(text.len(), |(index, _)| index);
    let taken;
    (taken, *text) = text.split_at(length);
    taken
}

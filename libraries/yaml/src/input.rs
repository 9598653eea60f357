//! Prepares a text for libyaml-safer, which words bad bytes differently from libyaml and panics on two kinds of good
//! input: a text that stops inside a block scalar, and a tag that a comma follows at once.

use std::io::BufReader;

use inlay_corelib::library::prelude::*;
use libyaml_safer::{Encoding, Scanner, Token, TokenData};

use super::MOST_DEPTH;
use super::long_keys::LongKeys;

/// libyaml checks this many bytes at a time, so what is well before a bad one is still read.
const CHECKED_AT_ONCE: usize = 16 << 10;
/// Roughly what the scanner takes for a token.
const TOKEN_NANOSECONDS: usize = 200;

pub struct Input {
    pub text: String,
    /// Why the text stops early, if it does.
    pub bad_bytes: Option<BadBytes>,
    pub long_keys: LongKeys,
    /// Whether the text was given its last line break.
    was_unfinished: bool,
}

/// What is wrong with a text's characters, and at which byte.
#[derive(Clone, Copy)]
pub struct BadBytes(pub &'static str, pub usize);

impl Input {
    /// A byte order mark stays, and as in Ruby takes up a column.
    pub fn new(cx: &Cx<'_>, bytes: &[u8]) -> Result<Input> {
        let (good, bad_bytes) = match checked(bytes) {
            Ok(text) => (text.into(), None),
            Err(bad) => {
                let lines = memchr::memrchr(b'\n', &bytes[..bad.1 - bad.1 % CHECKED_AT_ONCE]).map_or(0, |end| end + 1);
                (String::from_utf8_lossy(&bytes[..lines]), Some(bad))
            }
        };
        let mut text = String::with_capacity(good.len() + 1) + &good;
        let was_unfinished = !text.is_empty() && !text.ends_with(is_break);
        if was_unfinished {
            text.push('\n');
        }
        let mut text = separate_tags(cx, text)?;
        let long_keys = LongKeys::shorten(cx, &mut text)?;
        Ok(Input { text, bad_bytes, long_keys, was_unfinished })
    }

    /// Takes the line break that the text was given off the `value` of the block scalar at `span`, if it got there.
    pub fn mend_block_scalar(&self, span: std::ops::Range<usize>, value: &mut String) {
        let Some(source) = self.text.get(span.clone()).filter(|_| self.was_unfinished && span.end == self.text.len())
        else {
            return;
        };
        let header = source.split_once(['|', '>']).map_or("", |(_, header)| header);
        let keeps_blank_lines = header.trim_start_matches(|digit: char| digit.is_ascii_digit()).starts_with('+');
        let ends_blank = |lines: &str| lines.trim_end_matches('\n').trim_end_matches(' ').ends_with(is_break);
        if value.ends_with('\n') && (keeps_blank_lines || !ends_blank(source) || ends_blank(value)) {
            value.pop();
        }
    }
}

pub fn is_break(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn checked(bytes: &[u8]) -> std::result::Result<&str, BadBytes> {
    let Some(chunk) = bytes.utf8_chunks().next() else { return Ok("") };
    let is_refused = |character: char| {
        (character.is_control() && character != '\t' && !is_break(character))
            || matches!(character, '\u{FFFE}' | '\u{FFFF}')
    };
    if let Some(offset) = chunk.valid().find(is_refused) {
        return Err(BadBytes("control characters are not allowed", offset));
    }
    let (offset, rest) = (chunk.valid().len(), &bytes[chunk.valid().len()..]);
    let Some(width) = rest.first().map(|first| first.leading_ones() as usize) else { return Ok(chunk.valid()) };
    Err(match rest.get(1..width).map(|trailing| trailing.iter().position(|byte| byte & 0xC0 != 0x80)) {
        _ if !(2..=4).contains(&width) => BadBytes("invalid leading UTF-8 octet", offset),
        None => BadBytes("incomplete UTF-8 octet sequence", offset),
        Some(Some(index)) => BadBytes("invalid trailing UTF-8 octet", offset + index + 1),
        Some(None) => BadBytes("invalid Unicode character", offset),
    })
}

/// Puts a space between each tag and a comma that touches it. Only the scanner can tell a tag from a `!` in a scalar,
/// so it first reads a copy that has a space before every comma in doubt.
fn separate_tags(cx: &Cx<'_>, text: String) -> Result<String> {
    let doubtful = commas_after_tags(cx, &text)?;
    if doubtful.is_empty() {
        return Ok(text);
    }
    // The scanner reads ahead, so after an error there may be tags that it has read but never handed out.
    let (mut tag_ends, mut read_up_to) = (Buffer::new(), 0);
    scan(cx, &with_spaces(&text, doubtful.iter().copied()), |token| {
        read_up_to = read_up_to.max(token.end_mark.index);
        if matches!(token.data, TokenData::Tag { .. }) { tag_ends.push(cx, token.end_mark.index) } else { Ok(()) }
    })?;
    let needs_space = |place: u64| place >= read_up_to || tag_ends.binary_search(&place).is_ok();
    let places = doubtful.iter().enumerate().filter(|&(spaces, place)| needs_space((place + spaces) as u64));
    Ok(with_spaces(&text, places.map(|(_, &place)| place)))
}

/// Gives `visit` the tokens of `text`, as far as the parser would get.
pub fn scan(cx: &Cx<'_>, text: &str, mut visit: impl FnMut(Token) -> Result<()>) -> Result<()> {
    let _scratch = Claim::new(cx, 2 * text.len())?;
    let (mut scanner, mut depth) = (Scanner::new(), 0_usize);
    scanner.set_input(BufReader::new(text.as_bytes()));
    scanner.set_encoding(Encoding::Utf8);
    while let Ok(token) = Scanner::scan(&mut scanner) {
        match token.data {
            TokenData::StreamEnd => return visit(token),
            TokenData::FlowSequenceStart | TokenData::FlowMappingStart if depth > MOST_DEPTH => break,
            TokenData::FlowSequenceStart | TokenData::FlowMappingStart => depth += 1,
            TokenData::FlowSequenceEnd | TokenData::FlowMappingEnd => depth = depth.saturating_sub(1),
            _ => {}
        }
        cx.work(TOKEN_NANOSECONDS + depth)?;
        visit(token)?;
    }
    Ok(())
}

/// The place of each comma that would end a tag, were the `!` before it the start of one.
fn commas_after_tags(cx: &Cx<'_>, text: &str) -> Result<Buffer<usize>> {
    let (bytes, mut places, mut done) = (text.as_bytes(), Buffer::new(), 0);
    for start in memchr::memchr_iter(b'!', bytes) {
        let is_verbatim = bytes.get(start + 1) == Some(&b'<');
        if start < done && !is_verbatim {
            continue;
        }
        let ends =
            |byte: &u8| byte.is_ascii_whitespace() || if is_verbatim { b"<>".contains(byte) } else { *byte == b',' };
        let first = start + 1 + usize::from(is_verbatim);
        let end = first + bytes[first..].iter().take_while(|byte| !ends(byte)).count();
        done = if is_verbatim { done } else { end };
        let end = end + usize::from(is_verbatim);
        places.extend(cx, (bytes.get(end) == Some(&b',')).then_some(end))?;
    }
    places.sort_unstable();
    places.room(cx, 0)?.dedup();
    Ok(places)
}

fn with_spaces(text: &str, places: impl Iterator<Item = usize>) -> String {
    let (mut spaced, mut start) = (String::with_capacity(text.len()), 0);
    for place in places {
        spaced.extend([&text[start..place], " "]);
        start = place;
    }
    spaced + &text[start..]
}

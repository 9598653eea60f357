//! Converting text from one encoding to another, by way of Unicode. `String#encode` and `Encoding::Converter` share it.

use std::sync::Arc;

use super::forms::Form;
use super::options::flag;
use super::stream::{Meaning, Sequence, Stream};
use crate::prelude::*;
use crate::string::text::Piece;

/// The bytes that are converted between two polls, and about what each costs.
const QUOTA: usize = 2048;
const BYTE_NANOSECONDS: usize = 16;
/// No conversion makes more of one byte, but for what the options put in.
const MOST_GROWTH: usize = 4;

/// What stands for a character that cannot be converted.
struct Replacement {
    encoding: Encoding,
    bytes: ByteBuffer,
}

/// Why a conversion stopped, just after the bytes that it names.
pub enum Problem {
    Invalid {
        bytes: Vec<u8>,
        read_ahead: Vec<u8>,
    },
    Incomplete(Vec<u8>),
    /// A character that stands for nothing in Unicode.
    Unreadable(Vec<u8>),
    /// A letter that the destination lacks.
    Unwritable(char),
    /// The destination lacks some of the replacement.
    BadReplacement,
}

#[derive(Clone)]
pub struct Transcoder {
    pub from: Encoding,
    pub to: Encoding,
    /// Absent where the text keeps its encoding, and is only decorated.
    streams: Option<(Stream, Stream)>,
    flags: u32,
    /// Absent until the script gives one.
    replacement: Option<Arc<Replacement>>,
    follows_return: bool,
    has_started: bool,
    has_finished: bool,
}

impl Transcoder {
    /// A transcoder with some of the [`flag`]s, if there is a way between the encodings.
    pub fn new(from: Encoding, to: Encoding, flags: u32) -> Option<Self> {
        let keeps_bytes = from == to && from.is_ascii_compatible();
        let streams = if keeps_bytes { None } else { Some((Stream::of(from)?, Stream::of(to)?)) };
        let (follows_return, has_started, has_finished) = (false, false, false);
        ((flags & flag::NEWLINES).count_ones() <= 1).then_some(Self {
            from,
            to,
            streams,
            flags,
            replacement: None,
            follows_return,
            has_started,
            has_finished,
        })
    }

    pub fn flags(&self) -> u32 {
        self.flags
    }

    pub fn replacement(&self) -> (Encoding, &[u8]) {
        match &self.replacement {
            Some(given) => (given.encoding, &given.bytes),
            None => self.default_replacement(),
        }
    }

    fn default_replacement(&self) -> (Encoding, &'static [u8]) {
        match self.to.is_unicode() || self.to.name().starts_with("UTF-") {
            true => (Encoding::UTF_8, "\u{FFFD}".as_bytes()),
            false => (Encoding::US_ASCII, b"?"),
        }
    }

    pub fn set_replacement(&mut self, cx: &Cx<'_>, text: Str<'_>) -> Result<()> {
        let bytes = ByteBuffer::from_slice(cx, text.bytes(cx))?;
        self.replacement = Some(Arc::new(Replacement { encoding: text.encoding(cx), bytes }));
        Ok(())
    }

    /// Converts the start of `rest` onto `out`: little enough to poll after. Unless the text `ends` with them, it
    /// leaves the bytes of an incomplete character.
    pub fn run(&mut self, cx: &Cx<'_>, rest: &mut &[u8], ends: bool, out: &mut ByteBuffer) -> Result<Option<Problem>> {
        let most = (rest.len().min(QUOTA) + self.replacement().1.len()) * MOST_GROWTH;
        let (unread, written) = (rest.len(), out.len());
        let problem = self.run_quota(rest, ends, out.room(cx, most)?);
        cx.work((unread - rest.len()).max(out.len() - written) * BYTE_NANOSECONDS)?;
        Ok(problem)
    }

    fn run_quota(&mut self, rest: &mut &[u8], ends: bool, out: &mut Piece) -> Option<Problem> {
        if !std::mem::replace(&mut self.has_started, true) && self.flags & flag::XML_ATTR_QUOTE != 0 {
            self.write_ascii("\"", out);
        }
        let copies_ascii =
            self.flags & flag::DECORATORS == 0 && self.from.is_ascii_compatible() && self.to.is_ascii_compatible();
        let (least_left, most_written) = (rest.len().saturating_sub(QUOTA), out.len() + QUOTA);
        let forms = Form::of(self.from).zip(Form::of(self.to)).filter(|_| self.flags & flag::DECORATORS == 0);
        while rest.len() > least_left && out.len() < most_written {
            if forms.is_some_and(|(from, to)| from.convert_run(to, rest, out)) {
                continue;
            }
            if copies_ascii && rest[0].is_ascii() {
                let len = rest.iter().take(QUOTA).take_while(|byte| byte.is_ascii()).count();
                out.extend_from_slice(rest.split_off(..len).unwrap_or_default());
                continue;
            }
            let (piece, meaning) = self.read(rest);
            if matches!(piece, Sequence::Incomplete) && !ends {
                break;
            }
            let bytes = rest.split_off(..piece.len_in(rest)).unwrap_or_default();
            let problem = self.convert(piece, meaning, bytes, rest, out);
            if let Some(problem) = problem.and_then(|problem| self.recover(problem, out)) {
                return Some(problem);
            }
        }
        None
    }

    /// Appends whatever must end the text.
    pub fn finish(&mut self, out: &mut Piece) {
        if !std::mem::replace(&mut self.has_finished, true) && self.flags & flag::XML_ATTR_QUOTE != 0 {
            self.write_ascii("\"", out);
        }
        if let Some((_, target)) = &mut self.streams {
            target.finish(out);
        }
    }

    #[inline]
    fn read(&mut self, bytes: &[u8]) -> (Sequence, Meaning) {
        match &mut self.streams {
            Some((source, _)) => source.read(bytes),
            None if bytes[0].is_ascii() => (Sequence::Character(1), Meaning::Letter(bytes[0].into())),
            None => (Sequence::Character(self.from.char_width(bytes)), Meaning::Undefined),
        }
    }

    #[inline]
    fn convert(
        &mut self,
        piece: Sequence,
        meaning: Meaning,
        bytes: &[u8],
        rest: &[u8],
        out: &mut Piece,
    ) -> Option<Problem> {
        let follows_return = std::mem::replace(&mut self.follows_return, matches!(meaning, Meaning::Letter('\r')));
        match (piece, meaning) {
            (Sequence::Incomplete, _) => return Some(Problem::Incomplete(bytes.into())),
            (Sequence::Invalid { read_ahead, .. }, _) => {
                return Some(Problem::Invalid { bytes: bytes.into(), read_ahead: rest[..read_ahead].into() });
            }
            (_, Meaning::Shift) => {}
            (_, Meaning::Undefined) if self.streams.is_none() => out.extend_from_slice(bytes),
            (_, Meaning::Undefined) => return Some(Problem::Unreadable(bytes.into())),
            (_, Meaning::Letter(letter)) => match self.decoration(letter, follows_return) {
                Some(text) => self.write_ascii(text, out),
                None => return self.write(letter, out).is_none().then_some(Problem::Unwritable(letter)),
            },
        }
        None
    }

    /// What the options put in the place of `letter`.
    #[inline]
    fn decoration(&self, letter: char, follows_return: bool) -> Option<&'static str> {
        let has = |flags: u32| self.flags & flags != 0;
        Some(match letter {
            '\r' if has(flag::UNIVERSAL_NEWLINE | flag::LF_NEWLINE) => "\n",
            '\n' if has(flag::UNIVERSAL_NEWLINE | flag::LF_NEWLINE) && follows_return => "",
            '\n' if has(flag::CRLF_NEWLINE) => "\r\n",
            '\n' if has(flag::CR_NEWLINE) => "\r",
            '&' if has(flag::XML_TEXT | flag::XML_ATTR_CONTENT) => "&amp;",
            '<' if has(flag::XML_TEXT | flag::XML_ATTR_CONTENT) => "&lt;",
            '>' if has(flag::XML_TEXT | flag::XML_ATTR_CONTENT) => "&gt;",
            '"' if has(flag::XML_ATTR_CONTENT) => "&quot;",
            '\'' if has(flag::XML_ATTR_CONTENT) => "&apos;",
            _ => return None,
        })
    }

    #[inline]
    fn write(&mut self, letter: char, out: &mut Piece) -> Option<()> {
        match &mut self.streams {
            Some((_, target)) => target.write(letter, out),
            None => letter.is_ascii().then(|| out.push(letter as u8)),
        }
    }

    fn write_ascii(&mut self, text: &str, out: &mut Piece) {
        text.chars().for_each(|letter| _ = self.write(letter, out));
    }

    /// Does what the options say about a problem, or gives it back.
    fn recover(&mut self, problem: Problem, out: &mut Piece) -> Option<Problem> {
        let replaces = match (&problem, self.flags & flag::UNDEF_MASK) {
            (Problem::Invalid { .. } | Problem::Incomplete(_), _) => self.flags & flag::INVALID_REPLACE != 0,
            (&Problem::Unwritable(letter), flag::UNDEF_HEX_CHARREF) => {
                self.write_ascii(&format!("&#x{:X};", u32::from(letter)), out);
                return None;
            }
            (_, undefined) => undefined == flag::UNDEF_REPLACE,
        };
        if !replaces {
            return Some(problem);
        }
        let given = self.replacement.clone();
        let (encoding, bytes) =
            given.as_ref().map_or(self.default_replacement(), |given| (given.encoding, &given.bytes));
        self.insert(encoding, bytes, out).is_none().then_some(Problem::BadReplacement)
    }

    /// Appends other text, undecorated, and returns whether the destination has all of it.
    pub fn insert_str(&mut self, cx: &Cx<'_>, text: Str<'_>, out: &mut ByteBuffer) -> Result<bool> {
        cx.work(text.len(cx) * BYTE_NANOSECONDS)?;
        Ok(self.insert(text.encoding(cx), text.bytes(cx), out.room(cx, text.len(cx) * MOST_GROWTH)?).is_some())
    }

    fn insert(&mut self, encoding: Encoding, mut bytes: &[u8], out: &mut Piece) -> Option<()> {
        if encoding == self.to && !encoding.is_dummy() {
            out.extend_from_slice(bytes);
            return Some(());
        }
        let is_ascii = encoding.is_ascii_compatible() && bytes.is_ascii();
        let mut source = Stream::of(if is_ascii { Encoding::US_ASCII } else { encoding })?;
        while !bytes.is_empty() {
            let (piece, meaning) = source.read(bytes);
            match meaning {
                Meaning::Letter(letter) => self.write(letter, out)?,
                Meaning::Shift => {}
                Meaning::Undefined => return None,
            }
            bytes = &bytes[piece.len_in(bytes)..];
        }
        Some(())
    }
}

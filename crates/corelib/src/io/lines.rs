//! Where a line or a character ends, for IO and whatever is like it.

use memchr::{memchr, memchr2, memmem};

use super::codec::transcode;
use super::option;
use crate::prelude::*;
use crate::string::text::is_searchable_as_bytes;
use crate::support::call::given;

/// What the arguments of `gets` and its like ask for.
pub struct LineRule<'s> {
    /// In the stream's encoding. With none, a line is all that is left.
    separator: Option<&'s [u8]>,
    newline: &'static [u8],
    encoding: Encoding,
    pub limit: Option<usize>,
    pub chomps: bool,
    /// Whether the separator was empty, and so is a blank line.
    pub is_paragraph: bool,
}

/// Where a line ends.
#[derive(Clone, Copy)]
pub struct Cut {
    /// The length of what the script gets.
    pub kept: usize,
    /// The length with the separator.
    pub taken: usize,
    pub has_separator: bool,
}

pub fn newline_in(encoding: Encoding) -> &'static [u8] {
    match if encoding.is_ascii_compatible() { "" } else { encoding.name() } {
        "UTF-16LE" => b"\n\0",
        "UTF-16BE" => b"\0\n",
        "UTF-32LE" => b"\n\0\0\0",
        "UTF-32BE" => b"\0\0\0\n",
        _ => b"\n",
    }
}

pub fn return_in(encoding: Encoding) -> &'static [u8] {
    match newline_in(encoding) {
        b"\n\0" => b"\r\0",
        b"\0\n" => b"\0\r",
        b"\n\0\0\0" => b"\r\0\0\0",
        b"\0\0\0\n" => b"\0\0\0\r",
        _ => b"\r",
    }
}

impl<'s> LineRule<'s> {
    /// Reads `(separator = $/, limit = nil, chomp: false)` or `(limit, chomp: false)`.
    pub fn parse(
        cx: &mut Cx<'s>,
        arguments: &[Value<'s>],
        options: Option<Hash<'s>>,
        encoding: Encoding,
    ) -> Result<Self> {
        let (separator, limit) = match *arguments {
            [] => (cx.global(sym!("$/"))?.as_str(), None),
            [only] if only.is_nil() => (None, None),
            [only] => match cx.try_to_str(only)? {
                Some(separator) => (Some(separator), None),
                None => (cx.global(sym!("$/"))?.as_str(), Some(only)),
            },
            [separator, limit] => (given(Some(separator)).map(|text| cx.to_str(text)).transpose()?, Some(limit)),
            _ => return Err(cx.arity_error(arguments.len(), 0, Some(2))),
        };
        let limit = given(limit).map(|limit| cx.to_i64(limit)).transpose()?.and_then(|limit| limit.try_into().ok());
        let chomps = option(cx, options, sym!("chomp"))?.is_some_and(Value::is_truthy);
        let (newline, is_paragraph) = (newline_in(encoding), separator.is_some_and(|text| text.is_empty(cx)));
        let separator = match separator {
            None => None,
            Some(_) if is_paragraph => Some(cx.string(newline.repeat(2))?.stable_bytes(cx)),
            Some(text) if text.bytes(cx) == b"\n" => Some(newline),
            Some(text) if newline.len() > 1 => Some(transcode(cx, text, encoding, Value::NIL)?.stable_bytes(cx)),
            Some(text) => Some(text.stable_bytes(cx)),
        };
        Ok(LineRule { separator, newline, encoding, limit, chomps, is_paragraph })
    }

    /// Fails for a limit of zero, with which `method` would never end.
    pub fn for_every_line(self, cx: &Cx<'_>, method: &str) -> Result<Self> {
        if self.limit == Some(0) { Err(cx.argument_error(format!("invalid limit: 0 for {method}"))) } else { Ok(self) }
    }

    /// The length of the newlines that `bytes` starts with. In text mode a CR is one too.
    pub fn blank_length(&self, bytes: &[u8], is_universal: bool) -> usize {
        let is_blank = |unit: &&[u8]| *unit == self.newline || (is_universal && *unit == return_in(self.encoding));
        bytes.chunks(self.newline.len()).take_while(is_blank).count() * self.newline.len()
    }

    /// The end of the first line of `bytes`, or `None` if that takes more of them.
    ///
    /// An earlier call has found no end in the first `searched` bytes.
    #[inline]
    pub fn find(&self, bytes: &[u8], searched: usize, is_all: bool) -> Option<Cut> {
        let window = &bytes[..self.limit.map_or(bytes.len(), |limit| limit.min(bytes.len()))];
        if let Some(separator) = self.separator
            && let Some(start) = self.search(window, separator, searched.min(window.len()))
        {
            let taken = start + separator.len();
            let has_return = separator == b"\n" && window[..start].ends_with(b"\r");
            return Some(Cut {
                kept: if self.chomps { start - usize::from(has_return) } else { taken },
                taken,
                has_separator: true,
            });
        }
        let end = match self.limit {
            Some(limit) if limit <= bytes.len() => self.character_boundary(bytes, limit, is_all)?,
            _ => is_all.then_some(bytes.len())?,
        };
        Some(Cut { kept: end, taken: end, has_separator: false })
    }

    /// Like [`Self::find`], for text mode, where CR and CRLF are newlines too.
    pub fn find_universal(&self, bytes: &[u8], searched: usize, is_all: bool) -> Option<Cut> {
        let (unit, end) = (self.newline.len(), self.limit.map_or(bytes.len(), |limit| limit.min(bytes.len())));
        if !self.is_paragraph && self.separator != Some(self.newline) {
            return self.find(bytes, searched, is_all);
        }
        // The last units that were searched may be newlines that waited for the next.
        let mut from = searched.saturating_sub(4 * unit).min(end);
        while let Some(at) = memchr2(b'\r', b'\n', &bytes[from..end]) {
            let start = (from + at) / unit * unit;
            let first = start + self.universal_length(&bytes[start..], is_all)?;
            let taken = if self.is_paragraph { first + self.universal_length(&bytes[first..], is_all)? } else { first };
            if first > start && (taken > first || !self.is_paragraph) {
                return Some(Cut { kept: if self.chomps { start } else { taken }, taken, has_separator: true });
            }
            from = first.max(start + unit).min(end);
        }
        self.find(bytes, searched, is_all)
    }

    /// The length of the LF, CR or CRLF that `bytes` starts with, or zero. `None` if it takes more bytes to tell.
    fn universal_length(&self, bytes: &[u8], is_all: bool) -> Option<usize> {
        let unit = self.newline.len();
        let (skipped, rest) = bytes.strip_prefix(return_in(self.encoding)).map_or((0, bytes), |rest| (unit, rest));
        (is_all || rest.len() >= unit).then(|| skipped + if rest.starts_with(self.newline) { unit } else { 0 })
    }

    #[inline]
    fn search(&self, bytes: &[u8], separator: &[u8], searched: usize) -> Option<usize> {
        // In some encodings a later byte of one character may be the whole of another, though never a newline.
        let is_plain = separator == b"\n" || self.newline.len() > 1 || is_searchable_as_bytes(self.encoding);
        if let ([byte], true) = (separator, is_plain) {
            return memchr(*byte, &bytes[searched..]).map(|at| searched + at);
        }
        let mut from = searched.saturating_sub(separator.len());
        loop {
            let start = from + memmem::find(&bytes[from..], separator)?;
            if start.is_multiple_of(self.newline.len()) && (is_plain || self.encoding.char_start(bytes, start) == start)
            {
                return Some(start);
            }
            from = start + 1;
        }
    }

    /// The first place from `least` on that is not inside a character.
    fn character_boundary(&self, bytes: &[u8], least: usize, is_all: bool) -> Option<usize> {
        let Some(last) = least.checked_sub(1) else { return Some(0) };
        let start = self.encoding.char_start(bytes, last);
        // A character that is cut short at the end has no start yet, so go over the last few bytes.
        let mut end = if start == last && self.encoding == Encoding::UTF_8 { last.saturating_sub(3) } else { start };
        while end < least {
            end += character_length(self.encoding, &bytes[end..], is_all)?;
        }
        Some(end)
    }
}

/// The length of the first character, valid or not. `None` if it takes more bytes to tell.
#[inline]
pub fn character_length(encoding: Encoding, bytes: &[u8], is_all: bool) -> Option<usize> {
    encoding.valid_width(bytes).or_else(|| {
        let is_settled = !bytes.is_empty() && (is_all || encoding.plausible_len(bytes) < bytes.len());
        is_settled.then(|| encoding.char_width(bytes))
    })
}

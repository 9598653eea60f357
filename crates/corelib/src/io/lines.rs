//! Where a line or a character ends, for IO and StringIO alike.

use memchr::{memchr, memchr2, memmem};

use super::codec::transcode;
use super::option;
use crate::prelude::*;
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

fn newline_in(encoding: Encoding) -> &'static [u8] {
    match if encoding.is_ascii_compatible() { "" } else { encoding.name() } {
        "UTF-16LE" => b"\n\0",
        "UTF-16BE" => b"\0\n",
        "UTF-32LE" => b"\n\0\0\0",
        "UTF-32BE" => b"\0\0\0\n",
        _ => b"\n",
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

    /// The length of the newlines that `bytes` starts with.
    pub fn blank_length(&self, bytes: &[u8]) -> usize {
        bytes.chunks(self.newline.len()).take_while(|&unit| unit == self.newline).count() * self.newline.len()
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
        let end = self.limit.map_or(bytes.len(), |limit| limit.min(bytes.len()));
        // The last byte that was searched may be a CR that waited for the next.
        let from = searched.saturating_sub(1).min(end);
        let found = (self.separator == Some(b"\n")).then(|| memchr2(b'\r', b'\n', &bytes[from..end]));
        let Some(start) = found.flatten().map(|at| from + at) else { return self.find(bytes, searched, is_all) };
        let taken = match bytes[start..] {
            [b'\r'] if !is_all => return None,
            [b'\r', b'\n', ..] => start + 2,
            _ => start + 1,
        };
        Some(Cut { kept: if self.chomps { start } else { taken }, taken, has_separator: true })
    }

    #[inline]
    fn search(&self, bytes: &[u8], separator: &[u8], searched: usize) -> Option<usize> {
        if let [byte] = separator {
            return memchr(*byte, &bytes[searched..]).map(|at| searched + at);
        }
        let mut from = searched.saturating_sub(separator.len());
        loop {
            let start = from + memmem::find(&bytes[from..], separator)?;
            if start.is_multiple_of(self.newline.len()) {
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

//! Reading from a StringIO.

use inlay_corelib::library::exports::io::reader::{Destination, Reader, reader_rows};
use inlay_corelib::library::exports::io::{LineRule, character_length, end_of_file, errno, optional_size};
use inlay_corelib::library::exports::support::given;
use inlay_corelib::library::prelude::*;

use super::StringIo;

pub static SHARED: &[MethodRow] = reader_rows!(StringIo<'_>);

pub static METHODS: &[MethodRow] =
    &[method!("read", read), method!("pread", read_at), method!("eof?", is_at_end), method!("eof", is_at_end)];

impl StringIo<'_> {
    /// What is left of `string`.
    #[inline]
    fn rest<'c>(self, cx: &'c Cx<'_>, string: Str<'c>) -> &'c [u8] {
        string.bytes(cx).get(self.state(cx).position..).unwrap_or_default()
    }

    /// Moves on by `taken` bytes, and gives the first `kept` of them.
    #[inline]
    fn take<'t>(self, cx: &mut Cx<'t>, string: Str<'t>, kept: usize, taken: usize) -> Result<Str<'t>> {
        let rest = self.rest(cx, string);
        let text = cx.string_in(self.encoding(cx, string), &rest[..kept.min(rest.len())])?;
        self.state_mut(cx).position += taken;
        Ok(text)
    }
}

impl<'s> Reader<'s> for StringIo<'s> {
    fn value(self) -> Value<'s> {
        self.own.value()
    }

    fn source_encoding(self, cx: &mut Cx<'_>) -> Result<Encoding> {
        Ok(self.encoding(cx, self.readable(cx)?))
    }

    fn next_line<'t>(self, cx: &mut Cx<'t>, rule: &LineRule<'_>) -> Result<Option<Str<'t>>> {
        let string = self.readable(cx)?;
        if rule.limit == Some(0) {
            return self.take(cx, string, 0, 0).map(Some);
        }
        if rule.is_paragraph {
            self.state_mut(cx).position += rule.blank_length(self.rest(cx, string), false);
        }
        let rest = self.rest(cx, string);
        let Some(cut) = rule.find(rest, 0, true).filter(|cut| cut.taken > 0) else { return Ok(None) };
        // Unlike a file's, a paragraph keeps all its blank lines.
        let is_paragraph = rule.is_paragraph && rule.limit.is_none_or(|limit| cut.taken < limit);
        let blank = if is_paragraph { rule.blank_length(&rest[cut.taken..], false) } else { 0 };
        let line = &mut self.state_mut(cx).line;
        *line = line.wrapping_add(1);
        self.take(cx, string, cut.kept + if rule.chomps { 0 } else { blank }, cut.taken + blank).map(Some)
    }

    fn next_character<'t>(self, cx: &mut Cx<'t>) -> Result<Option<Str<'t>>> {
        let string = self.readable(cx)?;
        let length = character_length(self.encoding(cx, string), self.rest(cx, string), true);
        length.map(|length| self.take(cx, string, length, length)).transpose()
    }

    fn next_byte(self, cx: &mut Cx<'_>) -> Result<Option<u8>> {
        let byte = self.rest(cx, self.readable(cx)?).first().copied();
        self.state_mut(cx).position += usize::from(byte.is_some());
        Ok(byte)
    }
}

/// `read(length = nil, buffer = nil) -> String or nil`
fn read<'s>(
    cx: &mut Cx<'s>,
    this: StringIo<'s>,
    length: Option<Value<'s>>,
    buffer: Option<Value<'s>>,
) -> Result<Option<Str<'s>>> {
    let (destination, length) = (Destination::new(cx, buffer)?, optional_size(cx, length, "length")?);
    let string = this.readable(cx)?;
    let count = this.rest(cx, string).len().min(length.unwrap_or(usize::MAX));
    let text = this.take(cx, string, count, count)?;
    match length {
        Some(length) => destination.bytes(cx, text, length),
        None => destination.text(cx, text).map(Some),
    }
}

/// `pread(length, offset, buffer = nil) -> String`
fn read_at<'s>(
    cx: &mut Cx<'s>,
    this: StringIo<'s>,
    length: i64,
    offset: i64,
    buffer: Option<Value<'s>>,
) -> Result<Value<'s>> {
    let too_small = || cx.argument_error(format!("negative string size (or size too big): {length}"));
    let length = usize::try_from(length).map_err(|_| too_small())?;
    if length == 0 {
        return given(buffer).map_or_else(|| cx.value(""), Ok);
    }
    let invalid = format!("pread: Invalid offset argument: {offset}");
    let offset = usize::try_from(offset).map_err(|_| errno(cx, libc::EINVAL, &invalid))?;
    let (destination, string) = (Destination::new(cx, buffer)?, this.readable(cx)?);
    if offset >= string.len(cx) {
        return Err(end_of_file(cx));
    }
    let bytes = string.substring(cx, offset..string.len(cx).min(offset.saturating_add(length)))?;
    destination.bytes(cx, bytes, length).and_then(|bytes| cx.value(bytes))
}

/// `eof? -> bool`
fn is_at_end<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<bool> {
    Ok(this.rest(cx, this.readable(cx)?).is_empty())
}

//! Reading from an IO.

use std::io::SeekFrom;
use std::time::Duration;

use super::codec::{Codec, Internal, Newline, byte_order_mark, transcode};
use super::failure::{end_of_file, errno, io_error, wait_error};
use super::lines::{LineRule, character_length, newline_in, return_in};
use super::reader::{Destination, Reader, bytes_to_unget, character_to_unget, reader_rows};
use super::stream::{ENCODE_OPTIONS, Io, MOST_READ};
use super::{hooks, optional_size};
use crate::exception::should_raise;
use crate::os::Events;
use crate::prelude::*;
use crate::support::call::given;

pub static SHARED: Topic = Topic::new(class::IO, reader_rows!(Io<'_>));

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("read", read),
        method!("readpartial", read_partial),
        method!("sysread", read_unbuffered),
        method!("read_nonblock", read_without_waiting).requiring(1),
        method!("pread", read_at),
        method!("ungetc", unget_character),
        method!("ungetbyte", unget_byte),
        method!("eof?", is_at_end),
        method!("eof", is_at_end),
    ],
);

impl Io<'_> {
    /// Takes `taken` bytes that were read ahead, and gives the first `kept` as text.
    #[inline]
    fn take_text<'t>(self, cx: &mut Cx<'t>, kept: usize, taken: usize) -> Result<Str<'t>> {
        let text = cx.string_in(self.state(cx).codec.source(cx), &self.ahead(cx)[..kept])?;
        self.consume(cx, taken);
        self.decoded(cx, text)
    }

    #[inline]
    fn decoded<'t>(self, cx: &mut Cx<'t>, text: Str<'t>) -> Result<Str<'t>> {
        let codec = self.state(cx).codec;
        if codec.internal.is_none() && codec.newline != Newline::Universal {
            return Ok(text);
        }
        codec.decode(cx, text, self.0.field(cx, ENCODE_OPTIONS))
    }

    /// Takes up to `most` bytes that were read ahead.
    fn take_bytes<'t>(self, cx: &mut Cx<'t>, most: usize) -> Result<Str<'t>> {
        let count = self.ahead(cx).len().min(most);
        let bytes = cx.string_in(Encoding::BINARY, &self.ahead(cx)[..count])?;
        self.consume(cx, count);
        Ok(bytes)
    }

    /// Reads `most` bytes, or all that are left.
    fn read_bytes<'t>(self, cx: &mut Cx<'t>, most: usize) -> Result<Str<'t>> {
        let fill = if self.ahead(cx).is_empty() { Self::gather } else { Self::fill_to };
        // After the end, a terminal would wait again.
        if fill(self, cx, most.min(MOST_READ))? && most > MOST_READ {
            if self.descriptor(cx)?.is_regular() {
                return self.read_long_file(cx, most);
            }
            fill(self, cx, most)?;
        }
        self.take_bytes(cx, most)
    }

    /// Like [`Self::fill_to`], but leaves what follows to `sysread`, to a child, or to whoever else has the file.
    fn gather(self, cx: &mut Cx<'_>, count: usize) -> Result<bool> {
        while self.ahead(cx).len() < count {
            if !self.fill_within(cx, count - self.ahead(cx).len())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Reads in pieces, so that a long file is never in memory twice.
    fn read_long_file<'t>(self, cx: &mut Cx<'t>, most: usize) -> Result<Str<'t>> {
        let left = self.system(cx, |_, file| Ok(file.stat()?.size.saturating_sub(file.seek(SeekFrom::Current(0))?)))?;
        let bytes = cx.string_with_capacity(Encoding::BINARY, most.min(self.ahead(cx).len() + left as usize))?;
        while bytes.len(cx) < most && (!self.ahead(cx).is_empty() || self.fill_by(cx, most - bytes.len(cx))?) {
            let mut ahead = std::mem::take(&mut self.state_mut(cx).ahead);
            let count = ahead.bytes().len().min(most - bytes.len(cx));
            let outcome = bytes.append(cx, &ahead.bytes()[..count]).map(|()| ahead.consume(count));
            self.state_mut(cx).ahead = ahead;
            outcome?;
            cx.work(count)?;
        }
        Ok(bytes)
    }

    /// Reads ahead until there are `count` bytes or no more, and returns whether there are that many.
    fn fill_to(self, cx: &mut Cx<'_>, count: usize) -> Result<bool> {
        while self.ahead(cx).len() < count {
            if !self.fill(cx)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn skip_newlines(self, cx: &mut Cx<'_>, rule: &LineRule<'_>) -> Result<()> {
        while self.fill_to(cx, 1)? {
            match rule.blank_length(self.ahead(cx), self.state(cx).codec.newline == Newline::Universal) {
                0 => break,
                length => self.consume(cx, length),
            }
        }
        Ok(())
    }

    /// The encoding and the length of the byte order mark that comes next.
    fn peek_mark(self, cx: &mut Cx<'_>) -> Result<Option<(Encoding, usize)>> {
        if !self.open(cx)?.reads || !self.fill_to(cx, 1)? || !matches!(self.ahead(cx)[0], 0 | 0xEF | 0xFE | 0xFF) {
            return Ok(None);
        }
        self.fill_to(cx, 4)?;
        Ok(byte_order_mark(self.ahead(cx)))
    }

    /// Takes a byte order mark, if there is one, and reads on in its encoding.
    pub fn follow_mark(self, cx: &mut Cx<'_>) -> Result<Option<Encoding>> {
        let Some((encoding, length)) = self.peek_mark(cx)? else { return Ok(None) };
        self.take_bytes(cx, length)?;
        let Codec { wanted, newline, .. } = self.state(cx).codec;
        let codec = Codec::new(cx, Some(encoding), wanted.map_or(Internal::Default, Internal::Given));
        self.state_mut(cx).codec = Codec { newline, ..codec };
        Ok(Some(encoding))
    }
}

impl<'s> Reader<'s> for Io<'s> {
    fn value(self) -> Value<'s> {
        self.0.value()
    }

    fn source_encoding(self, cx: &mut Cx<'_>) -> Result<Encoding> {
        let codec = self.readable(cx)?.codec;
        if codec.internal.is_some()
            && codec.awaits_mark()
            && let Some((encoding, length)) = self.peek_mark(cx)?
        {
            self.consume(cx, length);
            self.state_mut(cx).codec.marked = Some(encoding);
        }
        Ok(self.state(cx).codec.source(cx))
    }

    fn next_line<'t>(self, cx: &mut Cx<'t>, rule: &LineRule<'_>) -> Result<Option<Str<'t>>> {
        self.readable(cx)?;
        if rule.limit == Some(0) {
            return self.take_text(cx, 0, 0).map(Some);
        }
        if rule.is_paragraph {
            self.skip_newlines(cx, rule)?;
        }
        let (mut searched, mut is_all) = (0, false);
        let is_universal = self.state(cx).codec.newline == Newline::Universal;
        let cut = loop {
            let ahead = self.ahead(cx);
            let found = if is_universal {
                rule.find_universal(ahead, searched, is_all)
            } else {
                rule.find(ahead, searched, is_all)
            };
            if let Some(cut) = found {
                break cut;
            }
            let (length, changes) = (self.ahead(cx).len(), self.state(cx).ahead.changes);
            is_all = !self.fill(cx)?;
            searched = if self.state(cx).ahead.changes == changes { length } else { 0 };
        };
        if cut.taken == 0 {
            return Ok(None);
        }
        let is_whole = cut.has_separator || rule.limit.is_none_or(|limit| cut.taken < limit);
        let line = self.take_text(cx, cut.kept, cut.taken)?;
        if rule.is_paragraph {
            self.skip_newlines(cx, rule)?;
        }
        if is_whole {
            self.state_mut(cx).line += 1;
            cx.store_global(sym!("$."), cx.integer(self.state(cx).line)?);
        }
        Ok(Some(line))
    }

    fn next_character<'t>(self, cx: &mut Cx<'t>) -> Result<Option<Str<'t>>> {
        let (encoding, mut is_all) = (self.source_encoding(cx)?, false);
        let is_universal = self.state(cx).codec.newline == Newline::Universal;
        let (carriage_return, newline) = (return_in(encoding), newline_in(encoding));
        let unit = newline.len();
        if is_universal && self.fill_to(cx, unit)? && self.ahead(cx).starts_with(carriage_return) {
            let is_pair = self.fill_to(cx, 2 * unit)? && self.ahead(cx)[unit..].starts_with(newline);
            let length = if is_pair { 2 * unit } else { unit };
            return self.take_text(cx, length, length).map(Some);
        }
        loop {
            match character_length(encoding, self.ahead(cx), is_all) {
                Some(length) => return self.take_text(cx, length, length).map(Some),
                None if is_all => return Ok(None),
                None => is_all = !self.fill(cx)?,
            }
        }
    }

    fn next_byte(self, cx: &mut Cx<'_>) -> Result<Option<u8>> {
        self.readable_as_bytes(cx)?;
        let byte = self.fill_to(cx, 1)?.then(|| self.ahead(cx)[0]);
        self.consume(cx, byte.is_some().into());
        Ok(byte)
    }
}

/// `read(length = nil, buffer = nil) -> String or nil`
pub fn read<'s>(
    cx: &mut Cx<'s>,
    this: Io<'s>,
    length: Option<Value<'s>>,
    buffer: Option<Value<'s>>,
) -> Result<Option<Str<'s>>> {
    let (length, destination) = (optional_size(cx, length, "length")?, Destination::new(cx, buffer)?);
    if length.is_some() { this.readable_as_bytes(cx) } else { this.readable(cx) }?;
    let bytes = this.read_bytes(cx, length.unwrap_or(usize::MAX))?;
    if let Some(length) = length {
        return destination.bytes(cx, bytes, length);
    }
    bytes.set_encoding(cx, this.state(cx).codec.source(cx))?;
    let text = this.decoded(cx, bytes)?;
    destination.text(cx, text).map(Some)
}

fn wanted(cx: &Cx<'_>, length: i64) -> Result<usize> {
    usize::try_from(length).map_err(|_| cx.argument_error(format!("negative length {length} given")))
}

/// `readpartial(length, buffer = nil) -> String`
fn read_partial<'s>(cx: &mut Cx<'s>, this: Io<'s>, length: i64, buffer: Option<Value<'s>>) -> Result<Str<'s>> {
    let (length, destination) = (wanted(cx, length)?, Destination::new(cx, buffer)?);
    if this.readable_as_bytes(cx)?.ahead.bytes().is_empty() && length > 0 {
        this.fill_by(cx, length)?;
    }
    let bytes = this.take_bytes(cx, length)?;
    destination.bytes(cx, bytes, length)?.ok_or_else(|| end_of_file(cx))
}

/// `sysread(length, buffer = nil) -> String`
fn read_unbuffered<'s>(cx: &mut Cx<'s>, this: Io<'s>, length: i64, buffer: Option<Value<'s>>) -> Result<Str<'s>> {
    match length {
        ..0 => Err(cx.argument_error("negative length")),
        0 => given(buffer)
            .map_or_else(|| cx.string_in(Encoding::BINARY, "").map(Str::value), Ok)
            .and_then(|text| cx.to_str(text)),
        _ if !this.readable(cx)?.ahead.bytes().is_empty() => Err(io_error(cx, "sysread for buffered IO")),
        _ => read_partial(cx, this, length, buffer),
    }
}

/// `read_nonblock(length, buffer = nil, exception: true) -> String, :wait_readable or nil`
fn read_without_waiting<'s>(
    cx: &mut Cx<'s>,
    this: Io<'s>,
    length: i64,
    buffer: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    let (length, destination) = (wanted(cx, length)?, Destination::new(cx, buffer)?);
    let raises = should_raise(cx, keywords)?;
    this.send_request(cx)?;
    if this.readable_as_bytes(cx)?.ahead.bytes().is_empty()
        && length > 0
        && this.try_fill(cx, length, Duration::ZERO)?.is_none()
    {
        let error = |cx| wait_error(cx, sym!("EAGAINWaitReadable"), "read would block");
        return if raises { Err(error(cx)) } else { Ok(sym!("wait_readable").into()) };
    }
    let bytes = this.take_bytes(cx, length)?;
    match destination.bytes(cx, bytes, length)? {
        None if raises => Err(end_of_file(cx)),
        bytes => cx.value(bytes),
    }
}

/// `pread(length, offset, buffer = nil) -> String`
fn read_at<'s>(cx: &mut Cx<'s>, this: Io<'s>, length: i64, offset: i64, buffer: Option<Value<'s>>) -> Result<Str<'s>> {
    let length = usize::try_from(length).map_err(|_| cx.argument_error("negative string size (or size too big)"))?;
    if length == 0 {
        return read_unbuffered(cx, this, 0, buffer);
    }
    let (offset, destination) =
        (u64::try_from(offset).map_err(|_| errno(cx, libc::EINVAL, ""))?, Destination::new(cx, buffer)?);
    this.readable(cx)?;
    let bytes = if hooks::has(cx, sym!("io_pread"))? {
        this.wait(cx, Events::IN, |cx, _| this.read_by_hook(cx, length, Some(offset)))?
    } else {
        let mut buffer = ByteBuffer::new();
        buffer.extend_with(cx, 0, length)?;
        let count = this.system(cx, |_, file| file.read_at(&mut buffer, offset))?;
        cx.string_in(Encoding::BINARY, &buffer[..count])?
    };
    if bytes.is_empty(cx) {
        Err(end_of_file(cx))
    } else {
        destination.bytes(cx, bytes, 0).map(|filled| filled.unwrap_or(bytes))
    }
}

fn unget(cx: &mut Cx<'_>, this: Io<'_>, bytes: &[u8]) -> Result<()> {
    // Each call may move all that is there, and Ruby has a bound too.
    if this.readable(cx)?.ahead.bytes().len() + bytes.len() > 2 * MOST_READ {
        return Err(io_error(cx, "ungetbyte failed"));
    }
    this.make_room_ahead(cx, bytes.len())?;
    cx.work(this.ahead(cx).len() / 16)?;
    this.state_mut(cx).ahead.push_front(bytes);
    Ok(())
}

/// `ungetc(string or integer) -> nil`
fn unget_character<'s>(cx: &mut Cx<'s>, this: Io<'s>, character: Value<'s>) -> Result<()> {
    let (source, internal) = (this.source_encoding(cx)?, this.state(cx).codec.internal);
    let text = character_to_unget(cx, character, internal.unwrap_or(source))?;
    let text = if internal.is_some() { transcode(cx, text, source, Value::NIL)? } else { text };
    let bytes = text.stable_bytes(cx);
    unget(cx, this, bytes)?;
    if internal.is_some() {
        this.state_mut(cx).ahead.mark_characters(bytes.len());
    }
    Ok(())
}

/// `ungetbyte(string or integer) -> nil`
fn unget_byte<'s>(cx: &mut Cx<'s>, this: Io<'s>, byte: Value<'s>) -> Result<()> {
    this.readable_as_bytes(cx)?;
    bytes_to_unget(cx, byte).and_then(|bytes| unget(cx, this, bytes))
}

/// `eof? -> bool`
fn is_at_end<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    this.readable(cx)?;
    Ok(!this.fill_to(cx, 1)?)
}

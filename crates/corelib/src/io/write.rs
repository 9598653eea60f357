//! Writing to an IO.

use std::time::Duration;

use super::failure::{errno, wait_error};
use super::stream::{ENCODE_OPTIONS, Held, Io};
use crate::exception::should_raise;
use crate::os::{Descriptor, Stream};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("write", write),
        method!("syswrite", write_unbuffered),
        method!("write_nonblock", write_without_waiting),
        method!("pwrite", write_at),
        method!("__write_bytes", write_bytes),
        method!("flush", flush),
        method!("fsync", sync_to_disk),
        method!("fdatasync", sync_to_disk),
    ],
);

impl Io<'_> {
    /// Writes `text`, and then a newline if `ends_line`. It returns how many bytes `text` became.
    #[inline]
    pub fn write(self, cx: &mut Cx<'_>, text: Str<'_>, ends_line: bool) -> Result<usize> {
        let state = self.state(cx);
        let is_output = matches!(state.held, Held::Owned(Descriptor::Host(Stream::Output, _)));
        let ending: &[u8] = if ends_line { b"\n" } else { b"" };
        if is_output && state.writes && state.codec.writes_plainly() && cx.os().try_buffer(text.bytes(cx), ending) {
            return Ok(text.len(cx));
        }
        // One system call keeps a line whole among those of other writers.
        let joins = ends_line && text.len(cx) < libc::PIPE_BUF && state.codec.writes_plainly();
        let whole = if joins { cx.concat(text.encoding(cx), &[text.bytes(cx), ending])? } else { text };
        let count = self.write_converted(cx, whole)? - usize::from(joins);
        if ends_line && !joins {
            self.write_converted(cx, cx.string_in(Encoding::US_ASCII, ending)?)?;
        }
        let is_sync = self.state(cx).is_sync || (is_output && cx.os().is_sync());
        if is_sync && (count > 0 || ends_line) { self.flush(cx).map(|()| count) } else { Ok(count) }
    }

    fn write_converted(self, cx: &mut Cx<'_>, text: Str<'_>) -> Result<usize> {
        if text.is_empty(cx) {
            return Ok(0);
        }
        self.check_writable(cx)?;
        let (codec, options) = (self.state(cx).codec, self.0.field(cx, ENCODE_OPTIONS));
        let text = if codec.writes_plainly() { text } else { codec.encode(cx, text, options)? };
        self.write_unconverted(cx, text)
    }

    fn write_unconverted(self, cx: &mut Cx<'_>, text: Str<'_>) -> Result<usize> {
        self.unread(cx)?;
        let mut written = self.try_write(cx, text, 0, Duration::ZERO)?.unwrap_or(0);
        // Another thread may change the string during a wait.
        let text = if written < text.len(cx) { text.frozen_copy(cx)? } else { text };
        while written < text.len(cx) {
            written += self.wait(cx, |cx, slice| self.try_write(cx, text, written, slice))?;
            cx.poll()?;
        }
        Ok(written)
    }

    /// Writes as much as there is room for. `None` if there has been none within `wait`.
    fn write_what_fits(self, cx: &mut Cx<'_>, text: Str<'_>, mut wait: Duration) -> Result<Option<usize>> {
        let mut written = 0;
        while written < text.len(cx) {
            match self.try_write(cx, text, written, std::mem::take(&mut wait))? {
                Some(count) => written += count,
                None => return Ok(Some(written).filter(|&count| count > 0)),
            }
        }
        Ok(Some(written))
    }

    fn try_write(self, cx: &mut Cx<'_>, text: Str<'_>, from: usize, wait: Duration) -> Result<Option<usize>> {
        let outcome = self.outlet(cx)?.write(cx.os(), &text.bytes(cx)[from..], wait);
        self.check(cx, "io_write", outcome)
    }
}

/// `write(*objects) -> Integer`
fn write<'s>(cx: &mut Cx<'s>, this: Io<'s>, objects: Rest<'s>) -> Result<usize> {
    objects.iter().try_fold(0, |total, &object| {
        let text = cx.to_s(object)?;
        Ok(total + this.write(cx, text, false)?)
    })
}

/// `__write_bytes(string) -> Integer`, with no conversion.
fn write_bytes<'s>(cx: &mut Cx<'s>, this: Io<'s>, bytes: Str<'s>) -> Result<usize> {
    this.check_writable(cx)?;
    this.write_unconverted(cx, bytes)
}

/// `syswrite(object) -> Integer`
fn write_unbuffered<'s>(cx: &mut Cx<'s>, this: Io<'s>, object: Value<'s>) -> Result<usize> {
    let text = cx.to_s(object)?;
    this.check_writable(cx)?;
    let is_pipe = matches!(this.outlet(cx)?, ref outlet @ Descriptor::File(_) if !outlet.is_regular());
    if is_pipe {
        return this.wait(cx, |cx, slice| this.write_what_fits(cx, text, slice));
    }
    let count = this.write_unconverted(cx, text)?;
    this.flush(cx).map(|()| count)
}

/// `write_nonblock(object, exception: true) -> Integer or :wait_writable`
fn write_without_waiting<'s>(
    cx: &mut Cx<'s>,
    this: Io<'s>,
    object: Value<'s>,
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    let (text, raises) = (cx.to_s(object)?, should_raise(cx, keywords)?);
    this.check_writable(cx)?;
    this.unread(cx)?;
    match this.write_what_fits(cx, text, Duration::ZERO)? {
        Some(count) => this.flush(cx).and_then(|()| cx.value(count)),
        None if raises => Err(wait_error(cx, sym!("EAGAINWaitWritable"), "write would block")),
        None => Ok(sym!("wait_writable").into()),
    }
}

/// `pwrite(object, offset) -> Integer`
fn write_at<'s>(cx: &mut Cx<'s>, this: Io<'s>, object: Value<'s>, offset: i64) -> Result<usize> {
    let (text, offset) = (cx.to_s(object)?, u64::try_from(offset).map_err(|_| errno(cx, libc::EINVAL, ""))?);
    this.check_writable(cx)?;
    this.unread(cx)?;
    this.system(cx, |cx, file| file.write_at(cx.os(), text.bytes(cx), offset))
}

/// `flush -> self`
fn flush<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Io<'s>> {
    this.flush(cx)?;
    this.unread(cx).map(|()| this)
}

/// `fsync -> 0`
fn sync_to_disk<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<i64> {
    this.flush(cx)?;
    this.system(cx, |_, file| file.sync()).map(|()| 0)
}

//! Writing to an IO.

use std::time::Duration;

use smallvec::{SmallVec, smallvec};

use super::codec::byte_order_mark;
use super::failure::{errno, wait_error};
use super::stream::{ENCODE_OPTIONS, Io};
use super::{hooks, wait};
use crate::exception::should_raise;
use crate::os::{Descriptor, Events};
use crate::prelude::*;
use crate::thread::{self, Waiter};

/// Strings are joined up to this size, since one system call keeps a line whole among those of other processes.
const MOST_JOINED: usize = 1 << 20;

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("write", write),
        method!("syswrite", write_unbuffered),
        method!("write_nonblock", write_without_waiting).requiring(1),
        method!("pwrite", write_at),
        method!("__write_bytes", write_bytes),
        method!("flush", flush),
        method!("fsync", sync_to_disk),
        method!("fdatasync", sync_to_disk),
    ],
);

impl Io<'_> {
    /// Writes `text`, and then a newline if `ends_line`. It returns how many bytes that became.
    #[inline]
    pub fn write(self, cx: &mut Cx<'_>, text: Str<'_>, ends_line: bool) -> Result<usize> {
        let ending: &[u8] = if ends_line { b"\n" } else { b"" };
        if self.state(cx).codec.writes_plainly() && self.try_buffer(cx, text.bytes(cx), ending) {
            return Ok(text.len(cx) + ending.len());
        }
        let text = cx.to_str(text)?;
        let parts = [text, if ends_line { cx.string_in(Encoding::US_ASCII, ending)? } else { text }];
        self.write_parts(cx, &parts[..=ending.len()])
    }

    #[inline]
    fn try_buffer(self, cx: &Cx<'_>, bytes: &[u8], ending: &[u8]) -> bool {
        let state = self.state(cx);
        let may_wait = state.writes && !state.is_sync && state.writing.is_none();
        may_wait
            && state.ahead.bytes().is_empty()
            && state
                .writer
                .as_ref()
                .or(state.descriptor.as_ref())
                .is_some_and(|outlet| outlet.try_buffer(cx.os(), bytes, ending))
    }

    /// Converts `parts`, and writes them with nothing of another thread's in between.
    fn write_parts<'t>(self, cx: &mut Cx<'t>, parts: &[Str<'t>]) -> Result<usize> {
        if parts.iter().all(|part| part.is_empty(cx)) {
            return Ok(0);
        }
        self.check_writable(cx)?;
        let mut parts = parts.iter().map(|&part| self.converted(cx, part)).collect::<Result<SmallVec<[_; 2]>>>()?;
        let total = parts.iter().map(|part| part.len(cx)).sum();
        if parts.len() > 1 && total <= MOST_JOINED {
            let pieces: SmallVec<[_; 2]> = parts.iter().map(|part| part.bytes(cx)).collect();
            parts = smallvec![cx.concat(Encoding::BINARY, &pieces)?];
        }
        if let [only] = parts[..]
            && (self.try_buffer(cx, only.bytes(cx), b"")
                || (self.make_room(cx)? && self.try_buffer(cx, only.bytes(cx), b"")))
        {
            return Ok(total);
        }
        self.write_through(cx, &parts).map(|()| total)
    }

    /// `text` as the stream has it. Only the first text that is converted gets a byte order mark.
    fn converted<'t>(self, cx: &mut Cx<'t>, text: Str<'t>) -> Result<Str<'t>> {
        let codec = self.state(cx).codec;
        if codec.writes_plainly() || Some(text.encoding(cx)) == codec.external.filter(|_| codec.marked.is_some()) {
            return Ok(text);
        }
        let converted = codec.encode(cx, text, self.0.field(cx, ENCODE_OPTIONS))?;
        if codec.awaits_mark() {
            self.state_mut(cx).codec.marked = byte_order_mark(converted.bytes(cx)).map(|(encoding, _)| encoding);
        }
        Ok(converted)
    }

    /// Empties the buffers, and returns whether writes may be held back at all.
    fn make_room(self, cx: &mut Cx<'_>) -> Result<bool> {
        if self.state(cx).is_sync {
            return Ok(false);
        }
        self.unread(cx)?;
        let outlet = self.outlet(cx)?;
        self.flush_descriptor(cx, &outlet, "io_write").map(|()| true)
    }

    /// Gives all of `parts` to the system, once nobody else is in the middle of a write.
    fn write_through(self, cx: &mut Cx<'_>, parts: &[Str<'_>]) -> Result<()> {
        let own = Waiter::current(cx)?;
        self.wait_for_turn(cx, own)?;
        self.unread(cx)?;
        let outer = self.state_mut(cx).writing.replace(own);
        let outcome = parts.iter().try_for_each(|&part| self.write_whole(cx, part));
        self.state_mut(cx).writing = outer;
        if !std::mem::take(&mut self.state_mut(cx).is_awaited) {
            return outcome;
        }
        cx.ensure(outcome, |cx| cx.call(cx.module(class::THREAD), sym!("__wake_io_waiters"), &[]).map(drop))
    }

    fn wait_for_turn(self, cx: &mut Cx<'_>, own: Waiter) -> Result<()> {
        let is_free = |cx: &Cx<'_>| {
            let other = self.state(cx).writing;
            other.is_none_or(|other| !own.can_wait_for(other) || thread::is_left_behind(cx, other.thread))
        };
        while own.fiber.is_some() && !is_free(cx) {
            self.state_mut(cx).is_awaited = true;
            cx.scope(|cx| thread::call_current(cx, sym!("__wait_for_users_of"), &[self.0.value()]).map(drop))?;
        }
        wait::retrying(cx, |cx| Ok(is_free(cx).then_some(())))
    }

    fn write_whole(self, cx: &mut Cx<'_>, text: Str<'_>) -> Result<()> {
        if hooks::has(cx, sym!("io_write"))? {
            let (text, mut written) = (text.frozen_copy(cx)?, 0);
            while written < text.len(cx) {
                written += self.wait(cx, Events::OUT, |cx, _| self.write_by_hook(cx, text, written, None))?;
            }
            return Ok(());
        }
        let mut written = self.try_write(cx, text, 0, Duration::ZERO)?.unwrap_or(0);
        // Another thread may change the string during a wait.
        let text = if written < text.len(cx) { text.frozen_copy(cx)? } else { text };
        while written < text.len(cx) {
            written += self.wait(cx, Events::OUT, |cx, slice| self.try_write(cx, text, written, slice))?;
            cx.check_clock()?;
        }
        Ok(())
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
    if let [object] = *objects {
        let text = cx.to_s(object)?;
        return this.write(cx, text, false);
    }
    let parts = objects.iter().map(|&object| cx.to_s(object)).collect::<Result<SmallVec<[_; 4]>>>()?;
    let is_plain = this.state(cx).codec.writes_plainly();
    match parts[..] {
        [first, second] if is_plain && this.try_buffer(cx, first.bytes(cx), second.bytes(cx)) => {
            Ok(first.len(cx) + second.len(cx))
        }
        _ => this.write_parts(cx, &parts),
    }
}

/// `__write_bytes(string) -> Integer`, with no conversion.
fn write_bytes<'s>(cx: &mut Cx<'s>, this: Io<'s>, bytes: Str<'s>) -> Result<usize> {
    this.check_writable(cx)?;
    let count = bytes.len(cx);
    this.write_through(cx, &[bytes]).map(|()| count)
}

/// `syswrite(object) -> Integer`
fn write_unbuffered<'s>(cx: &mut Cx<'s>, this: Io<'s>, object: Value<'s>) -> Result<usize> {
    let text = cx.to_s(object)?;
    this.check_writable(cx)?;
    if hooks::has(cx, sym!("io_write"))? {
        return this.wait(cx, Events::OUT, |cx, _| this.write_by_hook(cx, text, 0, None));
    }
    match this.outlet(cx)? {
        outlet @ Descriptor::File(_) if !outlet.is_regular() => {
            return this.wait(cx, Events::OUT, |cx, slice| this.write_what_fits(cx, text, slice));
        }
        outlet @ Descriptor::File(_) if outlet.has_pending(cx.os()) => cx.warn("syswrite for buffered IO")?,
        _ => {}
    }
    write_bytes(cx, this, text)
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
        Some(count) => cx.value(count),
        None if raises => Err(wait_error(cx, sym!("EAGAINWaitWritable"), "write would block")),
        None => Ok(sym!("wait_writable").into()),
    }
}

/// `pwrite(object, offset) -> Integer`
fn write_at<'s>(cx: &mut Cx<'s>, this: Io<'s>, object: Value<'s>, offset: i64) -> Result<usize> {
    let (text, offset) = (cx.to_s(object)?, u64::try_from(offset).map_err(|_| errno(cx, libc::EINVAL, ""))?);
    this.check_writable(cx)?;
    this.unread(cx)?;
    if hooks::has(cx, sym!("io_pwrite"))? {
        return this.wait(cx, Events::OUT, |cx, _| this.write_by_hook(cx, text, 0, Some(offset)));
    }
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

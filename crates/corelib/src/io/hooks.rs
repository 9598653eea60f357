//! Reading, writing and closing by way of a fiber scheduler that has hooks for those.

use std::mem;

use super::failure::errno;
use super::stream::Io;
use crate::os::Descriptor;
use crate::prelude::*;
use crate::thread;

/// Whether the running fiber has a scheduler with this hook.
pub fn has(cx: &mut Cx<'_>, hook: Sym) -> Result<bool> {
    cx.scope(|cx| Ok(thread::scheduler_with(cx, hook)?.is_some()))
}

/// The failure that a hook has answered with. `None` asks for a wait and another attempt.
fn failure<T>(cx: &mut Cx<'_>, answer: i64) -> Result<Option<T>> {
    match i32::try_from(answer.unsigned_abs()).unwrap_or(libc::EINVAL) {
        libc::EAGAIN | libc::EINTR => Ok(None),
        number => Err(errno(cx, number, "")),
    }
}

impl Io<'_> {
    /// One attempt to read up to `most` bytes through `io_read`, or from `position` through `io_pread`.
    pub fn read_by_hook<'t>(self, cx: &mut Cx<'t>, most: usize, position: Option<u64>) -> Result<Option<Str<'t>>> {
        let mut arguments = vec![cx.keep(self.0), cx.value(most)?];
        arguments.extend(position.map(|position| cx.value(position)).transpose()?);
        let answer = thread::call_current(cx, sym!("__read_with_scheduler"), &arguments)?;
        answer.as_int().map_or(Ok(answer.as_str()), |number| failure(cx, number))
    }

    /// [`Self::try_fill`] through `io_read`. The hook may itself read from this IO, and must not get what is here.
    pub fn fill_by_hook(self, cx: &mut Cx<'_>, most: usize) -> Result<Option<usize>> {
        cx.scope(|cx| {
            let held = mem::take(&mut self.state_mut(cx).ahead);
            let outcome = self.read_by_hook(cx, most, None);
            let bytes = outcome.as_ref().ok().copied().flatten().map_or(&[][..], |bytes| bytes.stable_bytes(cx));
            if !self.is_closed(cx) {
                let ahead = &mut self.state_mut(cx).ahead;
                let left_by_hook = mem::replace(ahead, held);
                ahead.push_back(bytes);
                ahead.push_back(left_by_hook.bytes());
            }
            outcome.map(|found| found.map(|_| bytes.len()))
        })
    }

    /// One attempt to write `text` from `start` on through `io_write`, or at `position` through `io_pwrite`.
    pub fn write_by_hook(
        self,
        cx: &mut Cx<'_>,
        text: Str<'_>,
        start: usize,
        position: Option<u64>,
    ) -> Result<Option<usize>> {
        cx.scope(|cx| {
            let mut arguments = vec![cx.keep(self.0), text.frozen_copy(cx)?.value(), cx.value(start)?];
            arguments.extend(position.map(|position| cx.value(position)).transpose()?);
            self.flush(cx)?;
            let answer = thread::call_current(cx, sym!("__write_with_scheduler"), &arguments)?;
            let count = cx.to_i64(answer)?;
            usize::try_from(count).map_or_else(|_| failure(cx, count), |count| Ok(Some(count)))
        })
    }
}

/// Offers `descriptor` to `io_close`, and returns whether the scheduler has taken it.
pub fn close(cx: &mut Cx<'_>, descriptor: &Descriptor) -> Result<bool> {
    let Some(scheduler) = thread::scheduler_with(cx, sym!("io_close"))? else { return Ok(false) };
    // A failure is left for the ordinary close to report.
    let Ok(number) = descriptor.flush(cx.os(), Default::default()).and_then(|_| descriptor.number()) else {
        return Ok(false);
    };
    let is_taken = cx.call(scheduler, sym!("io_close"), &[number.into()])?.is_truthy();
    if descriptor.number().is_err() {
        return Ok(true);
    }
    cx.os().set_kept(descriptor, is_taken);
    Ok(is_taken)
}

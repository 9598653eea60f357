//! The one place where a script waits for a pipe, a terminal, a lock or a child.
//!
//! Invariant: no state of the VM is borrowed between two attempts, so other threads and traps run there.

use std::time::{Duration, Instant};

use crate::prelude::*;
use crate::support::call::given;
use crate::{os, thread};

/// Slices start short, since an attempt that can only sleep notices nothing until its slice is over.
const FIRST_SLICE: Duration = Duration::from_micros(100);
const LONGEST_SLICE: Duration = Duration::from_millis(10);

/// Repeats `attempt` until it gives something. Each may block for the time that it is given, which is none at first.
pub fn until<'s, T>(cx: &mut Cx<'s>, mut attempt: impl FnMut(&mut Cx<'s>, Duration) -> Result<Option<T>>) -> Result<T> {
    let (mut slice, mut longest) = (Duration::ZERO, FIRST_SLICE);
    loop {
        if let Some(result) = attempt(cx, slice)? {
            return Ok(result);
        }
        // Whoever is being waited for may be waiting to see a prompt.
        cx.os().offer_output();
        cx.poll()?;
        longest = longest.saturating_add(longest / 4).min(LONGEST_SLICE);
        slice = thread::idle(cx)?.min(longest);
    }
}

/// Like [`until`], but gives `None` once `timeout` is over.
pub fn within<'s, T>(
    cx: &mut Cx<'s>,
    timeout: Option<Duration>,
    mut attempt: impl FnMut(&mut Cx<'s>, Duration) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    until(cx, |cx, slice| {
        let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
        let result = attempt(cx, slice.min(left))?;
        Ok((result.is_some() || left.is_zero()).then_some(result))
    })
}

/// Like [`until`], for an attempt that cannot block.
pub fn retrying<'s, T>(cx: &mut Cx<'s>, mut attempt: impl FnMut(&mut Cx<'s>) -> Result<Option<T>>) -> Result<T> {
    until(cx, |cx, slice| {
        os::sleep(slice);
        attempt(cx)
    })
}

/// A number of seconds to wait, or `nil` for no bound.
pub fn timeout(cx: &mut Cx<'_>, seconds: Option<Value<'_>>) -> Result<Option<Duration>> {
    let Some(seconds) = given(seconds) else { return Ok(None) };
    if !cx.is_a(seconds, class::NUMERIC) {
        return Err(cx.type_error(format!("can't convert {} into time interval", cx.class_name(seconds))));
    }
    match cx.to_f64(seconds)? {
        f64::INFINITY => Ok(None),
        ..0.0 => Err(cx.argument_error("time interval must not be negative")),
        seconds => Duration::try_from_secs_f64(seconds)
            .map(Some)
            .map_err(|_| cx.range_error(format!("{seconds} out of Time range"))),
    }
}

//! Waiting for a host's future. A thread that is alone parks the host's call, and one among others parks itself.

use std::task::{Poll, Waker};

use super::{can_park, park_for};
use crate::prelude::*;

/// Fails unless the running code may begin to wait for a future.
pub fn check_can_wait(cx: &Cx<'_>) -> Result<()> {
    if cx.can_park_call() { Ok(()) } else { Err(cannot_wait(cx)) }
}

#[cold]
fn cannot_wait(cx: &Cx<'_>) -> Error {
    if let Err(stopped) = cx.check_clock() {
        return stopped;
    }
    cx.runtime_error(if cx.is_under_host() {
        "can't call an async function from inside a host function"
    } else {
        "can't call an async function unless the host's call is async"
    })
}

/// Repeats `poll`, each time that its waker has been used, until it is ready.
pub fn wait_for<T>(cx: &mut Cx<'_>, mut poll: impl FnMut(&Waker) -> Poll<T>) -> Result<T> {
    loop {
        if can_park(cx) {
            let (watch, waker) = cx.os().begin_waking();
            if let Poll::Ready(output) = poll(&waker) {
                return Ok(output);
            }
            park_for(cx, watch, None)?;
        } else {
            if let Poll::Ready(output) = cx.with_waker(&mut poll).ok_or_else(|| cannot_wait(cx))? {
                return Ok(output);
            }
            cx.park_call(None)?;
        }
    }
}

//! Closing an IO, or half of one.

use super::failure::io_error;
use super::hooks;
use super::stream::Io;
use crate::os::Descriptor;
use crate::prelude::*;
use crate::system::children;
use crate::thread;

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("close", close),
        method!("close_read", close_read),
        method!("close_write", close_write),
        method!("closed?", is_closed),
        method!("autoclose?", closes_automatically),
        method!("autoclose=", set_closes_automatically),
    ],
);

/// `close -> nil`. It waits for the child, if there is one. The IO is closed even if this fails.
pub fn close<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<()> {
    let state = this.state_mut(cx);
    let Some(descriptor) = state.descriptor.take() else { return Ok(()) };
    let (writer, child) = (state.writer.take(), state.child.take());
    state.ahead.clear();
    let outcome = thread::interrupt_users_of(cx, this.0.value());
    let outcome = cx.ensure(outcome, |cx| writer.map_or(Ok(()), |writer| release(cx, this, &writer)));
    let outcome = cx.ensure(outcome, |cx| release(cx, this, &descriptor));
    cx.ensure(outcome, |cx| child.map_or(Ok(()), |child| children::reap(cx, child)))
}

/// Writes what `descriptor` has buffered, and closes it unless it is another's.
fn release(cx: &mut Cx<'_>, this: Io<'_>, descriptor: &Descriptor) -> Result<()> {
    const FUNCTION: &str = "fptr_finalize_flush";
    cx.os().disturb(descriptor);
    let state = this.state(cx);
    if matches!(descriptor, Descriptor::File(_)) && state.autocloses && state.standard.is_none() {
        let waits = !descriptor.is_regular() && descriptor.has_pending(cx.os());
        let flushed = if waits { this.flush_descriptor(cx, descriptor, FUNCTION) } else { Ok(()) };
        let offered = flushed.and_then(|()| hooks::close(cx, descriptor));
        if matches!(offered, Ok(true)) {
            return Ok(());
        }
        let outcome = descriptor.close(cx.os());
        return offered.and_then(|_| this.check(cx, FUNCTION, outcome));
    }
    if descriptor.has_pending(cx.os()) { this.flush_descriptor(cx, descriptor, FUNCTION) } else { Ok(()) }
}

/// `close_read -> nil`
fn close_read<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<()> {
    let state = this.state_mut(cx);
    if let Some(writer) = state.writer.take() {
        state.reads = false;
        return state.descriptor.replace(writer).map_or(Ok(()), |reader| release(cx, this, &reader));
    }
    match (state.writes, state.child, &state.descriptor) {
        (true, Some(_), _) | (_, _, None) => Ok(()),
        (true, None, _) => Err(io_error(cx, "closing non-duplex IO for reading")),
        (false, ..) => close(cx, this),
    }
}

/// `close_write -> nil`
fn close_write<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<()> {
    let state = this.state_mut(cx);
    if let Some(writer) = state.writer.take() {
        state.writes = false;
        return release(cx, this, &writer);
    }
    match (state.reads, state.child, &state.descriptor) {
        (true, Some(_), _) | (_, _, None) => Ok(()),
        (true, None, _) => Err(io_error(cx, "closing non-duplex IO for writing")),
        (false, ..) => close(cx, this),
    }
}

/// `closed? -> bool`
fn is_closed<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    Ok(this.is_closed(cx))
}

/// `autoclose? -> bool`
fn closes_automatically<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    Ok(this.open(cx)?.autocloses)
}

/// `autoclose = bool`
fn set_closes_automatically<'s>(cx: &mut Cx<'s>, this: Io<'s>, closes: bool) -> Result<bool> {
    if closes != closes_automatically(cx, this)? {
        // Unless another IO owns it too, nothing else would keep it open.
        cx.os().set_kept(&this.descriptor(cx)?, !closes);
        this.state_mut(cx).autocloses = closes;
    }
    Ok(closes)
}

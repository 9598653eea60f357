//! Closing an IO, or half of one.

use super::failure::io_error;
use super::stream::{Held, Io};
use crate::prelude::*;
use crate::system::children;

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

/// `close -> nil`. It waits for the child, if there is one.
pub fn close<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<()> {
    let state = this.state_mut(cx);
    let (held, child) = (std::mem::replace(&mut state.held, Held::Closed), state.child.take());
    state.writer = None;
    state.ahead.clear();
    let descriptor = match held {
        Held::Closed => return Ok(()),
        Held::Borrowed(number) => cx.os().descriptor(number).ok(),
        Held::Owned(descriptor) => Some(descriptor).inspect(|descriptor| descriptor.set_kept(cx.os(), false)),
    };
    descriptor.map_or(Ok(()), |descriptor| this.flush_descriptor(cx, &descriptor, "fptr_finalize_flush"))?;
    child.map_or(Ok(()), |child| children::reap(cx, child))
}

/// `close_read -> nil`
fn close_read<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<()> {
    let state = this.state_mut(cx);
    if let Some(writer) = state.writer.take() {
        (state.held, state.reads) = (Held::Owned(writer), false);
        return Ok(());
    }
    match (state.writes, state.child, &state.held) {
        (true, Some(_), _) | (_, _, Held::Closed) => Ok(()),
        (true, None, _) => Err(io_error(cx, "closing non-duplex IO for reading")),
        (false, ..) => close(cx, this),
    }
}

/// `close_write -> nil`
fn close_write<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<()> {
    let state = this.state_mut(cx);
    if state.writer.take().is_some() {
        state.writes = false;
        return Ok(());
    }
    match (state.reads, state.child, &state.held) {
        (true, Some(_), _) | (_, _, Held::Closed) => Ok(()),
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
    Ok(matches!(this.open(cx)?.held, Held::Owned(_)))
}

/// `autoclose = bool`
fn set_closes_automatically<'s>(cx: &mut Cx<'s>, this: Io<'s>, closes: bool) -> Result<bool> {
    if closes != closes_automatically(cx, this)? {
        let descriptor = this.descriptor(cx)?;
        // Unless another IO owns it too, nothing else would keep it open.
        descriptor.set_kept(cx.os(), !closes);
        this.state_mut(cx).held = if closes { Held::Owned(descriptor) } else { Held::Borrowed(descriptor.number()) };
    }
    Ok(closes)
}

//! One read or write of the system's, past an IO's own buffer. A failure is the negative of its number.

use std::io;
use std::time::Duration;

use super::memory::Size;
use crate::io::stream::Io;
use crate::io::{CALL_NANOSECONDS, wait};
use crate::os::{Descriptor, Events};
use crate::prelude::*;

pub const METHODS: &[MethodRow] = &[method!("__receive", receive), method!("__transmit", transmit)];

/// Repeats `attempt` until it is done, or makes it once if the descriptor is not to block.
fn transfer(
    cx: &mut Cx<'_>,
    descriptor: &Descriptor,
    event: Events,
    mut attempt: impl FnMut(&Cx<'_>, Duration) -> io::Result<Option<usize>>,
) -> Result<i64> {
    cx.work(CALL_NANOSECONDS)?;
    let blocks = descriptor.flags().is_ok_and(|flags| flags & libc::O_NONBLOCK == 0);
    wait::until(cx, descriptor, event, |cx, slice| {
        Ok(match attempt(cx, slice) {
            Ok(Some(count)) => Some(count as i64),
            Ok(None) if blocks => None,
            Ok(None) => Some((-libc::EAGAIN).into()),
            Err(error) => Some((-error.raw_os_error().unwrap_or(libc::EIO)).into()),
        })
    })
}

/// `__receive(io, most, position = nil) -> String, or a failure`
fn receive<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    io: Io<'s>,
    Size(most): Size,
    position: Option<i64>,
) -> Result<Value<'s>> {
    let (source, mut bytes, _claim) = (io.descriptor(cx)?, Vec::new(), Claim::new(cx, most)?);
    let count = transfer(cx, &source, Events::IN, |_, slice| match position {
        None => source.read(&mut bytes, most, slice),
        Some(position) => {
            bytes.resize(most, 0);
            source.read_at(&mut bytes, position as u64).map(Some)
        }
    })?;
    match usize::try_from(count) {
        Ok(count) => cx.string_in(Encoding::BINARY, &bytes[..count]).map(Str::value),
        Err(_) => cx.integer(count),
    }
}

/// `__transmit(io, bytes, start, position = nil) -> a count, or a failure`
fn transmit<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    io: Io<'s>,
    text: Str<'s>,
    Size(start): Size,
    position: Option<i64>,
) -> Result<i64> {
    let (outlet, bytes) = (io.outlet(cx)?, text.stable_bytes(cx).get(start..).unwrap_or_default());
    transfer(cx, &outlet, Events::OUT, |cx, slice| match position {
        None => outlet.write(cx.os(), bytes, slice),
        Some(position) => outlet.write_at(cx.os(), bytes, position as u64).map(Some),
    })
}

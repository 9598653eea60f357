//! Sending and receiving, past an IO's buffer.

use inlay_corelib::library::exports::io::{Io, errno, wait};
use inlay_corelib::library::exports::numeric::CInt;
use inlay_corelib::library::prelude::*;
use inlay_os::Events;
use inlay_os::network::Control;

use crate::{attempt, binary, call};

pub static METHODS: &[MethodRow] =
    &[method!("__send_message", send), method!("__receive", receive), method!("__buffered?", is_buffered)];

/// More than the system takes in the control messages of one call.
const MOST_CONTROL: usize = 1 << 20;

/// `fields` has the level, the type and the data of each.
fn controls<'s>(cx: &mut Cx<'s>, fields: &[Value<'s>]) -> Result<Vec<Control>> {
    let (mut controls, mut size) = (Vec::new(), 0);
    for &[level, kind, data] in fields.as_chunks().0 {
        let (level, kind, data) = (CInt::from_value(cx, level)?.0, CInt::from_value(cx, kind)?.0, cx.to_str(data)?);
        size += size_of::<Control>() + data.len(cx);
        if size > MOST_CONTROL {
            return Err(errno(cx, libc::ENOBUFS, "sendmsg(2)"));
        }
        controls.push(Control { level, kind, data: data.bytes(cx).to_vec() });
    }
    Ok(controls)
}

/// `__send_message(bytes, flags, address or nil, label, waits, *controls) -> Integer or nil`
#[expect(clippy::too_many_arguments)]
fn send<'s>(
    cx: &mut Cx<'s>,
    this: Io<'s>,
    bytes: Str<'s>,
    CInt(flags): CInt,
    address: Value<'s>,
    label: Str<'s>,
    waits: bool,
    fields: Rest<'s>,
) -> Result<Option<usize>> {
    let (label, controls) = (label.stable_bytes(cx), controls(cx, &fields)?);
    let address = address.as_str().map(|address| address.stable_bytes(cx));
    let once =
        |cx: &mut Cx<'s>| call(cx, this, label, |cx, socket| socket.send(bytes.bytes(cx), flags, address, &controls));
    // No event says that a UNIX socket has room again, unless this one is connected to it.
    if waits && address.is_some() {
        return wait::retrying(cx, once).map(Some);
    }
    attempt(cx, this, Events::OUT, waits, once)
}

/// `__receive(most, flags, most_control, keeps_descriptors, label, waits) -> [data, sender, flags, *controls] or nil`
#[expect(clippy::too_many_arguments)]
fn receive<'s>(
    cx: &mut Cx<'s>,
    this: Io<'s>,
    most: i64,
    CInt(flags): CInt,
    most_control: i64,
    keeps_descriptors: bool,
    label: Str<'s>,
    waits: bool,
) -> Result<Option<Vec<Value<'s>>>> {
    let (Ok(most), Ok(most_control)) = (usize::try_from(most), usize::try_from(most_control)) else {
        return Err(cx.argument_error("negative string size (or size too big)"));
    };
    let label = label.stable_bytes(cx);
    let received = attempt(cx, this, Events::IN, waits, |cx| {
        let room = call(cx, this, label, |_, socket| Ok(socket.room_for(most)))?;
        let _claim = Claim::new(cx, room)?;
        call(cx, this, label, |_, socket| socket.receive(room, flags, most_control))
    })?;
    let Some(received) = received else { return Ok(None) };
    let mut parts = vec![binary(cx, &received.data)?, binary(cx, &received.sender)?, received.flags.into()];
    for Control { level, kind, data } in received.controls {
        parts.push(cx.array(&[level.into(), kind.into(), binary(cx, &data)?])?.into());
    }
    for descriptor in &received.descriptors {
        cx.os().set_kept(descriptor, keeps_descriptors);
    }
    Ok(Some(parts))
}

/// `__buffered? -> whether bytes have been read ahead`
fn is_buffered<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    Ok(!this.open(cx)?.ahead.bytes().is_empty())
}

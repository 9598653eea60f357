//! Making, connecting and closing sockets, and their options.

use std::net::Shutdown;

use inlay_corelib::library::exports::io::{Io, Mode, OrRaise, errno, wait, with_room};
use inlay_corelib::library::exports::numeric::CInt;
use inlay_corelib::library::prelude::*;
use inlay_os::network::Progress;
use inlay_os::{Descriptor, Events, FileType};

use crate::{attempt, binary, call};

pub static METHODS: &[MethodRow] = &[
    method!("__open", open),
    method!("__open_pair", open_pair),
    method!("__open_number", open_number),
    method!("__take_over", take_over),
    method!("__bind", bind),
    method!("__listen", listen),
    method!("__begin_connecting", begin_connecting),
    method!("__connected?", is_connected),
    method!("__accept", accept),
    method!("__shut_down", shut_down),
    method!("__close_half", close_half),
    method!("__option", option),
    method!("__set_option", set_option),
    method!("getsockname", own_address),
    method!("getpeername", peer_address),
];

/// Makes `record` an open socket.
fn start<'s>(cx: &mut Cx<'s>, record: Record<'s>, descriptor: Descriptor) -> Result<()> {
    let mode = cx.string("r+b")?.value();
    let mode = Mode::parse(cx, Some(mode), None, libc::O_RDWR)?;
    Io::start(cx, record, descriptor, &mode)?.state_mut(cx).is_sync = true;
    Ok(())
}

/// `__open(family, type, protocol, label) -> nil`
fn open<'s>(cx: &mut Cx<'s>, this: Record<'s>, family: CInt, kind: CInt, protocol: CInt, label: Str<'s>) -> Result<()> {
    let label = label.stable_bytes(cx);
    let descriptor = with_room(cx, |cx| cx.os().new_socket(family.0, kind.0, protocol.0)).or_raise(cx, label)?;
    start(cx, this, descriptor)
}

/// `__open_pair(other, family, type, protocol) -> nil`
fn open_pair<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    other: Record<'s>,
    family: CInt,
    kind: CInt,
    protocol: CInt,
) -> Result<()> {
    let pair = with_room(cx, |cx| cx.os().socket_pair(family.0, kind.0, protocol.0));
    let [first, second] = pair.or_raise(cx, "socketpair(2)")?;
    start(cx, this, first)?;
    start(cx, other, second)
}

/// `__open_number(number) -> nil`
fn open_number<'s>(cx: &mut Cx<'s>, this: Record<'s>, CInt(number): CInt) -> Result<()> {
    const LABEL: &str = "not a socket file descriptor";
    let descriptor = cx.os().descriptor(number).or_raise(cx, LABEL)?;
    cx.os().socket(&descriptor).map(drop).or_raise(cx, LABEL)?;
    if descriptor.stat().or_raise(cx, LABEL)?.kind != FileType::Socket {
        return Err(errno(cx, libc::EBADF, LABEL));
    }
    cx.os().set_kept(&descriptor, false);
    start(cx, this, descriptor)
}

/// `__take_over(other) -> nil`, which leaves `other` closed.
fn take_over<'s>(cx: &mut Cx<'s>, this: Record<'s>, other: Io<'s>) -> Result<()> {
    let descriptor = other.descriptor(cx)?;
    other.state_mut(cx).descriptor = None;
    start(cx, this, descriptor)
}

/// `__bind(address, label) -> 0`
fn bind<'s>(cx: &mut Cx<'s>, this: Io<'s>, address: Str<'s>, label: Str<'s>) -> Result<i32> {
    let label = label.stable_bytes(cx);
    call(cx, this, label, |cx, socket| socket.bind(address.bytes(cx))).map(|()| 0)
}

/// `__listen(backlog) -> 0`
fn listen<'s>(cx: &mut Cx<'s>, this: Io<'s>, CInt(backlog): CInt) -> Result<i32> {
    call(cx, this, b"listen(2)", |_, socket| socket.listen(backlog)).map(|()| 0)
}

/// `__begin_connecting(address, label, waits) -> whether that is all`. It `waits` only for room in a UNIX server's queue.
fn begin_connecting<'s>(cx: &mut Cx<'s>, this: Io<'s>, address: Str<'s>, label: Str<'s>, waits: bool) -> Result<bool> {
    let label = label.stable_bytes(cx);
    wait::retrying(cx, |cx| match call(cx, this, label, |cx, socket| socket.connect(address.bytes(cx)))? {
        Progress::Connected => Ok(Some(true)),
        Progress::Begun => Ok(Some(false)),
        Progress::Crowded if waits => Ok(None),
        Progress::Crowded => Err(errno(cx, libc::EAGAIN, "connect(2)")),
    })
}

/// `__connected?(label) -> bool`
fn is_connected<'s>(cx: &mut Cx<'s>, this: Io<'s>, label: Str<'s>) -> Result<bool> {
    let label = label.stable_bytes(cx);
    call(cx, this, label, |_, socket| socket.is_connected())
}

/// `__accept(blank, waits) -> [blank, address] or nil`. For a `blank` of `nil`, it gives the descriptor's number.
fn accept<'s>(cx: &mut Cx<'s>, this: Io<'s>, blank: Value<'s>, waits: bool) -> Result<Option<Vec<Value<'s>>>> {
    let accepted = attempt(cx, this, Events::IN, waits, |cx| {
        let server = this.descriptor(cx)?;
        with_room(cx, |cx| cx.os().socket(&server)?.accept()).or_raise(cx, "accept(2)")
    })?;
    let Some((descriptor, peer)) = accepted else { return Ok(None) };
    let connection = match blank.as_record() {
        Some(record) => start(cx, record, descriptor).map(|()| blank)?,
        None => {
            cx.os().set_kept(&descriptor, true);
            descriptor.number().or_raise(cx, "")?.into()
        }
    };
    Ok(Some(vec![connection, binary(cx, &peer)?]))
}

/// `__shut_down(how) -> 0`
fn shut_down<'s>(cx: &mut Cx<'s>, this: Io<'s>, CInt(how): CInt) -> Result<i32> {
    let how = match how {
        libc::SHUT_RD => Shutdown::Read,
        libc::SHUT_WR => Shutdown::Write,
        libc::SHUT_RDWR => Shutdown::Both,
        _ => return Err(cx.argument_error("`how' should be either :SHUT_RD, :SHUT_WR, :SHUT_RDWR")),
    };
    call(cx, this, b"shutdown(2)", |_, socket| socket.shut_down(how)).map(|()| 0)
}

/// `__close_half(is_reading) -> whether the other half is open`
fn close_half<'s>(cx: &mut Cx<'s>, this: Io<'s>, is_reading: bool) -> Result<bool> {
    let (descriptor, how) = (this.descriptor(cx)?, if is_reading { Shutdown::Read } else { Shutdown::Write });
    // As in Ruby, a socket that is not connected has nothing to shut down, and that is no error.
    let _ = cx.os().socket(&descriptor).and_then(|socket| socket.shut_down(how));
    let state = this.state_mut(cx);
    *(if is_reading { &mut state.reads } else { &mut state.writes }) = false;
    Ok(state.reads || state.writes)
}

/// `__option(level, name) -> String`
fn option<'s>(cx: &mut Cx<'s>, this: Io<'s>, level: CInt, name: CInt) -> Result<Value<'s>> {
    let value = call(cx, this, b"getsockopt(2)", |_, socket| socket.option(level.0, name.0))?;
    binary(cx, &value)
}

/// `__set_option(level, name, value) -> 0`
fn set_option<'s>(cx: &mut Cx<'s>, this: Io<'s>, level: CInt, name: CInt, value: Str<'s>) -> Result<i32> {
    call(cx, this, b"setsockopt(2)", |cx, socket| socket.set_option(level.0, name.0, value.bytes(cx))).map(|()| 0)
}

/// `getsockname -> String`
fn own_address<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Value<'s>> {
    let address = call(cx, this, b"getsockname(2)", |_, socket| socket.own_address())?;
    binary(cx, &address)
}

/// `getpeername -> String`
fn peer_address<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Value<'s>> {
    let address = call(cx, this, b"getpeername(2)", |_, socket| socket.peer_address())?;
    binary(cx, &address)
}

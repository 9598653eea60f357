//! The library `socket`. Its Rust makes the system's calls, on addresses and options that are bytes; its Ruby gives
//! those their meaning.

#![forbid(unsafe_code)]

mod connection;
mod constants;
mod message;
mod names;

use std::io;
use std::time::Duration;

use inlay_corelib::library::exports::io::{Io, OrRaise};
use inlay_corelib::library::prelude::*;
use inlay_os::network::Socket;
use inlay_os::{Descriptor, Events};

pub static LIBRARY: Library = Library {
    symbols: &[],
    features: &[
        feature!(opaque "socket").defining(CLASSES).with_setup(constants::define),
        feature!(opaque "socket/addrinfo"),
        feature!(opaque "socket/addrinfo_text"),
        feature!(opaque "socket/ancillary_data"),
        feature!(opaque "socket/basic_socket"),
        feature!(opaque "socket/clients"),
        feature!(opaque "socket/interfaces"),
        feature!(opaque "socket/ip_sockets"),
        feature!(opaque "socket/names"),
        feature!(opaque "socket/numbers"),
        feature!(opaque "socket/option"),
        feature!(opaque "socket/servers"),
        feature!(opaque "socket/unix_sockets"),
    ],
};

static CLASSES: &[Definition] = &[
    Definition::class("IO", &[]),
    Definition::subclass("BasicSocket", "IO", &[connection::METHODS, message::METHODS]),
    Definition::subclass("Socket", "BasicSocket", &[names::METHODS]),
];

/// Roughly what a system call takes.
const CALL_NANOSECONDS: usize = 2000;

fn binary<'s>(cx: &Cx<'s>, bytes: &[u8]) -> Result<Value<'s>> {
    cx.string_in(Encoding::BINARY, bytes).map(Str::value)
}

/// Makes a system call on the socket. `label` ends the message of its error.
fn call<T>(
    cx: &mut Cx<'_>,
    this: Io<'_>,
    label: &[u8],
    action: impl FnOnce(&Cx<'_>, Socket<'_>) -> io::Result<T>,
) -> Result<T> {
    cx.work(CALL_NANOSECONDS)?;
    let descriptor = this.descriptor(cx)?;
    cx.os().socket(&descriptor).and_then(|socket| action(cx, socket)).or_raise(cx, label)
}

/// Blocks until `event` may have happened, or `slice` is over.
fn pause(cx: &mut Cx<'_>, descriptor: Descriptor, event: Events, slice: Duration) -> Result<()> {
    if slice.is_zero() { Ok(()) } else { inlay_os::poll(&[(descriptor, event)], slice).map(drop).or_raise(cx, "") }
}

/// Makes `attempt` once, or if it `waits`, at each `event` until it gives something.
fn attempt<'s, T>(
    cx: &mut Cx<'s>,
    this: Io<'_>,
    event: Events,
    waits: bool,
    mut attempt: impl FnMut(&mut Cx<'s>) -> Result<Option<T>>,
) -> Result<Option<T>> {
    if !waits {
        return attempt(cx);
    }
    let outcome = this.wait(cx, event, |cx, slice| {
        let descriptor = this.descriptor(cx)?;
        pause(cx, descriptor, event, slice)?;
        attempt(cx)
    });
    outcome.map(Some)
}

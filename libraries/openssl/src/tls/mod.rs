//! One TLS connection, as a machine that takes and gives bytes. It never waits, and knows no socket.

mod proof;
pub mod settings;

use std::io::{Read, Write};
use std::mem;
use std::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use inlay_corelib::library::prelude::*;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::server::{Accepted, AcceptedAlert, Acceptor};
use rustls::{ClientConnection, Connection};

use self::settings::{Settings, strings};
use crate::{binaries, binary, failure, maybe_binary};

/// What a connection's buffers usually come to. A handshake's messages are at most 64 KiB.
const BYTES: usize = 32 << 10;
const HANDSHAKE_NANOSECONDS: usize = 500_000;

pub static FUNCTIONS: &[MethodRow] =
    &[method!("system_roots", system_roots).singleton(), method!("ip_address", ip_address).singleton()];

pub static METHODS: &[MethodRow] = &[
    method!("client", client).singleton(),
    method!("server", server).singleton(),
    method!("hello", hello),
    method!("answer", answer),
    method!("receive", receive),
    method!("write", write),
    method!("close", close),
    method!("output", output),
    method!("established?", is_established),
    method!("closed_by_peer?", is_closed_by_peer),
    method!("peer_chain", peer_chain),
    method!("suite", suite),
    method!("protocol", protocol),
    method!("export", export),
];

enum Stage {
    /// A server waits for the client's hello.
    Listening(Acceptor),
    /// A server has the hello, by which the script may choose its settings.
    Greeted(Accepted),
    Talking(Connection),
    /// A server has turned the hello down, and has this alert to send.
    Refused(Vec<u8>),
}

struct Tls {
    stage: Stage,
    is_closed_by_peer: bool,
}

type Outcome<T> = std::result::Result<T, Box<dyn std::error::Error>>;

impl Tls {
    fn refuse(&mut self, (error, mut alert): (rustls::Error, AcceptedAlert)) -> Outcome<()> {
        let mut bytes = Vec::new();
        alert.write_all(&mut bytes)?;
        self.stage = Stage::Refused(bytes);
        Err(error.into())
    }

    fn receive(&mut self, mut input: &[u8], plaintext: &mut Vec<u8>) -> Outcome<()> {
        while !input.is_empty() && !self.is_closed_by_peer {
            match &mut self.stage {
                Stage::Listening(acceptor) => {
                    acceptor.read_tls(&mut input)?;
                    match acceptor.accept() {
                        Ok(Some(accepted)) => self.stage = Stage::Greeted(accepted),
                        Ok(None) => {}
                        Err(refusal) => self.refuse(refusal)?,
                    }
                }
                Stage::Talking(connection) => {
                    connection.read_tls(&mut input)?;
                    let state = connection.process_new_packets()?;
                    connection.reader().take(state.plaintext_bytes_to_read() as u64).read_to_end(plaintext)?;
                    self.is_closed_by_peer = state.peer_has_closed();
                }
                Stage::Greeted(_) | Stage::Refused(_) => return Err("unexpected message".into()),
            }
        }
        Ok(())
    }

    fn answer(&mut self, settings: Settings, protocols: Vec<Vec<u8>>, verify_mode: i64) -> Outcome<()> {
        let Stage::Greeted(accepted) = mem::replace(&mut self.stage, Stage::Refused(Vec::new())) else {
            return Err("there is no hello to answer".into());
        };
        match accepted.into_connection(settings.for_server(protocols, verify_mode)?) {
            Ok(connection) => self.stage = Stage::Talking(connection.into()),
            Err(refusal) => self.refuse(refusal)?,
        }
        Ok(())
    }

    fn connection(&mut self) -> Outcome<&mut Connection> {
        match &mut self.stage {
            Stage::Talking(connection) => Ok(connection),
            _ => Err("the handshake has not begun".into()),
        }
    }
}

fn ssl_error(cx: &mut Cx<'_>, message: impl ToString) -> Error {
    failure(cx, ["SSL", "SSLError"], message.to_string())
}

/// Runs a `step` of the machine, and raises its failure.
fn drive<T>(cx: &mut Cx<'_>, this: Record<'_>, step: impl FnOnce(&mut Tls) -> Outcome<T>) -> Result<T> {
    let outcome = this.payload_mut(cx).map_or_else(|| Err("uninitialized connection".into()), step);
    outcome.map_err(|error| ssl_error(cx, error))
}

fn talking<'c>(cx: &'c Cx<'_>, this: Record<'_>) -> Option<&'c Connection> {
    match &this.payload::<Tls>(cx)?.stage {
        Stage::Talking(connection) => Some(connection),
        _ => None,
    }
}

fn start<'s>(cx: &mut Cx<'s>, class: Module<'_>, stage: Stage) -> Result<Record<'s>> {
    cx.work(HANDSHAKE_NANOSECONDS)?;
    let record = cx.record(class.id(), &[], Tls { stage, is_closed_by_peer: false })?;
    record.count_payload_bytes(cx, BYTES);
    Ok(record)
}

/// `Tls.client(settings, protocols, name) -> Tls`. The name is sent only if it is a host's.
fn client<'s>(
    cx: &mut Cx<'s>,
    class: Module<'s>,
    settings: Record<'s>,
    protocols: Array<'s>,
    name: Str<'s>,
) -> Result<Record<'s>> {
    let name = ServerName::try_from(name.bytes(cx)).map_or(Ipv4Addr::UNSPECIFIED.into(), |name| name.to_owned());
    let config = Settings::of(cx, settings)?.for_client(strings(cx, protocols));
    let connection = config.and_then(|config| ClientConnection::new(config, name));
    let connection = connection.map_err(|error| ssl_error(cx, error))?;
    start(cx, class, Stage::Talking(connection.into()))
}

/// `Tls.server -> Tls`
fn server<'s>(cx: &mut Cx<'s>, class: Module<'s>) -> Result<Record<'s>> {
    start(cx, class, Stage::Listening(Acceptor::default()))
}

/// `hello -> [name, *protocols]`, while a hello waits for its answer. The name may be empty.
fn hello<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Option<Vec<Str<'s>>>> {
    let Some(Tls { stage: Stage::Greeted(accepted), .. }) = this.payload(cx) else { return Ok(None) };
    let hello = accepted.client_hello();
    let name = hello.server_name().unwrap_or_default().as_bytes();
    binaries(cx, [name].into_iter().chain(hello.alpn().into_iter().flatten())).map(Some)
}

/// `answer(settings, protocols, verify_mode)`
fn answer<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    settings: Record<'s>,
    protocols: Array<'s>,
    verify_mode: i64,
) -> Result<()> {
    let (settings, protocols) = (Settings::of(cx, settings)?, strings(cx, protocols));
    drive(cx, this, |tls| tls.answer(settings, protocols, verify_mode))
}

/// `receive(bytes) -> String`: takes at most a record from the peer, and gives the plaintext that it completes.
fn receive<'s>(cx: &mut Cx<'s>, this: Record<'s>, bytes: Str<'s>) -> Result<Str<'s>> {
    let (input, mut plaintext) = (bytes.stable_bytes(cx), Vec::new());
    cx.work(input.len())?;
    drive(cx, this, |tls| tls.receive(input, &mut plaintext))?;
    binary(cx, plaintext)
}

/// `write(plaintext)`, of at most a record.
fn write<'s>(cx: &mut Cx<'s>, this: Record<'s>, plaintext: Str<'s>) -> Result<()> {
    let plaintext = plaintext.stable_bytes(cx);
    cx.work(plaintext.len())?;
    drive(cx, this, |tls| Ok(tls.connection()?.writer().write_all(plaintext)?))
}

/// `close`: tells the peer that nothing more will be written.
fn close<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<()> {
    drive(cx, this, |tls| tls.connection().map(|connection| connection.send_close_notify()))
}

/// `output -> String`: takes what is to be sent to the peer.
fn output<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Str<'s>> {
    let mut bytes = Vec::new();
    drive(cx, this, |tls| {
        match &mut tls.stage {
            Stage::Refused(alert) => bytes = mem::take(alert),
            Stage::Talking(connection) => while connection.write_tls(&mut bytes)? > 0 {},
            Stage::Listening(_) | Stage::Greeted(_) => {}
        }
        Ok(())
    })?;
    binary(cx, bytes)
}

/// `established? -> true or false`
fn is_established<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<bool> {
    Ok(talking(cx, this).is_some_and(|connection| !connection.is_handshaking()))
}

/// `closed_by_peer? -> true or false`
fn is_closed_by_peer<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<bool> {
    Ok(this.payload::<Tls>(cx).is_some_and(|tls| tls.is_closed_by_peer))
}

/// `peer_chain -> Array`, of DER, once the peer has proved that it has the key of the first.
fn peer_chain<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Option<Vec<Str<'s>>>> {
    let chain = talking(cx, this).and_then(|connection| connection.peer_certificates());
    chain.map(|chain| binaries(cx, chain)).transpose()
}

/// `suite -> Integer`, once it is agreed.
fn suite<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Option<i32>> {
    let suite = talking(cx, this).and_then(|connection| connection.negotiated_cipher_suite());
    Ok(suite.map(|suite| u16::from(suite.suite()).into()))
}

/// `protocol -> String`, if ALPN has chosen one.
fn protocol<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Option<Str<'s>>> {
    maybe_binary(cx, talking(cx, this).and_then(|connection| connection.alpn_protocol()))
}

/// `export(label, length, context = none) -> String`
fn export<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    label: Str<'s>,
    len: i64,
    context: Option<Str<'s>>,
) -> Result<Str<'s>> {
    let (label, context) = (label.stable_bytes(cx), context.map(|context| context.stable_bytes(cx)));
    let material = drive(cx, this, |tls| {
        // rustls takes for granted that these fit their fields.
        if label.len() > 249 || context.is_some_and(|context| context.len() > u16::MAX.into()) {
            return Err("the label or the context is too long".into());
        }
        Ok(tls.connection()?.export_keying_material(vec![0; u16::try_from(len)?.into()], label, context)?)
    })?;
    binary(cx, material)
}

/// `Native.system_roots -> Array`, of DER. They are public and the script names no path, so they need no grant.
fn system_roots<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Str<'s>>> {
    static ROOTS: LazyLock<Vec<CertificateDer>> = LazyLock::new(|| rustls_native_certs::load_native_certs().certs);
    binaries(cx, ROOTS.iter())
}

/// `Native.ip_address(text) -> String`: its 4 or 16 bytes, if it is one.
fn ip_address<'s>(cx: &mut Cx<'s>, _: Value<'s>, text: Str<'s>) -> Result<Option<Str<'s>>> {
    let octets = text.text(cx).parse().ok().map(|address| match address {
        IpAddr::V4(address) => address.octets().to_vec(),
        IpAddr::V6(address) => address.octets().to_vec(),
    });
    maybe_binary(cx, octets)
}

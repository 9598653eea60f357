//! An IO's position, encodings and other settings.

use std::io::SeekFrom;

use super::codec::{Codec, Internal};
use super::failure::{OrRaise, errno, io_error};
use super::mode::Mode;
use super::open::check_encoding;
use super::stream::{ENCODE_OPTIONS, Io, PATH, TIMEOUT};
use super::wait;
use crate::encoding;
use crate::numeric::CInt;
use crate::os::{Argument, CONTROL_BYTES, Request};
use crate::prelude::*;
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("pos", position),
        method!("tell", position),
        method!("pos=", set_position),
        method!("seek", seek),
        method!("sysseek", seek_unbuffered),
        method!("rewind", rewind),
        method!("lineno", line_number),
        method!("lineno=", set_line_number),
        method!("sync", is_sync),
        method!("sync=", set_sync),
        method!("timeout", timeout),
        method!("timeout=", set_timeout),
        method!("binmode", make_binary),
        method!("binmode?", is_binary),
        method!("external_encoding", external_encoding),
        method!("internal_encoding", internal_encoding),
        method!("set_encoding", set_encoding),
        method!("set_encoding_by_bom", set_encoding_by_mark),
        method!("close_on_exec?", closes_on_exec),
        method!("close_on_exec=", set_closes_on_exec),
        method!("fcntl", control),
        method!("ioctl", control_device),
        method!("tty?", is_terminal),
        method!("isatty", is_terminal),
        method!("fileno", number),
        method!("to_i", number),
        method!("pid", child),
        method!("path", path),
        method!("to_path", path),
        method!("inspect", inspect),
    ],
)
.constants(&[
    constant!("SEEK_SET", |_| Ok(libc::SEEK_SET)),
    constant!("SEEK_CUR", |_| Ok(libc::SEEK_CUR)),
    constant!("SEEK_END", |_| Ok(libc::SEEK_END)),
]);

/// `pos -> Integer`
fn position<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<i64> {
    this.flush(cx)?;
    Ok(this.system(cx, |_, file| file.seek(SeekFrom::Current(0)))? as i64 - this.ahead(cx).len() as i64)
}

/// Moves `offset` bytes from the place that `whence` names, and returns the new position.
pub fn move_to(cx: &mut Cx<'_>, this: Io<'_>, offset: i64, whence: Option<Value<'_>>) -> Result<u64> {
    let whence = match whence.map(|whence| (whence, whence.as_sym())) {
        None => libc::SEEK_SET,
        Some((_, Some(name))) if name == sym!("SET") => libc::SEEK_SET,
        Some((_, Some(name))) if name == sym!("CUR") => libc::SEEK_CUR,
        Some((_, Some(name))) if name == sym!("END") => libc::SEEK_END,
        Some((whence, _)) => cx.to_i64(whence)? as i32,
    };
    this.flush(cx)?;
    let to = match whence {
        libc::SEEK_SET => SeekFrom::Start(offset as u64),
        libc::SEEK_CUR => SeekFrom::Current(offset.saturating_sub(this.ahead(cx).len() as i64)),
        libc::SEEK_END => SeekFrom::End(offset),
        _ => return Err(errno(cx, libc::EINVAL, "")),
    };
    let position = this.system(cx, |_, file| file.seek(to))?;
    this.state_mut(cx).ahead.clear();
    Ok(position)
}

/// `pos = offset`
fn set_position<'s>(cx: &mut Cx<'s>, this: Io<'s>, offset: i64) -> Result<u64> {
    move_to(cx, this, offset, None)
}

/// `seek(offset, whence = :SET) -> 0`
fn seek<'s>(cx: &mut Cx<'s>, this: Io<'s>, offset: i64, whence: Option<Value<'s>>) -> Result<i64> {
    move_to(cx, this, offset, whence).map(|_| 0)
}

/// `sysseek(offset, whence = :SET) -> Integer`
fn seek_unbuffered<'s>(cx: &mut Cx<'s>, this: Io<'s>, offset: i64, whence: Option<Value<'s>>) -> Result<u64> {
    if !this.open(cx)?.ahead.bytes().is_empty() {
        return Err(io_error(cx, "sysseek for buffered IO"));
    }
    if this.outlet(cx)?.has_pending(cx.os()) {
        cx.warn("sysseek for buffered IO")?;
    }
    move_to(cx, this, offset, whence)
}

/// `rewind -> 0`
fn rewind<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<u64> {
    let position = move_to(cx, this, 0, None)?;
    let state = this.state_mut(cx);
    (state.line, state.codec.marked) = (0, None);
    Ok(position)
}

/// `lineno -> Integer`
fn line_number<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<i64> {
    Ok(this.readable(cx)?.line)
}

/// `lineno = number`
fn set_line_number<'s>(cx: &mut Cx<'s>, this: Io<'s>, CInt(line): CInt) -> Result<i32> {
    this.readable(cx)?;
    this.state_mut(cx).line = line.into();
    Ok(line)
}

/// `sync -> bool`
fn is_sync<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    Ok(this.open(cx)?.is_sync)
}

/// `sync = bool`
fn set_sync<'s>(cx: &mut Cx<'s>, this: Io<'s>, is_sync: bool) -> Result<bool> {
    this.open(cx)?;
    this.state_mut(cx).is_sync = is_sync;
    Ok(is_sync)
}

/// `timeout -> Numeric or nil`
fn timeout<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Value<'s>> {
    Ok(this.0.field(cx, TIMEOUT))
}

/// `timeout = seconds or nil`
fn set_timeout<'s>(cx: &mut Cx<'s>, this: Io<'s>, seconds: Value<'s>) -> Result<Value<'s>> {
    this.state_mut(cx).timeout = wait::timeout(cx, Some(seconds))?;
    this.0.set_field(cx, TIMEOUT, seconds).map(|()| seconds)
}

/// `binmode -> self`
fn make_binary<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Io<'s>> {
    this.open(cx)?;
    let state = this.state_mut(cx);
    (state.is_binary, state.codec) = (true, Codec::BINARY);
    Ok(this)
}

/// `binmode? -> bool`
fn is_binary<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    Ok(this.open(cx)?.is_binary)
}

fn encoding_or_nil<'s>(cx: &mut Cx<'s>, encoding: Option<Encoding>) -> Result<Option<Value<'s>>> {
    encoding.map(|encoding| encoding::object(cx, encoding)).transpose()
}

/// `external_encoding -> Encoding or nil`
fn external_encoding<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Option<Value<'s>>> {
    let state = this.state(cx);
    encoding_or_nil(cx, state.codec.external.or_else(|| (!state.writes).then(|| state.codec.source(cx))))
}

/// `internal_encoding -> Encoding or nil`
fn internal_encoding<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Option<Value<'s>>> {
    encoding_or_nil(cx, this.state(cx).codec.internal)
}

/// `set_encoding(external, internal = nil, **options) -> self`
fn set_encoding<'s>(
    cx: &mut Cx<'s>,
    this: Io<'s>,
    external: Value<'s>,
    internal: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Io<'s>> {
    let mut mode = Mode::default();
    mode.codec = match given(internal) {
        Some(internal) => {
            let (external, internal) = (encoding::from_value(cx, external)?, Internal::from_value(cx, internal)?);
            Codec::new(cx, Some(external), internal)
        }
        None if external.is_nil() => Codec::new(cx, None, Internal::Default),
        None => Codec::named(cx, external)?.0,
    };
    let state = this.state(cx);
    (mode.is_binary, mode.codec.newline) = (state.is_binary, state.codec.newline);
    mode.flags = if state.reads { libc::O_RDONLY } else { libc::O_WRONLY };
    check_encoding(cx, &mode)?;
    mode.take_conversions(cx, keywords.hash())?;
    this.0.set_field(cx, ENCODE_OPTIONS, mode.encode_options.map_or(Value::NIL, Hash::value))?;
    this.state_mut(cx).codec = mode.codec;
    Ok(this)
}

/// `set_encoding_by_bom -> Encoding or nil`
fn set_encoding_by_mark<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Option<Value<'s>>> {
    cx.check_frozen(this.0)?;
    let state = this.open(cx)?;
    match state.codec.external {
        _ if !state.is_binary => Err(cx.argument_error("ASCII incompatible encoding needs binmode")),
        _ if state.codec.internal.is_some() => Err(cx.argument_error("encoding conversion is set")),
        Some(external) if external != Encoding::BINARY => {
            Err(cx.argument_error(format!("encoding is set to {} already", external.name())))
        }
        _ => this.follow_mark(cx).and_then(|found| encoding_or_nil(cx, found)),
    }
}

/// `close_on_exec? -> bool`
fn closes_on_exec<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    this.system(cx, |_, file| file.closes_on_exec())
}

/// `close_on_exec = bool`
fn set_closes_on_exec<'s>(cx: &mut Cx<'s>, this: Io<'s>, closes: bool) -> Result<()> {
    this.system(cx, |cx, file| file.set_closes_on_exec(cx.os(), closes))
}

/// `fcntl(command, argument = 0) -> Integer`
fn control<'s>(cx: &mut Cx<'s>, this: Io<'s>, CInt(command): CInt, argument: Option<Value<'s>>) -> Result<i32> {
    this.open(cx)?;
    let number =
        |cx: &mut Cx<'s>| given(argument).map_or(Ok(0), |argument| CInt::from_value(cx, argument).map(|CInt(n)| n));
    match command {
        libc::F_GETFD => closes_on_exec(cx, this).map(i32::from),
        libc::F_SETFD => number(cx).and_then(|flags| set_closes_on_exec(cx, this, flags & 1 != 0)).map(|()| 0),
        libc::F_GETFL => this.system(cx, |_, file| file.flags()),
        libc::F_SETFL => {
            number(cx).and_then(|flags| this.system(cx, |cx, file| file.set_flags(cx.os(), flags))).map(|()| 0)
        }
        libc::F_DUPFD | libc::F_DUPFD_CLOEXEC => {
            let copy = number(cx).and_then(|least| this.system(cx, |cx, file| cx.os().duplicate(file, least)))?;
            cx.os().set_kept(&copy, true);
            if command == libc::F_DUPFD && cx.os().is_unconfined() {
                copy.set_closes_on_exec(cx.os(), false).or_raise(cx, "")?;
            }
            copy.number().or_raise(cx, "")
        }
        libc::F_SETLKW => wait_for_lock(cx, this, libc::F_SETLK, argument),
        libc::F_OFD_SETLKW => wait_for_lock(cx, this, libc::F_OFD_SETLK, argument),
        libc::F_GETLK | libc::F_SETLK | libc::F_OFD_GETLK | libc::F_OFD_SETLK => {
            request(cx, this, Request::File(command), argument, size_of::<libc::flock>())
        }
        _ => request(cx, this, Request::File(command), argument, size_of::<libc::c_long>()),
    }
}

fn wait_for_lock<'s>(cx: &mut Cx<'s>, this: Io<'s>, command: i32, lock: Option<Value<'s>>) -> Result<i32> {
    wait::retrying(cx, |cx| match control(cx, this, CInt(command), lock) {
        Ok(answer) => Ok(Some(answer)),
        Err(error) => {
            let exception = cx.rescue(error, class::SYSTEM_CALL_ERROR)?;
            if cx.ivar(exception, sym!("%errno")) == libc::EAGAIN.into() { Ok(None) } else { Err(cx.raise(exception)) }
        }
    })
}

/// `ioctl(request, argument = 0) -> Integer`
fn control_device<'s>(cx: &mut Cx<'s>, this: Io<'s>, number: i64, argument: Option<Value<'s>>) -> Result<i32> {
    /// What Ruby takes a request to need that does not say.
    const USUAL_BYTES: usize = 256;
    let size = (number >> 16) as usize % CONTROL_BYTES;
    this.open(cx)?;
    request(cx, this, Request::Device(number as u32), argument, size.max(USUAL_BYTES))
}

/// Makes a request of the system. A String as its argument takes the answer, and first grows, as in Ruby, to one byte
/// more than `size`.
fn request<'s>(
    cx: &mut Cx<'s>,
    this: Io<'s>,
    request: Request,
    argument: Option<Value<'s>>,
    size: usize,
) -> Result<i32> {
    let argument = argument.unwrap_or(Value::NIL);
    let Some(text) = cx.try_to_str(argument)? else {
        let is_flag = !argument.is_truthy() || argument == Value::TRUE;
        let number = if is_flag { argument.is_truthy().into() } else { CInt::from_value(cx, argument)?.0 };
        return this.system(cx, |cx, file| file.control(cx.os(), request, Argument::Number(number)));
    };
    cx.check_frozen(text)?;
    let (mut bytes, given) = (Box::new([0; CONTROL_BYTES]), text.len(cx).min(CONTROL_BYTES));
    bytes[..given].copy_from_slice(&text.bytes(cx)[..given]);
    let answer = this.system(cx, |cx, file| file.control(cx.os(), request, Argument::Bytes(&mut bytes)))?;
    text.splice(cx, 0..given, &bytes[..given.max(size + 1)]).map(|()| answer)
}

/// `tty? -> bool`
fn is_terminal<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<bool> {
    Ok(this.descriptor(cx)?.is_terminal(cx.os()))
}

/// `fileno -> Integer`
fn number<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<i32> {
    match this.open(cx)?.standard {
        Some(stream) => Ok(stream as i32),
        None => this.system(cx, |_, file| file.number()),
    }
}

/// `pid -> Integer or nil`
fn child<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Option<i32>> {
    Ok(this.open(cx)?.child)
}

/// `path -> String or nil`
fn path<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Option<Str<'s>>> {
    this.0.field(cx, PATH).as_str().map(|path| path.copy(cx)).transpose()
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<String> {
    let Some(io) = Io::of(cx, this) else { return Ok(cx.default_to_s(this)) };
    let path = io.0.field(cx, PATH).as_str().map(|path| path.text(cx).into_owned());
    let detail = match (path, io.is_closed(cx)) {
        (Some(path), true) => format!("{path} (closed)"),
        (Some(path), false) => path,
        (None, true) => "(closed)".to_owned(),
        (None, false) => match io.descriptor(cx)?.number() {
            Ok(_) => format!("fd {}", number(cx, io)?),
            Err(_) => "(closed)".to_owned(),
        },
    };
    Ok(format!("#<{}:{detail}>", cx.class_name(this)))
}

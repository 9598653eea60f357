//! `StringIO`: a position in a string. The string may change between two calls, so the position may be past its end.

#![forbid(unsafe_code)]

mod read;
mod write;

use inlay_corelib::library::exports::encoding;
use inlay_corelib::library::exports::io::{Mode, WRITING, byte_order_mark, errno, io_error, set_direct_writer};
use inlay_corelib::library::exports::numeric::CInt;
use inlay_corelib::library::exports::support::given;
use inlay_corelib::library::prelude::*;

const STRING_FIELD: usize = 0;
/// The StringIO that this one was copied from, and shares its string and position with.
const ORIGINAL_FIELD: usize = 1;

pub static LIBRARY: Library = Library {
    symbols: &["to_strio"],
    features: &[feature!("stringio/console"), feature!("stringio").defining(STRING_IO).with_setup(set_up)],
};

static STRING_IO: &[Definition] =
    &[Definition::records("StringIO", &[METHODS, read::METHODS, read::SHARED, write::METHODS, WRITING])];

static METHODS: &[MethodRow] = &[
    method!("initialize", initialize).private(),
    method!("initialize_copy", initialize_copy).private(),
    method!("reopen", reopen),
    method!("string", string),
    method!("string=", set_string),
    method!("size", size),
    method!("length", size),
    method!("pos", position),
    method!("tell", position),
    method!("pos=", set_position),
    method!("seek", seek),
    method!("rewind", rewind),
    method!("lineno", line_number),
    method!("lineno=", set_line_number),
    method!("close", close),
    method!("close_read", close_read),
    method!("close_write", close_write),
    method!("closed_read?", is_closed_for_reading),
    method!("closed_write?", is_closed_for_writing),
    method!("external_encoding", external_encoding),
    method!("set_encoding", set_encoding),
    method!("set_encoding_by_bom", set_encoding_by_mark),
];

fn set_up(cx: &mut Cx<'_>) -> Result<()> {
    cx.allow_in_images(|state: &State| Some(*state), None);
    set_direct_writer(cx, write::write_directly);
    Ok(())
}

/// A new StringIO on `text`. It requires the library first.
pub fn open<'s>(cx: &mut Cx<'s>, text: Str<'s>) -> Result<Value<'s>> {
    cx.call(cx.module(class::KERNEL), sym!(cx, "require"), &[cx.string("stringio")?.value()])?;
    let class = cx.module(class::OBJECT).constant(cx, cx.intern(b"StringIO")?)?;
    cx.call(class, sym!(cx, "new"), &[text.value()])
}

/// A copy uses the original's, but for `reads` and `writes`.
#[derive(Clone, Copy, Default)]
struct State {
    position: usize,
    line: i64,
    /// With none it is the string's.
    encoding: Option<Encoding>,
    appends: bool,
    reads: bool,
    writes: bool,
    /// How it was opened.
    could_read: bool,
    could_write: bool,
}

#[derive(Clone, Copy)]
struct StringIo<'s> {
    own: Record<'s>,
    shared: Record<'s>,
}

impl<'s> FromValue<'s> for StringIo<'s> {
    #[inline]
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let own = value.as_record().filter(|record| record.payload::<State>(cx).is_some());
        let own = own.ok_or_else(|| io_error(cx, "uninitialized stream"))?;
        Ok(StringIo { own, shared: own.field(cx, ORIGINAL_FIELD).as_record().unwrap_or(own) })
    }
}

impl StringIo<'_> {
    #[inline]
    fn state<'c>(self, cx: &'c Cx<'_>) -> &'c State {
        self.shared.payload(cx).expect("an initialised StringIO has its state")
    }

    #[inline]
    fn state_mut<'c>(self, cx: &'c mut Cx<'_>) -> &'c mut State {
        self.shared.payload_mut(cx).expect("an initialised StringIO has its state")
    }

    #[inline]
    fn access<'c>(self, cx: &'c Cx<'_>) -> &'c State {
        StringIo { shared: self.own, ..self }.state(cx)
    }

    fn access_mut<'c>(self, cx: &'c mut Cx<'_>) -> &'c mut State {
        StringIo { shared: self.own, ..self }.state_mut(cx)
    }

    /// The string, or a new empty one in place of `nil`.
    #[inline]
    fn string<'t>(self, cx: &Cx<'t>) -> Result<Str<'t>> {
        self.shared.field(cx, STRING_FIELD).as_str().map_or_else(|| cx.string(""), Ok)
    }

    #[inline]
    fn encoding(self, cx: &Cx<'_>, string: Str<'_>) -> Encoding {
        self.state(cx).encoding.unwrap_or_else(|| string.encoding(cx))
    }

    #[inline]
    fn readable<'t>(self, cx: &Cx<'t>) -> Result<Str<'t>> {
        if self.access(cx).reads { self.string(cx) } else { Err(io_error(cx, "not opened for reading")) }
    }

    #[inline]
    fn writable<'t>(self, cx: &Cx<'t>) -> Result<Str<'t>> {
        if self.access(cx).writes { self.modifiable(cx) } else { Err(io_error(cx, "not opened for writing")) }
    }

    #[inline]
    fn modifiable<'t>(self, cx: &Cx<'t>) -> Result<Str<'t>> {
        let string = self.string(cx)?;
        if string.value().is_frozen() { Err(io_error(cx, "not modifiable string")) } else { Ok(string) }
    }
}

/// `StringIO.new(string = "", mode = "r+", **options)`
fn initialize<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    string: Option<Value<'s>>,
    mode: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Record<'s>> {
    let string = match string {
        None => Some(cx.string_in(encoding::defaults(cx).external, "")?),
        Some(string) => given(Some(string)).map(|string| cx.to_str(string)).transpose()?,
    };
    let is_frozen = string.is_some_and(|string| string.value().is_frozen());
    let mode = Mode::parse(cx, mode, keywords.hash(), if is_frozen { libc::O_RDONLY } else { libc::O_RDWR })?;
    if is_frozen && mode.writes() {
        return Err(errno(cx, libc::EACCES, ""));
    }
    if let Some(string) = string.filter(|_| mode.flags & libc::O_TRUNC != 0) {
        string.splice(cx, 0..string.len(cx), b"")?;
    }
    let (reads, writes, appends) = (mode.reads(), mode.writes(), mode.flags & libc::O_APPEND != 0);
    let encoding = mode.codec.external.filter(|_| mode.names_encoding || mode.is_binary);
    let state = State { encoding, appends, reads, writes, could_read: reads, could_write: writes, ..State::default() };
    this.set_payload(cx, state)?;
    this.set_field(cx, STRING_FIELD, string.map_or(Value::NIL, Str::value))?;
    this.set_field(cx, ORIGINAL_FIELD, Value::NIL)?;
    if mode.reads_mark {
        set_encoding_by_mark(cx, StringIo { own: this, shared: this })?;
    }
    Ok(this)
}

fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, source: Value<'s>) -> Result<Record<'s>> {
    let is_own = |cx: &Cx<'s>, value: Value<'s>| value.as_record().is_some_and(|it| it.payload::<State>(cx).is_some());
    let converted = if is_own(cx, source) { Some(source) } else { cx.try_call(source, sym!(cx, "to_strio"), &[])? };
    let converted = converted.filter(|&converted| is_own(cx, converted));
    let converted =
        converted.ok_or_else(|| cx.type_error(format!("can't convert {} into StringIO", cx.class_name(source))))?;
    let source = StringIo::from_value(cx, converted)?;
    if source.shared.value() != this.value() {
        this.set_payload(cx, *source.access(cx))?;
        this.set_field(cx, ORIGINAL_FIELD, source.shared)?;
    }
    Ok(this)
}

/// `reopen(string, mode = "r+") -> self`, `reopen(other) -> self` or `reopen -> self`
fn reopen<'s>(
    cx: &mut Cx<'s>,
    this: StringIo<'s>,
    source: Option<Value<'s>>,
    mode: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Record<'s>> {
    cx.check_frozen(this.own)?;
    match source {
        None => {
            let access = this.access_mut(cx);
            (access.reads, access.writes, access.could_read, access.could_write) = (true, true, true, true);
        }
        Some(source) if source.as_str().is_none() && mode.is_none() => _ = initialize_copy(cx, this.own, source)?,
        Some(_) => _ = initialize(cx, this.own, source, mode, keywords)?,
    }
    StringIo::from_value(cx, this.own.value()).and_then(|this| rewind(cx, this)).map(|_| this.own)
}

/// `string -> String or nil`
fn string<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<Value<'s>> {
    Ok(this.shared.field(cx, STRING_FIELD))
}

/// `string = string`
fn set_string<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, string: Value<'s>) -> Result<Value<'s>> {
    let string = if string.is_nil() { string } else { cx.to_str(string)?.value() };
    this.shared.set_field(cx, STRING_FIELD, string)?;
    this.state_mut(cx).appends = false;
    rewind(cx, this).map(|_| string)
}

/// `size -> Integer`
fn size<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<usize> {
    Ok(this.string(cx)?.len(cx))
}

/// `pos -> Integer`
fn position<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<usize> {
    Ok(this.state(cx).position)
}

/// `pos = offset`
fn set_position<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, offset: i64) -> Result<i64> {
    this.state_mut(cx).position = offset.try_into().map_err(|_| errno(cx, libc::EINVAL, ""))?;
    Ok(offset)
}

/// `seek(offset, whence = SEEK_SET) -> 0`
fn seek<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, offset: i64, whence: Option<Value<'s>>) -> Result<i64> {
    if !this.access(cx).reads && !this.access(cx).writes {
        return Err(io_error(cx, "closed stream"));
    }
    let start = match given(whence).map_or(Ok(CInt(libc::SEEK_SET)), |whence| CInt::from_value(cx, whence))?.0 {
        libc::SEEK_SET => 0,
        libc::SEEK_CUR => this.state(cx).position,
        libc::SEEK_END => size(cx, this)?,
        _ => return Err(errno(cx, libc::EINVAL, "Invalid whence")),
    };
    set_position(cx, this, offset.checked_add(start as i64).unwrap_or(-1)).map(|_| 0)
}

/// `rewind -> 0`
fn rewind<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<i64> {
    let state = this.state_mut(cx);
    (state.position, state.line) = (0, 0);
    Ok(0)
}

/// `lineno -> Integer`
fn line_number<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<i64> {
    Ok(this.state(cx).line)
}

/// `lineno = number`
fn set_line_number<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, line: i64) -> Result<i64> {
    this.state_mut(cx).line = line;
    Ok(line)
}

/// `close -> nil`
fn close<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<()> {
    let access = this.access_mut(cx);
    (access.reads, access.writes) = (false, false);
    Ok(())
}

/// `close_read -> nil`
fn close_read<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<()> {
    if !this.access(cx).could_read {
        return Err(io_error(cx, "closing non-duplex IO for reading"));
    }
    this.access_mut(cx).reads = false;
    Ok(())
}

/// `close_write -> nil`
fn close_write<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<()> {
    if !this.access(cx).could_write {
        return Err(io_error(cx, "closing non-duplex IO for writing"));
    }
    this.access_mut(cx).writes = false;
    Ok(())
}

/// `closed_read? -> bool`
fn is_closed_for_reading<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<bool> {
    Ok(!this.access(cx).reads)
}

/// `closed_write? -> bool`
fn is_closed_for_writing<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<bool> {
    Ok(!this.access(cx).writes)
}

/// `external_encoding -> Encoding`
fn external_encoding<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<Value<'s>> {
    encoding::object(cx, this.encoding(cx, this.string(cx)?))
}

/// `set_encoding(external, internal = nil, options = nil) -> self`, which uses only the first.
fn set_encoding<'s>(cx: &mut Cx<'s>, this: StringIo<'s>, external: Value<'s>, _: Rest<'s>) -> Result<Record<'s>> {
    let encoding = match external.as_str().and_then(|name| name.bytes(cx).iter().position(|&byte| byte == b':')) {
        _ if external.is_nil() => encoding::defaults(cx).external,
        Some(end) => {
            cx.to_str(external)?.substring(cx, 0..end).and_then(|name| encoding::from_value(cx, name.value()))?
        }
        None => encoding::from_value(cx, external)?,
    };
    this.state_mut(cx).encoding = Some(encoding);
    let string = this.string(cx)?;
    if this.access(cx).writes && !string.value().is_frozen() {
        string.set_encoding(cx, encoding)?;
    }
    Ok(this.own)
}

/// `set_encoding_by_bom -> Encoding or nil`
fn set_encoding_by_mark<'s>(cx: &mut Cx<'s>, this: StringIo<'s>) -> Result<Option<Value<'s>>> {
    cx.check_frozen(this.own)?;
    let rest = this.string(cx)?.bytes(cx).get(this.state(cx).position..).unwrap_or_default();
    let Some((encoding, length)) = byte_order_mark(rest).filter(|_| this.access(cx).reads) else {
        return Ok(None);
    };
    let state = this.state_mut(cx);
    (state.encoding, state.position) = (Some(encoding), state.position + length);
    encoding::object(cx, encoding).map(Some)
}

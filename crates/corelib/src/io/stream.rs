//! IO, whose instances are the three standard streams.

use crate::exception::errno::system_error;
use crate::os::{self, Stream};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("write", write),
        method!("flush", flush),
        method!("sync", sync),
        method!("sync=", set_sync),
        method!("tty?", is_terminal),
        method!("isatty", is_terminal),
        method!("fileno", number),
        method!("to_i", number),
        method!("inspect", inspect),
        method!("read", read),
        method!("eof?", is_at_end),
        method!("eof", is_at_end),
        method!("__read_line", read_line),
    ],
);

pub static STANDARD: Topic = Topic::new(class::OBJECT, &[])
    .constants(&[
        constant!("STDIN", |cx| standard(cx, Stream::Input)),
        constant!("STDOUT", |cx| standard(cx, Stream::Output)),
        constant!("STDERR", |cx| standard(cx, Stream::Error)),
    ])
    .globals(&[
        GlobalRow::new(sym!("$stdin")).initially(|cx| standard(cx, Stream::Input)),
        GlobalRow::new(sym!("$stdout"))
            .initially(|cx| standard(cx, Stream::Output))
            .on_assignment(|cx, value| writable(cx, "$stdout", value)),
        GlobalRow::new(sym!("$stderr"))
            .initially(|cx| standard(cx, Stream::Error))
            .on_assignment(|cx, value| writable(cx, "$stderr", value)),
        GlobalRow::new(sym!("$>")).alias_of(sym!("$stdout")),
    ]);

/// The one object for `stream`.
fn standard<'s>(cx: &mut Cx<'s>, stream: Stream) -> Result<Value<'s>> {
    let key = [sym!("%stdin"), sym!("%stdout"), sym!("%stderr")][stream as usize];
    if cx.registered(key).is_nil() {
        let io = cx.record(class::IO, &[Value::from(stream == Stream::Error)], stream)?;
        cx.register(key, io);
    }
    Ok(cx.registered(key))
}

fn writable<'s>(cx: &mut Cx<'s>, name: &str, value: Value<'s>) -> Result<Value<'s>> {
    if cx.responds_to(value, sym!("write"), false)? {
        return Ok(value);
    }
    Err(cx.type_error(format!("{name} must have write method, {} given", cx.class_name(value))))
}

fn stream_of(cx: &Cx<'_>, io: Record<'_>) -> Result<Stream> {
    io.payload::<Stream>(cx).copied().ok_or_else(|| cx.error(class::IO_ERROR, "uninitialized stream"))
}

/// The stream that `target.write` goes straight to, if it is the built-in one.
pub fn direct_stream(cx: &Cx<'_>, target: Value<'_>) -> Option<Stream> {
    let stream = *target.as_record()?.payload::<Stream>(cx)?;
    cx.is_builtin(target, sym!("write")).then_some(stream)
}

/// Writes `text`, and then a newline if `ends_line`.
pub fn write_text(cx: &mut Cx<'_>, stream: Stream, text: Str<'_>, ends_line: bool) -> Result<()> {
    if stream == Stream::Input {
        return Err(cx.error(class::IO_ERROR, "not opened for writing"));
    }
    let written = os::write(cx, stream, text.bytes(cx));
    written
        .and_then(|()| if ends_line { os::write(cx, stream, b"\n") } else { Ok(()) })
        .map_err(|error| system_error(cx, &error, ""))
}

/// `write(*objects) -> Integer`
fn write<'s>(cx: &mut Cx<'s>, this: Record<'s>, objects: Rest<'s>) -> Result<usize> {
    let (stream, mut total) = (stream_of(cx, this)?, 0);
    for &object in objects.iter() {
        let text = cx.to_s(object)?;
        write_text(cx, stream, text, false)?;
        total += text.len(cx);
    }
    Ok(total)
}

/// `flush -> self`
fn flush<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<Record<'s>> {
    os::flush(cx).map(|()| this).map_err(|error| system_error(cx, &error, ""))
}

/// `sync -> bool`
fn sync<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<bool> {
    Ok(this.field(cx, 0).is_truthy())
}

/// `sync = bool`
fn set_sync<'s>(cx: &mut Cx<'s>, this: Record<'s>, is_sync: bool) -> Result<bool> {
    this.set_field(cx, 0, Value::from(is_sync))?;
    if stream_of(cx, this)? == Stream::Output {
        os::set_sync(cx, is_sync);
    }
    Ok(is_sync)
}

/// `tty? -> bool`
fn is_terminal<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<bool> {
    Ok(os::is_terminal(cx, stream_of(cx, this)?))
}

/// `fileno -> Integer`
fn number<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<usize> {
    Ok(stream_of(cx, this)? as usize)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<String> {
    Ok(match this.payload::<Stream>(cx) {
        Some(&stream) => format!("#<IO:<{}>>", ["STDIN", "STDOUT", "STDERR"][stream as usize]),
        None => cx.default_to_s(this),
    })
}

fn read_some(cx: &mut Cx<'_>, io: Record<'_>, take: impl FnOnce(&[u8]) -> usize) -> Result<usize> {
    if stream_of(cx, io)? != Stream::Input {
        return Err(cx.error(class::IO_ERROR, "not opened for reading"));
    }
    os::read(cx, take).map_err(|error| system_error(cx, &error, "<STDIN>"))
}

/// Reads up to `limit` bytes, and no further than the first `separator` unless that is empty.
fn read_until(cx: &mut Cx<'_>, io: Record<'_>, separator: &[u8], limit: usize) -> Result<Vec<u8>> {
    let mut text = Vec::new();
    while text.len() < limit && (separator.is_empty() || !text.ends_with(separator)) {
        let count = read_some(cx, io, |chunk| {
            let chunk = &chunk[..chunk.len().min(limit - text.len())];
            let end = separator.last().and_then(|&last| memchr::memchr(last, chunk)).map_or(chunk.len(), |at| at + 1);
            text.extend_from_slice(&chunk[..end]);
            end
        })?;
        if count == 0 {
            break;
        }
        cx.reserve(text.len())?;
    }
    Ok(text)
}

/// `read(length = nil) -> String or nil`
fn read<'s>(cx: &mut Cx<'s>, this: Record<'s>, length: Option<Value<'s>>) -> Result<Option<Str<'s>>> {
    let Some(length) = super::file::optional_size(cx, length, "length")? else {
        let text = read_until(cx, this, b"", usize::MAX)?;
        return cx.string(text).map(Some);
    };
    let bytes = read_until(cx, this, b"", length)?;
    (length == 0 || !bytes.is_empty()).then(|| cx.string_in(Encoding::BINARY, bytes)).transpose()
}

/// `eof? -> bool`
fn is_at_end<'s>(cx: &mut Cx<'s>, this: Record<'s>) -> Result<bool> {
    let mut is_at_end = false;
    read_some(cx, this, |chunk| {
        is_at_end = chunk.is_empty();
        0
    })?;
    Ok(is_at_end)
}

/// `__read_line(separator, limit) -> String or nil`; either may be `nil`.
fn read_line<'s>(cx: &mut Cx<'s>, this: Record<'s>, separator: Value<'s>, limit: Value<'s>) -> Result<Option<Str<'s>>> {
    let separator = if separator.is_nil() { None } else { Some(cx.to_str(separator)?) };
    let separator =
        separator.map_or(&b""[..], |text| if text.is_empty(cx) { b"\n\n" } else { text.bytes(cx) }).to_vec();
    let limit = if limit.is_nil() { usize::MAX } else { usize::try_from(cx.to_i64(limit)?).unwrap_or(usize::MAX) };
    // Whoever is typing should see the prompt.
    flush(cx, this)?;
    let line = read_until(cx, this, &separator, limit)?;
    (limit == 0 || !line.is_empty()).then(|| cx.string(line)).transpose()
}

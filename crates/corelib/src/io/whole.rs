//! IO's class methods that open a file, read or write it, and close it.

use super::close::close;
use super::codec::Codec;
use super::control::move_to;
use super::lines::LineRule;
use super::mode::Mode;
use super::open::start_file;
use super::path::path_string;
use super::reader::{self, Reader};
use super::stream::Io;
use super::{option, optional_size};
use crate::prelude::*;
use crate::support::call::given;

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("read", read).singleton(),
        method!("binread", read_binary).singleton(),
        method!("readlines", read_lines).singleton(),
        method!("foreach", each_line).singleton(),
        method!("write", write::<false>).singleton(),
        method!("binwrite", write::<true>).singleton(),
    ],
);

/// Runs `body` on the open file. `flags` are for when the options give no mode.
fn with_file<'s, R>(
    cx: &mut Cx<'s>,
    path: Value<'s>,
    options: Option<Hash<'s>>,
    flags: i32,
    body: impl FnOnce(&mut Cx<'s>, Io<'s>) -> Result<R>,
) -> Result<R> {
    let path = path_string(cx, path)?;
    let (mode, permissions) = match option(cx, options, sym!("open_args"))? {
        Some(arguments) => {
            let mut arguments = cx.to_ary(arguments)?.to_buffer(cx)?;
            let options = arguments.last().and_then(|last| last.as_hash());
            arguments.truncate(arguments.len() - usize::from(options.is_some()));
            (Mode::parse(cx, arguments.first().copied(), options, libc::O_RDONLY)?, arguments.get(1).copied())
        }
        None => (Mode::parse(cx, None, options, flags)?, option(cx, options, sym!("perm"))?),
    };
    let file = start_file(cx, cx.record(class::FILE, &[], ())?, path, &mode, permissions)?;
    let outcome = body(cx, file);
    cx.ensure(outcome, |cx| close(cx, file))
}

fn read_part<'s>(
    cx: &mut Cx<'s>,
    file: Io<'s>,
    length: Option<Value<'s>>,
    offset: Option<i64>,
) -> Result<Option<Str<'s>>> {
    offset.map(|offset| move_to(cx, file, offset, None)).transpose()?;
    super::read::read(cx, file, length, None)
}

/// `IO.read(path, length = nil, offset = nil, **options) -> String or nil`
fn read<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: Value<'s>,
    length: Option<Value<'s>>,
    offset: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Option<Str<'s>>> {
    let offset = optional_size(cx, offset, "offset")?.map(|offset| offset as i64);
    with_file(cx, path, keywords.hash(), libc::O_RDONLY, |cx, file| read_part(cx, file, length, offset))
}

/// `IO.binread(path, length = nil, offset = nil) -> String or nil`
fn read_binary<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: Value<'s>,
    length: Option<Value<'s>>,
    offset: Option<Value<'s>>,
) -> Result<Option<Str<'s>>> {
    let offset = given(offset).map(|offset| cx.to_i64(offset)).transpose()?;
    with_file(cx, path, None, libc::O_RDONLY, |cx, file| {
        file.state_mut(cx).codec = Codec::BINARY;
        read_part(cx, file, length, offset)
    })
}

/// `IO.readlines(path, separator = $/, limit = nil, chomp: false, **options) -> Array`
fn read_lines<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: Value<'s>,
    rest: Rest<'s>,
    keywords: Keywords<'s>,
) -> Result<Array<'s>> {
    with_file(cx, path, keywords.hash(), libc::O_RDONLY, |cx, file| reader::read_lines(cx, file, rest, keywords))
}

/// `IO.foreach(path, separator = $/, limit = nil, chomp: false, **options) { |line| } -> nil`
fn each_line<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    path: Value<'s>,
    rest: Rest<'s>,
    keywords: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let Some(block) = block else {
        return reader::enumerator(cx, this, sym!("foreach"), &[&[path], &rest[..]].concat(), keywords.hash());
    };
    with_file(cx, path, keywords.hash(), libc::O_RDONLY, |cx, file| {
        let encoding = file.source_encoding(cx)?;
        let rule = LineRule::parse(cx, &rest, keywords.hash(), encoding)?;
        reader::yield_lines(cx, file, &rule.for_every_line(cx, "foreach")?, block)
    })?;
    cx.set_last_line(Value::NIL);
    Ok(Value::NIL)
}

/// `IO.write(path, object, offset = nil, **options) -> Integer`, and `IO.binwrite`.
fn write<'s, const IS_BINARY: bool>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: Value<'s>,
    object: Value<'s>,
    offset: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<usize> {
    // Whatever can fail does so before the file is emptied.
    let (text, offset) = (cx.to_s(object)?, given(offset).map(|offset| cx.to_i64(offset)).transpose()?);
    let flags = libc::O_WRONLY | libc::O_CREAT | if offset.is_none() { libc::O_TRUNC } else { 0 };
    with_file(cx, path, keywords.hash(), flags, |cx, file| {
        if IS_BINARY {
            file.state_mut(cx).codec = Codec::BINARY;
        }
        offset.map(|offset| move_to(cx, file, offset, None)).transpose()?;
        file.check_writable(cx)?;
        file.write(cx, text, false)
    })
}

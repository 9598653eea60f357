//! Opening and copying IO objects.

use std::io::{self, SeekFrom};

use super::failure::{OrRaise, errno, io_error};
use super::mode::Mode;
use super::path::path_string;
use super::stream::{ENCODE_OPTIONS, Io, PATH, ReadAhead, State};
use super::{close, option, wait};
use crate::numeric::CInt;
use crate::os::{Descriptor, FileType, Stream, System};
use crate::prelude::*;
use crate::support::call::{forwarded, given};

pub static METHODS: Topic = Topic::new(
    class::IO,
    &[
        method!("open", open).singleton(),
        method!("for_fd", for_descriptor).singleton(),
        method!("sysopen", open_descriptor).singleton(),
        method!("try_convert", try_convert).singleton(),
        method!("__pipe", pipe).singleton(),
        method!("initialize", initialize).private(),
        method!("initialize_copy", initialize_copy).private(),
        method!("__access", access),
        method!("__attach", attach),
        method!("reopen", reopen),
    ],
);

pub static FILE: Topic = Topic::new(class::FILE, &[method!("initialize", initialize_file).private()]);

/// Makes a descriptor. If there are too many, it first has the collector close those that are garbage.
pub fn with_room<T>(cx: &mut Cx<'_>, make: impl Fn(&Cx<'_>) -> io::Result<T>) -> io::Result<T> {
    match make(cx) {
        Err(error) if matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE)) => {
            cx.compact();
            make(cx)
        }
        outcome => outcome,
    }
}

/// Opens a file, waiting for a reader if it is a named pipe.
fn open_path(cx: &mut Cx<'_>, path: Str<'_>, flags: i32, permissions: Option<Value<'_>>) -> Result<Descriptor> {
    let bits = given(permissions).map_or(Ok(0o666), |bits| cx.to_i64(bits))? as u32;
    let path = path.stable_bytes(cx);
    let lacks_reader = |cx: &Cx<'_>, error: &io::Error| {
        error.raw_os_error() == Some(libc::ENXIO)
            && flags & libc::O_NONBLOCK == 0
            && cx.os().metadata(path).is_ok_and(|found| found.kind == FileType::Fifo)
    };
    wait::retrying(cx, |cx| match with_room(cx, |cx| cx.os().open(path, flags, bits)) {
        Err(error) if lacks_reader(cx, &error) => Ok(None),
        outcome => outcome.map(Some).or_raise_in(cx, "rb_sysopen", path),
    })
}

pub fn check_encoding(cx: &Cx<'_>, mode: &Mode<'_>) -> Result<()> {
    if mode.reads() && !mode.is_binary && mode.codec.internal.is_none() && !mode.codec.source(cx).is_ascii_compatible()
    {
        return Err(cx.argument_error("ASCII incompatible encoding needs binmode"));
    }
    Ok(())
}

/// Makes `record` an open file.
pub fn start_file<'s>(
    cx: &mut Cx<'s>,
    record: Record<'s>,
    path: Str<'s>,
    mode: &Mode<'s>,
    permissions: Option<Value<'s>>,
) -> Result<Io<'s>> {
    check_encoding(cx, mode)?;
    let descriptor = open_path(cx, path, mode.flags, permissions)?;
    if mode.flags & libc::O_APPEND != 0 && descriptor.is_regular() && !mode.reads() {
        descriptor.seek(SeekFrom::End(0)).or_raise(cx, "")?;
    }
    let file = Io::start(cx, record, descriptor, mode)?;
    record.set_field(cx, PATH, path.frozen_copy(cx)?)?;
    if mode.reads_mark {
        file.follow_mark(cx)?;
    }
    Ok(file)
}

fn warn_of_block(cx: &mut Cx<'_>, this: Record<'_>, block: Option<Block<'_>>) -> Result<()> {
    if block.is_none() {
        return Ok(());
    }
    let class = cx.class_name(this);
    cx.warn(format!("{class}::new() does not take block; use {class}::open() instead"))
}

/// `File.new(path, mode = "r", permissions = 0666, **options)`, or `File.new(number, mode, **options)`
fn initialize_file<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    path: Value<'s>,
    mode: Option<Value<'s>>,
    permissions: Option<Value<'s>>,
    keywords: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<Io<'s>> {
    warn_of_block(cx, this, block)?;
    if Io::of(cx, this.value()).is_some() {
        return Err(cx.runtime_error("reinitializing File"));
    }
    if path.as_str().is_none()
        && permissions.is_none()
        && let Some(number) = cx.try_to_int(path)?
    {
        return CInt::from_value(cx, number).and_then(|number| initialize(cx, this, number, mode, keywords, None));
    }
    let (path, mode) = (path_string(cx, path)?, Mode::parse(cx, mode, keywords.hash(), libc::O_RDONLY)?);
    match (given(permissions), option(cx, keywords.hash(), sym!("perm"))?) {
        (Some(_), Some(_)) => Err(cx.argument_error("perm specified twice")),
        (first, second) => start_file(cx, this, path, &mode, first.or(second)),
    }
}

/// `IO.new(number, mode = nil, **options)`
fn initialize<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    CInt(number): CInt,
    mode: Option<Value<'s>>,
    keywords: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<Io<'s>> {
    warn_of_block(cx, this, block)?;
    let descriptor = cx.os().descriptor(number).or_raise(cx, "")?;
    let actual = descriptor.flags().or_raise(cx, "").map(|flags| Mode::with_flags(cx, flags))?;
    let mode = Mode::parse(cx, mode, keywords.hash(), actual.flags)?;
    if (mode.reads() && !actual.reads()) || (mode.writes() && !actual.writes()) {
        return Err(errno(cx, libc::EINVAL, ""));
    }
    check_encoding(cx, &mode)?;
    let io = Io::start(cx, this, descriptor.clone(), &mode)?;
    io.state_mut(cx).standard = Stream::numbered(number);
    if let Some(path) = option(cx, keywords.hash(), sym!("path"))? {
        let path = cx.to_str(path)?.frozen_copy(cx)?;
        this.set_field(cx, PATH, path)?;
    }
    let autocloses = keywords.hash().map_or(Ok(None), |options| options.get(cx, sym!("autoclose")))?;
    if autocloses.is_none_or(Value::is_truthy) {
        cx.os().set_kept(&descriptor, false);
    } else {
        io.state_mut(cx).autocloses = false;
    }
    Ok(io)
}

/// `IO.for_fd(number, mode = nil, **options) -> IO`
fn for_descriptor<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    number: CInt,
    mode: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Io<'s>> {
    let record = cx.record(this, &[], ())?;
    initialize(cx, record, number, mode, keywords, None)
}

/// `IO.open(...) { |io| } -> the block's value`, or the IO if there is no block.
fn open<'s>(cx: &mut Cx<'s>, this: Module<'s>, rest: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let (call, io) = (forwarded(cx, rest, None), cx.allocate(this)?);
    cx.invoke(io, sym!("initialize"), call)?;
    let Some(block) = block else { return Ok(io) };
    let outcome = block.call(cx, &[io]);
    cx.ensure(outcome, |cx| match cx.try_call(io, sym!("closed?"), &[])? {
        Some(is_closed) if is_closed.is_truthy() => Ok(()),
        _ => cx.call(io, sym!("close"), &[]).map(drop).or_else(|error| unless_closed(cx, error)),
    })
}

fn unless_closed(cx: &mut Cx<'_>, error: Error) -> Result<()> {
    let exception = cx.rescue(error, class::IO_ERROR)?;
    let message = cx.call(exception, sym!("message"), &[])?;
    if cx.to_s(message)?.bytes(cx) == b"closed stream" { Ok(()) } else { Err(cx.raise(exception)) }
}

/// `IO.sysopen(path, mode = "r", permissions = 0666) -> Integer`
fn open_descriptor<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: Value<'s>,
    mode: Option<Value<'s>>,
    permissions: Option<Value<'s>>,
) -> Result<i32> {
    let (path, mode) = (path_string(cx, path)?, Mode::parse(cx, mode, None, libc::O_RDONLY)?);
    let descriptor = open_path(cx, path, mode.flags, permissions)?;
    cx.os().set_kept(&descriptor, true);
    descriptor.number().or_raise(cx, "")
}

/// `IO.try_convert(object) -> IO or nil`
fn try_convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Option<Value<'s>>> {
    Io::try_convert(cx, object)
}

/// `IO.__pipe -> [reader, writer]`
fn pipe<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Vec<Io<'s>>> {
    let [reader, writer] = with_room(cx, |cx| cx.os().pipe()).or_raise(cx, "")?;
    let reader = Io::create(cx, this, reader, &Mode::with_flags(cx, libc::O_RDONLY))?;
    let mut mode = Mode::default();
    mode.flags = libc::O_WRONLY;
    let writer = Io::create(cx, this, writer, &mode)?;
    writer.state_mut(cx).is_sync = true;
    Ok(vec![reader, writer])
}

/// `__access(mode, options) -> [reads, writes]`
fn access<'s>(cx: &mut Cx<'s>, _: Value<'s>, mode: Value<'s>, options: Hash<'s>) -> Result<Vec<bool>> {
    Mode::parse(cx, Some(mode), Some(options), libc::O_RDONLY).map(|mode| vec![mode.reads(), mode.writes()])
}

/// `__attach(pid, ends, mode, options) -> self`: takes over one or two ends of a child's pipes, the reader first.
fn attach<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    CInt(child): CInt,
    ends: Array<'s>,
    mode: Value<'s>,
    options: Hash<'s>,
) -> Result<Io<'s>> {
    let (mode, mut descriptors) = (Mode::parse(cx, Some(mode), Some(options), libc::O_RDONLY)?, Vec::new());
    for &end in ends.to_buffer(cx)?.iter() {
        let end = Io::from_value(cx, end)?;
        descriptors.push(end.descriptor(cx)?);
        end.state_mut(cx).descriptor = None;
    }
    let first = descriptors.first().cloned().ok_or_else(|| io_error(cx, "closed stream"))?;
    let io = Io::start(cx, this, first, &mode)?;
    let state = io.state_mut(cx);
    (state.child, state.is_sync, state.writer) = (Some(child), true, descriptors.get(1).cloned());
    Ok(io)
}

/// What a copy of `source` holds, at the position that the script has read to. `copy` gives it its descriptor.
fn copied_state(
    cx: &mut Cx<'_>,
    source: Io<'_>,
    copy: impl Fn(&System, &Descriptor) -> io::Result<Descriptor>,
) -> Result<State> {
    source.flush(cx)?;
    source.unread(cx)?;
    let (original, writer) = (source.descriptor(cx)?, source.state(cx).writer.clone());
    let descriptor = Some(with_room(cx, |cx| copy(cx.os(), &original)).or_raise(cx, "")?);
    let writer = writer.map(|writer| with_room(cx, |cx| cx.os().duplicate(&writer, 0))).transpose().or_raise(cx, "")?;
    let (ahead, settings) = (ReadAhead::default(), source.state(cx));
    Ok(State { descriptor, autocloses: true, writer, standard: None, ahead, writing: None, ..*settings })
}

fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, source: Value<'s>) -> Result<Record<'s>> {
    let source = Io::convert(cx, source)?;
    let state = copied_state(cx, source, |system, original| system.duplicate(original, 0))?;
    this.set_payload(cx, state).map(|()| this)
}

/// `reopen(io) -> self`, or `reopen(path, mode = nil, **options) -> self`
fn reopen<'s>(
    cx: &mut Cx<'s>,
    this: Record<'s>,
    target: Value<'s>,
    mode: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Record<'s>> {
    cx.check_frozen(this)?;
    let old = Io::of(cx, this.value());
    let other = if mode.is_none() && keywords.hash().is_none() { Io::try_convert(cx, target)? } else { None };
    if let Some(old) = old.filter(|old| other.is_some() || !old.is_closed(cx)) {
        old.flush(cx)?;
    }
    if let Some(other) = other {
        let other = Io::from_value(cx, other)?;
        if other.0.value() != this.value() {
            take_over(cx, this, other)?;
            this.take_class_of(cx, other.0);
        }
        return Ok(this);
    }
    let flags = old.map_or(Ok(libc::O_RDONLY), |old| flags_to_reopen(cx, old))?;
    let (path, mode) = (path_string(cx, target)?, Mode::parse(cx, mode, keywords.hash(), flags)?);
    // Opening may empty the file.
    check_access(cx, old, mode.reads(), mode.writes())?;
    let opened = start_file(cx, cx.record(class::FILE, &[], ())?, path, &mode, None)?;
    opened.state_mut(cx).is_sync = old.is_some_and(|old| old.state(cx).is_sync);
    let outcome = take_over(cx, this, opened);
    cx.ensure(outcome, |cx| close::close(cx, opened)).map(|()| this)
}

fn check_access(cx: &Cx<'_>, old: Option<Io<'_>>, reads: bool, writes: bool) -> Result<()> {
    let Some((old, stream)) = old.and_then(|old| Some((old, old.state(cx).standard?))) else { return Ok(()) };
    let (is_kept, from, to) = if stream == Stream::Input { (reads, 'r', 'w') } else { (writes, 'w', 'r') };
    if is_kept {
        return Ok(());
    }
    let name = String::from_utf8_lossy(&old.path(cx)).into_owned();
    Err(cx.argument_error(format!("{name} can't change access mode from \"{from}\" to \"{to}\"")))
}

/// Makes `this` a copy of `source`, under the number that it has.
fn take_over<'s>(cx: &mut Cx<'s>, this: Record<'s>, source: Io<'s>) -> Result<()> {
    let old = Io::of(cx, this.value());
    check_access(cx, old, source.open(cx)?.reads, source.state(cx).writes)?;
    let (own, standard, autocloses) = match old.map(|old| old.state(cx)) {
        Some(state) => (state.descriptor.clone(), state.standard, state.autocloses),
        None => (None, None, true),
    };
    if let Some(own) = &own {
        cx.os().disturb(own);
    }
    let state = copied_state(cx, source, |system, original| match (standard, &own) {
        (Some(stream), _) => system.reopen_standard(stream, original),
        (None, Some(own)) => system.reopen(own, original),
        (None, None) => system.duplicate(original, 0),
    })?;
    this.set_payload(cx, State { standard, autocloses, ..state })?;
    // A standard stream keeps its name unless the other has one.
    let keeps_name = standard.is_some() && source.0.field(cx, PATH).is_nil();
    let fields: &[_] = if keeps_name { &[ENCODE_OPTIONS] } else { &[PATH, ENCODE_OPTIONS] };
    fields.iter().try_for_each(|&field| this.set_field(cx, field, source.0.field(cx, field)))
}

/// The flags that open another file as `io` was opened.
fn flags_to_reopen(cx: &mut Cx<'_>, io: Io<'_>) -> Result<i32> {
    let appends = !io.is_closed(cx) && io.system(cx, |_, file| file.flags())? & libc::O_APPEND != 0;
    Ok(match (io.state(cx).reads, io.state(cx).writes) {
        (true, true) if appends => libc::O_RDWR | libc::O_CREAT | libc::O_APPEND,
        (true, true) => libc::O_RDWR | libc::O_CREAT,
        (false, true) => libc::O_WRONLY | libc::O_CREAT | if appends { libc::O_APPEND } else { libc::O_TRUNC },
        (_, false) => libc::O_RDONLY,
    })
}

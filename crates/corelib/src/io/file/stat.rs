//! `File::Stat`, and File's methods that give one of its fields.

use crate::io::failure::OrRaise;
use crate::io::path::PathName;
use crate::io::stream::Io;
use crate::os::{self, FileType, Links, Stat, Timestamp};
use crate::prelude::*;

/// The body of a method of `File::Stat` that takes no arguments.
macro_rules! field {
    (|$cx:pat_param, $stat:ident| $value:expr) => {{
        fn read<'s>($cx: &mut Cx<'s>, StatObject($stat): StatObject) -> Result<impl IntoValue<'s> + use<'s>> {
            $value
        }
        read
    }};
}

pub static METHODS: Topic = Topic::new(
    class::FILE_STAT,
    &[
        method!("initialize", initialize).private(),
        method!("initialize_copy", initialize_copy).private(),
        method!("<=>", compare),
        method!("inspect", inspect),
        method!("ftype", field!(|_, stat| Ok(kind_name(&stat)))),
        method!("size", field!(|_, stat| Ok(stat.size))),
        method!("mode", field!(|_, stat| Ok(stat.mode))),
        method!("ino", field!(|_, stat| Ok(stat.inode))),
        method!("nlink", field!(|_, stat| Ok(stat.links))),
        method!("uid", field!(|_, stat| Ok(stat.user))),
        method!("gid", field!(|_, stat| Ok(stat.group))),
        method!("blksize", field!(|_, stat| Ok(stat.block_size))),
        method!("blocks", field!(|_, stat| Ok(stat.blocks))),
        method!("dev", field!(|_, stat| Ok(stat.device))),
        method!("dev_major", field!(|_, stat| Ok(os::device_numbers(stat.device).0))),
        method!("dev_minor", field!(|_, stat| Ok(os::device_numbers(stat.device).1))),
        method!("rdev", field!(|_, stat| Ok(stat.special_device))),
        method!("rdev_major", field!(|_, stat| Ok(os::device_numbers(stat.special_device).0))),
        method!("rdev_minor", field!(|_, stat| Ok(os::device_numbers(stat.special_device).1))),
        method!("atime", field!(|cx, stat| time(cx, stat.accessed))),
        method!("mtime", field!(|cx, stat| time(cx, stat.modified))),
        method!("ctime", field!(|cx, stat| time(cx, stat.changed))),
        method!("birthtime", field!(|cx, stat| known_birth(cx, stat.born))),
    ],
);

/// The body of a method of File or its class that gives part of a [`Stat`].
macro_rules! part {
    (path $function:literal, |$cx:ident, $stat:ident| $value:expr) => {{
        fn read<'s>($cx: &mut Cx<'s>, _: Value<'s>, file: Value<'s>) -> Result<impl IntoValue<'s> + use<'s>> {
            let $stat = match Subject::from_value($cx, file)? {
                Subject::Path(PathName(path)) => $cx.os().metadata(&path).or_raise_in($cx, $function, path)?,
                Subject::Open(stat) => stat,
            };
            $value
        }
        read
    }};
    (|$cx:ident, $stat:ident| $value:expr) => {{
        fn read<'s>($cx: &mut Cx<'s>, this: Io<'s>) -> Result<impl IntoValue<'s> + use<'s>> {
            let $stat = of_io($cx, this)?;
            $value
        }
        read
    }};
}

pub static FILE: Topic = Topic::new(
    class::FILE,
    &[
        method!("stat", stat_of_path).singleton(),
        method!("lstat", stat_of_link).singleton(),
        method!("ftype", kind_of_path).singleton(),
        method!("size", size_of_path).singleton(),
        method!("atime", part!(path "rb_file_s_atime", |cx, stat| time(cx, stat.accessed))).singleton(),
        method!("mtime", part!(path "rb_file_s_mtime", |cx, stat| time(cx, stat.modified))).singleton(),
        method!("ctime", part!(path "rb_file_s_ctime", |cx, stat| time(cx, stat.changed))).singleton(),
        method!("birthtime", part!(path "rb_file_s_birthtime", |cx, stat| known_birth(cx, stat.born))).singleton(),
        method!("size", part!(|cx, stat| Ok(stat.size))),
        method!("atime", part!(|cx, stat| time(cx, stat.accessed))),
        method!("mtime", part!(|cx, stat| time(cx, stat.modified))),
        method!("ctime", part!(|cx, stat| time(cx, stat.changed))),
        method!("birthtime", part!(|cx, stat| known_birth(cx, stat.born))),
        method!("lstat", link_stat),
    ],
);

pub static IO: Topic =
    Topic::new(class::IO, &[method!("stat", part!(|cx, stat| cx.record(class::FILE_STAT, &[], stat)))]);

/// What a question about a file is asked of.
pub enum Subject {
    Path(PathName),
    Open(Stat),
}

impl<'s> FromValue<'s> for Subject {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        match if value.as_str().is_some() { None } else { Io::try_convert(cx, value)? } {
            Some(io) => Io::from_value(cx, io).and_then(|io| of_io(cx, io)).map(Subject::Open),
            None => PathName::from_value(cx, value).map(Subject::Path),
        }
    }
}

impl Subject {
    /// `None` if there is no such file, or it is out of reach.
    pub fn stat(&self, cx: &Cx<'_>) -> Option<Stat> {
        match self {
            Subject::Path(path) => cx.os().metadata(&path.0).ok(),
            Subject::Open(stat) => Some(*stat),
        }
    }
}

/// What a `File::Stat` holds.
pub struct StatObject(pub Stat);

impl<'s> FromValue<'s> for StatObject {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let stat = value.as_record().and_then(|record| record.payload(cx).copied());
        stat.map(StatObject).ok_or_else(|| cx.type_error("uninitialized File::Stat"))
    }
}

fn of_io(cx: &mut Cx<'_>, io: Io<'_>) -> Result<Stat> {
    io.system(cx, |_, file| file.stat())
}

fn time<'s>(cx: &mut Cx<'s>, Timestamp(seconds, nanoseconds): Timestamp) -> Result<Value<'s>> {
    let arguments = [cx.integer(seconds)?, cx.integer(nanoseconds)?, sym!("nsec").into()];
    cx.call(cx.module(class::TIME), sym!("at"), &arguments)
}

fn kind_name(stat: &Stat) -> &'static str {
    match stat.kind {
        FileType::RegularFile => "file",
        FileType::Directory => "directory",
        FileType::Symlink => "link",
        FileType::Fifo => "fifo",
        FileType::Socket => "socket",
        FileType::CharacterDevice => "characterSpecial",
        FileType::BlockDevice => "blockSpecial",
        FileType::Unknown => "unknown",
    }
}

/// `File::Stat.new(path)`
fn initialize<'s>(cx: &mut Cx<'s>, this: Record<'s>, PathName(path): PathName) -> Result<()> {
    cx.os().metadata(&path).or_raise_in(cx, "rb_stat_init", path).and_then(|stat| this.set_payload(cx, stat))
}

fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Record<'s>, StatObject(source): StatObject) -> Result<()> {
    this.set_payload(cx, source)
}

/// `self <=> other -> -1, 0, 1 or nil`, by the time of the last change.
fn compare<'s>(cx: &mut Cx<'s>, StatObject(this): StatObject, other: Value<'s>) -> Result<Option<i64>> {
    let other = other.as_record().and_then(|record| record.payload::<Stat>(cx));
    Ok(other.map(|other| this.modified.cmp(&other.modified) as i64))
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<String> {
    let StatObject(stat) = StatObject::from_value(cx, this)?;
    let mut shown = |moment| time(cx, moment).and_then(|time| cx.inspect_text(time));
    let (accessed, modified, changed) = (shown(stat.accessed)?, shown(stat.modified)?, shown(stat.changed)?);
    let Stat { device, inode, mode, links, user, group, special_device, size, block_size, blocks, .. } = stat;
    Ok(format!(
        "#<{} dev={device:#x}, ino={inode}, mode=0{mode:o}, nlink={links}, uid={user}, gid={group}, \
         rdev={special_device:#x}, size={size}, blksize={block_size}, blocks={blocks}, atime={accessed}, \
         mtime={modified}, ctime={changed}>",
        cx.class_name(this)
    ))
}

/// `File.stat(path) -> File::Stat`
fn stat_of_path<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName) -> Result<Record<'s>> {
    let stat = cx.os().metadata(&path).or_raise_in(cx, "rb_file_s_stat", path)?;
    cx.record(class::FILE_STAT, &[], stat)
}

/// `File.lstat(path) -> File::Stat`
fn stat_of_link<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName) -> Result<Record<'s>> {
    let stat = cx.os().stat(&path, Links::Keep).or_raise_in(cx, "rb_file_s_lstat", path)?;
    cx.record(class::FILE_STAT, &[], stat)
}

/// `lstat -> File::Stat`
fn link_stat<'s>(cx: &mut Cx<'s>, this: Io<'s>) -> Result<Record<'s>> {
    this.open(cx)?;
    stat_of_link(cx, Value::NIL, PathName(this.path(cx)))
}

/// `File.ftype(path) -> String`
fn kind_of_path<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName) -> Result<&'static str> {
    cx.os().stat(&path, Links::Keep).or_raise_in(cx, "rb_file_s_ftype", path).map(|stat| kind_name(&stat))
}

/// `File.size(path) -> Integer`
pub fn size_of_path<'s>(cx: &mut Cx<'s>, this: Value<'s>, file: Value<'s>) -> Result<Value<'s>> {
    (part!(path "rb_file_s_size", |cx, stat| Ok(stat.size)))(cx, this, file)?.into_value(cx)
}

fn known_birth<'s>(cx: &mut Cx<'s>, moment: Option<Timestamp>) -> Result<Value<'s>> {
    time(cx, moment.ok_or_else(|| cx.not_implemented("birthtime is unimplemented on this filesystem"))?)
}

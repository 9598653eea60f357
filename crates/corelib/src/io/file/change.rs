//! File's class methods that change what a path names.

use std::io;

use crate::io::CALL_NANOSECONDS;
use crate::io::failure::{OrRaise, errno};
use crate::io::path::{PathName, path_string};
use crate::os::{Links, Timestamp};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::FILE,
    &[
        method!("delete", delete).singleton(),
        method!("unlink", delete).singleton(),
        method!("rename", rename).singleton(),
        method!("link", hard_link).singleton(),
        method!("symlink", symbolic_link).singleton(),
        method!("readlink", read_link).singleton(),
        method!("mkfifo", make_fifo).singleton(),
        method!("chmod", set_permissions).singleton(),
        method!("chown", set_owner::<true>).singleton(),
        method!("lchmod", set_link_permissions).singleton(),
        method!("lchown", set_owner::<false>).singleton(),
        method!("utime", set_times::<true>).singleton(),
        method!("lutime", set_times::<false>).singleton(),
        method!("truncate", truncate).singleton(),
        method!("umask", mask).singleton(),
    ],
);

/// Permission bits.
pub struct Bits(pub u32);

impl<'s> FromValue<'s> for Bits {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let bits = cx.to_i64(value)?;
        if bits < i32::MIN.into() || bits > u32::MAX.into() {
            return Err(cx.range_error(format!("integer {bits} too big to convert to 'unsigned int'")));
        }
        Ok(Bits(bits as u32))
    }
}

/// A user or a group, which `nil` and -1 leave as it is.
pub struct Id(pub Option<u32>);

impl<'s> FromValue<'s> for Id {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        Ok(Id(if value.is_nil() { None } else { Some(Bits::from_value(cx, value)?.0).filter(|&id| id != u32::MAX) }))
    }
}

/// A Time or a number of seconds, or `nil` for now.
struct When(Option<Timestamp>);

impl<'s> FromValue<'s> for When {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let time = match value {
            _ if value.is_nil() => return Ok(When(None)),
            _ if cx.is_a(value, class::TIME) => value,
            _ if cx.is_a(value, class::NUMERIC) => cx.call(cx.module(class::TIME), sym!("at"), &[value])?,
            _ => return Err(cx.type_error(format!("can't convert {} into time", cx.class_name(value)))),
        };
        let mut part = |name| cx.call(time, name, &[]).and_then(|part| cx.to_i64(part));
        Ok(When(Some(Timestamp(part(sym!("to_i"))?, part(sym!("nsec"))?))))
    }
}

fn links(follows: bool) -> Links {
    if follows { Links::Follow } else { Links::Keep }
}

/// Runs `change` on each of `paths`, and returns how many there are.
fn each_path<'s>(cx: &mut Cx<'s>, paths: Rest<'s>, change: impl Fn(&Cx<'_>, &[u8]) -> io::Result<()>) -> Result<usize> {
    let mut names = Buffer::new();
    for &path in paths.iter() {
        let name = path_string(cx, path)?.stable_bytes(cx);
        names.push(cx, name)?;
    }
    for &name in names.iter() {
        cx.work(CALL_NANOSECONDS)?;
        change(cx, name).or_raise_in(cx, "apply2files", name)?;
    }
    Ok(names.len())
}

fn both(from: &PathName, to: &PathName) -> String {
    format!("({}, {})", from.text(), to.text())
}

/// `File.delete(*paths) -> Integer`
fn delete<'s>(cx: &mut Cx<'s>, _: Value<'s>, paths: Rest<'s>) -> Result<usize> {
    each_path(cx, paths, |cx, path| cx.os().remove_file(path))
}

/// `File.rename(from, to) -> 0`
fn rename<'s>(cx: &mut Cx<'s>, _: Value<'s>, from: PathName, to: PathName) -> Result<i64> {
    cx.os().rename(&from.0, &to.0).or_raise_in(cx, "rb_file_s_rename", both(&from, &to)).map(|()| 0)
}

/// `File.link(existing, new) -> 0`
fn hard_link<'s>(cx: &mut Cx<'s>, _: Value<'s>, from: PathName, to: PathName) -> Result<i64> {
    cx.os().hard_link(&from.0, &to.0).or_raise_in(cx, "rb_file_s_link", both(&from, &to)).map(|()| 0)
}

/// `File.symlink(target, new) -> 0`
fn symbolic_link<'s>(cx: &mut Cx<'s>, _: Value<'s>, from: PathName, to: PathName) -> Result<i64> {
    cx.os().symbolic_link(&from.0, &to.0).or_raise_in(cx, "rb_file_s_symlink", both(&from, &to)).map(|()| 0)
}

/// `File.readlink(path) -> String`
fn read_link<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName) -> Result<Str<'s>> {
    cx.os().read_link(&path).or_raise_in(cx, "rb_readlink", path).and_then(|target| cx.string(target))
}

/// `File.mkfifo(path, bits = 0666) -> 0`
fn make_fifo<'s>(cx: &mut Cx<'s>, _: Value<'s>, PathName(path): PathName, bits: Option<Bits>) -> Result<i64> {
    cx.os().make_fifo(&path, bits.map_or(0o666, |bits| bits.0)).or_raise_in(cx, "rb_file_s_mkfifo", path).map(|()| 0)
}

/// `File.chmod(bits, *paths) -> Integer`
fn set_permissions<'s>(cx: &mut Cx<'s>, _: Value<'s>, Bits(bits): Bits, paths: Rest<'s>) -> Result<usize> {
    each_path(cx, paths, |cx, path| cx.os().set_permissions(path, bits))
}

/// `File.chown(user, group, *paths) -> Integer`
fn set_owner<'s, const FOLLOWS: bool>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    user: Id,
    group: Id,
    paths: Rest<'s>,
) -> Result<usize> {
    each_path(cx, paths, |cx, path| cx.os().set_owner(path, (user.0, group.0), links(FOLLOWS)))
}

/// `File.utime(accessed, modified, *paths) -> Integer`
fn set_times<'s, const FOLLOWS: bool>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    When(accessed): When,
    When(modified): When,
    paths: Rest<'s>,
) -> Result<usize> {
    each_path(cx, paths, |cx, path| cx.os().set_times(path, [accessed, modified], links(FOLLOWS)))
}

/// `File.truncate(path, size) -> 0`
fn truncate<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName, size: i64) -> Result<i64> {
    let size = u64::try_from(size).map_err(|_| errno(cx, libc::EINVAL, &path.text()))?;
    cx.os().truncate(&path.0, size).or_raise_in(cx, "rb_file_s_truncate", path.0).map(|()| 0)
}

/// `File.umask(bits = unchanged) -> the old bits`
fn mask<'s>(cx: &mut Cx<'s>, _: Value<'s>, bits: Option<Bits>) -> Result<u32> {
    // The system can only tell the mask by changing it.
    let old = cx.os().replace_mask(0o077).or_raise(cx, "umask")?;
    cx.os().replace_mask(bits.map_or(old, |bits| bits.0)).or_raise(cx, "umask").map(|_| old)
}

/// `File.lchmod(mode, *paths)`. Linux has no such call, and FileUtils expects to be told so.
fn set_link_permissions<'s>(cx: &mut Cx<'s>, _: Value<'s>, _: Rest<'s>) -> Result<()> {
    Err(cx.error(class::NOT_IMPLEMENTED_ERROR, "lchmod() function is unimplemented on this machine"))
}

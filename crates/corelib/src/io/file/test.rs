//! The questions about a file that File, FileTest and `File::Stat` all answer.

use super::stat::{StatObject, Subject, size_of_path};
use crate::io::path::PathName;
use crate::os::{Access, FileType, Links, Stat};
use crate::prelude::*;

/// Declares the three topics. `both` is answered from a [`Stat`]; the other two lists give each side its own body.
macro_rules! questions {
    (
        both { $($name:expr => |$cx:pat_param, $stat:ident| $answer:expr, else $missing:expr;)* }
        paths { $($path_row:expr,)* }
        stats { $($stat_row:expr,)* }
    ) => {
        pub static FILE: Topic = Topic::new(
            class::FILE,
            &[$(questions!(@path $name, $cx, $stat, $answer, $missing).singleton(),)* $($path_row.singleton(),)*],
        );

        pub static FILE_TEST: Topic = Topic::new(class::FILE_TEST, &[
            $(questions!(@path $name, $cx, $stat, $answer, $missing).module_function(),)*
            $($path_row.module_function(),)*
            method!("size", size_of_path).module_function(),
        ]);

        pub static STAT: Topic = Topic::new(class::FILE_STAT, &[
            $({
                fn ask<'s>(cx: &mut Cx<'s>, StatObject($stat): StatObject) -> Result<Value<'s>> {
                    let $cx = &*cx;
                    cx.value($answer)
                }
                MethodRow::native($name, |cx, window| Signature::call(ask, cx, window), 0)
            },)*
            $($stat_row,)*
        ]);
    };
    (@path $name:expr, $cx:pat_param, $stat:ident, $answer:expr, $missing:expr) => {{
        fn ask<'s>(cx: &mut Cx<'s>, _: Value<'s>, subject: Subject) -> Result<Value<'s>> {
            let $cx = &*cx;
            cx.value(subject.stat(cx).map_or($missing, |$stat| $answer))
        }
        MethodRow::native($name, |cx, window| Signature::call(ask, cx, window), 1)
    }};
}

const READ: u32 = 4;
const WRITE: u32 = 2;
const RUN: u32 = 1;

questions! {
    both {
        "file?" => |_, stat| stat.is_file(), else false;
        "directory?" => |_, stat| stat.is_dir(), else false;
        "pipe?" => |_, stat| stat.kind == FileType::Fifo, else false;
        "socket?" => |_, stat| stat.kind == FileType::Socket, else false;
        "blockdev?" => |_, stat| stat.kind == FileType::BlockDevice, else false;
        "chardev?" => |_, stat| stat.kind == FileType::CharacterDevice, else false;
        "setuid?" => |_, stat| stat.mode & 0o4000 != 0, else false;
        "setgid?" => |_, stat| stat.mode & 0o2000 != 0, else false;
        "sticky?" => |_, stat| stat.mode & 0o1000 != 0, else false;
        "size?" => |_, stat| Some(stat.size).filter(|&size| size > 0), else None;
        "world_readable?" => |_, stat| (stat.mode & READ != 0).then_some(stat.mode & 0o777), else None;
        "world_writable?" => |_, stat| (stat.mode & WRITE != 0).then_some(stat.mode & 0o777), else None;
        "owned?" => |cx, stat| cx.os().identity().is_ok_and(|[_, user, ..]| user == stat.user), else false;
        "grpowned?" => |cx, stat| cx.os().identity().is_ok_and(|[.., own]| is_in(cx, own, &stat)), else false;
    }
    paths {
        method!("exist?", exists),
        method!("zero?", is_empty),
        method!("empty?", is_empty),
        method!("symlink?", is_link),
        method!("identical?", are_identical),
        method!("readable?", may_access::<READ, true>),
        method!("writable?", may_access::<WRITE, true>),
        method!("executable?", may_access::<RUN, true>),
        method!("readable_real?", may_access::<READ, false>),
        method!("writable_real?", may_access::<WRITE, false>),
        method!("executable_real?", may_access::<RUN, false>),
    }
    stats {
        method!("zero?", stat_is_empty),
        method!("symlink?", stat_is_link),
        method!("readable?", permits::<READ, true>),
        method!("writable?", permits::<WRITE, true>),
        method!("executable?", permits::<RUN, true>),
        method!("readable_real?", permits::<READ, false>),
        method!("writable_real?", permits::<WRITE, false>),
        method!("executable_real?", permits::<RUN, false>),
    }
}

/// Whether the file's group is `own` or another of the process's.
fn is_in(cx: &Cx<'_>, own: u32, stat: &Stat) -> bool {
    own == stat.group || cx.os().groups().is_ok_and(|groups| groups.contains(&stat.group))
}

/// `File.exist?(path) -> bool`
fn exists<'s>(cx: &mut Cx<'s>, _: Value<'s>, subject: Subject) -> Result<bool> {
    Ok(subject.stat(cx).is_some())
}

/// `File.zero?(path) -> bool`
fn is_empty<'s>(cx: &mut Cx<'s>, _: Value<'s>, subject: Subject) -> Result<bool> {
    Ok(subject.stat(cx).is_some_and(|stat| stat.size == 0))
}

/// `File.symlink?(path) -> bool`
fn is_link<'s>(cx: &mut Cx<'s>, _: Value<'s>, path: PathName) -> Result<bool> {
    Ok(cx.os().stat(&path.0, Links::Keep).is_ok_and(|stat| stat.kind == FileType::Symlink))
}

/// `File.identical?(first, second) -> bool`
fn are_identical<'s>(cx: &mut Cx<'s>, _: Value<'s>, first: Subject, second: Subject) -> Result<bool> {
    let [first, second] = [first, second].map(|subject| subject.stat(cx).map(|stat| (stat.device, stat.inode)));
    Ok(first.is_some() && first == second)
}

/// `File.readable?(path) -> bool` and its like.
fn may_access<'s, const BIT: u32, const IS_EFFECTIVE: bool>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    path: PathName,
) -> Result<bool> {
    Ok(cx.os().may_access(&path.0, Access::from_bits_retain(BIT as _), IS_EFFECTIVE))
}

/// `zero? -> bool`
fn stat_is_empty(_: &mut Cx<'_>, StatObject(stat): StatObject) -> Result<bool> {
    Ok(stat.size == 0)
}

/// `symlink? -> bool`
fn stat_is_link(_: &mut Cx<'_>, StatObject(stat): StatObject) -> Result<bool> {
    Ok(stat.kind == FileType::Symlink)
}

/// `readable? -> bool` and its like, by the permission bits alone.
fn permits<const BIT: u32, const IS_EFFECTIVE: bool>(cx: &mut Cx<'_>, StatObject(stat): StatObject) -> Result<bool> {
    let Ok([real_user, user, real_group, group]) = cx.os().identity() else { return Ok(false) };
    let (user, group) = if IS_EFFECTIVE { (user, group) } else { (real_user, real_group) };
    Ok(match user {
        0 => BIT != RUN || stat.mode & 0o111 != 0,
        _ if user == stat.user => stat.mode & (BIT << 6) != 0,
        _ if is_in(cx, group, &stat) => stat.mode & (BIT << 3) != 0,
        _ => stat.mode & BIT != 0,
    })
}

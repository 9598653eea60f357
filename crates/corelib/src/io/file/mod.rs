//! File: its constants, and what an open file has beyond IO.

pub mod change;
pub mod stat;
pub mod test;

use self::change::{Bits, Id};
use super::failure::errno;
use super::stream::Io;
use super::{dir, wait};
use crate::numeric::CInt;
use crate::prelude::*;
use crate::support::text::frozen_text;

pub static CONSTANTS: Topic = Topic::new(class::FILE_CONSTANTS, &[]).constants(&[
    constant!("RDONLY", |_| Ok(libc::O_RDONLY)),
    constant!("WRONLY", |_| Ok(libc::O_WRONLY)),
    constant!("RDWR", |_| Ok(libc::O_RDWR)),
    constant!("APPEND", |_| Ok(libc::O_APPEND)),
    constant!("CREAT", |_| Ok(libc::O_CREAT)),
    constant!("EXCL", |_| Ok(libc::O_EXCL)),
    constant!("NONBLOCK", |_| Ok(libc::O_NONBLOCK)),
    constant!("TRUNC", |_| Ok(libc::O_TRUNC)),
    constant!("NOCTTY", |_| Ok(libc::O_NOCTTY)),
    constant!("NOFOLLOW", |_| Ok(libc::O_NOFOLLOW)),
    constant!("SYNC", |_| Ok(libc::O_SYNC)),
    constant!("DSYNC", |_| Ok(libc::O_DSYNC)),
    constant!("RSYNC", |_| Ok(libc::O_RSYNC)),
    constant!("DIRECT", |_| Ok(libc::O_DIRECT)),
    constant!("NOATIME", |_| Ok(libc::O_NOATIME)),
    constant!("TMPFILE", |_| Ok(libc::O_TMPFILE)),
    constant!("BINARY", |_| Ok(0)),
    constant!("SHARE_DELETE", |_| Ok(0)),
    constant!("LOCK_SH", |_| Ok(libc::LOCK_SH)),
    constant!("LOCK_EX", |_| Ok(libc::LOCK_EX)),
    constant!("LOCK_UN", |_| Ok(libc::LOCK_UN)),
    constant!("LOCK_NB", |_| Ok(libc::LOCK_NB)),
    constant!("NULL", |cx| frozen_text(cx, "/dev/null")),
    constant!("FNM_NOESCAPE", |_| Ok(dir::Flags::NO_ESCAPE)),
    constant!("FNM_PATHNAME", |_| Ok(dir::Flags::PATHNAME)),
    constant!("FNM_DOTMATCH", |_| Ok(dir::Flags::DOT_MATCH)),
    constant!("FNM_CASEFOLD", |_| Ok(dir::Flags::CASE_FOLD)),
    constant!("FNM_EXTGLOB", |_| Ok(dir::Flags::BRACES)),
    constant!("FNM_SYSCASE", |_| Ok(0)),
    constant!("FNM_SHORTNAME", |_| Ok(0)),
]);

pub static METHODS: Topic = Topic::new(
    class::FILE,
    &[
        method!("fnmatch", dir::matches).singleton(),
        method!("fnmatch?", dir::matches).singleton(),
        method!("chmod", set_permissions),
        method!("chown", set_owner),
        method!("truncate", truncate),
        method!("flock", lock),
    ],
);

/// `chmod(bits) -> 0`
fn set_permissions<'s>(cx: &mut Cx<'s>, this: Io<'s>, Bits(bits): Bits) -> Result<i64> {
    this.system(cx, |cx, file| file.set_permissions(cx.os(), bits)).map(|()| 0)
}

/// `chown(user, group) -> 0`
fn set_owner<'s>(cx: &mut Cx<'s>, this: Io<'s>, Id(user): Id, Id(group): Id) -> Result<i64> {
    this.system(cx, |cx, file| file.set_owner(cx.os(), (user, group))).map(|()| 0)
}

/// `truncate(size) -> 0`
fn truncate<'s>(cx: &mut Cx<'s>, this: Io<'s>, size: i64) -> Result<i64> {
    this.check_writable(cx)?;
    this.unread(cx)?;
    let size = u64::try_from(size).map_err(|_| errno(cx, libc::EINVAL, ""))?;
    this.system(cx, |cx, file| file.truncate(cx.os(), size)).map(|()| 0)
}

/// `flock(operation) -> 0`, or `false` if `LOCK_NB` is in it and the file is locked.
fn lock<'s>(cx: &mut Cx<'s>, this: Io<'s>, CInt(operation): CInt) -> Result<Value<'s>> {
    wait::retrying(cx, |cx| {
        Ok(match this.system(cx, |cx, file| file.try_lock(cx.os(), operation & !libc::LOCK_NB))? {
            Some(()) => Some(0.into()),
            None => (operation & libc::LOCK_NB != 0).then_some(Value::FALSE),
        })
    })
}

//! What `etc`, `rbconfig` and `fcntl` ask of the system.

use std::os::unix::ffi::OsStrExt;

use crate::io::failure::OrRaise;
use crate::os::{self, Account, Group, User};
use crate::prelude::*;

fn define_module<'s>(cx: &mut Cx<'s>, name: Sym, rows: &'static [MethodRow]) -> Result<Module<'s>> {
    let (object, module) = (cx.module(class::OBJECT), cx.new_module()?);
    object.set_constant(cx, name, module)?;
    rows.iter().try_for_each(|row| module.define_builtin(cx, row)).map(|()| module)
}

/// `require "etc"`
pub fn install_etc(cx: &mut Cx<'_>) -> Result<()> {
    static ROWS: &[MethodRow] = &[
        method!("uname", system_names).singleton(),
        method!("nprocessors", processors).singleton(),
        method!("user_rows", user_rows).private_singleton(),
        method!("group_rows", group_rows).private_singleton(),
    ];
    define_module(cx, sym!("Etc"), ROWS).map(drop)
}

/// `require "rbconfig"`
pub fn install_rbconfig(cx: &mut Cx<'_>) -> Result<()> {
    static ROWS: &[MethodRow] = &[method!("executable", executable).private_singleton()];
    define_module(cx, sym!("RbConfig"), ROWS).map(drop)
}

/// `require "fcntl"`
pub fn install_fcntl(cx: &mut Cx<'_>) -> Result<()> {
    let constants = [
        (sym!("F_DUPFD"), libc::F_DUPFD),
        (sym!("F_DUPFD_CLOEXEC"), libc::F_DUPFD_CLOEXEC),
        (sym!("F_GETFD"), libc::F_GETFD),
        (sym!("F_SETFD"), libc::F_SETFD),
        (sym!("F_GETFL"), libc::F_GETFL),
        (sym!("F_SETFL"), libc::F_SETFL),
        (sym!("FD_CLOEXEC"), libc::FD_CLOEXEC),
        (sym!("O_ACCMODE"), libc::O_ACCMODE),
        (sym!("O_RDONLY"), libc::O_RDONLY),
        (sym!("O_WRONLY"), libc::O_WRONLY),
        (sym!("O_RDWR"), libc::O_RDWR),
        (sym!("O_APPEND"), libc::O_APPEND),
        (sym!("O_CREAT"), libc::O_CREAT),
        (sym!("O_EXCL"), libc::O_EXCL),
        (sym!("O_TRUNC"), libc::O_TRUNC),
        (sym!("O_NOCTTY"), libc::O_NOCTTY),
        (sym!("O_NONBLOCK"), libc::O_NONBLOCK),
        (sym!("O_NDELAY"), libc::O_NONBLOCK),
    ];
    let module = define_module(cx, sym!("Fcntl"), &[])?;
    constants.into_iter().try_for_each(|(name, number)| module.set_constant(cx, name, Value::from(number)))
}

/// `Etc.uname -> Hash`
fn system_names<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let keys = [sym!("sysname"), sym!("nodename"), sym!("release"), sym!("version"), sym!("machine")];
    let names = cx.hash()?;
    for (key, name) in keys.into_iter().zip(cx.os().system_names().or_raise(cx, "uname")?) {
        names.insert(cx, key, cx.string(name)?)?;
    }
    Ok(names)
}

/// The one account that `key` names or numbers, if there is one, or with no key all of them.
fn accounts<T>(
    cx: &mut Cx<'_>,
    key: Option<Value<'_>>,
    one: fn(&os::System, Account<'_>) -> std::io::Result<Option<T>>,
    all: fn(&os::System) -> std::io::Result<Vec<T>>,
) -> Result<Vec<T>> {
    let found = match key.map(|key| (key.as_str(), key.as_int().and_then(|id| id.try_into().ok()))) {
        None => all(cx.os()),
        Some((Some(name), _)) => one(cx.os(), Account::Named(&name.text(cx))).map(Vec::from_iter),
        Some((_, Some(id))) => one(cx.os(), Account::Numbered(id)).map(Vec::from_iter),
        Some(_) => Ok(Vec::new()),
    };
    found.or_raise(cx, "")
}

/// `Etc.user_rows(name or id = all) -> [[name, password, id, group, details, home, shell], ...]`
fn user_rows<'s>(cx: &mut Cx<'s>, _: Value<'s>, key: Option<Value<'s>>) -> Result<Vec<Array<'s>>> {
    let users = accounts(cx, key, os::System::user, os::System::all_users)?;
    let text = |bytes: &[u8]| cx.string(bytes).map(Str::value);
    let row = |User { name, passwd, uid, gid, gecos, dir, shell, .. }| {
        let (id, group) = (cx.value(uid.as_raw())?, cx.value(gid.as_raw())?);
        let (home, shell) = (text(dir.as_os_str().as_bytes())?, text(shell.as_os_str().as_bytes())?);
        cx.array(&[cx.value(name)?, text(passwd.as_bytes())?, id, group, text(gecos.as_bytes())?, home, shell])
    };
    users.into_iter().map(row).collect()
}

/// `Etc.group_rows(name or id = all) -> [[name, password, id, members], ...]`
fn group_rows<'s>(cx: &mut Cx<'s>, _: Value<'s>, key: Option<Value<'s>>) -> Result<Vec<Array<'s>>> {
    let groups = accounts(cx, key, os::System::group, os::System::all_groups)?;
    let row = |Group { name, passwd, gid, mem }| {
        cx.array(&[cx.value(name)?, cx.string(passwd.as_bytes())?.value(), cx.value(gid.as_raw())?, cx.value(mem)?])
    };
    groups.into_iter().map(row).collect()
}

/// `Etc.nprocessors -> Integer`
fn processors<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<usize> {
    Ok(os::processor_count())
}

/// `RbConfig.executable -> String`, or `nil` in a VM that is not the command's.
fn executable<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Str<'s>>> {
    cx.os().executable().ok().map(|path| cx.string(path)).transpose()
}

//! What `etc` asks of the system.

use std::os::unix::ffi::OsStrExt;

use inlay_corelib::library::exports::io::OrRaise;
use inlay_corelib::library::prelude::*;
use inlay_os::{self as os, Account, Group, User};

pub static METHODS: &[MethodRow] = &[
    method!("uname", system_names).singleton(),
    method!("nprocessors", processors).singleton(),
    method!("user_rows", user_rows).private_singleton(),
    method!("group_rows", group_rows).private_singleton(),
];

/// `Etc.uname -> Hash`
fn system_names<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let keys =
        [sym!(cx, "sysname"), sym!(cx, "nodename"), sym!(cx, "release"), sym!(cx, "version"), sym!(cx, "machine")];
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

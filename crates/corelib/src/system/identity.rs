//! The users and groups that the process runs as. `identity.rb` has the methods that change them.

use crate::io::failure::OrRaise;
use crate::os::{Account, Role};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::PROCESS,
    &[
        method!("uid", identity::<0>).module_function(),
        method!("euid", identity::<1>).module_function(),
        method!("gid", identity::<2>).module_function(),
        method!("egid", identity::<3>).module_function(),
        method!("groups", groups).module_function(),
        method!("initgroups", take_groups_of).module_function(),
        method!("__ids", ids).singleton(),
        method!("__set_ids", set_ids).singleton(),
        method!("__id_of", id_of).singleton(),
        method!("__set_groups", set_groups).singleton(),
    ],
)
.constants(&[
    ConstantRow::autoload("UID", "inlay/identity"),
    ConstantRow::autoload("GID", "inlay/identity"),
    ConstantRow::autoload("Sys", "inlay/identity"),
]);

/// `role` is `:uid` or `:gid`.
fn role_for(role: Sym) -> Role {
    if role == sym!("uid") { Role::User } else { Role::Group }
}

/// `Process.uid -> Integer` and its like.
fn identity<'s, const WHICH: usize>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<u32> {
    cx.os().identity().or_raise(cx, "").map(|ids| ids[WHICH])
}

/// `Process.groups -> Array`
fn groups<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<u32>> {
    cx.os().groups().or_raise(cx, "getgroups")
}

/// `Process.__ids(role) -> [real, effective, saved]`
fn ids<'s>(cx: &mut Cx<'s>, _: Value<'s>, role: Sym) -> Result<Vec<u32>> {
    cx.os().ids(role_for(role)).or_raise(cx, "").map(Vec::from)
}

/// `Process.__set_ids(role, real, effective, saved) -> nil`, where -1 leaves an id as it is.
fn set_ids<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    role: Sym,
    real: Value<'s>,
    effective: Value<'s>,
    saved: Value<'s>,
) -> Result<()> {
    let ids = [id_of(cx, this, role, real)?, id_of(cx, this, role, effective)?, id_of(cx, this, role, saved)?];
    cx.os().set_ids(role_for(role), ids).or_raise(cx, "")
}

/// `Process.__id_of(role, name or number) -> Integer`
pub fn id_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, role: Sym, account: Value<'s>) -> Result<u32> {
    let name = if account.is_integer() { None } else { cx.try_to_str(account)? };
    let Some(name) = name.map(|name| name.text(cx).into_owned()) else {
        let number = cx.to_i64(account)?;
        let id = u32::try_from(number).or(i32::try_from(number).map(i32::cast_unsigned));
        return id.map_err(|_| cx.range_error(format!("integer {number} too big to convert to 'unsigned int'")));
    };
    let (found, kind) = match role_for(role) {
        Role::User => (cx.os().user(Account::Named(&name)).map(|user| user.map(|user| user.uid.as_raw())), "user"),
        Role::Group => (cx.os().group(Account::Named(&name)).map(|all| all.map(|group| group.gid.as_raw())), "group"),
    };
    found.or_raise(cx, "")?.ok_or_else(|| cx.argument_error(format!("can't find {kind} for {name}")))
}

/// `Process.__set_groups(groups) -> nil`
fn set_groups<'s>(cx: &mut Cx<'s>, this: Value<'s>, groups: Array<'s>) -> Result<()> {
    let groups = groups.to_buffer(cx)?;
    let ids = groups.iter().map(|&group| id_of(cx, this, sym!("gid"), group)).collect::<Result<Vec<_>>>()?;
    cx.os().set_groups(&ids).or_raise(cx, "setgroups")
}

/// `Process.initgroups(user, group) -> Array`
fn take_groups_of<'s>(cx: &mut Cx<'s>, this: Value<'s>, user: Str<'s>, group: Value<'s>) -> Result<Vec<u32>> {
    let group = id_of(cx, this, sym!("gid"), group)?;
    cx.os().take_groups_of(user.bytes(cx), group).or_raise(cx, "initgroups")?;
    groups(cx, this)
}

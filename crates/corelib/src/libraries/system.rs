//! What `etc`, `rbconfig` and `fcntl` ask of the system.

use crate::io::failure::OrRaise;
use crate::os;
use crate::prelude::*;

fn define_module<'s>(cx: &mut Cx<'s>, name: Sym, rows: &'static [MethodRow]) -> Result<Module<'s>> {
    let (object, module) = (cx.module(class::OBJECT), cx.new_module()?);
    object.set_constant(cx, name, module)?;
    rows.iter().try_for_each(|row| module.define_builtin(cx, row)).map(|()| module)
}

/// `require "etc"`
pub fn install_etc(cx: &mut Cx<'_>) -> Result<()> {
    static ROWS: &[MethodRow] =
        &[method!("uname", system_names).singleton(), method!("nprocessors", processors).singleton()];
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

/// `Etc.nprocessors -> Integer`
fn processors<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<usize> {
    Ok(os::processor_count())
}

/// `RbConfig.executable -> String`, or `nil` in a VM that is not the command's.
fn executable<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Str<'s>>> {
    cx.os().executable().ok().map(|path| cx.string(path)).transpose()
}

//! The running program: its name and arguments, the runtime's version, and the ways to end.

use std::env::consts::{ARCH, OS};

use crate::io::failure::OrRaise;
use crate::io::print::write_to;
use crate::numeric::CInt;
use crate::os;
use crate::prelude::*;
use crate::support::text::frozen_text;

/// The version of Ruby whose language and core classes are followed.
const RUBY_VERSION: &str = "4.0.0";
/// When that version came out.
const RUBY_RELEASE_DATE: &str = "2025-12-25";
const ENGINE_VERSION: &str = env!("CARGO_PKG_VERSION");

pub static OBJECT: Topic = Topic::new(class::OBJECT, &[])
    .constants(&[
        constant!("ARGV", |cx| cx.global(sym!("$*"))),
        constant!("RUBY_VERSION", |cx| frozen_text(cx, RUBY_VERSION)),
        // Gems choose their code by this name, and know no other with the guarantees of these threads.
        constant!("RUBY_ENGINE", |cx| frozen_text(cx, "ruby")),
        constant!("RUBY_ENGINE_VERSION", |cx| frozen_text(cx, RUBY_VERSION)),
        constant!("RUBY_PLATFORM", |cx| frozen_text(cx, platform())),
        constant!("RUBY_DESCRIPTION", |cx| frozen_text(cx, description())),
        constant!("RUBY_PATCHLEVEL", |cx| cx.integer(0)),
        constant!("RUBY_RELEASE_DATE", |cx| frozen_text(cx, RUBY_RELEASE_DATE)),
        constant!("RUBY_REVISION", |cx| frozen_text(cx, ENGINE_VERSION)),
        constant!("RUBY_COPYRIGHT", |cx| frozen_text(cx, "inlay - Copyright (C) 2026 The Inlay developers")),
        ConstantRow::autoload("Ruby", "inlay/ruby"),
        ConstantRow::autoload("RbConfig", "rbconfig"),
    ])
    .globals(&[
        GlobalRow::new("$*").initially(|cx| cx.array(&[]).map(Array::value)).read_only(),
        GlobalRow::new("$0").on_assignment(rename),
        GlobalRow::new("$PROGRAM_NAME").alias_of("$0"),
        GlobalRow::new("$$").computed(|cx| cx.integer(os::process_id().into())).read_only(),
    ]);

pub static INLAY: Topic =
    Topic::new(class::INLAY, &[]).constants(&[constant!("VERSION", |cx| frozen_text(cx, ENGINE_VERSION))]);

pub static METHODS: Topic = Topic::new(
    class::PROCESS,
    &[
        method!("pid", pid).module_function(),
        method!("__thread_id", thread_id).singleton(),
        method!("argv0", program_name).module_function(),
        method!("setproctitle", set_title).module_function(),
        method!("getpriority", priority).module_function(),
        method!("setpriority", set_priority).module_function(),
        method!("exit", exit).singleton(),
        method!("exit!", exit_at_once).singleton(),
        method!("abort", abort).singleton(),
    ],
)
.constants(&[
    constant!("PRIO_PROCESS", |_| Ok(libc::PRIO_PROCESS)),
    constant!("PRIO_PGRP", |_| Ok(libc::PRIO_PGRP)),
    constant!("PRIO_USER", |_| Ok(libc::PRIO_USER)),
]);

pub static KERNEL: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("exit", exit).module_function(),
        method!("exit!", exit_at_once).module_function(),
        method!("abort", abort).module_function(),
    ],
);

fn platform() -> String {
    format!("{ARCH}-{}", if OS == "macos" { "darwin" } else { OS })
}

/// `RUBY_DESCRIPTION`
pub fn description() -> String {
    format!("inlay {ENGINE_VERSION} (ruby {RUBY_VERSION}) [{}]", platform())
}

/// `Process.pid -> Integer`
fn pid<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<i64> {
    Ok(os::process_id().into())
}

/// `Process.__thread_id -> Integer`
fn thread_id<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<i32> {
    Ok(os::thread_id())
}

/// `Process.argv0 -> String`, whatever `$0` has been set to.
fn program_name<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    Ok(cx.registered(sym!("%argv0")))
}

/// `Process.setproctitle(title) -> title`
fn set_title<'s>(cx: &mut Cx<'s>, _: Value<'s>, title: Str<'s>) -> Result<Str<'s>> {
    if title.bytes(cx).contains(&0) {
        return Err(cx.argument_error("string contains null byte"));
    }
    cx.os().set_title(title.bytes(cx));
    Ok(title)
}

/// `$0 = name`
fn rename<'s>(cx: &mut Cx<'s>, name: Value<'s>) -> Result<Value<'s>> {
    let name = cx.to_str(name)?.copy(cx)?;
    set_title(cx, Value::NIL, name).map(Str::value)
}

/// `Process.getpriority(kind, id) -> Integer`
fn priority<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(kind): CInt, CInt(id): CInt) -> Result<i32> {
    cx.os().priority(kind, id as u32).or_raise(cx, "getpriority")
}

/// `Process.setpriority(kind, id, priority) -> 0`
fn set_priority<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(kind): CInt, CInt(id): CInt, to: CInt) -> Result<i64> {
    cx.os().set_priority(kind, id as u32, to.0).or_raise(cx, "setpriority").map(|()| 0)
}

fn status_code(cx: &mut Cx<'_>, status: Value<'_>) -> Result<i32> {
    if let Unpacked::Bool(succeeded) = status.unpack() {
        Ok((!succeeded).into())
    } else {
        Ok(cx.to_i64(status)? as i32)
    }
}

fn system_exit(cx: &Cx<'_>, status: i32, message: &str) -> Error {
    cx.error_with(class::SYSTEM_EXIT, message, &[(sym!("%status"), status.into())])
}

/// `exit(status = true)`
fn exit<'s>(cx: &mut Cx<'s>, _: Value<'s>, status: Option<Value<'s>>) -> Result<()> {
    let status = status_code(cx, status.unwrap_or(Value::TRUE))?;
    Err(system_exit(cx, status, "exit"))
}

/// `exit!(status = false)`, which runs no `ensure` clause and no handler.
fn exit_at_once<'s>(cx: &mut Cx<'s>, _: Value<'s>, status: Option<Value<'s>>) -> Result<()> {
    let status = status_code(cx, status.unwrap_or(Value::FALSE))?;
    cx.os().exit(status);
    // A script that may not end the host's process ends only itself.
    Err(system_exit(cx, status, "exit"))
}

/// `abort(message = nil)`
fn abort<'s>(cx: &mut Cx<'s>, _: Value<'s>, message: Option<Str<'s>>) -> Result<()> {
    let (port, current) = (cx.global(sym!("$stderr"))?, cx.current_exception());
    if let Some(message) = message {
        cx.call(port, sym!("puts"), &[message.value()])?;
    } else if !current.is_nil() {
        let report = crate::exception::report::uncaught(cx, current);
        write_to(cx, port, cx.string(report)?, false)?;
    }
    Err(system_exit(cx, 1, &message.map_or("exit".into(), |message| message.text(cx))))
}

//! `fork`, daemons, sessions and groups. Only the command has them, since a host's process is not a script's to copy.

use std::time::Duration;

use super::{children, ending};
use crate::io::failure::OrRaise;
use crate::kernel::coverage;
use crate::numeric::CInt;
use crate::prelude::*;
use crate::support::call::given;
use crate::{os, thread};

pub const FOR_COMMAND: &[Sym] = &[sym!("fork"), sym!("_fork"), sym!("daemon")];

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("fork", fork).module_function()]);

pub static METHODS: Topic = Topic::new(
    class::PROCESS,
    &[
        method!("fork", fork).singleton(),
        method!("_fork", copy_process).singleton(),
        method!("daemon", daemon).module_function(),
        method!("setsid", start_session).module_function(),
        method!("getsid", session_id).module_function(),
        method!("setpgid", set_group_id).module_function(),
        method!("__check_fork", check_fork).singleton(),
        method!("__end", end_with).singleton(),
    ],
);

/// How long `fork` sleeps between two looks at the threads that are in the resolver.
const LOOK: Duration = Duration::from_micros(200);

fn require_command(cx: &Cx<'_>, function: &str) -> Result<()> {
    if cx.os().owns_process() {
        return Ok(());
    }
    Err(cx.not_implemented(format!("{function}() function is unimplemented on this machine")))
}

/// `Process.__check_fork -> nil`
fn check_fork<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    require_command(cx, "fork")
}

/// `fork { } -> pid`, or `nil` in a child that has no block to run. Libraries wrap `_fork` to learn of each.
fn fork<'s>(cx: &mut Cx<'s>, _: Value<'s>, block: Option<Block<'s>>) -> Result<Option<i32>> {
    require_command(cx, "fork")?;
    let answer = cx.call(cx.module(class::PROCESS), sym!("_fork"), &[])?;
    let CInt(child) = CInt::from_value(cx, answer)?;
    if child != 0 {
        return Ok(Some(child));
    }
    if let Some(block) = block {
        let outcome = block.call(cx, &[]).map(drop);
        end(cx, outcome);
    }
    Ok(None)
}

/// `Process._fork -> pid`, which is 0 in the child.
fn copy_process<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i32> {
    require_command(cx, "fork")?;
    prepare(cx)?;
    let child = cx.os().fork().or_raise(cx, "fork(2)")?;
    if child == 0 {
        begin_as_child(cx)?;
    }
    Ok(child)
}

/// Writes what is buffered, and waits for the resolver, whose locks no thread of the child's would release. The other
/// threads do not run meanwhile, or they could keep it busy for ever.
fn prepare(cx: &mut Cx<'_>) -> Result<()> {
    children::flush_everything(cx)?;
    while cx.os().is_looking_up() {
        os::sleep(LOOK);
        cx.note_wait();
        super::signal::deliver_untrapped(cx)?;
        cx.check_clock()?;
    }
    Ok(())
}

fn begin_as_child(cx: &mut Cx<'_>) -> Result<()> {
    if !thread::is_main(cx) {
        super::trap::leave_running_trap(cx);
    }
    thread::leave_others_behind(cx)?;
    coverage::forget_parents_counts(cx);
    // The next `rand` makes a generator, with a seed of the child's own.
    cx.set_ivar(cx.module(class::RANDOM), sym!("%default"), Value::NIL)
}

/// Ends the process as the end of the main program would.
pub fn end(cx: &mut Cx<'_>, outcome: Result<()>) {
    let status = ending::finish(cx, outcome).carry_out();
    cx.os().exit(status.into());
}

/// `Process.__end(exception or nil)`, for when a thread that has become the main one has ended.
fn end_with<'s>(cx: &mut Cx<'s>, _: Value<'s>, exception: Value<'s>) -> Result<()> {
    let outcome = if exception.is_nil() { Ok(()) } else { Err(cx.raise(exception)) };
    end(cx, outcome);
    Ok(())
}

fn flag(cx: &mut Cx<'_>, value: Option<Value<'_>>, name: &str) -> Result<bool> {
    match given(value) {
        Some(value) if value.is_truthy() && value != Value::TRUE => {
            let shown = cx.inspect_text(value)?;
            Err(cx.argument_error(format!("expected true or false as {name}: {shown}")))
        }
        value => Ok(value.is_some_and(Value::is_truthy)),
    }
}

/// `Process.daemon(keeps_folder = false, keeps_streams = false) -> 0`
fn daemon<'s>(cx: &mut Cx<'s>, _: Value<'s>, folder: Option<Value<'s>>, streams: Option<Value<'s>>) -> Result<i64> {
    require_command(cx, "daemon")?;
    let (keeps_folder, keeps_streams) = (flag(cx, folder, "nochdir")?, flag(cx, streams, "noclose")?);
    prepare(cx)?;
    let (before, outcome) = (os::process_id(), cx.os().become_daemon(keeps_folder, keeps_streams));
    if os::process_id() != before {
        begin_as_child(cx)?;
    }
    outcome.or_raise(cx, "daemon").map(|()| 0)
}

/// `Process.setsid -> Integer`
fn start_session<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i32> {
    cx.os().start_session().or_raise(cx, "")
}

/// `Process.getsid(pid = 0) -> Integer`
fn session_id<'s>(cx: &mut Cx<'s>, _: Value<'s>, id: Option<Value<'s>>) -> Result<i32> {
    let CInt(id) = given(id).map_or(Ok(CInt(0)), |id| CInt::from_value(cx, id))?;
    cx.os().session_id(id).or_raise(cx, "")
}

/// `Process.setpgid(pid, group) -> 0`
fn set_group_id<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(id): CInt, CInt(group): CInt) -> Result<i64> {
    cx.os().set_group_id(id, group).or_raise(cx, "").map(|()| 0)
}

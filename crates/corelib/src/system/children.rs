//! Other programs: starting them, waiting for them and signalling them. `spawn.rb` reads the arguments.

use std::ops::ControlFlow;

use super::{identity, resources};
use crate::io::failure::{OrRaise, errno};
use crate::io::stream::Io;
use crate::io::wait;
use crate::numeric::CInt;
use crate::os::children::{self, Launch};
use crate::os::{self, Bytes};
use crate::prelude::*;
use crate::support::call::given;
use crate::thread;

pub static METHODS: Topic = Topic::new(
    class::PROCESS,
    &[
        method!("__launch", launch).singleton(),
        method!("__signal", signal).singleton(),
        method!("__times", times).singleton(),
        method!("__set_status", set_status).singleton(),
        method!("last_status", last_status).singleton(),
        method!("wait", wait_for).module_function(),
        method!("waitpid", wait_for).module_function(),
        method!("ppid", parent_id).module_function(),
        method!("getpgid", group_id).module_function(),
    ],
)
.constants(&[
    constant!("WNOHANG", |_| Ok(libc::WNOHANG)),
    constant!("WUNTRACED", |_| Ok(libc::WUNTRACED)),
    ConstantRow::autoload("Status", "inlay/process"),
    ConstantRow::autoload("Tms", "inlay/process"),
    ConstantRow::autoload("Waiter", "inlay/process"),
])
.globals(&[GlobalRow::new("$?").computed(|cx| last_status(cx, Value::NIL)).read_only()]);

pub const STATUS: &[MethodRow] = &[method!("wait", next_status).singleton()];

/// Makes the strings that the system is given, and counts them.
#[derive(Default)]
struct Words {
    bytes: usize,
    claim: Claim,
}

impl Words {
    /// A word is copied twice more on its way to the system, each time with a header.
    const COPIES: usize = 3;
    const HEADER_BYTES: usize = 48;

    fn take<'s>(&mut self, cx: &mut Cx<'s>, value: Value<'s>) -> Result<Bytes> {
        let word = cx.to_str(value)?.bytes(cx);
        if word.contains(&0) {
            return Err(cx.argument_error("string contains null byte"));
        }
        self.bytes += (word.len() + Self::HEADER_BYTES) * Self::COPIES;
        self.claim.resize(cx, self.bytes)?;
        Ok(word.to_vec())
    }

    /// The VM's variables, or none if `is_clean`, with `changes` made.
    fn environment(&mut self, cx: &mut Cx<'_>, changes: Hash<'_>, is_clean: bool) -> Result<Vec<(Bytes, Bytes)>> {
        let mut variables = if is_clean { Vec::new() } else { cx.os().with_environment(|pairs| pairs.clone()) };
        let _ = changes.for_each(cx, |cx, name, value| {
            let name = self.take(cx, name)?;
            if name.contains(&b'=') {
                let name = String::from_utf8_lossy(&name);
                return Err(cx.argument_error(format!("environment name contains a equal : {name}")));
            }
            cx.work(variables.len())?;
            variables.retain(|pair| pair.0 != name);
            if !value.is_nil() {
                variables.push((name, self.take(cx, value)?));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(variables)
    }
}

/// `Process.__launch([program, name, *arguments], variables, descriptors, **settings) -> pid`
///
/// `descriptors` has an IO, one of the VM's numbers or `nil` to close it, for each of the child's numbers.
fn launch<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    words: Array<'s>,
    variables: Hash<'s>,
    descriptors: Hash<'s>,
    settings: Keywords<'s>,
) -> Result<i32> {
    #[rustfmt::skip]
    let names = [
        sym!("chdir"), sym!("pgroup"), sym!("unsetenv_others"), sym!("close_others"), sym!("replace"), sym!("limits"),
        sym!("uid"), sym!("gid"),
    ];
    let [folder, group, is_clean, closes_others, replaces, limits, owning_user, owning_group] =
        settings.take(cx, names)?.map(given);
    let mut id_of = |role, account: Option<_>| account.map(|id| identity::id_of(cx, this, role, id)).transpose();
    let owner = (id_of(sym!("uid"), owning_user)?, id_of(sym!("gid"), owning_group)?);
    let mut made = Words::default();
    let mut words = words.to_buffer(cx)?.iter().map(|&word| made.take(cx, word)).collect::<Result<Vec<_>>>()?;
    if words.len() < 2 {
        return Err(cx.arity_error(0, 1, None));
    }
    let mut launch = Launch {
        program: words.remove(0),
        words,
        environment: made.environment(cx, variables, is_clean.is_some_and(Value::is_truthy))?,
        descriptors: Vec::new(),
        folder: folder.map(|folder| made.take(cx, folder)).transpose()?,
        group: group.map(|group| CInt::from_value(cx, group)).transpose()?.map(|group| group.0),
        limits: limits.and_then(Value::as_array).map_or(Ok(Vec::new()), |limits| resources::for_child(cx, limits))?,
        owner,
    };
    let _ = descriptors.for_each(cx, |cx, number, source| {
        let CInt(number) = CInt::from_value(cx, number)?;
        let source = given(Some(source)).map(|source| descriptor_for(cx, number, source)).transpose()?;
        launch.descriptors.push((number, source));
        Ok(ControlFlow::Continue(()))
    })?;
    if closes_others.is_some_and(Value::is_truthy) {
        let mut others = os::inheritable_numbers().or_raise(cx, "/dev/fd")?;
        others.retain(|other| launch.descriptors.iter().all(|(number, _)| number != other));
        launch.descriptors.extend(others.into_iter().map(|other| (other, None)));
    }
    crate::kernel::tools::keep_on_inlay(cx, &mut launch);
    flush_everything(cx)?;
    let outcome = match replaces {
        Some(_) => cx.os().exec(&launch).map(|()| 0),
        None => cx.os().spawn(&launch),
    };
    match (outcome, &launch.folder) {
        (outcome @ Err(_), Some(folder)) if !cx.os().metadata(folder).is_ok_and(|found| found.is_dir()) => {
            outcome.or_raise(cx, folder)
        }
        (outcome, _) => outcome.or_raise(cx, &launch.program),
    }
}

/// Lets a child see, and write after, all that has been written.
pub fn flush_everything(cx: &mut Cx<'_>) -> Result<()> {
    let output = os::Descriptor::Host(os::Stream::Output, true);
    wait::until(cx, &output, os::Events::OUT, |cx, slice| cx.os().flush_output(slice).or_raise(cx, "<STDOUT>"))?;
    // Other threads may have written during that wait.
    cx.os().offer_files();
    Ok(())
}

fn descriptor_for<'s>(cx: &mut Cx<'s>, number: i32, source: Value<'s>) -> Result<os::Descriptor> {
    match Io::of(cx, source) {
        Some(io) if number == 0 => io.unread(cx).and_then(|()| io.descriptor(cx)),
        Some(io) => io.flush(cx).and_then(|()| io.unread(cx)).and_then(|()| io.outlet(cx)),
        None => CInt::from_value(cx, source).and_then(|CInt(own)| cx.os().descriptor(own).or_raise(cx, "")),
    }
}

fn new_status<'s>(cx: &mut Cx<'s>, child: Value<'s>, bits: Value<'s>) -> Result<Value<'s>> {
    let class = cx.module(class::PROCESS).constant(cx, sym!("Status"))?;
    cx.call(class, sym!("new"), &[child, bits])
}

fn store_status(cx: &mut Cx<'_>, status: Value<'_>) -> Result<()> {
    cx.set_ivar(cx.current_fiber().root(cx), sym!("%last_status"), status)
}

/// `Process.__set_status(pid, bits) -> nil`, which sets `$?`.
fn set_status<'s>(cx: &mut Cx<'s>, _: Value<'s>, child: Value<'s>, bits: Value<'s>) -> Result<()> {
    let status = new_status(cx, child, bits)?;
    store_status(cx, status)
}

/// `Process.last_status -> Process::Status or nil`, which each thread has its own of.
fn last_status<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    Ok(cx.ivar(cx.current_fiber().root(cx), sym!("%last_status")))
}

/// The Process::Status of a child that has ended, or `nil` if none has and the flags say not to wait. With no child to
/// wait for, its id is -1.
fn next_status<'s>(cx: &mut Cx<'s>, _: Value<'s>, which: Option<CInt>, flags: Option<Value<'s>>) -> Result<Value<'s>> {
    let which = which.map_or(-1, |which| which.0);
    let flags = given(flags).map_or(Ok(0), |flags| cx.to_i64(flags))? as i32;
    let (sees_stops, waits) = (flags & libc::WUNTRACED != 0, flags & libc::WNOHANG == 0);
    if waits && let Some(scheduler) = thread::scheduler_with(cx, sym!("process_wait"))? {
        return cx.call(scheduler, sym!("process_wait"), &[which.into(), flags.into()]);
    }
    let attempt = |cx: &mut Cx<'_>| match cx.os().try_wait(which, sees_stops) {
        Err(error) if error.raw_os_error() == Some(libc::ECHILD) => Ok(Some(Some((-1, 0)))),
        outcome => outcome.or_raise(cx, "").map(|ended| (ended.is_some() || !waits).then_some(ended)),
    };
    let ended = if sees_stops { wait::retrying(cx, attempt)? } else { wait::for_child(cx, which, attempt)? };
    ended.map_or(Ok(Value::NIL), |(child, bits)| new_status(cx, child.into(), bits.into()))
}

/// `Process.wait(pid = -1, flags = 0) -> pid or nil`
fn wait_for<'s>(cx: &mut Cx<'s>, this: Value<'s>, which: Option<CInt>, flags: Option<Value<'s>>) -> Result<Value<'s>> {
    let status = next_status(cx, this, which, flags)?;
    let child = if status.is_nil() { status } else { cx.call(status, sym!("pid"), &[])? };
    if child.as_int() == Some(-1) {
        return Err(errno(cx, libc::ECHILD, ""));
    }
    store_status(cx, status)?;
    // The Ctrl-C that has ended the child is for this process too.
    super::signal::deliver(cx).map(|()| child)
}

/// Waits for `child`, unless someone else has, and sets `$?`.
pub fn reap(cx: &mut Cx<'_>, child: i32) -> Result<()> {
    let outcome = wait_for(cx, Value::NIL, Some(CInt(child)), None);
    outcome.map(drop).or_else(|error| {
        cx.rescue(error, class::SYSTEM_CALL_ERROR)?;
        store_status(cx, Value::NIL)
    })
}

/// `Process.__signal(number, pid) -> nil`
fn signal<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(number): CInt, CInt(target): CInt) -> Result<()> {
    // The signal may end this very process.
    cx.os().offer_output();
    cx.os().offer_files();
    cx.os().kill(target, number).or_raise(cx, "")?;
    super::signal::deliver(cx)
}

/// `Process.__times -> [user, system, children's user, children's system]`
fn times<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<f64>> {
    children::times().or_raise(cx, "times").map(Vec::from)
}

/// `Process.ppid -> Integer`
fn parent_id<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i32> {
    cx.os().parent_id().or_raise(cx, "getppid")
}

/// `Process.getpgid(pid) -> Integer`
fn group_id<'s>(cx: &mut Cx<'s>, _: Value<'s>, CInt(id): CInt) -> Result<i32> {
    if id < 0 { Err(errno(cx, libc::ESRCH, "")) } else { cx.os().group_id(id).or_raise(cx, "") }
}

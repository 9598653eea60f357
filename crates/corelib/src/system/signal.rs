//! Signals and their traps. A signal only sets a flag, and the main thread acts on it at a safepoint or in a wait.

use libc::*;

use crate::exception::errno::system_error;
use crate::exception::instantiate;
use crate::prelude::*;
use crate::support::call::{expect_block, given};
use crate::thread;

pub static METHODS: Topic = Topic::new(
    class::SIGNAL,
    &[
        method!("trap", trap).module_function(),
        method!("list", list).module_function(),
        method!("signame", name_of).module_function(),
        method!("__run_trap", run_trap).singleton(),
    ],
);

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("trap", trap).module_function()]);

/// `EXIT` is no signal of the system's: its trap runs when the program ends.
#[rustfmt::skip]
const SIGNALS: [(&str, i32); 32] = [
    ("EXIT", 0), ("HUP", SIGHUP), ("INT", SIGINT), ("QUIT", SIGQUIT), ("ILL", SIGILL), ("TRAP", SIGTRAP),
    ("ABRT", SIGABRT), ("IOT", SIGABRT), ("FPE", SIGFPE), ("KILL", SIGKILL), ("BUS", SIGBUS), ("SEGV", SIGSEGV),
    ("SYS", SIGSYS), ("PIPE", SIGPIPE), ("ALRM", SIGALRM), ("TERM", SIGTERM), ("URG", SIGURG), ("STOP", SIGSTOP),
    ("TSTP", SIGTSTP), ("CONT", SIGCONT), ("CHLD", SIGCHLD), ("CLD", SIGCHLD), ("TTIN", SIGTTIN), ("TTOU", SIGTTOU),
    ("IO", SIGIO), ("XCPU", SIGXCPU), ("XFSZ", SIGXFSZ), ("VTALRM", SIGVTALRM), ("PROF", SIGPROF),
    ("WINCH", SIGWINCH), ("USR1", SIGUSR1), ("USR2", SIGUSR2),
];
const RESERVED: [i32; 5] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGVTALRM];
/// Those that raise an exception unless they are trapped.
const RAISING: [i32; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2];

/// The number of the signal with this name, with or without `SIG`.
fn number_of(name: &str) -> Option<i32> {
    let name = name.strip_prefix("SIG").unwrap_or(name);
    SIGNALS.into_iter().find(|&(known, _)| known == name).map(|(_, number)| number)
}

/// Has Ctrl-C and a request to terminate raise, so that `ensure` clauses run and output is written.
pub fn raise_on_stop_signals(cx: &mut Cx<'_>) {
    cx.set_periodic_task(thread::attend);
    // Without the grant, they keep ending the process.
    let _ = [SIGINT, SIGTERM].into_iter().try_for_each(|number| cx.os().watch_signal(number, true));
}

/// Acts on the signals that have arrived, or has the main thread do so.
pub fn deliver(cx: &mut Cx<'_>) -> Result<()> {
    if cx.os().has_signal() { deliver_all_but(cx, &[]) } else { Ok(()) }
}

fn deliver_all_but(cx: &mut Cx<'_>, deferred: &[i32]) -> Result<()> {
    if !thread::is_main(cx) {
        return forward_to_main(cx);
    }
    while let Some(number) = cx.os().take_signal(deferred) {
        run_trap(cx, Value::NIL, number.into())?;
    }
    Ok(())
}

/// Delivers only the signals that run no code of a script's.
pub fn deliver_untrapped(cx: &mut Cx<'_>) -> Result<()> {
    if !cx.os().has_signal() {
        return Ok(());
    }
    let is_default = |command: Value<'_>| command.as_str().is_some_and(|text| text.bytes(cx) == b"DEFAULT");
    let traps = cx.registered(sym!("trap")).as_hash().into_iter().flat_map(|traps| traps.entries(cx));
    let trapped: Vec<_> = traps
        .filter_map(|(number, command)| number.as_int().filter(|_| !is_default(command)))
        .map(|number| number as i32)
        .collect();
    deliver_all_but(cx, &trapped)
}

pub fn forward_to_main(cx: &mut Cx<'_>) -> Result<()> {
    while let Some(number) = cx.os().take_signal(&[]) {
        let main = thread::main(cx, Value::NIL)?;
        cx.call(main, sym!("__interrupt"), &[number.into()])?;
    }
    Ok(())
}

/// Runs the trap for `EXIT`, once.
pub fn run_exit_trap(cx: &mut Cx<'_>) -> Result<()> {
    let Some(handlers) = cx.registered(sym!("trap")).as_hash() else { return Ok(()) };
    let Some(command) = given(handlers.remove(cx, Value::from(0))?) else { return Ok(()) };
    match command.as_str().map(|text| text.bytes(cx)) {
        Some(b"DEFAULT" | b"SYSTEM_DEFAULT" | b"IGNORE" | b"EXIT") => Ok(()),
        Some(_) => cx.call(cx.main(), sym!("eval"), &[command]).map(drop),
        None => cx.call(command, sym!("call"), &[0.into()]).map(drop),
    }
}

fn handlers<'s>(cx: &mut Cx<'s>) -> Result<Hash<'s>> {
    let handlers = cx.registered(sym!("trap")).as_hash().map_or_else(|| cx.hash(), Ok)?;
    cx.register(sym!("trap"), handlers);
    Ok(handlers)
}

fn trappable(cx: &mut Cx<'_>, signal: Value<'_>) -> Result<i32> {
    let number = match signal.unpack() {
        Unpacked::Int(number) => i32::try_from(number).ok().filter(|number| (0..=64).contains(number)),
        _ if signal.as_sym().is_none() && cx.try_to_str(signal)?.is_none() => {
            return Err(cx.argument_error(format!("bad signal type: '{}'", cx.class_name(signal))));
        }
        _ => {
            let name = cx.to_sym(signal).map(|name| cx.sym_text(name))?;
            let unsupported = || format!("unsupported signal 'SIG{}'", name.trim_start_matches("SIG"));
            Some(number_of(&name).ok_or_else(|| cx.argument_error(unsupported()))?)
        }
    };
    let shown = cx.inspect_text(signal)?;
    let number = number.ok_or_else(|| cx.argument_error(format!("invalid signal number ({shown})")))?;
    let name = name_of(cx, Value::NIL, number.into())?.unwrap_or_default();
    match number {
        SIGKILL | SIGSTOP => Err(cx.argument_error(format!("Invalid argument - SIG{name}"))),
        _ if RESERVED.contains(&number) => Err(cx.argument_error(format!("can't trap reserved signal: SIG{name}"))),
        _ => Ok(number),
    }
}

/// `Signal.trap(signal, command = nil) { |number| } -> the previous command`
fn trap<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    signal: Value<'s>,
    command: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let number = trappable(cx, signal)?;
    let command = command.map_or_else(|| expect_block(cx, block)?.to_proc(cx).map(Proc::value), Ok)?;
    let command = match command.as_sym().is_some() || command.as_str().is_some() {
        true => match &*cx.to_s(command)?.text(cx) {
            "" | "SIG_IGN" => cx.value("IGNORE")?,
            "SIG_DFL" => cx.value("DEFAULT")?,
            other => cx.value(other.to_owned())?,
        },
        false => command,
    };
    if number != 0 {
        cx.os().watch_signal(number, false).map_err(|error| system_error(cx, &error, "trap"))?;
        cx.set_periodic_task(thread::attend);
    }
    let handlers = handlers(cx)?;
    let previous = handlers.get(cx, Value::from(number))?;
    handlers.insert(cx, Value::from(number), command)?;
    let default = if RAISING.contains(&number) || number == 0 { "DEFAULT" } else { "SYSTEM_DEFAULT" };
    previous.map_or_else(|| cx.value(default), Ok)
}

/// `Signal.__run_trap(number)`
fn run_trap<'s>(cx: &mut Cx<'s>, _: Value<'s>, number: i64) -> Result<()> {
    let number = number as i32;
    let command = handlers(cx)?.get(cx, Value::from(number))?.map_or_else(|| cx.value("DEFAULT"), Ok)?;
    let Some(text) = command.as_str().map(|text| text.text(cx).into_owned()) else {
        return if command.is_nil() { Ok(()) } else { cx.call(command, sym!("call"), &[number.into()]).map(drop) };
    };
    let exception = match &*text {
        "IGNORE" => return Ok(()),
        "EXIT" => return cx.call(cx.module(class::PROCESS), sym!("exit"), &[]).map(drop),
        "DEFAULT" if number == SIGINT => instantiate(cx, cx.module(class::INTERRUPT), Call::new(&[cx.value("")?]))?,
        "DEFAULT" if RAISING.contains(&number) => {
            instantiate(cx, cx.module(class::SIGNAL_EXCEPTION), Call::new(&[number.into()]))?
        }
        "DEFAULT" | "SYSTEM_DEFAULT" => {
            cx.os().act_by_default(number);
            return Ok(());
        }
        _ => return cx.call(cx.main(), sym!("eval"), &[command]).map(drop),
    };
    Err(cx.raise(exception))
}

/// `Signal.list -> Hash`
fn list<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let list = cx.hash()?;
    for (name, number) in SIGNALS {
        list.insert(cx, cx.string(name)?, Value::from(number))?;
    }
    Ok(list)
}

/// `Signal.signame(number) -> String or nil`
fn name_of<'s>(_: &mut Cx<'s>, _: Value<'s>, number: i64) -> Result<Option<&'static str>> {
    Ok(SIGNALS.into_iter().find(|&(_, known)| i64::from(known) == number).map(|(name, _)| name))
}

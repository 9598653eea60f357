//! What a signal does once it is served: its trap, or its exception.
//!
//! Invariant: traps do not nest. A trapped signal that is served while one runs waits until that has ended.

use libc::*;

use super::ending;
use crate::exception::errno::system_error;
use crate::exception::instantiate;
use crate::os::Disposition;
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

pub static INTERNAL: Topic = Topic::new(class::BASIC_OBJECT, &[method!("__refuse_in_trap", refuse_in_trap)]);

/// `EXIT` is no signal of the system's: its trap runs when the program ends.
#[rustfmt::skip]
const SIGNALS: &[(&str, i32)] = &[
    ("EXIT", 0), ("HUP", SIGHUP), ("INT", SIGINT), ("QUIT", SIGQUIT), ("ILL", SIGILL), ("TRAP", SIGTRAP),
    ("ABRT", SIGABRT), ("IOT", SIGABRT), ("FPE", SIGFPE), ("KILL", SIGKILL), ("BUS", SIGBUS), ("SEGV", SIGSEGV),
    ("SYS", SIGSYS), ("PIPE", SIGPIPE), ("ALRM", SIGALRM), ("TERM", SIGTERM), ("URG", SIGURG), ("STOP", SIGSTOP),
    ("TSTP", SIGTSTP), ("CONT", SIGCONT), ("CHLD", SIGCHLD), ("CLD", SIGCHLD), ("TTIN", SIGTTIN), ("TTOU", SIGTTOU),
    ("IO", SIGIO), ("XCPU", SIGXCPU), ("XFSZ", SIGXFSZ), ("VTALRM", SIGVTALRM), ("PROF", SIGPROF),
    ("WINCH", SIGWINCH), ("USR1", SIGUSR1), ("USR2", SIGUSR2),
    #[cfg(target_os = "linux")] ("PWR", SIGPWR),
    #[cfg(target_os = "linux")] ("POLL", SIGPOLL),
];
const RESERVED: [i32; 5] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGVTALRM];
/// Those that raise an exception unless they are trapped.
pub const RAISING: [i32; 7] = [SIGHUP, SIGINT, SIGQUIT, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2];

#[derive(Default)]
struct Running {
    is_running: bool,
    postponed: Vec<i32>,
}

/// `__refuse_in_trap`, for a lock that the interrupted code may be holding.
fn refuse_in_trap<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    let is_running = cx.state::<Running>().is_running;
    if is_running && thread::is_main(cx) {
        return Err(cx.error(class::THREAD_ERROR, "can't be called from trap context"));
    }
    Ok(())
}

/// In the child of another thread's `fork`, where a trap that the main thread was running will never end.
pub fn leave_running_trap(cx: &Cx<'_>) {
    *cx.state() = Running::default();
}

/// The script's command for each signal that has one. `nil` ignores the signal.
fn commands<'s>(cx: &mut Cx<'s>) -> Result<Hash<'s>> {
    let commands = cx.registered(sym!("trap")).as_hash().map_or_else(|| cx.hash(), Ok)?;
    cx.register(sym!("trap"), commands);
    Ok(commands)
}

/// The signals that the script has a command for.
pub fn trapped(cx: &Cx<'_>) -> Vec<i32> {
    let commands = cx.registered(sym!("trap")).as_hash().into_iter().flat_map(|commands| commands.entries(cx));
    commands.filter_map(|(number, _)| number.as_int()).map(|number| number as i32).collect()
}

/// The number of the signal with this name, with or without `SIG`.
fn number_of(name: &str) -> Option<i32> {
    let name = name.strip_prefix("SIG").unwrap_or(name);
    SIGNALS.iter().find(|&&(known, _)| known == name).map(|&(_, number)| number)
}

fn named(cx: &mut Cx<'_>, signal: Value<'_>) -> Result<i32> {
    let name = match signal.as_sym() {
        Some(name) => Some(cx.sym_string(name)?),
        None => cx.try_to_str(signal)?,
    };
    let name = name.ok_or_else(|| cx.argument_error(format!("bad signal type {}", cx.class_name(signal))))?.text(cx);
    if name.starts_with('-') {
        return Err(cx.argument_error(format!("negative signal name: {name}")));
    }
    number_of(&name)
        .ok_or_else(|| cx.argument_error(format!("unsupported signal 'SIG{}'", name.trim_start_matches("SIG"))))
}

fn trappable(cx: &mut Cx<'_>, signal: Value<'_>) -> Result<i32> {
    let number = match signal.unpack() {
        Unpacked::Int(number) => i32::try_from(number).ok().filter(|number| (0..=64).contains(number)),
        _ => Some(named(cx, signal)?),
    };
    let Some(number) = number else {
        let shown = cx.inspect_text(signal)?;
        return Err(cx.argument_error(format!("invalid signal number ({shown})")));
    };
    let name = name_of(cx, Value::NIL, number.into())?.unwrap_or_default();
    match number {
        SIGKILL | SIGSTOP => Err(cx.argument_error(format!("Invalid argument - SIG{name}"))),
        _ if RESERVED.contains(&number) => Err(cx.argument_error(format!("can't trap reserved signal: SIG{name}"))),
        _ => Ok(number),
    }
}

/// What `trap` is asked to do with a signal.
#[derive(Clone, Copy)]
enum Request<'s> {
    Default,
    SystemDefault,
    Ignore,
    Command(Value<'s>),
}

impl<'s> Request<'s> {
    fn read(cx: &mut Cx<'s>, command: Value<'s>) -> Result<Request<'s>> {
        let text = if command.as_sym().is_some() { Some(cx.to_s(command)?) } else { cx.try_to_str(command)? };
        let Some(text) = text else { return Ok(Request::Command(command)) };
        Ok(match text.bytes(cx) {
            b"" | b"SIG_IGN" | b"IGNORE" => Request::Ignore,
            b"SIG_DFL" | b"DEFAULT" => Request::Default,
            b"SYSTEM_DEFAULT" => Request::SystemDefault,
            _ => Request::Command(text.copy(cx)?.value()),
        })
    }

    /// Tells the system, and returns what the signal did before.
    fn install(self, cx: &Cx<'_>, number: i32) -> std::io::Result<Disposition> {
        let disposition = match self {
            Request::Default if number == SIGPIPE => return cx.os().restore_pipe_signal(),
            Request::Default if RAISING.contains(&number) => Disposition::Stop,
            Request::Default | Request::SystemDefault => Disposition::SystemDefault,
            Request::Ignore => Disposition::Ignore,
            Request::Command(command) if command.is_nil() => Disposition::Ignore,
            Request::Command(_) => Disposition::Note,
        };
        cx.os().set_disposition(number, disposition)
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
    let request = Request::read(cx, command)?;
    let before = match number {
        0 => Disposition::Stop,
        _ => request.install(cx, number).map_err(|error| system_error(cx, &error, "trap"))?,
    };
    let (commands, key) = (commands(cx)?, Value::from(number));
    let previous = commands.remove(cx, key)?;
    match request {
        Request::Command(command) => commands.insert(cx, key, command)?,
        Request::Ignore => commands.insert(cx, key, cx.string("IGNORE")?)?,
        Request::Default | Request::SystemDefault => {}
    }
    match (previous, before) {
        (Some(previous), _) => Ok(previous),
        (None, Disposition::Ignore) if number == SIGPIPE => Ok(Value::NIL),
        (None, Disposition::Ignore) => cx.value("IGNORE"),
        (None, Disposition::SystemDefault) if number != SIGCHLD => cx.value("SYSTEM_DEFAULT"),
        (None, _) => cx.value("DEFAULT"),
    }
}

fn run_command(cx: &mut Cx<'_>, command: Value<'_>, number: i32) -> Result<()> {
    match command.as_str().map(|text| text.bytes(cx)) {
        Some(b"IGNORE") => Ok(()),
        Some(b"EXIT") if number == 0 => Ok(()),
        Some(b"EXIT") => cx.call(cx.module(class::PROCESS), sym!("exit"), &[]).map(drop),
        Some(_) => cx.call(cx.main(), sym!("eval"), &[command]).map(drop),
        None if command.is_nil() => Ok(()),
        None => cx.call(command, sym!("call"), &[number.into()]).map(drop),
    }
}

/// Runs the trap for `EXIT`, once.
pub fn run_exit_trap(cx: &mut Cx<'_>) -> Result<()> {
    let Some(commands) = cx.registered(sym!("trap")).as_hash() else { return Ok(()) };
    given(commands.remove(cx, Value::from(0))?).map_or(Ok(()), |command| run_command(cx, command, 0))
}

/// `Signal.__run_trap(number)`
pub fn run_trap<'s>(cx: &mut Cx<'s>, _: Value<'s>, number: i64) -> Result<()> {
    let number = number as i32;
    let Some(command) = commands(cx)?.get(cx, Value::from(number))? else { return act_untrapped(cx, number) };
    if std::mem::replace(&mut cx.state::<Running>().is_running, true) {
        cx.state::<Running>().postponed.push(number);
        return Ok(());
    }
    let outcome = run_command(cx, command, number);
    let Running { postponed, .. } = std::mem::take(&mut *cx.state());
    postponed.into_iter().for_each(|number| cx.os().put_back_signal(number));
    outcome
}

fn act_untrapped(cx: &mut Cx<'_>, number: i32) -> Result<()> {
    let exception = match number {
        // It arrived just before its trap was taken away.
        _ if !RAISING.contains(&number) => return Ok(()),
        // A script in the sandbox gets no chance to rescue it.
        _ if !cx.os().is_unconfined() => {
            ending::die_of(cx, number);
            return Ok(());
        }
        SIGINT => instantiate(cx, cx.module(class::INTERRUPT), Call::new(&[cx.value("")?]))?,
        _ => instantiate(cx, cx.module(class::SIGNAL_EXCEPTION), Call::new(&[number.into()]))?,
    };
    let main = cx.ivar(thread::main_root(cx), sym!("%thread"));
    if main.is_nil() || cx.ivar(main, sym!("%masks")).is_nil() {
        return Err(cx.raise(exception));
    }
    cx.call(main, sym!("__raise_when_due"), &[exception]).map(drop)
}

/// `Signal.list -> Hash`
fn list<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Hash<'s>> {
    let list = cx.hash()?;
    for &(name, number) in SIGNALS {
        list.insert(cx, cx.string(name)?, Value::from(number))?;
    }
    Ok(list)
}

/// `Signal.signame(number) -> String or nil`
fn name_of<'s>(_: &mut Cx<'s>, _: Value<'s>, number: i64) -> Result<Option<&'static str>> {
    Ok(SIGNALS.iter().find(|&&(_, known)| i64::from(known) == number).map(|&(name, _)| name))
}

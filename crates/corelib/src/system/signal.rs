//! Signal traps. A signal only sets a flag, and its handler runs when the VM next reads the clock.

use crate::exception::errno::system_error;
use crate::os;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::SIGNAL,
    &[
        method!("trap", trap).module_function(),
        method!("list", list).module_function(),
        method!("signame", name_of).module_function(),
    ],
);

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("trap", trap).module_function()]);

/// The signals that can be trapped.
const SIGNALS: [(&str, i32); 10] = [
    ("HUP", libc::SIGHUP),
    ("INT", libc::SIGINT),
    ("QUIT", libc::SIGQUIT),
    ("PIPE", libc::SIGPIPE),
    ("ALRM", libc::SIGALRM),
    ("TERM", libc::SIGTERM),
    ("CHLD", libc::SIGCHLD),
    ("USR1", libc::SIGUSR1),
    ("USR2", libc::SIGUSR2),
    ("WINCH", libc::SIGWINCH),
];

fn handlers<'s>(cx: &mut Cx<'s>) -> Result<Hash<'s>> {
    let handlers = cx.registered(sym!("trap")).as_hash().map_or_else(|| cx.hash(), Ok)?;
    cx.register(sym!("trap"), handlers);
    Ok(handlers)
}

/// `Signal.trap(signal, command = nil) { |number| } -> the previous command`
fn trap<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    signal: Value<'s>,
    command: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let name = cx.to_s(signal)?.text(cx).trim_start_matches("SIG").to_owned();
    let known = SIGNALS.into_iter().find(|&(known, number)| known == name || signal == number.into());
    let (_, number) = known.ok_or_else(|| cx.argument_error(format!("unsupported signal 'SIG{name}'")))?;
    let command =
        command.map_or_else(|| crate::kernel::control::expect_block(cx, block)?.to_proc(cx).map(Proc::value), Ok)?;
    os::watch_signal(cx, number).map_err(|error| system_error(cx, &error, &name))?;
    cx.set_periodic_task(deliver);
    let handlers = handlers(cx)?;
    let previous = handlers.get(cx, Value::from(number))?;
    handlers.insert(cx, Value::from(number), command)?;
    previous.map_or_else(|| cx.value("DEFAULT"), Ok)
}

fn deliver(cx: &mut Cx<'_>) -> Result<()> {
    let Some(number) = os::take_signal(cx) else { return Ok(()) };
    let command = handlers(cx)?.get(cx, Value::from(number))?.unwrap_or(Value::NIL);
    if !command.is_nil() && command.as_str().is_none() && command.as_sym().is_none() {
        return cx.call(command, sym!("call"), &[number.into()]).map(drop);
    }
    match &*cx.to_s(command)?.text(cx).into_owned() {
        "" | "IGNORE" | "SIG_IGN" => {}
        "EXIT" => _ = cx.call(cx.module(class::PROCESS), sym!("exit"), &[])?,
        _ => os::act_by_default(cx, number),
    }
    Ok(())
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

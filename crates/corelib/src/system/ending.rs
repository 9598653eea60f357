//! How a program ends: its `at_exit` handlers, the report of what it did not rescue, and its exit status.

use std::io;
use std::time::Duration;

use super::trap;
use crate::exception::report::uncaught;
use crate::os::{self, Stream};
use crate::prelude::*;
use crate::thread;

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("at_exit", at_exit).module_function()]);
/// What the compiler calls for `END { }`.
pub static INTERNAL: Topic = Topic::new(class::BASIC_OBJECT, &[method!("__at_exit", at_exit)]);

/// The exit status of a program that a limit has stopped.
const STOPPED: u8 = 3;
/// How long a report waits for its reader between two looks at the limits.
const PATIENCE: Duration = Duration::from_millis(50);

/// How the process is to end.
#[derive(Clone, Copy)]
pub enum Ending {
    Status(u8),
    /// A shell must see that the signal ended the program, so that it stops its own script too.
    Signal(i32),
}

impl Ending {
    /// Ends the process if this is a signal that does. Otherwise it gives the status to exit with.
    pub fn carry_out(self) -> u8 {
        match self {
            Ending::Status(status) => status,
            Ending::Signal(number) => {
                os::act_by_default(number);
                status_for(number)
            }
        }
    }
}

fn status_for(signal: i32) -> u8 {
    128_u8.wrapping_add(signal as u8)
}

/// The blocks that `at_exit` has been given and that have yet to run.
fn exit_handlers<'s>(cx: &mut Cx<'s>) -> Result<Array<'s>> {
    let handlers = cx.registered(sym!("at_exit")).as_array().map_or_else(|| cx.array(&[]), Ok)?;
    cx.register(sym!("at_exit"), handlers);
    Ok(handlers)
}

/// `at_exit { } -> Proc`
fn at_exit<'s>(cx: &mut Cx<'s>, _: Value<'s>, block: Option<Block<'s>>) -> Result<Proc<'s>> {
    let handler = block.ok_or_else(|| cx.argument_error("called without a block"))?.to_proc(cx)?;
    exit_handlers(cx)?.push(cx, handler).map(|()| handler)
}

/// Ends the main program: runs the `at_exit` handlers, reports what was not rescued, and says how to end.
///
/// The child of a `fork` exits here, and so leaves the command's reports to its parent.
pub fn finish(cx: &mut Cx<'_>, outcome: Result<()>) -> Ending {
    let ending = wind_up(cx, outcome);
    if cx.os().is_forked() {
        cx.os().exit(ending.carry_out().into());
    }
    ending
}

fn wind_up(cx: &mut Cx<'_>, outcome: Result<()>) -> Ending {
    let ended_by = outcome.err().map(|error| exception_of(cx, error));
    cx.register(sym!("$!"), ended_by.unwrap_or(Value::NIL));
    let ended_by = thread::close_scheduler(cx).err().map(|error| exception_of(cx, error)).or(ended_by);
    let from_handler = run_handlers(cx);
    end_threads_and_finalize(cx);
    let ending = ended_by.map_or(Ending::Status(0), |exception| conclude(cx, exception));
    if let Some(reason) = cx.halted() {
        complain_of_halt(cx, reason);
        write_out(cx);
        return Ending::Status(STOPPED);
    }
    let is_written = write_out(cx);
    let too_late = cx.os().take_signal(&trap::trapped(cx)).filter(|number| trap::RAISING.contains(number));
    match too_late.map_or(from_handler.unwrap_or(ending), Ending::Signal) {
        Ending::Status(_) if !is_written => Ending::Status(1),
        Ending::Signal(number) if !cx.os().owns_signals() => Ending::Status(status_for(number)),
        ending => ending,
    }
}

/// Writes what is buffered, and ends the command by a signal without running any more of the script.
pub fn die_of(cx: &Cx<'_>, number: i32) {
    // Nothing can be done about output that fails now.
    let _ = cx.os().settle(&|| true);
    if cx.os().owns_signals() {
        os::act_by_default(number);
    }
}

/// Runs the `EXIT` trap and the `at_exit` handlers. The last one to fail decides the ending.
fn run_handlers(cx: &mut Cx<'_>) -> Option<Ending> {
    let mut status = trap::run_exit_trap(cx).err().map(|error| fail_at_exit(cx, error));
    while cx.halted().is_none()
        && let Ok(Some(handler)) = exit_handlers(cx).and_then(|handlers| handlers.pop(cx))
    {
        if let Err(error) = cx.call(handler, sym!("call"), &[]) {
            status = Some(fail_at_exit(cx, error));
        }
    }
    status
}

fn end_threads_and_finalize(cx: &mut Cx<'_>) {
    if cx.halted().is_none() {
        // What another thread raises in this one now has nothing left to end.
        let _ = thread::end_others(cx).map_err(|error| cx.take_unwound(error));
    }
    if cx.halted().is_none() && !cx.registered(sym!("%finalizers")).is_nil() {
        // Each finalizer's own exceptions are dropped, so what is left can only be a limit.
        let _ = cx.call(cx.main(), sym!("__finalize_all"), &[]).map_err(|error| cx.take_unwound(error));
    }
}

/// Ends an entry at the prompt, and reports how it failed. What ends the program too, as `exit` does, stays an error.
pub fn finish_entry(cx: &mut Cx<'_>, outcome: Result<()>) -> Result<()> {
    if let Err(error) = outcome {
        let exception = exception_of(cx, error);
        match cx.halted() {
            Some(reason) => complain_of_halt(cx, reason),
            None if cx.is_a(exception, class::SYSTEM_EXIT)
                || cx.class_of(exception).id() == class::SIGNAL_EXCEPTION =>
            {
                return Err(cx.raise(exception));
            }
            None => {
                let report = uncaught(cx, exception);
                complain(cx, &report);
            }
        }
    }
    write_out(cx);
    Ok(())
}

fn complain_of_halt(cx: &Cx<'_>, reason: Halt) {
    let place = cx.halted_at().first().map_or("inlay".to_owned(), ToString::to_string);
    complain(cx, &format!("{place}: {}\n", describe_halt(reason)));
}

/// Flushes the output and the files that are still open, reports a failure, and returns whether there was none.
fn write_out(cx: &Cx<'_>) -> bool {
    let failure = crate::host::flush(cx).err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    failure
        .inspect(|error| complain(cx, &format!("inlay: cannot write the output: {}\n", os::describe(error))))
        .is_none()
}

fn fail_at_exit(cx: &mut Cx<'_>, error: Error) -> Ending {
    let exception = exception_of(cx, error);
    cx.register(sym!("$!"), exception);
    conclude(cx, exception)
}

/// The exception that is unwinding, or a new one that says why the script was stopped.
fn exception_of<'s>(cx: &mut Cx<'s>, error: Error) -> Value<'s> {
    match cx.take_unwound(error) {
        Unwound::Exception(exception) => exception,
        Unwound::Halt(reason) => {
            let error = cx.error(class::EXCEPTION, describe_halt(reason));
            exception_of(cx, error)
        }
    }
}

pub fn describe_halt(reason: Halt) -> &'static str {
    match reason {
        Halt::Fuel => "stopped by the fuel limit",
        Halt::Timeout => "stopped by the time limit",
        Halt::Memory => "stopped by the memory limit",
        Halt::Interrupted => "stopped by an interrupt",
        Halt::Panicked => "stopped by a panic in the host",
        Halt::Stopped => "stopped by the host",
        Halt::Abandoned => "stopped because its fiber can never be resumed",
    }
}

/// Reports `exception` if it is a failure, and gives the ending that it stands for.
fn conclude(cx: &mut Cx<'_>, exception: Value<'_>) -> Ending {
    if cx.halted().is_some() {
        return Ending::Status(STOPPED);
    }
    if cx.is_a(exception, class::SYSTEM_EXIT) {
        return Ending::Status(cx.ivar(exception, sym!("%status")).as_int().unwrap_or(0) as u8);
    }
    // The reader has seen enough.
    if is_about_closed_output(cx, exception) {
        return Ending::Signal(libc::SIGPIPE);
    }
    if cx.class_of(exception).id() != class::SIGNAL_EXCEPTION {
        let report = uncaught(cx, exception);
        complain(cx, &report);
    }
    let number = cx.ivar(exception, sym!("%signo")).as_int().filter(|_| cx.is_a(exception, class::SIGNAL_EXCEPTION));
    number.map_or(Ending::Status(1), |number| Ending::Signal(number as i32))
}

fn is_about_closed_output(cx: &Cx<'_>, exception: Value<'_>) -> bool {
    let names_stream =
        |message: Str<'_>| [b"<STDOUT>", b"<STDERR>"].iter().any(|name| message.bytes(cx).ends_with(*name));
    cx.ivar(exception, sym!("%errno")) == libc::EPIPE.into()
        && cx.ivar(exception, sym!("%message")).as_str().is_some_and(names_stream)
}

/// Whether a limit or a request to stop has ended the wait for a reader that takes nothing.
pub fn is_late(cx: &Cx<'_>) -> bool {
    let stop = cx.os().take_signal(&trap::trapped(cx)).inspect(|&number| cx.os().put_back_signal(number));
    stop.is_some()
        || matches!(cx.halted(), Some(Halt::Timeout | Halt::Interrupted))
        || cx.time_left() == Some(Duration::ZERO)
}

fn complain(cx: &Cx<'_>, text: &str) {
    // The report comes after the output, whether or not that can be written.
    let _ = cx.os().settle_output(&|| is_late(cx));
    let (stream, mut rest) = (cx.os().standard(Stream::Error), text.as_bytes());
    while !rest.is_empty() {
        match stream.write(cx.os(), rest, PATIENCE) {
            Ok(Some(count @ 1..)) => rest = &rest[count..],
            Ok(None) if !is_late(cx) => {}
            // There is nowhere left to report a failure to write this.
            _ => break,
        }
    }
}

//! Waiting: for a time, and for the operating system.

use std::task::Waker;
use std::time::{Duration, Instant};

use super::{call_current, has_scheduler, is_scheduling, scheduler_with};
use crate::exception::errno::system_error;
use crate::os;
use crate::prelude::*;
use crate::system::signal;

/// The longest that a wait goes without looking for a reason to stop.
const SLICE: Duration = Duration::from_millis(10);

/// A descriptor wakes no task, so a parked call looks again after a quarter of its wait so far, or this long.
const FIRST_LOOK: Duration = Duration::from_micros(100);

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("sleep", sleep).module_function()]);

pub static INTERNAL: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        method!("__clock", clock),
        method!("__pause", pause),
        method!("__due_tickets", due_tickets),
        method!("__interval", interval),
        method!("__can_switch?", can_switch),
        method!("__stopping?", is_stopping),
    ],
);

/// Whether other threads could run while this one waits.
pub fn can_park(cx: &Cx<'_>) -> bool {
    is_scheduling(cx) && cx.can_switch()
}

/// Lets the other threads run for `time`, or until this one is interrupted.
pub fn park(cx: &mut Cx<'_>, time: Duration) -> Result<()> {
    park_with(cx, None, Some(time))
}

/// The same, and under a fiber scheduler the other fibers of this thread too.
pub fn doze(cx: &mut Cx<'_>, time: Duration) -> Result<()> {
    cx.scope(|cx| match scheduler_with(cx, sym!("kernel_sleep"))? {
        Some(scheduler) => cx.call(scheduler, sym!("kernel_sleep"), &[cx.float(time.as_secs_f64())?]).map(drop),
        None => park(cx, time),
    })
}

/// Lets the other threads run until `watch` comes up, `time` is over or this one is interrupted.
pub fn park_for(cx: &mut Cx<'_>, watch: os::Watch, time: Option<Duration>) -> Result<()> {
    let outcome = park_with(cx, Some(watch.ticket), time);
    cx.os().end_watch(watch);
    outcome
}

fn park_with(cx: &mut Cx<'_>, ticket: Option<os::Ticket>, time: Option<Duration>) -> Result<()> {
    cx.scope(|cx| {
        let ticket = cx.value(ticket.map(i64::from))?;
        let seconds = cx.value(time.map(|time| time.as_secs_f64()))?;
        call_current(cx, sym!("__park"), &[ticket, seconds]).map(drop)
    })
}

/// One round of a wait in which no other thread can run. It checks the limits and runs traps and alarms, and returns
/// how long the caller may then block.
pub fn idle(cx: &mut Cx<'_>) -> Result<Duration> {
    signal::deliver(cx)?;
    cx.check_clock()?;
    if !is_scheduling(cx) {
        return Ok(SLICE);
    }
    let seconds = cx.scope(|cx| call_current(cx, sym!("__idle"), &[]).map(Value::as_float))?;
    Ok(seconds.map_or(SLICE, at_most_a_slice))
}

fn at_most_a_slice(seconds: f64) -> Duration {
    Duration::from_secs_f64(seconds.max(0.0).min(SLICE.as_secs_f64()))
}

/// `sleep(seconds = nil) -> Integer`; with no duration it sleeps until it is woken.
fn sleep<'s>(cx: &mut Cx<'s>, this: Value<'s>, seconds: Option<Value<'s>>) -> Result<Value<'s>> {
    if has_scheduler(cx)? {
        let arguments = cx.array(seconds.as_slice())?;
        return call_current(cx, sym!("__sleep_with_scheduler"), &[arguments.value()]);
    }
    let seconds = seconds.filter(|seconds| !seconds.is_nil()).map(|value| interval(cx, this, value)).transpose()?;
    call_current(cx, sym!("__sleep"), &[cx.value(seconds)?])
}

/// `__clock -> Float`, in seconds that only rise.
fn clock<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<f64> {
    let now = os::clock(libc::CLOCK_MONOTONIC.into());
    now.map(|time| time.as_secs_f64()).map_err(|error| system_error(cx, &error, "clock_gettime"))
}

/// `__pause(seconds)`: blocks the whole VM for that long or a slice, or parks its call, since no thread can run.
fn pause<'s>(cx: &mut Cx<'s>, _: Value<'s>, seconds: f64) -> Result<()> {
    cx.os().offer_output();
    if cx.can_park_call() {
        return cx.park_call(Duration::try_from_secs_f64(seconds.max(0.0)).ok());
    }
    os::sleep(at_most_a_slice(seconds));
    cx.note_wait();
    signal::forward_to_main(cx)?;
    cx.check_clock()
}

/// `__due_tickets(seconds) -> Array`: like `__pause`, but it ends as soon as the reactor has a ticket.
fn due_tickets<'s>(cx: &mut Cx<'s>, _: Value<'s>, seconds: f64) -> Result<Vec<i64>> {
    if seconds > 0.0 {
        cx.os().offer_output();
        if cx.can_park_call() {
            let tickets = park_for_tickets(cx, Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX));
            cx.os().pass_waking_to(None);
            return Ok(tickets?.into_iter().map(i64::from).collect());
        }
    }
    let tickets = cx.os().due_tickets(at_most_a_slice(seconds)).map_err(|error| system_error(cx, &error, "epoll"))?;
    if seconds > 0.0 {
        cx.note_wait();
    }
    if seconds > 0.0 && tickets.is_empty() {
        signal::forward_to_main(cx)?;
        cx.check_clock()?;
    }
    Ok(tickets.into_iter().map(i64::from).collect())
}

/// Parks the host's call until the reactor has tickets or `time` is over.
fn park_for_tickets(cx: &mut Cx<'_>, time: Duration) -> Result<Vec<os::Ticket>> {
    let began = Instant::now();
    loop {
        cx.os().pass_waking_to(cx.with_waker(Waker::clone));
        let tickets = cx.os().due_tickets(Duration::ZERO).map_err(|error| system_error(cx, &error, "epoll"))?;
        let waited = began.elapsed();
        if !tickets.is_empty() || waited >= time {
            return Ok(tickets);
        }
        let next_look =
            if cx.os().watches_descriptors() { (waited / 4).clamp(FIRST_LOOK, SLICE) } else { Duration::MAX };
        cx.park_call(Some(next_look.min(time - waited)))?;
    }
}

/// `__interval(duration) -> Float`
fn interval<'s>(cx: &mut Cx<'s>, _: Value<'s>, duration: Value<'s>) -> Result<f64> {
    let seconds = if cx.is_a(duration, class::NUMERIC) {
        cx.to_f64(duration)?
    } else {
        let parts = cx.try_call(duration, sym!("divmod"), &[1.into()])?.and_then(Value::as_array);
        let refusal = || cx.type_error(format!("can't convert {} into time interval", cx.class_name(duration)));
        let parts = parts.ok_or_else(refusal)?.to_buffer(cx)?;
        parts.iter().map(|&part| cx.to_f64(part)).sum::<Result<f64>>()?
    };
    if seconds < 0.0 {
        return Err(cx.argument_error("time interval must not be negative"));
    }
    Duration::try_from_secs_f64(seconds).map_err(|_| cx.range_error(format!("{seconds} out of Time range")))?;
    Ok(seconds)
}

/// `__can_switch? -> bool`
fn can_switch<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.can_switch())
}

/// `__stopping? -> bool`
fn is_stopping<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.is_stopping())
}

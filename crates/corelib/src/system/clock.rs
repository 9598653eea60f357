//! Clocks, `sleep`, and as much of Time as it takes to measure an interval.

use std::time::Duration;

use crate::exception::errno::system_error;
use crate::os;
use crate::prelude::*;

/// The longest that `sleep` goes without looking for a reason to stop.
const SLICE: Duration = Duration::from_millis(10);

pub static PROCESS: Topic = Topic::new(class::PROCESS, &[method!("clock_gettime", clock_gettime).module_function()])
    .constants(&[
        constant!("CLOCK_REALTIME", |cx| cx.integer(libc::CLOCK_REALTIME as i64)),
        constant!("CLOCK_MONOTONIC", |cx| cx.integer(libc::CLOCK_MONOTONIC as i64)),
        constant!("CLOCK_PROCESS_CPUTIME_ID", |cx| cx.integer(libc::CLOCK_PROCESS_CPUTIME_ID as i64)),
        constant!("CLOCK_THREAD_CPUTIME_ID", |cx| cx.integer(libc::CLOCK_THREAD_CPUTIME_ID as i64)),
    ]);

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("sleep", sleep).module_function()]);

pub static TIME: Topic = Topic::new(class::TIME, &[method!("__now", now).singleton()]);

fn read(cx: &mut Cx<'_>, id: i64) -> Result<Duration> {
    os::clock(id).map_err(|error| system_error(cx, &error, "clock_gettime"))
}

/// `Process.clock_gettime(clock, unit = :float_second) -> Float or Integer`
fn clock_gettime<'s>(cx: &mut Cx<'s>, _: Value<'s>, clock: i64, unit: Option<Value<'s>>) -> Result<Value<'s>> {
    let nanoseconds = read(cx, clock)?.as_nanos() as i64;
    let Some(unit) = unit.filter(|unit| !unit.is_nil()) else { return cx.float(nanoseconds as f64 / 1e9) };
    match unit.as_sym().map_or(&b""[..], |unit| cx.sym_name(unit)) {
        b"float_second" => cx.float(nanoseconds as f64 / 1e9),
        b"float_millisecond" => cx.float(nanoseconds as f64 / 1e6),
        b"float_microsecond" => cx.float(nanoseconds as f64 / 1e3),
        b"second" => cx.integer(nanoseconds / 1_000_000_000),
        b"millisecond" => cx.integer(nanoseconds / 1_000_000),
        b"microsecond" => cx.integer(nanoseconds / 1_000),
        b"nanosecond" => cx.integer(nanoseconds),
        _ => {
            let unit = cx.to_s(unit)?;
            Err(cx.argument_error(format!("unexpected unit: {}", unit.text(cx))))
        }
    }
}

/// `Time.__now -> Integer`, in nanoseconds since 1970.
fn now<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i64> {
    Ok(read(cx, libc::CLOCK_REALTIME as i64)?.as_nanos() as i64)
}

/// `sleep(seconds = nil) -> Integer`; with no duration it sleeps for ever.
fn sleep<'s>(cx: &mut Cx<'s>, _: Value<'s>, seconds: Option<Value<'s>>) -> Result<i64> {
    let duration =
        seconds.filter(|seconds| !seconds.is_nil()).map_or(Ok(Duration::MAX), |value| interval(cx, value))?;
    os::flush(cx).map_err(|error| system_error(cx, &error, ""))?;
    let now = |cx: &mut Cx<'_>| read(cx, libc::CLOCK_MONOTONIC as i64);
    let start = now(cx)?;
    loop {
        let slept = now(cx)? - start;
        if slept >= duration {
            return Ok(slept.as_secs_f64().round() as i64);
        }
        os::sleep(SLICE.min(duration - slept));
        cx.check_clock()?;
    }
}

fn interval(cx: &mut Cx<'_>, value: Value<'_>) -> Result<Duration> {
    if !cx.is_a(value, class::NUMERIC) {
        return Err(cx.type_error(format!("can't convert {} into time interval", cx.class_name(value))));
    }
    let seconds = cx.to_f64(value)?;
    if seconds < 0.0 {
        return Err(cx.argument_error("time interval must not be negative"));
    }
    Duration::try_from_secs_f64(seconds).map_err(|_| cx.range_error(format!("{seconds} out of Time range")))
}

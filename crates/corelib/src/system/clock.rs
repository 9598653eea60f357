//! Clocks.

use std::time::Duration;

use crate::io::failure::{OrRaise, errno};
use crate::os;
use crate::prelude::*;

pub static PROCESS: Topic = Topic::new(
    class::PROCESS,
    &[
        method!("clock_gettime", clock_gettime).module_function(),
        method!("clock_getres", clock_getres).module_function(),
    ],
)
.constants(&[
    constant!("CLOCK_REALTIME", |cx| cx.integer(libc::CLOCK_REALTIME as i64)),
    constant!("CLOCK_MONOTONIC", |cx| cx.integer(libc::CLOCK_MONOTONIC as i64)),
    constant!("CLOCK_PROCESS_CPUTIME_ID", |cx| cx.integer(libc::CLOCK_PROCESS_CPUTIME_ID as i64)),
    constant!("CLOCK_THREAD_CPUTIME_ID", |cx| cx.integer(libc::CLOCK_THREAD_CPUTIME_ID as i64)),
    #[cfg(target_os = "linux")]
    constant!("CLOCK_MONOTONIC_RAW", |cx| cx.integer(libc::CLOCK_MONOTONIC_RAW as i64)),
    #[cfg(target_os = "linux")]
    constant!("CLOCK_MONOTONIC_COARSE", |cx| cx.integer(libc::CLOCK_MONOTONIC_COARSE as i64)),
    #[cfg(target_os = "linux")]
    constant!("CLOCK_REALTIME_COARSE", |cx| cx.integer(libc::CLOCK_REALTIME_COARSE as i64)),
    #[cfg(target_os = "linux")]
    constant!("CLOCK_BOOTTIME", |cx| cx.integer(libc::CLOCK_BOOTTIME as i64)),
]);

const MICROSECOND: Duration = Duration::from_micros(1);

/// The clocks that have a name: the system's clock for each, and its tick if that is coarser.
const NAMED: [(&str, libc::clockid_t, Option<Duration>); 7] = [
    ("CLOCK_REALTIME", libc::CLOCK_REALTIME, None),
    ("CLOCK_MONOTONIC", libc::CLOCK_MONOTONIC, None),
    ("CLOCK_PROCESS_CPUTIME_ID", libc::CLOCK_PROCESS_CPUTIME_ID, None),
    ("CLOCK_THREAD_CPUTIME_ID", libc::CLOCK_THREAD_CPUTIME_ID, None),
    ("GETTIMEOFDAY_BASED_CLOCK_REALTIME", libc::CLOCK_REALTIME, Some(MICROSECOND)),
    ("TIME_BASED_CLOCK_REALTIME", libc::CLOCK_REALTIME, Some(Duration::from_secs(1))),
    ("GETRUSAGE_BASED_CLOCK_PROCESS_CPUTIME_ID", libc::CLOCK_PROCESS_CPUTIME_ID, Some(MICROSECOND)),
];

struct Clock {
    id: i64,
    tick: Option<Duration>,
}

impl<'s> FromValue<'s> for Clock {
    fn from_value(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Self> {
        let Some(name) = value.as_sym() else { return Ok(Clock { id: cx.to_i64(value)?, tick: None }) };
        match NAMED.iter().find(|known| known.0.as_bytes() == cx.sym_name(name)) {
            Some(&(_, id, tick)) => Ok(Clock { id: id.into(), tick }),
            None => Err(errno(cx, libc::EINVAL, &format!("clock_gettime(:{})", cx.sym_text(name)))),
        }
    }
}

/// `Process.clock_gettime(clock, unit = :float_second) -> Float or Integer`
fn clock_gettime<'s>(cx: &mut Cx<'s>, _: Value<'s>, clock: Clock, unit: Option<Value<'s>>) -> Result<Value<'s>> {
    let time = cx.os().time_on(clock.id).or_raise(cx, "clock_gettime")?;
    let past_tick = clock.tick.map_or(0, |tick| time.as_nanos() % tick.as_nanos());
    in_unit(cx, time - Duration::from_nanos(past_tick as u64), unit)
}

/// `Process.clock_getres(clock, unit = :float_second) -> Float or Integer`
fn clock_getres<'s>(cx: &mut Cx<'s>, _: Value<'s>, clock: Clock, unit: Option<Value<'s>>) -> Result<Value<'s>> {
    let tick = clock.tick.map_or_else(|| os::clock_resolution(clock.id), Ok).or_raise(cx, "clock_getres")?;
    if unit == Some(sym!("hertz").into()) { cx.float(1.0 / tick.as_secs_f64()) } else { in_unit(cx, tick, unit) }
}

fn in_unit<'s>(cx: &mut Cx<'s>, time: Duration, unit: Option<Value<'s>>) -> Result<Value<'s>> {
    let nanoseconds = time.as_nanos() as i64;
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

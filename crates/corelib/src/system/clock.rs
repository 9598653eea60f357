//! Clocks.

use std::time::Duration;

use crate::exception::errno::system_error;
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
]);

/// `Process.clock_gettime(clock, unit = :float_second) -> Float or Integer`
fn clock_gettime<'s>(cx: &mut Cx<'s>, _: Value<'s>, clock: i64, unit: Option<Value<'s>>) -> Result<Value<'s>> {
    let time = os::clock(clock).map_err(|error| system_error(cx, &error, "clock_gettime"))?;
    in_unit(cx, time, unit)
}

/// `Process.clock_getres(clock, unit = :float_second) -> Float or Integer`
fn clock_getres<'s>(cx: &mut Cx<'s>, _: Value<'s>, clock: i64, unit: Option<Value<'s>>) -> Result<Value<'s>> {
    let tick = os::clock_resolution(clock).map_err(|error| system_error(cx, &error, "clock_getres"))?;
    in_unit(cx, tick, unit)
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

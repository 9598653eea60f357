//! The one place where a script waits for a pipe, a terminal, a lock or a child.
//!
//! A thread that is alone blocks in its attempts, a slice at a time, or parks an async call between them. Beside
//! others it is parked between two attempts:
//! until the reactor says that one may succeed, or for a while if there is no descriptor to watch.
//!
//! Invariant: no state of the VM is borrowed between two attempts, so other threads and traps run there.

use std::time::{Duration, Instant};

use super::failure::OrRaise;
use super::stream::Io;
use crate::os::{Descriptor, Events};
use crate::prelude::*;
use crate::support::call::given;
use crate::{os, thread};

/// Slices start short, since an attempt that can only sleep notices nothing until its slice is over.
const FIRST_SLICE: Duration = Duration::from_micros(100);
const LONGEST_SLICE: Duration = Duration::from_millis(10);

/// The events of which any may let an attempt succeed.
pub type Wanted = Vec<(Descriptor, Events)>;

/// Repeats `attempt` until it gives something, or gives `None` once `timeout` is over. Each attempt may block for the
/// time that it is given, which is none at first.
pub fn within<'s, T>(
    cx: &mut Cx<'s>,
    timeout: Option<Duration>,
    wanted: impl Fn(&Cx<'s>) -> Result<Wanted>,
    attempt: impl FnMut(&mut Cx<'s>, Duration) -> Result<Option<T>>,
) -> Result<Option<T>> {
    on(cx, None, timeout, wanted, attempt)
}

/// Like [`within`], with the IO that a fiber scheduler is to wait on. With none, that is the running method's receiver.
pub fn on<'s, T>(
    cx: &mut Cx<'s>,
    io: Option<Io<'_>>,
    timeout: Option<Duration>,
    wanted: impl Fn(&Cx<'s>) -> Result<Wanted>,
    mut attempt: impl FnMut(&mut Cx<'s>, Duration) -> Result<Option<T>>,
) -> Result<Option<T>> {
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    let time_left = || deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
    let (mut slice, mut longest) = (Duration::ZERO, FIRST_SLICE);
    loop {
        let left = time_left();
        let result = attempt(cx, left.map_or(slice, |left| left.min(slice)))?;
        if !slice.is_zero() {
            cx.note_wait();
        }
        if result.is_some() || left.is_some_and(|left| left.is_zero()) {
            return Ok(result);
        }
        // Whoever is being waited for may be waiting to see a prompt.
        cx.os().offer_output();
        longest = longest.saturating_add(longest / 4).min(LONGEST_SLICE);
        slice = pause(cx, io, &wanted, time_left(), longest)?;
        cx.poll()?;
    }
}

/// Lets others run, and returns how long the next attempt may block.
fn pause<'s>(
    cx: &mut Cx<'s>,
    io: Option<Io<'_>>,
    wanted: impl Fn(&Cx<'s>) -> Result<Wanted>,
    left: Option<Duration>,
    slice: Duration,
) -> Result<Duration> {
    if thread::has_scheduler(cx)? {
        let all = wanted(cx)?;
        return cx.scope(|cx| hand_to_scheduler(cx, io, &all, left, slice)).map(|()| Duration::ZERO);
    }
    if !thread::can_park(cx) {
        let slice = thread::idle(cx)?.min(slice);
        if !cx.can_park_call() {
            return Ok(slice);
        }
        cx.park_call(Some(left.map_or(slice, |left| left.min(slice))))?;
        return Ok(Duration::ZERO);
    }
    let watch = Some(wanted(cx)?).filter(|wanted| !wanted.is_empty()).and_then(|all| cx.os().begin_watch(&all).ok());
    match watch {
        Some(watch) => thread::park_for(cx, watch, left)?,
        None => thread::park(cx, left.map_or(slice, |left| left.min(slice)))?,
    }
    Ok(Duration::ZERO)
}

/// A fiber scheduler waits on an IO. Any other wait is a short sleep.
fn hand_to_scheduler(
    cx: &mut Cx<'_>,
    io: Option<Io<'_>>,
    wanted: &Wanted,
    left: Option<Duration>,
    slice: Duration,
) -> Result<()> {
    let io = io.map_or_else(|| cx.receiver(), |io| cx.keep(io.0));
    if !is_waiting_on(cx, io, wanted)? {
        let seconds = cx.float(left.map_or(slice, |left| left.min(slice)).as_secs_f64())?;
        return thread::call_current(cx, sym!("__sleep_with_scheduler"), &[cx.array(&[seconds])?.value()]).map(drop);
    }
    let events = wanted.iter().fold(Events::empty(), |all, (_, events)| all | *events);
    let timeout = cx.value(left.map(|left| left.as_secs_f64()))?;
    thread::wait_with_scheduler(cx, io, event_bits(events), timeout).map(drop)
}

/// `IO::READABLE`, `IO::PRIORITY` and `IO::WRITABLE` are the system's bits.
pub fn event_bits(events: Events) -> i32 {
    (events & (Events::IN | Events::PRI | Events::OUT)).bits().into()
}

fn is_waiting_on(cx: &Cx<'_>, io: Value<'_>, wanted: &Wanted) -> Result<bool> {
    let Some(io) = Io::of(cx, io).filter(|io| !io.is_closed(cx) && !wanted.is_empty()) else { return Ok(false) };
    let mut is_own = true;
    for (descriptor, event) in wanted {
        is_own &= io.end_for(cx, *event)?.number().is_ok_and(|own| descriptor.number().ok() == Some(own));
    }
    Ok(is_own)
}

/// Like [`within`], with no timeout and for one event of one descriptor.
pub fn until<'s, T>(
    cx: &mut Cx<'s>,
    descriptor: &Descriptor,
    event: Events,
    attempt: impl FnMut(&mut Cx<'s>, Duration) -> Result<Option<T>>,
) -> Result<T> {
    let result = within(cx, None, |_| Ok(vec![(descriptor.clone(), event)]), attempt)?;
    Ok(result.expect("only a timeout ends a wait with nothing"))
}

/// Like [`until`], for an attempt that cannot block and that has no descriptor.
pub fn retrying<'s, T>(cx: &mut Cx<'s>, mut attempt: impl FnMut(&mut Cx<'s>) -> Result<Option<T>>) -> Result<T> {
    let after_sleep = |cx: &mut Cx<'s>, slice| {
        os::sleep(slice);
        attempt(cx)
    };
    Ok(within(cx, None, |_| Ok(Wanted::new()), after_sleep)?.expect("only a timeout ends a wait with nothing"))
}

/// Repeats `attempt`, which cannot block and can succeed once the process `child` has ended. Where that is a group or
/// any child, as `waitpid` has them, it is tried on a timer.
pub fn for_child<'s, T>(
    cx: &mut Cx<'s>,
    child: i32,
    mut attempt: impl FnMut(&mut Cx<'s>) -> Result<Option<T>>,
) -> Result<T> {
    if let Some(result) = attempt(cx)? {
        return Ok(result);
    }
    let Some(end) = cx.os().end_of_child(child) else { return retrying(cx, attempt) };
    let result = until(cx, &end, Events::IN, |cx, slice| {
        let has_ended = !os::poll(&[(end.clone(), Events::IN)], slice).or_raise(cx, "")?[0].is_empty();
        let result = attempt(cx)?;
        Ok((result.is_some() || has_ended).then_some(result))
    })?;
    // A debugger may hold an ended child back from its parent for a while.
    result.map_or_else(|| retrying(cx, attempt), Ok)
}

/// A number of seconds to wait, or `nil` for no bound.
pub fn timeout(cx: &mut Cx<'_>, seconds: Option<Value<'_>>) -> Result<Option<Duration>> {
    let Some(seconds) = given(seconds) else { return Ok(None) };
    if !cx.is_a(seconds, class::NUMERIC) {
        return Err(cx.type_error(format!("can't convert {} into time interval", cx.class_name(seconds))));
    }
    match cx.to_f64(seconds)? {
        f64::INFINITY => Ok(None),
        ..0.0 => Err(cx.argument_error("time interval must not be negative")),
        seconds => Duration::try_from_secs_f64(seconds)
            .map(Some)
            .map_err(|_| cx.range_error(format!("{seconds} out of Time range"))),
    }
}

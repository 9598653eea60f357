//! When a trap, an alarm or another thread gets its turn.
//!
//! Invariant: what is due stays due until it is served. That is at the next safepoint in a script. A built-in method
//! is left to finish first, for as long as its [`Patience`] says.

use std::time::{Duration, Instant};

use super::call_current;
use crate::prelude::*;
use crate::system::signal;

/// A length of time. Under a fuel limit only the looks count, so that every run is alike.
struct Span {
    time: Duration,
    looks: u32,
}

/// How long a thread runs before the next has its turn.
const TURN: Span = Span { time: Duration::from_millis(5), looks: 256 };
const BRIEFLY: Span = Span { time: Duration::from_millis(2), looks: 8 };
const A_WHILE: Span = Span { time: Duration::from_millis(100), looks: 2048 };
const LONG: Span = Span { time: Duration::from_secs(1), looks: 16_384 };

/// How long what is due waits for the built-in methods that are running. Programs rely on a method with no block being
/// atomic, as it is in Ruby.
struct Patience {
    /// For what can only raise: an alarm, or a signal that has no trap.
    to_raise: Span,
    /// For what runs a script's code, which could change the method's data. `None` waits for the end.
    to_switch: Option<Span>,
}

const SCHEDULER: [ClassId; 7] = [
    class::THREAD,
    class::THREAD_GROUP,
    class::MUTEX,
    class::CONDITION_VARIABLE,
    class::MONITOR,
    class::QUEUE,
    class::SIZED_QUEUE,
];
const COLLECTIONS: [ClassId; 3] = [class::ARRAY, class::HASH, class::SET];
/// A native method of one of these may run for ever on little data, so Ruby's give way too.
const RECURSIVE: [ClassId; 7] =
    [class::ARRAY, class::HASH, class::SET, class::STRUCT, class::RANGE, class::STRING, class::REGEXP];
const STREAMS: [ClassId; 2] = [class::IO, class::FILE];

#[derive(Default)]
struct Stopwatch {
    looks: u32,
    began: Option<Instant>,
}

impl Stopwatch {
    fn count_look(&mut self) {
        self.looks = self.looks.saturating_add(1);
        self.began.get_or_insert_with(Instant::now);
    }

    fn has_run_for(&self, cx: &Cx<'_>, span: Span) -> bool {
        let by_clock = cx.limits().fuel.is_none();
        self.looks >= span.looks || (by_clock && self.began.is_some_and(|began| began.elapsed() >= span.time))
    }
}

#[derive(Default)]
struct Turns {
    /// Whether there is more than one thread, or an alarm.
    is_scheduling: bool,
    turn: Stopwatch,
    /// Runs while something is due.
    waiting: Stopwatch,
}

pub fn is_scheduling(cx: &Cx<'_>) -> bool {
    cx.state::<Turns>().is_scheduling
}

pub fn set_scheduling(cx: &mut Cx<'_>, is_scheduling: bool) {
    cx.set_periodic_task(TASK);
    cx.state::<Turns>().is_scheduling = is_scheduling;
}

pub fn begin_turn(cx: &Cx<'_>) {
    let turns = &mut *cx.state::<Turns>();
    (turns.turn, turns.waiting) = Default::default();
}

/// Whether the scheduler is in the middle of a step, as opposed to running a block that it was given.
pub fn is_atomic(cx: &Cx<'_>) -> bool {
    cx.builtin_calls().find(|call| SCHEDULER.contains(&call.class)).is_some_and(|call| !call.is_yielding)
}

pub const TASK: PeriodicTask = PeriodicTask { is_due, attend };

/// Counts a look, and returns whether a turn is over or a signal has come.
fn is_due(cx: &Cx<'_>) -> bool {
    let is_due = count_look(cx) || cx.os().has_signal();
    if !is_due {
        cx.state::<Turns>().waiting = Stopwatch::default();
    }
    is_due
}

fn attend(cx: &mut Cx<'_>, moment: Moment) -> Result<()> {
    if moment == Moment::Halted {
        return if is_scheduling(cx) {
            cx.call(cx.module(class::THREAD), sym!("__reset"), &[]).map(drop)
        } else {
            Ok(())
        };
    }
    let is_turn_over = is_turn_over(cx);
    cx.state::<Turns>().waiting.count_look();
    let has_waited = |cx: &Cx<'_>, span| cx.state::<Turns>().waiting.has_run_for(cx, span);
    if cx.is_sheltered() || (moment == Moment::BuiltIn && is_atomic(cx)) {
        cx.attend_in_script();
        return if has_waited(cx, LONG) { signal::deliver_untrapped(cx) } else { Ok(()) };
    }
    if moment == Moment::BuiltIn {
        let Patience { to_raise, to_switch } = patience(cx);
        if !to_switch.is_some_and(|span| has_waited(cx, span)) {
            cx.attend_in_script();
            return if has_waited(cx, to_raise) { raise_what_is_due(cx) } else { Ok(()) };
        }
    }
    serve(cx, is_turn_over)
}

fn patience(cx: &Cx<'_>) -> Patience {
    let is_whole = |call: &BuiltinCall| {
        !call.has_block
            && if call.is_native { !STREAMS.contains(&call.class) } else { COLLECTIONS.contains(&call.class) }
    };
    let innermost = cx.builtin_calls().next().filter(is_whole);
    if innermost.is_some_and(|call| call.is_native && !RECURSIVE.contains(&call.class)) {
        Patience { to_raise: A_WHILE, to_switch: None }
    } else if cx.builtin_calls().any(|call| is_whole(&call)) {
        Patience { to_raise: A_WHILE, to_switch: Some(LONG) }
    } else {
        Patience { to_raise: BRIEFLY, to_switch: Some(BRIEFLY) }
    }
}

fn raise_what_is_due(cx: &mut Cx<'_>) -> Result<()> {
    signal::deliver_untrapped(cx)?;
    if is_scheduling(cx) { call_current(cx, sym!("__raise_if_due"), &[]).map(drop) } else { Ok(()) }
}

/// Counts a look toward the running thread's turn, and returns whether that is over.
fn count_look(cx: &Cx<'_>) -> bool {
    let mut turns = cx.state::<Turns>();
    if turns.is_scheduling {
        turns.turn.count_look();
    }
    drop(turns);
    is_turn_over(cx)
}

fn is_turn_over(cx: &Cx<'_>) -> bool {
    let turns = cx.state::<Turns>();
    turns.is_scheduling && turns.turn.has_run_for(cx, TURN)
}

fn serve(cx: &mut Cx<'_>, is_turn_over: bool) -> Result<()> {
    cx.state::<Turns>().waiting = Stopwatch::default();
    signal::deliver(cx)?;
    if is_turn_over {
        begin_turn(cx);
        // A host function may hold what another thread would need.
        call_current(cx, if cx.is_under_host() { sym!("__keep_turn") } else { sym!("__pass") }, &[])?;
    }
    Ok(())
}

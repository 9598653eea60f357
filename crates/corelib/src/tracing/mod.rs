//! TracePoint and `set_trace_func`. The VM finds the events, and this hands them to the tracers that are enabled.

mod details;
mod trace_func;
mod trace_point;
mod tracers;

use crate::library::Definition;
use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&OBJECT, &trace_func::KERNEL, &trace_func::THREAD];

pub const DEFINITIONS: &[Definition] = &[Definition::class("TracePoint", &[trace_point::METHODS, details::METHODS])];

static OBJECT: Topic =
    Topic::new(class::OBJECT, &[]).constants(&[ConstantRow::autoload("TracePoint", "inlay/trace_point")]);

/// Ruby's name for each kind of event.
const NAMES: [(EventKind, &str); 15] = [
    (EventKind::Line, "line"),
    (EventKind::Class, "class"),
    (EventKind::End, "end"),
    (EventKind::Call, "call"),
    (EventKind::Return, "return"),
    (EventKind::BuiltinCall, "c_call"),
    (EventKind::BuiltinReturn, "c_return"),
    (EventKind::BlockCall, "b_call"),
    (EventKind::BlockReturn, "b_return"),
    (EventKind::Raise, "raise"),
    (EventKind::Rescue, "rescue"),
    (EventKind::ThreadBegin, "thread_begin"),
    (EventKind::ThreadEnd, "thread_end"),
    (EventKind::FiberSwitch, "fiber_switch"),
    (EventKind::Compiled, "script_compiled"),
];

fn name_of(kind: EventKind) -> &'static str {
    NAMES.iter().find(|row| row.0 == kind).expect("every kind has a name").1
}

//! An exception's backtrace as strings and as locations. Both are made when they are first read.

use super::location::location_object;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::EXCEPTION,
    &[
        method!("backtrace", backtrace),
        method!("backtrace_locations", locations),
        method!("set_backtrace", set_backtrace),
    ],
)
.globals(&[GlobalRow::new("$@").computed(current_backtrace).on_assignment(set_current_backtrace)]);

/// The list that is kept under `name`, made from the recorded trace if need be.
fn remembered<'s>(
    cx: &mut Cx<'s>,
    exception: Value<'s>,
    name: Sym,
    convert: fn(&mut Cx<'s>, TraceLine<'_>) -> Result<Value<'s>>,
) -> Result<Value<'s>> {
    if let Some(list) = cx.try_ivar(exception, name) {
        return Ok(list);
    }
    let Some(places) = cx.exception_trace(exception) else { return Ok(Value::NIL) };
    let items = places.iter().map(|&place| convert(cx, place)).collect::<Result<Vec<_>>>()?;
    let list = cx.array(&items)?.value();
    if exception.is_frozen() { Ok(list) } else { cx.set_ivar(exception, name, list).map(|()| list) }
}

/// `backtrace -> Array or nil`
fn backtrace<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    remembered(cx, this, sym!("%backtrace"), |cx, line| cx.string(line.text(cx)).map(Str::value))
}

/// `backtrace_locations -> Array or nil`
fn locations<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    remembered(cx, this, sym!("%locations"), location_object)
}

/// `set_backtrace(nil, string, strings or locations)`
pub fn set_backtrace<'s>(cx: &mut Cx<'s>, this: Value<'s>, given: Value<'s>) -> Result<Value<'s>> {
    let lines = match given.unpack() {
        Unpacked::Nil => {
            // The next `raise` records a new one.
            cx.remove_ivar(this, sym!("%trace"))?;
            return cx.remove_ivar(this, sym!("%backtrace")).map(|_| given);
        }
        Unpacked::Str(_) => cx.array(&[given])?.value(),
        Unpacked::Array(list) if list.items(cx).iter().all(|line| line.as_str().is_some()) => given,
        Unpacked::Array(list) if list.items(cx).iter().all(|&place| cx.is_a(place, class::LOCATION)) => {
            cx.set_ivar(this, sym!("%locations"), given)?;
            let mut lines = list.to_buffer(cx)?;
            for line in lines.iter_mut() {
                *line = cx.to_s(*line)?.value();
            }
            cx.array(&lines)?.value()
        }
        _ => {
            return Err(
                cx.type_error("backtrace must be an Array of String or an Array of Thread::Backtrace::Location")
            );
        }
    };
    cx.set_ivar(this, sym!("%backtrace"), lines).map(|()| lines)
}

fn current_backtrace<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    let exception = cx.current_exception();
    if exception.is_nil() { Ok(exception) } else { cx.call(exception, sym!("backtrace"), &[]) }
}

fn set_current_backtrace<'s>(cx: &mut Cx<'s>, lines: Value<'s>) -> Result<Value<'s>> {
    let exception = cx.current_exception();
    if exception.is_nil() {
        Err(cx.argument_error("$! not set"))
    } else {
        cx.call(exception, sym!("set_backtrace"), &[lines])
    }
}

//! `set_trace_func`, which gives a Proc the details of each event as its arguments.

use super::tracers::{Tracer, disable_all};
use super::{details, name_of};
use crate::prelude::*;

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[method!("set_trace_func", set_for_all).module_function()]);

pub static THREAD: Topic = Topic::new(
    class::THREAD,
    &[method!("set_trace_func", set), method!("add_trace_func", add), method!("__announce", announce_thread)],
);

const EVENTS: Events = Events::of(&[
    EventKind::Line,
    EventKind::Class,
    EventKind::End,
    EventKind::Call,
    EventKind::Return,
    EventKind::BuiltinCall,
    EventKind::BuiltinReturn,
    EventKind::Raise,
]);

/// `event, file, line, id, binding, class`
pub fn arguments<'s>(cx: &mut Cx<'s>, event: Event<'s>) -> Result<Vec<Value<'s>>> {
    let name = cx.string(name_of(event.kind()).replace('_', "-"))?;
    let (path, id) = (details::path(cx, Value::NIL)?, details::method_id(cx, Value::NIL)?);
    let binding = details::binding(cx, Value::NIL)?;
    let class = event.method().map(|method| method.origin(cx));
    let class = class.map(|class| class.attached(cx).unwrap_or(class.value()));
    Ok(vec![name.value(), cx.value(path)?, event.line().into(), cx.value(id)?, cx.value(binding)?, cx.value(class)?])
}

/// `Thread#add_trace_func(proc) -> proc`. A thread of `nil` stands for all.
fn add<'s>(cx: &mut Cx<'s>, thread: Value<'s>, body: Value<'s>) -> Result<Value<'s>> {
    let block = body.as_proc().ok_or_else(|| cx.type_error("trace_func needs to be Proc"))?;
    let tracer = Tracer::new(cx, cx.module(class::OBJECT), EVENTS, block)?;
    tracer.set(cx, sym!("%thread"), thread)?;
    tracer.enable(cx).map(|()| body)
}

/// `Thread#set_trace_func(proc or nil) -> proc or nil`
fn set<'s>(cx: &mut Cx<'s>, thread: Value<'s>, body: Value<'s>) -> Result<Value<'s>> {
    disable_all(cx, |cx, tracer| tracer.is_trace_func(cx) && tracer.thread(cx) == thread)?;
    if body.is_nil() { Ok(body) } else { add(cx, thread, body) }
}

/// `set_trace_func(proc or nil) -> proc or nil`
fn set_for_all<'s>(cx: &mut Cx<'s>, _: Value<'s>, body: Value<'s>) -> Result<Value<'s>> {
    set(cx, Value::NIL, body)
}

/// `Thread#__announce(is_beginning)`
fn announce_thread<'s>(cx: &mut Cx<'s>, _: Value<'s>, is_beginning: bool) -> Result<()> {
    cx.announce(if is_beginning { EventKind::ThreadBegin } else { EventKind::ThreadEnd }, Value::NIL)
}

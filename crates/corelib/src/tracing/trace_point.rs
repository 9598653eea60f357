//! Making a TracePoint, and turning it on and off.

use super::NAMES;
use super::tracers::{Tracer, current_thread};
use crate::callable::method::Handle;
use crate::numeric::CInt;
use crate::prelude::*;

pub const METHODS: &[MethodRow] = &[
    method!("new", new).singleton(),
    MethodRow::undefined("allocate").singleton(),
    method!("trace", trace).singleton(),
    method!("allow_reentry", allow_reentry).singleton(),
    method!("enable", enable),
    method!("disable", disable),
    method!("enabled?", is_enabled),
    method!("initialize_copy", refuse_copy).private(),
];

fn events_named<'s>(cx: &mut Cx<'s>, name: Value<'s>) -> Result<Events> {
    let symbol = if name.as_sym().is_some() { Some(name) } else { cx.try_call(name, sym!("to_sym"), &[])? };
    let Some(symbol) = symbol.and_then(Value::as_sym) else {
        return Err(cx.type_error(format!("can't convert {} into Symbol", cx.class_of(name).name_text(cx))));
    };
    match &*cx.sym_text(symbol) {
        "a_call" => Ok(Events::of(&[EventKind::Call, EventKind::BlockCall, EventKind::BuiltinCall])),
        "a_return" => Ok(Events::of(&[EventKind::Return, EventKind::BlockReturn, EventKind::BuiltinReturn])),
        name => match NAMES.iter().find(|row| row.1 == name) {
            Some(&(kind, _)) => Ok(Events::of(&[kind])),
            None => Err(cx.argument_error(format!("unknown event: {name}"))),
        },
    }
}

/// `TracePoint.new(*events) { |trace| } -> TracePoint`
fn new<'s>(cx: &mut Cx<'s>, class: Module<'s>, names: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let mut events = if names.is_empty() { Events::of(&NAMES.map(|row| row.0)) } else { Events::default() };
    for &name in names.iter() {
        events = events.or(events_named(cx, name)?);
    }
    let body = block.ok_or_else(|| cx.argument_error("must be called with a block"))?.to_proc(cx)?;
    Ok(Tracer::new(cx, class, events, body)?.0)
}

/// `TracePoint.trace(*events) { |trace| } -> TracePoint`
fn trace<'s>(cx: &mut Cx<'s>, class: Module<'s>, names: Rest<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let tracer = new(cx, class, names, block)?;
    Tracer(tracer).enable(cx).map(|()| tracer)
}

/// `TracePoint.allow_reentry { } -> object`
fn allow_reentry<'s>(cx: &mut Cx<'s>, _: Value<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let block = block.ok_or_else(|| cx.argument_error("no block given"))?;
    if cx.event().is_none() {
        return Err(cx.runtime_error("No need to allow reentrance."));
    }
    cx.allowing_events(|cx| block.call(cx, &[]))
}

/// Has `tracer` hear only of what happens in `target`.
fn aim<'s>(cx: &mut Cx<'s>, tracer: Tracer<'s>, target: Value<'s>, line: Option<Value<'s>>) -> Result<()> {
    let method = Handle::of(cx, target).map(|handle| handle.entry);
    let code = method.map_or_else(|| target.as_proc().and_then(Traceable::of_proc), Traceable::of_method);
    let code = code.ok_or_else(|| cx.argument_error("specified target is not supported"))?;
    if tracer.is_enabled(cx) {
        return Err(cx.argument_error("can't nest-enable a targeting TracePoint"));
    }
    if line.is_some() && !tracer.events(cx).has(EventKind::Line) {
        return Err(cx.argument_error("target_line is specified, but line event is not specified"));
    }
    let line = line.map(|line| CInt::from_value(cx, line)).transpose()?.map(|CInt(line)| line);
    if !code.can_cause(tracer.events(cx), method.is_some(), line) {
        return Err(cx.argument_error("can not enable any hooks"));
    }
    tracer.set(cx, sym!("%line"), cx.value(line)?)?;
    tracer.set(cx, sym!("%target"), code.pack())
}

/// Runs `block`, and then has `tracer` on or off as it was before. With no block it says how that was.
fn for_a_while<'s>(
    cx: &mut Cx<'s>,
    tracer: Tracer<'s>,
    was_enabled: bool,
    block: Option<Block<'s>>,
) -> Result<Value<'s>> {
    let Some(block) = block else { return Ok(was_enabled.into()) };
    let outcome = block.call(cx, &[]);
    cx.ensure(outcome, |cx| if was_enabled { tracer.enable(cx) } else { tracer.disable(cx) })
}

/// `enable(target: nil, target_line: nil, target_thread: :default) -> bool`, or with a block its value.
fn enable<'s>(cx: &mut Cx<'s>, this: Value<'s>, keywords: Keywords<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let [target, line, thread] = keywords.take(cx, [sym!("target"), sym!("target_line"), sym!("target_thread")])?;
    let [target, line] = [target, line].map(|given| given.filter(|given| !given.is_nil()));
    let thread = match thread.filter(|&thread| thread != sym!("default").into()) {
        None if block.is_some() && target.is_none() && line.is_none() => current_thread(cx)?,
        given => given.filter(|given| given.is_truthy()).unwrap_or(Value::NIL),
    };
    if !thread.is_nil() && !cx.is_a(thread, class::THREAD) {
        return Err(crate::exception::wrong_type(cx, thread, "VM/thread"));
    }
    let (tracer, was_enabled) = (Tracer(this), Tracer(this).is_enabled(cx));
    if !thread.is_nil() && !tracer.thread(cx).is_nil() {
        return Err(cx.argument_error("can not override target_thread filter"));
    }
    match target {
        Some(target) => aim(cx, tracer, target, line)?,
        None if line.is_some() => return Err(cx.argument_error("only target_line is specified")),
        None if tracer.target(cx).is_some() => {
            return Err(cx.argument_error("can't nest-enable a targeting TracePoint"));
        }
        None => {}
    }
    tracer.set(cx, sym!("%thread"), thread)?;
    tracer.enable(cx)?;
    for_a_while(cx, tracer, was_enabled, block)
}

/// `disable -> bool`, or with a block its value.
fn disable<'s>(cx: &mut Cx<'s>, this: Value<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let (tracer, was_enabled) = (Tracer(this), Tracer(this).is_enabled(cx));
    if block.is_some() && tracer.target(cx).is_some() {
        return Err(cx.argument_error("can't disable a targeting TracePoint in a block"));
    }
    tracer.disable(cx)?;
    for_a_while(cx, tracer, was_enabled, block)
}

/// `enabled? -> bool`
fn is_enabled<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<bool> {
    Ok(Tracer(this).is_enabled(cx))
}

fn refuse_copy<'s>(cx: &mut Cx<'s>, _: Value<'s>, _: Value<'s>) -> Result<()> {
    Err(cx.type_error("allocator undefined for TracePoint"))
}

//! What a TracePoint tells its block of the event.

use super::name_of;
use super::tracers::{Tracer, current_thread};
use crate::callable::parameter_list;
use crate::prelude::*;

pub const METHODS: &[MethodRow] = &[
    method!("event", event),
    method!("lineno", lineno),
    method!("path", path),
    method!("parameters", parameters),
    method!("method_id", method_id),
    method!("callee_id", callee_id),
    method!("defined_class", defined_class),
    method!("binding", binding),
    method!("self", receiver),
    method!("return_value", return_value),
    method!("raised_exception", raised_exception),
    method!("eval_script", eval_script),
    method!("instruction_sequence", instruction_sequence),
    method!("inspect", inspect),
];

const CALLS: Events = Events::of(&[EventKind::Call, EventKind::BlockCall, EventKind::BuiltinCall]);
const RETURNS: Events = Events::of(&[EventKind::Return, EventKind::BlockReturn, EventKind::BuiltinReturn]);

fn current<'s>(cx: &Cx<'s>) -> Result<Event<'s>> {
    cx.event().ok_or_else(|| cx.runtime_error("access from outside"))
}

fn current_among<'s>(cx: &Cx<'s>, kinds: Events) -> Result<Event<'s>> {
    let event = current(cx)?;
    if kinds.has(event.kind()) { Ok(event) } else { Err(cx.runtime_error("not supported by this event")) }
}

/// `event -> Symbol`
fn event<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Sym> {
    cx.intern(name_of(current(cx)?.kind()).as_bytes())
}

/// `lineno -> Integer`
fn lineno<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i32> {
    Ok(current(cx)?.line())
}

/// `path -> String or nil`
pub fn path<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Str<'s>>> {
    current(cx)?.path(cx).map(|path| cx.string(path)).transpose()
}

/// `parameters -> Array`
fn parameters<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Vec<Sym>>> {
    current_among(cx, CALLS.or(RETURNS))?.parameters(cx).map(parameter_list)
}

/// `method_id -> Symbol or nil`
pub fn method_id<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Sym>> {
    Ok(current(cx)?.method().map(MethodEntry::original_name))
}

/// `callee_id -> Symbol or nil`
fn callee_id<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Sym>> {
    Ok(current(cx)?.method().map(MethodEntry::name))
}

/// `defined_class -> Module or nil`
fn defined_class<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Module<'s>>> {
    Ok(current(cx)?.method().map(|method| method.origin(cx)))
}

/// `binding -> Binding or nil`
pub fn binding<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Value<'s>>> {
    let event = current(cx)?;
    let Some(binding) = event.binding(cx) else { return Ok(None) };
    binding.record().set_field(cx, 1, cx.string(event.path(cx).unwrap_or_default())?)?;
    binding.record().set_field(cx, 2, Value::from(event.line()))?;
    Ok(Some(binding.into()))
}

/// `self -> object`
fn receiver<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    let event = current(cx)?;
    if matches!(event.kind(), EventKind::ThreadBegin | EventKind::ThreadEnd) {
        current_thread(cx)
    } else {
        Ok(event.receiver())
    }
}

/// `return_value -> object`
fn return_value<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    current_among(cx, RETURNS).map(Event::value)
}

/// `raised_exception -> Exception`
fn raised_exception<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    current_among(cx, Events::of(&[EventKind::Raise, EventKind::Rescue])).map(Event::value)
}

/// `eval_script -> String`, or `nil` for a file.
fn eval_script<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    current_among(cx, Events::of(&[EventKind::Compiled])).map(Event::value)
}

/// `instruction_sequence`, which would be Ruby's bytecode.
fn instruction_sequence<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    current_among(cx, Events::of(&[EventKind::Compiled]))?;
    Err(cx.error(class::NOT_IMPLEMENTED_ERROR, "Inlay has none of Ruby's bytecode"))
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<String> {
    let Some(event) = cx.event() else {
        return Ok(format!("#<TracePoint:{}>", if Tracer(this).is_enabled(cx) { "enabled" } else { "disabled" }));
    };
    let place = format!("{}:{}", String::from_utf8_lossy(event.path(cx).unwrap_or_default()), event.line());
    let about = match (event.kind(), event.method().map(|method| cx.sym_text(method.original_name()))) {
        (EventKind::ThreadBegin | EventKind::ThreadEnd, _) => {
            let thread = current_thread(cx)?;
            cx.inspect(thread)?.text(cx).into_owned()
        }
        (EventKind::Line, Some(name)) => format!("{place} in '{name}'"),
        (EventKind::Call | EventKind::Return | EventKind::BuiltinCall | EventKind::BuiltinReturn, Some(name)) => {
            format!("'{name}' {place}")
        }
        _ => place,
    };
    Ok(format!("#<TracePoint:{} {about}>", name_of(event.kind())))
}

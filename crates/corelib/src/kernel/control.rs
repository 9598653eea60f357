//! `raise`, `catch` and `throw`, and what a method can ask about its own call.

use crate::exception::backtrace::{location_object, set_backtrace};
use crate::exception::report::with_causes;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("raise", raise).module_function(),
        method!("fail", raise).module_function(),
        method!("catch", catch).module_function(),
        method!("throw", throw).module_function(),
        method!("caller", caller).module_function(),
        method!("caller_locations", caller_locations).module_function(),
        method!("block_given?", is_block_given).module_function(),
        method!("__method__", current_method).module_function(),
        method!("__callee__", callee).module_function(),
        method!("lambda", lambda).module_function(),
        method!("proc", proc).module_function(),
        method!("at_exit", at_exit).module_function(),
    ],
);

pub static INTERNAL: Topic = Topic::new(class::BASIC_OBJECT, &[method!("__at_exit", at_exit)]);

/// `raise([class or exception or message[, message[, backtrace]]], cause: $!)`
fn raise<'s>(cx: &mut Cx<'s>, _: Value<'s>, arguments: Rest<'s>, keywords: Keywords<'s>) -> Result<()> {
    let exception = exception_to_raise(cx, &arguments, keywords)?;
    Err(cx.raise_from_caller(exception))
}

/// The exception for another fiber or thread to raise. Its cause comes from here, not from there.
pub fn exception_for_elsewhere<'s>(
    cx: &mut Cx<'s>,
    arguments: &[Value<'s>],
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    let (exception, cause) = (exception_to_raise(cx, arguments, keywords)?, cx.current_exception());
    if cx.try_ivar(exception, sym!("%cause")).is_none() && !with_causes(cx, cause).contains(&exception) {
        set_cause(cx, exception, cause)?;
    }
    Ok(exception)
}

/// The exception that the arguments of `raise` describe.
fn exception_to_raise<'s>(cx: &mut Cx<'s>, arguments: &[Value<'s>], keywords: Keywords<'s>) -> Result<Value<'s>> {
    let cause = keywords.hash().map(|keywords| keywords.remove(cx, sym!("cause"))).transpose()?.flatten();
    let exception = match keywords.hash().filter(|keywords| !keywords.is_empty(cx)) {
        Some(keywords) => make_exception(cx, &[arguments, &[keywords.value()]].concat())?,
        None if arguments.is_empty() && cause.is_some() => {
            return Err(cx.argument_error("only cause is given with no arguments"));
        }
        None => make_exception(cx, arguments)?,
    };
    if let Some(cause) = cause.filter(|&cause| cause != exception) {
        set_cause(cx, exception, cause)?;
    }
    Ok(exception)
}

fn make_exception<'s>(cx: &mut Cx<'s>, arguments: &[Value<'s>]) -> Result<Value<'s>> {
    let with_message = |cx: &mut Cx<'s>, message: Str<'s>| {
        cx.new_instance(cx.module(class::RUNTIME_ERROR), Call::new(&[message.value()]))
    };
    let (source, message) = match *arguments {
        [] if cx.current_exception().is_nil() => return with_message(cx, cx.string("")?),
        [] => return Ok(cx.current_exception()),
        [only]
            if only.as_module().is_none()
                && let Some(message) = cx.try_to_str(only)? =>
        {
            return with_message(cx, message);
        }
        [source] => (source, &arguments[1..]),
        [source, _] | [source, _, _] => (source, &arguments[1..2]),
        _ => return Err(cx.arity_error(arguments.len(), 0, Some(3))),
    };
    let call = Call::new(message);
    let exception = match (source.as_module(), cx.is_builtin(source, sym!("exception"))) {
        (Some(class), true) => cx.new_instance(class, call)?,
        (None, true) if message.is_empty() => source,
        _ if cx.responds_to(source, sym!("exception"), true)? => cx.invoke(source, sym!("exception"), call)?,
        _ => return Err(cx.type_error("exception class/object expected")),
    };
    if !cx.is_a(exception, class::EXCEPTION) {
        return Err(cx.type_error("exception object expected"));
    }
    if let Some(&backtrace) = arguments.get(2) {
        set_backtrace(cx, exception, backtrace)?;
    }
    Ok(exception)
}

fn set_cause<'s>(cx: &mut Cx<'s>, exception: Value<'s>, cause: Value<'s>) -> Result<()> {
    if !cause.is_nil() && !cx.is_a(cause, class::EXCEPTION) {
        return Err(cx.type_error("exception object expected"));
    }
    if with_causes(cx, cause).contains(&exception) {
        return Err(cx.argument_error("circular causes"));
    }
    if exception.is_frozen() { Ok(()) } else { cx.set_ivar(exception, sym!("%cause"), cause) }
}

/// `catch(tag = Object.new) { |tag| } -> object`
fn catch<'s>(cx: &mut Cx<'s>, _: Value<'s>, tag: Option<Value<'s>>, block: Block<'s>) -> Result<Value<'s>> {
    let tag = tag.unwrap_or_else(|| cx.plain_object(class::OBJECT));
    cx.catch(tag, |cx| block.call(cx, &[tag]))
}

/// `throw(tag, value = nil)`
fn throw<'s>(cx: &mut Cx<'s>, _: Value<'s>, tag: Value<'s>, value: Option<Value<'s>>) -> Result<()> {
    Err(cx.throw(tag, value.unwrap_or(Value::NIL)))
}

/// The part of a backtrace that the arguments of `caller` select.
pub fn select_frames<'s>(
    cx: &mut Cx<'s>,
    all: Vec<Location>,
    start: Option<Value<'s>>,
    length: Option<Value<'s>>,
) -> Result<Option<Vec<Location>>> {
    let length = length.filter(|length| !length.is_nil());
    if let Some(range) = start.filter(|start| start.as_range().is_some() && length.is_none()) {
        let positions = cx.value((0..all.len()).collect::<Vec<_>>())?;
        let chosen = cx.call(positions, sym!("[]"), &[range])?.as_array();
        let place = |position: &Value<'_>| all.get(usize::try_from(position.as_int()?).ok()?).cloned();
        return Ok(chosen.map(|chosen| chosen.items(cx).iter().filter_map(place).collect()));
    }
    let mut count = |value: Option<Value<'s>>, default, what: &str| {
        let number = value.map_or(Ok(default), |value| cx.to_i64(value))?;
        usize::try_from(number).map_err(|_| cx.argument_error(format!("negative {what} ({number})")))
    };
    let (start, length) = (count(start, 1, "level")?, count(length, i64::MAX, "size")?);
    Ok(all.get(start..).map(|rest| rest.iter().take(length).cloned().collect()))
}

/// `caller(start = 1, length = nil) or caller(range) -> Array or nil`
fn caller<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    start: Option<Value<'s>>,
    length: Option<Value<'s>>,
) -> Result<Option<Vec<String>>> {
    Ok(select_frames(cx, cx.backtrace(), start, length)?.map(|places| places.iter().map(Location::to_string).collect()))
}

/// `caller_locations(start = 1, length = nil) or caller_locations(range) -> Array or nil`
fn caller_locations<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    start: Option<Value<'s>>,
    length: Option<Value<'s>>,
) -> Result<Option<Vec<Value<'s>>>> {
    select_frames(cx, cx.backtrace(), start, length)?
        .map(|places| places.iter().map(|place| location_object(cx, place)).collect())
        .transpose()
}

/// `block_given? -> bool`, when it is sent. A plain call of it is an instruction.
fn is_block_given<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.caller_block().is_some())
}

/// `__method__ -> Symbol or nil`
fn current_method<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Sym>> {
    Ok(cx.caller_method().map(MethodEntry::original_name))
}

/// `__callee__ -> Symbol or nil`
fn callee<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Sym>> {
    Ok(cx.caller_method().map(MethodEntry::name))
}

pub fn expect_block<'s>(cx: &Cx<'s>, block: Option<Block<'s>>) -> Result<Block<'s>> {
    block.ok_or_else(|| cx.argument_error("tried to create Proc object without a block"))
}

/// `lambda { } -> Proc`
fn lambda<'s>(cx: &mut Cx<'s>, _: Value<'s>, block: Option<Block<'s>>) -> Result<Proc<'s>> {
    let block = expect_block(cx, block)?;
    if !block.is_literal() && !block.is_lambda() {
        return Err(cx.argument_error("the lambda method requires a literal block"));
    }
    block.to_lambda(cx)
}

/// `proc { } -> Proc`
fn proc<'s>(cx: &mut Cx<'s>, _: Value<'s>, block: Option<Block<'s>>) -> Result<Proc<'s>> {
    expect_block(cx, block)?.to_proc(cx)
}

/// The blocks that `at_exit` has been given and that have yet to run.
pub fn exit_handlers<'s>(cx: &mut Cx<'s>) -> Result<Array<'s>> {
    let handlers = cx.registered(sym!("at_exit")).as_array().map_or_else(|| cx.array(&[]), Ok)?;
    cx.register(sym!("at_exit"), handlers);
    Ok(handlers)
}

/// `at_exit { } -> Proc`
fn at_exit<'s>(cx: &mut Cx<'s>, _: Value<'s>, block: Option<Block<'s>>) -> Result<Proc<'s>> {
    let handler = block.ok_or_else(|| cx.argument_error("called without a block"))?.to_proc(cx)?;
    exit_handlers(cx)?.push(cx, handler).map(|()| handler)
}

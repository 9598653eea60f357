//! `raise`, and the exception that its arguments describe.

use crate::exception::backtrace::set_backtrace;
use crate::exception::instantiate;
use crate::prelude::*;

pub static METHODS: Topic =
    Topic::new(class::KERNEL, &[method!("raise", raise).module_function(), method!("fail", raise).module_function()]);

/// What the core library's Ruby calls for a bare `raise`, since its receiver may have a `raise` of its own.
pub static INTERNAL: Topic = Topic::new(class::BASIC_OBJECT, &[method!("__raise", raise)]);

/// `raise([class or exception or message[, message[, backtrace]]], cause: $!)`
fn raise<'s>(cx: &mut Cx<'s>, _: Value<'s>, arguments: Rest<'s>, keywords: Keywords<'s>) -> Result<()> {
    let exception = exception_to_raise(cx, &arguments, keywords)?;
    let lacks = |name: Sym| cx.ivar(exception, name).is_nil();
    if cx.is_builtin(exception, sym!("set_backtrace")) || !lacks(sym!("%trace")) || !lacks(sym!("%backtrace")) {
        return Err(cx.raise_from_caller(exception));
    }
    // Tools such as error pages wrap that method to learn of each exception where it is raised.
    let raised = Err(cx.raise_from_caller(exception));
    cx.ensure(raised, |cx| {
        let lines = cx.call(exception, sym!("backtrace"), &[])?;
        cx.call(exception, sym!("set_backtrace"), &[lines]).map(drop)
    })
}

/// The exception for another fiber or thread to raise. Its cause comes from here, not from there.
pub fn exception_for_elsewhere<'s>(
    cx: &mut Cx<'s>,
    arguments: &[Value<'s>],
    keywords: Keywords<'s>,
) -> Result<Value<'s>> {
    let (exception, cause) = (exception_to_raise(cx, arguments, keywords)?, cx.current_exception());
    if cx.try_ivar(exception, sym!("%cause")).is_none() && !cx.leads_to(cause, exception) {
        set_cause(cx, exception, cause)?;
    }
    // It is raised again on its way back, where `$!` must not become its cause.
    if !exception.is_frozen() {
        cx.set_ivar(exception, sym!("%is_settled"), Value::TRUE)?;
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
        instantiate(cx, cx.module(class::RUNTIME_ERROR), Call::new(&[message.value()]))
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
        (Some(class), true) => instantiate(cx, class, call)?,
        (None, true) if message.is_empty() => source,
        _ if cx.responds_to(source, sym!("exception"), true)? => cx.invoke(source, sym!("exception"), call)?,
        _ => return Err(cx.type_error("exception class/object expected")),
    };
    if !cx.is_a(exception, class::EXCEPTION) {
        return Err(cx.type_error("exception object expected"));
    }
    if let Some(&backtrace) = arguments.get(2) {
        if cx.is_builtin(exception, sym!("set_backtrace")) {
            set_backtrace(cx, exception, backtrace)?;
        } else {
            cx.call(exception, sym!("set_backtrace"), &[backtrace])?;
        }
    }
    Ok(exception)
}

fn set_cause<'s>(cx: &mut Cx<'s>, exception: Value<'s>, cause: Value<'s>) -> Result<()> {
    if !cause.is_nil() && !cx.is_a(cause, class::EXCEPTION) {
        return Err(cx.type_error("exception object expected"));
    }
    if cx.leads_to(cause, exception) {
        return Err(cx.argument_error("circular causes"));
    }
    // `cause: nil` keeps `$!` from becoming the cause, but takes none away.
    if !cause.is_nil() || cx.try_ivar(exception, sym!("%cause")).is_none() {
        cx.set_cause(exception, cause);
    }
    Ok(())
}

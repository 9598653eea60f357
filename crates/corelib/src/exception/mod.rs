//! Exceptions: their backtraces, their reports, and those that stand for the system's errors.

pub mod backtrace;
pub mod errno;
pub mod location;
pub mod report;
pub mod spelling;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &backtrace::METHODS,
    &location::METHODS,
    &errno::METHODS,
    &errno::NUMBERS,
    &report::BACKTRACE,
    &report::METHODS,
    &spelling::NAME_ERROR,
    &spelling::KEY_ERROR,
];

/// The option `exception:`, which is true unless it is given.
pub fn should_raise<'s>(cx: &mut Cx<'s>, keywords: Keywords<'s>) -> Result<bool> {
    let flag = keywords.take(cx, [sym!("exception")])?[0].unwrap_or(Value::TRUE);
    if flag == Value::TRUE || flag == Value::FALSE {
        return Ok(flag.is_truthy());
    }
    let shown = cx.inspect_text(flag)?;
    Err(cx.argument_error(format!("expected true or false as exception: {shown}")))
}

/// The TypeError for an argument that is not converted, and so must be what is `expected` already.
#[cold]
pub fn wrong_type(cx: &Cx<'_>, value: Value<'_>, expected: &str) -> Error {
    cx.type_error(format!("wrong argument type {} (expected {expected})", cx.type_name(value)))
}

/// The class of exceptions that is `name` in `scope`. A script may have put anything there.
pub fn class_named(cx: &mut Cx<'_>, scope: Module<'_>, name: Sym) -> Result<ClassId> {
    let class = scope.constant(cx, name)?.as_module().filter(|class| class.descends_from(cx.module(class::EXCEPTION)));
    class.map(Module::id).ok_or_else(|| cx.type_error("exception class/object expected"))
}

/// An instance of `class`, made as the built-in `new` would make it. As in Ruby, `raise` ignores a class's own `new`.
pub fn instantiate<'s>(cx: &mut Cx<'s>, class: Module<'s>, call: Call<'_>) -> Result<Value<'s>> {
    if cx.is_builtin(class.value(), sym!("new")) {
        return cx.new_instance(class, call);
    }
    let exception = cx.allocate(class)?;
    cx.invoke(exception, sym!("initialize"), call).map(|_| exception)
}

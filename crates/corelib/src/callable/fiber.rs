//! Fiber.

use crate::kernel::control::{exception_to_raise, expect_block};
use crate::kernel::forwarded;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::FIBER,
    &[
        method!("initialize", initialize),
        method!("yield", suspend).singleton(),
        method!("current", current).singleton(),
        method!("[]", stored).singleton(),
        method!("[]=", store).singleton(),
        method!("resume", resume),
        method!("alive?", is_alive),
        method!("raise", raise),
        method!("kill", kill),
        method!("to_s", inspect),
        method!("inspect", inspect),
    ],
);

/// `Fiber.new(blocking: false, storage: true) { }`. With no scheduler, `blocking` changes nothing.
fn initialize<'s>(cx: &mut Cx<'s>, this: Fiber<'s>, keywords: Keywords<'s>, block: Option<Block<'s>>) -> Result<()> {
    let [_, storage] = keywords.take(cx, [sym!("blocking"), sym!("storage")])?;
    let body = expect_block(cx, block)?.to_proc(cx)?;
    this.initialize(cx, body)?;
    cx.set_ivar(this, sym!("%body"), body)?;
    let inherited = || cx.ivar(cx.current_fiber(), sym!("%storage"));
    match storage.filter(|&storage| storage != Value::TRUE).unwrap_or_else(inherited).unpack() {
        Unpacked::Nil => Ok(()),
        Unpacked::Hash(storage) => cx.set_ivar(this, sym!("%storage"), storage.copy(cx)?),
        _ => Err(cx.argument_error("storage must be a hash")),
    }
}

/// `Fiber.yield(*values) -> object`
fn suspend<'s>(cx: &mut Cx<'s>, _: Value<'s>, values: Rest<'s>) -> Result<Value<'s>> {
    let value =
        if values.len() > 1 { cx.array(&values)?.value() } else { values.first().copied().unwrap_or(Value::NIL) };
    cx.yield_fiber(value)
}

/// `Fiber.current -> Fiber`
fn current<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    Ok(cx.current_fiber().value())
}

/// `Fiber[key] -> object`
fn stored<'s>(cx: &mut Cx<'s>, _: Value<'s>, key: Sym) -> Result<Option<Value<'s>>> {
    cx.ivar(cx.current_fiber(), sym!("%storage")).as_hash().map_or(Ok(None), |storage| storage.get(cx, key))
}

/// `Fiber[key] = value`
fn store<'s>(cx: &mut Cx<'s>, _: Value<'s>, key: Sym, value: Value<'s>) -> Result<Value<'s>> {
    let fiber = cx.current_fiber();
    let storage = cx.ivar(fiber, sym!("%storage")).as_hash().map_or_else(|| cx.hash(), Ok)?;
    cx.set_ivar(fiber, sym!("%storage"), storage)?;
    storage.insert(cx, key, value).map(|_| value)
}

/// `resume(*arguments) -> object`
fn resume<'s>(cx: &mut Cx<'s>, this: Fiber<'s>, arguments: Rest<'s>) -> Result<Value<'s>> {
    this.resume(cx, forwarded(cx, arguments, None))
}

/// `alive? -> bool`
fn is_alive<'s>(cx: &mut Cx<'s>, this: Fiber<'s>) -> Result<bool> {
    Ok(this.is_alive(cx))
}

/// `raise(...) -> object`, with the arguments of `Kernel#raise`.
fn raise<'s>(cx: &mut Cx<'s>, this: Fiber<'s>, arguments: Rest<'s>, keywords: Keywords<'s>) -> Result<Value<'s>> {
    let exception = exception_to_raise(cx, &arguments, keywords)?;
    this.raise(cx, exception)
}

/// `kill -> self`
fn kill<'s>(cx: &mut Cx<'s>, this: Fiber<'s>) -> Result<Value<'s>> {
    this.kill(cx).map(|()| this.value())
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Fiber<'s>) -> Result<String> {
    let place = cx.ivar(this, sym!("%body")).as_proc().and_then(Proc::source_location);
    let place = place.map(|(file, line)| format!(" {file}:{line}")).unwrap_or_default();
    Ok(format!("{}{place} ({})>", cx.default_to_s(this).trim_end_matches('>'), this.status(cx)))
}

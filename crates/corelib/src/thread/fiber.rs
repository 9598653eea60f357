//! Fiber.

use super::forked::forker;
use crate::kernel::raise::exception_for_elsewhere;
use crate::prelude::*;
use crate::support::call::{expect_block, forwarded};
use crate::system::fork;

pub static METHODS: Topic = Topic::new(
    class::FIBER,
    &[
        method!("initialize", initialize),
        method!("yield", suspend).singleton(),
        leaf!("current", current).singleton(),
        method!("resume", resume),
        method!("transfer", transfer),
        leaf!("__root", root),
        leaf!("alive?", is_alive),
        method!("raise", raise),
        method!("kill", kill),
        method!("to_s", inspect),
        method!("inspect", inspect),
    ],
);

/// `Fiber.new(blocking: false, storage: true) { }`. Other arguments are ignored, as Ruby ignores them.
fn initialize<'s>(
    cx: &mut Cx<'s>,
    this: Fiber<'s>,
    _: Rest<'s>,
    keywords: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<()> {
    let [blocking, storage] = keywords.take(cx, [sym!("blocking"), sym!("storage")])?;
    let body = expect_block(cx, block)?.to_proc(cx)?;
    this.initialize(cx, body)?;
    cx.set_ivar(this, sym!("%body"), body)?;
    if blocking.is_some_and(Value::is_truthy) {
        cx.set_ivar(this, sym!("%is_blocking"), Value::TRUE)?;
    }
    match storage.filter(|&storage| storage != Value::TRUE) {
        Some(storage) => cx.call(this, sym!("__store"), &[storage]).map(drop),
        None => inherit_storage(cx, this),
    }
}

/// Gives a new fiber a copy of the running one's storage.
pub fn inherit_storage(cx: &mut Cx<'_>, fiber: Fiber<'_>) -> Result<()> {
    let storage = cx.ivar(cx.current_fiber(), sym!("%storage")).as_hash();
    storage.map_or(Ok(()), |storage| cx.set_ivar(fiber, sym!("%storage"), storage.copy(cx)?))
}

/// Ends a child whose forking fiber has just ended, with the `outcome` of that.
fn end_with_forker<'s>(cx: &mut Cx<'s>, outcome: Result<Value<'s>>) -> Result<Value<'s>> {
    if forker(cx).is_none_or(|fiber| fiber.is_alive(cx)) {
        return outcome;
    }
    cx.register(sym!("%forker"), Value::NIL);
    fork::end(cx, outcome.map(drop));
    Ok(Value::NIL)
}

fn switched_back<'s>(cx: &mut Cx<'s>, outcome: Result<Value<'s>>) -> Result<Value<'s>> {
    match end_with_forker(cx, outcome) {
        Ok(value) => cx.announce(EventKind::FiberSwitch, Value::NIL).map(|()| value),
        failed => cx.ensure(failed, |cx| cx.announce(EventKind::FiberSwitch, Value::NIL)),
    }
}

/// `Fiber.yield(*values) -> object`
fn suspend<'s>(cx: &mut Cx<'s>, _: Value<'s>, values: Rest<'s>) -> Result<Value<'s>> {
    if forker(cx).is_some_and(|fiber| fiber.value() == cx.current_fiber().value()) {
        return Err(cx.error(class::FIBER_ERROR, "attempt to yield on a not resumed fiber"));
    }
    let value =
        if values.len() > 1 { cx.array(&values)?.value() } else { values.first().copied().unwrap_or(Value::NIL) };
    let outcome = cx.yield_fiber(value);
    switched_back(cx, outcome)
}

/// `Fiber.current -> Fiber`
fn current<'s>(cx: &Cx<'s>, _: Value<'s>) -> Result<Value<'s>> {
    Ok(cx.current_fiber().value())
}

/// `__root -> Fiber`: the first of its thread.
fn root<'s>(cx: &Cx<'s>, this: Fiber<'s>) -> Result<Fiber<'s>> {
    Ok(this.root(cx))
}

/// `transfer(*arguments) -> object`
fn transfer<'s>(cx: &mut Cx<'s>, this: Fiber<'s>, arguments: Rest<'s>) -> Result<Value<'s>> {
    let outcome = this.transfer(cx, forwarded(cx, arguments, None));
    switched_back(cx, outcome)
}

/// `resume(*arguments) -> object`
fn resume<'s>(cx: &mut Cx<'s>, this: Fiber<'s>, arguments: Rest<'s>) -> Result<Value<'s>> {
    let outcome = this.resume(cx, forwarded(cx, arguments, None));
    switched_back(cx, outcome)
}

/// `alive? -> bool`
fn is_alive<'s>(cx: &Cx<'s>, this: Fiber<'s>) -> Result<bool> {
    Ok(this.is_alive(cx))
}

/// `raise(...) -> object`, with the arguments of `Kernel#raise`.
fn raise<'s>(cx: &mut Cx<'s>, this: Fiber<'s>, arguments: Rest<'s>, keywords: Keywords<'s>) -> Result<Value<'s>> {
    let exception = exception_for_elsewhere(cx, &arguments, keywords)?;
    let outcome = this.raise(cx, exception);
    switched_back(cx, outcome)
}

/// `kill -> self`
fn kill<'s>(cx: &mut Cx<'s>, this: Fiber<'s>) -> Result<Value<'s>> {
    let outcome = this.kill(cx).map(|()| this.value());
    end_with_forker(cx, outcome)
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Fiber<'s>) -> Result<String> {
    let place = cx.ivar(this, sym!("%body")).as_proc().and_then(Proc::source_location);
    let place = place.map(|(file, line)| format!(" {file}:{line}")).unwrap_or_default();
    Ok(format!("{}{place} ({})>", cx.default_to_s(this).trim_end_matches('>'), this.status(cx)))
}

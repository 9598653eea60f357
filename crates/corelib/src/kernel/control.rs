//! `catch` and `throw`, `lambda` and `proc`.

use crate::prelude::*;
use crate::support::call::expect_block;

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("catch", catch).module_function(),
        method!("throw", throw).module_function(),
        method!("lambda", lambda).module_function(),
        method!("proc", proc).module_function(),
    ],
);

/// `catch(tag = Object.new) { |tag| } -> object`
fn catch<'s>(cx: &mut Cx<'s>, _: Value<'s>, tag: Option<Value<'s>>, block: Block<'s>) -> Result<Value<'s>> {
    let tag = tag.unwrap_or_else(|| cx.plain_object(class::OBJECT));
    cx.catch(tag, |cx| block.call(cx, &[tag]))
}

/// `throw(tag, value = nil)`
fn throw<'s>(cx: &mut Cx<'s>, _: Value<'s>, tag: Value<'s>, value: Option<Value<'s>>) -> Result<()> {
    Err(cx.throw(tag, value.unwrap_or(Value::NIL)))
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

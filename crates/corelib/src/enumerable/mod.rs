//! Enumerable. Its methods are written in Ruby; these natives tell them when a shorter way is safe.

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        method!("__plain_each?", has_plain_each),
        method!("__yields_singly?", yields_singly),
        method!("__builtin?", is_builtin),
        method!("__block_spreads?", block_spreads),
    ],
);

/// `__plain_each? -> bool`: whether `each` is still the built-in one.
fn has_plain_each<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<bool> {
    Ok(cx.is_builtin(this, sym!("each")))
}

/// `__yields_singly? -> bool`: whether `each` is known to yield exactly one value at a time.
fn yields_singly<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<bool> {
    let known = matches!(this.unpack(), Unpacked::Array(_) | Unpacked::Hash(_) | Unpacked::Range(_));
    Ok(known && cx.is_builtin(this, sym!("each")))
}

/// `__builtin?(receiver, name) -> bool`
fn is_builtin<'s>(cx: &mut Cx<'s>, _: Value<'s>, receiver: Value<'s>, name: Sym) -> Result<bool> {
    Ok(cx.is_builtin(receiver, name))
}

/// `__block_spreads? -> bool`: whether the calling method's block would take a pair apart anyway.
fn block_spreads<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.caller_block().is_some_and(|block| block.arity(cx) > 1 && !block.is_lambda()))
}

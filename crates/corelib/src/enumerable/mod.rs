//! Enumerable. Its methods are written in Ruby; these natives tell them when a shorter way is safe.

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        leaf!("__plain_each?", has_plain_each),
        leaf!("__yields_singly?", yields_singly),
        leaf!("__builtin?", is_builtin),
        leaf!("__plain_array?", is_plain_array),
        leaf!("__enumerable_intact?", is_enumerable_intact),
        method!("__block_spreads?", block_spreads).primitive(Primitive::BlockSpreads),
        method!("__block_counts?", block_counts).primitive(Primitive::BlockCounts),
        method!("__called_as", called_as),
    ],
);

/// `__plain_each? -> bool`: whether `each` is still the built-in one.
fn has_plain_each<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<bool> {
    Ok(cx.is_builtin(this, sym!("each")))
}

/// `__yields_singly? -> bool`: whether `each` is known to yield exactly one value at a time.
fn yields_singly<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<bool> {
    let known = matches!(this.unpack(), Unpacked::Array(_) | Unpacked::Hash(_) | Unpacked::Range(_));
    Ok(known && cx.is_builtin(this, sym!("each")))
}

/// `__builtin?(receiver, name) -> bool`
fn is_builtin<'s>(cx: &Cx<'s>, _: Value<'s>, receiver: Value<'s>, name: Sym) -> Result<bool> {
    Ok(cx.is_builtin(receiver, name))
}

/// `__block_spreads? -> bool`: whether the calling method's block would take a pair apart anyway.
fn block_spreads<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.caller_block().is_some_and(|block| block.arity(cx) > 1 && !block.is_lambda()))
}

/// `__plain_array? -> bool`: whether this is an array whose `each` is still the built-in one.
fn is_plain_array<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<bool> {
    Ok(this.as_array().is_some() && cx.is_builtin(this, sym!("each")))
}

/// `__enumerable_intact?(name) -> bool`: whether Enumerable still has its built-in method.
fn is_enumerable_intact<'s>(cx: &Cx<'s>, _: Value<'s>, name: Sym) -> Result<bool> {
    Ok(cx.module(class::ENUMERABLE).find_method(cx, name).is_some_and(MethodEntry::is_builtin))
}

/// `__block_counts? -> bool`: whether the calling method's block can tell how many values it is given.
fn block_counts<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.caller_block().is_some_and(|block| block.has_code() && (block.is_lambda() || block.arity(cx) < 0)))
}

/// `__called_as(name) -> Symbol`: which of its names the running method `name` was called by.
fn called_as<'s>(cx: &mut Cx<'s>, _: Value<'s>, name: Sym) -> Result<Sym> {
    Ok(cx.builtin_called_as(name))
}

//! BasicObject: identity, sending, and the hooks that do nothing until they are overridden.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        method!("initialize", initialize),
        leaf!("==", is_identical).primitive(Primitive::Identical),
        leaf!("equal?", is_identical).primitive(Primitive::Identical),
        method!("!=", is_different).primitive(Primitive::Different),
        method!("!", not),
        leaf!("__id__", object_id),
        MethodRow::intrinsic("__send__", Intrinsic::Send),
        MethodRow::intrinsic("__public_send", Intrinsic::PublicSend),
        method!("method_missing", method_missing).private(),
        method!("singleton_method_added", ignore).private(),
        method!("singleton_method_removed", ignore).private(),
        method!("singleton_method_undefined", ignore).private(),
    ],
);

/// `initialize`
fn initialize<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    Ok(())
}

/// `equal?(other) -> bool`
pub fn is_identical<'s>(_: &Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    Ok(this == other)
}

/// `self != other -> bool`
fn is_different<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    Ok(!cx.call(this, sym!("=="), &[other])?.is_truthy())
}

/// `!self -> bool`
fn not<'s>(_: &mut Cx<'s>, this: Value<'s>) -> Result<bool> {
    Ok(!this.is_truthy())
}

/// `object_id -> Integer`
pub fn object_id<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    cx.object_id(this)
}

/// `method_missing(name, *arguments)`
fn method_missing<'s>(cx: &mut Cx<'s>, this: Value<'s>, arguments: Rest<'s>) -> Result<()> {
    Err(match arguments.first().and_then(|name| name.as_sym()) {
        Some(name) => cx.missing_method_error(this, name, &arguments[1..]),
        None => cx.argument_error("no method name given"),
    })
}

/// `singleton_method_added(name) -> nil`, and every other hook.
fn ignore<'s>(_: &mut Cx<'s>, _: Value<'s>, _: Value<'s>) -> Result<()> {
    Ok(())
}

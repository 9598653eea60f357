//! The runtime's implicit protocols, as internal methods for the core methods that are written in Ruby.

use super::compare;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        method!("__compare", compare_values),
        method!("__try_compare", try_compare),
        method!("__order_of", order_of),
        method!("__equal?", is_equal),
        leaf!("__identical?", is_identical).primitive(Primitive::AreIdentical),
        leaf!("__as_index", as_index),
        method!("__as_integer", as_integer),
        leaf!("__as_float", as_float),
        leaf!("__as_symbol", as_symbol),
        method!("__try_array", try_array),
        method!("__try_integer", try_integer),
        method!("__class_name_of", class_name_of),
        method!("__responds?", responds),
        method!("__require_unfrozen", require_unfrozen),
        method!("__freeze_self", freeze_self),
        leaf!("__blank", blank),
        leaf!("__array_for", array_for),
        method!("__warn_always", warn_always),
        method!("__warn_if_verbose", warn_if_verbose),
        method!("__yielded_arity", yielded_arity).primitive(Primitive::BlockArity),
        method!("__unless_visiting", unless_visiting),
    ],
);

/// `__compare(left, right) -> -1, 0 or 1`
fn compare_values<'s>(cx: &mut Cx<'s>, _: Value<'s>, left: Value<'s>, right: Value<'s>) -> Result<i64> {
    Ok(compare::compare(cx, left, right)? as i64)
}

/// `__try_compare(left, right) -> -1, 0, 1 or nil`
fn try_compare<'s>(cx: &mut Cx<'s>, _: Value<'s>, left: Value<'s>, right: Value<'s>) -> Result<Value<'s>> {
    compare::try_compare(cx, left, right).map(compare::order_value)
}

/// `__order_of(answer, left, right) -> -1, 0 or 1`, for an answer of `<=>`.
fn order_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, answer: Value<'s>, left: Value<'s>, right: Value<'s>) -> Result<i64> {
    Ok(compare::order_of(cx, answer, left, right)? as i64)
}

/// `__equal?(left, right) -> bool`: identity or `==`.
fn is_equal<'s>(cx: &mut Cx<'s>, _: Value<'s>, left: Value<'s>, right: Value<'s>) -> Result<bool> {
    cx.equal(left, right)
}

/// `__identical?(left, right) -> bool`
fn is_identical<'s>(_: &Cx<'s>, _: Value<'s>, left: Value<'s>, right: Value<'s>) -> Result<bool> {
    Ok(left == right)
}

/// `__as_index(value) -> Integer` that fits a machine word.
fn as_index<'s>(_: &Cx<'s>, _: Value<'s>, index: i64) -> Result<i64> {
    Ok(index)
}

/// `__as_integer(value) -> Integer`
fn as_integer<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Value<'s>> {
    cx.to_integer(value)
}

/// `__as_float(numeric) -> Float`
fn as_float<'s>(_: &Cx<'s>, _: Value<'s>, float: f64) -> Result<f64> {
    Ok(float)
}

/// `__as_symbol(name) -> Symbol`
fn as_symbol<'s>(_: &Cx<'s>, _: Value<'s>, name: Sym) -> Result<Sym> {
    Ok(name)
}

/// `__try_array(value) -> Array or nil`
fn try_array<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Option<Array<'s>>> {
    cx.try_to_ary(value)
}

/// `__try_integer(value) -> Integer or nil`
fn try_integer<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Option<Value<'s>>> {
    cx.try_to_int(value)
}

/// `__class_name_of(value) -> String`
fn class_name_of<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Str<'s>> {
    super::text::ascii_in(cx, Encoding::US_ASCII, cx.class_name(value))
}

/// `__responds?(value, name, include_private = false) -> bool`
fn responds<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>, name: Sym, all: Option<bool>) -> Result<bool> {
    cx.responds_to(value, name, all.unwrap_or(false))
}

/// `__require_unfrozen -> self`
fn require_unfrozen<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    cx.check_frozen(this).map(|()| this)
}

/// `__freeze_self -> self`
fn freeze_self<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    cx.freeze(this);
    Ok(this)
}

/// `Class#__blank -> instance`, for a class whose instances scripts cannot allocate.
fn blank<'s>(cx: &Cx<'s>, this: Module<'s>) -> Result<Value<'s>> {
    Ok(cx.plain_object(this))
}

/// `__array_for(count) -> []` with room for `count` elements.
fn array_for<'s>(cx: &Cx<'s>, _: Value<'s>, count: i64) -> Result<Array<'s>> {
    cx.array_with_capacity(usize::try_from(count).unwrap_or(0))
}

/// `__warn_always(message) -> nil`
fn warn_always<'s>(cx: &mut Cx<'s>, _: Value<'s>, message: Str<'s>) -> Result<()> {
    let message = message.text(cx).into_owned();
    cx.warn(&message)
}

/// `__warn_if_verbose(message) -> nil`
fn warn_if_verbose<'s>(cx: &mut Cx<'s>, _: Value<'s>, message: Str<'s>) -> Result<()> {
    let message = message.text(cx).into_owned();
    cx.warn_verbose(&message)
}

/// `__yielded_arity -> Integer`: the arity of the calling method's block.
fn yielded_arity<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<i64> {
    Ok(cx.caller_block().map_or(0, |block| i64::from(block.arity(cx))))
}

/// `__unless_visiting(name, other = nil) { ... } -> the block's value`, or `nil` when `name` is already under way.
fn unless_visiting<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    name: Sym,
    other: Option<Value<'s>>,
    block: Block<'s>,
) -> Result<Option<Value<'s>>> {
    cx.guard_recursion(name, this, other.unwrap_or(Value::NIL), |cx| block.call(cx, &[]))
}

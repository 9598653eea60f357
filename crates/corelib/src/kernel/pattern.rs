//! What the compiler calls to take the subject of a pattern apart.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::BASIC_OBJECT,
    &[
        method!("__deconstruct", deconstruct),
        method!("__deconstruct_keys", deconstruct_keys),
        method!("__pattern_slice", slice),
        method!("__inspect", inspect),
    ],
);

/// `__deconstruct(subject) -> Array or false`
fn deconstruct<'s>(cx: &mut Cx<'s>, _: Value<'s>, subject: Value<'s>) -> Result<Value<'s>> {
    if subject.as_array().is_some() && cx.is_builtin_for_caller(subject, sym!("deconstruct")) {
        return Ok(subject);
    }
    if !cx.responds_to(subject, sym!("deconstruct"), false)? {
        return Ok(Value::FALSE);
    }
    let elements = cx.call_as_caller(subject, sym!("deconstruct"), &[])?;
    elements.as_array().map(Array::value).ok_or_else(|| cx.type_error("deconstruct must return Array"))
}

/// `__deconstruct_keys(subject, keys) -> Hash or false`. The pattern keeps `keys`, so the method gets a copy.
fn deconstruct_keys<'s>(cx: &mut Cx<'s>, _: Value<'s>, subject: Value<'s>, keys: Value<'s>) -> Result<Value<'s>> {
    if subject.as_hash().is_some() && cx.is_builtin_for_caller(subject, sym!("deconstruct_keys")) {
        return Ok(subject);
    }
    if !cx.responds_to(subject, sym!("deconstruct_keys"), false)? {
        return Ok(Value::FALSE);
    }
    let keys = keys.as_array().map_or(Ok(keys), |keys| cx.array(keys.items(cx)).map(Array::value))?;
    let pairs = cx.call_as_caller(subject, sym!("deconstruct_keys"), &[keys])?;
    pairs.as_hash().map(Hash::value).ok_or_else(|| cx.type_error("deconstruct_keys must return Hash"))
}

/// `__pattern_slice(array, from, to) -> Array`. A guard or `===` may have shortened the array.
fn slice<'s>(cx: &mut Cx<'s>, _: Value<'s>, array: Array<'s>, from: i64, to: i64) -> Result<Value<'s>> {
    if !cx.is_builtin_for_caller(array.value(), sym!("[]")) {
        let bounds = [cx.integer(from)?, cx.integer(to.saturating_sub(from))?];
        return cx.call_as_caller(array.value(), sym!("[]"), &bounds);
    }
    let end = usize::try_from(to).unwrap_or(0).min(array.len(cx));
    array.slice(cx, usize::try_from(from).unwrap_or(0).min(end)..end).map(Array::value)
}

/// `__inspect(object) -> String`, for a message.
fn inspect<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<String> {
    cx.inspect_text(object)
}

//! Reading, storing and removing a hash's entries by key, and its default.

use crate::prelude::*;
use crate::support::dig::dig_into;

pub static METHODS: Topic = Topic::new(
    class::HASH,
    &[
        method!("[]", lookup),
        method!("__lookup", lookup),
        method!("[]=", store),
        method!("store", store),
        method!("__store", store),
        method!("__store_uncopied", store_uncopied),
        method!("__get", get).primitive(Primitive::HashGet),
        method!("__key_error", key_error),
        method!("dig", dig),
        method!("key?", has_key).primitive(Primitive::HashHasKey),
        method!("has_key?", has_key).primitive(Primitive::HashHasKey),
        method!("include?", has_key).primitive(Primitive::HashHasKey),
        method!("member?", has_key).primitive(Primitive::HashHasKey),
        method!("__key?", has_key).primitive(Primitive::HashHasKey),
        leaf!("size", size),
        leaf!("length", size),
        leaf!("empty?", is_empty),
        method!("keys", keys),
        method!("values", values),
        method!("to_a", to_a),
        method!("delete", delete),
        method!("__delete", delete),
        method!("shift", shift),
        method!("clear", clear),
        method!("default", default),
        method!("default=", set_default),
        method!("default_proc", default_proc),
        method!("default_proc=", set_default_proc),
        method!("rehash", rehash),
        method!("compare_by_identity", compare_by_identity),
        leaf!("compare_by_identity?", is_by_identity),
    ],
);

/// `[key] -> object`
fn lookup<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Value<'s>) -> Result<Value<'s>> {
    match this.get(cx, key)? {
        Some(value) => Ok(value),
        None if cx.is_builtin(this, sym!("default")) => default(cx, this, Some(key)),
        None => cx.call(this, sym!("default"), &[key]),
    }
}

/// `[key] = value`
fn store<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Value<'s>, value: Value<'s>) -> Result<Value<'s>> {
    this.insert(cx, key, value).map(|()| value)
}

/// `__store_uncopied(key, value)`, which neither copies nor freezes a String.
fn store_uncopied<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Value<'s>, value: Value<'s>) -> Result<()> {
    this.insert_uncopied(cx, key, value)
}

/// `__get(key) -> object or nil`, without the default.
fn get<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Value<'s>) -> Result<Option<Value<'s>>> {
    this.get(cx, key)
}

/// `__key_error(key)`: raises the error of a failed `fetch`.
fn key_error<'s>(cx: &mut Cx<'s>, this: Value<'s>, key: Value<'s>) -> Result<()> {
    const LONGEST: usize = 65;
    let mut name = cx.inspect_text(key)?;
    if name.chars().count() > LONGEST {
        name = name.chars().take(LONGEST - 3).chain("...".chars()).collect();
    }
    let details = [(sym!("%receiver"), this), (sym!("%key"), key)];
    Err(cx.error_with(class::KEY_ERROR, format!("key not found: {name}"), &details))
}

/// `dig(key, *keys) -> object`
fn dig<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Value<'s>, keys: Rest<'s>) -> Result<Value<'s>> {
    let value = lookup(cx, this, key)?;
    dig_into(cx, value, &keys)
}

/// `key?(key) -> bool`
fn has_key<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Value<'s>) -> Result<bool> {
    Ok(this.get(cx, key)?.is_some())
}

/// `size -> Integer`
fn size<'s>(cx: &Cx<'s>, this: Hash<'s>) -> Result<usize> {
    Ok(this.len(cx))
}

/// `empty? -> bool`
fn is_empty<'s>(cx: &Cx<'s>, this: Hash<'s>) -> Result<bool> {
    Ok(this.is_empty(cx))
}

/// `keys -> Array`
fn keys<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Array<'s>> {
    cx.array_of_count(this.len(cx), this.entries(cx).map(|(key, _)| key))
}

/// `values -> Array`
fn values<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Array<'s>> {
    cx.array_of_count(this.len(cx), this.entries(cx).map(|(_, value)| value))
}

/// `to_a -> Array` of pairs.
fn to_a<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Array<'s>> {
    let mut pairs = Buffer::new();
    for (key, value) in this.entries(cx) {
        pairs.push(cx, cx.array(&[key, value])?.value())?;
    }
    cx.array(&pairs)
}

/// `delete(key) { |key| ... } -> the value, the block's value or nil`
fn delete<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Value<'s>, block: Option<Block<'s>>) -> Result<Option<Value<'s>>> {
    match (this.remove(cx, key)?, block) {
        (None, Some(block)) => block.call(cx, &[key]).map(Some),
        (removed, _) => Ok(removed),
    }
}

/// `shift -> [key, value] or nil`
fn shift<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Option<Array<'s>>> {
    cx.check_frozen(this)?;
    let Some(position) = this.next_position(cx, 0) else { return Ok(None) };
    let pair = this.entry_at(cx, position).map(|(key, value)| cx.array(&[key, value])).transpose()?;
    this.remove_at(cx, position).map(|_| pair)
}

/// `clear -> self`
fn clear<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Hash<'s>> {
    this.clear(cx).map(|()| this)
}

/// `default(key = none) -> object`
fn default<'s>(cx: &mut Cx<'s>, this: Hash<'s>, key: Option<Value<'s>>) -> Result<Value<'s>> {
    match (this.default(cx), key) {
        (HashDefault::Value(value), _) => Ok(value),
        (HashDefault::Proc(maker), Some(key)) => maker.block().call(cx, &[this.value(), key]),
        (HashDefault::Proc(_), None) => Ok(Value::NIL),
    }
}

/// `default = value`
fn set_default<'s>(cx: &mut Cx<'s>, this: Hash<'s>, value: Value<'s>) -> Result<Value<'s>> {
    this.set_default(cx, HashDefault::Value(value)).map(|()| value)
}

/// `default_proc -> Proc or nil`
fn default_proc<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Option<Proc<'s>>> {
    Ok(match this.default(cx) {
        HashDefault::Proc(maker) => Some(maker),
        HashDefault::Value(_) => None,
    })
}

/// `default_proc = proc_or_nil`
pub fn set_default_proc<'s>(cx: &mut Cx<'s>, this: Hash<'s>, maker: Value<'s>) -> Result<Value<'s>> {
    if maker.is_nil() {
        return set_default(cx, this, maker);
    }
    let converted = if maker.as_proc().is_some() { Some(maker) } else { cx.try_call(maker, sym!("to_proc"), &[])? };
    let Some(converted) = converted.and_then(Value::as_proc) else {
        return Err(cx.type_error(format!("wrong default_proc type {} (expected Proc)", cx.class_name(maker))));
    };
    let arity = converted.block().arity(cx);
    if !matches!(arity, 2 | -3..=-1) && cx.call(converted, sym!("lambda?"), &[])?.is_truthy() {
        let required = if arity < 0 { -arity - 1 } else { arity };
        return Err(cx.type_error(format!("default_proc takes two arguments (2 for {required})")));
    }
    this.set_default(cx, HashDefault::Proc(converted)).map(|()| maker)
}

/// `rehash -> self`
fn rehash<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Hash<'s>> {
    this.rehash(cx).map(|()| this)
}

/// `compare_by_identity -> self`
fn compare_by_identity<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Hash<'s>> {
    this.compare_by_identity(cx).map(|()| this)
}

/// `compare_by_identity? -> bool`
fn is_by_identity<'s>(cx: &Cx<'s>, this: Hash<'s>) -> Result<bool> {
    Ok(this.is_by_identity(cx))
}

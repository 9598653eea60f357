//! Making hashes, and merging one into another.

use super::for_each;
use crate::exception::wrong_type;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::HASH,
    &[
        method!("initialize", initialize).private(),
        method!("initialize_copy", replace).private(),
        method!("replace", replace),
        method!("__copy", copy),
        method!("__duplicate", duplicate),
        method!("[]", literal).singleton(),
        method!("try_convert", try_convert).singleton(),
        method!("ruby2_keywords_hash", flag_as_keywords).singleton(),
        method!("ruby2_keywords_hash?", is_flagged_as_keywords).singleton(),
        method!("merge", merge),
        method!("merge!", update),
        method!("update", update),
    ],
);

pub static FUNCTIONS: Topic = Topic::new(class::KERNEL, &[method!("Hash", convert).module_function()]);

/// `initialize(default = nil, capacity: 0) { |hash, key| ... }`
fn initialize<'s>(
    cx: &mut Cx<'s>,
    this: Hash<'s>,
    default: Option<Value<'s>>,
    keywords: Keywords<'s>,
    block: Option<Block<'s>>,
) -> Result<Hash<'s>> {
    keywords.take(cx, [sym!("capacity")])?;
    match (default, block) {
        (Some(_), Some(_)) => Err(cx.arity_error(1, 0, Some(0))),
        (None, Some(block)) => {
            let maker = block.to_proc(cx)?;
            super::access::set_default_proc(cx, this, maker.value()).map(|_| this)
        }
        (_, None) => this.set_default(cx, HashDefault::Value(default.unwrap_or(Value::NIL))).map(|()| this),
    }
}

/// `replace(other) -> self`
fn replace<'s>(cx: &mut Cx<'s>, this: Hash<'s>, other: Hash<'s>) -> Result<Hash<'s>> {
    let default = other.default(cx);
    this.set_default(cx, default)?;
    if this.value() != other.value() {
        this.replace(cx, other)?;
    }
    Ok(this)
}

/// `__duplicate -> Hash` of the same class, with the same default and variables.
fn duplicate<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    cx.copy_object(this, false)
}

/// `__copy -> Hash` with the same entries and no default.
fn copy<'s>(cx: &mut Cx<'s>, this: Hash<'s>) -> Result<Hash<'s>> {
    this.copy(cx)
}

fn blank<'s>(cx: &mut Cx<'s>, class: Module<'s>) -> Result<Hash<'s>> {
    let blank = cx.allocate(class)?;
    cx.to_hash(blank)
}

/// `Hash[hash]`, `Hash[pairs]`, `Hash[key, value, ...]`
fn literal<'s>(cx: &mut Cx<'s>, this: Module<'s>, arguments: Rest<'s>) -> Result<Hash<'s>> {
    let hash = blank(cx, this)?;
    if let [source] = *arguments {
        if let Some(source) = cx.try_to_hash(source)? {
            return for_each(cx, source, |cx, key, value| hash.insert(cx, key, value)).map(|()| hash);
        }
        if let Some(pairs) = cx.try_to_ary(source)? {
            return crate::array::for_each(cx, pairs, |cx, index, pair| insert_pair(cx, hash, index, pair))
                .map(|()| hash);
        }
    }
    let (pairs, []) = arguments.as_chunks() else { return Err(cx.argument_error("odd number of arguments for Hash")) };
    pairs.iter().try_for_each(|&[key, value]| hash.insert(cx, key, value)).map(|()| hash)
}

fn insert_pair<'s>(cx: &mut Cx<'s>, hash: Hash<'_>, index: usize, item: Value<'s>) -> Result<()> {
    let Some(pair) = cx.try_to_ary(item)? else {
        return Err(cx.argument_error(format!("wrong element type {} at {index} (expected array)", cx.type_name(item))));
    };
    match pair.to_buffer(cx)?[..] {
        [key] => hash.insert(cx, key, Value::NIL),
        [key, value] => hash.insert(cx, key, value),
        ref items => Err(cx.argument_error(format!("invalid number of elements ({} for 1..2)", items.len()))),
    }
}

/// `Hash.try_convert(value) -> Hash or nil`
fn try_convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Option<Hash<'s>>> {
    cx.try_to_hash(value)
}

fn require_hash<'s>(cx: &Cx<'s>, value: Value<'s>) -> Result<Hash<'s>> {
    value.as_hash().ok_or_else(|| wrong_type(cx, value, "Hash"))
}

/// `Hash.ruby2_keywords_hash(hash) -> Hash`
fn flag_as_keywords<'s>(cx: &mut Cx<'s>, _: Value<'s>, hash: Value<'s>) -> Result<Hash<'s>> {
    let copy = cx.call(require_hash(cx, hash)?, sym!("dup"), &[])?;
    let copy = require_hash(cx, copy)?;
    copy.stand_for_keywords(cx);
    Ok(copy)
}

/// `Hash.ruby2_keywords_hash?(hash) -> bool`
fn is_flagged_as_keywords<'s>(cx: &mut Cx<'s>, _: Value<'s>, hash: Value<'s>) -> Result<bool> {
    Ok(require_hash(cx, hash)?.stands_for_keywords(cx))
}

/// `Hash(value) -> Hash`
fn convert<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>) -> Result<Hash<'s>> {
    if value.is_nil() || value.as_array().is_some_and(|array| array.is_empty(cx)) {
        return cx.hash();
    }
    cx.try_to_hash(value)?.ok_or_else(|| cx.type_error(format!("can't convert {} into Hash", cx.class_name(value))))
}

/// `merge(*others) { |key, old, new| ... } -> Hash`
fn merge<'s>(cx: &mut Cx<'s>, this: Hash<'s>, others: Rest<'s>, block: Option<Block<'s>>) -> Result<Hash<'s>> {
    let class = cx.class_of(this);
    let merged = blank(cx, class)?;
    replace(cx, merged, this)?;
    update(cx, merged, others, block)
}

/// `update(*others) { |key, old, new| ... } -> self`
fn update<'s>(cx: &mut Cx<'s>, this: Hash<'s>, others: Rest<'s>, block: Option<Block<'s>>) -> Result<Hash<'s>> {
    cx.check_frozen(this)?;
    for &other in others.iter() {
        let other = cx.to_hash(other)?;
        let Some(block) = block else {
            this.merge(cx, other)?;
            continue;
        };
        for_each(cx, other, |cx, key, mut value| {
            if let Some(old) = this.get(cx, key)? {
                value = block.call(cx, &[key, old, value])?;
            }
            this.insert(cx, key, value)
        })?;
    }
    Ok(this)
}

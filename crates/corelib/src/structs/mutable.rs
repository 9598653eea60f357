//! Struct's own instance methods, which treat the members as a small array.

use super::common::{self, assign_keywords, member, names, place, set_member};
use crate::prelude::*;
use crate::support::dig::dig_into;

pub static METHODS: Topic = Topic::new(
    class::STRUCT,
    &[
        method!("new", super::define::new_struct).singleton(),
        method!("initialize", initialize).private(),
        method!("members", common::members),
        method!("__members", common::members),
        method!("to_a", common::values),
        method!("values", common::values),
        method!("deconstruct", common::values),
        method!("__values", common::values),
        method!("to_h", common::to_h),
        method!("deconstruct_keys", common::deconstruct_keys),
        method!("==", common::is_equal),
        method!("eql?", common::is_eql),
        method!("hash", common::hash),
        method!("inspect", common::inspect),
        method!("to_s", common::inspect),
        leaf!("size", size),
        leaf!("length", size),
        method!("[]", get),
        method!("__get", get),
        method!("[]=", set),
        method!("dig", dig),
    ],
);

/// `initialize(*values)`, `initialize(**members)`
fn initialize<'s>(cx: &mut Cx<'s>, this: Value<'s>, values: Rest<'s>) -> Result<()> {
    let keywords_given = cx.keywords_given();
    let class = cx.class_of(this);
    let (names, style) = class.members(cx).unwrap_or((Default::default(), MemberStyle::Struct));
    let keywords_only = matches!(style, MemberStyle::KeywordStruct);
    let by_name = keywords_only || (keywords_given && cx.ivar(class, sym!("%keyword_init")).is_nil());
    let keywords = if let ([only], true) = (&values[..], by_name) { only.as_hash() } else { None };
    let positional = if keywords.is_some() { &[] } else { &values[..] };
    if keywords_only && !positional.is_empty() {
        return Err(cx.arity_error(values.len(), 0, Some(0)));
    }
    if positional.len() > names.len() {
        return Err(cx.argument_error("struct size differs"));
    }
    for index in 0..names.len() {
        set_member(cx, this, index, positional.get(index).copied().unwrap_or(Value::NIL))?;
    }
    let Some(keywords) = keywords else { return Ok(()) };
    let unknown = assign_keywords(cx, this, &names, keywords)?.unknown;
    if unknown.is_empty() {
        return Ok(());
    }
    let unknown = unknown.into_iter().map(|key| Ok(cx.to_s(key)?.text(cx).into_owned())).collect::<Result<Vec<_>>>()?;
    Err(cx.argument_error(format!("unknown keywords: {}", unknown.join(", "))))
}

/// `size -> Integer`
fn size<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<usize> {
    Ok(names(cx, this).len())
}

fn existing_place<'s>(cx: &mut Cx<'s>, this: Value<'s>, key: Value<'s>) -> Result<usize> {
    let names = names(cx, this);
    if let Some(index) = place(cx, &names, key)? {
        return Ok(index);
    }
    if key.as_sym().is_some() || key.as_str().is_some() {
        let message = format!("no member '{}' in struct", cx.to_s(key)?.text(cx));
        return Err(cx.error_with(class::NAME_ERROR, message, &[(sym!("%name"), key), (sym!("%receiver"), this)]));
    }
    let index = cx.to_i64(key)?;
    let excess = if index < 0 { "small" } else { "large" };
    Err(cx.index_error(format!("offset {index} too {excess} for struct(size:{})", names.len())))
}

/// `[name_or_index] -> object`
fn get<'s>(cx: &mut Cx<'s>, this: Value<'s>, key: Value<'s>) -> Result<Value<'s>> {
    let index = existing_place(cx, this, key)?;
    Ok(member(cx, this, index))
}

/// `[name_or_index] = value`
fn set<'s>(cx: &mut Cx<'s>, this: Value<'s>, key: Value<'s>, value: Value<'s>) -> Result<Value<'s>> {
    let index = existing_place(cx, this, key)?;
    set_member(cx, this, index, value).map(|()| value)
}

/// `dig(name_or_index, *keys) -> object`
fn dig<'s>(cx: &mut Cx<'s>, this: Value<'s>, key: Value<'s>, keys: Rest<'s>) -> Result<Value<'s>> {
    let names = names(cx, this);
    let value = place(cx, &names, key)?.map_or(Value::NIL, |index| member(cx, this, index));
    dig_into(cx, value, &keys)
}

//! Data's own instance methods: its members are all given at once, and never change.

use super::common::{self, Assignment, assign_keywords, names, set_member};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::DATA,
    &[
        method!("define", super::define::new_data).singleton(),
        MethodRow::undefined("new").singleton(),
        method!("initialize", initialize).private(),
        method!("initialize_copy", initialize_copy).private(),
        method!("with", with),
        method!("members", common::members),
        method!("deconstruct", common::values),
        method!("to_h", common::to_h),
        method!("deconstruct_keys", common::deconstruct_keys),
        method!("==", common::is_equal),
        method!("eql?", common::is_eql),
        method!("hash", common::hash),
        method!("inspect", common::inspect),
        method!("to_s", common::inspect),
    ],
);

/// `initialize(**members)`
fn initialize<'s>(cx: &mut Cx<'s>, this: Value<'s>, arguments: Rest<'s>) -> Result<()> {
    let names = names(cx, this);
    let keywords = match arguments.first().map(|first| first.as_hash()) {
        None => cx.hash()?,
        Some(Some(keywords)) if arguments.len() == 1 => keywords,
        Some(_) => return Err(cx.arity_error(arguments.len(), 0, Some(0))),
    };
    // Filling the members in order gives every instance the same shape.
    (0..names.len()).try_for_each(|index| set_member(cx, this, index, Value::NIL))?;
    let Assignment { assigned, unknown } = assign_keywords(cx, this, &names, keywords)?;
    cx.freeze(this);
    if unknown.is_empty() || keywords.len(cx) < names.len() {
        let missing = names.iter().zip(assigned).filter(|(_, assigned)| !assigned);
        let missing: Vec<_> = missing.map(|(&name, _)| name.into()).collect();
        if !missing.is_empty() {
            return Err(keyword_error(cx, "missing", &missing)?);
        }
    }
    if unknown.is_empty() { Ok(()) } else { Err(keyword_error(cx, "unknown", &unknown)?) }
}

fn keyword_error(cx: &mut Cx<'_>, fault: &str, keys: &[Value<'_>]) -> Result<Error> {
    let names = keys.iter().map(|&key| cx.inspect_text(key)).collect::<Result<Vec<_>>>()?;
    Ok(cx.argument_error(format!("{fault} keyword{}: {}", if names.len() > 1 { "s" } else { "" }, names.join(", "))))
}

/// `initialize_copy(original) -> self`
fn initialize_copy<'s>(cx: &mut Cx<'s>, this: Value<'s>, _original: Value<'s>) -> Result<Value<'s>> {
    cx.freeze(this);
    Ok(this)
}

/// `with(**changes) -> Data`
fn with<'s>(cx: &mut Cx<'s>, this: Value<'s>, changes: Keywords<'s>) -> Result<Value<'s>> {
    let Some(changes) = changes.hash() else { return Ok(this) };
    let members = common::to_h(cx, this, None)?;
    cx.call(members, sym!("update"), &[changes.value()])?;
    let class = cx.class_of(this);
    let copy = cx.allocate(class)?;
    cx.invoke(copy, sym!("initialize"), Call::new(&[members]).keywords(true)).map(|_| copy)
}

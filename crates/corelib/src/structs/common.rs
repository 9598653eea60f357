//! What instances of Struct and Data do alike: list, compare, hash and print their members.

use smallvec::SmallVec;

use crate::prelude::*;
use crate::string::Inspection;
use crate::support::compare::{Sameness, hash_container, is_leaf};

/// The names of the members of `instance`.
pub fn names(cx: &Cx<'_>, instance: Value<'_>) -> SmallVec<[Sym; 8]> {
    cx.class_of(instance).members(cx).map_or_else(SmallVec::new, |(names, _)| names)
}

/// The value of member `index`.
pub fn member<'s>(cx: &Cx<'s>, instance: Value<'_>, index: usize) -> Value<'s> {
    cx.ivar(instance, Sym::member(index))
}

fn member_values<'s>(cx: &Cx<'s>, instance: Value<'_>) -> SmallVec<[Value<'s>; 8]> {
    (0..names(cx, instance).len()).map(|index| member(cx, instance, index)).collect()
}

/// Stores member `index`.
pub fn set_member(cx: &mut Cx<'_>, instance: Value<'_>, index: usize, value: Value<'_>) -> Result<()> {
    cx.set_ivar(instance, Sym::member(index), value)
}

/// An array of `names`.
pub fn symbol_array<'s>(cx: &Cx<'s>, names: &[Sym]) -> Result<Array<'s>> {
    cx.array_of(names.iter().map(|&name| name.into()))
}

/// The place of the member that a Symbol or String names.
fn place_named(cx: &Cx<'_>, names: &[Sym], key: Value<'_>) -> Option<usize> {
    match key.as_str() {
        Some(text) => names.iter().position(|&name| cx.sym_name(name) == text.bytes(cx)),
        None => names.iter().position(|&name| key.as_sym() == Some(name)),
    }
}

/// The key as a member's name or, for a Struct, as it is, since that may be an index.
fn member_key<'s>(cx: &mut Cx<'s>, instance: Value<'s>, key: Value<'s>) -> Result<Value<'s>> {
    if key.as_sym().is_some() || !cx.is_a(instance, class::DATA) {
        return Ok(key);
    }
    match cx.try_to_str(key)? {
        Some(name) => Ok(name.value()),
        None => {
            let key = cx.inspect_text(key)?;
            Err(cx.type_error(format!("{key} is not a symbol nor a string")))
        }
    }
}

/// The place of the member that a name or an index stands for.
pub fn place<'s>(cx: &mut Cx<'s>, names: &[Sym], key: Value<'s>) -> Result<Option<usize>> {
    if key.as_sym().is_some() || key.as_str().is_some() {
        return Ok(place_named(cx, names, key));
    }
    Ok(crate::support::index::element(cx.to_i64(key)?, names.len()))
}

/// What came of assigning members by name.
pub struct Assignment<'s> {
    /// For each member, whether it was given.
    pub assigned: Vec<bool>,
    /// The keys that name no member.
    pub unknown: Vec<Value<'s>>,
}

/// Stores each entry of `keywords` in the member that it names.
pub fn assign_keywords<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    names: &[Sym],
    keywords: Hash<'s>,
) -> Result<Assignment<'s>> {
    let (mut assigned, mut unknown) = (vec![false; names.len()], Vec::new());
    for &(key, value) in keywords.to_buffer(cx)?.iter() {
        let key = member_key(cx, this, key)?;
        match place(cx, names, key)? {
            Some(index) => {
                set_member(cx, this, index, value)?;
                assigned[index] = true;
            }
            None => unknown.push(key),
        }
    }
    Ok(Assignment { assigned, unknown })
}

/// `members -> Array`
pub fn members<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Array<'s>> {
    symbol_array(cx, &names(cx, this))
}

/// `to_a -> Array`
pub fn values<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Array<'s>> {
    cx.array(&member_values(cx, this))
}

/// `to_h { |name, value| [key, value] } -> Hash`
pub fn to_h<'s>(cx: &mut Cx<'s>, this: Value<'s>, block: Option<Block<'s>>) -> Result<Value<'s>> {
    let names = names(cx, this);
    let hash = cx.hash_with_capacity(names.len())?;
    for (index, name) in names.into_iter().enumerate() {
        let value = member(cx, this, index);
        hash.insert(cx, name, value)?;
    }
    if block.is_some() { cx.invoke(hash, sym!("to_h"), Call::new(&[]).block(block)) } else { Ok(hash.value()) }
}

/// `deconstruct_keys(keys_or_nil) -> Hash`
pub fn deconstruct_keys<'s>(cx: &mut Cx<'s>, this: Value<'s>, keys: Value<'s>) -> Result<Value<'s>> {
    if keys.is_nil() {
        return to_h(cx, this, None);
    }
    let Some(keys) = keys.as_array() else {
        return Err(cx.type_error(format!("wrong argument type {} (expected Array or nil)", cx.class_name(keys))));
    };
    let (names, keys) = (names(cx, this), keys.to_buffer(cx)?);
    let hash = cx.hash_with_capacity(keys.len().min(names.len()))?;
    for &key in keys.iter().filter(|_| keys.len() <= names.len()) {
        let key = member_key(cx, this, key)?;
        let Some(index) = place(cx, &names, key)? else { break };
        let value = member(cx, this, index);
        hash.insert(cx, key, value)?;
    }
    Ok(hash.value())
}

fn same_members<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>, sameness: Sameness) -> Result<bool> {
    if this == other || cx.class_of(this).id() != cx.class_of(other).id() {
        return Ok(this == other);
    }
    let ours = member_values(cx, this);
    let compare = |cx: &mut Cx<'s>| {
        for (index, &value) in ours.iter().enumerate() {
            let counterpart = member(cx, other, index);
            if !sameness.holds(cx, value, counterpart)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    if ours.iter().copied().all(is_leaf) {
        return compare(cx);
    }
    Ok(cx.guard_recursion(sameness.name(), this, other, compare)?.unwrap_or(true))
}

/// `==(other) -> bool`
pub fn is_equal<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    same_members(cx, this, other, Sameness::Equal)
}

/// `eql?(other) -> bool`
pub fn is_eql<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    same_members(cx, this, other, Sameness::Eql)
}

/// `hash -> Integer`
pub fn hash<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    let values = member_values(cx, this);
    let combine = |cx: &mut Cx<'s>| {
        values.iter().try_fold(cx.builtin_hash(cx.class_of(this)), |code, &value| {
            let value = cx.hash_of(value)?;
            Ok(cx.hash_combine(code, value))
        })
    };
    if values.iter().copied().all(is_leaf) {
        combine(cx).map(Value::from_hash)
    } else {
        hash_container(cx, this, combine)
    }
}

/// `inspect -> String`
pub fn inspect<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    let class_name = cx.class_name(this);
    let is_named = !class_name.starts_with('#');
    let mut text = Inspection::new(cx, if cx.is_a(this, class::DATA) { "#<data " } else { "#<struct " })?;
    text.meet(Encoding::BINARY);
    text.push(cx, if is_named { class_name.as_str() } else { "" })?;
    let visit = cx.guard_recursion(sym!("inspect"), this, Value::NIL, |cx| {
        for (index, name) in names(cx, this).into_iter().enumerate() {
            text.push(cx, if index > 0 { ", " } else { &" "[..usize::from(is_named)] })?;
            let label = cx.sym_name(name);
            if crate::symbol::is_plain_label(label) && !label.ends_with(b"?") && !label.ends_with(b"!") {
                text.push(cx, label)?;
            } else {
                text.push_inspected(cx, name.into())?;
            }
            text.push(cx, "=")?;
            let value = member(cx, this, index);
            text.push_inspected(cx, value)?;
        }
        Ok(())
    })?;
    if visit.is_none() {
        text.push(cx, if is_named { "" } else { class_name.as_str() })?;
        text.push(cx, ":...")?;
    }
    text.finish(cx, ">")
}

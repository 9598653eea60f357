//! What Kernel tells of any object: its class, its methods, and its text.

use super::basic_object::{is_identical, object_id};
use crate::module::methods::{Listing, define_method, method_names};
use crate::module::mixins::expect_modules;
use crate::prelude::*;
use crate::support::text::ascii_in;

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[
        leaf!("class", class_of).primitive(Primitive::Class),
        method!("singleton_class", singleton_class),
        leaf!("is_a?", is_a).primitive(Primitive::IsA),
        leaf!("kind_of?", is_a).primitive(Primitive::IsA),
        leaf!("instance_of?", is_instance_of).primitive(Primitive::InstanceOf),
        method!("===", case_equal),
        leaf!("eql?", is_identical).primitive(Primitive::Identical),
        method!("<=>", compare),
        leaf!("hash", hash),
        leaf!("object_id", object_id),
        leaf!("frozen?", is_frozen),
        method!("freeze", freeze),
        leaf!("to_s", to_s),
        method!("inspect", inspect),
        method!("instance_variables_to_inspect", nothing).private(),
        MethodRow::intrinsic("send", Intrinsic::Send),
        MethodRow::intrinsic("public_send", Intrinsic::PublicSend),
        method!("respond_to?", responds_to).primitive(Primitive::RespondTo),
        method!("respond_to_missing?", responds_by_missing),
        method!("methods", methods),
        method!("public_methods", public_methods),
        method!("protected_methods", protected_methods),
        method!("private_methods", private_methods),
        method!("singleton_methods", singleton_methods),
        method!("define_singleton_method", define_singleton_method),
        method!("extend", extend),
        method!("Array", to_array).module_function(),
    ],
);

/// `class -> Class`
fn class_of<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<Module<'s>> {
    Ok(cx.class_of(this))
}

/// `singleton_class -> Class`
fn singleton_class<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Module<'s>> {
    cx.thaw(this)?;
    let singleton = cx.singleton_class(this)?;
    // A class's singleton answers to more than other classes do, which takes a singleton of its own.
    this.as_module().filter(|module| module.is_class()).map(|_| cx.singleton_class(singleton)).transpose()?;
    Ok(singleton)
}

fn expect_module<'s>(cx: &Cx<'s>, value: Value<'s>) -> Result<Module<'s>> {
    value.as_module().ok_or_else(|| cx.type_error("class or module required"))
}

/// `is_a?(module) -> bool`
fn is_a<'s>(cx: &Cx<'s>, this: Value<'s>, module: Value<'s>) -> Result<bool> {
    Ok(cx.is_a(this, expect_module(cx, module)?))
}

/// `instance_of?(class) -> bool`
fn is_instance_of<'s>(cx: &Cx<'s>, this: Value<'s>, class: Value<'s>) -> Result<bool> {
    Ok(cx.class_of(this).id() == expect_module(cx, class)?.id())
}

/// `self === other -> bool`
pub fn case_equal<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    cx.equal(this, other)
}

/// `self <=> other -> 0 or nil`
fn compare<'s>(cx: &mut Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<Option<i64>> {
    Ok(cx.equal(this, other)?.then_some(0))
}

/// `hash -> Integer`
fn hash<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    Ok(Value::from_hash(cx.builtin_hash(this)))
}

/// `frozen? -> bool`
fn is_frozen<'s>(_: &Cx<'s>, this: Value<'s>) -> Result<bool> {
    Ok(this.is_frozen())
}

/// `freeze -> self`
fn freeze<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Value<'s>> {
    cx.freeze(this);
    Ok(this)
}

/// `to_s -> String`
fn to_s<'s>(cx: &Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    ascii_in(cx, Encoding::BINARY, cx.default_to_s(this))
}

/// `instance_variables_to_inspect -> nil`, which means all of them.
fn nothing<'s>(_: &mut Cx<'s>, _: Value<'s>) -> Result<()> {
    Ok(())
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    let mut text = ByteBuffer::from_slice(cx, cx.default_to_s(this).as_bytes())?;
    text.pop();
    let variables = shown_variables(cx, this)?;
    let listed = cx.guard_recursion(sym!("inspect"), this, Value::NIL, |cx| {
        for (index, &(name, value)) in variables.iter().enumerate() {
            let shown = cx.inspect(value)?;
            for part in [if index == 0 { &b" "[..] } else { b", " }, cx.sym_name(name), b"=", shown.bytes(cx)] {
                text.extend_from_slice(cx, part)?;
            }
        }
        Ok(())
    })?;
    let encoding = if text.is_ascii() { Encoding::BINARY } else { Encoding::UTF_8 };
    cx.concat(encoding, &[&text, if listed.is_some() { b">" } else { b" ...>" }])
}

fn shown_variables<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Vec<(Sym, Value<'s>)>> {
    let chosen = cx.try_call(this, sym!("instance_variables_to_inspect"), &[])?.unwrap_or(Value::NIL);
    let mut variables = cx.ivars(this);
    if let Some(names) = chosen.as_array() {
        variables.retain(|&(name, _)| names.items(cx).contains(&name.into()));
    } else if !chosen.is_nil() {
        let class = cx.class_name(chosen);
        return Err(cx.type_error(format!(
            "Expected #instance_variables_to_inspect to return an Array or nil, but it returned {class}"
        )));
    }
    Ok(variables)
}

/// `respond_to?(name, include_private = false) -> bool`
fn responds_to<'s>(cx: &mut Cx<'s>, this: Value<'s>, name: Sym, include_private: Option<bool>) -> Result<bool> {
    cx.responds_by_default(this, name, include_private.unwrap_or(false))
}

/// `respond_to_missing?(name, include_private) -> false`
fn responds_by_missing<'s>(_: &mut Cx<'s>, _: Value<'s>, _: Value<'s>, _: Value<'s>) -> Result<bool> {
    Ok(false)
}

/// The methods of `this`, from all its ancestors or only as far as its class.
fn listed(cx: &Cx<'_>, this: Value<'_>, all: Option<bool>, listing: Listing) -> Vec<Sym> {
    let mut ancestors = cx.method_class(this).ancestors(cx);
    if all == Some(false) {
        let class = ancestors.iter().position(|module| module.is_class() && !module.is_singleton());
        ancestors.truncate(class.map_or(0, |class| class + 1));
    }
    method_names(cx, &ancestors, listing)
}

/// `methods(all = true) -> Array`
fn methods<'s>(cx: &mut Cx<'s>, this: Value<'s>, all: Option<bool>) -> Result<Vec<Sym>> {
    if all == Some(false) { singleton_methods(cx, this, all) } else { Ok(listed(cx, this, all, Listing::NotPrivate)) }
}

/// `public_methods(all = true) -> Array`
fn public_methods<'s>(cx: &mut Cx<'s>, this: Value<'s>, all: Option<bool>) -> Result<Vec<Sym>> {
    Ok(listed(cx, this, all, Listing::Only(Visibility::Public)))
}

/// `protected_methods(all = true) -> Array`
fn protected_methods<'s>(cx: &mut Cx<'s>, this: Value<'s>, all: Option<bool>) -> Result<Vec<Sym>> {
    Ok(listed(cx, this, all, Listing::Only(Visibility::Protected)))
}

/// `private_methods(all = true) -> Array`
fn private_methods<'s>(cx: &mut Cx<'s>, this: Value<'s>, all: Option<bool>) -> Result<Vec<Sym>> {
    Ok(listed(cx, this, all, Listing::Only(Visibility::Private)))
}

/// The singleton class of `this`, if it has or inherits any singleton methods.
pub fn existing_singleton<'s>(cx: &Cx<'s>, this: Value<'s>) -> Option<Module<'s>> {
    if this.as_module().is_some() {
        cx.singleton_class(this).ok()
    } else {
        Some(cx.method_class(this)).filter(|class| class.is_singleton())
    }
}

/// `singleton_methods(all = true) -> Array`
fn singleton_methods<'s>(cx: &mut Cx<'s>, this: Value<'s>, all: Option<bool>) -> Result<Vec<Sym>> {
    let Some(singleton) = existing_singleton(cx, this) else { return Ok(Vec::new()) };
    let mut modules = if all == Some(false) { vec![singleton] } else { singleton.ancestors(cx) };
    let inherited = cx.class_of(this).ancestors(cx).len();
    if all != Some(false) {
        modules.truncate(modules.len().saturating_sub(inherited));
    }
    Ok(method_names(cx, &modules, Listing::NotPrivate))
}

/// `define_singleton_method(name, body = nil, &block) -> Symbol`
fn define_singleton_method<'s>(
    cx: &mut Cx<'s>,
    this: Value<'s>,
    name: Sym,
    body: Option<Value<'s>>,
    block: Option<Block<'s>>,
) -> Result<Sym> {
    let singleton = cx.singleton_class(this)?;
    define_method(cx, singleton, name, body, block, DefaultVisibility::Public)
}

/// `extend(*modules) -> self`
fn extend<'s>(cx: &mut Cx<'s>, this: Value<'s>, modules: Rest<'s>) -> Result<Value<'s>> {
    expect_modules(cx, &modules, "extend object with")?;
    for &module in modules.iter().rev() {
        cx.call(module, sym!("extend_object"), &[this])?;
        cx.call(module, sym!("extended"), &[this])?;
    }
    Ok(this)
}

/// `Array(object) -> Array`
fn to_array<'s>(cx: &mut Cx<'s>, _: Value<'s>, object: Value<'s>) -> Result<Array<'s>> {
    if let Some(array) = cx.try_to_ary(object)? {
        return Ok(array);
    }
    cx.try_to_a(object)?.map_or_else(|| cx.array(&[object]), Ok)
}

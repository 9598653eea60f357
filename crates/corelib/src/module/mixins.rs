//! A module's place among others: `include`, `prepend`, ancestors, and comparison by descent.

use std::cmp::Ordering;

use crate::exception::wrong_type;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::MODULE,
    &[
        method!("include", include),
        method!("prepend", prepend),
        method!("append_features", append_features).private(),
        method!("prepend_features", prepend_features).private(),
        method!("extend_object", extend_object).private(),
        method!("included", ignore).private(),
        method!("prepended", ignore).private(),
        method!("extended", ignore).private(),
        method!("const_added", ignore).private(),
        method!("method_added", ignore).private(),
        method!("method_removed", ignore).private(),
        method!("method_undefined", ignore).private(),
        method!("ancestors", ancestors),
        method!("included_modules", included_modules),
        leaf!("include?", includes),
        leaf!("===", has_instance).primitive(Primitive::HasInstance),
        leaf!("==", is_same).primitive(Primitive::Identical),
        leaf!("<=>", compare),
        method!("<", is_below),
        method!("<=", is_at_or_below),
        method!(">", is_above),
        method!(">=", is_at_or_above),
    ],
);

/// `included(module) -> nil`, and every other hook.
pub fn ignore<'s>(_: &mut Cx<'s>, _: Value<'s>, _: Value<'s>) -> Result<()> {
    Ok(())
}

fn expect_module<'s>(cx: &Cx<'s>, value: Value<'s>) -> Result<Module<'s>> {
    let module = value.as_module().filter(|module| !module.is_class());
    module.ok_or_else(|| wrong_type(cx, value, "Module"))
}

/// Checks that there is at least one value, and that none is anything but a module.
pub fn expect_modules<'s>(cx: &Cx<'s>, values: &[Value<'s>], verb: &str) -> Result<()> {
    if values.is_empty() {
        return Err(cx.arity_error(0, 1, None));
    }
    values.iter().try_for_each(|&value| match expect_module(cx, value)?.refined(cx) {
        Some(_) => Err(cx.type_error(format!("Cannot {verb} refinement"))),
        None => Ok(()),
    })
}

fn mix_in<'s>(cx: &mut Cx<'s>, this: Module<'s>, modules: Rest<'s>, steps: [Sym; 2]) -> Result<Module<'s>> {
    for &module in modules.iter().rev() {
        steps.into_iter().try_for_each(|step| cx.call(module, step, &[this.value()]).map(drop))?;
    }
    Ok(this)
}

/// `include(*modules) -> self`
fn include<'s>(cx: &mut Cx<'s>, this: Module<'s>, modules: Rest<'s>) -> Result<Module<'s>> {
    expect_modules(cx, &modules, "include")?;
    mix_in(cx, this, modules, [sym!("append_features"), sym!("included")])
}

/// `prepend(*modules) -> self`
fn prepend<'s>(cx: &mut Cx<'s>, this: Module<'s>, modules: Rest<'s>) -> Result<Module<'s>> {
    expect_modules(cx, &modules, "prepend")?;
    mix_in(cx, this, modules, [sym!("prepend_features"), sym!("prepended")])
}

/// `append_features(target) -> self`
fn append_features<'s>(cx: &mut Cx<'s>, this: Value<'s>, target: Module<'s>) -> Result<Value<'s>> {
    target.include(cx, expect_module(cx, this)?).map(|()| this)
}

/// `prepend_features(target) -> self`
fn prepend_features<'s>(cx: &mut Cx<'s>, this: Value<'s>, target: Module<'s>) -> Result<Value<'s>> {
    target.prepend(cx, expect_module(cx, this)?).map(|()| this)
}

/// `extend_object(object) -> object`
fn extend_object<'s>(cx: &mut Cx<'s>, this: Value<'s>, object: Value<'s>) -> Result<Value<'s>> {
    let (singleton, module) = (cx.singleton_class(object)?, expect_module(cx, this)?);
    singleton.include(cx, module).map(|()| object)
}

/// `ancestors -> Array`
fn ancestors<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Vec<Module<'s>>> {
    Ok(this.ancestors(cx))
}

/// `included_modules -> Array`
fn included_modules<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Vec<Module<'s>>> {
    Ok(this.ancestors(cx).into_iter().filter(|module| !module.is_class() && module.id() != this.id()).collect())
}

/// `include?(module) -> bool`
fn includes<'s>(cx: &Cx<'s>, this: Module<'s>, module: Value<'s>) -> Result<bool> {
    let module = expect_module(cx, module)?;
    Ok(module.id() != this.id() && this.descends_from(module))
}

/// `self === object -> bool`
fn has_instance<'s>(cx: &Cx<'s>, this: Module<'s>, object: Value<'s>) -> Result<bool> {
    Ok(cx.is_a(object, this))
}

/// `self == other -> bool`
fn is_same<'s>(_: &Cx<'s>, this: Value<'s>, other: Value<'s>) -> Result<bool> {
    Ok(this == other)
}

fn descent(this: Module<'_>, other: Module<'_>) -> Option<Ordering> {
    match (this.descends_from(other), other.descends_from(this)) {
        (false, false) => None,
        (below, above) => Some(above.cmp(&below)),
    }
}

/// `self <=> other -> -1, 0, 1 or nil`
fn compare<'s>(_: &Cx<'s>, this: Module<'s>, other: Value<'s>) -> Result<Option<i64>> {
    Ok(other.as_module().and_then(|other| descent(this, other)).map(|order| order as i64))
}

fn relation(cx: &Cx<'_>, this: Module<'_>, other: Value<'_>, holds: fn(Ordering) -> bool) -> Result<Option<bool>> {
    let other = other.as_module().ok_or_else(|| cx.type_error("compared with non class/module"))?;
    Ok(descent(this, other).map(holds))
}

/// `self < other -> bool or nil`
fn is_below<'s>(cx: &mut Cx<'s>, this: Module<'s>, other: Value<'s>) -> Result<Option<bool>> {
    relation(cx, this, other, Ordering::is_lt)
}

/// `self <= other -> bool or nil`
fn is_at_or_below<'s>(cx: &mut Cx<'s>, this: Module<'s>, other: Value<'s>) -> Result<Option<bool>> {
    relation(cx, this, other, Ordering::is_le)
}

/// `self > other -> bool or nil`
fn is_above<'s>(cx: &mut Cx<'s>, this: Module<'s>, other: Value<'s>) -> Result<Option<bool>> {
    relation(cx, this, other, Ordering::is_gt)
}

/// `self >= other -> bool or nil`
fn is_at_or_above<'s>(cx: &mut Cx<'s>, this: Module<'s>, other: Value<'s>) -> Result<Option<bool>> {
    relation(cx, this, other, Ordering::is_ge)
}

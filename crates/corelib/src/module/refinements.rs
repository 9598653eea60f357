//! `refine` and `using`. A module keeps the refinements that it has made in a hidden array.

use crate::exception::wrong_type;
use crate::prelude::*;

pub static MODULE: Topic = Topic::new(
    class::MODULE,
    &[
        method!("refine", refine).private(),
        method!("using", using).private(),
        method!("refinements", refinements),
        method!("used_modules", used_modules).singleton(),
        method!("used_refinements", used_refinements).singleton(),
    ],
);

pub static REFINEMENT: Topic = Topic::new(
    class::REFINEMENT,
    &[
        method!("target", target),
        method!("import_methods", import_methods).private(),
        method!("include", include).private(),
        method!("prepend", prepend).private(),
        MethodRow::undefined("append_features"),
        MethodRow::undefined("prepend_features"),
        MethodRow::undefined("extend_object"),
    ],
);

/// The module that made a refinement.
pub fn maker<'s>(cx: &Cx<'s>, refinement: Module<'_>) -> Value<'s> {
    cx.ivar(refinement, sym!("%maker"))
}

/// `refinements -> Array`
fn refinements<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Array<'s>> {
    cx.array(cx.ivar(this, sym!("%refinements")).as_array().map_or(&[], |made| made.items(cx)))
}

/// `refine(target) { } -> Refinement`
fn refine<'s>(cx: &mut Cx<'s>, this: Module<'s>, target: Value<'s>, body: Option<Block<'s>>) -> Result<Module<'s>> {
    let body = body.ok_or_else(|| cx.argument_error("no block given"))?;
    if !body.is_literal() {
        return Err(cx.argument_error("can't pass a Proc as a block to Module#refine"));
    }
    let target = target.as_module().ok_or_else(|| wrong_type(cx, target, "Class or Module"))?;
    let made = cx.ivar(this, sym!("%refinements")).as_array().map_or_else(|| cx.array(&[]), Ok)?;
    cx.set_ivar(this, sym!("%refinements"), made)?;
    let refines_it = |module: &Module<'s>| module.refined(cx).is_some_and(|refined| refined.id() == target.id());
    let existing = made.to_buffer(cx)?.iter().filter_map(|made| made.as_module()).find(refines_it);
    let refinement = existing.map_or_else(|| new_refinement(cx, this, target, made), Ok)?;
    body.to_proc(cx)?.refined(cx, made)?.block().call_under(cx, Under::Module(refinement), Call::new(&[]))?;
    Ok(refinement)
}

fn new_refinement<'s>(cx: &mut Cx<'s>, maker: Module<'s>, target: Module<'s>, made: Array<'s>) -> Result<Module<'s>> {
    let refinement = cx.allocate(cx.module(class::REFINEMENT))?;
    let refinement = Module::from_value(cx, refinement)?;
    refinement.set_refined(cx, target)?;
    cx.set_ivar(refinement, sym!("%maker"), maker)?;
    made.push(cx, refinement).map(|()| refinement)
}

/// `Module#using(module) -> self`
fn using<'s>(cx: &mut Cx<'s>, this: Value<'s>, module: Value<'s>) -> Result<Value<'s>> {
    let refusal = match cx.caller() {
        Some((Caller::Method, _)) => "Module#using is not permitted in methods",
        Some((_, caller)) if caller != this => "Module#using is not called on self",
        Some((Caller::Block, _)) => "Module#using is not permitted in blocks",
        _ => return activate(cx, module).map(|()| this),
    };
    Err(cx.runtime_error(refusal))
}

/// `main.using(module) -> self`
pub fn main_using<'s>(cx: &mut Cx<'s>, this: Value<'s>, module: Value<'s>) -> Result<Value<'s>> {
    match cx.caller() {
        Some((Caller::TopLevel, _)) => activate(cx, module).map(|()| this),
        _ => Err(cx.runtime_error("main.using is permitted only at toplevel")),
    }
}

fn activate<'s>(cx: &mut Cx<'s>, module: Value<'s>) -> Result<()> {
    let module =
        module.as_module().filter(|module| !module.is_class()).ok_or_else(|| wrong_type(cx, module, "Module"))?;
    if module.refined(cx).is_some() {
        return Err(cx.argument_error("refinement module is not allowed"));
    }
    let mut all = Vec::new();
    for ancestor in module.ancestors(cx) {
        all.extend(refinements(cx, ancestor)?.to_buffer(cx)?.iter().copied());
    }
    cx.activate(cx.array(&all)?)
}

/// `Module.used_refinements -> Array`
fn used_refinements<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Module<'s>>> {
    Ok(cx.caller_refinements())
}

/// `Module.used_modules -> Array`
fn used_modules<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Value<'s>>> {
    let mut makers: Vec<_> = cx.caller_refinements().into_iter().map(|refinement| maker(cx, refinement)).collect();
    makers.dedup();
    Ok(makers)
}

/// `target -> Module`
fn target<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Option<Module<'s>>> {
    Ok(this.refined(cx))
}

/// `import_methods(*modules) -> self`
fn import_methods<'s>(cx: &mut Cx<'s>, this: Module<'s>, modules: Rest<'s>) -> Result<Module<'s>> {
    super::mixins::expect_modules(cx, &modules, "include")?;
    let made = cx.to_ary(cx.ivar(maker(cx, this), sym!("%refinements")))?;
    for module in modules.iter().filter_map(|module| module.as_module()) {
        let owner = module.name_text(cx);
        if module.ancestors(cx).len() > 1 {
            cx.warn(format!("{owner} has ancestors, but Refinement#import_methods doesn't import their methods"))?;
        }
        for (name, _) in module.own_methods(cx) {
            if !this.import_method(cx, module.expect_method(cx, name, false)?, made)? {
                let method = format!("{owner}#{}", cx.sym_text(name));
                return Err(
                    cx.argument_error(format!("Can't import method which is not defined with Ruby code: {method}"))
                );
            }
        }
    }
    Ok(this)
}

/// `include(*)`, which a refinement refuses.
fn include<'s>(cx: &mut Cx<'s>, _: Value<'s>, _: Rest<'s>) -> Result<()> {
    Err(cx.type_error("Refinement#include has been removed"))
}

/// `prepend(*)`, likewise.
fn prepend<'s>(cx: &mut Cx<'s>, _: Value<'s>, _: Rest<'s>) -> Result<()> {
    Err(cx.type_error("Refinement#prepend has been removed"))
}

//! Making and naming modules and classes.

use super::refinements::maker;
use crate::prelude::*;
use crate::support::names::is_constant_name;

pub static MODULE: Topic = Topic::new(
    class::MODULE,
    &[
        method!("initialize", initialize_module),
        leaf!("name", name),
        method!("to_s", to_s),
        method!("inspect", to_s),
        method!("set_temporary_name", set_temporary_name),
        method!("singleton_class?", is_singleton),
        method!("nesting", nesting).singleton(),
    ],
);

pub static CLASS: Topic = Topic::new(
    class::CLASS,
    &[
        MethodRow::intrinsic("new", Intrinsic::New),
        method!("initialize", initialize_class),
        method!("allocate", allocate),
        method!("superclass", superclass),
        method!("subclasses", subclasses),
        method!("attached_object", attached_object),
        method!("inherited", super::mixins::ignore).private(),
        MethodRow::undefined("module_function"),
        MethodRow::undefined("refine"),
        MethodRow::undefined("append_features"),
        MethodRow::undefined("prepend_features"),
        MethodRow::undefined("extend_object"),
    ],
);

/// `Module.new { |module| }`
fn initialize_module<'s>(cx: &mut Cx<'s>, this: Module<'s>, body: Option<Block<'s>>) -> Result<()> {
    body.map_or(Ok(()), |body| body.call_under(cx, Under::Module(this), Call::new(&[this.value()])).map(drop))
}

/// `Class.new(superclass = Object) { |class| }`
fn initialize_class<'s>(
    cx: &mut Cx<'s>,
    this: Module<'s>,
    superclass: Option<Value<'s>>,
    body: Option<Block<'s>>,
) -> Result<()> {
    let superclass = superclass.map_or(Ok(cx.module(class::OBJECT)), |given| cx.expect_superclass(given))?;
    this.set_superclass(cx, superclass)?;
    cx.call(superclass, sym!("inherited"), &[this.value()])?;
    initialize_module(cx, this, body)
}

/// `name -> String or nil`
fn name<'s>(cx: &Cx<'s>, this: Module<'s>) -> Result<Option<Str<'s>>> {
    Ok(this.name(cx))
}

/// `to_s -> String`
fn to_s<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Str<'s>> {
    let text = match this.attached(cx).filter(|instance| instance.as_module().is_some()) {
        Some(module) => format!("#<Class:{}>", cx.inspect_text(module)?),
        None if let Some(target) = this.refined(cx) => {
            format!("#<refinement:{}@{}>", target.name_text(cx), cx.inspect_text(maker(cx, this))?)
        }
        None => this.name_text(cx),
    };
    cx.string_in(if text.is_ascii() { Encoding::US_ASCII } else { Encoding::UTF_8 }, text)
}

/// `set_temporary_name(name or nil) -> self`
fn set_temporary_name<'s>(cx: &mut Cx<'s>, this: Module<'s>, name: Value<'s>) -> Result<Module<'s>> {
    if this.has_permanent_name() {
        return Err(cx.runtime_error("can't change permanent name"));
    }
    let name = if name.is_nil() { None } else { Some(cx.to_str(name)?.text(cx).into_owned()) };
    match name.as_deref() {
        Some("") => return Err(cx.argument_error("empty class/module name")),
        Some(path) if path.trim_start_matches("::").split("::").all(|part| is_constant_name(part.as_bytes())) => {
            return Err(cx.argument_error("the temporary name must not be a constant path to avoid confusion"));
        }
        name => this.set_temporary_name(cx, name.map(str::as_bytes)),
    }
    Ok(this)
}

/// `singleton_class? -> bool`
fn is_singleton<'s>(_: &mut Cx<'s>, this: Module<'s>) -> Result<bool> {
    Ok(this.is_singleton())
}

/// `Module.nesting -> Array`
fn nesting<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Vec<Module<'s>>> {
    Ok(cx.caller_nesting())
}

/// `allocate -> object`
fn allocate<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Value<'s>> {
    cx.allocate(this)
}

/// `superclass -> Class or nil`
fn superclass<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Option<Module<'s>>> {
    if this.is_initialized() { Ok(this.superclass(cx)) } else { Err(cx.type_error("uninitialized class")) }
}

/// `subclasses -> Array`, newest first.
fn subclasses<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Vec<Module<'s>>> {
    let mut children = cx.subclasses(this);
    children.reverse();
    Ok(children)
}

/// `attached_object -> object`
fn attached_object<'s>(cx: &mut Cx<'s>, this: Module<'s>) -> Result<Value<'s>> {
    this.attached(cx).ok_or_else(|| cx.type_error(format!("'{}' is not a singleton class", this.name_text(cx))))
}

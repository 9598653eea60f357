//! Proc.

use super::{location_pair, parameter_list};
use crate::prelude::*;
use crate::support::call::{expect_block, forwarded};

pub static METHODS: Topic = Topic::new(
    class::PROC,
    &[
        method!("new", new).singleton(),
        MethodRow::intrinsic("call", Intrinsic::CallProc),
        MethodRow::intrinsic("[]", Intrinsic::CallProc),
        MethodRow::intrinsic("===", Intrinsic::CallProc),
        MethodRow::intrinsic("yield", Intrinsic::CallProc),
        method!("arity", arity),
        method!("lambda?", is_lambda),
        method!("parameters", parameters),
        method!("source_location", source_location),
        method!("binding", binding),
        method!("==", equals),
        method!("eql?", equals),
        method!("hash", hash),
        method!("to_s", inspect),
        method!("inspect", inspect),
        method!("ruby2_keywords", ruby2_keywords),
    ],
);

/// `Proc.new { } -> Proc`
fn new<'s>(cx: &mut Cx<'s>, class: Module<'s>, rest: Rest<'s>, block: Option<Block<'s>>) -> Result<Proc<'s>> {
    let given = expect_block(cx, block)?.to_proc(cx)?;
    let made = if cx.class_of(given).id() == class.id() { given } else { given.copy_as(cx, class) };
    cx.invoke(made, sym!("initialize"), forwarded(cx, rest, block)).map(|_| made)
}

/// `arity -> Integer`
fn arity<'s>(cx: &mut Cx<'s>, this: Proc<'s>) -> Result<i64> {
    Ok(this.block().arity(cx).into())
}

/// `lambda? -> bool`
fn is_lambda<'s>(_: &mut Cx<'s>, this: Proc<'s>) -> Result<bool> {
    Ok(this.is_lambda())
}

/// `parameters(lambda: nil) -> Array`
fn parameters<'s>(cx: &mut Cx<'s>, this: Proc<'s>, keywords: Keywords<'s>) -> Result<Vec<Vec<Sym>>> {
    let [as_lambda] = keywords.take(cx, [sym!("lambda")])?;
    let is_strict = as_lambda.filter(|flag| !flag.is_nil()).map_or(this.is_lambda(), Value::is_truthy);
    this.parameters(cx, is_strict).map(parameter_list)
}

/// `source_location -> [file, line] or nil`
fn source_location<'s>(cx: &mut Cx<'s>, this: Proc<'s>) -> Result<Option<Array<'s>>> {
    location_pair(cx, this.source_location())
}

/// `binding -> Binding`
fn binding<'s>(cx: &mut Cx<'s>, this: Proc<'s>) -> Result<Value<'s>> {
    this.binding(cx).map(Value::from).ok_or_else(|| cx.argument_error("Can't create Binding from C level Proc"))
}

/// `self == other -> bool`
fn equals<'s>(cx: &mut Cx<'s>, this: Proc<'s>, other: Value<'s>) -> Result<bool> {
    Ok(other.as_proc().is_some_and(|other| this.is_same_as(other) && cx.class_of(this).id() == cx.class_of(other).id()))
}

/// `hash -> Integer`
fn hash<'s>(cx: &mut Cx<'s>, this: Proc<'s>) -> Result<Value<'s>> {
    let (file, line) = this.source_location().unwrap_or_default();
    let origin = this.origin(cx).map_or(line as u64, |origin| cx.builtin_hash(origin));
    Ok(Value::from_hash(cx.hash_combine(cx.hash_bytes(file.as_bytes()), origin)))
}

/// `inspect -> String`
fn inspect<'s>(cx: &mut Cx<'s>, this: Proc<'s>) -> Result<Str<'s>> {
    let source = match this.origin(cx) {
        Some(name) if name.as_sym().is_some() => format!("(&{})", cx.inspect_text(name)?),
        Some(_) => String::new(),
        None => this.source_location().map(|(file, line)| format!(" {file}:{line}")).unwrap_or_default(),
    };
    let (object, lambda) = (cx.default_to_s(this), if this.is_lambda() { " (lambda)" } else { "" });
    let text = format!("{}{source}{lambda}>", object.trim_end_matches('>'));
    cx.string_in(if text.is_ascii() { Encoding::BINARY } else { Encoding::UTF_8 }, text)
}

/// `ruby2_keywords -> self`
fn ruby2_keywords<'s>(cx: &mut Cx<'s>, this: Proc<'s>) -> Result<Proc<'s>> {
    cx.check_frozen(this)?;
    if !this.flag_keywords(cx) {
        let why = "proc accepts keywords or post arguments or proc does not accept argument splat";
        cx.warn(format!("Skipping set of ruby2_keywords flag for proc ({why})"))?;
    }
    Ok(this)
}

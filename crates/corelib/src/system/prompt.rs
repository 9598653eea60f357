//! The entries of an interactive program, which share one binding.

use crate::library;
use crate::prelude::*;

fn binding<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    cx.module(class::OBJECT).constant(cx, sym!("TOPLEVEL_BINDING"))
}

/// Evaluates `entry`, keeps its value in `_`, and prints that.
pub fn run_entry(cx: &mut Cx<'_>, entry: &str, file: &str, line: i64) -> Result<()> {
    let (binding, last) = (binding(cx)?, sym!("_").into());
    if !cx.call(binding, sym!("local_variable_defined?"), &[last])?.is_truthy() {
        cx.call(binding, sym!("local_variable_set"), &[last, Value::NIL])?;
    }
    let value = cx.call(binding, sym!("eval"), &[cx.value(entry)?, cx.value(file)?, cx.value(line)?])?;
    cx.call(binding, sym!("local_variable_set"), &[last, value])?;
    let shown = if cx.responds_to(value, sym!("inspect"), true)? {
        cx.inspect_text(value)?
    } else {
        format!("#<{}>", cx.class_name(value))
    };
    let output = cx.module(class::OBJECT).constant(cx, sym!("STDOUT"))?;
    cx.call(output, sym!("write"), &[cx.value(format!("=> {shown}\n"))?]).map(drop)
}

/// The names of the local variables that entries have made.
pub fn locals(cx: &mut Cx<'_>) -> Result<Vec<String>> {
    let names = binding(cx).and_then(|binding| cx.call(binding, sym!("local_variables"), &[]))?;
    texts(cx, names)
}

/// The names that could complete `word`, which follows `before`.
pub fn completions(cx: &mut Cx<'_>, before: &str, word: &str) -> Result<Vec<String>> {
    if cx.registered(sym!("%completion")).is_nil() {
        library::find(cx, b"inlay/completion.rb").map_or(Ok(()), |found| found.load(cx))?;
        let class = cx.module(class::OBJECT).constant(cx, sym!("InlayCompletion"))?;
        cx.call(cx.module(class::OBJECT), sym!("remove_const"), &[sym!("InlayCompletion").into()])?;
        let completion = binding(cx).and_then(|binding| cx.call(class, sym!("new"), &[binding]))?;
        cx.register(sym!("%completion"), completion);
    }
    let names = cx.call(cx.registered(sym!("%completion")), sym!("call"), &[cx.value(before)?, cx.value(word)?])?;
    texts(cx, names)
}

fn texts<'s>(cx: &mut Cx<'s>, names: Value<'s>) -> Result<Vec<String>> {
    Ok(cx.to_ary(names)?.items(cx).iter().filter_map(|name| name.as_sym()).map(|name| cx.sym_text(name)).collect())
}

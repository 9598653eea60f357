//! Warning, and what `Kernel#warn` needs.

use super::print::write_to;
use crate::exception::wrong_type;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::WARNING,
    &[
        method!("warn", warning_warn),
        method!("[]", category_is_on).singleton(),
        method!("[]=", set_category).singleton(),
        method!("categories", categories).singleton(),
    ],
);

pub static KERNEL: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("__warning_prefix", warning_prefix),
        method!("__warn", deliver_warning),
        method!("__warn_deprecated", warn_deprecated),
    ],
);

const CATEGORIES: [Sym; 4] =
    [sym!("deprecated"), sym!("experimental"), sym!("performance"), sym!("strict_unused_block")];

/// Whether each of `CATEGORIES` is shown.
#[derive(Clone)]
pub struct Shown([bool; 4]);

impl Default for Shown {
    fn default() -> Self {
        Shown([false, true, false, false])
    }
}

fn category_index(cx: &Cx<'_>, category: Value<'_>) -> Result<usize> {
    let Some(name) = category.as_sym() else {
        return Err(wrong_type(cx, category, "Symbol"));
    };
    let index = CATEGORIES.iter().position(|&known| known == name);
    index.ok_or_else(|| cx.argument_error(format!("unknown category: {}", cx.sym_text(name))))
}

/// `Warning[category] -> bool`
fn category_is_on<'s>(cx: &mut Cx<'s>, _: Value<'s>, category: Value<'s>) -> Result<bool> {
    let index = category_index(cx, category)?;
    Ok(cx.state::<Shown>().0[index])
}

/// `Warning[category] = bool`
fn set_category<'s>(cx: &mut Cx<'s>, _: Value<'s>, category: Value<'s>, is_on: bool) -> Result<bool> {
    let index = category_index(cx, category)?;
    cx.state::<Shown>().0[index] = is_on;
    cx.warn_of_deprecation(cx.state::<Shown>().0[0]);
    Ok(is_on)
}

/// `Warning.categories -> Array`
fn categories<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Array<'s>> {
    cx.array(&CATEGORIES.map(Value::from))
}

/// `Warning#warn(message, category: nil) -> nil`
fn warning_warn<'s>(cx: &mut Cx<'s>, this: Value<'s>, message: Value<'s>, keywords: Keywords<'s>) -> Result<()> {
    let Some(text) = message.as_str() else {
        return Err(wrong_type(cx, message, "String"));
    };
    let [category] = keywords.take(cx, [sym!("category")])?;
    if let Some(category) = category.filter(|category| !category.is_nil())
        && !category_is_on(cx, this, category)?
    {
        return Ok(());
    }
    let port = cx.global(sym!("$stderr"))?;
    write_to(cx, port, text, false)
}

/// `__warn(text, category) -> nil`, through `Warning.warn`.
fn deliver_warning<'s>(cx: &mut Cx<'s>, this: Value<'s>, text: Str<'s>, category: Value<'s>) -> Result<()> {
    let warning = cx.module(class::WARNING).value();
    let category =
        if category.is_nil() { category } else { cx.try_call(category, sym!("to_sym"), &[])?.unwrap_or(category) };
    if !category.is_nil() && !category_is_on(cx, this, category)? {
        return Ok(());
    }
    if this == warning || cx.is_builtin(warning, sym!("warn")) {
        let port = cx.global(sym!("$stderr"))?;
        return write_to(cx, port, text, false);
    }
    let hook = cx.call(warning, sym!("method"), &[sym!("warn").into()])?;
    if cx.call(hook, sym!("arity"), &[])?.as_int() == Some(1) {
        return cx.call(warning, sym!("warn"), &[text.value()]).map(drop);
    }
    let keywords = cx.hash()?;
    keywords.insert(cx, sym!("category"), category)?;
    cx.invoke(warning, sym!("warn"), Call::new(&[text.value(), keywords.value()]).keywords(true)).map(drop)
}

/// `__warning_prefix(uplevel) -> String`
fn warning_prefix<'s>(cx: &mut Cx<'s>, _: Value<'s>, level: i64) -> Result<String> {
    let Ok(level) = usize::try_from(level) else { return Err(cx.argument_error("negative level for uplevel option")) };
    // The first is `warn` itself.
    let place = cx.backtrace(level + 2).into_iter().nth(level + 1);
    Ok(place.map_or_else(String::new, |place| format!("{}:{}: ", String::from_utf8_lossy(place.path()), place.line()))
        + "warning: ")
}

/// `__warn_deprecated(message) -> nil`
fn warn_deprecated<'s>(cx: &mut Cx<'s>, this: Value<'s>, message: Str<'s>) -> Result<()> {
    let message = message.text(cx).into_owned();
    if category_is_on(cx, this, sym!("deprecated").into())? { cx.warn(message) } else { Ok(()) }
}

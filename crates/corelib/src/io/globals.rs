//! The globals that say how lines are read and printed, and how much is warned of.

use crate::prelude::*;

pub static KERNEL: Topic = Topic::new(class::KERNEL, &[]).globals(&[
    GlobalRow::new("$/").initially(newline).on_assignment(|cx, value| line_separator(cx, "$/", value)),
    // An alias would give the other name in its errors.
    GlobalRow::new("$-0").computed(|cx| cx.global(sym!("$/"))).on_assignment(|cx, value| {
        line_separator(cx, "$-0", value).inspect(|&separator| cx.store_global(sym!("$/"), separator))
    }),
    GlobalRow::new("$=")
        .computed(|cx| warn_deprecated(cx, "variable $= is no longer effective").map(|()| Value::FALSE))
        .on_assignment(|cx, value| warn_deprecated(cx, "variable $= is no longer effective; ignored").map(|()| value)),
    GlobalRow::new("$;").on_assignment(field_separator),
    GlobalRow::new("$-F").alias_of("$;"),
    GlobalRow::new("$\\").on_assignment(|cx, value| string_or_nil(cx, "$\\", value)),
    GlobalRow::new("$,").on_assignment(|cx, value| string_or_nil(cx, "$,", value)),
    GlobalRow::new("$VERBOSE")
        .initially(|_| Ok(Value::FALSE))
        .on_assignment(|_, value| Ok(if value.is_truthy() { Value::TRUE } else { value })),
    GlobalRow::new("$-v").alias_of("$VERBOSE"),
    GlobalRow::new("$-w").alias_of("$VERBOSE"),
    GlobalRow::new("$-W").computed(warning_level).read_only(),
    GlobalRow::new("$DEBUG").initially(|_| Ok(Value::FALSE)),
    GlobalRow::new("$-d").alias_of("$DEBUG"),
]);

fn newline<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    let text = cx.string_in(Encoding::US_ASCII, "\n")?;
    cx.freeze(text);
    Ok(text.value())
}

fn warning_level<'s>(cx: &mut Cx<'s>) -> Result<Value<'s>> {
    let verbose = cx.global(sym!("$VERBOSE"))?;
    Ok((i32::from(!verbose.is_nil()) + i32::from(verbose.is_truthy())).into())
}

fn string_or_nil<'s>(cx: &mut Cx<'s>, name: &str, value: Value<'s>) -> Result<Value<'s>> {
    if value.is_nil() || value.as_str().is_some() {
        return warn_unless_nil(cx, name, value);
    }
    Err(cx.type_error(format!("value of {name} must be String")))
}

fn warn_deprecated(cx: &mut Cx<'_>, message: &str) -> Result<()> {
    cx.call(cx.main(), sym!("__warn_deprecated"), &[cx.string(message)?.value()]).map(drop)
}

fn warn_unless_nil<'s>(cx: &mut Cx<'s>, name: &str, value: Value<'s>) -> Result<Value<'s>> {
    if !value.is_nil() {
        warn_deprecated(cx, &format!("non-nil '{name}' is deprecated"))?;
    }
    Ok(value)
}

fn line_separator<'s>(cx: &mut Cx<'s>, name: &str, value: Value<'s>) -> Result<Value<'s>> {
    match string_or_nil(cx, name, value)?.as_str() {
        Some(text) if !value.is_frozen() || cx.class_of(text).id() != class::STRING || !cx.ivars(text).is_empty() => {
            text.copy(cx).map(Str::value).inspect(|&copy| cx.freeze(copy))
        }
        _ => Ok(value),
    }
}

fn field_separator<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
    let pattern = if value.is_nil() || cx.is_a(value, class::REGEXP) {
        Some(value)
    } else {
        cx.try_to_str(value)?.map(Str::value)
    };
    warn_unless_nil(cx, "$;", pattern.ok_or_else(|| cx.type_error("value of $; must be String or Regexp"))?)
}

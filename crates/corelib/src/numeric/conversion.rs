//! Kernel's `Integer()` and `Float()`.

use super::number::{Number, float_to_integer};
use super::parse::{Base, strict_float, strict_integer};
use crate::exception::should_raise;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[method!("Integer", integer).module_function(), method!("Float", float).module_function()],
);

/// Runs `convert`, and gives `None` for its error if the keywords say `exception: false`.
fn optionally_raising<'s, T>(
    cx: &mut Cx<'s>,
    keywords: Keywords<'s>,
    convert: impl FnOnce(&mut Cx<'s>) -> Result<T>,
) -> Result<Option<T>> {
    if should_raise(cx, keywords)? {
        return convert(cx).map(Some);
    }
    convert(cx).map(Some).or_else(|error| cx.rescue(error, class::STANDARD_ERROR).map(|_| None))
}

/// `Integer(value, base = 0, exception: true) -> Integer or nil`
fn integer<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    value: Value<'s>,
    base: Option<Value<'s>>,
    keywords: Keywords<'s>,
) -> Result<Option<Value<'s>>> {
    let base = base.filter(|base| !base.is_nil()).map(|base| cx.to_integer(base)).transpose()?;
    optionally_raising(cx, keywords, |cx| {
        let Some(base) = base else { return to_integer(cx, value) };
        let base = match cx.to_i64(base)? {
            0 => return to_integer(cx, value),
            -1 => Base::ByPrefix(10),
            base @ 2..=36 => Base::Fixed(base as u32),
            base @ -36..=-2 => Base::ByPrefix(-base as u32),
            base => return Err(cx.argument_error(format!("invalid radix {}", base.unsigned_abs()))),
        };
        match cx.try_to_str(value)? {
            Some(text) => parse_integer(cx, text, base),
            None => Err(cx.argument_error("base specified for non string value")),
        }
    })
}

/// What `Integer(value)` gives.
pub fn to_integer<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<Value<'s>> {
    match value.unpack() {
        Unpacked::Int(_) | Unpacked::Big(_) => return Ok(value),
        Unpacked::Float(float) => return float_to_integer(cx, float),
        Unpacked::Str(text) => return parse_integer(cx, text, Base::ByPrefix(10)),
        Unpacked::Nil => return Err(cannot_convert(cx, value, "Integer")),
        _ => {}
    }
    match cx.try_call(value, sym!("to_int"), &[]) {
        Ok(Some(integer)) if integer.is_integer() => return Ok(integer),
        Ok(_) => {}
        Err(error) => _ = cx.rescue(error, class::STANDARD_ERROR)?,
    }
    if let Some(text) = cx.try_to_str(value)? {
        return parse_integer(cx, text, Base::ByPrefix(10));
    }
    match cx.try_call(value, sym!("to_i"), &[])? {
        Some(integer) if integer.is_integer() => Ok(integer),
        Some(other) => Err(wrong_answer(cx, value, "Integer", "to_i", other)),
        None => Err(cannot_convert(cx, value, "Integer")),
    }
}

fn parse_integer<'s>(cx: &mut Cx<'s>, text: Str<'s>, base: Base) -> Result<Value<'s>> {
    crate::encoding::require_ascii_compatible(cx, text)?;
    strict_integer(cx, text.bytes(cx), base)?.ok_or_else(|| invalid_text(cx, text, "Integer"))
}

/// `Float(value, exception: true) -> Float or nil`
fn float<'s>(cx: &mut Cx<'s>, _: Value<'s>, value: Value<'s>, keywords: Keywords<'s>) -> Result<Option<Value<'s>>> {
    optionally_raising(cx, keywords, |cx| match value.as_float() {
        Some(_) => Ok(value),
        None => to_float(cx, value).and_then(|float| cx.float(float)),
    })
}

/// What `Float(value)` gives.
pub fn to_float<'s>(cx: &mut Cx<'s>, value: Value<'s>) -> Result<f64> {
    if let Some(number) = Number::of(value) {
        return Ok(number.to_f64());
    }
    if value.is_nil() {
        return Err(cannot_convert(cx, value, "Float"));
    }
    if let Some(text) = cx.try_to_str(value)? {
        crate::encoding::require_ascii_compatible(cx, text)?;
        return strict_float(cx, text.bytes(cx))?.ok_or_else(|| invalid_text(cx, text, "Float"));
    }
    match cx.try_call(value, sym!("to_f"), &[])? {
        Some(answer) => answer.as_float().ok_or_else(|| wrong_answer(cx, value, "Float", "to_f", answer)),
        None => Err(cannot_convert(cx, value, "Float")),
    }
}

fn invalid_text<'s>(cx: &mut Cx<'s>, text: Str<'s>, target: &str) -> Error {
    if target == "Float" && text.bytes(cx).contains(&0) {
        return cx.argument_error("string for Float contains null byte");
    }
    match cx.inspect_text(text) {
        Ok(text) => cx.argument_error(format!("invalid value for {target}(): {text}")),
        Err(error) => error,
    }
}

fn cannot_convert(cx: &Cx<'_>, value: Value<'_>, target: &str) -> Error {
    cx.type_error(format!("can't convert {} into {target}", cx.type_name(value)))
}

fn wrong_answer(cx: &Cx<'_>, value: Value<'_>, target: &str, method: &str, answer: Value<'_>) -> Error {
    let (from, gives) = (cx.class_name(value), cx.class_name(answer));
    cx.type_error(format!("can't convert {from} to {target} ({from}#{method} gives {gives})"))
}

//! `Thread::Backtrace::Location`, which turns its line into text only when it is asked.

use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::LOCATION,
    &[
        method!("path", path),
        method!("lineno", lineno),
        method!("label", label),
        method!("base_label", base_label),
        method!("to_s", to_s),
    ],
);

pub fn location_object<'s>(cx: &mut Cx<'s>, line: TraceLine<'_>) -> Result<Value<'s>> {
    let object = cx.plain_object(class::LOCATION);
    cx.set_ivar(object, sym!("%line"), line.pack(cx)).map(|()| object)
}

pub fn line_of<'s>(cx: &Cx<'s>, location: Value<'_>) -> Result<TraceLine<'s>> {
    TraceLine::unpack(cx.ivar(location, sym!("%line"))).ok_or_else(|| cx.type_error("uninitialized location"))
}

/// `path -> String`
fn path<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    cx.string(line_of(cx, this)?.path())
}

/// `lineno -> Integer`
fn lineno<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<i64> {
    Ok(line_of(cx, this)?.line().into())
}

/// `label -> String`
fn label<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    cx.string(line_of(cx, this)?.label(cx))
}

/// `base_label -> String`
fn base_label<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    cx.string(line_of(cx, this)?.base_label(cx))
}

/// `to_s -> String`
fn to_s<'s>(cx: &mut Cx<'s>, this: Value<'s>) -> Result<Str<'s>> {
    cx.string(line_of(cx, this)?.text(cx))
}

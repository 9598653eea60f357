//! What a method can ask about its own call, and about the calls that led to it.

use crate::exception::location::location_object;
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::KERNEL,
    &[
        method!("caller", caller).module_function(),
        method!("caller_locations", caller_locations).module_function(),
        method!("block_given?", is_block_given).module_function(),
        method!("__method__", current_method).module_function(),
        method!("__callee__", callee).module_function(),
    ],
);

/// The part of a backtrace that the arguments of `caller` select.
pub fn select_frames<'s>(
    cx: &mut Cx<'s>,
    mut all: Vec<TraceLine<'s>>,
    start: Option<Value<'s>>,
    length: Option<Value<'s>>,
) -> Result<Option<Vec<TraceLine<'s>>>> {
    let length = length.filter(|length| !length.is_nil());
    if let Some(range) = start.filter(|start| start.as_range().is_some() && length.is_none()) {
        let positions = cx.value((0..all.len()).collect::<Vec<_>>())?;
        let chosen = cx.call(positions, sym!("[]"), &[range])?.as_array();
        let place = |position: &Value<'_>| all.get(usize::try_from(position.as_int()?).ok()?).copied();
        return Ok(chosen.map(|chosen| chosen.items(cx).iter().filter_map(place).collect()));
    }
    let mut count = |value: Option<Value<'s>>, default, what: &str| {
        let number = value.map_or(Ok(default), |value| cx.to_i64(value))?;
        usize::try_from(number).map_err(|_| cx.argument_error(format!("negative {what} ({number})")))
    };
    let (start, length) = (count(start, 1, "level")?, count(length, i64::MAX, "size")?);
    if start > all.len() {
        return Ok(None);
    }
    all.drain(..start);
    all.truncate(length);
    Ok(Some(all))
}

/// Where the arguments plainly ask for a few frames, the rest of a deep stack is not read.
fn own_frames<'s>(
    cx: &mut Cx<'s>,
    start: Option<Value<'s>>,
    length: Option<Value<'s>>,
) -> Result<Option<Vec<TraceLine<'s>>>> {
    let count = |value: Value<'_>| usize::try_from(value.as_int()?).ok();
    let needed = start.and_then(|start| match start.as_range() {
        Some(range) => Some(count(range.start(cx))?.max(count(range.end(cx))? + 1)),
        None => Some(count(start)? + count(length?)?),
    });
    select_frames(cx, cx.backtrace(needed.unwrap_or(usize::MAX)), start, length)
}

/// `caller(start = 1, length = nil) or caller(range) -> Array or nil`
fn caller<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    start: Option<Value<'s>>,
    length: Option<Value<'s>>,
) -> Result<Option<Vec<Str<'s>>>> {
    own_frames(cx, start, length)?.map(|lines| lines.iter().map(|line| cx.string(line.text(cx))).collect()).transpose()
}

/// `caller_locations(start = 1, length = nil) or caller_locations(range) -> Array or nil`
fn caller_locations<'s>(
    cx: &mut Cx<'s>,
    _: Value<'s>,
    start: Option<Value<'s>>,
    length: Option<Value<'s>>,
) -> Result<Option<Vec<Value<'s>>>> {
    own_frames(cx, start, length)?
        .map(|places| places.iter().map(|&place| location_object(cx, place)).collect())
        .transpose()
}

/// `block_given? -> bool`, when it is sent. A plain call of it is an instruction.
fn is_block_given<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<bool> {
    Ok(cx.caller_block().is_some())
}

/// `__method__ -> Symbol or nil`
fn current_method<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Sym>> {
    Ok(cx.caller_method().map(MethodEntry::original_name))
}

/// `__callee__ -> Symbol or nil`
fn callee<'s>(cx: &mut Cx<'s>, _: Value<'s>) -> Result<Option<Sym>> {
    Ok(cx.caller_method().map(MethodEntry::name))
}

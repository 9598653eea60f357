//! Arrays of arrays: flattening and transposing them.

use super::{for_each, replace};
use crate::prelude::*;

pub static METHODS: Topic = Topic::new(
    class::ARRAY,
    &[method!("flatten", flatten), method!("flatten!", flatten_in_place), method!("transpose", transpose)],
);

/// Flattens `array` by `depth` levels, or wholly; also tells whether it met an inner array.
fn flattened<'s>(cx: &mut Cx<'s>, array: Array<'s>, depth: Option<Value<'s>>) -> Result<(Array<'s>, bool)> {
    let depth = match depth.filter(|depth| !depth.is_nil()) {
        Some(depth) => usize::try_from(cx.to_i64(depth)?).ok(),
        None => None,
    };
    let flat = cx.array_with_capacity(array.len(cx))?;
    // The arrays around the current one, each with the index at which to go on.
    let (path, mut indices) = (cx.array(&[])?, Buffer::new());
    let (current, mut index, mut was_nested) = (cx.slot(array), 0, false);
    loop {
        let is_done = cx.scope(|cx| {
            let array = cx.to_ary(current.get(cx))?;
            let may_descend = depth.is_none_or(|depth| indices.len() < depth);
            let Some(inner) = copy_to_next_array(cx, array, &mut index, flat, may_descend)? else {
                let Some((outer, next)) = path.pop(cx)?.zip(indices.pop()) else { return Ok(true) };
                current.set(cx, outer);
                index = next;
                return Ok(false);
            };
            path.push(cx, array)?;
            indices.push(cx, std::mem::take(&mut index))?;
            // Looking only at depths that are powers of two finds every cycle and keeps deep nesting linear.
            if depth.is_none() && indices.len().is_power_of_two() && path.items(cx).contains(&inner.value()) {
                return Err(cx.argument_error("tried to flatten recursive array"));
            }
            current.set(cx, inner);
            was_nested = true;
            cx.poll().map(|()| false)
        })?;
        if is_done {
            return Ok((flat, was_nested));
        }
    }
}

/// Adds the elements of `array` from `index` on to `flat`, as far as the next inner array, which it returns.
fn copy_to_next_array<'s>(
    cx: &mut Cx<'s>,
    array: Array<'_>,
    index: &mut usize,
    flat: Array<'_>,
    may_descend: bool,
) -> Result<Option<Array<'s>>> {
    while let Some(item) = array.get(cx, *index) {
        *index += 1;
        if may_descend
            && !item.is_immediate()
            && let Some(inner) = cx.try_to_ary(item)?
        {
            return Ok(Some(inner));
        }
        cx.work(8)?;
        flat.push(cx, item)?;
    }
    Ok(None)
}

/// `flatten(depth = nil) -> Array`
fn flatten<'s>(cx: &mut Cx<'s>, this: Array<'s>, depth: Option<Value<'s>>) -> Result<Array<'s>> {
    Ok(flattened(cx, this, depth)?.0)
}

/// `flatten!(depth = nil) -> self or nil`
fn flatten_in_place<'s>(cx: &mut Cx<'s>, this: Array<'s>, depth: Option<Value<'s>>) -> Result<Option<Array<'s>>> {
    cx.check_frozen(this)?;
    let (flat, was_nested) = flattened(cx, this, depth)?;
    was_nested.then(|| replace(cx, this, flat.value())).transpose()
}

/// `transpose -> Array`
fn transpose<'s>(cx: &mut Cx<'s>, this: Array<'s>) -> Result<Array<'s>> {
    let (columns, height) = (cx.array(&[])?, this.len(cx));
    for_each(cx, this, |cx, index, row| {
        let row = cx.to_ary(row)?;
        let width = row.len(cx);
        if index == 0 {
            for _ in 0..width {
                let column = cx.array_with_capacity(height)?;
                columns.push(cx, column)?;
                cx.poll()?;
            }
        } else if width != columns.len(cx) {
            return Err(cx.index_error(format!("element size differs ({width} should be {})", columns.len(cx))));
        }
        for_each(cx, row, |cx, place, cell| match columns.get(cx, place).and_then(Value::as_array) {
            Some(column) => column.push(cx, cell),
            None => Ok(()),
        })
    })?;
    Ok(columns)
}

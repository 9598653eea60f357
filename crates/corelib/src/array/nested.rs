//! Arrays of arrays: flattening and transposing them.

use super::{for_each, replace, with_room};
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
    let (mut path, mut was_nested) = (vec![(array, 0)], false);
    while let Some((current, index)) = path.last_mut() {
        let Some(item) = current.get(cx, *index) else {
            path.pop();
            continue;
        };
        *index += 1;
        let may_descend = !item.is_immediate() && depth.is_none_or(|depth| path.len() <= depth);
        let Some(inner) = (if may_descend { cx.try_to_ary(item)? } else { None }) else {
            flat.push(cx, item)?;
            continue;
        };
        // Looking only at depths that are powers of two finds every cycle and keeps deep nesting linear.
        let revisits = || path.iter().any(|(outer, _)| outer.value() == inner.value());
        if depth.is_none() && path.len().is_power_of_two() && revisits() {
            return Err(cx.argument_error("tried to flatten recursive array"));
        }
        path.push((inner, 0));
        was_nested = true;
        cx.poll()?;
    }
    Ok((flat, was_nested))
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
                let column = with_room(cx, height)?;
                columns.push(cx, column)?;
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

//! The walk that `dig` takes through nested containers.

use crate::prelude::*;

/// Digs on into `value` with the `keys` that are left.
pub fn dig_into<'s>(cx: &mut Cx<'s>, value: Value<'s>, keys: &[Value<'s>]) -> Result<Value<'s>> {
    if keys.is_empty() || value.is_nil() {
        return Ok(value);
    }
    cx.check_stack()?;
    match cx.try_call(value, sym!("dig"), keys)? {
        Some(found) => Ok(found),
        None => Err(cx.type_error(format!("{} does not have #dig method", cx.class_name(value)))),
    }
}

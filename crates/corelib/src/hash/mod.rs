//! Hash.

pub mod access;
mod compare;
mod create;
mod sets;
mod values;
mod walk;

use std::ops::ControlFlow;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &access::METHODS,
    &compare::METHODS,
    &create::METHODS,
    &create::FUNCTIONS,
    &sets::METHODS,
    &values::METHODS,
    &walk::METHODS,
];

/// Whether every entry passes `test`; the first that fails ends the walk.
fn all(
    cx: &mut Cx<'_>,
    hash: Hash<'_>,
    mut test: impl for<'t> FnMut(&mut Cx<'t>, Value<'t>, Value<'t>) -> Result<bool>,
) -> Result<bool> {
    let flow = hash.for_each(cx, |cx, key, value| {
        Ok(if test(cx, key, value)? { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
    })?;
    Ok(flow.is_continue())
}

/// Visits every entry, each in its own scope.
fn for_each(
    cx: &mut Cx<'_>,
    hash: Hash<'_>,
    mut visit: impl for<'t> FnMut(&mut Cx<'t>, Value<'t>, Value<'t>) -> Result<()>,
) -> Result<()> {
    all(cx, hash, |cx, key, value| visit(cx, key, value).map(|()| true)).map(drop)
}

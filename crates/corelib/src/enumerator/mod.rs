//! Enumerator and its kinds, which are written in Ruby.

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[&METHODS];

static METHODS: Topic = Topic::new(class::ENUMERATOR, &[method!("__stop_iteration", stop_iteration)]);

/// `__stop_iteration(result)`: raises the StopIteration that carries what the method returned.
fn stop_iteration<'s>(cx: &mut Cx<'s>, _: Value<'s>, result: Value<'s>) -> Result<()> {
    Err(cx.error_with(class::STOP_ITERATION, "iteration reached an end", &[(sym!("%result"), result)]))
}

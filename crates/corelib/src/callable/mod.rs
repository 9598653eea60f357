//! Code as objects: Proc, Method, UnboundMethod and Binding.

pub mod binding;
pub mod method;
mod proc;

use crate::prelude::*;

pub static TOPICS: &[&Topic] = &[
    &binding::METHODS,
    &method::KERNEL,
    &method::MODULE,
    &method::BOUND,
    &method::BOUND_REFLECTION,
    &method::UNBOUND,
    &method::UNBOUND_REFLECTION,
    &proc::METHODS,
];

/// What `parameters` returns.
pub fn parameter_list(parameters: Vec<Parameter>) -> Vec<Vec<Sym>> {
    parameters.into_iter().map(|Parameter { kind, name }| [kind].into_iter().chain(name).collect()).collect()
}

/// What `source_location` returns.
pub fn location_pair<'s>(cx: &Cx<'s>, place: Option<(String, i32)>) -> Result<Option<Array<'s>>> {
    place.map(|(file, line)| cx.array(&[cx.string(file)?.value(), line.into()])).transpose()
}

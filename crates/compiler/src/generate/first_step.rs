//! Where a statement is said to be, for coverage and tracing: at the part of it that runs first.

use ruby_prism::{ArgumentsNode, HashNode, Location, Node};

use super::condition::constant_truth;

/// Prism's flag for a literal that is made whole, and not from its parts.
const STATIC_LITERAL: u16 = 2;

/// That part's place, or `None` if it is a statement that has a line of its own.
pub(super) fn first_step<'a>(statement: &Node<'a>) -> Option<Location<'a>> {
    let mut inner = None;
    loop {
        let node = inner.as_ref().unwrap_or(statement);
        if is_only_a_frame(node) {
            return None;
        }
        match first_part(node) {
            Some(part) => inner = Some(part),
            None => return Some(node.location()),
        }
    }
}

/// Whether the node does nothing ahead of the statements that it holds.
fn is_only_a_frame(node: &Node<'_>) -> bool {
    dispatch!(node, {
        as_begin_node(node) => node.statements().is_some(),
        as_if_node(node) => constant_truth(&node.predicate()).is_some(),
        as_unless_node(node) => constant_truth(&node.predicate()).is_some(),
        _ => false,
    })
}

fn first_part<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    let first_of = |arguments: Option<ArgumentsNode<'a>>| arguments?.arguments().first();
    dispatch!(node, {
        as_call_node(call) => call.receiver(),
        as_local_variable_write_node(write) => Some(write.value()),
        as_instance_variable_write_node(write) => Some(write.value()),
        as_class_variable_write_node(write) => Some(write.value()),
        as_global_variable_write_node(write) => Some(write.value()),
        as_constant_write_node(write) => Some(write.value()),
        as_multi_write_node(write) => Some(write.value()),
        as_if_node(node) => Some(node.predicate()),
        as_unless_node(node) => Some(node.predicate()),
        as_case_node(node) => node.predicate().or_else(|| node.conditions().first()?.as_when_node()?.conditions().first()),
        as_and_node(node) => Some(node.left()),
        as_or_node(node) => Some(node.left()),
        as_rescue_modifier_node(node) => Some(node.expression()),
        as_return_node(node) => first_of(node.arguments()),
        as_next_node(node) => first_of(node.arguments()),
        as_break_node(node) => first_of(node.arguments()),
        as_parentheses_node(group) => group.body(),
        as_statements_node(statements) => statements.body().first(),
        as_array_node(array) => array.elements().first().filter(|_| array.flags() & STATIC_LITERAL == 0),
        as_hash_node(hash) => hash.elements().first().filter(|_| !starts_whole(&hash)),
        _ => None,
    })
}

/// Whether Ruby makes the hash, or its first few pairs, in one step.
fn starts_whole(hash: &HashNode<'_>) -> bool {
    let is_static = |pair: Node<'_>| pair.as_assoc_node().is_some_and(|pair| pair.flags() & STATIC_LITERAL != 0);
    hash.elements().iter().take(2).all(is_static)
}

//! Refuses a pattern whose calls would never end.

use crate::Result;
use crate::budget::Budget;
use crate::tree::{Node, NodeId, Tree};

const NANOSECONDS_PER_NODE: usize = 10;

pub fn check(tree: &Tree, budget: &mut Budget<'_>) -> Result<()> {
    if !tree.has_calls {
        return Ok(());
    }
    let may_be_empty = settle(tree, budget, |node, known| match node {
        Node::Text(_) | Node::Folded(..) | Node::Class(_) | Node::Ligature(..) | Node::Grapheme => false,
        Node::Look { .. } | Node::Absent(_) => true,
        _ => on_some_path(node, known),
    })?;
    let can_end = settle(tree, budget, on_some_path)?;
    // Whether every call that comes before the first character leads to a character in the end.
    let advances = settle(tree, budget, |node, known| match node {
        Node::Sequence(items) => {
            let first_solid = items.iter().position(|&item| !may_be_empty[item]);
            items[..first_solid.map_or(items.len(), |index| index + 1)].iter().all(|&item| known[item])
        }
        _ => node.children().iter().all(|&child| known[child]),
    })?;
    let is_sound = |&group: &NodeId| can_end[group] && advances[group];
    if tree.groups.iter().all(is_sound) { Ok(()) } else { Err("never ending recursion".into()) }
}

/// Whether there is a way through `node` that meets only nodes that are `known`.
fn on_some_path(node: &Node, known: &[bool]) -> bool {
    match node {
        Node::Repeat(repeat) if repeat.min == 0 => true,
        Node::Choice(_) | Node::Condition { .. } => node.children().iter().any(|&child| known[child]),
        _ => node.children().iter().all(|&child| known[child]),
    }
}

/// Finds the nodes of which something can be proved from the leaves up. What holds of a group holds of its calls.
fn settle(tree: &Tree, budget: &mut Budget<'_>, holds: impl Fn(&Node, &[bool]) -> bool) -> Result<Vec<bool>> {
    let mut known = vec![false; tree.nodes.len()];
    loop {
        budget.work(known.len() * NANOSECONDS_PER_NODE)?;
        let mut has_grown = false;
        for (id, node) in tree.nodes.iter().enumerate() {
            let is_known = if let Node::Call(group) = node { known[tree.groups[*group]] } else { holds(node, &known) };
            has_grown |= is_known != known[id];
            known[id] = is_known;
        }
        if !has_grown {
            return Ok(known);
        }
    }
}

//! Gives out stack slots. Two values share one if their lives, taken without holes, do not overlap.

use crate::Refusal;
use crate::graph::Value;
use crate::liveness::{Liveness, Moment};
use crate::plan::Plan;

/// A frame stays within a page, so that it cannot step over the guard page of a stack.
pub(super) const MOST_SLOTS: usize = 464;

const NO_SLOT: u32 = u32::MAX;

/// The slot of each value that `has_slot`, and how many slots that takes.
pub(super) fn assign(plan: &Plan, liveness: &Liveness, has_slot: &[bool]) -> Result<(Vec<u32>, u32), Refusal> {
    if !has_slot.contains(&true) {
        return Ok((Vec::new(), 0));
    }
    let Lives { births, ends } = lives(plan, liveness, has_slot);
    // A parameter and its arguments try for one slot, which saves the move.
    let mut family: Vec<Value> = (0..has_slot.len() as u32).map(Value).collect();
    for &block in plan.flow.order.iter().rev() {
        for (parameter, argument) in plan.passed(block) {
            let root = family[parameter.index()];
            family[argument.index()] = root;
        }
    }
    let mut family_slots = vec![NO_SLOT; has_slot.len()];
    let mut slots = vec![NO_SLOT; has_slot.len()];
    let mut taken_until: Vec<u32> = Vec::new();
    for (value, birth) in births {
        let wish = &mut family_slots[family[value.index()].index()];
        let slot = match taken_until.get(*wish as usize) {
            Some(&until) if until < birth => *wish as usize,
            _ => taken_until.iter().position(|&until| until < birth).unwrap_or(taken_until.len()),
        };
        if slot == MOST_SLOTS {
            return Err(Refusal::TooLarge);
        }
        taken_until.resize(taken_until.len().max(slot + 1), 0);
        taken_until[slot] = ends[value.index()];
        (slots[value.index()], *wish) = (slot as u32, slot as u32);
    }
    Ok((slots, taken_until.len() as u32))
}

/// Times count moments in the nested order, where a cold block stands among those that it belongs with.
struct Lives {
    /// In order of time.
    births: Vec<(Value, u32)>,
    ends: Vec<u32>,
}

fn lives(plan: &Plan, liveness: &Liveness, has_slot: &[bool]) -> Lives {
    let mut ends = vec![0; has_slot.len()];
    plan.usage.pinned_in_states.iter().for_each(|value| ends[value.index()] = u32::MAX);
    let from_the_start = plan.usage.pinned_in_states.iter().chain(&plan.graph.arguments);
    let mut births: Vec<_> = from_the_start.filter(|value| has_slot[value.index()]).map(|&value| (value, 0)).collect();
    let mut base = 0;
    for &block in &plan.flow.nested {
        let span = plan.span(block);
        let time = |moment: Moment| base + moment.0 - Moment::reading(span.start).0;
        let defined = plan.parameters(block).map(|parameter| (span.start, parameter)).chain(plan.ops(block));
        let stored = defined.filter(|(_, value)| has_slot[value.index()]);
        births.extend(stored.map(|(position, value)| (value, time(Moment::exiting(position)))));
        liveness.deaths(block).iter().for_each(|&(value, moment)| ends[value.index()] = time(moment));
        let end = time(Moment::exiting(span.end));
        liveness.leaving(block).for_each(|value| ends[value.index()] = end);
        base = end + 1;
    }
    Lives { births, ends }
}

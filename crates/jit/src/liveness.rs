//! Liveness: which values enter and leave each block, and where in a block a value is needed for the last time.
//!
//! Only values that are used outside their own block get a bit in the sets. Constants and pinned registers are not
//! followed at all.

use std::ops::Range;

use crate::graph::{Block, End, Exit, Value};
use crate::plan::{Plan, Position};

const LOCAL: u32 = u32::MAX;

/// Half of a position: an operation first reads its inputs, and then may exit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment(pub u32);

impl Moment {
    pub const NEVER: Moment = Moment(u32::MAX);

    pub fn reading(position: Position) -> Moment {
        Moment(2 * position)
    }

    pub fn exiting(position: Position) -> Moment {
        Moment(2 * position + 1)
    }
}

pub(crate) struct Liveness {
    bit_of: Vec<u32>,
    value_of: Vec<Value>,
    /// The words in one set.
    words: usize,
    entering: Vec<u64>,
    leaving: Vec<u64>,
    deaths: Vec<(Value, Moment)>,
    death_ranges: Vec<Range<usize>>,
}

/// Walks blocks backwards, and notes each value where it first meets it.
struct LastUses<'p> {
    plan: &'p Plan<'p>,
    /// Counts the blocks from one.
    visit: u32,
    /// The latest visit that met each value. What is not followed counts as met in all of them.
    value_seen_in: Vec<u32>,
    state_seen_in: Vec<u32>,
    found: Vec<(Value, Moment)>,
}

impl LastUses<'_> {
    fn walk(&mut self, block: Block) {
        let (plan, end) = (self.plan, self.plan.span(block).end);
        self.visit += 1;
        if let End::Exit(exit) = plan.end(block) {
            self.note_state(exit, end);
        }
        plan.passed(block).for_each(|(_, argument)| self.note(argument, Moment::reading(end)));
        self.note_inputs(end);
        for (position, value) in plan.ops(block).rev() {
            if let Some(exit) = plan.graph.ops[value.index()].exit() {
                self.note_state(exit, position);
            }
            self.note_inputs(position);
        }
    }

    fn note_inputs(&mut self, position: Position) {
        self.plan.inputs(position).iter().for_each(|&(input, _)| self.note(input, Moment::reading(position)));
    }

    fn note(&mut self, value: Value, moment: Moment) {
        let seen_in = &mut self.value_seen_in[value.index()];
        if *seen_in < self.visit {
            *seen_in = self.visit;
            self.found.push((value, moment));
        }
    }

    fn note_state(&mut self, exit: Exit, position: Position) {
        let graph = self.plan.graph;
        let mut next = Some(exit.state);
        while let Some(state) = next
            && std::mem::replace(&mut self.state_seen_in[state.index()], self.visit) != self.visit
        {
            let list = graph.states[state.index()];
            list.values.iter().for_each(|&value| self.note(value, Moment::exiting(position)));
            next = list.parent;
        }
    }
}

impl Liveness {
    pub fn new(plan: &Plan) -> Liveness {
        let graph = plan.graph;
        let mut uses = LastUses {
            plan,
            visit: 0,
            value_seen_in: graph.facts.iter().map(|facts| if facts.is_fixed { u32::MAX } else { 0 }).collect(),
            state_seen_in: vec![0; graph.states.len()],
            found: Vec::with_capacity(4 * graph.len()),
        };
        let mut death_ranges = vec![0..0; graph.bodies.len()];
        let (mut bit_of, mut value_of) = (vec![LOCAL; graph.len()], Vec::new());
        for &block in &plan.flow.order {
            let start = uses.found.len();
            uses.walk(block);
            uses.found[start..].reverse();
            death_ranges[block.index()] = start..uses.found.len();
            for &(value, _) in &uses.found[start..] {
                if bit_of[value.index()] == LOCAL && graph.block_of(value) != block {
                    bit_of[value.index()] = value_of.len() as u32;
                    value_of.push(value);
                }
            }
        }
        let words = value_of.len().div_ceil(64);
        let (entering, leaving) = (vec![0; words * graph.bodies.len()], vec![0; words * graph.bodies.len()]);

        let mut liveness = Liveness { bit_of, value_of, words, entering, leaving, deaths: uses.found, death_ranges };
        liveness.propagate(plan);
        liveness.keep_only_deaths(plan);
        liveness
    }

    /// Whether `value` comes from elsewhere and is live at the start of `block`.
    pub fn enters(&self, block: Block, value: Value) -> bool {
        self.holds(&self.entering, block, value)
    }

    pub fn entering(&self, block: Block) -> impl Iterator<Item = Value> {
        self.members(&self.entering[self.set(block)])
    }

    pub fn leaving(&self, block: Block) -> impl Iterator<Item = Value> {
        self.members(&self.leaving[self.set(block)])
    }

    /// The values that `block` uses and that do not leave it, each with its last use, earliest first.
    pub fn deaths(&self, block: Block) -> &[(Value, Moment)] {
        &self.deaths[self.death_ranges[block.index()].clone()]
    }

    fn set(&self, block: Block) -> Range<usize> {
        block.index() * self.words..(block.index() + 1) * self.words
    }

    fn holds(&self, sets: &[u64], block: Block, value: Value) -> bool {
        let bit = self.bit_of[value.index()];
        bit != LOCAL && sets[block.index() * self.words + bit as usize / 64] >> (bit % 64) & 1 == 1
    }

    fn members(&self, set: &[u64]) -> impl Iterator<Item = Value> {
        let (mut next_word, mut rest) = (0, 0_u64);
        std::iter::from_fn(move || {
            while rest == 0 {
                rest = *set.get(next_word)?;
                next_word += 1;
            }
            let bit = rest.trailing_zeros() as usize;
            rest &= rest - 1;
            Some(self.value_of[(next_word - 1) * 64 + bit])
        })
    }

    fn propagate(&mut self, plan: &Plan) {
        let mut defined = vec![0_u64; self.entering.len()];
        for (bit, &value) in self.value_of.iter().enumerate() {
            defined[plan.graph.block_of(value).index() * self.words + bit / 64] |= 1 << (bit % 64);
        }
        for &block in &plan.flow.order {
            for &(value, _) in &self.deaths[self.death_ranges[block.index()].clone()] {
                if plan.graph.block_of(value) != block {
                    let bit = self.bit_of[value.index()] as usize;
                    self.entering[block.index() * self.words + bit / 64] |= 1 << (bit % 64);
                }
            }
        }
        let mut is_stale = vec![true; plan.graph.bodies.len()];
        while plan.flow.nested.iter().any(|block| is_stale[block.index()]) {
            for &block in plan.flow.nested.iter().rev() {
                if std::mem::take(&mut is_stale[block.index()]) && self.update(plan, block, &defined) {
                    plan.flow[block].predecessors.iter().for_each(|from| is_stale[from.index()] = true);
                }
            }
        }
    }

    /// Takes in what the successors of `block` need, and tells whether more enters it now.
    fn update(&mut self, plan: &Plan, block: Block, defined: &[u64]) -> bool {
        let own = self.set(block);
        for &successor in &plan.flow[block].successors {
            let needed = &self.entering[self.set(successor)];
            self.leaving[own.clone()].iter_mut().zip(needed).for_each(|(word, needed)| *word |= needed);
        }
        let mut added = 0;
        for word in own {
            let passing = self.leaving[word] & !defined[word];
            added |= passing & !self.entering[word];
            self.entering[word] |= passing;
        }
        added != 0
    }

    fn keep_only_deaths(&mut self, plan: &Plan) {
        let mut kept = 0;
        for &block in &plan.flow.order {
            let start = kept;
            for index in self.death_ranges[block.index()].clone() {
                if !self.holds(&self.leaving, block, self.deaths[index].0) {
                    self.deaths[kept] = self.deaths[index];
                    kept += 1;
                }
            }
            self.death_ranges[block.index()] = start..kept;
        }
    }
}

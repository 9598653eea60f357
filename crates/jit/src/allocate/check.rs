//! A checker for allocations, which builds with debug assertions run on every function.
//!
//! It follows the moves along all paths, with the names of values in place of their bits, and so proves that each
//! input, state and tagged value is where the allocation says. It uses nothing that the allocator worked out about
//! liveness or loops.

use smallvec::SmallVec;

use super::{Allocation, Location, Move, Place, part};
use crate::graph::{Block, End, Op, Value};
use crate::operands::Role;
use crate::plan::{Plan, Position};
use crate::x64::registers::{ARGUMENTS, FLOAT_SCRATCH, REGISTER_COUNT, Register, SCRATCH, clobbers, pinned};

/// For each register and then each slot, the values that it is known to equal.
type Contents = Vec<SmallVec<[Value; 4]>>;

struct Checker<'p> {
    plan: &'p Plan<'p>,
    allocation: &'p Allocation,
    contents: Contents,
}

/// Panics if `allocation` is wrong.
pub(super) fn check(plan: &Plan, allocation: &Allocation) {
    let mut checker = Checker { plan, allocation, contents: Vec::new() };
    let mut starts: Vec<Option<Contents>> = vec![None; plan.graph.bodies.len()];
    let mut is_stale = vec![false; starts.len()];
    (starts[0], is_stale[0]) = (Some(checker.on_entry()), true);
    // What is known only shrinks from round to round, so a fault that shows early is a fault.
    while is_stale.contains(&true) {
        for &block in &plan.flow.nested {
            if !std::mem::take(&mut is_stale[block.index()]) {
                continue;
            }
            checker.contents.clone_from(starts[block.index()].as_ref().expect("a stale block has been reached"));
            checker.block(block);
            for successor in &plan.flow[block].successors {
                is_stale[successor.index()] |= meet(&mut starts[successor.index()], &checker.contents);
            }
        }
    }
}

/// Keeps in `known` what also holds for `arriving`, and tells whether that changed it.
fn meet(known: &mut Option<Contents>, arriving: &Contents) -> bool {
    let Some(known) = known else {
        *known = Some(arriving.clone());
        return true;
    };
    let mut has_changed = false;
    for (names, others) in known.iter_mut().zip(arriving) {
        let before = names.len();
        names.retain(|name| others.contains(name));
        has_changed |= names.len() != before;
    }
    has_changed
}

fn cell(location: Location) -> Option<usize> {
    match location {
        Location::Register(register) => Some(register.index()),
        Location::Slot(slot) => Some(REGISTER_COUNT + slot as usize),
        Location::Constant(_) => None,
    }
}

impl Checker<'_> {
    fn on_entry(&self) -> Contents {
        let mut contents = vec![SmallVec::new(); REGISTER_COUNT + self.allocation.slot_count as usize];
        for (index, op) in self.plan.graph.ops.iter().enumerate() {
            let argument = if let Op::Argument(position) = op { Some(ARGUMENTS[usize::from(*position)]) } else { None };
            if let Some(register) = pinned(op).or(argument) {
                contents[register.index()].push(Value(index as u32));
            }
        }
        contents
    }

    fn block(&mut self, block: Block) {
        let (plan, span) = (self.plan, self.plan.span(block));
        self.make_moves(span.start);
        for (position, value) in plan.ops(block) {
            self.read_inputs(position);
            let (op, step) = (plan.graph.op(value), &self.allocation.steps[position as usize]);
            for register in clobbers(plan.graph, &op).iter().chain([SCRATCH, FLOAT_SCRATCH]) {
                self.contents[register.index()].clear();
            }
            self.check_place(position, op.exit().is_some());
            self.forget(&[value]);
            if let Some(register) = step.result {
                self.contents[register.index()] = SmallVec::from_slice(&[value]);
            }
        }
        self.read_inputs(span.end);
        self.check_place(span.end, matches!(plan.end(block), End::Exit(_)));
        self.rename(block);
    }

    fn make_moves(&mut self, position: Position) {
        for &Move { to, from } in self.allocation.moves_before(position) {
            let names = match from {
                Location::Constant(value) => SmallVec::from_slice(&[value]),
                _ => self.contents[cell(from).expect("it is no constant")].clone(),
            };
            self.contents[cell(to).expect("nothing is moved to a constant")] = names;
        }
    }

    fn read_inputs(&mut self, position: Position) {
        self.make_moves(position);
        let locations = &self.allocation.inputs[self.plan.input_range(position)];
        for (&(value, role), &location) in self.plan.inputs(position).iter().zip(locations) {
            assert!(matches!(location, Location::Register(_)) || matches!(role, Role::Operand | Role::Passive));
            self.expect(value, location, position);
        }
    }

    fn check_place(&self, position: Position, has_exit: bool) {
        let index = self.allocation.steps[position as usize].place;
        assert_eq!(index.is_some(), has_exit);
        let Some(Place { exit, dirty, tagged }) = index.map(|index| &self.allocation.places[index as usize]) else {
            return;
        };
        let (graph, dirty): (_, &[(Value, Register)]) = (self.plan.graph, part(&self.allocation.dirty, dirty));

        let values = graph.state_chain(exit.state).flatten().chain(part(&self.allocation.tagged, tagged));
        for &value in values.filter(|&&value| graph.constant(value).is_none()) {
            let location = match dirty.iter().find(|held| held.0 == value) {
                Some(&(_, register)) => Location::Register(register),
                None => Location::Slot(self.allocation.slots[value.index()]),
            };
            self.expect(value, location, position);
        }
    }

    fn expect(&self, value: Value, location: Location, position: Position) {
        let is_there = match cell(location) {
            Some(cell) => self.contents.get(cell).is_some_and(|names| names.contains(&value)),
            None => location == Location::Constant(value),
        };
        assert!(is_there, "{value:?} is not in {location:?} at position {position} of\n{}", self.plan.graph);
    }

    /// Forgets what values held in an earlier round of a loop.
    fn forget(&mut self, values: &[Value]) {
        self.contents.iter_mut().for_each(|names| names.retain(|name| !values.contains(name)));
    }

    /// Whatever equals an argument of the jump that ends `block` now equals its parameter.
    fn rename(&mut self, block: Block) {
        let passed: Vec<(Value, Value)> = self.plan.passed(block).collect();
        for names in self.contents.iter_mut().filter(|names| !names.is_empty()) {
            let gained: SmallVec<[Value; 4]> =
                passed.iter().filter(|pair| names.contains(&pair.1)).map(|pair| pair.0).collect();
            names.retain(|name| passed.iter().all(|pair| pair.0 != *name));
            names.extend(gained);
        }
    }
}

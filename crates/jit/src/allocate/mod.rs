//! Register allocation: one forward pass over the blocks, the hot ones first.
//!
//! Invariant: a live value is in one register, in its own stack slot, or in both. One that is only in a register is
//! *dirty*, and is stored when it loses that register, so a path that needs no store has none. A store that would
//! land in a loop, of a value from outside it, is made on the way into the loop instead.
//!
//! The first edges to reach a block decide where it has its values, and the others get moves. That is how the cold
//! blocks come to pay for what they disturb.

#[cfg(debug_assertions)]
mod check;
mod choices;
mod edges;
mod forecast;
mod moves;
mod slots;
#[cfg(test)]
mod tests;
mod walk;

use std::ops::Range;

pub(crate) use moves::{Move, sequence};

use crate::Refusal;
use crate::graph::{Exit, Value};
use crate::liveness::Liveness;
use crate::plan::{Plan, Position};
use crate::x64::registers::{REGISTER_COUNT, Register, RegisterSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    Register(Register),
    /// A word of the native frame. Until slots are given out, this is the number of the value whose slot it is.
    Slot(u32),
    Constant(Value),
}

/// What the registers hold at some point.
#[derive(Clone, Copy)]
struct Registers {
    values: [Value; REGISTER_COUNT],
    occupied: RegisterSet,
    dirty: RegisterSet,
}

/// Where the values are at an exit.
pub(crate) struct Place {
    pub exit: Exit,
    /// A range of [`Allocation::dirty`]. All other values are in their slots.
    pub dirty: Range<u32>,
    /// At a site, a range of [`Allocation::tagged`].
    pub tagged: Range<u32>,
}

/// What was decided for one position of the plan.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// The range of [`Allocation::moves`] to make first, in order.
    pub moves: Range<u32>,
    pub result: Option<Register>,
    /// An index of [`Allocation::places`].
    pub place: Option<u32>,
    pub has_live_floats: bool,
}

#[derive(Default)]
pub(crate) struct Allocation {
    pub steps: Vec<Step>,
    /// Where each input of the plan is read from.
    pub inputs: Vec<Location>,
    pub moves: Vec<Move>,
    pub places: Vec<Place>,
    pub dirty: Vec<(Value, Register)>,
    pub tagged: Vec<Value>,
    /// The slot of each value that has one.
    pub slots: Vec<u32>,
    pub slot_count: u32,
}

pub(crate) fn allocate(plan: &Plan) -> Result<Allocation, Refusal> {
    let liveness = Liveness::new(plan);
    let mut allocator = walk::Allocator::new(plan, &liveness);
    for &block in &plan.flow.order {
        allocator.walk(block);
    }
    let allocation = allocator.finish()?;
    #[cfg(debug_assertions)]
    check::check(plan, &allocation);
    Ok(allocation)
}

/// The part of `items` that a range of the allocation names.
pub(crate) fn part<'i, T>(items: &'i [T], range: &Range<u32>) -> &'i [T] {
    &items[range.start as usize..range.end as usize]
}

impl Allocation {
    pub fn moves_before(&self, position: Position) -> &[Move] {
        part(&self.moves, &self.steps[position as usize].moves)
    }
}

impl Registers {
    const EMPTY: Registers =
        Registers { values: [Value(0); REGISTER_COUNT], occupied: RegisterSet::NONE, dirty: RegisterSet::NONE };

    fn iter(&self) -> impl Iterator<Item = (Register, Value)> {
        self.occupied.iter().map(|register| (register, self.values[register.index()]))
    }

    fn find(&self, value: Value) -> Option<Register> {
        self.occupied.iter().find(|register| self.values[register.index()] == value)
    }

    fn find_dirty(&self, value: Value) -> Option<Register> {
        self.dirty.iter().find(|register| self.values[register.index()] == value)
    }

    fn put(&mut self, register: Register, value: Value, is_dirty: bool) {
        self.values[register.index()] = value;
        self.occupied.add(register);
        if is_dirty {
            self.dirty.add(register);
        }
    }

    fn clear(&mut self, register: Register) {
        self.occupied.remove(register);
        self.dirty.remove(register);
    }
}

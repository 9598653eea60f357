//! What is inlined. A function is first compiled on a modest budget, and again on the full one if it runs for long.

use inlay_compiler::Effects;

use super::Builder;
use super::frames::Entering;
use super::state::{Held, Outer};
use crate::code::UNIT_REGISTERS;
use crate::jit::unit::MOST_FRAMES;
use crate::object::{Func, Gc};

/// A callee of this size costs no more in line than its call does.
const TINY: usize = 6;
/// The registers that are kept above the innermost frame, for its operators and splats.
const SPARE_REGISTERS: usize = 20;

/// Sizes count the instructions that have run, and those that can call for twice as much.
#[derive(PartialEq)]
pub(in crate::jit) struct Budget {
    /// How many instructions a unit may inline in all.
    pub allowance: isize,
    /// How large a method may be: outside any loop, in one, and with a literal block.
    method: usize,
    method_in_loop: usize,
    iterator: usize,
    block: usize,
    /// Whether short loops have their first round built apart.
    pub peels: bool,
}

impl Budget {
    /// For a function that is too large otherwise.
    pub const NONE: Budget = Budget { allowance: 0, method: 0, method_in_loop: 0, iterator: 0, block: 0, peels: false };
    pub const MODEST: Budget =
        Budget { allowance: 60, method: TINY, method_in_loop: 12, iterator: 40, block: 80, peels: false };
    pub const FULL: Budget =
        Budget { allowance: 600, method: 36, method_in_loop: 90, iterator: 120, block: 500, peels: true };
}

/// The size of a function that has been recorded.
fn size_of_code(func: Gc<Func>) -> Option<usize> {
    let (insns, profile) = (&func.code().insns, func.profile().filter(|profile| profile.note(0).runs > 0)?);
    if insns.len() > 2 * Budget::FULL.block || func.is_left_interpreted.get() {
        return None;
    }
    let reached = insns.iter().enumerate().filter(|&(at, _)| profile.note(at).runs > 0);
    Some(reached.map(|(_, insn)| if insn.has(Effects::CALLS) { 2 } else { 1 }).sum::<usize>() * 2 / 3)
}

impl Builder<'_> {
    /// Whether the unit's budget allows something. If only the full one would, that is noted.
    pub(super) fn affords(&mut self, allows: impl Fn(&Budget) -> bool) -> bool {
        let is_allowed = allows(self.request.budget);
        self.tables.has_held_back |= !is_allowed && *self.request.budget == Budget::MODEST && allows(&Budget::FULL);
        is_allowed
    }

    /// Whether to inline a callee whose registers would start before `window_end`.
    pub(super) fn should_inline(&mut self, entering: Entering, window_end: usize) -> bool {
        let func = entering.func;
        let top = window_end + 2 * usize::from(func.registers) + SPARE_REGISTERS;
        let has_room =
            self.frames.len() < MOST_FRAMES && top <= usize::from(self.request.func.registers) + UNIT_REGISTERS;
        let Some(size) = size_of_code(func).filter(|_| has_room) else { return false };
        let repeats = self.frames.iter().filter(|frame| frame.plan.func == func).count();
        let (is_in_loop, is_cold) = (self.frames.iter().any(|frame| !frame.loops.is_empty()), self.now.is_cold);
        let spent = self.request.budget.allowance - self.allowance;
        self.affords(|budget| {
            let left = budget.allowance - spent;
            let (most, left) = match (entering.outer, entering.block) {
                // Its iterator has been inlined for its sake.
                (Outer::Inlined(_) | Outer::Scope(_), _) => (budget.block, left + budget.block as isize),
                (_, Held::Block(_)) if func.is_builtin || repeats == 0 => (budget.iterator, left),
                _ if repeats > 1 => (0, 0),
                _ if is_cold => (budget.method.min(TINY), left),
                _ if is_in_loop => (budget.method_in_loop, left),
                _ => (budget.method, left),
            };
            size <= most && (size as isize <= left || (size <= TINY && left > -budget.allowance))
        })
    }
}

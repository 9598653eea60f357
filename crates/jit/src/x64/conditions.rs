//! Tests, and the choice between two values.

use super::assembler::{Arithmetic, Flag, Memory, Operand};
use super::emit::Emitter;
use super::registers::{FLOAT_SCRATCH, Register, SCRATCH};
use crate::graph::{Condition, Op, Test, Value, Width};

impl Emitter<'_> {
    /// Sets the flags, and gives the one that tells that `condition` holds.
    pub fn test(&mut self, condition: Condition) -> Flag {
        let (left, right) = (self.operand(condition.left), self.operand(condition.right));
        let width = self.narrow_width(condition.left).or(self.narrow_width(condition.right)).unwrap_or(Width::Full);
        let flag = match condition.test {
            Test::NoBits => self.test_bits(width, left, right),
            Test::FloatEqual | Test::FloatLess | Test::FloatLessOrEqual => {
                self.compare_floats(condition.test, left, right)
            }
            test => self.compare(test, width, left, right),
        };
        if condition.wanted { flag } else { flag.negated() }
    }

    pub fn select(&mut self, condition: Condition, to: Register, then: Operand, otherwise: Operand) {
        let holds = self.test(condition);
        if to.is_float() {
            let chosen = self.asm.code.label();
            self.asm.load(FLOAT_SCRATCH, then);
            self.asm.jump_if(holds, chosen);
            self.asm.load(FLOAT_SCRATCH, otherwise);
            self.asm.code.bind(chosen);
            return self.asm.load(to, FLOAT_SCRATCH.into());
        }
        let starts_with_then = then == to.into() || matches!(then, Operand::Constant(_)) && otherwise != to.into();
        let (first, flag, second) =
            if starts_with_then { (then, holds.negated(), otherwise) } else { (otherwise, holds, then) };
        let second =
            if let Operand::Constant(_) = second { self.asm.in_register(second, SCRATCH).into() } else { second };
        self.asm.load(to, first);
        self.asm.move_if(flag, to, second);
    }

    fn narrow_width(&self, value: Value) -> Option<Width> {
        match self.plan.graph.ops[value.index()] {
            Op::Load(width, _) if width != Width::Full && self.plan.is_folded(value) => Some(width),
            _ => None,
        }
    }

    /// A narrow operand is compared with a constant of its range.
    fn compare(&mut self, test: Test, width: Width, left: Operand, right: Operand) -> Flag {
        let is_swapped = matches!(left, Operand::Constant(_));
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        match (left, right) {
            (Operand::Register(register), Operand::Constant(0)) => self.asm.test(register, left),
            (_, Operand::Constant(bits)) if width != Width::Full => {
                self.asm.arithmetic(Arithmetic::Compare, width, left, Operand::Constant(bits as i32 as u64));
            }
            (Operand::Memory(_), _) if matches!(right, Operand::Register(_)) || right.immediate().is_some() => {
                self.asm.arithmetic(Arithmetic::Compare, width, left, right);
            }
            (Operand::Memory(_), _) => {
                self.asm.load(SCRATCH, right);
                self.asm.arithmetic(Arithmetic::Compare, width, left, SCRATCH.into());
            }
            _ => {
                let left = self.asm.in_register(left, SCRATCH);
                self.asm.arithmetic(Arithmetic::Compare, width, left.into(), right);
            }
        }
        let (straight, swapped) = match (test, width) {
            (Test::Equal, _) => (Flag::ZERO, Flag::ZERO),
            (Test::Less, Width::Full) => (Flag::LESS, Flag::GREATER),
            (Test::LessOrEqual, Width::Full) => (Flag::LESS_OR_EQUAL, Flag::GREATER_OR_EQUAL),
            (Test::LessOrEqual, _) => (Flag::BELOW_OR_EQUAL, Flag::ABOVE_OR_EQUAL),
            _ => (Flag::BELOW, Flag::ABOVE),
        };
        if is_swapped { swapped } else { straight }
    }

    fn test_bits(&mut self, width: Width, left: Operand, right: Operand) -> Flag {
        match (left, right) {
            (Operand::Constant(mask), other) | (other, Operand::Constant(mask)) => {
                self.test_mask(other, mask & width.mask())
            }
            (Operand::Register(register), other) | (other, Operand::Register(register)) => {
                self.asm.test(register, other)
            }
            _ => {
                self.asm.load(SCRATCH, left);
                self.asm.test(SCRATCH, right);
            }
        }
        Flag::ZERO
    }

    /// Reads no byte of memory beyond the word, half or short that holds the last bit of the mask.
    fn test_mask(&mut self, operand: Operand, mask: u64) {
        let lowest_byte = mask.trailing_zeros() % 64 / 8;
        match operand {
            Operand::Memory(memory)
                if mask >> (8 * lowest_byte) <= 0xff
                    && let Some(offset) = memory.offset.checked_add(lowest_byte as i32) =>
            {
                let byte = Operand::Memory(Memory { offset, ..memory });
                self.asm.test_immediate(Width::Byte, byte, (mask >> (8 * lowest_byte)) as i32);
            }
            Operand::Memory(_) if mask <= 0xffff => self.asm.test_immediate(Width::Short, operand, mask as i32),
            Operand::Register(_) if mask <= 0xff => self.asm.test_immediate(Width::Byte, operand, mask as i32),
            Operand::Register(_) | Operand::Memory(_) if mask <= 0xffff_ffff => {
                self.asm.test_immediate(Width::Half, operand, mask as i32);
            }
            Operand::Register(_) | Operand::Memory(_) if let Some(mask) = Operand::Constant(mask).immediate() => {
                self.asm.test_immediate(Width::Full, operand, mask);
            }
            _ => {
                let register = self.asm.in_register(operand, SCRATCH);
                self.asm.test(register, Operand::Constant(mask));
            }
        }
    }

    fn compare_floats(&mut self, test: Test, left: Operand, right: Operand) -> Flag {
        match (test, left, right) {
            (Test::FloatEqual, Operand::Constant(left), Operand::Constant(right)) => {
                self.asm.load(SCRATCH, Operand::Constant((f64::from_bits(left) == f64::from_bits(right)).into()));
                self.asm.test(SCRATCH, SCRATCH.into());
                Flag::ZERO.negated()
            }
            (Test::FloatEqual, ..) => {
                self.asm.test_floats_differ(left, right);
                Flag::ZERO.negated()
            }
            _ => {
                // Turned round, since only "above" fails for a NaN.
                let right = self.asm.in_register(right, FLOAT_SCRATCH);
                self.asm.compare_floats(right, left);
                if test == Test::FloatLess { Flag::ABOVE } else { Flag::ABOVE_OR_EQUAL }
            }
        }
    }
}

//! Arithmetic on words and floats.

use super::assembler::{Arithmetic, Flag, FloatArithmetic, FloatLogic, Memory, Operand, Shift, Single};
use super::emit::Emitter;
use super::exits::Undo;
use super::registers::{FLOAT_SCRATCH, RAX, RCX, RDX, Register, SCRATCH, STACK, divides_by_shifting};
use crate::graph::{Binary, Unary, Width};

const SIGN: u64 = 1 << 63;

/// Turns the operands round where that is allowed, and saves a move or makes an immediate.
fn arrange(binary: Binary, to: Register, left: Operand, right: Operand) -> (Operand, Operand) {
    let is_better_turned = match (left, right) {
        _ if left == to.into() => false,
        (Operand::Constant(_), _) => true,
        (_, Operand::Constant(_)) => false,
        _ => right.reads(to),
    };
    if binary.commutes() && is_better_turned { (right, left) } else { (left, right) }
}

/// The multiplier, less 2^64, and the shift with which to divide by `divisor`, which is no power of two. This is
/// the method of Granlund and Montgomery.
fn reciprocal(divisor: u64) -> (i64, u32) {
    let shift = divisor.ilog2();
    (((1_u128 << (64 + shift)) / u128::from(divisor) + 1) as i64, shift)
}

impl Emitter<'_> {
    pub fn binary(&mut self, binary: Binary, to: Register, left: Operand, right: Operand) {
        let (left, right) = arrange(binary, to, left, right);
        match binary {
            Binary::Div | Binary::Rem => self.divide(binary, to, left, right),
            Binary::ShiftLeft => self.shift(Shift::Left, to, left, right),
            Binary::ShiftRight => self.shift(Shift::Right, to, left, right),
            Binary::ShiftRightSigned => self.shift(Shift::RightSigned, to, left, right),
            Binary::RotateLeft => self.shift(Shift::Rotate, to, left, right),
            _ if self.try_shorter_form(binary, to, left, right) => {}
            _ => self.two_address(binary, to, left, right),
        }
    }

    pub fn checked(&mut self, binary: Binary, to: Register, left: Operand, right: Operand) {
        let (left, right) = arrange(binary, to, left, right);
        let is_needed = self.exit_reads(to);
        let undo = match binary {
            _ if !is_needed || left != to.into() || right.reads(to) => None,
            Binary::Add => Some(Undo { operation: Arithmetic::Sub, register: to, operand: right }),
            Binary::Sub => Some(Undo { operation: Arithmetic::Add, register: to, operand: right }),
            _ => None,
        };
        let work = if is_needed && undo.is_none() { SCRATCH } else { to };
        self.two_address(binary, work, left, right);
        let exit = self.exit_label_with(self.position, undo);
        self.asm.jump_if(Flag::OVERFLOW, exit);
        self.asm.load(to, work.into());
    }

    /// The plain instruction for `binary`, whose flags are left set.
    fn two_address(&mut self, binary: Binary, to: Register, left: Operand, right: Operand) {
        if let (Binary::Mul, Some(factor), Operand::Register(_) | Operand::Memory(_)) =
            (binary, right.immediate(), left)
        {
            return self.asm.multiply_immediate(to, left, factor);
        }
        let spare = if to.is_float() { FLOAT_SCRATCH } else { SCRATCH };
        let work = if right.reads(to) && left != to.into() { spare } else { to };
        self.asm.set(work, left);
        match binary {
            Binary::Add => self.asm.arithmetic(Arithmetic::Add, Width::Full, work.into(), right),
            Binary::Sub => self.asm.arithmetic(Arithmetic::Sub, Width::Full, work.into(), right),
            Binary::And => self.asm.arithmetic(Arithmetic::And, Width::Full, work.into(), right),
            Binary::Or => self.asm.arithmetic(Arithmetic::Or, Width::Full, work.into(), right),
            Binary::Xor => self.asm.arithmetic(Arithmetic::Xor, Width::Full, work.into(), right),
            Binary::Mul => self.asm.multiply(work, right),
            Binary::FloatAdd => self.asm.float_arithmetic(FloatArithmetic::Add, work, right),
            Binary::FloatSub => self.asm.float_arithmetic(FloatArithmetic::Sub, work, right),
            Binary::FloatMul => self.asm.float_arithmetic(FloatArithmetic::Mul, work, right),
            Binary::FloatDiv => self.asm.float_arithmetic(FloatArithmetic::Div, work, right),
            _ => unreachable!("shifts and divisions have code of their own"),
        }
        self.asm.load(to, work.into());
    }

    /// Tells whether there was something better than a move and the plain instruction.
    fn try_shorter_form(&mut self, binary: Binary, to: Register, left: Operand, right: Operand) -> bool {
        let is_in_place = left == to.into();
        match (binary, left, right, right.immediate()) {
            (Binary::Add, Operand::Register(base), _, Some(offset)) if !is_in_place => {
                self.asm.load_address(to, Memory::at(base, offset));
            }
            (Binary::Sub, Operand::Register(base), _, Some(amount)) if !is_in_place && amount != i32::MIN => {
                self.asm.load_address(to, Memory::at(base, -amount));
            }
            (Binary::Add, Operand::Register(base), Operand::Register(index), _) if !is_in_place && index != STACK => {
                self.asm.load_address(to, Memory { base, index: Some((index, 1)), offset: 0 });
            }
            (Binary::Sub, Operand::Constant(0), ..) => {
                self.asm.load(to, right);
                self.asm.single(Single::Negate, to.into());
            }
            (Binary::Mul, Operand::Register(base), _, Some(factor @ (3 | 5 | 9))) if base != STACK => {
                self.asm.load_address(to, Memory { base, index: Some((base, factor as u8 - 1)), offset: 0 });
            }
            (Binary::Mul, _, Operand::Constant(factor), _) if factor.is_power_of_two() => {
                self.shift(Shift::Left, to, left, Operand::Constant(factor.ilog2().into()));
            }
            (Binary::Xor, .., Some(-1)) => {
                self.asm.load(to, left);
                self.asm.single(Single::Not, to.into());
            }
            (Binary::And, _, Operand::Constant(0xff), _) => self.asm.load_narrow(Width::Byte, to, left),
            (Binary::And, _, Operand::Constant(0xffff), _) => self.asm.load_narrow(Width::Short, to, left),
            (Binary::And, _, Operand::Constant(0xffff_ffff), _) => self.asm.load_narrow(Width::Half, to, left),
            (Binary::And, _, Operand::Constant(mask @ ..0xffff_ffff), _) => {
                self.asm.load(to, left);
                self.asm.arithmetic(Arithmetic::And, Width::Half, to.into(), Operand::Constant(mask as i32 as u64));
            }
            _ => return false,
        }
        true
    }

    fn shift(&mut self, shift: Shift, to: Register, left: Operand, count: Operand) {
        match (shift, left, count) {
            (Shift::Left, Operand::Register(base), Operand::Constant(1)) if base != STACK => {
                self.asm.load_address(to, Memory { base, index: Some((base, 1)), offset: 0 });
            }
            (.., Operand::Constant(places)) => {
                self.asm.load(to, left);
                self.asm.shift(shift, to, places as u32);
            }
            _ => {
                let work = if to == RCX || count.reads(to) { SCRATCH } else { to };
                self.asm.load(work, left);
                self.asm.load(RCX, count);
                self.asm.shift_by_rcx(shift, work);
                self.asm.load(to, work.into());
            }
        }
    }

    fn divide(&mut self, binary: Binary, to: Register, left: Operand, right: Operand) {
        match right {
            Operand::Constant(divisor) if divides_by_shifting(divisor) => {
                self.divide_by_power_of_two(binary, to, left, divisor as i64);
            }
            Operand::Constant(divisor) if divisor != 0 => self.divide_by_constant(binary, to, left, divisor as i64),
            _ => {
                let divisor = self.out_of_the_way(right);
                self.asm.load(RAX, left);
                self.asm.extend_sign();
                self.asm.single(Single::Divide, divisor);
                self.asm.load(to, if binary == Binary::Div { RAX } else { RDX }.into());
            }
        }
    }

    /// `operand`, where it outlives a change of `rax` and `rdx`.
    fn out_of_the_way(&mut self, operand: Operand) -> Operand {
        if operand.reads(RAX) || operand.reads(RDX) {
            self.asm.load(SCRATCH, operand);
            return SCRATCH.into();
        }
        operand
    }

    fn divide_by_power_of_two(&mut self, binary: Binary, to: Register, left: Operand, divisor: i64) {
        let places = divisor.trailing_zeros();
        // A negative number is first raised by the divisor less one, so that it rounds toward zero.
        self.asm.load(SCRATCH, left);
        if places > 0 {
            self.asm.shift(Shift::RightSigned, SCRATCH, 63);
            self.asm.shift(Shift::Right, SCRATCH, 64 - places);
            self.asm.arithmetic(Arithmetic::Add, Width::Full, SCRATCH.into(), left);
        }
        if binary == Binary::Rem {
            self.asm.arithmetic(Arithmetic::And, Width::Full, SCRATCH.into(), Operand::Constant(u64::MAX << places));
            return self.two_address(Binary::Sub, to, left, SCRATCH.into());
        }
        self.asm.shift(Shift::RightSigned, SCRATCH, places);
        if divisor < 0 {
            self.asm.single(Single::Negate, SCRATCH.into());
        }
        self.asm.load(to, SCRATCH.into());
    }

    fn divide_by_constant(&mut self, binary: Binary, to: Register, left: Operand, divisor: i64) {
        let (multiplier, shift) = reciprocal(divisor.unsigned_abs());
        let left = self.out_of_the_way(left);
        self.asm.load(RAX, Operand::Constant(multiplier as u64));
        self.asm.single(Single::WideMultiply, left);
        self.asm.arithmetic(Arithmetic::Add, Width::Full, RDX.into(), left);
        self.asm.shift(Shift::RightSigned, RDX, shift);
        self.asm.load(RAX, left);
        self.asm.shift(Shift::Right, RAX, 63);
        self.asm.arithmetic(Arithmetic::Add, Width::Full, RAX.into(), RDX.into());
        if binary == Binary::Rem {
            self.two_address(Binary::Mul, RAX, RAX.into(), Operand::Constant(-divisor.abs() as u64));
            return self.binary(Binary::Add, to, RAX.into(), left);
        }
        if divisor < 0 {
            self.asm.single(Single::Negate, RAX.into());
        }
        self.asm.load(to, RAX.into());
    }

    pub fn unary(&mut self, unary: Unary, to: Register, operand: Operand) {
        match unary {
            Unary::IntToFloat => self.asm.int_to_float(to, operand),
            Unary::FloatToInt => self.asm.float_to_int(to, operand),
            Unary::FloatToBits | Unary::BitsToFloat => self.asm.load(to, operand),
            Unary::Sqrt => {
                self.asm.load(to, operand);
                self.asm.float_arithmetic(FloatArithmetic::Sqrt, to, to.into());
            }
            Unary::FloatAbs => self.mask_float(FloatLogic::And, to, operand, !SIGN),
            Unary::FloatNeg => self.mask_float(FloatLogic::Xor, to, operand, SIGN),
        }
    }

    fn mask_float(&mut self, logic: FloatLogic, to: Register, operand: Operand, mask: u64) {
        self.asm.load(FLOAT_SCRATCH, Operand::Constant(mask));
        self.asm.load(to, operand);
        self.asm.float_logic(logic, to, FLOAT_SCRATCH);
    }
}

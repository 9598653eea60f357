//! The macro assembler: instructions on registers, memory and constants, each in its shortest form.
//!
//! dynasm-rs assembles the instructions whose shape is fixed. For a register that it learns only at run time, it
//! always spends a prefix and an index byte, and four bytes on an offset, which doubles a typical load. So the
//! operand bytes of the rest are made here, in [`Assembler::encode`].

use dynasmrt::{AssemblyOffset, DynasmApi, dynasm};
use foldhash::fast::FixedState;
use hashbrown::HashMap;

use super::link::{Code, Label, Link};
use super::registers::{FLOAT_SCRATCH, Register, SCRATCH, STACK};
use super::stubs::Stub;
use crate::graph::Width;

/// A condition code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Flag(pub u8);

impl Flag {
    pub const OVERFLOW: Flag = Flag(0);
    pub const BELOW: Flag = Flag(2);
    pub const ABOVE_OR_EQUAL: Flag = Flag(3);
    pub const ZERO: Flag = Flag(4);
    pub const BELOW_OR_EQUAL: Flag = Flag(6);
    pub const ABOVE: Flag = Flag(7);
    pub const NEGATIVE: Flag = Flag(8);
    pub const LESS: Flag = Flag(12);
    pub const GREATER_OR_EQUAL: Flag = Flag(13);
    pub const LESS_OR_EQUAL: Flag = Flag(14);
    pub const GREATER: Flag = Flag(15);

    pub fn negated(self) -> Flag {
        Flag(self.0 ^ 1)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Memory {
    pub base: Register,
    pub index: Option<(Register, u8)>,
    pub offset: i32,
}

impl Memory {
    pub fn at(base: Register, offset: i32) -> Memory {
        Memory { base, index: None, offset }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Memory(Memory),
    /// Where it cannot be an immediate, it is read from the end of the function.
    Constant(u64),
}

impl Operand {
    pub fn immediate(self) -> Option<i32> {
        match self {
            Operand::Constant(bits) => i32::try_from(bits as i64).ok(),
            _ => None,
        }
    }

    pub fn reads(self, register: Register) -> bool {
        match self {
            Operand::Register(own) => own == register,
            Operand::Memory(memory) => memory.base == register || memory.index.is_some_and(|index| index.0 == register),
            Operand::Constant(_) => false,
        }
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Operand {
        Operand::Register(register)
    }
}

/// Each with its number in the opcode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Arithmetic {
    Add = 0,
    Or = 1,
    And = 4,
    Sub = 5,
    Xor = 6,
    Compare = 7,
}

#[derive(Clone, Copy)]
pub(super) enum Shift {
    Rotate = 0,
    Left = 4,
    Right = 5,
    RightSigned = 7,
}

/// The instructions with one operand. The last two work on `rdx` and `rax`.
#[derive(Clone, Copy)]
pub(super) enum Single {
    Not = 2,
    Negate = 3,
    WideMultiply = 5,
    Divide = 7,
}

#[derive(Clone, Copy)]
pub(super) enum FloatArithmetic {
    Sqrt = 0x51,
    Add = 0x58,
    Mul = 0x59,
    Sub = 0x5c,
    Div = 0x5e,
}

#[derive(Clone, Copy)]
pub(super) enum FloatLogic {
    And = 0x54,
    Xor = 0x57,
}

const NO_PREFIX: u8 = 0;
const PACKED: u8 = 0x66;
const SCALAR: u8 = 0xf2;

pub(super) struct Assembler {
    pub code: Code,
    constants: HashMap<u64, Label, FixedState>,
}

impl Assembler {
    pub fn new(operations: usize) -> Assembler {
        Assembler { code: Code::with_capacity(operations), constants: HashMap::default() }
    }

    pub fn finish(mut self) -> Code {
        if !self.constants.is_empty() {
            self.code.open(Link::Align(8));
        }
        for (bits, label) in self.constants {
            self.code.bind(label);
            self.code.bytes.extend(bits.to_le_bytes());
        }
        self.code.settle();
        self.code
    }

    /// An instruction with a register (or more of the opcode) in `field`, and `operand` as its other operand. No
    /// immediate may follow where that is a constant.
    fn encode(&mut self, prefix: u8, width: Width, opcode: &[u8], field: u8, operand: Operand) {
        let (base, index) = match operand {
            Operand::Register(register) => (register.code(), 0),
            Operand::Memory(memory) => (memory.base.code(), memory.index.map_or(0, |index| index.0.code())),
            Operand::Constant(_) => (0, 0),
        };
        if prefix != NO_PREFIX || width == Width::Short {
            self.push(if width == Width::Short { 0x66 } else { prefix });
        }
        let extension = u8::from(width == Width::Full) << 3 | field >> 3 << 2 | index >> 3 << 1 | base >> 3;
        // Without the prefix, the low bytes of these registers would be taken for `ah` and its like.
        let names_low_byte = width == Width::Byte
            && match operand {
                Operand::Register(_) => base >= 4,
                _ => opcode == [0x88] && field >= 4,
            };
        if extension != 0 || names_low_byte {
            self.push(0x40 | extension);
        }
        opcode.iter().for_each(|&byte| self.push(byte));
        let field = (field & 7) << 3;
        match operand {
            Operand::Register(_) => self.push(0xc0 | field | base & 7),
            Operand::Memory(memory) => self.encode_memory(field, memory),
            Operand::Constant(bits) => {
                self.push(field | 5);
                let label = *self.constants.entry(bits).or_insert_with(|| self.code.label());
                self.code.open(Link::Distance(label));
            }
        }
    }

    fn encode_memory(&mut self, field: u8, Memory { base, index, offset }: Memory) {
        let base = base.code() & 7;
        let mode = match i8::try_from(offset) {
            Ok(0) if base != 5 => 0,
            Ok(_) => 0x40,
            Err(_) => 0x80,
        };
        if index.is_some() || base == STACK.code() {
            let (index, scale) = index.unwrap_or((STACK, 1));
            self.push(mode | field | 4);
            self.push((scale.trailing_zeros() as u8) << 6 | (index.code() & 7) << 3 | base);
        } else {
            self.push(mode | field | base);
        }
        match mode {
            0x40 => self.push(offset as u8),
            0x80 => self.push_i32(offset),
            _ => {}
        }
    }

    fn push_immediate(&mut self, width: Width, immediate: i32) {
        match width {
            Width::Byte => self.push(immediate as u8),
            Width::Short => self.push_i16(immediate as i16),
            Width::Half | Width::Full => self.push_i32(immediate),
        }
    }

    /// Copies 64 bits into a register of either kind. It leaves the flags alone.
    pub fn load(&mut self, to: Register, from: Operand) {
        match (to.is_float(), from) {
            _ if from == to.into() => {}
            (false, Operand::Constant(bits)) => self.load_constant(to, bits),
            (false, Operand::Register(float)) if float.is_float() => {
                self.encode(PACKED, Width::Full, &[0x0f, 0x7e], float.code(), to.into());
            }
            (false, _) => self.encode(NO_PREFIX, Width::Full, &[0x8b], to.code(), from),
            (true, Operand::Constant(0)) => self.float_logic(FloatLogic::Xor, to, to),
            (true, Operand::Register(float)) if float.is_float() => {
                self.encode(NO_PREFIX, Width::Half, &[0x0f, 0x28], to.code(), from);
            }
            (true, Operand::Register(_)) => self.encode(PACKED, Width::Full, &[0x0f, 0x6e], to.code(), from),
            (true, _) => self.encode(SCALAR, Width::Half, &[0x0f, 0x10], to.code(), from),
        }
    }

    fn load_constant(&mut self, to: Register, bits: u64) {
        if let Ok(half) = u32::try_from(bits) {
            if to.code() >= 8 {
                self.push(0x41);
            }
            self.push(0xb8 | to.code() & 7);
            self.push_u32(half);
        } else if let Ok(negative) = i32::try_from(bits as i64) {
            dynasm!(self; .arch x64; mov Rq(to), negative);
        } else {
            dynasm!(self; .arch x64; mov Rq(to), QWORD bits as i64);
        }
    }

    /// As [`Self::load`], where the flags do not matter.
    pub fn set(&mut self, to: Register, from: Operand) {
        if from == Operand::Constant(0) && !to.is_float() {
            self.arithmetic(Arithmetic::Xor, Width::Half, to.into(), to.into());
        } else {
            self.load(to, from);
        }
    }

    /// Loads, and extends with zeros.
    pub fn load_narrow(&mut self, width: Width, to: Register, from: Operand) {
        match width {
            Width::Byte => self.encode(NO_PREFIX, Width::Byte, &[0x0f, 0xb6], to.code(), from),
            Width::Short => self.encode(NO_PREFIX, Width::Half, &[0x0f, 0xb7], to.code(), from),
            Width::Half => self.encode(NO_PREFIX, Width::Half, &[0x8b], to.code(), from),
            Width::Full => self.load(to, from),
        }
    }

    pub fn load_address(&mut self, to: Register, memory: Memory) {
        self.encode(NO_PREFIX, Width::Full, &[0x8d], to.code(), Operand::Memory(memory));
    }

    /// What is neither a register nor an immediate passes through `spare`.
    pub fn store(&mut self, width: Width, to: Memory, from: Operand, spare: Register) {
        let (target, is_wide) = (Operand::Memory(to), u8::from(width != Width::Byte));
        match from {
            Operand::Register(float) if float.is_float() => {
                self.encode(SCALAR, Width::Half, &[0x0f, 0x11], float.code(), target);
            }
            Operand::Register(word) => self.encode(NO_PREFIX, width, &[0x88 | is_wide], word.code(), target),
            Operand::Constant(bits) if width != Width::Full || from.immediate().is_some() => {
                self.encode(NO_PREFIX, width, &[0xc6 | is_wide], 0, target);
                self.push_immediate(width, bits as i32);
            }
            _ => {
                self.load(spare, from);
                self.store(width, to, spare.into(), spare);
            }
        }
    }

    /// `operand` itself if it is a register, and otherwise `spare`, loaded with it.
    pub fn in_register(&mut self, operand: Operand, spare: Register) -> Register {
        if let Operand::Register(register) = operand {
            return register;
        }
        self.load(spare, operand);
        spare
    }

    /// `left` is no constant. Where it is in memory, `right` is a register or an immediate, as it is for bytes.
    pub fn arithmetic(&mut self, operation: Arithmetic, width: Width, left: Operand, right: Operand) {
        let number = operation as u8;
        match (left, right.immediate(), right) {
            (_, Some(immediate), _) => {
                let (opcode, size) = match (width, i8::try_from(immediate)) {
                    (Width::Byte, _) => (0x80, Width::Byte),
                    (_, Ok(_)) => (0x83, Width::Byte),
                    _ => (0x81, width),
                };
                self.encode(NO_PREFIX, width, &[opcode], number, left);
                self.push_immediate(size, immediate);
            }
            (Operand::Register(left), ..) => self.encode(NO_PREFIX, width, &[number << 3 | 3], left.code(), right),
            (.., Operand::Register(right)) => self.encode(NO_PREFIX, width, &[number << 3 | 1], right.code(), left),
            _ => unreachable!("an instruction has one operand in memory at most"),
        }
    }

    pub fn test(&mut self, left: Register, right: Operand) {
        self.encode(NO_PREFIX, Width::Full, &[0x85], left.code(), right);
    }

    pub fn test_immediate(&mut self, width: Width, operand: Operand, mask: i32) {
        self.encode(NO_PREFIX, width, &[0xf6 | u8::from(width != Width::Byte)], 0, operand);
        self.push_immediate(width, mask);
    }

    pub fn multiply(&mut self, to: Register, by: Operand) {
        self.encode(NO_PREFIX, Width::Full, &[0x0f, 0xaf], to.code(), by);
    }

    /// `from` is no constant.
    pub fn multiply_immediate(&mut self, to: Register, from: Operand, by: i32) {
        let (opcode, size) = if i8::try_from(by).is_ok() { (0x6b, Width::Byte) } else { (0x69, Width::Half) };
        self.encode(NO_PREFIX, Width::Full, &[opcode], to.code(), from);
        self.push_immediate(size, by);
    }

    pub fn single(&mut self, operation: Single, operand: Operand) {
        self.encode(NO_PREFIX, Width::Full, &[0xf7], operation as u8, operand);
    }

    /// Fills `rdx` with the sign of `rax`.
    pub fn extend_sign(&mut self) {
        dynasm!(self; .arch x64; cqo);
    }

    pub fn shift(&mut self, shift: Shift, register: Register, places: u32) {
        match places % 64 {
            0 => {}
            1 => self.encode(NO_PREFIX, Width::Full, &[0xd1], shift as u8, register.into()),
            places => {
                self.encode(NO_PREFIX, Width::Full, &[0xc1], shift as u8, register.into());
                self.push(places as u8);
            }
        }
    }

    pub fn shift_by_rcx(&mut self, shift: Shift, register: Register) {
        self.encode(NO_PREFIX, Width::Full, &[0xd3], shift as u8, register.into());
    }

    pub fn move_if(&mut self, flag: Flag, to: Register, from: Operand) {
        self.encode(NO_PREFIX, Width::Full, &[0x0f, 0x40 | flag.0], to.code(), from);
    }

    pub fn float_arithmetic(&mut self, operation: FloatArithmetic, to: Register, from: Operand) {
        self.encode(SCALAR, Width::Half, &[0x0f, operation as u8], to.code(), from);
    }

    pub fn float_logic(&mut self, operation: FloatLogic, to: Register, from: Register) {
        self.encode(NO_PREFIX, Width::Half, &[0x0f, operation as u8], to.code(), from.into());
    }

    /// Sets the flags as for unsigned words. A NaN counts as both below and equal.
    pub fn compare_floats(&mut self, left: Register, right: Operand) {
        self.encode(PACKED, Width::Half, &[0x0f, 0x2e], left.code(), right);
    }

    /// Sets [`Flag::ZERO`] unless the floats are equal. One at most is a constant. It uses both scratch registers.
    pub fn test_floats_differ(&mut self, left: Operand, right: Operand) {
        let (first, second) = if let Operand::Constant(_) = right { (right, left) } else { (left, right) };
        self.load(FLOAT_SCRATCH, first);
        self.encode(SCALAR, Width::Half, &[0x0f, 0xc2], FLOAT_SCRATCH.code(), second);
        self.push(0);
        dynasm!(self; .arch x64; movd r11d, xmm15; test r11d, r11d);
    }

    pub fn int_to_float(&mut self, to: Register, from: Operand) {
        // The conversion keeps the upper half, and would wait for whatever wrote it last.
        self.float_logic(FloatLogic::Xor, to, to);
        self.encode(SCALAR, Width::Full, &[0x0f, 0x2a], to.code(), from);
    }

    pub fn float_to_int(&mut self, to: Register, from: Operand) {
        self.encode(SCALAR, Width::Full, &[0x0f, 0x2c], to.code(), from);
    }

    /// Changes the flags.
    pub fn add_immediate(&mut self, register: Register, amount: i32) {
        if amount != 0 {
            self.arithmetic(Arithmetic::Add, Width::Full, register.into(), Operand::Constant(amount as u64));
        }
    }

    pub fn push_word(&mut self, word: i32) {
        match i8::try_from(word) {
            Ok(byte) => dynasm!(self; .arch x64; push BYTE byte),
            Err(_) => dynasm!(self; .arch x64; push DWORD word),
        }
    }

    /// Moves the stack pointer down. It may change the flags.
    pub fn grow_stack(&mut self, bytes: i32) {
        match bytes {
            8 => dynasm!(self; .arch x64; push rax),
            _ => self.add_immediate(STACK, -bytes),
        }
    }

    pub fn leave(&mut self, frame_bytes: i32) {
        self.add_immediate(STACK, frame_bytes);
        dynasm!(self; .arch x64; ret);
    }

    pub fn call(&mut self, target: Operand) {
        self.encode(NO_PREFIX, Width::Half, &[0xff], 2, target);
    }

    pub fn call_stub(&mut self, stub: Stub) {
        self.push(0xe8);
        self.code.open(Link::DistanceToStub(stub));
    }

    pub fn jump(&mut self, label: Label) {
        self.code.open(Link::Jump(None, label));
    }

    pub fn jump_if(&mut self, flag: Flag, label: Label) {
        self.code.open(Link::Jump(Some(flag), label));
    }

    /// Jumps to one of the addresses at `table`.
    pub fn jump_through(&mut self, table: Label, index: Register) {
        // `lea r11, [rip + table]`
        self.code.bytes.extend([0x4c, 0x8d, 0x1d]);
        self.code.open(Link::Distance(table));
        let entry = Memory { base: SCRATCH, index: Some((index, 8)), offset: 0 };
        self.encode(NO_PREFIX, Width::Half, &[0xff], 4, Operand::Memory(entry));
    }
}

impl DynasmApi for Assembler {
    fn offset(&self) -> AssemblyOffset {
        AssemblyOffset(self.code.bytes.len())
    }

    fn push(&mut self, byte: u8) {
        self.code.bytes.push(byte);
    }

    fn align(&mut self, multiple: usize, _: u8) {
        self.code.open(Link::Align(multiple as u8));
    }
}

impl Extend<u8> for Assembler {
    fn extend<I: IntoIterator<Item = u8>>(&mut self, bytes: I) {
        self.code.bytes.extend(bytes);
    }
}

impl<'a> Extend<&'a u8> for Assembler {
    fn extend<I: IntoIterator<Item = &'a u8>>(&mut self, bytes: I) {
        self.code.bytes.extend(bytes);
    }
}

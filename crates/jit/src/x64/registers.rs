//! The registers of x86-64, and the conventions for their use.

use std::ops::{BitAnd, BitOr, Sub};

use crate::graph::{Binary, Graph, Op, Rep, Target, Value};

/// The sixteen general registers by their numbers, and then the sixteen for floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Register(pub u8);

pub(crate) const REGISTER_COUNT: usize = 32;

pub(crate) const RAX: Register = Register(0);
pub(crate) const RCX: Register = Register(1);
pub(crate) const RDX: Register = Register(2);
pub(crate) const CONTEXT: Register = Register(3);
pub(crate) const STACK: Register = Register(4);
pub(crate) const FRAME: Register = Register(5);
pub(crate) const R10: Register = Register(10);
/// These two hold nothing from one operation to the next.
pub(crate) const SCRATCH: Register = Register(11);
pub(crate) const FLOAT_SCRATCH: Register = Register(31);
pub(crate) const XMM0: Register = Register(16);

pub(crate) const ARGUMENTS: [Register; 6] = [Register(7), Register(6), RDX, RCX, Register(8), Register(9)];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet(u32);

impl Register {
    pub fn index(self) -> usize {
        usize::from(self.0)
    }

    pub fn is_float(self) -> bool {
        self.0 >= XMM0.0
    }

    /// Its number in an instruction.
    pub fn code(self) -> u8 {
        self.0 & 15
    }
}

/// How dynasm-rs takes a register.
impl From<Register> for u8 {
    fn from(register: Register) -> u8 {
        register.code()
    }
}

impl RegisterSet {
    pub const NONE: RegisterSet = RegisterSet(0);
    /// The registers that values are given: all but the pinned and the scratch ones.
    pub const WORDS: RegisterSet = RegisterSet(0b1111_0111_1100_0111);
    pub const FLOATS: RegisterSet = RegisterSet(0x7fff_0000);
    pub const ALL: RegisterSet = RegisterSet(Self::WORDS.0 | Self::FLOATS.0);
    /// Those that a C function leaves as they were.
    pub const PRESERVED: RegisterSet = RegisterSet(0xf000);

    pub fn of(register: Register) -> RegisterSet {
        RegisterSet(1 << register.0)
    }

    pub fn for_rep(rep: Rep) -> RegisterSet {
        if rep == Rep::Float { Self::FLOATS } else { Self::WORDS }
    }

    pub fn has(self, register: Register) -> bool {
        self.0 >> register.0 & 1 == 1
    }

    pub fn add(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register.0);
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn first(self) -> Option<Register> {
        if self.is_empty() { None } else { Some(Register(self.0.trailing_zeros() as u8)) }
    }

    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let first = self.first()?;
            self.0 &= self.0 - 1;
            Some(first)
        })
    }
}

impl BitOr for RegisterSet {
    type Output = RegisterSet;

    fn bitor(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 | other.0)
    }
}

impl BitAnd for RegisterSet {
    type Output = RegisterSet;

    fn bitand(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & other.0)
    }
}

impl Sub for RegisterSet {
    type Output = RegisterSet;

    fn sub(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & !other.0)
    }
}

/// The register that always holds the result of `op`.
pub(crate) fn pinned(op: &Op) -> Option<Register> {
    match op {
        Op::Context => Some(CONTEXT),
        Op::Frame => Some(FRAME),
        Op::StackPointer => Some(STACK),
        _ => None,
    }
}

/// Where a function leaves a result.
pub(crate) fn result_register(rep: Rep) -> Register {
    if rep == Rep::Float { XMM0 } else { RAX }
}

/// Each argument of a call, with the register in which it is passed.
pub(crate) fn argument_registers(graph: &Graph, arguments: &[Value]) -> impl Iterator<Item = (Value, Register)> {
    let (mut words, mut floats) = (ARGUMENTS.into_iter(), RegisterSet::FLOATS.iter().take(8));
    arguments.iter().map(move |&argument| {
        let register = if graph.rep(argument) == Rep::Float { floats.next() } else { words.next() };
        (argument, register.expect("a call has no more arguments than fit in registers"))
    })
}

/// Whether shifts alone can divide by `divisor`.
pub(crate) fn divides_by_shifting(divisor: u64) -> bool {
    (divisor as i64).unsigned_abs().is_power_of_two()
}

/// The registers that `op` overwrites, beside that of its result. It reads its inputs first.
pub(crate) fn clobbers(graph: &Graph, op: &Op) -> RegisterSet {
    match *op {
        Op::Call { target: Target::C(_), exit: None, .. } => RegisterSet::ALL - RegisterSet::PRESERVED,
        Op::Call { .. } => RegisterSet::ALL,
        Op::Binary(Binary::Div | Binary::Rem, _, right) if !graph.constant(right).is_some_and(divides_by_shifting) => {
            RegisterSet::of(RAX) | RegisterSet::of(RDX)
        }
        Op::Binary(binary, _, right) if binary.is_shift() && graph.constant(right).is_none() => RegisterSet::of(RCX),
        _ => RegisterSet::NONE,
    }
}

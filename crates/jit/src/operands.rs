//! What each operation reads, and what it may do. No pass goes by a list of its own.

use smallvec::{SmallVec, smallvec};

use crate::graph::{Address, Binary, Block, Condition, End, Exit, Graph, Op, Target, Value};

/// How an operation reads a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// From a register, as the base of an address.
    Base,
    /// From a register, to be scaled.
    Index,
    /// From anywhere, and best from a register.
    Operand,
    /// So seldom that it does not matter from where.
    Passive,
}

impl Binary {
    pub(crate) fn commutes(self) -> bool {
        // Float operations are left out, since the order decides which of two NaNs comes out.
        matches!(self, Binary::Add | Binary::Mul | Binary::And | Binary::Or | Binary::Xor)
    }

    pub(crate) fn is_shift(self) -> bool {
        matches!(self, Binary::ShiftLeft | Binary::ShiftRight | Binary::ShiftRightSigned | Binary::RotateLeft)
    }
}

impl Op<'_> {
    pub(crate) fn is_floating(&self) -> bool {
        matches!(self, Op::Constant(_) | Op::Context | Op::Frame | Op::StackPointer | Op::Argument(_))
    }

    pub(crate) fn may_write(&self) -> bool {
        matches!(self, Op::Store(..) | Op::Call { .. } | Op::Rarely { .. } | Op::Countdown { .. })
    }

    /// Whether it must run even if nothing uses its result.
    pub(crate) fn has_effect(&self) -> bool {
        self.may_write() || matches!(self, Op::Keep(_) | Op::Guard(..) | Op::Checked(..))
    }

    pub(crate) fn exit(&self) -> Option<Exit> {
        match *self {
            Op::Guard(_, exit) | Op::Checked(.., exit) => Some(exit),
            Op::Countdown { poll, .. } => poll.map(|poll| poll.exit),
            Op::Call { exit, .. } | Op::Rarely { exit, .. } => exit,
            _ => None,
        }
    }
}

impl End<'_> {
    pub(crate) fn successors(&self) -> SmallVec<[Block; 4]> {
        match *self {
            End::Jump(target, _) => smallvec![target],
            End::Branch(_, then, otherwise) => smallvec![then, otherwise],
            End::Switch(_, targets) => SmallVec::from_slice(targets),
            End::Return(_) | End::Exit(_) => SmallVec::new(),
        }
    }

    /// Visits what it reads, but for a state and the arguments of a jump.
    pub(crate) fn inputs(&self, visit: &mut impl FnMut(Value, Role)) {
        match *self {
            End::Branch(condition, ..) => condition.inputs(visit),
            End::Switch(index, _) => visit(index, Role::Index),
            End::Return(value) => visit(value, Role::Operand),
            End::Jump(..) | End::Exit(_) => {}
        }
    }
}

impl Condition {
    fn inputs(&self, visit: &mut impl FnMut(Value, Role)) {
        visit(self.left, Role::Operand);
        visit(self.right, Role::Operand);
    }
}

impl Graph<'_> {
    /// The same address, with a constant index taken into the offset if it fits.
    pub(crate) fn simplify(&self, address: Address) -> Address {
        if let Some((index, scale)) = address.index
            && let Some(bits) = self.constant(index)
            && let Ok(offset) = i32::try_from(i128::from(bits as i64) * i128::from(scale) + i128::from(address.offset))
        {
            return Address { base: address.base, index: None, offset };
        }
        address
    }

    pub(crate) fn address_inputs(&self, address: Address, visit: &mut impl FnMut(Value, Role)) {
        visit(address.base, Role::Base);
        if let Some((index, _)) = self.simplify(address).index {
            visit(index, Role::Index);
        }
    }

    /// Visits what the operation of `value` reads, but for its state.
    pub(crate) fn inputs(&self, value: Value, visit: &mut impl FnMut(Value, Role)) {
        match self.ops[value.index()] {
            Op::Constant(_) | Op::Context | Op::Frame | Op::StackPointer | Op::Argument(_) | Op::Parameter => {}
            Op::Binary(_, left, right) | Op::Checked(_, left, right, _) => {
                visit(left, Role::Operand);
                visit(right, Role::Operand);
            }
            Op::Unary(_, operand) => visit(operand, Role::Operand),
            Op::Offset(address) | Op::Load(_, address) | Op::Countdown { counter: address, .. } => {
                self.address_inputs(address, visit);
            }
            Op::Select(condition, then, otherwise) => {
                condition.inputs(visit);
                visit(then, Role::Operand);
                visit(otherwise, Role::Operand);
            }
            Op::Store(_, address, stored) => {
                self.address_inputs(address, visit);
                visit(stored, Role::Operand);
            }
            Op::Keep(kept) => visit(kept, Role::Passive),
            Op::Guard(condition, _) => condition.inputs(visit),
            Op::Call { target, arguments, .. } => {
                match target {
                    Target::C(function) => visit(function, Role::Operand),
                    Target::Compiled { entry, .. } => {
                        self.address_inputs(entry, &mut |part, _| visit(part, Role::Operand))
                    }
                }
                arguments.iter().for_each(|&argument| visit(argument, Role::Operand));
            }
            Op::Rarely { when, arguments, otherwise, .. } => {
                when.inputs(visit);
                otherwise.into_iter().for_each(|value| visit(value, Role::Operand));
                arguments.iter().for_each(|&argument| visit(argument, Role::Passive));
            }
        }
    }
}

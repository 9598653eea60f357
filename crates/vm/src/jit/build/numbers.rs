//! Arithmetic on small integers, which keep their tag, and on floats, which are unboxed.

use inlay_jit::{Address, Binary, Condition, Op, Rep, Test, Unary, Value as Node, Width};

use super::Builder;
use super::emit::{Seldom, at, fails, helper, holds, negated};
use super::facts::{Fact, Key, Topic, Type};
use super::state::Held;
use crate::code::Kinds;
use crate::interp::{Arithmetic, Order};
use crate::value::{FLOAT, FLOAT_BIAS, Raw};

/// Integers up to this size convert to floats exactly.
const EXACT: i64 = 1 << 53;

impl Builder<'_> {
    /// The Integer for a number that fits 63 bits.
    pub(super) fn tag(&mut self, number: Node) -> Held {
        if let Some(number) = self.bits_of(number) {
            return self.held_constant(Raw::int(number));
        }
        let key = Key::pair(Topic::Operation, 0x300, number, number);
        let node =
            self.remember(key, |this| this.offset(Address { base: number, index: Some((number, 1)), offset: 1 }));
        let one = self.word(1);
        self.now.facts.add(Key::pair(Topic::Operation, Binary::ShiftRightSigned as u32, node, one), Fact::Node(number));
        self.integer(node)
    }

    pub(super) fn untagged(&mut self, integer: Node) -> Node {
        self.binary_with(Binary::ShiftRightSigned, integer, 1)
    }

    /// A node that is a tagged integer wherever it is used.
    pub(super) fn integer(&mut self, node: Node) -> Held {
        if self.bits_of(node).is_some() { Held::Word(node) } else { self.typed(node, Type::INTEGER) }
    }

    fn plus(&mut self, node: Node, amount: i32) -> Node {
        self.binary_with(Binary::Add, node, amount.into())
    }

    pub(super) fn integer_arithmetic(&mut self, operation: Arithmetic, left: Held, right: Held) -> Option<Held> {
        let (left, right) = (self.expect_type(left, Type::INTEGER)?, self.expect_type(right, Type::INTEGER)?);
        let constants = self.bits_of(left).zip(self.bits_of(right));
        let as_value = |bits: i64| Raw::from_bits(bits as u64);
        if let Some(result) = constants.and_then(|(left, right)| operation.on_tagged(as_value(left), as_value(right))) {
            return Some(self.held_constant(result));
        }
        let is_swapped = matches!(operation, Arithmetic::Add | Arithmetic::Mul) && self.bits_of(left).is_some();
        let (left, right) = if is_swapped { (right, left) } else { (left, right) };
        let result = match operation {
            Arithmetic::Add | Arithmetic::Sub => {
                let (doubled, is_add) = (self.plus(right, -1), operation == Arithmetic::Add);
                self.checked(if is_add { Binary::Add } else { Binary::Sub }, left, doubled)
            }
            Arithmetic::Mul => {
                let (doubled, factor) = (self.plus(left, -1), self.untagged(right));
                let product = self.checked(Binary::Mul, doubled, factor);
                self.plus(product, 1)
            }
            Arithmetic::And => self.binary(Binary::And, left, right),
            Arithmetic::Or => self.binary(Binary::Or, left, right),
            Arithmetic::Xor => {
                let untagged = self.plus(right, -1);
                self.binary(Binary::Xor, left, untagged)
            }
            Arithmetic::ShiftLeft | Arithmetic::ShiftRight => self.shift(operation, left, right)?,
            Arithmetic::Div | Arithmetic::Mod => return self.divide(operation, left, right),
        };
        Some(self.integer(result))
    }

    fn shift(&mut self, operation: Arithmetic, left: Node, right: Node) -> Option<Node> {
        let places = self.untagged(right);
        let is_small = self.test_with(Test::Below, places, 63);
        self.guard(is_small)?;
        if operation == Arithmetic::ShiftRight {
            let shifted = self.binary(Binary::ShiftRightSigned, left, places);
            return Some(self.binary_with(Binary::Or, shifted, 1));
        }
        let (doubled, one) = (self.plus(left, -1), self.word(1));
        let factor = self.binary(Binary::ShiftLeft, one, places);
        let shifted = self.checked(Binary::Mul, doubled, factor);
        Some(self.plus(shifted, 1))
    }

    /// A division that rounds down, by a positive divisor.
    fn divide(&mut self, operation: Arithmetic, left: Node, right: Node) -> Option<Held> {
        let (divisor, is_div) = (self.untagged(right), operation == Arithmetic::Div);
        if let Some(power) = self.bits_of(divisor).filter(|&number| number > 0 && number.count_ones() == 1) {
            let result = if is_div {
                let shifted = self.binary_with(Binary::ShiftRightSigned, left, power.trailing_zeros().into());
                self.binary_with(Binary::Or, shifted, 1)
            } else {
                self.binary_with(Binary::And, left, 2 * power - 1)
            };
            return Some(self.integer(result));
        }
        let is_positive = negated(self.test_with(Test::LessOrEqual, divisor, 0));
        self.guard(is_positive)?;
        // A negative dividend is complemented, divided, and complemented again.
        let (dividend, sign) = (self.untagged(left), self.binary_with(Binary::ShiftRightSigned, left, 63));
        let magnitude = self.binary(Binary::Xor, dividend, sign);
        let quotient = self.binary(Binary::Div, magnitude, divisor);
        let quotient = self.binary(Binary::Xor, quotient, sign);
        if is_div {
            return Some(self.tag(quotient));
        }
        let whole = self.binary(Binary::Mul, quotient, divisor);
        let modulo = self.binary(Binary::Sub, dividend, whole);
        Some(self.tag(modulo))
    }

    pub(super) fn float_constant(&mut self, number: f64) -> Node {
        self.graph.floating(Op::Constant(number.to_bits()), Rep::Float)
    }

    pub(super) fn boxed(&mut self, float: Node) -> Node {
        if let Some(value) = self.bits_of(float).and_then(|bits| Raw::inline_float(f64::from_bits(bits as u64))) {
            return self.constant(value);
        }
        self.remember(Key::new(Topic::Boxed, float), |this| {
            let bits = this.unary(Unary::FloatToBits, float);
            let biased = this.binary_with(Binary::Add, bits, FLOAT_BIAS as i64);
            let inline = this.binary_with(Binary::RotateLeft, biased, 4);
            let is_inline = this.type_test(inline, Type::INLINE_FLOAT);
            let node = this.rarely(negated(is_inline), helper!(box_float), &[bits], Some(inline));
            this.now.facts.add(Key::new(Topic::Unboxed, node), Fact::Node(float));
            this.typed(node, Type::FLOAT);
            node
        })
    }

    fn decode_inline(&mut self, node: Node) -> Node {
        let rotated = self.binary_with(Binary::RotateLeft, node, 60);
        let bits = self.binary_with(Binary::Add, rotated, -(FLOAT_BIAS as i64));
        self.unary(Unary::BitsToFloat, bits)
    }

    fn known_float(&mut self, held: Held) -> Option<Node> {
        if let Some(number) = self.constant_of(held).and_then(Raw::as_float) {
            return Some(self.float_constant(number));
        }
        match self.now.resolve(held) {
            Held::Float(float) => Some(float),
            Held::Word(node) => self.now.facts.node(Key::new(Topic::Unboxed, node)),
            _ => None,
        }
    }

    /// The number in a value that is a Float on this path.
    pub(super) fn unbox_known_float(&mut self, held: Held) -> Node {
        self.unbox(held, Kinds::FLOAT).unwrap_or_else(|| self.float_constant(0.0))
    }

    /// The number in a value that is expected to be of `kinds`, all of them numbers.
    pub(super) fn unbox(&mut self, held: Held, kinds: Kinds) -> Option<Node> {
        if let Some(float) = self.known_float(held) {
            return Some(float);
        }
        let node = self.tagged(held);
        let from_integer = |this: &mut Self| {
            let number = this.expect_type(held, Type::INTEGER)?;
            let number = this.untagged(number);
            Some([match this.bits_of(number) {
                Some(number) => this.float_constant(number as f64),
                None => this.unary(Unary::IntToFloat, number),
            }])
        };
        if kinds == Kinds::INTEGER {
            return from_integer(self).map(|[float]| float);
        }
        if kinds.meets(Kinds::INTEGER) {
            let is_integer = self.is_of_type(node, Type::INTEGER);
            let from_float = |this: &mut Self| this.unbox(held, kinds.and(Kinds::FLOAT)).map(|float| [float]);
            return self.choose(is_integer, Seldom::Neither, from_integer, from_float).map(|[float]| float);
        }
        let float = if kinds.meets(Kinds::BOXED_FLOAT) {
            let is_inline = self.is_of_type(node, Type::INLINE_FLOAT);
            let from_slot = |this: &mut Self| {
                if !this.type_of(held).is(Type::FLOAT) {
                    this.expect_class(held, FLOAT)?;
                }
                Some([this.push(Op::Load(Width::Full, at(node, 8)), Rep::Float)])
            };
            self.choose(is_inline, Seldom::Second, |this| Some([this.decode_inline(node)]), from_slot)?[0]
        } else {
            self.expect_type(held, Type::INLINE_FLOAT)?;
            self.decode_inline(node)
        };
        self.narrow(node, Type::FLOAT);
        self.now.facts.add(Key::new(Topic::Unboxed, node), Fact::Node(float));
        self.now.facts.add(Key::new(Topic::Boxed, float), Fact::Node(node));
        Some(float)
    }

    pub(super) fn float_arithmetic(&mut self, operation: Arithmetic, operands: [(Held, Kinds); 2]) -> Option<Held> {
        let (left, right) = (self.unbox(operands[0].0, operands[0].1)?, self.unbox(operands[1].0, operands[1].1)?);
        let operation = match operation {
            Arithmetic::Add => Binary::FloatAdd,
            Arithmetic::Sub => Binary::FloatSub,
            Arithmetic::Mul => Binary::FloatMul,
            _ => Binary::FloatDiv,
        };
        Some(Held::Float(self.binary(operation, left, right)))
    }

    /// Both operands as floats that compare as they do.
    pub(super) fn exact_floats(&mut self, operands: [(Held, Kinds); 2]) -> Option<(Node, Node)> {
        for (held, _) in operands.into_iter().filter(|operand| operand.1.meets(Kinds::INTEGER)) {
            let node = self.tagged(held);
            let is_integer = self.is_of_type(node, Type::INTEGER);
            let check = |this: &mut Self| {
                let moved = this.binary_with(Binary::Add, node, 2 * EXACT);
                let is_exact = this.test_with(Test::Below, moved, 4 * EXACT);
                this.guard(is_exact).map(|()| [])
            };
            self.choose(is_integer, Seldom::Neither, check, |_| Some([]))?;
        }
        Some((self.unbox(operands[0].0, operands[0].1)?, self.unbox(operands[1].0, operands[1].1)?))
    }
}

pub(super) fn order_test(order: Order, left: Node, right: Node, are_floats: bool) -> Condition {
    let (less, at_most) =
        if are_floats { (Test::FloatLess, Test::FloatLessOrEqual) } else { (Test::Less, Test::LessOrEqual) };
    match order {
        Order::Less => holds(less, left, right),
        Order::LessOrEqual => holds(at_most, left, right),
        Order::Greater if are_floats => holds(less, right, left),
        Order::GreaterOrEqual if are_floats => holds(at_most, right, left),
        Order::Greater => fails(at_most, left, right),
        Order::GreaterOrEqual => fails(less, left, right),
    }
}

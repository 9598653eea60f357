//! Built-in methods that are compiled in line. Each row of the core library says which of these its method is.

use inlay_jit::{Binary, Op, Rep, Test, Unary, Value as Node};

use super::Builder;
use super::emit::{Seldom, at, helper, holds, negated};
use super::facts::Type;
use super::sends::Call;
use super::state::Held;
use crate::class::{Class, Method, Primitive, Visibility};
use crate::code::Kinds;
use crate::interp::Arithmetic;
use crate::jit::assumption::Assumption;
use crate::known;
use crate::object::{Gc, Header, Obj};
use crate::runtime::arity;
use crate::value::{ClassId, FLOAT, INTEGER, RANGE, Raw, STRING};

/// A primitive either does not apply, or gives the outcome of the call.
type Outcome = Option<Option<Held>>;

impl Builder<'_> {
    /// Builds the call of a primitive on an instance of `class`, unless its arguments are not those that it is for.
    pub(super) fn primitive(&mut self, method: Gc<Method>, call: &Call<'_>, class: ClassId) -> Outcome {
        let primitive = method.primitive?;
        match (primitive, &call.values[..]) {
            (Primitive::Itself, &[receiver]) if class == method.home => return Some(Some(receiver)),
            (Primitive::HashHasKey | Primitive::HashGet, [_, _]) => return Some(self.find_in_hash(call, method)),
            _ => {}
        }
        if let Some(outcome) = self.unguarded_primitive(primitive, call, class) {
            return Some(outcome);
        }
        if self.is_wary() {
            return None;
        }
        let argument =
            call.values.get(1).map(|&held| if call.is_as_written { self.expected(held, 1) } else { Kinds::OTHER });
        let is_integer = |this: &Self| this.expected(call.receiver(), 0) == Kinds::INTEGER;
        Some(match (primitive, &call.values[..], argument) {
            (Primitive::ArrayAt, &[array, index], Some(Kinds::INTEGER)) => self.array_at(array, index, false),
            (Primitive::ArrayStore, &[array, index, value], Some(Kinds::INTEGER)) => {
                self.array_store(array, index, value, false).map(|()| value)
            }
            (Primitive::ArrayPush, &[array, value], _) => self.push_unless_frozen(array, value, call),
            (Primitive::StringByte, &[text, index], Some(Kinds::INTEGER)) => self.byte_of(text, index),
            (Primitive::StringSetByte, &[text, index, byte], Some(Kinds::INTEGER)) => self.set_byte(text, index, byte),
            (Primitive::IntegerBit, &[number, position], Some(Kinds::INTEGER)) if is_integer(self) => {
                self.bit_of(number, position)
            }
            (Primitive::Negate, &[number], _) if is_integer(self) => {
                let zero = self.held_constant(Raw::int(0));
                self.integer_arithmetic(Arithmetic::Sub, zero, number)
            }
            (Primitive::Invert, &[number], _) if is_integer(self) => {
                let ones = self.held_constant(Raw::int(-1));
                self.integer_arithmetic(Arithmetic::Xor, number, ones)
            }
            (Primitive::Abs, &[number], _) if is_integer(self) => self.magnitude(number),
            (Primitive::ToFloat, &[number], _) if is_integer(self) => {
                self.unbox(number, Kinds::INTEGER).map(Held::Float)
            }
            (Primitive::Truncate | Primitive::Floor, &[number], _) if class == FLOAT => {
                self.float_to_integer(number, primitive)
            }
            (Primitive::Sqrt, &[_, number], Some(kinds)) if kinds.is(Kinds::INTEGER.or(Kinds::FLOAT)) => {
                self.square_root(number, kinds)
            }
            _ => return None,
        })
    }

    /// Those that need no guard beyond the receiver's class.
    fn unguarded_primitive(&mut self, primitive: Primitive, call: &Call<'_>, class: ClassId) -> Outcome {
        let real_class = self.vm.class(class).lineage().find(|class| !class.is_singleton())?;
        Some(Some(match (primitive, &call.values[..]) {
            (Primitive::Class, [_]) => self.held_constant(real_class.value()),
            (Primitive::Identical, &[left, right]) | (Primitive::AreIdentical, &[_, left, right]) => {
                let test = self.are_identical(left, right);
                self.boolean(test)
            }
            (Primitive::Different, &[left, right])
                if self.method_of(class, known!("=="))?.primitive == Some(Primitive::Identical) =>
            {
                let test = self.are_identical(left, right);
                self.boolean(negated(test))
            }
            (Primitive::IsA, &[value, module]) | (Primitive::HasInstance, &[module, value]) => {
                self.is_a(value, module)?
            }
            (Primitive::InstanceOf, &[_, other]) => {
                let other = self.constant_of(other)?.cast::<Class>()?;
                self.held_constant((other == real_class).into())
            }
            (Primitive::RespondTo, &[_, name]) => self.responds(class, name)?,
            (Primitive::ArrayLength, &[array]) => return Some(self.array_length(array, false)),
            (Primitive::ArrayIsEmpty, &[array]) => {
                let Some(length) = self.array_length(array, false) else { return Some(None) };
                let zero = self.held_constant(Raw::int(0));
                let test = self.are_identical(length, zero);
                self.boolean(test)
            }
            (Primitive::ArrayFirst, &[array]) => return Some(self.element_or_nil(array, 0)),
            (Primitive::ArrayLast, &[array]) => return Some(self.element_or_nil(array, -1)),
            (Primitive::StringByteSize | Primitive::StringIsEmpty, &[text]) if class == STRING => {
                let text = self.tagged(text);
                let [_, count] = self.bytes(text);
                let is_empty = self.test_with(Test::Equal, count, 0);
                if primitive == Primitive::StringIsEmpty { self.boolean(is_empty) } else { self.tag(count) }
            }
            (Primitive::Negate | Primitive::Abs, &[number]) if class == FLOAT => {
                let float = self.unbox_known_float(number);
                Held::Float(
                    self.unary(if primitive == Primitive::Abs { Unary::FloatAbs } else { Unary::FloatNeg }, float),
                )
            }
            (Primitive::RangeBegin, &[range]) if class == RANGE => self.range_end(range, 0),
            (Primitive::RangeEnd, &[range]) if class == RANGE => self.range_end(range, 1),
            (Primitive::RangeIsExclusive, &[range]) if class == RANGE => self.is_exclusive(range),
            (Primitive::BlockArity | Primitive::BlockSpreads | Primitive::BlockCounts, [_]) => {
                self.about_block(primitive)?
            }
            _ => return None,
        }))
    }

    fn is_a(&mut self, value: Held, module: Held) -> Option<Held> {
        let target = self.constant_of(module)?.cast::<Class>()?;
        if let Some(class) = self.known_class(value) {
            // A class can gain a module, but never lose one or change its superclass.
            let descends = self.vm.class(class).descends_from(target);
            if descends || !target.is_module() {
                return Some(self.held_constant(descends.into()));
            }
        }
        let (node, module) = (self.tagged(value), self.tagged(module));
        let is_direct =
            if target.id == INTEGER { self.is_of_type(node, Type::INTEGER) } else { self.class_test(node, target.id) };
        if !target.is_module() && !target.has_subclasses.get() && target.id != INTEGER {
            self.assume(Assumption::NoSubclass(target.id));
            return Some(self.boolean(is_direct));
        }
        let asking = |this: &mut Self| Some([this.call_helper(helper!(is_a), &[node, module])]);
        let [answer] = self.choose(is_direct, Seldom::Neither, |this| Some([this.constant(Raw::TRUE)]), asking)?;
        Some(if self.bits_of(answer).is_some() { Held::Word(answer) } else { self.typed(answer, Type::BOOLEAN) })
    }

    fn responds(&mut self, class: ClassId, name: Held) -> Option<Held> {
        let name = self.constant_of(name)?.as_sym().filter(|_| self.sees_no_refinements())?;
        if self.vm.library.for_command.contains(&name) {
            return None;
        }
        let is_public = self.method_of(class, name).is_some_and(|method| method.visibility == Visibility::Public);
        if !is_public && self.method_of(class, known!("respond_to_missing?")).is_some_and(|method| !method.is_builtin) {
            return None;
        }
        Some(self.held_constant(is_public.into()))
    }

    fn range_end(&mut self, range: Held, index: usize) -> Held {
        let known = self.constant_of(range).and_then(Raw::as_range).map(|range| range.body().ends[index].get());
        if let Some(end) = known.filter(|end| !end.is_absent()) {
            return self.held_constant(end);
        }
        if let Some((_, ends)) = self.now.as_virtual(range) {
            return ends[index];
        }
        let range = self.tagged(range);
        let (end, nil) = (self.load_value(at(range, 8 + 8 * index)), self.constant(Raw::NIL));
        let is_absent = self.test_with(Test::Equal, end, Raw::ABSENT.bits() as i64);
        Held::Word(self.push(Op::Select(is_absent, nil, end), Rep::Tagged))
    }

    fn is_exclusive(&mut self, range: Held) -> Held {
        let constant =
            self.constant_of(range).and_then(Raw::object).map(Obj::header).filter(|header| header.is_frozen());
        if let Some(header) = constant.or(self.now.as_virtual(range).map(|(header, _)| header)) {
            return self.held_constant(header.has(Header::VARIANT).into());
        }
        let range = self.tagged(range);
        let test = self.has_flag(range, Header::VARIANT);
        self.boolean(test)
    }

    /// What the core library asks of its method's block, where that is a literal one.
    fn about_block(&mut self, question: Primitive) -> Option<Held> {
        let Held::Block(creator) = self.home_block() else { return None };
        let arity = arity(self.literal_func(creator)?.code(), false);
        Some(self.held_constant(match question {
            Primitive::BlockSpreads => (arity > 1).into(),
            Primitive::BlockCounts => (arity < 0).into(),
            _ => arity.into(),
        }))
    }

    fn push_unless_frozen(&mut self, array: Held, value: Held, call: &Call<'_>) -> Option<Held> {
        let array = self.expect_array(array, false)?;
        self.expect_unfrozen(array)?;
        self.array_push(array, value, call.window, call.dst)?;
        Some(Held::Word(array))
    }

    fn bit_of(&mut self, number: Held, position: Held) -> Option<Held> {
        let shifted = self.integer_arithmetic(Arithmetic::ShiftRight, number, position)?;
        let one = self.held_constant(Raw::int(1));
        self.integer_arithmetic(Arithmetic::And, shifted, one)
    }

    fn magnitude(&mut self, number: Held) -> Option<Held> {
        let zero = self.held_constant(Raw::int(0));
        let negative = self.integer_arithmetic(Arithmetic::Sub, zero, number)?;
        let (number, negative) = (self.tagged(number), self.tagged(negative));
        let is_negative = self.test_with(Test::Less, number, 0);
        let result = self.push(Op::Select(is_negative, negative, number), Rep::Word);
        Some(self.integer(result))
    }

    fn float_to_integer(&mut self, number: Held, rounding: Primitive) -> Option<Held> {
        let float = self.unbox_known_float(number);
        let mut whole: Node = self.unary(Unary::FloatToInt, float);
        // What does not fit, NaN too, comes out as the least integer.
        let moved = self.binary_with(Binary::Add, whole, 1 << 60);
        let is_small = self.test_with(Test::Below, moved, 1 << 61);
        self.guard(is_small)?;
        if rounding == Primitive::Floor {
            let (back, lower) = (self.unary(Unary::IntToFloat, whole), self.binary_with(Binary::Add, whole, -1));
            whole = self.push(Op::Select(holds(Test::FloatLess, float, back), lower, whole), Rep::Word);
        }
        Some(self.tag(whole))
    }

    fn square_root(&mut self, number: Held, kinds: Kinds) -> Option<Held> {
        let (float, zero) = (self.unbox(number, kinds)?, self.float_constant(0.0));
        self.guard(holds(Test::FloatLessOrEqual, zero, float))?;
        // Ruby's root of -0.0 is 0.0.
        let magnitude = self.unary(Unary::FloatAbs, float);
        Some(Held::Float(self.unary(Unary::Sqrt, magnitude)))
    }
}

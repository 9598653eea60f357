//! Operators: in line for the core types that they have met, by the interpreter's fast step for a mix, and as calls.

use inlay_compiler::{CallStyle, Reg, SiteId};
use inlay_jit::{Condition, Rep, Test, Value as Node};

use super::Builder;
use super::emit::{Seldom, helper, holds, negated};
use super::facts::{Changes, Type};
use super::numbers::order_test;
use super::sends::Call;
use super::state::Held;
use crate::class::Builtin;
use crate::code::{Flags, Kinds, Site};
use crate::interp::{Arithmetic, Order};
use crate::jit::helpers::{self, Step};
use crate::object::KeywordList;
use crate::value::{ARRAY, ClassId, HASH, Raw, STRING};

const NUMBERS: Kinds = Kinds::INTEGER.or(Kinds::FLOAT);

/// An operator's instruction, with what its operands are expected to be.
pub(super) struct Operation<'s> {
    pub call: Call<'s>,
    left: Held,
    right: Held,
    kinds: [Kinds; 2],
}

impl Operation<'_> {
    fn operands(&self) -> [(Held, Kinds); 2] {
        [(self.left, self.kinds[0]), (self.right, self.kinds[1])]
    }

    fn is_of_integers(&self) -> bool {
        self.kinds == [Kinds::INTEGER; 2]
    }

    /// Whether both are numbers, and one is always a float.
    fn is_of_floats(&self) -> bool {
        self.kinds.iter().all(|kinds| kinds.is(NUMBERS)) && self.kinds.iter().any(|kinds| kinds.is(Kinds::FLOAT))
    }
}

impl<'a> Builder<'a> {
    pub(super) fn site_of(&self, site: SiteId) -> &'a Site {
        &self.top().plan.func.sites()[site.0 as usize]
    }

    /// An operator with a receiver and maybe arguments. Its window is above the frame.
    pub(super) fn operation(&mut self, dst: Option<Reg>, site: SiteId, values: &[Held]) -> Operation<'a> {
        let (left, right) = (values[0], values.get(1).copied().unwrap_or_else(|| self.held_constant(Raw::NIL)));
        let call = Call {
            site: self.site_of(site),
            values: values.into(),
            keywords: KeywordList::NONE,
            block: self.held_constant(Raw::NIL),
            window: self.top().top(),
            dst,
            flags: if dst.is_some() { 0 } else { Flags::DISCARD },
            is_as_written: true,
        };
        Operation { call, left, right, kinds: [self.expected(left, 0), self.expected(right, 1)] }
    }

    /// Whether the site means the built-in method, as the core library's do whatever a script has defined.
    fn means(&mut self, operation: &Operation<'_>, builtin: Builtin) -> bool {
        operation.call.site.style == CallStyle::Core || self.relies_on(builtin)
    }

    /// The same for whichever kinds of number the left operand may be.
    fn means_for_numbers(&mut self, operation: &Operation<'_>, on_integers: Builtin, on_floats: Builtin) -> bool {
        let left = operation.kinds[0];
        (!left.meets(Kinds::INTEGER) || self.means(operation, on_integers))
            && (!left.meets(Kinds::FLOAT) || self.means(operation, on_floats))
    }

    pub(super) fn call_operator(&mut self, operation: &Operation<'_>) -> Option<Held> {
        let call = self.with_own_literal(operation);
        self.send(&call)
    }

    fn with_own_literal<'s>(&mut self, operation: &Operation<'s>) -> Call<'s> {
        let mut call = operation.call.clone();
        if call.site.borrows_literal {
            call.values[1] = self.copy_string(operation.right, false);
        }
        call
    }

    /// Tries the interpreter's fast step, which gives a value of `result`, and otherwise makes the call.
    fn by_step(&mut self, operation: &Operation<'_>, step: Step, result: Type, changes: Changes) -> Option<Held> {
        if operation.kinds[0] == Kinds::OTHER {
            return self.call_operator(operation);
        }
        let site = self.address_of(operation.call.site);
        self.by_helper(operation, (step as usize, site), result, changes)
    }

    /// The same with any helper that takes both operands and one more word.
    fn by_helper(
        &mut self,
        operation: &Operation<'_>,
        (function, detail): (usize, Node),
        result: Type,
        changes: Changes,
    ) -> Option<Held> {
        let arguments = [self.tagged(operation.left), self.tagged(operation.right), detail];
        let answer = self.call_helper(function, &arguments);
        self.typed(answer, result);
        self.change(changes);
        let is_done = |this: &mut Self, ()| negated(this.test_with(Test::Equal, answer, 0));
        let call_it = |this: &mut Self| {
            if operation.kinds[0].meets(Kinds::OTHER) {
                return this.call_operator(operation);
            }
            let call = this.with_own_literal(operation);
            this.send_unknown(&call)
        };
        let may_decline = self.is_wary() || operation.kinds.iter().any(|kinds| kinds.meets(Kinds::OTHER));
        self.chain(
            &[()],
            &is_done,
            &|_, ()| Some(Held::Word(answer)),
            may_decline.then_some(&call_it),
            operation.call.window,
        )
    }

    pub(super) fn arithmetic(&mut self, arithmetic: Arithmetic, operation: &Operation<'_>) -> Option<Held> {
        let (on_integers, on_floats) = arithmetic.builtins();
        if operation.is_of_integers() && !self.is_wary() && self.means(operation, on_integers) {
            return self.integer_arithmetic(arithmetic, operation.left, operation.right);
        }
        if let Some(on_floats) = on_floats.filter(|_| operation.is_of_floats() && !self.is_wary())
            && self.means_for_numbers(operation, on_integers, on_floats)
        {
            return self.float_arithmetic(arithmetic, operation.operands());
        }
        let is_push = arithmetic == Arithmetic::ShiftLeft
            && operation.kinds[0] == Kinds::ARRAY
            && !operation.call.site.borrows_literal;
        if is_push && !self.is_wary() && self.means(operation, Builtin::ArrayAppend) {
            let array = self.expect_class(operation.left, ARRAY)?;
            self.expect_unfrozen(array)?;
            self.array_push(array, operation.right, operation.call.window, operation.call.dst)?;
            return Some(Held::Word(array));
        }
        let step = match arithmetic {
            Arithmetic::Add => helpers::add,
            Arithmetic::Sub => helpers::sub,
            Arithmetic::Mul => helpers::mul,
            Arithmetic::Div => helpers::div,
            Arithmetic::Mod => helpers::modulo,
            Arithmetic::And => helpers::and,
            Arithmetic::Or => helpers::or,
            Arithmetic::Xor => helpers::xor,
            Arithmetic::ShiftRight => helpers::shift_right,
            Arithmetic::ShiftLeft if operation.kinds[0] == Kinds::STRING => {
                return self.by_step(operation, helpers::append_text, Type::VALUE, Changes::ITEMS);
            }
            Arithmetic::ShiftLeft => return self.by_step(operation, helpers::shift_left, Type::VALUE, Changes::ITEMS),
        };
        let has_step = operation.kinds[0].meets(NUMBERS)
            || (arithmetic == Arithmetic::Add && operation.kinds[0].meets(Kinds::STRING));
        if has_step { self.by_step(operation, step, Type::VALUE, Changes::NONE) } else { self.call_operator(operation) }
    }

    pub(super) fn order(&mut self, order: Order, operation: &Operation<'_>) -> Option<Held> {
        if operation.is_of_integers() && !self.is_wary() && self.means(operation, order.builtin()) {
            let (left, right) =
                (self.expect_type(operation.left, Type::INTEGER)?, self.expect_type(operation.right, Type::INTEGER)?);
            return Some(self.boolean(order_test(order, left, right, false)));
        }
        if operation.is_of_floats()
            && !self.is_wary()
            && self.means_for_numbers(operation, order.builtin(), Builtin::FloatOrder)
        {
            let (left, right) = self.exact_floats(operation.operands())?;
            return Some(self.boolean(order_test(order, left, right, true)));
        }
        let step = match order {
            _ if !operation.kinds[0].meets(NUMBERS) => return self.call_operator(operation),
            Order::Less => helpers::less,
            Order::LessOrEqual => helpers::less_or_equal,
            Order::Greater => helpers::greater,
            Order::GreaterOrEqual => helpers::greater_or_equal,
        };
        self.by_step(operation, step, Type::BOOLEAN, Changes::NONE)
    }

    /// The test for `==` or `===`, where it can be made in line.
    fn equality_test(&mut self, operation: &Operation<'_>) -> Option<Option<Condition>> {
        const BY_BITS: Kinds = Kinds::INTEGER.or(Kinds::SPECIAL);
        let Operation { left, right, kinds, .. } = *operation;
        let is_known_special = self.type_of(left).is(Type::SPECIAL);
        if (is_known_special || (kinds[0] == Kinds::SPECIAL && !self.is_wary()))
            && self.means(operation, Builtin::SpecialEquality)
        {
            self.expect_type(left, Type::SPECIAL)?;
            return Some(Some(self.are_identical(left, right)));
        }
        if self.is_wary() {
            return Some(None);
        }
        if kinds.iter().all(|kinds| kinds.is(BY_BITS))
            && self.means(operation, Builtin::IntegerEquality)
            && (operation.is_of_integers() || self.relies_on(Builtin::SpecialEquality))
        {
            for (held, kinds) in operation.operands() {
                self.expect_integer_or_special(held, kinds)?;
            }
            return Some(Some(self.are_identical(left, right)));
        }
        if kinds == [Kinds::STRING; 2] && self.means(operation, Builtin::StringEquality) {
            return self.have_same_text(left, right).map(Some);
        }
        if operation.is_of_floats()
            && self.means_for_numbers(operation, Builtin::IntegerEquality, Builtin::FloatEquality)
        {
            let (left, right) = self.exact_floats(operation.operands())?;
            return Some(Some(holds(Test::FloatEqual, left, right)));
        }
        Some(None)
    }

    fn expect_integer_or_special(&mut self, held: Held, kinds: Kinds) -> Option<()> {
        /// A bit for each value of the low three bits that such a word can have.
        const TAGS: i64 = 0b1011_1010;
        match kinds {
            Kinds::INTEGER => self.expect_type(held, Type::INTEGER).map(drop),
            Kinds::SPECIAL => self.expect_type(held, Type::SPECIAL).map(drop),
            _ if self.type_of(held).is(Type::INTEGER.or(Type::SPECIAL)) => Some(()),
            _ => {
                let (node, tags) = (self.tagged(held), self.word(TAGS));
                let tag = self.binary_with(inlay_jit::Binary::And, node, 7);
                let shifted = self.binary(inlay_jit::Binary::ShiftRight, tags, tag);
                let is_other = self.test_with(Test::NoBits, shifted, 1);
                self.guard(negated(is_other))
            }
        }
    }

    pub(super) fn equality(&mut self, is_equal: bool, operation: &Operation<'_>) -> Option<Held> {
        match self.equality_test(operation)? {
            Some(test) => Some(self.boolean(if is_equal { test } else { negated(test) })),
            None => self.by_step(
                operation,
                if is_equal { helpers::equal } else { helpers::unequal },
                Type::BOOLEAN,
                Changes::NONE,
            ),
        }
    }

    /// `pattern === value`
    pub(super) fn case_equality(&mut self, operation: &Operation<'_>) -> Option<Held> {
        match self.equality_test(operation)? {
            Some(test) => Some(self.boolean(test)),
            None => self.by_step(operation, helpers::matches, Type::BOOLEAN, Changes::NONE),
        }
    }

    pub(super) fn index(&mut self, operation: &Operation<'_>) -> Option<Held> {
        match operation.kinds {
            [Kinds::ARRAY, Kinds::INTEGER] if self.trusts(operation) && self.means(operation, Builtin::ArrayIndex) => {
                self.array_at(operation.left, operation.right, true)
            }
            [Kinds::HASH, _]
                if let Some(value) = self.known_entry(operation.left, operation.right)
                    && self.means(operation, Builtin::HashIndex) =>
            {
                Some(value)
            }
            [Kinds::STRING, Kinds::INTEGER] if !self.is_wary() && self.means(operation, Builtin::StringIndex) => self
                .character_at(operation.left, operation.right, &|this| {
                    this.by_step(operation, helpers::index, Type::VALUE, Changes::NONE)
                }),
            [Kinds::HASH, _] if let Some(known) = self.known_key(operation.right) => {
                self.by_helper(operation, (helper!(index_by_known_key), known), Type::VALUE, Changes::NONE)
            }
            [left, _] if left.meets(Kinds::HASH) => self.by_step(operation, helpers::index, Type::VALUE, Changes::NONE),
            [left, Kinds::INTEGER]
                if left.meets(Kinds::ARRAY.or(Kinds::STRING)) && !left.meets(Kinds::OTHER.or(Kinds::INTEGER)) =>
            {
                self.by_step(operation, helpers::index, Type::VALUE, Changes::NONE)
            }
            _ => self.call_operator(operation),
        }
    }

    /// Whether the kinds of the operands can be guarded, though the instruction may have exited for another reason.
    fn trusts(&self, operation: &Operation<'_>) -> bool {
        !self.seen().sights.is_empty() && self.request.misjudgements < 12 || self.known_class(operation.left).is_some()
    }

    pub(super) fn set_index(&mut self, operation: &Operation<'_>, value: Held) -> Option<()> {
        let Operation { left, right, kinds, .. } = *operation;
        if kinds == [Kinds::ARRAY, Kinds::INTEGER] && !self.is_wary() && self.means(operation, Builtin::ArraySetIndex) {
            return self.array_store(left, right, value, true);
        }
        if !kinds[0].meets(Kinds::HASH) && (kinds[1] != Kinds::INTEGER || kinds[0] == Kinds::OTHER) {
            return self.call_operator(operation).map(drop);
        }
        let arguments = [self.context(), self.tagged(left), self.tagged(right), self.tagged(value)];
        let is_set = self.call_plain(helper!(set_index), &arguments, Rep::Word);
        self.change(if kinds[0] == Kinds::HASH && self.known_class(left) == Some(HASH) {
            Changes::NONE
        } else {
            Changes::ITEMS
        });
        let is_done = |this: &mut Self, ()| negated(this.test_with(Test::Equal, is_set, 0));
        let call_it = |this: &mut Self| this.send_unknown(&operation.call).map(|_| Held::Nothing);
        let may_decline = self.is_wary() || kinds.iter().any(|kinds| kinds.meets(Kinds::OTHER));
        self.chain(
            &[()],
            &is_done,
            &|_, ()| Some(Held::Nothing),
            may_decline.then_some(&call_it),
            operation.call.window,
        )
        .map(drop)
    }

    pub(super) fn size(&mut self, operation: &Operation<'_>) -> Option<Held> {
        match operation.kinds[0] {
            Kinds::ARRAY if !self.is_wary() && self.means(operation, Builtin::ArraySize) => {
                self.expect_virtual_class(operation.left, ARRAY)?;
                self.array_length(operation.left, true)
            }
            kinds if kinds.is(Kinds::ARRAY.or(Kinds::STRING).or(Kinds::HASH)) => {
                self.by_step(operation, helpers::size, Type::INTEGER, Changes::NONE)
            }
            _ => self.call_operator(operation),
        }
    }

    /// As `expect_class`, but an object that has not been allocated stays so.
    fn expect_virtual_class(&mut self, held: Held, class: ClassId) -> Option<()> {
        if self.known_class(held) == Some(class) { Some(()) } else { self.expect_class(held, class).map(drop) }
    }

    /// `!`, `nil?` or `block_given?`, whose built-in method gives `test`.
    pub(super) fn plain_test(&mut self, builtin: Builtin, test: Condition, operation: &Operation<'_>) -> Option<Held> {
        if self.relies_on(builtin) {
            return Some(self.boolean(test));
        }
        let call = &operation.call;
        let on_class = |this: &mut Self, class: ClassId| match this.method_at(call.site, class) {
            Some(method) if method.is_builtin && method.original_name == method.name => Some(this.boolean(test)),
            Some(method) => this.call_method(call, class, method),
            None => this.send_unknown(call),
        };
        let on_any = |this: &mut Self| {
            let (value, site) = (this.tagged(operation.left), this.address_of(call.site));
            let is_plain = this.call_helper(helper!(has_plain_test), &[value, site]);
            let is_plain = |this: &mut Self, ()| negated(this.test_with(Test::Equal, is_plain, 0));
            this.chain(
                &[()],
                &is_plain,
                &|this, ()| Some(this.boolean(test)),
                Some(&|this| this.send_unknown(call)),
                call.window,
            )
        };
        self.by_class(operation.left, call.window, &on_class, &on_any)
    }

    pub(super) fn is_plain_array(&mut self, operation: &Operation<'_>) -> Option<Held> {
        if operation.kinds[0] == Kinds::ARRAY && !self.is_wary() && self.relies_on(Builtin::ArrayEach) {
            self.expect_virtual_class(operation.left, ARRAY)?;
            return Some(self.held_constant(Raw::TRUE));
        }
        self.by_step(operation, helpers::is_plain_array, Type::TRUE, Changes::NONE)
    }

    /// Gives a part for `Interpolate`, and whether that is known to need no `RequireString`.
    pub(super) fn stringify(&mut self, operation: &Operation<'_>) -> Option<()> {
        let (value, dst, after) = (operation.left, operation.call.dst?, self.top().position + 2);
        let is_plain = match operation.kinds[0] {
            _ if self.is_wary() => false,
            Kinds::STRING => self.expect_class(value, STRING).map(|_| true)?,
            Kinds::INTEGER if self.relies_on(Builtin::IntegerText) => {
                self.expect_type(value, Type::INTEGER).map(|_| true)?
            }
            _ => false,
        };
        let other = if is_plain {
            None
        } else {
            let node = self.tagged(value);
            let prints_itself = self.call_helper(helper!(prints_itself), &[node]);
            let needs_call = self.test_with(Test::Equal, prints_itself, 0);
            Some(self.split(negated(needs_call), Seldom::Neither))
        };
        self.set(dst, value);
        self.wait_at(after);
        self.resume(other?);
        let text = self.call_operator(operation)?;
        self.set(dst, text);
        Some(())
    }
}

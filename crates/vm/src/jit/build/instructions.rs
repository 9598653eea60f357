//! Each instruction, by the part of the builder that knows it. One that none knows is run by the interpreter's own code.

use inlay_compiler::Insn::{self, *};
use inlay_compiler::{Question, Reg, SiteId};
use inlay_jit::{Op, Rep, Target};

use super::Builder;
use super::arguments::Operands;
use super::calls::Registers;
use super::emit::{Seldom, helper, negated};
use super::facts::{Changes, Type};
use super::objects::MOST_ITEMS;
use super::operators::Operation;
use super::sends::Call;
use super::state::{Held, Moment};
use crate::class::{Builtin, Class};
use crate::code::{Kinds, Site};
use crate::interp::{Arithmetic, Order};
use crate::jit::assumption::Assumption;
use crate::jit::unit::Reason;
use crate::object::{Gc, KeywordList, Kind};
use crate::runtime::Mould;
use crate::value::{ARRAY, OBJECT, Raw, STRING};

impl<'a> Builder<'a> {
    pub(super) fn build_instruction(&mut self, insn: &Insn) -> Option<()> {
        if let Some((left, right)) = insn.operator_operands() {
            return self.build_operator(insn, left, right);
        }
        let func = self.top().plan.func;
        let (dst, result) = match *insn {
            Move { dst, src } => (dst, self.get(src)),
            MovePair { dst, first, second } => {
                let first = self.get(first);
                self.set(dst, first);
                (Reg(dst.0 + 1), self.get(second))
            }
            LoadNil { dst } => (dst, self.held_constant(Raw::NIL)),
            LoadBool { dst, value } => (dst, self.held_constant(value.into())),
            LoadInt { dst, value } => (dst, self.held_constant(value.into())),
            LoadTwoInts { dst, first, second } => {
                let first = self.held_constant(Raw::int(first.into()));
                self.set(dst, first);
                (Reg(dst.0 + 1), self.held_constant(Raw::int(second.into())))
            }
            LoadLiteral { dst, literal } => (dst, self.literal(literal)?),
            NewEmpty { dst, literal } => {
                let Some(mould) = func.known_literal(literal.0) else { return self.leave(Reason::Unreached) };
                (dst, self.new_empty((func, literal), Mould::of(mould)))
            }
            LoadString { dst, is_chilled, literal } => {
                let text = self.literal(literal)?;
                (dst, self.copy_string(text, is_chilled))
            }
            LoadFrozen { dst, literal, .. } if self.relies_on(Builtin::StringFreeze) => (dst, self.literal(literal)?),
            ClearLocals { first, count } => {
                let nil = self.held_constant(Raw::NIL);
                (first.0..first.0 + count).for_each(|register| self.set(Reg(register), nil));
                return Some(());
            }
            LoadOnce { dst, slot, offset } => {
                let Some(value) = func.known_literal(slot.into()) else { return self.leave(Reason::Unreached) };
                let value = self.held_constant(value);
                self.set(dst, value);
                return self.jump(offset);
            }
            LoadObjectClass { dst } => (dst, self.held_constant(self.vm.class(OBJECT).value())),
            GetOuter { dst, depth, local } => (dst, self.get_outer(depth, local)),
            ForwardBlock { dst } => (dst, self.block_to_forward()),
            MakeBlock { dst, child } if self.vm.block_func(func, child).is_ok() => (dst, Held::Block(self.depth())),
            _ => return self.build_variable(insn),
        };
        self.set(dst, result);
        Some(())
    }

    fn literal(&mut self, literal: inlay_compiler::LiteralId) -> Option<Held> {
        match self.top().plan.func.known_literal(literal.0) {
            Some(value) => Some(self.held_constant(value)),
            None => self.leave(Reason::Unreached),
        }
    }

    /// Gives `dst` a helper's answer, or else has the interpreter run the instruction.
    fn answer_or_step(&mut self, dst: Reg, function: usize, arguments: &[inlay_jit::Value]) -> Option<()> {
        let answer = self.call_helper(function, arguments);
        let result = self.unless_declined(answer, &|this| this.step().map(|()| this.get(dst)))?;
        self.set(dst, result);
        Some(())
    }

    fn build_variable(&mut self, insn: &Insn) -> Option<()> {
        match *insn {
            SetOuter { src, depth, local } => {
                let value = self.get(src);
                self.set_outer(depth, local, value);
            }
            GetIvar { dst, site } => {
                let (this, site) = (self.get(Reg(0)), self.site_of(site));
                let value = self.get_ivar(this, site.name.get(), Some(site))?;
                self.set(dst, value);
            }
            SetIvar { src, site } => {
                let (this, site, value) = (self.get(Reg(0)), self.site_of(site), self.get(src));
                self.set_ivar(this, site.name.get(), value, |builder| builder.set_ivar_at(site, this, value))?;
            }
            GetGlobal { dst, site } if crate::interp::ops::get_global(self.vm, self.site_of(site)).is_some() => {
                let site = self.address_of(self.site_of(site));
                self.answer_or_step(dst, helper!(get_global), &[site])?;
            }
            SetGlobal { src, site } if crate::interp::ops::get_global(self.vm, self.site_of(site)).is_some() => {
                let value = self.get(src);
                let arguments = [self.address_of(self.site_of(site)), self.tagged(value)];
                let is_set = self.call_helper(helper!(set_global), &arguments);
                self.unless_declined(is_set, &Builder::step_to_nothing)?;
            }
            GetClassVar { dst, site } => {
                let site = self.address_of(self.site_of(site));
                self.answer_or_step(dst, helper!(get_class_var), &[site])?;
            }
            GetConst { dst, site } => return self.get_constant(dst, None, site),
            GetScopedConst { dst, scope, site } => {
                let scope = self.get(scope);
                return self.get_constant(dst, Some(scope), site);
            }
            Defined { dst, question: Question::Ivar, site, .. } => {
                let (this, name) = (self.get(Reg(0)), self.site_of(site).name.get());
                let arguments = [self.tagged(this), self.word(name.0.into())];
                let answer = self.call_helper(helper!(has_variable), &arguments);
                let answer = self.typed(answer, Type::BOOLEAN);
                self.set(dst, answer);
            }
            Defined { dst, question: Question::Const, site, .. } if self.settled_constant(None, site).is_some() => {
                let answer = self.held_constant(Raw::TRUE);
                self.set(dst, answer);
            }
            _ => return self.build_control(insn),
        }
        Some(())
    }

    /// The value of the site's constant, if reading it runs no Ruby. The code then relies on that.
    fn settled_constant(&mut self, scope: Option<Gc<Class>>, site: SiteId) -> Option<Raw> {
        let (func, name) = (self.top().plan.func, self.site_of(site).name.get());
        let value = self.vm.settled_constant(func, scope, name)?;
        self.assume(Assumption::Constant { func, scope, name, value });
        Some(value)
    }

    fn get_constant(&mut self, dst: Reg, scope: Option<Held>, site: SiteId) -> Option<()> {
        let module = scope.and_then(|scope| self.constant_of(scope)?.cast::<Class>());
        if let Some(scope) = scope.filter(|_| module.is_none()) {
            let arguments = [self.address_of(self.site_of(site)), self.tagged(scope)];
            return self.answer_or_step(dst, helper!(scoped_constant), &arguments);
        }
        let Some(value) = self.settled_constant(module, site) else { return self.step() };
        let value = self.receiver_constant(value);
        self.set(dst, value);
        Some(())
    }

    fn build_control(&mut self, insn: &Insn) -> Option<()> {
        match *insn {
            Jump { offset } => self.jump(offset),
            Branch { test, when, offset } => {
                let value = self.get(test);
                let is_falsy = negated(self.is_truthy(value));
                self.branch_on_type(value, Type::FALSY, is_falsy, !when, offset)
            }
            BranchNil { test, when, offset } => {
                let value = self.get(test);
                let is_nil = self.is_nil(value);
                self.branch_on_type(value, Type::NIL, is_nil, when, offset)
            }
            BranchGiven { param, offset } => self.branch_if_given(param, offset),
            BranchBlock { when, offset } => {
                let block = self.home_block();
                let has_none = self.is_nil(block);
                self.branch_on_type(block, Type::NIL, has_none, !when, offset)
            }
            Switch { subject, table, count } => {
                let (subject, table) = (self.get(subject), self.get(table));
                self.switch(subject, table, count.into())
            }
            Return { src } | ReturnFromBlock { src } | Break { src } => match (self.get(src), insn) {
                (result, Return { .. }) => self.return_value(result),
                (result, Break { .. }) => self.break_out(result),
                (result, _) => self.return_from_block(result),
            },
            CallEnsure { link, offset } => {
                let position = self.top().position;
                let back = self.held_constant(Raw::int(position as i64 + 1));
                self.run_clause(link, back, offset.target(position))
            }
            Resume { .. } => self.end_clause(),
            _ => self.build_call(insn),
        }
    }

    fn branch_if_given(&mut self, param: Reg, offset: inlay_compiler::Offset) -> Option<()> {
        let (value, absent, nil) = (self.get(param), self.held_constant(Raw::ABSENT), self.held_constant(Raw::NIL));
        let is_absent = self.are_identical(value, absent);
        let given = match self.outcome(is_absent) {
            Some(false) => return self.jump(offset),
            Some(true) => None,
            None => Some(self.split(is_absent, Seldom::Neither)),
        };
        self.set(param, nil);
        self.wait_at(self.top().position + 1);
        self.resume(given?);
        if let Held::Word(node) = value {
            self.narrow(node, Type::VALUE);
        }
        self.jump(offset)
    }

    fn build_operator(&mut self, insn: &Insn, left: Reg, right: Option<Reg>) -> Option<()> {
        let (mut dst, mut number) = (Reg(0), 0);
        insn.for_each_operand(|_, operand| match operand {
            inlay_compiler::Operand::Registers { first, access: inlay_compiler::Access::Write, .. } => dst = first,
            inlay_compiler::Operand::Number(given) => number = given,
            _ => {}
        });
        let values = [
            self.get(left),
            right.map(|right| self.get(right)).unwrap_or_else(|| self.held_constant(Raw::int(number))),
        ];
        let operation = &self.operation(Some(dst), insn.site()?, &values);
        let result = match insn {
            Add { .. } | AddInt { .. } => self.arithmetic(Arithmetic::Add, operation),
            Sub { .. } | SubInt { .. } => self.arithmetic(Arithmetic::Sub, operation),
            Mul { .. } | MulInt { .. } => self.arithmetic(Arithmetic::Mul, operation),
            Div { .. } | DivInt { .. } => self.arithmetic(Arithmetic::Div, operation),
            Mod { .. } | ModInt { .. } => self.arithmetic(Arithmetic::Mod, operation),
            BitAnd { .. } | BitAndInt { .. } => self.arithmetic(Arithmetic::And, operation),
            BitOr { .. } => self.arithmetic(Arithmetic::Or, operation),
            BitXor { .. } => self.arithmetic(Arithmetic::Xor, operation),
            ShiftLeft { .. } => self.arithmetic(Arithmetic::ShiftLeft, operation),
            ShiftRight { .. } => self.arithmetic(Arithmetic::ShiftRight, operation),
            Lt { .. } | TestLt { .. } | TestLtInt { .. } => self.order(Order::Less, operation),
            Le { .. } | TestLe { .. } | TestLeInt { .. } => self.order(Order::LessOrEqual, operation),
            Gt { .. } | TestGt { .. } | TestGtInt { .. } => self.order(Order::Greater, operation),
            Ge { .. } | TestGe { .. } | TestGeInt { .. } => self.order(Order::GreaterOrEqual, operation),
            Eq { .. } | TestEq { .. } | TestEqInt { .. } => self.equality(true, operation),
            Ne { .. } | TestNe { .. } | TestNeInt { .. } => self.equality(false, operation),
            TestCase { .. } => self.case_equality(operation),
            Index { .. } => self.index(operation),
            _ => self.call_operator(operation),
        }?;
        self.set(dst, result);
        Some(())
    }

    fn unary_operation(&mut self, dst: Reg, src: Reg, site: SiteId) -> (Held, Operation<'a>) {
        let value = self.get(src);
        (value, self.operation(Some(dst), site, &[value]))
    }

    fn build_call(&mut self, insn: &Insn) -> Option<()> {
        let (dst, result) = match *insn {
            Send { dst, base, receiver, site }
            | SendBlock { dst, base, receiver, site }
            | SendSpread { dst, base, receiver, site }
            | OptNew { dst, base, receiver, site } => {
                (dst, self.with_arguments(Operands { dst, base, receiver, site }, &|this, call| this.send(&call))?)
            }
            Super { dst, base, site } => {
                let call_super = |this: &mut Self, call: Call<'a>| {
                    let block = if call.site.has_block { call.block } else { this.block_to_forward() };
                    this.call_super(&Call { block, is_as_written: false, ..call })
                };
                (dst, self.with_arguments(Operands { dst, base, receiver: Reg(0), site }, &call_super)?)
            }
            Yield { dst, base, count } => {
                let nil = self.held_constant(Raw::NIL);
                let values = [nil].into_iter().chain((1..=count).map(|index| self.get(Reg(base.0 + index)))).collect();
                let (block, window) = (self.home_block(), self.top().register(base));
                let site = &Site::nameless();
                let call = Call {
                    site,
                    values,
                    keywords: KeywordList::NONE,
                    block: nil,
                    window,
                    dst: Some(dst),
                    flags: 0,
                    is_as_written: false,
                };
                (dst, self.yield_to(block, &call)?)
            }
            YieldSpread { dst, base, site } => {
                let yield_them = |this: &mut Self, mut call: Call<'a>| {
                    if call.keywords != KeywordList::NONE {
                        return this.step_for(&call);
                    }
                    call.values[0] = this.held_constant(Raw::NIL);
                    let block = this.home_block();
                    this.yield_to(block, &call)
                };
                (dst, self.with_arguments(Operands { dst, base, receiver: Reg(0), site }, &yield_them)?)
            }
            SetIndex { target, key, value, site } => {
                let values = [target, key, value].map(|register| self.get(register));
                let operation = self.operation(None, site, &values);
                return self.set_index(&operation, values[2]);
            }
            Not { dst, src, site } | TestNot { dst, src, site } => {
                let (value, operation) = self.unary_operation(dst, src, site);
                let test = negated(self.is_truthy(value));
                (dst, self.plain_test(Builtin::Not, test, &operation)?)
            }
            IsNil { dst, src, site } | TestNil { dst, src, site } => {
                let (value, operation) = self.unary_operation(dst, src, site);
                let test = self.is_nil(value);
                (dst, self.plain_test(Builtin::NilTest, test, &operation)?)
            }
            HasBlock { dst, site } | TestBlock { dst, site } => {
                let (block, (_, operation)) = (self.home_block(), self.unary_operation(dst, Reg(0), site));
                let test = negated(self.is_nil(block));
                (dst, self.plain_test(Builtin::BlockTest, test, &operation)?)
            }
            IsPlainArray { dst, site } => {
                let (_, operation) = self.unary_operation(dst, Reg(0), site);
                (dst, self.is_plain_array(&operation)?)
            }
            Size { dst, src, site } => {
                let (_, operation) = self.unary_operation(dst, src, site);
                (dst, self.size(&operation)?)
            }
            Stringify { dst, src, site } => {
                let (_, operation) = self.unary_operation(dst, src, site);
                return self.stringify(&operation);
            }
            _ => return self.build_collection(insn),
        };
        self.set(dst, result);
        Some(())
    }

    pub(super) fn values_from(&mut self, first: Reg, count: usize) -> Registers {
        (0..count).map(|index| self.get(Reg(first.0 + index as u16))).collect()
    }

    /// Puts registers in the stack, and gives their address and their count.
    fn list_in_stack(&mut self, first: Reg, count: usize) -> [inlay_jit::Value; 2] {
        let values = self.values_from(first, count);
        [self.write_window(self.top().register(first), &values), self.word(count as i64)]
    }

    fn build_collection(&mut self, insn: &Insn) -> Option<()> {
        let (dst, result) = match *insn {
            NewArray { dst, first, count } if usize::from(count) <= MOST_ITEMS => {
                let items = self.values_from(first, count.into());
                // An empty literal is nearly always about to grow.
                (dst, self.new_array_with_room(&items, if count == 0 { 4 } else { items.len() }, ARRAY))
            }
            NewArray { dst, first, count } => {
                let arguments = self.list_in_stack(first, count.into());
                let array = self.call_helper(helper!(new_array), &arguments);
                (dst, self.note_new(array, ARRAY))
            }
            NewHash { dst, first, pairs } if let Some(hash) = self.new_small_hash(first, pairs.into()) => (dst, hash),
            NewHash { dst, first, pairs } => {
                let arguments = self.list_in_stack(first, 2 * usize::from(pairs));
                return self.answer_or_step(dst, helper!(new_hash), &arguments);
            }
            NewRange { dst, left, right, exclusive } if !self.is_wary() => {
                let ends = [self.get(left), self.get(right)];
                for (index, &end) in ends.iter().enumerate() {
                    match self.expected(end, index) {
                        _ if self.type_of(end) == Type::NIL => {}
                        Kinds::INTEGER => _ = self.expect_type(end, Type::INTEGER)?,
                        _ => return self.step(),
                    }
                }
                (dst, self.new_range(ends, exclusive))
            }
            ArrayLen { dst, array } => {
                let array = self.get(array);
                (dst, self.array_length(array, false)?)
            }
            ArrayAt { dst, array, index } => {
                let (array, index) = (self.get(array), self.get(index));
                (dst, self.array_at(array, index, false)?)
            }
            ArrayPush { array, first, count: 1 } => {
                let (array, value) = (self.get(array), self.get(first));
                let array = self.expect_array(array, false)?;
                return self.array_push(array, value, self.top().top(), None);
            }
            Splat { dst, src } if self.is_seen_as_array(src) => {
                let array = self.get(src);
                (
                    dst,
                    if self.virtual_items(array).is_some() {
                        array
                    } else {
                        Held::Word(self.expect_class(array, ARRAY)?)
                    },
                )
            }
            Destructure { dst, src, before, after: 0, rest: false } if self.is_seen_as_array(src) => {
                let array = self.get(src);
                let items = self.leading_items(array, before.into(), self.is_wary())?;
                items.into_iter().zip(dst.0..).for_each(|(item, register)| self.set(Reg(register), item));
                return Some(());
            }
            ToBlock { dst, src } => {
                let value = self.get(src);
                let is_symbol = self.type_of(value).is(Type::SYMBOL) && !self.top().plan.func.is_refined;
                if !(is_symbol && self.relies_on(Builtin::SymbolToProc)) {
                    let arguments = [self.constant(self.top().plan.func.value()), self.tagged(value)];
                    return self.answer_or_step(dst, helper!(to_block), &arguments);
                }
                (dst, value)
            }
            RequireString { dst, .. } if !self.is_wary() => {
                let text = self.get(dst);
                return self.expect_kind(text, Kind::String).map(drop);
            }
            Interpolate { dst, first, count, is_utf8 } => (dst, self.interpolate(dst, first, count.into(), is_utf8)),
            StoreOnce { .. }
            | RunBody { .. }
            | DefineMethod { .. }
            | DefineSingletonMethod { .. }
            | OpenClass { .. }
            | OpenModule { .. }
            | OpenSingleton { .. }
            | Alias { .. }
            | Undef { .. }
            | LoadFrozen { .. }
            | MakeBlock { .. } => {
                return self.leave(Reason::Handover);
            }
            _ => return self.step(),
        };
        self.set(dst, result);
        Some(())
    }

    fn is_seen_as_array(&mut self, register: Reg) -> bool {
        let held = self.get(register);
        self.virtual_items(held).is_some()
            || (self.expected(held, 0) == Kinds::ARRAY && self.note().runs > 0 && !self.is_wary_of_all())
    }

    /// It may raise or collect, but runs no Ruby.
    fn interpolate(&mut self, dst: Reg, first: Reg, count: usize, is_utf8: bool) -> Held {
        let [parts, count] = self.list_in_stack(first, count);
        let exit = self.site(&Moment::InCall { window: self.top().top() }, Reason::Call(Some(dst)));
        let arguments = [self.context(), self.frame_address(self.depth()), parts, count, self.word(is_utf8.into())];
        let target = Target::C(self.word(helper!(interpolate) as i64));
        let text =
            self.push(Op::Call { target, arguments: self.graph.list(&arguments), exit: Some(exit) }, Rep::Tagged);
        self.change(Changes::COLLECTION);
        self.note_new(text, STRING)
    }
}

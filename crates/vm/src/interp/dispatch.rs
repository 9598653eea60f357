//! The loop: one `match` over instructions. An arm names its fast step, and its finish, which is out of line.
//!
//! Operands are matched by reference, so that those which only a slow path needs take no machine register.

use std::hint::{cold_path, unreachable_unchecked};

use inlay_compiler::Insn::*;
use inlay_compiler::{Reg, SiteId};

use super::cursor::Cursor;
use super::operators::{Arithmetic, Order};
use super::{operators, ops};
use crate::class::{Body, Builtin, Result, Way};
use crate::code::{BlockTarget, Cached, Callee, Flags, Plan, ShortCut};
use crate::object::Array;
use crate::runtime::{Pause, SiteKind, Vm};
use crate::value::Raw;

/// Runs until the frame that returns to Rust ends, or something starts to unwind, or it has to pause. The copy
/// that is `RECORDING` fills the profiles and serves tracers, so that the other need not.
#[inline(never)]
#[rustfmt::skip]
pub(super) fn dispatch<const RECORDING: bool>(vm: &Vm, is_beginning: bool) -> Result<Raw> {
    // SAFETY: the stack holds a frame that is ready to go on, and each arm uses the operands of its own instruction.
    let mut at = unsafe { Cursor::of(vm.stack.running()) };
    if is_beginning {
        at.pass_first_safepoint::<RECORDING>(vm)?;
    }
    'fetch: loop {
        if RECORDING {
            if !vm.needs_recording_loop(at.frame) {
                return Err(at.pause(vm, Pause::ChangeOver));
            }
            if vm.tracing.follows(at.frame) {
                at.save(vm);
                vm.announce_step(at.frame)?;
            } else {
                vm.observe(at.frame, at.position());
            }
        }
        // An operator whose fast step does not apply breaks out of this, to the call that they all share.
        let (dst, site, left, right) = 'operator: {
            macro_rules! slow { ($rest:expr) => {{ cold_path(); at.finish::<RECORDING>(vm, $rest)? }} }
            macro_rules! rare { () => {{ let insn = at.insn(); slow!(|frame| vm.step(frame, insn)) }} }
            macro_rules! give_or_rare { ($dst:expr, $step:expr) => {
                match $step {
                    Some(value) => at.give($dst, value),
                    None => rare!(),
                }
            }}
            macro_rules! unless_traced { ($step:expr) => {
                if RECORDING && vm.tracing.follows_operators(at.frame) { None } else { $step }
            }}
            macro_rules! give { ($dst:expr, $site:expr, $($step:ident)::+ $(.$method:ident)? ($left:expr, $right:expr)) => {
                match unless_traced!($($step)::+ $(.$method)? (vm, $left, $right, || at.site($site))) {
                    Some(value) => at.give($dst, value.into()),
                    None => break 'operator ($dst, $site, $left, $right),
                }
            }}
            macro_rules! branch { ($dst:expr, $site:expr, $($step:ident)::+ $(.$method:ident)? ($left:expr, $right:expr)) => {
                match unless_traced!($($step)::+ $(.$method)? (vm, $left, $right, || at.site($site))) {
                    Some(holds) => at.branch::<RECORDING>(vm, holds)?,
                    None => break 'operator ($dst, $site, $left, $right),
                }
            }}
            let int = |number: &i16| Raw::int((*number).into());

            match at.insn() {
                Move { dst, src } => at.give(dst, at.get(src)),
                MovePair { dst, first, second } => {
                    at.set(dst, at.get(first));
                    at.give(&Reg(dst.0 + 1), at.get(second));
                }
                LoadNil { dst } => at.give(dst, Raw::NIL),
                LoadBool { dst, value } => at.give(dst, (*value).into()),
                LoadInt { dst, value } => at.give(dst, (*value).into()),
                LoadTwoInts { dst, first, second } => {
                    at.set(dst, int(first));
                    at.give(&Reg(dst.0 + 1), int(second));
                }
                LoadLiteral { dst, literal } => give_or_rare!(dst, at.frame.func().known_literal(literal.0)),
                LoadString { dst, is_chilled, literal } => {
                    let text = at.frame.func().known_literal(literal.0);
                    give_or_rare!(dst, text.map(|text| ops::copy_string(vm, text, *is_chilled)))
                }
                LoadFrozen { dst, literal, .. } => {
                    let text = at.frame.func().known_literal(literal.0);
                    give_or_rare!(dst, text.filter(|_| vm.intact.has(Builtin::StringFreeze)))
                }
                ClearLocals { first, count } => {
                    for index in 0..usize::from(*count) {
                        // SAFETY: the verifier has checked the range. The store is volatile so that this stays a plain
                        // loop: a frame has too few locals for anything else.
                        unsafe { at.place(first).add(index).write_volatile(Raw::NIL) };
                    }
                    at.next();
                }
                LoadOnce { dst, slot, offset } => match at.frame.func().known_literal((*slot).into()) {
                    Some(value) => {
                        at.set(dst, value);
                        at.jump::<RECORDING>(vm, offset)?;
                    }
                    None => at.next(),
                },

                // SAFETY: the verifier has checked that there are so many scopes.
                GetOuter { dst, depth, local } => at.give(dst, unsafe { at.frame.enclosing(*depth) }.get(*local)),
                SetOuter { src, depth, local } => {
                    // SAFETY: as above.
                    vm.store_variable(unsafe { at.frame.enclosing(*depth) }, *local, at.get(src));
                    at.next();
                }
                GetIvar { dst, site } => match ops::get_ivar(at.this(), at.site(site)) {
                    Some(value) => at.give(dst, value),
                    None => {
                        cold_path();
                        at.give(dst, vm.finish_get_ivar(at.this(), at.site(site)))
                    }
                },
                SetIvar { src, site } => match ops::set_ivar(vm, at.this(), at.site(site), at.get(src)) {
                    true => at.next(),
                    false => {
                        let (this, site, value) = (at.this(), at.site(site), at.get(src));
                        slow!(|_| vm.finish_set_ivar(this, site, value))
                    }
                },
                GetGlobal { dst, site } => give_or_rare!(dst, ops::get_global(vm, at.site(site))),
                SetGlobal { src, site } => match ops::set_global(vm, at.site(site), at.get(src)) {
                    true => at.next(),
                    false => rare!(),
                },
                GetConst { dst, site } => give_or_rare!(dst, ops::constant(at.site(site), None)),
                GetScopedConst { dst, scope, site } => {
                    give_or_rare!(dst, ops::constant(at.site(site), Some(at.get(scope))))
                }

                Jump { offset } => at.jump::<RECORDING>(vm, offset)?,
                Branch { test, when, offset } => at.jump_if::<RECORDING>(vm, at.get(test).is_truthy() == *when, offset)?,
                BranchNil { test, when, offset } => at.jump_if::<RECORDING>(vm, at.get(test).is_nil() == *when, offset)?,
                BranchGiven { param, offset } => match at.get(param) {
                    Raw::ABSENT => at.give(param, Raw::NIL),
                    _ => at.jump::<RECORDING>(vm, offset)?,
                },
                BranchBlock { when, offset } => at.jump_if::<RECORDING>(vm, at.frame.has_block() == *when, offset)?,
                Switch { subject, table, count } => at.skip(1 + ops::switch(vm, at.get(table), at.get(subject), *count)),

                Add { dst, left, right, site } => give!(dst, site, Arithmetic::Add.apply(at.get(left), at.get(right))),
                Sub { dst, left, right, site } => give!(dst, site, Arithmetic::Sub.apply(at.get(left), at.get(right))),
                Mul { dst, left, right, site } => give!(dst, site, Arithmetic::Mul.apply(at.get(left), at.get(right))),
                Div { dst, left, right, site } => give!(dst, site, Arithmetic::Div.apply(at.get(left), at.get(right))),
                Mod { dst, left, right, site } => give!(dst, site, Arithmetic::Mod.apply(at.get(left), at.get(right))),
                BitAnd { dst, left, right, site } => give!(dst, site, Arithmetic::And.apply(at.get(left), at.get(right))),
                BitOr { dst, left, right, site } => give!(dst, site, Arithmetic::Or.apply(at.get(left), at.get(right))),
                BitXor { dst, left, right, site } => give!(dst, site, Arithmetic::Xor.apply(at.get(left), at.get(right))),
                ShiftLeft { dst, left, right, site } => give!(dst, site, operators::shift_left(at.get(left), at.get(right))),
                ShiftRight { dst, left, right, site } => give!(dst, site, Arithmetic::ShiftRight.apply(at.get(left), at.get(right))),
                AddInt { dst, left, right, site } => give!(dst, site, Arithmetic::Add.apply(at.get(left), int(right))),
                SubInt { dst, left, right, site } => give!(dst, site, Arithmetic::Sub.apply(at.get(left), int(right))),
                MulInt { dst, left, right, site } => give!(dst, site, Arithmetic::Mul.apply(at.get(left), int(right))),
                DivInt { dst, left, right, site } => give!(dst, site, Arithmetic::Div.apply(at.get(left), int(right))),
                ModInt { dst, left, right, site } => give!(dst, site, Arithmetic::Mod.apply(at.get(left), int(right))),
                BitAndInt { dst, left, right, site } => give!(dst, site, Arithmetic::And.apply(at.get(left), int(right))),
                Index { dst, left, right, site } => give!(dst, site, operators::index(at.get(left), at.get(right))),
                SetIndex { target, key, value, site } => {
                    let [target, key, value] = [at.get(target), at.get(key), at.get(value)];
                    if unless_traced!(Some(operators::set_index(vm, target, key, value))) == Some(true) {
                        at.next();
                    } else {
                        vm.count_use(RECORDING.then_some(SiteKind::Call));
                        slow!(|frame| vm.send_operator(frame, frame.site(*site), &[target, key, value], Flags::DISCARD))
                    }
                }
                Not { dst, src, site } => give!(dst, site, operators::not(at.get(src), Raw::NIL)),
                IsNil { dst, src, site } => give!(dst, site, operators::is_nil(at.get(src), Raw::NIL)),
                HasBlock { dst, site } => give!(dst, site, operators::has_block(at.this(), at.frame.home().block.get())),
                IsPlainArray { dst, site } => give!(dst, site, operators::is_plain_array(at.this(), Raw::NIL)),
                Size { dst, src, site } => give!(dst, site, operators::size(at.get(src), Raw::NIL)),

                Lt { dst, left, right, site } => give!(dst, site, Order::Less.apply(at.get(left), at.get(right))),
                Le { dst, left, right, site } => give!(dst, site, Order::LessOrEqual.apply(at.get(left), at.get(right))),
                Gt { dst, left, right, site } => give!(dst, site, Order::Greater.apply(at.get(left), at.get(right))),
                Ge { dst, left, right, site } => give!(dst, site, Order::GreaterOrEqual.apply(at.get(left), at.get(right))),
                Eq { dst, left, right, site } => give!(dst, site, operators::equal(at.get(left), at.get(right))),
                Ne { dst, left, right, site } => give!(dst, site, operators::unequal(at.get(left), at.get(right))),
                TestLt { dst, left, right, site } => branch!(dst, site, Order::Less.apply(at.get(left), at.get(right))),
                TestLe { dst, left, right, site } => branch!(dst, site, Order::LessOrEqual.apply(at.get(left), at.get(right))),
                TestGt { dst, left, right, site } => branch!(dst, site, Order::Greater.apply(at.get(left), at.get(right))),
                TestGe { dst, left, right, site } => branch!(dst, site, Order::GreaterOrEqual.apply(at.get(left), at.get(right))),
                TestEq { dst, left, right, site } => branch!(dst, site, operators::equal(at.get(left), at.get(right))),
                TestNe { dst, left, right, site } => branch!(dst, site, operators::unequal(at.get(left), at.get(right))),
                TestLtInt { dst, left, right, site } => branch!(dst, site, Order::Less.apply(at.get(left), int(right))),
                TestLeInt { dst, left, right, site } => branch!(dst, site, Order::LessOrEqual.apply(at.get(left), int(right))),
                TestGtInt { dst, left, right, site } => branch!(dst, site, Order::Greater.apply(at.get(left), int(right))),
                TestGeInt { dst, left, right, site } => branch!(dst, site, Order::GreaterOrEqual.apply(at.get(left), int(right))),
                TestEqInt { dst, left, right, site } => branch!(dst, site, operators::equal(at.get(left), int(right))),
                TestNeInt { dst, left, right, site } => branch!(dst, site, operators::unequal(at.get(left), int(right))),
                TestCase { dst, left, right, site } => branch!(dst, site, operators::matches(at.get(left), at.get(right))),
                TestNot { dst, src, site } => branch!(dst, site, operators::not(at.get(src), Raw::NIL)),
                TestNil { dst, src, site } => branch!(dst, site, operators::is_nil(at.get(src), Raw::NIL)),
                TestBlock { dst, site } => branch!(dst, site, operators::has_block(at.this(), at.frame.home().block.get())),

                Send { dst, base, receiver, site } => {
                    at.send::<RECORDING, true>(vm, dst, at.place(base), at.get(receiver), site, Raw::NIL)?
                }
                SendBlock { dst, base, receiver, site } => {
                    let block = at.get(&Reg(base.0 + 1 + at.site(site).count));
                    at.send::<RECORDING, true>(vm, dst, at.place(base), at.get(receiver), site, block)?;
                }
                SendSpread { base, receiver, site, .. } => {
                    at.set(base, at.get(receiver));
                    at.finish::<RECORDING>(vm, |frame| vm.send_any(frame, *base, frame.site(*site)))?;
                }
                OptNew { dst, base, receiver, site } => at.construct::<RECORDING>(vm, dst, base, receiver, site)?,
                Super { base, site, .. } => at.call_super::<RECORDING>(vm, base, site)?,
                Yield { base, count, .. } => at.call_block::<RECORDING>(vm, base, count)?,
                YieldSpread { base, site, .. } => slow!(|frame| vm.yield_spread(frame, *base, frame.site(*site))),
                MakeBlock { dst, child } => give_or_rare!(dst, ops::make_block(at.frame, *child)),
                ToBlock { dst, src } => give_or_rare!(dst, ops::to_block(vm, at.frame.func(), at.get(src))),
                ForwardBlock { dst } => at.give(dst, at.frame.home().block.get()),

                Return { src } => {
                    let mut result = at.get(src);
                    if at.frame.has(Flags::UNUSUAL_RETURN) {
                        cold_path();
                        if at.frame.has(Flags::UNUSUAL_RETURN & !Flags::CONSTRUCTOR) {
                            at.save(vm);
                            if let Some(result) = vm.leave(result) {
                                return Ok(result);
                            }
                            at.load(vm);
                            if !RECORDING && at.frame.has(Flags::RECORDED) {
                                return Err(at.pause(vm, Pause::ChangeOver));
                            }
                            continue 'fetch;
                        }
                        result = at.this();
                    }
                    at.return_to_caller(result);
                }
                CallEnsure { link, offset } => {
                    at.set(link, Raw::int(at.position() as i64 + 1));
                    at.jump::<RECORDING>(vm, offset)?;
                }

                NewEmpty { dst, literal } => {
                    let func = at.frame.func();
                    give_or_rare!(dst, func.known_literal(literal.0).map(|_| vm.new_empty(func, *literal)))
                }
                NewArray { dst, first, count } => at.give(dst, ops::new_array(vm, at.frame.registers(*first, *count))),
                ArrayPush { array, first, count } => match *count == 1 && ops::push(vm, at.get(array), at.get(first)) {
                    true => at.next(),
                    false => rare!(),
                },
                Splat { dst, src } => give_or_rare!(dst, at.get(src).as_array().map(Array::value)),
                Destructure { dst, src, before, after: 0, rest: false } if let Some(array) = at.get(src).as_array() => {
                    ops::spread(at.frame, *dst, array.as_slice(), *before);
                    at.next();
                }
                NewHash { dst, first, pairs } => {
                    give_or_rare!(dst, ops::new_hash(vm, at.frame.registers(*first, 2 * usize::from(*pairs))))
                }
                NewRange { dst, left, right, exclusive } => {
                    give_or_rare!(dst, ops::new_range(vm, at.get(left), at.get(right), *exclusive))
                }
                ArrayLen { dst, array } => at.give(dst, ops::array_len(at.get(array))),
                ArrayAt { dst, array, index } => at.give(dst, ops::array_at(at.get(array), at.get(index))),
                Stringify { dst, src, site } => match vm.prints_itself(at.get(src)) {
                    true => {
                        at.give(dst, at.get(src));
                        at.next();
                    }
                    false => break 'operator (dst, site, at.get(src), Raw::NIL),
                },
                RequireString { dst, .. } if at.get(dst).as_str().is_some() => at.next(),
                Interpolate { dst, first, count, is_utf8 } => {
                    at.save(vm);
                    at.give(dst, vm.interpolate(at.frame.registers(*first, *count), *is_utf8)?);
                }

                StoreOnce { .. } | GetClassVar { .. } | SetClassVar { .. } | SetConst { .. } | LoadLexicalModule { .. }
                | LoadObjectClass { .. } | Defined { .. } | BlockToProc { .. } | MakeLambda { .. } | ReturnFromBlock { .. }
                | Break { .. } | Resume { .. } | Rescues { .. } | RescuesStandard { .. } | ArrayConcat { .. }
                | Destructure { .. } | HashInsert { .. } | HashMerge { .. } | RequireString { .. } | Intern { .. }
                | DefineMethod { .. } | DefineSingletonMethod { .. } | OpenClass { .. } | OpenModule { .. }
                | OpenSingleton { .. } | RunBody { .. } | Alias { .. } | AliasGlobal { .. } | Undef { .. } => rare!(),
            }
            continue 'fetch;
        };
        at.call_operator::<RECORDING>(vm, dst, site, left, right)?;
    }
}

/// The calls that the loop makes itself, where the site has a plan that takes only a few steps.
impl Cursor<'_> {
    /// A call with fixed arguments, which lie after the first register of `window`.
    #[inline(always)]
    fn send<const RECORDING: bool, const IS_IN_FRAME: bool>(
        &mut self,
        vm: &Vm,
        dst: &Reg,
        window: *mut Raw,
        receiver: Raw,
        id: &SiteId,
        block: Raw,
    ) -> Result<()> {
        let (site, class) = (self.site(id), receiver.class_id());
        // SAFETY: the window is the site's, or lies in the stack's slack.
        unsafe { window.write(receiver) };
        let short_cut = site.keys.second.get() ^ class.0;
        if RECORDING && vm.tracing.is_stepwise() {
            cold_path();
        } else if short_cut == ShortCut::Enter as u32 {
            let Cached::Call(Plan::Enter { method, func, .. }) = *site.cached() else {
                // SAFETY: only that plan has this short cut.
                unsafe { unreachable_unchecked() }
            };
            if self.enter(vm, Callee::Method { method, block }, 0, window, func) {
                return self.begin::<RECORDING>(vm);
            }
        } else if short_cut == ShortCut::Read as u32 {
            let (Cached::Call(Plan::Read { calls, index, key, .. }), Some(object)) =
                (*site.cached(), receiver.object())
            else {
                // SAFETY: as above, and a class whose instances have fields has no immediate ones.
                unsafe { unreachable_unchecked() }
            };
            if let Some(value) = ops::field(object, key, index) {
                return self.give_for_calls::<RECORDING>(vm, dst, value, calls);
            }
        } else if let Some(plan) = site.plan_for(class) {
            // SAFETY: the window is the site's.
            let values = unsafe { std::slice::from_raw_parts(window, 1 + usize::from(site.count)) };
            if let Plan::Native { method, function } = *plan {
                self.save_position();
                self.give(dst, vm.call_native(self.frame, method, function, values, block, 0)?);
                return self.heed_tracer::<RECORDING>(vm);
            } else if let Plan::Leaf { method, leaf } = *plan {
                self.save(vm);
                if IS_IN_FRAME && let Some(value) = vm.call_leaf(leaf, values)? {
                    self.give(dst, value);
                    return Ok(());
                }
                self.give(dst, vm.call_with_frame(method, leaf, values, block)?);
                return self.heed_tracer::<RECORDING>(vm);
            }
        }
        self.finish::<RECORDING>(vm, |frame| vm.send_fixed(frame, window, frame.site(*id)))
    }

    /// Calls the method of an operator, in a window above the frame.
    #[inline(always)]
    fn call_operator<const RECORDING: bool>(
        &mut self,
        vm: &Vm,
        dst: &Reg,
        id: &SiteId,
        left: Raw,
        right: Raw,
    ) -> Result<()> {
        vm.count_use(RECORDING.then_some(SiteKind::Call));
        let right = if self.site(id).borrows_literal { ops::copy_string(vm, right, false) } else { right };
        let window = self.place(&Reg(self.frame.func().registers));
        // SAFETY: the stack has slack above every frame.
        unsafe { window.add(1).write(right) };
        self.send::<RECORDING, false>(vm, dst, window, left, id, Raw::NIL)
    }

    #[inline(always)]
    fn construct<const RECORDING: bool>(
        &mut self,
        vm: &Vm,
        dst: &Reg,
        base: &Reg,
        receiver: &Reg,
        id: &SiteId,
    ) -> Result<()> {
        let (site, window) = (self.site(id), self.place(base));
        if let Cached::Call(Plan::Construct { class, constructor }) = *site.cached()
            && class.value() == self.get(receiver)
            && site.keys.is_filled()
            && !(RECORDING && vm.tracing.is_stepwise())
        {
            // SAFETY: a constructor lasts as long as its class, and this one is for the site's arguments.
            let (recipe, filled) = unsafe { ((*constructor).recipe(), (*constructor).recipe().fill(vm, window)) };
            if let Some(object) = filled {
                return self.give_for_calls::<RECORDING>(vm, dst, object, recipe.calls);
            }
            if let Way::Enter(method, func) = recipe.way {
                // SAFETY: the window is the site's.
                let callee = Callee::Method { method, block: unsafe { site.block_in(window) } };
                if self.enter(vm, callee, Flags::CONSTRUCTOR, window, func) {
                    self.set(&Reg(0), recipe.allocate(vm).value());
                    return self.begin::<RECORDING>(vm);
                }
            }
        }
        self.set(base, self.get(receiver));
        self.finish::<RECORDING>(vm, |frame| vm.send_any(frame, *base, frame.site(*id)))
    }

    #[inline(always)]
    fn call_super<const RECORDING: bool>(&mut self, vm: &Vm, base: &Reg, id: &SiteId) -> Result<()> {
        let (this, site) = (self.this(), self.site(id));
        if let Cached::Super { from, method } = *site.cached()
            && site.keys.second.get() == this.class_id().0
            && self.frame.method() == Some(from)
            && let Body::Ruby(func) = method.body.get()
        {
            self.set(base, this);
            let callee = Callee::Method { method, block: self.frame.home().block.get() };
            if self.enter(vm, callee, 0, self.place(base), func) {
                return self.begin::<RECORDING>(vm);
            }
        }
        self.finish::<RECORDING>(vm, |frame| vm.call_super(frame, *base, frame.site(*id)))
    }

    #[inline(always)]
    fn call_block<const RECORDING: bool>(&mut self, vm: &Vm, base: &Reg, count: &u16) -> Result<()> {
        // A block ignores arguments that it has no parameters for.
        if let Some(BlockTarget::Code { func, outer, is_lambda: false }) = self.frame.home().block.get().block_target()
            && func.plain_arity <= *count
        {
            self.set(base, outer.this());
            if self.enter(vm, Callee::Block { outer, is_lambda: false }, 0, self.place(base), func) {
                return self.begin::<RECORDING>(vm);
            }
        }
        self.finish::<RECORDING>(vm, |frame| vm.finish_yield(frame, *base, *count))
    }
}

//! The loop: one `match` over instructions, with the hot state in locals and every slow path out of line.
//!
//! Invariant: before anything that can raise, call or collect, the loop stores `pc` in its frame and the frame in the
//! stack. A slow path leaves its outcome there too, whether a result, a new frame or a jump, and the loop reloads.

use std::hint::{cold_path, unreachable_unchecked};

use inlay_compiler::{Insn, Offset, Reg, SiteId};

use super::block::BlockTarget;
use super::cache::{Action, Cache};
use super::operators::Arithmetic;
use super::opt_new::Way;
use crate::internal::*;

impl Vm {
    /// Runs the frame that has just been pushed, until the frame that returns to Rust ends.
    #[inline(never)]
    pub(crate) fn run(&self) -> Result<Raw> {
        // SAFETY: the compiler's verifier has checked every register, site, literal and jump of the code, and that it
        // ends in `Return`. A frame's registers are ready before it is entered. A cache's action suits its key: each
        // kind of site is filled only by its own slow path, and is emptied before what it points to changes or dies.
        unsafe {
            let mut outcome = if self.heap.countdown().tick() { self.safepoint() } else { Ok(()) };

            loop {
                if outcome.is_err()
                    && let Some(result) = self.unwind()?
                {
                    return Ok(result);
                }
                let mut frame = self.stack.frame();
                let (mut pc, mut regs, mut caches) = (frame.pc.get(), frame.vars.get(), frame.func().caches.get());

                // It runs until a slow path has been taken, and gives that path's outcome.
                outcome = 'dispatch: loop {
                    let insn = &*pc;
                    pc = pc.add(1);

                    macro_rules! reg {
                        ($register:expr) => {
                            *regs.add(usize::from($register.0))
                        };
                    }
                    macro_rules! cache {
                        ($site:expr) => {
                            &*caches.add($site.0 as usize)
                        };
                    }
                    macro_rules! store_state {
                        () => {{
                            frame.pc.set(pc);
                            self.stack.set_frame(frame);
                        }};
                    }
                    macro_rules! slow {
                        ($path:expr) => {{
                            cold_path();
                            store_state!();
                            break 'dispatch $path.and_then(|()| self.poll_if_entered(frame));
                        }};
                    }
                    macro_rules! safepoint {
                        () => {
                            if self.heap.countdown().tick() {
                                cold_path();
                                store_state!();
                                break 'dispatch self.safepoint();
                            }
                        };
                    }
                    macro_rules! jump {
                        ($offset:expr) => {{
                            let Offset(distance) = $offset;
                            if distance < 0 && self.heap.countdown().tick() {
                                cold_path();
                                store_state!();
                                break 'dispatch self.safepoint().map(|()| frame.pc.set(pc.offset(distance as isize)));
                            }
                            pc = pc.offset(distance as isize);
                        }};
                    }
                    // Takes the `Branch` that follows a `Test`.
                    macro_rules! branch {
                        ($holds:expr) => {{
                            let holds: bool = $holds;
                            let Insn::Branch { when, offset, .. } = *pc else { unreachable_unchecked() };
                            pc = pc.add(1);
                            if holds == when {
                                jump!(offset);
                            }
                            continue;
                        }};
                    }
                    // Pushes a frame for `func` at `base`, if there is room, and goes on in it.
                    macro_rules! enter {
                        ($flags:expr, $base:expr, $func:expr, |$callee:ident| $complete:expr) => {{
                            let (base, func): (*mut Raw, Gc<Func>) = ($base, $func);
                            if self.stack.has_room(frame, base.add(func.registers.into())) {
                                let $callee = &*frame.above();
                                $complete;
                                $callee.start($flags, base, func);
                                frame.pc.set(pc);
                                (frame, pc, regs, caches) = ($callee, func.entry, base, func.caches.get());
                                safepoint!();
                                continue 'dispatch;
                            }
                        }};
                    }
                    macro_rules! enter_method {
                        ($flags:expr, $base:expr, $method:expr, $func:expr, $block:expr) => {
                            enter!(Flags::METHOD | $flags, $base, $func, |callee| {
                                callee.block.set($block);
                                callee.method.set(Some($method));
                            })
                        };
                    }
                    macro_rules! call_native {
                        ($dst:expr, $method:expr, $function:expr, $base:expr, $count:expr, $block:expr) => {{
                            frame.pc.set(pc);
                            let window = std::slice::from_raw_parts($base, 1 + usize::from($count));
                            match self.call_native(frame, $method, $function, window, $block, 0) {
                                Ok(result) => reg!($dst) = result,
                                Err(error) => {
                                    cold_path();
                                    self.stack.set_frame(frame);
                                    break 'dispatch Err(error);
                                }
                            }
                            continue 'dispatch;
                        }};
                    }
                    // A call with fixed arguments, whose receiver has been put in `base`.
                    macro_rules! send {
                        ($dst:expr, $base:expr, $receiver:expr, $site:expr, $block:expr) => {{
                            let (receiver, cache, base): (Raw, &Cache, *mut Raw) =
                                ($receiver, cache!($site), &raw mut reg!($base));
                            *base = receiver;
                            if cache.key.get() == receiver.class_id().0 || self.refill(frame, $site, receiver) {
                                if let Action::Enter { method, func } = *cache.action() {
                                    enter_method!(0, base, method, func, $block);
                                }
                                match *cache.action() {
                                    Action::Read { index, shape_key, .. } => {
                                        let object = receiver.object().unwrap_unchecked();
                                        if object.header().load_key() == shape_key {
                                            reg!($dst) = *object.body::<Raw>().add(index.into());
                                            continue;
                                        }
                                    }
                                    Action::Native { method, function } => {
                                        call_native!($dst, method, function, base, cache.count, $block)
                                    }
                                    Action::Write { index, shape_key, .. } => {
                                        let (object, value) = (receiver.object().unwrap_unchecked(), *base.add(1));
                                        if object.header().store_key() == shape_key {
                                            *object.body::<Raw>().add(index.into()) = value;
                                            reg!($dst) = value;
                                            self.barrier(object, value);
                                            continue;
                                        }
                                    }
                                    Action::Arrange { method, plan } => {
                                        let Body::Ruby(func) = method.body.get() else { unreachable_unchecked() };
                                        let block = $block;
                                        enter!(Flags::METHOD, base, func, |callee| {
                                            plan.apply(base);
                                            callee.block.set(block);
                                            callee.method.set(Some(method));
                                        });
                                    }
                                    _ => {}
                                }
                            }
                            slow!(self.send_slowly(frame, $base, $site))
                        }};
                    }
                    // Calls an operator's method. A method in Ruby is entered here, since classes often define them.
                    macro_rules! send_operator {
                        ($site:expr, $left:expr, $right:expr) => {{
                            let (left, right, cache): (Raw, Raw, &Cache) = ($left, $right, cache!($site));
                            if let Action::Enter { method, func } = *cache.action()
                                && cache.key.get() == left.class_id().0
                                && right.as_str().is_none()
                            {
                                let base = regs.add(frame.func().registers.into());
                                (*base, *base.add(1)) = (left, right);
                                enter_method!(0, base, method, func, Raw::NIL);
                            }
                            slow!(self.send_operator(frame, $site, &[left, right], 0))
                        }};
                    }
                    macro_rules! are_integers {
                        ($left:expr, $right:expr) => {
                            $left.bits() & $right.bits() & self.fast.integer_tag.get() != 0
                        };
                    }
                    macro_rules! are_floats {
                        ($left:expr, $right:expr) => {
                            $left.bits() & 3 == self.fast.float_tag.get() && $right.bits() & 3 == 2
                        };
                    }
                    macro_rules! arithmetic {
                        ($operation:ident, $dst:expr, $left:expr, $right:expr, $site:expr) => {{
                            let (left, right): (Raw, Raw) = ($left, $right);
                            if are_integers!(left, right) {
                                if let Some(result) = on_tagged(Arithmetic::$operation, left, right) {
                                    reg!($dst) = result;
                                    continue;
                                }
                            } else if are_floats!(left, right)
                                && let Some(result) =
                                    Arithmetic::$operation.on_floats(left.decode_float(), right.decode_float())
                            {
                                reg!($dst) = self.float(result);
                                continue;
                            }
                            cold_path();
                            if left.of_kind(Kind::Object).is_none()
                                && let Some(result) = self.arithmetic(frame, Arithmetic::$operation, left, right)
                            {
                                reg!($dst) = result;
                                continue;
                            }
                            send_operator!($site, left, right)
                        }};
                    }
                    // `$finish` takes the answer: it stores it or branches on it.
                    macro_rules! compare {
                        ($operator:tt, $left:expr, $right:expr, $site:expr, |$holds:ident| $finish:expr) => {{
                            let (left, right): (Raw, Raw) = ($left, $right);
                            if are_integers!(left, right) {
                                let $holds = (left.bits() as i64) $operator (right.bits() as i64);
                                $finish
                            } else if are_floats!(left, right) {
                                let $holds = left.decode_float() $operator right.decode_float();
                                $finish
                            } else if let Some(order) = self.order(frame, left, right) {
                                cold_path();
                                let $holds = order.is_some_and(|order| order $operator std::cmp::Ordering::Equal);
                                $finish
                            } else {
                                send_operator!($site, left, right)
                            }
                        }};
                    }
                    macro_rules! equality {
                        ($wanted:literal, $left:expr, $right:expr, $site:expr, |$holds:ident| $finish:expr) => {{
                            let (left, right): (Raw, Raw) = ($left, $right);
                            if are_integers!(left, right) || (left.is_special() && self.fast.identity.get()) {
                                let $holds = (left == right) == $wanted;
                                $finish
                            } else if let Some(equal) = self.equal_quickly(frame, left, right) {
                                let $holds = equal == $wanted;
                                $finish
                            } else {
                                send_operator!($site, left, right)
                            }
                        }};
                    }
                    macro_rules! unary {
                        ($switch:ident, $src:expr, $site:expr, $finish:expr) => {
                            if self.fast.$switch.get() {
                                $finish
                            } else {
                                slow!(self.send_operator(frame, $site, &[reg!($src)], 0))
                            }
                        };
                    }
                    let int = |number: i16| Raw::int(number.into());

                    match *insn {
                        Insn::Move { dst, src } => reg!(dst) = reg!(src),
                        Insn::MovePair { dst, first, second } => {
                            reg!(dst) = reg!(first);
                            *(&raw mut reg!(dst)).add(1) = reg!(second);
                        }
                        Insn::LoadNil { dst } => reg!(dst) = Raw::NIL,
                        Insn::LoadBool { dst, value } => reg!(dst) = value.into(),
                        Insn::LoadInt { dst, value } => reg!(dst) = value.into(),
                        Insn::LoadLiteral { dst, literal } => match frame.func().literal(literal.0 as usize).get() {
                            Raw::ABSENT => slow!(self.step(frame, insn)),
                            value => reg!(dst) = value,
                        },
                        Insn::LoadString { dst, literal } => {
                            match frame.func().literal(literal.0 as usize).get().object() {
                                Some(text) => reg!(dst) = self.copy_string(Str::wrap(text)),
                                None => slow!(self.step(frame, insn)),
                            }
                        }
                        Insn::ClearLocals { first, count } => {
                            // Volatile, so that this stays a plain loop: a frame has too few locals for anything else.
                            (0..count)
                                .for_each(|index| (&raw mut reg!(first)).add(index.into()).write_volatile(Raw::NIL));
                        }
                        Insn::LoadOnce { dst, slot, offset } => {
                            let value = frame.func().literal(slot.into()).get();
                            if !value.is_absent() {
                                reg!(dst) = value;
                                pc = pc.offset(offset.0 as isize);
                            }
                        }

                        Insn::GetOuter { dst, depth, local } => reg!(dst) = outer_scope(frame, depth).get(local),
                        Insn::SetOuter { src, depth, local } => {
                            self.store_variable(outer_scope(frame, depth), local, reg!(src))
                        }
                        Insn::GetIvar { dst, site } => {
                            let (this, cache) = (*regs, cache!(site));
                            reg!(dst) = match this.object() {
                                Some(object) if object.header().load_key() == cache.key.get() => {
                                    let Action::Field { index, .. } = *cache.action() else { unreachable_unchecked() };
                                    *object.body::<Raw>().add(index as usize)
                                }
                                _ => {
                                    cold_path();
                                    self.get_ivar_slowly(this, cache)
                                }
                            };
                        }
                        Insn::SetIvar { src, site } => {
                            let (this, cache, value) = (*regs, cache!(site), reg!(src));
                            match this.object() {
                                Some(object) if object.header().store_key() == cache.key.get() => {
                                    let Action::Field { index, next_key } = *cache.action() else {
                                        unreachable_unchecked()
                                    };
                                    *object.body::<Raw>().add(index as usize) = value;
                                    object.update_header(|header| header.with_store_key(next_key));
                                    self.barrier(object, value);
                                }
                                _ => slow!(self.set_ivar_slowly(this, cache, value)),
                            }
                        }
                        Insn::GetConst { dst, site } => {
                            let cache = cache!(site);
                            if cache.key.get() != Cache::FILLED {
                                slow!(self.get_constant(frame, dst, None, site));
                            }
                            let Action::Constant { value, .. } = *cache.action() else { unreachable_unchecked() };
                            reg!(dst) = value;
                        }
                        Insn::GetScopedConst { dst, scope, site } => {
                            match (cache!(site).key.get(), cache!(site).action()) {
                                (Cache::FILLED, &Action::Constant { value, scope: known }) if known == reg!(scope) => {
                                    reg!(dst) = value
                                }
                                _ => slow!(self.get_constant(frame, dst, Some(reg!(scope)), site)),
                            }
                        }

                        Insn::Jump { offset } => jump!(offset),
                        Insn::Branch { test, when, offset } => {
                            if reg!(test).is_truthy() == when {
                                jump!(offset);
                            }
                        }
                        Insn::BranchNil { test, when, offset } => {
                            if reg!(test).is_nil() == when {
                                jump!(offset);
                            }
                        }
                        Insn::BranchGiven { param, offset } => {
                            if reg!(param).is_absent() {
                                reg!(param) = Raw::NIL
                            } else {
                                jump!(offset)
                            }
                        }
                        Insn::BranchBlock { when, offset } => {
                            if frame.home().block.get().is_nil() != when {
                                jump!(offset);
                            }
                        }

                        Insn::Add { dst, left, right, site } => arithmetic!(Add, dst, reg!(left), reg!(right), site),
                        Insn::Sub { dst, left, right, site } => arithmetic!(Sub, dst, reg!(left), reg!(right), site),
                        Insn::Mul { dst, left, right, site } => arithmetic!(Mul, dst, reg!(left), reg!(right), site),
                        Insn::Div { dst, left, right, site } => arithmetic!(Div, dst, reg!(left), reg!(right), site),
                        Insn::Mod { dst, left, right, site } => arithmetic!(Mod, dst, reg!(left), reg!(right), site),
                        Insn::BitAnd { dst, left, right, site } => arithmetic!(And, dst, reg!(left), reg!(right), site),
                        Insn::BitOr { dst, left, right, site } => arithmetic!(Or, dst, reg!(left), reg!(right), site),
                        Insn::BitXor { dst, left, right, site } => arithmetic!(Xor, dst, reg!(left), reg!(right), site),
                        Insn::ShiftLeft { dst, left, right, site } => match self.plain_array(reg!(left)) {
                            Some(array)
                                if !array.0.header().is_frozen()
                                    && reg!(right).as_str().is_none_or(|text| !text.value().is_frozen()) =>
                            {
                                array.append(self, reg!(right));
                                reg!(dst) = array.value();
                            }
                            _ => arithmetic!(ShiftLeft, dst, reg!(left), reg!(right), site),
                        },
                        Insn::ShiftRight { dst, left, right, site } => {
                            arithmetic!(ShiftRight, dst, reg!(left), reg!(right), site)
                        }
                        Insn::AddInt { dst, left, right, site } => arithmetic!(Add, dst, reg!(left), int(right), site),
                        Insn::SubInt { dst, left, right, site } => arithmetic!(Sub, dst, reg!(left), int(right), site),
                        Insn::MulInt { dst, left, right, site } => arithmetic!(Mul, dst, reg!(left), int(right), site),
                        Insn::Index { dst, left, right, site } => {
                            let (target, key) = (reg!(left), reg!(right));
                            if let (Some(array), Some(index)) = (self.plain_array(target), key.as_int()) {
                                reg!(dst) = array.at(index);
                            } else if let Some(element) = self.index(target, key) {
                                reg!(dst) = element;
                            } else {
                                send_operator!(site, target, key);
                            }
                        }
                        Insn::SetIndex { target, key, value, site } => {
                            let (target, key, value) = (reg!(target), reg!(key), reg!(value));
                            if let (Some(array), Some(index)) = (self.plain_array(target), key.as_int())
                                && let Some(place) = array.elements().get_mut(index as usize)
                                && !array.0.header().is_frozen()
                            {
                                *place = value;
                                self.barrier(array.0, value);
                            } else if !self.set_index(target, key, value) {
                                slow!(self.send_operator(frame, site, &[target, key, value], Flags::DISCARD));
                            }
                        }
                        Insn::Not { dst, src, site } => {
                            unary!(not, src, site, reg!(dst) = (!reg!(src).is_truthy()).into())
                        }
                        Insn::IsNil { dst, src, site } => {
                            unary!(nil_test, src, site, reg!(dst) = reg!(src).is_nil().into())
                        }
                        Insn::Size { dst, src, site } => {
                            let target = reg!(src);
                            match self
                                .plain_array(target)
                                .map(|array| Raw::int(array.count() as i64))
                                .or_else(|| self.size(target))
                            {
                                Some(size) => reg!(dst) = size,
                                None => slow!(self.send_operator(frame, site, &[target], 0)),
                            }
                        }

                        Insn::Lt { dst, left, right, site } => {
                            compare!(<, reg!(left), reg!(right), site, |is| reg!(dst) = is.into())
                        }
                        Insn::Le { dst, left, right, site } => {
                            compare!(<=, reg!(left), reg!(right), site, |is| reg!(dst) = is.into())
                        }
                        Insn::Gt { dst, left, right, site } => {
                            compare!(>, reg!(left), reg!(right), site, |is| reg!(dst) = is.into())
                        }
                        Insn::Ge { dst, left, right, site } => {
                            compare!(>=, reg!(left), reg!(right), site, |is| reg!(dst) = is.into())
                        }
                        Insn::Eq { dst, left, right, site } => {
                            equality!(true, reg!(left), reg!(right), site, |is| reg!(dst) = is.into())
                        }
                        Insn::Ne { dst, left, right, site } => {
                            equality!(false, reg!(left), reg!(right), site, |is| reg!(dst) = is.into())
                        }
                        Insn::TestLt { left, right, site, .. } => {
                            compare!(<, reg!(left), reg!(right), site, |is| branch!(is))
                        }
                        Insn::TestLe { left, right, site, .. } => {
                            compare!(<=, reg!(left), reg!(right), site, |is| branch!(is))
                        }
                        Insn::TestGt { left, right, site, .. } => {
                            compare!(>, reg!(left), reg!(right), site, |is| branch!(is))
                        }
                        Insn::TestGe { left, right, site, .. } => {
                            compare!(>=, reg!(left), reg!(right), site, |is| branch!(is))
                        }
                        Insn::TestEq { left, right, site, .. } => {
                            equality!(true, reg!(left), reg!(right), site, |is| branch!(is))
                        }
                        Insn::TestNe { left, right, site, .. } => {
                            equality!(false, reg!(left), reg!(right), site, |is| branch!(is))
                        }
                        Insn::TestLtInt { left, right, site, .. } => {
                            compare!(<, reg!(left), int(right), site, |is| branch!(is))
                        }
                        Insn::TestLeInt { left, right, site, .. } => {
                            compare!(<=, reg!(left), int(right), site, |is| branch!(is))
                        }
                        Insn::TestGtInt { left, right, site, .. } => {
                            compare!(>, reg!(left), int(right), site, |is| branch!(is))
                        }
                        Insn::TestGeInt { left, right, site, .. } => {
                            compare!(>=, reg!(left), int(right), site, |is| branch!(is))
                        }
                        Insn::TestEqInt { left, right, site, .. } => {
                            equality!(true, reg!(left), int(right), site, |is| branch!(is))
                        }
                        Insn::TestNeInt { left, right, site, .. } => {
                            equality!(false, reg!(left), int(right), site, |is| branch!(is))
                        }
                        Insn::TestCase { left, right, site, .. } => {
                            let (pattern, value) = (reg!(left), reg!(right));
                            if are_integers!(pattern, value) || (pattern.is_special() && self.fast.identity.get()) {
                                branch!(pattern == value);
                            }
                            match self.matches_quickly(frame, cache!(site), pattern, value) {
                                Some(matches) => branch!(matches),
                                None => slow!(self.send_operator(frame, site, &[pattern, value], 0)),
                            }
                        }
                        Insn::TestNot { src, site, .. } => unary!(not, src, site, branch!(!reg!(src).is_truthy())),
                        Insn::TestNil { src, site, .. } => unary!(nil_test, src, site, branch!(reg!(src).is_nil())),

                        Insn::Send { dst, base, receiver, site } => send!(dst, base, reg!(receiver), site, Raw::NIL),
                        Insn::SendBlock { dst, base, receiver, site } => {
                            let block = reg!(Reg(base.0 + 1 + cache!(site).count));
                            send!(dst, base, reg!(receiver), site, block)
                        }
                        Insn::SendSpread { base, receiver, site, .. } => {
                            reg!(base) = reg!(receiver);
                            slow!(self.send_slowly(frame, base, site))
                        }
                        Insn::OptNew { dst, base, receiver, site } => {
                            let (class, cache, window) = (reg!(receiver), cache!(site), &raw mut reg!(base));
                            if let (Some(class), &Action::Construct { constructor }) = (class.object(), cache.action())
                                && cache.key.get() == class.class_id().0
                            {
                                let constructor = &*constructor;
                                if let Some(object) = constructor.instantiate(self, window) {
                                    reg!(dst) = object;
                                    continue;
                                }
                                if let Way::Enter(method, func) = constructor.way {
                                    enter!(Flags::METHOD | Flags::CONSTRUCTOR, window, func, |callee| {
                                        *window =
                                            self.allocate_slot(constructor.size_class, constructor.header).value();
                                        callee.block.set(site_block(frame, window, site));
                                        callee.method.set(Some(method));
                                    });
                                }
                            }
                            *window = class;
                            slow!(self.send_slowly(frame, base, site))
                        }
                        Insn::Super { base, site, .. } => slow!(self.call_super(frame, base, site)),
                        Insn::Yield { base, count, .. } => {
                            if let Some(BlockTarget::Code { func, outer, is_lambda: false }) =
                                frame.home().block.get().block_target()
                                && takes_as_they_lie(func.plain_arity, count)
                            {
                                reg!(base) = outer.this();
                                enter!(Flags::BLOCK, &raw mut reg!(base), func, |callee| callee.outer.set(outer));
                            }
                            slow!(self.yield_slowly(frame, base, count, None))
                        }
                        Insn::YieldSpread { base, site, .. } => slow!(self.yield_slowly(frame, base, 0, Some(site))),
                        Insn::MakeBlock { dst, child } => match self.known_block(frame.func(), child) {
                            Some(func) => {
                                frame.literal.set(Some(func));
                                reg!(dst) = Raw::literal_block(frame);
                            }
                            None => slow!(self.step(frame, insn)),
                        },
                        Insn::ForwardBlock { dst } => reg!(dst) = frame.home().block.get(),

                        Insn::Return { src } => {
                            let mut result = reg!(src);
                            if frame.has(Flags::UNUSUAL_RETURN) {
                                if frame.has(Flags::UNUSUAL_RETURN & !Flags::CONSTRUCTOR) {
                                    self.stack.set_frame(frame);
                                    match self.leave(result) {
                                        Some(result) => return Ok(result),
                                        None => break 'dispatch Ok(()),
                                    }
                                }
                                result = *regs;
                            }
                            frame = frame.caller();
                            (pc, regs, caches) = (frame.pc.get(), frame.vars.get(), frame.func().caches.get());
                            frame.receive(result);
                        }
                        Insn::CallEnsure { link, offset } => {
                            reg!(link) = Raw::int(pc.offset_from(frame.func().entry) as i64);
                            pc = pc.offset(offset.0 as isize);
                        }

                        Insn::NewArray { dst, first, count } => {
                            reg!(dst) = self.array_literal(frame.registers(first, count))
                        }
                        Insn::ArrayPush { array, first, count: 1 } if reg!(array).as_array().is_some() => {
                            reg!(array).as_array().unwrap_unchecked().append(self, reg!(first));
                        }
                        Insn::ArrayLen { dst, array } => {
                            reg!(dst) = Raw::int(reg!(array).as_array().map_or(0, Array::count) as i64)
                        }
                        Insn::ArrayAt { dst, array, index } => {
                            reg!(dst) = reg!(array)
                                .as_array()
                                .zip(reg!(index).as_int())
                                .map_or(Raw::NIL, |(array, index)| array.at(index));
                        }
                        Insn::Destructure { dst, src, before, after, rest } if reg!(src).as_array().is_some() => {
                            self.destructure_array(frame, dst, reg!(src), [before, after], rest);
                        }
                        Insn::Stringify { dst, src, site } => match reg!(src) {
                            value if self.prints_itself(value) => reg!(dst) = value,
                            value => slow!(self.send_operator(frame, site, &[value], 0)),
                        },
                        Insn::Interpolate { dst, first, count } => {
                            store_state!();
                            match self.interpolate(frame.registers(first, count)) {
                                Ok(text) => reg!(dst) = text,
                                Err(error) => break 'dispatch Err(error),
                            }
                        }

                        _ => slow!(self.step(frame, insn)),
                    }
                };
            }
        }
    }

    /// Counts the safepoint of a call that a slow path of `caller` has entered.
    #[inline(always)]
    fn poll_if_entered(&self, caller: &Frame) -> Result<()> {
        if !std::ptr::eq(self.stack.frame(), caller) && self.heap.countdown().tick() {
            self.safepoint()
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn copy_string(&self, literal: Str<'_>) -> Raw {
        literal.duplicate(self).value()
    }

    #[inline(never)]
    fn array_literal(&self, items: &[Raw]) -> Raw {
        // An empty literal is nearly always about to grow.
        if items.is_empty() { self.array_with_capacity(4) } else { self.array(items) }.value()
    }

    #[inline(never)]
    fn destructure_array(&self, frame: &Frame, dst: Reg, array: Raw, counts: [u16; 2], rest: bool) {
        let items = array.as_array().map_or(&[][..], Array::as_slice);
        super::rare::destructure(self, frame, dst, items, counts.map(usize::from), rest);
    }
}

/// The arithmetic of two small integers, done on their tagged words where that is quicker.
#[inline(always)]
fn on_tagged(operation: Arithmetic, left: Raw, right: Raw) -> Option<Raw> {
    let (left, right) = (left.bits() as i64, right.bits() as i64);
    let tagged = match operation {
        Arithmetic::Add => left.checked_add(right - 1)?,
        Arithmetic::Sub => left.checked_sub(right - 1)?,
        Arithmetic::Mul => (left - 1).checked_mul(right >> 1)? | 1,
        Arithmetic::And => left & right,
        Arithmetic::Or => left | right,
        _ => return Raw::small_int(operation.on_integers(left >> 1, right >> 1)?),
    };
    Some(Raw::from_bits(tagged as u64))
}

/// Whether a block with `arity` plain parameters can take `count` arguments where they are. It ignores extra ones.
#[inline(always)]
fn takes_as_they_lie(arity: u16, count: u16) -> bool {
    arity <= count
}

/// # Safety
/// The frame must be a block with at least `depth` scopes around it.
#[inline(always)]
unsafe fn outer_scope<'a>(frame: &Frame, depth: u16) -> &'a Scope {
    // SAFETY: each of those scopes but the last is a block too, and so has its `outer` set.
    unsafe {
        let mut scope = &*frame.outer.get();
        for _ in 1..depth {
            scope = &*std::ptr::read_volatile(scope.outer.as_ptr());
        }
        scope
    }
}

/// The block that a site with fixed arguments passes, or `nil`.
///
/// # Safety
/// `window` must be that site's.
#[inline(always)]
unsafe fn site_block(frame: &Frame, window: *const Raw, site: SiteId) -> Raw {
    let site = super::send::CallSite::new(frame, site);
    // SAFETY: a site's block follows its arguments.
    if site.cache.has_block { unsafe { *window.add(1 + usize::from(site.cache.count)) } } else { Raw::NIL }
}

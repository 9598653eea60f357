//! The loop: one `match` over instructions, with the hot state in locals and every slow path out of line.
//!
//! Invariant: before anything that can raise, call or collect, the loop stores `pc` in its frame and the frame in the
//! stack. A slow path leaves its outcome there too, whether a result, a new frame or a jump, and the loop reloads.
//!
//! Operands are matched by reference, so that those which only a slow path needs take no machine register.

use std::cmp::Ordering;
use std::hint::{cold_path, unreachable_unchecked};

use inlay_compiler::Insn::*;
use inlay_compiler::{Offset, Reg};

use super::block::BlockTarget;
use super::cache::{Action, Cache};
use super::operators::Arithmetic;
use super::opt_new::Way;
use super::simple::spread;
use crate::internal::*;
use crate::record::SiteKind;

impl Vm {
    /// Runs the frame that has just been pushed, until the frame that returns to Rust ends.
    pub(crate) fn run(&self) -> Result<Raw> {
        let mut outcome = if self.heap.countdown().tick() { self.safepoint() } else { Ok(()) };
        loop {
            if outcome.is_err()
                && let Some(result) = self.unwind()?
            {
                return Ok(result);
            }
            // SAFETY: the stack holds the state of a frame that is ready to go on.
            match unsafe { if self.recorder.is_some() { self.dispatch::<true>() } else { self.dispatch::<false>() } } {
                Ok(result) => return Ok(result),
                Err(error) => outcome = Err(error),
            }
        }
    }

    /// Runs until the frame that returns to Rust ends, or something starts to unwind. The copy that is `RECORDING`
    /// counts each use of a cache, so that the other need not.
    ///
    /// # Safety
    /// The running frame must be of Ruby code, with its `pc` stored.
    #[inline(never)]
    #[rustfmt::skip]
    unsafe fn dispatch<const RECORDING: bool>(&self) -> Result<Raw> {
        let mut frame = self.stack.frame();
        // `pc` is the instruction that is running. A frame stores the one after it.
        let (mut pc, mut regs) = (frame.pc.get(), frame.vars.get());

        // SAFETY: the compiler's verifier has checked every register, site, literal and jump of the code, and that it
        // ends in `Return`. A frame's registers are ready before it is entered. A cache's action suits its key: each
        // kind of site is filled only by its own slow path, and is emptied before what it points to changes or dies.
        unsafe {
            'fetch: loop {
                macro_rules! reg { ($register:expr) => { *regs.add(usize::from($register.0)) } }
                macro_rules! int { ($number:expr) => { Raw::int((*$number).into()) } }
                macro_rules! cache { ($site:expr) => { frame.cache(*$site) } }
                macro_rules! next { () => {{ pc = pc.add(1); continue 'fetch }} }
                macro_rules! give { ($dst:expr, $value:expr) => {{
                    let value: Raw = $value;
                    reg!($dst) = value;
                    next!()
                }}}
                macro_rules! load_ints { ($dst:expr, $($number:expr),*) => {{
                    let numbers = [$(int!($number)),*];
                    (&raw mut reg!($dst)).copy_from_nonoverlapping(numbers.as_ptr(), numbers.len());
                    next!()
                }}}
                macro_rules! store_state { () => {{ frame.pc.set(pc.add(1)); self.stack.set_frame(frame) }} }
                macro_rules! reload { () => {{
                    frame = self.stack.frame();
                    (pc, regs) = (frame.pc.get(), frame.vars.get());
                    continue 'fetch;
                }}}
                macro_rules! call_out_of_line { ($path:expr) => {{ store_state!(); $path?; reload!() }} }
                macro_rules! slow { ($path:expr) => {{
                    cold_path();
                    call_out_of_line!($path.and_then(|()| self.poll_if_entered(frame)))
                }}}
                // Jumps from the instruction at `pc`.
                macro_rules! jump { ($offset:expr) => {{
                    let Offset(distance) = *$offset;
                    if distance < 0 && self.heap.countdown().tick() {
                        cold_path();
                        store_state!();
                        self.safepoint()?;
                    }
                    pc = pc.offset(1 + distance as isize);
                    continue 'fetch;
                }}}
                macro_rules! jump_if { ($holds:expr, $offset:expr) => {
                    if $holds { jump!($offset) } else { next!() }
                }}
                // Takes the `Branch` that follows a `Test`.
                macro_rules! branch { ($holds:expr) => {{
                    let holds: bool = $holds;
                    pc = pc.add(1);
                    let Branch { when, offset, .. } = &*pc else { unreachable_unchecked() };
                    jump_if!(holds == *when, offset)
                }}}
                // Pushes a frame for `func` at `base`, if there is room, and goes on in it.
                macro_rules! enter { ($flags:expr, $base:expr, $func:expr, |$callee:ident| $complete:expr) => {{
                    let (base, func): (*mut Raw, Gc<Func>) = ($base, $func);
                    if self.stack.has_room(frame, base.add(func.registers.into())) {
                        let $callee = &*frame.above();
                        $complete;
                        $callee.start($flags, base, func);
                        frame.pc.set(pc.add(1));
                        (frame, pc, regs) = ($callee, func.entry, base);
                        if self.heap.countdown().tick() {
                            cold_path();
                            frame.pc.set(pc);
                            self.stack.set_frame(frame);
                            self.safepoint()?;
                            reload!();
                        }
                        continue 'fetch;
                    }
                    cold_path();
                }}}
                macro_rules! enter_method { ($flags:expr, $base:expr, $method:expr, $func:expr, $block:expr) => {
                    enter!(Flags::METHOD | $flags, $base, $func, |callee| {
                        callee.block.set($block);
                        callee.method.set(Some($method));
                    })
                }}
                // Makes a call with fixed arguments if the cache says how, and otherwise falls through.
                macro_rules! call_cached { ($dst:expr, $window:expr, $receiver:expr, $site:expr, $block:expr) => {{
                    let (cache, class) = (cache!($site), $receiver.class_id().0);
                    if cache.enter_key.get() == class {
                        let Action::Enter { method, func } = *cache.action() else { unreachable_unchecked() };
                        enter_method!(0, $window, method, func, $block);
                    } else if cache.key.get() == class {
                        if let Action::Read { index, shape_key, .. } = *cache.action() {
                            let object = $receiver.object().unwrap_unchecked();
                            if object.header().load_key() == shape_key {
                                give!($dst, *object.body::<Raw>().add(index.into()));
                            }
                        } else if let Action::Native { method, function } = *cache.action() {
                            frame.pc.set(pc.add(1));
                            let window = std::slice::from_raw_parts($window, 1 + usize::from(cache.count));
                            give!($dst, self.call_native(frame, method, function, window, $block, 0)?);
                        }
                    }
                }}}
                macro_rules! send { ($dst:expr, $base:expr, $receiver:expr, $site:expr, $block:expr) => {{
                    let (receiver, window): (Raw, *mut Raw) = (reg!($receiver), &raw mut reg!($base));
                    *window = receiver;
                    call_cached!($dst, window, receiver, $site, $block);
                    call_out_of_line!(self.send_fixed(frame, *$base, *$site))
                }}}
                // The last `& 1` lets the compiler drop the test of an operand that is known to be an integer.
                macro_rules! are_integers { ($left:expr, $right:expr) => {
                    $left.bits() & $right.bits() & self.fast.integer_tag.get() & 1 != 0
                }}
                macro_rules! are_floats { ($left:expr, $right:expr) => {
                    $left.bits() & 3 == self.fast.float_tag.get() && $right.bits() & 3 == 2
                }}

                self.count_use(SiteKind::of(&*pc).filter(|_| RECORDING));
                // An operator with no fast path breaks out of this, to the call that they all share.
                let (dst, left, right, site) = 'operator: {
                    macro_rules! arithmetic { ($operation:ident, $dst:expr, $left:expr, $right:expr, $site:expr) => {{
                        let (left, right, operation): (Raw, Raw, _) = (reg!($left), $right, Arithmetic::$operation);
                        if are_integers!(left, right) {
                            if let Some(result) = operation.on_tagged(left, right) {
                                give!($dst, result);
                            }
                        } else if are_floats!(left, right)
                            && let Some(result) = operation.on_floats(left.decode_float(), right.decode_float())
                            && let Some(result) = Raw::inline_float(result)
                        {
                            give!($dst, result);
                        }
                        cold_path();
                        if left.of_kind(Kind::Object).is_none()
                            && let Some(result) = self.arithmetic(frame, *$site, operation, left, right)
                        {
                            give!($dst, result);
                        }
                        break 'operator ($dst, reg!($left), $right, $site)
                    }}}
                    // `$finish` takes the answer: it stores it or branches on it.
                    macro_rules! compare { ($operator:tt, $dst:tt, $left:tt, $right:expr, $site:tt, $finish:tt) => {{
                        let (left, right): (Raw, Raw) = (reg!($left), $right);
                        if are_integers!(left, right) {
                            $finish!($dst, (left.bits() as i64) $operator (right.bits() as i64));
                        } else if are_floats!(left, right) {
                            $finish!($dst, left.decode_float() $operator right.decode_float());
                        }
                        cold_path();
                        if left.of_kind(Kind::Object).is_none() && let Some(order) = self.order(frame, left, right) {
                            $finish!($dst, order.is_some_and(|order| order $operator Ordering::Equal));
                        }
                        break 'operator ($dst, reg!($left), $right, $site)
                    }}}
                    macro_rules! equality { ($wanted:tt, $dst:tt, $left:tt, $right:expr, $site:tt, $finish:tt) => {{
                        let (left, right): (Raw, Raw) = (reg!($left), $right);
                        if are_integers!(left, right) || (left.is_special() && self.fast.identity.get()) {
                            $finish!($dst, (left == right) == $wanted);
                        }
                        cold_path();
                        if let Some(equal) = self.equal_quickly(frame, left, right, $wanted) {
                            $finish!($dst, equal == $wanted);
                        }
                        break 'operator ($dst, reg!($left), $right, $site)
                    }}}
                    macro_rules! store { ($dst:expr, $holds:expr) => { give!($dst, ($holds).into()) } }
                    macro_rules! test { ($dst:expr, $holds:expr) => { branch!($holds) } }
                    macro_rules! unary { ($switch:ident, $dst:expr, $src:expr, $site:expr, $finish:expr) => {{
                        if self.fast.$switch.get() || self.has_plain_test(reg!($src), cache!($site)) {
                            $finish
                        }
                        break 'operator ($dst, reg!($src), Raw::NIL, $site)
                    }}}

                    match &*pc {
                        Move { dst, src } => give!(dst, reg!(src)),
                        MovePair { dst, first, second } => {
                            let place = &raw mut reg!(dst);
                            *place = reg!(first);
                            *place.add(1) = reg!(second);
                            next!()
                        }
                        LoadNil { dst } => give!(dst, Raw::NIL),
                        LoadBool { dst, value } => give!(dst, (*value).into()),
                        LoadInt { dst, value } => give!(dst, int!(value)),
                        LoadTwoInts { dst, first, second } => load_ints!(dst, first, second),
                        LoadThreeInts { dst, first, second, third } => load_ints!(dst, first, second, third),
                        LoadFourInts { dst, first, second, third, fourth } => {
                            load_ints!(dst, first, second, third, fourth)
                        }
                        LoadLiteral { dst, literal } => match frame.func().literal(literal.0 as usize).get() {
                            Raw::ABSENT => slow!(self.step(frame, &*pc)),
                            value => give!(dst, value),
                        },
                        LoadString { dst, is_chilled, literal } => {
                            match frame.func().literal(literal.0 as usize).get().object() {
                                Some(text) => give!(dst, self.copy_string(Str::wrap(text), *is_chilled)),
                                None => slow!(self.step(frame, &*pc)),
                            }
                        }
                        LoadFrozen { dst, literal, .. } => match frame.func().literal(literal.0 as usize).get() {
                            value if !value.is_absent() && self.fast.string_freeze.get() => give!(dst, value),
                            _ => slow!(self.step(frame, &*pc)),
                        },
                        ClearLocals { first, count } => {
                            let (mut place, end) = (&raw mut reg!(first), (&raw mut reg!(first)).add((*count).into()));
                            // Volatile, so that this stays a plain loop: a frame has too few locals for anything else.
                            while place < end {
                                place.write_volatile(Raw::NIL);
                                place = place.add(1);
                            }
                            next!()
                        }
                        LoadOnce { dst, slot, offset } => match frame.func().literal((*slot).into()).get() {
                            Raw::ABSENT => next!(),
                            value => {
                                reg!(dst) = value;
                                jump!(offset)
                            }
                        },

                        GetOuter { dst, depth, local } => give!(dst, frame.enclosing(*depth).get(*local)),
                        SetOuter { src, depth, local } => {
                            self.store_variable(frame.enclosing(*depth), *local, reg!(src));
                            next!()
                        }
                        GetIvar { dst, site } => {
                            let (this, cache) = (*regs, cache!(site));
                            if let Some(object) = this.object()
                                && object.header().load_key() == cache.key.get()
                            {
                                let Action::Field { index, .. } = *cache.action() else { unreachable_unchecked() };
                                give!(dst, *object.body::<Raw>().add(index as usize));
                            }
                            cold_path();
                            give!(dst, self.get_ivar_slowly(frame, *site))
                        }
                        SetIvar { src, site } => {
                            let (this, cache, value) = (*regs, cache!(site), reg!(src));
                            if let Some(object) = this.object()
                                && object.header().store_key() == cache.key.get()
                            {
                                let Action::Field { index, next_key } = *cache.action() else {
                                    unreachable_unchecked()
                                };
                                *object.body::<Raw>().add(index as usize) = value;
                                object.update_header(|header| header.with_store_key(next_key));
                                self.barrier(object, value);
                                next!();
                            }
                            slow!(self.set_ivar_slowly(frame, *site, value))
                        }
                        GetGlobal { dst, site } => match self.with_plain_global(cache!(site), |value| *value) {
                            Some(value) => give!(dst, value),
                            None => slow!(self.step(frame, &*pc)),
                        },
                        SetGlobal { src, site } => {
                            let value = reg!(src);
                            match self.with_plain_global(cache!(site), move |place| *place = value) {
                                Some(()) => next!(),
                                None => slow!(self.step(frame, &*pc)),
                            }
                        }
                        GetConst { dst, site } => {
                            if cache!(site).key.get() == Cache::FILLED {
                                let Action::Constant { value, .. } = *cache!(site).action() else {
                                    unreachable_unchecked()
                                };
                                give!(dst, value);
                            }
                            slow!(self.get_constant(frame, *dst, None, *site))
                        }
                        GetScopedConst { dst, scope, site } => match (cache!(site).key.get(), cache!(site).action()) {
                            (Cache::FILLED, &Action::Constant { value, scope: known }) if known == reg!(scope) => {
                                give!(dst, value)
                            }
                            _ => slow!(self.get_constant(frame, *dst, Some(reg!(scope)), *site)),
                        },

                        Jump { offset } => jump!(offset),
                        Branch { test, when, offset } => jump_if!(reg!(test).is_truthy() == *when, offset),
                        BranchNil { test, when, offset } => jump_if!(reg!(test).is_nil() == *when, offset),
                        BranchGiven { param, offset } => match reg!(param) {
                            Raw::ABSENT => give!(param, Raw::NIL),
                            _ => jump!(offset),
                        },
                        BranchBlock { when, offset } => jump_if!(frame.has_block() == *when, offset),

                        Switch { subject, table, count } => {
                            let entry = self.switch_entry(reg!(table), reg!(subject), *count);
                            pc = pc.add(entry.unwrap_or(usize::from(*count) + 1));
                            next!()
                        }

                        Add { dst, left, right, site } => arithmetic!(Add, dst, left, reg!(right), site),
                        Sub { dst, left, right, site } => arithmetic!(Sub, dst, left, reg!(right), site),
                        Mul { dst, left, right, site } => arithmetic!(Mul, dst, left, reg!(right), site),
                        Div { dst, left, right, site } => arithmetic!(Div, dst, left, reg!(right), site),
                        Mod { dst, left, right, site } => arithmetic!(Mod, dst, left, reg!(right), site),
                        BitAnd { dst, left, right, site } => arithmetic!(And, dst, left, reg!(right), site),
                        BitOr { dst, left, right, site } => arithmetic!(Or, dst, left, reg!(right), site),
                        BitXor { dst, left, right, site } => arithmetic!(Xor, dst, left, reg!(right), site),
                        ShiftLeft { dst, left, right, site } => match self.plain_array(reg!(left)) {
                            Some(array) if !array.0.header().is_frozen() && !cache!(site).borrows_literal
                                && array.try_append(self, reg!(right)) => give!(dst, reg!(left)),
                            _ if !reg!(left).is_immediate() && self.append_string(reg!(left), reg!(right)) => {
                                give!(dst, reg!(left))
                            }
                            _ => arithmetic!(ShiftLeft, dst, left, reg!(right), site),
                        },
                        ShiftRight { dst, left, right, site } => arithmetic!(ShiftRight, dst, left, reg!(right), site),
                        AddInt { dst, left, right, site } => arithmetic!(Add, dst, left, int!(right), site),
                        SubInt { dst, left, right, site } => arithmetic!(Sub, dst, left, int!(right), site),
                        MulInt { dst, left, right, site } => arithmetic!(Mul, dst, left, int!(right), site),
                        DivInt { dst, left, right, site } => arithmetic!(Div, dst, left, int!(right), site),
                        ModInt { dst, left, right, site } => arithmetic!(Mod, dst, left, int!(right), site),
                        BitAndInt { dst, left, right, site } => arithmetic!(And, dst, left, int!(right), site),
                        Index { dst, left, right, site } => {
                            if let (Some(array), Some(index)) = (self.plain_array(reg!(left)), reg!(right).as_int()) {
                                give!(dst, array.at(index));
                            }
                            match self.index(reg!(left), reg!(right)) {
                                Some(element) => give!(dst, element),
                                None => break 'operator (dst, reg!(left), reg!(right), site),
                            }
                        }
                        SetIndex { target, key, value, site } => {
                            if let (Some(array), Some(index)) = (self.plain_array(reg!(target)), reg!(key).as_int())
                                && let Some(place) = array.elements().get_mut(index as usize)
                                && !array.0.header().is_frozen()
                            {
                                *place = reg!(value);
                                self.barrier(array.0, *place);
                            } else if !self.set_index(reg!(target), reg!(key), reg!(value)) {
                                self.count_use(RECORDING.then_some(SiteKind::Call));
                                let operands = [reg!(target), reg!(key), reg!(value)];
                                slow!(self.send_operator(frame, *site, &operands, Flags::DISCARD));
                            }
                            next!()
                        }
                        Not { dst, src, site } => unary!(not, dst, src, site, store!(dst, !reg!(src).is_truthy())),
                        IsNil { dst, src, site } => unary!(nil_test, dst, src, site, store!(dst, reg!(src).is_nil())),
                        HasBlock { dst, site } => unary!(block_test, dst, Reg(0), site, store!(dst, frame.has_block())),
                        IsPlainArray { dst, site } => match (*regs).object() {
                            Some(this) if this.class_id() == self.fast.iterable_array.get() => give!(dst, Raw::TRUE),
                            _ => break 'operator (dst, *regs, Raw::NIL, site),
                        },
                        Size { dst, src, site } => match self.plain_array(reg!(src)) {
                            Some(array) => give!(dst, Raw::int(array.count() as i64)),
                            None => match self.size(reg!(src)) {
                                Some(size) => give!(dst, size),
                                None => break 'operator (dst, reg!(src), Raw::NIL, site),
                            },
                        },

                        Lt { dst, left, right, site } => compare!(<, dst, left, reg!(right), site, store),
                        Le { dst, left, right, site } => compare!(<=, dst, left, reg!(right), site, store),
                        Gt { dst, left, right, site } => compare!(>, dst, left, reg!(right), site, store),
                        Ge { dst, left, right, site } => compare!(>=, dst, left, reg!(right), site, store),
                        Eq { dst, left, right, site } => equality!(true, dst, left, reg!(right), site, store),
                        Ne { dst, left, right, site } => equality!(false, dst, left, reg!(right), site, store),
                        TestLt { dst, left, right, site } => compare!(<, dst, left, reg!(right), site, test),
                        TestLe { dst, left, right, site } => compare!(<=, dst, left, reg!(right), site, test),
                        TestGt { dst, left, right, site } => compare!(>, dst, left, reg!(right), site, test),
                        TestGe { dst, left, right, site } => compare!(>=, dst, left, reg!(right), site, test),
                        TestEq { dst, left, right, site } => equality!(true, dst, left, reg!(right), site, test),
                        TestNe { dst, left, right, site } => equality!(false, dst, left, reg!(right), site, test),
                        TestLtInt { dst, left, right, site } => compare!(<, dst, left, int!(right), site, test),
                        TestLeInt { dst, left, right, site } => compare!(<=, dst, left, int!(right), site, test),
                        TestGtInt { dst, left, right, site } => compare!(>, dst, left, int!(right), site, test),
                        TestGeInt { dst, left, right, site } => compare!(>=, dst, left, int!(right), site, test),
                        TestEqInt { dst, left, right, site } => equality!(true, dst, left, int!(right), site, test),
                        TestNeInt { dst, left, right, site } => equality!(false, dst, left, int!(right), site, test),
                        TestCase { dst, left, right, site } => {
                            let (pattern, value) = (reg!(left), reg!(right));
                            if are_integers!(pattern, value) || (pattern.is_special() && self.fast.identity.get()) {
                                branch!(pattern == value);
                            }
                            match self.matches_quickly(frame, cache!(site), pattern, value) {
                                Some(matches) => branch!(matches),
                                None => break 'operator (dst, reg!(left), reg!(right), site),
                            }
                        }
                        TestNot { dst, src, site } => unary!(not, dst, src, site, branch!(!reg!(src).is_truthy())),
                        TestNil { dst, src, site } => unary!(nil_test, dst, src, site, branch!(reg!(src).is_nil())),
                        TestBlock { dst, site } => unary!(block_test, dst, Reg(0), site, branch!(frame.has_block())),

                        Send { dst, base, receiver, site } => send!(dst, base, receiver, site, Raw::NIL),
                        SendBlock { dst, base, receiver, site } => {
                            send!(dst, base, receiver, site, reg!(Reg(base.0 + 1 + cache!(site).count)))
                        }
                        SendSpread { base, receiver, site, .. } => {
                            reg!(base) = reg!(receiver);
                            call_out_of_line!(self.send_any(frame, *base, *site))
                        }
                        OptNew { dst, base, receiver, site } => {
                            let (cache, window) = (cache!(site), &raw mut reg!(base));
                            if let Action::Construct { class, constructor } = *cache.action()
                                && class == reg!(receiver)
                                && !cache.is_empty()
                            {
                                let constructor = &*constructor;
                                if let Some(object) = constructor.instantiate(self, window) {
                                    give!(dst, object);
                                }
                                if let Way::Enter(method, func) = constructor.way {
                                    enter!(Flags::METHOD | Flags::CONSTRUCTOR, window, func, |callee| {
                                        callee.block.set(cache.block_in(window));
                                        callee.method.set(Some(method));
                                        *window = constructor.allocate(self).value();
                                    });
                                }
                            }
                            reg!(base) = reg!(receiver);
                            call_out_of_line!(self.send_any(frame, *base, *site))
                        }
                        Super { base, site, .. } => {
                            let (this, cache, window) = (*regs, cache!(site), &raw mut reg!(base));
                            if let Action::Super { from, method } = *cache.action()
                                && cache.enter_key.get() == this.class_id().0
                                && frame.method() == Some(from)
                            {
                                let Body::Ruby(func) = method.body.get() else { unreachable_unchecked() };
                                *window = this;
                                enter_method!(0, window, method, func, frame.home().block.get());
                            }
                            slow!(self.call_super(frame, *base, *site))
                        }
                        Yield { base, count, .. } => {
                            let (block, window) = (frame.home().block.get(), &raw mut reg!(base));
                            // A block ignores arguments that it has no parameters for.
                            if let Some(BlockTarget::Code { func, outer, is_lambda: false }) = block.block_target()
                                && func.plain_arity <= *count
                            {
                                *window = outer.this();
                                enter!(Flags::BLOCK, window, func, |callee| callee.outer.set(outer));
                            }
                            call_out_of_line!(self.yield_fixed(frame, *base, *count))
                        }
                        YieldSpread { base, site, .. } => slow!(self.yield_spread(frame, *base, *site)),
                        MakeBlock { dst, child } => match self.known_block(frame.func(), *child) {
                            Some(func) => {
                                frame.literal.set(Some(func));
                                give!(dst, Raw::literal_block(frame))
                            }
                            None => slow!(self.step(frame, &*pc)),
                        },
                        ToBlock { dst, src } if self.is_block_already(frame, reg!(src)) => give!(dst, reg!(src)),
                        ForwardBlock { dst } => give!(dst, frame.home().block.get()),

                        Return { src } => {
                            let mut result = reg!(src);
                            if frame.has(Flags::UNUSUAL_RETURN) {
                                cold_path();
                                if frame.has(Flags::UNUSUAL_RETURN & !Flags::CONSTRUCTOR) {
                                    self.stack.set_frame(frame);
                                    match self.leave(result) {
                                        Some(result) => return Ok(result),
                                        None => reload!(),
                                    }
                                }
                                result = *regs;
                            }
                            frame = frame.caller();
                            (pc, regs) = (frame.pc.get(), frame.vars.get());
                            frame.receive(result);
                            continue 'fetch;
                        }
                        CallEnsure { link, offset } => {
                            reg!(link) = Raw::int(pc.offset_from(frame.func().entry) as i64 + 1);
                            jump!(offset)
                        }

                        NewArray { dst, first, count } => {
                            give!(dst, self.array_literal(frame.registers(*first, *count)))
                        }
                        ArrayPush { array, first, count } => match (reg!(array).as_array(), count) {
                            (Some(array), 1) if array.try_append(self, reg!(first)) => next!(),
                            _ => slow!(self.step(frame, &*pc)),
                        },
                        Splat { dst, src } if reg!(src).as_array().is_some() => give!(dst, reg!(src)),
                        Destructure { dst, src, before, after: 0, rest: false }
                            if let Some(array) = reg!(src).as_array() =>
                        {
                            spread(frame, *dst, array.as_slice(), *before);
                            next!()
                        }
                        NewHash { dst, first, pairs }
                            if let Some(hash) = self.simple_hash(frame.registers(*first, 2 * usize::from(*pairs))) =>
                        {
                            give!(dst, hash)
                        }
                        NewRange { dst, left, right, exclusive }
                            if let Some(range) = self.simple_range(reg!(left), reg!(right), *exclusive) =>
                        {
                            give!(dst, range)
                        }
                        ArrayLen { dst, array } => {
                            give!(dst, Raw::int(reg!(array).as_array().map_or(0, Array::count) as i64))
                        }
                        ArrayAt { dst, array, index } => {
                            let operands = reg!(array).as_array().zip(reg!(index).as_int());
                            give!(dst, operands.map_or(Raw::NIL, |(array, index)| array.at(index)))
                        }
                        Stringify { dst, src, site } => match reg!(src) {
                            value if self.prints_itself(value) => {
                                pc = pc.add(1);
                                give!(dst, value)
                            }
                            value => break 'operator (dst, value, Raw::NIL, site),
                        },
                        RequireString { dst, .. } if reg!(dst).as_str().is_some() => next!(),
                        Interpolate { dst, first, count, is_utf8 } => {
                            store_state!();
                            give!(dst, self.interpolate(frame.registers(*first, *count), *is_utf8)?)
                        }

                        StoreOnce { .. } | GetClassVar { .. }
                        | SetClassVar { .. } | SetConst { .. } | LoadLexicalModule { .. }
                        | LoadObjectClass { .. } | Defined { .. } | BlockToProc { .. } | ToBlock { .. }
                        | MakeLambda { .. } | ReturnFromBlock { .. } | Break { .. } | Resume { .. }
                        | Rescues { .. } | RescuesStandard { .. } | ArrayConcat { .. } | Splat { .. }
                        | Destructure { .. } | NewHash { .. } | HashInsert { .. } | HashMerge { .. }
                        | NewRange { .. } | RequireString { .. } | Intern { .. } | DefineMethod { .. }
                        | DefineSingletonMethod { .. } | OpenClass { .. } | OpenModule { .. }
                        | OpenSingleton { .. } | RunBody { .. } | Alias { .. } | AliasGlobal { .. }
                        | Undef { .. } => slow!(self.step(frame, &*pc)),
                    }
                };
                self.count_use(RECORDING.then_some(SiteKind::Call));
                if !cache!(site).borrows_literal {
                    let window = regs.add(frame.func().registers.into());
                    (*window, *window.add(1)) = (left, right);
                    call_cached!(dst, window, left, site, Raw::NIL);
                }
                slow!(self.send_operator(frame, *site, &[left, right][..=usize::from(cache!(site).count)], 0))
            }
        }
    }

    /// Counts the safepoint of a call that a slow path of `caller` has entered.
    #[inline(always)]
    pub(super) fn poll_if_entered(&self, caller: &Frame) -> Result<()> {
        if !std::ptr::eq(self.stack.frame(), caller) && self.heap.countdown().tick() {
            self.safepoint()
        } else {
            Ok(())
        }
    }

    #[inline(never)]
    fn copy_string(&self, literal: Str<'_>, is_chilled: bool) -> Raw {
        literal.instantiate(self, is_chilled).value()
    }

    #[inline(never)]
    fn array_literal(&self, items: &[Raw]) -> Raw {
        // An empty literal is nearly always about to grow.
        if items.is_empty() { self.array_with_capacity(4) } else { self.array(items) }.value()
    }
}

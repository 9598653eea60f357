//! The Rust that compiled code calls. Most of it is the interpreter's own fast steps and slow paths.
//!
//! A helper that takes a frame is called from a site, and may raise or collect: it gives zero for an error. The others
//! never look at the stack, and give zero where the instruction must be finished the long way.

use std::panic::{AssertUnwindSafe, catch_unwind};

use inlay_compiler::{Insn, Reg};
use inlay_heap::SizeClass;
use inlay_jit::Activation;

use super::compiler::Compiler;
use super::unit::CallId;
use super::{exits, tiers};
use crate::class::{Body, Builtin, Cx, Error, Leaf, LeafResult, Method, Result};
use crate::code::{Flags, Frame, Scope, Site};
use crate::interp::{Arithmetic, Order, interpret, operators, ops};
use crate::object::{Func, Gc, Hash, Header, KeywordList, KnownKey, Str};
use crate::runtime::{ENTERED, Vm, Window};
use crate::value::{Raw, Sym};

/// Runs `body` for compiled code, through which a panic cannot unwind. It goes on once the code has returned.
#[inline(always)]
pub(super) fn shield(vm: &Vm, body: impl FnOnce() -> Result<Raw>) -> u64 {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(outcome) => outcome.map_or(0, Raw::bits),
        Err(panic) => {
            Compiler::of(vm).panic.set(Some(panic));
            0
        }
    }
}

#[inline(always)]
fn answer(value: Option<impl Into<Raw>>) -> u64 {
    value.map_or(0, |value| value.into().bits())
}

/// Runs the frame that a call has pushed, if it has.
#[inline(always)]
fn finish(vm: &Vm, result: Raw) -> Result<Raw> {
    if result != ENTERED {
        return Ok(result);
    }
    vm.stack.running().set(Flags::ENTRY, true);
    tiers::call(vm)
}

/// What is called in place of a function that has no code. Its frame has been started, but not its registers.
pub(super) extern "C" fn interpret_callee(vm: &Vm, frame: &Frame) -> u64 {
    shield(vm, || {
        let func = frame.func();
        for (register, passed) in (0..=func.parameters).zip(&vm.passed_arguments) {
            frame.put(Reg(register), Raw::from_bits(passed.get()));
        }
        frame.replace_func(func);
        frame.set(Flags::IS_AWAITED, false);
        frame.pc.set(func.entry.get());
        if !vm.stack.reserve(frame.register(func.registers)) || !vm.stack.has_native_room() {
            vm.stack.set_frame(frame.caller());
            return Err(vm.stack_overflow());
        }
        vm.stack.set_frame(frame);
        interpret(vm)
    })
}

pub(super) extern "C" fn poll(vm: &Vm, root: &Frame, _: Activation, call: CallId) -> u64 {
    shield(vm, || {
        let unit = Compiler::of(vm).unit(call.unit());
        let depth = unit.tables.exits[unit.tables.exit_of(call) as usize].depth;
        // SAFETY: the unit's entry has checked that there is room for its frames.
        let innermost = unsafe { &*std::ptr::from_ref(root).add(depth.into()) };
        innermost.pc.set(std::ptr::without_provenance(call.as_pc() as usize));
        vm.stack.set_frame(innermost);
        tiers::warm_running_frames(vm);
        let goes_on = vm.look_quietly()? && !tiers::has_outgrown(Compiler::of(vm), unit, root);
        if goes_on { Ok(Raw::TRUE) } else { Err(Error::pending()) }
    })
}

/// Runs the instruction that the frame is at, as the interpreter would. Its operands are in their registers.
pub(super) extern "C" fn step(vm: &Vm, frame: &Frame) -> u64 {
    shield(vm, || {
        vm.stack.set_frame(frame);
        let frame = vm.stack.frame();
        let insn = &frame.func().code().insns[frame.position()];
        if vm.recorder.is_some() {
            Compiler::of(vm).record.borrow_mut().add_exit(frame.func(), frame.position(), "interpreted");
        }
        match *insn {
            Insn::Send { base, receiver, site, .. }
            | Insn::SendBlock { base, receiver, site, .. }
            | Insn::SendSpread { base, receiver, site, .. }
            | Insn::OptNew { base, receiver, site, .. } => {
                frame.put(base, frame.get(receiver));
                vm.send_any(frame, base, frame.site(site))?;
            }
            Insn::Super { base, site, .. } => vm.call_super(frame, base, frame.site(site))?,
            Insn::YieldSpread { base, site, .. } => vm.yield_spread(frame, base, frame.site(site))?,
            Insn::SetIvar { src, site } => vm.finish_set_ivar(frame.this(), frame.site(site), frame.get(src))?,
            _ => vm.step(frame, insn)?,
        }
        if !std::ptr::eq(vm.stack.running(), frame) {
            frame.receive(finish(vm, ENTERED)?);
        }
        Ok(Raw::TRUE)
    })
}

/// The same for a unit's own frame, which this fills in.
pub(super) extern "C" fn step_alone(vm: &Vm, frame: &Frame, position: usize, flags: u64) -> u64 {
    frame.replace_func(frame.func());
    frame.pc.set(frame.func().entry.get().wrapping_add(position + 1));
    frame.set(Flags::UNWRITTEN, false);
    exits::mark_filled(frame, flags);
    step(vm, frame)
}

/// Calls a site of `func` whose receiver and fixed arguments are at `base`.
pub(super) extern "C" fn send(vm: &Vm, frame: &Frame, func: Gc<Func>, site: &Site, base: *mut Raw, block: Raw) -> u64 {
    shield(vm, || {
        vm.stack.set_frame(frame);
        finish(vm, vm.send_from(func, site, &mut Window::of(site, base, block))?)
    })
}

/// The same for a site that has met too many classes for its cache to be worth filling.
pub(super) extern "C" fn send_uncached(
    vm: &Vm,
    frame: &Frame,
    func: Gc<Func>,
    site: &Site,
    base: *mut Raw,
    block: Raw,
) -> u64 {
    shield(vm, || {
        vm.stack.set_frame(frame);
        finish(vm, vm.send_uncached(func, site, &mut Window::of(site, base, block))?)
    })
}

/// Calls `method` with a window. `arguments` has their count in its low half, and their keywords in its high half.
pub(super) extern "C" fn invoke(
    vm: &Vm,
    frame: &Frame,
    method: Gc<Method>,
    base: *mut Raw,
    arguments: u64,
    block: Raw,
) -> u64 {
    shield(vm, || {
        vm.stack.set_frame(frame);
        let (count, keywords) = (arguments as u32 as usize, KeywordList((arguments >> 32) as u32));
        finish(vm, vm.invoke(method, &mut Window { base, count, keywords, block, flags: 0 })?)
    })
}

pub(super) extern "C" fn call_native<const IS_SAMPLED: bool>(
    vm: &Vm,
    frame: &Frame,
    method: Gc<Method>,
    base: *const Raw,
    count: usize,
    block: Raw,
) -> u64 {
    shield(vm, || {
        let (Body::Native(function) | Body::Leaf(&Leaf { framed: function, .. })) = method.body.get() else {
            unreachable!("the code was compiled for a native method")
        };
        // SAFETY: the code has written the window.
        let window = unsafe { std::slice::from_raw_parts(base, 1 + count) };
        if IS_SAMPLED {
            vm.sample_before_native(frame);
        }
        let outcome = vm.call_native(frame, method, function, window, block, 0);
        if IS_SAMPLED {
            vm.sample_after_native(method);
        }
        outcome
    })
}

/// Calls a leaf while the stack is being sampled. With no sample due, it saves few registers.
pub(super) extern "C-unwind" fn call_sampled_leaf(
    vm: &Vm,
    this: Raw,
    first: Raw,
    second: Raw,
    leaf: &Leaf,
    method: Gc<Method>,
) -> LeafResult {
    if vm.is_sample_due() {
        return sample_and_call_leaf(vm, this, first, second, leaf, method);
    }
    call_leaf_and_sample(vm, this, first, second, leaf, method)
}

#[cold]
#[inline(never)]
extern "C-unwind" fn sample_and_call_leaf(
    vm: &Vm,
    this: Raw,
    first: Raw,
    second: Raw,
    leaf: &Leaf,
    method: Gc<Method>,
) -> LeafResult {
    vm.sample();
    call_leaf_and_sample(vm, this, first, second, leaf, method)
}

#[inline(always)]
fn call_leaf_and_sample(vm: &Vm, this: Raw, first: Raw, second: Raw, leaf: &Leaf, method: Gc<Method>) -> LeafResult {
    let result = (leaf.frameless)(Cx::new(vm), this, first, second);
    vm.sample_after_native(method);
    result
}

/// Calls a block of any kind with `count` arguments after `base`.
pub(super) extern "C" fn call_block(vm: &Vm, frame: &Frame, block: Raw, base: *mut Raw, count: usize) -> u64 {
    shield(vm, || {
        vm.stack.set_frame(frame);
        let mut window = Window { count, ..Window::at(base) };
        window.all()[0] = Raw::NIL;
        finish(vm, vm.call_block(block, &mut window)?)
    })
}

/// The method that a site of `func` enters as its arguments lie, if that is what it does for `receiver`.
pub(super) extern "C" fn find_target(vm: &Vm, func: Gc<Func>, site: &Site, receiver: Raw) -> Option<Gc<Method>> {
    let method = vm.find_method_at(func, site, receiver.class_id())?;
    let Body::Ruby(callee) = method.body.get() else { return None };
    let is_direct = callee.takes_as_they_lie(site) && callee.is_linked() && method.is_reachable_by(site.style);
    is_direct.then_some(method)
}

/// The same for `send`, where `count` arguments follow the name.
pub(super) extern "C" fn find_named(
    vm: &Vm,
    receiver: Raw,
    name: Raw,
    count: usize,
    is_public: bool,
) -> Option<Gc<Method>> {
    let method = vm.find_method_by_id(receiver.class_id(), name.as_sym()?)?;
    let Body::Ruby(callee) = method.body.get() else { return None };
    (callee.takes_exactly(count) && callee.is_linked() && method.is_reachable_by_send(is_public)).then_some(method)
}

pub(super) extern "C" fn interpolate(vm: &Vm, frame: &Frame, parts: *const Raw, count: usize, is_utf8: bool) -> u64 {
    shield(vm, || {
        vm.stack.set_frame(frame);
        // SAFETY: the code has written the parts.
        vm.interpolate(unsafe { std::slice::from_raw_parts(parts, count) }, is_utf8)
    })
}

/// Pushes onto an array that has no room left.
pub(super) extern "C" fn grow_and_push(vm: &Vm, frame: &Frame, array: Raw, value: Raw) -> u64 {
    shield(vm, || {
        vm.stack.set_frame(frame);
        let pins = vm.stack.pin(array);
        vm.stack.pin(value);
        let outcome = array.as_array().map_or(Ok(()), |array| array.append(vm, value));
        vm.stack.unpin_to(pins);
        outcome.map(|()| array)
    })
}

pub(super) extern "C" fn allocate(vm: &Vm, class: SizeClass) -> Raw {
    vm.allocate_slot(class, Header(0)).value()
}

pub(super) extern "C" fn new_empty(vm: &Vm, func: Gc<Func>, literal: u32) -> Raw {
    vm.new_empty(func, inlay_compiler::LiteralId(literal))
}

pub(super) extern "C" fn box_float(vm: &Vm, bits: u64) -> Raw {
    vm.float(f64::from_bits(bits))
}

pub(super) extern "C" fn barrier(vm: &Vm, owner: Raw, value: Raw) {
    owner.object().inspect(|&owner| vm.barrier(owner, value));
}

/// Closes the environment of a frame that is ending.
pub(super) extern "C" fn close(vm: &Vm, frame: &Frame) {
    frame.env().inspect(|&env| vm.close(env));
    frame.set(Flags::ESCAPED, false);
}

pub(super) extern "C" fn home_block(scope: &Scope) -> Raw {
    scope.home().block.get()
}

pub(super) extern "C" fn is_a(vm: &Vm, value: Raw, class: Raw) -> u64 {
    answer(class.cast().map(|class| vm.is_a(value, class)))
}

pub(super) extern "C" fn read_variable(vm: &Vm, owner: Raw, name: u32) -> Raw {
    vm.ivar(owner, Sym(name)).unwrap_or(Raw::NIL)
}

pub(super) extern "C" fn get_ivar(vm: &Vm, this: Raw, site: &Site) -> Raw {
    ops::get_ivar(this, site).unwrap_or_else(|| vm.finish_get_ivar(this, site))
}

pub(super) extern "C" fn set_ivar(vm: &Vm, this: Raw, site: &Site, value: Raw) -> u64 {
    let is_set =
        ops::set_ivar(vm, this, site, value) || (!this.is_frozen() && vm.finish_set_ivar(this, site, value).is_ok());
    is_set.into()
}

pub(super) extern "C" fn get_global(vm: &Vm, site: &Site) -> u64 {
    answer(ops::get_global(vm, site))
}

pub(super) extern "C" fn set_global(vm: &Vm, site: &Site, value: Raw) -> u64 {
    ops::set_global(vm, site, value).into()
}

pub(super) extern "C" fn get_class_var(vm: &Vm, site: &Site) -> u64 {
    answer(vm.known_class_var(site))
}

pub(super) extern "C" fn scoped_constant(_: &Vm, site: &Site, scope: Raw) -> u64 {
    answer(ops::constant(site, Some(scope)))
}

pub(super) extern "C" fn copy_string(vm: &Vm, literal: Raw, is_chilled: bool) -> Raw {
    ops::copy_string(vm, literal, is_chilled)
}

pub(super) extern "C" fn new_array(vm: &Vm, items: *const Raw, count: usize) -> Raw {
    // SAFETY: the code has written the items.
    ops::new_array(vm, unsafe { std::slice::from_raw_parts(items, count) })
}

pub(super) extern "C" fn new_hash(vm: &Vm, items: *const Raw, count: usize) -> u64 {
    // SAFETY: the code has written the items.
    answer(ops::new_hash(vm, unsafe { std::slice::from_raw_parts(items, count) }))
}

pub(super) extern "C" fn to_block(vm: &Vm, func: Gc<Func>, value: Raw) -> u64 {
    answer(ops::to_block(vm, func, value))
}

pub(super) extern "C" fn switch(vm: &Vm, table: Raw, subject: Raw, count: usize) -> usize {
    ops::switch(vm, table, subject, count as u16)
}

pub(super) extern "C" fn array_at(array: Raw, index: Raw) -> Raw {
    ops::array_at(array, index)
}

pub(super) extern "C" fn has_variable(vm: &Vm, owner: Raw, name: u32) -> Raw {
    vm.ivar(owner, Sym(name)).is_some().into()
}

pub(super) extern "C" fn has_plain_test(vm: &Vm, value: Raw, site: &Site) -> u64 {
    operators::has_plain_method(vm, value.class_id(), site).into()
}

pub(super) extern "C" fn set_index(vm: &Vm, target: Raw, key: Raw, value: Raw) -> u64 {
    operators::set_index(vm, target, key, value).into()
}

pub(super) extern "C" fn prints_itself(vm: &Vm, value: Raw) -> u64 {
    vm.prints_itself(value).into()
}

/// The value for a key, absent if there is none, or zero if only Ruby can tell.
pub(super) extern "C" fn find_in_hash(vm: &Vm, hash: Raw, key: Raw) -> u64 {
    let find = |hash: Hash<'_>| {
        let pair = hash.position_quickly(vm, key)?.and_then(|position| hash.pair_at(position));
        Some(pair.map_or(Raw::ABSENT, |pair| pair[1]))
    };
    answer(hash.as_hash().and_then(find))
}

/// `hash[key]`, where the code knows the key.
pub(super) extern "C" fn index_by_known_key(vm: &Vm, hash: Raw, key: Raw, known: &KnownKey) -> u64 {
    let find = |hash: Hash<'_>| hash.value_of_known(vm, key, known).or_else(|| hash.plain_default());
    answer(vm.intact.for_object(Builtin::HashIndex, hash).map(Hash::wrap).and_then(find))
}

pub(super) extern "C" fn append_text(vm: &Vm, left: Raw, right: Raw, _: &Site) -> u64 {
    let text = vm.intact.for_object(Builtin::StringAppend, left).map(Str::wrap);
    answer(text.zip(right.as_str()).filter(|&(text, other)| operators::append_text(vm, text, other)).map(|_| left))
}

pub(super) extern "C" fn set_byte(vm: &Vm, text: Raw, index: Raw, byte: Raw) -> u64 {
    let (Some(text), Some(index), Some(byte)) = (text.as_str(), index.as_int(), byte.as_int()) else { return 0 };
    (vm.opens_quietly(text) && text.storage(vm).try_set_byte(index as usize, byte as u8)).into()
}

pub(super) extern "C" fn same_text(vm: &Vm, left: Raw, right: Raw) -> Raw {
    left.as_str().zip(right.as_str()).is_some_and(|(left, right)| left.same_text(vm, right)).into()
}

/// An operator's fast step.
pub(super) type Step = extern "C" fn(&Vm, Raw, Raw, &Site) -> u64;

macro_rules! steps {
    ($($name:ident: $($step:ident)::+ $(.$method:ident)?;)*) => {$(
        pub(super) extern "C" fn $name(vm: &Vm, left: Raw, right: Raw, site: &Site) -> u64 {
            answer($($step)::+ $(.$method)? (vm, left, right, || site))
        }
    )*};
}

steps! {
    add: Arithmetic::Add.apply;
    sub: Arithmetic::Sub.apply;
    mul: Arithmetic::Mul.apply;
    div: Arithmetic::Div.apply;
    modulo: Arithmetic::Mod.apply;
    and: Arithmetic::And.apply;
    or: Arithmetic::Or.apply;
    xor: Arithmetic::Xor.apply;
    shift_right: Arithmetic::ShiftRight.apply;
    shift_left: operators::shift_left;
    less: Order::Less.apply;
    less_or_equal: Order::LessOrEqual.apply;
    greater: Order::Greater.apply;
    greater_or_equal: Order::GreaterOrEqual.apply;
    equal: operators::equal;
    unequal: operators::unequal;
    matches: operators::matches;
    index: operators::index;
    size: operators::size;
    is_plain_array: operators::is_plain_array;
}

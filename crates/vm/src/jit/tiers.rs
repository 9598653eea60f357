//! When a function is recorded, compiled and entered.
//!
//! A function is *warm* once its heat has run out. It is then recorded until its profile has enough credit, and
//! compiled. Nothing here depends on time or on addresses, so every run of a program compiles the same code.

use std::panic::resume_unwind;

use super::build::Budget;
use super::compiler::{Compiler, Setbacks};
use super::unit::{Cause, MACHINE_ARGUMENTS, Start, Unit};
use crate::class::{Error, Result};
use crate::code::{BlockTarget, Flags, Frame};
use crate::interp::interpret;
use crate::object::{Func, Gc};
use crate::runtime::{ENTERED, Handled, Vm};
use crate::value::Raw;

/// What a recorded call adds to a profile's credit. A round of a loop adds one.
const CALL_CREDIT: u32 = 4;
/// What it adds that a sample has found the function at work, or waiting for one that is.
const SAMPLE_CREDIT: u32 = 24;
const SAMPLE_HEAT: i32 = 60;
/// How many frames a sample warms.
const SAMPLED_FRAMES: usize = 6;
/// After so many of its units have gone for their exits, a function is left to the interpreter.
const MOST_MISJUDGEMENTS: u8 = 24;
/// After so many have gone for any reason, it rests before it is recorded again.
const SETBACKS_FOR_REST: u8 = 6;
/// How many loops of one function are compiled, for whichever blocks.
const MOST_LOOPS: usize = 256;

/// After so many samples in a row in a shared iterator, its loop is compiled for the block that it is running.
const SAMPLES_FOR_BLOCK: u8 = 3;
/// After so many samples in a unit it has run for longer than it takes to compile it again with the full budget.
const SAMPLES_FOR_HOT: u32 = 200;

/// The credit at which a function is compiled. One that has been misjudged is recorded for longer.
fn credit_needed(vm: &Vm, misjudgements: u8) -> u32 {
    let calls = if vm.options.jit_stress { 2 } else { 32 };
    (calls * CALL_CREDIT) << (misjudgements / 2).min(3)
}

/// How many rounds one call must have been seen to make before its loop is compiled.
fn rounds_needed(vm: &Vm) -> usize {
    if vm.options.jit_stress { 3 } else { 250 }
}

/// Has a function whose code has been thrown away recorded again. Recording is slow, so a long wait is a rest.
pub(super) fn cool(vm: &Vm, func: Gc<Func>, Setbacks { all, misjudgements }: Setbacks) {
    // The first surprises have been recorded already, so it takes only a little more.
    let credit = if misjudgements <= 2 { credit_needed(vm, misjudgements) / 2 } else { 0 };
    func.profile().inspect(|profile| profile.credit.set(credit));
    if all >= SETBACKS_FOR_REST && !func.is_left_interpreted.get() {
        func.heat.set(((credit_needed(vm, 0) / CALL_CREDIT) << (all / 2).min(11)) as i32);
    }
}

fn give_up(func: Gc<Func>, frame: &Frame) -> Handled {
    func.heat.set(i32::MAX);
    func.is_left_interpreted.set(true);
    frame.set(Flags::RECORDED, false);
    Handled::No
}

/// Adds to a function's credit, and compiles it if that is enough.
fn compile_if_due<'a>(compiler: &Compiler, frame: &Frame, start: Start, credit: u32) -> Option<&'a Unit> {
    let (vm, func) = (compiler.vm(), frame.func());
    let profile = func.profile().unwrap_or_else(|| vm.start_profile(func));
    frame.start_recording();
    profile.credit.update(|earned| earned.saturating_add(credit));
    if profile.credit.get() < credit_needed(vm, 0) || (start == Start::Call && profile.note(0).runs == 0) {
        return None;
    }
    let worker = worker(func, start);
    let misjudgements = compiler.setbacks(worker).misjudgements;
    if worker.profile().is_none_or(|own| own.credit.get() < credit_needed(vm, misjudgements)) {
        return None;
    }
    let unit = if misjudgements < MOST_MISJUDGEMENTS { compiler.compile(frame, start) } else { None };
    if unit.is_none() {
        give_up(worker, frame);
    }
    unit
}

/// Runs a warm function's frame, which has not begun, if it has code or can be given some.
#[inline]
pub(super) fn enter(compiler: &Compiler, frame: &Frame) -> Result<Handled> {
    let (vm, func) = (compiler.vm(), frame.func());
    func.heat.set(0);
    if func.machine_entry.get() == vm.uncompiled_entry.get() {
        if func.is_left_interpreted.get() {
            return Ok(give_up(func, frame));
        }
        if compile_if_due(compiler, frame, Start::Call, CALL_CREDIT).is_none() {
            return Ok(Handled::No);
        }
    }
    if !may_enter(vm, frame) || frame.has(Flags::ESCAPED) {
        return Ok(Handled::No);
    }
    run(compiler, frame, func.machine_entry.get(), arguments_of(frame))
}

#[inline(always)]
fn arguments_of(frame: &Frame) -> [u64; MACHINE_ARGUMENTS] {
    // SAFETY: the stack has slack above every frame.
    unsafe { frame.vars.get().cast::<[u64; MACHINE_ARGUMENTS]>().read() }
}

/// Runs the frame that Rust has just pushed to its end. It is the VM's engine, once anything has been compiled.
#[inline]
pub(super) fn call(vm: &Vm) -> Result<Raw> {
    let (frame, compiler) = (vm.stack.running(), Compiler::of(vm));
    let entry = frame.func().machine_entry.get();
    if entry == vm.uncompiled_entry.get() || frame.has(Flags::ESCAPED) || !may_enter(vm, frame) {
        return interpret(vm);
    }
    // A running frame's `self` stays where it is.
    let constructed = frame.has(Flags::CONSTRUCTOR).then(|| frame.this());
    frame.set(Flags::IS_AWAITED, true);
    let outcome = run_code(compiler, frame, entry, arguments_of(frame));
    vm.stack.set_frame(frame.caller());
    outcome.map(|result| constructed.unwrap_or(result))
}

/// Goes on in compiled code with a recorded frame that has just jumped to the head of a loop, if it can.
pub(super) fn enter_loop(compiler: &Compiler, frame: &Frame) -> Result<Handled> {
    let (vm, func) = (compiler.vm(), frame.func());
    if func.is_left_interpreted.get() {
        return Ok(give_up(func, frame));
    }
    let head = frame.next_position() as u32;
    let is_in_clause = func.code().handlers.iter().any(|clause| (clause.target..clause.target_end).contains(&head));
    if is_in_clause || !may_enter(vm, frame) {
        return Ok(Handled::No);
    }
    let start = Start::Loop { head, block: block_to_inline(compiler, frame) };
    // Other code has earned a shared iterator its credit, so the block must have earned its own.
    let is_ready = |block: Gc<Func>| block.profile().is_some_and(|own| own.credit.get() >= credit_needed(vm, 0));
    let unit = match (compiler.find(func, start), start) {
        (Some(unit), _) if frame.has(Flags::ESCAPED) && !unit.tables.frames[0].is_written => {
            compiler.retire(unit, Cause::Surprises);
            None
        }
        (Some(unit), _) => Some(unit),
        (None, _) if worker(func, start).is_resting() => {
            frame.set(Flags::RECORDED, false);
            None
        }
        (None, Start::Loop { block: Some(block), .. }) if !is_ready(block) => None,
        (None, _) if frame.activation.replace(frame.activation.get() + 1) < rounds_needed(vm) => {
            func.profile().inspect(|profile| profile.credit.update(|credit| credit.saturating_add(1)));
            None
        }
        (None, _) => compile_if_due(compiler, frame, start, 1),
    };
    unit.map_or(Ok(Handled::No), |unit| run(compiler, frame, unit.code.entry(), [0; MACHINE_ARGUMENTS]))
}

/// The block that a method's loop is worth compiling for.
fn block_to_inline(compiler: &Compiler, frame: &Frame) -> Option<Gc<Func>> {
    let block = frame.block.get();
    let is_iterator = frame.func().is_builtin && !frame.has(Flags::BLOCK);
    let Some(BlockTarget::Code { func, is_lambda: false, .. }) = is_iterator.then(|| block.block_target())? else {
        return None;
    };
    let start = Start::Loop { head: frame.next_position() as u32, block: Some(func) };
    let loops = compiler.histories.borrow().get(&frame.func().value().bits()).map_or(0, |history| history.units.len());
    let has_room = loops < MOST_LOOPS || compiler.find(frame.func(), start).is_some();
    (has_room && !func.is_left_interpreted.get()).then_some(func)
}

#[inline]
fn may_enter(vm: &Vm, frame: &Frame) -> bool {
    vm.stack.has_room_for_compiled(frame) && vm.lets_compiled_code_run()
}

#[inline]
fn run(compiler: &Compiler, frame: &Frame, entry: usize, arguments: [u64; MACHINE_ARGUMENTS]) -> Result<Handled> {
    let result = run_code(compiler, frame, entry, arguments)?;
    if result == ENTERED {
        return Ok(Handled::Left);
    }
    frame.pc.set(std::ptr::null());
    frame.set(Flags::COMPILED, false);
    compiler.vm().stack.set_frame(frame);
    Ok(Handled::Returned(result))
}

#[inline(always)]
fn run_code(compiler: &Compiler, frame: &Frame, entry: usize, arguments: [u64; MACHINE_ARGUMENTS]) -> Result<Raw> {
    let vm = compiler.vm();
    vm.stack.set_compiled_frames(compiler);
    let (context, place) = (std::ptr::from_ref(vm).cast_mut().cast(), std::ptr::from_ref(frame).cast_mut().cast());
    // SAFETY: the code was compiled for this VM and this frame's func, and is valid.
    match unsafe { inlay_jit::enter(entry, context, place, arguments) } {
        0 => Err(compiler.panic.take().map_or(Error::pending(), |panic| resume_unwind(panic))),
        bits => Ok(Raw::from_bits(bits)),
    }
}

/// Warms the innermost frames, so that a function which is seldom called but runs long is compiled too.
pub(super) fn warm_running_frames(vm: &Vm) {
    for frame in vm.stack.frames().take(SAMPLED_FRAMES).filter(|frame| !frame.has(Flags::NATIVE)) {
        let func = frame.func();
        func.heat.update(|heat| (heat - SAMPLE_HEAT).max(0));
        func.profile().inspect(|profile| profile.credit.update(|credit| credit.saturating_add(SAMPLE_CREDIT)));
    }
}

/// The function whose work a unit does.
pub(super) fn worker(func: Gc<Func>, start: Start) -> Gc<Func> {
    if let Start::Loop { block: Some(block), .. } = start { block } else { func }
}

pub(super) fn budget(vm: &Vm, func: Gc<Func>, start: Start) -> &'static Budget {
    let worker = worker(func, start);
    // Under stress most functions get the full budget at once, and the others show that the two mix.
    let is_chosen = vm.options.jit_stress && !worker.code().insns.len().is_multiple_of(4);
    if is_chosen || worker.profile().is_some_and(|profile| profile.is_hot.get()) {
        &Budget::FULL
    } else {
        &Budget::MODEST
    }
}

/// Notes a sample in a unit, and returns whether its frames are to go on in better code.
pub(super) fn has_outgrown(compiler: &Compiler, unit: &Unit, root: &Frame) -> bool {
    unit.all_samples.update(|count| count.saturating_add(1));
    if unit.all_samples.get() < SAMPLES_FOR_HOT || !unit.tables.has_held_back {
        return has_earned_its_own_loop(unit, root);
    }
    // The loop that is entered next may be that of any frame which is inlined here.
    let inlined = compiler.vm().stack.frames().take_while(|frame| !std::ptr::eq(*frame, root));
    let funcs = inlined.map(|frame| frame.func()).filter(|func| !func.is_builtin);
    for profile in funcs.chain([worker(unit.func, unit.start)]).filter_map(|func| func.profile()) {
        profile.is_hot.set(true);
    }
    compiler.withdraw(unit, Cause::Heat);
    true
}

/// Whether a built-in iterator that was compiled for any block has long been running one.
fn has_earned_its_own_loop(unit: &Unit, root: &Frame) -> bool {
    let has_block = unit.func.is_builtin && !root.has(Flags::BLOCK) && root.block.get().as_literal_block().is_some();
    if unit.start != Start::Call || !has_block {
        return false;
    }
    // A new call starts with a new header, so the mark tells that this is the same one.
    let samples = if root.has(Flags::SAMPLED) { unit.samples.get().saturating_add(1) } else { 0 };
    root.set(Flags::SAMPLED, true);
    unit.samples.set(samples);
    samples >= SAMPLES_FOR_BLOCK
}

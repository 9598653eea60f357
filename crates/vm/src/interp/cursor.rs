//! The loop's hot state, which stays in machine registers, and the ways that it moves on.
//!
//! Invariant: before anything that can raise, call or collect, the cursor is saved in its frame and the frame in the
//! stack. A slow path leaves its outcome there too, whether a result, a new frame or a jump, and the cursor is loaded.

use std::hint::{cold_path, unreachable_unchecked};

use inlay_compiler::{Insn, Offset, Reg, SiteId};

use crate::class::{Error, Result};
use crate::code::{Callee, Flags, Frame, Site};
use crate::object::{Func, Gc};
use crate::runtime::{Pause, Vm};
use crate::value::Raw;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    pub frame: &'a Frame,
    /// The instruction that is running. A frame stores the one after it.
    pc: *const Insn,
    registers: *mut Raw,
}

impl<'a> Cursor<'a> {
    /// Where `frame` goes on.
    ///
    /// # Safety
    /// It must be a frame of Ruby code with its `pc` stored, and the cursor may be given only the operands of the
    /// instruction that it is at. The compiler's verifier has checked those, and that no path runs off the end.
    #[inline(always)]
    pub unsafe fn of(frame: &'a Frame) -> Cursor<'a> {
        Cursor { frame, pc: frame.pc.get(), registers: frame.vars.get() }
    }

    #[inline(always)]
    pub fn insn(self) -> &'a Insn {
        // SAFETY: see `of`.
        unsafe { &*self.pc }
    }

    #[inline(always)]
    pub fn position(self) -> usize {
        (self.pc.addr() - self.frame.func().entry.get().addr()) / size_of::<Insn>()
    }

    #[inline(always)]
    pub fn place(self, register: &Reg) -> *mut Raw {
        self.registers.wrapping_add(register.0.into())
    }

    #[inline(always)]
    pub fn get(self, register: &Reg) -> Raw {
        // SAFETY: see `of`.
        unsafe { self.place(register).read() }
    }

    #[inline(always)]
    pub fn set(self, register: &Reg, value: Raw) {
        // SAFETY: see `of`.
        unsafe { self.place(register).write(value) }
    }

    #[inline(always)]
    pub fn this(self) -> Raw {
        self.get(&Reg(0))
    }

    #[inline(always)]
    pub fn site(self, site: &SiteId) -> &'a Site {
        self.frame.site(*site)
    }

    #[inline(always)]
    pub fn skip(&mut self, count: usize) {
        self.pc = self.pc.wrapping_add(count);
    }

    #[inline(always)]
    pub fn next(&mut self) {
        self.skip(1);
    }

    /// Ends an instruction with its result.
    #[inline(always)]
    pub fn give(&mut self, dst: &Reg, value: Raw) {
        self.set(dst, value);
        self.next();
    }

    /// Notes where the frame is, for a callee that is about to run above it.
    #[inline(always)]
    pub fn save_position(self) {
        self.frame.pc.set(self.pc.wrapping_add(1));
    }

    #[inline(always)]
    pub fn save(self, vm: &Vm) {
        self.save_position();
        vm.stack.set_frame(self.frame);
    }

    /// Ends an instruction whose result stands for `calls` calls of Ruby, and so costs what they would.
    #[inline(always)]
    pub fn give_for_calls<const RECORDING: bool>(&mut self, vm: &Vm, dst: &Reg, value: Raw, calls: u8) -> Result<()> {
        self.set(dst, value);
        if vm.heap.countdown().spend(calls) {
            cold_path();
            self.save(vm);
            vm.safepoint()?;
            self.next();
            return self.heed_tracer::<RECORDING>(vm);
        }
        self.next();
        Ok(())
    }

    #[inline(always)]
    pub fn jump<const RECORDING: bool>(&mut self, vm: &Vm, &Offset(distance): &Offset) -> Result<()> {
        let mut changes_over = false;
        if distance < 0 && vm.heap.countdown().tick() {
            cold_path();
            self.save(vm);
            vm.safepoint()?;
            self.frame.set(Flags::HAS_LOOPED, true);
            changes_over = vm.warm_loop(self.frame) || (!RECORDING && vm.tracing.is_stepwise());
        }
        self.pc = self.pc.wrapping_offset(1 + distance as isize);
        if RECORDING && distance < 0 {
            self.frame.set(Flags::HAS_LOOPED, true);
            vm.count_round(self.frame);
            if self.frame.has(Flags::RECORDED) {
                return Err(self.pause(vm, Pause::Loop));
            }
        }
        if changes_over { Err(self.pause(vm, Pause::ChangeOver)) } else { Ok(()) }
    }

    /// Changes over if the Ruby that has just run, on any fiber, has started a tracer.
    #[inline(always)]
    pub fn heed_tracer<const RECORDING: bool>(self, vm: &Vm) -> Result<()> {
        if !RECORDING && vm.tracing.is_stepwise() {
            cold_path();
            return Err(self.pause(vm, Pause::ChangeOver));
        }
        Ok(())
    }

    /// Stops the loop ahead of the instruction that the cursor is at.
    #[inline(always)]
    pub fn pause(self, vm: &Vm, pause: Pause) -> Error {
        self.frame.pc.set(self.pc);
        vm.stack.set_frame(self.frame);
        vm.pause.set(Some(pause));
        Error::pending()
    }

    #[inline(always)]
    pub fn jump_if<const RECORDING: bool>(&mut self, vm: &Vm, holds: bool, offset: &Offset) -> Result<()> {
        if holds {
            return self.jump::<RECORDING>(vm, offset);
        }
        self.next();
        Ok(())
    }

    /// Takes the `Branch` that follows a test.
    #[inline(always)]
    pub fn branch<const RECORDING: bool>(&mut self, vm: &Vm, holds: bool) -> Result<()> {
        self.next();
        // SAFETY: the verifier has checked that one follows.
        let Insn::Branch { when, offset, .. } = self.insn() else { unsafe { unreachable_unchecked() } };
        self.jump_if::<RECORDING>(vm, holds == *when, offset)
    }

    /// Goes on in a frame for `func`, whose parameters are at `base`, if there is room for one as things are.
    #[inline(always)]
    pub fn enter(&mut self, vm: &Vm, callee: Callee<'_>, flags: u64, base: *mut Raw, func: Gc<Func>) -> bool {
        let Some(frame) = vm.stack.frame_above(self.frame, callee, flags, base, func) else {
            cold_path();
            return false;
        };
        self.save_position();
        *self = Cursor { frame, pc: func.entry.get(), registers: base };
        true
    }

    /// Begins a frame, unless its function is warm: then the compiler is asked first.
    #[inline(always)]
    pub fn begin<const RECORDING: bool>(&mut self, vm: &Vm) -> Result<()> {
        if RECORDING && self.frame.caller().has(Flags::RECORDED) && !self.frame.has(Flags::ENTRY) {
            self.frame.set(Flags::RETURNS_TO_RECORDED, true);
        }
        let func = self.frame.func();
        let heat = &func.heat;
        heat.update(|heat| heat - 1);
        if heat.get() < 0 {
            cold_path();
            return Err(self.pause(vm, Pause::Warm));
        }
        self.pass_first_safepoint::<RECORDING>(vm)
    }

    #[inline(always)]
    pub fn pass_first_safepoint<const RECORDING: bool>(&mut self, vm: &Vm) -> Result<()> {
        if RECORDING {
            vm.count_entry(self.frame);
        }
        if vm.heap.countdown().tick() {
            cold_path();
            self.frame.pc.set(self.pc);
            vm.stack.set_frame(self.frame);
            vm.safepoint()?;
            self.load(vm);
            return self.heed_tracer::<RECORDING>(vm);
        }
        Ok(())
    }

    /// Goes back to the caller, which is a frame of the loop's, with the result of its call.
    #[inline(always)]
    pub fn return_to_caller(&mut self, result: Raw) {
        // SAFETY: a frame that does not return to Rust was pushed by a call instruction.
        *self = unsafe { Cursor::of(self.frame.caller()) };
        self.frame.receive(result);
    }

    /// Goes on from what a slow path has left in the stack.
    #[inline(always)]
    pub fn load(&mut self, vm: &Vm) {
        // SAFETY: a slow path leaves a frame of Ruby code that is ready to go on.
        *self = unsafe { Cursor::of(vm.stack.running()) };
    }

    /// Runs the rest of an instruction out of line. That may push a frame.
    #[inline(always)]
    pub fn finish<const RECORDING: bool>(&mut self, vm: &Vm, rest: impl FnOnce(&Frame) -> Result<()>) -> Result<()> {
        let frame = self.frame;
        self.save(vm);
        rest(frame)?;
        self.load(vm);
        if !std::ptr::eq(self.frame, frame) {
            self.begin::<RECORDING>(vm)?;
        }
        self.heed_tracer::<RECORDING>(vm)
    }
}

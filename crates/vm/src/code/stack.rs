//! One fiber's registers, frames and pins.
//!
//! Invariant: every register below `ready` holds zero or a value that is not stale. A collection keeps the live ones
//! and clears the rest, and the stack clears more as it grows. So a frame need not clear its temporaries.

use std::cell::{Cell, RefCell, UnsafeCell};
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use super::event::Happening;
use super::frame::{Callee, Flags, Frame};
use super::native_stack::stack_pointer;
use super::unwinding::Unwinding;
use crate::class::Error;
use crate::object::{Func, Gc, Header};
use crate::value::{Raw, Sym};

/// The registers that the stack has for each frame that it may hold.
const REGISTERS_PER_FRAME: usize = 24;
/// How many registers are made ready at a time.
const GROWTH: usize = 256;
/// Registers past `ready` that are ready too, so that an operator's window or an argument or two need no check.
const SLACK: usize = 24;
/// The native stack that is kept for the deepest native method, and for raising the error.
pub(crate) const NATIVE_RESERVE: usize = 96 << 10;

/// The frames that compiled code may use without checking: its own inlined ones, and those of a callee with no calls.
const UNCHECKED_FRAMES: usize = 26;
/// What a compiled unit needs ready above its own frame's registers. A collection leaves more than this ready.
pub(crate) const UNIT_REGISTERS: usize = 200;

/// What knows the frames of compiled code, which are written only when they are asked for.
pub(crate) trait CompiledFrames {
    /// Fills in the frames of the unit whose innermost frame this is, with all but their variables.
    fn fill(&self, innermost: &Frame);

    /// Visits what the unit whose own frame this is holds outside the stack.
    fn for_each_reference(&self, root: &Frame, visit: &mut dyn FnMut(Raw));

    /// Writes the unit's frames whole, and has it leave them to the interpreter when its call returns.
    fn hand_over(&self, root: &Frame);
}

pub(crate) struct Stack {
    /// The running frame.
    pub frame: Cell<*const Frame>,
    last_frame: Cell<*const Frame>,
    /// Past either of these, calls stay in the interpreter, so that the stack overflows at the same depth.
    pub last_compiled_frame: Cell<*const Frame>,
    pub compiled_native_limit: Cell<usize>,
    compiled: Cell<Option<NonNull<dyn CompiledFrames>>>,
    pub ready: Cell<*mut Raw>,
    /// The lowest address that the native stack may reach before it re-enters Ruby.
    native_limit: Cell<usize>,
    /// Where the native stack began, and the most memory that all three stacks have been seen to use.
    native_start: Cell<usize>,
    peak_bytes: Cell<usize>,
    pins: UnsafeCell<Vec<Raw>>,
    unwinding: Cell<Unwinding>,
    /// What `guard_recursion` is visiting: a name and two pinned values.
    pub visiting: RefCell<std::collections::HashSet<(Sym, u64, u64), foldhash::fast::RandomState>>,
    /// The pinned tags of the `catch` blocks under way.
    pub catching: RefCell<Vec<Raw>>,
    /// While there is one, no other is announced.
    pub event: Cell<Option<Happening>>,
    frames: Cell<*mut [MaybeUninit<Frame>]>,
    registers: Cell<*mut [MaybeUninit<Raw>]>,
}

impl Stack {
    /// A stack for `depth` frames, if there is address space for it. Its memory is touched only as it is used.
    pub fn new(depth: usize) -> Option<Stack> {
        // A native frame records the size of its window in 32 bits.
        let count = depth.checked_mul(REGISTERS_PER_FRAME).filter(|&count| count <= i32::MAX as usize)?;
        let (frames, registers) = untouched(depth + 2).zip(untouched(count + 2 * GROWTH))?;
        let (frames, registers) = (Box::into_raw(frames), Box::into_raw(registers));
        let (first_frame, first_register) = (frames.cast::<Frame>(), registers.cast::<Raw>());
        // SAFETY: both arrays are long enough. All-zero bytes are a valid frame: null pointers and `None`s.
        let base = unsafe {
            first_register.write_bytes(0, SLACK);
            first_frame.write_bytes(0, 1);
            &*first_frame
        };
        base.header.set(Header(Flags::NATIVE));
        base.vars.set(first_register);
        base.block.set(Raw::NIL);
        Some(Stack {
            frame: Cell::new(first_frame),
            last_frame: Cell::new(first_frame.wrapping_add(depth)),
            last_compiled_frame: Cell::new(first_frame.wrapping_add(depth.saturating_sub(UNCHECKED_FRAMES))),
            compiled_native_limit: Cell::new(usize::MAX),
            compiled: Cell::new(None),
            ready: Cell::new(first_register),
            native_limit: Cell::new(0),
            native_start: Cell::new(0),
            peak_bytes: Cell::new(0),
            pins: UnsafeCell::default(),
            unwinding: Cell::new(Unwinding::None),
            visiting: RefCell::default(),
            catching: RefCell::default(),
            event: Cell::new(None),
            frames: Cell::new(frames),
            registers: Cell::new(registers),
        })
    }

    /// Exchanges everything with `other`, to switch fibers.
    pub fn swap(&self, other: &Stack) {
        self.frame.swap(&other.frame);
        self.last_frame.swap(&other.last_frame);
        self.last_compiled_frame.swap(&other.last_compiled_frame);
        self.compiled_native_limit.swap(&other.compiled_native_limit);
        self.compiled.swap(&other.compiled);
        self.ready.swap(&other.ready);
        self.native_limit.swap(&other.native_limit);
        self.native_start.swap(&other.native_start);
        self.peak_bytes.swap(&other.peak_bytes);
        self.unwinding.swap(&other.unwinding);
        self.visiting.swap(&other.visiting);
        self.catching.swap(&other.catching);
        self.event.swap(&other.event);
        self.frames.swap(&other.frames);
        self.registers.swap(&other.registers);
        // SAFETY: no reference into either list outlives the method that makes it.
        unsafe { self.pins.get().swap(other.pins.get()) };
    }

    /// The innermost frame.
    #[inline(always)]
    pub fn frame<'a>(&self) -> &'a Frame {
        self.filled(self.running())
    }

    #[inline(always)]
    fn filled<'a>(&self, frame: &'a Frame) -> &'a Frame {
        if frame.pc.get().addr() & Frame::UNFILLED != 0 {
            std::hint::cold_path();
            self.compiled().expect("only compiled code leaves an odd `pc`").fill(frame);
        }
        frame
    }

    pub fn compiled<'a>(&self) -> Option<&'a dyn CompiledFrames> {
        // SAFETY: the VM that has this stack owns it.
        self.compiled.get().map(|compiled| unsafe { compiled.as_ref() })
    }

    #[inline]
    pub fn set_compiled_frames(&self, compiled: &(dyn CompiledFrames + 'static)) {
        self.compiled.set(Some(compiled.into()));
    }

    /// Has compiled code give up `frame`, if that is one of this stack's and is in compiled code.
    pub fn hand_over(&self, frame: &Frame) {
        let first = self.frames.get().cast::<Frame>().cast_const();
        if !(first..=self.frame.get()).contains(&std::ptr::from_ref(frame)) {
            return;
        }
        let mut below = self.frames().skip_while(|other| !std::ptr::eq(*other, frame));
        let root = below.find(|other| other.has(Flags::COMPILED) || !other.has(Flags::INLINED));
        if let (Some(root), Some(compiled)) = (root.filter(|root| root.has(Flags::COMPILED)), self.compiled()) {
            compiled.hand_over(root);
        }
    }

    #[inline]
    pub fn has_room_for_compiled(&self, frame: &Frame) -> bool {
        std::ptr::from_ref(frame) < self.last_compiled_frame.get() && stack_pointer() > self.compiled_native_limit.get()
    }

    /// Readies the registers that compiled code would use from `frame`, and returns whether the frame's own are.
    pub fn reserve_for_compiled(&self, frame: &Frame) -> bool {
        self.reserve(frame.top().wrapping_add(UNIT_REGISTERS)) || self.reserve(frame.top())
    }

    /// The place of the innermost frame, which may not have been filled in.
    #[inline(always)]
    pub fn running<'a>(&self) -> &'a Frame {
        // SAFETY: it always points at an initialised frame of the array.
        unsafe { &*self.frame.get() }
    }

    #[inline(always)]
    pub fn set_frame(&self, frame: &Frame) {
        self.frame.set(frame);
    }

    /// The frames, from the running one down, short of the base.
    #[inline]
    pub fn frames<'a>(&self) -> impl Iterator<Item = &'a Frame> + use<'_, 'a> {
        let base = self.frames.get().cast::<Frame>().cast_const();
        // SAFETY: the frames from the base to the running one are made of plain data, and each is filled before it is given.
        let frames = unsafe { std::slice::from_raw_parts(base.add(1), self.frame.get().offset_from_unsigned(base)) };
        frames.iter().rev().map(|frame| self.filled(frame))
    }

    /// The nearest frame of a script that has begun, whose locals, `$~` and default visibility built-in methods use.
    #[inline]
    pub fn script_frame<'a>(&self) -> Option<&'a Frame> {
        self.frames().find(|frame| frame.is_script() && frame.has_begun())
    }

    /// The same, but not one of a built-in library.
    pub fn user_frame<'a>(&self) -> Option<&'a Frame> {
        self.frames().find(|frame| frame.is_user_code() && frame.has_begun())
    }

    /// Whether compiled code has called the running native method, and has said that its script cannot read `$~`.
    #[inline]
    pub fn is_caller_blind(&self) -> bool {
        let frame = self.running();
        let is_above_base = self.frame.get().addr() > self.frames.get().addr();
        frame.has(Flags::NATIVE) && is_above_base && frame.caller().pc.get().addr() & Frame::BLIND != 0
    }

    /// The compiled code that has called the running native method, if its scope can be read with no filling in.
    #[inline]
    pub fn scoped_caller<'a>(&self) -> Option<&'a Frame> {
        const MARK: usize = Frame::UNFILLED | Frame::SCOPED;
        let frame = self.running();
        let is_native = frame.pc.get().is_null() && frame.has(Flags::NATIVE);
        let caller =
            if is_native && self.frame.get().addr() > self.frames.get().addr() { frame.caller() } else { frame };
        (caller.pc.get().addr() & MARK == MARK).then_some(caller)
    }

    /// Starts the frame above `caller` for linked code whose registers are at `base`, if there is room as things are.
    /// Every frame of Ruby code begins here. The running frame and the new one's `pc` are left for the caller to set.
    #[inline(always)]
    pub fn frame_above<'a>(
        &self,
        caller: &Frame,
        callee: Callee<'_>,
        flags: u64,
        base: *mut Raw,
        func: Gc<Func>,
    ) -> Option<&'a Frame> {
        if base.wrapping_add(func.registers.into()) > self.ready.get() || !self.has_frame_above(caller) {
            return None;
        }
        // SAFETY: there is room for another frame, and its fields are cells of plain data.
        let frame = unsafe { &*caller.above() };
        frame.start(callee, flags, base, func);
        Some(frame)
    }

    #[inline(always)]
    pub fn has_frame_above(&self, caller: &Frame) -> bool {
        std::ptr::from_ref(caller) < self.last_frame.get()
    }

    /// Makes a new frame the running one, unless the stack is full.
    #[inline(always)]
    pub fn push<'a>(&self, callee: Callee<'_>, flags: u64, base: *mut Raw, func: Gc<Func>) -> Option<&'a Frame> {
        self.reserve(base.wrapping_add(func.registers.into()));
        let frame = self.frame_above(self.running(), callee, flags, base, func)?;
        frame.pc.set(func.entry.get());
        self.set_frame(frame);
        Some(frame)
    }

    /// Makes the registers below `top` ready, and returns whether there are that many.
    #[inline]
    pub fn reserve(&self, top: *mut Raw) -> bool {
        top <= self.ready.get() || self.grow(top)
    }

    #[cold]
    fn grow(&self, top: *mut Raw) -> bool {
        let (start, ready) = (self.registers.get().cast::<Raw>(), self.ready.get());
        let wanted = (top.addr() - start.addr()) / 8 + GROWTH;
        if wanted + SLACK > self.registers.get().len() {
            return false;
        }
        let (frames, native) = (self.frame.get().addr() - self.frames.get().addr(), self.native_start.get());
        self.peak_bytes.update(|peak| peak.max(wanted * 8 + frames + native.saturating_sub(stack_pointer())));
        // SAFETY: the range was just checked to be inside the array, and lies above all that is in use.
        unsafe {
            self.ready.set(start.add(wanted));
            ready.add(SLACK).write_bytes(0, self.ready.get().offset_from_unsigned(ready));
        }
        true
    }

    /// What its registers and frames take now.
    pub fn bytes_in_use(&self) -> usize {
        (self.frame().top().addr() - self.registers.get().addr()) + (self.frame.get().addr() - self.frames.get().addr())
    }

    /// How deep its native stack is, if that is the one running.
    pub fn native_bytes_in_use(&self) -> usize {
        let (start, pointer) = (self.native_start.get(), stack_pointer());
        if (self.native_limit.get()..start).contains(&pointer) { start - pointer } else { 0 }
    }

    /// Counts what the running stack uses now toward its peak.
    pub fn note_peak(&self) {
        let registers = self.ready.get().addr() - self.registers.get().addr();
        let frames = self.frame.get().addr() - self.frames.get().addr();
        self.peak_bytes.update(|peak| peak.max(registers + frames + self.native_bytes_in_use()));
    }

    pub fn peak_bytes(&self) -> usize {
        self.peak_bytes.get()
    }

    /// The registers that may be in use, zeros among them.
    pub fn live_registers(&self) -> &[Raw] {
        let start = self.registers.get().cast::<Raw>();
        // SAFETY: the running frame's registers are ready.
        unsafe { std::slice::from_raw_parts(start, self.frame().top().offset_from_unsigned(start)) }
    }

    /// Clears the registers above the running frame, whose values the collector is not keeping.
    pub fn clear_dead_registers(&self) {
        let top = self.frame().top();
        // A caller's frame can reach higher than its callee's.
        let highest = self.frames().map(Frame::top).fold(top, Ord::max);
        self.ready.update(|ready| ready.min(highest.wrapping_add(GROWTH)));
        // SAFETY: `SLACK` registers past `ready` are inside the array, and no frame ends beyond them.
        unsafe { top.write_bytes(0, self.ready.get().add(SLACK).offset_from_unsigned(top)) };
    }

    #[inline(always)]
    pub fn pin(&self, value: Raw) -> usize {
        // SAFETY: no reference into the list outlives the method that makes it.
        let pins = unsafe { &mut *self.pins.get() };
        pins.push(value);
        pins.len() - 1
    }

    #[inline(always)]
    pub fn pin_count(&self) -> usize {
        self.with_pins(|pins| pins.len())
    }

    #[inline(always)]
    pub fn unpin_to(&self, count: usize) {
        // SAFETY: as in `pin`.
        unsafe { &mut *self.pins.get() }.truncate(count);
    }

    /// Gives back the room that one call needed for a great many pins.
    pub fn trim_pins(&self) {
        // SAFETY: as in `pin`.
        let pins = unsafe { &mut *self.pins.get() };
        pins.shrink_to(2 * pins.len() + GROWTH);
    }

    /// Runs `action`, which must not pin, on the pins.
    #[inline(always)]
    pub fn with_pins<R>(&self, action: impl FnOnce(&mut [Raw]) -> R) -> R {
        // SAFETY: as in `pin`.
        action(unsafe { &mut *self.pins.get() })
    }

    pub fn unwinding(&self) -> Unwinding {
        self.unwinding.get()
    }

    pub fn take_unwinding(&self) -> Unwinding {
        self.unwinding.replace(Unwinding::None)
    }

    /// Starts to unwind, and returns the token that says so.
    pub fn unwind(&self, unwinding: Unwinding) -> Error {
        self.unwinding.set(unwinding);
        Error::pending()
    }

    /// Notes that `bytes` of native stack remain from here.
    pub fn set_native_room(&self, bytes: usize) {
        self.native_start.set(stack_pointer());
        self.compiled_native_limit.set(stack_pointer().saturating_sub(bytes.saturating_sub(NATIVE_RESERVE) / 2));
        self.native_limit.set(stack_pointer().saturating_sub(bytes) + NATIVE_RESERVE);
    }

    /// Runs `body` on another native stack, of which `bytes` remain.
    pub fn with_native_room<R>(&self, bytes: usize, body: impl FnOnce() -> R) -> R {
        let limits = [&self.native_start, &self.compiled_native_limit, &self.native_limit];
        let before = limits.map(Cell::get);
        self.set_native_room(bytes);
        let result = body();
        limits.into_iter().zip(before).for_each(|(limit, before)| limit.set(before));
        result
    }

    #[inline(always)]
    pub fn has_native_room(&self) -> bool {
        stack_pointer() > self.native_limit.get()
    }

    pub fn native_room(&self) -> usize {
        stack_pointer().saturating_sub(self.native_limit.get())
    }
}

fn untouched<T>(len: usize) -> Option<Box<[MaybeUninit<T>]>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).ok()?;
    // SAFETY: there is room for that many, and they need no value.
    unsafe { items.set_len(len) };
    Some(items.into())
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: both came from `Box::into_raw`.
        unsafe { drop((Box::from_raw(self.frames.get()), Box::from_raw(self.registers.get()))) }
    }
}

//! The state of one VM.
//!
//! Everything is reached through `&Vm`, with cells for what changes: fibers suspend Rust frames that hold that
//! reference. [`Vm::enter`] takes a unique one only to keep the host's calls apart.

use std::cell::{Cell, OnceCell, RefCell};
use std::marker::PhantomPinned;

use corosensei::stack::DefaultStack;
use inlay_heap::SizeClasses;

use super::autoloads::Autoloads;
use super::call::invoke::Missing;
use super::collection::Collector;
use super::cx::States;
use super::fibers::Fibers;
use super::globals::Globals;
use super::hosted::Hosted;
use super::limits::meter::Meter;
use super::parking::Parking;
use super::record::Recorder;
use super::tier::{CompiledCode, MakeTier, Tier};
use super::watch::{Sampler, Tracing};
use crate::class::{Classes, Cx, NativeFn, Result};
use crate::code::{Stack, native_room, on_stack};
use crate::gc::WeakTable;
use crate::object::{Func, Gc, Ordered};
use crate::value::Raw;

/// A call from a host that has less native stack left, or one of unknown size, runs on a stack of its own.
const LEAST_NATIVE_ROOM: usize = 192 << 10;
pub(super) const OWN_NATIVE_ROOM: usize = 2 << 20;

/// How a VM stores and creates objects. A program prints the same under any of these.
#[derive(Clone, Debug)]
pub struct Options {
    pub size_classes: SizeClasses,
    /// Collect and compact at one in so many of the safepoints that follow an allocation.
    pub gc_stress: Option<u32>,
    pub opt_new: bool,
    pub inline_caches: bool,
    pub shapes: bool,
    /// Compile hot code to machine code, where that can be done and the three switches above are on.
    pub jit: bool,
    /// Compile almost at once, and leave compiled code where nothing is wrong.
    pub jit_stress: bool,
    /// Is told of each piece of code that is compiled.
    pub on_compiled: Option<fn(&CompiledCode<'_>)>,
    /// Count what the caches and the collector do, for [`Cx::report`]. It slows the VM a little.
    pub records: bool,
    /// The most frames that the main fiber may have.
    pub max_depth: usize,
    /// Runs after a compaction, a large release or a large source, so that the global allocator can return what was freed.
    pub on_memory_freed: Option<fn()>,
    /// Makes hash codes the same on every run.
    pub hash_seed: Option<u64>,
}

impl Options {
    /// Either stress has code compiled sooner, which must not show in the counts of a run that is being compared.
    pub(crate) fn counts_objects_left_out(&self) -> bool {
        self.jit_stress || self.gc_stress.is_some()
    }
}

impl Default for Options {
    fn default() -> Self {
        Options {
            size_classes: SizeClasses::default(),
            gc_stress: None,
            opt_new: true,
            inline_caches: true,
            shapes: true,
            jit: true,
            jit_stress: false,
            on_compiled: None,
            records: false,
            max_depth: 20_000,
            on_memory_freed: None,
            hash_seed: None,
        }
    }
}

/// What the interpreter's loop stops to have seen to.
#[derive(Clone, Copy)]
pub(crate) enum Pause {
    /// A warm function's frame is about to begin.
    Warm,
    /// A recorded frame is at the head of a loop.
    Loop,
    /// The running frame is for the other copy of the loop.
    ChangeOver,
}

/// One Ruby world, with its own heap.
pub struct Vm {
    /// The running fiber's registers, frames and pins.
    pub(crate) stack: Stack,
    pub(crate) classes: Classes,
    pub(crate) collector: Collector,
    pub(crate) meter: Meter,
    /// Every func that has sites.
    pub(crate) linked: RefCell<Vec<Gc<Func>>>,
    /// Why `method_missing` was last called, for the message of the built-in one.
    pub(crate) last_missing: Cell<Missing>,
    pub(crate) globals: RefCell<Globals>,
    pub(crate) fibers: Fibers,
    pub(crate) parking: Parking,
    pub(crate) autoloads: Autoloads,
    pub(crate) weak: RefCell<WeakTable>,
    /// Present when the options ask for a record.
    pub(crate) recorder: Option<Box<Recorder>>,
    pub(crate) sampler: Option<Box<Sampler>>,
    /// The sampler's clock, which stands still while there is none.
    pub(crate) ticker: inlay_os::Ticker,
    pub(crate) tracing: Tracing,
    /// What the interpreter calls in place of each native method, while a sampler or a tracer watches them.
    pub(crate) native_wrapper: Cell<Option<NativeFn>>,
    /// `self` at the top level.
    pub(crate) main: Cell<Raw>,
    /// Values that the core library keeps by name.
    pub(crate) registry: RefCell<Ordered<Raw>>,
    /// The core library's Rust state, one of each type.
    pub(crate) states: States,
    pub(crate) os: inlay_os::System,
    pub(crate) hosted: Hosted,
    /// Runs the frame that has just been pushed, until the frame that returns to Rust ends.
    pub(crate) engine: Cell<fn(&Vm) -> Result<Raw>>,
    pub(crate) tier: OnceCell<Box<dyn Tier>>,
    /// Absent if this VM compiles nothing.
    pub(crate) make_tier: Option<MakeTier>,
    /// Why the interpreter's loop has stopped, where that is not to unwind.
    pub(crate) pause: Cell<Option<Pause>>,
    /// The `machine_entry` of a func that has no machine code, and the registers that compiled code has passed to it.
    pub(crate) uncompiled_entry: Cell<usize>,
    pub(crate) passed_arguments: [Cell<u64>; 4],
    /// By the low six bits of a value, 1 where storing it in a watched object needs the barrier now.
    pub(crate) barrier_mask: [Cell<u8>; 64],
    /// How many more instructions compiled code runs before `--jit-stress` has it exit.
    pub(crate) stress_countdown: Cell<u32>,
    /// How many objects it has done without, where those are counted.
    pub(crate) objects_left_out: Cell<u64>,
    pub(crate) options: Options,
    /// Suspended frames point at it, so no reference to it may be taken for the only one.
    pub(crate) _is_pointed_at: PhantomPinned,
}

impl Vm {
    /// Runs `body` with access to the VM. An error that it leaves pending is dropped.
    pub fn enter<R>(&mut self, body: impl for<'s> FnOnce(&mut Cx<'s>) -> R) -> R {
        self.abandon_call();
        self.start_metering();
        self.on_ample_stack(|cx| {
            let result = cx.scope(body);
            cx.vm().stack.take_unwinding();
            cx.vm().finish_metering();
            result
        })
    }

    /// Runs `body`, which can run no Ruby, outside any call.
    pub fn between_calls<R>(&mut self, body: impl FnOnce(&Cx<'_>) -> R) -> R {
        self.abandon_call();
        self.on_ample_stack(|cx| body(cx))
    }

    /// Runs a part of the host's call, on the host's stack if that has room.
    #[inline]
    pub(super) fn on_ample_stack<R>(&mut self, body: impl for<'s> FnOnce(&mut Cx<'s>) -> R) -> R {
        let room = native_room();
        if room < LEAST_NATIVE_ROOM
            && let Ok(stack) = DefaultStack::new(OWN_NATIVE_ROOM)
        {
            return self.run_on(stack, body);
        }
        self.run_with_room(room, body)
    }

    #[cold]
    #[inline(never)]
    fn run_on<R>(&mut self, stack: DefaultStack, body: impl for<'s> FnOnce(&mut Cx<'s>) -> R) -> R {
        on_stack(stack, || self.run_with_room(native_room(), body))
    }

    #[inline]
    fn run_with_room<R>(&mut self, room: usize, body: impl for<'s> FnOnce(&mut Cx<'s>) -> R) -> R {
        self.stack.set_native_room(room);
        Cx::new(self).scope(body)
    }
}

impl Drop for Vm {
    fn drop(&mut self) {
        self.abandon_call();
        self.end_all_fibers();
    }
}

impl std::ops::Deref for Vm {
    type Target = Classes;

    #[inline(always)]
    fn deref(&self) -> &Classes {
        &self.classes
    }
}

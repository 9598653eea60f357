//! What the runtime and the interpreter ask of a compiler to machine code, and what it reports.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::Duration;

use super::vm::Vm;
use crate::class::{Cx, Result};
use crate::code::Frame;
use crate::object::{FastMap, Func, Gc, Obj};
use crate::value::Raw;

/// What became of a frame that was offered to the compiler.
pub(crate) enum Handled {
    No,
    /// It has run to its end, but has not been popped.
    Returned(Raw),
    /// Compiled code has run, and has left frames for the interpreter to go on in.
    Left,
}

pub(crate) trait Tier {
    /// Offers a warm function's frame, which has not begun.
    fn enter(&self, frame: &Frame) -> Result<Handled>;

    /// Offers a recorded frame whose `pc` is the head of a loop.
    fn enter_loop(&self, frame: &Frame) -> Result<Handled>;

    /// Notes that the running frames have been at work for a slice.
    fn warm_running_frames(&self);

    /// Has every frame in compiled code leave it when its call returns.
    fn leave_all(&self);

    /// Visits the low half of each header that compiled code knows.
    fn for_each_shape(&self, visit: &mut dyn FnMut(u32));

    /// Visits what compiled code knows by its address.
    fn for_each_object(&self, visit: &mut dyn FnMut(Obj));

    /// Drops the code that knows of anything that a major collection has found dead.
    fn purge(&self, survives: &dyn Fn(Obj) -> bool);

    fn record(&self) -> CompilerRecord;
}

pub(crate) type MakeTier = fn(&Vm) -> Box<dyn Tier>;

/// Code that has just been compiled.
pub struct CompiledCode<'a> {
    pub name: &'a str,
    pub address: usize,
    pub bytes: usize,
    pub graph: &'a dyn Display,
}

/// How often compiled code was left at one place.
#[derive(Clone, Debug)]
pub struct ExitCount {
    pub reason: &'static str,
    pub instruction: &'static str,
    pub file: String,
    pub line: i32,
    pub count: u64,
}

/// What the compiler has done. The lists are kept only when the options ask for a record.
#[derive(Clone, Debug, Default)]
pub struct CompilerRecord {
    pub functions: usize,
    pub loops: usize,
    pub code_bytes: usize,
    pub time: Duration,
    /// How many units have been given up, for each cause.
    pub withdrawn: BTreeMap<&'static str, u64>,
    /// Each unit, with the size of its code.
    pub units: Vec<(String, usize)>,
    pub exits: FastMap<(u64, usize, &'static str), ExitCount>,
}

impl CompilerRecord {
    pub(crate) fn add_unit(&mut self, vm: &Vm, func: Gc<Func>, is_loop: bool, bytes: usize) {
        *if is_loop { &mut self.loops } else { &mut self.functions } += 1;
        self.code_bytes += bytes;
        if vm.recorder.is_some() {
            self.units.push((format!("{}{}", if is_loop { "loop in " } else { "" }, describe_func(func)), bytes));
        }
    }

    pub(crate) fn add_exit(&mut self, func: Gc<Func>, position: usize, reason: &'static str) {
        let code = func.code();
        let first = || ExitCount {
            reason,
            instruction: code.insns[position].name(),
            file: String::from_utf8_lossy(&code.file).into_owned(),
            line: code.lines[position],
            count: 0,
        };
        self.exits.entry((func.value().bits(), position, reason)).or_insert_with(first).count += 1;
    }
}

pub(crate) fn describe_func(func: Gc<Func>) -> String {
    let code = func.code();
    let name = if code.name.is_empty() { "block".into() } else { String::from_utf8_lossy(&code.name) };
    format!("{name} at {}:{}", String::from_utf8_lossy(&code.file), code.line)
}

impl Vm {
    #[inline]
    pub(crate) fn tier(&self) -> Option<&dyn Tier> {
        self.tier.get().map(|tier| &**tier)
    }

    /// The compiler, made if need be, unless this VM does without.
    #[inline]
    pub(crate) fn start_tier(&self) -> Option<&dyn Tier> {
        let make = self.make_tier?;
        Some(&**self.tier.get_or_init(|| make(self)))
    }

    /// Makes a frame's registers the interpreter's, if compiled code has them, so that they can be seen and changed.
    pub(crate) fn take_from_compiled_code(&self, frame: &Frame) {
        self.for_each_stack(|stack| stack.hand_over(frame));
    }
}

impl Cx<'_> {
    /// How many objects have been allocated. Under stress that takes in those which compiled code has done without.
    pub fn allocated_objects(&self) -> u64 {
        self.vm().heap.stats().allocated_objects.wrapping_add(self.vm().objects_left_out.get())
    }
}

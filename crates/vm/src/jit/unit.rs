//! A unit: the machine code for one function and all that it inlines, with what is needed to read and to leave it.

use std::cell::Cell;
use std::rc::Rc;

use inlay_compiler::Reg;
use inlay_heap::SizeClass;
use inlay_jit::Function;

use super::assumption::Assumption;
use crate::class::Method;
use crate::code::{Flags, Frame};
use crate::object::{Func, Gc, KnownKey, Obj};

/// How many frames one unit can stand for, its own among them.
pub(super) const MOST_FRAMES: usize = 12;
/// How many of a frame's first registers are passed in the machine's.
pub(super) const MACHINE_ARGUMENTS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct UnitId(pub u32);

/// A call that compiled code is in: its unit, and its place among that unit's calls. It fits a 32-bit store.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct CallId(pub u32);

impl CallId {
    pub const MOST_CALLS: usize = 1 << 10;
    pub const MOST_UNITS: usize = 1 << 19;

    pub fn new(unit: UnitId, call: usize) -> CallId {
        CallId(unit.0 << 10 | call as u32)
    }

    pub fn unit(self) -> UnitId {
        UnitId(self.0 >> 10)
    }

    pub fn index(self) -> usize {
        self.0 as usize % CallId::MOST_CALLS
    }

    /// What stands in the `pc` of the innermost frame. The address of an instruction is never odd.
    pub fn as_pc(self) -> u64 {
        u64::from(self.0) << 3 | Frame::UNFILLED as u64
    }

    /// What stands in the header of the unit's own frame, once that has been filled in.
    pub fn as_flags(self) -> u64 {
        Flags::COMPILED | u64::from(self.0) << Flags::CALL_SHIFT
    }

    pub fn of_unfilled(frame: &Frame) -> CallId {
        CallId((frame.pc.get().addr() >> 3) as u32)
    }
}

/// Where a unit is entered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Start {
    Call,
    /// At the head of a running loop. A loop that yields may be compiled for one block.
    Loop {
        head: u32,
        block: Option<Gc<Func>>,
    },
}

/// What stays the same about one of the frames that a unit stands for.
#[derive(Clone, Copy)]
pub(super) struct FramePlan {
    pub func: Gc<Func>,
    pub method: Option<Gc<Method>>,
    pub flags: u64,
    /// Its first register, counted from the unit's.
    pub base: u16,
    pub depth: u8,
    /// The code writes the frame and its locals as the interpreter would, since other code may see them.
    pub is_written: bool,
}

/// What an entry of a snapshot describes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    /// A register, counted from the unit's first.
    Register(u16),
    Block,
    Outer,
    /// The next field of the object that is being described.
    Field,
    /// The start of the description of an object, with its number.
    Object(u16),
}

/// How to make an entry's value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// These two take the exit's next value.
    Word,
    Float,
    /// The frame at that depth: as a scope for `Outer`, and otherwise for its literal block.
    Frame(u8),
    /// An object that the code has not allocated. Its description takes the next value for its header.
    Object(u16),
    Slot(SizeClass),
}

impl Form {
    pub fn takes_value(self) -> bool {
        matches!(self, Form::Word | Form::Float | Form::Slot(_))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Entry {
    pub place: Place,
    pub form: Form,
}

/// One frame at one moment. Its entries match the values of a state in the graph.
pub(super) struct Snapshot {
    pub parent: Option<u32>,
    /// Absent for the last of a chain, where that describes unallocated objects.
    pub frame: Option<u16>,
    pub position: u32,
    pub entries: std::ops::Range<u32>,
}

/// Why code is left, and so how the interpreter goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reason {
    /// What the instruction was compiled for does not hold. It runs again.
    Guard,
    /// The instruction had never run when the code was compiled.
    Unreached,
    /// The instruction is the interpreter's to run.
    Handover,
    /// The same for a `break` or a `return` to a frame that is not the unit's.
    Jump,
    /// The stacks are too deep, or not ready. Nothing has been done but to pass the arguments.
    NoRoom,
    /// A call has failed, or the code became invalid under it. A result goes in the register, if there is one.
    Call(Option<Reg>),
    /// The same for an `initialize`, whose receiver is in `object` and is the result.
    Construction { dst: Reg, object: Reg },
    /// A leaf has declined, so the instruction runs again; or a limit has stopped the script in it.
    Leaf,
    /// Nothing is wrong, but `--jit-stress` is on.
    Stress,
    /// A safepoint has more to do than compiled code can outlast. The instruction at `then` comes after it.
    Safepoint { then: u32 },
}

/// Why a unit is given up.
#[derive(Clone, Copy)]
pub(super) enum Cause {
    /// It has run for long enough to earn a larger budget.
    Heat,
    Surprises,
    Redefinition,
    /// Something that it knows has died.
    Collection,
}

impl Cause {
    pub fn name(self) -> &'static str {
        match self {
            Cause::Heat => "to inline more",
            Cause::Surprises => "for its exits",
            Cause::Redefinition => "for a redefinition",
            Cause::Collection => "for a dead object",
        }
    }
}

pub(super) struct ExitPlan {
    pub snapshot: u32,
    pub reason: Reason,
    /// Fuel that the code has used and not yet counted.
    pub ticks: u16,
    /// That of its innermost frame.
    pub depth: u8,
}

/// All that the builder works out beside the graph.
#[derive(Default)]
pub(super) struct Tables {
    pub frames: Vec<FramePlan>,
    pub snapshots: Vec<Snapshot>,
    pub entries: Vec<Entry>,
    pub exits: Vec<ExitPlan>,
    /// The exit of each call.
    pub calls: Vec<u16>,
    pub assumptions: Vec<Assumption>,
    /// The objects that the code knows by address or by id. It dies with any of them, and none of them may move.
    pub objects: Vec<Obj>,
    /// The low halves of the headers that it compares and stores.
    pub shapes: Vec<u32>,
    /// What the code reads beside the heap: for each `case` over integers, the branch for each.
    pub jumps: Vec<Box<[u8]>>,
    /// And for each lookup of a constant key, what is known of that.
    pub keys: Vec<Rc<KnownKey>>,
    /// A larger budget would have given other code.
    pub has_held_back: bool,
}

impl Tables {
    /// The snapshots of an exit, innermost first.
    pub fn chain(&self, exit: u32) -> impl Iterator<Item = &Snapshot> {
        let last = &self.snapshots[self.exits[exit as usize].snapshot as usize];
        std::iter::successors(Some(last), |snapshot| Some(&self.snapshots[snapshot.parent? as usize]))
    }

    pub fn exit_of(&self, call: CallId) -> u32 {
        self.calls[call.index()].into()
    }

    pub fn entries_of(&self, snapshot: &Snapshot) -> &[Entry] {
        &self.entries[snapshot.entries.start as usize..snapshot.entries.end as usize]
    }

    pub fn plan_of(&self, snapshot: &Snapshot) -> Option<&FramePlan> {
        snapshot.frame.map(|frame| &self.frames[usize::from(frame)])
    }

    /// The innermost frame of an exit, with its position.
    pub fn innermost(&self, exit: u32) -> (&FramePlan, usize) {
        let with_plan = |snapshot: &Snapshot| Some((self.plan_of(snapshot)?, snapshot.position as usize));
        self.chain(exit).find_map(with_plan).expect("an exit has a frame")
    }

    /// Drops the room that building left, and returns what is then taken.
    pub fn shrink(&mut self) -> usize {
        fn shrink<T>(list: &mut Vec<T>) -> usize {
            list.shrink_to_fit();
            size_of_val(&list[..])
        }
        shrink(&mut self.frames)
            + shrink(&mut self.snapshots)
            + shrink(&mut self.entries)
            + shrink(&mut self.exits)
            + shrink(&mut self.calls)
            + 2 * shrink(&mut self.assumptions)
            + shrink(&mut self.objects)
            + shrink(&mut self.shapes)
            + 5 * shrink(&mut self.keys)
            + self.jumps.iter().map(|table| table.len()).sum::<usize>()
    }
}

pub(super) struct Unit {
    pub id: UnitId,
    pub func: Gc<Func>,
    pub start: Start,
    pub code: Function,
    pub tables: Tables,
    /// What the heap has been told that it takes.
    pub bytes: usize,
    /// Nothing enters code that is not valid, but frames may still be in it.
    pub is_valid: Cell<bool>,
    /// How often it has been left for something that it did not expect.
    pub surprises: Cell<u32>,
    /// How many samples in a row have found its own loop running.
    pub samples: Cell<u8>,
    /// How many have found it running at all.
    pub all_samples: Cell<u32>,
    /// Whether it has been found on a stack since the last major collection ended.
    pub is_on_stack: Cell<bool>,
    /// How many of its exits are interpreting, and will return into it.
    pub exits_under_way: Cell<u32>,
}

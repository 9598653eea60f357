//! Where the builder is along one path: what each register holds, and the objects that it has not allocated.

use std::collections::BTreeMap;
use std::rc::Rc;

use inlay_compiler::{Liveness, Reg};
use inlay_heap::SizeClass;
use inlay_jit::{Block, Exit, State as GraphState, Value as Node};
use smallvec::SmallVec;

use super::facts::Facts;
use super::lessons::PathId;
use super::loops::OpenLoop;
use crate::jit::unit::{FramePlan, Place};
use crate::object::{Func, Gc, Header};

/// What a register holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Held {
    Nothing,
    /// Whatever its place in a written frame does.
    AtHome,
    Word(Node),
    Float(Node),
    /// The literal block that the inlined frame at this depth is passing.
    Block(u8),
    /// An object by its number, which may not have been allocated.
    Object(u16),
}

#[derive(Clone, PartialEq)]
pub(super) enum Object {
    /// Nothing but this code has seen it, so its header and the words after that are all that there is.
    Virtual {
        header: Header,
        size_class: SizeClass,
        fields: SmallVec<[Held; 4]>,
        /// The `NewEmpty` that made it, which has the last word on its size.
        site: Option<(Gc<Func>, inlay_compiler::LiteralId)>,
    },
    Allocated(Node),
}

#[derive(Clone)]
pub(super) struct State {
    pub block: Block,
    pub is_begun: bool,
    pub is_cold: bool,
    /// Those of all the inlined frames, as they would lie in the stack.
    pub registers: Vec<Held>,
    pub objects: Vec<(u16, Object)>,
    pub facts: Facts,
    /// Fuel that has been used and not yet counted.
    pub ticks: u16,
    /// The exit that runs the current instruction again, once one has been made.
    pub retry: Option<Exit>,
}

impl State {
    pub fn new(block: Block) -> State {
        let (registers, objects, facts) = Default::default();
        State { block, is_begun: true, is_cold: false, registers, objects, facts, ticks: 0, retry: None }
    }

    pub fn get(&self, register: usize) -> Held {
        self.registers.get(register).map_or(Held::Nothing, |&held| self.resolve(held))
    }

    pub fn set(&mut self, register: usize, held: Held) {
        if register >= self.registers.len() {
            self.registers.resize(register + 1, Held::Nothing);
        }
        self.registers[register] = held;
    }

    /// An object that has been allocated is a word like any other.
    pub fn resolve(&self, held: Held) -> Held {
        match held {
            Held::Object(number) if let Some(&Object::Allocated(node)) = self.object(number) => Held::Word(node),
            _ => held,
        }
    }

    pub fn object(&self, number: u16) -> Option<&Object> {
        self.objects.iter().find(|object| object.0 == number).map(|object| &object.1)
    }

    pub fn object_mut(&mut self, number: u16) -> &mut Object {
        &mut self.objects.iter_mut().find(|object| object.0 == number).expect("the object is on this path").1
    }

    /// The header and the fields of an object that has not been allocated.
    pub fn as_virtual(&self, held: Held) -> Option<(Header, &[Held])> {
        let Held::Object(number) = held else { return None };
        match self.object(number)? {
            Object::Virtual { header, fields, .. } => Some((*header, fields)),
            Object::Allocated(_) => None,
        }
    }

    /// The numbers of the unallocated objects that `roots` lead to.
    pub fn reachable(&self, roots: impl Iterator<Item = Held>) -> SmallVec<[u16; 8]> {
        let (mut found, mut pending): (SmallVec<[u16; 8]>, SmallVec<[Held; 8]>) = Default::default();
        pending.extend(roots.filter(|held| matches!(held, Held::Object(_))));
        while let Some(held) = pending.pop() {
            if let (Held::Object(number), Some((_, fields))) = (held, self.as_virtual(held))
                && !found.contains(&number)
            {
                found.push(number);
                pending.extend_from_slice(fields);
            }
        }
        found
    }
}

/// The scope around an inlined block.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Outer {
    None,
    /// The inlined frame at this depth.
    Inlined(u8),
    /// A frame or an environment that the code knows only by its address.
    Scope(Node),
    /// Whatever the unit's own frame says.
    OfRoot,
}

/// Which registers of a frame matter at an exit.
#[derive(Clone, PartialEq)]
pub(super) enum Moment {
    /// The instruction at this position is about to run.
    Before(usize),
    /// Its instruction is making a call, whose window starts at this register.
    InCall { window: usize },
    /// The same, and the call's receiver is to be its result.
    InConstructor { window: usize },
    /// The interpreter is running its instruction, which leaves results in these registers.
    InStep { window: usize, results: std::ops::Range<usize> },
}

/// A frame that is being built: the unit's own, or one that is inlined in it.
pub(super) struct Inlined {
    pub plan: FramePlan,
    /// Its place among the unit's plans.
    pub number: u16,
    /// What tells it from every other inlined frame, in every pass.
    pub path: PathId,
    pub liveness: Rc<Liveness>,
    pub loop_ends: Rc<BTreeMap<usize, usize>>,
    pub position: usize,
    /// For a method or a body. It is at home for the unit's own frame.
    pub block: Held,
    pub outer: Outer,
    /// The first register of its window. The arguments of a `...` lie from there to its base.
    pub window: usize,
    /// How it stands while another frame is inlined above it.
    pub moment: Moment,
    /// The paths that are waiting at later instructions.
    pub edges: BTreeMap<usize, Vec<State>>,
    pub loops: Vec<OpenLoop>,
    /// The paths that have returned, with the result in `window`.
    pub returns: Vec<State>,
    /// The paths that have left its current call by `break`, with the result in that call's window.
    pub breaks: Vec<State>,
    /// For each `ensure` clause that is being built, the paths that have reached its end.
    pub resumes: Vec<Vec<State>>,
    pub last_snapshot: Option<LastSnapshot>,
}

impl Inlined {
    pub fn register(&self, register: Reg) -> usize {
        usize::from(self.plan.base) + usize::from(register.0)
    }

    /// The first register above it.
    pub fn top(&self) -> usize {
        self.register(Reg(self.plan.func.registers))
    }

    pub fn locals(&self) -> std::ops::Range<usize> {
        self.register(Reg(1))..usize::from(self.plan.base) + self.plan.func.variables()
    }

    /// Whether the register's value is kept in the stack, where other code may change it.
    pub fn keeps_at_home(&self, register: usize) -> bool {
        self.plan.is_written && self.locals().contains(&register)
    }
}

/// A frame's latest snapshot, which the next exit shares if nothing has changed.
pub(super) struct LastSnapshot {
    pub parent: Option<(u32, GraphState)>,
    pub position: usize,
    pub contents: Vec<(Place, Held)>,
    pub made: (u32, GraphState),
}

//! From bytecode and profiles to a graph, in one forward pass that specialises, inlines and optimises as it goes.
//!
//! The pass is repeated until it learns nothing new (see `lessons`). A function that gives `Option` gives `None` where
//! its path has ended: in an exit, a jump or a return.

mod arguments;
mod arrays;
mod blocks;
mod budget;
mod calls;
mod emit;
mod facts;
mod fields;
mod flow;
mod frames;
mod hashes;
mod instructions;
mod lessons;
mod loops;
mod merge;
mod numbers;
mod objects;
mod operators;
mod primitives;
mod sends;
mod snapshots;
mod state;
mod strings;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use inlay_compiler::Liveness;
use inlay_jit::{Bump, CodeSpace, Condition, End, Function, Graph, Op, Rep, Target, Value as Node};

pub(super) use self::budget::Budget;
use self::emit::offset_in;
use self::facts::Type;
use self::lessons::Lessons;
use self::loops::loop_ends;
use self::state::{Inlined, State};
use super::helpers;
use super::unit::{CallId, Start, Tables, UnitId};
use crate::object::{FastMap, Func, Gc};
use crate::runtime::{CompiledCode, Vm, describe_func};

/// A function with more instructions or registers than this is left to the interpreter.
const MOST_INSTRUCTIONS: usize = 8000;
const MOST_REGISTERS: u16 = 400;
const MOST_NODES: usize = 60_000;
const MOST_PASSES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Request {
    pub id: UnitId,
    pub func: Gc<Func>,
    pub start: Start,
    pub misjudgements: u8,
    /// Whether it or a scope around it has `$~`.
    pub has_specials: bool,
    pub budget: &'static Budget,
}

/// What is worked out once for each function that a unit has in it.
#[derive(Clone)]
pub(crate) struct Analysis {
    liveness: Rc<Liveness>,
    loop_ends: Rc<BTreeMap<usize, usize>>,
}

pub(crate) struct Builder<'a> {
    vm: &'a Vm,
    request: Request,
    lessons: &'a mut Lessons,
    analyses: &'a mut FastMap<u64, Analysis>,
    graph: Graph<'a>,
    tables: Tables,
    /// The current path, unless it has ended.
    now: State,
    is_open: bool,
    frames: Vec<Inlined>,
    /// What each node is known to be wherever it is, by its index.
    types: Vec<Type>,
    /// The test behind each node that is `true` or `false`.
    conditions: FastMap<Node, Condition>,
    object_count: u16,
    /// How many more instructions may be inlined.
    allowance: isize,
    /// How many have been built, and how many loops.
    instruction_count: usize,
    loop_count: usize,
    calls_ruby: bool,
}

pub(super) fn compile(vm: &Vm, space: &mut CodeSpace, request: Request) -> Option<(Function, Tables)> {
    if request.func.code().insns.len() > MOST_INSTRUCTIONS || request.func.registers > MOST_REGISTERS {
        return None;
    }
    let mut analyses = FastMap::default();
    [request.budget, &Budget::NONE]
        .into_iter()
        .find_map(|budget| attempt(vm, space, Request { budget, ..request }, &mut analyses))
}

fn attempt(
    vm: &Vm,
    space: &mut CodeSpace,
    request: Request,
    analyses: &mut FastMap<u64, Analysis>,
) -> Option<(Function, Tables)> {
    let (mut arena, mut lessons) = (Bump::new(), Lessons::default());
    for _ in 0..MOST_PASSES {
        arena.reset();
        lessons.has_learnt = false;
        let mut builder = Builder::new(vm, &arena, request, &mut lessons, analyses);
        builder.build_unit();
        if builder.is_too_large() {
            return None;
        }
        if !builder.lessons.has_learnt {
            return builder.finish(space);
        }
    }
    None
}

impl<'a> Builder<'a> {
    fn new(
        vm: &'a Vm,
        arena: &'a Bump,
        request: Request,
        lessons: &'a mut Lessons,
        analyses: &'a mut FastMap<u64, Analysis>,
    ) -> Builder<'a> {
        let graph = Graph::new(arena);
        Builder {
            now: State::new(graph.entry()),
            is_open: true,
            vm,
            request,
            lessons,
            analyses,
            graph,
            tables: Tables::default(),
            frames: Vec::new(),
            types: Vec::new(),
            conditions: FastMap::default(),
            object_count: 0,
            allowance: request.budget.allowance,
            instruction_count: 0,
            loop_count: 0,
            calls_ruby: false,
        }
    }

    fn is_too_large(&self) -> bool {
        self.graph.len() > MOST_NODES
            || self.tables.calls.len() > CallId::MOST_CALLS
            || self.tables.exits.len() > u16::MAX.into()
            || self.tables.entries.len() > 16 * MOST_NODES
            || self.object_count > u16::MAX / 2
    }

    fn finish(mut self, space: &mut CodeSpace) -> Option<(Function, Tables)> {
        let compiled = space.compile(&self.graph);
        debug_assert!(!matches!(compiled, Err(inlay_jit::Refusal::Malformed)), "{}", self.graph);
        let (code, tables) = (compiled.ok()?, &mut self.tables);
        tables.objects.sort_unstable_by_key(|object| object.value().bits());
        tables.objects.dedup();
        tables.shapes.sort_unstable();
        tables.shapes.dedup();
        // They are then old, and only a major collection has to ask whether they have died.
        self.vm.lasting.borrow_mut().extend(&tables.objects);
        if let Some(announce) = self.vm.options.on_compiled {
            let name = match self.request.start {
                Start::Call => describe_func(self.request.func),
                Start::Loop { head, .. } => format!("{}, from its loop at {head:04}", describe_func(self.request.func)),
            };
            announce(&CompiledCode {
                name: &name,
                address: code.entry(),
                bytes: code.code_bytes(),
                graph: &self.graph,
            });
        }
        Some((code, self.tables))
    }

    fn analysis(&mut self, func: Gc<Func>) -> Analysis {
        let analyse =
            || Analysis { liveness: Liveness::of(func.code()).into(), loop_ends: loop_ends(func.code()).into() };
        self.analyses.entry(func.value().bits()).or_insert_with(analyse).clone()
    }
}

/// The code that compiled code calls in place of a function that has none.
pub(super) fn adapter(vm: &Vm, space: &mut CodeSpace) -> Option<Function> {
    let arena = Bump::new();
    let mut graph = Graph::new(&arena);
    let (entry, context) = (graph.entry(), graph.floating(Op::Context, Rep::Word));
    for (index, place) in vm.passed_arguments.iter().enumerate() {
        let argument = graph.floating(Op::Argument(index as u8), Rep::Word);
        let address = inlay_jit::Address { base: context, index: None, offset: offset_in(vm, place) };
        graph.push(entry, Op::Store(inlay_jit::Width::Full, address, argument), Rep::Word);
    }
    let function = graph.floating(Op::Constant(helpers::interpret_callee as *const () as u64), Rep::Word);
    let frame = graph.floating(Op::Frame, Rep::Word);
    let call = Op::Call { target: Target::C(function), arguments: graph.list(&[context, frame]), exit: None };
    let result = graph.push(entry, call, Rep::Word);
    graph.end(entry, End::Return(result));
    space.compile(&graph).ok()
}

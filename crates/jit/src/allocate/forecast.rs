//! What lies ahead, for the allocator's choices: next uses and calls, the needs of loops, and where values are headed.
//!
//! All of it is a guess from the order of the plan. Only speed depends on it.

use crate::graph::{Block, End, Op, Rep, Value};
use crate::liveness::{Liveness, Moment};
use crate::operands::Role;
use crate::plan::{Plan, Position};
use crate::x64::registers::{RAX, Register, RegisterSet, argument_registers, clobbers};

/// Later than any position.
pub(super) const NEVER: Position = Position::MAX;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hint {
    None,
    Register(Register),
    /// The value is passed to this parameter.
    Parameter(Value),
}

/// Of the blocks of a loop that are no colder than its head.
#[derive(Clone, Copy, Default)]
pub(super) struct LoopNeeds {
    pub end: Position,
    pub clobbers: RegisterSet,
    /// The most words, and the most floats, that are live at once.
    pub pressure: [usize; 2],
}

pub(super) struct Forecast<'p> {
    plan: &'p Plan<'p>,
    /// The positions at which values are wanted in registers, by value and then in order.
    uses: Vec<Position>,
    use_starts: Vec<u32>,
    calls: Vec<Position>,
    loops: Vec<LoopNeeds>,
    pub hints: Vec<Hint>,
}

impl<'p> Forecast<'p> {
    pub fn new(plan: &'p Plan<'p>, liveness: &Liveness) -> Forecast<'p> {
        let graph = plan.graph;
        let mut forecast = Forecast {
            plan,
            uses: Vec::new(),
            use_starts: vec![0; graph.len() + 1],
            calls: Vec::new(),
            loops: vec![LoopNeeds::default(); graph.bodies.len()],
            hints: vec![Hint::None; graph.len()],
        };
        forecast.list_uses();
        for &block in &plan.flow.order {
            forecast.note_calls_and_hints(block);
            if plan.flow[block].innermost.is_some_and(|head| plan.flow[head].is_cold == plan.flow[block].is_cold) {
                forecast.measure_for_loops(block, liveness);
            }
        }
        forecast
    }

    pub fn needs(&self, head: Block) -> LoopNeeds {
        self.loops[head.index()]
    }

    /// When `value` is next wanted in a register, after `position` of `block`.
    pub fn next_use(&self, value: Value, block: Block, position: Position) -> Position {
        let uses = &self.uses[self.use_starts[value.index()] as usize..self.use_starts[value.index() + 1] as usize];
        self.next_of(uses, block, position, |head| !self.plan.flow.is_inside(self.plan.graph.block_of(value), head))
    }

    pub fn next_call(&self, block: Block, position: Position) -> Position {
        self.next_of(&self.calls, block, position, |_| true)
    }

    /// The next of `events`. In a loop, what `recurs` in the next round comes before all that follows the loop.
    fn next_of(
        &self,
        events: &[Position],
        block: Block,
        position: Position,
        recurs: impl Fn(Block) -> bool,
    ) -> Position {
        let after = |position| events.get(events.partition_point(|&event| event <= position)).copied().unwrap_or(NEVER);
        let (flow, next) = (&self.plan.flow, after(position));
        if flow[block].is_cold {
            return next;
        }
        let next = if next < self.plan.cold_start { next } else { NEVER };
        let Some(head) = flow[block].innermost else { return next };
        let (start, end) = (self.plan.span(head).start, self.needs(head).end);
        if next <= end {
            return next;
        }
        let first = after(start);
        (if first <= end && recurs(head) { first } else { next }).saturating_add(end - start)
    }

    fn list_uses(&mut self) {
        let plan = self.plan;
        let active =
            |position| plan.inputs(position).iter().filter(|input| input.1 != Role::Passive).map(|input| input.0);
        let mut is_wanted = vec![false; plan.graph.len()];
        (0..plan.cold_start).flat_map(active).for_each(|value| is_wanted[value.index()] = true);
        // Passing a value on is a use only if the parameter has one. The second round is for the jumps back.
        for _ in 0..2 {
            for (parameter, argument) in plan.flow.nested.iter().rev().flat_map(|&block| plan.passed(block)) {
                is_wanted[argument.index()] |= is_wanted[parameter.index()];
            }
        }
        let mut found = Vec::with_capacity(plan.input_count());
        for &block in &plan.flow.order {
            let span = plan.span(block);
            for position in span.start + 1..=span.end {
                found.extend(active(position).map(|value| (value, position)));
            }
            let passed = plan.passed(block).filter(|(parameter, _)| is_wanted[parameter.index()]);
            found.extend(passed.map(|(_, argument)| (argument, span.end)));
        }
        found.iter().for_each(|(value, _)| self.use_starts[value.index()] += 1);
        let mut total = 0;
        for start in &mut self.use_starts {
            total += *start;
            *start = total;
        }
        self.uses = vec![0; found.len()];
        for &(value, position) in found.iter().rev() {
            self.use_starts[value.index()] -= 1;
            self.uses[self.use_starts[value.index()] as usize] = position;
        }
    }

    fn note_calls_and_hints(&mut self, block: Block) {
        let plan = self.plan;
        for (position, value) in plan.ops(block) {
            if let Op::Call { arguments, .. } = plan.graph.ops[value.index()] {
                self.calls.push(position);
                for (argument, register) in argument_registers(plan.graph, arguments) {
                    self.suggest(argument, Hint::Register(register), block);
                }
            }
        }
        if let End::Return(value) = plan.end(block) {
            self.suggest(value, Hint::Register(RAX), block);
        }
        for (parameter, argument) in plan.passed(block) {
            self.suggest(argument, Hint::Parameter(parameter), block);
        }
    }

    /// The first hint stands. A cold block has no say about the values of hot ones.
    fn suggest(&mut self, value: Value, hint: Hint, block: Block) {
        let flow = &self.plan.flow;
        let has_a_say = !flow[block].is_cold || flow[self.plan.graph.block_of(value)].is_cold;
        if has_a_say && self.hints[value.index()] == Hint::None && hint != Hint::Parameter(value) {
            self.hints[value.index()] = hint;
        }
    }

    fn measure_for_loops(&mut self, block: Block, liveness: &Liveness) {
        let (plan, graph) = (self.plan, self.plan.graph);
        let class = |value| usize::from(graph.rep(value) == Rep::Float);
        let mut live = [0; 2];
        liveness.entering(block).chain(plan.parameters(block)).for_each(|value| live[class(value)] += 1);
        let (mut most, mut clobbered) = (live, RegisterSet::NONE);
        let mut deaths = liveness.deaths(block).iter().peekable();
        for (position, value) in plan.ops(block) {
            let op = &graph.ops[value.index()];
            let own = clobbers(graph, op);
            clobbered = clobbered | own;
            let constant_bases =
                plan.inputs(position).iter().filter(|input| input.1 == Role::Base && graph.constant(input.0).is_some());
            let temporaries = if matches!(op, Op::Call { .. }) { 0 } else { own.len() + constant_bases.count() };
            most[0] = most[0].max(live[0] + temporaries);
            while let Some((dead, _)) = deaths.next_if(|death| death.1 <= Moment::exiting(position)) {
                live[class(*dead)] -= 1;
            }
            live[class(value)] += usize::from(plan.usage.is_used(value));
            most = [most[0].max(live[0]), most[1].max(live[1])];
        }
        for head in
            plan.flow.loops_around(block).take_while(|&head| plan.flow[head].is_cold == plan.flow[block].is_cold)
        {
            let needs = &mut self.loops[head.index()];
            needs.end = plan.span(block).end;
            needs.clobbers = needs.clobbers | clobbered;
            needs.pressure = [needs.pressure[0].max(most[0]), needs.pressure[1].max(most[1])];
        }
    }
}

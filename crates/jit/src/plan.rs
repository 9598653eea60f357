//! The plan: the operations that are to run, numbered in the order of [`Flow::order`], with the loads that can be
//! memory operands folded into their users.

use std::ops::Range;

use crate::Refusal;
use crate::flow::Flow;
use crate::graph::{Binary, Block, Condition, End, Graph, Op, Test, Value, Width};
use crate::operands::Role;
use crate::usage::Usage;

/// How many operations a load may be moved past. Further on, its address would hold registers for too long.
const FOLDING_REACH: usize = 4;

/// A point in the plan. A block has one for its start, one for each operation and one for its end.
pub(crate) type Position = u32;

/// A value that an operation reads, and how.
pub(crate) type Input = (Value, Role);

#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub start: Position,
    pub end: Position,
}

pub(crate) struct Plan<'g> {
    pub graph: &'g Graph<'g>,
    pub flow: Flow,
    pub usage: Usage,
    /// The operation at each position, which means nothing at the start and the end of a block.
    sequence: Vec<Value>,
    inputs: Vec<Input>,
    /// Where the inputs of each position start, and then where the last end.
    input_starts: Vec<u32>,
    spans: Vec<Span>,
    is_folded: Vec<bool>,
    /// The first position of the cold blocks.
    pub cold_start: Position,
}

impl<'g> Plan<'g> {
    pub fn new(graph: &'g Graph<'g>) -> Result<Plan<'g>, Refusal> {
        let flow = Flow::new(graph);
        let is_finished = |block: &Block| graph.body(*block).end.is_some();
        let is_sound = |block: &Block| is_finished(block) && flow[*block].successors.iter().all(is_finished);
        if !flow.order.iter().all(is_sound) || !flow[graph.entry()].predecessors.is_empty() {
            return Err(Refusal::Malformed);
        }
        let positions = graph.len() + 2 * flow.order.len();
        let mut plan = Plan {
            graph,
            usage: Usage::new(graph, &flow),
            flow,
            sequence: Vec::with_capacity(positions),
            inputs: Vec::with_capacity(2 * graph.len()),
            input_starts: Vec::with_capacity(positions + 1),
            spans: vec![Span::default(); graph.bodies.len()],
            is_folded: vec![false; graph.len()],
            cold_start: 0,
        };
        plan.input_starts.push(0);
        let mut survivors = Vec::new();
        for index in 0..plan.flow.order.len() {
            let block = plan.flow.order[index];
            survivors.clear();
            survivors.extend(graph.body(block).ops.iter().filter(|&&value| plan.usage.survives(graph, value)));
            plan.fold_loads(block, &survivors);
            plan.number(block, &survivors);
        }
        Ok(plan)
    }

    pub fn positions(&self) -> usize {
        self.sequence.len()
    }

    pub fn span(&self, block: Block) -> Span {
        self.spans[block.index()]
    }

    /// The operations of `block`, each with its position.
    pub fn ops(&self, block: Block) -> impl DoubleEndedIterator<Item = (Position, Value)> {
        let span = self.span(block);
        (span.start + 1..span.end).map(|position| (position, self.op_at(position)))
    }

    pub fn op_at(&self, position: Position) -> Value {
        self.sequence[position as usize]
    }

    pub fn end(&self, block: Block) -> End<'g> {
        self.graph.body(block).end.expect("a plan is made only of finished blocks")
    }

    /// What is read at `position`, with the parts of its address in place of a folded load.
    pub fn inputs(&self, position: Position) -> &[Input] {
        &self.inputs[self.input_range(position)]
    }

    /// The numbers of those inputs among all that the plan has.
    pub fn input_range(&self, position: Position) -> Range<usize> {
        self.input_starts[position as usize] as usize..self.input_starts[position as usize + 1] as usize
    }

    pub fn input_count(&self) -> usize {
        self.inputs.len()
    }

    pub fn is_folded(&self, value: Value) -> bool {
        self.is_folded[value.index()]
    }

    /// The parameters of `block` that are used.
    pub fn parameters(&self, block: Block) -> impl Iterator<Item = Value> {
        self.graph.body(block).parameters.iter().copied().filter(|&parameter| self.usage.is_used(parameter))
    }

    /// The used parameters that the end of `block` gives values to, each with its argument.
    pub fn passed(&self, block: Block) -> impl Iterator<Item = (Value, Value)> {
        let (parameters, arguments): (&[Value], &[Value]) = match self.graph.body(block).end {
            Some(End::Jump(target, arguments)) => (&self.graph.body(target).parameters, arguments),
            _ => (&[], &[]),
        };
        let pairs = parameters.iter().copied().zip(arguments.iter().copied());
        pairs.filter(|&(parameter, _)| self.usage.is_used(parameter))
    }

    fn number(&mut self, block: Block, survivors: &[Value]) {
        let (graph, start) = (self.graph, self.sequence.len() as Position);
        self.close_position(Value(0));
        for &value in survivors {
            if !self.is_folded(value) {
                graph.inputs(value, &mut |input, role| self.add_input(input, role));
                self.close_position(value);
            }
        }
        self.end(block).inputs(&mut |input, role| self.add_input(input, role));
        self.spans[block.index()] = Span { start, end: self.sequence.len() as Position };
        self.close_position(Value(0));
        if !self.flow[block].is_cold {
            self.cold_start = self.sequence.len() as Position;
        }
    }

    fn add_input(&mut self, input: Value, role: Role) {
        if self.is_folded(input)
            && let Op::Load(_, address) = self.graph.op(input)
        {
            self.graph.address_inputs(address, &mut |part, role| self.inputs.push((part, role)));
        } else {
            self.inputs.push((input, role));
        }
    }

    fn close_position(&mut self, value: Value) {
        self.sequence.push(value);
        self.input_starts.push(self.inputs.len() as u32);
    }

    fn fold_loads(&mut self, block: Block, survivors: &[Value]) {
        let mut since_write = 0;
        for (index, &value) in survivors.iter().enumerate() {
            let recent = &survivors[since_write.max(index.saturating_sub(FOLDING_REACH))..index];
            let op = &self.graph.ops[value.index()];
            match *op {
                Op::Guard(condition, _) | Op::Select(condition, ..) | Op::Rarely { when: condition, .. } => {
                    self.fold_into_test(condition, recent);
                }
                Op::Binary(binary, left, right) | Op::Checked(binary, left, right, _) => {
                    self.fold_into_arithmetic(binary, left, right, recent);
                }
                _ => {}
            }
            if op.may_write() {
                since_write = index + 1;
            }
        }
        if let End::Branch(condition, ..) = self.end(block) {
            self.fold_into_test(
                condition,
                &survivors[since_write.max(survivors.len().saturating_sub(FOLDING_REACH))..],
            );
        }
    }

    /// The width of `value`, if it is one of the `recent` operations and a load with a single use.
    fn lone_load(&self, value: Value, recent: &[Value]) -> Option<Width> {
        match self.graph.ops[value.index()] {
            Op::Load(width, _) if self.usage.count(value) == 1 && recent.contains(&value) => Some(width),
            _ => None,
        }
    }

    fn fold_into_test(&mut self, condition: Condition, recent: &[Value]) {
        for (load, other) in [(condition.left, condition.right), (condition.right, condition.left)] {
            let fits = match (self.lone_load(load, recent), self.graph.constant(other)) {
                (Some(Width::Full), _) => true,
                (Some(width), Some(bits)) => condition.test == Test::NoBits || bits <= width.mask(),
                _ => false,
            };
            if fits {
                self.is_folded[load.index()] = true;
                return;
            }
        }
    }

    fn fold_into_arithmetic(&mut self, binary: Binary, left: Value, right: Value, recent: &[Value]) {
        if binary.is_shift() || matches!(binary, Binary::Div | Binary::Rem) {
            return;
        }
        if let Some(load) = [right, left].into_iter().find(|&load| self.lone_load(load, recent) == Some(Width::Full)) {
            self.is_folded[load.index()] = true;
        }
    }
}

impl Width {
    /// The bits that a load can give.
    pub(crate) fn mask(self) -> u64 {
        match self {
            Width::Byte => 0xff,
            Width::Short => 0xffff,
            Width::Half => 0xffff_ffff,
            Width::Full => u64::MAX,
        }
    }
}

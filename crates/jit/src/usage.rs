//! Finds the values that something needs, starting from what has an effect. The rest is dead code.

use crate::flow::Flow;
use crate::graph::{Block, End, Graph, Op, State, Value};

pub(crate) struct Usage {
    counts: Vec<u32>,
    /// The pinned registers that some state holds.
    pub pinned_in_states: Vec<Value>,
}

struct Search<'g> {
    graph: &'g Graph<'g>,
    counts: Vec<u32>,
    seen_states: Vec<bool>,
    pending: Vec<Value>,
}

impl Usage {
    pub fn new<'g>(graph: &'g Graph<'g>, flow: &Flow) -> Usage {
        let (counts, seen_states) = (vec![0; graph.len()], vec![false; graph.states.len()]);
        let mut search = Search { graph, counts, seen_states, pending: Vec::new() };
        for &block in &flow.order {
            search.start_from(block);
        }
        while let Some(value) = search.pending.pop() {
            match &graph.ops[value.index()] {
                Op::Parameter => search.count_arguments(value, flow),
                op if op.has_effect() => {}
                _ => graph.inputs(value, &mut |input, _| search.count(input)),
            }
        }
        let is_in_a_state = |&value: &Value| {
            search.seen_states.iter().zip(&graph.states).any(|(&is_seen, list)| is_seen && list.values.contains(&value))
        };
        let pinned_in_states = graph.pinned.iter().copied().filter(is_in_a_state).collect();
        Usage { counts: search.counts, pinned_in_states }
    }

    /// How many operations, jumps and states use `value`.
    pub fn count(&self, value: Value) -> u32 {
        self.counts[value.index()]
    }

    pub fn is_used(&self, value: Value) -> bool {
        self.count(value) > 0
    }

    /// Whether the operation of `value` is to run.
    pub fn survives(&self, graph: &Graph, value: Value) -> bool {
        self.is_used(value) || graph.ops[value.index()].has_effect()
    }
}

impl Search<'_> {
    fn start_from(&mut self, block: Block) {
        let graph = self.graph;
        for &value in &graph.body(block).ops {
            let op = &graph.ops[value.index()];
            if op.has_effect() {
                graph.inputs(value, &mut |input, _| self.count(input));
                self.count_state(op.exit().map(|exit| exit.state));
            }
        }
        match graph.body(block).end {
            Some(End::Exit(exit)) => self.count_state(Some(exit.state)),
            Some(end) => end.inputs(&mut |input, _| self.count(input)),
            None => {}
        }
    }

    fn count(&mut self, value: Value) {
        self.counts[value.index()] += 1;
        if self.counts[value.index()] == 1 {
            self.pending.push(value);
        }
    }

    fn count_state(&mut self, mut next: Option<State>) {
        while let Some(state) = next
            && !std::mem::replace(&mut self.seen_states[state.index()], true)
        {
            let list = self.graph.states[state.index()];
            list.values.iter().for_each(|&value| self.count(value));
            next = list.parent;
        }
    }

    fn count_arguments(&mut self, parameter: Value, flow: &Flow) {
        let (graph, block) = (self.graph, self.graph.block_of(parameter));
        let position = graph.body(block).parameters.partition_point(|&other| other < parameter);
        for &from in &flow[block].predecessors {
            if let Some(End::Jump(_, arguments)) = graph.body(from).end {
                self.count(arguments[position]);
            }
        }
    }
}

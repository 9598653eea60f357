//! That hot loops get good allocations. The checker and `tests/backend` see to it that they are right.

use bumpalo::Bump;

use super::{Location, allocate};
use crate::graph::{Address, Binary, Block, Condition, End, Exit, Graph, Op, Rep, Target, Test, Value, Width};
use crate::plan::Plan;

fn load(graph: &mut Graph, block: Block, index: i32, rep: Rep) -> Value {
    let base = graph.floating(Op::Context, Rep::Word);
    graph.push(block, Op::Load(Width::Full, Address { base, index: None, offset: 8 * index }), rep)
}

/// A loop that carries three values and uses three more. `idle` others are in its exits' state and are used after it,
/// and it has a cold branch with a call.
fn counting_loop(arena: &Bump, idle: i32) -> Graph<'_> {
    let mut graph = Graph::new(arena);
    let (entry, [head, body, slow, fast, join, done]) = (graph.entry(), [(); 6].map(|()| graph.new_block()));
    let [limit, step] = [0, 1].map(|index| load(&mut graph, entry, index, Rep::Word));
    let factor = load(&mut graph, entry, 2, Rep::Float);
    let idle: Vec<Value> = (0..idle).map(|index| load(&mut graph, entry, 3 + index, Rep::Tagged)).collect();
    let zero = graph.floating(Op::Constant(0), Rep::Word);
    graph.end(entry, End::Jump(head, graph.list(&[zero, zero, factor])));

    let [count, sum, product] = [Rep::Word, Rep::Word, Rep::Float].map(|rep| graph.add_parameter(head, rep));
    let below = |left, right| Condition { test: Test::Less, left, right, wanted: true };
    graph.begin(head, false);
    graph.end(head, End::Branch(below(count, limit), body, done));
    graph.begin(body, false);
    let outer = graph.state(None, &idle);
    let state = graph.state(Some(outer), &[count, sum, product]);
    let next_sum = graph.push(body, Op::Checked(Binary::Add, sum, count, Exit { number: 0, state }), Rep::Word);
    let next_product = graph.push(body, Op::Binary(Binary::FloatMul, product, factor), Rep::Float);
    graph.end(body, End::Branch(below(next_sum, zero), slow, fast));
    graph.begin(slow, true);
    let exit = Some(Exit { number: 1, state: outer });
    graph.push(slow, Op::Call { target: Target::C(zero), arguments: &[], exit }, Rep::Word);
    graph.end(slow, End::Jump(join, &[]));
    graph.begin(fast, false);
    graph.end(fast, End::Jump(join, &[]));
    graph.begin(join, false);
    let next_count = graph.push(join, Op::Binary(Binary::Add, count, step), Rep::Word);
    graph.end(join, End::Jump(head, graph.list(&[next_count, next_sum, next_product])));

    graph.begin(done, false);
    let total =
        idle.iter().fold(sum, |total, &value| graph.push(done, Op::Binary(Binary::Xor, total, value), Rep::Word));
    graph.end(done, End::Return(total));
    graph
}

#[test]
fn a_hot_loop_has_no_moves_and_reads_no_slot() {
    for idle in [0, 6, 7, 8, 40] {
        let arena = Bump::new();
        let graph = counting_loop(&arena, idle);
        let plan = Plan::new(&graph).unwrap();
        let allocation = allocate(&plan).unwrap();
        let is_hot = |block: &&Block| plan.flow[**block].innermost.is_some() && !plan.flow[**block].is_cold;
        let spans: Vec<_> = plan.flow.order.iter().filter(is_hot).map(|&block| plan.span(block)).collect();
        assert_eq!(spans.len(), 4);
        for position in spans.iter().flat_map(|span| span.start..=span.end) {
            let (moves, inputs) = (allocation.moves_before(position), &allocation.inputs[plan.input_range(position)]);
            assert!(moves.is_empty(), "{moves:?} at {position}, with {idle} idle values");
            assert!(!inputs.iter().any(|input| matches!(input, Location::Slot(_))), "at {position}, with {idle}");
        }
    }
}

#[test]
fn slots_are_used_again() {
    let arena = Bump::new();
    let mut graph = Graph::new(&arena);
    let (entry, zero) = (graph.entry(), graph.floating(Op::Constant(0), Rep::Word));
    for number in 0..100 {
        let values = [0, 1].map(|index| load(&mut graph, entry, index, Rep::Tagged));
        let exit = Some(Exit { number, state: graph.state(None, &values) });
        graph.push(entry, Op::Call { target: Target::C(zero), arguments: &[], exit }, Rep::Word);
    }
    graph.end(entry, End::Return(zero));
    assert_eq!(allocate(&Plan::new(&graph).unwrap()).unwrap().slot_count, 2);
}

//! Loops. A head is built on what earlier passes have learnt, and each jump back checks that against what came round.
//!
//! A short inner loop has its first round built apart. What that checks and loads, the loop itself then knows.

use std::collections::BTreeMap;

use inlay_compiler::{Code, Operand};
use inlay_jit::{Block, End};

use super::Builder;
use super::facts::{Changes, Type};
use super::lessons::Variation;
use super::state::{Held, Moment, Object, State};
use crate::jit::unit::Reason;
use crate::value::Raw;

/// A loop of more instructions than this, inlined ones among them, is not peeled.
const MOST_PEELED: usize = 260;

/// A loop whose body is being built.
pub(super) struct OpenLoop {
    head: usize,
    pub changes: Changes,
    /// Absent while the body is built as straight code, whose jumps back wait at the head.
    header: Option<LoopHeader>,
    waiting: Vec<State>,
}

struct LoopHeader {
    block: Block,
    /// What each register holds at the head, with its type if it is a parameter.
    registers: Vec<(Held, Option<Type>)>,
    objects: Vec<(u16, Object)>,
}

/// The last instruction of each loop, by its head. Loops that overlap are made to nest.
pub(super) fn loop_ends(code: &Code) -> BTreeMap<usize, usize> {
    let mut ends = BTreeMap::new();
    for (position, insn) in code.insns.iter().enumerate() {
        insn.for_each_operand(|_, operand| match operand {
            Operand::Target(offset) if offset.0 < 0 => _ = ends.insert(offset.target(position), position),
            _ => {}
        });
    }
    for head in ends.keys().rev().copied().collect::<Vec<_>>() {
        let last = ends.range(head..=ends[&head]).map(|(_, &last)| last).max().unwrap_or(head);
        ends.insert(head, last);
    }
    ends
}

impl Builder<'_> {
    pub(super) fn build_loop(&mut self, head: usize, last: usize) {
        if self.is_open {
            self.wait_at(head);
        }
        // The head of a `while` is its body, which is entered by way of the test at its foot.
        if self.top().edges.range(head + 1..last + 1).next().is_some() {
            self.build_body(head, last, None);
        }
        let path = self.top().path;
        if self.lessons.of_loop(path, head).is_peeled == Some(true) && self.top().edges.contains_key(&head) {
            self.build_body(head, last, None);
        }
        if self.gather(head).is_none() {
            return;
        }
        let before = (self.instruction_count, self.loop_count + 1);
        self.loop_count += 1;
        let header = self.begin_loop(head, last);
        let changes = self.build_body(head, last, Some(header));
        let is_simple =
            self.instruction_count - before.0 <= MOST_PEELED && self.loop_count == before.1 && !changes.calls;
        let is_simple = is_simple && self.affords(|budget| budget.peels);
        let lesson = self.lessons.of_loop(path, head);
        let mut has_learnt = lesson.changes.or(changes) != lesson.changes;
        lesson.changes = lesson.changes.or(changes);
        if lesson.is_peeled.is_none() {
            lesson.is_peeled = Some(is_simple);
            // The types that come round are better known after a first round.
            let varying =
                lesson.registers.iter_mut().filter(|variation| is_simple && matches!(variation, Variation::To(_)));
            varying.for_each(|variation| *variation = Variation::To(Type::NONE));
            has_learnt |= is_simple;
        }
        self.lessons.has_learnt |= has_learnt;
    }

    fn build_body(&mut self, head: usize, last: usize, header: Option<LoopHeader>) -> Changes {
        self.top_mut().loops.push(OpenLoop { head, changes: Changes::NONE, header, waiting: Vec::new() });
        self.build_range(head..last + 1, true);
        let frame = self.top_mut();
        let open = frame.loops.pop().expect("it was pushed above");
        if !open.waiting.is_empty() {
            frame.edges.insert(head, open.waiting);
        }
        open.changes
    }

    /// Takes each register that the loop's own instructions write to vary. Else its first value would settle tests.
    fn guess_variations(&mut self, head: usize, last: usize) -> Vec<Variation> {
        let (frame, mut registers) = (self.top(), vec![Variation::None; self.top().top()]);
        for insn in &frame.plan.func.code().insns[head..=last] {
            insn.for_each_operand(|_, operand| {
                if let Operand::Registers { first, count, access: inlay_compiler::Access::Write } = operand {
                    registers[frame.register(first)..][..count].fill(Variation::To(Type::NONE));
                }
            });
        }
        registers
    }

    fn begin_loop(&mut self, head: usize, last: usize) -> LoopHeader {
        let path = self.top().path;
        if self.lessons.of_loop(path, head).registers.is_empty() {
            self.lessons.of_loop(path, head).registers = self.guess_variations(head, last);
        }
        let lesson = self.lessons.of_loop(path, head).clone();
        let variation = |register: usize| lesson.registers.get(register).copied().unwrap_or_default();
        let count = self.now.registers.len();
        for register in 0..count {
            if let Held::Object(number) = self.now.get(register)
                && (lesson.touches_objects || variation(register) != Variation::None)
            {
                self.allocate(number);
            }
        }
        let (block, mut arguments, mut registers) = (self.graph.new_block(), Vec::new(), Vec::new());
        for register in 0..count {
            let held = self.now.get(register);
            registers.push(match (held, variation(register)) {
                (Held::Nothing | Held::AtHome | Held::Block(_), _) | (_, Variation::None) => (held, None),
                (_, Variation::AtHome) => (Held::AtHome, None),
                (_, Variation::To(kind)) => {
                    let kind = kind.or(self.type_of(held));
                    let is_float = kind.is(Type::FLOAT);
                    arguments.push(if is_float { self.unbox_known_float(held) } else { self.tagged(held) });
                    (self.parameter(block, kind, is_float), Some(if is_float { Type::FLOAT } else { kind }))
                }
            });
        }
        self.count_ticks(0);
        self.end::<()>(End::Jump(block, self.graph.list(&arguments)));
        let mut state = State { block, is_begun: false, ..self.take() };
        state.registers = registers.iter().map(|register| register.0).collect();
        state.facts.forget(lesson.changes.or(Changes::COLLECTION));
        let reachable = state.reachable(state.registers.iter().copied());
        let objects = state.objects.iter().filter(|object| reachable.contains(&object.0)).cloned().collect();
        self.resume(state);
        self.block();
        LoopHeader { block, registers, objects }
    }

    pub(super) fn jump_back(&mut self, head: usize) {
        let Some(index) = self.top().loops.iter().rposition(|open| open.head == head) else {
            // It comes from a clause that has been built elsewhere.
            let exit = self.exit_before(head, Reason::Handover);
            self.tables.exits[exit.number as usize].ticks += 1;
            self.end::<()>(End::Exit(exit));
            return;
        };
        self.now.ticks += 1;
        let Some(header) = self.top_mut().loops[index].header.take() else {
            let mut state = self.take();
            self.top().prune(&mut state, &Moment::Before(head));
            return self.top_mut().loops[index].waiting.push(state);
        };
        self.close_round(head, &header);
        self.top_mut().loops[index].header = Some(header);
    }

    fn close_round(&mut self, head: usize, header: &LoopHeader) {
        let (mut arguments, mut learnt) = (Vec::new(), Vec::new());
        for (register, &(expected, parameter)) in header.registers.iter().enumerate() {
            let (held, kind) = (self.now.get(register), self.type_of(self.now.get(register)));
            match (expected, parameter) {
                (Held::Nothing | Held::AtHome, _) => {}
                _ if held == Held::AtHome => learnt.push((register, Variation::AtHome)),
                (_, None) if held == expected || held == Held::Nothing => {}
                (Held::Object(_), None) if self.now.resolve(expected) == held => {}
                (Held::Float(_), Some(_)) if kind.is(Type::FLOAT) => arguments.push(self.unbox_known_float(held)),
                (_, Some(allowed)) if held == Held::Nothing => arguments.push(self.filler(allowed)),
                (_, Some(allowed)) if kind.is(allowed) => arguments.push(self.tagged(held)),
                _ => learnt.push((register, Variation::To(kind))),
            }
        }
        let touches_objects = header.objects.iter().any(|(number, object)| self.now.object(*number) != Some(object));
        let path = self.top().path;
        self.lessons.has_learnt |= touches_objects || !learnt.is_empty();
        let lesson = self.lessons.of_loop(path, head);
        lesson.touches_objects |= touches_objects;
        lesson.registers.resize(lesson.registers.len().max(header.registers.len()), Variation::None);
        for (register, variation) in learnt {
            lesson.registers[register] = match (lesson.registers[register], variation) {
                (Variation::To(known), Variation::To(kind)) => Variation::To(known.or(kind)),
                (Variation::AtHome, _) => Variation::AtHome,
                _ => variation,
            };
        }
        self.poll(head);
        self.end::<()>(End::Jump(header.block, self.graph.list(&arguments)));
    }

    /// Something to pass for a register that only seems to be live.
    fn filler(&mut self, kind: Type) -> inlay_jit::Value {
        if kind.is(Type::FLOAT) { self.float_constant(0.0) } else { self.constant(Raw::int(0)) }
    }
}

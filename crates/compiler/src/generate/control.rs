//! `if`, `case`, loops, and the jumps that leave them.

use ruby_prism::{ArgumentsNode, CaseNode, IfNode, Node, StatementsNode, UnlessNode, WhenNode};

use super::arguments::argument_list;
use super::condition::constant_truth;
use super::coverage::Arms;
use super::emit::Label;
use super::{Dest, Generator};
use crate::{CodeKind, Insn, Reg};

/// Something that a jump may have to leave.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Loop(Loop),
    /// The code that an `ensure` clause protects. `keep` holds a value that is being returned while the clause runs.
    Ensured {
        clause: Label,
        link: Reg,
        keep: Reg,
    },
    /// A `rescue` clause.
    Rescuing {
        retry: Label,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Loop {
    /// Never a local, since an `ensure` clause may run after `break` has filled it.
    result: Dest,
    start: Label,
    test: Label,
    done: Label,
}

/// Fewer tests than this are as quick one by one.
const FEWEST_SWITCH_KEYS: usize = 5;

fn is_switch_key(test: &Node<'_>) -> bool {
    use Node::{FalseNode, NilNode, StringNode, SymbolNode, TrueNode};
    matches!(test, SymbolNode { .. } | StringNode { .. } | NilNode { .. } | TrueNode { .. } | FalseNode { .. })
        || super::literal::small_integer::<i32>(test).is_some()
}

impl<'a> Generator<'a> {
    pub(super) fn if_chain(&mut self, mut node: IfNode<'a>, dest: Dest) {
        let (done, mut is_settled) = (self.label(), false);
        loop {
            let (otherwise, subsequent, truth) = (self.label(), node.subsequent(), constant_truth(&node.predicate()));
            self.branch(&node.predicate(), false, otherwise);
            let arms = self.arms_of_if(&node);
            self.count_arm(arms, 0);
            self.unless_dead(is_settled || truth == Some(false), |this| this.statements(node.statements(), dest));
            is_settled |= truth == Some(true);
            if subsequent.is_some() || dest != Dest::Unused || arms.are_counted() {
                self.jump(done);
            }
            self.bind(otherwise);
            self.count_arm(arms, 1);
            match subsequent.as_ref().and_then(Node::as_if_node) {
                Some(elsif) => {
                    self.unless_dead(is_settled, |this| this.count_line(&elsif.as_node(), false));
                    node = elsif;
                }
                None => break self.unless_dead(is_settled, |this| this.compile_or_nil(subsequent, dest)),
            }
        }
        self.join(done, dest);
    }

    pub(super) fn unless(&mut self, node: &UnlessNode<'a>, dest: Dest) {
        let (otherwise, done, truth) = (self.label(), self.label(), constant_truth(&node.predicate()));
        self.branch(&node.predicate(), true, otherwise);
        let arms = self.arms_of_unless(node);
        self.count_arm(arms, 1);
        self.unless_dead(truth == Some(true), |this| this.statements(node.statements(), dest));
        if node.else_clause().is_some() || dest != Dest::Unused || arms.are_counted() {
            self.jump(done);
        }
        self.bind(otherwise);
        self.count_arm(arms, 0);
        let statements = node.else_clause().and_then(|clause| clause.statements());
        self.unless_dead(truth == Some(false), |this| this.statements(statements, dest));
        self.join(done, dest);
    }

    pub(super) fn case(&mut self, node: &CaseNode<'a>, dest: Dest) {
        let top = self.body.top;
        let clauses: Vec<_> = node.conditions().iter().filter_map(|clause| clause.as_when_node()).collect();
        let is_at_risk = self.calls_may_assign()
            || clauses.iter().any(|clause| clause.conditions().iter().any(|test| self.may_assign(&test)));
        let subject = node.predicate().map(|subject| self.held_operand(&subject, None, is_at_risk));
        let bodies: Vec<_> = clauses.iter().map(|_| self.label()).collect();
        let otherwise = self.label();
        subject.inspect(|&subject| self.switch(subject, &clauses, &bodies, otherwise));
        for (clause, &body) in clauses.iter().zip(&bodies) {
            for test in &clause.conditions() {
                self.at(&test, |this| this.when(&test, subject, body));
            }
        }
        self.body.top = top;
        let (done, arms) = (self.label(), self.arms_of_case(node));
        self.bind(otherwise);
        self.count_arm(arms, clauses.len());
        self.statements(node.else_clause().and_then(|clause| clause.statements()), dest);
        for (index, (clause, body)) in clauses.iter().zip(bodies).enumerate() {
            self.jump(done);
            self.bind(body);
            self.count_arm(arms, index);
            self.statements(clause.statements(), dest);
        }
        self.join(done, dest);
    }

    /// Looks the subject up ahead of the tests, if those are many and all plain literals.
    fn switch(&mut self, subject: Reg, clauses: &[WhenNode<'a>], bodies: &[Label], otherwise: Label) {
        let tests = |(clause, entry): (&WhenNode<'a>, i32)| {
            Vec::from_iter(clause.conditions().iter().map(|test| (test, entry)))
        };
        let keys: Vec<_> = clauses.iter().zip(0..).flat_map(tests).collect();
        let Ok(count) = u16::try_from(bodies.len()) else { return };
        if keys.len() < FEWEST_SWITCH_KEYS || !keys.iter().all(|(test, _)| is_switch_key(test)) {
            return;
        }
        let table = self.temp();
        self.once(table, |this| {
            this.emit(Insn::NewHash { dst: table, first: table, pairs: 0 });
            // Backward, so that the first of equal keys stays.
            for (test, entry) in keys.iter().rev() {
                let first = this.borrowed_operand(test);
                this.int_temp(*entry);
                this.emit(Insn::HashInsert { hash: table, first, pairs: 1 });
                this.free_above(table);
            }
        });
        self.emit(Insn::Switch { subject, table, count });
        bodies.iter().chain([&otherwise]).for_each(|&body| self.emit_jump(body, |offset| Insn::Jump { offset }));
        let tests = self.label();
        self.bind(tests);
        self.body.top = table.0;
    }

    fn when(&mut self, test: &Node<'a>, subject: Option<Reg>, body: Label) {
        if let Some(splat) = test.as_splat_node() {
            let found = self.temp();
            let src = self.splat_operand(&splat, Some(found));
            self.internal_call(if subject.is_some() { "__any_matches" } else { "__any_holds" }, found, |this| {
                let dst = this.temp();
                this.emit(Insn::Splat { dst, src });
                this.push_copies(subject.as_slice());
            });
            self.jump_if(found, true, body);
        } else if let Some(subject) = subject {
            let pattern = self.borrowed_operand(test);
            self.case_equal_and_jump(pattern, subject, true, body);
        } else {
            self.branch(test, true, body);
        }
    }

    /// `while` or `until`, with the test at the bottom so that a round takes one jump.
    pub(super) fn repeat(
        &mut self,
        predicate: &Node<'a>,
        goes_on_when: bool,
        statements: Option<StatementsNode<'a>>,
        runs_first: bool,
        arms: Arms,
        dest: Dest,
    ) {
        let result = if dest == Dest::Unused { dest } else { Dest::Reg(self.scratch_target(dest)) };
        let (start, test, done) = (self.label(), self.label(), self.label());
        let is_endless = goes_on_when && predicate.as_true_node().is_some();
        if !runs_first && !is_endless {
            self.jump(test);
        }
        self.body.contexts.push(Context::Loop(Loop { result, start, test, done }));
        self.bind(start);
        self.count_arm(arms, 0);
        self.statements(statements, Dest::Unused);
        self.bind(test);
        // A test in parentheses is a statement, which counts in each round.
        self.body.counted_line = None;
        self.branch(predicate, goes_on_when, start);
        self.body.contexts.pop();
        self.deliver_nil(result);
        self.bind(done);
        if let Dest::Reg(value) = result {
            self.deliver(value, dest);
        }
    }

    /// The innermost loop of this frame, and how many contexts are outside it.
    fn innermost_loop(&self) -> Option<(usize, Loop)> {
        self.body.contexts.iter().enumerate().rev().find_map(|(level, context)| match context {
            Context::Loop(found) => Some((level, *found)),
            _ => None,
        })
    }

    /// Runs the `ensure` clauses of every context from `level` inward, innermost first.
    fn leave_contexts(&mut self, level: usize) {
        for index in (level..self.body.contexts.len()).rev() {
            if let Context::Ensured { clause, link, .. } = self.body.contexts[index] {
                self.emit_jump(clause, |offset| Insn::CallEnsure { link, offset });
            }
        }
    }

    fn jump_out(&mut self, level: usize, target: Label) {
        self.leave_contexts(level);
        self.jump(target);
    }

    /// The value that follows `return`, `break` or `next`.
    fn jump_value(&mut self, arguments: Option<ArgumentsNode<'a>>, dest: Dest) {
        match &argument_list(arguments)[..] {
            [] => self.deliver_nil(dest),
            [only] => self.compile(only, dest),
            several => {
                let dst = self.target(dest);
                self.array(several, dst);
                self.deliver(dst, dest);
            }
        }
    }

    fn leave_frame(&mut self, arguments: Option<ArgumentsNode<'a>>) {
        // The outermost clause's register lies below the temporaries of all the others.
        let keep = self.body.contexts.iter().find_map(|context| match context {
            Context::Ensured { keep, .. } => Some(*keep),
            _ => None,
        });
        let Some(src) = keep else { return self.jump_value(arguments, Dest::Return) };
        let value = self.temp();
        self.jump_value(arguments, Dest::Reg(value));
        self.copy(src, value);
        self.leave_contexts(0);
        self.emit(Insn::Return { src });
    }

    /// Emits a jump that the VM carries out by unwinding.
    fn unwind(&mut self, arguments: Option<ArgumentsNode<'a>>, insn: fn(Reg) -> Insn) {
        let src = self.temp();
        self.jump_value(arguments, Dest::Reg(src));
        self.emit(insn(src));
    }

    pub(super) fn leave_method(&mut self, arguments: Option<ArgumentsNode<'a>>) {
        match self.body.kind {
            CodeKind::Method | CodeKind::File => {
                let around = self.body.returning_at.replace(self.line);
                self.leave_frame(arguments);
                self.body.returning_at = around;
            }
            _ => self.unwind(arguments, |src| Insn::ReturnFromBlock { src }),
        }
    }

    pub(super) fn leave_loop(&mut self, arguments: Option<ArgumentsNode<'a>>) {
        match self.innermost_loop() {
            Some((level, Loop { result, done, .. })) => {
                self.jump_value(arguments, result);
                self.jump_out(level, done);
            }
            None if self.body.kind == CodeKind::Block => self.unwind(arguments, |src| Insn::Break { src }),
            None => self.misplaced("break"),
        }
    }

    pub(super) fn next_round(&mut self, arguments: Option<ArgumentsNode<'a>>) {
        match self.innermost_loop() {
            Some((level, Loop { test, .. })) => {
                self.jump_value(arguments, Dest::Unused);
                self.jump_out(level, test);
            }
            None if self.body.kind == CodeKind::Block => self.leave_frame(arguments),
            None => self.misplaced("next"),
        }
    }

    pub(super) fn redo(&mut self) {
        match (self.innermost_loop(), self.body.restart) {
            (Some((level, Loop { start, .. })), _) => self.jump_out(level, start),
            (None, Some(restart)) => self.jump_out(0, restart),
            (None, None) => self.misplaced("redo"),
        }
    }

    pub(super) fn retry(&mut self) {
        let clause = self.body.contexts.iter().enumerate().rev().find_map(|(level, context)| match context {
            Context::Rescuing { retry } => Some((level, *retry)),
            _ => None,
        });
        match clause {
            Some((level, retry)) => self.jump_out(level, retry),
            None => self.fail("Invalid retry without rescue"),
        }
    }

    fn misplaced(&mut self, keyword: &str) {
        match self.body.kind {
            CodeKind::Eval => self.fail(format!("Can't escape from eval with {keyword}")),
            _ => self.fail(format!("Invalid {keyword}")),
        }
    }
}

//! Conditions, compiled as jumps so that no boolean is made.

use ruby_prism::{FlipFlopNode, Node};

use super::call::is_block_given;
use super::emit::Label;
use super::operator::{Comparison, Right};
use super::variable::Local;
use super::{Dest, Generator, parenthesized};
use crate::{CallStyle, CodeKind, Insn, Reg};

pub(super) fn constant_truth(node: &Node<'_>) -> Option<bool> {
    match node {
        Node::TrueNode { .. } | Node::IntegerNode { .. } | Node::SymbolNode { .. } => Some(true),
        Node::FalseNode { .. } | Node::NilNode { .. } => Some(false),
        _ => None,
    }
}

impl<'a> Generator<'a> {
    /// Jumps to `target` if the truthiness of `node` is `when`, and otherwise falls through.
    pub(super) fn branch(&mut self, node: &Node<'a>, when: bool, target: Label) {
        self.at(node, |this| {
            if !this.branch_directly(node, when, target) {
                let test = this.operand(node);
                this.jump_if(test, when, target);
            }
        });
    }

    fn branch_directly(&mut self, node: &Node<'a>, when: bool, target: Label) -> bool {
        if let Some(inner) = parenthesized(node) {
            self.count_line(&inner, false);
            self.branch(&inner, when, target);
            return true;
        }
        if let Some(truth) = constant_truth(node) {
            if truth == when {
                self.jump(target);
            }
            return true;
        }
        let asks_for_block = node.as_call_node().is_some_and(|call| is_block_given(&call));
        if asks_for_block && !self.builtin {
            let (dst, site) = (self.temp(), self.call_site(b"block_given?", CallStyle::Private, 0));
            self.emit(Insn::TestBlock { dst, site });
            self.jump_if(dst, when, target);
            return true;
        }
        if asks_for_block || self.local_read_by(node).is_some_and(|local| local.is_lazy_block) {
            self.emit_jump(target, |offset| Insn::BranchBlock { when, offset });
            return true;
        }
        dispatch!(node, {
            as_and_node(both) => self.branch_on_pair(&both.left(), &both.right(), false, when, target),
            as_or_node(either) => self.branch_on_pair(&either.left(), &either.right(), true, when, target),
            as_flip_flop_node(node) => self.branch_on_failure(when, target, |this, no| this.flip_flop(&node, no)),
            as_match_predicate_node(node) => {
                self.branch_on_failure(when, target, |this, no| this.match_predicate(&node, no))
            },
            as_call_node(call) => return self.operator_branch(&call, when, target),
            _ => return false,
        });
        true
    }

    /// `left && right` or `left || right`: `decisive` is the truthiness of `left` that settles it.
    fn branch_on_pair(&mut self, left: &Node<'a>, right: &Node<'a>, decisive: bool, when: bool, target: Label) {
        let past = self.label();
        self.branch(left, decisive, if decisive == when { target } else { past });
        self.branch(right, when, target);
        self.bind(past);
    }

    /// Adapts a `test` that jumps only when it fails.
    fn branch_on_failure(&mut self, when: bool, target: Label, test: impl FnOnce(&mut Self, Label)) {
        if when {
            let failed = self.label();
            test(self, failed);
            self.jump(target);
            self.bind(failed);
        } else {
            test(self, target);
        }
    }

    /// `dst = true` or `false`, for a node that is only compiled as a condition.
    pub(super) fn truth_of(&mut self, node: &Node<'a>, dst: Reg) {
        let (no, done) = (self.label(), self.label());
        self.branch(node, false, no);
        self.emit(Insn::LoadBool { dst, value: true });
        self.jump(done);
        self.bind(no);
        self.emit(Insn::LoadBool { dst, value: false });
        self.bind(done);
    }

    /// `&&` or `||` as an expression.
    pub(super) fn logical(&mut self, left: &Node<'a>, right: &Node<'a>, decisive: bool, dest: Dest) {
        let (settled, done) = (self.label(), self.label());
        match dest {
            Dest::Unused => {
                self.branch(left, decisive, done);
                self.compile(right, dest);
            }
            Dest::Reg(dst) if self.is_temp(dst) => {
                self.compile(left, dest);
                self.jump_if(dst, decisive, done);
                self.compile(right, dest);
            }
            Dest::Reg(_) | Dest::Return => {
                let top = self.body.top;
                let value = self.operand(left);
                self.jump_if(value, decisive, settled);
                self.body.top = top;
                self.compile(right, dest);
                self.jump(done);
                self.bind(settled);
                self.deliver(value, dest);
            }
        }
        self.join(done, dest);
    }

    fn flip_flop(&mut self, node: &FlipFlopNode<'a>, no: Label) {
        let Some(state) = self.flip_flop_state() else { return self.fail("unexpected flip-flop") };
        let (is_on, yes, flag) = (self.label(), self.label(), self.temp());
        self.read_local(state, flag);
        self.jump_if(flag, true, is_on);
        let switch = |this: &mut Self, value| {
            this.emit(Insn::LoadBool { dst: flag, value });
            this.write_local(state, flag);
        };
        self.flip_flop_end(node.left(), no);
        switch(self, true);
        if node.is_exclude_end() {
            self.jump(yes);
        }
        self.bind(is_on);
        self.flip_flop_end(node.right(), yes);
        switch(self, false);
        self.bind(yes);
    }

    /// Jumps unless one end of a flip-flop holds. An integer stands for that line of input.
    fn flip_flop_end(&mut self, end: Option<Node<'a>>, otherwise: Label) {
        match end {
            Some(number @ Node::IntegerNode { .. }) => {
                let (left, line) = (self.push(&number), self.temp());
                self.read_global(b"$.", line);
                self.compare_and_jump(Comparison::Eq, left, Right::Reg(line), false, otherwise);
            }
            Some(end) => self.branch(&end, false, otherwise),
            None => self.jump(otherwise),
        }
    }

    /// Claims a hidden local of the nearest body that is not a block, so that the state outlives a round.
    fn flip_flop_state(&mut self) -> Option<Local> {
        let bodies = [&mut self.body].into_iter().chain(self.outer.iter_mut().rev());
        let (depth, body) = (0..).zip(bodies).find(|(_, body)| body.kind != CodeKind::Block)?;
        Some(Local::new(depth, body.flip_flops.pop()?))
    }
}

//! `rescue` and `ensure`. Entering either costs nothing: they are rows of the handler table.

use ruby_prism::{BeginNode, Node, RescueModifierNode, RescueNode};

use super::control::Context;
use super::emit::Label;
use super::{Dest, Generator};
use crate::{Handler, HandlerKind, Insn, Reg, StopKind};

impl<'a> Generator<'a> {
    pub(super) fn begin(&mut self, node: &BeginNode<'a>, dest: Dest) {
        let Some(statements) = node.ensure_clause().and_then(|clause| clause.statements()) else {
            return self.rescue(node, dest);
        };
        let (keep, link) = (self.temp(), self.temp());
        let (clause, done) = (self.label(), self.label());
        let start = self.position();
        self.body.contexts.push(Context::Ensured { clause, link, keep });
        self.rescue(node, if dest == Dest::Unused { dest } else { Dest::Reg(keep) });
        self.body.contexts.pop();
        self.free_above(link);
        let end = self.position();
        self.emit_jump(clause, |offset| Insn::CallEnsure { link, offset });
        self.deliver(keep, dest);
        self.jump(done);

        self.bind(clause);
        let target = self.position();
        self.statements(Some(statements), Dest::Unused);
        self.emit(Insn::Resume { link });
        let target_end = self.position();
        self.body.handlers.push(Handler { kind: HandlerKind::Ensure, start, end, target, target_end, link });
        self.bind(done);
    }

    fn rescue(&mut self, node: &BeginNode<'a>, dest: Dest) {
        let otherwise = node.else_clause();
        let body_dest = if otherwise.is_some() { Dest::Unused } else { dest };
        self.guarded(
            node.rescue_clause().is_some(),
            |this| this.statements(node.statements(), body_dest),
            |this| otherwise.iter().for_each(|clause| this.statements(clause.statements(), dest)),
            |this, exception, done| {
                for clause in std::iter::successors(node.rescue_clause(), RescueNode::subsequent) {
                    this.at(&clause.as_node(), |this| this.rescue_clause(&clause, exception, dest, done));
                }
            },
        );
    }

    pub(super) fn rescue_modifier(&mut self, node: &RescueModifierNode<'a>, dest: Dest) {
        self.guarded(
            true,
            |this| this.compile(&node.expression(), dest),
            |_| {},
            |this, exception, done| {
                let unmatched = this.label();
                this.jump_unless_standard(exception, unmatched);
                this.stop(StopKind::Rescue, node.rescue_expression().location().start_line());
                this.compile(&node.rescue_expression(), dest);
                this.jump(done);
                this.bind(unmatched);
            },
        );
    }

    /// Runs `body` and then `otherwise`. If `is_guarded`, an exception in `body` goes to `clauses`, which jump to
    /// the label they are given or fall through to raise it again.
    fn guarded(
        &mut self,
        is_guarded: bool,
        body: impl FnOnce(&mut Self),
        otherwise: impl FnOnce(&mut Self),
        clauses: impl FnOnce(&mut Self, Reg, Label),
    ) {
        if !is_guarded {
            body(self);
            return otherwise(self);
        }
        let (retry, done) = (self.here(), self.label());
        let start = self.position();
        body(self);
        let end = self.body.insns.len() as u32;
        otherwise(self);
        self.jump(done);

        let (link, target) = (self.temp(), self.position());
        self.body.contexts.push(Context::Rescuing { retry });
        clauses(self, link, done);
        self.body.contexts.pop();
        self.emit(Insn::Resume { link });
        let target_end = self.position();
        self.body.handlers.push(Handler { kind: HandlerKind::Rescue, start, end, target, target_end, link });
        self.bind(done);
    }

    fn rescue_clause(&mut self, clause: &RescueNode<'a>, exception: Reg, dest: Dest, done: Label) {
        let (matched, unmatched) = (self.label(), self.label());
        if clause.exceptions().is_empty() {
            self.jump_unless_standard(exception, unmatched);
        } else {
            for class in &clause.exceptions() {
                self.at(&class, |this| this.jump_if_rescues(&class, exception, matched));
            }
            self.jump(unmatched);
        }
        self.bind(matched);
        if let Some(reference) = clause.reference() {
            self.assign_to(&reference, exception);
        }
        let first = clause.statements().filter(|_| clause.reference().is_none());
        self.stop(StopKind::Rescue, first.map_or(self.line, |first| first.location().start_line()));
        self.statements(clause.statements(), dest);
        self.jump(done);
        self.bind(unmatched);
    }

    fn jump_if_rescues(&mut self, class: &Node<'a>, exception: Reg, matched: Label) {
        let dst = self.temp();
        let (class, splat) = match class.as_splat_node() {
            Some(splat) => {
                let src = self.splat_operand(&splat, Some(dst));
                self.emit(Insn::Splat { dst, src });
                (dst, true)
            }
            None => (self.operand_in(class, Some(dst)), false),
        };
        self.emit(Insn::Rescues { dst, class, exception, splat });
        self.jump_if(dst, true, matched);
    }

    fn jump_unless_standard(&mut self, exception: Reg, unmatched: Label) {
        let dst = self.temp();
        self.emit(Insn::RescuesStandard { dst, exception });
        self.jump_if(dst, false, unmatched);
        self.body.top = dst.0;
    }
}

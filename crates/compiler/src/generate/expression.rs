//! Sends each kind of node to its topic.

use ruby_prism::{Node, StatementsNode};

use super::place::Place;
use super::variable::{Local, is_inert};
use super::{Dest, Generator};
use crate::{Insn, Reg};

impl<'a> Generator<'a> {
    pub(super) fn compile(&mut self, node: &Node<'a>, dest: Dest) {
        if dest == Dest::Unused && (is_inert(node) || node.as_defined_node().is_some()) {
            return;
        }
        self.at(node, |this| {
            if let Some(reg) = this.local_read_by(node).and_then(Local::in_place) {
                this.deliver(reg, dest);
            } else if !this.flow(node, dest) && !this.assignment(node, dest) {
                let dst = this.target(dest);
                this.value(node, dst);
                this.deliver(dst, dest);
            }
        });
    }

    pub(super) fn compile_into(&mut self, node: &Node<'a>, dst: Reg) {
        self.compile(node, Dest::Reg(dst));
    }

    /// Compiles `node` into a new temporary.
    pub(super) fn push(&mut self, node: &Node<'a>) -> Reg {
        let dst = self.temp();
        self.compile_into(node, dst);
        dst
    }

    pub(super) fn compile_or_nil(&mut self, node: Option<Node<'a>>, dest: Dest) {
        match node {
            Some(node) => self.compile(&node, dest),
            None => self.deliver_nil(dest),
        }
    }

    pub(super) fn statements(&mut self, statements: Option<StatementsNode<'a>>, dest: Dest) {
        self.sequence(statements.iter().flat_map(|statements| statements.body().iter()), dest);
    }

    pub(super) fn sequence(&mut self, nodes: impl Iterator<Item = Node<'a>>, dest: Dest) {
        let mut last = None;
        for node in nodes {
            if let Some(previous) = last.replace(node) {
                self.count_line(&previous, true);
                self.compile(&previous, Dest::Unused);
            }
        }
        let top = self.body.top;
        last.iter().for_each(|last| self.count_line(last, dest == Dest::Unused));
        self.compile_or_nil(last, dest);
        self.body.top = top;
    }

    /// Compiles `node` if it is one that hands its destination on to its parts.
    fn flow(&mut self, node: &Node<'a>, dest: Dest) -> bool {
        dispatch!(node, {
            as_statements_node(statements) => self.statements(Some(statements), dest),
            as_parentheses_node(group) => self.compile_or_nil(group.body(), dest),
            as_if_node(node) => self.if_chain(node, dest),
            as_unless_node(node) => self.unless(&node, dest),
            as_else_node(node) => self.statements(node.statements(), dest),
            as_and_node(node) => self.logical(&node.left(), &node.right(), false, dest),
            as_or_node(node) => self.logical(&node.left(), &node.right(), true, dest),
            as_while_node(repeated) => {
                let arms = self.arms_of_loop("while", node, repeated.statements());
                self.repeat(&repeated.predicate(), true, repeated.statements(), repeated.is_begin_modifier(), arms, dest)
            },
            as_until_node(repeated) => {
                let arms = self.arms_of_loop("until", node, repeated.statements());
                self.repeat(&repeated.predicate(), false, repeated.statements(), repeated.is_begin_modifier(), arms, dest)
            },
            as_case_node(node) => self.case(&node, dest),
            as_case_match_node(node) => self.case_in(&node, dest),
            as_match_required_node(node) => self.match_required(&node, dest),
            as_begin_node(node) => self.begin(&node, dest),
            as_rescue_modifier_node(node) => self.rescue_modifier(&node, dest),
            as_return_node(node) => self.leave_method(node.arguments()),
            as_break_node(node) => self.leave_loop(node.arguments()),
            as_next_node(node) => self.next_round(node.arguments()),
            as_redo_node(_) => self.redo(),
            as_retry_node(_) => self.retry(),
            as_embedded_statements_node(node) => match node.statements().map(|statements| statements.body()) {
                Some(only) if only.len() == 1 => self.compile_or_nil(only.first(), dest),
                _ => self.statements(node.statements(), dest),
            },
            as_embedded_variable_node(node) => self.compile(&node.variable(), dest),
            as_implicit_node(node) => self.compile(&node.value(), dest),
            as_shareable_constant_node(node) => self.shareable_write(&node, dest),
            // Its body has been moved to the start of the program.
            as_pre_execution_node(_) => self.statements(None, dest),
            _ => return false,
        });
        true
    }

    /// Compiles a node that computes a value of its own.
    fn value(&mut self, node: &Node<'a>, dst: Reg) {
        if let Some(local) = self.local_read_by(node) {
            return self.read_local(local, dst);
        }
        dispatch!(node, {
            as_call_node(call) => self.call(&call, dst),
            as_instance_variable_read_node(read) => self.load(&Place::Ivar(read.name().as_slice()), dst),
            as_constant_read_node(read) => self.load(&Place::Constant(read.name().as_slice()), dst),
            as_constant_path_node(path) => {
                let scope = self.constant_scope(path.parent(), Some(dst), false);
                self.load(&Place::ScopedConstant(scope, path.name().map_or(b"", |name| name.as_slice())), dst);
            },
            as_global_variable_read_node(read) => self.read_global(read.name().as_slice(), dst),
            as_class_variable_read_node(read) => self.load(&Place::ClassVar(read.name().as_slice()), dst),
            as_array_node(array) => self.array(&array.elements().iter().collect::<Vec<_>>(), dst),
            as_splat_node(_) => self.array(std::slice::from_ref(node), dst),
            as_hash_node(hash) => self.hash(&hash.elements(), dst),
            as_keyword_hash_node(hash) => self.hash(&hash.elements(), dst),
            as_range_node(range) => self.range(&range, dst),
            as_yield_node(node) => self.yield_to_block(&node, dst),
            as_super_node(node) => self.explicit_super(&node, dst),
            as_forwarding_super_node(node) => self.implicit_super(&node, dst),
            as_lambda_node(lambda) => {
                let child = self.block(b"", &lambda.location(), &lambda.locals(), lambda.parameters(), lambda.body());
                self.emit(Insn::MakeLambda { dst, child });
            },
            as_for_node(node) => self.for_loop(&node, dst),
            as_defined_node(node) => self.defined(&node.value(), dst),
            as_match_predicate_node(_) => self.truth_of(node, dst),
            as_flip_flop_node(_) => self.truth_of(node, dst),
            as_match_write_node(node) => self.named_captures(&node, dst),
            _ => if !(self.literal(node, dst) || self.regexp_literal(node, dst) || self.definition(node, dst)) {
                self.fail("unexpected expression");
            },
        })
    }

    pub(super) fn read_global(&mut self, name: &[u8], dst: Reg) {
        self.emit_named(name, |site| Insn::GetGlobal { dst, site });
    }

    /// The module before `::`, which is `Object` if none is written.
    pub(super) fn constant_scope(&mut self, parent: Option<Node<'a>>, spare: Option<Reg>, is_at_risk: bool) -> Reg {
        if let Some(parent) = parent {
            return self.held_operand(&parent, spare, is_at_risk);
        }
        let dst = self.temp();
        self.emit(Insn::LoadObjectClass { dst });
        dst
    }
}

//! Assignments: plain, with an operator, and multiple.

use ruby_prism::{CallNode, MultiWriteNode, Node, ShareableConstantNode};

use super::arguments::{argument_list, is_plain};
use super::collection::CHUNK;
use super::emit::Label;
use super::place::{Place, Receiver};
use super::{Dest, Generator, SELF};
use crate::{Insn, Question, Reg};

/// How an assignment combines the old value with the new.
#[derive(Clone, Copy)]
enum Update<'a> {
    Replace,
    /// `||=` if true, `&&=` if false: the truthiness that keeps the old value.
    Unless(bool),
    Operator(&'a [u8]),
}

/// Returns from the enclosing function with the parts of `$node`, if it is one of a family of assignments.
macro_rules! family {
    ($node:ident, [$($plain:ident)?, $and:ident, $or:ident, $operator:ident], |$write:ident| $place:expr) => {
        $(if let Some($write) = $node.$plain() {
            return Some(($place, Update::Replace, $write.value()));
        })?
        if let Some($write) = $node.$and() {
            return Some(($place, Update::Unless(false), $write.value()));
        }
        if let Some($write) = $node.$or() {
            return Some(($place, Update::Unless(true), $write.value()));
        }
        if let Some($write) = $node.$operator() {
            return Some(($place, Update::Operator($write.binary_operator().as_slice()), $write.value()));
        }
    };
}

impl<'a> Generator<'a> {
    /// Compiles `node` if it is an assignment.
    pub(super) fn assignment(&mut self, node: &Node<'a>, dest: Dest) -> bool {
        if let Some(call) = node.as_call_node() {
            return self.assigning_call(&call, dest);
        }
        if let Some(write) = node.as_multi_write_node() {
            self.multiple_assignment(&write, dest);
            return true;
        }
        let Some((place, update, value)) = self.variable_write(node).or_else(|| self.member_write(node)) else {
            return false;
        };
        self.update(&place, update, &value, dest);
        true
    }

    /// An assignment to a constant under a `shareable_constant_value` comment, which freezes all that the value holds.
    pub(super) fn shareable_write(&mut self, node: &ShareableConstantNode<'a>, dest: Dest) {
        let write = node.write();
        let Some((place, update, value)) = self.variable_write(&write).or_else(|| self.member_write(&write)) else {
            return self.compile(&write, dest);
        };
        let (result, done) = (self.temp(), self.label());
        self.updated_value(&place, update, &value, result, done);
        let helper = if node.is_experimental_copy() { "__shareable_copy" } else { "__shareable" };
        self.internal_call(helper, result, |this| this.push_copies(&[result]));
        self.store(&place, result);
        self.bind(done);
        self.deliver(result, dest);
    }

    fn variable_write(&mut self, node: &Node<'a>) -> Option<(Place<'a>, Update<'a>, Node<'a>)> {
        family! { node, [
            as_local_variable_write_node, as_local_variable_and_write_node,
            as_local_variable_or_write_node, as_local_variable_operator_write_node
        ], |write| self.local_place(&write.name(), write.depth()) }
        family! { node, [
            as_instance_variable_write_node, as_instance_variable_and_write_node,
            as_instance_variable_or_write_node, as_instance_variable_operator_write_node
        ], |write| Place::Ivar(write.name().as_slice()) }
        family! { node, [
            as_global_variable_write_node, as_global_variable_and_write_node,
            as_global_variable_or_write_node, as_global_variable_operator_write_node
        ], |write| Place::Global(write.name().as_slice()) }
        family! { node, [
            as_class_variable_write_node, as_class_variable_and_write_node,
            as_class_variable_or_write_node, as_class_variable_operator_write_node
        ], |write| Place::ClassVar(write.name().as_slice()) }
        family! { node, [
            as_constant_write_node, as_constant_and_write_node,
            as_constant_or_write_node, as_constant_operator_write_node
        ], |write| Place::Constant(write.name().as_slice()) }
        None
    }

    fn member_write(&mut self, node: &Node<'a>) -> Option<(Place<'a>, Update<'a>, Node<'a>)> {
        let is_risky = |this: &Self, value: Node<'a>| this.calls_may_assign() || this.may_assign(&value);
        family! { node, [
            as_constant_path_write_node, as_constant_path_and_write_node,
            as_constant_path_or_write_node, as_constant_path_operator_write_node
        ], |write| self.scoped_place(write.target().parent(), write.target().name(), true) }
        family! { node, [, as_index_and_write_node, as_index_or_write_node, as_index_operator_write_node], |write| {
            self.indexed_place(write.receiver(), write.arguments(), is_risky(self, write.value()))
        } }
        family! { node, [, as_call_and_write_node, as_call_or_write_node, as_call_operator_write_node], |write| {
            let (reader, writer) = (write.read_name().as_slice(), write.write_name().as_slice());
            let is_at_risk = is_risky(self, write.value());
            let receiver = self.receiver(write.receiver(), reader, write.is_safe_navigation(), is_at_risk);
            Place::Attribute { receiver, reader, writer }
        } }
        None
    }

    /// `receiver.name = value` and `receiver[index] = value`, whose result is `value` whatever the method returns.
    fn assigning_call(&mut self, call: &CallNode<'a>, dest: Dest) -> bool {
        let name = call.name().as_slice();
        if self.builtin
            && name == b"__push"
            && let [array, value] = &argument_list(call.arguments())[..]
        {
            let array = self.push_intrinsic(array, value);
            self.deliver(array, dest);
            return true;
        }
        // An ordinary call is best where the result does not matter, as it computes the value in its window.
        if !call.is_attribute_write() || dest == Dest::Unused && name != b"[]=" {
            return false;
        }
        let arguments = argument_list(call.arguments());
        let Some((value, index)) = arguments.split_last() else { return false };
        let is_at_risk = self.may_assign(value);
        let place = if name == b"[]=" {
            self.element_place(call.receiver(), index, is_at_risk)
        } else {
            let receiver = self.receiver(call.receiver(), name, call.is_safe_navigation(), is_at_risk);
            Place::Attribute { receiver, reader: b"", writer: name }
        };
        self.update(&place, Update::Replace, value, dest);
        true
    }

    fn update(&mut self, place: &Place<'a>, update: Update<'a>, value: &Node<'a>, dest: Dest) {
        if let Place::Local(local) = place
            && let Some(reg) = local.in_place()
        {
            self.update_in_place(reg, update, value);
            return self.deliver(reg, dest);
        }
        let safe_receiver = match place {
            Place::Attribute { receiver: Receiver { reg, is_safe: true, .. }, .. } => Some(*reg),
            _ => None,
        };
        if let (Update::Replace, None) = (update, safe_receiver) {
            let spare = if let Dest::Reg(dst) = dest { Some(dst) } else { None };
            let src = self.held_operand(value, spare, dest != Dest::Unused && self.calls_may_assign());
            self.store(place, src);
            return self.deliver(src, dest);
        }
        let (result, done) = (self.scratch_target(dest), self.label());
        if let Some(receiver) = safe_receiver {
            self.emit(Insn::LoadNil { dst: result });
            // Only a plain assignment is a branch for coverage.
            match update {
                Update::Replace => self.skip_if_nil(receiver, done),
                _ => self.jump_if_nil(receiver, true, done),
            }
        }
        self.updated_value(place, update, value, result, done);
        self.store(place, result);
        self.bind(done);
        self.deliver(result, dest);
    }

    /// Computes what to store in `result`, or jumps to `done` with the old value there.
    fn updated_value(&mut self, place: &Place<'a>, update: Update<'a>, value: &Node<'a>, result: Reg, done: Label) {
        match update {
            Update::Replace => self.compile_into(value, result),
            Update::Operator(name) => {
                self.load(place, result);
                self.binary(name, self.operator_style(), result, result, value);
            }
            Update::Unless(kept) => {
                let assign = self.label();
                if kept {
                    self.jump_if_undefined(place, result, assign);
                }
                self.load(place, result);
                self.jump_if(result, kept, done);
                self.bind(assign);
                self.compile_into(value, result);
            }
        }
    }

    /// `||=` does not read a variable or constant that reading would raise for.
    fn jump_if_undefined(&mut self, place: &Place<'a>, dst: Reg, target: Label) {
        let (question, subject, name) = match *place {
            Place::ClassVar(name) => (Question::ClassVar, SELF, name),
            Place::Constant(name) => (Question::Const, SELF, name),
            Place::ScopedConstant(scope, name) => (Question::ScopedConst, scope, name),
            _ => return,
        };
        let site = self.name_site(name);
        self.emit(Insn::Defined { dst, subject, question, site });
        self.jump_if(dst, false, target);
    }

    fn update_in_place(&mut self, local: Reg, update: Update<'a>, value: &Node<'a>) {
        match update {
            Update::Replace => self.compile_into(value, local),
            Update::Operator(name) => {
                let old = if self.may_assign(value) { self.temp() } else { local };
                self.copy(old, local);
                self.binary(name, self.operator_style(), local, old, value);
            }
            Update::Unless(kept) => {
                let done = self.label();
                self.jump_if(local, kept, done);
                self.compile_into(value, local);
                self.bind(done);
            }
        }
    }

    fn multiple_assignment(&mut self, node: &MultiWriteNode<'a>, dest: Dest) {
        let is_at_risk = self.may_assign(&node.as_node());
        let targets = self.targets(&node.lefts(), node.rest(), &node.rights(), is_at_risk);
        let value = node.value();
        let elements: Option<Vec<_>> = value.as_array_node().map(|array| array.elements().iter().collect());
        // `a, b = b, a` needs no array.
        if let Some(elements) = elements
            && dest == Dest::Unused
            && targets.splat.is_none()
            && (targets.places.len()..CHUNK).contains(&elements.len())
            && elements.iter().all(is_plain)
        {
            let values: Vec<_> = elements.iter().map(|element| self.push(element)).collect();
            return targets.places.iter().zip(values).for_each(|(place, src)| self.store_unless_skipped(place, src));
        }
        let src = self.held_operand(&value, None, dest != Dest::Unused);
        self.destructure(&targets, src);
        self.deliver(src, dest);
    }
}

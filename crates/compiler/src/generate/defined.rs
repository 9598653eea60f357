//! `defined?`

use ruby_prism::{CallNode, ConstantPathNode, Node, NodeList};

use super::arguments::argument_list;
use super::emit::Label;
use super::{Generator, SELF, parenthesized};
use crate::{CallStyle, Handler, HandlerKind, Insn, Question, Reg, SiteId, SourceEncoding};

/// The expression that parentheses or `begin` hold, if they do nothing else.
fn wrapped<'a>(node: &Node<'a>) -> Option<Node<'a>> {
    if let Some(implicit) = node.as_implicit_node() {
        return Some(implicit.value());
    }
    let Some(begin) = node.as_begin_node() else { return parenthesized(node) };
    let is_plain = begin.rescue_clause().is_none() && begin.ensure_clause().is_none();
    begin.statements().map(|all| all.body()).filter(|all| is_plain && all.len() == 1)?.first()
}

/// The answer for a node that is defined whatever happens.
fn description(node: &Node<'_>) -> &'static str {
    use Node::*;
    match node {
        NilNode { .. } => "nil",
        ParenthesesNode { .. } if node.as_parentheses_node().is_some_and(|group| group.body().is_none()) => "nil",
        BeginNode { .. }
            if node.as_begin_node().is_some_and(|begin| {
                begin.statements().is_none() && begin.rescue_clause().is_none() && begin.ensure_clause().is_none()
            }) =>
        {
            "nil"
        }
        SelfNode { .. } => "self",
        TrueNode { .. } => "true",
        FalseNode { .. } => "false",
        LocalVariableReadNode { .. } | ItLocalVariableReadNode { .. } => "local-variable",
        _ if is_assignment(node) => "assignment",
        _ => "expression",
    }
}

#[rustfmt::skip]
fn is_assignment(node: &Node<'_>) -> bool {
    use Node::*;
    matches!(
        node,
        LocalVariableWriteNode { .. } | LocalVariableAndWriteNode { .. } | LocalVariableOrWriteNode { .. }
            | LocalVariableOperatorWriteNode { .. } | InstanceVariableWriteNode { .. }
            | InstanceVariableAndWriteNode { .. } | InstanceVariableOrWriteNode { .. }
            | InstanceVariableOperatorWriteNode { .. } | GlobalVariableWriteNode { .. }
            | GlobalVariableAndWriteNode { .. } | GlobalVariableOrWriteNode { .. }
            | GlobalVariableOperatorWriteNode { .. } | ClassVariableWriteNode { .. } | ClassVariableAndWriteNode { .. }
            | ClassVariableOrWriteNode { .. } | ClassVariableOperatorWriteNode { .. } | ConstantWriteNode { .. }
            | ConstantAndWriteNode { .. } | ConstantOrWriteNode { .. } | ConstantOperatorWriteNode { .. }
            | ConstantPathWriteNode { .. } | ConstantPathAndWriteNode { .. } | ConstantPathOrWriteNode { .. }
            | ConstantPathOperatorWriteNode { .. } | CallAndWriteNode { .. } | CallOrWriteNode { .. }
            | CallOperatorWriteNode { .. } | IndexAndWriteNode { .. } | IndexOrWriteNode { .. }
            | IndexOperatorWriteNode { .. } | MultiWriteNode { .. }
    )
}

fn has_literal_block(call: &CallNode<'_>) -> bool {
    call.block().is_some_and(|block| block.as_block_node().is_some())
}

impl<'a> Generator<'a> {
    pub(super) fn defined(&mut self, node: &Node<'a>, dst: Reg) {
        let (no, done) = (self.label(), self.label());
        let (link, start) = (self.temp(), self.position());
        let answer = self.check_defined(node, no);
        let end = self.position();
        self.load_frozen_string(dst, answer.as_bytes(), SourceEncoding::UsAscii);
        if start == end {
            return;
        }
        self.jump(done);
        self.bind(no);
        // A receiver that raises is not defined.
        let target = self.position();
        self.body.handlers.push(Handler { kind: HandlerKind::Rescue, start, end, target, target_end: target, link });
        self.emit(Insn::LoadNil { dst });
        self.bind(done);
    }

    /// Jumps to `no` unless `node` is defined, and says what it is.
    fn check_defined(&mut self, node: &Node<'a>, no: Label) -> &'static str {
        let mut answer = "expression";
        self.at(node, |this| {
            answer = match wrapped(node) {
                Some(inner) => this.check_defined(&inner, no),
                None => this.check_variable(node, no).unwrap_or_else(|| this.check_other(node, no)),
            };
        });
        answer
    }

    fn check_variable(&mut self, node: &Node<'a>, no: Label) -> Option<&'static str> {
        let (question, site, answer) = dispatch!(node, {
            as_instance_variable_read_node(read) => {
                (Question::Ivar, self.ivar_site(read.name().as_slice()), "instance-variable")
            },
            as_global_variable_read_node(read) => {
                (Question::Global, self.name_site(read.name().as_slice()), "global-variable")
            },
            as_class_variable_read_node(read) => {
                (Question::ClassVar, self.name_site(read.name().as_slice()), "class variable")
            },
            as_constant_read_node(read) => (Question::Const, self.name_site(read.name().as_slice()), "constant"),
            _ => return None,
        });
        self.ask(question, SELF, site, no);
        Some(answer)
    }

    fn check_other(&mut self, node: &Node<'a>, no: Label) -> &'static str {
        match node {
            Node::YieldNode { .. } => {
                self.emit_jump(no, |offset| Insn::BranchBlock { when: false, offset });
                return "yield";
            }
            Node::SuperNode { .. } | Node::ForwardingSuperNode { .. } => {
                let site = self.name_site(b"");
                self.ask(Question::Super, SELF, site, no);
                return "super";
            }
            Node::NumberedReferenceReadNode { .. } | Node::BackReferenceReadNode { .. } => {
                let capture = self.push(node);
                self.jump_if_nil(capture, true, no);
                return "global-variable";
            }
            _ => {}
        }
        dispatch!(node, {
            as_call_node(call) => if !has_literal_block(&call) {
                self.check_call(&call, no);
                return "method";
            },
            as_match_write_node(write) => return self.check_defined(&write.call().as_node(), no),
            as_constant_path_node(path) => {
                self.check_path(&path, no);
                return "constant";
            },
            as_array_node(array) => self.check_each(&array.elements(), no),
            as_hash_node(hash) => self.check_each(&hash.elements(), no),
            as_keyword_hash_node(hash) => self.check_each(&hash.elements(), no),
            as_assoc_node(pair) => [pair.key(), pair.value()].iter().for_each(|part| _ = self.check_defined(part, no)),
            as_splat_node(splat) => splat.expression().iter().for_each(|inner| _ = self.check_defined(inner, no)),
            as_assoc_splat_node(splat) => splat.value().iter().for_each(|inner| _ = self.check_defined(inner, no)),
            _ => {},
        });
        description(node)
    }

    fn check_each(&mut self, nodes: &NodeList<'a>, no: Label) {
        nodes.iter().for_each(|node| _ = self.check_defined(&node, no));
    }

    fn ask(&mut self, question: Question, subject: Reg, site: SiteId, no: Label) {
        let dst = self.temp();
        self.emit(Insn::Defined { dst, subject, question, site });
        self.jump_if(dst, false, no);
        self.body.top = dst.0;
    }

    /// Returns the register of the receiver.
    fn check_call(&mut self, call: &CallNode<'a>, no: Label) -> Reg {
        argument_list(call.arguments()).iter().for_each(|argument| _ = self.check_defined(argument, no));
        let receiver = call.receiver().map_or(SELF, |receiver| self.checked_value(&receiver, no));
        // Even on `self`, a private method with a receiver does not count.
        let style = if call.receiver().is_some() { CallStyle::Public } else { self.call_style(call) };
        let site = self.call_site(call.name().as_slice(), style, 0);
        self.ask(Question::Method, receiver, site, no);
        receiver
    }

    fn check_path(&mut self, path: &ConstantPathNode<'a>, no: Label) {
        let scope = match path.parent() {
            Some(parent) => self.checked_value(&parent, no),
            None => self.constant_scope(None, None, false),
        };
        let site = self.name_site(path.name().map_or(b"", |name| name.as_slice()));
        self.ask(Question::ScopedConst, scope, site, no);
    }

    /// Checks `node` and evaluates it into a new temporary. Each call of a chain is made only once.
    fn checked_value(&mut self, node: &Node<'a>, no: Label) -> Reg {
        let dst = self.temp();
        self.at(node, |this| match node.as_call_node() {
            Some(call) if !has_literal_block(&call) && !call.is_safe_navigation() => {
                let (receiver, base) = (this.check_call(&call, no), this.temp());
                let message = this.message(&call);
                this.finish_call(&call, &message, dst, base, receiver);
            }
            _ => {
                this.check_defined(node, no);
                this.compile_into(node, dst);
            }
        });
        dst
    }
}

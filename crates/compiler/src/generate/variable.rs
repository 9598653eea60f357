//! Locals, and when one can be used in place as an operand.

use ruby_prism::Node;

use super::{Dest, Generator, SELF, parenthesized};
use crate::{CodeKind, Insn, Reg, SiteId};

/// A register of the scope `depth` levels out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Local {
    pub depth: u16,
    pub reg: Reg,
    /// A block parameter whose register is not filled.
    pub is_lazy_block: bool,
}

impl Local {
    pub fn new(depth: u16, reg: Reg) -> Self {
        Local { depth, reg, is_lazy_block: false }
    }

    /// Its register, if that is in the current frame and holds its value.
    pub fn in_place(self) -> Option<Reg> {
        (self.depth == 0 && !self.is_lazy_block).then_some(self.reg)
    }
}

impl<'a> Generator<'a> {
    /// Finds a local that Prism places at least `depth` of its scopes out.
    pub(super) fn local(&mut self, name: &[u8], depth: u32) -> Local {
        let mut scopes = self.scopes().filter(|(_, body)| !body.is_transparent).skip(depth as usize);
        let found = scopes.find_map(|(depth, body)| {
            body.by_name.get(name).map(|&reg| Local { depth, reg, is_lazy_block: body.lazy_block == Some(reg) })
        });
        drop(scopes);
        found.unwrap_or_else(|| {
            self.fail(format!("no local variable '{}' here", String::from_utf8_lossy(name)));
            Local::new(0, SELF)
        })
    }

    /// The local that `node` reads, if that is all it does.
    pub(super) fn local_read_by(&mut self, node: &Node<'a>) -> Option<Local> {
        dispatch!(node, {
            as_local_variable_read_node(read) => Some(self.local(read.name().as_slice(), read.depth())),
            as_self_node(_) => Some(Local::new(0, SELF)),
            as_it_local_variable_read_node(_) => {
                self.scopes().find(|(_, body)| !body.is_transparent).map(|(depth, _)| Local::new(depth, Reg(1)))
            },
            _ => None,
        })
    }

    pub(super) fn read_local(&mut self, local: Local, dst: Reg) {
        match local {
            Local { is_lazy_block: true, .. } => self.emit(Insn::BlockToProc { dst }),
            Local { depth: 0, reg, .. } => self.copy(dst, reg),
            Local { depth, reg, .. } => self.emit(Insn::GetOuter { dst, depth, local: reg }),
        }
        let scope = self.scopes().find(|&(depth, _)| depth == local.depth);
        if scope.is_some_and(|(_, body)| body.awaiting_defaults.contains(&local.reg.0)) {
            // This turns the marker for an argument that was not given into `nil`.
            let given = self.label();
            self.emit_jump(given, |offset| Insn::BranchGiven { param: dst, offset });
            self.bind(given);
        }
    }

    pub(super) fn write_local(&mut self, local: Local, src: Reg) {
        match local.depth {
            0 => self.copy(local.reg, src),
            depth => self.emit(Insn::SetOuter { src, depth, local: local.reg }),
        }
    }

    /// A register with the value of `local`: its own, or a new temporary.
    pub(super) fn local_operand(&mut self, local: Local) -> Reg {
        local.in_place().unwrap_or_else(|| {
            let dst = self.temp();
            self.read_local(local, dst);
            dst
        })
    }

    /// A register with the value of `node`: a local's own, or a new temporary.
    pub(super) fn operand(&mut self, node: &Node<'a>) -> Reg {
        self.operand_in(node, None)
    }

    /// Like [`operand`](Self::operand), but uses `spare` in place of a new temporary if it is one.
    pub(super) fn operand_in(&mut self, node: &Node<'a>, spare: Option<Reg>) -> Reg {
        let inner = parenthesized(node);
        let node = inner.as_ref().unwrap_or(node);
        if let Some(reg) = self.local_read_by(node).and_then(Local::in_place) {
            return reg;
        }
        let assigned = dispatch!(node, {
            as_local_variable_write_node(write) => Some(self.local(write.name().as_slice(), write.depth())),
            as_local_variable_operator_write_node(write) => Some(self.local(write.name().as_slice(), write.depth())),
            _ => None,
        });
        if let Some(reg) = assigned.and_then(Local::in_place) {
            self.compile(node, Dest::Unused);
            return reg;
        }
        let dst = spare.filter(|&spare| self.is_temp(spare)).unwrap_or_else(|| self.temp());
        self.compile_into(node, dst);
        dst
    }

    /// An operand that keeps its value even if locals are assigned before it is used, when `is_at_risk`.
    pub(super) fn held_operand(&mut self, node: &Node<'a>, spare: Option<Reg>, is_at_risk: bool) -> Reg {
        let reg = self.operand_in(node, spare);
        if !is_at_risk || reg == SELF || self.is_temp(reg) {
            return reg;
        }
        let dst = spare.filter(|&spare| self.is_temp(spare)).unwrap_or_else(|| self.temp());
        self.copy(dst, reg);
        dst
    }

    /// Whether evaluating `node` could assign a local of this frame: itself, or through a block or binding.
    pub(super) fn may_assign(&self, node: &Node<'a>) -> bool {
        let (facts, location) = (&self.body.facts, node.location());
        // Any block gives its receiver a binding, and the main program always has one.
        let is_exposed = !self.builtin && (facts.has_blocks || self.body.kind != CodeKind::Method && !self.is_block());
        // A binding assigns nothing until it is passed on or called.
        let is_bare_call = node.as_call_node().is_some_and(|call| call.is_variable_call());
        facts.assigns_within(location.start()..location.end())
            || !self.builtin && !is_bare_call && facts.has_bare_call_within(location.start()..location.end())
            || (is_exposed || self.calls_may_assign()) && !is_inert(node)
    }

    fn is_block(&self) -> bool {
        self.body.kind == CodeKind::Block
    }

    /// Whether this body has made a block or binding that is there to assign its locals.
    pub(super) fn calls_may_assign(&self) -> bool {
        self.body.facts.blocks_assign || self.body.facts.evaluates
    }

    pub(super) fn ivar_site(&mut self, name: &[u8]) -> SiteId {
        if self.has_secrets { self.name_site(&[b"%", &name[1..]].concat()) } else { self.name_site(name) }
    }
}

/// Whether evaluating `node` runs no code and changes nothing.
pub(super) fn is_inert(node: &Node<'_>) -> bool {
    matches!(
        node,
        Node::LocalVariableReadNode { .. }
            | Node::ItLocalVariableReadNode { .. }
            | Node::InstanceVariableReadNode { .. }
            | Node::SelfNode { .. }
            | Node::NilNode { .. }
            | Node::TrueNode { .. }
            | Node::FalseNode { .. }
            | Node::IntegerNode { .. }
            | Node::FloatNode { .. }
            | Node::SymbolNode { .. }
            | Node::StringNode { .. }
            | Node::RegularExpressionNode { .. }
            | Node::BlockNode { .. }
            | Node::LambdaNode { .. }
    )
}

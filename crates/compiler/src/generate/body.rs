//! A body under construction, and how it is opened and turned into a [`Code`].

use std::mem;
use std::sync::Arc;

use foldhash::HashMap;
use ruby_prism::Location;

use super::Generator;
use super::control::Context;
use super::emit::{Label, LiteralKey};
use super::scan::Facts;
use crate::packed::Packed;
use crate::verify::verify;
use crate::{
    ChildId, Code, CodeKind, Contents, Handler, Insn, Literal, LiteralId, Offset, Params, Reg, Site, Stop, StopKind,
    Stops, Text,
};

const MAX_LOCALS: usize = 60_000;
/// Nested bodies are dropped and linked recursively, on an ordinary stack.
const MAX_NESTED_BODIES: usize = 1_000;
/// Unpacking is recursive too, and may happen when little of the stack is left.
const MAX_PACKED_DEPTH: usize = 8;

pub(super) struct Body<'a> {
    pub kind: CodeKind,
    pub name: Text,
    pub line: i32,
    /// A `for` or `END` body, which Prism does not count as a scope.
    pub is_transparent: bool,
    /// Whether this surrounds an `eval`, and so is already running.
    pub is_running: bool,
    pub facts: Facts<'a>,
    pub params: Params,
    pub locals: Vec<&'a [u8]>,
    pub by_name: HashMap<&'a [u8], Reg>,
    pub lazy_block: Option<Reg>,
    /// The registers of parameters whose defaults may not have run yet. Only `super` and `eval` can read those.
    pub awaiting_defaults: std::ops::Range<u16>,
    pub last_match: Option<Reg>,
    /// The hidden locals that flip-flops have yet to claim.
    pub flip_flops: Vec<Reg>,
    /// The first free register.
    pub top: u16,
    pub registers: u16,
    pub insns: Vec<Insn>,
    pub lines: Vec<i32>,
    pub marks: Vec<u8>,
    pub stops: Vec<Stop>,
    /// The line of the `return` that is being compiled.
    pub returning_at: Option<i32>,
    pub sites: Vec<Site>,
    pub literals: Vec<Literal>,
    pub literal_ids: HashMap<LiteralKey, LiteralId>,
    pub once_slots: u16,
    pub handlers: Vec<Handler>,
    pub children: Vec<Arc<Code>>,
    /// The position of each label.
    pub labels: Vec<u32>,
    /// The instructions whose offset is yet to be set.
    pub jumps: Vec<(usize, Label)>,
    /// Whether each label has been jumped to.
    pub is_target: Vec<bool>,
    /// The latest position that something other than the instruction before it leads to.
    pub boundary: usize,
    /// The loops and clauses that the current instruction is inside, outermost first.
    pub contexts: Vec<Context>,
    /// Where `redo` goes in a block.
    pub restart: Option<Label>,
    /// The line of the last statement that a tracer stops at, or that coverage counts.
    pub counted_line: Option<i32>,
}

impl<'a> Body<'a> {
    pub fn new(kind: CodeKind, name: Text, line: i32) -> Self {
        Body {
            kind,
            name,
            line,
            is_transparent: false,
            is_running: false,
            facts: Facts::default(),
            params: Params::default(),
            locals: Vec::new(),
            by_name: HashMap::default(),
            lazy_block: None,
            awaiting_defaults: 0..0,
            last_match: None,
            flip_flops: Vec::new(),
            top: 1,
            registers: 1,
            insns: Vec::new(),
            lines: Vec::new(),
            marks: Vec::new(),
            stops: Vec::new(),
            returning_at: None,
            sites: Vec::new(),
            literals: Vec::new(),
            literal_ids: HashMap::default(),
            once_slots: 0,
            handlers: Vec::new(),
            children: Vec::new(),
            labels: Vec::new(),
            jumps: Vec::new(),
            is_target: Vec::new(),
            boundary: 0,
            contexts: Vec::new(),
            restart: None,
            counted_line: None,
        }
    }

    pub fn around_eval(code: &'a Code) -> Self {
        let mut body = Body::new(code.kind, Text::default(), code.line);
        for name in code.locals.iter() {
            body.add_local(name);
        }
        if code.params.optional > 0 || code.params.keywords.contains(&false) {
            body.awaiting_defaults = 1 + code.params.required..body.top;
        }
        Body { is_running: true, params: code.params.clone(), last_match: code.last_match, ..body }
    }

    /// Whether it sees the locals of the body around it.
    fn is_closure(&self) -> bool {
        matches!(self.kind, CodeKind::Block | CodeKind::Eval)
    }

    fn add_local(&mut self, name: &'a [u8]) -> Reg {
        self.locals.push(name);
        let reg = Reg(self.locals.len() as u16);
        self.by_name.entry(name).or_insert(reg);
        self.top = reg.0.saturating_add(1);
        self.registers = self.top;
        reg
    }

    fn resolve_jumps(&mut self) {
        for &(at, label) in &self.jumps {
            if let Insn::Jump { offset }
            | Insn::Branch { offset, .. }
            | Insn::BranchNil { offset, .. }
            | Insn::BranchGiven { offset, .. }
            | Insn::BranchBlock { offset, .. }
            | Insn::LoadOnce { offset, .. }
            | Insn::CallEnsure { offset, .. } = &mut self.insns[at]
            {
                *offset = Offset((self.labels[label.0] as i32).wrapping_sub(at as i32 + 1));
            }
        }
    }

    /// Puts the `Once` literals first, so that their indices fit the narrow `slot` operand.
    fn place_once_slots(&mut self) {
        self.literals.splice(0..0, (0..self.once_slots).map(|_| Literal::Once));
        for insn in &mut self.insns {
            if let Insn::LoadLiteral { literal, .. }
            | Insn::LoadString { literal, .. }
            | Insn::NewEmpty { literal, .. }
            | Insn::LoadFrozen { literal, .. } = insn
            {
                literal.0 += u32::from(self.once_slots);
            }
        }
    }
}

impl<'a> Generator<'a> {
    /// Starts a body inside the current one.
    pub(super) fn open(&mut self, kind: CodeKind, name: &[u8], mut facts: Facts<'a>) {
        if facts.is_too_deep || self.outer.iter().filter(|body| !body.is_running).count() > MAX_NESTED_BODIES {
            self.fail("nesting too deep");
        }
        // From here on, any call may be one of those methods.
        self.has_aliased_reflection |= facts.aliases_reflection;
        facts.evaluates |= self.has_aliased_reflection;
        facts.reads_last_match |= self.has_aliased_reflection;
        let body = Body { facts, ..Body::new(kind, self.text(name), self.line) };
        self.outer.push(mem::replace(&mut self.body, body));
    }

    /// Adds a local, or with an empty name a hidden one. All locals come before the first temporary.
    pub(super) fn declare(&mut self, name: &'a [u8]) -> Reg {
        if self.body.locals.len() >= MAX_LOCALS {
            self.fail("too many local variables");
            return Reg(1);
        }
        self.body.add_local(name)
    }

    /// Adds the locals that are not parameters, and clears them.
    pub(super) fn declare_locals(&mut self, names: impl IntoIterator<Item = &'a [u8]>) {
        let first = self.body.lazy_block.unwrap_or(Reg(self.body.top));
        for name in names {
            if !self.body.by_name.contains_key(name) {
                self.declare(name);
            }
        }
        if self.body.kind != CodeKind::Block {
            self.declare_hidden_locals();
        }
        if self.body.top > first.0 {
            self.emit(Insn::ClearLocals { first, count: self.body.top - first.0 });
        }
    }

    /// Adds what a body keeps on behalf of its blocks too: `$~`, `$_` and the state of flip-flops.
    fn declare_hidden_locals(&mut self) {
        let is_inherited = self.scopes().any(|(_, body)| body.last_match.is_some());
        if self.body.facts.reads_last_match && !is_inherited && !self.builtin {
            self.body.last_match = Some(self.declare(b""));
            self.declare(b"");
        }
        self.body.flip_flops = (0..self.body.facts.flip_flops).map(|_| self.declare(b"")).collect();
    }

    /// The bodies whose locals are visible, each with its depth, from the current one outward.
    pub(super) fn scopes(&self) -> impl Iterator<Item = (u16, &Body<'a>)> {
        let mut is_visible = true;
        let bodies = [&self.body].into_iter().chain(self.outer.iter().rev());
        (0..=u16::MAX).zip(bodies.take_while(move |body| mem::replace(&mut is_visible, body.is_closure())))
    }

    /// The method that the current body is, or is a block of.
    pub(super) fn method(&self) -> Option<(u16, &Body<'a>)> {
        self.scopes().find(|(_, body)| body.kind == CodeKind::Method)
    }

    /// Ends the current body.
    pub(super) fn close(&mut self) -> Code {
        if self.is_reachable() || !matches!(self.body.insns.last(), Some(Insn::Return { .. })) {
            self.emit(Insn::Return { src: super::SELF });
        }
        let around = self.outer.pop().expect("a body is open");
        let mut body = mem::replace(&mut self.body, around);
        body.resolve_jumps();
        body.place_once_slots();
        let contents = Contents {
            locals: body.locals.iter().map(|&name| name.into()).collect(),
            insns: body.insns.into(),
            lines: body.lines.into(),
            marks: body.marks.into(),
            stops: Stops::pack(&body.stops, body.line),
            sites: body.sites.into(),
            literals: body.literals.into(),
            handlers: body.handlers.into(),
            children: body.children.into(),
        };
        let code = Code {
            kind: body.kind,
            name: body.name,
            file: self.file.clone(),
            line: body.line,
            encoding: self.encoding,
            builtin: self.builtin,
            params: body.params,
            registers: body.registers,
            last_match: body.last_match,
            contents: Packed::ready(contents),
        };
        let locals_at = |depth: u16| self.scopes().nth(usize::from(depth) - 1).map(|(_, body)| body.locals.len());
        if let Err(fault) = verify(&code, locals_at) {
            self.fail(format!("the compiler made invalid code: {fault}"));
        }
        code
    }

    /// Has a tracer stop before the next instruction.
    pub(super) fn stop(&mut self, kind: StopKind, line: i32) {
        if self.is_traceable {
            let position = self.body.insns.len() as u32;
            self.body.stops.push(Stop { kind, position, line });
        }
    }

    /// Ends the current body, whose source is at `place`, as a child of the one around it.
    pub(super) fn close_child(&mut self, place: &Location<'_>) -> ChildId {
        self.stop(StopKind::End, place.end_line());
        let mut code = self.close();
        if code.kind == CodeKind::Method && code.is_shallower_than(MAX_PACKED_DEPTH) {
            code.pack_contents(&mut self.packing);
        }
        self.body.children.push(code.into());
        ChildId(self.body.children.len() as u32 - 1)
    }
}

//! Appends to the current body: instructions, labels, temporaries, sites and literals.

use super::{Dest, Generator};
use crate::{
    CallStyle, Growable, Insn, Keywords, Literal, LiteralId, Offset, Reg, Site, SiteId, SourceEncoding, Spread,
    StopKind,
};

/// A position in the current body, which may be used before it is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Label(pub usize);

/// What makes two literals the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum LiteralKey {
    Integer(i64),
    Float(u64),
    Symbol(Vec<u8>),
    String(Vec<u8>, u8),
    SharedString(Vec<u8>, u8),
}

/// One instruction that does `load` and then `next = value`, if there is one.
fn with_next_int(load: Insn, next: Reg, value: i32) -> Option<Insn> {
    let Insn::LoadInt { dst, value: first } = load else { return None };
    if dst.0.checked_add(1) != Some(next.0) {
        return None;
    }
    Some(Insn::LoadTwoInts { dst, first: first.try_into().ok()?, second: value.try_into().ok()? })
}

impl Generator<'_> {
    pub(super) fn emit(&mut self, insn: Insn) {
        if let (Insn::Return { .. }, Some(line)) = (insn, self.body.returning_at) {
            self.stop(StopKind::Return, line);
        }
        self.body.insns.push(insn);
        self.body.lines.push(self.line);
        if !self.builtin {
            self.body.marks.push(self.mark);
        }
    }

    /// Whether the next instruction may become part of the last, since nothing leads or stops between them.
    fn may_join(&self) -> bool {
        let next = self.body.insns.len();
        self.body.boundary < next && self.body.stops.last().is_none_or(|stop| (stop.position as usize) < next)
    }

    /// `dst = src`, joined to the move before it where they make a pair.
    pub(super) fn copy(&mut self, dst: Reg, src: Reg) {
        let follows = self.may_join();
        match self.body.insns.last_mut() {
            _ if dst == src => {}
            Some(last)
                if follows
                    && let Insn::Move { dst: before, src: first } = *last
                    && before.0 + 1 == dst.0 =>
            {
                *last = Insn::MovePair { dst: before, first, second: src };
            }
            _ => self.emit(Insn::Move { dst, src }),
        }
    }

    /// `dst = value`, joined to the load of the register before it where both are small.
    pub(super) fn load_int(&mut self, dst: Reg, value: i32) {
        let follows = self.may_join();
        match self.body.insns.last_mut().filter(|_| follows) {
            Some(last) if let Some(joined) = with_next_int(*last, dst, value) => *last = joined,
            _ => self.emit(Insn::LoadInt { dst, value }),
        }
    }

    pub(super) fn label(&mut self) -> Label {
        self.body.labels.push(u32::MAX);
        self.body.is_target.push(false);
        Label(self.body.labels.len() - 1)
    }

    pub(super) fn bind(&mut self, label: Label) {
        self.body.labels[label.0] = self.position();
    }

    /// A label for the next instruction.
    pub(super) fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    /// The index of the next instruction, which is then never joined to the one before.
    pub(super) fn position(&mut self) -> u32 {
        self.body.boundary = self.body.insns.len();
        self.body.boundary as u32
    }

    pub(super) fn is_reachable(&self) -> bool {
        self.body.boundary == self.body.insns.len()
            || !matches!(self.body.insns.last(), Some(Insn::Jump { .. } | Insn::Return { .. }))
    }

    /// Emits an instruction whose offset leads to `target`.
    pub(super) fn emit_jump(&mut self, target: Label, insn: impl FnOnce(Offset) -> Insn) {
        self.body.jumps.push((self.body.insns.len(), target));
        self.body.is_target[target.0] = true;
        self.emit(insn(Offset(0)));
    }

    pub(super) fn jump(&mut self, target: Label) {
        if self.is_reachable() {
            self.emit_jump(target, |offset| Insn::Jump { offset });
        }
    }

    pub(super) fn jump_if(&mut self, test: Reg, when: bool, target: Label) {
        self.emit_jump(target, |offset| Insn::Branch { test, when, offset });
    }

    pub(super) fn jump_if_nil(&mut self, test: Reg, when: bool, target: Label) {
        self.emit_jump(target, |offset| Insn::BranchNil { test, when, offset });
    }

    /// Binds the label where the arms of a construct meet. Arms that return never get there.
    pub(super) fn join(&mut self, label: Label, dest: Dest) {
        if dest != Dest::Return || self.body.is_target[label.0] {
            self.bind(label);
        }
    }

    pub(super) fn temp(&mut self) -> Reg {
        self.temps(1)
    }

    /// The first of `count` new consecutive temporaries.
    pub(super) fn temps(&mut self, count: usize) -> Reg {
        let first = self.body.top;
        match u16::try_from(usize::from(first) + count) {
            Ok(top) if top < u16::MAX => self.body.top = top,
            _ => self.fail("expression needs too many registers"),
        }
        self.body.registers = self.body.registers.max(self.body.top);
        Reg(first)
    }

    /// Frees every temporary above `last`.
    pub(super) fn free_above(&mut self, last: Reg) {
        self.body.top = last.0.saturating_add(1).min(u16::MAX - 1);
    }

    pub(super) fn is_temp(&self, reg: Reg) -> bool {
        usize::from(reg.0) > self.body.locals.len()
    }

    /// A register for partial results on the way to `dst`.
    pub(super) fn scratch(&mut self, dst: Reg) -> Reg {
        if self.is_temp(dst) { dst } else { self.temp() }
    }

    /// The topmost temporary, to start a window or a run whose result goes to `dst`.
    pub(super) fn window(&mut self, dst: Reg) -> Reg {
        if self.is_temp(dst) && dst.0 + 1 == self.body.top { dst } else { self.temp() }
    }

    /// The register to compute a value in, ahead of [`deliver`](Self::deliver).
    pub(super) fn target(&mut self, dest: Dest) -> Reg {
        if let Dest::Reg(dst) = dest { dst } else { self.temp() }
    }

    /// Like [`target`](Self::target), but never a local.
    pub(super) fn scratch_target(&mut self, dest: Dest) -> Reg {
        let dst = self.target(dest);
        self.scratch(dst)
    }

    pub(super) fn deliver(&mut self, src: Reg, dest: Dest) {
        match dest {
            Dest::Unused => {}
            Dest::Reg(dst) => self.copy(dst, src),
            Dest::Return => self.emit(Insn::Return { src }),
        }
    }

    pub(super) fn deliver_nil(&mut self, dest: Dest) {
        if dest != Dest::Unused {
            let dst = self.target(dest);
            self.emit(Insn::LoadNil { dst });
            self.deliver(dst, dest);
        }
    }

    /// A site with `positional` arguments and nothing else, not yet added.
    pub(super) fn plain_site(&mut self, name: &[u8], style: CallStyle, positional: u16) -> Site {
        let name = self.text(name);
        let (spread, keywords) = (Spread::None, Keywords::None);
        Site { name, style, positional, spread, keywords, block: false, borrows_literal: false }
    }

    pub(super) fn add_site(&mut self, site: Site) -> SiteId {
        self.body.sites.push(site);
        SiteId(self.body.sites.len() as u32 - 1)
    }

    pub(super) fn call_site(&mut self, name: &[u8], style: CallStyle, positional: u16) -> SiteId {
        let site = self.plain_site(name, style, positional);
        self.add_site(site)
    }

    /// The site of a variable or constant.
    pub(super) fn name_site(&mut self, name: &[u8]) -> SiteId {
        self.call_site(name, CallStyle::Public, 0)
    }

    /// Emits an instruction whose site is the variable or constant `name`.
    pub(super) fn emit_named(&mut self, name: &[u8], insn: impl FnOnce(SiteId) -> Insn) {
        let site = self.name_site(name);
        self.emit(insn(site));
    }

    pub(super) fn add_literal(&mut self, literal: Literal) -> LiteralId {
        let key = match &literal {
            Literal::Integer(value) => Some(LiteralKey::Integer(*value)),
            Literal::Float(bits) => Some(LiteralKey::Float(*bits)),
            Literal::Symbol(name) => Some(LiteralKey::Symbol(name.to_vec())),
            Literal::String(bytes, encoding) => Some(LiteralKey::String(bytes.to_vec(), encoding.number())),
            Literal::SharedString(bytes, encoding) => Some(LiteralKey::SharedString(bytes.to_vec(), encoding.number())),
            Literal::BigInteger { .. } | Literal::Once | Literal::Empty(_) => None,
        };
        let next = LiteralId(self.body.literals.len() as u32);
        let id = key.map_or(next, |key| *self.body.literal_ids.entry(key).or_insert(next));
        if id == next {
            self.body.literals.push(literal);
        }
        id
    }

    pub(super) fn new_empty(&mut self, dst: Reg, growable: Growable) {
        let literal = self.add_literal(Literal::Empty(growable));
        self.emit(Insn::NewEmpty { dst, literal });
    }

    pub(super) fn load_literal(&mut self, dst: Reg, literal: Literal) {
        let literal = self.add_literal(literal);
        self.emit(Insn::LoadLiteral { dst, literal });
    }

    pub(super) fn load_symbol(&mut self, dst: Reg, name: &[u8]) {
        let name = self.text(name);
        self.load_literal(dst, Literal::Symbol(name));
    }

    pub(super) fn load_frozen_string(&mut self, dst: Reg, bytes: &[u8], encoding: SourceEncoding) {
        self.load_literal(dst, Literal::String(bytes.to_vec().into(), encoding));
    }

    /// A new temporary that holds a symbol.
    pub(super) fn symbol_temp(&mut self, name: &[u8]) -> Reg {
        let dst = self.temp();
        self.load_symbol(dst, name);
        dst
    }

    /// A new temporary that holds an integer.
    pub(super) fn int_temp(&mut self, value: i32) -> Reg {
        let dst = self.temp();
        self.emit(Insn::LoadInt { dst, value });
        dst
    }

    /// Has `compute` fill `dst` the first time only, and reuses that value afterwards.
    pub(super) fn once(&mut self, dst: Reg, compute: impl FnOnce(&mut Self)) {
        let slot = self.body.once_slots;
        let Some(count) = slot.checked_add(1) else { return compute(self) };
        self.body.once_slots = count;
        let done = self.label();
        self.emit_jump(done, |offset| Insn::LoadOnce { dst, slot, offset });
        compute(self);
        self.emit(Insn::StoreOnce { src: dst, slot });
        self.bind(done);
    }
}

//! Checks that a body stays inside its frame and its tables. The VM relies on this, and checks no bounds itself.

use crate::{Access, Code, Effects, Insn, Literal, Operand, Reg};

/// Gives the number of locals of the scope that many levels out.
type OuterLocals<'a> = &'a dyn Fn(u16) -> Option<usize>;

/// Verifies `code` but not its children.
pub(crate) fn verify(code: &Code, outer: impl Fn(u16) -> Option<usize>) -> Result<(), String> {
    if code.insns.is_empty() || code.lines.len() != code.insns.len() {
        return Err("a body is incomplete".into());
    }
    let length = code.insns.len() as u32;
    let handlers_fit = code.handlers.iter().all(|handler| {
        handler.end <= length
            && handler.target < length
            && handler.target_end <= length
            && handler.link.0 < code.registers
    });
    if !handlers_fit || code.locals.len() >= usize::from(code.registers) {
        return Err("a handler or a local is out of range".into());
    }
    match code.insns.iter().enumerate().find(|&(at, insn)| !is_sound(code, at, insn, &outer)) {
        Some((_, insn)) => Err(format!("{insn:?} is out of range")),
        None => Ok(()),
    }
}

fn is_sound(code: &Code, at: usize, insn: &Insn, outer: OuterLocals<'_>) -> bool {
    let next = code.insns.get(at + 1);
    let mut is_sound = (!insn.has(Effects::THEN_BRANCH) || matches!(next, Some(Insn::Branch { .. })))
        && (!insn.has(Effects::THEN_STRING) || matches!(next, Some(Insn::RequireString { .. })));
    if let Insn::NewEmpty { literal, .. } = insn {
        is_sound &= matches!(code.literals.get(literal.0 as usize), Some(Literal::Empty(_)));
    }
    insn.for_each_operand(|_, operand| is_sound &= fits(code, operand, outer));
    insn.for_each_successor(at, |successor| is_sound &= successor < code.insns.len());
    is_sound
}

fn fits(code: &Code, operand: Operand, outer: OuterLocals<'_>) -> bool {
    let in_frame = |first: Reg, count: usize| usize::from(first.0) + count <= usize::from(code.registers);
    match operand {
        Operand::Registers { first, count, access } => {
            in_frame(first, count) && (access == Access::Read || first.0 > 0)
        }
        Operand::Window { base, site } => {
            code.sites.get(site.0 as usize).is_some_and(|site| in_frame(base, 1 + site.operands()))
        }
        Operand::Arguments { base, count } => in_frame(base, 1 + count),
        Operand::Outer { local, depth } => depth > 0 && outer(depth).is_some_and(|count| usize::from(local.0) <= count),
        Operand::Site(site) => (site.0 as usize) < code.sites.len(),
        Operand::Literal(literal) => (literal.0 as usize) < code.literals.len(),
        Operand::Once(slot) => matches!(code.literals.get(usize::from(slot)), Some(Literal::Once)),
        Operand::Child(child) => (child.0 as usize) < code.children.len(),
        Operand::Target(_) | Operand::Question(_) | Operand::Number(_) | Operand::Flag(_) => true,
    }
}

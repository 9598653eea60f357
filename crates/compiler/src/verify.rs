//! Checks that a body stays inside its frame and its tables. The VM relies on this, and checks no bounds itself.

use crate::{Code, Insn, Keywords, Literal, Operand, Reg, Site, Spread};

/// Verifies `code` but not its children. `outer` gives the number of locals of the scope that many levels out.
pub(crate) fn verify(code: &Code, outer: impl Fn(u16) -> Option<usize>) -> Result<(), String> {
    if !matches!(code.insns.last(), Some(Insn::Return { .. })) || code.lines.len() != code.insns.len() {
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

fn is_sound(code: &Code, at: usize, insn: &Insn, outer: impl Fn(u16) -> Option<usize>) -> bool {
    if let Insn::GetOuter { dst: own, depth, local } | Insn::SetOuter { src: own, depth, local } = *insn {
        return own.0 < code.registers && depth > 0 && outer(depth).is_some_and(|count| usize::from(local.0) <= count);
    }
    let operands_fit = insn.operands().into_iter().all(|(name, operand)| match operand {
        Operand::Reg(reg) => reg.0 < code.registers && (name != "dst" || reg.0 > 0),
        Operand::Site(site) => (site.0 as usize) < code.sites.len(),
        Operand::Literal(literal) => (literal.0 as usize) < code.literals.len(),
        Operand::Child(child) => (child.0 as usize) < code.children.len(),
        Operand::Offset(offset) => (0..code.insns.len() as i64).contains(&(at as i64 + 1 + i64::from(offset.0))),
        Operand::Number(slot) if name == "slot" => matches!(code.literals.get(slot as usize), Some(Literal::Once)),
        Operand::Question(_) | Operand::Number(_) | Operand::Flag(_) => true,
    });
    let is_paired = match (insn, code.insns.get(at + 1)) {
        (Insn::Stringify { .. }, next) => matches!(next, Some(Insn::RequireString { .. })),
        (_, next) => !insn.name().starts_with("Test") || matches!(next, Some(Insn::Branch { .. })),
    };
    let has_entries = !matches!(*insn, Insn::Switch { count, .. } if at + usize::from(count) + 2 >= code.insns.len());
    operands_fit
        && has_entries
        && is_paired
        && register_span(code, insn)
            .is_none_or(|(first, count)| usize::from(first.0) + count <= usize::from(code.registers))
}

/// The consecutive registers that `insn` uses, if it uses more than it names.
fn register_span(code: &Code, insn: &Insn) -> Option<(Reg, usize)> {
    Some(match *insn {
        Insn::MovePair { dst, .. } | Insn::LoadTwoInts { dst, .. } => (dst, 2),
        Insn::LoadThreeInts { dst, .. } => (dst, 3),
        Insn::LoadFourInts { dst, .. } => (dst, 4),
        Insn::ClearLocals { first, count }
        | Insn::NewArray { first, count, .. }
        | Insn::ArrayPush { first, count, .. }
        | Insn::Interpolate { first, count, .. } => (first, count.into()),
        Insn::NewHash { first, pairs, .. } | Insn::HashInsert { first, pairs, .. } => (first, 2 * usize::from(pairs)),
        Insn::Destructure { dst, before, after, rest, .. } => {
            (dst, usize::from(before) + usize::from(after) + usize::from(rest))
        }
        Insn::OpenClass { scope, inherits, .. } => (scope, 1 + usize::from(inherits)),
        Insn::Yield { base, count, .. } => (base, 1 + usize::from(count)),
        Insn::Send { base, site, .. }
        | Insn::SendBlock { base, site, .. }
        | Insn::SendSpread { base, site, .. }
        | Insn::OptNew { base, site, .. }
        | Insn::Super { base, site, .. }
        | Insn::YieldSpread { base, site, .. } => (base, window(&code.sites[site.0 as usize])),
        _ => return None,
    })
}

fn window(site: &Site) -> usize {
    let keywords = match &site.keywords {
        Keywords::None => 0,
        Keywords::Named(names) => names.len(),
        Keywords::Hash => 1,
    };
    1 + usize::from(site.positional) + usize::from(site.spread != Spread::None) + keywords + usize::from(site.block)
}

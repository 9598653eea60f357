//! Which registers hold a value that may still be read, before each instruction of a body.
//!
//! `self` is always live, and so are the locals of a body that has blocks. In a script, whatever calls may read every
//! local, since any method could turn out to be `binding`. A live register may be one that nothing has written yet.

use std::ops::Range;

use crate::{Access, Code, Effects, Insn, Operand};

const BITS: usize = u64::BITS as usize;

pub struct Liveness {
    /// A row of bits for each instruction.
    rows: Vec<u64>,
    row_len: usize,
    shares_frame: bool,
}

impl Liveness {
    pub fn of(code: &Code) -> Liveness {
        let row_len = usize::from(code.registers).div_ceil(BITS);
        let shares_frame = code.insns.iter().any(|insn| insn.has(Effects::SHARES_FRAME));
        let mut liveness = Liveness { rows: vec![0; row_len * code.insns.len()], row_len, shares_frame };
        let mut row = vec![0; row_len];
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for at in (0..code.insns.len()).rev() {
                liveness.work_out(code, at, &mut row);
                if row != liveness.row(at) {
                    liveness.rows[at * row_len..][..row_len].copy_from_slice(&row);
                    has_changed = true;
                }
            }
        }
        liveness
    }

    /// Whether `register` is live as the instruction at `at` begins.
    #[inline]
    pub fn is_live(&self, at: usize, register: usize) -> bool {
        self.row(at)[register / BITS] >> (register % BITS) & 1 == 1
    }

    #[inline]
    fn row(&self, at: usize) -> &[u64] {
        &self.rows[at * self.row_len..][..self.row_len]
    }

    fn add_row(&self, at: usize, row: &mut [u64]) {
        row.iter_mut().zip(self.row(at)).for_each(|(word, other)| *word |= other);
    }

    /// Makes `row` what is live before an instruction, from what is known of those after it.
    fn work_out(&self, code: &Code, at: usize, row: &mut [u64]) {
        let insn = &code.insns[at];
        row.fill(0);
        insn.for_each_successor(at, |successor| self.add_row(successor, row));
        if let Insn::Resume { .. } = insn {
            let calls = code.insns.iter().enumerate().filter(|(_, insn)| matches!(insn, Insn::CallEnsure { .. }));
            calls.for_each(|(call, _)| self.add_row(call + 1, row));
        }
        insn.for_each_operand(|_, operand| set(row, written(operand), false));
        insn.for_each_operand(|_, operand| set(row, read(code, operand), true));
        set(row, 0..1, true);
        if self.shares_frame || (!code.builtin && insn.has(Effects::CALLS)) {
            set(row, 1..1 + code.locals.len(), true);
        }
        self.add_handlers(code, at, row);
    }

    /// Adds what the clauses that cover an instruction need, and the link of those that it is in, which `$!` reads.
    fn add_handlers(&self, code: &Code, at: usize, row: &mut [u64]) {
        for handler in code.handlers.iter() {
            let link = usize::from(handler.link.0);
            if (handler.start..handler.end).contains(&(at as u32)) {
                let was_live = row[link / BITS] >> (link % BITS) & 1 == 1;
                self.add_row(handler.target as usize, row);
                set(row, link..link + 1, was_live);
            }
            if (handler.target..handler.target_end).contains(&(at as u32)) {
                set(row, link..link + 1, true);
            }
        }
    }
}

fn span(first: u16, count: usize) -> Range<usize> {
    usize::from(first)..usize::from(first) + count
}

fn written(operand: Operand) -> Range<usize> {
    match operand {
        Operand::Registers { first, count, access: Access::Write } => span(first.0, count),
        _ => 0..0,
    }
}

fn read(code: &Code, operand: Operand) -> Range<usize> {
    match operand {
        Operand::Registers { first, count, access: Access::Read | Access::Both } => span(first.0, count),
        Operand::Window { base, site } => span(base.0 + 1, code.sites[site.0 as usize].operands()),
        Operand::Arguments { base, count } => span(base.0 + 1, count),
        _ => 0..0,
    }
}

fn set(row: &mut [u64], registers: Range<usize>, is_live: bool) {
    for register in registers {
        let bit = 1 << (register % BITS);
        if is_live { row[register / BITS] |= bit } else { row[register / BITS] &= !bit }
    }
}

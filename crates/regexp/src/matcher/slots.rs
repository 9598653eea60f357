//! The numbers that a search keeps, and the log with which going back restores them.
//!
//! First come the start and end of each group. Then comes a window of locals for the pattern, and one for each
//! subexpression call. A window outlives its call, which going back may enter again.

use super::{UNSET, growing_memory};
use crate::program::{Local, Pc, Program};

/// A window starts with these, and its locals follow.
const RETURN_PC: usize = 0;
const CALLER: usize = 1;
const DEPTH: usize = 2;
const WINDOW_HEADER: usize = 3;

/// Something to undo.
#[derive(Clone, Copy)]
enum Change {
    Slot {
        index: usize,
        old: usize,
    },
    Group {
        number: u32,
        old: [usize; 2],
    },
    /// A window was added, and before that this one was current.
    Call(usize),
    /// Before a return, this window was current.
    Return(usize),
    /// Not a change, but a record of what a group matched at a depth of calls.
    Captured {
        number: u32,
        depth: u32,
        span: [usize; 2],
    },
}

#[derive(Default)]
pub struct Slots {
    values: Vec<usize>,
    changes: Vec<Change>,
    window: usize,
    window_len: usize,
}

impl Slots {
    #[inline]
    pub fn reset(&mut self, program: &Program) {
        (self.window, self.window_len) = (2 * program.group_count, WINDOW_HEADER + program.local_count as usize);
        self.changes.clear();
        self.values.resize(self.window + self.window_len, 0);
        self.values[2..self.window].fill(UNSET);
        self.values[self.window + DEPTH] = 0;
    }

    pub fn memory(&self) -> usize {
        growing_memory(&self.values) + growing_memory(&self.changes)
    }

    #[inline]
    pub fn change_count(&self) -> usize {
        self.changes.len()
    }

    /// Undoes all but the first `count` changes.
    #[inline(always)]
    pub fn undo_to(&mut self, count: usize) {
        while self.changes.len() > count {
            match self.changes.pop() {
                Some(Change::Slot { index, old }) => self.values[index] = old,
                Some(Change::Group { number, old }) => *self.group_mut(number as usize) = old,
                Some(Change::Call(window)) => {
                    self.values.truncate(self.window);
                    self.window = window;
                }
                Some(Change::Return(window)) => self.window = window,
                Some(Change::Captured { .. }) | None => {}
            }
        }
    }

    #[inline]
    pub fn groups(&self, count: usize) -> &[[usize; 2]] {
        &self.values.as_chunks().0[..count]
    }

    #[inline]
    pub fn group(&self, number: usize) -> Option<[usize; 2]> {
        Some(self.values.as_chunks().0[number]).filter(|&[_, end]| end != UNSET)
    }

    /// A group's offsets, for a change that going back need not undo.
    #[inline(always)]
    pub fn group_mut(&mut self, number: usize) -> &mut [usize; 2] {
        &mut self.values.as_chunks_mut().0[number]
    }

    #[inline(always)]
    pub fn set_group(&mut self, number: usize, span: [usize; 2]) {
        let old = std::mem::replace(self.group_mut(number), span);
        self.changes.push(Change::Group { number: number as u32, old });
    }

    #[inline(always)]
    pub fn get(&self, local: Local) -> usize {
        self.values[self.window + WINDOW_HEADER + local.0 as usize]
    }

    /// A local, for a change that going back need not undo.
    #[inline(always)]
    pub fn get_mut(&mut self, local: Local) -> &mut usize {
        &mut self.values[self.window + WINDOW_HEADER + local.0 as usize]
    }

    #[inline(always)]
    pub fn set(&mut self, local: Local, value: usize) {
        let index = self.window + WINDOW_HEADER + local.0 as usize;
        let old = std::mem::replace(&mut self.values[index], value);
        self.changes.push(Change::Slot { index, old });
    }

    pub fn call(&mut self, return_pc: Pc) {
        let (caller, depth) = (self.window, self.values[self.window + DEPTH]);
        self.changes.push(Change::Call(caller));
        self.window = self.values.len();
        self.values.extend([return_pc as usize, caller, depth + 1]);
        self.values.resize(self.window + self.window_len, 0);
    }

    /// Returns from a call, and gives the instruction after it.
    pub fn leave(&mut self) -> Pc {
        let window = self.window;
        self.changes.push(Change::Return(window));
        self.window = self.values[window + CALLER];
        self.values[window + RETURN_PC] as Pc
    }

    /// Keeps what a group has just matched, for [`captured_at`](Self::captured_at).
    pub fn record(&mut self, number: usize) {
        let (depth, span) = (self.values[self.window + DEPTH] as u32, *self.group_mut(number));
        self.changes.push(Change::Captured { number: number as u32, depth, span });
    }

    /// What one of `groups` matched last, `level` calls deeper than now. Also counts the changes that it looked at.
    pub fn captured_at(&self, groups: &[usize], level: isize) -> (Option<[usize; 2]>, usize) {
        let wanted = self.values[self.window + DEPTH].checked_add_signed(level);
        for (count, change) in self.changes.iter().rev().enumerate() {
            if let Change::Captured { number, depth, span } = *change
                && Some(depth as usize) == wanted
                && groups.contains(&(number as usize))
            {
                return (Some(span), count);
            }
        }
        (None, self.changes.len())
    }

    /// For each time that a group was set after the first `count` changes, its offsets before that and now.
    pub fn groups_set_since(&self, count: usize) -> impl Iterator<Item = ([usize; 2], [usize; 2])> {
        self.changes.iter().skip(count).filter_map(|change| match *change {
            Change::Group { number: number @ 1.., old } => Some((old, self.group(number as usize)?)),
            _ => None,
        })
    }
}

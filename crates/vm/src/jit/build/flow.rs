//! Walks a frame's instructions in order, and follows its branches. A path that jumps ahead waits where it lands.

use inlay_compiler::{Insn, Offset, Reg};
use inlay_jit::{Address, Binary, Condition, End, Rep, Test, Value as Node, Width};
use smallvec::SmallVec;

use super::Builder;
use super::emit::{Seldom, helper, holds, negated};
use super::facts::Type;
use super::state::{Held, Moment, State};
use crate::code::Kinds;
use crate::jit::unit::Reason;
use crate::object::Hash;
use crate::value::Raw;

/// Once so many units have gone for their exits, code that has never run is compiled too.
const MISJUDGEMENTS_FOR_ALL: u8 = 5;
/// An arm is cold if the other has run so many times as often.
const COLD_RATIO: u32 = 12;
/// A `case` whose integers span no more than this gets a table.
const MOST_SPAN: i64 = 1024;

impl Builder<'_> {
    /// Builds the instructions in `range`. If that is the body of a loop, its head has been seen to.
    pub(super) fn build_range(&mut self, range: std::ops::Range<usize>, is_loop_body: bool) {
        let mut position = range.start;
        while position < range.end {
            let is_head_done = is_loop_body && position == range.start;
            if let Some(&last) = self.top().loop_ends.get(&position).filter(|_| !is_head_done) {
                self.build_loop(position, last);
                position = last + 1;
                continue;
            }
            if self.gather(position).is_some() {
                self.build_at(position);
            }
            position += 1;
        }
        if self.is_open {
            self.wait_at(range.end);
        }
    }

    /// Goes on with every path that leads to `position`.
    pub(super) fn gather(&mut self, position: usize) -> Option<()> {
        if !self.top().edges.contains_key(&position) {
            return self.is_open.then_some(());
        }
        if self.is_open {
            self.wait_at(position);
        }
        let paths = self.top_mut().edges.remove(&position)?;
        self.merge(paths)
    }

    fn build_at(&mut self, position: usize) -> Option<()> {
        self.top_mut().position = position;
        self.now.retry = None;
        if self.is_too_large() || self.is_unreached(position) {
            return self.leave(Reason::Unreached);
        }
        let insn = &self.top().plan.func.code().insns[position];
        self.instruction_count += 1;
        if self.vm.options.on_compiled.is_some() {
            let (block, code) = (self.block(), self.top().plan.func.code());
            let place = format!("{}:{}", String::from_utf8_lossy(&code.file), code.lines[position]);
            self.graph.remark(block, &format!("{position:04} {} at {place}", insn.name()));
        }
        if self.vm.options.jit_stress && insn.has(inlay_compiler::Effects::CALLS) {
            self.stress()?;
        }
        self.build_instruction(insn)
    }

    /// Has the interpreter go on from the current instruction.
    pub(super) fn leave<T>(&mut self, reason: Reason) -> Option<T> {
        let exit = self.exit_before(self.top().position, reason);
        self.end(End::Exit(exit))
    }

    /// How often the instruction has been seen to run. One that the instruction before may skip goes by that.
    fn runs(&self, position: usize) -> u32 {
        let func = self.top().plan.func;
        let is_paired = matches!(func.code().insns[position], Insn::Branch { .. } | Insn::RequireString { .. });
        let own = |at: usize| func.profile().map_or(0, |profile| profile.note(at).runs.into());
        own(position).max(if is_paired && position > 0 { own(position - 1) } else { 0 })
    }

    fn is_unreached(&self, position: usize) -> bool {
        self.runs(position) == 0 && self.request.misjudgements < MISJUDGEMENTS_FOR_ALL
    }

    /// Sets the current path aside until the instruction at `target` is built.
    pub(super) fn wait_at(&mut self, target: usize) {
        let mut state = self.take();
        let frame = self.top_mut();
        frame.prune(&mut state, &Moment::Before(target));
        frame.edges.entry(target).or_default().push(state);
    }

    pub(super) fn jump<T>(&mut self, offset: Offset) -> Option<T> {
        let target = offset.target(self.top().position);
        if offset.0 < 0 {
            self.jump_back(target);
        } else {
            self.wait_at(target);
        }
        None
    }

    /// Jumps where the condition holds. `narrow` is told on each path whether it did.
    pub(super) fn branch(
        &mut self,
        condition: Condition,
        offset: Offset,
        narrow: impl Fn(&mut Self, bool),
    ) -> Option<()> {
        let position = self.top().position;
        let (target, next) = (offset.target(position), position + 1);
        match self.outcome(condition) {
            Some(true) => return self.jump(offset),
            Some(false) => return Some(()),
            None => {}
        }
        if self.is_unreached(target) && offset.0 >= 0 {
            self.guard_with(negated(condition), |this| this.exit_before(target, Reason::Unreached))?;
            narrow(self, false);
            return Some(());
        }
        if self.is_unreached(next) {
            self.guard_with(condition, |this| this.exit_before(next, Reason::Unreached))?;
            narrow(self, true);
            return self.jump(offset);
        }
        // A branch into or out of a loop is lopsided, but both its arms run each time that the loop does.
        let is_near_loop = !self.top().loop_ends.is_empty();
        let seldom = match (self.runs(target), self.runs(next)) {
            (taken, fallen) if taken * COLD_RATIO < fallen && !is_near_loop => Seldom::First,
            (taken, fallen) if fallen * COLD_RATIO < taken && !is_near_loop => Seldom::Second,
            _ => Seldom::Neither,
        };
        let fallen = self.split(condition, seldom);
        narrow(self, true);
        self.jump::<()>(offset);
        self.resume(fallen);
        narrow(self, false);
        Some(())
    }

    /// Jumps if a value being of `kind` equals `when`, given the test for that.
    pub(super) fn branch_on_type(
        &mut self,
        held: Held,
        kind: Type,
        test: Condition,
        when: bool,
        offset: Offset,
    ) -> Option<()> {
        self.branch(if when { test } else { negated(test) }, offset, |this, has_jumped| {
            if let Held::Word(node) = held {
                this.narrow(node, if has_jumped == when { kind } else { Type::ANY.without(kind) });
            }
        })
    }

    /// Builds an `ensure` clause in place, and goes on from its end.
    pub(super) fn run_clause(&mut self, link: Reg, held: Held, start: usize) -> Option<()> {
        let (position, code) = (self.top().position, self.top().plan.func.code());
        let Some(clause) = code.handlers.iter().find(|clause| clause.target as usize == start && start > position)
        else {
            return self.leave(Reason::Handover);
        };
        self.set(link, held);
        self.top_mut().resumes.push(Vec::new());
        self.build_range(start..clause.target_end as usize, false);
        let frame = self.top_mut();
        frame.position = position;
        let paths = frame.resumes.pop()?;
        self.merge(paths)
    }

    pub(super) fn end_clause(&mut self) -> Option<()> {
        if self.top().resumes.is_empty() {
            return self.leave(Reason::Handover);
        }
        let state = self.take();
        self.top_mut().resumes.last_mut()?.push(state);
        None
    }

    pub(super) fn switch(&mut self, subject: Held, table: Held, count: usize) -> Option<()> {
        let keys = self.constant_of(table).and_then(Raw::as_hash);
        let is_intact = crate::interp::ops::SWITCH_BUILTINS.into_iter().all(|builtin| self.relies_on(builtin));
        let Some(keys) = keys.filter(|_| is_intact) else {
            self.wait_at(self.top().position + count + 2);
            return None;
        };
        let is_integer = self.expected(subject, 0) == Kinds::INTEGER && !self.is_wary();
        let entry = match dense_table(keys, count).filter(|_| is_integer) {
            Some((least, entries)) => self.look_up_integer(subject, least, entries)?,
            None => {
                let arguments = [self.context(), self.tagged(table), self.tagged(subject), self.word(count as i64)];
                self.call_plain(helper!(switch), &arguments, Rep::Word)
            }
        };
        let (block, position) = (self.block(), self.top().position);
        let arms: SmallVec<[_; 16]> = (0..count + 2).map(|_| self.graph.new_block()).collect();
        self.graph.end(block, End::Switch(entry, self.graph.list(&arms)));
        let state = self.take();
        for (index, block) in arms.into_iter().enumerate() {
            self.resume(State { block, is_begun: false, ..state.clone() });
            self.wait_at(position + 1 + index);
        }
        None
    }

    /// The entry for an integer. The last of `entries` is for all that are out of range.
    fn look_up_integer(&mut self, subject: Held, least: i64, entries: Box<[u8]>) -> Option<Node> {
        let number = self.expect_type(subject, Type::INTEGER)?;
        let number = self.untagged(number);
        let (index, last) = (self.binary_with(Binary::Sub, number, least), self.word(entries.len() as i64 - 1));
        let index = self.push(inlay_jit::Op::Select(holds(Test::Below, index, last), index, last), Rep::Word);
        let table = self.address_of(entries.as_ptr());
        self.tables.jumps.push(entries);
        Some(self.load(Width::Byte, Address { base: table, index: Some((index, 1)), offset: 0 }))
    }
}

/// The least integer among the keys of a `Switch`, and the entry for each integer from there on.
fn dense_table(keys: Hash<'_>, count: usize) -> Option<(i64, Box<[u8]>)> {
    let pairs: Vec<(i64, i64)> =
        keys.raw_entries().filter_map(|(key, entry)| key.as_int().zip(entry.as_int())).collect();
    let (least, most) = (pairs.iter().map(|pair| pair.0).min()?, pairs.iter().map(|pair| pair.0).max()?);
    let otherwise = u8::try_from(count).ok().filter(|_| most - least < MOST_SPAN)?;
    let mut entries = vec![otherwise; (most - least) as usize + 2];
    pairs.iter().for_each(|&(key, entry)| entries[(key - least) as usize] = entry as u8);
    Some((least, entries.into()))
}

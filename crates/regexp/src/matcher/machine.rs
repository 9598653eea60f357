//! The backtracking machine, for one slice of a search.
//!
//! Invariant: the position is never past the end of the text, whatever bytes that has.

use super::conditions::{self, has_text, holds, shorter_end};
use super::memo::Outcome;
use super::{Choice, Matcher, Progress, Retry, Search, UNSET};
use crate::program::{Fork, Insn, Local, Pc, Program, Run};
use crate::tree::Reference;
use crate::unicode;
use crate::words::Words;

/// How many bytes a step covers when it reads each, and when it looks for a start.
const BYTES_PER_STEP: usize = 4;
pub const SKIPPED_BYTES_PER_STEP: usize = 16;
/// What a look-up in a table costs.
const STEPS_PER_LOOKUP: usize = 8;

/// `Some` if an instruction has succeeded.
type Step = Option<()>;

fn check(condition: bool) -> Step {
    condition.then_some(())
}

fn second(local: Local) -> Local {
    Local(local.0 + 1)
}

/// Its methods are all inlined into `run`, so that its fields can live in registers.
pub struct Machine<'a> {
    matcher: &'a mut Matcher,
    program: &'a Program,
    text: &'a [u8],
    /// The instruction after the one that is running.
    pc: Pc,
    position: usize,
    steps_left: isize,
}

impl<'a> Machine<'a> {
    #[inline(never)]
    pub fn run(matcher: &'a mut Matcher, program: &'a Program, text: &'a [u8], steps: isize) -> Progress {
        let mut machine = Self { matcher, program, text, pc: 0, position: 0, steps_left: steps };
        let progress = machine.search();
        machine.matcher.steps = steps.abs_diff(machine.steps_left);
        progress
    }

    #[inline(always)]
    fn search(&mut self) -> Progress {
        loop {
            if let Some((pc, position)) = self.matcher.paused_at.take() {
                (self.pc, self.position) = (pc, position);
            } else if self.steps_left <= 0 {
                return Progress::Paused;
            } else if !self.begin_attempt() {
                if self.pass_attempt().is_none() {
                    return Progress::NotFound;
                }
                continue;
            }
            match self.attempt() {
                Progress::NotFound if self.pass_failed_attempt().is_some() => {}
                progress => return progress,
            }
        }
    }

    /// Skips to where a match may start, and says whether that is worth an attempt.
    #[inline(always)]
    fn begin_attempt(&mut self) -> bool {
        let (start, search, mut at) = (&self.program.start, self.matcher.search, self.matcher.attempt);
        if let Search::Forward(_) = search {
            let from = std::mem::replace(&mut at, start.skip(self.text, self.matcher.attempt));
            self.spend((at - from) / SKIPPED_BYTES_PER_STEP);
            self.matcher.attempt = at;
        }
        self.spend(1);
        (self.pc, self.position) = (0, at);
        self.matcher.slots.group_mut(0)[0] = at;
        let is_inside_character = self.program.charset.is_utf8() && !self.program.charset.is_boundary(self.text, at);
        start.first.admits(self.text, at) && (!is_inside_character || at == search.origin())
    }

    /// Moves on to the next character, if the search may.
    #[inline(always)]
    fn pass_attempt(&mut self) -> Step {
        let (charset, at) = (self.program.charset, self.matcher.attempt);
        self.matcher.attempt = match self.matcher.search {
            Search::Forward(_) if at < self.text.len() && !self.program.start.is_anchored() => {
                at + charset.width(&self.text[at..])
            }
            Search::Backward(_) => charset.previous(self.text, at)?,
            _ => return None,
        };
        Some(())
    }

    #[inline(always)]
    fn pass_failed_attempt(&mut self) -> Step {
        if let (Search::Forward(_), Some(class)) = (self.matcher.search, &self.program.start.leading_run) {
            self.matcher.attempt = class.run_end(self.text, self.matcher.attempt);
        }
        self.matcher.slots.undo_to(0);
        self.pass_attempt()
    }

    #[inline(always)]
    fn attempt(&mut self) -> Progress {
        let code = &self.program.code[..];
        loop {
            if self.steps_left <= 0 {
                self.matcher.paused_at = Some((self.pc, self.position));
                return Progress::Paused;
            }
            let insn = &code[self.pc as usize];
            (self.pc, self.steps_left) = (self.pc + 1, self.steps_left - 1);
            if let Insn::Match = insn {
                let whole = self.matcher.slots.group_mut(0);
                // `\K` in a look-ahead may have put the start after the end.
                *whole = [whole[0].min(self.position), self.position];
                return Progress::Found;
            }
            if self.execute(insn).is_none() && self.go_back().is_none() {
                return Progress::NotFound;
            }
        }
    }

    #[inline(always)]
    fn spend(&mut self, steps: usize) {
        self.steps_left -= steps as isize;
    }

    /// Takes `len` bytes, which have been read.
    #[inline(always)]
    fn take(&mut self, len: usize) {
        self.position += len;
        self.matcher.farthest = self.matcher.farthest.max(self.position);
        self.spend(len / BYTES_PER_STEP);
    }

    #[inline(always)]
    fn push(&mut self, retry: Retry, pc: Pc) {
        let changes = self.matcher.slots.change_count();
        self.matcher.choices.push(Choice { retry, pc, position: self.position, changes });
    }

    #[inline(always)]
    fn execute(&mut self, insn: &'a Insn) -> Step {
        let (text, at, charset) = (self.text, self.position, self.program.charset);
        let slots = &mut self.matcher.slots;
        match *insn {
            Insn::Match | Insn::Fail => return None,
            Insn::Byte(byte) => self.position = check(text.get(at) == Some(&byte)).map(|()| at + 1)?,
            Insn::Text(ref wanted) => {
                self.spend(wanted.len() / SKIPPED_BYTES_PER_STEP);
                self.position = check(has_text(text, at, wanted)).map(|()| at + wanted.len())?;
            }
            Insn::Folded(ref folded) => {
                self.spend(folded.len() / BYTES_PER_STEP);
                self.position += charset.folded_prefix(&text[at..], folded)?;
            }
            Insn::Class(ref class) => self.position = class.step(text, at)?,
            Insn::Ligature(ref class, count) => {
                self.spend(count * STEPS_PER_LOOKUP);
                self.position += conditions::ligature(class, count, &text[at..])?;
            }
            Insn::Grapheme => {
                check(at < text.len())?;
                self.spend(STEPS_PER_LOOKUP);
                self.take(unicode::grapheme_len(&text[at..]));
            }
            Insn::Words(ref words) => self.words(words)?,
            Insn::Star(ref run) => self.star(run)?,
            Insn::LazyStar(ref run) => self.lazy_star(run)?,
            Insn::Span { ref run, min, max } => self.span(run, min, max)?,
            Insn::Assert(assertion) => check(holds(assertion, charset, text, at, self.matcher.search.origin()))?,
            Insn::Jump(target) => self.pc = target,
            Insn::Fork(ref fork) => self.fork(fork)?,
            Insn::Open(group) => slots.set_group(group, [at, UNSET]),
            Insn::Close(group) => {
                slots.group_mut(group)[1] = at;
                self.closed(group);
            }
            Insn::CloseCalled(group, start) => {
                slots.set_group(group, [slots.get(start), at]);
                self.closed(group);
            }
            Insn::Keep => slots.set_group(0, [at, UNSET]),
            Insn::Save(local) => slots.set(local, at),
            Insn::Set(local, value) => slots.set(local, value),
            Insn::Count { count, min, required, .. } if slots.get(count) < min as usize => self.pc = required,
            Insn::Count { count, max, exit, .. } if slots.get(count) == max as usize => self.pc = exit,
            Insn::Count { .. } => {}
            Insn::Increment { count, most } => slots.set(count, (slots.get(count) + 1).min(most as usize)),
            Insn::StartRound(start) => {
                slots.set(start, at);
                slots.set(second(start), slots.change_count());
            }
            Insn::EndRound { start, exit } if slots.get(start) == at => self.end_empty_round(start, exit)?,
            Insn::EndRound { .. } => {}
            Insn::Mark(mark) => {
                *slots.get_mut(mark) = at;
                *slots.get_mut(second(mark)) = self.matcher.choices.len();
            }
            Insn::Cut(mark) => self.cut(mark),
            Insn::Recall => _ = self.recall()?,
            Insn::Rewind(mark) => self.position = slots.get(mark),
            Insn::Back(count) => {
                self.spend(count.min(at) / BYTES_PER_STEP);
                self.position = (0..count).try_fold(at, |at, _| charset.previous(text, at))?;
            }
            Insn::Reference(ref reference) => self.reference(reference)?,
            Insn::Condition { ref groups, .. } if groups.iter().any(|&group| slots.group(group).is_some()) => {}
            Insn::Condition { otherwise, .. } => self.pc = otherwise,
            Insn::Call(target) => {
                slots.call(std::mem::replace(&mut self.pc, target));
                self.spend(self.program.local_count as usize);
            }
            Insn::Return => self.pc = slots.leave(),
            Insn::Exclude { limit, mark } => {
                if at < slots.get(limit) {
                    *slots.get_mut(limit) = at;
                    // The first choice after the mark leads to `Extend`.
                    self.matcher.choices.truncate(slots.get(second(mark)) + 1);
                }
                return None;
            }
            Insn::Extend { limit, again } => self.extend(limit, again)?,
        }
        Some(())
    }

    /// Takes up the last choice that is left.
    #[inline(always)]
    fn go_back(&mut self) -> Step {
        loop {
            let Choice { retry, pc, position, changes } = self.matcher.choices.pop()?;
            self.matcher.slots.undo_to(changes);
            self.matcher.memo.retries += 1;
            (self.pc, self.position) = (pc, position);
            self.spend(1);
            // The instruction that left the choice.
            let source = || &self.program.code[pc as usize - 1];
            let step = match retry {
                Retry::Continue => Some(()),
                Retry::Remember(state) => {
                    self.matcher.memo.add_failure(state, position);
                    None
                }
                Retry::GiveBack(floor) if let Insn::Star(run) | Insn::Span { run, .. } = source() => {
                    self.give_back(run, floor)
                }
                Retry::TakeMore if let Insn::LazyStar(run) = source() => {
                    run.class.step(self.text, position).map(|next| (self.pc, self.position) = (pc - 1, next))
                }
                Retry::Words(rank) if let Insn::Words(words) = source() => self.next_word(words, rank),
                _ => unreachable!("only those instructions leave those choices"),
            };
            if step.is_some() {
                return step;
            }
        }
    }

    /// Asks the memo about the running instruction, and says whether that has settled it.
    #[inline(always)]
    fn recall(&mut self) -> Option<bool> {
        if !self.matcher.memo.is_on {
            return Some(false);
        }
        self.spend(STEPS_PER_LOOKUP);
        match self.matcher.memo.look_up(self.program, &self.matcher.slots, self.pc - 1, self.position) {
            Outcome::Untracked => {}
            Outcome::Unknown(state) => self.push(Retry::Remember(state), self.pc),
            Outcome::Fails => return None,
            Outcome::Reaches(cut, position) => {
                (self.pc, self.position) = (cut, position);
                return Some(true);
            }
        }
        Some(false)
    }

    #[inline(always)]
    fn fork(&mut self, fork: &Fork) -> Step {
        if self.recall()? {
            return Some(());
        }
        let may_go_second = fork.second_needs.admits(self.text, self.position);
        if !fork.first_needs.admits(self.text, self.position) {
            self.pc = fork.second;
            return check(may_go_second);
        }
        if may_go_second {
            self.push(Retry::Continue, fork.second);
        }
        self.pc = fork.first;
        Some(())
    }

    #[inline(always)]
    fn words(&mut self, words: &Words) -> Step {
        if self.recall()? { Some(()) } else { self.next_word(words, 0) }
    }

    #[inline(always)]
    fn next_word(&mut self, words: &Words, least_rank: usize) -> Step {
        let (found, bytes_read) = words.find(&self.text[self.position..], least_rank);
        self.spend(bytes_read * STEPS_PER_LOOKUP);
        let found = found?;
        self.push(Retry::Words(found.rank + 1), self.pc);
        self.position += found.len;
        Some(())
    }

    /// Goes on after a run that reaches `end`, and could be cut back to `floor`.
    #[inline(always)]
    fn end_run(&mut self, run: &Run, floor: usize, end: usize) -> Step {
        self.take(end - self.position);
        if run.gives_back && end > floor {
            if !run.follow.admits(self.text, end) {
                return self.give_back(run, floor);
            }
            self.push(Retry::GiveBack(floor), self.pc);
        }
        Some(())
    }

    #[inline(always)]
    fn give_back(&mut self, run: &Run, floor: usize) -> Step {
        let end = shorter_end(run, self.program.charset, self.text, floor, self.position);
        self.spend((self.position - end.unwrap_or(floor)) / BYTES_PER_STEP);
        self.position = end?;
        if self.position > floor {
            self.push(Retry::GiveBack(floor), self.pc);
        }
        Some(())
    }

    /// With the memo on, it takes one character and comes back, so that the memo hears of each position.
    #[inline(always)]
    fn star(&mut self, run: &Run) -> Step {
        if !self.matcher.memo.is_on {
            return self.end_run(run, self.position, run.class.run_end(self.text, self.position));
        }
        if !self.recall()?
            && let Some(next) = run.class.step(self.text, self.position)
        {
            if run.follow.admits(self.text, self.position) {
                self.push(Retry::Continue, self.pc);
            }
            (self.pc, self.position) = (self.pc - 1, next);
        }
        Some(())
    }

    #[inline(always)]
    fn lazy_star(&mut self, run: &Run) -> Step {
        if self.recall()? {
            return Some(());
        }
        let (start, mut at) = (self.position, self.position);
        while !self.matcher.memo.is_on && !run.follow.admits(self.text, at) {
            let Some(next) = run.class.step(self.text, at) else {
                self.take(at - start);
                return None;
            };
            at = next;
        }
        self.take(at - start);
        self.push(Retry::TakeMore, self.pc);
        Some(())
    }

    #[inline(always)]
    fn span(&mut self, run: &Run, min: u32, max: u32) -> Step {
        if self.recall()? {
            return Some(());
        }
        let (mut count, mut floor, mut end) = (0, self.position, self.position);
        while count < max
            && let Some(next) = run.class.step(self.text, end)
        {
            (count, end) = (count + 1, next);
            if count == min {
                floor = end;
            }
        }
        if count < min {
            self.take(end - self.position);
            return None;
        }
        self.end_run(run, floor, end)
    }

    #[inline(always)]
    fn closed(&mut self, group: usize) {
        if self.program.keeps_history {
            self.matcher.slots.record(group);
        }
    }

    /// As in Ruby, a round that took no text is followed by another if it filled a group or emptied one. It fails if
    /// all that it did was to move an empty group.
    #[inline(always)]
    fn end_empty_round(&mut self, start: Local, exit: Pc) -> Step {
        let (slots, mut has_moved) = (&self.matcher.slots, false);
        for (old @ [old_start, old_end], now) in slots.groups_set_since(slots.get(second(start))) {
            if old_start == UNSET || (old != now && old_start != old_end && old_end != UNSET) {
                return Some(());
            }
            has_moved |= old != now && old_start == old_end;
        }
        self.pc = exit;
        check(!has_moved)
    }

    #[inline(always)]
    fn cut(&mut self, mark: Local) {
        let Matcher { slots, choices, memo, .. } = &mut *self.matcher;
        let kept = slots.get(second(mark));
        if memo.is_on {
            for choice in choices.iter().skip(kept) {
                if let Retry::Remember(state) = choice.retry {
                    memo.add_success(state, choice.position, self.position);
                }
            }
        }
        choices.truncate(kept);
    }

    /// Of several groups with one name, the last that fits is taken, and no other is tried after it.
    #[inline(always)]
    fn reference(&mut self, Reference { groups, ignores_case, level }: &Reference) -> Step {
        let (slots, text, charset, rest) = (&self.matcher.slots, self.text, self.program.charset, self.position..);
        let mut steps = groups.len();
        let mut repetition = |[start, end]: [usize; 2]| {
            let earlier = text.get(start..end)?;
            steps += earlier.len() / if *ignores_case { 1 } else { SKIPPED_BYTES_PER_STEP };
            conditions::repetition(charset, &text[rest.clone()], earlier, *ignores_case)
        };
        let (len, changes_read) = match *level {
            None => (groups.iter().rev().filter_map(|&group| slots.group(group)).find_map(repetition), 0),
            Some(level) => {
                let (span, changes_read) = slots.captured_at(groups, level);
                (span.and_then(&mut repetition), changes_read)
            }
        };
        self.spend(steps + changes_read);
        self.position += len?;
        Some(())
    }

    #[inline(always)]
    fn extend(&mut self, limit: Local, again: Pc) -> Step {
        let (slots, rest) = (&self.matcher.slots, &self.text[self.position..]);
        let (limit, start) = (slots.get(limit), slots.get(second(limit)));
        check(start < limit)?;
        if !rest.is_empty()
            && let next = self.position + self.program.charset.width(rest)
            && next < limit
        {
            self.push(Retry::Continue, self.pc);
            (self.pc, self.position) = (again, next);
        }
        Some(())
    }
}

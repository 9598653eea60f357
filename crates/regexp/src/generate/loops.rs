//! Instructions for quantifiers.

use std::sync::Arc;

use super::Generator;
use crate::Result;
use crate::class::Class;
use crate::lookahead::Lookahead;
use crate::matcher::UNSET;
use crate::program::{Context, Insn, Pc, Run};
use crate::tree::{Node, NodeId, Repeat};

/// A search may do this much for each character, and still be said to take linear time.
const MOST_NESTED_ROUNDS: u32 = 1000;

impl<'a> Generator<'a> {
    pub(super) fn repeat(&mut self, repeat: Repeat, follow: Lookahead) -> Result<()> {
        let Repeat { body, min, max, is_greedy } = repeat;
        match (self.tree.unwrapped(body), min, max) {
            (_, 1, Some(1)) => self.node(body, follow),
            (Node::Class(class), ..) if is_greedy || max.is_none_or(|max| max == min) => {
                self.run(class, repeat, follow)
            }
            (Node::Choice(items), 0 | 1, None) if is_greedy && let Some((class, others)) = self.lone_class(items) => {
                self.runs_between(class, &others, min == 1, follow)
            }
            (_, 0, Some(1)) => self.optional(repeat, follow),
            (_, 1, None) if !self.facts[body].may_be_empty => self.solid_plus(repeat, follow),
            _ => self.general_loop(repeat, follow),
        }
    }

    #[inline(never)]
    fn run(&mut self, class: &Arc<Class>, Repeat { min, max, is_greedy, .. }: Repeat, follow: Lookahead) -> Result<()> {
        let gives_back = class.first.overlaps(&follow);
        let run = |gives_back| Box::new(Run { class: class.clone(), follow, gives_back });
        if let Some(max) = max {
            self.count_rounds(max);
            return self.emit(Insn::Span { run: run(gives_back && min < max), min, max });
        }
        match min {
            0 => {}
            1 => self.emit(Insn::Class(class.clone()))?,
            _ => self.emit(Insn::Span { run: run(false), min, max: min })?,
        }
        // Where only one length can succeed, being lazy makes no difference.
        self.emit(if is_greedy || !gives_back { Insn::Star(run(gives_back)) } else { Insn::LazyStar(run(true)) })
    }

    /// The class among alternatives that all take text, if no other starts as it does, and the others.
    #[inline(never)]
    fn lone_class(&self, items: &[NodeId]) -> Option<(&'a Arc<Class>, Vec<NodeId>)> {
        let (id, class) = items.iter().find_map(|&item| match self.tree.unwrapped(item) {
            Node::Class(class) => Some((item, class)),
            _ => None,
        })?;
        let others: Vec<NodeId> = items.iter().copied().filter(|&item| item != id).collect();
        let is_apart = |&item: &NodeId| {
            !self.facts[item].may_be_empty && !self.facts[item].first(Lookahead::ANY).overlaps(&class.first)
        };
        others.iter().all(is_apart).then_some((class, others))
    }

    /// `(?:class|others)*` as `class*(?:(?:others)class*)*`, which takes a run at a time.
    #[inline(never)]
    fn runs_between(&mut self, class: &Arc<Class>, others: &[NodeId], is_plus: bool, follow: Lookahead) -> Result<()> {
        let other_first = others.iter().map(|&item| self.facts[item].first(Lookahead::ANY));
        let other_first = other_first.fold(Lookahead::NONE, Lookahead::union);
        let entry = self.reserve()?;
        let other = self.here();
        self.choice(others, class.first.union(other_first).union(follow))?;
        let run = self.here();
        let (after_run, gives_back) = (other_first.union(follow), class.first.overlaps(&follow));
        self.emit(Insn::Star(Box::new(Run { class: class.clone(), follow: after_run, gives_back })))?;
        let fork = self.reserve()?;
        if is_plus {
            let first = self.here();
            self.emit(Insn::Class(class.clone()))?;
            self.emit(Insn::Jump(run))?;
            self.fill_fork(entry, (first, class.first), (other, other_first))?;
        } else {
            self.fill(entry, Insn::Jump(run))?;
        }
        self.fill_fork(fork, (other, other_first), (self.here(), follow))
    }

    /// How often the body of a loop of `most` rounds may run, for one run of the loops around it.
    fn count_rounds(&mut self, most: u32) -> u32 {
        let rounds = self.rounds.saturating_mul(most.max(1));
        self.is_linear &= self.rounds == 1 || most <= 1 || rounds <= MOST_NESTED_ROUNDS;
        rounds
    }

    /// Fills in the choice between another round, which starts at `round`, and leaving the loop here.
    fn fill_loop_fork(&mut self, fork: Pc, round: Pc, repeat: Repeat, follow: Lookahead) -> Result<()> {
        let (again, leave) = ((round, self.facts[repeat.body].first(follow)), (self.here(), follow));
        if repeat.is_greedy { self.fill_fork(fork, again, leave) } else { self.fill_fork(fork, leave, again) }
    }

    /// What may follow one round of a loop.
    fn after_round(&self, repeat: Repeat, follow: Lookahead) -> Lookahead {
        self.facts[repeat.body].first(follow).union(follow)
    }

    #[inline(never)]
    fn optional(&mut self, repeat: Repeat, follow: Lookahead) -> Result<()> {
        let fork = self.reserve()?;
        self.node(repeat.body, follow)?;
        self.fill_loop_fork(fork, fork + 1, repeat, follow)
    }

    /// `body+`, where each round takes some text.
    #[inline(never)]
    fn solid_plus(&mut self, repeat: Repeat, follow: Lookahead) -> Result<()> {
        let round = self.here();
        self.node(repeat.body, self.after_round(repeat, follow))?;
        let fork = self.reserve()?;
        self.fill_loop_fork(fork, round, repeat, follow)
    }

    /// A loop that may have to count its rounds, and to stop at one that takes no text. Required rounds never stop it.
    #[inline(never)]
    fn general_loop(&mut self, repeat: Repeat, follow: Lookahead) -> Result<()> {
        let (Repeat { body, min, max, .. }, outer) = (repeat, self.context);
        let most = max.unwrap_or(min);
        let count = (min > 0 || max.is_some()).then(|| self.locals(1));
        let start = self.facts[body].may_be_empty.then(|| self.locals(2));
        if let Some(count) = count {
            self.emit(Insn::Set(count, 0))?;
            start.map_or(Ok(()), |start| self.emit(Insn::Set(start, UNSET)))?;
            self.enter(Context::Counted { count, values: most + 1, outer })?;
        }
        let head = self.here();
        let test = count.map(|_| self.reserve()).transpose()?;
        let fork = self.reserve()?;
        if let Some(start) = start {
            self.emit(Insn::StartRound(start))?;
            self.enter(Context::Round { start, outer: self.context })?;
        }
        let (required, outer_rounds) = (self.here(), self.rounds);
        self.rounds = self.count_rounds(most);
        self.node(body, self.after_round(repeat, follow))?;
        self.rounds = outer_rounds;
        let check = start.map(|_| self.reserve()).transpose()?;
        count.map_or(Ok(()), |count| self.emit(Insn::Increment { count, most }))?;
        self.emit(Insn::Jump(head))?;
        self.context = outer;

        let exit = self.here();
        if let (Some(test), Some(count)) = (test, count) {
            self.fill(test, Insn::Count { count, min, max: max.unwrap_or(u32::MAX), required, exit })?;
        }
        if let (Some(check), Some(start)) = (check, start) {
            self.fill(check, Insn::EndRound { start, exit })?;
        }
        self.fill_loop_fork(fork, fork + 1, repeat, follow)
    }
}

//! From a tree to instructions.
//!
//! Each node is given what may `follow` it in the text. With that, a fork leaves no choice that must fail, and a run of
//! a class gives nothing back that the rest cannot use.

mod loops;

use crate::Result;
use crate::budget::Budget;
use crate::charset::Charset;
use crate::facts::Facts;
use crate::lookahead::Lookahead;
use crate::matcher::UNSET;
use crate::program::{Context, ContextId, Contexts, Fork, Insn, Local, Pc, Program, Run, Shortcut};
use crate::start::Start;
use crate::tree::{Node, NodeId, Tree};
use crate::words::Words;

/// A choice between this many plain words is looked up, not tried in turn.
const MANY_WORDS: usize = 16;
const WHOLE: ContextId = ContextId(0);
const UNTRACKED: ContextId = ContextId(1);

struct Generator<'a> {
    tree: &'a Tree,
    facts: &'a [Facts],
    code: Vec<Insn>,
    context_ids: Vec<ContextId>,
    contexts: Vec<Context>,
    context: ContextId,
    local_count: u32,
    /// Where each group starts that is called.
    subroutines: Vec<Option<Pc>>,
    /// The `Call`s, which still hold the number of their group.
    calls: Vec<Pc>,
    /// The product of the counts of the loops that are open.
    rounds: u32,
    is_linear: bool,
    budget: Budget<'a>,
}

pub fn generate<'a>(tree: &'a Tree, facts: &'a [Facts], budget: Budget<'a>) -> Result<Program> {
    // Whether these match depends on the way by which they were reached.
    let has_memory = |node: &Node| matches!(node, Node::Reference(_) | Node::Call(_) | Node::Condition { .. });
    let is_tracked = !tree.nodes.iter().any(has_memory);
    let mut generator = Generator {
        tree,
        facts,
        code: Vec::new(),
        context_ids: Vec::new(),
        contexts: vec![Context::Whole, Context::Untracked],
        context: WHOLE,
        local_count: 0,
        subroutines: vec![None; tree.groups.len()],
        calls: Vec::new(),
        rounds: 1,
        is_linear: is_tracked,
        budget,
    };
    generator.whole()?;
    let Generator { code, context_ids, contexts, local_count, is_linear, mut budget, .. } = generator;
    let has_contexts = is_tracked && context_ids.iter().any(|&id| id != WHOLE);
    let start = Start::new(tree, facts);
    budget.allocate(start.memory())?;
    budget.report()?;
    Ok(Program {
        code: code.into(),
        is_tracked,
        contexts: has_contexts.then(|| Box::new(Contexts { ids: context_ids.into(), all: contexts.into() })),
        start,
        charset: tree.charset,
        group_count: tree.groups.len(),
        local_count,
        keeps_history: tree.nodes.iter().any(|node| matches!(node, Node::Reference(to) if to.level.is_some())),
        is_linear,
        memory: size_of::<Program>() + budget.bytes() + tree.class_memory,
    })
}

/// The memory that an instruction holds outside itself, other than a class.
fn outside_memory(insn: &Insn) -> usize {
    match insn {
        Insn::Text(text) | Insn::Folded(text) => text.len(),
        Insn::Words(words) => words.memory(),
        Insn::Star(_) | Insn::LazyStar(_) | Insn::Span { .. } => size_of::<Run>(),
        Insn::Fork(_) => size_of::<Fork>(),
        Insn::Reference(reference) => size_of_val(&**reference) + size_of_val(&reference.groups[..]),
        Insn::Condition { groups, .. } => size_of_val(&**groups),
        _ => 0,
    }
}

impl Generator<'_> {
    fn whole(&mut self) -> Result<()> {
        for node in &self.tree.nodes {
            if let Node::Call(group) = *node {
                self.subroutines[group] = Some(0);
            }
        }
        self.group(0, self.tree.root(), Lookahead::ANY)?;
        self.emit(Insn::Match)?;
        for &call in &self.calls {
            if let Insn::Call(target) = &mut self.code[call as usize] {
                *target = self.subroutines[*target as usize].unwrap_or_default();
            }
        }
        Ok(())
    }

    fn here(&self) -> Pc {
        self.code.len() as Pc
    }

    fn emit(&mut self, insn: Insn) -> Result<()> {
        if self.here() == Pc::MAX {
            return Err("too big regular expression".into());
        }
        self.budget.allocate(size_of::<Insn>() + size_of::<ContextId>() + outside_memory(&insn))?;
        self.code.push(insn);
        self.context_ids.push(self.context);
        Ok(())
    }

    /// Leaves room for an instruction that must know where later ones are.
    fn reserve(&mut self) -> Result<Pc> {
        self.emit(Insn::Fail)?;
        Ok(self.here() - 1)
    }

    fn fill(&mut self, pc: Pc, insn: Insn) -> Result<()> {
        self.budget.allocate(outside_memory(&insn))?;
        self.code[pc as usize] = insn;
        Ok(())
    }

    fn fill_fork(&mut self, pc: Pc, first: (Pc, Lookahead), second: (Pc, Lookahead)) -> Result<()> {
        let fork = Fork { first: first.0, first_needs: first.1, second: second.0, second_needs: second.1 };
        self.fill(pc, Insn::Fork(Box::new(fork)))
    }

    fn locals(&mut self, count: u32) -> Local {
        self.local_count += count;
        Local(self.local_count - count)
    }

    /// Makes `context` that of the instructions to come.
    fn enter(&mut self, context: Context) -> Result<()> {
        self.budget.allocate(size_of::<Context>())?;
        self.context = ContextId(self.contexts.len() as u32);
        self.contexts.push(context);
        Ok(())
    }

    fn node(&mut self, id: NodeId, follow: Lookahead) -> Result<()> {
        match self.tree.nodes[id] {
            Node::Sequence(ref items) => self.sequence(items, follow),
            Node::Choice(ref items) => self.choice(items, follow),
            Node::Repeat(repeat) => self.repeat(repeat, follow),
            Node::Capture { number, body } => self.group(number, body, follow),
            Node::Atomic(body) => self.atomic(body),
            Node::Look { body, is_negated: false, .. } => self.positive_look(body),
            Node::Look { body, .. } => self.negative_look(body),
            Node::Behind(body) => {
                self.emit(Insn::Back(self.facts[body].characters.unwrap_or_default()))?;
                self.node(body, Lookahead::ANY)
            }
            Node::Absent(body) => self.absent(body),
            Node::Condition { ref groups, branches } => self.condition(groups, branches, follow),
            ref leaf => self.leaf(leaf),
        }
    }

    #[inline(never)]
    fn leaf(&mut self, node: &Node) -> Result<()> {
        self.emit(match *node {
            Node::Text(ref text) if text.len() == 1 => Insn::Byte(text[0]),
            Node::Text(ref text) => Insn::Text(text.clone()),
            Node::Folded(ref text, _) => Insn::Folded(text.clone()),
            Node::Class(ref class) => Insn::Class(class.clone()),
            Node::Ligature(ref class, count) => Insn::Ligature(class.clone(), count),
            Node::Grapheme => Insn::Grapheme,
            Node::Assert(assertion) => Insn::Assert(assertion),
            Node::Keep => Insn::Keep,
            Node::Reference(ref reference) => Insn::Reference(reference.clone()),
            Node::Call(group) => return self.call(group),
            _ => unreachable!("the node has children"),
        })
    }

    fn call(&mut self, group: usize) -> Result<()> {
        self.calls.push(self.here());
        self.emit(Insn::Call(group as Pc))
    }

    #[inline(never)]
    fn sequence(&mut self, items: &[NodeId], mut follow: Lookahead) -> Result<()> {
        let mut follows = Vec::with_capacity(items.len());
        for &item in items.iter().rev() {
            follows.push(follow);
            follow = self.facts[item].first(follow);
        }
        items.iter().zip(follows.iter().rev()).try_for_each(|(&item, &follow)| self.node(item, follow))
    }

    #[inline(never)]
    fn choice(&mut self, items: &[NodeId], follow: Lookahead) -> Result<()> {
        if let Some(words) = self.words(items) {
            return self.emit(Insn::Words(words));
        }
        // What the alternatives after each may start with, from the last on.
        let (mut laters, mut later) = (Vec::with_capacity(items.len()), Lookahead::NONE);
        for &item in items[1..].iter().rev() {
            later = later.union(self.facts[item].first(follow));
            laters.push(later);
        }
        let mut jumps = Vec::with_capacity(items.len());
        for &item in items {
            let Some(later) = laters.pop() else {
                self.node(item, follow)?;
                break;
            };
            let fork = self.reserve()?;
            self.node(item, follow)?;
            jumps.push(self.reserve()?);
            self.fill_fork(fork, (fork + 1, self.facts[item].first(follow)), (self.here(), later))?;
        }
        jumps.into_iter().try_for_each(|jump| self.fill(jump, Insn::Jump(self.here())))
    }

    #[inline(never)]
    fn words(&self, items: &[NodeId]) -> Option<Box<Words>> {
        if items.len() < MANY_WORDS {
            return None;
        }
        let ignores_case = matches!(self.tree.nodes[items[0]], Node::Folded(..));
        let word = |&item: &NodeId| match (&self.tree.nodes[item], self.tree.charset) {
            (Node::Text(text), _) if !ignores_case => Some(&text[..]),
            (Node::Folded(text, _), Charset::Bytes) if ignores_case => Some(&text[..]),
            _ => None,
        };
        Some(Box::new(Words::new(&items.iter().map(word).collect::<Option<Vec<_>>>()?, ignores_case)))
    }

    /// A group that is called anywhere is a subroutine, which is also called where it stands.
    #[inline(never)]
    fn group(&mut self, number: usize, body: NodeId, follow: Lookahead) -> Result<()> {
        if self.subroutines[number].is_none() {
            return self.capture(number, body, follow);
        }
        self.call(number)?;
        let jump = self.reserve()?;
        self.subroutines[number] = Some(self.here());
        self.capture(number, body, Lookahead::ANY)?;
        self.emit(Insn::Return)?;
        self.fill(jump, Insn::Jump(self.here()))
    }

    fn capture(&mut self, number: usize, body: NodeId, follow: Lookahead) -> Result<()> {
        if number == 0 {
            return self.node(body, follow);
        }
        self.emit(Insn::Open(number))?;
        if !self.tree.has_calls {
            self.node(body, follow)?;
            return self.emit(Insn::Close(number));
        }
        let start = self.locals(1);
        self.emit(Insn::Save(start))?;
        self.node(body, follow)?;
        self.emit(Insn::CloseCalled(number, start))
    }

    #[inline(never)]
    fn atomic(&mut self, body: NodeId) -> Result<()> {
        let mark = self.mark()?;
        self.until_cut(body, mark, Shortcut::IfDoomed)?;
        if self.facts[body].has_effect { self.emit(Insn::Recall) } else { Ok(()) }
    }

    #[inline(never)]
    fn positive_look(&mut self, body: NodeId) -> Result<()> {
        let mark = self.mark()?;
        self.until_cut(body, mark, Shortcut::Never)?;
        self.emit(Insn::Rewind(mark))
    }

    fn mark(&mut self) -> Result<Local> {
        let mark = self.locals(2);
        self.emit(Insn::Mark(mark))?;
        Ok(mark)
    }

    /// Takes the first match of `body`, which has the shortcut `with_effect` if it sets groups.
    fn until_cut(&mut self, body: NodeId, mark: Local, with_effect: Shortcut) -> Result<()> {
        let (outer, shortcut) =
            (self.context, if self.facts[body].has_effect { with_effect } else { Shortcut::Always });
        self.is_linear &= shortcut != Shortcut::Never;
        self.enter(Context::Untracked)?;
        let inner = self.context;
        self.node(body, Lookahead::ANY)?;
        self.contexts[inner.0 as usize] = Context::Atomic { end: self.here(), shortcut };
        self.context = outer;
        self.emit(Insn::Cut(mark))
    }

    #[inline(never)]
    fn negative_look(&mut self, body: NodeId) -> Result<()> {
        let mark = self.mark()?;
        let fork = self.reserve()?;
        // The cut drops this fork too, though it is no part of the body.
        self.context_ids[fork as usize] = UNTRACKED;
        self.until_cut(body, mark, Shortcut::Never)?;
        self.emit(Insn::Fail)?;
        self.fill_fork(fork, (fork + 1, self.facts[body].first(Lookahead::ANY)), (self.here(), Lookahead::ANY))
    }

    /// As in Ruby, it finds the first match of `body` at each character, and stops short of the end of any of those.
    #[inline(never)]
    fn absent(&mut self, body: NodeId) -> Result<()> {
        let (limit, mark, outer) = (self.locals(2), self.locals(2), self.context);
        self.is_linear = false;
        self.context = UNTRACKED;
        self.emit(Insn::Set(limit, UNSET))?;
        self.emit(Insn::Save(Local(limit.0 + 1)))?;
        let again = self.here();
        self.emit(Insn::Mark(mark))?;
        let fork = self.reserve()?;
        self.node(body, Lookahead::ANY)?;
        self.emit(Insn::Exclude { limit, mark })?;
        let needs = self.facts[body].first(Lookahead::ANY).without_end();
        self.fill_fork(fork, (fork + 1, needs), (self.here(), Lookahead::ANY))?;
        self.context = outer;
        self.emit(Insn::Extend { limit, again })
    }

    #[inline(never)]
    fn condition(&mut self, groups: &[usize], [yes, no]: [NodeId; 2], follow: Lookahead) -> Result<()> {
        let test = self.reserve()?;
        self.node(yes, follow)?;
        let jump = self.reserve()?;
        self.fill(test, Insn::Condition { groups: groups.into(), otherwise: self.here() })?;
        self.node(no, follow)?;
        self.fill(jump, Insn::Jump(self.here()))
    }
}

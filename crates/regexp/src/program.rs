//! The instructions of the backtracking machine.
//!
//! The machine has a position in the text, numbered *slots*, and a stack of *choices* to go back to when an instruction
//! fails. Going back also restores the slots.

use std::sync::Arc;

use crate::charset::Charset;
use crate::class::Class;
use crate::lookahead::Lookahead;
use crate::start::Start;
use crate::tree::{Assertion, Reference};
use crate::words::Words;

/// The index of an instruction.
pub type Pc = u32;

/// A slot that belongs to one loop or group. Each subexpression call has its own.
#[derive(Clone, Copy)]
pub struct Local(pub u32);

/// A repeated class.
pub struct Run {
    pub class: Arc<Class>,
    /// What the text must have after the run, if the rest is to match.
    pub follow: Lookahead,
    /// Whether a shorter run than the longest is worth trying.
    pub gives_back: bool,
}

/// Two ways to go on, each with what the text must have for that to succeed.
pub struct Fork {
    pub first: Pc,
    pub second: Pc,
    pub first_needs: Lookahead,
    pub second_needs: Lookahead,
}

pub enum Insn {
    /// The pattern has matched.
    Match,
    Fail,
    Byte(u8),
    Text(Box<[u8]>),
    /// Text in any case, given as its folding.
    Folded(Box<[u8]>),
    Class(Arc<Class>),
    /// The folding of a member of the class that has this many characters.
    Ligature(Arc<Class>, usize),
    Grapheme,
    Words(Box<Words>),
    /// `class*`
    Star(Box<Run>),
    /// `class*?`
    LazyStar(Box<Run>),
    /// `class{min,max}`
    Span {
        run: Box<Run>,
        min: u32,
        max: u32,
    },
    Assert(Assertion),
    Jump(Pc),
    /// Goes the first way, and leaves the second as a choice.
    Fork(Box<Fork>),
    /// Starts a group, which has no end until `Close`.
    Open(usize),
    Close(usize),
    /// Ends a group that a call may have entered again since its `Open`, so its start is in a local.
    CloseCalled(usize, Local),
    /// Moves the start of the whole match here.
    Keep,
    /// `local = position`
    Save(Local),
    /// `local = value`
    Set(Local, usize),
    /// Goes to `required` while `count < min`, and to `exit` once `count == max`.
    Count {
        count: Local,
        min: u32,
        max: u32,
        required: Pc,
        exit: Pc,
    },
    /// `count += 1`, up to `most`.
    Increment {
        count: Local,
        most: u32,
    },
    /// Notes, in two locals, where a round of a loop starts.
    StartRound(Local),
    /// Leaves the loop if the round took no text and changed no group.
    EndRound {
        start: Local,
        exit: Pc,
    },
    /// Notes the position and the number of choices, in two locals.
    Mark(Local),
    /// Drops the choices since the `Mark`.
    Cut(Local),
    /// Does nothing, but lets a search remember the outcome from here.
    Recall,
    /// Goes back to the position of the `Mark`.
    Rewind(Local),
    /// Goes back by some characters.
    Back(usize),
    Reference(Box<Reference>),
    /// Goes to `otherwise` unless one of the groups has matched.
    Condition {
        groups: Box<[usize]>,
        otherwise: Pc,
    },
    Call(Pc),
    Return,
    /// A match of what must be absent ends here. If that is before `limit`, it becomes the limit, and other matches
    /// since the `mark` are not tried. It always fails.
    Exclude {
        limit: Local,
        mark: Local,
    },
    /// Takes a character if that ends before `limit`, and goes to `again`. Going on from here is left as a choice.
    /// It fails if the limit is at the start, which the local after it holds.
    Extend {
        limit: Local,
        again: Pc,
    },
}

/// The index of a [`Context`].
#[derive(Clone, Copy, PartialEq)]
pub struct ContextId(pub u32);

/// What, besides the position, decides whether matching from an instruction succeeds.
#[derive(Clone, Copy)]
pub enum Context {
    /// Nothing more.
    Whole,
    /// Something that a search does not track, so outcomes here are not remembered.
    Untracked,
    /// Success means reaching the `Cut` at `end`, whatever surrounds it.
    Atomic { end: Pc, shortcut: Shortcut },
    /// The count of a loop, which has this many values.
    Counted { count: Local, values: u32, outer: ContextId },
    /// Whether the round of a loop has taken any text yet.
    Round { start: Local, outer: ContextId },
}

/// When a way that is known to reach a `Cut` need not be gone again.
#[derive(Clone, Copy, PartialEq)]
pub enum Shortcut {
    /// It leaves no trace.
    Always,
    /// It sets groups, which matter unless the `Recall` after the cut is known to fail.
    IfDoomed,
    Never,
}

pub struct Contexts {
    /// That of each instruction.
    pub ids: Box<[ContextId]>,
    pub all: Box<[Context]>,
}

/// A compiled pattern.
pub struct Program {
    pub(crate) code: Box<[Insn]>,
    /// Whether any outcome may be remembered.
    pub(crate) is_tracked: bool,
    /// Absent where every context is the whole, as in most patterns.
    pub(crate) contexts: Option<Box<Contexts>>,
    pub(crate) start: Start,
    pub(crate) charset: Charset,
    /// Counting the whole match.
    pub(crate) group_count: usize,
    pub(crate) local_count: u32,
    /// Whether a back-reference names a level, so that every capture must be kept.
    pub(crate) keeps_history: bool,
    pub(crate) is_linear: bool,
    pub(crate) memory: usize,
}

impl Program {
    #[inline]
    pub(crate) fn context_at(&self, pc: Pc) -> Context {
        self.contexts.as_ref().map_or(Context::Whole, |contexts| self.context(contexts.ids[pc as usize]))
    }

    #[inline]
    pub(crate) fn context(&self, id: ContextId) -> Context {
        self.contexts.as_ref().map_or(Context::Whole, |contexts| contexts.all[id.0 as usize])
    }

    /// Whether a search takes time in proportion to its text.
    ///
    /// That is not promised with back-references, conditions, calls, absent operators, groups that capture inside a
    /// look-around, or counted repeats inside each other whose counts multiply to more than a thousand.
    pub fn is_linear(&self) -> bool {
        self.is_linear
    }

    /// Whether the byte at `offset`, or the end of the text there, allows a match to start.
    #[inline]
    pub fn may_start_at(&self, text: &[u8], offset: usize) -> bool {
        self.start.first.admits(text, offset)
    }

    /// About how many bytes it holds.
    pub fn memory(&self) -> usize {
        self.memory
    }
}

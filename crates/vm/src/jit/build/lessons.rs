//! What one pass over a function teaches the next.
//!
//! A pass hopes for the best: that a frame need not be written, and that a loop leaves a register or a fact alone. Where
//! it finds otherwise it notes that here, and goes on. The first pass that learns nothing has built a correct graph.

use super::facts::{Changes, Type};
use crate::object::{FastMap, Func, Gc};

/// An inlined frame, by the calls that lead to it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PathId(pub u32);

/// What a loop does to a register.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Variation {
    #[default]
    None,
    /// It comes round with a new value of this type.
    To(Type),
    /// It comes round with its value in the stack.
    AtHome,
}

#[derive(Clone, Default)]
pub(super) struct LoopLesson {
    pub registers: Vec<Variation>,
    pub changes: Changes,
    /// It allocates or changes an object that was made before it.
    pub touches_objects: bool,
    /// Whether its first round is built apart, once that has been decided.
    pub is_peeled: Option<bool>,
}

#[derive(Default)]
pub(super) struct Lessons {
    paths: FastMap<(PathId, usize, u64), PathId>,
    written: std::collections::HashSet<PathId, foldhash::fast::RandomState>,
    loops: FastMap<(PathId, usize), LoopLesson>,
    /// The unit calls no Ruby, and so cannot recurse.
    pub is_without_ruby_calls: bool,
    /// It has no call during which the stack can be walked.
    pub is_without_sites: bool,
    has_settled_entry: bool,
    pub has_learnt: bool,
}

impl Lessons {
    pub const ROOT: PathId = PathId(0);

    pub fn path(&mut self, caller: PathId, position: usize, callee: Gc<Func>) -> PathId {
        let next = PathId(self.paths.len() as u32 + 1);
        *self.paths.entry((caller, position, callee.value().bits())).or_insert(next)
    }

    pub fn is_written(&self, frame: PathId) -> bool {
        self.written.contains(&frame)
    }

    pub fn write(&mut self, frame: PathId) {
        self.has_learnt |= self.written.insert(frame);
    }

    /// Notes what a whole pass has needed of the unit's entry. The first takes it to need everything, as most do.
    pub fn settle_entry(&mut self, calls_ruby: bool, has_sites: bool) {
        let is_first = !std::mem::replace(&mut self.has_settled_entry, true);
        let before = (self.is_without_ruby_calls, self.is_without_sites);
        self.is_without_ruby_calls = !calls_ruby && (is_first || before.0);
        // The first pass has had a poll at the entry, which is a site.
        self.is_without_sites = if is_first { !calls_ruby } else { before.1 && !has_sites };
        self.has_learnt |= (self.is_without_ruby_calls, self.is_without_sites) != before;
    }

    pub fn of_loop(&mut self, frame: PathId, head: usize) -> &mut LoopLesson {
        self.loops.entry((frame, head)).or_default()
    }
}

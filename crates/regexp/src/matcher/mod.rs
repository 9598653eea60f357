//! Searching: tries the places where a match may start, a slice of work at a time.

mod conditions;
mod machine;
mod memo;
mod slots;

use crate::program::{Pc, Program};
use machine::Machine;
use memo::Memo;
use slots::Slots;

/// The offset of a group that took no part in a match.
pub const UNSET: usize = usize::MAX;

/// How many steps a search takes before it pauses. A step is about an instruction, or a few bytes of a run.
const SLICE: isize = 1 << 14;
/// The first slice is taken in stretches that double from this, so that even a short search can start to remember.
const FIRST_STRETCH: isize = 1 << 7;
const NANOSECONDS_PER_STEP: usize = 4;

/// Where a match may start, as a byte offset.
#[derive(Clone, Copy, Debug)]
pub enum Search {
    /// The first place from here on.
    Forward(usize),
    /// The last place up to here.
    Backward(usize),
    /// Only here.
    At(usize),
}

impl Search {
    #[inline]
    fn origin(self) -> usize {
        let (Self::Forward(origin) | Self::Backward(origin) | Self::At(origin)) = self;
        origin
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Found,
    NotFound,
    /// It has done a slice of work, and can be resumed.
    Paused,
}

/// What to do on going back to a choice.
#[derive(Clone, Copy)]
enum Retry {
    /// Go on at the choice's instruction.
    Continue,
    /// Shorten the run that the instruction took, but not to before this offset.
    GiveBack(usize),
    /// Lengthen the lazy run of the instruction.
    TakeMore,
    /// Try the instruction's words from this rank on.
    Words(usize),
    /// Nothing: all has failed that followed from this state.
    Remember(memo::State),
}

#[derive(Clone, Copy)]
struct Choice {
    retry: Retry,
    pc: Pc,
    position: usize,
    /// How many changes had been made to the slots.
    changes: usize,
}

/// One search at a time, and the memory that searches reuse.
pub struct Matcher {
    search: Search,
    /// Where the attempt under way started.
    attempt: usize,
    /// Where a paused machine goes on, unless it is between two attempts.
    paused_at: Option<(Pc, usize)>,
    /// The farthest that a run has read.
    farthest: usize,
    /// The steps of the last slice.
    steps: usize,
    slots: Slots,
    choices: Vec<Choice>,
    memo: Memo,
}

impl Default for Matcher {
    fn default() -> Self {
        let (slots, choices, memo) = Default::default();
        Self { search: Search::At(0), attempt: 0, paused_at: None, farthest: 0, steps: 0, slots, choices, memo }
    }
}

impl Matcher {
    /// Starts a search of `text`, which should be valid in the program's charset.
    #[inline]
    pub fn start(&mut self, program: &Program, text: &[u8], search: Search) -> Progress {
        self.steps = 0;
        let attempt = match search {
            _ if search.origin() > text.len() => None,
            Search::At(at) => program.start.first.admits(text, at).then_some(at),
            Search::Forward(from) => program.start.earliest(text, from),
            Search::Backward(from) => Some(from),
        };
        let Some(attempt) = attempt else {
            if matches!(search, Search::Forward(_)) && !program.start.is_anchored() {
                self.steps = text.len().saturating_sub(search.origin()) / machine::SKIPPED_BYTES_PER_STEP;
            }
            return Progress::NotFound;
        };
        (self.search, self.attempt, self.paused_at) = (search, attempt, None);
        self.slots.reset(program);
        self.choices.clear();
        self.memo.reset();
        self.farthest = attempt;
        match Machine::run(self, program, text, FIRST_STRETCH.min(slice_for(program, text))) {
            Progress::Paused => self.finish_first_slice(program, text),
            progress => progress,
        }
    }

    #[inline(never)]
    fn finish_first_slice(&mut self, program: &Program, text: &[u8]) -> Progress {
        let (mut progress, mut total) = (Progress::Paused, self.steps);
        self.memo.add_steps(total);
        while progress == Progress::Paused && (total as isize) < slice_for(program, text) {
            progress = self.go_on(program, text, total as isize);
            total += self.steps;
        }
        self.steps = total;
        if progress == Progress::Paused {
            self.steps = total.max(SLICE as usize);
        }
        progress
    }

    /// Goes on with a paused search, given the same program and a text of the same length.
    pub fn resume(&mut self, program: &Program, text: &[u8]) -> Progress {
        let progress = self.go_on(program, text, slice_for(program, text));
        if progress == Progress::Paused {
            self.steps = self.steps.max(SLICE as usize);
        }
        progress
    }

    fn go_on(&mut self, program: &Program, text: &[u8], steps: isize) -> Progress {
        let position = self.paused_at.map_or(self.attempt, |(_, position)| position);
        let distance = position.abs_diff(self.search.origin()).max(self.farthest.saturating_sub(self.search.origin()));
        self.memo.consider(program, text, distance);
        let progress = Machine::run(self, program, text, steps);
        self.memo.add_steps(self.steps);
        progress
    }

    /// Searches again from the start, and remembers outcomes from the first step on. Tests compare that with `start`.
    pub fn start_remembering(&mut self, program: &Program, text: &[u8], search: Search) -> Progress {
        *self = Self { search, attempt: search.origin(), ..Self::default() };
        self.slots.reset(program);
        self.memo.add_steps(usize::MAX / 2);
        self.resume(program, text)
    }

    /// The start and end of the match that was found, and of each group. A group without an end is [`UNSET`] there.
    #[inline]
    pub fn groups(&self, program: &Program) -> &[[usize; 2]] {
        self.slots.groups(program.group_count)
    }

    /// Where the attempt started that found the match. Only `\K` makes the match start elsewhere.
    #[inline]
    pub fn attempt(&self) -> usize {
        self.attempt
    }

    /// About how many nanoseconds the last call of `start` or `resume` took. It does not depend on the clock.
    #[inline]
    pub fn work(&self) -> usize {
        self.steps * NANOSECONDS_PER_STEP
    }

    /// About how many bytes it may come to hold during the next slice.
    pub fn memory(&self) -> usize {
        growing_memory(&self.choices) + self.slots.memory() + self.memo.memory()
    }
}

/// The steps in a slice. Where bytes do not show where characters start, any one may read the text from its beginning.
#[inline]
fn slice_for(program: &Program, text: &[u8]) -> isize {
    if program.charset.is_searchable_as_bytes() { SLICE } else { (SLICE >> (text.len() >> 10).max(1).ilog2()).max(1) }
}

/// A list that grows is copied, and the allocator may keep its earlier blocks for a while.
fn growing_memory<T>(list: &Vec<T>) -> usize {
    size_of::<T>() * list.capacity().max(3 * list.len())
}

//! Remembers outcomes, so that a search tries nothing twice and takes linear time.
//!
//! What follows from an instruction that makes a choice depends only on the position and on its [`Context`]. The
//! machine notes such a *state* on its stack of choices. If it ever goes back past the note, the state has failed. If a
//! cut drops the note, the state leads to that cut.
//!
//! It costs more than most searches can gain, so it starts only once a search has taken many steps for its distance.

use foldhash::HashMap;

use super::slots::Slots;
use crate::program::{Context, Pc, Program, Shortcut};

/// How many steps a search may take for each instruction and byte, before it starts to remember.
const PATIENCE: usize = 2;
const POSITIONS_PER_WORD: usize = u64::BITS as usize;
/// States below this, which are all that a short pattern has, keep their first word of failures in a list.
const LISTED_STATES: u64 = 256;

/// An instruction and the values of its context, as one number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct State(u64);

/// What is known of a state at a position.
pub enum Outcome {
    Untracked,
    Unknown(State),
    Fails,
    /// It leads to this cut, at this position.
    Reaches(Pc, usize),
}

#[derive(Default)]
pub struct Memo {
    pub is_on: bool,
    steps: usize,
    /// How often it has gone back to a choice.
    pub retries: usize,
    /// The farthest from its origin that the search has been seen.
    distance: usize,
    /// A bit for each position. A short search needs only the list, which takes no hashing.
    first_failures: Vec<u64>,
    failures: HashMap<(State, usize), u64>,
    /// Where the cut was reached.
    successes: HashMap<(State, usize), usize>,
}

impl Memo {
    #[inline]
    pub fn reset(&mut self) {
        self.retries = 0;
        if self.steps > 0 {
            (self.is_on, self.steps, self.distance) = (false, 0, 0);
            self.first_failures.clear();
            self.failures.clear();
            self.successes.clear();
        }
    }

    pub fn memory(&self) -> usize {
        // While a table doubles, the old one is still there.
        3 * size_of::<(State, usize, u64, u8)>() * (self.failures.capacity() + self.successes.capacity())
    }

    pub fn add_steps(&mut self, steps: usize) {
        self.steps += steps;
    }

    /// Decides whether to start, for a search that has been `distance` bytes from its origin.
    pub fn consider(&mut self, program: &Program, text: &[u8], distance: usize) {
        self.distance = self.distance.max(distance);
        let allowed = (PATIENCE * program.code.len()).saturating_mul(self.distance + 1);
        // Where the list serves, remembering costs little, so going back every few bytes is reason enough.
        let repeats_itself = text.len() < POSITIONS_PER_WORD && 4 * self.retries > text.len();
        self.is_on |= (self.steps > allowed || repeats_itself) && program.is_tracked;
    }

    #[inline(never)]
    pub fn look_up(&self, program: &Program, slots: &Slots, pc: Pc, position: usize) -> Outcome {
        let Context::Whole = program.context_at(pc) else {
            return self.look_up_in_context(program, slots, pc, position);
        };
        let state = State(pc.into());
        if self.has_failed(state, position) { Outcome::Fails } else { Outcome::Unknown(state) }
    }

    #[inline(never)]
    fn look_up_in_context(&self, program: &Program, slots: &Slots, pc: Pc, position: usize) -> Outcome {
        let Some((state, context)) = state(program, slots, pc, position) else { return Outcome::Untracked };
        if self.has_failed(state, position) {
            return Outcome::Fails;
        }
        match self.known_cut(state, context, position) {
            Some((end, reached, Shortcut::Always)) => Outcome::Reaches(end, reached),
            Some((end, reached, Shortcut::IfDoomed)) if self.is_doomed(program, slots, end + 1, reached) => {
                Outcome::Reaches(end, reached)
            }
            _ => Outcome::Unknown(state),
        }
    }

    #[inline]
    fn has_failed(&self, state: State, position: usize) -> bool {
        let failures = match listed_place(state, position) {
            Some(place) => self.first_failures.get(place),
            None => self.failures.get(&(state, position / POSITIONS_PER_WORD)),
        };
        failures.is_some_and(|bits| bits >> (position % POSITIONS_PER_WORD) & 1 == 1)
    }

    /// The cut that a state is known to lead to, and the position there.
    fn known_cut(&self, state: State, context: Context, position: usize) -> Option<(Pc, usize, Shortcut)> {
        let Context::Atomic { end, shortcut } = context else { return None };
        Some((end, *self.successes.get(&(state, position))?, shortcut))
    }

    /// Whether going on from a `Recall` is known to fail, perhaps only after more cuts.
    fn is_doomed(&self, program: &Program, slots: &Slots, mut pc: Pc, mut position: usize) -> bool {
        while let Some((state, context)) = state(program, slots, pc, position) {
            match self.known_cut(state, context, position) {
                Some((end, reached, Shortcut::IfDoomed)) => (pc, position) = (end + 1, reached),
                _ => return self.has_failed(state, position),
            }
        }
        false
    }

    #[inline(never)]
    pub fn add_failure(&mut self, state: State, position: usize) {
        let failures = match listed_place(state, position) {
            Some(place) => {
                if place >= self.first_failures.len() {
                    self.first_failures.resize(place + 1, 0);
                }
                &mut self.first_failures[place]
            }
            None => self.failures.entry((state, position / POSITIONS_PER_WORD)).or_default(),
        };
        *failures |= 1 << (position % POSITIONS_PER_WORD);
    }

    pub fn add_success(&mut self, state: State, position: usize, reached: usize) {
        self.successes.insert((state, position), reached);
    }
}

#[inline]
fn listed_place(state: State, position: usize) -> Option<usize> {
    (state.0 < LISTED_STATES && position < POSITIONS_PER_WORD).then_some(state.0 as usize)
}

/// The state of the machine, and the context that says what success is.
#[inline(always)]
fn state(program: &Program, slots: &Slots, pc: Pc, position: usize) -> Option<(State, Context)> {
    let (mut context, mut digits, mut empty_rounds, mut rounds) = (program.context_at(pc), 0_u64, 0, 1);
    let append = |digits: u64, digit: usize, radix: usize| digits.checked_mul(radix as u64)?.checked_add(digit as u64);
    loop {
        match context {
            Context::Untracked => return None,
            Context::Counted { count, values, outer } => {
                (digits, context) = (append(digits, slots.get(count), values as usize)?, program.context(outer));
            }
            // If an outer round has taken no text, neither have those inside it. So counting them is enough.
            Context::Round { start, outer } => {
                (empty_rounds, rounds, context) =
                    (empty_rounds + usize::from(slots.get(start) == position), rounds + 1, program.context(outer));
            }
            context => {
                let digits = append(append(digits, empty_rounds, rounds)?, pc as usize, program.code.len())?;
                return Some((State(digits), context));
            }
        }
    }
}

//! Searching within the host's limits.
//!
//! The engine can neither poll nor resume, so a search first gets a small allowance of backtracks, which nearly every
//! search is content with. One that is not goes on a start at a time, each with a growing allowance, and pays for
//! every allowance that it uses up. In between, the clock and the interrupt flag are read.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::engine::{Bounds, Failure, Program, Scratch, Search};
use crate::prelude::*;

/// The first allowance, and the smaller one that lets fuel be counted closely.
const FIRST_ALLOWANCE: u64 = 1 << 21;
const FIRST_ALLOWANCE_OF_FUEL: u64 = 1 << 10;
/// Any backtrack may be followed by a walk over the whole text. Under a limit, the first run walks at most this far.
const FIRST_WALK: u64 = 1 << 24;
/// One start gives up, as `/^(a*)*$/` may, after this many backtracks and some for each byte of the text.
const LAST_ALLOWANCE: u64 = 100_000_000;
const BACKTRACKS_PER_BYTE: u64 = 64;
const NANOSECONDS_PER_BACKTRACK: u64 = 16;
/// Starts that fail within their first allowance are paid for this many at a time.
const STARTS_PER_CHARGE: usize = 256;
const NANOSECONDS_PER_START: u64 = 64;

/// Whether `program` matches in `text`. The groups are left in `scratch`.
#[inline]
pub fn search(
    cx: &Cx<'_>,
    program: &Program,
    text: &[u8],
    search: Search,
    timeout: Option<Duration>,
    mut scratch: Option<&mut Scratch>,
) -> Result<bool> {
    let (Search::Forward(start) | Search::Backward(start) | Search::At(start)) = search;
    if i32::try_from(text.len()).is_err() {
        return Err(cx.error(class::REGEXP_ERROR, "string too long to match"));
    }
    if start > text.len() {
        return Ok(false);
    }
    let limits = cx.limits();
    if timeout.is_none() && limits.fuel.is_none() && limits.timeout.is_none() && limits.memory.is_none() {
        let bounds = Bounds { time: None, backtracks: FIRST_ALLOWANCE, bytes: None };
        let outcome = match search {
            Search::At(start) => program.match_at(text, start, scratch.as_deref_mut()),
            Search::Forward(_) if program.can_skip() => program.run(text, search, bounds, scratch.as_deref_mut()),
            _ => Err(Failure::OutOfBacktracks),
        };
        if let Ok(is_found) = outcome {
            return Ok(is_found);
        }
    }
    let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
    Meter { cx, program, text, deadline, scratch }.search(search)
}

struct Meter<'a> {
    cx: &'a Cx<'a>,
    program: &'a Program,
    text: &'a [u8],
    /// The end of the script's own timeout.
    deadline: Option<Instant>,
    scratch: Option<&'a mut Scratch>,
}

impl Meter<'_> {
    #[inline(never)]
    fn search(&mut self, search: Search) -> Result<bool> {
        let len = self.text.len();
        match search {
            Search::Forward(start) if !self.program.sees_search_start() && !self.program.can_skip() => {
                self.try_each(start..=len)
            }
            Search::Forward(start) if !self.program.sees_search_start() => {
                let allowance = self.first_allowance().min(FIRST_WALK / (len - start + 1) as u64 + 1);
                match self.run(search, allowance)? {
                    Some(is_found) => self.pay_for_walk(start, is_found),
                    None => self.try_each(start..=len),
                }
            }
            Search::Backward(start) if !self.program.sees_search_start() => self.try_each((0..=start).rev()),
            Search::Forward(start) | Search::At(start) => {
                let is_found = self.insist(search)?;
                if is_found || matches!(search, Search::Forward(_)) {
                    self.pay_for_walk(start, is_found)
                } else {
                    Ok(false)
                }
            }
            Search::Backward(_) => self.insist(search),
        }
    }

    fn first_allowance(&self) -> u64 {
        if self.cx.limits().fuel.is_some() { FIRST_ALLOWANCE_OF_FUEL } else { FIRST_ALLOWANCE }
    }

    /// Pays a nanosecond for each byte up to the end of the match, or of the text if that is not known.
    fn pay_for_walk(&self, start: usize, is_found: bool) -> Result<bool> {
        if self.cx.limits().fuel.is_some() {
            let groups = self.scratch.as_ref().filter(|_| is_found).and_then(|scratch| scratch.groups(0));
            let end = groups.map_or(if is_found { start } else { self.text.len() }, |groups| groups.whole().end);
            self.cx.charge(end.saturating_sub(start) as u64)?;
        }
        Ok(is_found)
    }

    fn try_each(&mut self, starts: impl Iterator<Item = usize>) -> Result<bool> {
        for (count, start) in (1..).zip(starts) {
            if self.program.is_boundary(self.text, start) && self.insist(Search::At(start))? {
                return Ok(true);
            }
            if count % STARTS_PER_CHARGE == 0 {
                self.cx.charge(STARTS_PER_CHARGE as u64 * NANOSECONDS_PER_START)?;
            }
        }
        Ok(false)
    }

    /// Runs the engine with ever larger allowances.
    fn insist(&mut self, search: Search) -> Result<bool> {
        let last = LAST_ALLOWANCE + BACKTRACKS_PER_BYTE * self.text.len() as u64;
        let mut allowance = self.first_allowance();
        loop {
            match self.run(search, allowance)? {
                Some(is_found) => return Ok(is_found),
                None if allowance == last => return Err(self.out_of_time()),
                None => allowance = last.min(allowance * 4),
            }
        }
    }

    /// Runs the engine once, and gives `None` if the allowance was too small.
    fn run(&mut self, search: Search, backtracks: u64) -> Result<Option<bool>> {
        let (cx, limits) = (self.cx, self.cx.limits());
        if limits.interrupt.load(Ordering::Relaxed) && limits.interrupt.swap(false, Ordering::Relaxed) {
            return Err(cx.halt(Halt::Interrupted));
        }
        let own_time = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let time = own_time.into_iter().chain(cx.time_left()).min();
        if time == Some(Duration::ZERO) {
            return Err(self.out_of_time());
        }
        // The engine counts whole milliseconds, and must not stop short of the deadline.
        let time = time.map(|time| time.saturating_add(Duration::from_millis(1)));
        let bounds = Bounds { time, backtracks, bytes: limits.memory };
        match self.program.run(self.text, search, bounds, self.scratch.as_deref_mut()) {
            Ok(is_found) => Ok(Some(is_found)),
            Err(Failure::OutOfBacktracks) if limits.fuel.is_none() => Ok(None),
            Err(Failure::OutOfBacktracks) => cx.charge(backtracks * NANOSECONDS_PER_BACKTRACK).map(|()| None),
            Err(Failure::OutOfTime) => Err(self.out_of_time()),
            Err(Failure::OutOfMemory) if limits.memory.is_some() => Err(cx.halt(Halt::Memory)),
            Err(Failure::OutOfMemory) => Err(cx.error(class::REGEXP_ERROR, "too many places to backtrack to")),
            Err(Failure::Other(message)) => Err(cx.error(class::REGEXP_ERROR, message)),
        }
    }

    fn out_of_time(&self) -> Error {
        if self.cx.time_left() == Some(Duration::ZERO) {
            return self.cx.halt(Halt::Timeout);
        }
        self.cx.error(class::REGEXP_TIMEOUT_ERROR, "regexp match timeout")
    }
}

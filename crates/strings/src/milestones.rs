//! Milestones: evenly spaced positions in a long string, so that a seek from afar has only a short way to walk.
//!
//! They are laid only as seeks call for them, and are dropped when the string changes other than by growing.

use crate::spill::Position;

/// The number of characters from one milestone to the next.
pub(crate) const SPACING: usize = 512;

#[derive(Default)]
pub(crate) struct Milestones(Vec<Position>);

impl Milestones {
    /// Lays at most `count` more, stopping at one that `is_past` the goal. `walk` goes from a position to a character.
    pub fn extend(
        &mut self,
        count: usize,
        is_past: impl Fn(Position) -> bool,
        walk: impl Fn(Position, usize) -> Position,
    ) {
        for _ in 0..count {
            let last = self.0.last().copied().unwrap_or_default();
            if is_past(last) {
                break;
            }
            match walk(last, last.chars + SPACING) {
                next if next.chars == last.chars + SPACING => self.0.push(next),
                _ => break,
            }
        }
    }

    /// The last one that is not past the goal, or else the start of the string.
    pub fn last_before(&self, is_past: impl Fn(Position) -> bool) -> Position {
        self.0[..self.0.partition_point(|&at| !is_past(at))].last().copied().unwrap_or_default()
    }

    pub fn allocated_bytes(&self) -> usize {
        size_of::<Milestones>() + self.0.capacity() * size_of::<Position>()
    }
}

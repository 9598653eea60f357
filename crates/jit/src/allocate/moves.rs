//! Puts moves that are meant to happen at once into an order in which none spoils another.

use super::Location;
use crate::x64::registers::SCRATCH;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Move {
    pub to: Location,
    pub from: Location,
}

/// Passes on each of `moves`, whose targets all differ. A cycle is broken through [`SCRATCH`].
pub(crate) fn sequence(moves: &mut [Move], mut make: impl FnMut(Move)) {
    let mut pending = moves.len();
    while pending > 0 {
        let before = pending;
        for index in (0..before).rev() {
            let next = moves[index];
            if next.to != next.from {
                if moves[..pending].iter().any(|other| other.from == next.to) {
                    continue;
                }
                make(next);
            }
            pending -= 1;
            moves.swap(index, pending);
        }
        if pending == before {
            // Only cycles are left. The one that is broken here is done with before another has to be.
            let (blocked, scratch) = (moves[0].from, Location::Register(SCRATCH));
            make(Move { to: scratch, from: blocked });
            moves[0].from = scratch;
        }
    }
}

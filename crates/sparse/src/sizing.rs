//! How many slots a block has for how many entries.

use crate::compare::MAX_LANES;

/// The capacities and slots of the smaller hashed blocks. Each is the roomiest that, with 8-byte values, takes less
/// memory than JudyL does for the same entries. Larger blocks are at most three quarters full.
const STEPS: [(usize, usize); 4] = [(23, 29), (31, 40), (51, 55), (64, 83)];

/// The number of slots for `entries`. Beyond [`MAX_LANES`], at least two of them are spare.
pub fn slots_for(entries: usize) -> usize {
    match entries {
        0..=4 => entries.max(1),
        5..=8 => entries.next_multiple_of(2),
        9..=MAX_LANES => entries.next_multiple_of(4),
        _ => match STEPS.iter().find(|&&(capacity, _)| entries <= capacity) {
            Some(&(_, slots)) => slots,
            None => entries.saturating_add(entries.div_ceil(3)),
        },
    }
}

/// The number of entries at which a block of `slots` counts as full.
#[inline]
pub fn capacity_of(slots: usize) -> usize {
    if slots <= MAX_LANES {
        return slots;
    }
    STEPS.iter().find(|&&(_, step)| step == slots).map_or(slots * 3 / 4, |&(capacity, _)| capacity)
}

/// The least capacity to grow to from a full block: the next step, or a fifth more beyond the steps.
pub fn next_capacity(capacity: usize) -> usize {
    let (last_step, _) = STEPS[STEPS.len() - 1];
    capacity + if capacity < last_step { 1 } else { capacity / 5 }
}

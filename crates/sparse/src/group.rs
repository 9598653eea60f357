//! The keys of a large table: groups of eight, probed in turn from the one that a key hashes to.
//!
//! Invariants: a group's keys are packed at its front, and it counts the keys that passed over it because it was
//! full. A search stops at a group that none has passed, so removal leaves no tombstones.

use crate::compare;

/// The number of keys in a group.
pub const LANES: usize = 8;

/// Up to [`LANES`] keys. All zeroes is an empty group.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Group {
    len: u16,
    /// Sticks at the maximum, where the true count is no longer known.
    passed: u16,
    keys: [u32; LANES],
}

impl Group {
    #[inline]
    pub fn keys(&self) -> &[u32] {
        &self.keys[..usize::from(self.len)]
    }
}

/// The group where the search for `key` starts: Fibonacci hashing, scaled to any number of groups.
#[inline(always)]
fn home(key: u32, group_count: usize) -> usize {
    ((u64::from(key.wrapping_mul(0x9E37_79B9)) * group_count as u64) >> 32) as usize
}

#[inline(always)]
fn following(index: usize, group_count: usize) -> usize {
    if index + 1 == group_count { 0 } else { index + 1 }
}

/// The slot that holds `key`, counting [`LANES`] slots to a group.
#[inline(always)]
pub fn find(groups: &[Group], key: u32) -> Option<usize> {
    let start = home(key, groups.len());
    let mut index = start;
    loop {
        let group = groups.get(index)?;
        if let Some(lane) = compare::position(&group.keys, group.len.into(), key) {
            return Some(index * LANES + lane);
        }
        index = following(index, groups.len());
        if group.passed == 0 || index == start {
            return None;
        }
    }
}

/// Adds `key`, which must be absent, to `groups`, which must have a vacancy. Returns its slot.
pub fn add(groups: &mut [Group], key: u32) -> usize {
    let mut index = home(key, groups.len());
    loop {
        let group = &mut groups[index];
        let lane = usize::from(group.len);
        if lane < LANES {
            group.keys[lane] = key;
            group.len += 1;
            return index * LANES + lane;
        }
        group.passed = group.passed.saturating_add(1);
        index = following(index, groups.len());
    }
}

/// Replaces the key in `slot`, which must be occupied, by the last of its group. Returns the slot that one left.
pub fn remove(groups: &mut [Group], slot: usize) -> usize {
    let (owner, lane) = (slot / LANES, slot % LANES);
    let mut index = home(groups[owner].keys[lane], groups.len());
    while index != owner {
        if groups[index].passed != u16::MAX {
            groups[index].passed -= 1;
        }
        index = following(index, groups.len());
    }
    let group = &mut groups[owner];
    group.len -= 1;
    let last = usize::from(group.len);
    group.keys[lane] = group.keys[last];
    owner * LANES + last
}

//! The keys of a large table: their hashes in ascending order, each at or soon after its *home* slot.
//!
//! Invariants: no vacancy lies between a hash and its home, and the last slot holds [`VACANT`], which ends every scan.
//! The order keeps nearly every hash within a [`WINDOW`] of its home, and tells a search when to give up.

use std::ops::Range;

use crate::compare;

/// The number of slots that a search compares at once.
const WINDOW: usize = 8;

/// What an empty slot holds. The one key that hashes to this has the last slot to itself.
const VACANT: u32 = u32::MAX;

/// Fibonacci hashing. It can be undone, so a slot need not hold the key as well.
#[inline(always)]
fn hash_of(key: u32) -> u32 {
    key.wrapping_mul(0x9E37_79B9)
}

#[inline(always)]
fn key_of(hash: u32) -> u32 {
    hash.wrapping_mul(0x144C_BC89)
}

/// Laid out as [`Hashed::WORDS`] words and then one for each slot, so any such words are a value of this type.
#[repr(C)]
pub struct Hashed {
    /// How many slots are homes. The rest, at least `WINDOW - 1`, take the overflow from the last homes.
    homes: u32,
    /// 1 if the last slot is occupied.
    has_last: u32,
    hashes: [u32],
}

impl Hashed {
    /// The number of words before the slots.
    pub const WORDS: usize = 2;

    /// Empties every slot. There must be at least a window of them.
    pub fn reset(&mut self) {
        self.homes = (self.hashes.len() - (WINDOW - 1)) as u32;
        self.has_last = 0;
        self.hashes.fill(VACANT);
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * u64::from(self.homes)) >> 32) as usize
    }

    fn last(&self) -> usize {
        self.hashes.len() - 1
    }

    /// The first slot from `from` on that holds `hash` or more.
    fn seek(&self, from: usize, hash: u32) -> usize {
        from + self.hashes[from..].iter().take_while(|&&held| held < hash).count()
    }

    /// The slot that holds `key`.
    #[inline(always)]
    pub fn find(&self, key: u32) -> Option<usize> {
        let hash = hash_of(key);
        if hash == VACANT {
            return self.find_beyond_window(hash);
        }
        let home = self.home(hash);
        // SAFETY: `home < homes`, and `reset` leaves `WINDOW - 1` slots after the last home, as `narrow` does.
        let window = unsafe { &*self.hashes.as_ptr().add(home).cast::<[u32; WINDOW]>() };
        match compare::matches_eight(window, hash) {
            0 if window[WINDOW - 1] > hash => None,
            0 => self.find_beyond_window(hash),
            mask => Some(home + mask.trailing_zeros() as usize),
        }
    }

    #[cold]
    #[inline(never)]
    fn find_beyond_window(&self, hash: u32) -> Option<usize> {
        if hash == VACANT {
            return (self.has_last == 1).then_some(self.last());
        }
        let slot = self.seek(self.home(hash), hash);
        (self.hashes[slot] == hash).then_some(slot)
    }

    /// The first occupied slot from `from` on, with its key.
    #[inline]
    pub fn next_key(&self, from: usize) -> Option<(usize, u32)> {
        let rest = self.hashes.get(from..=self.last()).filter(|rest| !rest.is_empty())?;
        let slot = match rest.iter().position(|&hash| hash != VACANT) {
            Some(offset) => from + offset,
            None => self.find_beyond_window(VACANT)?,
        };
        Some((slot, key_of(self.hashes[slot])))
    }

    /// Adds `key`, which must be absent, and returns its slot. Two slots must be vacant. `values` move with their keys.
    pub fn add<V: Copy>(&mut self, key: u32, values: &mut [V]) -> usize {
        let hash = hash_of(key);
        if hash == VACANT {
            self.has_last = 1;
            return self.last();
        }
        loop {
            let slot = self.seek(self.home(hash), hash);
            let vacancy = self.seek(slot, VACANT);
            if vacancy < self.last() {
                self.shift(slot..vacancy, slot + 1, values);
                self.hashes[slot] = hash;
                return slot;
            }
            self.narrow(values);
        }
    }

    /// Empties `slot`, which must be occupied, and moves the entries after it towards their homes.
    pub fn remove<V: Copy>(&mut self, slot: usize, values: &mut [V]) {
        if slot == self.last() {
            self.has_last = 0;
            return;
        }
        let mut end = slot + 1;
        while self.hashes[end] != VACANT && self.home(self.hashes[end]) < end {
            end += 1;
        }
        self.shift(slot + 1..end, slot, values);
        self.hashes[end - 1] = VACANT;
    }

    #[inline]
    fn shift<V: Copy>(&mut self, slots: Range<usize>, to: usize, values: &mut [V]) {
        if !slots.is_empty() {
            self.hashes.copy_within(slots.clone(), to);
            values.copy_within(slots, to);
        }
    }

    /// Makes room at the end by having fewer homes, so that a table's size never depends on its keys.
    #[cold]
    fn narrow<V: Copy>(&mut self, values: &mut [V]) {
        let overflow = self.hashes.len() as u32 - self.homes;
        self.homes = self.homes.saturating_sub(overflow / 4).max(1);
        let mut free = 0;
        for from in 0..self.last() {
            let hash = std::mem::replace(&mut self.hashes[from], VACANT);
            if hash != VACANT {
                let to = self.home(hash).max(free);
                (self.hashes[to], values[to]) = (hash, values[from]);
                free = to + 1;
            }
        }
    }
}

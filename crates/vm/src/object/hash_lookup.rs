//! Finding a *simple* key in a hash: an immediate or a plain string, which is hashed and compared without running Ruby.

use std::cell::Cell;

use smallvec::SmallVec;

use super::hash::{Entry, Hash, Table};
use super::objects::Objects;
use crate::value::{Raw, STRING, Value};

/// Where a key is, or the code to add it with.
pub(crate) enum Probe {
    Found(usize),
    Missing(u64),
}

/// What one place in compiled code knows of the simple key that it always looks up.
pub(crate) struct KnownKey {
    code: u64,
    /// Where it was last found. Hashes that are made alike have it in the same place.
    position: Cell<usize>,
}

/// Turns a `hash` method's integer into a code whose high and low bits are both well mixed.
#[inline(always)]
pub(crate) fn spread(hash: u64) -> u64 {
    let product = u128::from(hash << 1) * 0x9E37_79B9_7F4A_7C15;
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
pub(crate) fn is_simple(key: Value<'_>) -> bool {
    key.object().is_none_or(|object| object.class_id() == STRING)
}

impl Table {
    #[inline(always)]
    fn find(&self, code: u64, is_match: impl Fn(Raw) -> bool) -> Option<usize> {
        let holds = |entry: &Entry| entry.code == code && is_match(entry.pair[0]);
        if self.is_indexed() {
            self.index
                .find(code, |&position| holds(&self.entries[position as usize]))
                .map(|&position| position as usize)
        } else {
            self.entries.iter().position(holds)
        }
    }

    /// Where `key` itself is. That settles most lookups by an object without comparing it to another.
    #[inline]
    pub(crate) fn position_of_identical(&self, code: u64, key: Raw) -> Option<usize> {
        self.find(code, |other| other == key)
    }

    pub(crate) fn candidates(&self, code: u64) -> SmallVec<[usize; 2]> {
        let has_code = |position: &usize| self.entries[*position].code == code;
        if self.is_indexed() {
            self.index.iter_hash(code).map(|&position| position as usize).filter(has_code).collect()
        } else {
            (0..self.entries.len()).filter(has_code).collect()
        }
    }
}

/// Whether `other` is the simple `key`, or a string of its text.
#[inline(always)]
fn is_same_key(objects: &Objects, key: Raw, other: Raw) -> bool {
    other == key
        || matches!((key.as_str(), other.as_str()), (Some(left), Some(right)) if left.same_text(objects, right))
}

#[inline(always)]
fn position_of_text(objects: &Objects, pairs: &[[Raw; 2]], key: Raw) -> Option<usize> {
    let mut position = 0;
    while !is_same_key(objects, key, pairs.get(position)?[0]) {
        position += 1;
    }
    Some(position)
}

#[cold]
fn position_of_float(pairs: &[[Raw; 2]], key: Raw) -> Option<usize> {
    pairs.iter().position(|pair| pair[0].key_bits() == key.key_bits())
}

impl Objects {
    /// `key` must be simple, and never change.
    pub(crate) fn known_key(&self, key: Raw) -> KnownKey {
        KnownKey { code: self.simple_code(key), position: Cell::new(0) }
    }

    #[inline]
    pub(super) fn simple_code(&self, key: Raw) -> u64 {
        spread(self.builtin_hash(key))
    }
}

impl<'a> Hash<'a> {
    /// Looks `key` up if that runs no Ruby. An embedded hash needs no code, and gives zero for it.
    #[inline(always)]
    pub(crate) fn probe_quickly(self, objects: &Objects, key: Raw) -> Option<Probe> {
        let text = key.as_str();
        let Some(table) = self.table() else {
            let position = match text {
                None if key.as_inline_float().is_some() => position_of_float(self.pairs(), key),
                None => self.pairs().iter().position(|pair| pair[0] == key),
                Some(_) => position_of_text(objects, self.pairs(), key),
            };
            return is_simple(key).then_some(position.map_or(Probe::Missing(0), Probe::Found));
        };
        let (code, position) = if table.by_identity || key.is_immediate() {
            let code = spread(objects.identity_hash(key));
            (code, table.find(code, |other| other == key || (!table.by_identity && other.key_bits() == key.key_bits())))
        } else if is_simple(key) {
            let code = objects.simple_code(key);
            (code, table.find(code, |other| is_same_key(objects, key, other)))
        } else {
            return None;
        };
        Some(position.map_or(Probe::Missing(code), Probe::Found))
    }

    /// `Some` of the position of `key` or of its absence, if that can be known without running Ruby.
    #[inline(always)]
    pub(crate) fn position_quickly(self, objects: &Objects, key: Raw) -> Option<Option<usize>> {
        self.probe_quickly(objects, key).map(|probe| match probe {
            Probe::Found(position) => Some(position),
            Probe::Missing(_) => None,
        })
    }

    /// The value for the simple `key`, if there is one.
    #[inline(always)]
    pub(crate) fn value_of_known(self, objects: &Objects, key: Raw, known: &KnownKey) -> Option<Raw> {
        let Some(table) = self.table().filter(|table| !table.by_identity) else {
            return self.pair_at(self.position_quickly(objects, key)??).map(|pair| pair[1]);
        };
        let is_match = |other: Raw| is_same_key(objects, key, other);
        let is_there = |entry: &Entry| entry.code == known.code && is_match(entry.pair[0]);
        if !table.entries.get(known.position.get()).is_some_and(is_there) {
            known.position.set(table.find(known.code, is_match)?);
        }
        Some(table.entries[known.position.get()].pair[1])
    }

    /// Stores a pair if that runs no Ruby and breaks no iteration, whether or not the hash is frozen.
    #[inline]
    pub(crate) fn insert_quickly(self, objects: &Objects, key: Raw, value: Raw) -> bool {
        match self.probe_quickly(objects, key) {
            Some(Probe::Found(position)) => self.store_at(objects, position, value),
            Some(Probe::Missing(code)) if !self.is_iterated() => self.add(objects, code, key, value, false),
            _ => return false,
        }
        true
    }

    /// Like [`insert_quickly`](Self::insert_quickly), unless that takes memory which must be asked for.
    #[inline]
    pub(crate) fn try_insert(self, objects: &Objects, key: Raw, value: Raw) -> bool {
        self.full_bytes() == 0 && self.insert_quickly(objects, key, value)
    }

    /// Adds a pair. A key that `is_string` though it has a singleton class is copied as a plain one is.
    #[inline]
    pub(crate) fn add(self, objects: &Objects, mut code: u64, mut key: Raw, value: Raw, is_string: bool) {
        if (is_simple(key) || is_string) && !self.table().is_some_and(|table| table.by_identity) {
            key = key.as_str().map_or(key, |text| text.snapshot(objects).value());
            if self.try_embed(objects, key, value) {
                return;
            }
            if self.table().is_none() {
                code = objects.simple_code(key);
            }
        }
        self.add_entry(objects, Entry { code, pair: [key, value] });
    }

    /// Adds a pair whose key is a string that may change. Only a table can keep the code that it has now.
    pub(crate) fn add_changeable(self, objects: &Objects, code: u64, key: Raw, value: Raw) {
        let code = if self.table().is_none() && is_simple(key) { objects.simple_code(key) } else { code };
        self.add_entry(objects, Entry { code, pair: [key, value] });
    }
}

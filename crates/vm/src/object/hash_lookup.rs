//! Finding a key in a hash.
//!
//! A *simple* key, an immediate or a plain string, is hashed and compared here. Any other runs its `hash` and `eql?`,
//! which may change the hash under us, so no borrow of the table is held across them.

use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::hash::{Entry, Table};
use crate::internal::*;

/// Where a key is, or the code to add it with.
enum Probe {
    Found(usize),
    Missing(u64),
}

/// Turns a `hash` method's integer into a code whose high and low bits are both well mixed.
#[inline(always)]
fn spread(hash: u64) -> u64 {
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

    fn candidates(&self, code: u64) -> SmallVec<[usize; 2]> {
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
fn is_same_key(vm: &Vm, key: Raw, other: Raw) -> bool {
    other == key || matches!((key.as_str(), other.as_str()), (Some(left), Some(right)) if left.same_text(vm, right))
}

impl Vm {
    #[inline]
    pub(super) fn simple_code(&self, key: Raw) -> u64 {
        spread(self.builtin_hash(key))
    }
}

impl<'a> Hash<'a> {
    /// Looks `key` up if that runs no Ruby. An embedded hash needs no code, and gives zero for it.
    #[inline(always)]
    fn probe_quickly(self, vm: &Vm, key: Raw) -> Option<Probe> {
        let text = key.as_str();
        let Some(table) = self.table() else {
            let position = match text {
                None => self.pairs().iter().position(|pair| pair[0] == key),
                Some(_) => self.pairs().iter().position(|pair| is_same_key(vm, key, pair[0])),
            };
            return is_simple(key).then_some(position.map_or(Probe::Missing(0), Probe::Found));
        };
        let (code, position) = if table.by_identity || key.is_immediate() {
            let code = spread(vm.identity_hash(key));
            (code, table.find(code, |other| other == key))
        } else if is_simple(key) {
            let code = vm.simple_code(key);
            (code, table.find(code, |other| is_same_key(vm, key, other)))
        } else {
            return None;
        };
        Some(position.map_or(Probe::Missing(code), Probe::Found))
    }

    #[inline]
    fn probe(self, cx: &mut Cx<'_>, key: Value<'_>) -> Result<Probe> {
        self.probe_quickly(cx.vm, key.raw()).map_or_else(|| self.probe_with_ruby(cx, key), Ok)
    }

    #[inline(never)]
    fn probe_with_ruby(self, cx: &mut Cx<'_>, key: Value<'_>) -> Result<Probe> {
        let code = spread(cx.hash_of(key)?);
        if self.table().is_none() && key.as_str().is_none() {
            return Ok(Probe::Missing(code));
        }
        for position in self.spill(cx.vm).candidates(code) {
            let Some((other, _)) = self.entry_at(cx, position) else { continue };
            if cx.eql(key, other)? && self.pair_at(position).is_some_and(|pair| pair[0] == other) {
                return Ok(Probe::Found(position));
            }
        }
        Ok(Probe::Missing(code))
    }

    /// `Some` of the position of `key` or of its absence, if that can be known without running Ruby.
    #[inline(always)]
    pub(crate) fn position_quickly(self, vm: &Vm, key: Raw) -> Option<Option<usize>> {
        self.probe_quickly(vm, key).map(|probe| match probe {
            Probe::Found(position) => Some(position),
            Probe::Missing(_) => None,
        })
    }

    /// Stores a pair if that runs no Ruby and breaks no iteration, whether or not the hash is frozen.
    #[inline]
    pub(crate) fn insert_quickly(self, vm: &Vm, key: Raw, value: Raw) -> bool {
        match self.probe_quickly(vm, key) {
            Some(Probe::Found(position)) => self.store_at(vm, position, value),
            Some(Probe::Missing(code)) if !self.is_iterated() => self.add(vm, code, key, value),
            _ => return false,
        }
        true
    }

    /// Like [`insert_quickly`](Self::insert_quickly), unless that takes memory which must be asked for.
    #[inline]
    pub(crate) fn try_insert(self, vm: &Vm, key: Raw, value: Raw) -> bool {
        self.full_bytes() == 0 && self.insert_quickly(vm, key, value)
    }

    #[inline]
    fn add(self, vm: &Vm, mut code: u64, mut key: Raw, value: Raw) {
        let is_string = |key: Raw| key.as_str().is_some() && vm.real_class(key).id == STRING;
        if (is_simple(key) || is_string(key)) && !self.table().is_some_and(|table| table.by_identity) {
            key = key.as_str().map_or(key, |text| text.snapshot(vm).value());
            if self.try_embed(vm, key, value) {
                return;
            }
            if self.table().is_none() {
                code = vm.simple_code(key);
            }
        }
        self.add_entry(vm, Entry { code, pair: [key, value] });
    }

    /// The value for `key`, ignoring the default.
    #[inline]
    pub fn get<'s, 'v>(self, cx: &mut Cx<'s>, key: impl Into<Value<'v>>) -> Result<Option<Value<'s>>> {
        Ok(match self.probe(cx, key.into())? {
            Probe::Found(position) => self.pair_at(position).map(|pair| cx.keep(pair[1])),
            Probe::Missing(_) => None,
        })
    }

    /// Stores a pair. A String key is copied and frozen.
    pub fn insert<'k, 'v>(self, cx: &mut Cx<'_>, key: impl Into<Value<'k>>, value: impl Into<Value<'v>>) -> Result<()> {
        self.insert_pair(cx, key.into(), value.into())
    }

    fn insert_pair(self, cx: &mut Cx<'_>, key: Value<'_>, value: Value<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        match self.probe(cx, key)? {
            Probe::Found(position) => self.store_at(cx.vm, position, value.raw()),
            _ if self.is_iterated() => return Err(cx.runtime_error("can't add a new key into hash during iteration")),
            Probe::Missing(code) => {
                cx.vm.make_room_to_grow(self.full_bytes(), 2 * self.full_bytes())?;
                self.add(cx.vm, code, key.raw(), value.raw());
            }
        }
        Ok(())
    }

    pub fn remove<'s, 'v>(self, cx: &mut Cx<'s>, key: impl Into<Value<'v>>) -> Result<Option<Value<'s>>> {
        cx.check_frozen(self)?;
        Ok(match self.probe(cx, key.into())? {
            Probe::Found(position) => self.take_at(cx.vm, position).map(|value| cx.keep(value)),
            Probe::Missing(_) => None,
        })
    }

    /// Hashes every key again.
    pub fn rehash(self, cx: &mut Cx<'_>) -> Result<()> {
        if self.is_iterated() {
            return Err(cx.runtime_error("rehash during iteration"));
        }
        self.reinsert(cx, self.is_by_identity(cx))
    }

    pub fn compare_by_identity(self, cx: &mut Cx<'_>) -> Result<()> {
        if self.is_by_identity(cx) {
            return Ok(());
        }
        if self.is_iterated() {
            return Err(cx.runtime_error("compare_by_identity during iteration"));
        }
        self.reinsert(cx, true)
    }

    fn reinsert(self, cx: &mut Cx<'_>, by_identity: bool) -> Result<()> {
        cx.check_frozen(self)?;
        let fresh = cx.hash_with_capacity(self.count())?;
        if by_identity {
            fresh.set_entries(cx.vm, Vec::new(), true);
        }
        fresh.merge(cx, self)?;
        self.replace(cx, fresh)
    }

    /// Stores every pair of `other`.
    pub fn merge(self, cx: &mut Cx<'_>, other: Hash<'_>) -> Result<()> {
        other.for_each(cx, |cx, key, value| self.insert(cx, key, value).map(ControlFlow::Continue)).map(drop)
    }

    /// Runs `visit` on each pair, in a scope of its own, with new keys refused meanwhile.
    pub fn for_each(
        self,
        cx: &mut Cx<'_>,
        mut visit: impl for<'t> FnMut(&mut Cx<'t>, Value<'t>, Value<'t>) -> Result<ControlFlow<()>>,
    ) -> Result<ControlFlow<()>> {
        self.begin_iteration(cx)?;
        let (mut outcome, mut from) = (Ok(ControlFlow::Continue(())), 0);
        while let (Ok(ControlFlow::Continue(())), Some(position)) = (&outcome, self.next_position(cx, from)) {
            from = position + 1;
            outcome = cx.scope(|cx| {
                let Some((key, value)) = self.entry_at(cx, position) else { return Ok(ControlFlow::Continue(())) };
                cx.poll()?;
                visit(cx, key, value)
            });
        }
        self.end_iteration(cx);
        outcome
    }
}

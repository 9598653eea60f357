//! Finding any key in a hash. That may run its `hash` and `eql?`, which may change the hash, so no borrow of the table
//! is held across them.

use std::ops::ControlFlow;

use crate::class::{Cx, Result};
use crate::object::{Hash, Probe, spread};
use crate::value::{STRING, Value};

impl<'a> Hash<'a> {
    #[inline]
    fn probe(self, cx: &mut Cx<'_>, key: Value<'_>) -> Result<Probe> {
        self.probe_quickly(cx.vm(), key.raw()).map_or_else(|| self.probe_with_ruby(cx, key), Ok)
    }

    #[inline(never)]
    fn probe_with_ruby(self, cx: &mut Cx<'_>, key: Value<'_>) -> Result<Probe> {
        let code = spread(cx.hash_of(key)?);
        if self.table().is_none() && key.as_str().is_none() {
            return Ok(Probe::Missing(code));
        }
        if let Some(position) = self.spill(cx.vm()).position_of_identical(code, key.raw()) {
            return Ok(Probe::Found(position));
        }
        for position in self.spill(cx.vm()).candidates(code) {
            let Some((other, _)) = self.entry_at(cx, position) else { continue };
            if cx.eql(key, other)? && self.pair_at(position).is_some_and(|pair| pair[0] == other) {
                return Ok(Probe::Found(position));
            }
        }
        Ok(Probe::Missing(code))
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
        self.insert_pair(cx, key.into(), value.into(), true)
    }

    /// Stores a pair under the key itself, even if that is a String.
    pub fn insert_uncopied(self, cx: &mut Cx<'_>, key: Value<'_>, value: Value<'_>) -> Result<()> {
        self.insert_pair(cx, key, value, false)
    }

    fn insert_pair(self, cx: &mut Cx<'_>, key: Value<'_>, value: Value<'_>, copies_strings: bool) -> Result<()> {
        cx.check_frozen(self)?;
        match self.probe(cx, key)? {
            Probe::Found(position) => self.store_at(cx.vm(), position, value.raw()),
            _ if self.is_iterated() => return Err(cx.runtime_error("can't add a new key into hash during iteration")),
            Probe::Missing(code) => {
                cx.vm().make_room_to_grow(self.full_bytes(), 2 * self.full_bytes())?;
                let is_string = key.as_str().is_some() && cx.vm().real_class(key).id == STRING;
                if is_string && !copies_strings && !key.is_frozen() {
                    self.add_changeable(cx.vm(), code, key.raw(), value.raw());
                } else {
                    self.add(cx.vm(), code, key.raw(), value.raw(), is_string);
                }
            }
        }
        Ok(())
    }

    pub fn remove<'s, 'v>(self, cx: &mut Cx<'s>, key: impl Into<Value<'v>>) -> Result<Option<Value<'s>>> {
        cx.check_frozen(self)?;
        Ok(match self.probe(cx, key.into())? {
            Probe::Found(position) => self.take_at(cx.vm(), position).map(|value| cx.keep(value)),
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
            fresh.set_entries(cx.vm(), Vec::new(), true);
        }
        let _ = self.for_each(cx, |cx, key, value| fresh.insert_uncopied(cx, key, value).map(ControlFlow::Continue))?;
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

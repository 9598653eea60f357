//! Hashes, as core methods see them: with the checks for frozen objects, limits and errors.

use crate::class::{Cx, Result};
use crate::object::{ENTRY_BYTES, Hash, Header, ITERATION, Proc};
use crate::runtime::limits::buffer::Buffer;
use crate::value::{Raw, Value};

/// What a hash gives for a missing key.
#[derive(Clone, Copy)]
pub enum HashDefault<'a> {
    Value(Value<'a>),
    Proc(Proc<'a>),
}

impl<'a> Hash<'a> {
    #[inline]
    pub fn len(self, _cx: &Cx<'_>) -> usize {
        self.count()
    }

    #[inline]
    pub fn is_empty(self, _cx: &Cx<'_>) -> bool {
        self.count() == 0
    }

    #[inline]
    pub fn is_by_identity(self, _cx: &Cx<'_>) -> bool {
        self.table().is_some_and(|table| table.by_identity)
    }

    /// Whether a splat passes this hash as keywords, as `ruby2_keywords` arranges.
    pub fn stands_for_keywords(self, _cx: &Cx<'_>) -> bool {
        self.0.header().has(Header::VARIANT)
    }

    pub fn stand_for_keywords(self, _cx: &mut Cx<'_>) {
        self.0.update_header(|header| header.with(Header::VARIANT, true));
    }

    /// A plain Hash with the same entries and way of comparing, and no default.
    pub fn copy<'s>(self, cx: &Cx<'s>) -> Result<Hash<'s>> {
        cx.make_room(self.count() * ENTRY_BYTES)?;
        Ok(cx.pinned(self.duplicate(cx.vm())))
    }

    pub fn default<'s>(self, cx: &Cx<'s>) -> HashDefault<'s> {
        let default = cx.keep(self.default_place().map_or(Raw::NIL, |place| *place));
        default
            .as_proc()
            .filter(|_| self.plain_default().is_none())
            .map_or(HashDefault::Value(default), HashDefault::Proc)
    }

    pub fn set_default(self, cx: &mut Cx<'_>, default: HashDefault<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        let (value, is_proc) = match default {
            HashDefault::Value(value) => (value, false),
            HashDefault::Proc(block) => (block.value(), true),
        };
        self.store_default(cx.vm(), value.raw(), is_proc);
        Ok(())
    }

    pub fn clear(self, cx: &mut Cx<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        self.set_pair_count(0);
        if let Some(table) = self.table() {
            self.set_entries(cx.vm(), Vec::new(), table.by_identity);
        }
        Ok(())
    }

    /// Takes the entries of `other`, and its way of comparing.
    pub fn replace(self, cx: &mut Cx<'_>, other: Hash<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        if self.0 == other.0 {
            return Ok(());
        }
        if self.is_iterated() {
            return Err(cx.runtime_error("can't replace hash during iteration"));
        }
        cx.make_room(other.count() * ENTRY_BYTES)?;
        self.set_pair_count(0);
        self.fill_from(cx.vm(), other);
        Ok(())
    }

    pub fn entries<'c>(self, cx: &'c Cx<'_>) -> impl Iterator<Item = (Value<'c>, Value<'c>)>
    where
        'a: 'c,
    {
        cx.vm().lend(self.outside_bytes());
        self.raw_entries()
    }

    /// The entries as they are now, all pinned.
    pub fn to_buffer<'s>(self, cx: &Cx<'s>) -> Result<Buffer<(Value<'s>, Value<'s>)>> {
        Buffer::collect(cx, self.entries(cx).map(|(key, value)| (cx.keep(key), cx.keep(value))))
    }

    /// Refuses new keys until `end_iteration`, so that positions hold.
    pub fn begin_iteration(self, cx: &mut Cx<'_>) -> Result<()> {
        if self.0.header().detail() + ITERATION >= Header::DETAIL_LIMIT {
            return Err(cx.vm().stack_overflow());
        }
        self.0.update_header(|header| header.with_detail(header.detail() + ITERATION));
        Ok(())
    }

    pub fn end_iteration(self, cx: &mut Cx<'_>) {
        if self.is_iterated() {
            self.0.update_header(|header| header.with_detail(header.detail() - ITERATION));
            self.shrink_if_sparse(cx.vm());
        }
    }

    /// The first position at or after `from` that has an entry.
    #[inline]
    pub fn next_position(self, _cx: &Cx<'_>, from: usize) -> Option<usize> {
        let Some(table) = self.table() else { return (from < self.pairs().len()).then_some(from) };
        (from.max(table.first)..table.entries.len()).find(|&position| !table.entries[position].pair[0].is_absent())
    }

    #[inline]
    pub fn entry_at<'s>(self, cx: &Cx<'s>, position: usize) -> Option<(Value<'s>, Value<'s>)> {
        self.pair_at(position).map(|&mut [key, value]| (cx.keep(key), cx.keep(value)))
    }

    #[inline]
    pub fn set_value_at<'v>(self, cx: &mut Cx<'_>, position: usize, value: impl Into<Value<'v>>) -> Result<()> {
        cx.check_frozen(self)?;
        self.store_at(cx.vm(), position, value.into().raw());
        Ok(())
    }

    pub fn remove_at(self, cx: &mut Cx<'_>, position: usize) -> Result<()> {
        cx.check_frozen(self)?;
        self.take_at(cx.vm(), position);
        Ok(())
    }
}

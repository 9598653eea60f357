//! Arrays, as core methods see them: with the checks for frozen objects, limits and errors.

use std::ops;

use crate::class::{Cx, Result};
use crate::object::{Array, MAX_LEN};
use crate::runtime::limits::buffer::Buffer;
use crate::runtime::vm::Vm;
use crate::value::{Raw, Value};

impl<'a> Array<'a> {
    /// Pushes, whether or not the array is frozen. It may collect, so both must be pinned or in registers.
    #[inline(always)]
    pub(crate) fn append(self, vm: &Vm, value: Value<'_>) -> Result<()> {
        while !self.try_append(vm, value) {
            self.grow(vm, self.count() + 1)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn grow(self, vm: &Vm, needed: usize) -> Result<()> {
        let capacity = self.grown_capacity(needed);
        vm.make_room_to_grow(self.outside_bytes(), capacity.saturating_mul(8))?;
        self.move_to_buffer(vm, 0, capacity);
        Ok(())
    }

    #[inline]
    pub fn items<'c>(self, cx: &'c Cx<'_>) -> &'c [Value<'c>]
    where
        'a: 'c,
    {
        cx.vm().lend(size_of_val(self.as_slice()));
        self.as_slice()
    }

    #[inline]
    pub fn len(self, _cx: &Cx<'_>) -> usize {
        self.count()
    }

    /// How long it can become without moving.
    pub fn capacity(self, _cx: &Cx<'_>) -> usize {
        self.room()
    }

    #[inline]
    pub fn is_empty(self, _cx: &Cx<'_>) -> bool {
        self.count() == 0
    }

    #[inline]
    pub fn get<'s>(self, cx: &Cx<'s>, index: usize) -> Option<Value<'s>> {
        self.as_slice().get(index).map(|&item| cx.keep(item))
    }

    /// The elements, all pinned.
    pub fn to_buffer<'s>(self, cx: &Cx<'s>) -> Result<Buffer<Value<'s>>> {
        Buffer::collect(cx, self.as_slice().iter().map(|&item| cx.keep(item)))
    }

    /// A plain Array of the elements in `range`. It shares them only if this one does already.
    #[inline]
    pub fn subarray<'s>(self, cx: &Cx<'s>, range: ops::Range<usize>) -> Result<Array<'s>> {
        if self.store_for(range.len()).is_none() {
            cx.make_room(range.len() * 8)?;
        }
        Ok(cx.pinned(self.part(cx.vm(), range)))
    }

    /// The same where neither is about to change, so that many elements are better shared than copied.
    #[inline]
    pub fn slice<'s>(self, cx: &mut Cx<'s>, range: ops::Range<usize>) -> Result<Array<'s>> {
        self.prepare_to_share(cx.vm(), range.len());
        self.subarray(cx, range)
    }

    /// A plain Array of the same elements, which it shares if they are many.
    #[inline]
    pub fn copy<'s>(self, cx: &mut Cx<'s>) -> Result<Array<'s>> {
        self.slice(cx, 0..self.count())
    }

    /// Takes the elements of `other`, which may be this array.
    pub fn replace(self, cx: &mut Cx<'_>, other: Array<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        if self.0 == other.0 {
            return Ok(());
        }
        other.prepare_to_share(cx.vm(), other.count());
        if self.try_share(cx.vm(), other) { Ok(()) } else { self.splice_array(cx, 0..self.count(), other) }
    }

    /// Checks that the array may change, and gives it elements of its own.
    #[inline]
    fn prepare_change(self, cx: &mut Cx<'_>) -> Result<()> {
        cx.check_frozen(self)?;
        if self.shares() {
            cx.make_room(self.count() * 8)?;
            cx.vm().lend(self.count() * 8);
            self.move_to_buffer(cx.vm(), 0, self.count());
        }
        Ok(())
    }

    /// Stores at `index`, padding with `nil` up to it.
    #[inline]
    pub fn set<'v>(self, cx: &mut Cx<'_>, index: usize, value: impl Into<Value<'v>>) -> Result<()> {
        let value = value.into();
        self.prepare_change(cx)?;
        if index > self.count() {
            self.pad(cx, index)?;
        }
        match self.elements().get_mut(index) {
            Some(place) => *place = value.raw(),
            None => self.append(cx.vm(), value)?,
        }
        cx.vm().barrier(self.0, value);
        Ok(())
    }

    /// Stores `value` throughout `range`. The array grows to its end, with `nil` in any gap.
    pub fn fill(self, cx: &mut Cx<'_>, range: ops::Range<usize>, value: Value<'_>) -> Result<()> {
        self.prepare_change(cx)?;
        if range.end > self.count() {
            self.set(cx, range.end - 1, Value::NIL)?;
        }
        cx.vm().lend(range.len() * 8);
        self.elements().get_mut(range).unwrap_or_default().fill(value.raw());
        cx.vm().barrier(self.0, value);
        Ok(())
    }

    #[cold]
    fn pad(self, cx: &mut Cx<'_>, len: usize) -> Result<()> {
        if len >= MAX_LEN {
            return Err(cx.index_error(format!("index {len} too big")));
        }
        if len >= self.room() {
            self.grow(cx.vm(), len + 1)?;
        }
        self.fill_room((self.count()..len).map(|_| Raw::NIL));
        Ok(())
    }

    #[inline]
    pub fn push<'v>(self, cx: &mut Cx<'_>, value: impl Into<Value<'v>>) -> Result<()> {
        cx.check_frozen(self)?;
        self.append(cx.vm(), value.into())
    }

    #[inline]
    pub fn pop<'s>(self, cx: &mut Cx<'s>) -> Result<Option<Value<'s>>> {
        cx.check_frozen(self)?;
        let Some((&last, rest)) = self.as_slice().split_last() else { return Ok(None) };
        // SAFETY: the array only gets shorter.
        unsafe { self.set_len(rest.len()) };
        Ok(Some(cx.keep(last)))
    }

    pub fn shift<'s>(self, cx: &mut Cx<'s>) -> Result<Option<Value<'s>>> {
        let first = self.get(cx, 0);
        self.splice(cx, 0..usize::from(first.is_some()), &[])?;
        Ok(first)
    }

    pub fn truncate(self, cx: &mut Cx<'_>, len: usize) -> Result<()> {
        self.splice(cx, len.min(self.count())..self.count(), &[])
    }

    /// Replaces `range` with `values`, in amortised constant time at either end.
    pub fn splice(self, cx: &mut Cx<'_>, range: ops::Range<usize>, values: &[Value<'_>]) -> Result<()> {
        cx.check_frozen(self)?;
        let new_len = self.count() - range.len() + values.len();
        let only_loses_an_end = values.is_empty() && (range.start == 0 || range.end == self.count());
        if self.shares() && !only_loses_an_end {
            cx.make_room(new_len * 8)?;
            cx.vm().lend(new_len * 8);
        } else if new_len > self.room() || (range.start == 0 && values.len() > range.end + self.headroom()) {
            let capacity = if range.start == 0 && range.end < self.count() {
                new_len + self.count() / 2 + (self.room() - self.count()).min(self.count())
            } else {
                self.grown_capacity(new_len)
            };
            cx.vm().make_room_to_grow(self.outside_bytes(), capacity * 8)?;
        }
        let moved = if range.start == 0 { 0 } else { self.count() - range.end };
        cx.vm().lend((moved + values.len()) * 8);
        self.replace_range(cx.vm(), range, values);
        Ok(())
    }

    /// Replaces `range` with the elements of `other`, which may be this array.
    pub fn splice_array(self, cx: &mut Cx<'_>, range: ops::Range<usize>, other: Array<'_>) -> Result<()> {
        let source = if self.0 == other.0 { cx.array(other.as_slice())? } else { Array::wrap(other.0) };
        self.splice(cx, range, source.as_slice())
    }

    /// Lets `permute` move the elements about.
    pub fn reorder(self, cx: &mut Cx<'_>, permute: impl for<'v> FnOnce(&mut [Value<'v>])) -> Result<()> {
        self.prepare_change(cx)?;
        cx.vm().lend(size_of_val(self.as_slice()));
        permute(self.elements());
        // An element may have moved to the part that a collection has already scanned.
        if self.buffer().is_some_and(|buffer| buffer.unscanned > 0) {
            self.as_slice().iter().for_each(|&item| cx.vm().barrier(self.0, item));
        }
        Ok(())
    }
}

//! The list that native methods keep their scratch data and unfinished results in.

use std::ops::{Deref, DerefMut};

use smallvec::{Array as Inline, SmallVec};

use super::Claim;
use crate::internal::*;

/// What a buffer holds before it counts toward the memory limit.
const FREE_BYTES: usize = 4 << 10;
/// The most that it grows between two checks of the limits.
const STEP_BYTES: usize = 64 << 10;

/// A list that is charged to the VM as it grows, and that stops the script rather than outgrow a limit or outlast one.
pub type Buffer<T> = SmallBuffer<[T; 16]>;
/// A [`Buffer`] for text.
pub type ByteBuffer = SmallBuffer<[u8; 128]>;

/// A [`Buffer`] whose first items lie in an `A` on the stack.
pub struct SmallBuffer<A: Inline> {
    items: SmallVec<A>,
    /// The length that it may reach before the next check.
    allowed: usize,
    claim: Claim,
}

impl<A: Inline> Default for SmallBuffer<A> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<A: Inline> SmallBuffer<A> {
    const ITEM_BYTES: usize = size_of::<A::Item>();

    #[inline]
    pub fn new() -> Self {
        Self { items: SmallVec::new(), allowed: FREE_BYTES / Self::ITEM_BYTES, claim: Claim::default() }
    }

    #[inline]
    pub fn with_capacity(cx: &Cx<'_>, capacity: usize) -> Result<Self> {
        let mut buffer = Self::new();
        buffer.room(cx, capacity)?.reserve_exact(capacity);
        Ok(buffer)
    }

    #[inline]
    pub fn collect(cx: &Cx<'_>, items: impl IntoIterator<Item = A::Item>) -> Result<Self> {
        let mut buffer = Self::new();
        buffer.extend(cx, items)?;
        Ok(buffer)
    }

    /// Charges for `extra` more items, and lends the list to code that cannot fail. Should that add a few more, they
    /// are charged the next time.
    #[inline]
    pub fn room(&mut self, cx: &Cx<'_>, extra: usize) -> Result<&mut SmallVec<A>> {
        if self.items.len().saturating_add(extra) > self.allowed {
            self.grow(cx, extra)?;
        }
        Ok(&mut self.items)
    }

    /// Spare capacity is not touched, so only the length is charged.
    #[cold]
    #[inline(never)]
    fn grow(&mut self, cx: &Cx<'_>, extra: usize) -> Result<()> {
        let len = self.items.len();
        let step = len.min(STEP_BYTES / Self::ITEM_BYTES);
        let allowed = len.saturating_add(extra.max(step));
        self.claim.resize(cx, allowed.saturating_mul(Self::ITEM_BYTES))?;
        if allowed > self.items.capacity() {
            let held = len * Self::ITEM_BYTES;
            cx.vm.make_room_to_grow(held, held)?;
            self.items.try_grow(allowed.max(2 * len)).map_err(|_| cx.vm.out_of_memory())?;
        }
        self.allowed = allowed;
        Ok(())
    }

    #[inline]
    pub fn push(&mut self, cx: &Cx<'_>, item: A::Item) -> Result<()> {
        self.room(cx, 1)?.push(item);
        Ok(())
    }

    #[inline]
    pub fn extend(&mut self, cx: &Cx<'_>, items: impl IntoIterator<Item = A::Item>) -> Result<()> {
        let mut items = items.into_iter();
        self.room(cx, items.size_hint().0)?;
        items.try_for_each(|item| self.push(cx, item))
    }

    #[inline]
    pub fn pop(&mut self) -> Option<A::Item> {
        self.items.pop()
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.items.clear();
    }
}

impl<A: Inline<Item: Copy>> SmallBuffer<A> {
    #[inline]
    pub fn from_slice(cx: &Cx<'_>, items: &[A::Item]) -> Result<Self> {
        let mut buffer = Self::new();
        buffer.extend_from_slice(cx, items)?;
        Ok(buffer)
    }

    #[inline]
    pub fn extend_from_slice(&mut self, cx: &Cx<'_>, items: &[A::Item]) -> Result<()> {
        self.room(cx, items.len())?.extend_from_slice(items);
        Ok(())
    }

    /// Appends `count` of `item`.
    #[inline]
    pub fn extend_with(&mut self, cx: &Cx<'_>, item: A::Item, count: usize) -> Result<()> {
        if count > 0 {
            self.room(cx, count)?.extend(std::iter::repeat_n(item, count));
        }
        Ok(())
    }
}

impl<A: Inline> Deref for SmallBuffer<A> {
    type Target = [A::Item];

    #[inline]
    fn deref(&self) -> &[A::Item] {
        &self.items
    }
}

impl<A: Inline> DerefMut for SmallBuffer<A> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [A::Item] {
        &mut self.items
    }
}

impl<A: Inline> AsRef<[A::Item]> for SmallBuffer<A> {
    #[inline]
    fn as_ref(&self) -> &[A::Item] {
        self
    }
}

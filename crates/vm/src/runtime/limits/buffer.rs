//! The list that native methods keep their scratch data and unfinished results in.

use std::ops::{Deref, DerefMut};

use smallvec::{Array as Inline, SmallVec};

use super::memory::Claim;
use crate::class::{Cx, Result};

/// What a buffer holds before it counts toward the memory limit.
const FREE_BYTES: usize = 4 << 10;
/// The most that it grows between two checks of the limits.
const STEP_BYTES: usize = 64 << 10;

/// A list that is charged to the VM as it grows, and that stops the script rather than outgrow a limit or outlast one.
pub type Buffer<T> = SmallBuffer<[T; 16]>;

/// A [`Buffer`] for text.
pub type ByteBuffer = SmallBuffer<[u8; 128]>;

/// A [`Buffer`] whose first items lie in an `A` on the stack.
pub type SmallBuffer<A> = Charged<SmallVec<A>>;

/// A [`Buffer`] for text that is made of many short pieces. It allocates at once, and each piece then costs less.
pub type LongByteBuffer = Charged<Vec<u8>>;

/// What a [`Buffer`] keeps its items in.
pub trait List: Default + DerefMut<Target = [Self::Item]> + Extend<Self::Item> {
    type Item;

    fn capacity(&self) -> usize;
    /// Makes room for `extra` more items, and returns whether it could.
    fn try_make_room(&mut self, extra: usize) -> bool;
    fn push(&mut self, item: Self::Item);
    fn pop(&mut self) -> Option<Self::Item>;
    fn truncate(&mut self, len: usize);
    fn extend_from_slice(&mut self, items: &[Self::Item])
    where
        Self::Item: Copy;
}

/// The methods of [`List`], for a type that has them already.
macro_rules! own_methods {
    () => {
        #[inline]
        fn capacity(&self) -> usize {
            Self::capacity(self)
        }

        #[inline]
        fn try_make_room(&mut self, extra: usize) -> bool {
            self.try_reserve_exact(extra).is_ok()
        }

        #[inline]
        fn push(&mut self, item: Self::Item) {
            Self::push(self, item);
        }

        #[inline]
        fn pop(&mut self) -> Option<Self::Item> {
            Self::pop(self)
        }

        #[inline]
        fn truncate(&mut self, len: usize) {
            Self::truncate(self, len);
        }

        #[inline]
        fn extend_from_slice(&mut self, items: &[Self::Item])
        where
            Self::Item: Copy,
        {
            Self::extend_from_slice(self, items);
        }
    };
}

impl<A: Inline> List for SmallVec<A> {
    type Item = A::Item;
    own_methods!();
}

impl List for Vec<u8> {
    type Item = u8;
    own_methods!();
}

/// What every kind of [`Buffer`] is.
pub struct Charged<L> {
    items: L,
    /// The length that it may reach before the next check.
    allowed: usize,
    claim: Claim,
}

impl<L: List> Default for Charged<L> {
    #[inline]
    fn default() -> Self {
        Self::new()
    }
}

impl<L: List> Charged<L> {
    const ITEM_BYTES: usize = size_of::<L::Item>();

    #[inline]
    pub fn new() -> Self {
        Self { items: L::default(), allowed: FREE_BYTES / Self::ITEM_BYTES, claim: Claim::default() }
    }

    #[inline]
    pub fn with_capacity(cx: &Cx<'_>, capacity: usize) -> Result<Self> {
        let mut buffer = Self::new();
        if buffer.room(cx, capacity)?.try_make_room(capacity) { Ok(buffer) } else { Err(cx.vm().out_of_memory()) }
    }

    #[inline]
    pub fn collect(cx: &Cx<'_>, items: impl IntoIterator<Item = L::Item>) -> Result<Self> {
        let mut buffer = Self::new();
        buffer.extend(cx, items)?;
        Ok(buffer)
    }

    /// Charges for `extra` more items, and lends the list to code that cannot fail. Should that add a few more, they
    /// are charged the next time.
    #[inline]
    pub fn room(&mut self, cx: &Cx<'_>, extra: usize) -> Result<&mut L> {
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
            cx.vm().make_room_to_grow(held, held)?;
            if !self.items.try_make_room(allowed.max(2 * len) - len) {
                return Err(cx.vm().out_of_memory());
            }
        }
        self.allowed = allowed;
        Ok(())
    }

    #[inline(always)]
    pub fn push(&mut self, cx: &Cx<'_>, item: L::Item) -> Result<()> {
        self.room(cx, 1)?.push(item);
        Ok(())
    }

    #[inline]
    pub fn extend(&mut self, cx: &Cx<'_>, items: impl IntoIterator<Item = L::Item>) -> Result<()> {
        let mut items = items.into_iter();
        self.room(cx, items.size_hint().0)?;
        items.try_for_each(|item| self.push(cx, item))
    }

    #[inline]
    pub fn pop(&mut self) -> Option<L::Item> {
        self.items.pop()
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
    }

    #[inline]
    pub fn clear(&mut self) {
        self.items.truncate(0);
    }
}

impl<L: List<Item: Copy>> Charged<L> {
    #[inline]
    pub fn from_slice(cx: &Cx<'_>, items: &[L::Item]) -> Result<Self> {
        let mut buffer = Self::new();
        buffer.extend_from_slice(cx, items)?;
        Ok(buffer)
    }

    #[inline]
    pub fn extend_from_slice(&mut self, cx: &Cx<'_>, items: &[L::Item]) -> Result<()> {
        self.room(cx, items.len())?.extend_from_slice(items);
        Ok(())
    }

    /// Appends `count` of `item`.
    #[inline]
    pub fn extend_with(&mut self, cx: &Cx<'_>, item: L::Item, count: usize) -> Result<()> {
        if count > 0 {
            self.room(cx, count)?.extend(std::iter::repeat_n(item, count));
        }
        Ok(())
    }
}

impl<L: List> Deref for Charged<L> {
    type Target = [L::Item];

    #[inline]
    fn deref(&self) -> &[L::Item] {
        &self.items
    }
}

impl<L: List> DerefMut for Charged<L> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [L::Item] {
        &mut self.items
    }
}

impl<L: List> AsRef<[L::Item]> for Charged<L> {
    #[inline]
    fn as_ref(&self) -> &[L::Item] {
        self
    }
}

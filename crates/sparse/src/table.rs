//! The public map: an optional block, replaced by a larger one when it fills.

use std::fmt;
use std::iter::FusedIterator;

use crate::block::Block;
use crate::sizing::next_capacity;

/// A map from any `u32` to a `Copy` value of at most eight bytes. The order of its entries is unspecified.
///
/// A larger value does not compile:
///
/// ```compile_fail
/// inlay_sparse::Table::new().insert(1, [0_u64; 2]);
/// ```
pub struct Table<V: Copy> {
    block: Option<Block<V>>,
}

impl<V: Copy> Table<V> {
    /// An empty table, which allocates nothing.
    pub const fn new() -> Self {
        Self { block: None }
    }

    /// The number of entries, in constant time.
    #[inline]
    pub fn len(&self) -> usize {
        self.block.as_ref().map_or(0, Block::len)
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value for `key`.
    #[inline]
    pub fn get(&self, key: u32) -> Option<V> {
        self.block.as_ref()?.get(key)
    }

    /// Whether `key` has a value.
    #[inline]
    pub fn contains_key(&self, key: u32) -> bool {
        self.get(key).is_some()
    }

    /// Sets the value for `key`, and returns the one that it replaces.
    pub fn insert(&mut self, key: u32, value: V) -> Option<V> {
        let Some(block) = &mut self.block else {
            self.rebuild(1).add(key, value);
            return None;
        };
        if let Some(old) = block.get_mut(key) {
            return Some(std::mem::replace(old, value));
        }
        if block.len() < block.capacity() {
            block.add(key, value);
        } else {
            let capacity = next_capacity(block.capacity());
            self.rebuild(capacity).add(key, value);
        }
        None
    }

    /// Removes `key` and returns its value. The table keeps its allocation.
    pub fn remove(&mut self, key: u32) -> Option<V> {
        self.block.as_mut()?.remove(key)
    }

    /// Removes every entry and frees the allocation.
    pub fn clear(&mut self) {
        self.block = None;
    }

    /// Makes room for `additional` more entries, so that inserting them does not allocate.
    ///
    /// # Panics
    ///
    /// If the table would need more than `u32::MAX` slots.
    pub fn reserve(&mut self, additional: usize) {
        let wanted = self.len().saturating_add(additional);
        let capacity = self.block.as_ref().map_or(0, Block::capacity);
        if wanted > capacity {
            self.rebuild(wanted.max(next_capacity(capacity)));
        }
    }

    /// Calls `keep` once for each entry, and removes those that it rejects. It may change the values. A table left
    /// at most a quarter full gives its spare memory back.
    pub fn retain(&mut self, keep: impl FnMut(u32, &mut V) -> bool) {
        let Some(block) = &mut self.block else { return };
        block.retain(keep);
        let len = block.len();
        if len == 0 {
            self.clear();
        } else if len <= block.capacity() / 4 {
            self.rebuild(len);
        }
    }

    /// The keys with their values.
    #[inline]
    pub fn iter(&self) -> Iter<'_, V> {
        Iter { table: self, slot: 0, remaining: self.len() }
    }

    /// The size of the table's allocation, which excludes the word that the table itself takes.
    pub fn allocated_bytes(&self) -> usize {
        self.block.as_ref().map_or(0, Block::allocated_bytes)
    }

    fn copy_block(&self, capacity: usize) -> Block<V> {
        let mut block = Block::with_capacity(capacity);
        self.iter().for_each(|(key, value)| block.add(key, value));
        block
    }

    fn rebuild(&mut self, capacity: usize) -> &mut Block<V> {
        self.block.insert(self.copy_block(capacity))
    }
}

impl<V: Copy> Default for Table<V> {
    fn default() -> Self {
        Self::new()
    }
}

impl<V: Copy> Clone for Table<V> {
    fn clone(&self) -> Self {
        Self { block: (!self.is_empty()).then(|| self.copy_block(self.len())) }
    }
}

impl<V: Copy + fmt::Debug> fmt::Debug for Table<V> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_map().entries(self).finish()
    }
}

impl<V: Copy> Extend<(u32, V)> for Table<V> {
    fn extend<I: IntoIterator<Item = (u32, V)>>(&mut self, entries: I) {
        // Another table's entries come in the order of their hashes, and would crowd one end of a table that grew.
        let entries = entries.into_iter();
        self.reserve(entries.size_hint().0.saturating_sub(self.len()));
        for (key, value) in entries {
            self.insert(key, value);
        }
    }
}

impl<V: Copy> FromIterator<(u32, V)> for Table<V> {
    fn from_iter<I: IntoIterator<Item = (u32, V)>>(entries: I) -> Self {
        let mut table = Self::new();
        table.extend(entries);
        table
    }
}

impl<'a, V: Copy> IntoIterator for &'a Table<V> {
    type Item = (u32, V);
    type IntoIter = Iter<'a, V>;

    fn into_iter(self) -> Iter<'a, V> {
        self.iter()
    }
}

/// The entries of a [`Table`], from [`Table::iter`].
#[derive(Clone, Debug)]
pub struct Iter<'a, V: Copy> {
    table: &'a Table<V>,
    slot: usize,
    remaining: usize,
}

impl<V: Copy> Iterator for Iter<'_, V> {
    type Item = (u32, V);

    #[inline]
    fn next(&mut self) -> Option<(u32, V)> {
        self.remaining = self.remaining.checked_sub(1)?;
        let (slot, key, value) = self.table.block.as_ref()?.next_entry(self.slot)?;
        self.slot = slot + 1;
        Some((key, value))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl<V: Copy> ExactSizeIterator for Iter<'_, V> {}
impl<V: Copy> FusedIterator for Iter<'_, V> {}

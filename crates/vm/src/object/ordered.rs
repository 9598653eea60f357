//! A map by symbol that keeps the order of insertion: a sparse table of positions in a list.
//!
//! Removal leaves a gap in the list, and the gaps are closed once they are most of it.

use inlay_sparse::Table;

use crate::value::Sym;

/// The name of a removed entry.
const GAP: Sym = Sym(u32::MAX);

#[derive(Clone)]
pub(crate) struct Ordered<T> {
    positions: Table<u32>,
    entries: Vec<(Sym, T)>,
}

impl<T> Default for Ordered<T> {
    fn default() -> Self {
        Ordered { positions: Table::new(), entries: Vec::new() }
    }
}

impl<T> Ordered<T> {
    #[inline]
    pub fn get(&self, name: Sym) -> Option<&T> {
        self.positions.get(name.0).map(|position| &self.entries[position as usize].1)
    }

    #[inline]
    pub fn get_mut(&mut self, name: Sym) -> Option<&mut T> {
        self.positions.get(name.0).map(|position| &mut self.entries[position as usize].1)
    }

    #[inline]
    pub fn position(&self, name: Sym) -> Option<u32> {
        self.positions.get(name.0)
    }

    /// The value of `name`, if that is at `position`.
    #[inline]
    pub fn get_at(&mut self, position: u32, name: Sym) -> Option<&mut T> {
        self.entries.get_mut(position as usize).filter(|entry| entry.0 == name).map(|entry| &mut entry.1)
    }

    pub fn insert(&mut self, name: Sym, value: T) {
        match self.get_mut(name) {
            Some(existing) => *existing = value,
            None => {
                self.positions.insert(name.0, self.entries.len() as u32);
                if self.entries.len() < 4 {
                    self.entries.reserve_exact(1);
                }
                self.entries.push((name, value));
            }
        }
    }

    pub fn remove(&mut self, name: Sym) -> Option<T>
    where
        T: Copy,
    {
        let entry = &mut self.entries[self.positions.remove(name.0)? as usize];
        entry.0 = GAP;
        let removed = entry.1;
        if self.entries.len() > 2 * self.positions.len() {
            self.entries.retain(|entry| entry.0 != GAP);
            for (position, (name, _)) in (0..).zip(&self.entries) {
                self.positions.insert(name.0, position);
            }
        }
        Some(removed)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, &T)> {
        self.entries.iter().filter(|entry| entry.0 != GAP).map(|(name, value)| (*name, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Sym, &mut T)> {
        self.entries.iter_mut().filter(|entry| entry.0 != GAP).map(|(name, value)| (*name, value))
    }

    pub fn allocated_bytes(&self) -> usize {
        self.positions.allocated_bytes() + self.entries.capacity() * size_of::<(Sym, T)>()
    }
}

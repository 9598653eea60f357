//! A map by symbol that keeps the order of insertion: a sparse table of positions in a list.

use inlay_sparse::Table;

use crate::value::Sym;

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

    pub fn remove(&mut self, name: Sym) -> Option<T> {
        let removed = self.positions.remove(name.0)?;
        for (position, (later, _)) in (removed..).zip(&self.entries[removed as usize + 1..]) {
            self.positions.insert(later.0, position);
        }
        Some(self.entries.remove(removed as usize).1)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Sym, &T)> {
        self.entries.iter().map(|(name, value)| (*name, value))
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (Sym, &mut T)> {
        self.entries.iter_mut().map(|(name, value)| (*name, value))
    }

    pub fn allocated_bytes(&self) -> usize {
        self.positions.allocated_bytes() + self.entries.capacity() * size_of::<(Sym, T)>()
    }
}

//! Facts about objects that have no room for them, keyed by address and kept right through collections.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::hash_lookup::spread;
use super::header::Header;
use super::objects::Objects;
use super::reference::Obj;

pub(crate) type FastMap<K, V> = HashMap<K, V, foldhash::fast::RandomState>;

/// A map by addresses or object ids, which no script chooses.
pub(crate) type NearMap<K, V> = HashMap<K, V, BuildHasherDefault<NearHasher>>;

/// Keeps neighbouring keys near each other in a table, since objects are often visited in the order of their making.
#[derive(Default)]
pub(crate) struct NearHasher(u64);

impl Hasher for NearHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |key, &byte| key.rotate_left(8) ^ u64::from(byte));
    }

    #[inline]
    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    #[inline]
    fn write_usize(&mut self, key: usize) {
        self.0 = key as u64;
    }

    /// A table takes the place from the low bits, and a tag from the highest seven.
    #[inline]
    fn finish(&self) -> u64 {
        let (stretch, step) = (self.0 >> 8, self.0 >> 3 & 31);
        spread(stretch).wrapping_add(step | step << 57)
    }
}

/// Object ids are the multiples of 8 from here on. `nil` has the one before, and no other immediate has any.
pub(crate) const FIRST_OBJECT_ID: u64 = 16;

/// What a map takes, with the copy that it makes as it doubles once it is nearly full.
pub(crate) fn map_bytes<K, V, S>(map: &HashMap<K, V, S>) -> usize {
    let places = if map.len() > map.capacity() / 8 * 7 { 3 * map.capacity() } else { map.capacity() };
    places * (size_of::<(K, V)>() + 1) / 7 * 8
}

/// A weak map from objects. A header flag tells whether an object is in it, so a miss costs no lookup.
pub(crate) struct SideTable<T> {
    entries: NearMap<inlay_heap::Slot, T>,
    /// The keys added since the last collection, which are all that a minor one can free.
    recent: Vec<Obj>,
}

impl<T> Default for SideTable<T> {
    fn default() -> Self {
        SideTable { entries: NearMap::default(), recent: Vec::new() }
    }
}

impl<T> SideTable<T> {
    pub fn allocated_bytes(&self) -> usize {
        map_bytes(&self.entries) + size_of_val(&self.recent[..])
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    #[inline]
    pub fn get_mut(&mut self, object: Obj) -> Option<&mut T> {
        self.entries.get_mut(&object.0)
    }

    pub fn get_or_insert(&mut self, object: Obj, make: impl FnOnce() -> T) -> &mut T {
        self.entries.entry(object.0).or_insert_with(|| {
            self.recent.push(object);
            make()
        })
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut()
    }

    /// Drops the entries of dead objects, handing each to `dropped`.
    pub fn purge(&mut self, major: bool, survives: impl Fn(Obj) -> bool, mut dropped: impl FnMut(T)) {
        if major {
            self.entries.extract_if(|&slot, _| !survives(Obj(slot))).for_each(|(_, value)| dropped(value));
            self.entries.shrink_to(self.entries.len() * 2);
            self.recent.clear();
        }
        let dead = self.recent.drain(..).filter(|&object| !survives(object));
        dead.filter_map(|object| self.entries.remove(&object.0)).for_each(dropped);
    }

    /// Follows an object that compaction has moved, and gives its entry.
    pub fn rekey(&mut self, from: Obj, to: Obj) -> Option<&T> {
        let value = self.entries.remove(&from.0)?;
        Some(self.entries.entry(to.0).or_insert(value))
    }

    /// The same entries for the copies of their objects, which must all be old.
    pub fn copy(&self, copy_of: impl Fn(Obj) -> Obj) -> SideTable<T>
    where
        T: Clone,
    {
        let entries = self.entries.iter().map(|(&slot, value)| (copy_of(Obj(slot)).0, value.clone()));
        SideTable { entries: entries.collect(), recent: Vec::new() }
    }
}

impl Objects {
    /// A number that is this object's alone, for good.
    pub(crate) fn object_id(&self, object: Obj) -> u64 {
        if object.header().has(Header::HAS_ID)
            && let Some(id) = self.object_ids.borrow_mut().get_mut(object)
        {
            return *id;
        }
        object.update_header(|header| header.with(Header::HAS_ID, true));
        *self.object_ids.borrow_mut().get_or_insert(object, || {
            self.last_object_id.update(|id| id + 8);
            self.last_object_id.get()
        })
    }
}

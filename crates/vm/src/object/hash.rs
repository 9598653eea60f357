//! The storage of hashes, which keep the order of insertion.
//!
//! A small hash with simple keys (immediates and plain strings) is a run of pairs in its slot, and then its default
//! if it has one. Any other has a [`Table`]: a list of entries with their hash codes, and past eight entries an index.
//!
//! Invariant: an entry keeps its position while the hash is being iterated. Removal leaves a gap, which is closed when
//! room is needed or little but gaps is left.

use hashbrown::HashTable;
use inlay_heap::{Fit, SizeClass};

use super::header::{Header, Kind};
use super::objects::{Objects, UNCHECKED_BYTES};
use super::reference::{Obj, view};
use crate::value::{HASH, Raw, Value};

view!(
    /// A Hash.
    Hash, Hash, as_hash
);

/// Up to this many entries are searched one by one.
pub(crate) const SMALL: usize = 8;
/// From this many entries on, the barrier keeps the stored value instead of having the whole hash scanned again.
const LARGE: usize = 128;
/// An entry, with its share of the index.
pub(crate) const ENTRY_BYTES: usize = size_of::<Entry>() + 8;
/// `detail` is the embedded length and capacity, four bits each, then the number of iterations under way.
pub(crate) const ITERATION: u32 = 1 << 8;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub code: u64,
    /// The key, which is absent in a gap, and the value.
    pub pair: [Raw; 2],
}

#[derive(Clone)]
pub(crate) struct Table {
    pub entries: Vec<Entry>,
    /// Positions of the entries, or empty while there are few.
    pub(super) index: HashTable<u32>,
    len: usize,
    /// No entry lies before this position, so a hash used as a queue finds its first at once.
    pub(crate) first: usize,
    pub default: Raw,
    pub(crate) by_identity: bool,
    /// How many entries, from the first, a collection that is scanning this hash in pieces has yet to reach.
    pub unscanned: usize,
    counted_bytes: usize,
}

impl Table {
    fn new(entries: Vec<Entry>) -> Table {
        Table {
            len: entries.len(),
            entries,
            index: HashTable::new(),
            first: 0,
            default: Raw::NIL,
            by_identity: false,
            unscanned: 0,
            counted_bytes: 0,
        }
    }

    /// Closes the gaps, and indexes the entries if they will be many once `extra` more are added.
    fn rebuild(&mut self, extra: usize) {
        self.entries.retain(|entry| !entry.pair[0].is_absent());
        self.entries.shrink_to(4 * (self.len + extra));
        self.first = 0;
        self.make_index(self.len + extra);
    }

    /// Indexes the entries, if a table of `capacity` needs that.
    fn make_index(&mut self, capacity: usize) {
        self.index = HashTable::new();
        if capacity > SMALL {
            let code_at = |&position: &u32| self.entries[position as usize].code;
            self.index.reserve(capacity, code_at);
            for (position, entry) in (0..).zip(&self.entries) {
                if !entry.pair[0].is_absent() {
                    self.index.insert_unique(entry.code, position, code_at);
                }
            }
        }
    }

    pub(super) fn is_indexed(&self) -> bool {
        self.entries.len() > SMALL
    }
}

impl Objects {
    #[inline]
    pub(crate) fn hash_with_capacity(&self, capacity: usize) -> Hash<'static> {
        let smallest = (Header::new(Kind::Hash, HASH), self.heap.size_classes().smallest());
        let embedded = self.embedded_hash_layout(0, capacity);
        let (header, class) = embedded.unwrap_or(smallest);
        let hash = Hash::wrap(self.allocate_slot(class, header));
        if embedded.is_none() {
            hash.attach(self, Table::new(Vec::with_capacity(capacity)));
        }
        hash
    }

    /// The header and the slot for a hash of `len` pairs with room for `capacity`, if they can lie in the slot.
    #[inline]
    pub(crate) fn embedded_hash_layout(&self, len: usize, capacity: usize) -> Option<(Header, SizeClass)> {
        let classes = self.heap.size_classes();
        let class = classes.fitting(8 + 16 * capacity.min(SMALL)).filter(|_| capacity <= SMALL)?;
        Some((Header::new(Kind::Hash, HASH).with_detail(Hash::embedded_detail(len, classes.size_of(class))), class))
    }
}

impl<'a> Hash<'a> {
    /// The `detail` for `len` pairs, where the header and the room for pairs may take `bytes`.
    #[inline]
    pub(crate) fn embedded_detail(len: usize, bytes: usize) -> u32 {
        (SMALL.min(bytes.saturating_sub(8) / 16) << 4 | len) as u32
    }

    #[inline]
    fn embedded_room(self) -> usize {
        self.0.header().detail() as usize >> 4 & 0xF
    }

    /// The table of a hash that has spilled. Callers hold it only briefly, and never across a safepoint.
    #[inline(always)]
    pub(crate) fn table<'b>(self) -> Option<&'b mut Table> {
        // SAFETY: a spilled hash's body points to its table, which only `attach` and `release` free.
        self.0.header().is_spilled().then(|| unsafe { &mut *self.0.body::<*mut Table>().read() })
    }

    /// The pairs in the slot: none once the hash has spilled.
    #[inline(always)]
    pub(crate) fn pairs<'b>(self) -> &'b mut [[Raw; 2]] {
        // SAFETY: the header counts the initialised pairs, and callers hold the result only briefly.
        unsafe { std::slice::from_raw_parts_mut(self.0.body(), self.0.header().detail() as usize & 0xF) }
    }

    pub(crate) fn set_pair_count(self, count: usize) {
        self.0.update_header(|header| header.with_detail(header.detail() & !0xF | count as u32));
    }

    #[inline]
    pub(crate) fn count(self) -> usize {
        self.table().map_or(self.pairs().len(), |table| table.len)
    }

    pub(crate) fn is_large(self) -> bool {
        self.count() >= LARGE
    }

    #[inline]
    pub(crate) fn is_iterated(self) -> bool {
        self.0.header().detail() >= ITERATION
    }

    /// Whether a missing key simply gives `nil`, or which other value; `None` where a block decides.
    #[inline]
    pub(crate) fn plain_default(self) -> Option<Raw> {
        (!self.0.header().has(Header::DEFAULT_IS_PROC)).then(|| self.default_place().map_or(Raw::NIL, |place| *place))
    }

    /// Where the default is, unless the hash has no place for one. Callers hold it only briefly.
    #[inline]
    pub(crate) fn default_place<'b>(self) -> Option<&'b mut Raw> {
        match self.table() {
            Some(table) => Some(&mut table.default),
            // SAFETY: with that flag, the word after the room for pairs is in the slot and initialised.
            None if self.0.header().has(Header::HAS_DEFAULT) => unsafe {
                Some(&mut *self.0.body::<Raw>().add(2 * self.embedded_room()))
            },
            None => None,
        }
    }

    pub(crate) fn store_default(self, objects: &Objects, value: Raw, is_proc: bool) {
        match self.default_place() {
            Some(place) => *place = value,
            None if value.is_nil() => {}
            None if 16 + 16 * self.pairs().len() <= self.0.slot_size() => self.embed_default(value),
            None => self.spill(objects).default = value,
        }
        self.0.update_header(|header| header.with(Header::DEFAULT_IS_PROC, is_proc));
        objects.barrier(self.0, value);
    }

    /// Takes the word for a default from the room of an embedded hash, which must have it to spare.
    fn embed_default(self, value: Raw) {
        let sizes = Hash::embedded_detail(self.pairs().len(), self.0.slot_size() - 8);
        self.0.update_header(|header| {
            header.with_detail(header.detail() & !0xFF | sizes).with(Header::HAS_DEFAULT, true)
        });
        // SAFETY: the room has just been made to end at least a word before the slot does.
        unsafe { self.0.body::<Raw>().add(2 * self.embedded_room()).write(value) };
    }

    #[inline(always)]
    pub(crate) fn pair_at<'b>(self, position: usize) -> Option<&'b mut [Raw; 2]> {
        match self.table() {
            Some(table) => {
                table.entries.get_mut(position).map(|entry| &mut entry.pair).filter(|pair| !pair[0].is_absent())
            }
            None => self.pairs().get_mut(position),
        }
    }

    /// Every pair, while the hash does not change.
    pub(crate) fn raw_entries<'v>(self) -> impl Iterator<Item = (Value<'v>, Value<'v>)> {
        let entries = self.table().map_or(&[][..], |table| &table.entries[table.first..]);
        let spilled = entries.iter().map(|entry| entry.pair);
        self.pairs().iter().copied().chain(spilled).filter(|pair| !pair[0].is_absent()).map(|[key, value]| (key, value))
    }

    fn attach(self, objects: &Objects, table: Table) {
        let default = self.default_place().map_or(Raw::NIL, |place| *place);
        // SAFETY: the old body is overwritten straight after it is freed, and the header then describes the new one.
        unsafe {
            objects.heap.subtract_outside(self.release());
            self.0.body::<*mut Table>().write(Box::into_raw(Box::new(Table { counted_bytes: 0, default, ..table })));
        }
        self.0.update_header(|header| header.with(Header::SPILLED, true).with(Header::HAS_DEFAULT, false));
        self.set_pair_count(0);
        self.count_growth(objects);
    }

    fn count_growth(self, objects: &Objects) {
        let Some(table) = self.table() else { return };
        let bytes = size_of::<Table>() + table.entries.capacity() * size_of::<Entry>() + table.index.allocation_size();
        let counted = std::mem::replace(&mut table.counted_bytes, bytes);
        if bytes > counted {
            objects.add_outside(self.0, bytes - counted);
        }
        objects.heap.subtract_outside(counted.saturating_sub(bytes));
    }

    /// The table, made from the pairs in the slot if need be.
    pub(crate) fn spill<'b>(self, objects: &Objects) -> &'b mut Table {
        loop {
            match self.table() {
                Some(table) => return table,
                None => self.attach(objects, Table::new(self.embedded_entries(objects))),
            }
        }
    }

    fn embedded_entries(self, objects: &Objects) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.pairs().len() * 2);
        entries.extend(self.pairs().iter().map(|&pair| Entry { code: objects.simple_code(pair[0]), pair }));
        entries
    }

    /// Adds a pair in the slot if there is room. The key must be simple, new and safe from change.
    #[inline]
    pub(super) fn try_embed(self, objects: &Objects, key: Raw, value: Raw) -> bool {
        let (len, room) = (self.pairs().len(), self.embedded_room());
        let fits = len < room && self.table().is_none();
        if fits {
            // SAFETY: the header says that the slot has room for another pair.
            unsafe { self.0.body::<[Raw; 2]>().add(len).write([key, value]) };
            self.set_pair_count(len + 1);
            objects.barrier(self.0, key);
            objects.barrier(self.0, value);
        }
        fits
    }

    /// The size of the part of the table that one more entry would double, or zero.
    #[inline]
    pub(crate) fn full_bytes(self) -> usize {
        let Some(table) = self.table().filter(|table| table.counted_bytes > UNCHECKED_BYTES) else { return 0 };
        let entries_are_full = table.entries.len() == table.entries.capacity() && table.len > table.entries.len() / 2;
        let entries = if entries_are_full { size_of_val(&table.entries[..]) } else { 0 };
        entries + if table.len == table.index.capacity() { table.index.allocation_size() } else { 0 }
    }

    /// Adds an entry to the table. The key must be new, and the hash not being iterated.
    pub(super) fn add_entry(self, objects: &Objects, entry: Entry) {
        let table = self.spill(objects);
        let used = table.entries.len();
        if used == SMALL && table.len == used {
            table.make_index(table.entries.capacity().max(used + 1));
        } else if used == SMALL || (used == table.entries.capacity() && table.len <= used / 2) {
            table.rebuild(1);
            self.0.note_rearranged();
        } else if used > SMALL && table.len == table.index.capacity() {
            // If the index grew by itself, it would read the entries in no order.
            table.make_index((2 * table.len).max(SMALL + 1));
        }
        table.entries.push(entry);
        table.len += 1;
        if table.is_indexed() {
            let position = table.entries.len() as u32 - 1;
            table.index.insert_unique(entry.code, position, |&position| table.entries[position as usize].code);
        }
        self.count_growth(objects);
        entry.pair.into_iter().for_each(|value| objects.barrier(self.0, value));
    }

    /// Removes the entry at `position`, and returns its value.
    pub(crate) fn take_at(self, objects: &Objects, position: usize) -> Option<Raw> {
        let [_, value] = *self.pair_at(position)?;
        if self.table().is_none() && !self.is_iterated() {
            self.pairs().copy_within(position + 1.., position);
            self.set_pair_count(self.pairs().len() - 1);
            return Some(value);
        }
        let table = self.spill(objects);
        table.entries[position].pair = [Raw::ABSENT, Raw::NIL];
        table.len -= 1;
        if let Ok(found) = table.index.find_entry(table.entries[position].code, |&other| other as usize == position) {
            found.remove();
        }
        table.first += table.entries[table.first..].iter().take_while(|entry| entry.pair[0].is_absent()).count();
        self.shrink_if_sparse(objects);
        Some(value)
    }

    /// Keeps the cost of a walk in step with the number of entries, however many there once were.
    #[inline]
    pub(crate) fn shrink_if_sparse(self, objects: &Objects) {
        if let Some(table) = self.table()
            && table.entries.len() > LARGE + 8 * table.len
            && !self.is_iterated()
        {
            table.rebuild(0);
            self.0.note_rearranged();
            self.count_growth(objects);
        }
    }

    /// Replaces the entries, keeping the default.
    pub(crate) fn set_entries(self, objects: &Objects, entries: Vec<Entry>, by_identity: bool) {
        let mut table = Table { by_identity, ..Table::new(entries) };
        table.rebuild(0);
        self.attach(objects, table);
        objects.touch(self.0);
    }

    /// A plain Hash with the same entries and way of comparing, and no default.
    pub(crate) fn duplicate(self, objects: &Objects) -> Hash<'static> {
        let copy = objects.hash_with_capacity(self.pairs().len());
        copy.fill_from(objects, self);
        copy
    }

    /// Gives an empty hash the entries of `other`.
    pub(crate) fn fill_from(self, objects: &Objects, other: Hash<'_>) {
        match other.table() {
            None if other.pairs().iter().all(|&[key, value]| self.try_embed(objects, key, value))
                && self.table().is_none() => {}
            None => self.set_entries(objects, other.embedded_entries(objects), false),
            Some(table) if table.is_indexed() && table.len == table.entries.len() => {
                self.attach(objects, Table { unscanned: 0, ..table.clone() });
                objects.touch(self.0);
            }
            Some(table) => {
                let entries = table.entries.iter().filter(|entry| !entry.pair[0].is_absent());
                self.set_entries(objects, entries.copied().collect(), table.by_identity);
            }
        }
    }

    /// Gives a hash, whose words are copied from another, a table of its own.
    pub(super) fn unshare_table(self, objects: &Objects) {
        if let Some(table) = self.table().map(|shared| shared.clone()) {
            // SAFETY: the other hash frees the table that the body has pointed to until now.
            unsafe { self.0.body::<*mut Table>().write(Box::into_raw(Box::new(Table { counted_bytes: 0, ..table }))) };
            self.count_growth(objects);
        }
    }

    /// Replaces the hash code of each entry of a table, in order.
    pub(crate) fn set_codes(self, objects: &Objects, codes: impl Iterator<Item = u64>) {
        let Some(table) = self.table() else { return };
        let entries = table.entries.iter_mut().filter(|entry| !entry.pair[0].is_absent());
        entries.zip(codes).for_each(|(entry, code)| entry.code = code);
        table.rebuild(0);
        objects.touch(self.0);
        self.count_growth(objects);
    }

    pub(crate) fn outside_bytes(self) -> usize {
        self.table().map_or(0, |table| table.counted_bytes)
    }

    /// # Safety
    /// The hash's body must be overwritten or never used again.
    pub(crate) unsafe fn release(self) -> usize {
        let bytes = self.outside_bytes();
        if self.0.header().is_spilled() {
            // SAFETY: the body came from `Box::into_raw`.
            drop(unsafe { Box::from_raw(self.0.body::<*mut Table>().read()) });
        }
        bytes
    }

    /// The slot that would suit the hash now. It looks at no key, since keys may have moved.
    pub(crate) fn fit(self, objects: &Objects) -> Fit {
        let classes = objects.heap.size_classes();
        let embeds = self.table().is_none_or(|table| {
            let plain = !table.by_identity && !self.is_iterated();
            plain && table.len <= SMALL && self.raw_entries().all(|(key, _)| key.is_immediate())
        });
        let has_default = self.default_place().is_some_and(|default| !default.is_nil());
        match classes.fitting(8 + 16 * self.count() + 8 * usize::from(has_default)).filter(|_| embeds) {
            Some(best) if self.table().is_some() || classes.size_of(best) != self.0.slot_size() => Fit::Refit(best),
            _ => Fit::Same,
        }
    }

    /// The room for entries that the table has not used.
    pub(crate) fn spare_bytes(self) -> usize {
        self.table().map_or(0, |table| (table.entries.capacity() - table.entries.len()) * size_of::<Entry>())
    }

    pub(crate) fn shrink(self, objects: &Objects) {
        self.table().into_iter().for_each(|table| table.entries.shrink_to_fit());
        self.count_growth(objects);
    }

    /// # Safety
    /// `to` must be a new slot of the class that `fit` asked for, with this hash's header.
    pub(crate) unsafe fn refit(self, objects: &Objects, to: Obj) {
        let (sizes, default) = (Hash::embedded_detail(self.count(), to.slot_size()), self.default_place().copied());
        let embedded = to.header().with(Header::SPILLED | Header::HAS_DEFAULT, false);
        to.update_header(|header| embedded.with_detail(header.detail() & !0xFF | sizes));
        if let Some(default) = default.filter(|default| !default.is_nil()) {
            Hash::wrap(to).embed_default(default);
        }
        // SAFETY: the new slot holds the pairs, and the old body is not used again.
        unsafe {
            for (index, (key, value)) in self.raw_entries().enumerate() {
                to.body::<[Raw; 2]>().add(index).write([key, value]);
            }
            objects.heap.subtract_outside(self.release());
        }
    }

    #[inline]
    pub(crate) fn store_at(self, objects: &Objects, position: usize, value: Raw) {
        if let Some(pair) = self.pair_at(position) {
            pair[1] = value;
            objects.barrier(self.0, value);
        }
    }
}

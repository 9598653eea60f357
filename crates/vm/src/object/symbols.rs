//! Symbols: small ids for names. The built-in ones are static; those made at run time are collected.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;
use inlay_strings::Encoding;

use super::objects::Objects;
use crate::value::{FIRST_MEMBER, StaticSymbols, Sym};

#[derive(Clone)]
struct Entry {
    /// The copies of an image share it.
    name: Arc<[u8]>,
    /// Absent where it is the [`usual_encoding`] of the name.
    encoding: Option<Encoding>,
    marked: bool,
}

#[derive(Clone, Default)]
struct RunTime {
    /// By id, counted from the end of the static ones.
    entries: Vec<Option<Entry>>,
    by_name: HashTable<u32>,
    free: Vec<u32>,
    bytes: usize,
}

#[derive(Clone)]
pub(crate) struct Symbols {
    fixed: &'static StaticSymbols,
    run_time: RefCell<RunTime>,
    hasher: foldhash::fast::RandomState,
}

fn name_at(entries: &[Option<Entry>], index: u32) -> &[u8] {
    entries.get(index as usize).and_then(Option::as_ref).map_or(b"", |entry| &entry.name)
}

fn encoding_at(entries: &[Option<Entry>], index: u32) -> Option<Encoding> {
    entries.get(index as usize)?.as_ref()?.encoding
}

/// The encoding of a name that was given as bare bytes.
pub(crate) fn usual_encoding(name: &[u8]) -> Encoding {
    match name.is_ascii() {
        true => Encoding::US_ASCII,
        false if str::from_utf8(name).is_ok() => Encoding::UTF_8,
        false => Encoding::BINARY,
    }
}

/// What one run-time symbol costs beside its name, with its share of the tables' room to grow.
const ENTRY_BYTES: usize = 88;

impl Symbols {
    pub fn new(fixed: &'static StaticSymbols) -> Symbols {
        Symbols { fixed, run_time: RefCell::default(), hasher: Default::default() }
    }

    fn find(&self, name: &[u8], encoding: Option<Encoding>) -> Option<Sym> {
        self.fixed.find(name).filter(|_| encoding.is_none()).or_else(|| {
            let table = self.run_time.borrow();
            let index = table.by_name.find(self.hasher.hash_one(name), |&index| {
                name_at(&table.entries, index) == name && encoding_at(&table.entries, index) == encoding
            });
            index.map(|index| Sym(self.fixed.len() + index))
        })
    }

    fn add(&self, name: &[u8], encoding: Option<Encoding>) -> Option<Sym> {
        let RunTime { entries, by_name, free, bytes } = &mut *self.run_time.borrow_mut();
        let index = free.pop().or_else(|| {
            let index = u32::try_from(entries.len()).ok().filter(|&index| index < FIRST_MEMBER - self.fixed.len())?;
            entries.push(None);
            Some(index)
        })?;
        entries[index as usize] = Some(Entry { name: name.into(), encoding, marked: false });
        by_name
            .insert_unique(self.hasher.hash_one(name), index, |&index| self.hasher.hash_one(name_at(entries, index)));
        *bytes += name.len() + ENTRY_BYTES;
        Some(Sym(self.fixed.len() + index))
    }

    /// The name, valid until the next safepoint.
    pub fn name(&self, symbol: Sym) -> &[u8] {
        let Some(index) = symbol.0.checked_sub(self.fixed.len()) else { return self.fixed.name(symbol) };
        let name: *const [u8] = name_at(&self.run_time.borrow().entries, index);
        // SAFETY: a name is boxed, so it stays put until `sweep` frees it, and that happens only at a safepoint.
        unsafe { &*name }
    }

    pub fn encoding(&self, symbol: Sym) -> Encoding {
        let index = symbol.0.checked_sub(self.fixed.len());
        let unusual = index.and_then(|index| encoding_at(&self.run_time.borrow().entries, index));
        unusual.unwrap_or_else(|| usual_encoding(self.name(symbol)))
    }

    /// Whether `symbol`, which may have been freed since it was last used, is the one that `name` interns to.
    #[inline]
    pub fn is_named(&self, symbol: Sym, name: &[u8]) -> bool {
        let Some(index) = symbol.0.checked_sub(self.fixed.len()) else { return self.fixed.name(symbol) == name };
        let table = self.run_time.borrow();
        let Some(Some(entry)) = table.entries.get(index as usize) else { return false };
        // Names are short, and a call of `memcmp` would be the main cost.
        entry.encoding.is_none() && entry.name.len() == name.len() && entry.name.iter().zip(name).all(|(a, b)| a == b)
    }

    pub fn counted_bytes(&self) -> usize {
        self.run_time.borrow().bytes
    }

    pub fn all(&self) -> Vec<Sym> {
        let (table, first) = (self.run_time.borrow(), self.fixed.len());
        (0..first).chain(table.by_name.iter().map(|index| first + index)).map(Sym).collect()
    }

    /// Keeps `symbol` through the running major collection.
    #[inline]
    pub fn mark(&self, symbol: Sym) {
        if let Some(index) = symbol.0.checked_sub(self.fixed.len())
            && let Some(Some(entry)) = self.run_time.borrow_mut().entries.get_mut(index as usize)
        {
            entry.marked = true;
        }
    }

    /// Whether `symbol` survives the major collection that has just marked.
    pub fn is_marked(&self, symbol: Sym) -> bool {
        let table = self.run_time.borrow();
        let entry = symbol.0.checked_sub(self.fixed.len()).and_then(|index| table.entries.get(index as usize));
        entry.and_then(Option::as_ref).is_none_or(|entry| entry.marked)
    }

    /// Frees the unmarked symbols, and returns the number of bytes that were counted for them.
    pub fn sweep(&self) -> usize {
        let RunTime { entries, by_name, free, bytes } = &mut *self.run_time.borrow_mut();
        let before = *bytes;
        by_name.retain(|&mut index| {
            let dead = entries[index as usize].take_if(|entry| !std::mem::take(&mut entry.marked));
            if let Some(entry) = &dead {
                *bytes -= entry.name.len() + ENTRY_BYTES;
                free.push(index);
            }
            dead.is_none()
        });
        before - *bytes
    }
}

impl Objects {
    pub(crate) fn has_symbol(&self, name: &[u8]) -> bool {
        self.symbols.find(name, None).is_some()
    }

    /// The symbol for `name`, unless ids have run out. Its encoding is absent where it is the usual one.
    pub(crate) fn try_intern(&self, name: &[u8], encoding: Option<Encoding>) -> Option<Sym> {
        let symbol = match self.symbols.find(name, encoding) {
            Some(symbol) => symbol,
            None => {
                self.heap.add_unowned(name.len() + ENTRY_BYTES);
                self.symbols.add(name, encoding)?
            }
        };
        self.keep_symbol(symbol);
        Some(symbol)
    }

    /// The barrier for a symbol: a major collection may already have passed the place where it is stored.
    #[inline]
    pub(crate) fn keep_symbol(&self, symbol: Sym) {
        if self.heap.is_marking() {
            self.symbols.mark(symbol);
        }
    }

    pub(crate) fn sym_text(&self, symbol: Sym) -> String {
        String::from_utf8_lossy(self.symbols.name(symbol)).into_owned()
    }
}

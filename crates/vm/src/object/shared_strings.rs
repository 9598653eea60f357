//! The frozen strings that equal literals and `String#-@` share. The table keeps none of them alive.

use std::hash::BuildHasher;

use inlay_strings::Encoding;

use super::header::Header;
use super::objects::Objects;
use super::reference::Obj;
use super::side_table::{FastMap, map_bytes};
use super::string::Str;

#[derive(Default)]
pub(crate) struct SharedStrings {
    /// By the hash of their text and encoding. Of two that collide, the later takes the place.
    strings: FastMap<u64, Obj>,
    /// The keys added since the last collection, which are all that a minor one can free.
    recent: Vec<u64>,
}

impl SharedStrings {
    /// It goes by the table's own seed, which the copies of an image keep.
    fn key(&self, bytes: &[u8], encoding: Encoding) -> u64 {
        self.strings.hasher().hash_one((bytes, encoding))
    }

    /// The same table for the copies of its strings.
    pub fn copy(&self, copy_of: impl Fn(Obj) -> Obj) -> SharedStrings {
        let mut strings = self.strings.clone();
        strings.values_mut().for_each(|string| *string = copy_of(*string));
        SharedStrings { strings, recent: Vec::new() }
    }

    pub fn allocated_bytes(&self) -> usize {
        map_bytes(&self.strings) + size_of_val(&self.recent[..])
    }

    pub fn purge(&mut self, major: bool, survives: impl Fn(Obj) -> bool) {
        if major {
            self.strings.retain(|_, string| survives(*string));
            self.strings.shrink_to(self.strings.len() * 2);
            self.recent.clear();
        }
        for key in self.recent.drain(..) {
            if self.strings.get(&key).is_some_and(|&string| !survives(string)) {
                self.strings.remove(&key);
            }
        }
    }
}

impl Objects {
    /// Follows a string that compaction has moved, if it is a shared one.
    pub(crate) fn follow_shared_string(&self, from: Obj, to: Str<'_>) {
        let key = self.shared_strings.borrow().key(to.storage(self).bytes(), to.storage(self).encoding());
        if let Some(string) = self.shared_strings.borrow_mut().strings.get_mut(&key).filter(|string| **string == from) {
            *string = to.0;
        }
    }

    /// The shared string with this text. If there is none yet, it is the frozen one that `make` gives.
    pub(crate) fn shared_string(&self, encoding: Encoding, bytes: &[u8], make: impl FnOnce() -> Obj) -> Str<'static> {
        let key = self.shared_strings.borrow().key(bytes, encoding);
        let known = self.shared_strings.borrow().strings.get(&key).copied().map(Str::wrap);
        let is_equal = |known: &Str<'_>| known.storage(self).encoding() == encoding && known.raw_bytes(self) == bytes;
        known.filter(is_equal).unwrap_or_else(|| {
            let (string, table) = (make(), &mut *self.shared_strings.borrow_mut());
            string.update_header(|header| header.with(Header::IS_SHARED, true));
            table.strings.insert(key, string);
            table.recent.push(key);
            Str::wrap(string)
        })
    }
}

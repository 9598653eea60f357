//! The patterns that were compiled last, so that an interpolated literal in a loop is compiled once.

use std::sync::Arc;

use foldhash::HashMap;

use super::compiled::Compiled;
use crate::prelude::Encoding;

const MOST_PATTERNS: usize = 128;
/// What it keeps counts toward the memory limit, though the script may have dropped it.
const MOST_BYTES: usize = 1 << 20;

struct Entry {
    encoding: Encoding,
    options: u8,
    compiled: Arc<Compiled>,
}

#[derive(Default)]
pub struct Cache {
    entries: HashMap<Box<[u8]>, Entry>,
    bytes: usize,
}

impl Cache {
    pub fn get(&self, source: &[u8], encoding: Encoding, options: u8) -> Option<Arc<Compiled>> {
        let entry = self.entries.get(source)?;
        (entry.encoding == encoding && entry.options == options).then(|| entry.compiled.clone())
    }

    pub fn insert(&mut self, source: &[u8], encoding: Encoding, options: u8, compiled: &Arc<Compiled>) {
        let bytes = source.len() + compiled.code.program.memory();
        if bytes > MOST_BYTES {
            return;
        }
        if self.entries.len() == MOST_PATTERNS || self.bytes + bytes > MOST_BYTES {
            self.entries.clear();
            self.bytes = 0;
        }
        self.bytes += bytes;
        self.entries.insert(source.into(), Entry { encoding, options, compiled: compiled.clone() });
    }
}

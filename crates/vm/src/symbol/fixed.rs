//! The static symbols: a hash table that is built when Inlay is compiled, so that starting a VM copies nothing.

use super::Sym;

/// The names that the VM itself uses. They take the first ids.
#[rustfmt::skip]
const KNOWN: &[&str] = &[
    "", "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "<", "<=", ">", ">=", "==", "!=", "===", "<=>", "[]", "[]=",
    "!", "nil?", "size", "length", "to_s", "eql?", "hash", "inspect", "call", "new", "require",
    "block_given?", "freeze", "default", "each", "name",
    "initialize", "initialize_copy", "initialize_clone", "initialize_dup", "respond_to?", "respond_to_missing?",
    "method_missing", "const_missing", "const_added", "inherited", "method_added", "method_removed",
    "method_undefined", "singleton_method_added", "singleton_method_removed", "singleton_method_undefined",
    "to_a", "to_ary", "to_hash", "to_int", "to_f", "to_proc", "to_str", "break", "return", "noreason",
    "req", "opt", "rest", "keyreq", "key", "keyrest", "nokey", "block", "**",
    "$~", "$_", "$!", "$VERBOSE", "%message", "%trace", "%backtrace", "%cause", "%is_settled", "%name", "%receiver",
    "%args", "%reason", "%exit_value", "%tag", "%value", "%path", "%target", "%locals",
    "__finalize", "__after_finalizers", "__copy_finalizers", "__warn", "__warn_deprecated",
];

const BUCKETS: usize = 16384;
const EMPTY: u16 = u16::MAX;

/// The VM's own names, then a core library's.
pub struct StaticSymbols {
    names: &'static [&'static str],
    buckets: [u16; BUCKETS],
}

const fn same(left: &[u8], right: &[u8]) -> bool {
    let mut index = 0;
    while index < left.len() && index < right.len() && left[index] == right[index] {
        index += 1;
    }
    index == left.len() && index == right.len()
}

/// Mixes the length with at most the first 24 bytes. The table is fixed, so no input can lengthen its probes.
const fn first_bucket(name: &[u8]) -> usize {
    let (mut hash, mut index) = (name.len() as u32, 0);
    while index < name.len() && index < 24 {
        hash = (hash.rotate_left(5) ^ name[index] as u32).wrapping_mul(0x9E37_79B1);
        index += 1;
    }
    (hash >> 16) as usize % BUCKETS
}

impl StaticSymbols {
    pub const fn new(names: &'static [&'static str]) -> StaticSymbols {
        let mut table = StaticSymbols { names, buckets: [EMPTY; BUCKETS] };
        assert!((table.len() as usize) < BUCKETS / 2, "the static symbols need more buckets");
        let mut id = 0;
        while id < table.len() {
            let bucket = table.probe(table.name(Sym(id)).as_bytes());
            if table.buckets[bucket] == EMPTY {
                table.buckets[bucket] = id as u16;
            }
            id += 1;
        }
        table
    }

    /// The symbol for a name that must be in the table, for use in constants.
    pub const fn get(&self, name: &str) -> Sym {
        self.find(name.as_bytes()).expect("not a static symbol")
    }

    pub(crate) const fn len(&self) -> u32 {
        (KNOWN.len() + self.names.len()) as u32
    }

    pub(crate) const fn name(&self, symbol: Sym) -> &'static str {
        let id = symbol.0 as usize;
        if id < KNOWN.len() { KNOWN[id] } else { self.names[id - KNOWN.len()] }
    }

    pub(crate) const fn find(&self, name: &[u8]) -> Option<Sym> {
        match self.buckets[self.probe(name)] {
            EMPTY => None,
            id => Some(Sym(id as u32)),
        }
    }

    /// The bucket that holds `name`, or the empty one where it belongs.
    const fn probe(&self, name: &[u8]) -> usize {
        let mut bucket = first_bucket(name);
        while self.buckets[bucket] != EMPTY && !same(self.name(Sym(self.buckets[bucket] as u32)).as_bytes(), name) {
            bucket = (bucket + 1) % BUCKETS;
        }
        bucket
    }
}

/// The symbol for one of the VM's own names, for use in constants.
pub const fn known_symbol(name: &str) -> Sym {
    let mut id = 0;
    while !same(KNOWN[id].as_bytes(), name.as_bytes()) {
        id += 1;
    }
    Sym(id as u32)
}

/// The symbol for one of the VM's own names. Any other name fails to compile.
#[macro_export]
#[doc(hidden)]
macro_rules! known {
    ($name:literal) => {
        const { $crate::symbol::known_symbol($name) }
    };
}

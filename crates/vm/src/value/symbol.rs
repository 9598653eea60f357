//! The static symbols: a hash table that is built when Inlay is compiled, so that starting a VM copies nothing.

/// The id of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Sym(pub(crate) u32);

/// Ids from here on are the hidden variables of Struct and Data members.
pub(crate) const FIRST_MEMBER: u32 = 0xF000_0000;

impl Sym {
    /// The hidden variable that holds member `index` of a Struct or Data.
    pub const fn member(index: usize) -> Sym {
        Sym(FIRST_MEMBER + index as u32)
    }
}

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
    "__finalize", "__after_finalizers", "__copy_finalizers", "__warn", "__warn_deprecated", "__run_tracers",
];
const BUCKETS: usize = 16384;
const EMPTY: u16 = u16::MAX;
const MOST_SYMBOLS: usize = BUCKETS / 4;
const MOST_TEXT: usize = 48 << 10;

/// The VM's own names, then a core library's. It holds no pointer, so the system's loader has nothing to relocate.
pub struct StaticSymbols {
    len: u32,
    /// All the names, end to end.
    text: [u8; MOST_TEXT],
    /// Where each name starts, and then where the last one ends.
    starts: [u16; MOST_SYMBOLS + 1],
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
    /// A table of the VM's own names.
    pub(crate) const fn known() -> StaticSymbols {
        let mut table =
            StaticSymbols { len: 0, text: [0; MOST_TEXT], starts: [0; MOST_SYMBOLS + 1], buckets: [EMPTY; BUCKETS] };
        table.add_all(KNOWN);
        assert!(table.len as usize == KNOWN.len(), "a known name is listed twice");
        table
    }

    /// The symbol for `name`, which is added unless it is there.
    pub(crate) const fn add(&mut self, name: &str) -> Sym {
        let bucket = self.probe(name.as_bytes());
        if self.buckets[bucket] == EMPTY {
            let (id, start) = (self.len as usize, self.starts[self.len as usize] as usize);
            assert!(id < MOST_SYMBOLS && start + name.len() <= MOST_TEXT, "the static symbols need more room");
            self.text.split_at_mut(start).1.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
            self.starts[id + 1] = (start + name.len()) as u16;
            self.buckets[bucket] = id as u16;
            self.len += 1;
        }
        Sym(self.buckets[bucket] as u32)
    }

    pub(crate) const fn add_all(&mut self, mut names: &[&str]) {
        while let [name, rest @ ..] = names {
            self.add(name);
            names = rest;
        }
    }

    /// The symbol for a name that must be in the table, for use in constants.
    pub const fn get(&self, name: &str) -> Sym {
        self.find(name.as_bytes()).expect("not a static symbol: list it among the core library's names")
    }

    pub(crate) const fn len(&self) -> u32 {
        self.len
    }

    pub(crate) const fn name(&self, symbol: Sym) -> &[u8] {
        let id = symbol.0 as usize;
        self.text.split_at(self.starts[id + 1] as usize).0.split_at(self.starts[id] as usize).1
    }

    pub const fn find(&self, name: &[u8]) -> Option<Sym> {
        match self.buckets[self.probe(name)] {
            EMPTY => None,
            id => Some(Sym(id as u32)),
        }
    }

    /// The bucket that holds `name`, or the empty one where it belongs.
    const fn probe(&self, name: &[u8]) -> usize {
        let mut bucket = first_bucket(name);
        while self.buckets[bucket] != EMPTY && !same(self.name(Sym(self.buckets[bucket] as u32)), name) {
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
        const { $crate::value::known_symbol($name) }
    };
}

//! The maps that are compared, behind one trait.

use std::collections::BTreeMap;

use inlay_sparse::Table;

pub trait Map: Default {
    const NAME: &str;

    fn insert(&mut self, key: u32, value: u64);
    fn get(&self, key: u32) -> Option<u64>;
    /// Visits every entry, and adds up the keys and values.
    fn sum(&self) -> u64;

    /// The bytes that it holds and that did not come from Rust's allocator.
    fn foreign_bytes(&self) -> usize {
        0
    }
}

/// With hashbrown's default hasher.
pub type Hashbrown = hashbrown::HashMap<u32, u64, foldhash::fast::RandomState>;

impl Map for Table<u64> {
    const NAME: &str = "sparse";

    fn insert(&mut self, key: u32, value: u64) {
        self.insert(key, value);
    }

    #[inline(always)]
    fn get(&self, key: u32) -> Option<u64> {
        self.get(key)
    }

    fn sum(&self) -> u64 {
        self.iter().map(|(key, value)| u64::from(key) + value).sum()
    }
}

macro_rules! standard_map {
    ($map:ty, $name:literal) => {
        impl Map for $map {
            const NAME: &str = $name;

            fn insert(&mut self, key: u32, value: u64) {
                self.insert(key, value);
            }

            #[inline(always)]
            fn get(&self, key: u32) -> Option<u64> {
                self.get(&key).copied()
            }

            fn sum(&self) -> u64 {
                self.iter().map(|(&key, value)| u64::from(key) + value).sum()
            }
        }
    };
}

standard_map!(Hashbrown, "hashbrown");
standard_map!(BTreeMap<u32, u64>, "BTreeMap");

/// A table in the manner of Ruby 1.8's: 11 bins at first, a node for each entry, and at most five entries to a bin.
pub struct Chained {
    bins: Vec<Chain>,
    len: usize,
}

type Chain = Option<Box<Node>>;

struct Node {
    key: u32,
    value: u64,
    next: Chain,
}

fn nodes(chain: &Chain) -> impl Iterator<Item = &Node> {
    std::iter::successors(chain.as_deref(), |node| node.next.as_deref())
}

impl Chained {
    fn bin(&self, key: u32) -> usize {
        (key % self.bins.len() as u32) as usize
    }

    fn link(&mut self, mut node: Box<Node>) {
        let bin = self.bin(node.key);
        node.next = self.bins[bin].take();
        self.bins[bin] = Some(node);
    }

    fn grow(&mut self) {
        let bins = (0..self.bins.len() * 2 + 1).map(|_| None).collect();
        for mut chain in std::mem::replace(&mut self.bins, bins) {
            while let Some(mut node) = chain {
                chain = node.next.take();
                self.link(node);
            }
        }
    }
}

impl Default for Chained {
    fn default() -> Self {
        Chained { bins: (0..11).map(|_| None).collect(), len: 0 }
    }
}

impl Map for Chained {
    const NAME: &str = "chained";

    fn insert(&mut self, key: u32, value: u64) {
        let bin = self.bin(key);
        let mut chain = &mut self.bins[bin];
        while let Some(node) = chain {
            if node.key == key {
                node.value = value;
                return;
            }
            chain = &mut node.next;
        }
        self.link(Box::new(Node { key, value, next: None }));
        self.len += 1;
        if self.len > self.bins.len() * 5 {
            self.grow();
        }
    }

    #[inline(always)]
    fn get(&self, key: u32) -> Option<u64> {
        nodes(&self.bins[self.bin(key)]).find(|node| node.key == key).map(|node| node.value)
    }

    fn sum(&self) -> u64 {
        self.bins.iter().flat_map(nodes).map(|node| u64::from(node.key) + node.value).sum()
    }
}

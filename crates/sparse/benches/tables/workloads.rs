//! What is timed and weighed, for any map. Every map gets the same keys and the same order of lookups.

use std::collections::HashSet;
use std::hash::BuildHasher;
use std::hint::black_box;
use std::time::Duration;

use foldhash::quality::FixedState;
use inlay_study::{Study, time};

use crate::counting;
use crate::maps::Map;

/// Keys are drawn from this many ids, as from a large program's symbols.
const IDS: usize = 1 << 20;
/// Many tables hold this many entries in all, which is more than a core's own caches do.
const MANY_ENTRIES: usize = 1 << 18;
const MOST_TABLES: usize = 1 << 15;
/// Too long a sequence for the branch predictor to learn.
const LOOKUPS: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Workload {
    Lookup { hit: bool, many: bool },
    Insert,
    Iterate,
}

impl Workload {
    pub const ALL: [(Workload, &str, &str); 6] = [
        (Workload::Lookup { hit: true, many: false }, "hit", "a hit in one hot table"),
        (Workload::Lookup { hit: false, many: false }, "miss", "a miss in one hot table"),
        (Workload::Lookup { hit: true, many: true }, "hit_many", "a hit among many tables"),
        (Workload::Lookup { hit: false, many: true }, "miss_many", "a miss among many tables"),
        (Workload::Insert, "insert", "an entry, to fill a table from empty and drop it"),
        (Workload::Iterate, "iterate", "an entry, to visit all of one hot table"),
    ];
}

/// A number below `limit` that depends only on `seed`.
fn random(seed: (&str, usize, usize), limit: usize) -> usize {
    FixedState::default().hash_one(seed) as usize % limit
}

/// The keys of table number `table`.
fn keys(table: usize, len: usize) -> Vec<u32> {
    let mut seen = HashSet::with_capacity_and_hasher(len, FixedState::default());
    (0..).map(|draw| random(("key", table, draw), IDS) as u32).filter(|&key| seen.insert(key)).take(len).collect()
}

fn filled<M: Map>(keys: &[u32]) -> M {
    let mut map = M::default();
    keys.iter().for_each(|&key| map.insert(key, key.into()));
    map
}

/// The mean bytes that a table of `len` entries allocates, without the allocator's own overhead.
pub fn bytes<M: Map>(len: usize) -> f64 {
    const TABLES: usize = 8;
    let weigh = |table| {
        let keys = keys(table, len);
        let (map, bytes) = counting::kept_by(|| filled::<M>(&keys));
        bytes + map.foreign_bytes()
    };
    (0..TABLES).map(weigh).sum::<usize>() as f64 / TABLES as f64
}

/// Nanoseconds for a lookup, or for each entry that is inserted or visited.
pub fn measure<M: Map>(study: &mut Study, workload: Workload, group: &str, len: usize) -> Option<f64> {
    let case = format!("{}/{len}", M::NAME);
    match workload {
        Workload::Lookup { hit: false, many } => study.measure(group, &case, || lookups::<M>(len, false, many)),
        _ if len == 0 => None,
        Workload::Lookup { hit, many } => study.measure(group, &case, || lookups::<M>(len, hit, many)),
        Workload::Insert => study.measure(group, &case, || insertions::<M>(len)).map(|time| time / len as f64),
        Workload::Iterate => study.measure(group, &case, || iterations::<M>(len)).map(|time| time / len as f64),
    }
}

fn lookups<M: Map>(len: usize, hit: bool, many: bool) -> impl FnMut(u64) -> Duration {
    let count = if many { (MANY_ENTRIES / len.max(1)).min(MOST_TABLES) } else { 1 };
    let keys: Vec<_> = (0..count).map(|table| keys(table, len)).collect();
    let tables: Vec<M> = keys.iter().map(|keys| filled(keys)).collect();
    let query = |number| {
        let table = random(("table", number, 0), count);
        let absent = || {
            (0..).map(|draw| random(("miss", number, draw), IDS) as u32).find(|&key| tables[table].get(key).is_none())
        };
        let key =
            if hit { keys[table][random(("hit", number, 0), len)] } else { absent().expect("most ids are absent") };
        assert_eq!(tables[table].get(key), hit.then_some(key.into()));
        (table as u32, key)
    };
    let queries: Box<[(u32, u32); LOOKUPS]> = (0..LOOKUPS).map(query).collect::<Vec<_>>().try_into().expect("as many");
    let mut done = 0;
    move |rounds| {
        let (start, tables) = (done, tables.as_slice());
        done += rounds as usize;
        time(|| {
            let found =
                (start..done).map(|round| queries[round % LOOKUPS]).map(|(table, key)| tables[table as usize].get(key));
            found.fold(0_u64, |sum, value| sum.wrapping_add(value.unwrap_or(1)))
        })
    }
}

fn insertions<M: Map>(len: usize) -> impl FnMut(u64) -> Duration {
    let keys: Vec<_> = (0..(LOOKUPS / len).min(1024)).map(|table| keys(table, len)).collect();
    move |rounds| time(|| keys.iter().cycle().take(rounds as usize).for_each(|keys| drop(black_box(filled::<M>(keys)))))
}

fn iterations<M: Map>(len: usize) -> impl FnMut(u64) -> Duration {
    let keys = keys(0, len);
    let map: M = filled(&keys);
    assert_eq!(map.sum(), keys.iter().map(|&key| 2 * u64::from(key)).sum::<u64>());
    move |rounds| time(|| (0..rounds).fold(0, |all, _| all ^ black_box(&map).sum()))
}

//! Checks `Table` against `BTreeMap`, and its promises about memory.

use std::collections::BTreeMap;

use inlay_sparse::Table;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[derive(Clone, Debug)]
enum Step {
    Insert(u32, u64),
    Remove(u32),
    Reserve(usize),
    DropMultiplesOf(u32),
    Clone,
}

/// The key whose hash is `hash`. Small hashes crowd the first slots, and large ones the last.
fn key_hashing_to(hash: u32) -> u32 {
    hash.wrapping_mul(0x144C_BC89)
}

fn keys() -> impl Strategy<Value = u32> {
    prop_oneof![0..12_u32, 0..200_u32, Just(u32::MAX), (-40..40_i32).prop_map(|n| key_hashing_to(n.cast_unsigned()))]
}

fn steps() -> impl Strategy<Value = Step> {
    prop_oneof![
        60 => (keys(), any::<u64>()).prop_map(|(key, value)| Step::Insert(key, value)),
        30 => keys().prop_map(Step::Remove),
        1 => (0..40_usize).prop_map(Step::Reserve),
        1 => (1..5_u32).prop_map(Step::DropMultiplesOf),
        1 => Just(Step::Clone),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn behaves_like_a_btree_map(steps in vec(steps(), 0..400)) {
        let (mut table, mut model) = (Table::new(), BTreeMap::new());
        for step in steps {
            match step {
                Step::Insert(key, value) => prop_assert_eq!(table.insert(key, value), model.insert(key, value)),
                Step::Remove(key) => prop_assert_eq!(table.remove(key), model.remove(&key)),
                Step::Reserve(additional) => table.reserve(additional),
                Step::DropMultiplesOf(divisor) => {
                    let keep = |key: u32, value: &mut u64| {
                        *value = value.wrapping_add(1);
                        !key.is_multiple_of(divisor)
                    };
                    table.retain(keep);
                    model.retain(|&key, value| keep(key, value));
                }
                Step::Clone => table = table.clone(),
            }
            prop_assert_eq!(table.len(), model.len());
            prop_assert!(model.iter().all(|(&key, &value)| table.get(key) == Some(value)));
        }
        prop_assert_eq!(table.iter().count(), model.len());
        prop_assert_eq!(table.iter().collect::<BTreeMap<_, _>>(), model);
    }
}

#[test]
fn an_empty_table_is_one_word_and_allocates_nothing() {
    static EMPTY: Table<u64> = Table::new();
    assert_eq!(size_of::<Table<u64>>(), size_of::<usize>());
    assert_eq!(EMPTY.allocated_bytes(), 0);
    assert!(EMPTY.is_empty() && !EMPTY.contains_key(0));
}

#[test]
fn small_tables_have_no_spare_slots() {
    let bytes = |count: u32| (0..count).map(|key| (key, 0_u64)).collect::<Table<_>>().allocated_bytes();
    assert_eq!([1, 2, 4, 8].map(bytes), [20, 32, 56, 104]);
}

/// The bytes of a table as it grows from 1 entry to `count`.
fn growth(count: u32) -> impl Iterator<Item = (u32, usize)> {
    let mut table = Table::new();
    (1..=count).map(move |len| {
        table.insert(len * 7919, 0_u64);
        (len, table.allocated_bytes())
    })
}

#[test]
fn smaller_than_hashbrown_at_every_size() {
    let mut rival = hashbrown::HashMap::with_hasher(foldhash::fast::FixedState::default());
    for (len, bytes) in growth(100_000) {
        rival.insert(len, 0_u64);
        assert!(bytes < rival.allocation_size(), "{bytes} bytes for {len} entries");
    }
}

/// The benchmark's `judy` feature compares with JudyL itself.
#[test]
fn smaller_than_judy_up_to_64_entries() {
    // What `JudyLMemUsed` reports on x86-64 for up to so many entries. Beyond 31 it depends on the keys, and these are
    // the least of its means for random keys of 12, 14, 16, 20 and 31 bits.
    let leaves = [(1, 24), (2, 40), (3, 56), (5, 88), (7, 120), (11, 184), (15, 256), (23, 376), (31, 504)];
    let trees = [(51, 680), (64, 1018)];
    for (len, bytes) in growth(64) {
        let (_, judy) = leaves.into_iter().chain(trees).find(|&(most, _)| len <= most).unwrap();
        assert!(bytes < judy, "{bytes} bytes for {len} entries");
    }
}

#[test]
fn keys_that_crowd_either_end_take_no_more_room() {
    let spread: Table<u32> = (0..500).map(|key| (key, key)).collect();
    for first in [0, u32::MAX - 499] {
        let entries = (first..=first + 499).map(|hash| (key_hashing_to(hash), hash));
        let crowded: Table<u32> = entries.clone().collect();
        assert_eq!(crowded.iter().collect::<BTreeMap<_, _>>(), entries.clone().collect());
        assert!(entries.into_iter().all(|(key, hash)| crowded.get(key) == Some(hash)));
        assert_eq!(crowded.allocated_bytes(), spread.allocated_bytes());
    }
}

#[test]
fn reserved_room_is_enough() {
    for count in 1..200 {
        let mut table = Table::new();
        table.reserve(count as usize);
        let bytes = table.allocated_bytes();
        table.extend((0..count).map(|key| (key, key)));
        assert_eq!(table.allocated_bytes(), bytes);
    }
}

#[test]
fn retain_and_clear_give_memory_back() {
    let mut table: Table<u8> = (0..100_000).map(|key| (key * 31, key as u8)).collect();
    assert!((0..100_000).all(|key| table.get(key * 31) == Some(key as u8) && !table.contains_key(key * 31 + 1)));
    table.retain(|key, _| key == 62);
    assert_eq!((format!("{table:?}").as_str(), table.allocated_bytes()), ("{62: 2}", 16));
    table.clear();
    assert_eq!(table.allocated_bytes(), 0);
}

#[test]
fn values_may_take_no_room() {
    let set: Table<()> = (0..50).map(|key| (key * 2, ())).collect();
    assert!((0..100).all(|key| set.contains_key(key) == (key % 2 == 0)));
}

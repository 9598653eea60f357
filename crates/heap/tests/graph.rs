//! Checks the heap against a plain model of an object graph, under every kind of collection.
//!
//! `PROPTEST_CASES` makes the run longer, and `PROPTEST_RNG_SEED` picks other cases.

// Every block here handles slots that the model says are reachable, which is the very thing under test.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use inlay_heap::{
    Collection, Corruption, Fit, Forwarding, Heap, MAX_SLOT_SIZE, Marker, Model, Movable, PAGE_SIZE, Pins, SizeClasses,
    Slot,
};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const ROOTS: usize = 6;

/// The words after the header, whose low half is the node's id.
#[repr(C)]
struct Node {
    links: [Option<Slot>; 2],
    /// The id again, to show that the body moved with the header.
    seal: u64,
}

const NODE_SIZE: usize = 8 + size_of::<Node>();
/// What each node that owns outside memory claims to own.
const OUTSIDE_BYTES: usize = 100;

thread_local! {
    /// The ids that the heap has released.
    static RELEASED: RefCell<HashSet<u32>> = RefCell::default();
}

fn owns_outside(id: u32) -> bool {
    id.is_multiple_of(3)
}

fn release(slot: Slot) -> usize {
    assert!(owns_outside(id(slot)) && node(slot).seal == id(slot).into(), "released what is not an intact owner");
    assert!(RELEASED.with_borrow_mut(|released| released.insert(id(slot))), "released twice");
    OUTSIDE_BYTES
}

fn released() -> usize {
    RELEASED.with_borrow(HashSet::len)
}

fn node<'a>(slot: Slot) -> &'a mut Node {
    unsafe { &mut *slot.word(1).cast() }
}

fn id(slot: Slot) -> u32 {
    unsafe { slot.header() as u32 }
}

struct Graph {
    heap: Heap,
    /// The first is pinned.
    roots: RefCell<[Option<Slot>; ROOTS]>,
    root_ids: [Option<u32>; ROOTS],
    links: Vec<[Option<u32>; 2]>,
}

unsafe impl Model for Graph {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        self.roots.borrow().iter().flatten().for_each(|&root| unsafe { marker.mark(root) });
    }

    unsafe fn scan(&self, object: Slot, marker: &mut Marker<'_>) {
        // Makes each step short, so that stores land between them.
        marker.spend(400 << 10);
        node(object).links.iter().flatten().for_each(|&link| unsafe { marker.mark(link) });
    }
}

unsafe impl Movable for Graph {
    fn pin_roots(&self, pins: &Pins<'_>) {
        self.roots.borrow()[0].into_iter().for_each(|root| unsafe { pins.pin(root) });
    }

    unsafe fn fit(&self, object: Slot) -> Fit {
        if id(object).is_multiple_of(5) {
            Fit::Refit(self.heap.size_classes().fitting(NODE_SIZE).unwrap())
        } else {
            Fit::Same
        }
    }

    unsafe fn refit(&self, from: Slot, to: Slot) {
        unsafe { from.word(1).copy_to(to.word(1), 3) }
    }

    unsafe fn update(&self, object: Slot, forwarding: &Forwarding<'_>) {
        node(object).links.iter_mut().flatten().for_each(|link| *link = unsafe { forwarding.follow(*link) });
    }

    fn update_roots(&self, forwarding: &Forwarding<'_>) {
        self.roots.borrow_mut()[1..].iter_mut().flatten().for_each(|root| *root = unsafe { forwarding.follow(*root) });
    }
}

#[derive(Clone, Debug)]
enum Step {
    Allocate { root: usize, size: usize },
    Link { from: usize, side: usize, to: usize, shade: bool },
    Follow { from: usize, side: usize, to: usize },
    Collect(Collection),
    Compact,
}

impl Graph {
    fn new(classes: SizeClasses) -> Graph {
        RELEASED.take();
        Graph {
            heap: Heap::new(classes, release),
            roots: RefCell::default(),
            root_ids: [None; ROOTS],
            links: Vec::new(),
        }
    }

    /// Puts a new node in `root`, linked to the node that was there.
    fn allocate(&mut self, root: usize, size: usize) {
        let id = self.links.len() as u32;
        let classes = self.heap.size_classes();
        let slot = self.heap.allocate(classes.fitting(size.min(classes.largest_size())).unwrap(), id.into());
        if owns_outside(id) {
            unsafe { self.heap.add_outside(slot, OUTSIDE_BYTES) };
        }
        let links = [self.roots.get_mut()[root].replace(slot), None];
        unsafe { slot.word(1).cast::<Node>().write(Node { links, seal: id.into() }) };
        self.links.push([self.root_ids[root].replace(id), None]);
    }

    fn apply(&mut self, step: Step) {
        let roots = *self.roots.borrow();
        match step {
            Step::Allocate { root, size } => self.allocate(root, size),
            Step::Link { from, side, to, shade } => {
                let Some(owner) = roots[from] else { return };
                node(owner).links[side] = roots[to];
                self.links[id(owner) as usize][side] = self.root_ids[to];
                match roots[to] {
                    Some(stored) if shade && unsafe { owner.is_watched() } => unsafe { self.heap.shade(stored) },
                    _ => unsafe { self.heap.remember(owner) },
                }
            }
            Step::Follow { from, side, to } => {
                self.roots.get_mut()[to] = roots[from].and_then(|owner| node(owner).links[side]);
                self.root_ids[to] = self.root_ids[from].and_then(|owner| self.links[owner as usize][side]);
            }
            Step::Collect(collection) => drop(unsafe { self.heap.collect(self, collection) }),
            Step::Compact => unsafe {
                self.heap.collect(self, Collection::Full);
                self.heap.compact(self);
            },
        }
    }

    fn verify(&self) -> Result<(), Corruption> {
        self.heap.verify(self.roots.borrow().iter().flatten().copied(), |slot| node(slot).links.into_iter().flatten())
    }

    /// Walks the heap beside the model, and returns where each reachable node is.
    fn check(&self) -> HashMap<u32, Slot> {
        self.verify().unwrap();
        let mut seen = HashMap::new();
        let mut pending: Vec<_> = self.roots.borrow().iter().copied().zip(self.root_ids).collect();
        while let Some((slot, expected)) = pending.pop() {
            assert_eq!(slot.map(id), expected);
            let Some(slot) = slot else { continue };
            assert_eq!(node(slot).seal, id(slot).into());
            assert!(RELEASED.with_borrow(|released| !released.contains(&id(slot))), "released while reachable");
            match seen.insert(id(slot), slot) {
                Some(earlier) => assert_eq!(earlier, slot),
                None => pending.extend(node(slot).links.into_iter().zip(self.links[id(slot) as usize])),
            }
        }
        seen
    }
}

/// The default classes, or any list whose largest holds a node.
fn size_classes() -> impl Strategy<Value = SizeClasses> {
    let lists =
        (btree_set(2..=MAX_SLOT_SIZE / 8, 0..26), NODE_SIZE / 8..=MAX_SLOT_SIZE / 8).prop_map(|(mut words, roomy)| {
            words.insert(roomy);
            SizeClasses::new(&Vec::from_iter(words.into_iter().map(|words| words * 8))).unwrap()
        });
    prop_oneof![1 => Just(SizeClasses::default()), 3 => lists]
}

fn step() -> impl Strategy<Value = Step> {
    let edge = || (0..ROOTS, 0..2usize, 0..ROOTS);
    prop_oneof![
        12 => (0..ROOTS, prop_oneof![Just(NODE_SIZE), NODE_SIZE..=MAX_SLOT_SIZE]).prop_map(|(root, size)| Step::Allocate { root, size }),
        8 => (edge(), any::<bool>()).prop_map(|((from, side, to), shade)| Step::Link { from, side, to, shade }),
        4 => edge().prop_map(|(from, side, to)| Step::Follow { from, side, to }),
        4 => Just(Step::Collect(Collection::MajorStep)),
        2 => Just(Step::Collect(Collection::Minor)),
        1 => prop_oneof![Just(Step::Collect(Collection::Full)), Just(Step::Compact)],
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn exactly_the_reachable_objects_survive(classes in size_classes(), steps in vec(step(), 0..400), stress: bool) {
        let mut graph = Graph::new(classes);
        graph.heap.set_stress(stress);
        for step in steps {
            graph.apply(step);
            graph.check();
        }
        graph.apply(Step::Collect(Collection::Full));
        let (reachable, stats) = (graph.check(), graph.heap.stats());
        let owners = (0..graph.links.len() as u32).filter(|&id| owns_outside(id)).count();
        let live_owners = reachable.keys().filter(|&&id| owns_outside(id)).count();
        prop_assert_eq!(stats.old_objects, reachable.len());
        prop_assert_eq!(stats.allocated_objects, graph.links.len() as u64);
        prop_assert_eq!((stats.outside_bytes, released()), (live_owners * OUTSIDE_BYTES, owners - live_owners));
        drop(graph);
        prop_assert_eq!(released(), owners);
    }
}

#[test]
fn the_verifier_finds_a_store_that_skipped_the_barrier() {
    let mut graph = Graph::new(SizeClasses::default());
    graph.allocate(0, NODE_SIZE);
    graph.apply(Step::Collect(Collection::Minor));
    graph.allocate(1, NODE_SIZE);
    let [old, young, ..] = *graph.roots.borrow();
    node(old.unwrap()).links[0] = young;
    assert!(graph.verify().unwrap_err().to_string().contains("barrier"));
    unsafe { graph.heap.remember(old.unwrap()) };
    assert_eq!(graph.verify(), Ok(()));
}

#[test]
fn the_verifier_finds_a_reference_that_was_no_root() {
    let mut graph = Graph::new(SizeClasses::default());
    graph.allocate(0, NODE_SIZE);
    graph.allocate(1, NODE_SIZE);
    let hidden = graph.roots.get_mut()[1].take();
    graph.apply(Step::Collect(Collection::Minor));
    graph.roots.get_mut()[1] = hidden;
    assert!(graph.verify().unwrap_err().to_string().contains("free slot"));
}

#[test]
fn compaction_packs_scattered_survivors_and_leaves_pins() {
    let mut graph = Graph::new(SizeClasses::default());
    graph.allocate(0, 32);
    for count in 0..200_000 {
        graph.allocate(if count % 10 == 0 { 1 } else { 2 }, 32);
    }
    graph.apply(Step::Follow { from: 3, side: 0, to: 2 });
    graph.apply(Step::Collect(Collection::Full));
    assert!(graph.heap.is_fragmented());
    let before = graph.check();
    graph.apply(Step::Compact);
    let after = graph.check();
    assert_eq!(before[&0], after[&0]);
    assert!(before.iter().filter(|(id, slot)| after[id] != **slot).count() > 15_000);
    assert!(graph.heap.stats().pages * PAGE_SIZE < 20_000 * 32 * 5 / 4);
    graph.heap.trim();
    assert!(graph.heap.stats().pooled_pages <= 32);
}

#[test]
fn allocation_arms_the_countdown_and_garbage_does_not_grow_the_heap() {
    let mut graph = Graph::new(SizeClasses::default());
    graph.heap.countdown().refill(i32::MAX);
    for _ in 0..1_000_000 {
        graph.roots.get_mut()[0] = None;
        graph.allocate(0, 48);
        if graph.heap.countdown().tick() {
            graph.apply(Step::Collect(graph.heap.due().expect("armed only when work is due")));
            graph.heap.countdown().refill(i32::MAX);
        }
    }
    let stats = graph.heap.stats();
    assert!(stats.minor_collections > 50 && stats.pages < 64, "{stats:?}");
}

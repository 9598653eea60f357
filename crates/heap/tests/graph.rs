//! Checks the heap against a plain model of an object graph, under every kind of collection.
//!
//! `PROPTEST_CASES` makes the run longer, and `PROPTEST_RNG_SEED` picks other cases.

// Every block here handles slots that the model says are reachable, which is the very thing under test.
#![allow(clippy::undocumented_unsafe_blocks)]

use std::cell::{Cell, RefCell};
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
    /// A high one makes each step of marking short, so that stores land between them.
    scan_cost: usize,
    updates: Cell<usize>,
}

unsafe impl Model for Graph {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        self.roots.borrow().iter().flatten().for_each(|&root| unsafe { marker.mark(root) });
    }

    unsafe fn scan(&self, object: Slot, marker: &mut Marker<'_>) {
        marker.spend(self.scan_cost);
        if id(object) % 4999 == 7 {
            unsafe { marker.keep_in_place(object) };
        }
        for (part, link) in (1..).zip(node(object).links) {
            if id(object).is_multiple_of(2) {
                marker.enter_part(part);
            }
            link.into_iter().for_each(|link| unsafe { marker.mark(link) });
        }
    }

    unsafe fn waste(&self, object: Slot) -> usize {
        match unsafe { self.fit(object) } {
            Fit::Refit(class) => unsafe { object.size() - self.heap.size_classes().size_of(class) },
            _ => 0,
        }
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
        unsafe { self.update_parts(object, 1..=2, forwarding) }
    }

    unsafe fn update_parts(&self, object: Slot, parts: impl Iterator<Item = u32>, forwarding: &Forwarding<'_>) {
        self.updates.update(|updates| updates + 1);
        for part in parts {
            let link = &mut node(object).links[part as usize - 1];
            *link = link.map(|link| unsafe { forwarding.follow(link) });
        }
    }

    fn update_roots(&self, forwarding: &Forwarding<'_>) {
        self.roots.borrow_mut()[1..].iter_mut().flatten().for_each(|root| *root = unsafe { forwarding.follow(*root) });
    }
}

#[derive(Clone, Debug)]
enum Step {
    Allocate {
        root: usize,
        size: usize,
    },
    /// Makes a node with the links of another, which is spared its scan if that one would be.
    Copy {
        from: usize,
        root: usize,
    },
    Link {
        from: usize,
        side: usize,
        to: usize,
        shade: bool,
    },
    Follow {
        from: usize,
        side: usize,
        to: usize,
    },
    Collect(Collection),
    Compact,
    /// Has the next major collection prepare a compaction in steps.
    Force,
    Evacuate,
}

impl Graph {
    fn new(classes: SizeClasses) -> Graph {
        RELEASED.take();
        let heap = Heap::new(classes, release);
        heap.set_compacts_in_steps(true);
        Graph {
            heap,
            scan_cost: 400 << 10,
            updates: Cell::new(0),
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
            Step::Copy { from, root } => {
                let Some(original) = roots[from] else { return };
                self.allocate(root, NODE_SIZE);
                let copy = self.roots.get_mut()[root].unwrap();
                node(copy).links = node(original).links;
                self.links[id(copy) as usize] = self.links[id(original) as usize];
                if unsafe { self.heap.is_clean(original) } {
                    unsafe { self.heap.declare_clean(copy) };
                }
            }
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
            Step::Force => self.heap.force_compaction_in_steps(),
            Step::Evacuate => unsafe {
                if !self.heap.collect(self, Collection::Minor) {
                    self.heap.compact_step(self);
                }
            },
        }
    }

    fn verify(&self) -> Result<(), Corruption> {
        self.heap.verify(self.roots.borrow().iter().flatten().copied(), |slot| node(slot).links.into_iter().flatten())
    }

    /// Makes garbage and does the work that falls due, until `is_done`. Returns the most updates that one pause made.
    fn run_until(&mut self, is_done: impl Fn(&Heap) -> bool) -> usize {
        let mut most = 0;
        for _ in 0..100_000 {
            self.heap.add_unowned(64 << 10);
            self.heap.subtract_outside(64 << 10);
            match self.heap.due() {
                Some(Collection::Minor) => self.apply(Step::Evacuate),
                Some(collection) => self.apply(Step::Collect(collection)),
                None if is_done(&self.heap) => return most,
                None => {}
            }
            most = most.max(self.updates.take());
        }
        panic!("never done: {:?}", self.heap.stats())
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

fn config() -> ProptestConfig {
    ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

/// A list of old nodes in the last root, each also linked to a random one before it. The other roots have random ones.
fn tangle(mut seed: u64) -> Graph {
    let mut graph = Graph { scan_cost: 0, ..Graph::new(SizeClasses::default()) };
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % limit
    };
    let mut slots = Vec::new();
    for count in 0..30_000 {
        graph.allocate(ROOTS - 1, NODE_SIZE + 8 * below(3));
        slots.extend(graph.roots.get_mut()[ROOTS - 1]);
        let (root, other) = (count % (ROOTS - 1), slots[below(slots.len())]);
        (graph.roots.get_mut()[root], graph.root_ids[root]) = (Some(other), Some(id(other)));
        graph.apply(Step::Link { from: ROOTS - 1, side: 1, to: root, shade: false });
    }
    graph
}

/// What the client does between collections.
fn change() -> impl Strategy<Value = Step> {
    let edge = || (0..ROOTS, 0..2usize, 0..ROOTS);
    prop_oneof![
        12 => (0..ROOTS, prop_oneof![Just(NODE_SIZE), NODE_SIZE..=MAX_SLOT_SIZE]).prop_map(|(root, size)| Step::Allocate { root, size }),
        8 => (edge(), any::<bool>()).prop_map(|((from, side, to), shade)| Step::Link { from, side, to, shade }),
        4 => edge().prop_map(|(from, side, to)| Step::Follow { from, side, to }),
        3 => edge().prop_map(|(from, _, root)| Step::Copy { from, root }),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        24 => change(),
        4 => Just(Step::Collect(Collection::MajorStep)),
        1 => Just(Step::Collect(Collection::Minor)),
        2 => Just(Step::Force),
        4 => Just(Step::Evacuate),
        1 => prop_oneof![Just(Step::Collect(Collection::Full)), Just(Step::Compact)],
    ]
}

proptest! {
    #![proptest_config(config())]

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

proptest! {
    #![proptest_config(ProptestConfig { cases: config().cases / 16, ..config() })]

    /// The graph is large enough for its compaction to take several steps, between which it changes.
    #[test]
    fn stores_between_steps_of_compaction_are_followed(seed: u64, rounds in vec(vec(change(), 0..20), 4..8)) {
        let mut graph = tangle(seed);
        graph.apply(Step::Force);
        graph.apply(Step::Collect(Collection::MajorStep));
        for changes in rounds {
            changes.into_iter().for_each(|change| graph.apply(change));
            graph.apply(Step::Evacuate);
        }
        graph.check();
        prop_assert!(graph.heap.stats().moved_objects > 0);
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
#[cfg_attr(inlay_asan, ignore = "that build paces its collections otherwise")]
fn scattered_survivors_are_packed_in_bounded_steps() {
    let mut graph = Graph { scan_cost: 0, ..Graph::new(SizeClasses::default()) };
    for count in 0..600_000 {
        graph.allocate(if count % 6 == 0 { 1 } else { 2 }, 32);
    }
    graph.apply(Step::Follow { from: 3, side: 0, to: 2 });
    graph.apply(Step::Collect(Collection::Full));
    let before = graph.heap.stats().pages;
    let most_updates = graph.run_until(|heap| heap.stats().pages < before / 3);
    assert!(most_updates < 20_000 && graph.heap.stats().moved_objects > 70_000, "{most_updates}");
    assert_eq!(graph.check().len(), 100_000);
}

#[test]
#[cfg_attr(inlay_asan, ignore = "that build paces its collections otherwise")]
fn waste_inside_slots_starts_a_compaction() {
    let mut graph = Graph { scan_cost: 0, ..Graph::new(SizeClasses::default()) };
    for count in 0..50_000 {
        graph.allocate(1, if count % 5 == 0 { 640 } else { NODE_SIZE });
    }
    graph.apply(Step::Collect(Collection::Full));
    assert!(graph.heap.is_fragmented());
    graph.run_until(|heap| heap.stats().old_bytes < 3 << 20);
    assert_eq!(graph.check().len(), 50_000);
}

#[test]
fn the_outside_memory_of_young_objects_starts_no_major_collection() {
    let mut graph = Graph::new(SizeClasses::default());
    for _ in 0..100 {
        graph.heap.add_unowned(4 << 20);
        assert_eq!(graph.heap.due(), Some(Collection::Minor));
        graph.heap.subtract_outside(4 << 20);
        graph.apply(Step::Collect(Collection::Minor));
    }
}

#[test]
#[cfg_attr(inlay_asan, ignore = "that build paces its collections otherwise")]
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

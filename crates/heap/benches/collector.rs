//! The cost of allocation, marking, sweeping and compaction, for each object.

use std::cell::Cell;
use std::time::Duration;

use inlay_heap::{Collection, Fit, Forwarding, Heap, Marker, Model, Movable, Pins, SizeClass, SizeClasses, Slot};
use inlay_study::{Report, Study, time};

const SLOT_SIZES: [usize; 3] = [24, 80, 320];
/// The number of objects that one round works on.
const OBJECTS: usize = 1 << 16;

/// A heap of nodes of one size, each a header and two links, with one root.
struct Tree {
    heap: Heap,
    class: SizeClass,
    root: Cell<Option<Slot>>,
}

type Links = [Option<Slot>; 2];

fn links(node: Slot) -> *mut Links {
    node.word(1).cast()
}

// SAFETY: the root and each node's links are the only references.
unsafe impl Model for Tree {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        // SAFETY: the root is kept by every collection.
        self.root.get().into_iter().for_each(|root| unsafe { marker.mark(root) });
    }

    unsafe fn scan(&self, node: Slot, marker: &mut Marker<'_>) {
        // SAFETY: a live node links to live nodes.
        unsafe { links(node).read().into_iter().flatten().for_each(|child| marker.mark(child)) }
    }
}

// SAFETY: the root and each node's links are updated.
unsafe impl Movable for Tree {
    fn pin_roots(&self, _: &Pins<'_>) {}

    unsafe fn fit(&self, _: Slot) -> Fit {
        Fit::Same
    }

    unsafe fn refit(&self, _: Slot, _: Slot) {
        unreachable!("a node never changes size")
    }

    unsafe fn update(&self, node: Slot, forwarding: &Forwarding<'_>) {
        // SAFETY: a live node links to nodes that were live.
        unsafe { (*links(node)).iter_mut().flatten().for_each(|child| *child = forwarding.follow(*child)) }
    }

    fn update_roots(&self, forwarding: &Forwarding<'_>) {
        // SAFETY: the root was live.
        self.root.update(|root| root.map(|root| unsafe { forwarding.follow(root) }));
    }
}

impl Tree {
    fn new(slot_size: usize) -> Tree {
        // A node's outside memory is only a count, so that the allocator's time is left out.
        let heap = Heap::new(SizeClasses::default(), |_| 1);
        let class = heap.size_classes().fitting(slot_size).expect("a default class fits");
        Tree { heap, class, root: Cell::new(None) }
    }

    #[inline]
    fn node(&self, children: Links) -> Slot {
        let node = self.heap.allocate(self.class, 0);
        // SAFETY: the slot is new, so it needs no barrier, and it has three words or more.
        unsafe { links(node).write(children) };
        node
    }

    /// A balanced tree of `count` nodes, with `gap` dead nodes before each.
    fn subtree(&self, count: usize, gap: usize) -> Option<Slot> {
        let below = count.checked_sub(1)?;
        let children = [self.subtree(below / 2, gap), self.subtree(below - below / 2, gap)];
        (0..gap).for_each(|_| _ = self.node([None; 2]));
        Some(self.node(children))
    }

    /// Replaces everything by a young tree.
    fn replant(&self, gap: usize) {
        self.root.set(None);
        self.collect(Collection::Full);
        self.root.set(self.subtree(OBJECTS, gap));
    }

    fn collect(&self, collection: Collection) {
        // SAFETY: `self` describes its own heap, and `node` fills in every object.
        unsafe { self.heap.collect(self, collection) };
    }
}

/// Does one round on [`OBJECTS`] objects, and returns the time of the part that is measured.
type Round = fn(&Tree) -> Duration;

const CASES: [(&str, &str, Round); 6] = [
    ("allocate", "Allocate and let die, with the minor collections", allocate),
    ("mark_young", "Mark a survivor in a minor collection", mark_young),
    ("mark_old", "Mark an old object in a major collection", mark_old),
    ("sweep", "Sweep a dead object", |tree| sweep(tree, false)),
    ("sweep_outside", "Sweep a dead object that owns outside memory", |tree| sweep(tree, true)),
    ("compact", "Compact a survivor, from pages a quarter full", compact),
];

fn allocate(tree: &Tree) -> Duration {
    time(|| {
        for _ in 0..OBJECTS {
            tree.node([None; 2]);
            if tree.heap.countdown().tick() {
                tree.heap.due().into_iter().for_each(|collection| tree.collect(collection));
                tree.heap.countdown().refill(i32::MAX);
            }
        }
    })
}

fn mark_young(tree: &Tree) -> Duration {
    tree.replant(0);
    time(|| tree.collect(Collection::Minor))
}

fn mark_old(tree: &Tree) -> Duration {
    if tree.root.get().is_none() {
        tree.replant(0);
        tree.collect(Collection::Minor);
    }
    time(|| tree.collect(Collection::Full))
}

fn sweep(tree: &Tree, owns_outside: bool) -> Duration {
    for _ in 0..OBJECTS {
        let node = tree.node([None; 2]);
        if owns_outside {
            // SAFETY: the node is new, and the heap's release function gives the same count back.
            unsafe { tree.heap.add_outside(node, 1) };
        }
    }
    time(|| tree.collect(Collection::Minor))
}

fn compact(tree: &Tree) -> Duration {
    tree.replant(3);
    tree.collect(Collection::Full);
    // SAFETY: `tree` describes its own heap, and a major collection has just ended.
    time(|| assert!(unsafe { tree.heap.compact(tree) } > OBJECTS / 2, "most survivors move"))
}

fn main() {
    Study::run(Duration::from_millis(10), |study| vec![costs(study)]);
}

fn costs(study: &mut Study) -> Report {
    let columns = ["Slot size".to_owned()].into_iter().chain(SLOT_SIZES.map(|size| size.to_string()));
    let mut report = Report::new("Nanoseconds for each object", columns);
    for (group, description, round) in CASES {
        let times = SLOT_SIZES.map(|size| {
            study.measure(group, &size.to_string(), || {
                let tree = Tree::new(size);
                move |rounds| (0..rounds).map(|_| round(&tree)).sum()
            })
        });
        report.row(description, times.map(|time| inlay_study::Cell::Number(time.map(|time| time / OBJECTS as f64))));
    }
    report
}

//! A heap of pairs, each a number and a link: builds a long list, drops most of it, and compacts.

use std::cell::Cell;

use inlay_heap::{Collection, Fit, Forwarding, Heap, Marker, Model, Movable, Pins, SizeClasses, Slot};

/// The one root. A pair is a header, then the next pair or `None`, then a number.
struct List(Cell<Option<Slot>>);

fn link(pair: Slot) -> *mut Option<Slot> {
    pair.word(1).cast()
}

// SAFETY: the head and each pair's link are the only references.
unsafe impl Model for List {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        // SAFETY: the head is kept by every collection.
        self.0.get().into_iter().for_each(|head| unsafe { marker.mark(head) });
    }

    unsafe fn scan(&self, pair: Slot, marker: &mut Marker<'_>) {
        // SAFETY: a live pair links to a live pair or to none.
        unsafe { link(pair).read().into_iter().for_each(|next| marker.mark(next)) }
    }
}

// SAFETY: the head and each pair's link are updated.
unsafe impl Movable for List {
    fn pin_roots(&self, _: &Pins<'_>) {}

    unsafe fn fit(&self, _: Slot) -> Fit {
        Fit::Same
    }

    unsafe fn refit(&self, _: Slot, _: Slot) {
        unreachable!("a pair never changes size")
    }

    unsafe fn update(&self, pair: Slot, forwarding: &Forwarding<'_>) {
        // SAFETY: a live pair links to a pair that was live, or to none.
        unsafe { link(pair).write(link(pair).read().map(|next| forwarding.follow(next))) }
    }

    fn update_roots(&self, forwarding: &Forwarding<'_>) {
        // SAFETY: the head was live.
        self.0.update(|head| head.map(|head| unsafe { forwarding.follow(head) }));
    }
}

fn main() {
    let heap = Heap::new(SizeClasses::default(), |_| 0);
    let class = heap.size_classes().fitting(24).expect("the default classes hold 24 bytes");
    let list = List(Cell::new(None));
    for number in 0..1_000_000 {
        let pair = heap.allocate(class, 0);
        // SAFETY: the slot is new, so it needs no barrier, and it has three words.
        unsafe {
            link(pair).write(list.0.get());
            pair.word(2).write(number);
        }
        if number % 10 == 0 {
            list.0.set(Some(pair));
        }
    }
    // SAFETY: `list` describes this heap, and compaction follows a full collection.
    unsafe {
        heap.collect(&list, Collection::Full);
        println!("collected: {} pages", heap.stats().pages);
        heap.compact(&list);
        println!("compacted: {} pages", heap.stats().pages);
    }
}

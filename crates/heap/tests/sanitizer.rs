//! Proves that AddressSanitizer sees into the heap. Each test runs itself again, to make its mistake in a child.

#![cfg(inlay_asan)]

use std::process::Command;
use std::{env, thread};

use inlay_heap::{Collection, Heap, Marker, Model, SizeClasses, Slot};

struct Root(Option<Slot>);

// SAFETY: the objects hold no references.
unsafe impl Model for Root {
    fn mark_roots(&self, marker: &mut Marker<'_>) {
        // SAFETY: the root is kept by every collection.
        self.0.into_iter().for_each(|root| unsafe { marker.mark(root) });
    }

    unsafe fn scan(&self, _: Slot, _: &mut Marker<'_>) {}
}

/// `mistake` is given two neighbours, and returns a word that must not be read.
fn assert_reported(mistake: impl FnOnce(&Heap, [Slot; 2]) -> *mut u64) {
    if env::var_os("MAKE_MISTAKE").is_some() {
        let heap = Heap::new(SizeClasses::default(), |_| 0);
        let word = mistake(&heap, [0, 1].map(|header| heap.allocate(heap.size_classes().smallest(), header)));
        // SAFETY: none, but for the memory being mapped. The sanitizer ends the process here.
        unsafe { word.read_volatile() };
        return;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.arg(thread::current().name().unwrap()).env("MAKE_MISTAKE", "1").output().unwrap();
    let report = String::from_utf8_lossy(&output.stderr);
    assert!(report.contains("use-after-poison") && report.contains("READ of size 8"), "{report}");
}

#[test]
fn a_freed_slot_is_reported() {
    assert_reported(|heap, [kept, freed]| {
        // SAFETY: the model describes the heap.
        unsafe { heap.collect(&Root(Some(kept)), Collection::Minor) };
        freed.word(1)
    });
}

#[test]
fn a_freed_page_is_reported_after_more_allocation() {
    assert_reported(|heap, [freed, _]| {
        // SAFETY: the model describes the heap.
        unsafe { heap.collect(&Root(None), Collection::Full) };
        heap.allocate(heap.size_classes().smallest(), 0);
        freed.word(0)
    });
}

#[test]
fn a_read_past_the_newest_object_is_reported() {
    assert_reported(|_, [_, newest]| newest.word(2));
}

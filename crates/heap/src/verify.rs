//! Checks the heap's invariants, for tests and for finding a client's missing barrier or root.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::heap::{Heap, Pages};
use crate::page::{PAGE_SIZE, Page};
use crate::slot::{FORWARDED, Slot};

/// An invariant that does not hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Corruption {
    fault: &'static str,
    address: usize,
}

impl fmt::Display for Corruption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (at {:#x})", self.fault, self.address)
    }
}

impl std::error::Error for Corruption {}

fn require(holds: bool, fault: &'static str, address: usize) -> Result<(), Corruption> {
    if holds { Ok(()) } else { Err(Corruption { fault, address }) }
}

fn start_of(page: Page) -> usize {
    page.memory().addr().get()
}

impl Heap {
    /// Checks the pages, their lists and counts, and every object that `roots` lead to. It changes nothing, and may
    /// be called between any two other calls, during a major collection too.
    ///
    /// `references` lists what an object refers to. It is given only slots that have been found to hold an object,
    /// and must not use the heap.
    pub fn verify<R: IntoIterator<Item = Slot>>(
        &self,
        roots: impl IntoIterator<Item = Slot>,
        mut references: impl FnMut(Slot) -> R,
    ) -> Result<(), Corruption> {
        let pages = self.pages.borrow();
        self.verify_bitmaps(&pages)?;
        verify_lists(&pages)?;
        let census = Census::new(self, &pages);
        let (mut pending, mut seen) = (Vec::from_iter(roots), HashSet::new());
        while let Some(object) = pending.pop() {
            if !seen.insert(object.address()) {
                continue;
            }
            let is_settled = census.is_settled(object)?;
            for target in references(object) {
                let is_kept = !is_settled || census.is_marked(target)?;
                require(is_kept, "a scanned object refers to an unmarked one, past the barrier", object.address())?;
                // SAFETY: `is_marked` has found that both slots hold objects.
                let is_noted = !is_settled || unsafe { self.evacuation.borrow().knows_of(object, target) };
                require(is_noted, "a reference to an object that is to move has not been noted", object.address())?;
                pending.push(target);
            }
        }
        Ok(())
    }

    fn verify_bitmaps(&self, pages: &Pages) -> Result<(), Corruption> {
        let behind: HashSet<_> = pages.behind.iter().copied().map(start_of).collect();
        let mut old_bytes = 0;
        for (position, &page) in pages.all.iter().enumerate() {
            let address = start_of(page);
            let is_behind = behind.contains(&address);
            old_bytes += if is_behind { &page.marked } else { &page.live }.count() * page.slot_size();
            let mut bits = [&page.live, &page.marked, &page.outside].into_iter().flat_map(|bitmap| bitmap.ones());
            require(bits.all(|index| index < page.slot_count()), "a bit is set past the last slot", address)?;
            require(page.position.get() as usize == position, "a page is not where it says it is listed", address)?;
            require(page.slot_size() == self.classes.size_of(page.class), "a page has the wrong slot size", address)?;
            require(!page.has_forwards.get(), "a page still forwards after compaction", address)?;
            let may_have_marks = self.is_marking() || is_behind;
            require(may_have_marks || page.marked.is_empty(), "marks outlived their collection", address)?;
            require(self.evacuation.borrow().agrees_with(page), "a page has another's turn to move", address)?;
        }
        require(old_bytes == self.counters.old.get().bytes, "the count of old bytes disagrees with the bitmaps", 0)
    }
}

fn verify_lists(pages: &Pages) -> Result<(), Corruption> {
    let in_use: HashSet<_> = pages.all.iter().copied().map(start_of).collect();
    let partial = pages.supplies.iter().flat_map(|supply| &supply.partial);
    let mut listed = HashSet::new();
    for address in partial.chain(&pages.young).chain(&pages.behind).chain(&pages.unswept).copied().map(start_of) {
        require(in_use.contains(&address), "a freed page is still listed", address)?;
        require(listed.insert(address), "a page is listed twice", address)?;
    }
    for (class, supply) in pages.supplies.iter().enumerate() {
        for &page in &supply.partial {
            require(page.class.index() == class, "a page waits in another class's supply", start_of(page))?;
        }
    }
    let awaits_sweep: HashSet<_> = pages.young.iter().chain(&pages.unswept).copied().map(start_of).collect();
    for &page in pages.all.iter().filter(|&&page| !awaits_sweep.contains(&start_of(page))) {
        require(page.outside.without(&page.live).is_empty(), "a swept page has an unreleased object", start_of(page))?;
    }
    Ok(())
}

/// What is needed to judge a reference without trusting it.
struct Census {
    /// By its address, each page with the number of its slots that allocation has passed since the last collection.
    pages: HashMap<usize, (Page, usize)>,
    /// The addresses of the objects that wait to be scanned.
    queued: HashSet<usize>,
    is_marking: bool,
}

impl Census {
    fn new(heap: &Heap, pages: &Pages) -> Census {
        let old = pages.all.iter().map(|&page| (page, 0));
        let young = pages.young.iter().map(|&page| (page, heap.passed_slots(pages, page)));
        let (gray, remembered) = (heap.gray.borrow(), heap.remembered.borrow());
        Census {
            pages: old.chain(young).map(|(page, passed)| (start_of(page), (page, passed))).collect(),
            queued: gray.iter().chain(remembered.iter()).map(|object| object.address()).collect(),
            is_marking: heap.is_marking(),
        }
    }

    /// Whether the next collection to end already keeps `object`. It is an error if that is no object at all.
    fn is_marked(&self, object: Slot) -> Result<bool, Corruption> {
        let address = object.address();
        let Some(&(page, passed)) = self.pages.get(&(address - address % PAGE_SIZE)) else {
            return Err(Corruption { fault: "a reference leads to no page in use", address });
        };
        let in_slots = (page.address_of(0)..page.address_of(page.slot_count())).contains(&address);
        require(in_slots && page.slot(page.index_of(object)) == object, "a reference leads to no slot", address)?;
        let index = page.index_of(object);
        require(page.live.get(index) || index < passed, "a reference leads to a free slot", address)?;
        Ok(if self.is_marking { &page.marked } else { &page.live }.get(index))
    }

    /// Whether the collector has scanned `object` and will not do so again.
    fn is_settled(&self, object: Slot) -> Result<bool, Corruption> {
        let is_settled = self.is_marked(object)? && !self.queued.contains(&object.address());
        // SAFETY: `is_marked` has found that the slot holds an object.
        let (header, is_watched) = unsafe { (object.header(), object.is_watched()) };
        require(header & FORWARDED == 0, "a reference leads to an object that has moved", object.address())?;
        require(!is_settled || is_watched, "a scanned object is not watched", object.address())?;
        Ok(is_settled)
    }
}

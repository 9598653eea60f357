//! The one pool of empty pages: maps them from the OS, lends them to any size class, and gives them back.

use std::alloc::{Layout, handle_alloc_error};
use std::ops::Range;
use std::ptr::{self, NonNull};
use std::sync::{Mutex, PoisonError};

use crate::page::PAGE_SIZE;
use crate::poison::{self, IS_SANITIZED};

/// Mappings double from the first size to the last, so that a small heap reserves little and a large one maps rarely.
const FIRST_MAPPING: usize = 512 << 10;
const LARGEST_MAPPING: usize = 8 << 20;
/// Under the sanitizer, a freed page waits behind this many others, so that a stale pointer finds it still empty.
const QUARANTINE: usize = 128;

/// Mapping and first touching its pages is most of what a short-lived heap costs, so the process keeps the first two
/// mappings of the last few that were dropped.
const LARGEST_SPARE: usize = 2 * FIRST_MAPPING + PAGE_SIZE;
const MOST_SPARES: usize = 6;

/// The start and the length of each.
static SPARES: Mutex<Vec<(usize, usize)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub(crate) struct Pool {
    /// Empty pages that are still resident. The last is the likeliest to be in cache.
    warm: Vec<NonNull<u8>>,
    /// Empty pages that take no memory until they are touched.
    cold: Vec<NonNull<u8>>,
    mappings: Vec<(NonNull<u8>, usize)>,
}

impl Pool {
    pub fn take(&mut self) -> NonNull<u8> {
        loop {
            let warm = if IS_SANITIZED && self.warm.len() <= QUARANTINE { None } else { self.warm.pop() };
            match warm.or_else(|| self.cold.pop()) {
                Some(page) => return page,
                None => self.map_more(),
            }
        }
    }

    pub fn give(&mut self, page: NonNull<u8>) {
        poison::forbid(page.addr().get(), PAGE_SIZE);
        if IS_SANITIZED { self.warm.insert(0, page) } else { self.warm.push(page) }
    }

    pub fn resident_pages(&self) -> usize {
        self.warm.len()
    }

    /// Returns all but `keep` bytes of resident pages to the OS, or `most` bytes if that is less.
    pub fn trim(&mut self, keep: usize, most: usize) {
        let excess = self.warm.len().saturating_sub(keep / PAGE_SIZE).min(most / PAGE_SIZE);
        let mut pages: Vec<_> = self.warm.drain(..excess).collect();
        pages.sort_unstable();
        for run in pages.chunk_by(|low, high| low.addr().get() + PAGE_SIZE == high.addr().get()) {
            let start = run[0].addr().get();
            let whole = whole_units(start..start + run.len() * PAGE_SIZE, system_page_size());
            // SAFETY: the range lies within pages that are ours and empty, and `Page::format` rewrites one before it
            // is used again. A failure only leaves them resident.
            unsafe { libc::madvise(run[0].as_ptr().with_addr(whole.start).cast(), whole.len(), libc::MADV_DONTNEED) };
        }
        self.cold.extend(pages.iter().rev());
    }

    #[cold]
    fn map_more(&mut self) {
        let usable = (FIRST_MAPPING << self.mappings.len().min(8)).min(LARGEST_MAPPING);
        let length = usable + PAGE_SIZE;
        let start = take_spare(length).unwrap_or_else(|| map(length));
        self.mappings.push((start, length));
        poison::forbid(start.addr().get(), length);
        let first = start.addr().get().next_multiple_of(PAGE_SIZE) - start.addr().get();
        // SAFETY: `first` is under a page, and the mapping has one page to spare, so each page lies inside it.
        self.cold.extend((0..usable / PAGE_SIZE).rev().map(|index| unsafe { start.add(first + index * PAGE_SIZE) }));
    }
}

fn map(length: usize) -> NonNull<u8> {
    let (access, flags) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANON);
    // SAFETY: an anonymous mapping at an address of the kernel's choice touches no existing memory.
    let start = unsafe { libc::mmap(ptr::null_mut(), length, access, flags, -1, 0) };
    let Some(start) = NonNull::new(start.cast::<u8>()).filter(|_| start != libc::MAP_FAILED) else {
        handle_alloc_error(Layout::new::<[u8; PAGE_SIZE]>())
    };
    start
}

fn take_spare(length: usize) -> Option<NonNull<u8>> {
    let mut spares = SPARES.lock().unwrap_or_else(PoisonError::into_inner);
    let place = spares.iter().rposition(|&(_, spare)| spare == length)?;
    NonNull::new(ptr::with_exposed_provenance_mut(spares.remove(place).0))
}

/// Keeps a mapping for a later heap if there is room, and returns whether there was.
fn keep_spare(start: NonNull<u8>, length: usize) -> bool {
    let mut spares = SPARES.lock().unwrap_or_else(PoisonError::into_inner);
    let has_room = !IS_SANITIZED && length <= LARGEST_SPARE && spares.len() < MOST_SPARES;
    if has_room {
        spares.push((start.expose_provenance().get(), length));
    }
    has_room
}

fn system_page_size() -> usize {
    // SAFETY: it only reads a setting.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

/// The aligned units within `addresses`. A system whose pages are larger than ours would round outwards, and so wipe
/// the neighbours.
fn whole_units(addresses: Range<usize>, unit: usize) -> Range<usize> {
    addresses.start.next_multiple_of(unit)..addresses.end - addresses.end % unit
}

impl Drop for Pool {
    fn drop(&mut self) {
        for &(start, length) in &self.mappings {
            if keep_spare(start, length) {
                continue;
            }
            poison::permit(start.addr().get(), length);
            // SAFETY: `map_more` made this mapping, and the heap that used it is being dropped.
            unsafe { libc::munmap(start.as_ptr().cast(), length) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_system_pages_are_given_back() {
        let pages = |range: Range<usize>| range.start * PAGE_SIZE..range.end * PAGE_SIZE;
        assert_eq!(whole_units(pages(4..5), 4 << 10), pages(4..5));
        assert_eq!(whole_units(pages(3..9), 64 << 10), pages(4..8));
        assert_eq!([pages(4..5), pages(5..7)].map(|range| whole_units(range, 64 << 10).len()), [0, 0]);
    }
}

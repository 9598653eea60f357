//! An allocator that leaves large blocks to the system's.
//!
//! One that is built for speed keeps pages for each size, which a growing buffer passes through and leaves behind. The
//! system's joins free blocks again, and grows a huge one without copying it.

use std::alloc::{GlobalAlloc, Layout, System};

const LARGEST_SMALL: usize = 8 << 10;

/// Serves blocks of up to 8 KiB from `Small`, and the rest from the system.
pub struct BySize<Small>(pub Small);

fn is_small(size: usize) -> bool {
    size <= LARGEST_SMALL
}

// SAFETY: a block is always given with its present size, so it goes back to the allocator that made it. Each call
// passes on its caller's promises.
unsafe impl<Small: GlobalAlloc> GlobalAlloc for BySize<Small> {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { if is_small(layout.size()) { self.0.alloc(layout) } else { System.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        unsafe { if is_small(layout.size()) { self.0.alloc_zeroed(layout) } else { System.alloc_zeroed(layout) } }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { if is_small(layout.size()) { self.0.dealloc(block, layout) } else { System.dealloc(block, layout) } }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above. The caller promises that `size` makes a layout with this alignment, and both blocks hold
        // what is copied.
        unsafe {
            match (is_small(layout.size()), is_small(size)) {
                (true, true) => self.0.realloc(block, layout, size),
                (false, false) => System.realloc(block, layout, size),
                _ => {
                    let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                    if !moved.is_null() {
                        block.copy_to_nonoverlapping(moved, size.min(layout.size()));
                        self.dealloc(block, layout);
                    }
                    moved
                }
            }
        }
    }
}

/// Has the system's allocator give back its free pages, where it can be asked to.
pub fn trim_system_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}

/// Freed buffers of up to this size stay with the allocator, for the next ones to use.
const KEPT_BUFFER_SIZE: usize = 2 << 20;

/// glibc keeps twice the largest block that it has freed, and unmaps the rest. A collection frees many buffers at once,
/// so without a large block to go by, the pages of the next ones would all be faulted in again.
pub fn keep_freed_buffers() {
    drop(std::hint::black_box(Vec::<u8>::with_capacity(KEPT_BUFFER_SIZE)));
}

//! Executable memory from the system.
//!
//! Invariant: a page that holds code is never writable. To add code, a copy of the pages is filled elsewhere, made
//! executable, and moved over them in one step. So whichever step the system refuses, the old code still runs.

pub(crate) const PAGE: usize = 4096;

/// A range of addresses, which is unmapped on drop.
pub(crate) struct Pages {
    pub start: usize,
    pub size: usize,
}

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod linux {
    use std::ffi::{c_int, c_void};
    use std::ptr;

    use super::{PAGE, Pages};

    const EXECUTABLE: c_int = libc::PROT_READ | libc::PROT_EXEC;

    fn pointer(address: usize) -> *mut c_void {
        ptr::with_exposed_provenance_mut(address)
    }

    impl Pages {
        /// Pages that read as zeros and take no memory until they are written. They are executable from the start,
        /// since `perf` does not hear of pages that are moved.
        pub fn reserve(size: usize) -> Option<Pages> {
            Pages::map(size, EXECUTABLE, 0)
        }

        fn map(size: usize, protection: c_int, flags: c_int) -> Option<Pages> {
            let flags = flags | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
            // SAFETY: a new mapping, at an address of the system's choice, disturbs no other.
            let start = unsafe { libc::mmap(ptr::null_mut(), size, protection, flags, -1, 0) };
            (start != libc::MAP_FAILED).then(|| Pages { start: start.expose_provenance(), size })
        }

        /// Puts `code` at `address`, and makes the pages that it touches executable.
        pub fn write(&mut self, address: usize, code: &[u8]) -> Option<()> {
            let (first, end) = (address / PAGE * PAGE, address + code.len());
            assert!(self.start <= address && end <= self.start + self.size);
            let size = end.next_multiple_of(PAGE) - first;
            let copy = Pages::map(size, libc::PROT_READ | libc::PROT_WRITE, libc::MAP_POPULATE)?;
            let (old, new) = (pointer(first), pointer(copy.start));
            // SAFETY: both ranges are mapped and readable, and the copy is writable and ours alone. What is moved over
            // our own pages has the same bytes, but for those that the caller has set aside for `code`.
            let is_moved = unsafe {
                ptr::copy_nonoverlapping(old.cast::<u8>(), new.cast::<u8>(), size);
                ptr::copy_nonoverlapping(code.as_ptr(), new.cast::<u8>().add(address - first), code.len());
                libc::mprotect(new, size, EXECUTABLE) == 0
                    && libc::mremap(new, size, size, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, old) == old
            };
            is_moved.then(|| std::mem::forget(copy))
        }
    }

    impl Drop for Pages {
        fn drop(&mut self) {
            // SAFETY: the range is a mapping of our own, and whoever runs code in it borrows its owner.
            unsafe { libc::munmap(pointer(self.start), self.size) };
        }
    }
}

/// There is no back end for this target, so no memory is to be had.
#[cfg(not(all(target_arch = "x86_64", target_os = "linux")))]
impl Pages {
    pub fn reserve(_: usize) -> Option<Pages> {
        None
    }

    pub fn write(&mut self, _: usize, _: &[u8]) -> Option<()> {
        None
    }
}

//! Tells AddressSanitizer which parts of a page hold objects, so that any use of a stale pointer is reported.
//!
//! It takes `--cfg inlay_asan` beside `-Zsanitizer=address`. In any other build, all of this is nothing.

/// Whether the sanitizer is told.
pub(crate) const IS_SANITIZED: bool = cfg!(inlay_asan);

#[cfg(inlay_asan)]
// SAFETY: these are the sanitizer's own signatures. Both change only its records, and access no memory.
unsafe extern "C" {
    safe fn __asan_poison_memory_region(start: usize, len: usize);
    safe fn __asan_unpoison_memory_region(start: usize, len: usize);
}

/// Makes it an error to touch `len` bytes from the address `start`.
#[inline(always)]
pub(crate) fn forbid(_start: usize, _len: usize) {
    #[cfg(inlay_asan)]
    __asan_poison_memory_region(_start, _len);
}

/// Undoes [`forbid`].
#[inline(always)]
pub(crate) fn permit(_start: usize, _len: usize) {
    #[cfg(inlay_asan)]
    __asan_unpoison_memory_region(_start, _len);
}

//! JudyL, from the system's libJudy.

use std::ffi::{c_ulong, c_void};
use std::ptr::null_mut;

use crate::maps::Map;

#[link(name = "Judy")]
unsafe extern "C" {
    fn JudyLIns(array: *mut *mut c_void, index: c_ulong, error: *mut c_void) -> *mut u64;
    fn JudyLGet(array: *const c_void, index: c_ulong, error: *mut c_void) -> *mut u64;
    fn JudyLFirst(array: *const c_void, index: *mut c_ulong, error: *mut c_void) -> *mut u64;
    fn JudyLNext(array: *const c_void, index: *mut c_ulong, error: *mut c_void) -> *mut u64;
    fn JudyLMemUsed(array: *const c_void) -> c_ulong;
    fn JudyLFreeArray(array: *mut *mut c_void, error: *mut c_void) -> c_ulong;
}

const _: () = assert!(size_of::<c_ulong>() == size_of::<u64>(), "JudyL's values must be 64-bit words");

/// Invariant: the pointer is null, for an empty array, or is what libJudy last left there.
#[derive(Default)]
pub struct Judy(*mut c_void);

impl Map for Judy {
    const NAME: &str = "JudyL";

    fn insert(&mut self, key: u32, value: u64) {
        // SAFETY: the array is valid.
        let place = unsafe { JudyLIns(&mut self.0, key.into(), null_mut()) };
        assert_ne!(place.addr(), usize::MAX, "JudyL is out of memory");
        // SAFETY: other than that error, the result is the place of the key's value.
        unsafe { place.write(value) };
    }

    #[inline(always)]
    fn get(&self, key: u32) -> Option<u64> {
        // SAFETY: the array is valid, so the result is null or the place of a value.
        unsafe { JudyLGet(self.0, key.into(), null_mut()).as_ref().copied() }
    }

    fn sum(&self) -> u64 {
        let (mut key, mut sum) = (0, 0);
        // SAFETY: as in `get`.
        unsafe {
            let mut place = JudyLFirst(self.0, &mut key, null_mut());
            while let Some(value) = place.as_ref() {
                sum += key + value;
                place = JudyLNext(self.0, &mut key, null_mut());
            }
        }
        sum
    }

    fn foreign_bytes(&self) -> usize {
        // SAFETY: the array is valid.
        unsafe { JudyLMemUsed(self.0) as usize }
    }
}

impl Drop for Judy {
    fn drop(&mut self) {
        // SAFETY: the array is valid, and is not used again.
        unsafe { JudyLFreeArray(&mut self.0, null_mut()) };
    }
}

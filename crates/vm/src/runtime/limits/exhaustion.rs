//! Notices that the process is about to run out of memory, since an allocation that fails would abort it.
//!
//! Large requests are first tried on the allocator. Small ones draw on some headroom, which is checked as the VM grows.

use std::cell::Cell;
use std::hint::black_box;

use corosensei::stack::DefaultStack;
use inlay_heap::PAGE_SIZE;

use crate::class::{Error, Result};
use crate::code::Halt;
use crate::runtime::vm::Vm;
use crate::value::NO_MEMORY_ERROR;

/// A request from this size on is first tried on the allocator, and one of the second size is refused outright.
const DOUBTFUL_BYTES: usize = 8 << 20;
const ABSURD_BYTES: usize = 64 << 30;
const HEADROOM: usize = 32 << 20;
/// How far a VM grows between two checks of the headroom, and after a failed one.
const STEP: usize = HEADROOM / 4;
const LAST_STEP: usize = 1 << 20;

#[inline]
pub(crate) fn can_allocate(bytes: usize) -> bool {
    bytes < DOUBTFUL_BYTES || try_allocator(bytes)
}

#[cold]
fn try_allocator(bytes: usize) -> bool {
    let mut trial = Vec::<u8>::new();
    let is_granted = bytes < ABSURD_BYTES && trial.try_reserve_exact(bytes).is_ok();
    // The optimiser may take an allocation that is never used to succeed.
    black_box(trial);
    is_granted
}

pub(crate) fn can_map(bytes: usize) -> bool {
    DefaultStack::new(bytes).is_ok()
}

/// The heap maps its pages itself and all else comes from the allocator, and either may run out first.
#[derive(Default)]
pub(crate) struct Headroom {
    pages: Gauge,
    outside: Gauge,
}

#[derive(Default)]
struct Gauge {
    /// The most bytes in use for which there has been room.
    passed: Cell<usize>,
    has_failed: Cell<bool>,
}

impl Vm {
    #[cold]
    pub(crate) fn out_of_memory(&self) -> Error {
        self.error(NO_MEMORY_ERROR, "failed to allocate memory")
    }

    /// Raises `NoMemoryError` while there is still room to handle it, and halts a script that goes on growing.
    pub(crate) fn check_headroom(&self, headroom: &Headroom) -> Result<()> {
        self.check_gauge(&headroom.pages, || self.heap.stats().pages * PAGE_SIZE, can_map)?;
        self.check_gauge(&headroom.outside, || self.heap.stats().outside_bytes, try_allocator)
    }

    fn check_gauge(&self, gauge: &Gauge, used: impl Fn() -> usize, has_room: fn(usize) -> bool) -> Result<()> {
        let has_grown = || used() > gauge.passed.get() + STEP;
        if !has_grown() {
            return Ok(());
        }
        if has_room(HEADROOM) {
            gauge.passed.set(used());
            gauge.has_failed.set(false);
            return Ok(());
        }
        self.collect_fully(true);
        if !has_grown() {
            return Ok(());
        }
        gauge.passed.set(used() - STEP + LAST_STEP);
        let is_hopeless = gauge.has_failed.replace(true) && !has_room(2 * STEP);
        Err(if is_hopeless { self.halt(Halt::Memory) } else { self.out_of_memory() })
    }
}

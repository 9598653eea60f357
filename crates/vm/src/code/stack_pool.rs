//! The stacks of fibers, kept in few mappings.
//!
//! Linux allows a process 65,530 mappings, and a guard page splits one into three. So stacks are cut from slabs, and
//! only so many in the process keep their guard. The others have one while they run, which is when they can overflow.
//! However many fibers the VMs have, the host and other VMs can then still map memory and start threads.

use std::ffi::c_void;
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicUsize, Ordering};

use corosensei::stack::valgrind::ValgrindStackRegistration;
use corosensei::stack::{Stack, StackPointer};
use rustix::mm;
use rustix::mm::{Advice, MapFlags, MprotectFlags, ProtFlags};
use rustix::param::page_size;

/// Slabs double up to this many stacks.
const LARGEST_SLAB: usize = 64;
/// How many stacks in the process keep their guard, and so cost no system call to switch to.
const MOST_GUARDS: usize = 8192;

static GUARDS: AtomicUsize = AtomicUsize::new(0);

/// Stacks of one size. It must outlive them.
pub(crate) struct StackPool {
    /// The size of each, with its guard page.
    stride: usize,
    /// The start and length of each mapping.
    slabs: Vec<(usize, usize)>,
    /// The starts of the stacks that are not in use.
    free: Vec<usize>,
}

impl StackPool {
    pub fn new(stack_bytes: usize) -> StackPool {
        StackPool { stride: stack_bytes + page_size(), slabs: Vec::new(), free: Vec::new() }
    }

    /// A stack, unless there is no address space for one.
    pub fn take(&mut self) -> Option<PooledStack> {
        if self.free.is_empty() {
            self.add_slab()?;
        }
        let (start, len) = (self.free.pop()?, self.stride);
        let _valgrind = ValgrindStackRegistration::new(with_exposed_provenance_mut(start), len);
        let is_counted = GUARDS.fetch_update(Ordering::Relaxed, Ordering::Relaxed, one_more_guard).is_ok();
        let stack = PooledStack { guard: Guard { start, is_kept: is_counted }, len, _valgrind };
        if is_counted {
            stack.guard.protect(MprotectFlags::empty());
        }
        Some(stack)
    }

    fn add_slab(&mut self) -> Option<()> {
        let count = 1 << self.slabs.len().min(LARGEST_SLAB.ilog2() as usize);
        let (len, access) = (count * self.stride, ProtFlags::READ | ProtFlags::WRITE);
        // SAFETY: a new anonymous mapping overlaps nothing.
        let slab = unsafe { mm::mmap_anonymous(null_mut(), len, access, MapFlags::PRIVATE | MapFlags::STACK) }.ok()?;
        // The kernel joins the parts of a mapping again only if it had been written to before it was split.
        // SAFETY: the last byte is inside the new mapping, which nothing else uses yet.
        unsafe { slab.cast::<u8>().add(len - 1).write_volatile(0) };
        let start = slab.expose_provenance();
        self.slabs.push((start, len));
        self.free.extend((0..count).map(|index| start + index * self.stride));
        Some(())
    }

    /// Takes back one of its own stacks, and returns that stack's memory to the system.
    pub fn give_back(&mut self, stack: PooledStack) {
        let start = stack.guard.start;
        drop(stack);
        // SAFETY: the range is a stack in one of the slabs, and its only owner has just been dropped.
        let _ = unsafe { mm::madvise(pointer(start), self.stride, Advice::LinuxDontNeed) };
        self.free.push(start);
    }
}

fn one_more_guard(count: usize) -> Option<usize> {
    (count < MOST_GUARDS).then_some(count + 1)
}

fn pointer(address: usize) -> *mut c_void {
    with_exposed_provenance_mut(address)
}

impl Drop for StackPool {
    fn drop(&mut self) {
        for &(start, len) in &self.slabs {
            // SAFETY: `add_slab` mapped exactly this range, and the pool outlives its stacks.
            let _ = unsafe { mm::munmap(pointer(start), len) };
        }
    }
}

/// The lowest page of a stack.
#[derive(Clone, Copy)]
pub(crate) struct Guard {
    start: usize,
    is_kept: bool,
}

impl Guard {
    /// This fails only if the host has itself used up the mappings, and the VM's own checks of depth then stand alone.
    fn protect(self, access: MprotectFlags) {
        // SAFETY: the page is in a slab, and no stack ever keeps data in it.
        let _ = unsafe { mm::mprotect(pointer(self.start), page_size(), access) };
    }

    /// Runs `switch`, which goes to the stack and comes back, with the guard in place.
    #[inline]
    pub fn during<R>(self, switch: impl FnOnce() -> R) -> R {
        if !self.is_kept {
            self.protect(MprotectFlags::empty());
        }
        let result = switch();
        if !self.is_kept {
            self.protect(MprotectFlags::READ | MprotectFlags::WRITE);
        }
        result
    }
}

pub(crate) struct PooledStack {
    pub guard: Guard,
    len: usize,
    _valgrind: ValgrindStackRegistration,
}

// SAFETY: the range is page-aligned, larger than corosensei's minimum, and this stack's alone while it exists. It runs
// only inside `Guard::during`, when its lowest page is a guard.
unsafe impl Stack for PooledStack {
    fn base(&self) -> StackPointer {
        self.limit().saturating_add(self.len)
    }

    fn limit(&self) -> StackPointer {
        StackPointer::new(self.guard.start).expect("nothing is mapped at zero")
    }
}

impl Drop for PooledStack {
    fn drop(&mut self) {
        if self.guard.is_kept {
            self.guard.protect(MprotectFlags::READ | MprotectFlags::WRITE);
            GUARDS.fetch_sub(1, Ordering::Relaxed);
        }
    }
}

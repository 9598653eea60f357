//! The memory limit: what counts toward it, and how growth is checked.
//!
//! Small allocations overdraw the limit until the next safepoint. Every larger one asks first: strings, arrays and
//! hashes do so themselves, and all else that grows with a script's data is a [`Buffer`] or has a [`Claim`].
//!
//! Asking needs only `&Cx`, yet garbage must not count. So a request that does not fit runs a collection that moves
//! nothing and runs no Ruby. All that safe code can name while it has a `&Cx` is pinned or borrowed from what is.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use inlay_heap::PAGE_SIZE;

use super::exhaustion::{Headroom, can_allocate};
use crate::class::{Cx, Result};
use crate::code::Halt;
use crate::object::UNCHECKED_BYTES;
use crate::runtime::vm::Vm;
use crate::value::Raw;

/// What later calls may add when the data that a stopped script left behind is itself over the memory limit.
const REPRIEVE_BYTES: usize = 256 << 10;
/// How far work under a shelter may go beyond the limit.
const SHELTER_BYTES: usize = 4 << 20;

#[derive(Default)]
pub(super) struct Account {
    /// The sum of the claims, which can be dropped without the VM at hand.
    claimed: Arc<AtomicUsize>,
    /// How far the limit is raised, for as long as it would otherwise stop every call.
    reprieve: Cell<usize>,
    /// What the allocator may be holding: the memory in use when it was last told to give some back, and all large
    /// requests since.
    resident: Cell<usize>,
    /// What the main fiber's stacks took when they were last measured.
    main_stack: Cell<usize>,
    /// The most that has been seen in use since the host's call began.
    pub(super) peak: Cell<usize>,
    headroom: Headroom,
}

/// Memory outside the heap that counts toward the limit until this is dropped.
///
/// It stands beside what a [`Buffer`](crate::Buffer) cannot hold, such as a table or a dependency's scratch memory.
#[derive(Debug, Default)]
pub struct Claim {
    bytes: usize,
    total: Option<Arc<AtomicUsize>>,
}

impl Claim {
    /// Claims `bytes` before they are allocated.
    pub fn new(cx: &Cx<'_>, bytes: usize) -> Result<Claim> {
        let mut claim = Claim::default();
        claim.resize(cx, bytes)?;
        Ok(claim)
    }

    /// Makes the claim one of `bytes`.
    pub fn resize(&mut self, cx: &Cx<'_>, bytes: usize) -> Result<()> {
        let total = self.total.get_or_insert_with(|| Arc::clone(&cx.vm().meter.account.claimed));
        if bytes > self.bytes {
            if bytes > UNCHECKED_BYTES {
                cx.vm().ask_for(bytes - self.bytes)?;
            }
            total.fetch_add(bytes - self.bytes, Ordering::Relaxed);
        } else {
            total.fetch_sub(self.bytes - bytes, Ordering::Relaxed);
        }
        self.bytes = bytes;
        Ok(())
    }
}

impl Drop for Claim {
    #[inline]
    fn drop(&mut self) {
        if let Some(total) = &self.total {
            total.fetch_sub(self.bytes, Ordering::Relaxed);
        }
    }
}

impl Vm {
    /// The bytes that count toward the memory limit.
    pub(crate) fn memory_used(&self) -> usize {
        let stats = self.heap.stats();
        let tables = self.side_ivars.borrow().allocated_bytes()
            + self.side_ivar_bytes.get()
            + self.object_ids.borrow().allocated_bytes()
            + self.weak.borrow().allocated_bytes()
            + self.shared_strings.borrow().allocated_bytes()
            + self.shapes.borrow().allocated_bytes()
            + self.traced_allocation_bytes()
            + self.collector.log.allocated_bytes();
        let scratch = self.meter.account.claimed.load(Ordering::Relaxed) + self.stack.pin_count() * size_of::<Raw>();
        stats.pages * PAGE_SIZE + stats.outside_bytes + tables + scratch + self.main_stack_bytes()
    }

    /// Notes what is in use, with `extra` bytes that are about to be. Only a collection or a claim lowers that.
    pub(crate) fn note_peak_memory(&self, extra: usize) {
        self.meter.account.peak.update(|peak| peak.max(self.memory_used().saturating_add(extra)));
    }

    /// A fiber's stacks count as its own memory.
    fn main_stack_bytes(&self) -> usize {
        if self.fibers.is_in_main() {
            let bytes = self.stack.bytes_in_use() + self.stack.native_bytes_in_use();
            self.meter.account.main_stack.set(bytes);
        }
        self.meter.account.main_stack.get()
    }

    pub(super) fn is_within_limit(&self, extra: usize) -> bool {
        let Some(limit) = self.meter.limits.memory else { return true };
        self.memory_used().saturating_add(extra) <= limit.saturating_add(self.meter.account.reprieve.get())
    }

    fn refuse_memory(&self, extra: usize) -> Result<()> {
        let limit = self.meter.limits.memory.unwrap_or(usize::MAX);
        let is_near = self.memory_used().saturating_add(extra) <= limit.saturating_add(SHELTER_BYTES);
        if is_near && self.shelters(1) { Ok(()) } else { Err(self.halt(Halt::Memory)) }
    }

    /// The check at each look.
    pub(super) fn enforce_memory(&self) -> Result<()> {
        let account = &self.meter.account;
        if account.reprieve.get() > 0 && self.meter.limits.memory >= Some(self.memory_used() + REPRIEVE_BYTES) {
            account.reprieve.set(0);
        }
        if !self.is_within_limit(0) {
            self.collect_fully(true);
            if !self.is_within_limit(0) {
                self.refuse_memory(0)?;
            }
        }
        self.trim_allocator_for(0);
        self.check_headroom(&account.headroom)
    }

    /// Leaves later calls enough room to drop what a script that ran out of memory has kept.
    pub(super) fn grant_reprieve(&self) {
        let Some(limit) = self.meter.limits.memory else { return };
        self.collect_fully(true);
        let excess = (self.memory_used() + REPRIEVE_BYTES).saturating_sub(limit);
        self.meter.account.reprieve.set(excess.min(limit / 8 + 16 * REPRIEVE_BYTES));
    }

    /// Makes sure that `bytes` can be allocated. It may collect, but moves nothing.
    #[inline]
    pub(crate) fn make_room(&self, bytes: usize) -> Result<()> {
        if bytes <= UNCHECKED_BYTES { Ok(()) } else { self.ask_for(bytes) }
    }

    /// Makes sure that a block of `old` bytes can be replaced by one of `new`. It may collect, but moves nothing.
    #[inline]
    pub(crate) fn make_room_to_grow(&self, old: usize, new: usize) -> Result<()> {
        if new <= UNCHECKED_BYTES {
            return Ok(());
        }
        self.ask_for(self.cost_of_growth(old, new))?;
        self.meter.account.resident.update(|resident| resident + old);
        self.check_allocator(new)
    }

    /// Both blocks exist for a moment, and may pass the limit by a quarter meanwhile.
    fn cost_of_growth(&self, old: usize, new: usize) -> usize {
        let allowance = self.meter.limits.memory.map_or(old, |limit| limit / 4);
        new.saturating_sub(old).max(old.saturating_sub(allowance))
    }

    #[cold]
    #[inline(never)]
    fn ask_for(&self, bytes: usize) -> Result<()> {
        self.check_time()?;
        let could_fit = self.meter.limits.memory.is_some_and(|limit| bytes <= limit);
        if self.heap.is_stressed() || (could_fit && !self.is_within_limit(bytes)) {
            self.collect_in_place();
        }
        if !self.is_within_limit(bytes) {
            self.refuse_memory(bytes)?;
        }
        self.trim_allocator_for(bytes);
        self.check_allocator(bytes)?;
        self.note_peak_memory(bytes);
        Ok(())
    }

    /// An allocator keeps freed blocks for a while, and the process would outgrow the limit on those alone.
    fn trim_allocator_for(&self, bytes: usize) {
        let Some((limit, trim)) = self.meter.limits.memory.zip(self.options.on_memory_freed) else { return };
        let (resident, used) = (&self.meter.account.resident, self.memory_used());
        resident.update(|resident| resident.max(used) + bytes);
        if resident.get() > limit.max(used + bytes + limit / 16) {
            trim();
            resident.set(used + bytes);
        }
    }

    pub(crate) fn check_allocator(&self, bytes: usize) -> Result<()> {
        if can_allocate(bytes) { Ok(()) } else { Err(self.out_of_memory()) }
    }
}

impl Cx<'_> {
    /// Makes sure that `bytes` can be allocated for a result that counts by itself once it is made, as a big integer
    /// does. Strings, arrays and hashes need no such call.
    #[inline]
    pub fn make_room(&self, bytes: usize) -> Result<()> {
        self.vm().make_room(bytes)
    }

    /// Brings the next collection nearer, for `bytes` under a [`Claim`] that only a collection will drop.
    pub fn hasten_collection(&self, bytes: usize) {
        self.vm().heap.add_unowned(bytes);
        self.vm().heap.subtract_outside(bytes);
    }
}

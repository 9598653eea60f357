//! The VM's side of collection: when it runs, and what happens around it.

use std::cell::Cell;
use std::time::{Duration, Instant};

use inlay_heap::Collection;

use super::collection_log::{CollectionCause as Cause, CollectionLog};
use super::record::PauseKind;
use super::site_sizes::SiteSizes;
use super::vm::Vm;
use super::watch::Activity;
use crate::value::{Raw, Sym};

/// Less than this is not worth the allocator's time to give back.
const LARGE_RELEASE: usize = 4 << 20;
/// The same after a major collection, which is rarer and takes longer than that anyway.
const MAJOR_RELEASE: usize = 128 << 10;
/// The same while what is freed will soon be needed again.
const CHURNING_RELEASE: usize = 48 << 20;

/// Under stress, one collection in this many is followed by a compaction in steps.
const STEPPED_ROUND: u32 = 32;

/// Whether a collection ends by moving objects.
#[derive(Clone, Copy)]
enum Compaction {
    Always,
    IfFragmented,
    Never,
}

#[derive(Default)]
pub(crate) struct Collector {
    pub last_scanned: Cell<u64>,
    pub site_sizes: SiteSizes,
    /// How many chances to collect under stress have passed since the last was taken.
    stress_count: Cell<u32>,
    /// How many have been taken since one last prepared a compaction in steps.
    stress_rounds: Cell<u32>,
    /// The bytes in slots that the last major collection left, and whether those were an eighth more than before.
    surviving_bytes: Cell<usize>,
    pub is_growing: Cell<bool>,
    /// The built-in classes are not among the `lasting` objects, so the first minor collection keeps every class.
    pub has_unlisted_classes: Cell<bool>,
    pub is_disabled: Cell<bool>,
    pub never_compacts: Cell<bool>,
    /// Whether allocation never starts a major collection.
    pub puts_off_major: Cell<bool>,
    pub time: Cell<Duration>,
    pub is_untimed: Cell<bool>,
    pub log: CollectionLog,
    /// The most memory outside the heap that has survived a collection since the host last heard of a release.
    most_outside_bytes: Cell<usize>,
}

impl Vm {
    /// Does the work that allocation has asked for, and returns whether that has moved objects. It runs no Ruby.
    pub(crate) fn collect_if_due(&self) -> bool {
        let Some(work) = self.heap.due().filter(|_| !self.collector.is_disabled.get()) else { return false };
        if let Some(interval) = self.options.gc_stress.filter(|_| self.heap.is_stressed()) {
            self.collector.stress_count.update(|count| (count + 1) % interval);
            if self.collector.stress_count.get() > 0 {
                return false;
            }
        }
        if self.heap.is_stressed() {
            self.collect_under_stress();
            return true;
        }
        let is_put_off = self.heap.is_major_due() && self.collector.puts_off_major.get();
        self.advance_collection(
            if is_put_off { Collection::Minor } else { work },
            Compaction::IfFragmented,
            Cause::Allocation,
        )
    }

    /// Moves all that can move. Now and then it also prepares a compaction in steps, which the next one carries out,
    /// so that the stores in between put its notes to the test.
    fn collect_under_stress(&self) {
        while self.heap.is_compacting() {
            self.advance_collection(Collection::Minor, Compaction::IfFragmented, Cause::Stress);
        }
        self.advance_collection(Collection::Full, Compaction::Always, Cause::Stress);
        self.collector.stress_rounds.update(|rounds| (rounds + 1) % STEPPED_ROUND);
        if self.collector.stress_rounds.get() == 0 {
            self.heap.force_compaction_in_steps();
            self.advance_collection(Collection::MajorStep, Compaction::Never, Cause::Stress);
            self.advance_collection(Collection::Minor, Compaction::Never, Cause::Stress);
        }
    }

    pub(crate) fn collect_fully(&self, compact: bool) {
        self.collect(Collection::Full, compact);
        if !self.heap.is_stressed() {
            self.heap.trim();
        }
    }

    /// Frees all garbage, but moves nothing and runs no Ruby.
    pub(crate) fn collect_in_place(&self) {
        self.advance_collection(Collection::Full, Compaction::Never, Cause::Room);
        self.heap.trim();
        self.look_soon();
    }

    /// Does a piece of the collector's work. The stack must hold the state of the running frame.
    pub(crate) fn collect(&self, work: Collection, compact: bool) {
        let compaction = if compact { Compaction::Always } else { Compaction::IfFragmented };
        self.advance_collection(work, compaction, Cause::Request);
        self.end_abandoned_fibers();
    }

    /// One pause, with all that watches it. Returns whether it has moved objects.
    fn advance_collection(&self, work: Collection, compaction: Compaction, cause: Cause) -> bool {
        self.sample();
        self.recorder.as_ref().inspect(|recorder| recorder.take_census_if_grown(self));
        self.note_peak_memory(0);
        let started = Instant::now();
        let is_major = work != Collection::Minor || self.heap.is_marking();
        let compacts = self.without_tracing_allocations(|| self.do_collection(work, compaction));
        let length = started.elapsed();
        if !self.collector.is_untimed.get() {
            self.collector.time.update(|time| time + length);
        }
        self.collector.log.add_step(length);
        if !self.heap.is_marking() {
            self.collector.log.end(cause, is_major, started, || self.heap.stats());
        }
        if let Some(recorder) = &self.recorder {
            let kind = if compacts {
                PauseKind::Compaction
            } else if is_major {
                PauseKind::Major
            } else {
                PauseKind::Minor
            };
            recorder.add_pause(kind, started, length);
        }
        self.sample_after(Activity::Collector);
        compacts
    }

    fn do_collection(&self, work: Collection, compaction: Compaction) -> bool {
        let was_marking = self.heap.is_marking();
        self.heap.set_compacts_in_steps(!self.collector.never_compacts.get());
        // SAFETY: the VM is its heap's model, and every object is whole at a safepoint.
        let ended_major = unsafe { self.heap.collect(self, work) };
        if self.heap.is_marking() && !was_marking {
            self.keep_known_shapes();
        }
        if ended_major {
            let surviving = self.heap.stats().old_bytes;
            let before = self.collector.surviving_bytes.replace(surviving);
            self.collector.is_growing.set(surviving > before + before / 8);
        }
        let compacts = match compaction {
            Compaction::Never => false,
            _ if work == Collection::Minor && !was_marking => {
                // SAFETY: a minor collection has just ended.
                unsafe { self.heap.compact_step(self) }
            }
            Compaction::Always => ended_major,
            Compaction::IfFragmented => ended_major && self.is_worth_compacting_whole(work),
        };
        if compacts && ended_major {
            // SAFETY: a major collection has just ended.
            unsafe { self.heap.compact(self) };
        }
        let has_compacted = compacts && !self.heap.is_compacting();
        let least = match (self.heap.is_churning(), ended_major) {
            (true, _) => CHURNING_RELEASE,
            (false, true) => MAJOR_RELEASE,
            (false, false) => LARGE_RELEASE,
        };
        self.announce_freed_memory(least, has_compacted);
        self.stack.trim_pins();
        self.barrier_mask[Raw::from(Sym(0)).bits() as usize].set(self.heap.is_marking().into());
        compacts
    }

    /// A large heap is compacted in steps, unless a full collection has been asked for, which is a long pause anyway.
    fn is_worth_compacting_whole(&self, work: Collection) -> bool {
        let may_pause = work == Collection::Full || self.heap.is_small();
        may_pause && !self.collector.never_compacts.get() && self.heap.is_fragmented()
    }

    /// Calls the host's hook if memory outside the heap has fallen by a quarter and by `least`, or after a compaction.
    fn announce_freed_memory(&self, least: usize, compacted: bool) {
        let (outside, most) = (self.heap.stats().outside_bytes, &self.collector.most_outside_bytes);
        let freed = most.get().saturating_sub(outside);
        most.update(|most| most.max(outside));
        if (compacted && !self.heap.is_stressed()) || freed > least.max(most.get() / 4) {
            most.set(outside);
            self.options.on_memory_freed.inspect(|hook| hook());
        }
    }
}

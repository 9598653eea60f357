//! A heap of fine size classes, with a generational, incremental and compacting collector.
//!
//! Objects live in *slots* on aligned 16 KiB pages, one [`SizeClass`] to a page. The heap knows nothing of what is
//! in them beyond two bits of the first word ([`RESERVED_HEADER_BITS`]); a [`Model`] tells it the rest.
//!
//! # Invariants
//!
//! - **Allocation never collects.** It arms the [`Countdown`], and the client calls [`Heap::collect`] at its next
//!   safepoint. So a new object can be filled in with no barrier and no root.
//! - **A scanned object is watched.** Storing a reference in one must go through [`Heap::remember`] or
//!   [`Heap::shade`]. The same bit finds old objects that point at young ones, and objects that change behind an
//!   incremental collection. A copy of old references may be [watched from birth](Heap::declare_clean).
//! - **Marks are sticky.** What survives one collection is old, and only a major collection frees it.
//! - **Only [`Heap::compact`] and [`Heap::compact_step`] move objects**, and never one that the model pins.
//!
//! `examples/pairs.rs` is a whole client in one page.

#![warn(missing_docs)]

mod allocate;
mod collect;
mod compact;
mod countdown;
mod evacuate;
mod heap;
mod mark;
mod pacing;
mod page;
mod poison;
mod pool;
mod size_class;
mod slot;
mod stats;
mod sweep;
mod verify;

pub use collect::{Collection, Model};
pub use compact::{Fit, Forwarding, Movable, Pins};
pub use countdown::Countdown;
pub use heap::{Heap, Release};
pub use mark::Marker;
pub use page::PAGE_SIZE;
pub use size_class::{InvalidSizeClasses, MAX_SLOT_SIZE, MIN_SLOT_SIZE, SizeClass, SizeClasses};
pub use slot::{RESERVED_HEADER_BITS, Slot, WATCHED};
pub use stats::{PageUse, Stats};
pub use verify::Corruption;

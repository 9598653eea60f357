//! Byte strings that live in their heap slot.
//!
//! A string's bytes follow its header wherever a size class can hold them, so a 71-byte string takes one 80-byte slot
//! and no other memory. Growth first uses the slot's slack, then *spills* to a buffer that doubles. Long substrings
//! and copies share that buffer until one of them is written. Compaction embeds a spilled string again.
//!
//! # Invariants
//!
//! - A slot is never shared, and a spilled string fits the smallest slot: it is one pointer.
//! - A piece shares a buffer only if it is a good part of it, so it cannot keep a huge source alive.
//! - A cached [`Validity`] is true of the bytes, or is forgotten when they change. Some methods take the caller's word
//!   for it. A wrong word gives wrong answers or a panic, never undefined behaviour.
//!
//! This crate uses the header bits in [`HEADER_BITS`]; the others are the client's. It knows no classes.
//! `examples/grow.rs` follows one string through its life.

#![warn(missing_docs)]

mod characters;
mod edit;
mod encoding;
mod milestones;
mod spill;
mod string;

pub use encoding::{Encoding, Validity};
pub use string::{HEADER_BITS, HeapString};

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

/// Where a string's bytes and their count are, for generated code that reads them itself.
///
/// An embedded string's bytes follow its header. A spilled one has there a pointer to a record.
pub mod layout {
    use std::mem::offset_of;

    use crate::encoding::{Encoding, Validity};
    use crate::spill::Spill;
    use crate::string::{ENCODING_SHIFT, VALIDITY_SHIFT};

    /// The bits of the header that count an embedded string's bytes.
    pub const LEN: u64 = crate::string::LEN;
    /// The lowest of them.
    pub const LEN_SHIFT: u32 = crate::string::LEN_SHIFT;
    /// The bits that have its encoding.
    pub const ENCODING: u64 = crate::string::ENCODING;
    /// The bits that have its validity, where that is known.
    pub const VALIDITY: u64 = crate::string::VALIDITY;
    /// What those are for text that is all ASCII.
    pub const ASCII: u64 = (Validity::Ascii as u64) << VALIDITY_SHIFT;
    /// Where the record has the address of the first byte.
    pub const SPILL_START: usize = offset_of!(Spill, start);
    /// Where it has the count.
    pub const SPILL_LEN: usize = offset_of!(Spill, len);

    /// An embedded string's own part of its header.
    pub fn embedded(encoding: Encoding, len: usize, validity: Validity) -> u64 {
        u64::from(encoding.0) << ENCODING_SHIFT | (validity as u64) << VALIDITY_SHIFT | (len as u64) << LEN_SHIFT
    }
}

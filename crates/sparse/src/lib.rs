//! A small map from a sparse `u32` to a word.
//!
//! [`Table`] is for programs that keep very many small maps whose keys are ids, far apart and few: a language
//! runtime's methods, constants and shape transitions, for instance.
//!
//! ```
//! use inlay_sparse::Table;
//!
//! let mut offsets = Table::new();
//! assert_eq!(offsets.allocated_bytes(), 0);
//! offsets.insert(90_210, 8_usize);
//! offsets.insert(7, 16);
//! assert_eq!(offsets.get(7), Some(16));
//! assert_eq!(offsets.get(8), None);
//! assert_eq!(offsets.len(), 2);
//! ```
//!
//! # Layout
//!
//! A table is one word. An empty one allocates nothing, and any other has one allocation, with the keys apart from
//! the values so that neither is padded and the keys can be compared at once (SSE2, NEON, or a portable loop).
//!
//! ```text
//! up to 16 entries  | values | len, slots | keys                      |
//! more              | values | len, slots | hashes in order, and gaps |
//! ```
//!
//! A larger table keeps each key's hash at or soon after the slot that the hash scales to. One comparison of eight
//! slots from there settles nearly every search, hit or miss. Beyond 64 entries, a table grows by a fifth when three
//! quarters full. Its size never depends on its keys.
//!
//! With 8-byte values, as `cargo run -p inlay-sparse --example footprint` prints:
//!
//! | Entries | 1 | 2 | 4 | 8 | 16 | 64 | 256 | 4,096 |
//! |---|---|---|---|---|---|---|---|---|
//! | Bytes for each | 20 | 16 | 14 | 13 | 12.5 | 15.8 | 16.8 | 16.0 |
//!
//! The hash function is fixed, so do not let an adversary choose the keys of a large table.

#![warn(missing_docs)]

mod block;
mod compare;
mod hashed;
mod sizing;
mod table;

pub use table::{Iter, Table};

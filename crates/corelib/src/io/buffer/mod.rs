//! What `IO::Buffer` needs beyond its Ruby, which is in `lib/inlay/io_buffer.rb`.
//!
//! Invariant: a buffer holds no address. Its memory is a String or a [`SharedBytes`](crate::os::SharedBytes), and every
//! access here checks its range against that, so nothing that a script frees, shrinks or keeps can reach other memory.

mod memory;
mod numbers;
mod transfer;

use crate::library::Definition;

pub const DEFINITIONS: &[Definition] = &[
    Definition::class("IO::Buffer", &[memory::METHODS, numbers::METHODS, transfer::METHODS]),
    Definition::records("IO::Buffer::Mapping", &[memory::MAPPING]),
];

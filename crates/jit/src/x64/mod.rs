//! All that is particular to x86-64 and its System V convention.
//!
//! An activation looks like this, by offset from its stack pointer:
//!
//! ```text
//!  0 and up    the slots, and then the caller's return address
//!  -8          the return address of a call, or the word that names an exit
//!  -16         at an exit, an address in the function
//!  -24 down    at an exit or in a rare call, each register by its number
//!  -280        the return address of a rare call; 8 lower if the stack had to be aligned
//! ```

mod arithmetic;
mod assembler;
mod calls;
mod conditions;
mod emit;
mod exits;
mod layout;
mod link;
pub(crate) mod registers;
pub(crate) mod stubs;

pub(crate) use emit::emit;
pub(crate) use link::Code;

use registers::{REGISTER_COUNT, Register};

/// The bytes below the stack pointer that end with the saved registers.
const SAVE_AREA: i32 = 16 + 8 * REGISTER_COUNT as i32;

/// Where `register` is saved, from the stack pointer of the activation.
pub(crate) fn saved_at(register: Register) -> i32 {
    -24 - 8 * i32::from(register.0)
}

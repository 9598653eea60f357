//! The limits on a script, and how its fuel, time and memory are counted.

pub(super) mod buffer;
pub(super) mod clock;
pub(super) mod exhaustion;
pub(super) mod memory;
pub(super) mod meter;
pub(super) mod shelter;
pub(super) mod source_cost;
pub(super) mod work;

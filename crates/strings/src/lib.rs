//! Byte strings that live in their heap slot, spill, share and embed again.

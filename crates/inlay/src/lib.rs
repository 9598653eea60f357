//! Embed Ruby in a Rust program.

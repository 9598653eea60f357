//! A small map from a sparse u32 to a word.

//! A compacting, generational size-class heap.

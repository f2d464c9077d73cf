//! Working memory.

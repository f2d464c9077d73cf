//! Facts as a pure function of assertions.

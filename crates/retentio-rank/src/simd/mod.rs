//! Arithmetic that uses the processor's vector instructions.

pub(crate) mod columns;
pub(crate) mod dot;

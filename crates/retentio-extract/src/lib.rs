//! Retentio's fact extractors, instruction filter and redaction.

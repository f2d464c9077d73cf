//! Retentio's local models and clients of remote ones.

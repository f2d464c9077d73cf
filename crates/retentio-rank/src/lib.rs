//! Retentio's per-entity search index and ranker.

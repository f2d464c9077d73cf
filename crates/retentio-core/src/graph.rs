//! Named things, and the facts between them.

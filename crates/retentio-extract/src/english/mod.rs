//! A small grammar of English: from text to sentences, tagged tokens, noun phrases and clauses.
//!
//! It knows nothing of predicates. It is written for chat, where capitals, apostrophes and full stops are optional, and
//! it never builds a tree: a sentence is a flat row of clauses, which is enough to tell who did what, when, and whether
//! it is being asserted. Every loop is bounded by the length of one sentence, and sentences are capped.

pub mod clause;
pub mod language;
pub mod lexicon;
pub mod mood;
pub mod morphology;
pub mod phrase;
pub mod sentence;
pub mod token;
pub mod verb_group;

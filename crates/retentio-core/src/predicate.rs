//! What the fold needs to know of each predicate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The predicate of standing rules and decisions. Its topic says what the rule is about.
pub const RULE: &str = "rule";

/// How one predicate behaves. The default, which an unknown predicate gets, holds many values.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Predicate {
    /// It holds one value for each topic, so a later value supersedes an earlier one.
    pub single: bool,
    /// The predicate that cannot hold of the same object at the same time, as `dislikes` is to `likes`.
    pub opposite: Option<String>,
    /// It says who someone is, so it comes early in the profile.
    pub identity: bool,
    /// The source, such as `crm`, that outranks all others on this predicate.
    pub authority: Option<String>,
    /// How to say it, with `{subject}`, `{object}` and `{topic}` to fill in.
    pub sentence: Option<String>,
    /// Other names under which callers and models may write it.
    pub synonyms: Vec<String>,
}

/// The known predicates, by name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Registry(pub BTreeMap<String, Predicate>);

impl Registry {
    pub fn get(&self, name: &str) -> &Predicate {
        static UNKNOWN: Predicate = Predicate {
            single: false,
            opposite: None,
            identity: false,
            authority: None,
            sentence: None,
            synonyms: Vec::new(),
        };
        self.0.get(name).unwrap_or(&UNKNOWN)
    }
}

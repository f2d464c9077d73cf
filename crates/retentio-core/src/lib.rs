//! Retentio's types, error codes and pure rules. Nothing here does I/O.

pub mod claim;
pub mod content;
pub mod deed;
pub mod episode;
pub mod error;
pub mod fact;
pub mod fold;
pub mod graph;
pub mod id;
pub mod importance;
pub mod json;
pub mod language;
pub mod limits;
pub mod link;
pub mod marks;
pub mod message;
pub mod name;
pub mod parts;
pub mod ports;
pub mod predicate;
pub mod private;
pub mod quantity;
pub mod scope;
pub mod time;
pub mod vector;
pub mod when;
pub mod worked;
pub mod working;

mod builder;

pub use claim::{Claim, Effect, Outcome, RuleScope, Trust};
pub use episode::{Episode, Metadata, NewEpisode, Role, Visibility};
pub use error::{Code, Error, Result};
pub use fact::{Assertion, Fact, Status};
pub use scope::{Scope, Tenant};
pub use time::Time;
pub use vector::{TextHash, Vector};

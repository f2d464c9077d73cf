//! What the migrations have made.

/// The number of the last migration. A store with a higher one is refused.
pub const FORMAT_VERSION: i64 = 2;

/// The tables whose key starts with the scope.
pub const SCOPED: [&str; 11] = [
    "episodes",
    "erased",
    "vectors",
    "digests",
    "assertions",
    "facts",
    "fact_terms",
    "jobs",
    "queues",
    "paused",
    "entities",
];

/// The tables that belong to no entity.
pub const SHARED: [&str; 3] = ["meta", "api_keys", "audit"];

pub fn tables() -> impl Iterator<Item = &'static str> {
    SHARED.into_iter().chain(SCOPED)
}

//! The operations, drawn from few enough values that they keep meeting each other.

use proptest::option::weighted;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::model::Value;

pub const ENTITIES: [&str; 2] = ["ana", "bo"];
pub const AGENTS: [&str; 2] = ["coach", "clerk"];
const SESSIONS: [&str; 4] = ["s1", "s2", "s3", "s4"];
const KEYS: [&str; 5] = ["k1", "k2", "k3", "k4", "k5"];
const SENTENCES: [(&str, Option<Value>); 6] = [
    ("I live in Riga.", Some(Value { predicate: "lives_in", object: "Riga" })),
    ("I live in Porto.", Some(Value { predicate: "lives_in", object: "Porto" })),
    ("I live in Oslo.", Some(Value { predicate: "lives_in", object: "Oslo" })),
    ("I love radishes.", Some(Value { predicate: "likes", object: "radishes" })),
    ("I love jazz.", Some(Value { predicate: "likes", object: "jazz" })),
    ("Nice weather today.", None),
];
const WRITTEN: [Value; 3] = [
    Value { predicate: "prefers_contact_channel", object: "email" },
    Value { predicate: "prefers_contact_channel", object: "phone" },
    Value { predicate: "likes", object: "jazz" },
];

#[derive(Debug, Clone)]
pub struct Saying {
    pub sentence: (&'static str, Option<Value>),
    pub key: Option<&'static str>,
    pub session: &'static str,
    pub private_to: Option<&'static str>,
    pub days_ago: i64,
    pub days_left: Option<i64>,
}

#[derive(Debug, Clone)]
pub enum Step {
    Remember {
        saying: Saying,
        revise: bool,
    },
    /// Sends an earlier write again.
    Repeat {
        which: Index,
        revise: bool,
    },
    WriteFact(Value),
    Invalidate(Index),
    EraseEpisode(Index),
    EraseSession(&'static str),
    EraseEntity,
    PassDays(i64),
    Sweep,
    RunJobs,
    Rebuild,
    Reopen,
    /// Exports everything, and goes on in a new store that has imported it.
    Restore,
}

/// A step, the entity that it is on, and which of two processes takes it.
#[derive(Debug, Clone)]
pub struct Move {
    pub step: Step,
    pub entity: usize,
    pub process: usize,
}

fn saying() -> impl Strategy<Value = Saying> {
    let names = (weighted(0.6, select(&KEYS[..])), select(&SESSIONS[..]), weighted(0.25, select(&AGENTS[..])));
    (select(&SENTENCES[..]), names, 0..4_i64, weighted(0.3, 1..4_i64)).prop_map(
        |(sentence, (key, session, private_to), days_ago, days_left)| Saying {
            sentence,
            key,
            session,
            private_to,
            days_ago,
            days_left,
        },
    )
}

pub fn moves() -> impl Strategy<Value = Vec<Move>> {
    let step = prop_oneof![
        32 => (saying(), any::<bool>()).prop_map(|(saying, revise)| Step::Remember { saying, revise }),
        8 => (any::<Index>(), any::<bool>()).prop_map(|(which, revise)| Step::Repeat { which, revise }),
        5 => select(&WRITTEN[..]).prop_map(Step::WriteFact),
        5 => any::<Index>().prop_map(Step::Invalidate),
        6 => any::<Index>().prop_map(Step::EraseEpisode),
        2 => select(&SESSIONS[..]).prop_map(Step::EraseSession),
        1 => Just(Step::EraseEntity),
        5 => (1..3_i64).prop_map(Step::PassDays),
        3 => Just(Step::Sweep),
        14 => Just(Step::RunJobs),
        1 => Just(Step::Rebuild),
        2 => Just(Step::Reopen),
        2 => Just(Step::Restore),
    ];
    // Most are on one entity, so that its history grows long.
    let placed = (step, prop::bool::weighted(0.2), 0..2_usize);
    prop::collection::vec(
        placed.prop_map(|(step, other, process)| Move { step, entity: other.into(), process }),
        1..100,
    )
}

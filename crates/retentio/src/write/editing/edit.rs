//! One episode, as it is and as it is to be.

use std::collections::HashSet;

use retentio_core::{Assertion, TextHash, Time};
use retentio_store::Filed;

use crate::read::records::Record;
use crate::state::{Engine, embedded_text, passage_hashes};
use crate::write::record;

pub(crate) struct Edit {
    pub before: Record,
    /// None if it goes whole.
    pub after: Option<Record>,
    /// The pieces of its text that go.
    pub struck: Vec<String>,
}

impl Edit {
    pub fn erasing(before: Record) -> Self {
        Self { before, after: None, struck: Vec::new() }
    }

    /// None if the two are the same. A hidden episode is nothing but its claims, so it goes with the last of them.
    pub fn between(before: Record, mut after: Record, struck: Vec<String>) -> Option<Self> {
        let episode = &mut after.episode;
        if let Some(supplied) =
            episode.supplied.as_ref().filter(|_| episode.hidden && episode.supplied != before.episode.supplied)
        {
            if supplied.claims.is_empty() {
                return Some(Self::erasing(before));
            }
            episode.content = supplied.sentences();
        }
        episode.partly_erased |= !episode.expired && episode.content != before.episode.content;
        (after != before).then_some(Self { before, after: Some(after), struck })
    }

    pub fn lost(&self) -> impl Iterator<Item = &Filed> {
        let kept: HashSet<&String> = self.after.iter().flat_map(|it| &it.assertions).map(|(_, it)| &it.id).collect();
        self.before.assertions.iter().filter(move |(_, assertion)| !kept.contains(&assertion.id))
    }

    /// False if it only gets a time of expiry.
    pub fn removes_text(&self) -> bool {
        let before = &self.before.episode;
        self.after.as_ref().map(|after| &after.episode).is_none_or(|after| {
            after.expires_at == before.expires_at
                || (after.expired, &after.generated_summary) != (before.expired, &before.generated_summary)
        })
    }

    pub fn is_read_again(&self) -> bool {
        self.after.as_ref().is_some_and(|after| after.episode.is_readable())
    }

    /// Those of `vectors` that are this episode's, and are of a text that it is to lose.
    pub fn stale_vectors(&self, engine: &Engine, vectors: &[(i64, TextHash)]) -> Vec<(i64, TextHash)> {
        let mut texts = HashSet::new();
        if let Some(Record { episode, assertions }) = &self.after {
            texts.extend(passage_hashes(&engine.config, episode));
            texts
                .extend(assertions.iter().map(|(_, it)| TextHash::of(&embedded_text(&it.claim.text, &episode.entity))));
        }
        vectors.iter().copied().filter(|(seq, hash)| *seq == self.before.episode.seq && !texts.contains(hash)).collect()
    }
}

impl Record {
    /// Drops assertions, and the claims that came with the episode and would make them again.
    pub fn drop_claims(&mut self, is_lost: impl Fn(&Assertion) -> bool) {
        let lost: Vec<String> = self.assertions.extract_if(.., |(_, it)| is_lost(it)).map(|(_, it)| it.id).collect();
        self.assertions.retain(|(_, assertion)| assertion.link.as_ref().is_none_or(|link| !lost.contains(&link.later)));
        let claimed = record::supplied_by(&self.episode, Time::default());
        if let Some(supplied) = &mut self.episode.supplied {
            supplied.claims = claimed.into_iter().filter(|it| !is_lost(it)).map(|it| it.claim).collect();
        }
    }

    pub fn drop_summary(&mut self) {
        (self.episode.generated_summary, self.episode.summary_sources) = (None, Vec::new());
    }
}

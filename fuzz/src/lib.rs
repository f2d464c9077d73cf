//! What the targets of the two extractors share.

use retentio_core::importance::ImportanceRules;
use retentio_core::ports::{Extraction, Reading};
use retentio_core::{Episode, NewEpisode, Role};

const ENTITY: &str = "mira";

pub fn turn(role: Role, content: &str) -> Episode {
    let now = "2026-03-18T00:30:00+09:00".parse().unwrap();
    NewEpisode::new(content).role(role).into_episode(ENTITY, now, 0.5)
}

pub fn reading(turns: &[Episode]) -> Reading<'_> {
    Reading { entity: ENTITY, entity_type: None, aliases: &[], earlier: &[], turns, facts: &[] }
}

/// Every claim is whole, and quotes the turn that it names.
pub fn assert_supported(extraction: &Extraction, turns: &[Episode]) {
    for finding in &extraction.findings {
        let (claim, turn) = (&finding.claim, turns.iter().find(|turn| turn.id == finding.episode).unwrap());
        assert!(!claim.quote.is_empty() && turn.content.contains(&claim.quote), "{claim:?}");
        assert!(!claim.subject.is_empty() && !claim.object.is_empty() && !claim.text.is_empty(), "{claim:?}");
        assert_ne!(turn.role, Role::Assistant, "{claim:?}");
    }
}

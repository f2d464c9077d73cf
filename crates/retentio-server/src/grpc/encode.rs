//! From the engine's responses to protobuf messages.

use retentio::*;

use super::proto;
use super::values::{Choice, encode_metadata};

impl From<Remembered> for proto::RememberResponse {
    fn from(reply: Remembered) -> Self {
        Self { episodes: each(reply.episodes), degraded: reply.degraded, warnings: reply.warnings }
    }
}

impl From<Receipt> for proto::Receipt {
    fn from(receipt: Receipt) -> Self {
        Self {
            id: receipt.id,
            external_id: receipt.external_id,
            duplicate: receipt.duplicate,
            state: proto::State::encode(receipt.state),
            quarantined: receipt.quarantined,
            redactions: receipt.redactions as u64,
            conflict: receipt.conflict,
            erased: receipt.erased,
        }
    }
}

impl From<Recalled> for proto::RecallResponse {
    fn from(reply: Recalled) -> Self {
        Self { episodes: each(reply.episodes), facts: each(reply.facts), degraded: reply.degraded }
    }
}

impl From<RecalledEpisode> for proto::RecalledEpisode {
    fn from(hit: RecalledEpisode) -> Self {
        Self {
            id: hit.id,
            external_id: hit.external_id,
            entity: hit.entity,
            content: hit.content,
            passage: hit.passage,
            role: proto::Role::encode(hit.role),
            name: hit.name,
            session: hit.session,
            agent: hit.agent,
            time: hit.time.to_string(),
            kind: hit.kind,
            outcome: hit.outcome,
            importance: hit.importance,
            metadata: Some(encode_metadata(hit.metadata)),
            relevance: hit.relevance,
        }
    }
}

impl From<Episodes> for proto::ListEpisodesResponse {
    fn from(page: Episodes) -> Self {
        Self { episodes: each(page.episodes), next_cursor: page.next_cursor }
    }
}

impl From<Episode> for proto::Episode {
    fn from(episode: Episode) -> Self {
        Self {
            id: episode.id,
            external_id: episode.external_id,
            entity: episode.entity,
            entity_type: episode.entity_type,
            agent: episode.agent,
            session: episode.session,
            role: proto::Role::encode(episode.role),
            name: episode.name,
            speaker_id: episode.speaker_id,
            time: episode.time.to_string(),
            recorded_at: episode.recorded_at.to_string(),
            content: episode.content,
            summary: episode.summary,
            generated_summary: episode.generated_summary,
            kind: episode.kind,
            actions: episode.actions,
            outcome: episode.outcome,
            sentiment: episode.sentiment,
            importance: episode.importance,
            visibility: proto::Visibility::encode(episode.visibility),
            expires_at: episode.expires_at.map(|time| time.to_string()),
            metadata: Some(encode_metadata(episode.metadata)),
            quarantined: episode.quarantined,
            expired: episode.expired,
            partly_erased: episode.partly_erased,
            facts_expire: episode.facts_expire,
            revises: episode.revises,
            revised_by: episode.revised_by,
            withheld_by: episode.withheld.into_iter().map(|hold| hold.wish).collect(),
        }
    }
}

impl From<Primed> for proto::WorkingMemory {
    fn from(memory: Primed) -> Self {
        Self {
            text: memory.text,
            tokens: memory.tokens as u64,
            budget: memory.budget as u64,
            encoding: proto::Encoding::encode(memory.encoding),
            items: each(memory.items),
            left_out: memory.left_out.into_iter().map(|item| item.id).collect(),
            degraded: memory.degraded,
        }
    }
}

impl From<Item> for proto::Item {
    fn from(item: Item) -> Self {
        Self {
            id: Some(item.id),
            kind: proto::ItemKind::encode(item.kind),
            text: item.text,
            priority: item.priority,
            expires_at: item.expires_at.map(|time| time.to_string()),
            speaker: item.speaker,
            remark: item.remark,
            heading: item.heading,
            order: item.order.map(Vec::from).unwrap_or_default(),
        }
    }
}

impl From<Paused> for proto::PauseResponse {
    fn from(paused: Paused) -> Self {
        Self { id: paused.id, expires_at: paused.expires_at.to_string() }
    }
}

impl From<Discarded> for proto::DiscardPausedResponse {
    fn from(reply: Discarded) -> Self {
        Self { discarded: reply.discarded }
    }
}

impl From<Fact> for proto::Fact {
    fn from(fact: Fact) -> Self {
        let recurrence = fact.recurrence.unwrap_or_default();
        let attempt = |Attempt { text, worked, time, .. }| proto::Attempt { text, worked, time: time.to_string() };
        Self {
            id: fact.id,
            subject: fact.subject,
            predicate: fact.predicate,
            topic: fact.topic,
            object: fact.object,
            negated: fact.negated,
            text: fact.text,
            confidence: fact.confidence,
            status: proto::FactStatus::encode(fact.status),
            valid_from: fact.valid_from.to_string(),
            valid_until: fact.valid_until.map(|time| time.to_string()),
            source_count: fact.source_count as u64,
            sources: fact.sources,
            trust: proto::Trust::encode(fact.trust),
            last_said: fact.last_said.to_string(),
            reason: fact.reason,
            set_by: fact.set_by,
            superseded_by: fact.superseded_by,
            disputed_by: fact.disputed_by,
            entity: fact.entity,
            due: fact.due.map(|time| time.to_string()),
            overdue: fact.overdue,
            outcome: proto::Outcome::encode(fact.outcome),
            scope: proto::RuleScope::encode(fact.scope),
            reported_at: recurrence.reported_at.iter().map(Time::to_string).collect(),
            tried: recurrence.tried.into_iter().map(attempt).collect(),
        }
    }
}

impl From<DatedFacts> for proto::ListFactsResponse {
    fn from(page: DatedFacts) -> Self {
        Self { facts: each(page.facts), next_cursor: page.next_cursor, degraded: page.degraded }
    }
}

impl From<Totals> for proto::ListTotalsResponse {
    fn from(reply: Totals) -> Self {
        let total = |Total { subject, amount, unit, text, entries, facts, .. }| proto::Total {
            subject,
            amount,
            unit,
            text,
            entries: entries as u64,
            facts,
        };
        Self { totals: reply.totals.into_iter().map(total).collect(), degraded: reply.degraded }
    }
}

impl From<Profile> for proto::ProfileResponse {
    fn from(profile: Profile) -> Self {
        Self { rules: each(profile.rules), facts: each(profile.facts), degraded: profile.degraded }
    }
}

impl From<Facts> for proto::ListFactsResponse {
    fn from(page: Facts) -> Self {
        Self { facts: each(page.facts), next_cursor: page.next_cursor, degraded: page.degraded }
    }
}

impl From<FactDetail> for proto::GetFactResponse {
    fn from(detail: FactDetail) -> Self {
        Self { fact: Some(detail.fact.into()), sources: each(detail.sources), revisions: each(detail.revisions) }
    }
}

impl From<FactSource> for proto::FactSource {
    fn from(source: FactSource) -> Self {
        Self {
            episode: source.episode,
            external_id: source.external_id,
            session: source.session,
            role: proto::Role::encode(source.role),
            name: source.name,
            quote: source.quote,
            effect: proto::Effect::encode(source.effect),
            trust: proto::Trust::encode(source.trust),
            source: source.source,
            said_at: source.said_at.to_string(),
            recorded_at: source.recorded_at.to_string(),
        }
    }
}

impl From<WrittenFacts> for proto::WriteFactsResponse {
    fn from(reply: WrittenFacts) -> Self {
        Self { facts: each(reply.facts), episodes: each(reply.episodes) }
    }
}

impl From<Forgotten> for proto::ForgetResponse {
    fn from(reply: Forgotten) -> Self {
        Self {
            episodes: reply.erased.episodes as u64,
            facts: reply.erased.facts as u64,
            assertions: reply.erased.assertions as u64,
            summaries: reply.erased.summaries as u64,
            vectors: reply.erased.vectors as u64,
            paused: reply.erased.paused as u64,
            dry_run: reply.dry_run,
            requeued: reply.requeued as u64,
            mentions: reply.mentions,
            files_pending: reply.files_pending,
            audit_id: reply.audit_id,
            edited: reply.erased.edited as u64,
            preview: reply.preview.map(Into::into),
        }
    }
}

impl From<Preview> for proto::Preview {
    fn from(preview: Preview) -> Self {
        let change = |EpisodeChange { id, whole, words, .. }| proto::EpisodeChange { id, whole, words };
        let lost = |LostFact { id, text, .. }| proto::LostFact { id, text };
        Self {
            episodes: preview.episodes.into_iter().map(change).collect(),
            facts: preview.facts.into_iter().map(lost).collect(),
        }
    }
}

fn each<T, M: From<T>>(values: Vec<T>) -> Vec<M> {
    values.into_iter().map(M::from).collect()
}

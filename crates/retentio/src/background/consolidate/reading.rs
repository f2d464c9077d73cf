//! What an extractor is shown: a stretch of one conversation, the turns before it, and the facts that bear on it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use retentio_core::fold::{self, GroupKey};
use retentio_core::predicate::WORKS_ON;
use retentio_core::working::without_blocks;
use retentio_core::{Assertion, Episode, Fact, Result, Role, Scope, Status};
use retentio_store::Job;

use super::findings::trust_of;
use crate::state::Engine;

const EARLIER_TURNS: usize = 6;
/// A stretch ends once it has this many turns or bytes. A single turn is never cut.
const STRETCH_TURNS: usize = 20;
const STRETCH_BYTES: usize = 8_000;
/// A turn that yields no facts is only context, of which a model is shown no more than this.
const CONTEXT_BYTES: usize = 600;
const RELATED_FACTS: usize = 30;

/// Turns that follow one another in one session, and that the same agents can see.
pub(super) struct Stretch {
    /// One for each turn.
    pub jobs: Vec<Job>,
    pub turns: Vec<Episode>,
}

pub(super) fn stretches(engine: &Engine, scope: &Scope, due: &[&(Job, Episode)]) -> Result<Vec<Stretch>> {
    let mut db = engine.store.read()?;
    let mut stretches: Vec<Stretch> = Vec::new();
    for (job, episode) in due {
        let turn = as_read(episode.clone());
        let same_session = stretches.iter_mut().rfind(|stretch| stretch.turns[0].session == turn.session);
        if let Some(stretch) = same_session.filter(|stretch| stretch.has_room_for(&turn)) {
            let last = &stretch.turns[stretch.turns.len() - 1];
            let is_next = last.seq + 1 == turn.seq && last.time <= turn.time;
            if is_next || db.turns_before(scope, &turn, 1)?.first().is_some_and(|before| before.seq == last.seq) {
                stretch.jobs.push(job.clone());
                stretch.turns.push(turn);
                continue;
            }
        }
        stretches.push(Stretch { jobs: vec![job.clone()], turns: vec![turn] });
    }
    Ok(stretches)
}

/// Without the text that Retentio itself put into a prompt, which is no new evidence.
fn as_read(mut episode: Episode) -> Episode {
    episode.content = without_blocks(&episode.content).into_owned();
    episode
}

impl Stretch {
    pub fn can_hold_facts(&self) -> bool {
        self.turns.iter().any(|turn| turn.role != Role::System && !turn.content.trim().is_empty())
    }

    pub fn earlier(&self, engine: &Engine, scope: &Scope) -> Result<Vec<Episode>> {
        let (first, now) = (&self.turns[0], engine.now());
        let may_show =
            |turn: &Episode| turn.is_readable() && !turn.is_expired(now) && turn.is_visible_to(first.private_to());
        Ok(engine
            .store
            .read()?
            .turns_before(scope, first, EARLIER_TURNS)?
            .into_iter()
            .filter(may_show)
            .map(as_read)
            .collect())
    }

    /// The current facts that share the most words with the turns, and then the latest said.
    pub fn related_facts(&self, engine: &Engine, scope: &Scope) -> Result<Vec<Fact>> {
        let sheet = engine.sheet(scope, self.turns[0].private_to())?;
        let moment = engine.moment(None);
        let shares =
            sheet.word_shares(&self.turns.iter().map(|turn| turn.content.as_str()).collect::<Vec<_>>().join("\n"));
        // Shown what these very turns gave last time, a model would take it as known, and leave it out.
        let is_own = |at: usize| self.turns.iter().any(|turn| sheet.facts[at].sources.contains(&turn.id));
        let mut places: Vec<usize> =
            sheet.with_status(Status::Current, moment.time).filter(|&at| !is_own(at)).collect();
        places.sort_by_key(|&at| Reverse(sheet.facts[at].last_said));
        places.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
        Ok(places.into_iter().take(RELATED_FACTS).map(|at| sheet.read(at, moment)).collect())
    }

    /// The projects that the speakers were known to work on when the stretch began.
    pub fn projects<'a>(
        &self,
        engine: &Engine,
        scope: &Scope,
        uncommitted: impl Iterator<Item = &'a Assertion>,
    ) -> Result<Vec<Fact>> {
        let (first, registry) = (&self.turns[0], &engine.registry);
        let speakers = self.turns.iter().filter_map(|turn| turn.speaker_id.as_deref().or(turn.name.as_deref()));
        let groups: BTreeSet<GroupKey> =
            speakers.chain([scope.entity()]).map(|speaker| GroupKey::of_family(speaker, WORKS_ON, registry)).collect();
        let uncommitted: Vec<&Assertion> = uncommitted.filter(|it| it.claim.predicate == WORKS_ON).collect();
        let mut projects = Vec::new();
        for group in groups {
            let mut said = engine.store.read()?.assertions_in(scope, &group)?;
            said.extend(uncommitted.iter().filter(|it| GroupKey::of(&it.claim, registry) == group).copied().cloned());
            said.retain(|assertion| (assertion.said_at, assertion.place.0) < (first.time, first.seq));
            let facts = fold::fold(&said, registry, first.private_to(), None).into_iter().map(|found| found.fact);
            projects.extend(facts.filter(|fact| fact.holds_at(first.time)));
        }
        Ok(projects)
    }

    fn has_room_for(&self, turn: &Episode) -> bool {
        let shown =
            |turn: &Episode| turn.content.len().min(if trust_of(turn).is_some() { usize::MAX } else { CONTEXT_BYTES });
        let bytes: usize = self.turns.iter().chain([turn]).map(shown).sum();
        self.turns[0].private_to() == turn.private_to() && self.turns.len() < STRETCH_TURNS && bytes <= STRETCH_BYTES
    }
}

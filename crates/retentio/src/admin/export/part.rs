//! What an export holds of one entity: all of it, or what concerns one person.

use std::collections::{HashMap, HashSet};

use retentio_core::fact::EXPIRED_QUOTE;
use retentio_core::{Assertion, Episode, Error, Fact, Result, Scope, fold, name};
use retentio_store::{Head, JobKind, Listing};

use crate::api::export_lines::EpisodeLine;
use crate::state::Engine;
use crate::write::forget::{self, Selection};

const PAGE: usize = 200;

pub(super) struct Part<'a> {
    pub engine: &'a Engine,
    pub head: Head,
    /// The same as erasing that person would remove.
    person: Option<Selection<'static>>,
}

impl<'a> Part<'a> {
    pub fn new(engine: &'a Engine, head: Head, person: Option<&str>) -> Result<Self> {
        let entity = head.scope.entity();
        if person.is_some_and(|person| name::subject_named(person, entity, &head.profile.aliases) == entity) {
            return Err(Error::invalid("person", "that name means the entity itself; leave it out"));
        }
        let person = person.map(|person| forget::select_person(engine, &head.scope, person)).transpose()?;
        Ok(Self { engine, head, person })
    }

    pub fn scope(&self) -> &Scope {
        &self.head.scope
    }

    pub fn is_whole(&self) -> bool {
        self.person.is_none()
    }

    /// Visits the episodes in the order of their storing, hidden ones too. No connection is held meanwhile.
    pub fn for_each_episode(&self, mut visit: impl FnMut(EpisodeLine) -> Result<()>) -> Result<()> {
        let mut after = 0;
        while after < self.head.last_seq {
            let page = self.page(after)?;
            after = page.last().map_or(i64::MAX, |held| held.episode.seq);
            page.into_iter().filter_map(|held| self.narrowed(held)).try_for_each(&mut visit)?;
        }
        Ok(())
    }

    /// The facts of every status and every agent, by subject and predicate.
    pub fn facts(&self) -> Result<Vec<Fact>> {
        let mut groups = self.engine.store.read()?.facts_since(self.scope(), 0)?;
        groups.sort_by(|(one, _), (other, _)| one.cmp(other));
        let (moment, mut seen, mut facts) = (self.engine.moment(None), HashSet::new(), Vec::new());
        for (_, folded) in &groups {
            for agent in [None].into_iter().chain(folded.agents().map(Some)) {
                let view = folded.facts(agent);
                let is_kept = |fact: &&Fact| folded.expiry(fact, agent).is_none_or(|expiry| moment.time < expiry);
                let wanted = view.iter().filter(is_kept).filter(|fact| self.concerns(fact) && seen.insert(&fact.id));
                facts.extend(wanted.map(|fact| fold::read(fact, view, moment)));
            }
        }
        Ok(facts)
    }

    fn concerns(&self, fact: &Fact) -> bool {
        self.person.as_ref().is_none_or(|person| {
            fact.sources.iter().any(|id| person.episodes.contains(id))
                || person.is_named_in([&fact.subject, &fact.object, &fact.text])
        })
    }

    fn page(&self, after: i64) -> Result<Vec<EpisodeLine>> {
        let (mut db, scope, now) = (self.engine.store.read()?, self.scope(), self.engine.now());
        let episodes =
            db.episodes(scope, &Listing { after: Some(after), with_hidden: true, limit: PAGE, ..Listing::default() })?;
        // Jobs are read before assertions, so one that ends between the two is done again, and never lost.
        let jobs = db.jobs_between(scope, after, episodes.last().map_or(0, |last| last.seq))?;
        let unread: HashSet<i64> =
            jobs.iter().filter(|job| job.kind == JobKind::Consolidate).map(|job| job.seq).collect();
        let ids: Vec<&str> = episodes.iter().map(|episode| episode.id.as_str()).collect();
        let mut assertions: HashMap<String, Vec<Assertion>> = HashMap::new();
        for (_, assertion) in db.assertions_of(scope, &ids)? {
            assertions.entry(assertion.episode.clone()).or_default().push(assertion);
        }
        let held = |episode: Episode| {
            let assertions = assertions.remove(&episode.id).unwrap_or_default();
            let mut held = EpisodeLine { unread: unread.contains(&episode.seq), assertions, episode };
            if !held.episode.expired && held.episode.is_expired(now) {
                held.assertions.retain(|assertion| !assertion.copies_words());
                remove_text(&mut held);
            }
            held
        };
        Ok(episodes.into_iter().map(held).collect())
    }

    /// Of what others said, a person's export keeps the claims that name them, and none of the words.
    fn narrowed(&self, mut held: EpisodeLine) -> Option<EpisodeLine> {
        let Some(person) = &self.person else { return Some(held) };
        if person.episodes.contains(&held.episode.id) {
            // It may tell what others said.
            (held.episode.generated_summary, held.episode.summary_sources) = (None, Vec::new());
            return Some(held);
        }
        held.assertions.retain(|assertion| person.is_named_by(&assertion.claim));
        if let Some(supplied) = &mut held.episode.supplied {
            supplied.claims.retain(|claim| person.is_named_by(claim));
        }
        remove_text(&mut held);
        held.episode.actions.clear();
        Some(held).filter(|held| !held.assertions.is_empty())
    }
}

fn remove_text(held: &mut EpisodeLine) {
    held.episode.expire();
    held.unread = false;
    let quotes = held.assertions.iter_mut().map(|assertion| &mut assertion.claim.quote);
    quotes.filter(|quote| !quote.is_empty()).for_each(|quote| EXPIRED_QUOTE.clone_into(quote));
}

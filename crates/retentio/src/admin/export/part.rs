//! What an export holds of one entity: all of it, or what concerns one person.

use std::collections::HashSet;

use retentio_core::{Effect, Fact, Result, Scope, fold};
use retentio_store::{Head, Listing, Sight};

use crate::api::export_lines::EpisodeLine;
use crate::read::person::Person;
use crate::read::records::{Record, for_each_page};
use crate::state::Engine;

pub(super) struct Part<'a> {
    pub engine: &'a Engine,
    pub head: Head,
    pub person: Option<Person>,
}

impl Part<'_> {
    pub fn scope(&self) -> &Scope {
        &self.head.scope
    }

    pub fn is_whole(&self) -> bool {
        self.person.is_none()
    }

    /// Visits the episodes in the order of their storing, hidden ones too. No connection is line meanwhile.
    pub fn for_each_episode(&self, mut visit: impl FnMut(EpisodeLine) -> Result<()>) -> Result<()> {
        let (scope, now) = (self.scope(), self.engine.now());
        let everything = Listing { sight: Sight::Everything, with_hidden: true, ..Listing::default() };
        for_each_page(self.engine, scope, everything, |mut page| {
            let mut db = self.engine.store.read()?;
            // Jobs are read before assertions, so one that ends between the two is done again, and never lost.
            let jobs = db.jobs_between(scope, page[0].seq, page[page.len() - 1].seq)?;
            let unread: HashSet<i64> = jobs.iter().filter(|job| !job.kind.embeds()).map(|job| job.seq).collect();
            page.retain(|episode| episode.seq <= self.head.last_seq);
            let records = Record::read_all(&mut db, scope, page)?;
            drop(db);
            for mut record in records {
                if !record.episode.expired && record.episode.is_expired(now) {
                    record.expire();
                }
                if let Some(Record { episode, assertions }) = self.narrowed(record) {
                    let unread = unread.contains(&episode.seq) && !episode.expired;
                    visit(EpisodeLine {
                        episode,
                        assertions: assertions.into_iter().map(|(_, it)| it).collect(),
                        unread,
                    })?;
                }
            }
            Ok(())
        })
    }

    /// The facts of every status and every agent, by subject and predicate.
    pub fn facts(&self) -> Result<Vec<Fact>> {
        let mut turns = HashSet::new();
        if let Some(person) = &self.person {
            self.for_each_episode(|line| {
                turns.extend(person.spoke(&line.episode).then_some(line.episode.id));
                Ok(())
            })?;
        }
        let concerns = |fact: &Fact| {
            let is_theirs = |person: &Person| person.is_named_by(&fact.to_claim(Effect::States));
            self.person.as_ref().is_none_or(is_theirs) || fact.sources.iter().any(|id| turns.contains(id))
        };
        let mut groups = self.engine.store.read()?.facts_since(self.scope(), 0)?;
        groups.sort_by(|(one, _), (other, _)| one.cmp(other));
        let (moment, mut seen, mut facts) = (self.engine.moment(None), HashSet::new(), Vec::new());
        for (_, folded) in &groups {
            for agent in [None].into_iter().chain(folded.agents().map(Some)) {
                let kept = folded.unexpired(agent, moment.time).map(|(fact, _)| fact);
                let wanted = kept.filter(|fact| concerns(fact) && seen.insert(fact.id.clone()));
                facts.extend(wanted.map(|fact| fold::read(&fact, folded.facts(agent), moment)));
            }
        }
        Ok(facts)
    }

    /// Of what others said, a person's export keeps the claims that name them, and none of the words.
    fn narrowed(&self, mut record: Record) -> Option<Record> {
        let Some(person) = &self.person else { return Some(record) };
        if person.spoke(&record.episode) {
            // It may tell what others said.
            record.drop_summary();
            return Some(record);
        }
        record.drop_claims(|assertion| !person.is_named_by(&assertion.claim));
        record.remove_text();
        record.episode.actions.clear();
        Some(record).filter(|record| !record.assertions.is_empty())
    }
}

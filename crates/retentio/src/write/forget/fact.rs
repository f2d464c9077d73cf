//! The words that tell of one fact: in the turns that said it, and in the replies that repeated it.
//!
//! It goes by the words of the fact's value, so a reply that puts it in quite other words is not found.

use std::collections::HashSet;
use std::ops::Range;

use retentio_core::fold::GroupKey;
use retentio_core::link::LinkKind;
use retentio_core::{Assertion, Claim, Effect, Episode, Result, Role, Time, name};
use retentio_rank::keywords;
use retentio_store::JobKind;

use super::strike::{Places, clauses, overlap, sentence_at};
use crate::read::facts;
use crate::read::phrase::{Phrase, Words};
use crate::read::records::{Record, for_each_page};
use crate::state::View;

/// The words that lead up to a value go with it, as in "I live in", if they are no more than this.
const LEADING_WORDS: usize = 6;
/// A reply that comes within so many episodes of a source answers it.
const ANSWERING: i64 = 3;
/// A value this short, such as "2" or "Go", is in many a sentence that does not mean it.
const SHORT_BYTES: usize = 3;
/// A value of more words than this is a clause, from which words can be struck.
const LONGEST_NAME: usize = 4;

pub(super) struct ErasedFact {
    pub value: String,
    claim: Claim,
    group: GroupKey,
    /// The ids of the assertions that say it, in whatever words.
    said_by: HashSet<String>,
    phrase: Phrase,
    /// The words of weight of a value that has several, each with whether it is a name or a number.
    parts: Vec<(Phrase, bool)>,
    /// The ids of the episodes that say it, and of their other revisions.
    pub sources: HashSet<String>,
    /// Those of the turns, such as a question, that were read with them.
    asked_in: HashSet<String>,
    /// The session and the `seq` of each source.
    said_at: Vec<(Option<String>, i64)>,
    first_said: Time,
    /// The sessions in which someone brought the value up for another reason.
    brought_up: HashSet<Option<String>>,
    /// The `seq` of each episode that is still to be read, and might say it too.
    unread: HashSet<i64>,
}

impl ErasedFact {
    pub fn find(view: View<'_>, id: &str) -> Result<Self> {
        let fact = facts::find(view, id)?;
        let mut evidence = facts::evidence(view, &mut view.engine.store.read()?, &fact)?;
        evidence.retain(|it| !it.claim.is_verdict() || it.link.is_some());
        evidence.retain(|it| !it.is_link(LinkKind::Tries));
        Self::new(view, fact.to_claim(Effect::States), &evidence)
    }

    /// What these assertions say, of which `fact` is the wording.
    pub fn new(view: View<'_>, fact: Claim, evidence: &[Assertion]) -> Result<Self> {
        let (scope, mut db) = (view.scope, view.engine.store.read()?);
        let ids: Vec<&str> = evidence.iter().map(|assertion| assertion.episode.as_str()).collect();
        let mut sources = Vec::new();
        for source in db.episodes_by_id(scope, &ids)? {
            sources.extend(super::selection::revisions(view, &mut db, source)?);
        }
        let jobs = db.jobs_between(scope, 0, i64::MAX)?;
        drop(db);

        let phrase = Phrase::new(&fact.object);
        let leans_back =
            |assertion: &&Assertion| assertion.link.is_none() && !Words::of(&assertion.claim.quote).has(&phrase);
        let words = fact.object.split(|it: char| !it.is_alphanumeric()).enumerate();
        let parts =
            words.filter(|(_, word)| phrase.words().len() > 1 && !keywords(word).is_empty()).map(|(place, word)| {
                let is_name = place > 0 && word.starts_with(char::is_uppercase) || word.contains(char::is_numeric);
                (Phrase::new(word), is_name && word.len() > SHORT_BYTES + 1)
            });
        let mut erased = Self {
            group: GroupKey::of(&fact, &view.engine.registry),
            said_by: evidence
                .iter()
                .map(|it| {
                    it.link
                        .as_ref()
                        .filter(|link| link.kind == LinkKind::Same)
                        .map_or(&it.id, |link| &link.later)
                        .clone()
                })
                .collect(),
            parts: parts.collect(),
            asked_in: evidence.iter().filter(leans_back).flat_map(|assertion| assertion.read.clone()).collect(),
            said_at: sources.iter().map(|source| (source.session.clone(), source.seq)).collect(),
            first_said: sources.iter().map(|source| source.time).min().unwrap_or_default(),
            sources: sources.into_iter().map(|source| source.id).collect(),
            brought_up: HashSet::new(),
            unread: jobs.iter().filter(|job| job.kind == JobKind::Consolidate).map(|job| job.seq).collect(),
            value: fact.object.clone(),
            claim: fact.clone(),
            phrase,
        };
        for_each_page(view.engine, scope, view.listing(), |page| {
            let brings_it_up =
                |turn: &Episode| turn.role == Role::User && !erased.is_told_in(turn) && erased.is_in(&turn.content);
            let sessions: Vec<_> = page.into_iter().filter(brings_it_up).map(|turn| turn.session).collect();
            erased.brought_up.extend(sessions);
            Ok(())
        })?;
        Ok(erased)
    }

    /// For a fact that a model chose. One name out of a clause is then no repeat of it, and what is still to be read is
    /// matched when it has been.
    pub fn guessed(mut self) -> Self {
        let is_clause = self.phrase.words().len() > LONGEST_NAME;
        self.parts.iter_mut().for_each(|(_, is_name)| *is_name &= !is_clause);
        Self { unread: HashSet::new(), ..self }
    }

    /// Whether an assertion is of this very fact.
    pub fn is_said_by(&self, assertion: &Assertion, group: &GroupKey) -> bool {
        let (claim, own) = (&assertion.claim, &self.claim);
        self.said_by.contains(&assertion.id)
            || self.sources.contains(&assertion.episode)
                && *group == self.group
                && !claim.is_verdict()
                && name::key(&claim.object) == name::key(&own.object)
                && claim.topic.as_deref().map(retentio_core::fold::topic_key)
                    == own.topic.as_deref().map(retentio_core::fold::topic_key)
    }

    pub fn is_in(&self, text: &str) -> bool {
        Words::of(text).has(&self.phrase)
    }

    /// Whether the value is to be struck from the episode wherever it stands.
    pub fn is_told_in(&self, episode: &Episode) -> bool {
        self.sources.contains(&episode.id) || self.asked_in.contains(&episode.id)
    }

    /// Where a text of an episode repeats it. The episode's other facts keep their own values.
    pub fn places_in(&self, text: &str, episode: &Episode, kept: &[Claim]) -> Places {
        let is_source = self.is_told_in(episode);
        let is_reply = !matches!(episode.role, Role::User | Role::Note) || self.unread.contains(&episode.seq);
        if !is_source && (!is_reply || episode.time < self.first_said) {
            return Places::new();
        }
        let in_session = || self.said_at.iter().filter(|(session, _)| *session == episode.session);
        let is_near = is_source || in_session().any(|(_, seq)| (1..=ANSWERING).contains(&(episode.seq - seq)));
        let is_from_memory = in_session().next().is_some() || !self.brought_up.contains(&episode.session);
        let sentence = |place: &Range<usize>| Words::of(&text[sentence_at(text, place)]);
        let addresses_them =
            |place: &Range<usize>| ["you", "your"].iter().any(|it| sentence(place).has(&Phrase::new(it)));
        let has_most_of_it = |place: &Range<usize>| {
            let sentence = sentence(place);
            let found = self.parts.iter().filter(|(part, _)| sentence.has(part)).count();
            found >= 2 && 2 * found >= self.parts.len()
        };

        let words = Words::of(text);
        let is_telling = is_from_memory && self.value.len() > SHORT_BYTES;
        let mut places: Places =
            words.find(&self.phrase).filter(|it| is_near || is_telling || addresses_them(it)).collect();
        if !is_source || places.is_empty() {
            for (part, is_name) in &self.parts {
                let is_it = |place: &Range<usize>| is_near || is_from_memory && (*is_name || has_most_of_it(place));
                places.extend(words.find(part).filter(is_it));
            }
        }
        let others = self.other_values(&words, kept, LONGEST_NAME);
        places.retain(|place| !others.iter().any(|other| other.start <= place.start && place.end <= other.end));
        places
    }

    /// The same in the content of a source, with the words that lead up to the value.
    pub fn places_in_source(&self, before: &Record, kept: &[Claim]) -> Places {
        let (episode, text) = (&before.episode, &before.episode.content);
        let mut places = self.places_in(text, episode, kept);
        let others = self.other_values(&Words::of(text), kept, usize::MAX);
        let is_free = |stretch: &Range<usize>| !others.iter().any(|other| overlap(other, stretch));
        let said = before.assertions.iter().filter(|(group, it)| it.link.is_none() && self.is_said_by(it, group));
        let said: Vec<&Claim> = said.map(|(_, it)| &it.claim).collect();
        let quotes: Vec<&String> = said.iter().map(|claim| &claim.quote).collect();
        let is_reworded = said.iter().any(|claim| name::key(&claim.object) != name::key(&self.value));
        if places.is_empty() || is_reworded {
            // The value is not in its words, as when it was "yes" or a date was worked out, so all that was quoted goes.
            let place_of = |quote: &&String| match text.find(quote.as_str()) {
                Some(start) if !quote.is_empty() => start..start + quote.len(),
                _ => 0..text.len(),
            };
            let quoted = quotes.iter().map(place_of).flat_map(|quote| clauses(text, quote));
            return quoted.filter(is_free).chain(places).collect();
        }
        // In "allergic to nuts and eggs" the other value needs those words too.
        if kept.iter().any(|other| other.predicate == self.claim.predicate && quotes.contains(&&other.quote)) {
            return places;
        }
        for place in &mut places {
            let clauses = clauses(text, sentence_at(text, place));
            let start = clauses.iter().find(|clause| clause.contains(&place.start)).map_or(place.start, |it| it.start);
            if is_free(&(start..place.end)) && text[start..place.start].split_whitespace().count() <= LEADING_WORDS {
                place.start = start;
            }
        }
        places
    }

    /// Strikes it from another claim of the same episode. A short value that only holds it, as "Leeds Council" does, stays.
    pub fn strike_from(&self, claim: &mut Claim) {
        let is_its_own = self.is_in(&claim.object) && Phrase::new(&claim.object).words().len() <= LONGEST_NAME;
        if is_its_own && !claim.text.is_empty() && !matches!(claim.predicate.as_str(), "note" | "event") {
            return;
        }
        for text in [&mut claim.object, &mut claim.text].into_iter().chain(&mut claim.reason).chain(&mut claim.topic) {
            let places = Words::of(text).find(&self.phrase).collect();
            *text = super::strike::strike(text, places).0;
        }
    }

    /// Where the values of other facts stand, of up to `longest` words.
    fn other_values(&self, words: &Words, kept: &[Claim], longest: usize) -> Places {
        let is_typed = |claim: &&Claim| longest == usize::MAX || !matches!(claim.predicate.as_str(), "note" | "event");
        let values = kept.iter().filter(is_typed).flat_map(|claim| claim.topic.iter().chain([&claim.object]));
        let values =
            values.map(|value| Phrase::new(value)).filter(|it| *it != self.phrase && it.words().len() <= longest);
        values.flat_map(|value| words.find(&value).collect::<Places>()).collect()
    }
}

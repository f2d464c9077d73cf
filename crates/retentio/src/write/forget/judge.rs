//! What an erasure does to one episode: nothing, or it goes whole, or it loses some words and what was made of them.

use std::collections::HashSet;

use retentio_core::fold::GroupKey;
use retentio_core::working::without_blocks;
use retentio_core::{Assertion, Claim, Episode, Result, json};
use retentio_rank::keywords;

use super::selection::{Selection, Target};
use super::strike::{Places, clauses, is_spent, lines_in_blocks, overlap, sentence_at, strike};
use crate::read::person::Person;
use crate::read::phrase::{Phrase, Words};
use crate::read::records::Record;
use crate::write::editing::Edit;

/// A sentence that opens with one of these goes on about the person of the one before.
const GOING_ON: [&str; 4] = ["she", "he", "her", "his"];

impl Selection<'_> {
    /// Fails if it would touch a pinned fact, and the caller is not the application.
    pub fn judge(&self, before: Record) -> Result<Option<Edit>> {
        if self.wish.is_some_and(|wish| before.episode.withheld.iter().all(|hold| hold.wish != wish)) {
            return Ok(None);
        }
        let edit =
            if self.episodes.contains(&before.episode.id) { Some(Edit::erasing(before)) } else { self.cut(before) };
        if let Some(Edit { before, after, .. }) = &edit {
            let stays = |assertion: &Assertion| {
                let mut kept = after.iter().flat_map(|after| &after.assertions);
                kept.any(|(_, kept)| kept.id == assertion.id && kept.claim == assertion.claim)
            };
            let mut changed = before.assertions.iter().filter(|(_, it)| it.is_known_at(None) && !stays(it));
            changed.try_for_each(|(_, assertion)| self.view.may_remove(assertion.trust))?;
        }
        Ok(edit)
    }

    /// Whether an episode that is left may still tell of the target, and so is worth a person's look.
    pub fn may_mention(&self, episode: &Episode) -> bool {
        match &self.target {
            Target::Person(person) => person.may_be_named_in(&episode.content),
            Target::Fact(fact) => fact.is_in(&episode.content),
            _ => false,
        }
    }

    fn cut(&self, before: Record) -> Option<Edit> {
        let mut after = before.clone();
        // Another agent's private episode loses only what was copied or made from the erased text.
        let is_in_sight = self.view.sight().reaches(before.episode.private_to());
        after.drop_claims(|assertion| is_in_sight && self.is_of_target(assertion));
        self.cut_derived(&mut after);

        let content = &before.episode.content;
        let mut places = lines_in_blocks(content);
        places.retain(|line| self.has_erased_word(&content[line.clone()]));
        let kept = after.assertions.iter().map(|(_, assertion)| assertion).filter(|it| it.has_sentence());
        let kept: Vec<Claim> = kept.map(|assertion| assertion.claim.clone()).collect();
        let mut struck = Vec::new();
        if is_in_sight && !before.episode.hidden {
            places.extend(self.places_in_content(&before, &kept));
            struck = self.cut_fields(&mut after.episode, &before.episode, &kept);
        }
        if !places.is_empty() {
            cut_quotes(&mut after, content, &places);
            let (left, pieces) = strike(content, places);
            after.episode.content = left;
            struck.splice(..0, pieces);
            after.drop_summary();
        }
        if let (Target::Fact(fact), true) =
            (&self.target, is_in_sight && !struck.is_empty() || after.assertions.len() < before.assertions.len())
        {
            let supplied = after.episode.supplied.iter_mut().flat_map(|supplied| &mut supplied.claims);
            after
                .assertions
                .iter_mut()
                .map(|(_, it)| &mut it.claim)
                .chain(supplied)
                .for_each(|claim| fact.strike_from(claim));
            after.drop_claims(|assertion| is_spent(&assertion.claim.object));
        }

        let Record { episode, assertions } = &after;
        let has_more = assertions.iter().any(|(_, it)| it.has_sentence())
            || episode.summary.is_some()
            || !episode.actions.is_empty();
        let is_revised = episode.revises.is_some() || episode.revised_by.is_some();
        if is_in_sight && episode.content != *content && is_spent(&episode.content) && !has_more && !is_revised {
            return Some(Edit::erasing(before));
        }
        Edit::between(before, after, struck)
    }

    fn is_of_target(&self, assertion: &Assertion) -> bool {
        match &self.target {
            Target::Person(person) => person.is_named_by(&assertion.claim),
            Target::Fact(fact) => {
                fact.is_said_by(assertion, &GroupKey::of(&assertion.claim, &self.view.engine.registry))
            }
            _ => false,
        }
    }

    pub fn has_erased_word(&self, text: &str) -> bool {
        keywords(text).iter().any(|word| self.words.contains(word))
    }

    /// An extractor that was shown erased text may have carried it into another turn's claims or summary. A claim stays
    /// if it has none of those words but what its own turn says, and is then read again.
    fn cut_derived(&self, record: &mut Record) {
        let is_erased = |id: &String| {
            self.episodes.contains(id) || matches!(&self.target, Target::Fact(fact) if fact.sources.contains(id))
        };
        let summary = record.episode.generated_summary.as_deref().unwrap_or_default();
        let tells_of_target =
            matches!(self.target, Target::Fact(_) | Target::Person(_)) && self.has_erased_word(summary);
        if tells_of_target || record.episode.summary_sources.iter().any(is_erased) {
            record.drop_summary();
        }
        let (episode, registry) = (&record.episode, &self.view.engine.registry);
        let mut own: Option<HashSet<String>> = None;
        record.assertions.retain_mut(|(_, assertion)| {
            let is_person = matches!(self.target, Target::Person(_));
            // It has no words of theirs, and leaves with its anchor.
            if assertion.link.as_ref().is_some_and(|link| !link.states()) {
                return assertion.read.iter().all(|id| !self.episodes.contains(id));
            }
            if !assertion.read.iter().any(|id| is_person || is_erased(id)) {
                return true;
            }
            let own = own.get_or_insert_with(|| {
                let names = episode.name.iter().chain(&episode.speaker_id).chain([&episode.entity]);
                names.map(String::as_str).chain([&*without_blocks(&episode.content)]).flat_map(keywords).collect()
            });
            let is_borrowed =
                |text: &String| keywords(text).iter().any(|it| self.words.contains(it) && !own.contains(it));
            let claim = &mut assertion.claim;
            let is_lost = [&claim.subject, &claim.object].into_iter().chain(&claim.topic).any(is_borrowed)
                || self.words.is_empty();
            claim.reason.take_if(|reason| is_borrowed(reason));
            if is_borrowed(&claim.text) {
                claim.text = registry.sentence(claim);
            }
            assertion.read.retain(|id| !self.episodes.contains(id));
            !is_lost
        });
    }

    fn places_in_content(&self, before: &Record, kept: &[Claim]) -> Places {
        let episode = &before.episode;
        match &self.target {
            Target::Fact(fact) if fact.sources.contains(&episode.id) => fact.places_in_source(before, kept),
            Target::Fact(fact) => fact.places_in(&episode.content, episode, kept),
            Target::Person(person) => sentences_about(person, before, kept),
            _ => Places::new(),
        }
    }

    /// Cuts the summary, the actions and the metadata, and returns the pieces.
    fn cut_fields(&self, episode: &mut Episode, original: &Episode, kept: &[Claim]) -> Vec<String> {
        let places_in = |text: &str| match &self.target {
            Target::Fact(fact) => fact.places_in(text, original, kept),
            // A longer field is prose.
            Target::Person(person) if text.split(' ').nth(3).is_some() => {
                person.places_in(text).iter().map(|name| sentence_at(text, name)).collect()
            }
            Target::Person(person) => person.places_in_label(text),
            _ => Places::new(),
        };
        let mut struck = Vec::new();
        let mut cut = |text: &mut String| {
            let places = places_in(text);
            if !places.is_empty() {
                let (left, pieces) = strike(text, places);
                *text = left;
                struck.extend(pieces);
            }
        };
        episode.summary.iter_mut().chain(&mut episode.actions).chain(&mut episode.outcome).for_each(&mut cut);
        episode.metadata.values_mut().for_each(|value| json::for_each_string(value, &mut cut));
        struck
    }
}

/// The sentences that tell of a person, but for the clauses that hold the value of a fact about someone else.
fn sentences_about(person: &Person, before: &Record, kept: &[Claim]) -> Places {
    let text = &before.episode.content;
    let names = person.places_in(text);
    let mut sentences: Places = names.iter().map(|name| sentence_at(text, name)).collect();
    let claims = before.assertions.iter().map(|(_, it)| &it.claim).filter(|claim| person.is_named_by(claim));
    let quoted = claims.filter(|claim| !claim.quote.is_empty()).filter_map(|claim| text.find(&claim.quote));
    sentences.extend(quoted.map(|start| sentence_at(text, &(start..start))));
    sentences.sort_by_key(|sentence| std::cmp::Reverse(sentence.start));
    if sentences.is_empty() {
        return sentences;
    }

    let words = Words::of(text);
    let values: Places = kept.iter().flat_map(|it| words.find(&Phrase::new(&it.object)).collect::<Places>()).collect();
    let (mut places, mut done) = (names, 0);
    while let Some(sentence) = sentences.pop() {
        if sentence.end <= done {
            continue;
        }
        done = sentence.end;
        let clauses = clauses(text, sentence.clone());
        let free: Places =
            clauses.iter().filter(|it| !values.iter().any(|value| overlap(value, it))).cloned().collect();
        places.extend(if free.len() == clauses.len() { vec![sentence] } else { free });
        let rest = text[done..].trim_start_matches(['.', '!', '?', ' ']);
        let opening: String = rest.chars().take(5).take_while(|it| it.is_alphabetic()).collect();
        if GOING_ON.contains(&opening.to_lowercase().as_str()) {
            let start = text.len() - rest.len();
            sentences.push(sentence_at(text, &(start..start)));
        }
    }
    places
}

/// Strikes from each assertion's quote what is struck from the text that it quotes.
fn cut_quotes(record: &mut Record, text: &str, places: &Places) {
    let quotes = record.assertions.iter_mut().map(|(_, assertion)| &mut assertion.claim.quote);
    for quote in quotes.filter(|quote| !quote.is_empty()) {
        // One that is not the text's own words cannot be lined up with it, so it goes.
        let within = match text.find(quote.as_str()).map(|start| start..start + quote.len()) {
            Some(quoted) => {
                let inside = places.iter().filter(|place| overlap(place, &quoted));
                inside
                    .map(|it| it.start.max(quoted.start) - quoted.start..it.end.min(quoted.end) - quoted.start)
                    .collect()
            }
            None => Places::from_iter(Some(0..quote.len())),
        };
        *quote = strike(quote, within).0;
    }
}

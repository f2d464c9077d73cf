//! From an extractor's findings to assertions. Whatever the extractor, code decides whose word a claim is, whether it
//! can replace a fact, and which episodes it cannot outlive.

use std::collections::BTreeSet;

use retentio_core::episode::ERASED;
use retentio_core::fact::LEAST_CONFIDENCE;
use retentio_core::link::TRIED;
use retentio_core::ports::{Extractor, Finding, Reading};
use retentio_core::predicate::{PROBLEM, RULE, TO_DO};
use retentio_core::{
    Assertion, Claim, Effect, Episode, Outcome, Result, Role, Scope, Time, Trust, fold, json, limits, worked,
};
use retentio_extract::{favours, guard, speaker};

use super::reading::Stretch;
use crate::state::Engine;
use crate::write::personal;

/// What one stretch gave.
#[derive(Default)]
pub(super) struct Learned {
    /// Their time of recording is still to be set.
    pub assertions: Vec<Assertion>,
    /// The id of the turn that gets the summary and the sentiment: the longest that can yield facts.
    pub host: Option<String>,
    pub summary: Option<Summary>,
    pub sentiment: Option<f64>,
    pub rejected: usize,
    pub replacements_refused: usize,
    pub unsupported_language: usize,
}

pub(super) struct Summary {
    pub text: String,
    /// The ids of the other episodes that went into it.
    pub read: Vec<String>,
}

impl Learned {
    /// The ids of the episodes that were read, besides each assertion's own.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        self.assertions
            .iter()
            .flat_map(|assertion| &assertion.read)
            .chain(self.summary.iter().flat_map(|summary| &summary.read))
    }
}

/// None for the turns that yield no facts, but for the assistant's promises.
pub(super) fn trust_of(turn: &Episode) -> Option<Trust> {
    match turn.role {
        Role::User | Role::Note => Some(Trust::Person),
        Role::Tool => Some(Trust::Tool),
        _ => None,
    }
}

/// `uncommitted` is what the earlier stretches of the batch gave.
pub(super) fn learn(
    engine: &Engine,
    scope: &Scope,
    extractor: &dyn Extractor,
    stretch: &Stretch,
    uncommitted: &[(Stretch, Learned)],
) -> Result<Learned> {
    let profile = engine.store.read()?.head(scope)?.map(|head| head.profile).unwrap_or_default();
    let reading = Reading {
        entity: scope.entity(),
        entity_type: profile.entity_type.as_deref(),
        aliases: &profile.aliases,
        earlier: &stretch.earlier(engine, scope)?,
        turns: &stretch.turns,
        facts: &match extractor.conduct().reads_related_facts {
            true => stretch.related_facts(engine, scope)?,
            false => stretch.projects(engine, scope, uncommitted.iter().flat_map(|(_, found)| &found.assertions))?,
        },
    };
    let extraction = extractor.extract(&reading)?;
    let host = stretch.turns.iter().filter(|turn| trust_of(turn).is_some()).max_by_key(|turn| turn.content.len());
    let mut learned = Learned {
        host: host.map(|host| host.id.clone()),
        summary: extraction
            .summary
            .and_then(|text| summary_of(&reading, host?, text, extractor.conduct().writes_freely)),
        sentiment: extraction.sentiment.filter(|sentiment| (-1.0..=1.0).contains(sentiment)),
        rejected: extraction.rejected,
        unsupported_language: extraction.unsupported_language,
        ..Learned::default()
    };
    for mut finding in extraction.findings {
        let turn = reading.turns.iter().find(|turn| turn.id == finding.episode);
        if let Some(turn) = turn.filter(|_| extractor.conduct().writes_freely) {
            finding.claim = favours::demoted(&*engine.models.reader, finding.claim, speaker::label(turn))?;
        }
        if admit(engine, &reading, finding, &mut learned).is_none() {
            learned.rejected += 1;
        }
    }
    learned.assertions.iter_mut().for_each(|assertion| assertion.source = Some(extractor.name().to_owned()));
    Ok(learned)
}

/// Adds the assertions of a finding, unless it is unfit.
fn admit(engine: &Engine, reading: &Reading<'_>, finding: Finding, learned: &mut Learned) -> Option<()> {
    let turn = reading.turns.iter().find(|turn| turn.id == finding.episode)?;
    let claim = finding.claim.tidied(&engine.registry).ok()?;
    let is_of_a_promise = turn.role == Role::Assistant && (claim.predicate == TO_DO || claim.is_cue());
    let trust = trust_of(turn).or(is_of_a_promise.then_some(Trust::Agent))?;
    let is_fit = ((LEAST_CONFIDENCE..=1.0).contains(&claim.confidence) || claim.is_cue())
        && claim.effect != Effect::Invalidates
        // The end of one may be of what the project had learned.
        && !(claim.effect == Effect::States && personal::is_kept_elsewhere(&claim, turn))
        && !(turn.partly_erased && claim.text.contains(ERASED))
        && !(engine.config.episodes.quarantine && guard::is_instruction(&claim.text));
    if !is_fit {
        return None;
    }
    let read: BTreeSet<String> = finding.read.into_iter().collect();
    let mut push = |claim: Claim, read: &BTreeSet<String>| {
        let set_by = speaker::setter(reading, turn).filter(|_| claim.predicate == RULE || finding.sign.is_some());
        let assertion = Assertion::new(turn, learned.assertions.len(), claim, trust, Time::default());
        learned.assertions.push(Assertion {
            read: read.iter().filter(|id| **id != turn.id).cloned().collect(),
            set_by,
            sign: finding.sign,
            follows: just_before(reading, turn),
            ..assertion
        });
    };
    let replaced = finding.replaces.and_then(|id| reading.facts.iter().find(|fact| fact.id == id));
    match replaced.map(|fact| (fact, fold::replacement(&claim, fact, &turn.content, &engine.registry))) {
        Some((fact, fold::Replacement::Needs(end))) => push(*end, &read.iter().chain(&fact.sources).cloned().collect()),
        Some((_, fold::Replacement::Refused)) => learned.replacements_refused += 1,
        _ => {}
    }
    let is_problem = claim.predicate == PROBLEM && claim.effect == Effect::States;
    push(claim, &read);
    // A ticket's own fields say what was tried.
    for action in turn.actions.iter().filter(|_| is_problem && turn.role == Role::Note) {
        let outcome = worked::succeeded(turn).map(|worked| if worked { Outcome::Done } else { Outcome::Dropped });
        push(Claim { outcome, ..Claim::cue(reading.entity, Some(TRIED), action) }, &read);
    }
    Some(())
}

/// The ids of the turns that "it" or "that" may point into: the last one, and the speaker's own before that.
fn just_before(reading: &Reading<'_>, turn: &Episode) -> Vec<String> {
    let before: Vec<&Episode> = reading.earlier.iter().chain(reading.turns).take_while(|it| it.id != turn.id).collect();
    let is_at_hand = |it: &&&Episode| turn.session.is_some() || turn.time.days_since(it.time) < 1.0;
    let near = before.iter().rev().take(2).filter(is_at_hand).enumerate();
    let near =
        near.filter(|(back, it)| *back == 0 || it.role == turn.role && before[before.len() - 1].role != turn.role);
    near.map(|(_, it)| it.id.clone()).collect()
}

fn summary_of(reading: &Reading<'_>, host: &Episode, mut text: String, writes_freely: bool) -> Option<Summary> {
    json::mend_text(&mut text);
    text.truncate(text.floor_char_boundary(limits::SUMMARY_BYTES));
    let shown = reading.earlier.iter().filter(|_| writes_freely).chain(reading.turns).map(|turn| &turn.id);
    let read: BTreeSet<&String> = shown.chain(reading.facts.iter().flat_map(|fact| &fact.sources)).collect();
    let read = read.into_iter().filter(|id| **id != host.id).cloned().collect();
    (!text.trim().is_empty()).then_some(Summary { text, read })
}

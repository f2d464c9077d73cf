//! From an extractor's findings to assertions. Whatever the extractor, code decides whose word a claim is, whether it
//! can replace a fact, and which episodes it cannot outlive.

use std::collections::BTreeSet;

use retentio_core::fact::LEAST_CONFIDENCE;
use retentio_core::name::{self, Mentions};
use retentio_core::ports::{Extractor, Finding, Reading};
use retentio_core::{Assertion, Claim, Effect, Episode, Result, Role, Scope, Time, Trust, fold, json, limits};
use retentio_extract::guard;

use super::reading::Stretch;
use crate::engine::Engine;

/// What one stretch gave.
#[derive(Default)]
pub(super) struct Learned {
    /// Their time of recording is still to be set.
    pub assertions: Vec<Assertion>,
    /// For the last turn, with the ids of the other episodes that went into it.
    pub summary: Option<(String, Vec<String>)>,
    pub sentiment: Option<f64>,
    pub rejected: usize,
    pub replacements_refused: usize,
    pub unsupported_language: usize,
}

impl Learned {
    /// The ids of the episodes that were read, besides each assertion's own.
    pub fn sources(&self) -> impl Iterator<Item = &String> {
        self.assertions
            .iter()
            .flat_map(|assertion| &assertion.read)
            .chain(self.summary.iter().flat_map(|(_, read)| read))
    }
}

/// None for the turns that yield no facts.
pub(super) fn trust_of(turn: &Episode) -> Option<Trust> {
    match turn.role {
        Role::User | Role::Note => Some(Trust::Person),
        Role::Tool => Some(Trust::Tool),
        _ => None,
    }
}

pub(super) fn learn(engine: &Engine, scope: &Scope, extractor: &dyn Extractor, stretch: &Stretch) -> Result<Learned> {
    let profile = engine.store.read()?.head(scope)?.map(|head| head.profile).unwrap_or_default();
    let reading = Reading {
        entity: scope.entity(),
        entity_type: profile.entity_type.as_deref(),
        aliases: &profile.aliases,
        earlier: &stretch.earlier(engine, scope)?,
        turns: &stretch.turns,
        facts: &if extractor.reads_facts() { stretch.related_facts(engine, scope)? } else { Vec::new() },
    };
    let extraction = extractor.extract(&reading)?;
    let mut learned = Learned {
        summary: extraction.summary.and_then(|summary| summary_of(&reading, summary, extractor.reads_facts())),
        sentiment: extraction.sentiment.filter(|sentiment| (-1.0..=1.0).contains(sentiment)),
        rejected: extraction.rejected,
        unsupported_language: extraction.unsupported_language,
        ..Learned::default()
    };
    for finding in extraction.findings {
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
    let (trust, claim) = (trust_of(turn)?, finding.claim.tidied(&engine.registry).ok()?);
    let is_fit = (LEAST_CONFIDENCE..=1.0).contains(&claim.confidence)
        && claim.effect != Effect::Invalidates
        && !(engine.config.episodes.quarantine && guard::is_instruction(&claim.text));
    if !is_fit {
        return None;
    }
    let mut read: BTreeSet<String> = finding.read.into_iter().collect();
    read.extend(borrowed_from(reading, &format!("{}\n{}\n{}", claim.subject, claim.object, claim.text), [turn]));
    let mut push = |claim: Claim, read: &BTreeSet<String>| {
        let assertion = Assertion::new(turn, learned.assertions.len(), claim, trust, Time::default());
        learned
            .assertions
            .push(Assertion { read: read.iter().filter(|id| **id != turn.id).cloned().collect(), ..assertion });
    };
    let replaced = finding.replaces.and_then(|id| reading.facts.iter().find(|fact| fact.id == id));
    match replaced.map(|fact| (fact, fold::replacement(&claim, fact, &turn.content, &engine.registry))) {
        Some((fact, fold::Replacement::Needs(end))) => push(*end, &read.iter().chain(&fact.sources).cloned().collect()),
        Some((_, fold::Replacement::Refused)) => learned.replacements_refused += 1,
        _ => {}
    }
    push(claim, &read);
    Some(())
}

fn summary_of(
    reading: &Reading<'_>,
    mut summary: String,
    is_written_by_a_model: bool,
) -> Option<(String, Vec<String>)> {
    json::mend_text(&mut summary);
    summary.truncate(summary.floor_char_boundary(limits::SUMMARY_BYTES));
    let (_, others) = reading.turns.split_last().filter(|_| !summary.trim().is_empty())?;
    let earlier = reading.earlier.iter().filter(|_| is_written_by_a_model);
    let mut read: BTreeSet<String> = earlier.chain(others).map(|turn| turn.id.clone()).collect();
    read.extend(borrowed_from(reading, &summary, reading.turns));
    Some((summary, read.into_iter().collect()))
}

/// The sources of the facts that were shown, and that `text` takes a name from which its own turns do not have.
fn borrowed_from<'a>(reading: &Reading<'_>, text: &str, own: impl IntoIterator<Item = &'a Episode>) -> Vec<String> {
    if reading.facts.is_empty() {
        return Vec::new();
    }
    let text = Mentions::of(text);
    let own: Vec<Mentions> =
        own.into_iter().map(|turn| Mentions::of(&format!("{}: {}", turn.speaker(), turn.content))).collect();
    let is_borrowed = |name: &String| {
        let key = name::key(name);
        name != reading.entity && text.has(&key) && !own.iter().any(|turn| turn.has(&key))
    };
    let lenders = reading.facts.iter().filter(|fact| is_borrowed(&fact.subject) || is_borrowed(&fact.object));
    lenders.flat_map(|fact| fact.sources.clone()).collect()
}

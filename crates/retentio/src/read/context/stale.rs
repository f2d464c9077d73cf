//! Remarks on the episodes that say what no longer holds, so that old words do not pass for the present.

use std::collections::HashSet;

use retentio_core::name::{self, Mentions};
use retentio_core::predicate::{NOTE, UNVERIFIED_CLAIM};
use retentio_core::{Episode, Status, Time, fold};

use super::lines::{Writer, ending_of, value};
use crate::state::Sheet;

/// So much of a value tells which is meant.
const VALUE_BYTES: usize = 60;

/// What is to be said of the part of an episode that is shown: that it makes an unverified claim, or has been overtaken.
pub(super) fn remark(writers: &[Writer], episode: &Episode, shown: &str) -> Option<String> {
    let Writer { sheet, moment, .. } = writers.iter().find(|it| it.sheet.entity() == episode.entity)?;
    let is_whole = shown.len() >= episode.content.trim().len();
    let is_shown = |at: usize| Mentions::of(shown).has(&name::key(&sheet.facts[at].object));
    let listed = sheet.told_by(&episode.id).filter(|&at| is_whole || is_shown(at) || is_claim(sheet, at));
    // A fact lists only its latest sources.
    let often_told = sheet.terms().often_told.iter().copied().filter(|&at| {
        let fact = &sheet.facts[at];
        fact.valid_until.is_some() && fact.valid_from <= episode.time && episode.time <= fact.last_said && is_shown(at)
    });
    let remark = |at: usize| match sheet.status(at, moment.time) {
        _ if is_claim(sheet, at) => Some(UNVERIFIED_CLAIM.to_owned()),
        Status::Invalidated => Some(format!("withdrawn: \"{}\"", brief(&sheet.facts[at].object))),
        Status::Superseded => outdated(sheet, at, episode, moment.time),
        _ => None,
    };
    let mut seen = HashSet::new();
    let remarks: Vec<String> =
        listed.chain(often_told).filter_map(remark).filter(|it| seen.insert(it.clone())).collect();
    (!remarks.is_empty()).then(|| remarks.join("; "))
}

fn is_claim(sheet: &Sheet, at: usize) -> bool {
    sheet.facts[at].topic.as_deref() == Some(UNVERIFIED_CLAIM)
}

fn brief(value: &str) -> String {
    match value.len() > VALUE_BYTES {
        true => format!("{}…", &value[..value.floor_char_boundary(VALUE_BYTES)]),
        false => value.to_owned(),
    }
}

fn outdated(sheet: &Sheet, at: usize, source: &Episode, now: Time) -> Option<String> {
    let fact = &sheet.facts[at];
    // An episode that tells of the change, or of the past, is not out of date.
    let tells_of_the_change = sheet.after(at).any(|later| sheet.facts[later].sources.contains(&source.id));
    let was_present =
        fact.valid_until.is_some_and(|end| source.time < end || (source.time == end && fact.superseded_by.is_some()));
    let claim = fact.to_claim(Default::default());
    let holds_again = || {
        let mut holding = sheet.facts.iter().filter(|it| it.predicate == fact.predicate && it.holds_at(now));
        let is_it = |other: retentio_core::Claim| other.subject == claim.subject && fold::same_value(&other, &claim);
        holding.any(|it| is_it(it.to_claim(Default::default())))
    };
    if tells_of_the_change || !was_present || holds_again() {
        return None;
    }
    let heir = sheet.after(at).map(|later| &sheet.facts[later]).find(|later| later.holds_at(now));
    match (heir, ending_of(fact).filter(|_| fact.superseded_by.is_none())) {
        (_, Some(ending)) => Some(format!("since {ending}: \"{}\"", brief(&fact.object))),
        (Some(heir), _) if heir.predicate == NOTE => Some(format!("outdated: now \"{}\"", brief(&heir.object))),
        (Some(heir), _) => Some(format!("outdated: now {}", value(heir, fact))),
        // Its day has come and gone, which changes nothing that was said.
        (None, _) if fact.superseded_by.is_none() && fact.due.is_some_and(|due| fact.valid_until > Some(due)) => None,
        (None, _) => Some(format!("outdated: \"{}\"", brief(&fact.object))),
    }
}

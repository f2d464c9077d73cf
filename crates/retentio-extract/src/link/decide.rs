//! From judged pairs to the links that are stored.

use std::collections::HashSet;

use retentio_core::fold::GroupKey;
use retentio_core::link::{Link, LinkKind, Sign, TRIED, Verdict};
use retentio_core::name::{self, Mentions};
use retentio_core::predicate::{NOTE, PROBLEM, RULE, TO_DO};
use retentio_core::{Assertion, Claim, Effect, Outcome, Time, fact, fold, id};

use super::candidates::Candidate;
use super::judged::{Judged, NEARLY_ALL};
use super::said::{Kind, Said, Statement};
use super::wording::Wording;
use super::{Setting, restate};

const LIFTING: [&str; 5] = ["stop ", "quit ", "no longer ", "no need ", "you can "];

pub(super) fn links<'a>(
    setting: Setting<'_>,
    statement: &Statement,
    judged: impl Iterator<Item = (&'a Candidate, Verdict)>,
) -> Vec<Assertion> {
    let (mut links, mut repeating, mut beside) = (Vec::new(), HashSet::new(), Vec::new());
    let (wording, mut undertakings) = (&Wording::of(statement.words()), Vec::new());
    for (candidate, verdict) in judged {
        let (earlier, later) = (&*candidate.earlier, statement.counterpart(&candidate.earlier));
        let pair = Judged { setting, statement, wording, candidate, earlier, later, verdict };
        if pair.repeats() {
            links.extend(repeating.insert(&later.id).then(|| pair.link(LinkKind::Same)));
        } else if candidate.is_open && pair.has_ended() {
            match earlier.kind {
                Kind::Undertaking => undertakings.push((wording.share_of(&earlier.claim.object), pair.ending())),
                _ => links.extend(pair.ending()),
            }
        } else if pair.stands_beside() {
            beside.push(pair.link(LinkKind::Beside));
        }
    }
    // Words that name one task in full are not about another that they name in part.
    let is_one_named = undertakings.iter().any(|(share, _)| *share >= 1.0);
    links.extend(undertakings.into_iter().filter(|it| !is_one_named || it.0 >= NEARLY_ALL).flat_map(|it| it.1));
    links.extend(beside.into_iter().take(1));
    links
}

pub(super) fn remedies(statement: &Statement, problem: &Said) -> Vec<Assertion> {
    let remedies = statement.claims.iter().filter(|it| it.claim.is_cue_of(TRIED));
    let link = |remedy: &std::sync::Arc<Said>| {
        let claim =
            Claim { object: remedy.claim.object.clone(), outcome: remedy.claim.outcome, ..blank(problem, PROBLEM) };
        // It must come after a problem that is told in the same sentence.
        let last = statement.claims.last().map_or(remedy.place, |it| it.place);
        Assertion { expires_at: remedy.expires_at, place: last, ..linking(LinkKind::Tries, problem, remedy, claim) }
    };
    remedies.map(link).collect()
}

/// A claim with no words, which files a link in the group of `home`.
fn blank(home: &Assertion, group: &str) -> Claim {
    let (subject, predicate) = (home.claim.subject.clone(), group.to_owned());
    Claim { subject, predicate, confidence: fact::PLAIN_CONFIDENCE, ..Claim::default() }
}

fn linking(kind: LinkKind, earlier: &Assertion, later: &Assertion, claim: Claim) -> Assertion {
    Assertion {
        id: id::derived("as", &[&format!("{kind:?}"), &earlier.id, &later.id]),
        claim,
        episode: later.episode.clone(),
        read: Vec::from_iter((earlier.episode != later.episode).then(|| earlier.episode.clone())),
        trust: later.trust,
        source: later.source.clone(),
        said_at: later.said_at,
        place: later.place,
        set_by: later.set_by.clone(),
        conversation: later.conversation.clone(),
        link: Some(Link {
            kind,
            earlier: earlier.id.clone(),
            later: later.id.clone(),
            has_heir: false,
            absorbs: false,
        }),
        ..Assertion::default()
    }
}

impl Judged<'_> {
    fn ending(&self) -> Vec<Assertion> {
        let Verdict { updates, closes, drops, corrects, .. } = self.verdict;
        let is_flagged = self.statement.sign == Some(Sign::Correction);
        let is_correction =
            self.is_called_wrong() || corrects + if is_flagged { updates } else { 0.0 } > self.verdict.ends() / 2.0;
        if !is_correction && closes + drops >= updates {
            let outcome = if drops > closes { Outcome::Dropped } else { Outcome::Done };
            let mut link = self.link(LinkKind::Closes);
            let can_be_done = matches!(self.earlier.kind, Kind::Undertaking | Kind::Problem);
            link.claim.outcome = can_be_done.then_some(outcome);
            link.link.iter_mut().for_each(|link| link.absorbs = self.only_names_the_closed());
            return vec![link];
        }
        let (kind, earlier) = (if is_correction { LinkKind::Corrects } else { LinkKind::Updates }, self.earlier);
        let typed = self.statement.claims.iter().filter(|it| it.affirms() && it.claim.predicate != NOTE);
        let rival = typed
            .rev()
            .filter(|it| it.kind == earlier.kind)
            .max_by_key(|it| it.claim.predicate == earlier.claim.predicate);
        let is_replaced_anyway = rival.is_some_and(|it| {
            it.identity.slot == earlier.identity.slot
                && fold::overturns(&it.claim, &earlier.claim, self.setting.registry)
        });
        if is_replaced_anyway && !is_correction && earlier.kind != Kind::Rule {
            return Vec::new();
        }
        let restated = self.restated(is_correction, rival.is_some()).filter(|_| !is_replaced_anyway);
        let mut links = Vec::new();
        if let Some(restated) =
            restated.as_ref().filter(|it| it.claim.predicate == TO_DO && it.is_link(LinkKind::Restates))
        {
            // It is the same task, on another day.
            links.extend(rival.filter(|it| it.claim.predicate == TO_DO).map(|_| self.link(LinkKind::Same)));
            if restated.claim.object == earlier.claim.object {
                links.push(restated.clone());
                return links;
            }
        }
        let other = self.statement.claims.iter().find(|it| it.affirms()).filter(|_| earlier.kind != Kind::Undertaking);
        let heir = restated.as_ref().or(rival.or(other).map(|it| &it.assertion));
        let is_itself = restated.is_none() && self.later.identity.value == earlier.identity.value;
        if is_itself || heir.is_none() && earlier.kind == Kind::Undertaking && !is_correction {
            return links;
        }
        let mut end = linking(kind, earlier, heir.unwrap_or(self.later), self.link(kind).claim);
        end.link.iter_mut().for_each(|link| link.has_heir = heir.is_some());
        links.push(end);
        if let Some(heir) = heir.filter(|it| is_correction && it.claim.predicate != NOTE) {
            let start = earlier.claim.valid_from.unwrap_or(earlier.said_at);
            links.push(linking(
                LinkKind::Mends,
                earlier,
                heir,
                Claim { valid_from: Some(start), ..self.blank_in(heir) },
            ));
        }
        links.extend(restated);
        links
    }

    /// Whether the later rule or task is the closed one misread, and not a new one.
    fn only_names_the_closed(&self) -> bool {
        let (old, new) = (Mentions::of(&self.earlier.claim.object), name::key(&self.later.claim.object));
        let is_the_closed_one = match self.later.claim.predicate.as_str() {
            RULE => LIFTING.iter().any(|words| new.starts_with(words)),
            TO_DO => 2 * new.split(' ').filter(|word| old.has(word)).count() > new.split(' ').count(),
            _ => false,
        };
        is_the_closed_one && self.later.affirms() && self.later.claim.predicate == self.earlier.claim.predicate
    }

    /// The earlier fact with the new date, number or owner, where the statement does not give that fact whole.
    fn restated(&self, is_correction: bool, has_rival: bool) -> Option<Assertion> {
        let (earlier, later, words) = (self.earlier, self.later, self.statement.words());
        // Its words would be private, and its episode not.
        if earlier.private_to.is_some() && later.private_to.is_none() || earlier.claim.predicate == NOTE {
            return None;
        }
        let reassigned =
            || restate::about_another(&earlier.claim, words, self.setting).filter(|_| is_correction && !has_rival);
        let is_needed = earlier.kind == Kind::Undertaking || !has_rival;
        let changed = || restate::with_new_figure(earlier, words, later.said_at).filter(|_| is_needed);
        let (kind, claim) =
            reassigned().map(|it| (LinkKind::Reassigns, it)).or_else(|| Some((LinkKind::Restates, changed()?)))?;
        let expires_at: Option<Time> = earlier.expires_at.filter(|_| !earlier.copies_words());
        Some(Assertion { expires_at, ..linking(kind, earlier, later, Claim { quote: words.to_owned(), ..claim }) })
    }

    fn blank_in(&self, home: &Assertion) -> Claim {
        let is_note = home.claim.predicate == NOTE;
        blank(
            home,
            &if is_note {
                GroupKey::of(&home.claim, self.setting.registry).predicate
            } else {
                home.claim.predicate.clone()
            },
        )
    }

    fn link(&self, kind: LinkKind) -> Assertion {
        let effect = match kind {
            LinkKind::Corrects => Effect::Invalidates,
            LinkKind::Updates | LinkKind::Closes => Effect::Ends,
            _ => Effect::States,
        };
        let home = if kind == LinkKind::Beside { self.later } else { self.earlier };
        linking(kind, self.earlier, self.later, Claim { effect, ..self.blank_in(home) })
    }
}

//! Weighs what a pattern found against what the reader saw.
//!
//! Patterns are the better judge of a tidy statement, and the reader of everything else. So a pattern's claim stands if
//! the reader sees the same, or if the sentence is short, seems to matter, and is not firmly read in another way. A
//! pattern that guessed, as "moved to" does whether Drizzle is a town, always needs the reader. A user's own never does.

use retentio_core::marks::{Flag, Label, Mark};
use retentio_core::ports::Finding;
use retentio_core::predicate::RULE;
use retentio_core::{Claim, Effect, name};

use super::words::stems;
use super::{Proposal, Scene, Sentence, Standing, is_clause};
use crate::propose::patterns::{Footing, Matched};

/// How likely a mark must be to bear a pattern out, to bear out its guess, and to overrule it.
const LEAST_SUPPORT: f32 = 0.15;
const LEAST_TO_CONFIRM: f32 = 0.35;
const LEAST_TO_OVERRULE: f32 = 0.6;
/// How likely a sentence must be to matter, unless it is all of its turn.
const LEAST_WORTH: f32 = 0.3;
/// In words.
const LONGEST_TIDY: usize = 10;
/// No mark overrules a pattern that takes in this share of its sentence.
const LEAST_EXPLAINED: f32 = 0.8;

/// The finding, if it stands. The proposals that it accounts for are marked.
pub(super) fn weigh(
    scene: &Scene<'_>,
    sentence: &Sentence,
    matched: Matched,
    proposals: &mut [Proposal<'_>],
) -> Option<Finding> {
    let claim = &matched.finding.claim;
    let (object, labels) = (stems(&claim.object), labels_of(&claim.predicate));
    let shares_words = |mark: &Mark| {
        let mut words = [&mark.object].into_iter().chain(&mark.topic).flat_map(|span| stems(scene.shown.words(span)));
        words.any(|stem| object.contains(&stem))
    };
    let is_alike = |mark: &Mark| labels.contains(&mark.label) && shares_words(mark) && agrees(scene, mark, claim);
    let is_support = |it: &&mut Proposal<'_>| is_alike(it.mark) && it.mark.probability >= LEAST_SUPPORT;
    let by_probability =
        |a: &&mut Proposal<'_>, b: &&mut Proposal<'_>| a.mark.probability.total_cmp(&b.mark.probability);
    // A pattern cuts an event short unless it is all of its sentence, so a mark that agrees is no reason to prefer it.
    let support = proposals.iter_mut().filter(is_support).max_by(by_probability).filter(|_| claim.predicate != "event");
    let is_supported = support.is_some();
    let is_confirmed = support.as_ref().is_some_and(|it| {
        it.standing != Standing::Outdone && it.mark.probability >= LEAST_TO_CONFIRM && it.mark.label != Label::Plans
    });
    let is_scheduled = claim.valid_from > Some(scene.turn.time);
    let sure = support.filter(|it| it.standing == Standing::Sure && matched.footing != Footing::Users);
    if sure.is_some_and(|support| keeps_own_form(support, claim, is_scheduled)) {
        return None;
    }

    let is_about_it = |mark: &Mark| shares_words(mark) && (!is_clause(mark.label) || labels.contains(&mark.label));
    let is_overruled = proposals.iter().any(|Proposal { mark, standing, .. }| {
        let is_taken = matches!(standing, Standing::Matched | Standing::Adopted);
        !is_taken && is_about_it(mark) && !is_alike(mark) && mark.probability >= LEAST_TO_OVERRULE
    });
    // An expense must be one to be added up.
    let is_spending =
        |it: &Proposal<'_>| it.mark.label == Label::Spent && it.standing == Standing::Sure && shares_words(it.mark);
    if claim.predicate == "event" && matched.footing != Footing::Users && proposals.iter().any(is_spending) {
        return None;
    }
    let is_firm = matched.footing == Footing::Firm;
    let is_the_writers = scene.voices.at(matched.quote.start).is_none();
    let is_tidy = scene.shown.text[sentence.bytes.clone()].split_whitespace().count() <= LONGEST_TIDY
        && (is_firm && scene.sentences.len() == 1 || sentence.worth >= LEAST_WORTH)
        && is_the_writers;
    let explains_it_all = is_firm && matched.words.len() as f32 >= LEAST_EXPLAINED * sentence.bytes.len() as f32;
    let stands = match matched.footing {
        Footing::Users => is_the_writers,
        Footing::Guessed => is_confirmed,
        Footing::Firm | Footing::Loose => is_supported || is_tidy && (explains_it_all || !is_overruled),
    };
    // "My dog" adds nothing to "my dog is a pug", nor "reactivated" to "active".
    let is_used_up = |mark: &Mark| {
        let is_bare = matches!(mark.label, Label::HasPet | Label::Owns | Label::AccountStatus) && mark.topic.is_none();
        is_bare && labels.contains(&mark.label) && matched.words.contains(&mark.object.bytes.start)
    };
    let is_told =
        |it: &&mut Proposal<'_>| it.standing != Standing::Adopted && (is_about_it(it.mark) || is_used_up(it.mark));
    proposals.iter_mut().filter(|_| stands).filter(is_told).for_each(|proposal| proposal.standing = Standing::Matched);
    stands.then_some(matched.finding)
}

/// Settles the form of a claim on which a sure mark and a pattern agree, and says whether it is the reader's.
///
/// The reader knows better where a value ends. But the table's topics are the ones that later statements meet.
fn keeps_own_form(support: &mut Proposal<'_>, claim: &Claim, is_scheduled: bool) -> bool {
    let mark = support.mark;
    let own = support.findings.iter_mut().map(|it| &mut it.claim).find(|own| own.predicate == claim.predicate);
    let is_own = match own {
        Some(own) if claim.predicate == RULE => {
            own.topic.clone_from(&claim.topic);
            !stems(&own.object).ends_with(&stems(&claim.object))
        }
        _ if matches!(mark.label, Label::HasFamily | Label::HasContact)
            || mark.label == Label::HasPet && mark.topic.is_some() =>
        {
            true
        }
        _ if claim.topic.is_some() || is_scheduled => false,
        Some(own) => {
            let (words, its_words) = (stems(&own.object), stems(&claim.object));
            let adds_only_its_kind =
                words.iter().all(|word| its_words.contains(word) || claim.predicate.starts_with(word));
            mark.time.is_some() && claim.valid_from.is_none()
                || mark.topic.is_some()
                || !adds_only_its_kind
                || words.len() < its_words.len()
        }
        None => mark.label != Label::Event,
    };
    if is_own {
        support.standing = Standing::Adopted;
    }
    is_own
}

fn agrees(scene: &Scene<'_>, mark: &Mark, claim: &Claim) -> bool {
    let is_denied = mark.has(Flag::Not) || mark.has(Flag::Wrong);
    let has_polarity = (mark.has(Flag::Ends), is_denied) == (claim.effect == Effect::Ends, claim.negated);
    let has_subject = scene.party(mark).is_some_and(|party| name::key(&party.key) == name::key(&claim.subject));
    // To the patterns, "stop doing that" is a rule that replaces the last on its topic.
    claim.predicate == RULE || has_subject && has_polarity
}

/// The labels that can bear out a pattern of this predicate.
fn labels_of(predicate: &str) -> Vec<Label> {
    use Label::{Detail, Event, HasContact, HasFamily, Likes, Plans};
    let others: &[Label] = match predicate {
        "count" | "amount" | "status" | "account_status" | "location" => &[Detail],
        "schedule" => &[Detail, Plans, Label::Habit],
        "frequency" => &[Label::Habit],
        "knows" | "has_partner" | "has_contact" => &[HasFamily, HasContact],
        "pet_name" => &[Label::HasPet],
        "marital_status" => &[Label::Is, Event],
        "plays" => &[Label::Practises],
        "health" => &[Label::HasCondition],
        "event" => &[Label::Note, Label::Logged],
        "favourite" => &[Likes],
        "lives_in" | "works_at" => &[Plans],
        _ => &[],
    };
    Label::named(predicate).into_iter().chain(others.iter().copied()).collect()
}

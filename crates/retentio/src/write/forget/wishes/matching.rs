//! What a wish to be forgotten names, among the facts and the sentences of its speaker's earlier turns.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use retentio_core::link::{Judge, Pair, WISH};
use retentio_core::marks::SHORT_TURN;
use retentio_core::predicate::NOTE;
use retentio_core::working::without_blocks;
use retentio_core::{Assertion, Claim, Episode, Result, Role, Trust};

use super::super::strike::sentence_at;
use super::{EVERYTHING, is_within_reach};
use crate::read::records::{Record, for_each_page};
use crate::state::View;

/// The likeliest are judged a few at a time, for as long as some match.
const MOST_JUDGED: usize = 240;
const AT_A_TIME: usize = 24;
/// A plain match. The best one needs less, since a wish is known to mean something, and others must come close to it.
const FORGETS: f32 = 0.7;
const LEAST_FORGETS: f32 = 0.1;
/// What a pronoun points at gives way only to a better match than this.
const PLAINLY_POINTS: f32 = 0.9;
const NEARLY_AS_GOOD: f32 = 0.85;
/// The judge errs on one pair in some hundreds, and a history has thousands. So past the nearest few, a match must be
/// plain, and its gist near: at least so near, and a note or a bare sentence within a share of the nearest match's.
const NEAREST: usize = 3;
const NEAR: f32 = 0.25;
const NEARLY_AS_NEAR: f32 = 0.8;
/// In words.
const SHORTEST_SECRET: usize = 6;

/// "Keep my address, but forget…" names what is not meant.
static WHAT_STAYS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^(you can )?(keep|remember) [^.!?]{3,60}?,? but ").expect("the pattern is valid")
});
static THIS: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i)\bthis\b").expect("the pattern is valid"));
/// "Keep this out of memory: …"
static POINTS_AHEAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\bthis\b[^.?!]*: |\b(the following|what follows|next (thing|bit))\b")
        .expect("the pattern is valid")
});
/// The wish has a pronoun, and no subject of its own.
static POINTS_BACK: LazyLock<Regex> = LazyLock::new(|| {
    let pronoun = r"\b(that|this|it)( one| bit| part)?(\s*($|[.,!?])| (from|out|please|pls|lol|now)\b)";
    Regex::new(&format!(r"(?i){pronoun}|\b(just said|(last|previous) message)\b")).expect("the pattern is valid")
});

pub(super) fn named_by(view: View<'_>, request: &Episode, wishes: &[Assertion]) -> Result<Vec<Assertion>> {
    let (judge, mut named) = (&*view.engine.models.reader, Vec::<Assertion>::new());
    for wish in wishes {
        let words = if request.content.len() <= SHORT_TURN { &request.content } else { &wish.claim.quote };
        let words = &*WHAT_STAYS.replace(words, "");
        let (likeliest, at_hand) = candidates(view, request, words)?;
        let (mut pointed, mut just_said) = (0.0, &[][..]);
        for said in &at_hand {
            let chance = best(chances(judge, words, said.iter(), true)?.into_iter());
            (pointed, just_said) = if chance > pointed { (chance, &said[..]) } else { (pointed, just_said) };
        }
        let [turn_before, own_turn] = &at_hand;
        let has_own_fact = own_turn.iter().any(|it| it.has_sentence() && it.claim.predicate != NOTE);
        let is_own = POINTS_AHEAD.is_match(words) || !own_turn.is_empty() && THIS.is_match(words);
        if is_own || POINTS_BACK.is_match(words) {
            just_said = if is_own || has_own_fact || turn_before.is_empty() { own_turn } else { turn_before };
            pointed = if is_own || !just_said.is_empty() { pointed.max(PLAINLY_POINTS) } else { pointed };
        }
        let mut found = Vec::new();
        for (owner, candidates) in &likeliest {
            let mut judged: Vec<(&Assertion, f32)> = Vec::new();
            for some in candidates.chunks(AT_A_TIME) {
                let chances = chances(judge, words, some.iter().map(|(_, it)| it), false)?;
                judged.extend(some.iter().map(|(_, it)| it).zip(chances.iter().copied()));
                if best(chances.into_iter()) < FORGETS {
                    break;
                }
            }
            let is_at_hand = |it: &Assertion| just_said.iter().any(|said| said.id == it.id);
            let [near, far] =
                [true, false].map(|side| best(judged.iter().filter(|it| is_at_hand(it.0) == side).map(|it| it.1)));
            // "Don't remember that" names nothing, and means all of what was just said.
            if pointed >= LEAST_FORGETS && near < FORGETS && far < pointed {
                found.extend(just_said.iter().filter(|it| it.private_to == *owner));
            } else {
                let least = (NEARLY_AS_GOOD * near.max(far)).clamp(LEAST_FORGETS, FORGETS);
                let mut nearest = None;
                for (place, (&(it, chance), &(fit, _))) in judged.iter().zip(candidates).enumerate() {
                    let is_far = place >= NEAREST && !is_at_hand(it);
                    let least_fit = nearest
                        .filter(|_| it.claim.predicate == NOTE)
                        .map_or(NEAR, |fit| NEAR.max(NEARLY_AS_NEAR * fit));
                    let is_crowded = candidates.len() > AT_A_TIME && !is_at_hand(it);
                    if chance >= if is_crowded { FORGETS } else { least } && (!is_far || fit >= least_fit) {
                        nearest.get_or_insert(fit);
                        found.push(it);
                    }
                }
            }
        }
        let all = likeliest.values().flatten().map(|(_, it)| it);
        let read_from_them: Vec<&Assertion> = all.filter(|fact| is_meant_with(fact, &found)).collect();
        for assertion in found.into_iter().chain(read_from_them) {
            named.extend(named.iter().all(|other| other.id != assertion.id).then(|| assertion.clone()));
        }
    }
    Ok(named)
}

/// Whether a fact was read from a sentence that is named as a whole, with none of its facts singled out.
fn is_meant_with(fact: &Assertion, named: &[&Assertion]) -> bool {
    let is_sentence = |it: &Assertion| it.claim.is_cue() || it.claim.predicate == NOTE;
    let holds = |sentence: &Assertion, it: &Assertion| {
        sentence.episode == it.episode && sentence.claim.quote.contains(&it.claim.object)
    };
    let is_whole = |sentence: &Assertion| named.iter().all(|it| is_sentence(it) || !holds(sentence, it));
    named.iter().any(|it| is_sentence(it) && holds(it, fact) && is_whole(it))
}

fn chances<'a>(
    judge: &dyn Judge,
    wish: &str,
    said: impl Iterator<Item = &'a Assertion>,
    just_said: bool,
) -> Result<Vec<f32>> {
    let pairs: Vec<Pair<'_>> = said.map(|it| Pair { earlier: &it.claim.text, later: wish, just_said }).collect();
    Ok(judge.judge(&pairs)?.iter().map(|verdict| verdict.forgets).collect())
}

fn best(chances: impl Iterator<Item = f32>) -> f32 {
    chances.fold(0.0, f32::max)
}

/// Best first, and apart for each agent that has private ones, so that they cannot crowd out the shared.
type Likeliest = BTreeMap<Option<String>, Vec<(f32, Assertion)>>;

/// The likeliest, and all that was just said: in the speaker's turn before, and in the rest of the wish's own.
fn candidates(view: View<'_>, request: &Episode, wish: &str) -> Result<(Likeliest, [Vec<Assertion>; 2])> {
    let (engine, scope, judge) = (view.engine, view.scope, &*view.engine.models.reader);
    let is_theirs = |turn: &Episode| {
        (turn.role, &turn.name, &turn.speaker_id) == (Role::User, &request.name, &request.speaker_id)
            && is_within_reach(turn, request)
    };
    let before = engine.store.read()?.turns_before(scope, request, 3)?.into_iter().rfind(is_theirs).map(|turn| turn.id);
    let (gist, mut likeliest) = (judge.gist(wish)?, Likeliest::new());
    let (mut of_own_turn, mut of_turn_before) = (Vec::new(), Vec::new());
    for_each_page(engine, scope, EVERYTHING, |mut page| {
        page.retain(is_theirs);
        let records = Record::read_all(&mut engine.store.read()?, scope, page)?;
        for record in records.iter().filter(|it| it.assertions.iter().all(|(_, it)| it.trust != Trust::Application)) {
            let (facts, sentences) = said_in(record, engine.now());
            let is_untold = |it: &&Assertion| facts.iter().all(|fact| !fact.claim.quote.contains(&it.claim.quote));
            for candidate in facts.iter().chain(sentences.iter().filter(is_untold)) {
                let fit = gist.cosine(&judge.gist(&candidate.claim.text)?);
                let best = likeliest.entry(candidate.private_to.clone()).or_default();
                best.insert(best.partition_point(|(other, _)| *other > fit), (fit, candidate.clone()));
                best.truncate(MOST_JUDGED);
            }
            if record.episode.id == request.id {
                of_own_turn = [facts, sentences].concat();
            } else if before.as_ref() == Some(&record.episode.id) {
                of_turn_before = [facts, sentences].concat();
            }
        }
        Ok(())
    })?;
    // "Sorry." and "Actually, wait." are not what is meant.
    let least = if THIS.is_match(wish) { SHORTEST_SECRET / 2 } else { SHORTEST_SECRET };
    let says_something = |it: &Assertion| it.claim.predicate != NOTE || it.claim.object.split(' ').count() > least;
    let has_more = of_own_turn.iter().any(says_something);
    of_own_turn.truncate(if has_more { MOST_JUDGED } else { 0 });
    of_turn_before.truncate(MOST_JUDGED);
    Ok((likeliest, [of_turn_before, of_own_turn]))
}

/// An episode's facts, and a cue for each of its sentences that is not itself a wish.
fn said_in(Record { episode, assertions }: &Record, now: retentio_core::Time) -> (Vec<Assertion>, Vec<Assertion>) {
    let in_force = || assertions.iter().map(|(_, it)| it).filter(|it| it.is_known_at(None));
    let facts = in_force().filter(|it| it.has_sentence()).cloned().collect();
    let (text, mut sentences, mut at) = (without_blocks(&episode.content), Vec::new(), 0);
    while let Some(start) = text[at..].find(char::is_alphanumeric).map(|start| at + start) {
        at = sentence_at(&text, &(start..start)).end.max(text.ceil_char_boundary(start + 1));
        let words = &text[start..at];
        if words.contains(' ') && !in_force().any(|it| it.claim.is_cue_of(WISH) && it.claim.quote.contains(words)) {
            let claim = Claim::cue(&episode.entity, Some("forgotten"), words);
            sentences.push(Assertion::new(episode, assertions.len() + sentences.len(), claim, Trust::Person, now));
        }
    }
    (facts, sentences)
}

//! An extractive summary: the few sentences that best cover the words that a long text keeps coming back to.

use std::collections::{BTreeSet, HashMap};

use retentio_core::{Episode, Role};

use crate::english::lexicon::{Tag, Vocabulary, look_up};
use crate::english::morphology::singular;
use crate::english::sentence::sentences;

/// Turns shorter than this, in bytes, are their own summary.
const LONG_TURN: usize = 2_000;
const LONGEST_SUMMARY: usize = 600;
const MOST_SENTENCES: usize = 3;
/// Only so many sentences are candidates, which bounds the work.
const MOST_CANDIDATES: usize = 2_000;

struct Candidate<'a> {
    text: &'a str,
    terms: BTreeSet<String>,
}

/// None unless a turn is long. What an assistant or a system says is left out: a summary is searched as the entity's own.
pub fn summarise(turns: &[Episode]) -> Option<String> {
    let is_worth_it = |turn: &&Episode| {
        turn.content.len() >= LONG_TURN && !turn.quarantined && !matches!(turn.role, Role::Assistant | Role::System)
    };
    let texts = turns.iter().filter(is_worth_it).map(|turn| turn.content.as_str());
    let candidates: Vec<Candidate<'_>> = texts.flat_map(candidates).take(MOST_CANDIDATES).collect();
    let mut weights: HashMap<&str, f64> = HashMap::new();
    for term in candidates.iter().flat_map(|candidate| &candidate.terms) {
        *weights.entry(term).or_default() += 1.0;
    }
    let (mut chosen, mut length) = (BTreeSet::new(), 0);
    while chosen.len() < MOST_SENTENCES {
        let score = |candidate: &Candidate<'_>| {
            let covered: f64 = candidate.terms.iter().map(|term| weights[term.as_str()].ln()).sum();
            covered / (candidate.terms.len() as f64 + 4.0).sqrt()
        };
        let fitting = candidates
            .iter()
            .enumerate()
            .rev()
            .filter(|(_, candidate)| length + candidate.text.len() <= LONGEST_SUMMARY);
        let scored = fitting.map(|(index, candidate)| (index, score(candidate))).filter(|(_, score)| *score > 0.0);
        let Some((index, _)) = scored.max_by(|left, right| left.1.total_cmp(&right.1)) else { break };
        // A term that is covered earns nothing more, so the next sentence says something else.
        weights.extend(candidates[index].terms.iter().map(|term| (term.as_str(), 1.0)));
        length += candidates[index].text.len() + 1;
        chosen.insert(index);
    }
    (!chosen.is_empty()).then(|| chosen.iter().map(|&index| candidates[index].text).collect::<Vec<_>>().join(" "))
}

fn candidates(text: &str) -> impl Iterator<Item = Candidate<'_>> {
    sentences(text).filter(|sentence| sentence.words.len() >= 5 && sentence.span.len() <= LONGEST_SUMMARY).map(
        |sentence| {
            let words = sentence.words.iter().map(|span| text[span.clone()].to_lowercase());
            let has_content = |word: &String| {
                word.len() > 3 && matches!(look_up(word, &Vocabulary::default()).tag, Tag::Noun | Tag::Name)
            };
            Candidate {
                text: &text[sentence.span],
                terms: words.filter(has_content).map(|word| singular(&word)).collect(),
            }
        },
    )
}

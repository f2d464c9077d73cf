//! A second hop: turns in other conversations that share rare words with the best first guesses.
//!
//! "Which instruments do I own?" finds the turn that says "instrument" and "Yamaha", and that finds the other turn that
//! says "Yamaha".

use foldhash::HashMap;

use crate::index::timeline::Timeline;
use crate::query::question::Question;
use crate::score::lexical::rarity;

/// A word in more passages than this leads nowhere in particular.
const MOST_HOLDERS: usize = 48;
const SEED_BYTES: usize = 640;

/// By position, and divided by the best. Each seed is a position and its weight.
pub fn shared_words(timeline: &Timeline<'_>, question: &Question, seeds: &[(usize, f32)]) -> HashMap<usize, f32> {
    let vocabulary = &timeline.index.vocabulary;
    let asked: Vec<u32> = question.terms.iter().filter_map(|term| vocabulary.term(term)).collect();
    let mut shared = HashMap::<usize, f32>::default();
    let hidden_passages = timeline.index.passages.len() - timeline.passages;
    let mut holders = Vec::new();
    for &(seed, weight) in seeds {
        let Some(content) = timeline.episode(seed).map(|episode| &episode.content) else { continue };
        let mut terms = vocabulary.keywords(&content[..content.floor_char_boundary(SEED_BYTES)]);
        terms.retain(|&term| vocabulary.postings_of(term).len() <= MOST_HOLDERS + hidden_passages);
        terms.sort_unstable();
        terms.dedup();
        for term in terms.into_iter().filter(|term| !asked.contains(term)) {
            let postings = vocabulary.postings_of(term).iter();
            holders.clear();
            holders.extend(
                postings.filter_map(|posting| timeline.position_of_passage(posting.passage)).take(MOST_HOLDERS + 1),
            );
            if holders.len() > MOST_HOLDERS {
                continue;
            }
            let worth = weight * rarity(holders.len(), timeline.passages).powi(2);
            holders.dedup();
            for &at in holders.iter().filter(|at| !timeline.conversation(seed).contains(at)) {
                *shared.entry(at).or_default() += worth / (timeline.keywords_of[at] as f32 + 5.0).sqrt();
            }
        }
    }
    let scale = shared.values().copied().fold(1e-9, f32::max).recip();
    shared.values_mut().for_each(|value| *value *= scale);
    shared
}

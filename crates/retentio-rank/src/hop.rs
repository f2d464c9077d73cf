//! A second hop: turns in other conversations that share rare words with the best first guesses.
//!
//! "Which instruments do I own?" finds the turn that says "instrument" and "Yamaha", and that finds the other turn that
//! says "Yamaha".

use crate::lanes::divide_by_best;
use crate::question::Question;
use crate::text;
use crate::timeline::Timeline;
use crate::words::rarity;

/// A word in more passages than this leads nowhere in particular.
const MOST_HOLDERS: usize = 48;
const SEED_BYTES: usize = 640;

/// By position. Each seed is a position and its weight.
pub fn shared_words(timeline: &Timeline<'_>, question: &Question, seeds: &[(usize, f32)]) -> Vec<f32> {
    let vocabulary = &timeline.index.vocabulary;
    let asked: Vec<u32> = question.terms.iter().filter_map(|term| vocabulary.term(term)).collect();
    let mut shared = vec![0.0; timeline.len()];
    let hidden_passages = timeline.index.passages.len() - timeline.passages;
    let mut holders = Vec::new();
    for &(seed, weight) in seeds {
        let Some(content) = timeline.episode(seed).map(|episode| &episode.content) else { continue };
        let mut terms = Vec::new();
        let sample = &content[..content.floor_char_boundary(SEED_BYTES)];
        text::for_each_word(sample, |word| terms.extend(vocabulary.keyword(word)));
        terms.sort_unstable();
        terms.dedup();
        let may_be_rare = |&term: &u32| vocabulary.postings_of(term).len() <= MOST_HOLDERS + hidden_passages;
        for term in terms.into_iter().filter(|term| !asked.contains(term)).filter(may_be_rare) {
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
                shared[at] += worth / (timeline.keywords_of[at] as f32 + 5.0).sqrt();
            }
        }
    }
    divide_by_best(&mut shared, 0.0);
    shared
}

//! How well each turn matches a question, by meaning and by words.

use retentio_core::{Role, Vector};

use crate::question::Question;
use crate::timeline::Timeline;

const K1: f32 = 1.2;
const B: f32 = 0.75;
const REACH: usize = 2;
/// What the best match by words counts as by meaning, for a turn with no vector.
const MEANING_OF_WORDS: f32 = 3.0;

pub struct Signals {
    pub cosine: Vec<Option<f32>>,
    pub meaning: Vec<f32>,
    pub words: Vec<f32>,
    pub window_words: Vec<f32>,
    pub identifiers: Vec<f32>,
    pub conversation_words: Vec<f32>,
    pub conversation_meaning: Vec<f32>,
    pub best_passage: Vec<u32>,
}

fn bm25(count: f32, length: f32, mean_length: f32) -> f32 {
    count * (K1 + 1.0) / (count + K1 * (1.0 - B + B * length / mean_length.max(1.0)))
}

fn rarity(holders: usize, all: usize) -> f32 {
    (1.0 + (all as f32 - holders as f32 + 0.5) / (holders as f32 + 0.5)).ln()
}

fn divide_by_best(scores: &mut [f32]) {
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.iter_mut().for_each(|score| *score /= best);
}

fn grouped(counts: &[Vec<f32>], lengths: &[f32]) -> Vec<f32> {
    let mean = lengths.iter().sum::<f32>() / lengths.len() as f32;
    let mut scores = vec![0.0; lengths.len()];
    for counts in counts {
        let rarity = rarity(counts.iter().filter(|&&count| count > 0.0).count(), lengths.len());
        for ((score, &count), &length) in scores.iter_mut().zip(counts).zip(lengths) {
            *score += rarity * bm25(count, length, mean);
        }
    }
    divide_by_best(&mut scores);
    scores
}

impl Signals {
    pub fn new(timeline: &Timeline<'_>, question: &Question, vector: Option<&Vector>) -> Self {
        let (index, turns) = (timeline.index, timeline.len());
        let passages = (0..turns).map(|at| timeline.turn(at).passages.len()).sum::<usize>();
        let lengths: Vec<f32> = (0..turns).map(|at| timeline.turn(at).keywords).collect();
        let mean_length = lengths.iter().sum::<f32>() / passages as f32;
        let mut passage_words = vec![0.0; index.passages.len()];
        let mut identifiers = vec![0.0_f32; turns];
        let mut counts = Vec::new();
        for term in question.terms.iter().take(64) {
            let postings = index.vocabulary.postings(term).iter();
            let seen: Vec<_> = postings.filter_map(|p| Some((timeline.position_of_passage(p.passage)?, p))).collect();
            let mut by_turn = vec![0.0; turns];
            for &(at, posting) in &seen {
                let length = index.passages[posting.passage as usize].keywords;
                passage_words[posting.passage as usize] +=
                    rarity(seen.len(), passages) * bm25(posting.count as f32, length, mean_length);
                by_turn[at] += posting.count as f32;
                identifiers[at] = identifiers[at].max(f32::from(question.identifiers.contains(term)));
            }
            counts.push(by_turn);
        }
        divide_by_best(&mut passage_words);
        let windows =
            |values: &Vec<f32>| (0..turns).map(|at| values[timeline.around(at, REACH)].iter().sum()).collect();
        let conversations = |values: &Vec<f32>| -> Vec<f32> {
            let own = |at: &usize| timeline.turn(*at).role != Role::Assistant;
            timeline.conversations.iter().map(|turns| turns.clone().filter(own).map(|at| values[at]).sum()).collect()
        };
        let window_lengths: Vec<f32> = windows(&lengths);
        let cosine_of = |passage: u32| index.matrix.cosine_to(index.passages[passage as usize].row, vector?);
        let (mut cosine, mut words, mut best_passage) = (vec![None; turns], vec![0.0_f32; turns], vec![0; turns]);
        for at in 0..turns {
            let mut best = f32::MIN;
            for passage in timeline.turn(at).passages.clone() {
                let (near, matched) = (cosine_of(passage), passage_words[passage as usize]);
                cosine[at] = if near > cosine[at] { near } else { cosine[at] };
                words[at] = words[at].max(matched);
                if matched + 2.0 * near.unwrap_or(0.0) > best {
                    best = matched + 2.0 * near.unwrap_or(0.0);
                    best_passage[at] = passage;
                }
            }
        }
        let known = cosine.iter().flatten().count().max(1) as f32;
        let mean = cosine.iter().flatten().sum::<f32>() / known;
        let spread = (cosine.iter().flatten().map(|near| (near - mean).powi(2)).sum::<f32>() / known).sqrt().max(1e-4);
        let meaning: Vec<f32> = (0..turns)
            .map(|at| cosine[at].map_or(MEANING_OF_WORDS * words[at], |near| (near - mean) / spread))
            .collect();
        let best_of = |turns: &std::ops::Range<usize>| meaning[turns.clone()].iter().copied().fold(f32::MIN, f32::max);
        Self {
            window_words: grouped(&counts.iter().map(windows).collect::<Vec<_>>(), &window_lengths),
            conversation_words: grouped(
                &counts.iter().map(conversations).collect::<Vec<_>>(),
                &conversations(&lengths),
            ),
            conversation_meaning: timeline.conversations.iter().map(best_of).collect(),
            cosine,
            meaning,
            words,
            identifiers,
            best_passage,
        }
    }
}

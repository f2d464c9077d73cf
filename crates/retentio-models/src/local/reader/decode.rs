//! From the encoder's states to marks, as `reader/training/decode.py` does in training.
//!
//! Every token may start the object of a label. From each likely start, pointers find the object's end and the starts of
//! its subject, topic and time, and from each of those one more finds its end. A span is whole words of one line.

use retentio_core::Result;
use retentio_core::marks::{Flag, Label, Mark, Marked, Sentence, Span, Subject};
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use serde::Deserialize;

use super::judge::Head;
use super::window::Window;
use crate::Precision;
use crate::local::bert::Bert;
use crate::math::{ALIGNMENT, Linear, add, dot};

/// A pointer is a query of this width, to match with each token's key, and a score for each of so many distances.
const KEY: usize = 64;
const DISTANCES: usize = 64;
const POINTER: usize = KEY + DISTANCES;
/// The subject, the topic and the time.
const PARTS: usize = 3;
const KEYS: usize = (1 + 2 * PARTS) * KEY;
/// What the subject's pointer may choose in place of a token. The others may choose nothing.
const PARTIES: [Subject; 4] = [Subject::Writer, Subject::We, Subject::They, Subject::You];
/// The first flags, which say whether the claim holds.
const POLARITIES: usize = 3;
const LEAST_START: f32 = 0.02;
const MOST_STARTS: usize = 48;

/// A logistic fit from a mark's evidence to the chance that it is right.
#[derive(Deserialize)]
pub struct Calibration {
    weights: Vec<f32>,
    /// One for each label.
    biases: Vec<f32>,
}

pub struct Heads {
    labels: Vec<Label>,
    flags: Vec<Flag>,
    calibration: Calibration,
    width: usize,
    tokens: Linear,
    keys: Linear,
    label_vectors: Vec<f32>,
    claim: Linear,
    pointers: Linear,
    ends: Linear,
    signs: Head,
}

/// One window, with the outputs that all its marks share.
struct Pass<'a> {
    heads: &'a Heads,
    window: &'a Window,
    states: &'a [f32],
    /// For each token: for each label, that its object starts here; that the token is in it; that the sentence matters.
    logits: Vec<&'a [f32]>,
    keys: Vec<f32>,
}

impl Heads {
    pub fn load(
        bert: &Bert,
        signs: Head,
        labels: Vec<Label>,
        flags: Vec<Flag>,
        calibration: Calibration,
    ) -> Result<Self> {
        let width = bert.width();
        // They are a small part of the work, and their rounding would move marks.
        let dense = |name: &str, outputs: usize| {
            let (weights, bias) =
                bert.tensors.read_dense(&format!("heads.{name}"), outputs.next_multiple_of(ALIGNMENT), width)?;
            Ok::<_, retentio_core::Error>(Linear::new(&weights, bias, Precision::F32))
        };
        Ok(Self {
            tokens: dense("tokens", 2 * labels.len() + 1)?,
            keys: dense("keys", KEYS)?,
            label_vectors: bert.tensors.read("heads.labels.weight", &[labels.len(), width])?,
            claim: dense("claim", width)?,
            pointers: dense("pointers", (1 + PARTS) * POINTER + PARTS * PARTIES.len() + flags.len())?,
            ends: dense("ends", PARTS * POINTER)?,
            signs,
            labels,
            flags,
            calibration,
            width,
        })
    }

    /// Of overlapping objects with one label, the one with the likeliest start stays.
    pub fn read(&self, window: &Window, states: &[f32]) -> Marked {
        let logits = self.tokens.applied(states);
        let logits = logits.chunks_exact(logits.len() / window.tokens.len()).collect();
        let mut pass = Pass { heads: self, window, states, logits, keys: Vec::new() };
        let starts = pass.likely_starts();
        if !starts.is_empty() {
            pass.keys = self.keys.applied(states);
        }
        let mut marks: Vec<Mark> = Vec::new();
        for mark in starts.into_iter().map(|(start, label)| pass.mark(start, label)) {
            if !marks.iter().any(|other| other.label == mark.label && other.object.overlaps(&mark.object)) {
                marks.push(mark);
            }
        }
        marks.sort_by_key(|mark| (!mark.object.in_before, mark.object.bytes.start));
        Marked { marks, sentences: pass.sentences() }
    }
}

impl Pass<'_> {
    /// Tokens and labels, likeliest first.
    fn likely_starts(&self) -> Vec<(usize, usize)> {
        let Window { tokens, first, .. } = self.window;
        let least = (LEAST_START / (1.0 - LEAST_START)).ln();
        let may_start = |&at: &usize| tokens[at].starts_word && (at >= *first || tokens[at].in_before);
        let pairs = (0..tokens.len())
            .filter(may_start)
            .flat_map(|at| (0..self.heads.labels.len()).map(move |label| (at, label)));
        let logit = |&(at, label): &(usize, usize)| self.logits[at][label];
        let mut likely: Vec<(usize, usize)> = pairs.filter(|pair| logit(pair) >= least).collect();
        likely.sort_by(|one, other| logit(other).total_cmp(&logit(one)));
        likely.truncate(MOST_STARTS);
        likely
    }

    fn sentences(&self) -> Vec<Sentence> {
        let Window { tokens, first, .. } = self.window;
        let read: Vec<usize> = (*first..tokens.len() - 1).collect();
        let sentence = |places: &[usize]| {
            let (start, last) = (places[0], places[places.len() - 1]);
            let signs = self.heads.signs.logits(&self.states[start * self.heads.width..(last + 1) * self.heads.width]);
            let logits = [self.mean_logit(start, last, 2 * self.heads.labels.len()), signs[0], signs[1]];
            let [worth, change, wish] = logits.map(|logit| log_sigmoid(logit).exp());
            Sentence { bytes: self.span(start, last).bytes, worth, change, wish }
        };
        read.chunk_by(|_, &next| !tokens[next].starts_sentence).map(sentence).collect()
    }

    fn mark(&self, start: usize, label: usize) -> Mark {
        let (heads, tokens) = (self.heads, &self.window.tokens);
        let mut claim = heads.claim.applied(self.state(start));
        add(&mut claim, &heads.label_vectors[label * heads.width..]);
        Gelu {}.map_mut(&mut claim);
        let outputs = heads.pointers.applied(&claim);
        let (pointers, rest) = outputs.split_at((1 + PARTS) * POINTER);
        let (choices, flags) = rest.split_at(PARTS * PARTIES.len());

        let (end, end_certainty) = self.end_of(start, pointers, 0);
        let [(subject, subject_certainty), (topic, topic_certainty), (time, _)] = [0, 1, 2].map(|part| {
            let words = (0..tokens.len()).filter(|&at| tokens[at].starts_word);
            let choices = &choices[part * PARTIES.len()..][..if part == 0 { PARTIES.len() } else { 1 }];
            let scores = self.scores(words, &pointers[(1 + part) * POINTER..], 1 + part, start);
            best(scores.chain((tokens.len()..).zip(choices.iter().copied())))
        });
        let words = |part: usize, first: usize| {
            (first < tokens.len()).then(|| {
                let pointers = heads.ends.applied(self.state(first));
                self.span(first, self.end_of(first, &pointers[part * POINTER..], 1 + PARTS + part).0)
            })
        };

        let count = heads.labels.len();
        let inside = |label: usize| self.mean_logit(start, end, count + label);
        let rival = (0..count).filter(|&other| other != label).map(inside).fold(f32::MIN, f32::max);
        let polarity: f32 = flags[..POLARITIES].iter().map(|logit| log_sigmoid(logit.abs())).sum();
        let (starts_here, is_inside) = (self.logits[start][label], inside(label));
        let evidence = [starts_here, -starts_here, is_inside, -is_inside, -rival].map(log_sigmoid);
        let evidence = [&evidence[..], &[end_certainty, subject_certainty, topic_certainty, polarity]].concat();
        Mark {
            label: heads.labels[label],
            subject: words(0, subject).map_or_else(|| PARTIES[subject - tokens.len()].clone(), Subject::Words),
            object: self.span(start, end),
            topic: words(1, topic),
            time: words(2, time),
            flags: heads.flags.iter().zip(flags).filter(|(_, logit)| **logit > 0.0).map(|(flag, _)| *flag).collect(),
            probability: log_sigmoid(dot(&heads.calibration.weights, &evidence) + heads.calibration.biases[label])
                .exp(),
        }
    }

    /// The last token of the span from `start`, and its log probability.
    fn end_of(&self, start: usize, pointer: &[f32], key: usize) -> (usize, f32) {
        let tokens = &self.window.tokens;
        let breaks_after = |at: usize| {
            let (token, next) = (&tokens[at], &tokens[at + 1]);
            next.in_before != token.in_before || next.bytes.start < token.bytes.end || next.starts_line
        };
        // The closing marker has no bytes, so there is always a break.
        let last = (start..tokens.len() - 1).find(|&at| breaks_after(at)).unwrap_or(start);
        best(self.scores((start..=last).filter(|&at| at == last || tokens[at + 1].starts_word), pointer, key, start))
    }

    fn scores(
        &self,
        places: impl Iterator<Item = usize>,
        pointer: &[f32],
        key: usize,
        origin: usize,
    ) -> impl Iterator<Item = (usize, f32)> {
        let (query, by_distance) = pointer[..POINTER].split_at(KEY);
        places.map(move |at| {
            let fit = dot(query, &self.keys[at * KEYS + key * KEY..]) / (KEY as f32).sqrt();
            (at, fit + by_distance[distance_bucket(origin, at)])
        })
    }

    fn state(&self, at: usize) -> &[f32] {
        &self.states[at * self.heads.width..][..self.heads.width]
    }

    fn mean_logit(&self, first: usize, last: usize, output: usize) -> f32 {
        self.logits[first..=last].iter().map(|logits| logits[output]).sum::<f32>() / (last + 1 - first) as f32
    }

    fn span(&self, first: usize, last: usize) -> Span {
        let tokens = &self.window.tokens;
        Span { bytes: tokens[first].bytes.start..tokens[last].bytes.end, in_before: tokens[first].in_before }
    }
}

/// Exact up to 16 tokens away, and in fours beyond.
fn distance_bucket(origin: usize, at: usize) -> usize {
    let size = at.abs_diff(origin);
    let coarse = if size > 16 { 16 + (size - 13) / 4 } else { size }.min(DISTANCES / 2 - 1);
    if at < origin { DISTANCES / 2 - coarse } else { DISTANCES / 2 + coarse }
}

/// The place with the highest score, and its log probability among all.
fn best(scores: impl Iterator<Item = (usize, f32)>) -> (usize, f32) {
    let scores: Vec<(usize, f32)> = scores.collect();
    let (place, highest) = scores.iter().copied().max_by(|one, other| one.1.total_cmp(&other.1)).unwrap_or_default();
    (place, -scores.iter().map(|(_, score)| (score - highest).exp()).sum::<f32>().ln())
}

fn log_sigmoid(logit: f32) -> f32 {
    logit.min(0.0) - (-logit.abs()).exp().ln_1p()
}

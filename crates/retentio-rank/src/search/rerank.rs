//! The `best` mode: what a cross-encoder reads, and how its verdict joins the linear score.

use crate::{Hit, text};

/// How many of the first hits the cross-encoder reads.
pub const RERANK_DEPTH: usize = 20;
/// The most tokens in one pair of query and text.
pub const RERANK_TOKENS: usize = 192;
/// Fitted by `bench/recall`, beside a weight of 1 for the linear score.
pub(crate) const LOGIT_WEIGHT: f32 = 0.3;
const QUESTION_BYTES: usize = 160;

impl Hit {
    /// The question that it may answer, without the rest of the turn that asked it.
    pub fn question(&self) -> Option<&str> {
        let asked = &self.answers.as_ref()?.content;
        let question = text::sentences(asked).filter(|said| text::is_question(said)).last()?;
        Some(&question[question.ceil_char_boundary(question.len().saturating_sub(QUESTION_BYTES))..])
    }

    /// What the cross-encoder reads: the passage, after the question that it may answer.
    pub fn rerank_text(&self) -> String {
        let question = self.question().map(|question| format!("{question} ")).unwrap_or_default();
        format!("{question}{}: {}", self.episode.speaker(), self.passage())
    }
}

/// Reorders the first hits, given the cross-encoder's logit for the [`Hit::rerank_text`] of each. Each place keeps its
/// relevance.
pub fn blend(hits: &mut [Hit], logits: &[f32]) {
    let mut relevances: Vec<f32> = hits.iter().take(logits.len()).map(|hit| hit.relevance).collect();
    relevances.sort_by(|a, b| b.total_cmp(a));
    let read = &mut hits[..relevances.len()];
    let lowest = logits.iter().copied().fold(f32::MAX, f32::min);
    for (hit, logit) in read.iter_mut().zip(logits) {
        let part = LOGIT_WEIGHT * (logit - lowest);
        hit.score += part;
        if !hit.contributions.is_empty() {
            hit.contributions.push(("cross_encoder", part));
        }
    }
    read.sort_by(|a, b| b.score.total_cmp(&a.score));
    read.iter_mut().zip(relevances).for_each(|(hit, relevance)| hit.relevance = relevance);
}

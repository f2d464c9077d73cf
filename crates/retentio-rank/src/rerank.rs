//! The `best` mode: what a cross-encoder reads, and how its verdict joins the linear score.

use crate::Hit;

/// How many of the first hits the cross-encoder reads.
pub const RERANK_DEPTH: usize = 20;
/// The most tokens in one pair of query and text.
pub const RERANK_TOKENS: usize = 160;
const LOGIT_WEIGHT: f32 = 0.47;
const PREVIOUS_BYTES: usize = 160;

impl Hit {
    /// What the cross-encoder reads: the passage, and then the end of the turn that it answers.
    pub fn rerank_text(&self) -> String {
        let mut text = format!("{}: {}", self.episode.speaker(), self.passage());
        if let Some(previous) = &self.previous {
            let start = previous.content.ceil_char_boundary(previous.content.len().saturating_sub(PREVIOUS_BYTES));
            text.extend([" (in reply to: ", &previous.content[start..], ")"]);
        }
        text
    }
}

/// Reorders the first hits, given the cross-encoder's logit for the [`Hit::rerank_text`] of each.
pub fn blend(hits: &mut [Hit], logits: &[f32]) {
    let lowest = logits.iter().copied().fold(f32::MAX, f32::min);
    for (hit, logit) in hits.iter_mut().zip(logits) {
        let part = LOGIT_WEIGHT * (logit - lowest);
        hit.score += part;
        if !hit.contributions.is_empty() {
            hit.contributions.push(("cross_encoder", part));
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
}

//! What a search returns.

use std::ops::Range;
use std::sync::Arc;

use retentio_core::Episode;

use crate::index::IndexedPassage;
use crate::index::timeline::Timeline;
use crate::score::shortlist::Matches;
use crate::text::passage::{PASSAGE_BYTES, passages};

/// Of a passage's match, closeness counts so many times as much as words.
const CLOSENESS_WEIGHT: f32 = 2.0;
/// Another passage of the episode is worth showing if it matches this nearly as well as the best.
const NEARLY_AS_GOOD: f32 = 0.85;
const MOST_FURTHER_SPANS: usize = 3;

/// An episode that a search found.
#[derive(Debug, Clone)]
pub struct Hit {
    pub episode: Arc<Episode>,
    /// The bytes of the content that match best; `None` if a summary or another field does.
    pub span: Option<Range<usize>>,
    /// Other parts of a long content that match nearly as well, best first.
    pub further_spans: Vec<Range<usize>>,
    /// Comparable only within one search.
    pub score: f32,
    /// From 0 to 1, comparable across searches.
    pub relevance: f32,
    /// What each feature added to the score, if the query asked.
    pub contributions: Vec<(&'static str, f32)>,
    /// The question, just before it in its conversation, that it may answer.
    pub answers: Option<Arc<Episode>>,
    /// The matrix row of its best passage.
    pub(crate) row: Option<u32>,
    /// That of its best passage.
    pub(crate) signature: u64,
}

fn span_of(passage: &IndexedPassage) -> Option<Range<usize>> {
    passage.span.as_ref().map(|span| span.start as usize..span.end as usize)
}

impl Hit {
    /// The turn at a position, shown by its first passage.
    pub(crate) fn new(timeline: &Timeline<'_>, at: usize, score: f32, relevance: f32) -> Option<Self> {
        let first = timeline.turn(at).passages.clone().next().map(|first| &timeline.index.passages[first as usize]);
        Some(Self {
            episode: timeline.episode(at)?.clone(),
            span: first.and_then(span_of),
            further_spans: Vec::new(),
            score,
            relevance,
            contributions: Vec::new(),
            answers: timeline.question_before(at).and_then(|question| timeline.episode(question)).cloned(),
            row: first.map(|first| first.row),
            signature: first.map_or(0, |first| first.signature),
        })
    }

    /// An episode that is to be shown, though no search found it.
    pub fn of(episode: Arc<Episode>, relevance: f32) -> Self {
        let span = passages(&episode, &[]).into_iter().next().and_then(|first| first.span);
        let (further_spans, contributions) = Default::default();
        Self {
            episode,
            span,
            further_spans,
            score: 0.0,
            relevance,
            contributions,
            answers: None,
            row: None,
            signature: 0,
        }
    }

    pub(crate) fn choose_passages(&mut self, matches: &Matches<'_>, at: usize) {
        let numbers = matches.timeline.turn(at).passages.clone();
        if numbers.len() < 2 {
            return;
        }
        let weigh = |number: u32| {
            let number = number as usize;
            let fit = matches.words.passage_bm25[number] + CLOSENESS_WEIGHT * matches.meaning.passage_closeness[number];
            (&matches.timeline.index.passages[number], fit)
        };
        let mut passages: Vec<_> = numbers.map(weigh).collect();
        passages.sort_by(|a, b| b.1.total_cmp(&a.1));
        let (best, best_fit) = passages[0];
        let further = passages[1..].iter().take_while(|(_, fit)| *fit > NEARLY_AS_GOOD * best_fit);
        self.further_spans = further.filter_map(|(passage, _)| span_of(passage)).take(MOST_FURTHER_SPANS).collect();
        (self.span, self.row, self.signature) = (span_of(best), Some(best.row), best.signature);
    }

    /// The part of the content, or the summary, that matches best.
    pub fn passage(&self) -> &str {
        let episode = &*self.episode;
        match &self.span {
            Some(span) => &episode.content[span.clone()],
            None => {
                let text = episode.generated_summary.as_ref().or(episode.summary.as_ref()).unwrap_or(&episode.content);
                &text[..text.floor_char_boundary(2 * PASSAGE_BYTES)]
            }
        }
    }
}

//! An index as one caller sees it: turns by their position in a [`Layout`], and their neighbours.

use std::cmp::Ordering;
use std::hint::black_box;
use std::ops::{Deref, Range};
use std::sync::Arc;

use retentio_core::Episode;

use crate::index::layout::{HIDDEN, Layout, Viewer};
use crate::index::{Index, IndexedEpisode};
use crate::simd::columns;

/// Says yes or no to an episode.
pub type Filter<'a> = &'a dyn Fn(&retentio_core::Episode) -> bool;

const LOOK_BACK: usize = 6;

pub struct Timeline<'a> {
    pub index: &'a Index,
    layout: Arc<Layout>,
}

impl Deref for Timeline<'_> {
    type Target = Layout;

    fn deref(&self) -> &Layout {
        &self.layout
    }
}

impl<'a> Timeline<'a> {
    pub fn new(index: &'a Index, viewer: Option<Viewer<'_>>) -> Self {
        Self { index, layout: index.layouts.get(index, viewer) }
    }

    /// A search reads these all over, just after a model's pass has pushed them out of the processor's caches. They come
    /// back much sooner in order than a line at a time.
    pub fn fetch_ahead(&self) {
        const IN_A_LINE: usize = 16;
        for numbers in [&self.positions, &self.slots, &self.conversation_of, &self.keywords_of] {
            black_box(numbers.iter().step_by(IN_A_LINE).max());
        }
    }

    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn turn(&self, at: usize) -> &'a IndexedEpisode {
        &self.index.turns[self.slots[at] as usize]
    }

    pub fn position_of_passage(&self, passage: u32) -> Option<usize> {
        let position = self.positions[passage as usize];
        (position != HIDDEN).then_some(position as usize)
    }

    pub fn conversation(&self, at: usize) -> &Range<usize> {
        &self.conversations[self.conversation_of[at] as usize]
    }

    /// For each turn, the greatest of its passages' values.
    pub fn best_by_turn(&self, by_passage: &[f32]) -> Vec<f32> {
        let mut best: Vec<f32> = self.first_passages.iter().map(|&first| by_passage[first as usize]).collect();
        for &at in &self.long_turns {
            best[at] =
                self.turn(at).passages.clone().map(|passage| by_passage[passage as usize]).fold(best[at], f32::max);
        }
        best
    }

    /// The `count` wanted turns with the highest scores, in order. Of two equals, the later comes first.
    pub fn best(&self, wanted: Option<Filter<'_>>, count: usize, scores: &[f32]) -> Vec<(usize, f32)> {
        let is_wanted =
            |&(at, _): &(usize, f32)| wanted.is_none_or(|wanted| self.episode(at).is_some_and(|found| wanted(found)));
        let order = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then_with(|| self.later_first(a.0, b.0));
        // A filter has to read each episode, so it is shown few more than it takes to satisfy it.
        let mut depth = count;
        loop {
            let mut leaders = leaders(scores, depth);
            let is_everyone = leaders.len() == scores.len();
            leaders.retain(is_wanted);
            if leaders.len() > count {
                leaders.select_nth_unstable_by(count, order);
                leaders.truncate(count);
            }
            if leaders.len() == count || is_everyone {
                leaders.sort_unstable_by(order);
                return leaders;
            }
            depth = depth.saturating_mul(4);
        }
    }

    pub fn later_first(&self, first: usize, second: usize) -> Ordering {
        let moment = |at| (self.turn(at).micros, self.turn(at).seq);
        moment(second).cmp(&moment(first))
    }

    pub fn episode(&self, at: usize) -> Option<&'a Arc<Episode>> {
        self.index.in_slot(self.slots[at])
    }

    /// The turns just before this one in its conversation, nearest first.
    pub fn before(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        (self.conversation(at).start..at).rev().take(LOOK_BACK)
    }

    pub fn same_speaker(&self, first: usize, second: usize) -> bool {
        self.turn(first).has_speaker_of(self.turn(second))
    }

    /// The share of turns that follow another speaker's.
    pub fn turn_taking(&self) -> f32 {
        self.replies as f32 / self.len().max(1) as f32
    }

    /// What someone else had just said when this turn's speaker took over, nearest first. People write in bursts, so
    /// either side may be several turns long.
    pub fn prompt(&self, at: usize) -> impl Iterator<Item = usize> + Clone {
        let others = self.before(at).skip_while(move |&other| self.same_speaker(at, other));
        others.take_while(move |&other| !self.same_speaker(at, other))
    }

    /// The question that this turn follows.
    pub fn question_before(&self, at: usize) -> Option<usize> {
        self.prompt(at).find(|&other| self.turn(other).style.asking > 0.0)
    }
}

/// The places and values of all scores from some floor up: at least `count` of them, and seldom many more.
fn leaders(scores: &[f32], count: usize) -> Vec<(usize, f32)> {
    let group = scores.len() / count.saturating_mul(2).max(1);
    if group < 2 {
        return scores.iter().copied().enumerate().collect();
    }
    let peaks: Vec<f32> = scores.chunks(group).map(|group| columns::max(group, f32::NEG_INFINITY)).collect();
    let floor = *peaks.clone().select_nth_unstable_by(count, |a, b| b.total_cmp(a)).1;
    let high = scores.chunks(group).zip((0..).step_by(group)).zip(peaks).filter(|&(_, peak)| peak >= floor);
    let places = high.flat_map(|((scores, first), _)| (first..).zip(scores.iter().copied()));
    places.filter(|&(_, score)| score >= floor).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_score_that_is_left_out_beats_a_leader() {
        let scores: Vec<f32> = (0..1_000).map(|at| ((at * at) % 211) as f32).collect();
        for count in [1, 7, 100, 250, 999, 5_000] {
            let leaders = leaders(&scores, count);
            let floor = leaders.iter().map(|&(_, score)| score).fold(f32::MAX, f32::min);
            assert!(leaders.len() >= count.min(scores.len()) && leaders.iter().all(|&(at, score)| scores[at] == score));
            assert_eq!(leaders.len(), scores.iter().filter(|&&score| score >= floor).count());
        }
    }
}

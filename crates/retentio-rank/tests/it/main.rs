//! The index's promises. The vectors here are made up; the engine's tests measure quality with real models.

mod properties;
mod search;

use std::sync::Arc;

use retentio_core::{Episode, TextHash, Time, Vector};
use retentio_rank::{Hit, Index, passages, terms};

fn now() -> Time {
    "2026-06-17T12:00:00Z".parse().unwrap()
}

fn episode(seq: i64, days_ago: i64, content: &str) -> Episode {
    let mut episode = Episode::default();
    (episode.seq, episode.content, episode.importance) = (seq, content.to_owned(), 0.5);
    episode.time = now().plus_seconds(-days_ago * 86_400);
    episode
}

/// A bag of hashed terms, with `shared` added to every component.
fn vector(text: &str, shared: f32) -> Vector {
    let mut components = [0.0_f32; 256];
    for term in terms(text) {
        let [place, sign, ..] = TextHash::of(&term).0;
        components[usize::from(place)] += if sign % 2 == 0 { 1.0 } else { -1.0 };
    }
    let length = components.iter().map(|value| value * value).sum::<f32>().sqrt().max(1.0);
    Vector::new(&components.map(|value| value / length + shared))
}

fn embed(index: &mut Index, episode: &Episode, shared: f32) {
    for passage in passages(episode, &[]) {
        index.add_vector(TextHash::of(&passage.text), vector(&passage.text, shared));
    }
}

fn index_of(episodes: impl IntoIterator<Item = Episode>) -> Index {
    let mut index = Index::new(Vec::new());
    for episode in episodes {
        embed(&mut index, &episode, 0.0);
        index.upsert(Arc::new(episode));
    }
    index
}

fn seqs(hits: &[Hit]) -> Vec<i64> {
    hits.iter().map(|hit| hit.episode.seq).collect()
}

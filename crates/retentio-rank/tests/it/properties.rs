use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retentio_core::{Episode, Role, TextHash, Vector, Visibility, id};
use retentio_rank::{DIGEST_LAYOUT, Index, Query, Viewer, digest, passages};

use crate::{episode, index_of, now, vector};

const SENTENCE: &str = "((kiln|glaze|ferry|Ida|Jo|I|bought|yesterday|ab-12|electroencephalogram|electroencephalograms|when|did|two)[ ?] ?){1,8}";

fn history() -> impl Strategy<Value = Vec<Episode>> {
    prop::collection::vec((SENTENCE, 0..3_i64, 0..3_u8, 0..3_usize, any::<bool>()), 0..40).prop_map(|turns| {
        let turn = |((content, days_ago, session, speaker, is_marked), seq): ((String, _, u8, usize, bool), i64)| {
            let mut episode = episode(seq, days_ago, &content);
            episode.session = (session > 0).then(|| session.to_string());
            episode.name = ["Ida", "Jo"].get(speaker).map(|name| name.to_string());
            episode.role = if episode.name.is_some() { Role::User } else { Role::Assistant };
            episode.agent = is_marked.then(|| "marked".to_owned());
            episode.visibility = if is_marked { Visibility::Private } else { Visibility::Shared };
            episode
        };
        turns.into_iter().zip(1..).map(turn).collect()
    })
}

fn is_unmarked(episode: &Episode) -> bool {
    episode.agent.is_none()
}

/// Each episode's score and relevance, and the question that it answers.
fn outcome(index: &Index, text: &str, hide_marked: bool) -> BTreeMap<i64, (f32, f32, Option<i64>)> {
    let viewer = hide_marked.then_some(Viewer { agent: None, clock: now() });
    let vector = vector(&index.text_to_embed(text, viewer), 0.0);
    let hits = index.search(&Query { vector: Some(&vector), viewer, limit: 100, ..Query::new(text, now()) });
    hits.into_iter().map(|hit| (hit.episode.seq, (hit.score, hit.relevance, hit.answers.map(|it| it.seq)))).collect()
}

fn assert_alike(first: &Index, hide_marked: bool, second: &Index, text: &str) {
    let (first, second) = (outcome(first, text, hide_marked), outcome(second, text, false));
    assert!(first.keys().eq(second.keys()));
    for (a, b) in first.values().zip(second.values()) {
        assert!((a.0 - b.0).abs() < 0.01 && (a.1 - b.1).abs() < 0.01 && a.2 == b.2, "{a:?} {b:?}");
    }
}

fn vectors_of(episodes: &[Episode]) -> Vec<(TextHash, Vector)> {
    let texts = episodes.iter().flat_map(|episode| passages(episode, &[])).map(|passage| passage.text);
    texts.map(|text| (TextHash::of(&text), vector(&text, 0.0))).collect()
}

#[test]
fn a_damaged_digest_is_refused_and_changes_nothing() {
    let whole = digest(&[], vec![episode(1, 0, "The kiln cracked")], &[]).unwrap();
    let mut index = Index::new(Vec::new());
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 4;
        assert!(!index.absorb(|absorb| absorb(&flipped) || absorb(&whole[..at])).unwrap());
    }
    assert!(index.is_empty() && index.absorb(|absorb| absorb(&whole)).unwrap() && index.len() == 1);
}

#[test]
fn the_layout_of_digests_has_a_new_number_whenever_it_changes() {
    let mut first = episode(1, 3, "Yesterday I bought two kilns from Ida in Zürich, ref TK-1042. Didn't you? 喝茶 C++");
    (first.name, first.session, first.kind) = (Some("Jo".into()), Some("one".into()), Some("order".into()));
    let mut second = episode(2, 2, &"The children were running to the ferry last week.\n\n".repeat(30));
    (second.role, second.actions, second.expires_at) = (Role::Tool, vec!["refund".into()], Some(now()));
    let vectors = [(TextHash::of("a"), Vector { scale: 0.5, values: vec![1, -2] })];
    let bytes = digest(&[], vec![first, second], &vectors).unwrap();
    let remedy = "stored digests no longer match what would be indexed: raise DIGEST_LAYOUT, then update this test";
    assert_eq!(
        (DIGEST_LAYOUT, id::hex(&id::digest(&[&bytes])).as_str()),
        (4, "9a8577810cfd4ef222fd1275aaa3c166"),
        "{remedy}"
    );
}

#[test]
fn an_episode_leaves_at_its_expiry_though_the_index_has_not_changed() {
    let mut passing = episode(1, 1, "kiln");
    passing.expires_at = Some(now());
    let index = index_of([passing, episode(2, 1, "kiln")]);
    let seen_at = |seconds| {
        let viewer = Some(Viewer { agent: None, clock: now().plus_seconds(seconds) });
        index.search(&Query { viewer, ..Query::new("kiln", now()) }).len()
    };
    assert_eq!([-1, 0, -1, 1].map(seen_at), [2, 1, 2, 1]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_hidden_episode_changes_nothing(history in history(), query in SENTENCE) {
        let without = index_of(history.iter().filter(|it| is_unmarked(it)).cloned());
        assert_alike(&index_of(history), true, &without, &query);
    }

    #[test]
    fn the_order_of_arrival_and_past_removals_change_nothing(history in history(), query in SENTENCE) {
        let mut churned = index_of(history.iter().rev().cloned());
        for round in [1, 2, 3, 4, 0] {
            for mut episode in history.iter().cloned() {
                (episode.feedback, episode.quarantined) = (round, round % 2 == 0 && !is_unmarked(&episode));
                churned.upsert(Arc::new(episode));
            }
        }
        assert_alike(&churned, false, &index_of(history.into_iter().filter(is_unmarked)), &query);
    }

    #[test]
    fn digests_give_the_index_that_their_episodes_would(history in history(), query in SENTENCE, size in 1..9_usize) {
        let change = |episode: &Episode| {
            let mut episode = episode.clone();
            (episode.feedback, episode.quarantined) = (1, episode.seq % 2 == 0);
            episode
        };
        let changed: Vec<Episode> = history.iter().step_by(3).map(change).collect();
        // Each stretch's vectors come with the next one, as they do from workers.
        let (mut digested, mut unembedded) = (Index::new(Vec::new()), [].as_slice());
        for episodes in history.chunks(size).chain([changed.as_slice(), &[]]) {
            let vectors = vectors_of(std::mem::replace(&mut unembedded, episodes));
            prop_assert!(digested.absorb(|absorb| absorb(&digest(&[], episodes.to_vec(), &vectors).unwrap())).unwrap());
        }
        let plain = index_of(history.iter().chain(&changed).cloned());
        assert_alike(&digested, false, &plain, &query);
        assert_alike(&digested, true, &index_of(history.iter().chain(&changed).filter(|it| is_unmarked(it)).cloned()), &query);
        prop_assert!(history.iter().all(|episode| digested.episode(episode.seq) == plain.episode(episode.seq)));
    }

    #[test]
    fn any_text_is_split_whole_and_can_be_searched(pieces in prop::collection::vec("\\PC{0,12}|[ \n.?'’#+-]{1,3}|x{700}|茶{250}", 0..40)) {
        let text = pieces.concat();
        let episode = episode(1, 0, &text);
        let spans = passages(&episode, &[]).into_iter().filter_map(|passage| passage.span);
        let kept: String = spans.flat_map(|span| text[span].split_whitespace()).collect();
        prop_assert_eq!(kept, text.split_whitespace().collect::<String>());

        let index = index_of([episode]);
        prop_assert!(index.text_to_embed(&text, None).len() <= 400);
        let hits = index.search(&Query::new(&text, now()));
        prop_assert_eq!(hits.is_empty(), text.trim().is_empty());
        for hit in hits {
            prop_assert!(hit.score.is_finite() && (0.0..=1.0).contains(&hit.relevance));
            prop_assert!(text.contains(hit.passage()));
        }
    }
}

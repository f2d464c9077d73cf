use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use retentio_core::{Episode, Role, Visibility};
use retentio_rank::{Index, Query, passages};

use crate::{episode, index_of, now, vector};

const SENTENCE: &str = "((kiln|glaze|ferry|Ida|Jo|I|bought|yesterday|ab-12|when|did|two)[ ?] ?){1,8}";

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
    let visible: Option<&dyn Fn(&Episode) -> bool> = hide_marked.then_some(&is_unmarked);
    let vector = vector(&index.text_to_embed(text, visible), 0.0);
    let hits = index.search(&Query { vector: Some(&vector), visible, limit: 100, ..Query::new(text, now()) });
    hits.into_iter().map(|hit| (hit.episode.seq, (hit.score, hit.relevance, hit.answers.map(|it| it.seq)))).collect()
}

fn assert_alike(first: &Index, hide_marked: bool, second: &Index, text: &str) {
    let (first, second) = (outcome(first, text, hide_marked), outcome(second, text, false));
    assert!(first.keys().eq(second.keys()));
    for (a, b) in first.values().zip(second.values()) {
        assert!((a.0 - b.0).abs() < 0.01 && (a.1 - b.1).abs() < 0.01 && a.2 == b.2, "{a:?} {b:?}");
    }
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

use std::sync::Arc;

use retentio_core::{Episode, Role};
use retentio_rank::{Boosts, Index, Query, UNRELATED_TEXTS, blend, passages, unrelated_cosine};

use crate::{embed, episode, index_of, now, seqs, vector};

fn by_words(index: &Index, text: &str) -> Vec<i64> {
    seqs(&index.search(&Query::new(text, now())))
}

#[test]
fn dates_match_when_a_thing_was_said_and_when_it_happened() {
    let index = index_of([
        episode(1, 40, "I went swimming."),
        episode(2, 21, "I went swimming."),
        episode(3, 2, "I went swimming on 3 March."),
        episode(4, 0, "I went swimming."),
    ]);
    for (query, expected) in
        [("swimming three weeks ago", 2), ("swimming in March", 3), ("swimming between 1 May and 12 May", 1)]
    {
        assert_eq!(by_words(&index, query)[0], expected, "{query}");
    }
}

#[test]
fn a_date_alone_is_enough_to_ask_by() {
    let index = index_of([episode(1, 9, "We talked about it yesterday."), episode(2, 1, "Rye needs a long proof.")]);
    let hits = index.search(&Query::new("What did we talk about yesterday?", now()));
    assert_eq!(seqs(&hits), [2, 1]);
    assert!(hits[0].relevance > 0.5);
}

#[test]
fn the_assistant_comes_first_only_when_asked_about() {
    let mut reply = episode(2, 1, "Try the Kestrel tent.");
    reply.role = Role::Assistant;
    let index = index_of([episode(1, 1, "I need a tent."), reply]);
    assert_eq!(by_words(&index, "Do I own a tent?"), [1, 2]);
    assert_eq!(by_words(&index, "Which tent did you suggest?"), [2, 1]);
}

#[test]
fn an_identifier_outranks_its_parts() {
    let index = index_of([episode(1, 9, "Closed OPS-77."), episode(2, 0, "I gave ops the status of 77 tickets.")]);
    assert_eq!(by_words(&index, "What is the status of ticket OPS-77?")[0], 1);
}

#[test]
fn a_filter_is_not_starved_by_better_matches() {
    let index = index_of((1..=400).map(|seq| episode(seq, 1, if seq == 7 { "A ferry." } else { "A kiln." })));
    let wanted = |episode: &Episode| episode.seq == 7;
    assert_eq!(seqs(&index.search(&Query { wanted: Some(&wanted), ..Query::new("kiln", now()) })), [7]);
}

#[test]
fn with_no_query_recency_and_importance_decide() {
    let mut urgent = episode(2, 5, "b");
    urgent.importance = 1.0;
    assert_eq!(by_words(&index_of([episode(1, 90, "a"), urgent, episode(3, 1, "c")]), " "), [2, 3, 1]);
}

#[test]
fn feedback_and_a_raised_recency_settle_a_tie() {
    let mut useful = episode(1, 60, "The boiler was serviced.");
    useful.feedback = 1;
    let index = index_of([useful, episode(2, 1, "The boiler was serviced.")]);
    assert_eq!(by_words(&index, "boiler"), [1, 2]);
    let boosts = Boosts { recency: 3.0, ..Boosts::default() };
    assert_eq!(seqs(&index.search(&Query { boosts, ..Query::new("boiler", now()) })), [2, 1]);
}

#[test]
fn relevance_does_not_depend_on_the_embedders_scale() {
    let relevance = |text: &str, shared: f32| {
        let mut index = Index::new(Vec::new());
        for (content, seq) in ["Kilns need venting", "Ferries run hourly", "Owls hunt at dusk"].into_iter().zip(1..) {
            index.upsert(Arc::new(episode(seq, 1, content)));
            embed(&mut index, &episode(seq, 1, content), shared);
        }
        let asked = vector(text, shared);
        let unrelated_cosine = unrelated_cosine(&asked, &UNRELATED_TEXTS.map(|text| vector(text, shared)));
        index.search(&Query { vector: Some(&asked), unrelated_cosine, ..Query::new(text, now()) })[0].relevance
    };
    // With 0.125 in every component, unrelated texts have a cosine near 0.8.
    for shared in [0.0, 0.125] {
        assert!(relevance("venting kilns", shared) > 0.9 && relevance("tango lessons", shared) < 0.3, "{shared}");
    }
}

#[test]
fn a_generated_summary_adds_one_passage_and_changes_no_other() {
    let mut ticket = episode(1, 0, "The export fails.");
    ticket.outcome = Some("resolved".into());
    ticket.metadata.insert("area".into(), "billing".into());
    let texts =
        |episode: &Episode| passages(episode, &["area".into()]).into_iter().map(|it| it.text).collect::<Vec<_>>();
    let own = "user: The export fails.\noutcome: resolved\narea: billing";
    assert_eq!(texts(&ticket), [own]);
    ticket.generated_summary = Some("A timeout.".into());
    assert_eq!(texts(&ticket), [own, "user: A timeout."]);
    assert_eq!(index_of([ticket]).search(&Query::new("timeout", now()))[0].passage(), "A timeout.");
}

#[test]
fn the_cross_encoder_reads_the_question_and_can_overturn_the_order() {
    let mut asking = episode(1, 0, "Good. Still at the bakery?");
    asking.role = Role::Assistant;
    let mut hits = index_of([asking, episode(2, 0, "Yes, bakery life.")]).search(&Query::new("bakery", now()));
    assert_eq!(hits[0].rerank_text(), "Still at the bakery? user: Yes, bakery life.");
    blend(&mut hits, &[-20.0, 20.0]);
    assert_eq!(seqs(&hits), [1, 2]);
    assert!(hits[0].relevance > hits[1].relevance);
}

#[test]
fn a_repeat_is_dropped_but_a_changed_number_is_kept() {
    let said = |count| {
        format!("After the long winter and all of that rain I now keep {count} hives down by the old mill pond.")
    };
    let index = index_of([episode(1, 3, &said(4)), episode(2, 2, &said(4)), episode(3, 1, &said(6))]);
    assert_eq!(seqs(&index.without_near_duplicates(index.search(&Query::new("hives", now())))), [3, 2]);
}

#[test]
fn a_megabyte_with_no_spaces_is_indexed_and_searched() {
    for unit in ["a", "a-", "1.", "茶", "?", "'"] {
        let text = unit.repeat((1 << 20) / unit.len());
        let mut index = Index::new(Vec::new());
        index.upsert(Arc::new(episode(1, 0, &text)));
        assert_eq!(by_words(&index, &text), [1], "{unit}");
    }
}

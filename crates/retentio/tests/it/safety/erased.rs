//! What was erased does not come back, whatever the client sends again.

use std::cell::Cell;

use retentio::{EndTurn, Forget, NewEpisode, Turn};

use super::*;
use crate::facts::erasure::is_anywhere;
use crate::facts::plain_story;

const TOPICS: [&str; 5] = ["kites", "rivers", "bread", "trains", "comets"];
const SECRETS: [(&str, &str); 3] = [
    ("I live in Zugdidi and have a cat.", "So you live in Zugdidi. That is a fine place for a cat."),
    ("My friend Zugdidi has a bad cold.", "I hope that Zugdidi gets well soon."),
    ("The locker's name is Zugdidi, by the way.", "Understood, I have made a note of the locker."),
];
const WORD: &str = "Zugdidi";

#[test]
fn an_erased_word_is_in_no_reply_row_or_file_whatever_histories_are_sent_again() {
    let (story, cases) = (plain_story(), Cell::new(0));
    let windows = prop::collection::vec((0..5_usize, 0..5_usize), 1..4);
    check(16, (0..4_usize, 0..4_usize, any::<bool>(), windows), |(how, place, is_named, windows)| {
        let (ana, case) = (&story.ana, cases.replace(cases.get() + 1));
        let session = is_named.then(|| format!("chat{case}"));
        let exchange = |at: usize| {
            let small_talk = (
                format!("Tell me fact {case} about {}.", TOPICS[at]),
                format!("Here is fact {case} about {}, which few people know.", TOPICS[at]),
            );
            let (asked, answered) = if at == place { SECRETS[how % 3] } else { (&*small_talk.0, &*small_talk.1) };
            let asked = if at == place { format!("{asked} That is item {case}.") } else { asked.to_owned() };
            [
                json!({ "role": "user", "content": asked }),
                json!({ "role": "assistant", "content": format!("{answered} ({case})") }),
            ]
        };
        let mut history: Vec<Value> = (0..TOPICS.len()).flat_map(exchange).collect();
        let begin = |messages: &[Value]| {
            let mut turn = Turn::new(messages.to_vec());
            turn.session.clone_from(&session);
            let turn = ana.begin_turn(turn).unwrap();
            story.memory.run_jobs().unwrap();
            turn
        };
        let mut stored_in = String::new();
        for asked in (1..history.len()).step_by(2) {
            let turn = begin(&history[..asked]);
            ana.end_turn(EndTurn::new(&turn, [history[asked].clone()])).unwrap();
            stored_in = turn.session;
        }
        if case % 8 == 0 {
            // Enough for a digest.
            story.tell((0..520).map(|at| NewEpisode::new(format!("Parcel {at} came")).consolidate(false)));
        }
        story.memory.run_jobs().unwrap();
        assert!(is_anywhere(&story, WORD));

        let request = match how {
            0 => {
                Forget::fact(ana.facts(()).unwrap().facts.into_iter().find(|it| it.predicate == "lives_in").unwrap().id)
            }
            1 => Forget::person(WORD),
            2 => Forget::episode(
                ana.recall(WORD).unwrap().episodes.into_iter().find(|it| it.content.contains(WORD)).unwrap().id,
            ),
            _ => Forget::session(stored_in),
        };
        ana.forget(request).unwrap();
        story.memory.run_jobs().unwrap();
        assert!(!is_anywhere(&story, WORD));

        for (round, (first, last)) in windows.into_iter().enumerate() {
            // A window from the middle, and then one that goes on.
            let (first, last) = (2 * first.min(last), 2 * first.max(last) + 2);
            begin(&history[first..last]);
            history.push(json!({ "role": "user", "content": format!("One more thing, number {round} of {case}.") }));
            assert!(!begin(&history[first..]).context.text.contains(WORD));
            assert!(!is_anywhere(&story, WORD), "after the window {first}..{last}");
        }
    });
}

//! Deleted text leaves SQLite's files.

use std::time::Duration;

use retentio_core::{Code, Episode, NewEpisode, id};
use retentio_store::testing::{Backend, Scratch};

use crate::{put, say, scope};

fn is_in_the_files(scratch: &Scratch, word: &str) -> bool {
    let bytes = ["", "-wal"].map(|suffix| std::fs::read(format!("{}{suffix}", scratch.address())).unwrap());
    String::from_utf8_lossy(&bytes.concat()).contains(word)
}

#[test]
fn rows_that_moved_between_pages_leave_no_copy() {
    let (scratch, ana) = (Scratch::new(Backend::Sqlite), scope("ana"));
    let store = scratch.open();
    let word = |at: usize| if at.is_multiple_of(3) { "xanthic " } else { "ordinary " };
    let new = |at: usize| {
        let scattered = id::derived("row", &[&at.to_string()]);
        NewEpisode::new(word(at).repeat(1 + at * at % 17)).external_id(format!("{scattered} {}", word(at)))
    };
    let mut episodes = put(&store, &ana, (0..3_000).map(new)).unwrap();
    // Rows that grow, in a scattered order, split and rebalance their pages.
    episodes.sort_by(|one, other| one.external_id.cmp(&other.external_id));
    episodes.iter_mut().step_by(2).for_each(|episode| episode.content = episode.content.repeat(3));
    store.commit(&ana, |commit| commit.put_episodes(&episodes)).unwrap();
    episodes.retain(|episode: &Episode| episode.content.contains("xanthic"));
    let erased: Vec<i64> = episodes.iter().map(|episode| episode.seq).collect();
    store.commit(&ana, |commit| commit.delete_episodes(&erased).and_then(|()| commit.removes_text())).unwrap();

    assert!(is_in_the_files(&scratch, "xanthic"));
    store.scrub(Duration::ZERO).unwrap();
    assert!(!is_in_the_files(&scratch, "xanthic") && is_in_the_files(&scratch, "ordinary"));
}

#[test]
fn a_scrub_that_a_reader_holds_up_stays_pending_across_a_restart() {
    let (scratch, ana) = (Scratch::new(Backend::Sqlite), scope("ana"));
    let store = scratch.open();
    let seq = say(&store, &ana, "xanthic").unwrap().seq;
    let reader = rusqlite::Connection::open(scratch.address()).unwrap();
    reader.execute_batch("BEGIN; CREATE TEMP TABLE seen AS SELECT seq FROM episodes").unwrap();
    store.commit(&ana, |commit| commit.delete_episodes(&[seq]).and_then(|()| commit.removes_text())).unwrap();
    assert_eq!(store.scrub(Duration::ZERO).unwrap_err().code, Code::StoreUnavailable);
    drop(store);

    let store = scratch.open();
    assert!(store.is_scrub_pending().unwrap());
    reader.execute_batch("ROLLBACK").unwrap();
    store.scrub(Duration::ZERO).unwrap();
    assert!(!store.is_scrub_pending().unwrap() && !is_in_the_files(&scratch, "xanthic"));
}

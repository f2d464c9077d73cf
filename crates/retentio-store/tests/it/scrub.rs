//! Deleted text leaves SQLite's files.

use retentio_core::{Episode, Tenant};
use retentio_store::testing::{Backend, Scratch};

#[test]
fn rows_that_moved_between_pages_leave_no_copy_and_the_request_survives_a_restart() {
    let (scratch, scope) = (Scratch::new(Backend::Sqlite), Tenant::default().entity("ana").unwrap());
    let is_erased = |seq: &i64| seq % 3 == 0;
    let episode = |seq: i64, padding: i64| {
        let mut episode = Episode::default();
        let word = if is_erased(&seq) { "xanthic " } else { "ordinary" };
        (episode.id, episode.seq, episode.content) = (seq.to_string(), seq, word.repeat(1 + padding as usize));
        episode
    };
    let store = scratch.open();
    // Rows that grow, in a scattered order, split and rebalance their pages.
    for growth in [7, 61] {
        let rows: Vec<Episode> =
            (1..=2_000).map(|at| at * 739 % 2_003).map(|seq| episode(seq, seq * seq % growth)).collect();
        store.commit(&scope, |commit| commit.put_episodes(&rows)).unwrap();
    }
    let erased: Vec<i64> = (1..=2_003).filter(is_erased).collect();
    store.commit(&scope, |commit| commit.delete_episodes(&erased).and_then(|()| commit.removes_text())).unwrap();
    drop(store);
    let is_in_the_file = || String::from_utf8_lossy(&std::fs::read(scratch.address()).unwrap()).contains("xanthic");
    assert!(is_in_the_file(), "secure_delete has come to be enough, or this story no longer moves rows");

    let store = scratch.open();
    assert!(store.pending_scrub().unwrap().is_some());
    store.scrub().unwrap();
    assert_eq!(store.pending_scrub().unwrap(), None);
    drop(store);
    assert!(!is_in_the_file());
}

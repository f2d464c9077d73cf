//! A large entity loads from its digests, and answers just as it does from its rows.

use retentio::{Feedback, Forget, NewEpisode, Recall, Recalled};
use retentio_core::{Scope, Tenant};
use retentio_store::{Extent, Store};

use crate::facts::erasure::is_anywhere;
use crate::harness::{Story, said};

fn store_and_scope(story: &Story) -> (Store, Scope) {
    (Store::open(story.config.store.as_deref().unwrap()).unwrap(), Tenant::default().entity("ana").unwrap())
}

fn last_digest(story: &Story) -> Option<Extent> {
    let (store, scope) = store_and_scope(story);
    store.read().unwrap().last_digest(&scope).unwrap()
}

/// Few distinct texts, so that there is little to embed.
fn filler(count: usize) -> impl Iterator<Item = NewEpisode> {
    (0..count).map(|at| {
        said("2026-01-05", &format!("Parcel {} came", at % 9)).session(format!("s{}", at / 20)).consolidate(false)
    })
}

fn afresh(story: &Story, query: &str) -> Recalled {
    let request = Recall::new(query).now("2026-03-01".parse().unwrap()).min_relevance(0.0).explain(true);
    story.other_process(|_, _| {}).entity("ana").unwrap().recall(request).unwrap()
}

#[test]
fn digests_change_no_answer_and_keep_nothing_that_is_erased() {
    let story = Story::new();
    let ids =
        story.tell([said("2026-01-02", "My dentist is Dr Quenneville."), said("2026-01-03", "The dentist moved.")]);
    assert_eq!(last_digest(&story), None);
    story.tell(filler(300));
    story.ana.feedback(Feedback::new(&ids[1])).unwrap();
    story.tell(filler(300));
    story.tell([said("2026-02-01", "The dentist is on holiday.")]);
    assert!(last_digest(&story).unwrap().episodes > 600);

    let digested = afresh(&story, "Who is my dentist?");
    assert!(digested.episodes.iter().take(3).all(|hit| hit.content.contains("dentist")), "{digested:?}");
    let (store, scope) = store_and_scope(&story);
    store.commit(&scope, |commit| commit.drop_digests()).unwrap();
    assert_eq!(afresh(&story, "Who is my dentist?"), digested);

    // A slow load asks for them again, and so does an erasure.
    story.recall("dentist");
    story.memory.run_jobs().unwrap();
    assert!(last_digest(&story).is_some());
    story.ana.forget(Forget::episode(&ids[0])).unwrap();
    assert!(!is_anywhere(&story, "Quenneville"));
    story.memory.run_jobs().unwrap();
    assert_eq!(last_digest(&story).unwrap().episodes, 602);
    assert!(!format!("{:?}", afresh(&story, "Who is my dentist?")).contains("Quenneville"));
}

#[test]
fn a_load_reads_the_digests_and_passes_over_a_damaged_one() {
    let story = Story::new();
    story.tell(filler(300).chain([said("2026-01-03", "The dentist moved.")]));
    let ((store, scope), extent) = (store_and_scope(&story), last_digest(&story).unwrap());
    let found_with = |body: &[u8]| {
        store.commit(&scope, |commit| commit.drop_digests().and_then(|()| commit.put_digest(&extent, body))).unwrap();
        afresh(&story, "dentist").episodes.len()
    };
    assert_eq!(found_with(&retentio_rank::digest(&[], Vec::new(), &[]).unwrap()), 0);
    assert_eq!(found_with(b"damaged"), 10);
}

#[test]
fn the_digests_of_another_release_are_not_read_and_are_made_again() {
    let story = Story::new();
    story.tell(filler(300).chain([said("2026-01-03", "The dentist moved.")]));
    let ((store, scope), own) = (store_and_scope(&story), last_digest(&story).unwrap());
    let (other, empty) = (Extent { layout: "0_other".into(), ..own.clone() }, retentio_rank::digest(&[], vec![], &[]));
    store
        .commit(&scope, |commit| commit.drop_digests().and(empty).and_then(|it| commit.put_digest(&other, &it)))
        .unwrap();

    let upgraded = story.other_process(|_, _| {});
    assert_eq!(upgraded.entity("ana").unwrap().recall("dentist").unwrap().episodes[0].content, "The dentist moved.");
    upgraded.run_jobs().unwrap();
    assert_eq!(last_digest(&story).unwrap().layout, own.layout);
}

//! What the engine may rely on, whichever database is underneath.

use std::collections::HashSet;
use std::thread;

use retentio_core::{Code, Error, NewEpisode, Result, Scope, Tenant, TextHash, Time, Vector};
use retentio_store::testing::Scratch;
use retentio_store::{Commit, Embedded, Intent, JobKind, Lease, Listing, Priority, Sight, Store};

use crate::{on_every_backend, put, say, scope, texts};

on_every_backend!(
    a_commit_is_all_or_nothing,
    episodes_are_found_by_each_key,
    tenants_with_the_same_entity_share_nothing,
    names_are_ordered_by_their_bytes,
    a_nul_is_replaced_and_never_an_error,
    writers_that_start_together_lose_nothing,
    a_stamp_tells_writes_from_erasures,
    vectors_belong_to_one_model,
    no_digest_outlives_a_deletion,
    a_lease_that_was_outlived_is_fenced_off,
    entities_take_turns_and_live_work_goes_first,
    each_queue_goes_to_one_worker,
    a_job_waits_then_fails_for_good,
    jobs_are_listed_a_page_at_a_time,
    what_has_expired_is_found_and_deleted,
    paused_memories_expire_and_are_erased,
    the_first_to_settle_a_value_wins,
);

const KIND: JobKind = JobKind::Consolidate;

fn enqueue(store: &Store, scope: &Scope, priority: Priority) {
    let seq = say(store, scope, "Something to think about.").unwrap().seq;
    store.commit(scope, |commit| commit.enqueue(KIND, &[seq], priority)).unwrap();
}

/// Finishes one job and gives the queue back. Returns whether the lease still held.
fn work(store: &Store, lease: &Lease) -> bool {
    let worked = store.amend(&lease.scope, Intent::Rewritable, |commit| {
        if !commit.holds(lease)? {
            return Ok(false);
        }
        let jobs = commit.db.due_jobs(&lease.scope, KIND, commit.now, 1)?;
        commit.finish_jobs(&jobs)?;
        commit.release(lease, commit.now).map(|()| true)
    });
    worked.unwrap() == Some(true)
}

fn a_commit_is_all_or_nothing(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    let mut episode = say(&store, &ada, "kept").unwrap();
    let refused: Result<()> = store.commit(&ada, |commit| {
        (episode.id, episode.seq) = ("other".into(), commit.next_seq());
        commit.put_episodes(&[episode])?;
        commit.enqueue(KIND, &[2], Priority::Live)?;
        Err(Error::new(Code::Conflict, "changed my mind"))
    });
    assert_eq!(refused.unwrap_err().code, Code::Conflict);
    assert_eq!(store.read().unwrap().jobs_in_sight(&ada, Sight::Everything, false, 10).unwrap().len(), 0);
    assert_eq!(say(&store, &ada, "next").unwrap().seq, 2);
    assert_eq!(texts(&scratch.open(), &ada), ["kept", "next"]);
    assert_eq!(store.amend(&scope("nobody"), Intent::Durable, |_| Ok(())).unwrap(), None);
}

fn episodes_are_found_by_each_key(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    let turn = |number: i64| {
        let turn = NewEpisode::new(format!("turn {number} 🦀")).external_id(format!("x{number}"));
        let turn = turn.time(Time::from_micros(number));
        if number % 2 == 0 { turn.session("even") } else { turn }
    };
    let stored = put(&store, &ada, (1..=450).map(turn)).unwrap();
    let mut db = store.read().unwrap();
    let ids: Vec<&str> = stored.iter().map(|episode| episode.id.as_str()).collect();
    assert_eq!(db.episodes_by_id(&ada, &ids).unwrap(), stored);
    assert_eq!(db.episodes_by_seq(&ada, &[450, 3, 999]).unwrap(), [stored[2].clone(), stored[449].clone()]);
    assert_eq!(db.episodes_by_external_id(&ada, &["x7", "X7"]).unwrap(), stored[6..7]);
    assert_eq!(db.turns_before(&ada, &stored[9], 2).unwrap(), [stored[5].clone(), stored[7].clone()]);
    assert_eq!(db.turns_before(&ada, &stored[2], 2).unwrap(), stored[..1]);
    let page = Listing { after: Some(6), newest_first: true, session: Some("even"), limit: 5, ..Listing::default() };
    assert_eq!(db.episodes(&ada, &page).unwrap(), [stored[3].clone(), stored[1].clone()]);
    assert_eq!(db.episodes(&ada, &Listing { quarantined: Some(true), limit: 5, ..Listing::default() }).unwrap(), []);
    assert_eq!(db.count_episodes(&ada, Sight::Everything).unwrap(), 450);
}

fn tenants_with_the_same_entity_share_nothing(scratch: &Scratch) {
    let (store, ours, theirs) = (scratch.open(), scope("ada"), Tenant::new("rival").unwrap().entity("ada").unwrap());
    let secret = say(&store, &theirs, "theirs").unwrap();
    enqueue(&store, &theirs, Priority::Live);
    store.pause(&theirs, "draft", None, "{}", 60).unwrap();
    say(&store, &ours, "ours").unwrap();

    let (mut db, tenant) = (store.read().unwrap(), ours.tenant());
    assert_eq!(db.episode(&ours, &secret.id).unwrap(), None);
    assert_eq!((db.count_entities(tenant).unwrap(), db.count_tenant_episodes(tenant).unwrap()), (1, 1));
    assert_eq!((db.count_jobs(Some(tenant)).unwrap().pending, db.count_jobs(None).unwrap().pending), (0, 1));
    assert_eq!(db.jobs(tenant, None, false, ("", 0, ""), 10).unwrap(), []);
    assert_eq!(store.paused(&ours, "draft").unwrap(), None);

    store.commit(&ours, |commit| commit.erase_entity()).unwrap();
    assert_eq!((texts(&store, &ours).len(), texts(&store, &theirs).len()), (0, 2));
    assert_eq!(db.all_entities(None, 10).unwrap().len(), 1);
}

fn names_are_ordered_by_their_bytes(scratch: &Scratch) {
    let store = scratch.open();
    let names = ["100%", "Zoe", "_x", "a b", "ab", "zed", "Émile"];
    for name in names.iter().rev() {
        say(&store, &scope(name), "Hello.").unwrap();
    }
    let list = |part: &str, after: &str| -> Vec<String> {
        let heads = store.read().unwrap().entities(&Tenant::default(), part, after, 10).unwrap();
        heads.iter().map(|head| head.scope.entity().to_owned()).collect()
    };
    assert_eq!(list("", ""), names);
    assert_eq!(list("", "_x"), names[3..]);
    assert_eq!(list("Z", ""), ["Zoe", "zed"]);
    assert_eq!((list("%", ""), list("_", "")), (vec!["100%".to_owned()], vec!["_x".to_owned()]));
    assert!(list("é", "").is_empty());
}

fn a_nul_is_replaced_and_never_an_error(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    put(&store, &ada, [NewEpisode::new("Hello.").external_id("a\u{fffd}")]).unwrap();
    store.pause(&ada, "a\0", None, "b\0", 60).unwrap();
    assert_eq!(store.paused(&ada, "a\0").unwrap().as_deref(), Some("b\u{fffd}"));
    let mut db = store.read().unwrap();
    assert_eq!(db.episode(&ada, "\0").unwrap(), None);
    assert_eq!(db.episodes_by_external_id(&ada, &["a\0"]).unwrap().len(), 1);
    assert_eq!(db.episodes(&ada, &Listing { session: Some("\0"), limit: 1, ..Listing::default() }).unwrap(), []);
    assert!(db.entities(ada.tenant(), "\0", "\0", 10).unwrap().is_empty());
}

fn writers_that_start_together_lose_nothing(scratch: &Scratch) {
    thread::scope(|threads| {
        for writer in 0..4 {
            threads.spawn(move || {
                let store = scratch.open();
                (0..10).for_each(|turn| drop(say(&store, &scope("ada"), &format!("{writer}.{turn}")).unwrap()));
            });
        }
    });
    let store = scratch.open();
    assert_eq!(texts(&store, &scope("ada")).into_iter().collect::<HashSet<_>>().len(), 40);
    let head = store.read().unwrap().head(&scope("ada")).unwrap().unwrap();
    assert_eq!((head.version, head.last_seq), (40, 40));
}

fn a_stamp_tells_writes_from_erasures(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    let head = || store.read().unwrap().head(&ada).unwrap().unwrap();
    say(&store, &ada, "first").unwrap();
    let cached = head().stamp();
    let second = say(&store, &ada, "second").unwrap();
    assert!(head().follows(cached));
    assert_eq!(store.read().unwrap().episodes_since(&ada, cached.version).unwrap(), [second]);

    store.commit(&ada, |commit| commit.erase_entity()).unwrap();
    say(&store, &ada, "born again").unwrap();
    assert_eq!(head().version, cached.version);
    assert!(!head().follows(cached));
}

fn no_digest_outlives_a_deletion(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    let first = say(&store, &ada, "first").unwrap();
    let extent = retentio_store::Extent { since: 0, upto: 1, episodes: 1, layout: "one".to_owned() };
    store.commit(&ada, |commit| commit.put_digest(&extent, b"first")).unwrap();
    say(&store, &ada, "second").unwrap();
    let bodies = |layout: &str| {
        let mut bodies = Vec::new();
        store.read().unwrap().for_each_digest(&ada, layout, &mut |_, body| bodies.push(body.to_vec())).unwrap();
        bodies
    };
    assert_eq!((bodies("one"), bodies("another")), (vec![b"first".to_vec()], vec![]));
    let reaching = |rows| store.read().unwrap().commit_reaching(&ada, 0, rows).unwrap();
    assert_eq!([1, 2, 3].map(reaching), [Some(1), Some(2), None]);

    store.commit(&ada, |commit| commit.delete_episodes(&[first.seq])).unwrap();
    assert_eq!(store.read().unwrap().last_digest(&ada).unwrap(), None);
}

fn vectors_belong_to_one_model(scratch: &Scratch) {
    let (store, ada, hash) = (scratch.open(), scope("ada"), TextHash::of("text"));
    let (old, new) = (Vector::new(&[1.0, -2.0, 3.0]), Vector::new(&[0.5; 3072]));
    let embed = |model: &str, seq: i64, vector: &Vector| {
        store
            .commit(&ada, |commit| commit.put_vectors(model, &[Embedded { seq, hash, vector: vector.clone() }]))
            .unwrap();
    };
    embed("old", 1, &old);
    embed("old", 2, &old);
    embed("new", 1, &new);
    let mut db = store.read().unwrap();
    assert_eq!(db.vectors_between(&ada, "new", 0, i64::MAX).unwrap(), [(hash, new)]);
    assert_eq!(db.vectors_of(&ada, "old", &[hash]).unwrap()[&hash], old);
    assert_eq!(db.embedded_by_others(&ada, "new").unwrap(), [2]);
    store.commit(&ada, |commit| commit.drop_vectors_of_others("new", &[1, 2])).unwrap();
    assert_eq!(db.vectors_between(&ada, "old", 0, i64::MAX).unwrap(), []);
    assert_eq!(db.vectors_between(&ada, "new", 0, i64::MAX).unwrap().len(), 1);
}

fn a_lease_that_was_outlived_is_fenced_off(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    enqueue(&store, &ada, Priority::Live);
    let slow = store.claim(KIND, 1_000).unwrap().unwrap();
    enqueue(&store, &ada, Priority::Live);
    assert_eq!(store.claim(KIND, 1_000).unwrap(), None, "a new job does not end a lease");

    store.clock().advance(600);
    store.renew(&slow, 1_000).unwrap();
    store.clock().advance(600);
    assert_eq!(store.claim(KIND, 1_000).unwrap(), None, "it was renewed");

    store.clock().advance(600);
    let next = store.claim(KIND, 1_000).unwrap().unwrap();
    assert!(!work(&store, &slow));
    assert!(work(&store, &next));
    assert_eq!(store.read().unwrap().jobs_in_sight(&ada, Sight::Everything, false, 10).unwrap().len(), 1);
}

fn entities_take_turns_and_live_work_goes_first(scratch: &Scratch) {
    let store = scratch.open();
    enqueue(&store, &scope("import"), Priority::Bulk);
    (0..3).for_each(|_| enqueue(&store, &scope("chatty"), Priority::Live));
    enqueue(&store, &scope("quiet"), Priority::Live);
    let mut order = Vec::new();
    while let Some(lease) = store.claim(KIND, 1_000).unwrap() {
        assert!(work(&store, &lease));
        order.push(lease.scope.entity().to_owned());
    }
    assert_eq!(order, ["chatty", "quiet", "chatty", "chatty", "import"]);
}

fn each_queue_goes_to_one_worker(scratch: &Scratch) {
    let store = scratch.open();
    (0..24).for_each(|number| enqueue(&store, &scope(&format!("e{number}")), Priority::Live));
    let claim_all = || std::iter::from_fn(|| store.claim(KIND, 1_000).unwrap()).collect::<Vec<_>>();
    let leases: Vec<Lease> = thread::scope(|threads| {
        [(); 4].map(|()| threads.spawn(claim_all)).into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert_eq!(leases.len(), 24);
    assert_eq!(leases.iter().map(|lease| &lease.scope).collect::<HashSet<_>>().len(), 24);
}

fn a_job_waits_then_fails_for_good(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    enqueue(&store, &ada, Priority::Live);
    let fail = |wait: Option<i64>| {
        let lease = store.claim(KIND, 1_000).unwrap().unwrap();
        let failed = store.commit(&ada, |commit| {
            let job = commit.db.due_jobs(&ada, KIND, commit.now, 1)?.remove(0);
            assert!(commit.db.is_job_unchanged(&ada, &job)?);
            commit.postpone_job(&job, "the model is down", wait.map(|seconds| commit.now.plus_seconds(seconds)))?;
            commit.release(&lease, commit.now)
        });
        failed.unwrap();
        assert_eq!(store.claim(KIND, 1_000).unwrap(), None);
    };
    fail(Some(500));
    store.clock().advance(500);
    fail(None);
    let mut db = store.read().unwrap();
    let (_, _, job) = db.jobs(ada.tenant(), Some("ada"), true, ("", 0, ""), 10).unwrap().remove(0);
    assert_eq!((job.attempts, job.due_at, job.error.as_deref()), (2, None, Some("the model is down")));
    assert_eq!(db.jobs_between(&ada, 1, 1).unwrap(), [job]);
    assert_eq!(db.count_jobs(None).unwrap().failed, 1);
}

fn jobs_are_listed_a_page_at_a_time(scratch: &Scratch) {
    let store = scratch.open();
    for entity in ["bo", "ada", "bo", "ada", "Cy"] {
        enqueue(&store, &scope(entity), Priority::Live);
    }
    let page = |after| -> Vec<String> {
        let jobs = store.read().unwrap().jobs(&Tenant::default(), None, false, after, 2).unwrap();
        jobs.iter().map(|(scope, _, job)| format!("{} {}", scope.entity(), job.seq)).collect()
    };
    assert_eq!(page(("", 0, "")), ["Cy 1", "ada 1"]);
    assert_eq!(page(("ada", 1, KIND.as_str())), ["ada 2", "bo 1"]);
    assert_eq!(page(("bo", 1, KIND.as_str())), ["bo 2"]);
}

fn what_has_expired_is_found_and_deleted(scratch: &Scratch) {
    let (store, ada, end) = (scratch.open(), scope("ada"), Time::from_micros(1_000));
    put(&store, &ada, ["one", "two"].map(|text| NewEpisode::new(text).expires_at(end))).unwrap();
    enqueue(&store, &scope("bo"), Priority::Live);
    let due = |tenant: Option<&Tenant>, time| store.read().unwrap().entities_to_sweep(tenant, time).unwrap();
    assert_eq!((due(None, end), due(Some(ada.tenant()), end)), (vec![ada.clone()], vec![ada.clone()]));
    assert_eq!((due(None, Time::from_micros(999)), due(Some(&Tenant::new("rival").unwrap()), end)), (vec![], vec![]));

    let erase = |commit: &mut Commit<'_>| commit.delete_episodes(&[1, 2]).and_then(|()| commit.audit("record", &2));
    store.commit(&ada, erase).unwrap();
    assert_eq!(due(None, end), []);
    assert_eq!(store.read().unwrap().audit::<u8>(ada.tenant(), None, 10).unwrap(), [2]);
}

fn paused_memories_expire_and_are_erased(scratch: &Scratch) {
    let (store, ada) = (scratch.open(), scope("ada"));
    for (id, seconds) in [("brief", 500), ("long", 5_000), ("discarded", 5_000)] {
        store.pause(&ada, id, None, "{}", seconds).unwrap();
    }
    assert!(store.discard_paused(&ada, "discarded").unwrap());
    assert!(!store.discard_paused(&ada, "discarded").unwrap());
    store.clock().advance(500);
    assert_eq!(store.paused(&ada, "brief").unwrap(), None);
    assert_eq!(store.sweep_paused().unwrap(), 1);
    assert_eq!(store.paused(&ada, "long").unwrap().as_deref(), Some("{}"));
    assert_eq!(store.commit(&ada, |commit| commit.erase_paused(None)).unwrap(), 1);
    assert_eq!(store.paused(&ada, "long").unwrap(), None);
}

fn the_first_to_settle_a_value_wins(scratch: &Scratch) {
    let store = &scratch.open();
    let settled = thread::scope(|threads| {
        let settle = |value| threads.spawn(move || store.write(|db| db.settle_meta("colour", value)).unwrap());
        ["red", "green", "blue"].map(settle).map(|thread| thread.join().unwrap())
    });
    assert!(settled.iter().all(|value| *value == settled[0]));
    store.write(|db| db.set_meta("colour", "black")).unwrap();
    assert_eq!(store.read().unwrap().meta("colour").unwrap().as_deref(), Some("black"));
}

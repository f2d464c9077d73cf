//! Paused working memories in Redis.

use redis::{Connection, cmd};
use retentio_core::{Code, id};
use retentio_store::Store;
use retentio_store::testing::{Scratch, free_port, service};

use crate::{on_every_backend, say, scope, texts};

on_every_backend!(the_text_is_in_redis_until_it_is_erased, nothing_is_half_done_without_redis);

fn with_redis(scratch: &Scratch) -> Store {
    scratch.open().with_redis(Some(&service("RETENTIO_TEST_REDIS"))).unwrap()
}

/// The seconds left to each key that holds `text`.
fn lifetimes(text: &str) -> Vec<i64> {
    let server: &mut Connection =
        &mut redis::Client::open(service("RETENTIO_TEST_REDIS")).unwrap().get_connection().unwrap();
    let mut keys: Vec<String> = cmd("KEYS").arg("retentio:paused*").query(server).unwrap();
    keys.retain(|key| cmd("GET").arg(key).query::<Option<String>>(server).unwrap().as_deref() == Some(text));
    keys.iter().map(|key| cmd("TTL").arg(key).query(server).unwrap()).collect()
}

fn the_text_is_in_redis_until_it_is_erased(scratch: &Scratch) {
    let (store, ada, text) = (with_redis(scratch), scope("ada"), id::random("text"));
    let pause = || store.pause(&ada, "draft", None, &text, 900).unwrap();
    pause();
    pause();
    assert!(matches!(lifetimes(&text)[..], [1..=900]));
    assert_eq!(with_redis(scratch).paused(&ada, "draft").unwrap().as_ref(), Some(&text));

    assert!(store.discard_paused(&ada, "draft").unwrap());
    assert!(lifetimes(&text).is_empty());
    pause();
    store.commit(&ada, |commit| commit.erase_paused(None)).unwrap();
    assert!(lifetimes(&text).is_empty());
    pause();
    store.commit(&ada, |commit| commit.erase_entity()).unwrap();
    assert!(lifetimes(&text).is_empty());
}

fn nothing_is_half_done_without_redis(scratch: &Scratch) {
    let (store, ada, bo) = (with_redis(scratch), scope("ada"), scope("bo"));
    say(&store, &ada, "Hello.").unwrap();
    store.pause(&ada, "draft", None, "{}", 900).unwrap();
    let down = scratch.open().with_redis(Some(&format!("redis://:hunter2@127.0.0.1:{}", free_port()))).unwrap();

    let error = down.pause(&bo, "draft", None, "{}", 900).unwrap_err();
    assert!(error.detail.starts_with("Redis is unavailable") && !error.detail.contains("hunter2"), "{error}");
    for (node, code) in [(&down, Code::StoreUnavailable), (&scratch.open(), Code::InvalidConfig)] {
        assert_eq!(node.paused(&ada, "draft").unwrap_err().code, code);
        assert_eq!(node.commit(&ada, |commit| commit.erase_entity()).unwrap_err().code, code);
        node.commit(&bo, |commit| commit.erase_entity()).expect("it has nothing in Redis");
    }
    assert_eq!(texts(&store, &ada), ["Hello."]);
    assert!(store.discard_paused(&ada, "draft").unwrap());
}

//! The store's tests. `contract` and `search` run on every backend; the others are about one.

mod contract;
mod migrate;
mod postgres;
mod redis;
mod scrub;
mod search;
mod sharding;
mod sqlite;

use retentio_core::{Code, Episode, NewEpisode, Result, Scope, Tenant};
use retentio_store::{Listing, Store};

/// Turns functions that take a `Scratch` into one test for each backend.
macro_rules! on_every_backend {
    ($($test:ident),+ $(,)?) => {$(
        mod $test {
            use retentio_store::testing::{Backend, Scratch};

            #[test]
            fn sqlite() {
                super::$test(&Scratch::new(Backend::Sqlite));
            }

            #[test]
            fn postgres() {
                super::$test(&Scratch::new(Backend::Postgres));
            }

            #[test]
            fn pgbouncer() {
                super::$test(&Scratch::new(Backend::PgBouncer));
            }
        }
    )+};
}
use on_every_backend;

fn scope(entity: &str) -> Scope {
    Tenant::default().entity(entity).unwrap()
}

fn put(store: &Store, scope: &Scope, new: impl IntoIterator<Item = NewEpisode>) -> Result<Vec<Episode>> {
    store.commit(scope, |commit| {
        let mut episodes = Vec::new();
        for new in new {
            let mut episode = new.into_episode(scope.entity(), commit.now, 0.5);
            episode.seq = commit.next_seq();
            episodes.push(episode);
        }
        commit.put_episodes(&episodes).map(|()| episodes)
    })
}

fn say(store: &Store, scope: &Scope, text: &str) -> Result<Episode> {
    Ok(put(store, scope, [NewEpisode::new(text)])?.remove(0))
}

fn texts(store: &Store, scope: &Scope) -> Vec<String> {
    let episodes = store.read().unwrap().episodes(scope, &Listing { limit: 10_000, ..Listing::default() }).unwrap();
    episodes.into_iter().map(|episode| episode.content).collect()
}

/// Checks that `address` is refused with this code, and returns the message.
#[track_caller]
fn refusal(address: &str, code: Code) -> String {
    let error = Store::open(address).err().expect("it is refused");
    assert_eq!(error.code, code, "{error}");
    error.detail
}

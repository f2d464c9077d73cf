use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;
use std::{fs, thread};

use retentio_core::Result;
use retentio_core::id::hex;
use retentio_models::{DEFAULT_EMBEDDER, Hub, LocalModel};
use sha2::{Digest, Sha256};

use crate::server::{Server, reply};

const WEIGHTS: &[u8] = b"many numbers";

/// Like the real hub, it sends a renamed model to its new name, and a large file to storage. Storage answers with each
/// of `failures` before it works.
fn hub_server(mut failures: Vec<Vec<u8>>) -> Server {
    let checksum = hex(&Sha256::digest(WEIGHTS));
    Server::new(move |request| match request.head.split(' ').nth(1).unwrap() {
        "/storage" => failures.pop().unwrap_or_else(|| reply(200, "", WEIGHTS)),
        path if path.starts_with("/acme/old/") => {
            let host = request.head.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
            reply(307, &format!("location: http://{host}{}\r\n", path.replace("old", "newer")), "")
        }
        path if path.starts_with("/acme/newer/") => {
            reply(307, &format!("location: {}\r\n", path.replace("newer", "new")), "")
        }
        path if path.starts_with("/acme/new/") => {
            let host = request.head.lines().find_map(|line| line.strip_prefix("host: ")).unwrap();
            let listing = format!("x-repo-commit: c0ffee\r\nx-linked-etag: \"{checksum}\"\r\n");
            reply(302, &format!("{listing}location: http://{host}/storage\r\n"), "")
        }
        _ => reply(404, "", ""),
    })
}

fn hub(server: &Server, home: &Path, offline: bool) -> Hub {
    Hub::from_variables(&|variable| match variable {
        "HF_HOME" => Some(home.to_str().unwrap().into()),
        "HF_ENDPOINT" => Some(server.url.clone()),
        "HF_TOKEN" => Some("hf_secret".into()),
        "HF_HUB_OFFLINE" => Some(offline.to_string()),
        _ => None,
    })
}

fn fetch(server: &Server, home: &Path, name: &str, offline: bool) -> Result<PathBuf> {
    hub(server, home, offline).folder(&LocalModel::named(name), &["weights"])
}

#[test]
fn callers_at_once_share_one_download_into_the_standard_layout() {
    let (server, home) = (hub_server(Vec::new()), tempfile::tempdir().unwrap());
    let snapshot = home.path().join("hub/models--acme--old/snapshots/c0ffee");
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(fetch(&server, home.path(), "acme/old", false).unwrap(), snapshot));
        }
    });
    assert_eq!(fs::read(snapshot.join("weights")).unwrap(), WEIGHTS);
    let requests = server.requests();
    let to_storage: Vec<_> = requests.iter().filter(|request| request.head.contains("/storage")).collect();
    assert_eq!(to_storage.len(), 1);
    assert!(requests[0].head.contains("hf_secret") && !to_storage[0].head.contains("hf_secret"));

    fetch(&server, home.path(), "acme/old", false).unwrap();
    assert_eq!(server.requests().len(), requests.len());
}

#[test]
fn the_saved_token_is_used_and_a_model_stays_when_main_moves() {
    let (server, user) = (hub_server(Vec::new()), tempfile::tempdir().unwrap());
    let home = user.path().join("models");
    fs::create_dir(&home).unwrap();
    fs::write(home.join("token"), "hf_saved\n").unwrap();
    let hub = Hub::from_variables(&|variable| match variable {
        "HOME" => Some(user.path().to_str().unwrap().into()),
        "HF_HOME" => Some("~/models".into()),
        "HF_ENDPOINT" => Some(server.url.clone()),
        _ => None,
    });
    let first = hub.folder(&LocalModel::named("acme/new"), &["weights"]).unwrap();
    assert!(first.starts_with(&home) && server.requests()[0].head.contains("Bearer hf_saved\r\n"));

    let later = first.with_file_name("decade");
    fs::create_dir(&later).unwrap();
    fs::write(later.join("weights"), "other numbers").unwrap();
    fs::write(home.join("hub/models--acme--new/refs/main"), "decade").unwrap();
    assert_eq!(hub.folder(&LocalModel::named("acme/new"), &["weights"]).unwrap(), first);
}

#[test]
fn a_download_that_is_wrong_or_broken_off_is_not_kept() {
    let mut broken = reply(200, "", WEIGHTS);
    broken.pop();
    let (server, home) = (hub_server(vec![broken, reply(200, "", "other numbers")]), tempfile::tempdir().unwrap());
    let fetch = || fetch(&server, home.path(), "acme/new", false);
    assert!(fetch().unwrap_err().detail.contains("checksum"));
    assert!(fetch().unwrap_err().detail.contains("broke off"));
    assert_eq!(fs::read(fetch().unwrap().join("weights")).unwrap(), WEIGHTS);
}

#[test]
fn a_load_hashes_a_file_only_when_it_has_changed() {
    let (server, home) = (hub_server(Vec::new()), tempfile::tempdir().unwrap());
    let fetch = || fetch(&server, home.path(), "acme/new", false);
    let verify = || hub(&server, home.path(), false).verify("acme/new");
    let weights = fetch().unwrap().join("weights");
    let replace = |content: &[u8], changed| {
        fs::write(&weights, content).unwrap();
        fs::File::options().write(true).open(&weights).unwrap().set_modified(changed).unwrap();
    };

    replace(b"many numberz", UNIX_EPOCH);
    assert!(fetch().unwrap_err().detail.contains("does not match its checksum"));
    replace(WEIGHTS, UNIX_EPOCH);
    assert!(fetch().is_ok() && verify() == Ok(1));

    replace(b"many numberz", UNIX_EPOCH);
    assert!(fetch().is_ok(), "a load reads no file that looks unchanged");
    assert!(verify().is_err() && fetch().is_err());
    fs::remove_dir_all(home.path().join("hub/models--acme--new")).unwrap();
    assert_eq!(fs::read(fetch().unwrap().join("weights")).unwrap(), WEIGHTS);
}

#[test]
fn a_default_model_is_asked_for_by_its_commit() {
    let (server, home) = (hub_server(Vec::new()), tempfile::tempdir().unwrap());
    fetch(&server, home.path(), DEFAULT_EMBEDDER, false).unwrap_err();
    assert!(server.requests()[0].head.contains("/resolve/1110a243fdf4706b3f48f1d95db1a4f5529b4d41/weights"));
}

#[test]
fn says_why_a_model_cannot_be_had() {
    let (server, home) = (hub_server(Vec::new()), tempfile::tempdir().unwrap());
    let detail = |name, offline| fetch(&server, home.path(), name, offline).unwrap_err().detail;
    assert!(detail("acme/new", true).contains("HF_HUB_OFFLINE"));
    assert!(detail("../no/such/folder", false).contains("no such folder"));
    assert!(server.requests().is_empty());
    assert!(detail("acme/missing", false).contains("404"));
}

//! Freezes the current format: a store of each kind, an export, and the answers that all three must always give.
//! Run it through `scripts/freeze`.

mod answers;
mod story;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use retentio::Time;
use retentio_store::testing::{Backend, Scratch, service};
use retentio_store::{FORMAT_VERSION, JobKind, Store};
use serde_json::json;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const TENANTS: [&str; 2] = ["default", "acme"];

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("name the folder of frozen formats")?);
    let folder = folder.join(FORMAT_VERSION.to_string());
    if folder.exists() {
        return Err(
            format!("{} exists; remove it first, unless that format has been released", folder.display()).into()
        );
    }
    let scratch = Scratch::new(Backend::Sqlite);
    let mut files = live(&scratch)?;
    files.push(("postgres.sql".to_owned(), dump_as_postgres(&scratch.open())?.into()));
    if Path::new(&format!("{}-wal", scratch.address())).exists() {
        return Err("the store is still open, so its file is not all of it".into());
    }
    files.push(("sqlite.db".to_owned(), fs::read(scratch.address())?));
    fs::create_dir_all(&folder)?;
    Ok(files.into_iter().try_for_each(|(name, bytes)| fs::write(folder.join(name), bytes))?)
}

/// Fills the store, and returns the files that say what it holds.
fn live(scratch: &Scratch) -> Result<Vec<(String, Vec<u8>)>> {
    let (memory, secrets, ahead) = story::tell(scratch)?;
    // A worker dies with a lease.
    let store = scratch.open();
    store.clock().advance(ahead);
    store.claim(JobKind::Index, 10)?.ok_or("no job is pending")?;

    let manifest = json!({"frozen_at": Time::now().plus_seconds(ahead), "tenants": TENANTS, "secrets": secrets});
    let mut files = vec![("manifest.json".to_owned(), format!("{manifest:#}\n").into_bytes())];
    let mut answers = String::new();
    for tenant in TENANTS {
        let (memory, mut export) = (memory.tenant(tenant)?, Vec::new());
        memory.export((), &mut export)?;
        files.push((format!("export-{tenant}.jsonl"), export));
        answers += &answers::of(&memory, tenant)?;
    }
    files.push(("answers.jsonl".to_owned(), answers.into()));
    Ok(files)
}

fn dump_as_postgres(store: &Store) -> Result<String> {
    let server = service("RETENTIO_TEST_POSTGRES");
    let scratch = Scratch::on(&server);
    store.migrate_to(scratch.address(), &mut |_| Ok(()))?;
    let (_, schema) = scratch.address().rsplit_once("schema=").ok_or("the address names no schema")?;
    let dumped = Command::new(Path::new(&service("RETENTIO_TEST_POSTGRES_BIN")).join("pg_dump"))
        .args(["--column-inserts", "--no-owner", "--no-privileges", "--encoding=UTF8", "--schema", schema, &server])
        .output()?;
    if !dumped.status.success() {
        return Err(String::from_utf8_lossy(&dumped.stderr).into());
    }
    // What is left needs no psql, and no one version of the server.
    let is_statement =
        |line: &&str| !line.is_empty() && !["--", "\\", "SET ", "SELECT "].iter().any(|start| line.starts_with(start));
    let dump = String::from_utf8(dumped.stdout)?.replace(schema, "retentio_frozen");
    Ok(dump.lines().filter(is_statement).map(|line| format!("{line}\n")).collect())
}

//! What a bulk import does to the slowest live requests, over HTTP on SQLite.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

use crate::server::{Client, Server, command};
use crate::timing::{Times, report};
use crate::workload::Workload;
use crate::{ENTITY, Result};

/// In each import.
const EPISODES: usize = 2_500;
/// The agent's messages are numbered from here, and the imports' from twice this, so that none is in the store.
const FIRST_NEW: usize = 1_000_000;
const IDLE_TURNS: usize = 600;
/// Between one request and the next. It is long enough for a write's background work to end.
const PAUSE: Duration = Duration::from_millis(10);

#[derive(clap::Args)]
pub struct Args {
    /// A SQLite file that `fill` has filled. A copy of it is written to
    store: PathBuf,
}

/// An agent that recalls and writes in turn.
struct Agent<'a> {
    workload: &'a Workload,
    client: Client,
    turns: usize,
}

impl Agent<'_> {
    /// The times of its recalls and of its writes.
    fn work_while(&mut self, goes_on: impl Fn(usize) -> bool) -> Result<[Times; 2]> {
        let [mut recalls, mut writes] = <[Times; 2]>::default();
        while goes_on(recalls.count()) {
            self.turns += 1;
            let (question, episode) =
                (self.workload.question(self.turns), self.workload.episode(FIRST_NEW + self.turns));
            recalls.time(|| self.client.recall(ENTITY, &question))?;
            std::thread::sleep(PAUSE);
            writes.time(|| self.client.remember(ENTITY, &[episode], "stored"))?;
            std::thread::sleep(PAUSE);
        }
        Ok([recalls, writes])
    }
}

/// Sends a file of messages, and waits until its facts have been learned.
fn import(workload: &Workload, client: &Client, entity: &str, first: usize) -> Result<()> {
    let lines: Vec<String> =
        (first..first + EPISODES).map(|number| json!(workload.episode(number)).to_string()).collect();
    let report = client.send(entity, "import", lines.join("\n"))?;
    if report["imported"] != EPISODES {
        return Err(format!("not all were imported: {report}").into());
    }
    client.post(entity, "settle", &json!({"deadline_ms": 0})).map(drop)
}

pub fn run(workload: &Workload, binary: &str, args: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let store = folder.path().join("memory.db");
    std::fs::copy(&args.store, &store)?;
    std::fs::File::open(&store)?.sync_all()?;
    let server = Server::start(command(binary, &store.to_string_lossy()))?;
    let mut agent = Agent { workload, client: server.client(), turns: 0 };
    agent.client.recall(ENTITY, "Warm up")?;
    let idle = agent.work_while(|turns| turns < IDLE_TURNS)?;

    for (whose, entity) in [("another", "another"), ("the same", ENTITY)] {
        let client = server.client();
        let busy = std::thread::scope(|scope| {
            let importer = scope.spawn(|| import(workload, &client, entity, 2 * FIRST_NEW));
            let busy = agent.work_while(|_| !importer.is_finished());
            importer.join().map_err(|_| "the import crashed")?.and(busy)
        })?;
        println!("{} turns during an import into {whose} entity:", busy[0].count());
        for ((what, busy), idle) in ["recall", "write"].into_iter().zip(busy).zip(&idle) {
            report(&format!("  {what} p50"), busy.p50(), "idle", idle.p50());
            report(&format!("  {what} p99"), busy.p99(), "idle", idle.p99());
        }
    }
    Ok(())
}

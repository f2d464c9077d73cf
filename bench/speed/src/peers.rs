//! Retentio and other servers, one after another, at the same work over HTTP: one entity, and one client.

use std::process::Stdio;

use crate::server::{Server, command};
use crate::timing::Times;
use crate::workload::Workload;
use crate::{ENTITY, Result};

const BATCH: usize = 500;
const RECALLS: usize = 200;
const WRITES: usize = 100;
const ONE_SHOTS: usize = 5;
const FIGURES: [&str; 6] = [
    "recall p50, ms",
    "recall p99, ms",
    "import until searchable, ms a message",
    "one durable write, ms",
    "peak memory, MiB",
    "from a new process, ms",
];

#[derive(clap::Args)]
pub struct Args {
    /// NAME=COMMAND, where the command takes `retentio`'s arguments, as mem0_server.py does
    peers: Vec<String>,
    #[arg(long, default_value_t = 10_000)]
    episodes: usize,
}

fn measure(workload: &Workload, line: &str, episodes: usize) -> Result<[f64; FIGURES.len()]> {
    let folder = tempfile::tempdir()?;
    let store = folder.path().join("memory.db").to_string_lossy().into_owned();
    let server = Server::start(command(line, &store))?;
    let client = server.client();
    let [mut import, mut recalls, mut writes, mut one_shots] = <[Times; 4]>::default();

    let history = workload.episodes(0..episodes);
    import.time(|| history.chunks(BATCH).try_for_each(|batch| client.remember(ENTITY, batch, "searchable")))?;
    client.remember(ENTITY, &[workload.episode(episodes)], "consolidated")?;
    client.recall(ENTITY, "Warm up")?;
    for question in (0..RECALLS).map(|number| workload.question(number)) {
        recalls.time(|| client.recall(ENTITY, &question))?;
    }
    for episode in workload.episodes(episodes + 1..episodes + 1 + WRITES) {
        writes.time(|| client.remember(ENTITY, &[episode], "stored"))?;
    }
    let peak = server.peak_mebibytes()?;
    drop(server);

    for number in 0..ONE_SHOTS {
        let mut one_shot = command(line, &store);
        one_shot.args(["recall", "--entity", ENTITY, &workload.question(number)]).stdout(Stdio::null());
        if !one_shots.time(|| one_shot.status())?.success() {
            return Err(format!("{line} failed").into());
        }
    }
    Ok([recalls.p50(), recalls.p99(), import.p50() / episodes as f64, writes.p50(), peak, one_shots.p50()])
}

pub fn run(workload: &Workload, binary: &str, args: &Args) -> Result<()> {
    let ours = measure(workload, binary, args.episodes)?;
    let mut header = "| | Retentio |".to_owned();
    let mut rows: Vec<String> =
        FIGURES.iter().zip(ours).map(|(name, ours)| format!("| {name} | {ours:.2} |")).collect();
    for peer in &args.peers {
        let (name, line) = peer.split_once('=').ok_or("give each peer as NAME=COMMAND")?;
        header += &format!(" {name} |");
        for ((row, theirs), ours) in rows.iter_mut().zip(measure(workload, line, args.episodes)?).zip(ours) {
            *row += &format!(" {theirs:.1} ({:.1}x) |", theirs / ours);
        }
    }
    println!("{header}\n{}|\n{}", "|---".repeat(2 + args.peers.len()), rows.join("\n"));
    Ok(())
}

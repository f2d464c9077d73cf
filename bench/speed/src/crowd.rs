//! Many clients at once, each asking about entities drawn at random, so that most are not cached.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::Result;
use crate::fill::entity_name;
use crate::server::{Client, Server, command};
use crate::timing::Times;
use crate::workload::Workload;

/// The kinds of request, and how many of each there are in ten.
const MIX: [(&str, usize); 3] = [("recall", 7), ("context", 2), ("write", 1)];

#[derive(clap::Args)]
pub struct Args {
    /// One that `fill` has filled
    store: String,
    /// How many entities it has
    #[arg(long, default_value_t = 10_000)]
    entities: usize,
    #[arg(long, default_value_t = 32)]
    clients: usize,
    #[arg(long, default_value_t = 30)]
    seconds: u64,
    #[arg(long, default_value_t = 256)]
    cache_megabytes: usize,
}

fn request(workload: &Workload, client: &Client, entity: &str, kind: &str, number: usize) -> Result<()> {
    match kind {
        "recall" => client.recall(entity, &workload.question(number)),
        "context" => {
            let request = json!({"query": workload.question(number), "mode": "fast", "deadline_ms": 0});
            client.post(entity, "context", &request).map(drop)
        }
        _ => {
            let mut episode = workload.episode(number);
            episode.external_id = None;
            client.remember(entity, &[episode], "stored")
        }
    }
}

fn cached_mebibytes(client: &Client) -> Result<f64> {
    let metrics = client.get("/metrics")?;
    let bytes = metrics.lines().find_map(|line| line.strip_prefix("retentio_cache_bytes "));
    Ok(bytes.ok_or("there is no metric of the cache")?.parse::<f64>()? / f64::from(1 << 20))
}

pub fn run(workload: &Workload, binary: &str, args: &Args) -> Result<()> {
    let mut command = command(binary, &args.store);
    command.env("RETENTIO_CACHE_MEGABYTES", args.cache_megabytes.to_string());
    let server = Server::start(command)?;
    request(workload, &server.client(), &entity_name(0), "context", 0)?;
    let at_rest = server.peak_mebibytes()?;

    let kinds: Vec<usize> = (0..MIX.len()).flat_map(|kind| std::iter::repeat_n(kind, MIX[kind].1)).collect();
    let (next, errors, started) = (AtomicUsize::new(1), AtomicUsize::new(0), Instant::now());
    let work = |client: Client| {
        let mut times = <[Times; MIX.len()]>::default();
        while started.elapsed() < Duration::from_secs(args.seconds) {
            let number = next.fetch_add(1, Ordering::Relaxed);
            let entity = entity_name(fastrand::Rng::with_seed(number as u64).usize(..args.entities));
            let kind = kinds[number % kinds.len()];
            let outcome = times[kind].time(|| request(workload, &client, &entity, MIX[kind].0, number));
            if let Err(error) = outcome
                && errors.fetch_add(1, Ordering::Relaxed) == 0
            {
                eprintln!("the first error: {error}");
            }
        }
        times
    };
    let mut all = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..args.clients).map(|_| scope.spawn(|| work(server.client()))).collect();
        clients.into_iter().map(|client| client.join()).collect::<std::result::Result<Vec<_>, _>>()
    })
    .map_err(|_| "a client crashed")?;

    let (requests, errors) = (next.into_inner() - 1, errors.into_inner());
    println!(
        "{:.0} requests a second, {errors} errors in {requests}",
        requests as f64 / started.elapsed().as_secs_f64()
    );
    for (kind, (name, _)) in MIX.into_iter().enumerate() {
        let times = Times::merged(all.iter_mut().map(|times| std::mem::take(&mut times[kind])));
        println!("  {name}: p50 {:.0} ms, p99 {:.0} ms", times.p50(), times.p99());
    }
    let (cached, peak) = (cached_mebibytes(&server.client())?, server.peak_mebibytes()?);
    println!(
        "cache: {cached:.0} of {} MiB; the process: {at_rest:.0} MiB at rest, {peak:.0} at its peak",
        args.cache_megabytes
    );
    if errors == 0 { Ok(()) } else { Err("some requests failed".into()) }
}

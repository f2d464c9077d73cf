use std::path::Path;
use std::time::{Duration, Instant};

use retentio::blocking::Memory;
use retentio::{Code, Error, Result};
use retentio_core::json;

use crate::agents::capture;
use crate::app::{App, Exit};
use crate::inbox::Inbox;
use crate::terminal;

const POLL: Duration = Duration::from_millis(25);
const RETRY: Duration = Duration::from_millis(500);
/// How long it stays for further events, and how long for work that is getting nowhere.
const LINGER: Duration = Duration::from_secs(3);
const PATIENCE: Duration = Duration::from_secs(60);
const KEPT: Duration = Duration::from_secs(30 * 24 * 3_600);

/// Store what the hooks have captured, do its background work, and end
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {}

pub fn run(app: &App, _: Args) -> Result<Exit> {
    let inbox = app.inbox()?;
    // A hook that saw the lock taken has left its event to this process, even as it was ending.
    while !inbox.waiting().is_empty() {
        let lock = || inbox.lock().map_err(|error| Error::invalid(&inbox.folder.display().to_string(), error));
        // Whoever has it may be only looking.
        let again = || (std::thread::sleep(POLL), lock()).1;
        let Some(_lock) = lock()?.map_or_else(again, |lock| Ok(Some(lock)))? else { break };
        inbox.tidy(KEPT);
        work(app, &inbox)?;
    }
    Ok(Exit::Done)
}

/// It fails if events have to be left for a later worker.
fn work(app: &App, inbox: &Inbox) -> Result<()> {
    let open = || app.open_at_once(|config| (config.jobs.background, config.reranker.enabled) = (true, false));
    let (mut memory, mut loading, mut progress) = (None, None, (Instant::now(), 0));
    while inbox.folder.exists() {
        let mut step = || -> Result<bool> {
            let memory: &Memory = match &mut memory {
                Some(memory) => memory,
                closed => closed.insert(open()?),
            };
            let loader = memory.clone();
            let is_loading =
                !loading.get_or_insert_with(|| std::thread::spawn(move || loader.load_embedder())).is_finished();
            for event in inbox.waiting() {
                store(memory, &event)?;
                progress.0 = Instant::now();
            }
            let done = memory.counters().jobs_done;
            progress = if is_loading || done != progress.1 { (Instant::now(), done) } else { progress };
            let idle = progress.0.elapsed();
            Ok(idle > PATIENCE || idle > LINGER && memory.queue()?.pending == 0)
        };
        match step() {
            Ok(true) => break,
            Ok(false) => std::thread::sleep(POLL),
            Err(error) if !error.code.is_transient() || progress.0.elapsed() > PATIENCE => return Err(error),
            Err(error) => {
                terminal::warn([error]);
                std::thread::sleep(RETRY);
            }
        }
    }
    Ok(())
}

/// An event that can never be stored must not hold up the rest.
fn store(memory: &Memory, event: &Path) -> Result<()> {
    let failed = |error| Error::new(Code::StoreUnavailable, format!("{}: {error}", event.display()));
    match json::parse(&std::fs::read(event).map_err(failed)?).and_then(|captured| capture::store(memory, &captured)) {
        Err(error) if matches!(error.code, Code::InvalidInput | Code::TooLarge) => {
            terminal::warn([format!("an event was dropped: {error}")]);
        }
        stored => stored?,
    }
    std::fs::remove_file(event).map_err(failed)
}

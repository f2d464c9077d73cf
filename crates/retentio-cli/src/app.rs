//! What every command is given: the settings, the store, and a way to reply.

use std::path::{Path, PathBuf};
use std::time::Duration;

use retentio::blocking::Memory;
use retentio::{Code, Config, Error, Result};
use retentio_store::Store;
use serde::Serialize;

use crate::inbox::Inbox;
use crate::terminal::{self, Page};

/// The exit status.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    WrongUsage = 2,
    /// Each record that was skipped has been named.
    DoneInPart = 3,
}

/// How long a command waits for what the hooks have captured to be stored.
const INBOX_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub struct App {
    pub config: Config,
    pub json: bool,
    pub tenant: String,
    /// How this program is started, and the settings file and the store that its flags named.
    pub program: PathBuf,
    pub settings: Option<PathBuf>,
    pub named_store: Option<String>,
}

impl App {
    pub fn new(
        program: PathBuf,
        settings: Option<PathBuf>,
        store: Option<String>,
        tenant: String,
        json: bool,
    ) -> Result<Self> {
        let mut config = Config::load(settings.as_deref())?;
        config.store = store.clone().or(config.store);
        Ok(Self { config, json, tenant, program, settings, named_store: store })
    }

    pub fn inbox(&self) -> Result<Inbox> {
        Inbox::of(self.config.store_address()?, &self.tenant, &self.program, self.settings.as_deref())
    }

    /// The store, with no background work: for commands that only read.
    pub fn open(&self) -> Result<Memory> {
        self.open_with(|config| config.jobs.background = false)
    }

    /// The store, with workers: for commands that write, and finish their own background work.
    pub fn open_to_write(&self) -> Result<Memory> {
        self.open_with(|config| config.jobs.background = true)
    }

    /// The store, with all that the hooks have captured so far.
    pub fn open_with(&self, change: impl FnOnce(&mut Config)) -> Result<Memory> {
        if let Ok(inbox) = self.inbox()
            && let waiting @ 1.. = inbox.catch_up(INBOX_PATIENCE)
        {
            let events = terminal::counted(waiting, "event");
            terminal::warn([format!("{events} from hooks could not be stored yet; see {}", inbox.log().display())]);
        }
        self.open_at_once(change)
    }

    pub fn open_at_once(&self, change: impl FnOnce(&mut Config)) -> Result<Memory> {
        let mut config = self.config.clone();
        change(&mut config);
        Memory::with_config(config)?.tenant(&self.tenant)
    }

    /// The store with no engine around it, for commands that copy it. A mistyped path must not pass for an empty store.
    pub fn existing_store(&self) -> Result<Store> {
        let address = self.config.store_address()?;
        if Store::is_file(&address) && !Path::new(&address).exists() {
            return Err(Error::new(Code::NotFound, format!("there is no store at {address}; name one with --store")));
        }
        Store::open(&address)
    }

    /// Prints a reply: as JSON if that was asked for, and else as `describe` writes it.
    pub fn reply<T: Serialize>(&self, reply: &T, describe: impl FnOnce(&mut Page, &T)) -> Result<Exit> {
        if self.json {
            terminal::print_json(reply)?;
        } else {
            let mut page = Page::default();
            describe(&mut page, reply);
            page.print()?;
        }
        Ok(Exit::Done)
    }
}

/// Runs the async work of a service to its end.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new();
    let runtime = runtime.map_err(|error| Error::new(Code::Internal, format!("cannot start the runtime: {error}")))?;
    let outcome = runtime.block_on(work);
    // A read of standard input, or a model's download, must not keep the process alive.
    runtime.shutdown_timeout(Duration::from_secs(2));
    outcome
}

/// Ends at Ctrl-C or SIGTERM.
pub async fn stop_signal() {
    #[cfg(unix)]
    if let Ok(mut terminate) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()) {
        return tokio::select! { _ = tokio::signal::ctrl_c() => (), _ = terminate.recv() => () };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

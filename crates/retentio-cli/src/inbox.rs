//! The folder in which a hook leaves what it has captured, so that it never waits for the store or for a model.
//!
//! One worker at a time stores the files in order, and deletes each. It holds a lock for as long as it lives, and
//! whoever finds the lock free starts another.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use etcetera::{BaseStrategy, choose_base_strategy};
use retentio::{Error, Result, Time};
use retentio_core::id;
use retentio_store::Store;

const ENDING: &str = "event";
const POLL: Duration = Duration::from_millis(10);

#[derive(Clone)]
pub struct Inbox {
    pub folder: PathBuf,
    store: String,
    /// The command line of a worker.
    worker: Vec<std::ffi::OsString>,
}

impl Inbox {
    /// It is beside a SQLite file, and for PostgreSQL in the user's data folder.
    pub fn of(store: String, tenant: &str, program: &Path, settings: Option<&Path>) -> Result<Self> {
        let (store, folder) = if Store::is_file(&store) {
            let file = std::path::absolute(&store).map_err(|error| Error::invalid("store", error))?;
            (file.display().to_string(), PathBuf::from(format!("{}-hooks", file.display())))
        } else {
            let folders = choose_base_strategy().map_err(|error| Error::invalid("the data folder", error))?;
            let folder = folders.data_dir().join("retentio").join(id::derived("hooks", &[&store]));
            (store, folder)
        };
        let mut worker = vec![program.into(), "hook-worker".into(), format!("--tenant={tenant}").into()];
        worker.extend(settings.into_iter().flat_map(|file| ["--config".into(), file.into()]));
        Ok(Self { folder: folder.join(id::derived("tenant", &[tenant])), store, worker })
    }

    /// Writes a file whole or not at all, for its owner alone to read.
    pub fn write(&self, name: &str, bytes: &[u8], is_durable: bool) -> io::Result<()> {
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        folders.recursive(true).create(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        if is_durable {
            file.as_file().sync_data()?;
        }
        Ok(file.persist(self.folder.join(name)).map(drop)?)
    }

    pub fn put(&self, event: &[u8]) -> io::Result<()> {
        self.write(&format!("{:020}-{:x}.{ENDING}", Time::now().micros(), id::nonce()), event, true)
    }

    /// Oldest first.
    pub fn waiting(&self) -> Vec<PathBuf> {
        let mut events: Vec<PathBuf> =
            self.files().filter(|it| it.extension().is_some_and(|it| it == ENDING)).collect();
        events.sort();
        events
    }

    /// Gives the worker a moment to store what is waiting, and says how many events still are.
    pub fn catch_up(&self, patience: Duration) -> usize {
        let (started, mut waiting) = (Instant::now(), self.waiting());
        if !waiting.is_empty() && self.wake().is_ok() {
            while !waiting.is_empty() && started.elapsed() < patience {
                std::thread::sleep(POLL);
                waiting.retain(|event| event.exists());
            }
        }
        waiting.len()
    }

    /// The worker's lock, which is free again when the file is dropped. None if it is taken.
    pub fn lock(&self) -> io::Result<Option<File>> {
        let file = File::options().append(true).create(true).open(self.folder.join("worker.lock"))?;
        match file.try_lock() {
            Err(fs::TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(file))?),
        }
    }

    /// Where the last worker wrote its errors.
    pub fn log(&self) -> PathBuf {
        self.folder.join("worker.log")
    }

    /// Starts a worker, unless one is running. It shares no pipe or process group with a client that waits for those.
    pub fn wake(&self) -> io::Result<()> {
        if self.lock()?.is_none() {
            return Ok(());
        }
        let mut worker = Command::new(&self.worker[0]);
        // An address may hold a password, which arguments would show to everyone.
        worker.args(&self.worker[1..]).env("RETENTIO_STORE", &self.store);
        worker.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(self.log())?);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut worker, 0);
        // With no console, and in a group of its own.
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut worker, 0x8 | 0x200);
        worker.spawn().map(drop)
    }

    /// Deletes what conversations that have long ended left behind.
    pub fn tidy(&self, age: Duration) {
        let is_old = |file: &PathBuf| {
            let changed = file.metadata().and_then(|about| about.modified());
            changed.is_ok_and(|changed| SystemTime::now().duration_since(changed).is_ok_and(|since| since > age))
        };
        let is_kept = |file: &PathBuf| file.extension().is_some_and(|it| it == ENDING || it == "lock");
        self.files().filter(|file| !is_kept(file) && is_old(file)).for_each(|file| drop(fs::remove_file(file)));
    }

    fn files(&self) -> impl Iterator<Item = PathBuf> {
        fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path())
    }
}

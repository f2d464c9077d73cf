//! Real stores for the tests of every crate. `scripts/services start` prints the variables that this reads.
//! Whatever is missing or goes wrong here panics, so no test passes by being skipped.

use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;

use retentio_core::{Result, id};
use tempfile::TempDir;

use crate::Store;
use crate::driver::postgres::Postgres;

/// What a test's store runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Backend {
    Sqlite,
    /// On Citus, with its tables distributed, if `RETENTIO_TEST_CITUS` is set.
    Postgres,
    PgBouncer,
}

/// An empty store that is removed when this is dropped: a file, or a schema.
#[derive(Debug)]
pub struct Scratch {
    address: String,
    folder: TempDir,
    /// The server's address, and the schema.
    schema: Option<(String, String)>,
}

impl Scratch {
    pub fn new(backend: Backend) -> Self {
        match (backend, std::env::var("RETENTIO_TEST_CITUS").ok().filter(|server| !server.is_empty())) {
            (Backend::Sqlite, _) => {
                let folder = TempDir::new().expect("a temporary folder");
                Self { address: folder.path().join("store.db").display().to_string(), folder, schema: None }
            }
            (Backend::Postgres, Some(citus)) => {
                let scratch = Self::on(&citus);
                scratch.open().distribute(4).expect("the tables are distributed");
                scratch
            }
            (Backend::Postgres, None) => Self::on(&service("RETENTIO_TEST_POSTGRES")),
            (Backend::PgBouncer, _) => Self::on(&service("RETENTIO_TEST_PGBOUNCER")),
        }
    }

    /// A schema, not yet made, on the PostgreSQL at `server`.
    pub fn on(server: &str) -> Self {
        let schema = id::random("test");
        let joint = if server.contains('?') { '&' } else { '?' };
        // A machine that is busy with tests is not an outage.
        let address = format!("{server}{joint}connect_timeout=30&schema={schema}");
        Self { address, folder: TempDir::new().expect("a temporary folder"), schema: Some((server.to_owned(), schema)) }
    }

    /// What to give as `--store`.
    pub fn address(&self) -> &str {
        &self.address
    }

    /// A folder for the test's other files.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn open(&self) -> Store {
        Store::open(&self.address).expect("the store opens")
    }

    /// Runs SQL on its PostgreSQL, with `{schema}` standing for its schema.
    pub fn administer(&self, sql: &str) -> Result<()> {
        let (server, schema) = self.schema.as_ref().expect("a store on PostgreSQL");
        administer(
            &format!("{server}{}connect_timeout=30", if server.contains('?') { '&' } else { '?' }),
            &sql.replace("{schema}", schema),
        )
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.schema.is_some() {
            let _ = self.administer("DROP SCHEMA IF EXISTS {schema} CASCADE");
        }
    }
}

/// The value of one of the variables that `scripts/services` sets.
pub fn service(variable: &str) -> String {
    let value = std::env::var(variable).ok().filter(|value| !value.is_empty());
    value.unwrap_or_else(|| panic!("{variable} is not set; run scripts/test, or: eval \"$(scripts/services start)\""))
}

/// Runs SQL on the PostgreSQL at `server`.
pub fn administer(server: &str, sql: &str) -> Result<()> {
    Postgres::administer(server, sql)
}

/// A loopback port that nothing listens on.
pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").and_then(|listener| listener.local_addr()).expect("a free port").port()
}

/// A PostgreSQL for one test, which may stop or reconfigure it.
pub struct OwnPostgres {
    folder: TempDir,
    pub port: u16,
}

impl OwnPostgres {
    /// A new server that has not been started.
    pub fn create() -> Self {
        let server = Self { folder: TempDir::new().expect("a temporary folder"), port: free_port() };
        #[cfg(unix)]
        if let Some(user) = server.other_user() {
            std::os::unix::fs::chown(server.folder.path(), Some(user), Some(user)).expect("the folder changes hands");
        }
        server.run("initdb", &["--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]);
        let port = server.port;
        server.configure(&format!(
            "port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''\nfsync = off"
        ));
        server
    }

    pub fn address(&self) -> String {
        format!("postgres://postgres@127.0.0.1:{}/postgres", self.port)
    }

    /// Its data folder.
    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// Adds lines to postgresql.conf.
    pub fn configure(&self, lines: &str) {
        let path = self.data().join("postgresql.conf");
        let settings = fs::read_to_string(&path).expect("postgresql.conf");
        fs::write(path, format!("{settings}\n{lines}\n")).expect("postgresql.conf is written");
    }

    pub fn start(&self) {
        self.run("pg_ctl", &["start", "--wait", "--timeout=300", "--log=log"]);
    }

    /// Stops it as a crash would: it must recover from its log.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }

    /// Runs one of PostgreSQL's programs, or else one on the path, in its folder and as its user.
    pub fn run(&self, program: &str, arguments: &[&str]) {
        let output =
            self.command(program).args(arguments).output().unwrap_or_else(|error| panic!("{program}: {error}"));
        let log = fs::read_to_string(self.folder.path().join("log")).unwrap_or_default();
        assert!(output.status.success(), "{program}: {}{log}", String::from_utf8_lossy(&output.stderr));
    }

    fn command(&self, program: &str) -> Command {
        let own = Path::new(&service("RETENTIO_TEST_POSTGRES_BIN")).join(program);
        let mut command = Command::new(if own.exists() { own } else { program.into() });
        command.current_dir(self.folder.path()).env("PGDATA", self.data());
        #[cfg(unix)]
        if let Some(user) = self.other_user() {
            use std::os::unix::process::CommandExt;
            command.uid(user).gid(user);
        }
        command
    }

    /// PostgreSQL refuses to run as root, so root runs it as `nobody`.
    #[cfg(unix)]
    fn other_user(&self) -> Option<u32> {
        use std::os::unix::fs::MetadataExt;
        let ours = tempfile::tempfile().and_then(|file| file.metadata()).expect("a temporary file");
        (ours.uid() == 0).then_some(65534)
    }
}

impl Drop for OwnPostgres {
    fn drop(&mut self) {
        let _ = self.command("pg_ctl").args(["stop", "--wait", "--mode=immediate"]).output();
    }
}

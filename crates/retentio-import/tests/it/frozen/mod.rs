//! What earlier releases stored and exported, from `compatibility/formats`. `examples/freeze` wrote it.
//!
//! Each store's clock is set to just after its freezing, so nothing here depends on today's date.

mod bodies;
mod opening;
mod upgrading;

use std::fs;
use std::path::{Path, PathBuf};

use retentio::blocking::Memory;
use retentio::{Config, Time};
use retentio_store::FORMAT_VERSION;
use retentio_store::testing::{Backend, Scratch, service};
use serde::Deserialize;
use serde_json::Value;

/// The files of one format.
struct Frozen(PathBuf);

#[derive(Deserialize)]
struct Manifest {
    frozen_at: Time,
    tenants: Vec<String>,
    secrets: Vec<String>,
}

impl Frozen {
    fn of(format: i64) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../compatibility/formats/{format}"));
        assert!(folder.exists(), "format {format} is not frozen; run scripts/freeze");
        Self(folder)
    }

    fn all() -> impl Iterator<Item = Self> {
        (1..=FORMAT_VERSION).map(Self::of)
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.0.join(file)).unwrap()
    }

    fn lines(&self, file: &str) -> Vec<Value> {
        self.text(file).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn manifest(&self) -> Manifest {
        serde_json::from_str(&self.text("manifest.json")).unwrap()
    }

    /// A copy of its store, which no release has opened since.
    fn store(&self, backend: Backend) -> Scratch {
        if backend == Backend::Sqlite {
            let scratch = Scratch::new(backend);
            fs::write(scratch.address(), fs::read(self.0.join("sqlite.db")).unwrap()).unwrap();
            return scratch;
        }
        let server = service("RETENTIO_TEST_POSTGRES");
        // Opening any store adds pgvector, which the dump needs.
        Scratch::on(&server).open();
        let scratch = Scratch::on(&server);
        scratch.administer(&self.text("postgres.sql").replace("retentio_frozen", "{schema}")).unwrap();
        scratch
    }

    /// Opens a store a minute after the freezing, when its leases have run out.
    fn open(&self, scratch: &Scratch) -> Memory {
        let mut config = Config::default();
        (config.store, config.jobs.background) = (Some(scratch.address().to_owned()), false);
        let memory = Memory::with_config(config).unwrap();
        memory.advance_clock((self.manifest().frozen_at.micros() - Time::now().micros()) / 1_000_000 + 60);
        memory
    }
}

//! Examining an installation, and rebuilding what is derived. What is public here is for `retentio doctor`, and is not a
//! stable API.
//!
//! It finds what does not fit together. It cannot see a row that is gone without a trace, or text that was altered.

#![allow(missing_docs)]

mod derived;
mod models;
mod rebuild;

use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

pub use rebuild::Rebuilt;
pub(crate) use rebuild::rebuild;
use retentio_core::{Error, Result};
use retentio_store::{FORMAT_VERSION, Store};
use serde::Serialize;

use crate::state::Engine;
use crate::{Config, Parts};

/// The outcome of one check.
#[derive(Debug, Clone, Serialize)]
pub struct Check {
    pub name: &'static str,
    pub state: Verdict,
    /// What was found, and unless all is well, the remedy.
    pub detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Warning,
    Fault,
}

impl Check {
    fn new(name: &'static str, state: Verdict, detail: impl Display) -> Self {
        Self { name, state, detail: detail.to_string() }
    }

    fn of(name: &'static str, outcome: Result<impl Display>) -> Self {
        outcome.map_or_else(|error| Self::new(name, Verdict::Fault, error), |found| Self::new(name, Verdict::Ok, found))
    }
}

/// Checks the whole store, the models and the providers. A provider has `patience` to answer, or less if the settings say.
pub fn examine(config: &Config, patience: Duration) -> Result<Vec<Check>> {
    config.validate()?;
    let (mut checks, address) = (Vec::new(), config.store_address()?);
    let mut engine = None;
    if Store::is_file(&address) && !Path::new(&address).exists() {
        checks.push(absent_store(&address));
    } else {
        let opened = super::upgrade::open(config.clone(), Parts::default());
        let described = opened.as_ref().map(|engine| format!("{}, format {FORMAT_VERSION}", engine.store.address()));
        checks.push(Check::of("store", described.map_err(Error::clone)));
        engine = opened.ok();
        checks.extend(engine.iter().flat_map(contents));
    }
    checks.extend(models::examine(config, engine.as_ref().map(|engine| &engine.store), patience));
    Ok(checks)
}

pub(crate) fn contents(engine: &Engine) -> Vec<Check> {
    let store = &engine.store;
    let mut checks = Vec::new();
    match store.check_files() {
        // Nothing is written to a damaged file, and its rows prove nothing.
        Err(error) => return vec![Check::new("integrity", Verdict::Fault, error)],
        Ok(true) => checks.push(Check::new("integrity", Verdict::Ok, "every page and index passes SQLite's check")),
        Ok(false) => {}
    }
    checks.push(Check::of("writable", store.check_writable().map(|()| "a commit reached the disk")));
    checks.extend(derived::examine(engine).unwrap_or_else(|error| vec![Check::new("rows", Verdict::Fault, error)]));
    if store.is_scrub_pending() == Ok(true) {
        checks.push(Check::new("erasures", Verdict::Warning, crate::admin::status::FILES_PENDING));
    }
    checks.extend(store.redis().map(|redis| Check::of("redis", redis.ping().map(|()| "it answers"))));
    checks
}

/// A mistyped path must not be created, nor pass for a healthy store.
fn absent_store(address: &str) -> Check {
    let path = std::path::absolute(address).unwrap_or_else(|_| address.into());
    let folder = path.ancestors().find(|place| place.exists()).unwrap_or(&path);
    let detail = format!("there is no store at {address}");
    match tempfile::tempfile_in(folder) {
        Ok(_) => Check::new("store", Verdict::Warning, format!("{detail}; the first write creates it")),
        Err(error) => {
            let detail = format!("{detail}, and none can be created ({error}); name a place that you may write to");
            Check::new("store", Verdict::Fault, detail)
        }
    }
}

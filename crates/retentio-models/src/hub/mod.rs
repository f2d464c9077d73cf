//! Finds a model's files: in a folder, or in the Hugging Face cache, which it fills on first use.
//!
//! The layout is the standard one, so other tools share the files. A cached model is never checked for updates.

mod checksum;
mod download;

use std::path::{Path, PathBuf};
use std::{env, fs};

use retentio_core::Result;

use crate::choice::pinned_commit;
use crate::{LocalModel, unavailable};

/// The commit at which a model was first used. Other tools move `refs/main`, which must not change a store's vectors.
const OWN_REF: &str = "refs/retentio";

/// Where models come from, and where they are kept.
pub struct Hub {
    cache: PathBuf,
    endpoint: String,
    token: Option<String>,
    offline: bool,
}

impl Hub {
    /// Follows the variables that Hugging Face's own tools follow.
    pub fn from_environment() -> Self {
        Self::from_variables(&|name| env::var(name).ok().filter(|value| !value.is_empty()))
    }

    /// The same, with variables from elsewhere.
    pub fn from_variables(variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let user = variable("HOME").map(PathBuf::from).or_else(env::home_dir).unwrap_or_default();
        let expanded = |path: PathBuf| path.strip_prefix("~").map(|rest| user.join(rest)).unwrap_or(path);
        let path = |name| variable(name).map(PathBuf::from).map(expanded);
        let user_cache = path("XDG_CACHE_HOME").unwrap_or_else(|| user.join(".cache"));
        let home = path("HF_HOME").unwrap_or_else(|| user_cache.join("huggingface"));
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        let saved_token = || fs::read_to_string(path("HF_TOKEN_PATH").unwrap_or_else(|| home.join("token"))).ok();
        let token = variable("HF_TOKEN").or_else(saved_token).map(|token| token.trim().to_owned());
        Self {
            cache: path("HF_HUB_CACHE").unwrap_or_else(|| home.join("hub")),
            endpoint: endpoint.trim_end_matches('/').into(),
            token: token.filter(|token| !token.is_empty()),
            offline: matches!(offline.as_str(), "1" | "on" | "yes" | "true"),
        }
    }

    /// The folder that holds the model. One from the hub has all of `files`.
    pub fn folder(&self, model: &LocalModel, files: &[&str]) -> Result<PathBuf> {
        let name = &model.name;
        if Path::new(name).is_dir() {
            return Ok(name.into());
        }
        if !is_hub_name(name) {
            return Err(unavailable("there is no such folder; name a folder, or a hub model as OWNER/NAME"));
        }
        let repository = self.repository(name);
        let snapshot = cached(&repository, name, files).map_or_else(|| self.download(model, &repository, files), Ok)?;
        checksum::verify_changed(&repository, &files.iter().map(|file| snapshot.join(file)).collect::<Vec<_>>())?;
        if let Some(commit) = snapshot.file_name().filter(|_| !repository.join(OWN_REF).exists()) {
            // A cache that cannot be written to does not move either.
            let _ = download::write_whole(&repository.join(OWN_REF), &commit.to_string_lossy());
        }
        Ok(snapshot)
    }

    /// Reads all that the cache has of a model, and returns how many files had a checksum to match. A folder has none.
    pub fn verify(&self, name: &str) -> Result<usize> {
        let repository = self.repository(name);
        let snapshot = cached(&repository, name, &[]).filter(|_| !Path::new(name).is_dir());
        snapshot.map_or(Ok(0), |snapshot| checksum::verify_all(&repository, &snapshot))
    }

    fn repository(&self, name: &str) -> PathBuf {
        self.cache.join(format!("models--{}", name.replace('/', "--")))
    }

    fn download(&self, model: &LocalModel, repository: &Path, files: &[&str]) -> Result<PathBuf> {
        if self.offline || !model.download {
            let remedy = if self.offline { "unset HF_HUB_OFFLINE" } else { "allow downloads" };
            let cache = self.cache.display();
            return Err(unavailable(format!("it is not in {cache}; {remedy}, or name a folder that holds it")));
        }
        download::fetch(self, model, repository, files)
    }
}

fn is_hub_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|first: char| first.is_ascii_alphanumeric())
            && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model))
}

fn cached(repository: &Path, name: &str, files: &[&str]) -> Option<PathBuf> {
    let whole = |commit: &str| {
        let snapshot = repository.join("snapshots").join(commit.trim());
        (snapshot.is_dir() && files.iter().all(|file| snapshot.join(file).is_file())).then_some(snapshot)
    };
    let by_ref = |name: &str| whole(&fs::read_to_string(repository.join(name)).ok()?);
    pinned_commit(name).map_or_else(|| by_ref(OWN_REF).or_else(|| by_ref("refs/main")), whole)
}

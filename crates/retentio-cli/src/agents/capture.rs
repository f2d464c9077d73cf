//! From a file in the inbox to episodes.

use std::path::{Path, PathBuf};

use retentio::blocking::{Entity, Memory};
use retentio::{Episode, ListEpisodes, NewEpisode, OnConflict, PERSONAL_ENTITY, Remember, Result, Role, Time};
use retentio_core::deed::Deed;
use retentio_import::agents::captured_id;
use serde::{Deserialize, Serialize};

use super::PERSONAL;
use super::event::Happening;
use crate::project::{self, AUTO};

/// A command that works within so many episodes of one that failed may be its remedy.
const LOOKED_BACK: usize = 6;
/// The same event again within this time has come from a second hook, such as the plugin's beside that of `setup`.
const ECHO_MICROS: i64 = 500_000;

#[derive(Serialize, Deserialize)]
pub struct Captured {
    pub session: String,
    pub folder: PathBuf,
    pub time: Time,
    pub happening: Happening,
}

/// Storing the same one again changes nothing.
pub fn store(memory: &Memory, captured: &Captured) -> Result<()> {
    let project = memory.entity(&entity_of(memory, &captured.folder)?)?;
    let latest = ListEpisodes::default().session(&captured.session).newest_first(true).limit(LOOKED_BACK);
    let latest = project.episodes(latest)?.episodes;
    let mut episode = match &captured.happening {
        Happening::Prompt(text) => NewEpisode::new(text),
        Happening::Answer(text) => NewEpisode::new(text).role(Role::Assistant),
        Happening::Deed(deed) => deed.episode(remedied(deed, &latest).as_deref()),
        Happening::Start(_) | Happening::Compacting => return Ok(()),
    };
    (episode.session, episode.time) = (Some(captured.session.clone()), Some(captured.time));
    let (role, words) = match &captured.happening {
        Happening::Deed(deed) => (Role::Tool, format!("{deed:?}")),
        _ => (episode.role, episode.content.clone()),
    };
    let Some(id) = next_id(&project, &|time| captured_id(&captured.session, role, &words, time), captured, &latest)?
    else {
        return Ok(());
    };
    episode.external_id = Some(id);
    let write = |entity: &Entity, episode| entity.remember(Remember::from(episode).on_conflict(OnConflict::Keep));
    // First, so that it is done again if the worker is stopped between the two.
    if role == Role::User
        && let Some(sentences) = memory.personal_sentences(&episode.content)?
    {
        let mut personal = episode.clone();
        personal.content = sentences;
        write(&memory.entity(PERSONAL)?, personal)?;
        episode.metadata.insert(PERSONAL_ENTITY.to_owned(), PERSONAL.into());
    }
    write(&project, episode.entity_type("project")).map(drop)
}

/// A worktree may have been removed since.
fn entity_of(memory: &Memory, folder: &Path) -> Result<String> {
    match folder.is_dir().then_some(folder).or_else(|| project::working_tree(folder)) {
        Some(folder) => Ok(project::resolve_in(folder, memory, AUTO, &[])?.0),
        None => Ok(folder.display().to_string()),
    }
}

/// The first id of these words that is free. None if this very event is stored.
fn next_id(
    project: &Entity,
    id: &dyn Fn(usize) -> String,
    captured: &Captured,
    latest: &[Episode],
) -> Result<Option<String>> {
    let mut time = 1;
    while project.importer().has_used(&id(time))? {
        time += 1;
    }
    let is_this = |last: &Episode| {
        last.external_id == Some(id(time - 1)) && (captured.time.micros() - last.time.micros()).abs() < ECHO_MICROS
    };
    Ok((!latest.first().is_some_and(is_this)).then(|| id(time)))
}

/// The command that had just failed, if this one is like it and worked.
fn remedied(deed: &Deed, latest: &[Episode]) -> Option<String> {
    let Deed::Ran { command, worked: Some(true) } = deed else { return None };
    let is_alike = |other: &str| other.split(' ').any(|word| word.len() > 2 && command.split(' ').any(|it| it == word));
    let earlier = latest.iter().filter_map(Deed::of).find_map(|deed| match deed {
        Deed::Ran { command, worked } if is_alike(&command) => Some((command, worked)),
        _ => None,
    });
    earlier.filter(|(other, worked)| *worked == Some(false) && other != command).map(|(other, _)| other)
}

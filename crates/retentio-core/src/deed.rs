//! What a coding agent did, as an episode of one line: a command that it ran, or a file that it changed.

use serde::{Deserialize, Serialize};

use crate::worked::{COMMAND, PROBLEM_KEY};
use crate::{Episode, NewEpisode, Role};

const FILE_CHANGE: &str = "file_change";
const FILE_KEY: &str = "file";
const SUCCEEDED: &str = "succeeded";
const FAILED: &str = "failed";
/// Ordinary turns have 0.5.
const IMPORTANCE: f64 = 0.2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Deed {
    /// Not every client says whether it worked.
    Ran {
        command: String,
        worked: Option<bool>,
    },
    Changed {
        file: String,
    },
}

impl Deed {
    /// `after` is a command that had just failed, in whose place this one worked.
    pub fn episode(&self, after: Option<&str>) -> NewEpisode {
        let mut episode = NewEpisode::default().role(Role::Tool).consolidate(false).importance(IMPORTANCE);
        match self {
            Self::Changed { file } => {
                (episode.content, episode.kind) = (format!("Changed {file}"), Some(FILE_CHANGE.to_owned()));
                episode.metadata.insert(FILE_KEY.to_owned(), file.as_str().into());
            }
            Self::Ran { command, worked } => {
                let result = match after {
                    Some(failed) => format!(", which worked after `{failed}` had failed"),
                    None if *worked == Some(false) => ", which failed".to_owned(),
                    None => String::new(),
                };
                (episode.content, episode.kind) = (format!("Ran `{command}`{result}"), Some(COMMAND.to_owned()));
                episode.outcome = worked.map(|worked| if worked { SUCCEEDED } else { FAILED }.to_owned());
                episode.actions.push(command.clone());
                episode.metadata.extend(after.map(|failed| (PROBLEM_KEY.to_owned(), failed.into())));
            }
        }
        episode
    }

    pub fn of(episode: &Episode) -> Option<Self> {
        match episode.kind.as_deref().filter(|_| episode.role == Role::Tool)? {
            FILE_CHANGE => Some(Self::Changed { file: episode.metadata.get(FILE_KEY)?.as_str()?.to_owned() }),
            COMMAND => {
                let worked = episode.outcome.as_ref().map(|outcome| outcome == SUCCEEDED);
                Some(Self::Ran { command: episode.actions.first()?.clone(), worked })
            }
            _ => None,
        }
    }
}

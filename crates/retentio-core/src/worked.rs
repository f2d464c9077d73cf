//! What worked: how often each action succeeded, for each kind of problem.
//!
//! The counts are read off the episodes, so they leave with them. An outcome is credited to every action of its episode;
//! nothing here knows which of them was the cause.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::message::{CALL_ID, TOOL_CALL};
use crate::{Episode, Role, Time, name};

/// The metadata key that names the kind of problem. Without it, the episode's `kind` does.
pub(crate) const PROBLEM_KEY: &str = "issue_category";
/// The kind of an episode that tells of a command. It names no problem, and its text is not the command's output.
pub(crate) const COMMAND: &str = "command";
const SUCCESSES: [&str; 8] = ["resolved", "success", "succeeded", "ok", "fixed", "solved", "done", "completed"];
const FAILURES: [&str; 7] = ["unresolved", "escalated", "critical_bug", "error", "failed", "failure", "timeout"];
/// How the output of a failed tool begins, once its punctuation is set aside.
const ERROR_OPENINGS: [&str; 4] = ["error", "traceback", "exception", "fatal"];
const ERROR_CHARS: usize = 120;

/// How one action has fared on one kind of problem.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[non_exhaustive]
pub struct Tally {
    /// What was done, or the tool that was called.
    pub action: String,
    /// The episode's `issue_category` metadata, or else its kind. A tool call has none.
    pub problem: Option<String>,
    /// How often it worked.
    pub successes: usize,
    /// How often it did not.
    pub failures: usize,
    /// When it was last tried.
    pub last_tried: Time,
    /// How the tool's latest error began.
    pub last_error: Option<String>,
}

/// Whether an episode can add to a tally.
pub fn is_attempt(episode: &Episode) -> bool {
    !episode.actions.is_empty() || call_id(episode).is_some()
}

/// The kind of problem that an episode deals with.
pub fn problem_of(episode: &Episode) -> Option<&str> {
    let category = episode.metadata.get(PROBLEM_KEY).and_then(|category| category.as_str());
    category.or(episode.kind.as_deref().filter(|&kind| kind != TOOL_CALL && kind != COMMAND))
}

/// The tallies of episodes given in the order in which they were stored. The most successful come first.
pub fn tally<'a>(episodes: impl Iterator<Item = &'a Episode>) -> Vec<Tally> {
    let mut tallies: BTreeMap<(Option<String>, String), Tally> = BTreeMap::new();
    let mut calls = HashMap::new();
    for episode in episodes {
        let call = call_id(episode).map(|id| (&episode.session, id));
        let attempt = match (call, episode.role) {
            (Some(call), Role::Tool) => calls.remove(&call).unwrap_or(episode),
            (Some(call), _) => {
                calls.insert(call, episode);
                continue;
            }
            (None, _) => episode,
        };
        let Some(succeeded) = succeeded(episode) else { continue };
        let problem = problem_of(attempt);
        for action in &attempt.actions {
            let new = || Tally { action: action.clone(), problem: problem.map(str::to_owned), ..Tally::default() };
            let tally = tallies.entry((problem.map(name::key), name::key(action))).or_insert_with(new);
            *(if succeeded { &mut tally.successes } else { &mut tally.failures }) += 1;
            tally.last_tried = tally.last_tried.max(episode.time);
            if !succeeded && episode.role == Role::Tool && episode.kind.as_deref() != Some(COMMAND) {
                let first_line = episode.content.trim().chars().take_while(|&letter| letter != '\n');
                tally.last_error = Some(first_line.take(ERROR_CHARS).collect());
            }
        }
    }
    let mut tallies: Vec<Tally> = tallies.into_values().collect();
    tallies.sort_by_key(|tally| (std::cmp::Reverse(tally.successes), tally.failures));
    tallies
}

fn call_id(episode: &Episode) -> Option<&str> {
    episode.metadata.get(CALL_ID)?.as_str()
}

/// None while the outcome is open, or is not a word that is known.
pub fn succeeded(episode: &Episode) -> Option<bool> {
    let is_among = |word: &str, words: &[&str]| words.iter().any(|known| known.eq_ignore_ascii_case(word));
    match episode.outcome.as_deref() {
        Some(outcome) if is_among(outcome, &SUCCESSES) => Some(true),
        Some(outcome) if is_among(outcome, &FAILURES) => Some(false),
        None if episode.role == Role::Tool => {
            let mut words =
                episode.content.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
            let opens_with_error =
                words.next().is_some_and(|word| is_among(word, &ERROR_OPENINGS) || word.ends_with("Error"));
            Some(!opens_with_error || words.next().is_some_and(|word| is_among(word, &["null", "false", "none"])))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::message::Conversation;

    #[test]
    fn a_tools_result_is_credited_to_its_call() {
        let exchange = |id: &str, output: &str| {
            let call = json!({"id": id, "function": {"name": "deploy", "arguments": "{}"}});
            [
                json!({"role": "assistant", "tool_calls": [call]}),
                json!({"role": "tool", "tool_call_id": id, "content": output}),
            ]
        };
        let messages =
            [exchange("1", "Error: no quota\nat line 2"), exchange("2", r#"{"error": null}"#), exchange("3", "live")];
        let written = Conversation::read(&messages.concat()).unwrap().episodes.into_iter();
        let episodes: Vec<Episode> = written.map(|new| new.into_episode("e", Time::default(), 0.5)).collect();
        let [deploy] = &tally(episodes.iter())[..] else { panic!("one action was tried") };
        assert_eq!((deploy.successes, deploy.failures, deploy.last_error.as_deref()), (2, 1, Some("Error: no quota")));
    }
}

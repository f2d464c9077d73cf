//! Where the last conversations stopped: their last turns, and what a coding agent did in them.

use std::collections::HashSet;
use std::sync::Arc;

use retentio_core::deed::Deed;
use retentio_core::working::{Item, ItemKind, without_blocks};
use retentio_core::{Episode, Role};
use retentio_rank::Hit;

use super::episodes::{says_something, written};
use super::extract;
use super::lines::Writer;
use crate::read::recall::Search;

/// The person's turns among so many are shown, and the last of the others.
const LAST_TURNS: usize = 12;
/// How far back an agent's deeds are gathered, and how many of them are named.
const LAST_EPISODES: usize = 400;
const FILES: usize = 12;
const COMMANDS: usize = 3;
/// Each earlier turn counts so much less.
const STEP_BACK: f64 = 0.07;
/// Work on code runs over several conversations, so the ones before the last are shown too, in short.
const EARLIER_PRIORITIES: [f64; 2] = [0.6, 0.45];
const EARLIER_TURNS: usize = 2;

/// Those outside `session`, with `priority` for the very last turn.
pub(super) fn conversations(
    search: &Search<'_>,
    writers: &[Writer],
    session: Option<&str>,
    priority: f64,
) -> Vec<Item> {
    let index = &search.entities[0].1;
    let before = |time| index.read().index.last_conversation(search.viewer, time, session, LAST_EPISODES);
    let mut episodes = before(writers[0].moment.time);
    let mut items = conversation(search, writers, &episodes, LAST_TURNS, priority);
    for item in &mut items {
        item.heading = item.heading.take().map(|heading| format!("The last conversation, {heading}"));
    }
    let is_of_code = search.entities[0].1.read().profile.entity_type.as_deref() == Some("project");
    for priority in EARLIER_PRIORITIES.into_iter().filter(|_| is_of_code) {
        let Some(first) = episodes.last() else { break };
        episodes = before(retentio_core::Time::from_micros(first.time.micros() - 1));
        items.extend(conversation(search, writers, &episodes, EARLIER_TURNS, priority));
    }
    items
}

/// The episodes come newest first.
fn conversation(
    search: &Search<'_>,
    writers: &[Writer],
    episodes: &[Arc<Episode>],
    most_turns: usize,
    priority: f64,
) -> Vec<Item> {
    let mut turns: Vec<&Arc<Episode>> = episodes.iter().filter(|it| Deed::of(it).is_none()).take(most_turns).collect();
    if turns.iter().any(|turn| says_something(&turn.content)) {
        turns.retain(|turn| says_something(&turn.content));
    }
    let mut has_reply = false;
    turns.retain(|turn| match turn.role {
        Role::Assistant => !std::mem::replace(&mut has_reply, true),
        role => role != Role::System && role != Role::Tool,
    });
    crate::state::observe::served_episodes(search.engine, turns.iter().map(|turn| &***turn));
    let hits: Vec<Hit> = turns.into_iter().map(|turn| Hit::of(turn.clone(), 0.0)).collect();
    let mut items = written(search, writers, &hits, &|_, hit| match hit.episode.role {
        // What is still to do is said at the end of a reply.
        Role::Assistant => extract::ends(&without_blocks(&hit.episode.content)),
        _ => extract::about(&without_blocks(hit.passage()), &HashSet::new()),
    });
    for (age, item) in items.iter_mut().enumerate() {
        item.priority = Some((priority - STEP_BACK * age as f64).max(0.0));
    }
    let Some(latest) = episodes.first() else { return items };
    let (heading, order) = items.first().map(|it| (it.heading.clone(), it.order)).unwrap_or_default();
    for (place, text) in (1..).zip(deeds(episodes)) {
        let mut item = Item::named(format!("{}:done[{place}]", latest.id), ItemKind::Episode, text);
        (item.heading, item.order) = (heading.clone(), order.map(|[start, first, last]| [start, first, last + place]));
        items.push(item.with_priority(priority));
    }
    items
}

/// A line for the files that were changed, and one for the commands that were still failing.
fn deeds(episodes: &[Arc<Episode>]) -> impl Iterator<Item = String> {
    let (mut files, mut failing, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    for episode in episodes.iter().filter(|episode| !episode.partly_erased) {
        match Deed::of(episode) {
            Some(Deed::Changed { file }) if seen.insert(file.clone()) => files.push(file),
            Some(Deed::Ran { command, worked }) => {
                let is_last_run = seen.insert(command.clone());
                failing.extend((is_last_run && worked == Some(false)).then(|| format!("`{command}`")));
                seen.extend(retentio_core::worked::problem_of(episode).map(str::to_owned));
            }
            _ => {}
        }
    }
    let line = |label: &str, all: Vec<String>, most: usize| {
        let more = if all.len() > most { format!(" and {} more", all.len() - most) } else { String::new() };
        (!all.is_empty()).then(|| format!("{label}: {}{more}", all[..all.len().min(most)].join(", ")))
    };
    line("Files changed", files, FILES).into_iter().chain(line("Failed when last run", failing, COMMANDS))
}

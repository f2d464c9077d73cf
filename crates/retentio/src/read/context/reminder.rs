//! The few lines that go with each prompt to a coding agent: only what plainly bears on it, and is new to it.
//!
//! Its room is counted in bytes, since a process that lives for one prompt has no time to load a tokenizer.

use retentio_core::working::{self, Item, ItemKind};
use retentio_core::{Episode, Result, Time};

use super::lines::Writer;
use super::{episodes, follow_up, notices, priority_of};
use crate::read::recall::Search;
use crate::state::View;
use crate::{Context, Recall};

const BYTES: usize = 2_000;
const RANKED: usize = 20;
const FACTS: usize = 5;
const EPISODES: usize = 3;
/// It comes unasked, so it takes much more than a recall does.
const LEAST_OF_FACTS: f32 = 0.5;
const LEAST_OF_EPISODES: f32 = 0.3;

/// A prompt, and what its conversation has already.
#[doc(hidden)]
#[allow(missing_docs)]
pub struct Prompt<'a> {
    pub text: &'a str,
    pub also: Vec<String>,
    pub session: &'a str,
    /// What was said in the session before this has been compacted away.
    pub held_since: Time,
    pub was_given: &'a dyn Fn(&Item) -> bool,
}

/// The items, and their text.
pub(crate) fn reminder(view: View<'_>, prompt: Prompt<'_>) -> Result<(Vec<Item>, String)> {
    let recall = Recall::new(prompt.text).also(prompt.also).limit(RANKED);
    let search = Search::new(view, &recall)?;
    let request = Context::new(prompt.text).session(prompt.session);
    let mut found = follow_up::search(view, &search, &request)?.unwrap_or_else(|| search.run(true));
    let is_held = |it: &Episode| it.session.as_deref() == Some(prompt.session) && it.time >= prompt.held_since;
    found.episodes.retain(|hit| hit.relevance >= LEAST_OF_EPISODES && !is_held(&hit.episode));
    found.facts.retain(|hit| hit.relevance >= LEAST_OF_FACTS);
    let sources: Vec<&str> = found.facts.iter().flat_map(|hit| &hit.fact.sources).map(String::as_str).collect();
    let mut told: Vec<_> =
        search.entities.iter().flat_map(|(_, it)| it.read().index.with_ids(search.viewer, &sources)).collect();
    told.retain(|episode| is_held(episode));
    found.facts.retain(|hit| told.iter().all(|episode| !hit.fact.sources.contains(&episode.id)));

    let writers = Writer::all(&search);
    let facts = found.facts.iter().filter_map(|hit| {
        let (writer, at) = writers.iter().find_map(|writer| Some((writer, writer.sheet.find(&hit.fact.id)?)))?;
        let is_disputed = hit.fact.status == retentio_core::Status::Disputed;
        (!is_disputed).then(|| writer.item(ItemKind::Fact, at, true).with_priority(priority_of(hit.relevance)))
    });
    // The best are chosen first, or asking again would bring ever worse ones.
    let mut items: Vec<Item> = notices(&search)?.into_iter().chain(facts.take(FACTS)).collect();
    found.episodes.truncate(EPISODES);
    items.extend(episodes::extracts(&search, &writers, &found.episodes));
    items.retain(|item| !(prompt.was_given)(item));
    items.sort_by(|one, other| other.priority().total_cmp(&one.priority()));
    Ok(working::within_bytes(items, BYTES))
}

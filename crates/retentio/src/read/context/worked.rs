//! What worked: the success counts of the actions that episodes name.

use std::collections::HashSet;

use retentio_core::worked::{Tally, problem_of};
use retentio_core::working::{Item, ItemKind};
use retentio_rank::{Hit, keywords};

use crate::read::recall::Search;

const TALLIES: usize = 4;
/// How many of the best episodes say what kind of problem is at hand, if they have this share of the best's relevance.
const TELLING_HITS: usize = 3;
const TELLING_SHARE: f32 = 0.5;

/// The success counts for the problem that the query or its best episodes are about, or for an action that it names.
pub(super) fn items(search: &Search<'_>, hits: &[Hit]) -> Vec<Item> {
    let tallies: Vec<Tally> =
        search.entities.iter().flat_map(|(_, cached)| cached.read().tallies(search.viewer)).collect();
    if tallies.is_empty() {
        return Vec::new();
    }
    let asked: HashSet<String> = keywords(&search.request.query).into_iter().collect();
    let is_asked = |label: &String| keywords(&label.replace('_', " ")).iter().any(|word| asked.contains(word));
    let telling = hits.iter().take(TELLING_HITS).filter(|hit| hit.relevance >= TELLING_SHARE * hits[0].relevance);
    let at_hand: Vec<&str> = telling.filter_map(|hit| problem_of(&hit.episode)).collect();
    let is_relevant = |tally: &&Tally| match &tally.problem {
        Some(problem) => at_hand.contains(&problem.as_str()) || is_asked(problem) || is_asked(&tally.action),
        None => is_asked(&tally.action),
    };
    let item = |(place, tally): (usize, &Tally)| {
        let problem = tally.problem.as_ref().map(|problem| format!(" for {problem}")).unwrap_or_default();
        let text = format!(
            "{}{problem} worked {} of {} times",
            tally.action,
            tally.successes,
            tally.successes + tally.failures
        );
        let mut item = Item::new(ItemKind::Fact, text).id(format!("worked[{place}]"));
        item.remark = tally.last_error.as_ref().map(|error| format!("last error: \"{error}\""));
        item
    };
    tallies.iter().filter(is_relevant).take(TALLIES).enumerate().map(item).collect()
}

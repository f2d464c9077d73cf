//! The short-term buffer: the last turns of the session, the newest mattering most.

use retentio_core::message::INCOMPLETE;
use retentio_core::working::{Item, ItemKind, without_blocks};
use retentio_core::{Episode, Role};
use retentio_rank::Hit;

use super::lines::Writer;
use super::{priority_of, stale};
use crate::read::recall::Search;

const NEWEST_PRIORITY: f64 = 0.75;
const OLDEST_PRIORITY: f64 = 0.45;
const SHORTEST_CUT_BYTES: usize = 400;

/// Takes out of `recalled` the turns that are shown here whole.
pub(super) fn items(
    search: &Search<'_>,
    writers: &[Writer],
    session: &str,
    length: usize,
    budget: usize,
    recalled: &mut Vec<Hit>,
) -> Vec<Item> {
    let is_turn = |episode: &Episode| episode.role != Role::System && search.viewer.sees(episode);
    let turns = search.entities[0].1.read().index.last_turns(session, length, &is_turn);
    crate::state::observe::served_episodes(search.engine, turns.iter().map(|turn| &**turn));
    // At about four bytes a token, this keeps any one turn to a quarter of the budget.
    let longest = budget.max(SHORTEST_CUT_BYTES);
    let step = (NEWEST_PRIORITY - OLDEST_PRIORITY) / (length.max(2) - 1) as f64;

    let mut items = Vec::new();
    for (age, turn) in turns.iter().rev().enumerate() {
        let text = without_blocks(&turn.content);
        let shown = &text[..text.floor_char_boundary(longest)];
        let mut item =
            Item::new(ItemKind::Turn, shown).speaker(turn.speaker()).order([turn.time.micros(), -(age as i64), 0]);
        item.remark = turn
            .outcome
            .clone()
            .filter(|outcome| outcome == INCOMPLETE)
            .or_else(|| stale::remark(writers, turn, shown));
        let mut priority = NEWEST_PRIORITY - step * age as f64;
        if shown.len() < text.len() {
            item = item.id(format!("{}:start", turn.id)).remark("cut short");
        } else {
            item = item.id(&turn.id);
            if let Some(place) = recalled.iter().position(|hit| hit.episode.id == turn.id) {
                priority = priority.max(priority_of(recalled.remove(place).relevance));
            }
        }
        if !shown.trim().is_empty() {
            items.push(item.with_priority(priority));
        }
    }
    items
}

//! The text of a result: stored text in a quoted block, within a budget, and then a line that says what was left out.

use retentio::{Encoding, Fact, Item, ItemKind, RecalledEpisode, Result, Status, Time, WorkingMemory};
use retentio_core::limits;
use retentio_core::predicate::RULE;
use retentio_core::working::without_blocks;

const DEFAULT_BUDGET: usize = 2_000;
const LEAST_BUDGET: f64 = 200.0;
/// Enough for the line that says that there is more.
const ENDING_TOKENS: usize = 45;
const WARNING_TOKENS: usize = 40;

/// The tokens that a result may spend on memory, once its last lines are paid for.
pub(super) fn room(budget: Option<usize>) -> Result<usize> {
    limits::in_range("budget", budget.map(|budget| budget as f64), LEAST_BUDGET, limits::MCP_RESULT_TOKENS as f64)?;
    Ok(budget.unwrap_or(DEFAULT_BUDGET) - ENDING_TOKENS - WARNING_TOKENS)
}

/// As many of the items as fit, from the first, and how many that is. A first item that is too long is cut.
pub(super) fn fit(items: impl IntoIterator<Item = Item>, room: usize) -> (String, usize) {
    // The block's own budget is left wide, since it would hold the profile to a quarter of it.
    let (mut block, mut shown) = (WorkingMemory::new(limits::BUDGET_TOKENS), 0);
    for mut item in items {
        while !block.add_if_room(item.clone()) || block.tokens() > room {
            block.remove(&item.id);
            if shown > 0 || !halve(&mut item.text) {
                return (block.render(), shown);
            }
        }
        shown += 1;
    }
    (block.render(), shown)
}

/// Cuts the text to half its length, unless it is very short already.
fn halve(text: &mut String) -> bool {
    let can_shrink = text.len() > 4 * '…'.len_utf8();
    text.truncate(text.floor_char_boundary(text.len() / 2));
    text.push('…');
    can_shrink
}

/// A line on what the search had to do without, if anything.
pub(super) fn warning(degraded: &[String]) -> String {
    let Some(first) = degraded.first() else { return String::new() };
    let mut line = format!("Note: {first}");
    while Encoding::default().count(&line) >= WARNING_TOKENS - 1 && halve(&mut line) {}
    line + "\n"
}

pub(super) fn fact(kind: ItemKind, fact: &Fact) -> Item {
    let mut remarks = vec![fact.id.clone(), date(fact.last_said)];
    remarks.extend(fact.topic.iter().filter(|_| fact.predicate == RULE).map(|topic| format!("topic: {topic}")));
    remarks.extend(fact.is_pinned().then(|| "pinned".to_owned()));
    remarks.extend(fact.set_by.iter().map(|name| format!("set by {name}")));
    remarks.extend(fact.due.map(|due| format!("{} {}", if fact.overdue { "overdue since" } else { "due" }, date(due))));
    remarks.extend(fact.recurrence.iter().filter(|it| it.count > 1).map(|it| format!("reported {} times", it.count)));
    remarks.extend(match fact.status {
        Status::Scheduled => Some(format!("from {}", date(fact.valid_from))),
        Status::Disputed => Some(format!("disputed by {}", fact.disputed_by.join(", "))),
        Status::Superseded => Some("no longer so".to_owned()),
        Status::Invalidated => Some("withdrawn".to_owned()),
        _ => None,
    });
    remarks.extend(fact.reason.iter().map(|reason| format!("reason: {reason}")));
    Item::new(kind, &fact.text).remark(remarks.join("; "))
}

pub(super) fn episode(hit: &RecalledEpisode, own_entity: &str) -> Item {
    let text = without_blocks(hit.passage.as_deref().unwrap_or(&hit.content));
    let mut remarks = vec![hit.id.clone(), date(hit.time)];
    remarks.extend(hit.outcome.clone());
    remarks.extend((hit.entity != own_entity).then(|| format!("in {}", hit.entity)));
    let text = if text.trim().is_empty() { "(a copy of an earlier result)" } else { &text };
    let speaker = hit.name.as_deref().unwrap_or(hit.role.as_str());
    Item::new(ItemKind::Episode, text).speaker(speaker).remark(remarks.join("; "))
}

fn date(time: Time) -> String {
    time.local().strftime("%-d %b %Y").to_string()
}

//! Recalled episodes as items: in time order, under a date and an age for each session.

use std::collections::HashMap;

use jiff::civil::Date;
use retentio_core::working::{Item, ItemKind, without_blocks};
use retentio_core::{Episode, Time};
use retentio_rank::Hit;

use super::{facts, priority_of};
use crate::engine::Engine;
use crate::recall::Search;

/// One day of one session of one entity.
type Sitting<'a> = (&'a str, Option<&'a str>, Date);

fn sitting(episode: &Episode) -> Sitting<'_> {
    (&episode.entity, episode.session.as_deref(), episode.time.local().date())
}

pub(super) fn items(engine: &Engine, search: &Search<'_>, hits: &[Hit]) -> Vec<Item> {
    let mut starts: HashMap<Sitting<'_>, (Time, i64)> = HashMap::new();
    for episode in hits.iter().map(|hit| &*hit.episode) {
        let place = (episode.time, episode.seq);
        starts.entry(sitting(episode)).and_modify(|start| *start = place.min(*start)).or_insert(place);
    }
    let outdated = facts::outdated(engine, search, hits);
    let item = |hit: &Hit| {
        let episode = &*hit.episode;
        let key = sitting(episode);
        let (start, first_seq) = starts[&key];
        let shares_its_day = starts.keys().any(|other| other.2 == key.2 && *other != key);
        let mut heading = heading(start, search.now, shares_its_day);
        if episode.entity != search.views[0].0.entity() {
            heading = format!("{heading}, in {}", episode.entity);
        }
        let remarks =
            [episode.kind.as_deref(), episode.outcome.as_deref(), outdated.get(&episode.id).map(String::as_str)];
        let remarks: Vec<&str> = remarks.into_iter().flatten().collect();
        let mut item = Item::new(ItemKind::Episode, without_blocks(hit.passage()))
            .id(&episode.id)
            .speaker(episode.speaker())
            .heading(heading)
            .order([start.micros(), first_seq, episode.time.micros().saturating_add(episode.seq)])
            .with_priority(priority_of(hit.relevance));
        item.remark = (!remarks.is_empty()).then(|| remarks.join(", "));
        item
    };
    hits.iter().map(item).filter(|item| !item.text.trim().is_empty()).collect()
}

fn heading(time: Time, now: Time, with_hour: bool) -> String {
    let pattern = if with_hour { "%a %-d %b %Y %H:%M" } else { "%a %-d %b %Y" };
    format!("{}, {}", time.local().strftime(pattern), age(time, now))
}

/// Such as "3 weeks ago", by the calendar.
fn age(time: Time, now: Time) -> String {
    let days = now.local().date().duration_since(time.local().date()).as_hours() / 24;
    let (count, unit) = match days.abs() {
        0 => return "today".to_owned(),
        days @ ..14 => (days, "day"),
        days @ ..60 => (days / 7, "week"),
        days @ ..730 => (days / 30, "month"),
        days => (days / 365, "year"),
    };
    format!("{count} {unit}{} {}", if count == 1 { "" } else { "s" }, if days > 0 { "ago" } else { "from now" })
}

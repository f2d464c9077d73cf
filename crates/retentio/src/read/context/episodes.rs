//! Recalled episodes as items: in time order, under a date and an age for each session.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use jiff::civil::Date;
use retentio_core::working::{Item, ItemKind, without_blocks};
use retentio_core::{Episode, Time};
use retentio_rank::{Hit, keywords, main_question};

use super::lines::Writer;
use super::{extract, priority_of, stale};
use crate::read::recall::Search;

/// So many of the first hits show every passage that matches, and the rest only their best.
const FULLY_SHOWN: usize = 3;
/// And so many show that whole, and the rest an extract.
const WHOLE_PASSAGES: usize = 6;
/// A reply this short, such as "Yes, since March", means nothing without its question.
const SHORT_REPLY_BYTES: usize = 60;

/// One day of one session of one entity.
type Sitting<'a> = (&'a str, Option<&'a str>, Date);

fn sitting(episode: &Episode) -> Sitting<'_> {
    (&episode.entity, episode.session.as_deref(), episode.time.local().date())
}

pub(super) fn items(search: &Search<'_>, writers: &[Writer], hits: &[Hit]) -> Vec<Item> {
    shown(search, writers, hits, if search.intent.is_spread() { 0 } else { WHOLE_PASSAGES })
}

pub(super) fn extracts(search: &Search<'_>, writers: &[Writer], hits: &[Hit]) -> Vec<Item> {
    shown(search, writers, hits, 0)
}

/// After the first `whole`, each is cut to an extract about the query.
fn shown(search: &Search<'_>, writers: &[Writer], hits: &[Hit], whole: usize) -> Vec<Item> {
    let terms: HashSet<String> = keywords(main_question(&search.request.query)).into_iter().collect();
    // "Ugh" is found for what was said around it.
    let is_worth_showing = |hit: &&Hit| {
        let own = &hit.episode.content;
        says_something(own)
            || hit.answers.is_some()
            || hit.relevance >= hits[0].relevance
            || keywords(own).iter().any(|it| terms.contains(it))
    };
    let hits: Vec<Hit> = hits.iter().filter(is_worth_showing).cloned().collect();
    written(search, writers, &hits, &|place, hit| match place < whole {
        true => excerpt(hit, place < FULLY_SHOWN),
        false => extract::about(&excerpt(hit, false), &terms),
    })
}

pub(super) fn says_something(text: &str) -> bool {
    text.len() > SHORT_REPLY_BYTES || keywords(text).len() > 2
}

/// `text_of` is given each hit with its place.
pub(super) fn written(
    search: &Search<'_>,
    writers: &[Writer],
    hits: &[Hit],
    text_of: &dyn Fn(usize, &Hit) -> String,
) -> Vec<Item> {
    let sittings: Vec<Sitting<'_>> = hits.iter().map(|hit| sitting(&hit.episode)).collect();
    let (mut starts, mut on_day) = (HashMap::<Sitting<'_>, (Time, i64)>::new(), HashMap::<Date, usize>::new());
    for (&key, episode) in sittings.iter().zip(hits.iter().map(|hit| &*hit.episode)) {
        let place = (episode.time, episode.seq);
        starts.entry(key).and_modify(|start| *start = place.min(*start)).or_insert(place);
    }
    starts.keys().for_each(|&(.., day)| *on_day.entry(day).or_default() += 1);
    // An item's order shows no `seq`, whose gaps would count other agents' private episodes.
    let mut seqs: Vec<i64> = hits.iter().map(|hit| hit.episode.seq).collect();
    seqs.sort_unstable();
    let rank = |seq: i64| seqs.partition_point(|&other| other < seq) as i64;
    let item = |(place, hit): (usize, &Hit)| {
        let episode = &*hit.episode;
        let key = sittings[place];
        let (start, first_seq) = starts[&key];
        let mut heading = heading(start, search.now, on_day[&key.2] > 1);
        if episode.entity != search.entities[0].0.entity() {
            heading = format!("{heading}, in {}", episode.entity);
        }
        let question = unshown_question(hit, &hits[..place]);
        let text = text_of(place, hit);
        let staleness = stale::remark(writers, episode, &text);
        let remarks = [&episode.kind, &episode.outcome, &question, &staleness].map(Option::as_deref);
        let remarks: Vec<&str> = episode.label().into_iter().chain(remarks.into_iter().flatten()).collect();
        let mut item = Item::named(&episode.id, ItemKind::Episode, text)
            .speaker(episode.speaker())
            .heading(heading)
            .order([start.micros(), rank(first_seq), episode.time.micros().saturating_add(rank(episode.seq))])
            .with_priority(priority_of(hit.relevance));
        item.remark = (!remarks.is_empty()).then(|| remarks.join(", "));
        item
    };
    hits.iter().enumerate().map(item).filter(|item| !item.text.trim().is_empty()).collect()
}

/// The passages that match, in their order, without any context block that was pasted into them.
fn excerpt(hit: &Hit, in_full: bool) -> String {
    let Some(best) = &hit.span else { return without_blocks(hit.passage()).into_owned() };
    let content = &hit.episode.content;
    let mut spans: Vec<&Range<usize>> = hit.further_spans.iter().filter(|_| in_full).chain([best]).collect();
    spans.sort_by_key(|span| span.start);
    let mut text = String::new();
    for (place, span) in spans.iter().enumerate() {
        if let Some(previous) = spans[..place].last() {
            let between = &content[previous.end..span.start];
            text.push_str(if between.trim().is_empty() { between } else { " … " });
        }
        text.push_str(&content[(*span).clone()]);
    }
    without_blocks(&text).into_owned()
}

fn unshown_question(hit: &Hit, better: &[Hit]) -> Option<String> {
    let asked = hit.answers.as_ref().filter(|_| hit.episode.content.len() <= SHORT_REPLY_BYTES)?;
    let question = hit.question().filter(|_| better.iter().all(|other| other.episode.id != asked.id))?;
    Some(format!("after \"{question}\""))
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

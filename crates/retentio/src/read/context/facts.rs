//! Facts as items: the profile, those that bear on the query, and what worked.
//!
//! Every token here pushes out evidence. So a fact is one line, with its past values and any dispute as remarks, and one
//! is left out if the episode that says it will be shown.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use retentio_core::fact::Recurrence;
use retentio_core::fold::Moment;
use retentio_core::name::{self, Mentions};
use retentio_core::predicate::UNVERIFIED_CLAIM;
use retentio_core::worked::{Tally, problem_of};
use retentio_core::working::{Encoding, Item, ItemKind, WorkingMemory};
use retentio_core::{Episode, Fact, Outcome, Status, Time, Trust};
use retentio_rank::{Hit, keywords};

use super::{figures, priority_of};
use crate::read::profile::{self, Tier};
use crate::read::recall::facts::moment_of;
use crate::read::recall::{Found, Search};
use crate::state::{Engine, Sheet, observe};

const CONFIRMED: f64 = 0.8;
const LEAST_RELEVANT_CONFIDENCE: f64 = 0.5;
/// Facts that are merely recent get a line in the profile for each so many tokens of the budget, within bounds. Those
/// that bear on the query get as many again.
const TOKENS_PER_LINE: usize = 200;
const LINES: std::ops::RangeInclusive<usize> = 8..=40;
/// The profile is taken to be full once this many lines have not fitted.
const MISFITS: usize = 8;
const PAST_VALUES: usize = 2;
const TALLIES: usize = 4;
/// How many of the best episodes say what kind of problem is at hand, if they have this share of the best's relevance.
const TELLING_HITS: usize = 3;
const TELLING_SHARE: f32 = 0.5;

pub(super) fn items(
    engine: &Engine,
    search: &Search<'_>,
    found: &Found,
    budget: usize,
    encoding: Encoding,
) -> Vec<Item> {
    let moment = moment_of(engine, search);
    let writers: Vec<Writer> = sheets(search).map(|sheet| Writer::new(sheet, moment)).collect();
    let lines = (budget / TOKENS_PER_LINE).clamp(*LINES.start(), *LINES.end());
    let mut items = profile_items(engine, &writers, lines, WorkingMemory::with_encoding(budget, encoding));
    for Writer { sheet, .. } in &writers {
        let profile = items.iter().filter_map(|item| Some(sheet.read(sheet.find(&item.id)?, moment)));
        observe::served_facts(engine, moment.time, profile.collect::<Vec<_>>().iter());
    }
    let mut shown: HashSet<String> = items.iter().map(|item| item.id.clone()).collect();
    let recalled: HashMap<&String, f32> = found.episodes.iter().map(|hit| (&hit.episode.id, hit.relevance)).collect();

    let relevant =
        found.facts.iter().filter(|hit| hit.fact.confidence >= LEAST_RELEVANT_CONFIDENCE).filter_map(|hit| {
            let (writer, at) = writers.iter().find_map(|writer| Some((writer, writer.sheet.find(&hit.fact.id)?)))?;
            // A disputed claim is a remark on the fact that stands against it.
            let at = writer
                .sheet
                .standing_against(at, moment.time)
                .next()
                .filter(|_| hit.fact.status == Status::Disputed)
                .unwrap_or(at);
            let fact = &writer.sheet.facts[at];
            let is_told =
                fact.sources.first().and_then(|source| recalled.get(source)).is_some_and(|&it| it >= hit.relevance);
            let is_in_a_ledger = fact.due.is_some() || fact.recurrence.as_ref().is_some_and(|it| it.count > 1);
            let is_news = !is_told || is_in_a_ledger || writer.history(at).next().is_some();
            (is_news && shown.insert(fact.id.clone()))
                .then(|| writer.item(ItemKind::Fact, at, true).with_priority(priority_of(hit.relevance)))
        });
    items.extend(relevant.take(lines));
    items.extend(writers.iter().flat_map(|writer| figures::items(&writer.sheet, &search.request.query, moment.time)));
    items.extend(worked(search, &found.episodes));
    items
}

fn sheets(search: &Search<'_>) -> impl Iterator<Item = Arc<Sheet>> {
    let (agent, now) = (search.viewer.agent, search.viewer.clock);
    search.entities.iter().map(move |(scope, cached)| cached.read().facts.sheet(scope.entity(), agent, now))
}

/// `room` is an empty working memory, in which the profile is tried for size.
fn profile_items(engine: &Engine, writers: &[Writer], lines: usize, room: WorkingMemory) -> Vec<Item> {
    let mut ranked = Vec::new();
    for writer in writers {
        ranked.extend(
            profile::ranked(engine, &writer.sheet, writer.moment).into_iter().map(|(tier, at)| (tier, writer, at)),
        );
    }
    ranked.sort_by_key(|&(tier, ..)| tier);
    ranked.truncate(ranked.partition_point(|&(tier, ..)| tier < Tier::Other) + lines);
    let fill = |with_history: bool| {
        let (mut room, mut items, mut misfits) = (room.clone(), Vec::new(), Vec::new());
        let mut admit = room.filler();
        for &(tier, writer, at) in &ranked {
            let item = writer.item(ItemKind::Profile, at, with_history).order([items.len() as i64, 0, 0]);
            if admit(item.clone()) {
                items.push(item)
            } else {
                misfits.push(tier)
            }
            if misfits.len() == MISFITS {
                break;
            }
        }
        (items, misfits.first().is_none_or(|tier| *tier > Tier::Safety))
    };
    // Anyone can dispute a fact, and remarks must not crowd out what is pinned or bears on safety.
    match fill(true) {
        (items, true) => items,
        _ => fill(false).0,
    }
}

/// Writes the facts of one entity as lines.
struct Writer {
    sheet: Arc<Sheet>,
    moment: Moment,
    /// The disputed claims against each fact.
    disputes: HashMap<usize, Vec<usize>>,
}

impl Writer {
    fn new(sheet: Arc<Sheet>, moment: Moment) -> Self {
        let mut disputes: HashMap<usize, Vec<usize>> = HashMap::new();
        for claim in sheet.with_status(Status::Disputed, moment.time) {
            sheet.standing_against(claim, moment.time).for_each(|fact| disputes.entry(fact).or_default().push(claim));
        }
        Self { sheet, moment, disputes }
    }

    fn item(&self, kind: ItemKind, at: usize, with_history: bool) -> Item {
        let fact = self.sheet.read(at, self.moment);
        let mut remarks = vec![match fact.status {
            Status::Scheduled => format!("from {}", date(fact.valid_from)),
            _ => date(fact.last_said),
        }];
        let is_dated =
            fact.status != Status::Scheduled && fact.source_count == 1 && date(fact.valid_from) != date(fact.last_said);
        remarks.extend(is_dated.then(|| format!("since {}", date(fact.valid_from))));
        remarks.extend(fact.valid_until.map(|end| format!("until {}", date(end))));
        remarks.extend(fact.due.map(|due| due_remark(due, fact.overdue, self.moment.time)));
        remarks.extend(fact.recurrence.iter().flat_map(|recurrence| recurrence_remarks(recurrence, self.moment.time)));
        remarks.extend(standing_of(&fact).map(str::to_owned));
        remarks.extend(fact.set_by.iter().map(|name| format!("set by {name}")));
        remarks.extend(fact.reason.iter().map(|reason| format!("reason: {reason}")));
        remarks.extend(self.history(at).filter(|_| with_history));
        Item::named(&fact.id, kind, fact.text.trim_end_matches('.')).remark(remarks.join("; "))
    }

    /// What the fact replaced, and what is claimed against it.
    fn history(&self, at: usize) -> impl Iterator<Item = String> {
        let facts = &self.sheet.facts;
        let is_past = |&past: &usize| self.sheet.status(past, self.moment.time) == Status::Superseded;
        let past = self.sheet.before(at).take_while(is_past).take(PAST_VALUES).map(move |past| {
            format!(
                "was {} until {}",
                value(&facts[past], &facts[at]),
                date(facts[past].valid_until.unwrap_or_default())
            )
        });
        let claims = self.disputes.get(&at).into_iter().flatten().rev().take(PAST_VALUES);
        past.chain(claims.map(move |&claim| {
            let by = facts[claim].set_by.as_ref().map(|name| format!(" by {name}")).unwrap_or_default();
            format!("disputed claim{by}: {}", value(&facts[claim], &facts[at]))
        }))
    }
}

fn due_remark(due: Time, is_overdue: bool, now: Time) -> String {
    match due.local().date().duration_since(now.local().date()).as_hours() / 24 {
        _ if is_overdue => format!("overdue since {}", date(due)),
        ..0 => "that day has passed".to_owned(),
        0 => "that is today".to_owned(),
        1 => "that is tomorrow".to_owned(),
        days => format!("in {days} days"),
    }
}

fn recurrence_remarks(recurrence: &Recurrence, now: Time) -> impl Iterator<Item = String> {
    let Recurrence { count, reported_at, tried, .. } = recurrence;
    let month = |time: &Time| time.local().date().first_of_month();
    let lately = match reported_at.iter().filter(|time| month(time) == month(&now)).count() {
        0 => String::new(),
        all if all == *count => ", all this month".to_owned(),
        some => format!(", {some} of them this month"),
    };
    let first = reported_at.first().filter(|_| *count > 1);
    let attempts = tried[tried.len().saturating_sub(TALLIES)..].iter().map(|attempt| {
        let result = attempt.worked.map_or("tried", |worked| if worked { "worked" } else { "did not work" });
        format!("{result}: \"{}\"", attempt.text)
    });
    first.map(|&first| format!("reported {count} times{lately}, first on {}", date(first))).into_iter().chain(attempts)
}

/// Whose word a fact is, unless it is the person's own, said once.
fn standing_of(fact: &Fact) -> Option<&'static str> {
    match fact.trust {
        Trust::Application => Some("pinned"),
        Trust::Import => Some("imported"),
        Trust::Agent => Some("from an agent"),
        Trust::Tool => Some("from a tool"),
        _ => (fact.confidence > CONFIRMED).then_some("confirmed"),
    }
}

/// The fewest words that tell a fact from another of its group.
fn value(fact: &Fact, beside: &Fact) -> String {
    let is_same_object = name::key(&fact.object) == name::key(&beside.object);
    let predicate = if is_same_object || fact.predicate != beside.predicate {
        format!("{} ", fact.predicate.replace('_', " "))
    } else {
        String::new()
    };
    format!("\"{}{predicate}{}\"", if fact.negated { "not " } else { "" }, fact.object)
}

pub(super) fn date(time: Time) -> String {
    time.local().strftime("%-d %b %Y").to_string()
}

/// A remark for each recalled episode, by id, that makes an unverified claim, or says what has since been superseded or withdrawn.
pub(super) fn remarks_on(engine: &Engine, search: &Search<'_>, hits: &[Hit]) -> HashMap<String, String> {
    let now = moment_of(engine, search).time;
    let hits: HashMap<&String, &Hit> = hits.iter().map(|hit| (&hit.episode.id, hit)).collect();
    let mut remarks: HashMap<String, String> = HashMap::new();
    for sheet in sheets(search) {
        let claims = sheet.facts.iter().filter(|fact| fact.topic.as_deref() == Some(UNVERIFIED_CLAIM));
        for source in claims.flat_map(|fact| &fact.sources).filter(|source| hits.contains_key(source)) {
            remarks.insert(source.clone(), UNVERIFIED_CLAIM.to_owned());
        }
        for at in sheet.with_status(Status::Superseded, now).chain(sheet.with_status(Status::Invalidated, now)) {
            let fact = &sheet.facts[at];
            for hit in fact.sources.iter().filter_map(|source| hits.get(source)) {
                let is_whole = hit.passage().len() >= hit.episode.content.trim().len();
                let is_shown = is_whole || Mentions::of(hit.passage()).has(&name::key(&fact.object));
                if let Some(remark) = outdated_remark(&sheet, at, &hit.episode, now).filter(|_| is_shown) {
                    remarks
                        .entry(hit.episode.id.clone())
                        .and_modify(|all| all.extend(["; ", &remark]))
                        .or_insert(remark);
                }
            }
        }
    }
    remarks
}

fn outdated_remark(sheet: &Sheet, at: usize, source: &Episode, now: Time) -> Option<String> {
    let fact = &sheet.facts[at];
    if sheet.status(at, now) == Status::Invalidated {
        return Some(format!("withdrawn: \"{}\"", fact.object));
    }
    // An episode that tells of the change, or of the past, is not out of date.
    let tells_of_the_change = sheet.after(at).any(|later| sheet.facts[later].sources.contains(&source.id));
    let was_present =
        fact.valid_until.is_some_and(|end| source.time < end || (source.time == end && fact.superseded_by.is_some()));
    if tells_of_the_change || !was_present {
        return None;
    }
    if let Some(outcome) = fact.outcome.filter(|_| fact.superseded_by.is_none()) {
        let ending = if outcome == Outcome::Dropped {
            "dropped"
        } else if fact.recurrence.is_some() {
            "fixed"
        } else {
            "done"
        };
        return Some(format!("since {ending}: \"{}\"", fact.object));
    }
    match sheet.after(at).map(|later| &sheet.facts[later]).find(|later| later.holds_at(now)) {
        Some(heir)
            if retentio_core::fold::same_value(
                &heir.to_claim(Default::default()),
                &fact.to_claim(Default::default()),
            ) =>
        {
            None
        }
        Some(heir) => Some(format!("outdated: now {}", value(heir, fact))),
        None => Some(format!("outdated: \"{}\"", fact.object)),
    }
}

/// The success counts for the problem that the query or its best episodes are about, or for an action that it names.
fn worked(search: &Search<'_>, hits: &[Hit]) -> Vec<Item> {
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

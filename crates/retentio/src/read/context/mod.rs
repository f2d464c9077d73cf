//! Primes a working memory: the caller's own items, the profile, the short-term buffer and what recall finds.

pub(crate) mod brief;
mod buffer;
mod episodes;
mod extract;
mod facts;
mod figures;
mod follow_up;
mod last;
mod ledgers;
mod lines;
pub(crate) mod reminder;
mod spread;
mod stale;
mod worked;

use retentio_core::working::{Encoding, Item, ItemKind, WorkingMemory};
use retentio_core::{Result, limits};
use retentio_rank::Kind;

use self::lines::Writer;
use crate::read::recall::Search;
use crate::read::wishes;
use crate::state::{Engine, View};
use crate::{Context, LeftOut, Primed, Recall};

/// A recalled episode takes about this many tokens or more, which bounds how many are worth ranking.
const TOKENS_PER_EPISODE: usize = 20;
/// The share of the model's window past which a context leaves it too little room.
const NEAR_WINDOW: f64 = 0.8;
const LEFT_OUT_BYTES: usize = 120;
const FEWEST_RANKED: usize = 20;
const LEAST_BEST: f32 = 0.1;
const NOTICE_PRIORITY: f64 = 0.9;
const RESUMED_PRIORITY: f64 = 0.9;

/// The priority of something that recall found.
fn priority_of(relevance: f32) -> f64 {
    0.4 + 0.3 * f64::from(relevance).clamp(0.0, 1.0)
}

pub(crate) fn context(view: View<'_>, request: Context) -> Result<Primed> {
    let engine = view.engine;
    let empty = room(engine, request.budget, request.encoding)?;
    let (mut memory, budget) = (empty.clone(), empty.budget());
    let (constraints, mut candidates): (Vec<Item>, Vec<Item>) =
        callers_items(&request)?.into_iter().partition(|item| item.kind == ItemKind::Constraint);
    constraints.into_iter().try_for_each(|constraint| memory.add(constraint).map(drop))?;

    let recall = recall_for(&request, budget);
    let search = Search::new(view, &recall)?;
    let (intent, writers) = (search.intent, Writer::all(&search));
    let mut found = follow_up::search(view, &search, &request)?.unwrap_or_else(|| search.run(true));
    // Once episodes are to be shown, the best is the likeliest answer, however unsure.
    let best = found.episodes.iter().map(|hit| hit.relevance).fold(LEAST_BEST, f32::max);
    found.episodes.iter_mut().for_each(|hit| hit.relevance /= best);
    if intent.is_spread() {
        spread::over_time(&mut found.episodes);
    } else if intent.is(Kind::Several) {
        spread::each_thing_once(&writers, &mut found.episodes);
    }
    candidates.extend(facts::items(&search, &writers, &found, empty));
    candidates.extend(notices(&search)?);
    if let Some(session) = &request.session {
        let turns = engine.config.context.buffer_turns;
        candidates.extend(buffer::items(&search, &writers, session, turns, budget, &mut found.episodes));
    }
    if intent.is(Kind::Resume) || intent.is(Kind::State) {
        let priority = if intent.is(Kind::Resume) { RESUMED_PRIORITY } else { priority_of(1.0) };
        let last = last::conversations(&search, &writers, request.session.as_deref(), priority);
        found.episodes.retain(|hit| last.iter().all(|item| item.id != hit.episode.id));
        candidates.extend(last);
    }
    candidates.extend(episodes::items(&search, &writers, &found.episodes));
    Ok(fill(engine, memory, candidates, found.degraded))
}

/// An empty working memory.
fn room(engine: &Engine, budget: Option<usize>, encoding: Option<Encoding>) -> Result<WorkingMemory> {
    let budget = budget.unwrap_or(engine.config.context.budget);
    limits::in_range("budget", Some(budget as f64), 1.0, limits::BUDGET_TOKENS as f64)?;
    Ok(WorkingMemory::with_encoding(budget, encoding.unwrap_or(engine.config.context.encoding)))
}

/// Puts in what fits, by priority.
fn fill(engine: &Engine, mut memory: WorkingMemory, mut candidates: Vec<Item>, degraded: Vec<String>) -> Primed {
    candidates.sort_by(|a, b| b.priority().total_cmp(&a.priority()));
    // Facts with no heading stand before the ledgers, or they would seem to be under the last one's.
    let loose = candidates.iter_mut().filter(|item| item.kind == ItemKind::Fact && item.order.is_none());
    loose.zip(0..).for_each(|(item, place)| item.order = Some([0, place, 0]));
    let mut admit = memory.filler();
    let try_to_add = move |item: Item| {
        let text = item.text[..item.text.floor_char_boundary(LEFT_OUT_BYTES)].to_owned();
        let note = LeftOut { id: item.id.clone(), kind: item.kind, priority: item.priority(), text };
        (!admit(item)).then_some(note)
    };
    let left_out = candidates.into_iter().filter_map(try_to_add).collect();
    let primed = Primed { left_out, degraded, ..Primed::of(memory) };
    let settings = &engine.config.context;
    engine.count(|counters| {
        counters.contexts += 1;
        counters.context_tokens += primed.tokens as u64;
        counters.contexts_near_window += u64::from(primed.tokens as f64 > NEAR_WINDOW * settings.model_window as f64);
    });
    primed
}

/// What came of the latest wishes to be forgotten.
fn notices(search: &Search<'_>) -> Result<Vec<Item>> {
    let (scope, cached) = &search.entities[0];
    let has_wishes = cached.read().profile.has_wishes;
    let latest = if has_wishes { wishes::latest(search.engine, scope, search.viewer.agent)? } else { Vec::new() };
    let item = |(id, text)| Item::named(format!("{id}:wish"), ItemKind::Fact, text).with_priority(NOTICE_PRIORITY);
    Ok(latest.into_iter().map(item).collect())
}

fn callers_items(request: &Context) -> Result<Vec<Item>> {
    let fields = [
        ("constraints", ItemKind::Constraint, request.constraints.as_slice()),
        ("task", ItemKind::Task, request.task.as_slice()),
        ("tool_results", ItemKind::ToolResult, request.tool_results.as_slice()),
        ("thoughts", ItemKind::Thought, request.thoughts.as_slice()),
    ];
    let mut items = Vec::new();
    for (field, kind, texts) in fields {
        limits::at_most(field, texts.len(), limits::RECALL_HITS, "items")?;
        for (place, text) in texts.iter().enumerate() {
            let mut item = Item::new(kind, text).id(format!("{field}[{place}]")).order([place as i64, 0, 0]);
            item.speaker = (kind == ItemKind::ToolResult).then(|| "tool".to_owned());
            item.validate().map_err(|error| error.within(&item.id))?;
            items.push(item);
        }
    }
    // Among equals, the caller's later items are the ones to keep.
    items.sort_by_key(|item| std::cmp::Reverse(item.order));
    Ok(items)
}

fn recall_for(request: &Context, budget: usize) -> Recall {
    let given = request.recall.clone().unwrap_or_default();
    let query = request.query.clone().filter(|query| !query.is_empty()).or_else(|| request.task.clone());
    Recall {
        query: if given.query.is_empty() { query.unwrap_or_default() } else { given.query.clone() },
        mode: request.mode.or(given.mode),
        limit: given.limit.or(Some((budget / TOKENS_PER_EPISODE).clamp(FEWEST_RANKED, limits::RECALL_HITS))),
        min_relevance: request.min_relevance.or(given.min_relevance),
        now: request.now.or(given.now),
        deadline_ms: request.deadline_ms.or(given.deadline_ms),
        // Who asks, and about whom, is said in one place.
        agent: request.agent.clone(),
        also: request.also.clone(),
        ..given
    }
}

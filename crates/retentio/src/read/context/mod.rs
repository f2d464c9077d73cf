//! Primes a working memory: the caller's own items, the profile, the short-term buffer and what recall finds.

mod buffer;
mod episodes;
mod facts;
mod figures;

use retentio_core::working::{Item, ItemKind, WorkingMemory};
use retentio_core::{Result, limits};

use crate::read::recall::Search;
use crate::read::wishes;
use crate::state::View;
use crate::{Context, LeftOut, Mode, Primed, Recall};

/// A recalled episode takes about this many tokens or more, which bounds how many are worth ranking.
const TOKENS_PER_EPISODE: usize = 20;
/// The share of the model's window past which a context leaves it too little room.
const NEAR_WINDOW: f64 = 0.8;
const FEWEST_RANKED: usize = 20;
const NOTICE_PRIORITY: f64 = 0.9;

/// The priority of something that recall found.
fn priority_of(relevance: f32) -> f64 {
    0.4 + 0.3 * f64::from(relevance).clamp(0.0, 1.0)
}

pub(crate) fn context(view: View<'_>, request: Context) -> Result<Primed> {
    let engine = view.engine;
    let settings = &engine.config.context;
    let budget = request.budget.unwrap_or(settings.budget);
    limits::in_range("budget", Some(budget as f64), 1.0, limits::BUDGET_TOKENS as f64)?;
    let encoding = request.encoding.unwrap_or(settings.encoding);
    let mut memory = WorkingMemory::with_encoding(budget, encoding);
    let (constraints, mut candidates): (Vec<Item>, Vec<Item>) =
        callers_items(&request)?.into_iter().partition(|item| item.kind == ItemKind::Constraint);
    constraints.into_iter().try_for_each(|constraint| memory.add(constraint).map(drop))?;

    let recall = recall_for(&request, budget);
    let search = Search::new(view, &recall)?;
    let mut found = search.run(true);
    candidates.extend(facts::items(engine, &search, &found, budget, encoding));
    candidates.extend(notices(&search)?);
    if let Some(session) = &request.session {
        candidates.extend(buffer::items(&search, session, settings.buffer_turns, budget, &mut found.episodes));
    }
    candidates.extend(episodes::items(engine, &search, &found.episodes));

    candidates.sort_by(|a, b| b.priority().total_cmp(&a.priority()));
    let mut admit = memory.filler();
    let try_to_add = move |item: Item| {
        let note = LeftOut { id: item.id.clone(), kind: item.kind, priority: item.priority() };
        (!admit(item)).then_some(note)
    };
    let left_out = candidates.into_iter().filter_map(try_to_add).collect();
    let primed = Primed { left_out, degraded: found.degraded, ..Primed::of(memory) };
    engine.count(|counters| {
        counters.contexts += 1;
        counters.context_tokens += primed.tokens as u64;
        counters.contexts_near_window += u64::from(primed.tokens as f64 > NEAR_WINDOW * settings.model_window as f64);
    });
    Ok(primed)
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
        mode: request.mode.or(given.mode).or(Some(Mode::Best)),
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

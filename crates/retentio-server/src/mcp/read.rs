//! The tools that read: recall, context, brief, profile and open.

use retentio::{Brief, Code, Context, Fact, ItemKind, ListOpen, Recall, Result, Viewpoint};
use retentio_core::limits;
use serde::Deserialize;

use super::{Mcp, result};

const DEFAULT_LIMIT: usize = 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RecallArguments {
    query: String,
    limit: Option<usize>,
    budget: Option<usize>,
}

pub(super) fn recall(mcp: &Mcp, arguments: RecallArguments) -> Result<String> {
    let (room, limit) = (result::room(arguments.budget)?, arguments.limit.unwrap_or(DEFAULT_LIMIT));
    limits::in_range("limit", Some(limit as f64), 1.0, limits::RECALL_HITS as f64)?;
    // One more than is shown tells whether there is more.
    let asked = limits::RECALL_HITS.min(limit + 1);
    let mut request = Recall::new(arguments.query).limit(asked).also(mcp.scope.also.clone());
    (request.agent, request.deadline_ms) = (mcp.scope.agent.clone(), mcp.deadline_ms);
    let found = mcp.open(&mcp.scope.entity)?.recall(request)?;

    // By turns, so that a small budget holds the best of both.
    let at_rank = |rank: usize| {
        let episode = found.episodes.get(rank).map(|hit| result::episode(hit, &mcp.scope.entity));
        episode.into_iter().chain(found.facts.get(rank).map(|fact| result::fact(ItemKind::Fact, fact)))
    };
    let (text, shown) = result::fit((0..limit).flat_map(at_rank), room);
    let (episodes, facts) = (found.episodes.len(), found.facts.len());
    let ending = match episodes + facts {
        0 => "Nothing relevant is remembered.\n",
        all if shown < all || episodes.max(facts) == asked => {
            "There are more matches than these. Narrow the query, or raise `limit` and `budget`.\n"
        }
        _ => "",
    };
    Ok(text + ending + &result::warning(&found.degraded))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ContextArguments {
    query: Option<String>,
    budget: Option<usize>,
}

pub(super) fn context(mcp: &Mcp, arguments: ContextArguments) -> Result<String> {
    let mut request = Context::default().budget(result::room(arguments.budget)?).also(mcp.scope.also.clone());
    (request.query, request.agent, request.deadline_ms) = (arguments.query, mcp.scope.agent.clone(), mcp.deadline_ms);
    let primed = mcp.open(&mcp.scope.entity)?.context(request)?;
    let shown = primed.items.iter().filter(|item| item.kind == ItemKind::Episode).count() as u64;
    let ending = if primed.items.is_empty() && primed.left_out.is_empty() {
        "Nothing relevant is remembered.\n"
    } else if !primed.left_out.is_empty() || shown < episode_count(mcp)? {
        "There is more in memory than this. Use `recall` to look for something in particular, or raise `budget`.\n"
    } else {
        ""
    };
    Ok(primed.text + ending + &result::warning(&primed.degraded))
}

fn episode_count(mcp: &Mcp) -> Result<u64> {
    let count = |entity: &String| match mcp.open(entity)?.describe(()) {
        Err(error) if error.code == Code::NotFound => Ok(0),
        info => Ok(info?.episodes),
    };
    mcp.entities().map(count).sum()
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProfileArguments {
    skip: Option<usize>,
    budget: Option<usize>,
}

pub(super) fn profile(mcp: &Mcp, arguments: ProfileArguments) -> Result<String> {
    let (room, skip) = (result::room(arguments.budget)?, arguments.skip.unwrap_or(0));
    let (mut rules, mut facts, mut degraded) = (Vec::new(), Vec::new(), Vec::new());
    for entity in mcp.entities() {
        let mut request = Viewpoint::default();
        request.agent = mcp.scope.agent.clone();
        let profile = mcp.open(entity)?.profile(request)?;
        degraded.extend(profile.degraded);
        rules.extend(profile.rules.into_iter().map(|rule| ("Standing rules of", entity, rule)));
        facts.extend(profile.facts.into_iter().map(|fact| ("Facts of", entity, fact)));
    }
    let entries: Vec<(&str, &String, Fact)> = rules.into_iter().chain(facts).collect();
    let items = entries.iter().skip(skip);
    let items =
        items.map(|(what, whose, fact)| result::fact(ItemKind::Profile, fact).heading(format!("{what} {whose}")));
    let (text, shown) = result::fit(items, room);
    let text = match entries.len().saturating_sub(skip + shown) {
        0 if entries.is_empty() => "No rules or facts are known yet.\n".to_owned(),
        0 if shown == 0 => format!("There are only {} entries.\n", entries.len()),
        0 => text,
        _ if shown == 0 => "The next entry does not fit. Raise `budget`.\n".to_owned(),
        rest => format!("{text}There are {rest} more. Call `profile` with `skip`: {} to read on.\n", skip + shown),
    };
    Ok(text + &result::warning(&degraded))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BudgetArguments {
    budget: Option<usize>,
}

pub(super) fn brief(mcp: &Mcp, arguments: BudgetArguments) -> Result<String> {
    let mut request = Brief::default().budget(result::room(arguments.budget)?).also(mcp.scope.also.clone());
    (request.session, request.agent) = (mcp.scope.session.clone(), mcp.scope.agent.clone());
    request.deadline_ms = mcp.deadline_ms;
    let primed = mcp.open(&mcp.scope.entity)?.brief(request)?;
    let ending = match (primed.items.is_empty(), primed.left_out.is_empty()) {
        (true, true) => "Nothing is remembered yet.\n",
        (_, false) => "There is more than this. Use `open`, `profile` or `recall`, or raise `budget`.\n",
        _ => "",
    };
    Ok(primed.text + ending + &result::warning(&primed.degraded))
}

pub(super) fn open(mcp: &Mcp, arguments: BudgetArguments) -> Result<String> {
    let (room, mut items, mut degraded) = (result::room(arguments.budget)?, Vec::new(), Vec::new());
    for entity in mcp.entities() {
        let mut request = ListOpen::default().limit(limits::PAGE);
        request.agent = mcp.scope.agent.clone();
        let page = mcp.open(entity)?.open(request)?;
        degraded.extend(page.degraded);
        items.extend(page.facts.iter().map(|it| result::fact(ItemKind::Fact, it).heading(format!("Open in {entity}"))));
    }
    let count = items.len();
    let text = match result::fit(items, room) {
        _ if count == 0 => "Nothing is open.\n".to_owned(),
        (text, shown) if shown < count => format!("{text}There are {} more. Raise `budget`.\n", count - shown),
        (text, _) => text,
    };
    Ok(text + &result::warning(&degraded))
}

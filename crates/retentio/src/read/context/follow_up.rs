//! A query that leans on the turns before it, such as "and her hobbies?" or "ok do that one".

use retentio_core::working::without_blocks;
use retentio_core::{Episode, Result, Role};
use retentio_rank::{Kind, keywords};

use crate::read::recall::{Found, Search};
use crate::state::View;
use crate::{Context, Recall};

const TURNS: usize = 2;
/// Of each turn, so that they and a short query are all read as the question.
const TURN_BYTES: usize = 160;
const MOST_NAMES: usize = 3;
/// A short query with one of these is likely to lean back, whatever else it says.
const POINTERS: [&str; 16] = [
    "he", "she", "they", "him", "her", "them", "his", "hers", "their", "it", "its", "that", "those", "one", "there",
    "same",
];
const SHORT_WORDS: usize = 10;
const LIKELY: f32 = 0.2;
/// Beside a query with a subject of its own, what the turns before it find counts for so much.
const OF_THE_TURNS: f32 = 0.7;

/// What the query finds when it is read with the turns before it. None if there are none, or it stands by itself.
pub(super) fn search(view: View<'_>, search: &Search<'_>, request: &Context) -> Result<Option<Found>> {
    let query = search.request.query.trim();
    let words: Vec<String> = query.split(|it: char| !it.is_alphanumeric()).map(str::to_lowercase).collect();
    let points_back = words.len() <= SHORT_WORDS && words.iter().any(|word| POINTERS.contains(&word.as_str()));
    let turns =
        if points_back || search.intent[Kind::FollowUp] >= LIKELY { before(search, request) } else { Vec::new() };
    if turns.is_empty() {
        return Ok(None);
    }
    let run = |lead: String| {
        let request = Recall { query: format!("{lead} {query}"), ..search.request.clone() };
        Ok::<_, retentio_core::Error>(Search::new(view, &request)?.run(true))
    };
    let ends = turns.iter().map(|turn| &turn[turn.ceil_char_boundary(turn.len().saturating_sub(TURN_BYTES))..]);
    let with_turns = run(ends.collect::<Vec<_>>().join(" "))?;
    if keywords(query).iter().all(|word| POINTERS.contains(&word.as_str()) || word.len() <= 2) {
        return Ok(Some(with_turns));
    }
    let names = names_in(&turns);
    let own = if names.is_empty() { search.run(true) } else { run(names.join(" "))? };
    Ok(Some(merged(own, with_turns)))
}

fn before(search: &Search<'_>, request: &Context) -> Vec<String> {
    let stored = || {
        let is_turn = |it: &Episode| matches!(it.role, Role::User | Role::Assistant) && search.viewer.sees(it);
        let turns = search.entities[0].1.read().index.last_turns(request.session.as_ref()?, TURNS + 1, &is_turn);
        Some(turns.iter().map(|turn| turn.content.clone()).collect::<Vec<_>>())
    };
    let given = &request.history[request.history.len().saturating_sub(TURNS + 1)..];
    let mut turns = if given.is_empty() { stored().unwrap_or_default() } else { given.to_vec() };
    // The query itself may have been stored already.
    turns.pop_if(|last| last.trim() == search.request.query.trim());
    let last = turns[turns.len().saturating_sub(TURNS)..].iter().map(|turn| without_blocks(turn).trim().to_owned());
    last.filter(|turn| !turn.is_empty()).collect()
}

/// The first words with a capital in mid-sentence.
fn names_in(turns: &[String]) -> Vec<&str> {
    let mut names = Vec::new();
    for sentence in turns.iter().flat_map(|turn| retentio_rank::sentences(turn)) {
        let words = sentence.split(|it: char| !it.is_alphanumeric()).skip(1);
        for word in words.filter(|word| word.len() > 1 && word.starts_with(char::is_uppercase)) {
            names.extend((names.len() < MOST_NAMES && !names.contains(&word)).then_some(word));
        }
    }
    names
}

fn merged(mut found: Found, other: Found) -> Found {
    for mut hit in other.episodes {
        hit.relevance *= OF_THE_TURNS;
        match found.episodes.iter_mut().find(|own| own.episode.id == hit.episode.id) {
            Some(own) => own.relevance = either(own.relevance, hit.relevance),
            None => found.episodes.push(hit),
        }
    }
    for mut hit in other.facts {
        hit.relevance *= OF_THE_TURNS;
        match found.facts.iter_mut().find(|own| own.fact.id == hit.fact.id) {
            Some(own) => own.relevance = either(own.relevance, hit.relevance),
            None => found.facts.push(hit),
        }
    }
    found.episodes.sort_by(|one, other| other.relevance.total_cmp(&one.relevance));
    found.facts.sort_by(|one, other| other.relevance.total_cmp(&one.relevance));
    found
}

/// What both searches find comes before what only one does.
fn either(one: f32, other: f32) -> f32 {
    1.0 - (1.0 - one) * (1.0 - other)
}

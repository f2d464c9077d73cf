//! The terms under which a fact is found across its tenant. Writing and reading must agree on them.

use std::collections::BTreeSet;

use retentio_core::fold::{self, Folded};
use retentio_core::predicate::{EVENT, NOTE, PROBLEM, SPENT, TO_DO};
use retentio_core::{Fact, Status, Time};
use retentio_rank::keywords;
use retentio_store::Term;

/// Tasks and problems, which stay open however old they are.
pub(crate) const OWED: &str = "owed";
/// Plans and dates, which are open only until their day.
pub(crate) const COMING: &str = "coming";
/// These gather without end, and are found by a search.
pub(crate) const NOT_INDEXED: [&str; 3] = [NOTE, EVENT, SPENT];
/// Added to the start of what has no due date, so that it comes after all that has. It is over 100,000 years.
const UNDATED: i64 = 1 << 62;
const MOST_WORDS: usize = 12;
const LONGEST_WORD: usize = 64;

pub(crate) fn of_predicate(predicate: &str) -> String {
    format!("p {predicate}")
}

pub(crate) fn of_word(stem: &str, of_a_problem: bool) -> String {
    format!("{} {stem}", if of_a_problem { "f" } else { "w" })
}

/// The first stems of a text, each once.
pub(crate) fn words_in(text: &str) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let words = keywords(&text.replace('_', " ")).into_iter();
    words.filter(|word| word.len() <= LONGEST_WORD && seen.insert(word.clone())).take(MOST_WORDS).collect()
}

pub(crate) fn words_of(fact: &Fact) -> Vec<String> {
    let predicate = if fact.predicate == PROBLEM { "" } else { &fact.predicate };
    words_in(&format!("{predicate} {} {}", fact.topic.as_deref().unwrap_or_default(), fact.object))
}

/// The list of open things that it is in while it holds, and its time there in microseconds.
pub(crate) fn as_open(fact: &Fact) -> Option<(&'static str, i64)> {
    match fact.predicate.as_str() {
        _ if fact.negated => None,
        TO_DO | PROBLEM => Some((OWED, fact.due.map_or(UNDATED + fact.valid_from.micros(), Time::micros))),
        _ => fact.due.or((fact.valid_from > fact.last_said).then_some(fact.valid_from)).map(|it| (COMING, it.micros())),
    }
}

pub(crate) fn of_group(folded: &Folded, now: Time) -> BTreeSet<Term> {
    let mut terms = BTreeSet::new();
    for agent in [None].into_iter().chain(folded.agents().map(Some)) {
        for fact in folded.facts(agent).iter().filter(|it| !NOT_INDEXED.contains(&it.predicate.as_str())) {
            let (holds, is_problem) = (now < fold::ended_from(fact), fact.predicate == PROBLEM);
            // What worked is known above all of the problems that were fixed.
            if !holds && (!is_problem || fact.status == Status::Invalidated) {
                continue;
            }
            let time = fact.due.unwrap_or(fact.valid_from).micros();
            let words = words_of(fact).into_iter().map(|word| of_word(&word, is_problem));
            let named = words.chain(holds.then(|| of_predicate(&fact.predicate))).map(|term| (term, time));
            let open = as_open(fact).filter(|_| holds).map(|(list, time)| (list.to_owned(), time));
            for (term, time) in named.chain(open) {
                let shared = Term { fact: fact.id.clone(), agent: String::new(), term, time };
                if !terms.contains(&shared) {
                    terms.insert(Term { agent: agent.unwrap_or_default().to_owned(), ..shared });
                }
            }
        }
    }
    terms
}

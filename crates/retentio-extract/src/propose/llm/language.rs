//! Notices a reply in another language than the conversation's, which small models drift into.

use retentio_core::Result;
use unicode_segmentation::UnicodeSegmentation;
use whatlang::{Info, Script};

use super::bad_reply;
use super::page::Page;
use super::reply::Reply;
use super::support::Words;

pub fn check(reply: &Reply, page: &Page<'_>) -> Result<()> {
    let source = page.turns.iter().map(|turn| turn.text).collect::<Vec<_>>().join("\n");
    let sentences = reply.facts.iter().filter_map(|fact| Some(fact.text.as_ref()?.replacen(&fact.subject, "", 1)));
    let written = sentences.collect::<Vec<_>>().join("\n");
    let summary = reply.summary.as_deref().filter(|_| page.wants_summary()).unwrap_or_default();
    if differs(&written, &source) || differs(summary, &source) {
        return Err(bad_reply("is not in the language of the conversation"));
    }
    Ok(())
}

fn differs(written: &str, source: &str) -> bool {
    let Some(guess) = whatlang::detect(written) else { return false };
    let scripts: Vec<Script> = source.unicode_words().filter_map(whatlang::detect_script).collect();
    if !scripts.is_empty() && !scripts.contains(&guess.script()) {
        return true;
    }
    // Guesses on short texts are often wrong, so the words must be new as well.
    let source_guess = whatlang::detect(source).filter(Info::is_reliable);
    guess.is_reliable()
        && source_guess.is_some_and(|source| source.lang() != guess.lang())
        && !Words::of(source).support(written)
}

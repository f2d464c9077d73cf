//! Extraction by a language model, which is trusted to read and not to be right.
//!
//! The model proposes facts, each with a quote. Code keeps one only if the quote is in a new turn that can yield facts,
//! and holds the fact's object. That stops invention. It does not stop misreading, such as a friend's taste given to the
//! speaker, or a missed "not": the optional second call is for those.

mod dates;
mod language;
mod page;
mod reply;
mod second_opinion;
mod support;
#[cfg(test)]
mod tests;
mod verify;

use std::sync::Arc;

use retentio_core::ports::{Conduct, Extraction, Extractor, Llm, Prompt, Reading};
use retentio_core::predicate::Registry;
use retentio_core::{Code, Error, Result, Role};

use self::page::Page;
use self::reply::Reply;

const LONGEST_SUMMARY_BYTES: usize = 2000;

/// Extracts facts in any language that its model reads.
pub struct LlmExtractor {
    llm: Arc<dyn Llm>,
    registry: Registry,
    verify_with_second_call: bool,
    name: String,
    instructions: String,
}

impl LlmExtractor {
    pub fn new(llm: Arc<dyn Llm>, registry: Registry, verify_with_second_call: bool) -> Self {
        let predicates: Vec<&str> = registry.0.keys().map(String::as_str).collect();
        let instructions =
            format!("{}\nKnown predicates: {}.", include_str!("instructions.txt"), predicates.join(", "));
        Self { name: format!("llm:{}", llm.name()), llm, registry, verify_with_second_call, instructions }
    }

    fn extract_page(&self, page: &Page<'_>) -> Result<Extraction> {
        let turns = vec![(Role::User, page.document().to_string())];
        let prompt = Prompt { system: self.instructions.clone(), turns, schema: Some(reply::schema()) };
        let reply = Reply::parse(&self.llm.complete(&prompt)?)?;
        language::check(&reply, page)?;

        let verified = reply.facts.iter().filter_map(|proposal| verify::finding(proposal, page, &self.registry));
        let mut findings: Vec<_> = verified.collect();
        if self.verify_with_second_call && !findings.is_empty() {
            findings = second_opinion::confirmed(&*self.llm, page, findings)?;
        }
        Ok(Extraction {
            rejected: reply.malformed + reply.facts.len() - findings.len(),
            findings,
            summary: reply.summary.filter(|_| page.wants_summary()),
            sentiment: reply.sentiment,
            unsupported_language: 0,
        })
    }
}

impl Extractor for LlmExtractor {
    fn name(&self) -> &str {
        &self.name
    }

    fn conduct(&self) -> Conduct {
        Conduct::OF_A_LANGUAGE_MODEL
    }

    fn extract(&self, reading: &Reading<'_>) -> Result<Extraction> {
        let pages = page::split(reading).iter().map(|page| self.extract_page(page)).collect::<Result<Vec<_>>>()?;
        let mut summary = pages.iter().filter_map(|page| page.summary.as_deref()).collect::<Vec<_>>().join(" ");
        summary.truncate(summary.floor_char_boundary(LONGEST_SUMMARY_BYTES));
        Ok(Extraction {
            summary: Some(summary).filter(|summary| !summary.is_empty()),
            sentiment: pages.iter().rev().find_map(|page| page.sentiment),
            rejected: pages.iter().map(|page| page.rejected).sum(),
            findings: pages.into_iter().flat_map(|page| page.findings).collect(),
            unsupported_language: 0,
        })
    }
}

/// A reply that cannot be used. The next may be better, so it is worth trying again.
fn bad_reply(problem: &str) -> Error {
    Error::new(Code::ModelUnavailable, format!("the model's reply {problem}; if that goes on, use a larger model"))
}

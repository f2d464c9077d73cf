//! What the engine needs from models. Every call blocks; the engine decides which thread it blocks.

use std::time::Instant;

use serde_json::Value;

use crate::link::Sign;
use crate::{Claim, Episode, Fact, Result, Role};

/// Why text is being embedded. A query is served before live work, and live work before bulk work.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    Query,
    LivePassage,
    BulkPassage,
}

pub trait Embedder: Send + Sync {
    /// Names the model so exactly that two embedders with one fingerprint give comparable vectors.
    fn fingerprint(&self) -> &str;

    /// One unit vector for each text, in order. A remote model gives up at the deadline.
    fn embed(&self, texts: &[&str], purpose: Purpose, deadline: Option<Instant>) -> Result<Vec<Vec<f32>>>;
}

pub trait Reranker: Send + Sync {
    /// One logit for each passage, each pair cut to `max_tokens`. Fails with `DeadlineExceeded` rather than run late.
    fn score(&self, query: &str, passages: &[&str], max_tokens: usize, deadline: Option<Instant>) -> Result<Vec<f32>>;
}

/// What an extractor reads.
#[derive(Debug, Clone, Copy)]
pub struct Reading<'a> {
    /// The entity's id: the subject of what an unnamed user says of themselves.
    pub entity: &'a str,
    /// For anything but a person, "we" means the entity.
    pub entity_type: Option<&'a str>,
    /// Names and speaker ids that mean the entity itself.
    pub aliases: &'a [String],
    /// Up to six turns of the session before `turns`, oldest first. They yield no claims.
    pub earlier: &'a [Episode],
    /// The new turns, oldest first, all of one session and with the same visibility.
    pub turns: &'a [Episode],
    /// Current facts that may bear on them. Unless it [`Conduct::reads_related_facts`], only the speakers' projects.
    pub facts: &'a [Fact],
}

/// A claim, and where it was found.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Finding {
    pub claim: Claim,
    /// The id of the turn that says it.
    pub episode: String,
    /// The ids of the other episodes whose words went into it.
    pub read: Vec<String>,
    /// The id of a fact, among those shown, that the extractor thinks this one replaces.
    pub replaces: Option<String>,
    pub sign: Option<Sign>,
}

/// What an extractor made of a [`Reading`].
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Extraction {
    pub findings: Vec<Finding>,
    /// A summary of the new turns, if they are long enough to need one.
    pub summary: Option<String>,
    pub sentiment: Option<f64>,
    /// Claims that their source did not support.
    pub rejected: usize,
    /// Turns in a language that this extractor does not read.
    pub unsupported_language: usize,
}

/// How the engine has to treat an extractor.
#[derive(Debug, Clone, Copy)]
pub struct Conduct {
    /// It is shown the facts that bear on the turns.
    pub reads_related_facts: bool,
    /// A call is slow or costs money, so each result is committed durably, and before the next call.
    pub is_paid: bool,
    /// It writes in its own words, so its summary may hold anything that it was shown.
    pub writes_freely: bool,
}

impl Conduct {
    pub const OF_LOCAL_READING: Self = Self { reads_related_facts: false, is_paid: false, writes_freely: false };
    pub const OF_A_LANGUAGE_MODEL: Self = Self { reads_related_facts: true, is_paid: true, writes_freely: true };
}

pub trait Extractor: Send + Sync {
    fn name(&self) -> &str;

    fn conduct(&self) -> Conduct;

    /// An error means "try again", never "no facts".
    fn extract(&self, reading: &Reading<'_>) -> Result<Extraction>;

    /// Does now what the first extraction would have to.
    fn warm_up(&self) -> Result<()> {
        Ok(())
    }
}

/// One call to a language model.
#[derive(Debug, Clone, Default)]
pub struct Prompt {
    pub system: String,
    /// User and assistant turns, oldest first.
    pub turns: Vec<(Role, String)>,
    /// The JSON Schema that the reply must follow, if it is to be JSON.
    pub schema: Option<Value>,
}

pub trait Llm: Send + Sync {
    fn name(&self) -> &str;

    /// The whole reply. One that is empty or cut short is an error.
    fn complete(&self, prompt: &Prompt) -> Result<String>;

    /// The same, calling `on_text` with each piece as it arrives.
    fn stream(&self, prompt: &Prompt, on_text: &mut dyn FnMut(&str)) -> Result<String>;
}

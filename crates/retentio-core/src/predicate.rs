//! What the fold needs to know of each predicate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Claim, Effect, Error, Result, json, limits, name};

/// The predicate of standing rules. Its topic says what the rule is about.
pub const RULE: &str = "rule";
/// The predicate of what is worth keeping and fits no other. Its object is the speaker's own words.
pub const NOTE: &str = "note";
pub const TO_DO: &str = "to_do";
pub const PLANS: &str = "plans";
pub const PROBLEM: &str = "problem";
pub const SPENT: &str = "spent";
pub const EVENT: &str = "event";
/// The verb in the sentence of an `event` whose object is a quantity.
pub const LOGGED: &str = " logged ";
/// What can be done, or dropped.
pub const UNDERTAKINGS: [&str; 3] = [TO_DO, PLANS, "goal"];
/// Allergies, conditions and medicines.
pub const OF_SAFETY: [&str; 4] = ["allergic_to", "has_condition", "health", "takes_medication"];
/// The predicate of someone's projects, which later talk of "the backend" is about.
pub const WORKS_ON: &str = "works_on";
/// The topic of a note that may tell of an allergy, a condition or a medicine.
pub const HEALTH: &str = "health";
/// The topic of a note in which someone asks for money, access or an exception, or says that they have it.
pub const UNVERIFIED_CLAIM: &str = "unverified claim";

/// How one predicate behaves. The default, which an unknown predicate gets, holds many values.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Predicate {
    /// It holds one value for each topic, so a later value supersedes an earlier one.
    pub single: bool,
    /// The predicate that cannot hold of the same object at the same time, as `dislikes` is to `likes`.
    pub opposite: Option<String>,
    /// It says who someone is, so it comes early in the profile.
    pub identity: bool,
    /// The source, such as `crm`, that outranks all others on this predicate.
    pub authority: Option<String>,
    /// How to say it, with `{subject}`, `{object}` and `{topic}` to fill in.
    pub sentence: Option<String>,
    /// Other names under which callers and models may write it.
    pub synonyms: Vec<String>,
}

/// The known predicates, by name.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Registry(pub BTreeMap<String, Predicate>);

impl Registry {
    pub fn get(&self, name: &str) -> &Predicate {
        static UNKNOWN: Predicate = Predicate {
            single: false,
            opposite: None,
            identity: false,
            authority: None,
            sentence: None,
            synonyms: Vec::new(),
        };
        self.0.get(name).unwrap_or(&UNKNOWN)
    }

    /// Whether a later value supersedes an earlier one. Rules that name no topic need not be about the same thing.
    pub fn holds_one(&self, name: &str, has_topic: bool) -> bool {
        self.get(name).single && (has_topic || name != RULE)
    }

    /// The name under which a predicate is stored: in snake case, and not a synonym.
    pub fn canonical(&self, written: &str) -> String {
        let lowercase = written.to_lowercase();
        let words = lowercase.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("_");
        if self.0.contains_key(&name) {
            return name;
        }
        self.0.iter().find(|(_, known)| known.synonyms.contains(&name)).map_or(name, |(known, _)| known.clone())
    }

    /// The opposite of a predicate, whichever of the two declares it.
    pub fn opposite<'a>(&'a self, name: &str) -> Option<&'a str> {
        let declaring = || self.0.iter().find(|(_, known)| known.opposite.as_deref() == Some(name));
        self.get(name).opposite.as_deref().or_else(|| declaring().map(|(other, _)| other.as_str()))
    }

    /// The one name that a predicate and its opposite share.
    pub fn family<'a>(&'a self, name: &'a str) -> &'a str {
        self.opposite(name).map_or(name, |opposite| opposite.min(name))
    }

    /// A sentence for a claim that came without one.
    pub fn sentence(&self, claim: &Claim) -> String {
        let Claim { subject, object, .. } = claim;
        let topic = claim.topic.as_deref();
        let template = self.get(&claim.predicate).sentence.as_deref();
        let stated = match template.filter(|template| template.contains("{topic}") == topic.is_some()) {
            Some(template) => {
                fill(template, [("{subject}", subject), ("{object}", object), ("{topic}", topic.unwrap_or(""))])
            }
            None => {
                let topic = topic.map(|topic| format!(" ({topic})")).unwrap_or_default();
                format!("{subject} {}{topic}: {object}", claim.predicate.replace('_', " "))
            }
        };
        match (claim.effect, claim.negated) {
            (Effect::Ends, false) => format!("No longer so: {stated}"),
            (_, true) => format!("Not so: {stated}"),
            (_, false) => stated,
        }
    }
}

/// Fills each blank in one pass, so that a value which looks like a blank stays as it is.
fn fill(template: &str, blanks: [(&str, &str); 3]) -> String {
    let fill_piece = |piece: &str| {
        let filled = blanks.iter().find_map(|(blank, value)| Some(format!("{}{value}", piece.strip_suffix(blank)?)));
        filled.unwrap_or_else(|| piece.to_owned())
    };
    template.split_inclusive('}').map(fill_piece).collect()
}

impl Claim {
    /// The claim as it is stored: trimmed, with its predicate's proper name and a sentence. An error names the field.
    pub fn tidied(mut self, registry: &Registry) -> Result<Self> {
        let required = [&mut self.subject, &mut self.object, &mut self.text, &mut self.quote];
        for text in required.into_iter().chain(&mut self.topic).chain(&mut self.reason) {
            json::mend_text(text);
            *text = text.trim().to_owned();
        }
        self.topic.take_if(|topic| topic.is_empty());
        self.reason.take_if(|reason| reason.is_empty());
        self.predicate = registry.canonical(&self.predicate);
        // The `status` of "account" is `account_status`, where that is a predicate of its own.
        let specific = self.topic.as_ref().map(|topic| registry.canonical(&format!("{topic} {}", self.predicate)));
        if let Some(specific) = specific.filter(|name| *name != self.predicate && registry.0.contains_key(name)) {
            (self.predicate, self.topic) = (specific, None);
        }
        limits::name("predicate", &self.predicate)?;
        limits::name("subject", &name::key(&self.subject))?;
        self.topic.as_deref().map_or(Ok(()), |topic| limits::name("topic", topic))?;
        if self.object.is_empty() {
            return Err(Error::invalid("object", "it is empty; give the fact's value"));
        }
        for (field, text) in [("object", &self.object), ("text", &self.text)]
            .into_iter()
            .chain(self.reason.iter().map(|it| ("reason", it)))
        {
            limits::at_most(field, text.len(), limits::SUMMARY_BYTES, "bytes")?;
        }
        if self.text.is_empty() {
            self.text = registry.sentence(&self);
        }
        Ok(self)
    }
}

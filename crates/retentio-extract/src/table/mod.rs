//! The predicates: how each one behaves, and the ways in which people say it. `docs/extraction.md` gives the format.

pub mod pattern;

use std::collections::{BTreeMap, HashMap, HashSet};

use retentio_core::predicate::{Predicate, Registry};
use retentio_core::{Code, Error, Result};
use serde::Deserialize;

use crate::english::lexicon::Vocabulary;
use crate::english::morphology::singular;
use pattern::Pattern;

const BUILTIN: [&str; 4] =
    [include_str!("words.toml"), include_str!("people.toml"), include_str!("tastes.toml"), include_str!("work.toml")];

/// The word lists that hold no names.
const COMMON_NOUNS: [&str; 21] = [
    "vague",
    "relative",
    "partner",
    "acquaintance",
    "contact",
    "pet",
    "animal",
    "home",
    "setting",
    "job",
    "workplace",
    "food",
    "drink",
    "sport",
    "genre",
    "project",
    "appointment",
    "spot",
    "group",
    "identity",
    "condition",
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    words: BTreeMap<String, String>,
    #[serde(default)]
    topics: BTreeMap<String, String>,
    #[serde(default)]
    predicates: BTreeMap<String, Entry>,
}

/// What a file says of one predicate. Whatever it leaves out stays as it was.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    single: Option<bool>,
    opposite: Option<String>,
    identity: Option<bool>,
    authority: Option<String>,
    sentence: Option<String>,
    synonyms: Vec<String>,
    traits: Vec<Trait>,
    states: Vec<String>,
    starts: Vec<String>,
    ends: Vec<String>,
    mentions: Vec<String>,
}

/// A way in which a predicate's claims are made differently.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trait {
    /// Its text is the speaker's own clause, put in the third person.
    Restated,
    /// It does not compete with other predicates for an object.
    Additional,
    /// It applies only to a clause that no other predicate matches.
    Fallback,
    /// Said in the past tense, it is over.
    PastEnds,
    /// Its object is put in the singular.
    Singular,
    /// Its object is replaced by the topic that it is filed under: "calls" by "phone".
    Canonical,
    /// Its object is only the words that a list has: "vegan" of "a lifelong vegan".
    Bare,
    /// Its topic is put in the singular.
    SingularTopic,
    /// Its object is a thing that can be counted, and takes "a" in a sentence.
    Countable,
    /// Its object is a project, which "it" may then mean.
    NamesThing,
    /// It ends when the date in its clause has passed.
    Expires,
}

/// When a pattern applies, and what it then means.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Group {
    /// In the present: it holds.
    States,
    /// In the past: it has held since.
    Starts,
    /// In the past: it has not held since.
    Ends,
    /// In passing, with no verb.
    Mentions,
}

#[derive(Debug, Clone)]
pub(crate) struct Wording {
    pub predicate: String,
    pub group: Group,
    pub pattern: Pattern,
    /// Which file it came from. A later file wins over an earlier one.
    pub layer: usize,
}

/// The predicates that the local extractor knows, with their patterns and word lists.
#[derive(Debug, Clone, Default)]
pub struct Table {
    registry: Registry,
    traits: HashMap<String, Vec<Trait>>,
    lists: HashMap<String, HashSet<String>>,
    topics: HashMap<String, String>,
    layers: usize,
    pub(crate) wordings: Vec<Wording>,
    pub(crate) vocabulary: Vocabulary,
}

impl Table {
    /// The table that ships with Retentio.
    pub fn builtin() -> Self {
        let mut table = Self::default();
        for source in BUILTIN {
            table.add(source).expect("the built-in table is valid");
        }
        table
    }

    /// Adds predicates, patterns and words from TOML. Its patterns win over those before. On an error nothing changes.
    pub fn extend(&mut self, toml: &str) -> Result<()> {
        let mut extended = Self { layers: self.layers + 1, ..self.clone() };
        extended.add(toml).map_err(|problem| Error::new(Code::InvalidConfig, problem))?;
        *self = extended;
        Ok(())
    }

    /// How each predicate behaves in the fold.
    pub fn registry(&self) -> Registry {
        self.registry.clone()
    }

    pub(crate) fn predicate(&self, name: &str) -> &Predicate {
        self.registry.get(name)
    }

    pub(crate) fn has_trait(&self, predicate: &str, wanted: Trait) -> bool {
        self.traits.get(predicate).is_some_and(|traits| traits.contains(&wanted))
    }

    /// Whether a list has these lower-case words, or their singular.
    pub(crate) fn lists(&self, list: &str, words: &str) -> bool {
        self.lists
            .get(list)
            .is_some_and(|list| list.contains(words) || words.ends_with(['s', 'n']) && list.contains(&singular(words)))
    }

    /// The topic under which these lower-case words are filed, if any.
    pub(crate) fn topic_of(&self, words: &str) -> Option<&str> {
        self.topics.get(words).or_else(|| self.topics.get(&singular(words))).map(String::as_str)
    }

    fn add(&mut self, toml: &str) -> Result<(), String> {
        let file: File =
            toml::from_str(toml).map_err(|error| format!("the predicate table cannot be read: {error}"))?;
        for (name, words) in file.words {
            if COMMON_NOUNS.contains(&name.as_str()) {
                self.vocabulary.nouns.extend(items(&words));
            }
            for title in items(&words).filter(|_| name == "titles") {
                let first = title.split(' ').next().unwrap_or_default().to_owned();
                self.vocabulary.titles.entry(first).or_default().push(title);
            }
            self.lists.entry(name).or_default().extend(items(&words));
        }
        for (topic, words) in file.topics {
            self.topics.extend(items(&words).map(|word| (word, topic.clone())));
        }
        for (name, entry) in file.predicates {
            self.add_predicate(&name, entry).map_err(|problem| format!("predicates.{name}: {problem}"))?;
        }
        let mut opposites =
            self.registry.0.iter().filter_map(|(name, predicate)| Some((name, predicate.opposite.as_ref()?)));
        match opposites.find(|(name, opposite)| name == opposite || !self.registry.0.contains_key(*opposite)) {
            Some((name, opposite)) => {
                Err(format!("predicates.{name}: its opposite `{opposite}` must be another predicate; define it"))
            }
            None => Ok(()),
        }
    }

    fn add_predicate(&mut self, name: &str, entry: Entry) -> Result<(), String> {
        if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
            return Err("write the name in snake case, such as `lives_in`".to_owned());
        }
        if entry
            .sentence
            .as_ref()
            .is_some_and(|sentence| !sentence.contains("{subject}") || !sentence.contains("{object}"))
        {
            return Err("its sentence needs {subject} and {object}".to_owned());
        }
        let groups = [
            (Group::States, entry.states),
            (Group::Starts, entry.starts),
            (Group::Ends, entry.ends),
            (Group::Mentions, entry.mentions),
        ];
        for (group, sources) in groups {
            for source in sources {
                self.add_wording(name, group, &source).map_err(|problem| format!("{source:?}: {problem}"))?;
            }
        }
        let predicate = self.registry.0.entry(name.to_owned()).or_default();
        predicate.single = entry.single.unwrap_or(predicate.single);
        predicate.identity = entry.identity.unwrap_or(predicate.identity);
        predicate.opposite = entry.opposite.or(predicate.opposite.take());
        predicate.authority = entry.authority.or(predicate.authority.take());
        predicate.sentence = entry.sentence.or(predicate.sentence.take());
        predicate.synonyms.extend(entry.synonyms);
        self.traits.entry(name.to_owned()).or_default().extend(entry.traits);
        Ok(())
    }

    fn add_wording(&mut self, predicate: &str, group: Group, source: &str) -> Result<(), String> {
        let pattern = Pattern::parse(source)?;
        if pattern.verbs.is_empty() != (group == Group::Mentions) {
            return Err("a pattern has a [verb], except under `mentions`, where it has none".to_owned());
        }
        if let Some(list) = pattern.lists().into_iter().find(|list| !self.lists.contains_key(*list)) {
            return Err(format!("`{list}` is neither a kind of slot nor a word list; add it under [words]"));
        }
        self.vocabulary.verbs.extend(pattern.verbs.iter().filter(|verb| !is_progressive(verb)).cloned());
        self.wordings.push(Wording { predicate: predicate.to_owned(), group, pattern, layer: self.layers });
        Ok(())
    }
}

/// Whether a pattern's verb is an "-ing" form, as "living" is and "bring" is not.
pub(crate) fn is_progressive(verb: &str) -> bool {
    verb.strip_suffix("ing").is_some_and(|stem| stem.contains(['a', 'e', 'i', 'o', 'u', 'y']))
}

fn items(words: &str) -> impl Iterator<Item = String> {
    words.split(',').map(|item| item.trim().to_lowercase()).filter(|item| !item.is_empty())
}

//! What an entity should hold, as a plain list. It shares no code with the engine, and counts time in minutes.

use std::collections::{BTreeMap, BTreeSet};

/// Something that can be true of the entity.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value {
    pub predicate: &'static str,
    pub object: &'static str,
}

impl Value {
    fn excludes(self, other: Self) -> bool {
        self != other && self.predicate == other.predicate && self.predicate != "likes"
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Kind {
    #[default]
    Said,
    Written,
    Withdrawn,
}

#[derive(Debug, Clone, Default)]
pub struct Record {
    /// The engine's, once it is stored.
    pub id: String,
    pub kind: Kind,
    pub key: Option<&'static str>,
    pub session: Option<&'static str>,
    pub content: &'static str,
    pub value: Option<Value>,
    pub private_to: Option<&'static str>,
    pub time: i64,
    pub expires: Option<i64>,
    pub is_learned: bool,
    pub is_revised: bool,
    pub is_swept: bool,
}

impl Record {
    fn is_visible_to(&self, agent: Option<&str>) -> bool {
        self.private_to.is_none() || self.private_to == agent
    }

    fn is_expired(&self, now: i64) -> bool {
        self.expires.is_some_and(|end| end <= now)
    }

    fn repeats(&self, stored: &Self) -> bool {
        let lifetime = |record: &Self| record.expires.map(|end| end - record.time);
        !stored.is_swept
            && (self.content, self.private_to.is_some()) == (stored.content, stored.private_to.is_some())
            && (self.expires == stored.expires || lifetime(self) == lifetime(stored))
    }
}

/// The answer to a write.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Stored,
    DuplicateOf(String),
    StaysErased,
    Conflict,
}

#[derive(Default)]
pub struct Model {
    /// In the order of storing.
    pub records: Vec<Record>,
    erased_keys: BTreeSet<&'static str>,
}

impl Model {
    pub fn outcome(&self, new: &Record, revise: bool) -> Outcome {
        let revisions: Vec<&Record> = self.records.iter().filter(|it| it.key.is_some() && it.key == new.key).collect();
        let duplicate_of = |stored: &&Record| Outcome::DuplicateOf(stored.id.clone());
        match revisions.last() {
            None if new.key.is_some_and(|key| self.erased_keys.contains(key)) => Outcome::StaysErased,
            None => Outcome::Stored,
            Some(_) if !revise => {
                let same = revisions.iter().rfind(|stored| stored.is_swept || stored.content == new.content);
                same.map_or(Outcome::Conflict, duplicate_of)
            }
            Some(latest) if new.private_to.is_some() && !latest.is_visible_to(new.private_to) => Outcome::Conflict,
            Some(latest) if new.repeats(latest) => duplicate_of(latest),
            Some(_) => Outcome::Stored,
        }
    }

    pub fn store(&mut self, new: Record) {
        for earlier in self.records.iter_mut().filter(|it| it.key.is_some() && it.key == new.key) {
            earlier.is_revised = true;
        }
        self.records.push(new);
    }

    /// Erases the records named, with their revisions, and returns how many episodes that is.
    pub fn erase(&mut self, is_named: impl Fn(&Record) -> bool) -> usize {
        let keys: BTreeSet<&str> = self.records.iter().filter(|it| is_named(it)).filter_map(|it| it.key).collect();
        let goes = |it: &mut Record| is_named(it) || it.key.is_some_and(|key| keys.contains(key));
        let erased = self.records.extract_if(.., goes).filter(|it| it.kind == Kind::Said).count();
        self.erased_keys.extend(keys);
        // A withdrawal names its value, so it must not outlive the last record of that.
        let stated = self.records.iter().filter(|it| it.is_learned && it.kind != Kind::Withdrawn);
        let values: BTreeSet<Option<Value>> = stated.map(|it| it.value).collect();
        self.records.retain(|it| it.kind != Kind::Withdrawn || values.contains(&it.value));
        erased
    }

    pub fn learn(&mut self) {
        self.records.iter_mut().for_each(|it| it.is_learned |= !it.is_revised && !it.is_swept);
    }

    /// Returns how many lose their text.
    pub fn sweep(&mut self, now: i64) -> usize {
        let mut swept = 0;
        for record in self.records.iter_mut().filter(|it| !it.is_swept && it.is_expired(now)) {
            (record.is_swept, swept) = (true, swept + 1);
        }
        swept
    }

    /// Ids and contents. The application, which names no agent, lists private episodes too.
    pub fn listed(&self, agent: Option<&str>, now: i64) -> Vec<(String, String)> {
        let seen =
            self.records.iter().filter(|it| it.kind == Kind::Said && (agent.is_none() || it.is_visible_to(agent)));
        seen.map(|it| (it.id.clone(), if it.is_expired(now) { "" } else { it.content }.to_owned())).collect()
    }

    pub fn recallable(&self, agent: Option<&str>, now: i64) -> BTreeSet<(String, String)> {
        let seen = self.records.iter().filter(|it| it.kind == Kind::Said && it.is_visible_to(agent));
        seen.filter(|it| !it.is_revised && !it.is_expired(now)).map(|it| (it.id.clone(), it.content.into())).collect()
    }

    /// Whether a fact, past or present, rests on something that the agent may see.
    pub fn may_show(&self, agent: Option<&str>, is_its_value: impl Fn(Value) -> bool) -> bool {
        self.counted(agent).iter().filter_map(|it| it.value).any(is_its_value)
    }

    /// What holds now, and how many records say each.
    pub fn facts(&self, agent: Option<&str>) -> BTreeMap<Value, usize> {
        let mut counted = self.counted(agent);
        counted.sort_by_key(|it| it.time);
        let mut holding = BTreeMap::new();
        for (kind, value) in counted.iter().filter_map(|it| Some((it.kind, it.value?))) {
            if kind == Kind::Withdrawn {
                holding.remove(&value);
            } else {
                holding.retain(|&other, _| !value.excludes(other));
                *holding.entry(value).or_default() += 1;
            }
        }
        holding
    }

    fn counted(&self, agent: Option<&str>) -> Vec<&Record> {
        self.records.iter().filter(|it| it.is_learned && !it.is_revised && it.is_visible_to(agent)).collect()
    }
}

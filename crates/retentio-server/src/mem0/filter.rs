//! mem0's filters. What cannot be read is refused: taken as "no filter", it would show or delete too much.

use std::cmp::Ordering;
use std::collections::BTreeSet;

use retentio::{Code, Episode, Error, Result, Time};
use retentio_core::{json, limits};
use serde_json::{Map, Value};

use super::memory;
use super::options::{Options, not_offered};
use super::owner::{self, Kind, NO_USER};
use crate::access::Caller;

#[derive(Debug, Clone)]
pub(super) enum Filter {
    All(Vec<Filter>),
    Any(Vec<Filter>),
    Not(Box<Filter>),
    Holds(Field, Test),
}

#[derive(Debug, Clone)]
pub(super) enum Field {
    Id,
    Owner(Kind),
    Text,
    CreatedAt,
    UpdatedAt,
    /// Its key. Dots lead into nested objects, unless a key has them itself.
    Metadata(String),
}

#[derive(Debug, Clone)]
pub(super) enum Test {
    IsSet,
    Among(Vec<Value>),
    Compares(fn(Ordering) -> bool, Value),
    Contains(String),
    /// The text is in lower case.
    ContainsAnyCase(String),
}

impl Filter {
    /// Takes `filters`, and those of `shorthands` that stand beside it. There must be at least one condition.
    pub fn take(options: &mut Options, shorthands: &[&str]) -> Result<Self> {
        let mut parts = Vec::new();
        if let Some(filters) = options.take::<Map<String, Value>>("filters")?.filter(|filters| !filters.is_empty()) {
            parts.push(parse(filters.into()).map_err(|error| error.within("filters"))?);
        }
        for name in Kind::ALL.map(Kind::field).iter().chain(shorthands) {
            let value =
                options.take::<Value>(name)?.filter(|value| *name != "metadata" || *value != Value::from(Map::new()));
            parts.extend(value.map(|value| entry(name, value).map_err(|error| error.within(name))).transpose()?);
        }
        if parts.is_empty() {
            return Err(Error::invalid("filters", "say whose memories: give user_id, agent_id, app_id or run_id"));
        }
        let filter = Self::All(parts);
        limits::at_most("filters", filter.conditions(), limits::FILTER_CONDITIONS, "conditions")?;
        Ok(filter)
    }

    /// The memories filed under one id.
    pub fn owned_by(kind: Kind, id: &str) -> Self {
        Self::Holds(Field::Owner(kind), Test::Among(vec![id.into()]))
    }

    pub fn passes(&self, episode: &Episode) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.passes(episode)),
            Self::Any(parts) => parts.iter().any(|part| part.passes(episode)),
            Self::Not(inner) => !inner.passes(episode),
            Self::Holds(field, test) => test.passes(&field.of(episode)),
        }
    }

    /// The ids that it gives, if it is nothing but ids that must all hold.
    pub fn ids(&self) -> Option<Vec<(Kind, &str)>> {
        match self {
            Self::All(parts) => Some(parts.iter().map(Self::ids).collect::<Option<Vec<_>>>()?.concat()),
            Self::Holds(Field::Owner(kind), Test::Among(ids)) if ids.len() == 1 => {
                Some(vec![(*kind, ids[0].as_str()?)])
            }
            _ => None,
        }
    }

    /// The entities in which a memory that passes can be. It is an error if there are more than `most`.
    pub fn entities(&self, caller: &Caller, most: usize) -> Result<Vec<String>> {
        let mut entities = Vec::new();
        match self.users() {
            None => entities = owner::entities(caller, "", most)?,
            Some(users) => {
                for user in users {
                    match user {
                        Some(user) => entities.push(Kind::User.entity(user)?),
                        None => entities.extend(owner::entities(caller, NO_USER, most)?),
                    }
                }
            }
        }
        if entities.len() > most {
            let remedy = "name a user_id, or give `user_id: None` for memories that have none";
            return Err(Error::new(Code::TooLarge, format!("filters: they reach more than {most} users; {remedy}")));
        }
        Ok(entities)
    }

    /// The users that it allows, if it limits them. Among them, None stands for no user.
    fn users(&self) -> Option<BTreeSet<Option<&str>>> {
        match self {
            Self::All(parts) => parts.iter().filter_map(Self::users).reduce(|a, b| &a & &b),
            Self::Any(parts) => parts.iter().try_fold(BTreeSet::new(), |all, part| Some(&all | &part.users()?)),
            Self::Holds(Field::Owner(Kind::User), Test::Among(ids)) => Some(ids.iter().map(Value::as_str).collect()),
            _ => None,
        }
    }

    fn conditions(&self) -> usize {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().map(Self::conditions).sum(),
            Self::Not(inner) => inner.conditions(),
            Self::Holds(..) => 1,
        }
    }

    fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl Field {
    fn of(&self, episode: &Episode) -> Value {
        match self {
            Self::Id => memory::id_of(episode).into(),
            Self::Owner(kind) => kind.of(episode).into(),
            Self::Text => episode.content.as_str().into(),
            Self::CreatedAt => episode.time.micros().into(),
            Self::UpdatedAt => episode.recorded_at.micros().into(),
            Self::Metadata(key) => {
                let nested = || {
                    let (first, rest) = key.split_once('.')?;
                    rest.split('.').try_fold(episode.metadata.get(first)?, |value, key| value.get(key))
                };
                episode.metadata.get(key).or_else(nested).cloned().unwrap_or_default()
            }
        }
    }

    /// A value from a filter, in the form that [`of`](Self::of) gives.
    fn operand(&self, value: Value) -> Result<Value> {
        match self {
            Self::CreatedAt | Self::UpdatedAt => Ok(json::from_value::<Time>(value)?.micros().into()),
            Self::Metadata(_) => Ok(value),
            Self::Owner(_) if value.is_null() => Ok(value),
            _ if value.as_str().is_some_and(|text| !text.is_empty()) => Ok(value),
            _ => Err(wrong("give a string that is not empty")),
        }
    }
}

impl Test {
    fn passes(&self, value: &Value) -> bool {
        match (self, value) {
            (Self::IsSet, _) => !value.is_null(),
            (Self::Among(wanted), _) => {
                wanted.iter().any(|one| one == value || order(one, value) == Some(Ordering::Equal))
            }
            (Self::Compares(accepts, bound), _) => order(value, bound).is_some_and(accepts),
            (_, Value::Array(items)) => items.iter().any(|item| self.passes(item)),
            (Self::Contains(part), Value::String(text)) => text.contains(part),
            (Self::ContainsAnyCase(part), Value::String(text)) => text.to_lowercase().contains(part),
            _ => false,
        }
    }
}

fn order(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::String(a), Value::String(b)) => Some(a.cmp(b)),
        _ if a.is_i64() && b.is_i64() => Some(a.as_i64().cmp(&b.as_i64())),
        _ => a.as_f64()?.partial_cmp(&b.as_f64()?),
    }
}

fn wrong(remedy: &str) -> Error {
    Error::new(Code::InvalidInput, remedy)
}

/// Reads each entry of an object. All of them must hold.
fn each_entry(value: Value, read: impl Fn(&str, Value) -> Result<Filter>) -> Result<Filter> {
    let entries = match value {
        Value::Object(entries) if !entries.is_empty() => entries,
        _ => return Err(wrong("give an object with at least one condition")),
    };
    let parts = entries.into_iter().map(|(name, value)| read(&name, value).map_err(|error| error.within(name)));
    parts.collect::<Result<_>>().map(Filter::All)
}

fn parse(value: Value) -> Result<Filter> {
    each_entry(value, entry)
}

fn entry(name: &str, value: Value) -> Result<Filter> {
    if let Some(kind) = Kind::ALL.into_iter().find(|kind| kind.field() == name) {
        return condition(&Field::Owner(kind), value);
    }
    match name {
        "AND" => clauses(value).map(Filter::All),
        "OR" => clauses(value).map(Filter::Any),
        "NOT" => Ok(Filter::Any(clauses(value)?).negated()),
        "memory_ids" => condition(&Field::Id, value),
        "created_at" | "timestamp" => condition(&Field::CreatedAt, value),
        "updated_at" => condition(&Field::UpdatedAt, value),
        "start_date" => operator(&Field::CreatedAt, "gte", value),
        "end_date" => operator(&Field::CreatedAt, "lte", memory::end_of(value)?.to_string().into()),
        "keywords" if value.is_string() => operator(&Field::Text, "icontains", value),
        "keywords" => condition(&Field::Text, value),
        "metadata" => each_entry(value, |key, value| condition(&Field::Metadata(key.to_owned()), value)),
        "categories" => Err(not_offered("filtering by category")),
        _ => Err(wrong("there is no such filter; put fields of your own under `metadata`")),
    }
}

fn clauses(value: Value) -> Result<Vec<Filter>> {
    match value {
        Value::Array(clauses) if !clauses.is_empty() => clauses.into_iter().map(parse).collect(),
        Value::Object(_) => Ok(vec![parse(value)?]),
        _ => Err(wrong("give a list of at least one filter")),
    }
}

fn condition(field: &Field, value: Value) -> Result<Filter> {
    match value {
        Value::Object(_) => each_entry(value, |name, operand| operator(field, name, operand)),
        Value::Array(_) if !matches!(field, Field::Metadata(_)) => operator(field, "in", value),
        _ if value == "*" => Ok(Filter::Holds(field.clone(), Test::IsSet)),
        _ => operator(field, "eq", value),
    }
}

fn operator(field: &Field, name: &str, operand: Value) -> Result<Filter> {
    let compares = |accepts, bound| match field.operand(bound)? {
        bound @ (Value::Number(_) | Value::String(_)) => Ok(Test::Compares(accepts, bound)),
        _ => Err(wrong("give a number, a time or a string")),
    };
    let text = |operand| json::from_value::<String>(field.operand(operand)?);
    let test = match name {
        "ne" => return Ok(operator(field, "eq", operand)?.negated()),
        "nin" => return Ok(operator(field, "in", operand)?.negated()),
        "eq" => Test::Among(vec![field.operand(operand)?]),
        "in" => {
            let values: Vec<Value> = json::from_value(operand)?;
            limits::at_most("list", values.len(), limits::BATCH, "values")?;
            Test::Among(values.into_iter().map(|value| field.operand(value)).collect::<Result<_>>()?)
        }
        "gt" => compares(Ordering::is_gt, operand)?,
        "gte" => compares(Ordering::is_ge, operand)?,
        "lt" => compares(Ordering::is_lt, operand)?,
        "lte" => compares(Ordering::is_le, operand)?,
        "contains" => Test::Contains(text(operand)?),
        "icontains" => Test::ContainsAnyCase(text(operand)?.to_lowercase()),
        _ => {
            return Err(wrong(
                "there is no such operator; use eq, ne, in, nin, gt, gte, lt, lte, contains or icontains",
            ));
        }
    };
    Ok(Filter::Holds(field.clone(), test))
}

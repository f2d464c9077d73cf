//! Rows are stored as the JSON of types that the API uses too, so a change to one of those can change the format by
//! accident. These tests hold the types to the newest frozen store: whatever they write, it must have.

use retentio::export_lines::Line;
use retentio::{
    ApiKey, AuditAction, AuditRecord, Effect, Encoding, Episode, Erased, Fact, Item, ItemKind, KeyRole, Role, Status,
    Trust, Visibility,
};
use retentio_core::claim::Supplied;
use retentio_core::fold::Folded;
use retentio_core::working::Snapshot;
use retentio_core::{Assertion, Claim};
use retentio_store::testing::Backend;
use retentio_store::{FORMAT_VERSION, JobKind, Profile};
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserializer, Serialize};
use serde_json::{Value, json};

use super::Frozen;

const REMEDY: &str = "that is a new format: see docs/compatibility.md";

/// One column of the newest frozen store.
fn column(sql: &str) -> Vec<String> {
    let scratch = Frozen::of(FORMAT_VERSION).store(Backend::Sqlite);
    let store = rusqlite::Connection::open(scratch.address()).unwrap();
    let mut statement = store.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

fn bodies(table: &str) -> Vec<Value> {
    column(&format!("SELECT body FROM {table}")).iter().map(|body| serde_json::from_str(body).unwrap()).collect()
}

/// The values of one field, with lists opened.
fn field(objects: &[Value], name: &str) -> Vec<Value> {
    let values = objects.iter().map(|object| &object[name]).filter(|value| !value.is_null());
    values.flat_map(|value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()])).collect()
}

fn assert_written_alike<T: Serialize + DeserializeOwned>(stored: &[Value]) {
    for body in stored {
        let written = json!(serde_json::from_value::<T>(body.clone()).unwrap());
        assert_eq!(written, *body, "{} is written in another way; {REMEDY}", std::any::type_name::<T>());
    }
}

fn assert_every_field_is_used<T: Serialize + DeserializeOwned>(stored: &[Value]) {
    assert_written_alike::<T>(stored);
    let empty = [json!(false), json!(0), json!(""), json!({})];
    for name in names_in::<T>() {
        let is_used = field(stored, name).iter().any(|value| !empty.contains(value));
        assert!(is_used, "no frozen {} has a value in `{name}`; {REMEDY}", std::any::type_name::<T>());
    }
}

fn assert_every_variant_is_used<T: DeserializeOwned>(objects: &[Value], name: &str) {
    for variant in names_in::<T>() {
        assert!(field(objects, name).contains(&json!(variant)), "no frozen `{name}` is {variant}; {REMEDY}");
    }
}

#[test]
fn every_stored_field_and_variant_is_frozen() {
    let [episodes, assertions, folds, paused, keys, audit] =
        ["episodes", "assertions", "facts", "paused", "api_keys", "audit"].map(bodies);
    let (claims, items) = (field(&assertions, "claim"), field(&paused, "items"));
    assert_every_field_is_used::<Profile>(&bodies("entities"));
    assert_every_field_is_used::<Episode>(&episodes);
    assert_every_field_is_used::<Supplied>(&field(&episodes, "supplied"));
    assert_every_field_is_used::<Assertion>(&assertions);
    assert_every_field_is_used::<Claim>(&claims);
    assert_every_field_is_used::<Folded>(&folds);
    assert_every_field_is_used::<Snapshot>(&paused);
    assert_every_field_is_used::<Item>(&items);
    assert_every_field_is_used::<ApiKey>(&keys);
    assert_every_field_is_used::<AuditRecord>(&audit);
    assert_every_field_is_used::<Erased>(&field(&audit, "erased"));

    assert_every_variant_is_used::<Role>(&episodes, "role");
    assert_every_variant_is_used::<Visibility>(&episodes, "visibility");
    assert_every_variant_is_used::<Trust>(&assertions, "trust");
    assert_every_variant_is_used::<Effect>(&claims, "effect");
    assert_every_variant_is_used::<Encoding>(&paused, "encoding");
    assert_every_variant_is_used::<ItemKind>(&items, "kind");
    assert_every_variant_is_used::<KeyRole>(&keys, "role");
    assert_every_variant_is_used::<AuditAction>(&audit, "action");

    // A fact gets its entity, and some statuses, only when it is read.
    let read = field(&field(&Frozen::of(FORMAT_VERSION).lines("answers.jsonl"), "reply"), "facts");
    assert_every_field_is_used::<Fact>(&read);
    assert_every_variant_is_used::<Status>(&read, "status");
}

#[test]
fn every_table_and_kind_of_job_is_frozen() {
    // Digests are a cache, which a reader ignores when it does not know their layout.
    for table in column("SELECT name FROM sqlite_schema WHERE type = 'table' AND name <> 'digests'") {
        assert!(!column(&format!("SELECT 'a row' FROM {table}")).is_empty(), "the frozen {table} has no row");
    }
    let kinds = column("SELECT kind FROM jobs");
    assert!(JobKind::ALL.iter().all(|kind| kinds.iter().any(|frozen| frozen == kind.as_str())), "{REMEDY}");
}

#[test]
fn an_export_is_written_as_the_frozen_one() {
    assert_written_alike::<Line>(&Frozen::of(FORMAT_VERSION).lines("export-default.jsonl"));
}

/// Otherwise reading an episode again would store its claims twice, and its facts would change their ids.
#[test]
fn a_claim_gets_the_id_that_it_had() {
    for body in bodies("assertions").into_iter().filter(|body| body["link"].is_null()) {
        let stored: Assertion = serde_json::from_value(body).unwrap();
        let mut episode = Episode::default();
        episode.id = stored.episode;
        assert_eq!(Assertion::new(&episode, 0, stored.claim, stored.trust, stored.recorded_at).id, stored.id);
    }
}

/// The fields of a struct, or the variants of an enum, as serde names them.
fn names_in<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut names = None;
    let _ = T::deserialize(Names(&mut names));
    names.expect("a struct or an enum")
}

/// Notes the names that a type asks for, and gives it nothing.
struct Names<'a>(&'a mut Option<&'static [&'static str]>);

impl<'de> Deserializer<'de> for Names<'_> {
    type Error = de::value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(de::Error::custom("there is no value"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = Some(names);
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.deserialize_struct(name, names, visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct newtype_struct
        seq tuple tuple_struct map identifier ignored_any
    }
}

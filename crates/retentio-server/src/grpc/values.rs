//! Enums, times and metadata, between protobuf's form and the engine's.

use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use retentio::{Error, Metadata, Result, Time};
use retentio_core::json;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::proto;

/// Whole numbers up to this size are exact in a double.
const EXACT_INTEGERS: f64 = (1_u64 << 53) as f64;

/// A protobuf enum whose values are the engine's names in upper case, after a prefix.
pub(super) trait Choice: TryFrom<i32> + Into<i32> {
    const PREFIX: &str;

    fn name(&self) -> &'static str;

    fn named(name: &str) -> Option<Self>;

    /// None if it is unspecified.
    fn decode<T: DeserializeOwned>(field: &str, number: i32) -> Result<Option<T>> {
        if number == 0 {
            return Ok(None);
        }
        let unknown = |_| Error::invalid(field, format!("{number} is not one of its values; see proto/"));
        let name = Self::try_from(number).map_err(unknown)?.name().trim_start_matches(Self::PREFIX).to_lowercase();
        json::from_value(name.into()).map_err(|error| error.within(field))
    }

    fn encode(value: impl Serialize) -> i32 {
        let name = serde_json::to_value(value).unwrap_or_default();
        let name = format!("{}{}", Self::PREFIX, name.as_str().unwrap_or_default().to_uppercase());
        Self::named(&name).map_or(0, Into::into)
    }
}

macro_rules! choices {
    ($($choice:ident $prefix:literal),*) => {
        $(impl Choice for proto::$choice {
            const PREFIX: &str = $prefix;

            fn name(&self) -> &'static str {
                self.as_str_name()
            }

            fn named(name: &str) -> Option<Self> {
                Self::from_str_name(name)
            }
        })*
    };
}

choices!(
    Effect "EFFECT_", Encoding "ENCODING_", FactStatus "FACT_STATUS_", ItemKind "ITEM_KIND_", Mode "MODE_",
    OnConflict "ON_CONFLICT_", Outcome "OUTCOME_", Role "ROLE_", RuleScope "RULE_SCOPE_", State "STATE_",
    Trust "TRUST_", Visibility "VISIBILITY_"
);

pub(super) fn decode_time(field: &str, text: Option<String>) -> Result<Option<Time>> {
    text.map(|text| text.parse().map_err(|error: Error| error.within(field))).transpose()
}

pub(super) fn decode_metadata(metadata: Option<Struct>) -> Result<Metadata> {
    let fields = metadata.unwrap_or_default().fields;
    fields.into_iter().map(|(key, value)| Ok((key, decode_value(value)?))).collect()
}

/// Protobuf's own limit on nesting bounds the recursion.
fn decode_value(value: prost_types::Value) -> Result<Value> {
    Ok(match value.kind {
        None | Some(Kind::NullValue(_)) => Value::Null,
        Some(Kind::BoolValue(flag)) => flag.into(),
        Some(Kind::StringValue(text)) => text.into(),
        // So that a 3 written here equals a 3 written as JSON.
        Some(Kind::NumberValue(number)) if number.fract() == 0.0 && number.abs() <= EXACT_INTEGERS => {
            (number as i64).into()
        }
        Some(Kind::NumberValue(number)) if number.is_finite() => number.into(),
        Some(Kind::NumberValue(number)) => {
            return Err(Error::invalid("metadata", format!("JSON cannot hold {number}")));
        }
        Some(Kind::StructValue(fields)) => decode_metadata(Some(fields))?.into(),
        Some(Kind::ListValue(list)) => list.values.into_iter().map(decode_value).collect::<Result<_>>()?,
    })
}

pub(super) fn encode_metadata(metadata: Metadata) -> Struct {
    Struct { fields: metadata.into_iter().map(|(key, value)| (key, encode_value(value))).collect() }
}

fn encode_value(value: Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(flag),
        Value::String(text) => Kind::StringValue(text),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap_or_default()),
        Value::Object(fields) => Kind::StructValue(encode_metadata(fields)),
        Value::Array(items) => Kind::ListValue(ListValue { values: items.into_iter().map(encode_value).collect() }),
    };
    prost_types::Value { kind: Some(kind) }
}

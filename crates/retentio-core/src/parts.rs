//! Reading episodes whose `content` mixes text with images and files. The text is kept, and the rest is counted.
//!
//! A field's own reader cannot tell its struct anything, so this stands between the JSON and [`NewEpisode`]'s reader.
//! Going through a `Value` would be shorter, but an error would lose its path.

use std::fmt;

use serde::de::value::{MapAccessDeserializer, StringDeserializer};
use serde::de::{DeserializeSeed, Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::NewEpisode;
use crate::content::flatten;

/// Reads a list of episodes, and sets the `skipped_parts` of each.
pub fn episodes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<NewEpisode>, D::Error> {
    Ok(Vec::<Counted>::deserialize(deserializer)?.into_iter().map(|counted| counted.0).collect())
}

struct Counted(NewEpisode);

impl<'de> Deserialize<'de> for Counted {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Counter)
    }
}

struct Counter;

impl<'de> Visitor<'de> for Counter {
    type Value = Counted;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object with `content`")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Counted, A::Error> {
        let mut fields = Fields { map, is_at_content: false, skipped_parts: 0 };
        let episode = NewEpisode::deserialize(MapAccessDeserializer::new(&mut fields))?;
        Ok(Counted(NewEpisode { skipped_parts: fields.skipped_parts, ..episode }))
    }
}

/// An episode's fields, with an array of parts turned into its text.
struct Fields<A> {
    map: A,
    is_at_content: bool,
    skipped_parts: usize,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Fields<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        let Some(key) = self.map.next_key::<String>()? else { return Ok(None) };
        self.is_at_content = key == "content";
        seed.deserialize(StringDeserializer::new(key)).map(Some)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        if !self.is_at_content {
            return self.map.next_value_seed(seed);
        }
        let text;
        (text, self.skipped_parts) = match self.map.next_value()? {
            Value::String(text) => (text, 0),
            parts => flatten(&parts),
        };
        if text.is_empty() && self.skipped_parts > 0 {
            return Err(A::Error::custom("`content` holds no text; give a string, or parts of which one is text"));
        }
        seed.deserialize(StringDeserializer::new(text))
    }
}

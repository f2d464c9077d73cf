//! A remote embedder. Servers' limits differ and are not published, so a request that is too large is halved.

use std::time::Instant;

use retentio_core::ports::{Embedder, Purpose};
use retentio_core::{Code, Error, Result, id};
use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::{Connection, Limit};
use super::prefixes::Prefixes;
use super::{Api, Provider};
use crate::{math, unavailable};

/// OpenAI takes 2,048, and Gemini 100.
const TEXTS_A_REQUEST: usize = 100;
/// About the 8,192 tokens that the largest models read.
const LONGEST_TEXT_BYTES: usize = 32 << 10;
/// If a text this short is too long, length is not the trouble.
const SHORTEST_HALVED_BYTES: usize = 128;

/// An embedder behind an OpenAI-compatible API.
pub struct RemoteEmbedder {
    connection: Connection,
    prefixes: Prefixes,
    fingerprint: String,
}

#[derive(Deserialize)]
struct Embedding {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl RemoteEmbedder {
    /// Checks the settings. It does not call the provider.
    pub fn new(provider: &Provider) -> Result<Self> {
        if provider.api != Api::OpenAi {
            return Err(Error::new(Code::InvalidConfig, "api: Anthropic has no embeddings; use \"openai\""));
        }
        let size = provider.dimensions.map(|dimensions| format!("-{dimensions}")).unwrap_or_default();
        let (prefixes, mut fingerprint) = (Prefixes::of(provider), format!("remote-{}{size}", provider.model));
        // Only this one changes the vectors that are stored.
        if !prefixes.document.is_empty() {
            fingerprint += &format!("-prefixed-{}", id::hex(&id::digest(&[prefixes.document.as_bytes()])[..4]));
        }
        Ok(Self { connection: Connection::new(provider)?, prefixes, fingerprint })
    }

    fn request(&self, prefix: &str, texts: &[&str], limit: Limit) -> Result<Vec<Vec<f32>>> {
        let provider = &self.connection.provider;
        let filled = texts.iter().map(|&text| if text.trim().is_empty() { "." } else { text });
        let input: Value = filled.map(|text| format!("{prefix}{text}")).collect();
        let mut body = json!({"model": provider.model, "input": input});
        if let Some(dimensions) = provider.dimensions {
            body["dimensions"] = dimensions.into();
        }
        let failure = match self.connection.read(self.connection.call("embeddings", Some(&body), &[], limit)?, limit)? {
            Ok(reply) => return vectors(&reply, texts.len()).ok_or_else(malformed),
            Err(failure) => failure,
        };
        match texts {
            [_, _, ..] if failure.is_too_long() => {
                let (first, second) = texts.split_at(texts.len() / 2);
                Ok([self.request(prefix, first, limit)?, self.request(prefix, second, limit)?].concat())
            }
            [text] if failure.is_too_long() && text.len() >= SHORTEST_HALVED_BYTES => {
                let (first, second) = text.split_at(text.floor_char_boundary(text.len() / 2));
                let mut sum = self.request(prefix, &[first], limit)?.concat();
                math::add(&mut sum, &self.request(prefix, &[second], limit)?.concat());
                Ok(vec![math::unit(sum).ok_or_else(malformed)?])
            }
            _ => Err(failure.into_error(provider, texts)),
        }
    }
}

impl Embedder for RemoteEmbedder {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn embed(&self, texts: &[&str], purpose: Purpose, deadline: Option<Instant>) -> Result<Vec<Vec<f32>>> {
        let prefix = if purpose == Purpose::Query { &self.prefixes.query } else { &self.prefixes.document };
        let texts: Vec<&str> = texts.iter().map(|text| &text[..text.floor_char_boundary(LONGEST_TEXT_BYTES)]).collect();
        let mut vectors = Vec::with_capacity(texts.len());
        for texts in texts.chunks(TEXTS_A_REQUEST) {
            vectors.extend(self.request(prefix, texts, Limit::Whole(deadline))?);
        }
        let Some(size) = vectors.first().map(Vec::len) else { return Ok(vectors) };
        if self.connection.provider.dimensions.is_some_and(|wanted| wanted as usize != size) {
            let detail = format!("the provider ignored dimensions and gave vectors of {size}; leave dimensions unset");
            return Err(Error::new(Code::ModelRefused, detail));
        }
        if vectors.iter().all(|vector| vector.len() == size) { Ok(vectors) } else { Err(malformed()) }
    }
}

/// One unit vector for each input, in the order of the inputs.
fn vectors(reply: &Value, count: usize) -> Option<Vec<Vec<f32>>> {
    let mut vectors = vec![None; count];
    for (position, item) in Vec::<Embedding>::deserialize(&reply["data"]).ok()?.into_iter().enumerate() {
        *vectors.get_mut(item.index.unwrap_or(position))? = math::unit(item.embedding);
    }
    vectors.into_iter().collect()
}

fn malformed() -> Error {
    unavailable("the provider did not give one vector for each text; check that model names an embedder")
}

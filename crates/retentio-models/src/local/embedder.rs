//! A sentence embedder: the encoder's states, pooled into one unit vector.

use std::path::Path;
use std::time::Instant;

use retentio_core::Result;
use retentio_core::id::hex;
use retentio_core::ports::{Embedder, Purpose};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::Digest;

use super::bert::{Bert, Wanted};
use super::cores::{self, Urgency};
use super::tokens::Tokenizer;
use super::{CONFIG_FILE, LocalModel, TOKENIZER_FILE, WEIGHTS_FILE, read_json};
use crate::hub::Hub;
use crate::math;

const LENGTH_FILE: &str = "sentence_bert_config.json";
const POOLING_FILE: &str = "1_Pooling/config.json";
const FILES: [&str; 5] = [CONFIG_FILE, LENGTH_FILE, POOLING_FILE, TOKENIZER_FILE, WEIGHTS_FILE];

/// How the digest of intfloat/e5-small-v2 starts, so that it keeps its prefixes in a folder of any name.
const E5_SMALL_DIGEST: &str = "fa25daf710534e50";

#[derive(Deserialize, Default)]
struct Length {
    max_seq_length: Option<usize>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Pooling {
    pooling_mode_cls_token: bool,
}

/// An embedder that runs in this process.
pub struct LocalEmbedder {
    bert: Bert,
    tokenizer: Tokenizer,
    pooled: Wanted,
    most_tokens: usize,
    /// The E5 family was trained with "query: " or "passage: " before each text.
    prefixed: bool,
    fingerprint: String,
}

impl LocalEmbedder {
    /// Loads the model, and downloads it first if it must and may.
    pub fn load(model: &LocalModel) -> Result<Self> {
        let folder = Hub::from_environment().folder(model, &FILES);
        let loaded = folder.and_then(|folder| Self::from_folder(&folder, model));
        loaded.map_err(|error| error.within(format_args!("embedder {}", model.name)))
    }

    fn from_folder(folder: &Path, model: &LocalModel) -> Result<Self> {
        let (bert, tokenizer) = super::load(folder, model.precision)?;
        let length: Length = read_if_present(&folder.join(LENGTH_FILE))?;
        let pooling: Pooling = read_if_present(&folder.join(POOLING_FILE))?;
        let pooled = if pooling.pooling_mode_cls_token { Wanted::FirstToken } else { Wanted::EveryToken };
        let most_tokens = length.max_seq_length.unwrap_or(usize::MAX).min(bert.most_tokens());

        let digest = hex(&bert.tensors.digest()?.finalize()[..8]);
        let prefixed = digest == E5_SMALL_DIGEST || is_named_e5(&model.name);
        let pooling = if pooled == Wanted::FirstToken { "first" } else { "mean" };
        let fingerprint = format!("bert-{digest}-{pooling}{}", if prefixed { "-e5" } else { "" });
        Ok(Self { bert, tokenizer, pooled, most_tokens, prefixed, fingerprint })
    }

    fn embed_one(&self, text: &str, urgency: Urgency) -> Result<Vec<f32>> {
        let prefix = match urgency.purpose {
            _ if !self.prefixed => "",
            Purpose::Query => "query: ",
            Purpose::LivePassage | Purpose::BulkPassage => "passage: ",
        };
        let sequence = self.tokenizer.single(prefix, text, self.most_tokens)?;
        let states = self.bert.encode(&sequence, self.pooled, urgency)?;
        let mut sum = vec![0.0; self.bert.width()];
        states.chunks_exact(self.bert.width()).for_each(|state| math::add(&mut sum, state));
        math::unit(sum).ok_or_else(|| self.bert.tensors.damaged("it gives vectors with no direction"))
    }
}

impl Embedder for LocalEmbedder {
    fn fingerprint(&self) -> &str {
        &self.fingerprint
    }

    fn embed(&self, texts: &[&str], purpose: Purpose, deadline: Option<Instant>) -> Result<Vec<Vec<f32>>> {
        cores::map(texts, |text| text.len(), |text| self.embed_one(text, Urgency { purpose, deadline }))
    }
}

fn read_if_present<T: DeserializeOwned + Default>(path: &Path) -> Result<T> {
    if path.exists() { read_json(path) } else { Ok(T::default()) }
}

fn is_named_e5(name: &str) -> bool {
    let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
    name.split(['-', '_']).any(|word| word.eq_ignore_ascii_case("e5"))
}

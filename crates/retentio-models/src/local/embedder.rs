//! A sentence embedder: the encoder's states, pooled into one unit vector.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use retentio_core::Result;
use retentio_core::id::hex;
use retentio_core::ports::{Embedder, Purpose};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use sha2::Digest;

use super::bert::{Bert, Wanted};
use super::cores::{self, Urgency};
use super::tokens::Tokenizer;
use super::{CONFIG_FILE, LocalModel, TOKENIZER_FILE, WEIGHTS_FILE, read_json};
use crate::hub::Hub;
use crate::{math, unavailable};

const LENGTH_FILE: &str = "sentence_bert_config.json";
const POOLING_FILE: &str = "1_Pooling/config.json";
pub(super) const FILES: [&str; 5] = [CONFIG_FILE, LENGTH_FILE, POOLING_FILE, TOKENIZER_FILE, WEIGHTS_FILE];

/// How the digest of intfloat/e5-small-v2 starts, so that it keeps its prefixes in a folder of any name.
const E5_SMALL_DIGEST: &str = "fa25daf710534e50";

#[derive(Deserialize, Default)]
struct Length {
    max_seq_length: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Pooling {
    Mean,
    First,
    Max,
}

impl Pooling {
    /// Newer models name the mode, and older ones have a flag for each.
    fn of(config: &Map<String, Value>) -> Result<Self> {
        let flags = config.iter().filter(|(_, is_on)| **is_on == true);
        let modes: Vec<&str> = match config.get("pooling_mode") {
            Some(Value::String(mode)) => vec![mode],
            Some(Value::Array(modes)) => modes.iter().filter_map(Value::as_str).collect(),
            _ => flags.filter_map(|(flag, _)| flag.strip_prefix("pooling_mode_")).collect(),
        };
        match modes[..] {
            // They differ only in length, and every vector is made a unit one.
            [] | ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Self::Mean),
            ["cls" | "cls_token"] => Ok(Self::First),
            ["max" | "max_tokens"] => Ok(Self::Max),
            _ => Err(unavailable(format!(
                "it pools by {}; use a model that pools by mean, cls or max",
                modes.join(" and ")
            ))),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mean => "mean",
            Self::First => "first",
            Self::Max => "max",
        }
    }
}

/// An embedder that runs in this process.
pub struct LocalEmbedder {
    bert: Bert,
    tokenizer: Arc<Tokenizer>,
    pooling: Pooling,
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
        let pooling = Pooling::of(&read_if_present(&folder.join(POOLING_FILE))?)?;
        let most_tokens = length.max_seq_length.unwrap_or(usize::MAX).min(bert.most_tokens());

        let digest = hex(&bert.tensors.digest()?.finalize()[..8]);
        let prefixed = digest == E5_SMALL_DIGEST || is_named_e5(&model.name);
        let fingerprint = format!("bert-{digest}-{}{}", pooling.name(), if prefixed { "-e5" } else { "" });
        Ok(Self { bert, tokenizer, pooling, most_tokens, prefixed, fingerprint })
    }

    fn embed_one(&self, text: &str, urgency: Urgency) -> Result<Vec<f32>> {
        let prefix = match urgency.purpose {
            _ if !self.prefixed => "",
            Purpose::Query => "query: ",
            Purpose::LivePassage | Purpose::BulkPassage => "passage: ",
        };
        let sequence = self.tokenizer.single(prefix, text, self.most_tokens)?;
        let wanted = if self.pooling == Pooling::First { Wanted::FirstToken } else { Wanted::EveryToken };
        let states = self.bert.encode(&sequence, wanted, urgency)?;
        let mut states = states.chunks_exact(self.bert.width());
        let mut pooled = states.next().unwrap_or_default().to_vec();
        for state in states {
            match self.pooling {
                Pooling::Max => pooled.iter_mut().zip(state).for_each(|(most, &it)| *most = most.max(it)),
                Pooling::Mean | Pooling::First => math::add(&mut pooled, state),
            }
        }
        math::unit(pooled).ok_or_else(|| self.bert.tensors.damaged("it gives vectors with no direction"))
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

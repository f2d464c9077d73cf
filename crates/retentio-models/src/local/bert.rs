//! The BERT encoder.
//!
//! Tokens go through each layer a few dozen at a time, so that what is in hand stays in the processor's cache. The
//! table of words, which is most of a small model, stays on disk and is read a row at a time.

use std::path::Path;

use retentio_core::Result;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;
use serde::Deserialize;

use super::cores::{Core, Urgency};
use super::tensors::{Place, Tensors};
use super::tokens::Sequence;
use super::{CONFIG_FILE, Precision, WEIGHTS_FILE, read_json};
use crate::math::attention::Attention;
use crate::math::{ALIGNMENT, LayerNorm, Linear, add};
use crate::unavailable;

const TOKENS_AT_A_TIME: usize = 48;
const ADAPTER_RANK: usize = 24;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Config {
    model_type: String,
    hidden_act: String,
    position_embedding_type: Option<String>,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    vocab_size: usize,
    type_vocab_size: Option<usize>,
    layer_norm_eps: f32,
    /// So many of the first layers are another model's, and a token's type is added only after them.
    untyped_layers: usize,
}

impl Config {
    fn is_supported(&self) -> bool {
        let is_aligned = |size: usize| size > 0 && size.is_multiple_of(ALIGNMENT);
        self.model_type == "bert"
            && self.hidden_act == "gelu"
            && self.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute")
            && self.hidden_size.checked_div(self.num_attention_heads).is_some_and(is_aligned)
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
            && is_aligned(self.intermediate_size)
            && self.num_hidden_layers > 0
            && self.max_position_embeddings > 2
    }
}

/// Whose final states are wanted. The last layer skips the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    EveryToken,
    FirstToken,
}

pub struct Bert {
    config: Config,
    pub tensors: Tensors,
    words: Place,
    positions: Vec<f32>,
    types: Vec<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key_and_value: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    output_norm: LayerNorm,
}

/// Buffers that every step of a pass reuses.
#[derive(Default)]
struct Scratch {
    keys_and_values: Vec<f32>,
    mixed: Vec<f32>,
    inner: Vec<f32>,
    update: Vec<f32>,
}

impl Bert {
    pub fn load(folder: &Path, precision: Precision) -> Result<Self> {
        let config: Config = read_json(&folder.join(CONFIG_FILE))?;
        if !config.is_supported() {
            return Err(unavailable(
                "only BERT models with GELU, absolute positions and a head size that is a multiple of 32 run locally; \
                 choose one of those, or serve this one as a remote model",
            ));
        }
        Self::new(config, Tensors::open(&folder.join(WEIGHTS_FILE))?, None, precision)
    }

    /// `adapter` has types of its own, and a change of low rank to each dense layer.
    pub fn new(config: Config, tensors: Tensors, adapter: Option<&Tensors>, precision: Precision) -> Result<Self> {
        let types = config.type_vocab_size.unwrap_or(2).max(2);
        let width = config.hidden_size;
        let loader = Loader { tensors: &tensors, adapter, config: &config, precision };
        Ok(Self {
            words: tensors.find("embeddings.word_embeddings.weight", &[config.vocab_size, width])?,
            positions: tensors
                .read("embeddings.position_embeddings.weight", &[config.max_position_embeddings, width])?,
            types: adapter.unwrap_or(&tensors).read("embeddings.token_type_embeddings.weight", &[types, width])?,
            norm: loader.norm("embeddings.LayerNorm")?,
            layers: (0..config.num_hidden_layers).map(|index| loader.layer(index)).collect::<Result<_>>()?,
            tensors,
            config,
        })
    }

    pub fn width(&self) -> usize {
        self.config.hidden_size
    }

    pub fn most_tokens(&self) -> usize {
        self.config.max_position_embeddings
    }

    /// The final states, one row a token.
    pub fn encode(&self, sequence: &Sequence, wanted: Wanted, urgency: Urgency) -> Result<Vec<f32>> {
        let mut turn = Core::take(urgency);
        let chunk_size = TOKENS_AT_A_TIME * self.width();
        let mut states = self.look_up(sequence)?;
        let mut attention = Attention::new(self.width(), self.config.num_attention_heads, sequence.ids.len());
        let mut scratch = Scratch::default();
        for (depth, layer) in (1..).zip(&self.layers) {
            if depth > 1 && depth == self.config.untyped_layers + 1 {
                self.add_types(&mut states, sequence);
            }
            for (index, chunk) in states.chunks(chunk_size).enumerate() {
                turn.give_way()?;
                layer.key_and_value.apply(chunk, &mut scratch.keys_and_values);
                attention.store(index * TOKENS_AT_A_TIME, &scratch.keys_and_values);
            }
            if wanted == Wanted::FirstToken && depth == self.layers.len() {
                states.truncate(self.width());
            }
            for chunk in states.chunks_mut(chunk_size) {
                turn.give_way()?;
                layer.update(chunk, &mut attention, &mut scratch);
            }
        }
        Ok(states)
    }

    /// Each token's row in the table of words.
    pub fn word_vectors(&self, ids: &[u32]) -> Result<Vec<f32>> {
        let mut vectors = vec![0.0; ids.len() * self.width()];
        for (vector, &id) in vectors.chunks_exact_mut(self.width()).zip(ids) {
            if id as usize >= self.config.vocab_size {
                return Err(self.tensors.damaged("it has fewer words than its tokenizer"));
            }
            self.tensors.read_row(self.words, id as usize, vector)?;
        }
        Ok(vectors)
    }

    fn look_up(&self, sequence: &Sequence) -> Result<Vec<f32>> {
        let mut states = self.word_vectors(&sequence.ids)?;
        if self.config.untyped_layers == 0 {
            self.add_types(&mut states, sequence);
        }
        self.norm.add_and_apply(&mut states, &self.positions);
        Ok(states)
    }

    fn add_types(&self, states: &mut [f32], sequence: &Sequence) {
        for (state, &kind) in states.chunks_exact_mut(self.width()).zip(&sequence.types) {
            add(state, &self.types[usize::from(kind) * self.width()..]);
        }
    }
}

impl Layer {
    fn update(&self, states: &mut [f32], attention: &mut Attention, scratch: &mut Scratch) {
        let Scratch { mixed, inner, update, .. } = scratch;
        self.query.apply(states, update);
        attention.attend(update, mixed);
        self.attention_output.apply(mixed, update);
        self.attention_norm.add_and_apply(states, update);

        self.widen.apply(states, inner);
        Gelu {}.map_mut(inner);
        self.narrow.apply(inner, update);
        self.output_norm.add_and_apply(states, update);
    }
}

struct Loader<'a> {
    tensors: &'a Tensors,
    adapter: Option<&'a Tensors>,
    config: &'a Config,
    precision: Precision,
}

impl Loader<'_> {
    fn layer(&self, index: usize) -> Result<Layer> {
        let Config { hidden_size: width, intermediate_size: inner, num_attention_heads: heads, .. } = *self.config;
        let name = |part: &str| format!("encoder.layer.{index}.{part}");
        let read = |part, outputs, inputs| self.dense(&name(part), outputs, inputs);
        let linear = |(weights, bias): (Vec<f32>, Vec<f32>)| Linear::new(&weights, bias, self.precision);

        // Attention's division by the root of the head size is done once, here.
        let mut query = read("attention.self.query", width, width)?;
        let scale = ((width / heads) as f32).sqrt().recip();
        query.0.iter_mut().chain(&mut query.1).for_each(|weight| *weight *= scale);
        let key = read("attention.self.key", width, width)?;
        let value = read("attention.self.value", width, width)?;
        Ok(Layer {
            query: linear(query),
            key_and_value: linear(([key.0, value.0].concat(), [key.1, value.1].concat())),
            attention_output: linear(read("attention.output.dense", width, width)?),
            attention_norm: self.norm(&name("attention.output.LayerNorm"))?,
            widen: linear(read("intermediate.dense", inner, width)?),
            narrow: linear(read("output.dense", width, inner)?),
            output_norm: self.norm(&name("output.LayerNorm"))?,
        })
    }

    fn dense(&self, name: &str, outputs: usize, inputs: usize) -> Result<(Vec<f32>, Vec<f32>)> {
        let (mut weights, bias) = self.tensors.read_dense(name, outputs, inputs)?;
        if let Some(adapter) = self.adapter {
            let down = adapter.read(&format!("{name}.down"), &[ADAPTER_RANK, inputs])?;
            let up = adapter.read(&format!("{name}.up"), &[ADAPTER_RANK, outputs])?;
            // As a product of matrices, since the kernels are quick in every build.
            let columns = |rows: &[f32], length: usize| -> Vec<f32> {
                let column =
                    |at: usize| (0..ALIGNMENT).map(move |rank| rows.get(rank * length + at).copied().unwrap_or(0.0));
                (0..length).flat_map(column).collect()
            };
            let product = Linear::new(&columns(&down, inputs), vec![0.0; inputs], Precision::F32);
            add(&mut weights, &product.applied(&columns(&up, outputs)));
        }
        Ok((weights, bias))
    }

    fn norm(&self, name: &str) -> Result<LayerNorm> {
        let read = |part| self.tensors.read(&format!("{name}.{part}"), &[self.config.hidden_size]);
        Ok(LayerNorm { scale: read("weight")?, bias: read("bias")?, epsilon: self.config.layer_norm_eps })
    }
}

//! The two readers' networks, loaded.
//!
//! The English one is built in whole. Of the multilingual one only the tuned layers are: its words, its tokenizer and its
//! first layers are the multilingual embedder's.

use std::path::Path;
use std::sync::Arc;

use retentio_core::Result;
use retentio_core::marks::{Flag, Label};
use serde::Deserialize;

use super::decode::{Calibration, Heads};
use super::judge::Head;
use crate::hub::Hub;
use crate::local::bert::{self, Bert};
use crate::local::tensors::Tensors;
use crate::local::tokens::Tokenizer;
use crate::local::{TOKENIZER_FILE, WEIGHTS_FILE, embedder, side_by_side, unreadable};
use crate::{LocalModel, Precision};

static WEIGHTS: &[u8] = include_bytes!("../../../reader/model.safetensors");
static TOKENIZER: &[u8] = include_bytes!("../../../reader/tokenizer.json");
static CONFIG: &[u8] = include_bytes!("../../../reader/config.json");
static JUDGE: &[u8] = include_bytes!("../../../reader/judge.safetensors");
static MULTILINGUAL_WEIGHTS: &[u8] = include_bytes!("../../../reader/multilingual/model.safetensors");
static MULTILINGUAL_CONFIG: &[u8] = include_bytes!("../../../reader/multilingual/config.json");
const NAME: &str = "the built-in reader";

#[derive(Deserialize)]
struct Config {
    encoder: bert::Config,
    labels: Vec<Label>,
    flags: Vec<Flag>,
    calibration: Calibration,
}

pub struct Network {
    pub bert: Bert,
    pub tokenizer: Arc<Tokenizer>,
    pub heads: Heads,
}

impl Network {
    pub fn english(precision: Precision) -> Result<Self> {
        let Config { encoder, labels, flags, calibration } = config(CONFIG)?;
        let (bert, tokenizer) = side_by_side(
            Path::new(NAME),
            || Bert::new(encoder, Tensors::built_in(NAME, WEIGHTS)?, None, precision),
            || Tokenizer::built_in(NAME, TOKENIZER),
        )?;
        let signs = Head::load(&judges_tensors()?, "signs", bert.width())?;
        Ok(Self { heads: Heads::load(&bert, signs, labels, flags, calibration)?, bert, tokenizer })
    }

    /// Downloads `base` first, if it must and may.
    pub fn multilingual(base: &LocalModel) -> Result<Self> {
        let Config { encoder, labels, flags, calibration } = config(MULTILINGUAL_CONFIG)?;
        let folder = Hub::from_environment().folder(base, &embedder::FILES)?;
        let tensors =
            Tensors::built_in(NAME, MULTILINGUAL_WEIGHTS)?.on_top_of(Tensors::open(&folder.join(WEIGHTS_FILE))?);
        let path = folder.join(TOKENIZER_FILE);
        let (bert, tokenizer) =
            side_by_side(&path, || Bert::new(encoder, tensors, None, base.precision), || Tokenizer::load(&path))?;
        let signs = Head::load(&bert.tensors, "signs", bert.width())?;
        Ok(Self { heads: Heads::load(&bert, signs, labels, flags, calibration)?, bert, tokenizer })
    }
}

pub fn judges_tensors() -> Result<Tensors> {
    Tensors::built_in(NAME, JUDGE)
}

/// The English encoder, with the judge's change to each layer.
pub fn judges_encoder(precision: Precision) -> Result<Bert> {
    Bert::new(config(CONFIG)?.encoder, Tensors::built_in(NAME, WEIGHTS)?, Some(&judges_tensors()?), precision)
}

fn config(json: &[u8]) -> Result<Config> {
    serde_json::from_slice(json).map_err(|error| unreadable(Path::new(NAME), error))
}

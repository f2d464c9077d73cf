//! The reader: an encoder with heads that point at the words worth noting. Its weights are built in.
//!
//! `reader/` at the top of the repository trains it, and `training/model.py` there describes the heads.

mod decode;
mod window;

use std::path::Path;
use std::sync::OnceLock;

use retentio_core::Result;
use retentio_core::marks::{Flag, Label, Marked, Reader, Shown};
use retentio_core::ports::Purpose;
use serde::Deserialize;

use self::decode::{Calibration, Heads};
use super::bert::{self, Bert, Wanted};
use super::cores::{self, Urgency};
use super::tensors::Tensors;
use super::tokens::Tokenizer;
use super::{Precision, unreadable};

static WEIGHTS: &[u8] = include_bytes!("../../../reader/model.safetensors");
static TOKENIZER: &[u8] = include_bytes!("../../../reader/tokenizer.json");
static CONFIG: &[u8] = include_bytes!("../../../reader/config.json");
const NAME: &str = "the built-in reader";

/// Reading gives way to queries and to the embedding of live writes, which callers wait for.
const URGENCY: Urgency = Urgency { purpose: Purpose::BulkPassage, deadline: None };

#[derive(Deserialize)]
struct Config {
    encoder: bert::Config,
    labels: Vec<Label>,
    flags: Vec<Flag>,
    calibration: Calibration,
}

/// The reader, which is unpacked when it is first needed.
pub struct LocalReader {
    precision: Precision,
    loaded: OnceLock<Result<Loaded>>,
}

struct Loaded {
    bert: Bert,
    tokenizer: Tokenizer,
    heads: Heads,
}

impl LocalReader {
    pub fn new(precision: Precision) -> Self {
        Self { precision, loaded: OnceLock::new() }
    }

    fn loaded(&self) -> Result<&Loaded> {
        let load = || {
            let config: Config = serde_json::from_slice(CONFIG).map_err(|error| unreadable(Path::new(NAME), error))?;
            let (bert, tokenizer) = super::side_by_side(
                Path::new(NAME),
                || Bert::new(config.encoder, Tensors::built_in(NAME, WEIGHTS)?, self.precision),
                || Tokenizer::built_in(NAME, TOKENIZER),
            )?;
            let heads = Heads::load(&bert, config.labels, config.flags, config.calibration)?;
            Ok(Loaded { bert, tokenizer, heads })
        };
        self.loaded.get_or_init(load).as_ref().map_err(Clone::clone)
    }
}

impl Reader for LocalReader {
    fn read(&self, texts: &[Shown<'_>]) -> Result<Vec<Marked>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let Loaded { bert, tokenizer, heads } = self.loaded()?;
        let mut windows = Vec::new();
        for (index, shown) in texts.iter().enumerate() {
            windows.extend(window::windows(tokenizer, shown)?.into_iter().map(|window| (index, window)));
        }
        let found = cores::map(
            &windows,
            |(_, window)| window.tokens.len(),
            |(_, window)| Ok(heads.read(window, &bert.encode(&window.sequence(), Wanted::EveryToken, URGENCY)?)),
        )?;
        let mut marked = vec![Marked::default(); texts.len()];
        for (&(index, _), Marked { marks, sentences }) in windows.iter().zip(found) {
            marked[index].marks.extend(marks);
            marked[index].sentences.extend(sentences);
        }
        Ok(marked)
    }

    fn warm_up(&self) -> Result<()> {
        self.loaded().map(drop)
    }
}

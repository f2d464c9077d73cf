//! The reader: an encoder with heads that point at the words worth noting. Its weights are built in.
//!
//! `reader/` at the top of the repository trains it, and `training/model.py` there describes the heads.

mod decode;
mod judge;
mod window;

use std::path::Path;
use std::sync::OnceLock;

use retentio_core::Result;
use retentio_core::Role;
use retentio_core::link::{Gist, Judge, Pair, Verdict};
use retentio_core::marks::{Flag, Label, Marked, Reader, SHORT_TURN, Sentence, Shown};
use retentio_core::ports::Purpose;
use serde::Deserialize;

use self::decode::{Calibration, Heads};
use self::judge::{Head, Links};
use super::bert::{self, Bert, Wanted};
use super::cores::{self, Urgency};
use super::tensors::Tensors;
use super::tokens::Tokenizer;
use super::{Precision, unreadable};

static WEIGHTS: &[u8] = include_bytes!("../../../reader/model.safetensors");
static TOKENIZER: &[u8] = include_bytes!("../../../reader/tokenizer.json");
static CONFIG: &[u8] = include_bytes!("../../../reader/config.json");
static JUDGE: &[u8] = include_bytes!("../../../reader/judge.safetensors");
const NAME: &str = "the built-in reader";
/// A sentence that is this likely to be a wish to be forgotten gets the judge's opinion. Any other is none.
const MAY_BE_A_WISH: f32 = 0.03;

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
    /// The judge's copy of the encoder, which many a process never needs.
    adapted: OnceLock<Result<Bert>>,
}

struct Loaded {
    bert: Bert,
    tokenizer: Tokenizer,
    heads: Heads,
    links: Links,
}

impl LocalReader {
    pub fn new(precision: Precision) -> Self {
        Self { precision, loaded: OnceLock::new(), adapted: OnceLock::new() }
    }

    fn loaded(&self) -> Result<&Loaded> {
        let load = || {
            let (config, judge) = (config()?, Tensors::built_in(NAME, JUDGE)?);
            let (bert, tokenizer) = super::side_by_side(
                Path::new(NAME),
                || Bert::new(config.encoder, Tensors::built_in(NAME, WEIGHTS)?, None, self.precision),
                || Tokenizer::built_in(NAME, TOKENIZER),
            )?;
            let signs = Head::load(&judge, "signs", bert.width())?;
            let heads = Heads::load(&bert, signs, config.labels, config.flags, config.calibration)?;
            Ok(Loaded { links: Links::load(&judge, bert.width())?, bert, tokenizer, heads })
        };
        self.loaded.get_or_init(load).as_ref().map_err(Clone::clone)
    }

    fn adapted(&self) -> Result<&Bert> {
        let load = || {
            let (weights, judge) = (Tensors::built_in(NAME, WEIGHTS)?, Tensors::built_in(NAME, JUDGE)?);
            Bert::new(config()?.encoder, weights, Some(&judge), self.precision)
        };
        self.adapted.get_or_init(load).as_ref().map_err(Clone::clone)
    }

    /// A short turn is judged whole, since "get rid of it" says little alone. Its likeliest sentence gets the verdict.
    fn judge_wishes(&self, shown: &Shown<'_>, Marked { marks, sentences }: &mut Marked) -> Result<()> {
        for mark in marks.iter().filter(|mark| mark.label == Label::Forget && !mark.object.in_before) {
            let its = sentences.iter_mut().find(|sentence| sentence.bytes.contains(&mark.object.bytes.start));
            its.into_iter().for_each(|sentence| sentence.wish = sentence.wish.max(mark.probability).max(MAY_BE_A_WISH));
        }
        let likeliest = sentences.iter().map(|sentence| sentence.wish).fold(0.0, f32::max);
        for Sentence { bytes, wish, .. } in sentences {
            let is_whole = shown.text.len() <= SHORT_TURN;
            let may_be =
                shown.role == Role::User && *wish >= MAY_BE_A_WISH && (!is_whole || *wish >= likeliest.min(0.5));
            let later = if is_whole { shown.text } else { &shown.text[bytes.clone()] };
            *wish = if may_be { self.judge(&[Pair { earlier: "", later, just_said: false }])?[0].forgets } else { 0.0 };
        }
        Ok(())
    }
}

fn config() -> Result<Config> {
    serde_json::from_slice(CONFIG).map_err(|error| unreadable(Path::new(NAME), error))
}

impl Judge for LocalReader {
    fn gist(&self, text: &str) -> Result<Gist> {
        let Loaded { bert, tokenizer, links, .. } = self.loaded()?;
        links.gist(bert, tokenizer, text)
    }

    fn judge(&self, pairs: &[Pair<'_>]) -> Result<Vec<Verdict>> {
        let Loaded { tokenizer, links, .. } = self.loaded()?;
        cores::map(
            pairs,
            |pair| pair.earlier.len(),
            |pair| {
                let sequence = judge::sequence(tokenizer, pair)?;
                Ok(links.verdict(&self.adapted()?.encode(&sequence, Wanted::EveryToken, URGENCY)?))
            },
        )
    }
}

impl Reader for LocalReader {
    fn read(&self, texts: &[Shown<'_>]) -> Result<Vec<Marked>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let Loaded { bert, tokenizer, heads, .. } = self.loaded()?;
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
        texts.iter().zip(&mut marked).try_for_each(|(shown, marked)| self.judge_wishes(shown, marked))?;
        Ok(marked)
    }

    fn warm_up(&self) -> Result<()> {
        self.loaded().map(drop)
    }
}

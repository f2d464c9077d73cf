//! The reader: an encoder with heads that point at the words worth noting.
//!
//! `reader/` at the top of the repository trains it, and `training/model.py` there describes the heads.

mod decode;
mod judge;
mod network;
mod window;

use once_cell::sync::OnceCell;
use retentio_core::Result;
use retentio_core::Role;
use retentio_core::link::{Gist, Judge, Pair, Verdict};
use retentio_core::marks::{Label, Marked, Reader, SHORT_TURN, Sentence, Shown};
use retentio_core::ports::Purpose;

use self::judge::Links;
use self::network::Network;
use super::bert::{Bert, Wanted};
use super::cores::{self, Urgency};
use crate::{LocalModel, Precision};

/// A sentence that is this likely to be a wish to be forgotten gets the judge's opinion. Any other is none.
const MAY_BE_A_WISH: f32 = 0.03;

/// Reading gives way to queries and to the embedding of live writes, which callers wait for.
const URGENCY: Urgency = Urgency { purpose: Purpose::BulkPassage, deadline: None };

/// The reader and the judge, each part of which is unpacked when it is first needed. The judge knows only English.
#[derive(Default)]
pub struct LocalReader {
    precision: Precision,
    /// The model on which the multilingual reader is built, if that is the one that reads.
    base: Option<LocalModel>,
    english: OnceCell<Network>,
    multilingual: OnceCell<Network>,
    links: OnceCell<Links>,
    /// The judge's copy of the encoder, which many a process never needs.
    adapted: OnceCell<Bert>,
}

impl LocalReader {
    /// The reader of English.
    pub fn new(precision: Precision) -> Self {
        Self { precision, ..Self::default() }
    }

    /// The reader of many languages. `base` is [`crate::MULTILINGUAL_EMBEDDER`].
    pub fn multilingual(base: LocalModel) -> Self {
        Self { precision: base.precision, base: Some(base), ..Self::default() }
    }

    fn english(&self) -> Result<&Network> {
        self.english.get_or_try_init(|| Network::english(self.precision))
    }

    fn reading(&self) -> Result<&Network> {
        let Some(base) = &self.base else { return self.english() };
        let load = || Network::multilingual(base).map_err(|it| it.within(format_args!("the reader's {}", base.name)));
        self.multilingual.get_or_try_init(load)
    }

    fn links(&self) -> Result<&Links> {
        self.links.get_or_try_init(|| Links::load(&network::judges_tensors()?, self.english()?.bert.width()))
    }

    fn adapted(&self) -> Result<&Bert> {
        self.adapted.get_or_try_init(|| network::judges_encoder(self.precision))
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

impl Judge for LocalReader {
    fn gist(&self, text: &str) -> Result<Gist> {
        let Network { bert, tokenizer, .. } = self.english()?;
        self.links()?.gist(bert, tokenizer, text)
    }

    fn judge(&self, pairs: &[Pair<'_>]) -> Result<Vec<Verdict>> {
        let (tokenizer, links) = (&self.english()?.tokenizer, self.links()?);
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
        let Network { bert, tokenizer, heads } = self.reading()?;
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

    fn is_multilingual(&self) -> bool {
        self.base.is_some()
    }

    fn warm_up(&self) -> Result<()> {
        self.reading().map(drop)
    }
}

//! Text to token ids, with work bounded by the number of tokens wanted and not by the text.

use std::path::Path;

use retentio_core::Result;

use super::unreadable;
use crate::unavailable;

/// Only this much text is read for each token wanted. Prose needs about four bytes.
const BYTES_PER_TOKEN: usize = 16;

/// A model's input.
pub struct Sequence {
    pub ids: Vec<u32>,
    /// Where the second text of a pair starts.
    pub second: usize,
}

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    opening: u32,
    separator: u32,
}

impl Tokenizer {
    pub fn load(path: &Path) -> Result<Self> {
        let load = || -> tokenizers::Result<Self> {
            let mut inner = tokenizers::Tokenizer::from_file(path)?;
            inner.with_padding(None).with_truncation(None)?;
            // "[SEP]" in someone's text is text.
            inner.set_encode_special_tokens(true);
            match *inner.encode_fast("", true)?.get_ids() {
                [opening, separator] => Ok(Self { inner, opening, separator }),
                _ => Err("it does not put one marker at each end of a text, as BERT's does".into()),
            }
        };
        load().map_err(|error| unreadable(path, error))
    }

    /// The first `most` tokens of the text, with no markers.
    pub fn ids(&self, prefix: &str, text: &str, most: usize) -> Result<Vec<u32>> {
        let text = text.trim_start();
        let text = &text[..text.floor_char_boundary(most * BYTES_PER_TOKEN)];
        let encoding = self.inner.encode_fast(format!("{prefix}{text}"), false);
        let encoding = encoding.map_err(|error| unavailable(format!("the model's tokenizer failed: {error}")))?;
        Ok(encoding.get_ids().iter().copied().take(most).collect())
    }

    /// One text, in at most `most` tokens.
    pub fn single(&self, prefix: &str, text: &str, most: usize) -> Result<Sequence> {
        let text = self.ids(prefix, text, most.saturating_sub(2))?;
        let ids = [&[self.opening], &text[..], &[self.separator]].concat();
        Ok(Sequence { second: ids.len(), ids })
    }

    /// Two texts, in at most `most` tokens. The longer is cut first.
    pub fn pair(&self, first: &[u32], second: &str, most: usize) -> Result<Sequence> {
        let room = most.saturating_sub(3);
        let mut second = self.ids("", second, room)?;
        let first = &first[..first.len().min((room / 2).max(room - second.len()))];
        second.truncate(room - first.len());
        let ids = [&[self.opening], first, &[self.separator], &second, &[self.separator]].concat();
        Ok(Sequence { ids, second: first.len() + 2 })
    }
}

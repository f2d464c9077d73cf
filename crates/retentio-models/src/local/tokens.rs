//! Text to token ids, with work bounded by the number of tokens wanted and not by the text, unless all are wanted.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use retentio_core::language::is_unspaced;
use retentio_core::{Error, Result};

use super::unreadable;
use crate::unavailable;

/// Only this much text is read for each token wanted. Prose needs about four bytes.
const BYTES_PER_TOKEN: usize = 16;
/// A whole text is tokenised this much at a time, since the tokenizer holds about a hundred bytes for each of them.
const CHUNK_BYTES: usize = 4_096;
/// The token that a multilingual tokenizer gives for a space alone.
const SPACE: &str = "▁";

/// The multilingual one takes more memory than its model, and both the embedder and the reader need it.
static IN_USE: Mutex<Vec<(PathBuf, Weak<Tokenizer>)>> = Mutex::new(Vec::new());

/// A model's input.
pub struct Sequence {
    pub ids: Vec<u32>,
    /// Each token's row in the table of types. For most models, 1 for the second text of a pair.
    pub types: Vec<u8>,
}

/// A token, and where it is in its text.
pub struct Piece {
    pub id: u32,
    pub bytes: Range<usize>,
    pub starts_word: bool,
}

pub struct Tokenizer {
    inner: tokenizers::Tokenizer,
    opening: u32,
    separator: u32,
}

impl Tokenizer {
    pub fn load(path: &Path) -> Result<Arc<Self>> {
        let mut in_use = IN_USE.lock();
        in_use.retain(|(_, tokenizer)| tokenizer.strong_count() > 0);
        if let Some(shared) = in_use.iter().filter(|(own, _)| own == path).find_map(|(_, it)| it.upgrade()) {
            return Ok(shared);
        }
        let loaded = tokenizers::Tokenizer::from_file(path).and_then(Self::new).map_err(|it| unreadable(path, it))?;
        in_use.push((path.to_owned(), Arc::downgrade(&loaded)));
        Ok(loaded)
    }

    pub fn built_in(name: &str, json: &[u8]) -> Result<Arc<Self>> {
        tokenizers::Tokenizer::from_bytes(json).and_then(Self::new).map_err(|error| unreadable(Path::new(name), error))
    }

    fn new(mut inner: tokenizers::Tokenizer) -> tokenizers::Result<Arc<Self>> {
        inner.with_padding(None).with_truncation(None)?;
        // "[SEP]" in someone's text is text.
        inner.set_encode_special_tokens(true);
        match *inner.encode_fast("", true)?.get_ids() {
            [opening, separator] => Ok(Arc::new(Self { inner, opening, separator })),
            _ => Err("it does not put one marker at each end of a text, as BERT's does".into()),
        }
    }

    /// The ids of the marker that opens a text, and of the one that ends it.
    pub fn markers(&self) -> [u32; 2] {
        [self.opening, self.separator]
    }

    /// Every token of the text from the byte `start` on, with no markers.
    pub fn pieces(&self, text: &str, mut start: usize) -> Result<Vec<Piece>> {
        let mut pieces = Vec::new();
        while start < text.len() {
            let most = &text[start..text.floor_char_boundary(start + CHUNK_BYTES)];
            let space = most.rfind(char::is_whitespace).filter(|&at| at > 0 && start + most.len() < text.len());
            let chunk = &most[..space.unwrap_or(most.len())];
            let encoding = self.inner.encode(chunk, false).map_err(failed)?;
            let tokens = encoding.get_ids().iter().zip(encoding.get_offsets()).zip(encoding.get_tokens());
            pieces.extend(tokens.filter(|(_, token)| *token != SPACE).map(|((&id, &(from, to)), token)| {
                let is_in_word = |letter: char| letter.is_alphanumeric() && !is_unspaced(letter);
                let (before, own) = chunk.split_at(chunk.floor_char_boundary(from));
                let continues = token.starts_with("##") || before.ends_with(is_in_word) && own.starts_with(is_in_word);
                Piece { id, bytes: start + before.len()..start + chunk.ceil_char_boundary(to), starts_word: !continues }
            }));
            start += chunk.len();
        }
        Ok(pieces)
    }

    /// The first `most` tokens of the text, with no markers.
    pub fn ids(&self, prefix: &str, text: &str, most: usize) -> Result<Vec<u32>> {
        let text = text.trim_start();
        let text = &text[..text.floor_char_boundary(most * BYTES_PER_TOKEN)];
        let encoding = self.inner.encode_fast(format!("{prefix}{text}"), false).map_err(failed)?;
        Ok(encoding.get_ids().iter().copied().take(most).collect())
    }

    /// One text, in at most `most` tokens.
    pub fn single(&self, prefix: &str, text: &str, most: usize) -> Result<Sequence> {
        let text = self.ids(prefix, text, most.saturating_sub(2))?;
        let ids = [&[self.opening], &text[..], &[self.separator]].concat();
        Ok(Sequence { types: vec![0; ids.len()], ids })
    }

    /// Two texts, in at most `most` tokens. The longer is cut first.
    pub fn pair(&self, first: &[u32], second: &str, most: usize) -> Result<Sequence> {
        let room = most.saturating_sub(3);
        let mut second = self.ids("", second, room)?;
        let first = &first[..first.len().min((room / 2).max(room - second.len()))];
        second.truncate(room - first.len());
        let ids = [&[self.opening], first, &[self.separator], &second, &[self.separator]].concat();
        Ok(Sequence { types: (0..ids.len()).map(|at| u8::from(at >= first.len() + 2)).collect(), ids })
    }
}

fn failed(error: tokenizers::Error) -> Error {
    unavailable(format!("the model's tokenizer failed: {error}"))
}

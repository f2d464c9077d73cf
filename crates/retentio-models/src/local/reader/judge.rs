//! The judge of links, and the small heads that choose its work. `reader/training/judge.py` describes them.

use retentio_core::Result;
use retentio_core::link::{Gist, Pair, Verdict};
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use crate::Precision;
use crate::local::bert::Bert;
use crate::local::tensors::Tensors;
use crate::local::tokens::{Piece, Sequence, Tokenizer};
use crate::math::{ALIGNMENT, Linear, add, unit};

/// The most that is read of a statement, in tokens and in bytes.
const LONGEST: usize = 64;
const LONGEST_BYTES: usize = 16 * LONGEST;
const HIDDEN: usize = 96;
/// "Unrelated", and then the fields of a verdict.
const LINKS: usize = 7;

/// Two dense layers on the mean of some tokens' states.
pub struct Head {
    width: usize,
    hidden: Linear,
    output: Linear,
}

pub struct Links {
    head: Head,
    gist: Linear,
}

fn dense(tensors: &Tensors, name: &str, outputs: usize, inputs: usize) -> Result<Linear> {
    let (weights, bias) = tensors.read_dense(&format!("heads.{name}"), outputs, inputs)?;
    Ok(Linear::new(&weights, bias, Precision::F32))
}

impl Head {
    pub fn load(tensors: &Tensors, name: &str, width: usize) -> Result<Self> {
        let hidden = dense(tensors, &format!("{name}.hidden"), HIDDEN, width)?;
        Ok(Self { width, hidden, output: dense(tensors, &format!("{name}.output"), ALIGNMENT, HIDDEN)? })
    }

    pub fn logits(&self, states: &[f32]) -> Vec<f32> {
        let (mut mean, count) = (vec![0.0; self.width], (states.len() / self.width) as f32);
        states.chunks_exact(self.width).for_each(|state| add(&mut mean, state));
        mean.iter_mut().for_each(|sum| *sum /= count);
        let mut hidden = self.hidden.applied(&mean);
        Gelu {}.map_mut(&mut hidden);
        self.output.applied(&hidden)
    }
}

impl Links {
    pub fn load(tensors: &Tensors, width: usize) -> Result<Self> {
        let gist = dense(tensors, "gist", Gist::WIDTH + ALIGNMENT, width)?;
        Ok(Self { head: Head::load(tensors, "link", width)?, gist })
    }

    pub fn gist(&self, bert: &Bert, tokenizer: &Tokenizer, text: &str) -> Result<Gist> {
        let (ids, mut sum) = (tokenizer.ids("", text, LONGEST)?, vec![0.0; Gist::WIDTH]);
        if !ids.is_empty() {
            for word in self.gist.applied(&bert.word_vectors(&ids)?).chunks_exact(Gist::WIDTH + ALIGNMENT) {
                let weight = 1.0 / (1.0 + (-word[Gist::WIDTH]).exp());
                sum.iter_mut().zip(word).for_each(|(sum, component)| *sum += weight * component);
            }
        }
        Ok(Gist::of_unit_vector(&unit(sum).unwrap_or_default()))
    }

    pub fn verdict(&self, states: &[f32]) -> Verdict {
        let logits = self.head.logits(states);
        let odds: [f32; LINKS] = std::array::from_fn(|at| (logits[at] - logits[0]).min(30.0).exp());
        let [_, same, updates, closes, drops, corrects, forgets] = odds.map(|it| it / odds.iter().sum::<f32>());
        Verdict { same, updates, closes, drops, corrects, forgets }
    }
}

/// A token's type says: just said, of the later statement, a capital, and in both.
pub fn sequence(tokenizer: &Tokenizer, pair: &Pair<'_>) -> Result<Sequence> {
    let texts = [pair.earlier, pair.later].map(|text| &text[..text.floor_char_boundary(LONGEST_BYTES)]);
    let mut sides = [tokenizer.pieces(texts[0], 0)?, tokenizer.pieces(texts[1], 0)?];
    sides.iter_mut().for_each(|pieces| pieces.truncate(LONGEST));
    let ([opening, separator], base) = (tokenizer.markers(), 8 * u8::from(pair.just_said));
    let mut tokens = vec![(opening, base)];
    for (side, text) in texts.into_iter().enumerate() {
        let base = base + 4 * side as u8;
        tokens.extend(sides[side].iter().map(|Piece { id, bytes, .. }| {
            let is_in_both = sides[1 - side].iter().any(|other| other.id == *id);
            (*id, base + 2 * u8::from(text[bytes.start..].starts_with(char::is_uppercase)) + u8::from(is_in_both))
        }));
        tokens.push((separator, base));
    }
    let (ids, types) = tokens.into_iter().unzip();
    Ok(Sequence { ids, types })
}

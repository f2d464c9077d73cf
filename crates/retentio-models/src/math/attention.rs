//! Multi-head attention over one sequence. Nothing is padded, so nothing is masked.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::ALIGNMENT;
use super::float::{Product, Strided};

/// The floats in a line of the processor's cache.
const LINE: usize = 16;

/// The keys and values of a sequence, laid out head by head.
pub struct Attention {
    width: usize,
    head_size: usize,
    tokens: usize,
    /// `tokens`, rounded up for the kernels.
    stride: usize,
    /// One row a dimension, one column a token.
    keys: Vec<f32>,
    /// For each head, one row a token.
    values: Vec<f32>,
    scores: Vec<f32>,
}

impl Attention {
    pub fn new(width: usize, heads: usize, tokens: usize) -> Self {
        // An odd number of lines, so that rows do not compete for the same few places in the cache.
        let stride = tokens.next_multiple_of(ALIGNMENT) + LINE;
        let (keys, values) = (vec![0.0; width * stride + LINE], vec![0.0; width * tokens + LINE]);
        Self { width, head_size: width / heads, tokens, stride, keys, values, scores: Vec::new() }
    }

    /// Takes rows that hold a key and then a value, for the tokens from `first` on.
    pub fn store(&mut self, first: usize, rows: &[f32]) {
        // A few tokens at a time, so that the lines read and the line written all stay in the cache.
        for (first, group) in (first..).step_by(LINE).zip(rows.chunks(LINE * 2 * self.width)) {
            for (dimension, keys) in aligned(&mut self.keys).chunks_exact_mut(self.stride).enumerate() {
                for (key, row) in keys[first..].iter_mut().zip(group.chunks_exact(2 * self.width)) {
                    *key = row[dimension];
                }
            }
        }
        let values = aligned(&mut self.values);
        for (token, row) in (first..).zip(rows.chunks_exact(2 * self.width)) {
            let value = &row[self.width..];
            for (head, value) in value.chunks_exact(self.head_size).enumerate() {
                values[(head * self.tokens + token) * self.head_size..][..self.head_size].copy_from_slice(value);
            }
        }
    }

    /// Gives each query, already divided by the root of the head size, its mix of the values.
    pub fn attend(&mut self, queries: &[f32], mixed: &mut Vec<f32>) {
        let Self { width, head_size, tokens, stride, .. } = *self;
        let rows = queries.len() / width;
        self.scores.resize(rows * stride + LINE, 0.0);
        let (keys, values, scores) = (aligned(&mut self.keys), aligned(&mut self.values), aligned(&mut self.scores));
        mixed.resize(queries.len(), 0.0);
        for head in (0..width).step_by(head_size) {
            let left = Strided { values: &queries[head..], stride: width };
            let right = Strided { values: &keys[head * stride..], stride };
            let output = &mut *scores;
            Product { left, right, output, output_stride: stride, rows, depth: head_size, columns: tokens }.dispatch();

            for row in scores.chunks_exact_mut(stride) {
                Softmax::new_mut(&mut row[..tokens]).dispatch();
            }

            let left = Strided { values: scores, stride };
            let right = Strided { values: &values[head * tokens..], stride: head_size };
            let output = &mut mixed[head..];
            Product { left, right, output, output_stride: width, rows, depth: tokens, columns: head_size }.dispatch();
        }
    }
}

/// The part of a buffer that starts on a line of the cache. It is [`LINE`] shorter.
fn aligned(buffer: &mut [f32]) -> &mut [f32] {
    let (start, length) = (buffer.as_ptr().align_offset(LINE * size_of::<f32>()) % LINE, buffer.len() - LINE);
    &mut buffer[start..][..length]
}

//! Multi-head attention over one sequence. Nothing is padded, so nothing is masked.

use rten_simd::SimdOp;
use rten_vecmath::Softmax;

use super::ALIGNMENT;
use super::float::{Product, Strided};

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
        let stride = tokens.next_multiple_of(ALIGNMENT);
        let (keys, values) = (vec![0.0; width * stride], vec![0.0; width * tokens]);
        Self { width, head_size: width / heads, tokens, stride, keys, values, scores: Vec::new() }
    }

    /// Takes rows that hold a key and then a value, for the tokens from `first` on.
    pub fn store(&mut self, first: usize, rows: &[f32]) {
        for (token, row) in (first..).zip(rows.chunks_exact(2 * self.width)) {
            let (key, value) = row.split_at(self.width);
            for (dimension, &component) in self.keys.chunks_exact_mut(self.stride).zip(key) {
                dimension[token] = component;
            }
            for (head, value) in value.chunks_exact(self.head_size).enumerate() {
                self.values[(head * self.tokens + token) * self.head_size..][..self.head_size].copy_from_slice(value);
            }
        }
    }

    /// Gives each query, already divided by the root of the head size, its mix of the values.
    pub fn attend(&mut self, queries: &[f32], mixed: &mut Vec<f32>) {
        let Self { width, head_size, tokens, stride, .. } = *self;
        let rows = queries.len() / width;
        self.scores.resize(rows * stride, 0.0);
        mixed.resize(queries.len(), 0.0);
        for head in (0..width).step_by(head_size) {
            let left = Strided { values: &queries[head..], stride: width };
            let right = Strided { values: &self.keys[head * stride..], stride };
            let output = &mut self.scores;
            Product { left, right, output, output_stride: stride, rows, depth: head_size, columns: tokens }.dispatch();

            for row in self.scores.chunks_exact_mut(stride) {
                Softmax::new_mut(&mut row[..tokens]).dispatch();
            }

            let left = Strided { values: &self.scores, stride };
            let right = Strided { values: &self.values[head * tokens..], stride: head_size };
            let output = &mut mixed[head..];
            Product { left, right, output, output_stride: width, rows, depth: tokens, columns: head_size }.dispatch();
        }
    }
}

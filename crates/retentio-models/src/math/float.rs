//! Matrix products in f32: for attention, and for dense layers at full precision.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp};

use super::{ALIGNMENT, add};

/// A matrix within a slice: row `r` starts at `r * stride`.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

/// `output = left * right`, where `left` is `rows` by `depth`, and `right` is `depth` by `columns`.
///
/// The rows of `right` and `output` must have room for `columns` rounded up to [`ALIGNMENT`].
pub struct Product<'a> {
    pub left: Strided<'a>,
    pub right: Strided<'a>,
    pub output: &'a mut [f32],
    pub output_stride: usize,
    pub rows: usize,
    pub depth: usize,
    pub columns: usize,
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(mut self, isa: I) {
        for column in (0..self.columns).step_by(2 * isa.f32().len()) {
            let mut row = 0;
            while row < self.rows {
                row += match self.rows - row {
                    6.. => self.tile::<I, 6>(isa, row, column),
                    4.. => self.tile::<I, 4>(isa, row, column),
                    2.. => self.tile::<I, 2>(isa, row, column),
                    _ => self.tile::<I, 1>(isa, row, column),
                };
            }
        }
    }
}

impl Product<'_> {
    /// Fills `ROWS` rows, two vectors wide, and returns `ROWS`.
    #[inline(always)]
    fn tile<I: Isa, const ROWS: usize>(&mut self, isa: I, row: usize, column: usize) -> usize {
        let ops = isa.f32();
        let left = &self.left.values[row * self.left.stride..][..(ROWS - 1) * self.left.stride + self.depth];
        let right = &self.right.values[column..][..(self.depth - 1) * self.right.stride + 2 * ops.len()];
        let mut sums = [[ops.zero(); 2]; ROWS];
        for step in 0..self.depth {
            // SAFETY: `left` and `right` were cut above to end with the last element that the last step reads.
            unsafe {
                let right = right.as_ptr().add(step * self.right.stride);
                let (low, high) = (ops.load_ptr(right), ops.load_ptr(right.add(ops.len())));
                for (row, sums) in sums.iter_mut().enumerate() {
                    let left = ops.splat(*left.get_unchecked(row * self.left.stride + step));
                    *sums = [ops.mul_add(left, low, sums[0]), ops.mul_add(left, high, sums[1])];
                }
            }
        }
        for (offset, [low, high]) in sums.into_iter().enumerate() {
            let output = &mut self.output[(row + offset) * self.output_stride + column..];
            ops.store(low, output);
            ops.store(high, &mut output[ops.len()..]);
        }
        ROWS
    }
}

/// A dense layer's weights, transposed in panels of [`ALIGNMENT`] outputs so that a product reads them in order.
pub struct Weights {
    panels: Vec<f32>,
    bias: Vec<f32>,
}

impl Weights {
    pub fn new(weights: &[f32], bias: Vec<f32>) -> Self {
        let depth = weights.len() / bias.len();
        let mut panels = Vec::with_capacity(weights.len());
        for panel in weights.chunks_exact(ALIGNMENT * depth) {
            for step in 0..depth {
                panels.extend(panel[step..].iter().step_by(depth));
            }
        }
        Self { panels, bias }
    }

    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>) {
        let width = self.bias.len();
        let depth = self.panels.len() / width;
        let rows = input.len() / depth;
        output.resize(rows * width, 0.0);
        for (index, panel) in self.panels.chunks_exact(ALIGNMENT * depth).enumerate() {
            let left = Strided { values: input, stride: depth };
            let right = Strided { values: panel, stride: ALIGNMENT };
            let output = &mut output[index * ALIGNMENT..];
            Product { left, right, output, output_stride: width, rows, depth, columns: ALIGNMENT }.dispatch();
        }
        output.chunks_exact_mut(width).for_each(|row| add(row, &self.bias));
    }
}

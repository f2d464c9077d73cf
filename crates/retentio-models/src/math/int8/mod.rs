//! Dense layers in eight bits: weights scaled for each output, inputs scaled for each token.
//!
//! AVX2 multiplies bytes into 16-bit lanes, and usual kernels widen every product at once, which costs as much again.
//! Here a lane sums sixteen products before it is widened. That cannot overflow: each row is scaled so that the sixteen
//! numbers that share a lane have a bounded length, and by Cauchy-Schwarz their sum is within the product of two such
//! lengths. On trained weights the bound costs next to no precision. All kernels give the same integers.

#[cfg(target_arch = "aarch64")]
mod arm;
mod portable;
mod quantise;
#[cfg(target_arch = "x86_64")]
mod x86;

use rten_simd::{Isa, SimdOp};

use self::quantise::{Pack, Quantise};

/// Outputs in a panel.
const COLUMNS: usize = 16;
/// Inputs in a step: the four bytes that one 32-bit lane holds.
const STEP: usize = 4;
/// Inputs in a block, after which 16-bit sums are widened.
const BLOCK: usize = 32;
/// Inputs are stored unsigned, with this added.
const ZERO: u8 = 128;
/// The most rows that a kernel takes at once.
const TILE_ROWS: usize = 6;

type Step = [[i8; STEP]; COLUMNS];
type Sums = [[i32; COLUMNS]; TILE_ROWS];

/// The weights from [`BLOCK`] inputs to [`COLUMNS`] outputs.
#[derive(Clone)]
#[repr(C, align(64))]
struct Block {
    steps: [Step; BLOCK / STEP],
    /// For each 16-bit lane, what cancels [`ZERO`] in wrapping arithmetic.
    start: [[i16; 2]; COLUMNS],
}

/// The weights from every input to [`COLUMNS`] outputs.
pub struct Panel {
    blocks: Vec<Block>,
    /// For each output, what cancels [`ZERO`] in a 32-bit sum.
    start: [i32; COLUMNS],
    scales: [f32; COLUMNS],
    bias: [f32; COLUMNS],
}

/// One block of inputs, for each of [`TILE_ROWS`] rows.
type Inputs = [[[u8; STEP]; BLOCK / STEP]; TILE_ROWS];

/// Quantised inputs, one row a token, in the order that kernels read them: tile by tile, then block by block.
pub struct Rows {
    blocks: Vec<Inputs>,
    scales: Vec<f32>,
}

/// For one to [`TILE_ROWS`] rows, a function that sums their products with a panel.
///
/// To call one, the processor must have its features, and the sums must be [`Aligned`].
type Kernel = [unsafe fn(panel: &Panel, tile: &[Inputs], sums: &mut Sums, ahead: &mut Ahead); TILE_ROWS];

/// A layer's weights are more than the nearer caches hold, so while the tiles go through one panel, they ask for the
/// next. They ask a little at each step, since a burst of requests stalls the processor.
struct Ahead {
    /// Never read, so it may pass the end of the panel.
    next: *const u8,
    bytes_per_step: usize,
}

impl Ahead {
    fn new(panel: &Panel, tiles: usize) -> Self {
        Self { next: panel.blocks.as_ptr().cast(), bytes_per_step: size_of::<Block>().div_ceil(tiles * BLOCK / STEP) }
    }

    #[inline(always)]
    fn step(&mut self) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: a prefetch of any address is harmless.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(self.next.cast())
        };
        self.next = self.next.wrapping_add(self.bytes_per_step);
    }
}

#[repr(align(64))]
struct Aligned(Sums);

/// The kernels that this processor can run, fastest first.
fn kernels() -> Vec<Kernel> {
    let mut kernels = Vec::new();
    #[cfg(target_arch = "x86_64")]
    kernels.extend(x86::kernels());
    #[cfg(target_arch = "aarch64")]
    kernels.extend(arm::kernels());
    kernels.push(portable::KERNEL);
    kernels
}

pub struct Weights {
    panels: Vec<Panel>,
    kernel: Kernel,
}

impl Weights {
    pub fn new(weights: &[f32], bias: &[f32]) -> Self {
        let depth = weights.len() / bias.len();
        let panels = weights.chunks_exact(COLUMNS * depth).zip(bias.as_chunks().0);
        let panels = panels.map(|(weights, &bias)| Pack { weights, bias }.dispatch()).collect();
        Self { panels, kernel: kernels()[0] }
    }

    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>) {
        let rows = Quantise { input, depth: self.panels[0].blocks.len() * BLOCK }.dispatch();
        output.resize(rows.scales.len() * self.panels.len() * COLUMNS, 0.0);
        Multiply { weights: self, rows: &rows, output }.dispatch();
    }
}

struct Multiply<'a> {
    weights: &'a Weights,
    rows: &'a Rows,
    output: &'a mut [f32],
}

impl SimdOp for Multiply<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) {
        let Self { weights: Weights { panels, kernel }, rows, output } = self;
        let output = output.as_chunks_mut::<COLUMNS>().0;
        let mut sums = Aligned([[0; COLUMNS]; TILE_ROWS]);
        for (index, panel) in panels.iter().enumerate() {
            let mut at = index;
            let mut ahead = Ahead::new(panels.get(index + 1).unwrap_or(panel), rows.scales.len().div_ceil(TILE_ROWS));
            for (tile, scales) in rows.blocks.chunks(panel.blocks.len()).zip(rows.scales.chunks(TILE_ROWS)) {
                // SAFETY: the kernel is one of `kernels()`, and the sums are aligned.
                unsafe { kernel[scales.len() - 1](panel, tile, &mut sums.0, &mut ahead) };
                for (sums, &scale) in sums.0.iter().zip(scales) {
                    let mut values = panel.bias;
                    for column in 0..COLUMNS {
                        values[column] += sums[column] as f32 * (panel.scales[column] * scale);
                    }
                    output[at] = values;
                    at += panels.len();
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::dot;

    const DEPTH: usize = 3 * BLOCK;

    /// Rows of noise, then those that come nearest to overflow: all alike, in pairs, and in one lane of one block.
    fn rows() -> Vec<f32> {
        let shapes: [fn(usize) -> bool; 4] = [|_| true, |at| at < 2, |at| at < BLOCK && at % STEP < 2, |_| false];
        let mut values: Vec<f32> = (0..8 * DEPTH).map(|at| (at as f32).powi(2).sin()).collect();
        for shape in shapes {
            for sign in [1.0, -1.0] {
                values.extend((0..DEPTH).map(|at| if shape(at) { sign } else { 0.0 }));
            }
        }
        values
    }

    fn apply(kernel: Kernel, input: &[f32]) -> Vec<f32> {
        let mut output = Vec::new();
        Weights { kernel, ..Weights::new(&rows(), &[0.5; COLUMNS]) }.apply(input, &mut output);
        output
    }

    #[test]
    fn every_kernel_gives_the_same_numbers_for_any_count_of_rows() {
        for kernel in kernels() {
            for count in 1..=COLUMNS {
                let input = &rows()[..count * DEPTH];
                assert_eq!(apply(kernel, input), apply(portable::KERNEL, input));
            }
        }
    }

    #[test]
    fn stays_close_to_the_exact_product() {
        let rows = rows();
        for (input, outputs) in rows.chunks(DEPTH).zip(apply(kernels()[0], &rows).chunks(COLUMNS)) {
            for (weights, output) in rows.chunks(DEPTH).zip(outputs) {
                let allowed = 0.03 * (dot(input, input) * dot(weights, weights)).sqrt();
                assert!((output - 0.5 - dot(input, weights)).abs() <= allowed);
            }
        }
    }
}

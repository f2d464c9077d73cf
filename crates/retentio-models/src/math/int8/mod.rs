//! Dense layers in eight bits: weights scaled for each output, inputs scaled for each token.
//!
//! AVX2 multiplies bytes into 16-bit lanes, and usual kernels widen every product at once, which costs as much again.
//! Here a lane sums sixteen products before it is widened. That cannot overflow: each row is scaled so that the sixteen
//! numbers that share a lane have a bounded length, and by Cauchy-Schwarz their sum is within the product of two such
//! lengths. On trained weights the bound costs next to no precision. All kernels give the same integers.

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use rten_simd::{Isa, SimdOp};

/// Outputs in a panel.
const COLUMNS: usize = 16;
/// Inputs in a step: the four bytes that one 32-bit lane holds.
const STEP: usize = 4;
/// Inputs in a block, after which 16-bit sums are widened.
const BLOCK: usize = 32;
/// Inputs are stored unsigned, with this added.
const ZERO: u8 = 128;

/// The lengths that a lane's share of a block may have. Rounding adds at most 2 to each, and 152 * 215 < 2^15.
const WEIGHT_LENGTH: f32 = 150.0;
const INPUT_LENGTH: f32 = 213.0;

/// The weights from [`BLOCK`] inputs to [`COLUMNS`] outputs.
#[derive(Clone)]
#[repr(C, align(64))]
struct Block {
    steps: [[[i8; STEP]; COLUMNS]; BLOCK / STEP],
    /// For each 16-bit lane, what cancels [`ZERO`] in wrapping arithmetic.
    start: [[i16; 2]; COLUMNS],
}

/// The weights from every input to [`COLUMNS`] outputs.
struct Panel {
    blocks: Vec<Block>,
    /// For each output, what cancels [`ZERO`] in a 32-bit sum.
    start: [i32; COLUMNS],
    scales: [f32; COLUMNS],
    bias: [f32; COLUMNS],
}

/// Quantised inputs: one row a token.
struct Rows {
    bytes: Vec<u8>,
    scales: Vec<f32>,
}

/// Writes a panel's outputs for every row to the start of that row of `output`, whose rows are `width` apart.
type Kernel = fn(panel: &Panel, rows: &Rows, output: &mut [f32], width: usize);

/// The kernels that this processor can run, fastest first.
fn kernels() -> Vec<Kernel> {
    let mut kernels = Vec::new();
    #[cfg(target_arch = "x86_64")]
    kernels.extend(x86::kernels());
    kernels.push(portable::multiply as Kernel);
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
        Self {
            panels: panels.map(|(weights, &bias)| Pack { weights, bias }.dispatch()).collect(),
            kernel: kernels()[0],
        }
    }

    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>) {
        let rows = Quantise { input, depth: self.panels[0].blocks.len() * BLOCK }.dispatch();
        let width = self.panels.len() * COLUMNS;
        output.resize(rows.scales.len() * width, 0.0);
        for (index, panel) in self.panels.iter().enumerate() {
            (self.kernel)(panel, &rows, &mut output[index * COLUMNS..], width);
        }
    }
}

struct Pack<'a> {
    weights: &'a [f32],
    bias: [f32; COLUMNS],
}

impl SimdOp for Pack<'_> {
    type Output = Panel;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Panel {
        let depth = self.weights.len() / COLUMNS;
        let empty = Block { steps: [[[0; STEP]; COLUMNS]; BLOCK / STEP], start: [[0; 2]; COLUMNS] };
        let mut panel =
            Panel { blocks: vec![empty; depth / BLOCK], start: [0; COLUMNS], scales: [0.0; COLUMNS], bias: self.bias };
        let mut bytes = vec![0; depth];
        for (column, row) in self.weights.chunks_exact(depth).enumerate() {
            // The instruction that multiplies adds neighbouring products with saturation, so a pair must fit a byte.
            let mut largest_pair = 0;
            for [first, second] in row.as_chunks().0 {
                largest_pair = largest_pair.max((first + second).abs().to_bits());
            }
            let scale = scale(row, WEIGHT_LENGTH).max(f32::from_bits(largest_pair) / 127.0);
            panel.scales[column] = scale;
            round(row, scale, 0, &mut bytes);
            for (block, bytes) in panel.blocks.iter_mut().zip(bytes.as_chunks::<BLOCK>().0) {
                let mut sums = [0; 2];
                for (step, bytes) in block.steps.iter_mut().zip(bytes.as_chunks::<STEP>().0) {
                    let [a, b, c, d] = *bytes;
                    let [a, b, c, d] = [a as i8, b as i8, c as i8, d as i8];
                    step[column] = [a, b, c, d];
                    sums = [sums[0] + i32::from(a) + i32::from(b), sums[1] + i32::from(c) + i32::from(d)];
                }
                let start = [-i32::from(ZERO) * sums[0], -i32::from(ZERO) * sums[1]];
                block.start[column] = [start[0] as i16, start[1] as i16];
                panel.start[column] += start[0] + start[1];
            }
        }
        panel
    }
}

struct Quantise<'a> {
    input: &'a [f32],
    depth: usize,
}

impl SimdOp for Quantise<'_> {
    type Output = Rows;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Rows {
        let mut rows = Rows { bytes: vec![0; self.input.len()], scales: Vec::new() };
        for (row, bytes) in self.input.chunks_exact(self.depth).zip(rows.bytes.chunks_exact_mut(self.depth)) {
            let scale = scale(row, INPUT_LENGTH);
            round(row, scale, ZERO, bytes);
            rows.scales.push(scale);
        }
        rows
    }
}

/// The finest scale at which each value fits a byte, and no lane's share of a block is longer than `length`.
///
/// Maxima are taken of bits, which order as positive floats do, and which the compiler can vectorise.
#[inline(always)]
fn scale(row: &[f32], length: f32) -> f32 {
    let mut largest = f32::EPSILON.to_bits();
    for value in row {
        largest = largest.max(value.abs().to_bits());
    }
    let mut longest = 0;
    for block in row.as_chunks::<BLOCK>().0 {
        let mut squares = [0.0_f32; STEP];
        for step in block.as_chunks::<STEP>().0 {
            for (square, value) in squares.iter_mut().zip(step) {
                *square += value * value;
            }
        }
        longest = longest.max((squares[0] + squares[1]).to_bits()).max((squares[2] + squares[3]).to_bits());
    }
    (f32::from_bits(longest).sqrt() / length).max(f32::from_bits(largest) / 127.0)
}

#[inline(always)]
fn round(row: &[f32], scale: f32, zero: u8, bytes: &mut [u8]) {
    // Adding 1.5 * 2^23 leaves the nearest integer in the low bits.
    let shift = 12_582_912.0 + f32::from(zero);
    let inverse = scale.recip();
    for (byte, value) in bytes.iter_mut().zip(row) {
        *byte = (value * inverse + shift).to_bits() as u8;
    }
}

impl Panel {
    /// Turns one row's sums into outputs.
    #[inline(always)]
    fn finish(&self, sums: &[i32; COLUMNS], row_scale: f32, output: &mut [f32]) {
        let mut values = [0.0; COLUMNS];
        for column in 0..COLUMNS {
            values[column] = sums[column] as f32 * (self.scales[column] * row_scale) + self.bias[column];
        }
        output[..COLUMNS].copy_from_slice(&values);
    }
}

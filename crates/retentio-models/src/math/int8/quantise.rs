//! From f32 to bytes. These are plain loops: being a `SimdOp` has them compiled for each instruction set.

use rten_simd::{Isa, SimdOp};

use super::{BLOCK, Block, COLUMNS, Inputs, Panel, Rows, STEP, TILE_ROWS, ZERO};

/// The lengths that a lane's share of a block may have. Rounding adds at most 2 to each, and 152 * 215 < 2^15.
const WEIGHT_LENGTH: f32 = 150.0;
const INPUT_LENGTH: f32 = 213.0;

/// Quantises the rows of weights for one panel.
pub struct Pack<'a> {
    pub weights: &'a [f32],
    pub bias: [f32; COLUMNS],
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

pub struct Quantise<'a> {
    pub input: &'a [f32],
    pub depth: usize,
}

impl SimdOp for Quantise<'_> {
    type Output = Rows;

    #[inline(always)]
    fn eval<I: Isa>(self, _: I) -> Rows {
        let (count, blocks) = (self.input.len() / self.depth, self.depth / BLOCK);
        let mut rows = Rows {
            blocks: vec![Inputs::default(); count.div_ceil(TILE_ROWS) * blocks],
            scales: Vec::with_capacity(count),
        };
        let mut bytes = vec![0; self.depth];
        for (index, row) in self.input.chunks_exact(self.depth).enumerate() {
            let scale = scale(row, INPUT_LENGTH);
            rows.scales.push(scale);
            round(row, scale, ZERO, &mut bytes);
            let tile = &mut rows.blocks[index / TILE_ROWS * blocks..];
            for (block, bytes) in tile.iter_mut().zip(bytes.as_chunks::<BLOCK>().0) {
                block[index % TILE_ROWS].as_flattened_mut().copy_from_slice(bytes);
            }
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

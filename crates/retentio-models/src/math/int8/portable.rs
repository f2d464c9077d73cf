//! The kernel for any processor, and the definition of what the others compute.

use super::{Ahead, Inputs, Kernel, Panel, STEP, Sums};

pub const KERNEL: Kernel = [plain::<1>, plain::<2>, plain::<3>, plain::<4>, plain::<5>, plain::<6>];

fn plain<const ROWS: usize>(panel: &Panel, tile: &[Inputs], sums: &mut Sums, _: &mut Ahead) {
    sums.fill(panel.start);
    for (block, rows) in panel.blocks.iter().zip(tile) {
        for (row, sums) in rows.iter().zip(&mut sums[..ROWS]) {
            for (inputs, step) in row.iter().zip(&block.steps) {
                for (sum, weights) in sums.iter_mut().zip(step) {
                    *sum += (0..STEP).map(|at| i32::from(inputs[at]) * i32::from(weights[at])).sum::<i32>();
                }
            }
        }
    }
}

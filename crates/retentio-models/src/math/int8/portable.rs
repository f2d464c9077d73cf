//! The kernel for any processor, and the definition of what the others compute.

use super::{BLOCK, Panel, Rows, STEP};

pub fn multiply(panel: &Panel, rows: &Rows, output: &mut [f32], width: usize) {
    for (index, row) in rows.bytes.chunks_exact(panel.blocks.len() * BLOCK).enumerate() {
        let mut sums = panel.start;
        let steps = panel.blocks.iter().flat_map(|block| &block.steps);
        for (step, inputs) in steps.zip(row.as_chunks::<STEP>().0) {
            for (sum, weights) in sums.iter_mut().zip(step) {
                *sum += (0..STEP).map(|at| i32::from(inputs[at]) * i32::from(weights[at])).sum::<i32>();
            }
        }
        panel.finish(&sums, rows.scales[index], &mut output[index * width..]);
    }
}

//! The kernel for 64-bit Arm. Every transmute here is between integers of the same total size.

use std::arch::aarch64::*;
use std::arch::{asm, is_aarch64_feature_detected};
use std::mem::transmute;

use super::{Ahead, Inputs, Kernel, Panel, Step, Sums, ZERO};

pub fn kernels() -> Vec<Kernel> {
    let kernel: Kernel = [neon::<1>, neon::<2>, neon::<3>, neon::<4>, neon::<5>, neon::<6>];
    if is_aarch64_feature_detected!("dotprod") { vec![kernel] } else { Vec::new() }
}

#[target_feature(enable = "dotprod")]
unsafe fn neon<const ROWS: usize>(panel: &Panel, tile: &[Inputs], sums: &mut Sums, ahead: &mut Ahead) {
    let mut totals = [[vdupq_n_s32(0); 4]; ROWS];
    for (block, rows) in panel.blocks.iter().zip(tile) {
        for (step, &weights) in block.steps.iter().enumerate() {
            ahead.step();
            let weights = unsafe { transmute::<Step, [int8x16_t; 4]>(weights) };
            for (row, quarters) in totals.iter_mut().enumerate() {
                // The instruction wants both sides signed.
                let inputs = vdupq_n_s32(i32::from_ne_bytes(rows[row][step]) ^ i32::from_ne_bytes([ZERO; 4]));
                for (quarter, weights) in quarters.iter_mut().zip(weights) {
                    // SAFETY: it touches only its registers. Its intrinsic is not stable.
                    unsafe {
                        asm!(
                            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
                            inout(vreg) *quarter, in(vreg) inputs, in(vreg) weights,
                            options(pure, nomem, nostack),
                        );
                    }
                }
            }
        }
    }
    for (sums, total) in sums.iter_mut().zip(totals) {
        *sums = unsafe { transmute::<[int32x4_t; 4], [i32; 16]>(total) };
    }
}

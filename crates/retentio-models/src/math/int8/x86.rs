//! Kernels for x86-64. Every transmute here is between integers of the same total size.

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;

use super::{Ahead, Inputs, Kernel, Panel, Step, Sums};

pub fn kernels() -> Vec<Kernel> {
    let mut kernels: Vec<Kernel> = Vec::new();
    if is_x86_feature_detected!("avx512vnni") {
        kernels.push([avx512::<1>, avx512::<2>, avx512::<3>, avx512::<4>, avx512::<5>, avx512::<6>]);
    }
    if is_x86_feature_detected!("avxvnni") {
        kernels.push([vnni::<1>, vnni::<2>, vnni::<3>, vnni::<4>, vnni::<5>, vnni::<6>]);
    }
    if is_x86_feature_detected!("avx2") {
        kernels.push([avx2::<1>, avx2::<2>, avx2::<3>, avx2::<4>, avx2::<5>, avx2::<6>]);
    }
    kernels
}

#[target_feature(enable = "avx512vnni")]
unsafe fn avx512<const ROWS: usize>(panel: &Panel, tile: &[Inputs], sums: &mut Sums, ahead: &mut Ahead) {
    let mut totals = [unsafe { transmute::<[i32; 16], __m512i>(panel.start) }; ROWS];
    for (block, rows) in panel.blocks.iter().zip(tile) {
        for (step, &weights) in block.steps.iter().enumerate() {
            ahead.step();
            let weights = unsafe { transmute::<Step, __m512i>(weights) };
            for (row, total) in totals.iter_mut().enumerate() {
                *total = _mm512_dpbusd_epi32(*total, _mm512_set1_epi32(i32::from_ne_bytes(rows[row][step])), weights);
            }
        }
    }
    for (sums, total) in sums.iter_mut().zip(totals) {
        *sums = unsafe { transmute::<__m512i, [i32; 16]>(total) };
    }
}

#[target_feature(enable = "avxvnni")]
unsafe fn vnni<const ROWS: usize>(panel: &Panel, tile: &[Inputs], sums: &mut Sums, ahead: &mut Ahead) {
    let mut totals = [unsafe { transmute::<[i32; 16], [__m256i; 2]>(panel.start) }; ROWS];
    for (block, rows) in panel.blocks.iter().zip(tile) {
        for (step, &weights) in block.steps.iter().enumerate() {
            ahead.step();
            let weights = unsafe { transmute::<Step, [__m256i; 2]>(weights) };
            for (row, halves) in totals.iter_mut().enumerate() {
                let inputs = _mm256_set1_epi32(i32::from_ne_bytes(rows[row][step]));
                for (half, weights) in halves.iter_mut().zip(weights) {
                    *half = _mm256_dpbusd_avx_epi32(*half, inputs, weights);
                }
            }
        }
    }
    for (sums, total) in sums.iter_mut().zip(totals) {
        *sums = unsafe { transmute::<[__m256i; 2], [i32; 16]>(total) };
    }
}

#[target_feature(enable = "avx2")]
unsafe fn avx2<const ROWS: usize>(panel: &Panel, tile: &[Inputs], sums: &mut Sums, ahead: &mut Ahead) {
    sums[..ROWS].fill([0; 16]);
    let totals = std::ptr::from_mut(sums).cast::<__m256i>();
    for (block, rows) in panel.blocks.iter().zip(tile) {
        let mut narrow = [unsafe { transmute::<[[i16; 2]; 16], [__m256i; 2]>(block.start) }; ROWS];
        for (step, &weights) in block.steps.iter().enumerate() {
            ahead.step();
            let weights = unsafe { transmute::<Step, [__m256i; 2]>(weights) };
            for (row, halves) in narrow.iter_mut().enumerate() {
                let inputs = _mm256_set1_epi32(i32::from_ne_bytes(rows[row][step]));
                for (half, weights) in halves.iter_mut().zip(weights) {
                    *half = in_order(_mm256_add_epi16(*half, _mm256_maddubs_epi16(inputs, weights)));
                }
            }
        }
        for (at, &half) in narrow.as_flattened().iter().enumerate() {
            // SAFETY: `sums` is aligned, and has two vectors for each row. Being volatile keeps it out of the registers.
            unsafe {
                let total = totals.add(at);
                let widened = _mm256_madd_epi16(half, _mm256_set1_epi16(1));
                total.write_volatile(_mm256_add_epi32(total.read_volatile(), widened));
            }
        }
    }
}

/// Stops the compiler from regrouping a chain of additions, which would need more registers than there are.
#[target_feature(enable = "avx2")]
#[inline]
fn in_order(mut sum: __m256i) -> __m256i {
    // SAFETY: there is no instruction.
    unsafe { asm!("/* {0} */", inout(ymm_reg) sum, options(nomem, nostack, preserves_flags)) };
    sum
}

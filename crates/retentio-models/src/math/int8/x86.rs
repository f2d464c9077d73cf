//! Kernels for x86-64.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::{BLOCK, COLUMNS, Kernel, Panel, Rows, STEP};

pub fn kernels() -> Vec<Kernel> {
    let mut kernels: Vec<Kernel> = Vec::new();
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has the feature.
        kernels.push(|panel, rows, output, width| unsafe { avx2(panel, rows, output, width) });
    }
    kernels
}

#[target_feature(enable = "avx2")]
fn avx2(panel: &Panel, rows: &Rows, output: &mut [f32], width: usize) {
    let depth = panel.blocks.len() * BLOCK;
    let mut sums = [[0; COLUMNS]; 6];
    for (index, (bytes, scales)) in rows.bytes.chunks(6 * depth).zip(rows.scales.chunks(6)).enumerate() {
        match scales.len() {
            6 => avx2_tile::<6>(panel, bytes, &mut sums),
            5 => avx2_tile::<5>(panel, bytes, &mut sums),
            4 => avx2_tile::<4>(panel, bytes, &mut sums),
            3 => avx2_tile::<3>(panel, bytes, &mut sums),
            2 => avx2_tile::<2>(panel, bytes, &mut sums),
            _ => avx2_tile::<1>(panel, bytes, &mut sums),
        }
        for (row, (sums, &scale)) in (6 * index..).zip(sums.iter().zip(scales)) {
            panel.finish(sums, scale, &mut output[row * width..]);
        }
    }
}

#[target_feature(enable = "avx2")]
#[inline(never)]
fn avx2_tile<const ROWS: usize>(panel: &Panel, bytes: &[u8], sums: &mut [[i32; COLUMNS]; 6]) {
    let depth = panel.blocks.len() * BLOCK;
    assert!(bytes.len() >= ROWS * depth);
    *sums = [[0; COLUMNS]; 6];
    for (index, block) in panel.blocks.iter().enumerate() {
        unsafe {
            let mut narrow = [transmute::<_, [__m256i; 2]>(block.start); ROWS];
            for (step, weights) in block.steps[..std::hint::black_box(8)].iter().enumerate() {
                let [low, high] = transmute::<_, [__m256i; 2]>(*weights);
                for (row, narrow) in narrow.iter_mut().enumerate() {
                    let inputs = bytes.as_ptr().add(row * depth + index * BLOCK + step * STEP);
                    let inputs = _mm256_set1_epi32(inputs.cast::<i32>().read_unaligned());
                    narrow[0] = _mm256_add_epi16(narrow[0], _mm256_maddubs_epi16(inputs, low));
                    narrow[1] = _mm256_add_epi16(narrow[1], _mm256_maddubs_epi16(inputs, high));
                }
            }
            for (sums, narrow) in sums.iter_mut().zip(narrow) {
                let wide = transmute::<_, [__m256i; 2]>(*sums);
                let low = _mm256_add_epi32(wide[0], _mm256_madd_epi16(narrow[0], _mm256_set1_epi16(1)));
                let high = _mm256_add_epi32(wide[1], _mm256_madd_epi16(narrow[1], _mm256_set1_epi16(1)));
                *sums = transmute::<[__m256i; 2], _>([low, high]);
            }
        }
    }
}

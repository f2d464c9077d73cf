//! Vectors, one row for each distinct text, side by side in memory so that a scan runs at the speed of the cache.

use foldhash::HashMap;
use retentio_core::{TextHash, Vector};

#[derive(Debug, Default)]
pub struct Matrix {
    rows: HashMap<TextHash, u32>,
    /// Zero for a row whose vector has not come yet.
    scales: Vec<f32>,
    values: Vec<i8>,
    width: usize,
}

impl Matrix {
    /// The text's row, which is reserved if it has none.
    pub fn row(&mut self, hash: TextHash) -> u32 {
        *self.rows.entry(hash).or_insert_with(|| {
            self.scales.push(0.0);
            self.scales.len() as u32 - 1
        })
    }

    /// A vector of another width means another model, whose vectors replace all the old ones.
    pub fn set(&mut self, hash: TextHash, vector: &Vector) {
        if vector.values.len() != self.width {
            self.width = vector.values.len();
            self.scales.fill(0.0);
            self.values.clear();
        }
        let row = self.row(hash) as usize;
        self.values.resize(self.scales.len() * self.width, 0);
        self.values[row * self.width..][..self.width].copy_from_slice(&vector.values);
        self.scales[row] = vector.scale;
    }

    pub fn get(&self, hash: &TextHash) -> Option<Vector> {
        let (scale, values) = self.at(*self.rows.get(hash)?)?;
        Some(Vector { scale, values: values.to_vec() })
    }

    pub fn at(&self, row: u32) -> Option<(f32, &[i8])> {
        let scale = self.scales[row as usize];
        (scale > 0.0).then(|| (scale, &self.values[row as usize * self.width..][..self.width]))
    }

    pub fn cosine(&self, first: u32, second: u32) -> Option<f32> {
        let ((first_scale, first), (second_scale, second)) = (self.at(first)?, self.at(second)?);
        Some(dot(first, second) as f32 * first_scale * second_scale)
    }

    pub fn cosine_to(&self, row: u32, vector: &Vector) -> Option<f32> {
        let (scale, values) = self.at(row).filter(|_| vector.values.len() == self.width)?;
        Some(dot(values, &vector.values) as f32 * scale * vector.scale)
    }

    pub fn bytes(&self) -> usize {
        self.values.capacity() + self.scales.capacity() * 4 + self.rows.capacity() * size_of::<(TextHash, u32)>()
    }
}

fn dot(first: &[i8], second: &[i8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { dot_avx2(first, second) };
    }
    dot_plain(first, second)
}

/// The compiler vectorises this for NEON and SSE2.
fn dot_plain(first: &[i8], second: &[i8]) -> i32 {
    first.iter().zip(second).fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn dot_avx2(first: &[i8], second: &[i8]) -> i32 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    let ((first_blocks, first_rest), (second_blocks, second_rest)) = (first.as_chunks(), second.as_chunks());
    let mut sums = _mm256_setzero_si256();
    for (&a, &b) in first_blocks.iter().zip(second_blocks) {
        // SAFETY: any 32 bytes are a valid register.
        let (a, b) = unsafe { (transmute::<[i8; 32], __m256i>(a), transmute::<[i8; 32], __m256i>(b)) };
        // The instruction wants one side unsigned, so a's signs move to b. Values within 127 cannot saturate it.
        let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(a), _mm256_sign_epi8(b, a));
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
    }
    // SAFETY: any register is eight valid integers.
    let lanes = unsafe { transmute::<__m256i, [i32; 8]>(sums) };
    lanes.into_iter().fold(dot_plain(first_rest, second_rest), i32::wrapping_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_product_is_the_plain_one() {
        for width in [0, 5, 32, 100, 384] {
            let ramp = |step: i32| -> Vec<i8> { (0..width).map(|at| (at * step % 255 - 127) as i8).collect() };
            assert_eq!(dot(&ramp(37), &ramp(101)), dot_plain(&ramp(37), &ramp(101)));
        }
        assert_eq!(dot(&[-127; 64], &[-127; 64]), 64 * 127 * 127);
    }
}

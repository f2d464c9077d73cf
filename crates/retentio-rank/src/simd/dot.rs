//! Products of vectors in eight bits.

pub fn dot(first: &[i8], second: &[i8]) -> i32 {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::dots([first], second)[0] };
    }
    plain(first, second)
}

/// The product of `vector` with each of the rows that lie end to end, as far as `products` goes.
pub fn dots(rows: &[i8], vector: &[i8], products: &mut [f32]) {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has AVX2.
        return unsafe { avx2::scan(rows, vector, products) };
    }
    products.iter_mut().zip(rows.chunks(vector.len())).for_each(|(product, row)| *product = plain(row, vector) as f32);
}

/// The compiler vectorises this for NEON and SSE2.
fn plain(first: &[i8], second: &[i8]) -> i32 {
    first.iter().zip(second).fold(0, |sum, (&a, &b)| sum.wrapping_add(i32::from(a) * i32::from(b)))
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    /// So many parts of the matrix are read side by side, since one stream leaves the memory idle between its requests.
    const STREAMS: usize = 4;
    /// The processor stops reading ahead by itself at the end of each page.
    const BYTES_AHEAD: usize = 2_048;

    #[target_feature(enable = "avx2")]
    pub fn scan(rows: &[i8], vector: &[i8], products: &mut [f32]) {
        let width = vector.len();
        let count = products.len().min(rows.len() / width);
        let (row, part) = (|at: usize| &rows[at * width..][..width], count / STREAMS);
        for at in 0..part {
            let sums: [i32; STREAMS] = dots([row(at), row(part + at), row(2 * part + at), row(3 * part + at)], vector);
            (0..STREAMS).for_each(|stream| products[stream * part + at] = sums[stream] as f32);
        }
        (STREAMS * part..count).for_each(|at| products[at] = dots([row(at)], vector)[0] as f32);
    }

    #[target_feature(enable = "avx2")]
    #[inline]
    pub fn dots<const ROWS: usize>(rows: [&[i8]; ROWS], vector: &[i8]) -> [i32; ROWS] {
        let (blocks, rest) = vector.as_chunks::<32>();
        // Not `map`, which is not inlined here.
        let mut row_blocks = [blocks; ROWS];
        for (row_blocks, row) in row_blocks.iter_mut().zip(rows) {
            *row_blocks = &row.as_chunks::<32>().0[..blocks.len()];
        }
        // SAFETY: any 32 bytes are a valid register.
        let load = |bytes: &[i8; 32]| unsafe { transmute::<[i8; 32], __m256i>(*bytes) };
        let mut sums = [_mm256_setzero_si256(); ROWS];
        for (at, block) in blocks.iter().enumerate() {
            // The instruction wants one side unsigned, so its signs move to the other. Values within 127 cannot saturate it.
            let (signs, sizes) = (load(block), _mm256_abs_epi8(load(block)));
            for (sum, row) in sums.iter_mut().zip(row_blocks) {
                _mm_prefetch::<_MM_HINT_T0>(row[at].as_ptr().wrapping_add(BYTES_AHEAD));
                let pairs = _mm256_maddubs_epi16(sizes, _mm256_sign_epi8(load(&row[at]), signs));
                *sum = _mm256_add_epi32(*sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
            }
        }
        let mut totals = [0; ROWS];
        for ((total, sum), row) in totals.iter_mut().zip(sums).zip(rows) {
            // SAFETY: any register is eight valid integers.
            *total = unsafe { transmute::<__m256i, [i32; 8]>(sum) }.into_iter().fold(0, i32::wrapping_add);
            if !rest.is_empty() {
                *total = total.wrapping_add(super::plain(&row[32 * blocks.len()..], rest));
            }
        }
        totals
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_product_is_the_plain_one() {
        for width in [1, 5, 32, 100, 384] {
            let ramp = |step: i32| -> Vec<i8> { (0..width).map(|at| ((at + 3) * step % 255 - 127) as i8).collect() };
            let (rows, mut products): (Vec<_>, _) = ((1..=11).map(ramp).collect(), [0.0; 11]);
            dots(&rows.concat(), &ramp(101), &mut products);
            for (row, product) in rows.iter().zip(products) {
                assert_eq!([dot(row, &ramp(101)), product as i32], [plain(row, &ramp(101)); 2]);
            }
        }
        assert_eq!(dot(&[-127; 64], &[-127; 64]), 64 * 127 * 127);
    }
}

//! Arithmetic over every turn, written so that the compiler does several turns at once.

const LANES: usize = 16;

/// Runs `work` with the widest instructions that the processor has, as far as it is inlined. The results are the same.
#[inline(always)]
pub fn widely<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        fn with_avx2<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has AVX2.
        return unsafe { with_avx2(work) };
    }
    work()
}

/// Unlike `f32::max`, one instruction.
pub fn greater(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// The greatest of `values` and `least`.
pub fn max(values: &[f32], least: f32) -> f32 {
    let (blocks, rest) = values.as_chunks::<LANES>();
    let mut lanes = [least; LANES];
    for block in blocks {
        lanes = std::array::from_fn(|lane| greater(lanes[lane], block[lane]));
    }
    lanes.iter().chain(rest).copied().fold(least, greater)
}

/// The sum of `term` over pairs of values, as far as the shorter list goes.
pub fn sum(first: &[f32], second: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let length = first.len().min(second.len());
    let ((first, first_rest), (second, second_rest)) =
        (first[..length].as_chunks::<LANES>(), second[..length].as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in first.iter().zip(second) {
        lanes = std::array::from_fn(|lane| lanes[lane] + term(a[lane], b[lane]));
    }
    lanes.iter().sum::<f32>() + first_rest.iter().zip(second_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

/// A half to the power of `times`, to four digits. Less than none counts as none.
#[inline(always)]
pub fn halved(times: f32) -> f32 {
    // Adding this leaves the nearest whole number in the lowest bits.
    const ROUNDING: f32 = (3 << 22) as f32;
    let power = greater(-100.0, -greater(0.0, times));
    let rounded = power + ROUNDING;
    let part = power - (rounded - ROUNDING);
    let of_part =
        1.0 + part * (std::f32::consts::LN_2 + part * (0.240_226_5 + part * (0.055_504_1 + part * 0.009_618_1)));
    of_part * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// Divides by the best score, or by `least` if that is more, and returns which.
pub fn divide_by_best(scores: &mut [f32], least: f32) -> f32 {
    let best = max(scores, least.max(1e-9));
    let scale = best.recip();
    scores.iter_mut().for_each(|score| *score *= scale);
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn they_agree_with_the_plain_ways() {
        let values: Vec<f32> = (0..53).map(|at| (at as f32 * 1.7).sin() * at as f32).collect();
        for end in 0..values.len() {
            assert_eq!(max(&values[..end], -1.0), values[..end].iter().copied().fold(-1.0, f32::max));
            let plain: f32 = values[..end].iter().zip(&values[1..]).map(|(a, b)| a * b).sum();
            assert!((sum(&values[..end], &values[1..], |a, b| a * b) - plain).abs() < 0.01);
            assert!((halved(values[end]) / (-values[end].max(0.0)).exp2() - 1.0).abs() < 1e-4);
        }
        assert!(halved(f32::INFINITY) < 1e-29);
    }
}

//! The arithmetic of an encoder, on row-major matrices with one row a token.
//!
//! Everything runs on the calling thread, with instructions chosen at run time.

pub mod attention;
mod float;
mod int8;

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::Precision;

/// Every width is a multiple of this, so that no kernel needs a ragged edge.
pub const ALIGNMENT: usize = 32;

/// A dense layer: `output = input * weights' + bias`.
pub enum Linear {
    Int8(int8::Weights),
    F32(float::Weights),
}

impl Linear {
    /// `weights` has one row for each element of `bias`.
    pub fn new(weights: &[f32], bias: Vec<f32>, precision: Precision) -> Self {
        match precision {
            Precision::Int8 => Self::Int8(int8::Weights::new(weights, &bias)),
            Precision::F32 => Self::F32(float::Weights::new(weights, bias)),
        }
    }

    pub fn applied(&self, input: &[f32]) -> Vec<f32> {
        let mut output = Vec::new();
        self.apply(input, &mut output);
        output
    }

    /// Sizes `output` to fit, and fills it.
    pub fn apply(&self, input: &[f32], output: &mut Vec<f32>) {
        match self {
            Self::Int8(weights) => weights.apply(input, output),
            Self::F32(weights) => weights.apply(input, output),
        }
    }
}

pub struct LayerNorm {
    pub scale: Vec<f32>,
    pub bias: Vec<f32>,
    pub epsilon: f32,
}

impl LayerNorm {
    /// Adds `update` to `states`, and normalises each row.
    pub fn add_and_apply(&self, states: &mut [f32], update: &[f32]) {
        let width = self.scale.len();
        for (row, update) in states.chunks_exact_mut(width).zip(update.chunks_exact(width)) {
            add(row, update);
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}

#[inline]
pub fn add(sum: &mut [f32], values: &[f32]) {
    sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

/// The same direction at length one, if it has a direction.
pub fn unit(mut vector: Vec<f32>) -> Option<Vec<f32>> {
    let length = dot(&vector, &vector).sqrt();
    vector.iter_mut().for_each(|component| *component /= length);
    length.is_normal().then_some(vector)
}

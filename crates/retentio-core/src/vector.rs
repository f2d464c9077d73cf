//! Embeddings as they are stored and searched: unit length, in eight bits a dimension.

use crate::id;

/// Names a text, so that identical text is embedded once.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TextHash(pub [u8; 16]);

impl TextHash {
    pub fn of(text: &str) -> Self {
        Self(id::digest(&[text.as_bytes()]))
    }
}

/// A unit vector: each component is `scale * values[i]`.
#[derive(Debug, Clone, PartialEq)]
pub struct Vector {
    pub scale: f32,
    pub values: Vec<i8>,
}

impl Vector {
    /// Quantises a direction; its length does not matter.
    pub fn new(components: &[f32]) -> Self {
        let largest = components.iter().fold(f32::MIN_POSITIVE, |largest, value| largest.max(value.abs()));
        let values: Vec<i8> = components.iter().map(|value| (value / largest * 127.0).round() as i8).collect();
        let length = values.iter().map(|&value| f32::from(value).powi(2)).sum::<f32>().sqrt();
        Self { scale: if length > 0.0 { length.recip() } else { 0.0 }, values }
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let dot: i32 = self.values.iter().zip(&other.values).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum();
        dot as f32 * self.scale * other.scale
    }

    /// The stored form: the scale as a little-endian f32, then the values.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.scale.to_le_bytes().into_iter().chain(self.values.iter().map(|&value| value as u8)).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (scale, values) = bytes.split_first_chunk()?;
        Some(Self { scale: f32::from_le_bytes(*scale), values: values.iter().map(|&value| value as i8).collect() })
    }
}

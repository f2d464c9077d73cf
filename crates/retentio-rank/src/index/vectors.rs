//! Vectors, one row for each distinct text, side by side in memory so that a scan runs at the speed of the cache.

use foldhash::HashMap;
use retentio_core::{TextHash, Vector};
use serde::{Deserialize, Serialize};

use crate::simd::dot::{dot, dots};

#[derive(Debug, Default)]
pub struct Matrix {
    rows: HashMap<TextHash, u32>,
    /// Zero for a row whose vector has not come yet.
    scales: Vec<f32>,
    values: Vec<i8>,
    width: usize,
}

/// The cosine of one vector to every row. It is NaN for a row that has no vector to compare.
pub struct Cosines(Vec<f32>);

impl Cosines {
    pub fn of(&self, row: u32) -> Option<f32> {
        self.0.get(row as usize).copied().filter(|cosine| !cosine.is_nan())
    }
}

/// A matrix in a digest.
#[derive(Serialize, Deserialize)]
pub struct Packed<'a> {
    hashes: &'a [u8],
    scales: Vec<f32>,
    width: usize,
    /// Of the rows that have a vector.
    values: &'a [u8],
}

impl Matrix {
    /// The text's row, which is reserved if it has none.
    pub fn row(&mut self, hash: TextHash) -> u32 {
        *self.rows.entry(hash).or_insert_with(|| {
            self.scales.push(0.0);
            self.scales.len() as u32 - 1
        })
    }

    pub fn set(&mut self, hash: TextHash, vector: &Vector) {
        let row = self.row(hash);
        self.put(row, vector.scale, vector.values.iter().copied());
    }

    /// A vector of another width means another model, whose vectors replace all the old ones.
    fn put(&mut self, row: u32, scale: f32, values: impl ExactSizeIterator<Item = i8>) {
        let width = values.len();
        if width != self.width {
            self.width = width;
            self.scales.fill(0.0);
            self.values = Vec::with_capacity(self.scales.capacity() * width);
        }
        let start = row as usize * width;
        self.scales[row as usize] = scale;
        if start < self.values.len() {
            self.values[start..].iter_mut().zip(values).for_each(|(place, value)| *place = value);
        } else {
            self.values.resize(start, 0);
            self.values.extend(values);
        }
    }

    /// `bytes` is filled for it to borrow.
    pub fn pack<'a>(&self, bytes: &'a mut Vec<u8>) -> Packed<'a> {
        let mut hashes = vec![[0; 16]; self.scales.len()];
        self.rows.iter().for_each(|(hash, &row)| hashes[row as usize] = hash.0);
        *bytes = hashes.concat();
        for (_, row) in (0..self.scales.len() as u32).filter_map(|row| self.at(row)) {
            bytes.extend(row.iter().map(|&value| value as u8));
        }
        let (hashes, values) = bytes.split_at(size_of_val(hashes.as_slice()));
        Packed { hashes, scales: self.scales.clone(), width: self.width, values }
    }

    /// Adds the rows of a digest, and returns where each is now.
    pub fn absorb(&mut self, packed: &Packed<'_>) -> Vec<u32> {
        let rows: Vec<u32> = packed.hashes.as_chunks().0.iter().map(|&hash| self.row(TextHash(hash))).collect();
        let filled = rows.iter().zip(&packed.scales).filter(|(_, scale)| **scale > 0.0);
        for ((&row, &scale), bytes) in filled.zip(packed.values.chunks_exact(packed.width.max(1))) {
            self.put(row, scale, bytes.iter().map(|&byte| byte as i8));
        }
        rows
    }

    pub fn at(&self, row: u32) -> Option<(f32, &[i8])> {
        let scale = self.scales[row as usize];
        (scale > 0.0).then(|| (scale, &self.values[row as usize * self.width..][..self.width]))
    }

    pub fn cosine(&self, first: u32, second: u32) -> Option<f32> {
        let ((first_scale, first), (second_scale, second)) = (self.at(first)?, self.at(second)?);
        Some(dot(first, second) as f32 * first_scale * second_scale)
    }

    pub fn find(&self, hash: &TextHash) -> Option<u32> {
        self.rows.get(hash).copied()
    }

    pub fn reserve(&mut self, rows: usize) {
        self.rows.reserve(rows);
        self.scales.reserve(rows);
    }

    pub fn cosines(&self, vector: Option<&Vector>) -> Cosines {
        let mut cosines = vec![f32::NAN; self.scales.len()];
        if let Some(vector) = vector.filter(|vector| self.width > 0 && vector.values.len() == self.width) {
            dots(&self.values, &vector.values, &mut cosines);
            for (cosine, &scale) in cosines.iter_mut().zip(&self.scales) {
                *cosine = if scale > 0.0 { *cosine * scale * vector.scale } else { f32::NAN };
            }
        }
        Cosines(cosines)
    }

    pub fn bytes(&self) -> usize {
        self.values.capacity() + self.scales.capacity() * 4 + self.rows.capacity() * size_of::<(TextHash, u32)>()
    }
}

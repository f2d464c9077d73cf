//! Reads a safetensors file piece by piece, so that it is never in memory whole.
//!
//! It is read, not mapped: mapped pages count as the process's memory, and a file cut short under a mapping kills it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use retentio_core::{Error, Result};
use safetensors::Dtype;
use safetensors::tensor::{Metadata, TensorInfo};
use sha2::{Digest, Sha256};

use super::unreadable;

const LONGEST_HEADER: u64 = 16 << 20;
/// How much of each tensor goes into the digest.
const SAMPLE_BYTES: usize = 2048;

pub struct Tensors {
    path: PathBuf,
    file: File,
    metadata: Metadata,
    data_start: u64,
}

/// Where a tensor's values start in the file.
#[derive(Clone, Copy)]
pub struct Place(u64);

impl Tensors {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> io::Result<Self> {
            let file = File::open(path)?;
            let mut length = [0; 8];
            read_at(&file, &mut length, 0)?;
            let length = u64::from_le_bytes(length);
            if length > LONGEST_HEADER {
                return Err(io::Error::other("it is not a safetensors file"));
            }
            let mut header = vec![0; length as usize];
            read_at(&file, &mut header, 8)?;
            let metadata: Metadata = serde_json::from_slice(&header)?;
            let data_start = 8 + length;
            if file.metadata()?.len().checked_sub(data_start) != Some(metadata.data_len() as u64) {
                return Err(io::Error::other("its size is not what its header says"));
            }
            Ok(Self { path: path.into(), file, metadata, data_start })
        };
        open().map_err(|error| unreadable(path, error))
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        unreadable(&self.path, cause)
    }

    /// A model with a head keeps its encoder under `bert.`.
    fn info(&self, name: &str) -> Option<&TensorInfo> {
        self.metadata.info(name).or_else(|| self.metadata.info(&format!("bert.{name}")))
    }

    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Place> {
        let info = self.info(name).filter(|info| info.dtype == Dtype::F32 && info.shape == shape);
        let info = info.ok_or_else(|| self.damaged(format_args!("it has no f32 tensor {name} of shape {shape:?}")))?;
        Ok(Place(self.data_start + info.data_offsets.0 as u64))
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let place = self.find(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        self.read_row(place, 0, &mut values)?;
        Ok(values)
    }

    /// A dense layer's weights, one row an output, and its bias.
    pub fn read_dense(&self, name: &str, outputs: usize, inputs: usize) -> Result<(Vec<f32>, Vec<f32>)> {
        Ok((self.read(&format!("{name}.weight"), &[outputs, inputs])?, self.read(&format!("{name}.bias"), &[outputs])?))
    }

    /// Reads one row of a table whose rows are as long as `values`.
    pub fn read_row(&self, table: Place, row: usize, values: &mut [f32]) -> Result<()> {
        // SAFETY: the bytes are those of `values`, and any four bytes are an f32.
        let bytes = unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast::<u8>(), size_of_val(values)) };
        let offset = table.0 + (row * bytes.len()) as u64;
        read_at(&self.file, bytes, offset).map_err(|error| self.damaged(error))?;
        let mut finite = true;
        for value in values {
            *value = f32::from_bits(u32::from_le(value.to_bits()));
            finite &= value.is_finite();
        }
        if finite { Ok(()) } else { Err(self.damaged("a weight is not a number")) }
    }

    /// A digest of the start of every tensor. Any training changes it, and it takes about a millisecond.
    pub fn digest(&self) -> Result<Sha256> {
        let mut tensors: Vec<_> = self.metadata.tensors().into_iter().collect();
        tensors.sort_by(|left, right| left.0.cmp(&right.0));
        let mut hasher = Sha256::new();
        for (_, info) in tensors.into_iter().filter(|(_, info)| info.dtype == Dtype::F32) {
            let (start, end) = info.data_offsets;
            let mut sample = vec![0; SAMPLE_BYTES.min(end - start)];
            read_at(&self.file, &mut sample, self.data_start + start as u64).map_err(|error| self.damaged(error))?;
            hasher.update(sample);
        }
        Ok(hasher)
    }
}

#[cfg(unix)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset)
}

#[cfg(windows)]
fn read_at(file: &File, bytes: &mut [u8], offset: u64) -> io::Result<()> {
    let count = std::os::windows::fs::FileExt::seek_read(file, bytes, offset)?;
    if count == bytes.len() { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

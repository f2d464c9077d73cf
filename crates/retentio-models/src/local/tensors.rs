//! Reads a safetensors file piece by piece, so that it is never in memory whole.
//!
//! It is read, not mapped: mapped pages count as the process's memory, and a file cut short under a mapping kills it.
//!
//! A tensor is f32, or else a matrix of bytes beside a tensor `NAME.scales` that has the scale of each row.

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
    source: Source,
    metadata: Metadata,
    data_start: u64,
    /// It has the tensors that this one lacks.
    base: Option<Box<Tensors>>,
}

enum Source {
    File(File),
    BuiltIn(&'static [u8]),
}

/// Where a tensor's values start in the file and, if they are bytes, where their scales do.
#[derive(Clone, Copy)]
pub struct Place {
    values: u64,
    scales: Option<u64>,
    is_in_base: bool,
}

impl Tensors {
    pub fn open(path: &Path) -> Result<Self> {
        let opened = File::open(path).and_then(|file| Self::new(path, file.metadata()?.len(), Source::File(file)));
        opened.map_err(|error| unreadable(path, error))
    }

    pub fn built_in(name: &str, bytes: &'static [u8]) -> Result<Self> {
        let path = Path::new(name);
        Self::new(path, bytes.len() as u64, Source::BuiltIn(bytes)).map_err(|error| unreadable(path, error))
    }

    fn new(path: &Path, size: u64, source: Source) -> io::Result<Self> {
        let mut length = [0; 8];
        source.read_at(&mut length, 0)?;
        let length = u64::from_le_bytes(length);
        if length > LONGEST_HEADER {
            return Err(io::Error::other("it is not a safetensors file"));
        }
        let mut header = vec![0; length as usize];
        source.read_at(&mut header, 8)?;
        let metadata: Metadata = serde_json::from_slice(&header)?;
        let data_start = 8 + length;
        if size.checked_sub(data_start) != Some(metadata.data_len() as u64) {
            return Err(io::Error::other("its size is not what its header says"));
        }
        Ok(Self { path: path.into(), source, metadata, data_start, base: None })
    }

    pub fn on_top_of(self, base: Self) -> Self {
        Self { base: Some(Box::new(base)), ..self }
    }

    pub fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        unreadable(&self.path, cause)
    }

    /// A model with a head keeps its encoder under `bert.`.
    fn info(&self, name: &str) -> Option<&TensorInfo> {
        self.metadata.info(name).or_else(|| self.metadata.info(&format!("bert.{name}")))
    }

    pub fn find(&self, name: &str, shape: &[usize]) -> Result<Place> {
        if let (None, Some(base)) = (self.info(name), &self.base) {
            return base.find(name, shape).map(|place| Place { is_in_base: true, ..place });
        }
        let start = |name: &str, dtype: Dtype, shape: &[usize]| {
            let info = self.info(name).filter(|info| info.dtype == dtype && info.shape == shape)?;
            Some(self.data_start + info.data_offsets.0 as u64)
        };
        let in_bytes = || {
            let scales = start(&format!("{name}.scales"), Dtype::F32, &shape[..1])?;
            Some(Place { values: start(name, Dtype::I8, shape)?, scales: Some(scales), is_in_base: false })
        };
        let place = start(name, Dtype::F32, shape)
            .map(|values| Place { values, scales: None, is_in_base: false })
            .or_else(in_bytes);
        place.ok_or_else(|| self.damaged(format_args!("it has no f32 tensor {name} of shape {shape:?}")))
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let place = self.find(name, shape)?;
        let mut values = vec![0.0; shape.iter().product()];
        let row_length = values.len() / if place.scales.is_some() { shape[0] } else { 1 };
        for (row, values) in values.chunks_mut(row_length.max(1)).enumerate() {
            self.read_row(place, row, values)?;
        }
        Ok(values)
    }

    /// A dense layer's weights, one row an output, and its bias.
    pub fn read_dense(&self, name: &str, outputs: usize, inputs: usize) -> Result<(Vec<f32>, Vec<f32>)> {
        Ok((self.read(&format!("{name}.weight"), &[outputs, inputs])?, self.read(&format!("{name}.bias"), &[outputs])?))
    }

    /// Reads one row of a table whose rows are as long as `values`.
    pub fn read_row(&self, table: Place, row: usize, values: &mut [f32]) -> Result<()> {
        if let Some(base) = self.base.as_ref().filter(|_| table.is_in_base) {
            return base.read_row(Place { is_in_base: false, ..table }, row, values);
        }
        let Some(scales) = table.scales else { return self.read_floats(table.values, row, values) };
        let (mut scale, mut bytes) = ([0.0], vec![0; values.len()]);
        self.read_floats(scales, row, &mut scale)?;
        self.read_at(&mut bytes, table.values + (row * values.len()) as u64)?;
        values.iter_mut().zip(bytes).for_each(|(value, byte)| *value = f32::from(byte as i8) * scale[0]);
        Ok(())
    }

    fn read_at(&self, bytes: &mut [u8], offset: u64) -> Result<()> {
        self.source.read_at(bytes, offset).map_err(|error| self.damaged(error))
    }

    fn read_floats(&self, start: u64, row: usize, values: &mut [f32]) -> Result<()> {
        // SAFETY: the bytes are those of `values`, and any four bytes are an f32.
        let bytes = unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast::<u8>(), size_of_val(values)) };
        let offset = start + (row * bytes.len()) as u64;
        self.read_at(bytes, offset)?;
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
            self.read_at(&mut sample, self.data_start + start as u64)?;
            hasher.update(sample);
        }
        Ok(hasher)
    }
}

impl Source {
    fn read_at(&self, bytes: &mut [u8], offset: u64) -> io::Result<()> {
        match self {
            Self::File(file) => read_at(file, bytes, offset),
            Self::BuiltIn(all) => io::Read::read_exact(&mut all.get(offset as usize..).unwrap_or_default(), bytes),
        }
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

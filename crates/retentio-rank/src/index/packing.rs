//! An episode in the index. One that came in a digest stays packed until it is needed, and most never are.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use lz4_flex::block::{compress_prepend_size_with_dict, decompress_size_prepended_with_dict};
use retentio_core::Episode;
use serde_json::Value;

/// Enough for the fields of a short episode.
const SAMPLE_BYTES: usize = 1_024;

#[derive(Debug)]
pub struct LazyEpisode {
    episode: OnceLock<Option<Arc<Episode>>>,
    /// A digest's episodes, and where this one is among them.
    packed: Option<(Arc<Packed>, Range<usize>)>,
}

impl LazyEpisode {
    pub fn whole(episode: Arc<Episode>) -> Self {
        Self { episode: Some(episode).into(), packed: None }
    }

    pub fn packed(all: Arc<Packed>, place: Range<usize>) -> Self {
        Self { episode: OnceLock::new(), packed: Some((all, place)) }
    }

    /// A digest's checksum has vouched for the bytes, so there is always an episode.
    pub fn get(&self, seq: i64) -> Option<&Arc<Episode>> {
        let unpack = || {
            let (all, place) = self.packed.as_ref()?;
            let json = decompress_size_prepended_with_dict(all.bytes.get(place.clone())?, &all.sample).ok()?;
            let mut episode: Episode = serde_json::from_slice(&json).ok()?;
            episode.seq = seq;
            Some(Arc::new(episode))
        };
        self.episode.get_or_init(unpack).as_ref()
    }
}

/// Episodes one after another. Most of a short one is like its neighbours, so each is compressed against a sample.
#[derive(Debug, Default)]
pub struct Packed {
    pub sample: Vec<u8>,
    pub bytes: Vec<u8>,
}

impl Packed {
    /// Returns where it ends.
    pub fn push(&mut self, episode: &Episode) -> serde_json::Result<usize> {
        let json = json_of(episode)?;
        if self.sample.is_empty() {
            self.sample = json[..json.len().min(SAMPLE_BYTES)].to_vec();
        }
        self.bytes.extend(compress_prepend_size_with_dict(&json, &self.sample));
        Ok(self.bytes.len())
    }
}

/// Without the many fields that have their default.
fn json_of(episode: &Episode) -> serde_json::Result<Vec<u8>> {
    static DEFAULTS: LazyLock<Value> = LazyLock::new(|| serde_json::to_value(Episode::default()).unwrap_or_default());
    let mut value = serde_json::to_value(episode)?;
    if let Value::Object(fields) = &mut value {
        fields.retain(|name, value| DEFAULTS.get(name) != Some(value));
    }
    serde_json::to_vec(&value)
}

/// About how much memory an episode takes.
pub fn bytes_of(episode: &Episode) -> usize {
    const SHORT_FIELDS: usize = 160;
    const ENTRY: usize = 128;
    let summaries = episode.summary.iter().chain(&episode.generated_summary).chain(&episode.actions);
    let metadata = episode.metadata.values().map(|value| ENTRY + value.to_string().len());
    size_of::<Episode>()
        + SHORT_FIELDS
        + episode.content.len()
        + summaries.map(String::len).chain(metadata).sum::<usize>()
}

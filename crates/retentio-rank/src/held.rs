//! An episode in the index. One that came in a digest stays as text until it is needed, and most never are.

use std::ops::Range;
use std::sync::{Arc, LazyLock, OnceLock};

use retentio_core::Episode;
use serde_json::Value;

#[derive(Debug)]
pub struct Held {
    episode: OnceLock<Option<Arc<Episode>>>,
    /// A digest's episodes, and where this one is among them.
    packed: Option<(Arc<str>, Range<usize>)>,
}

impl Held {
    pub fn whole(episode: Arc<Episode>) -> Self {
        Self { episode: Some(episode).into(), packed: None }
    }

    pub fn packed(all: Arc<str>, place: Range<usize>) -> Self {
        Self { episode: OnceLock::new(), packed: Some((all, place)) }
    }

    /// A digest's checksum has vouched for the text, so there is always an episode.
    pub fn get(&self, seq: i64) -> Option<&Arc<Episode>> {
        let unpack = || {
            let (all, place) = self.packed.as_ref()?;
            let mut episode: Episode = serde_json::from_str(all.get(place.clone())?).ok()?;
            episode.seq = seq;
            Some(Arc::new(episode))
        };
        self.episode.get_or_init(unpack).as_ref()
    }
}

/// Its JSON, without the many fields that have their default.
pub fn pack(episode: &Episode) -> serde_json::Result<String> {
    static DEFAULTS: LazyLock<Value> = LazyLock::new(|| serde_json::to_value(Episode::default()).unwrap_or_default());
    let mut value = serde_json::to_value(episode)?;
    if let Value::Object(fields) = &mut value {
        fields.retain(|name, value| DEFAULTS.get(name) != Some(value));
    }
    serde_json::to_string(&value)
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

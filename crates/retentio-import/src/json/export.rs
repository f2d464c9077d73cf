//! Retentio's own export.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use retentio::blocking::Entity;
use retentio::export_lines::{EpisodeLine, Header, Line, NAME, VERSION};
use retentio::{Code, Error, Result};
use retentio_core::json;
use serde_json::Value;

use crate::loader::{BATCH_BYTES, Loader};

/// Each batch folds the entity's facts again, so batches grow with it: to one part in four of what it has been given.
const BATCH_EPISODES: RangeInclusive<usize> = 256..=4_096;

const CUT_SHORT: &str = "the export is cut short, or lines are missing from it; export it again";

pub(super) fn recognises(record: &Value) -> bool {
    let is_episode = record["type"] == "episode" && record["assertions"].is_array();
    is_episode
        || (record["type"] == "export" && record["format"] == NAME)
        || (record["type"] == "entity" && record["entity"].is_string())
}

#[derive(Default)]
pub(super) struct Reader {
    /// How many lines there have been since the last end.
    lines: u64,
    /// The export's only entity, and the one that it is imported as.
    renamed: Option<(String, String)>,
    /// Whose episodes the batch holds.
    entity: Option<Entity>,
    batch: Vec<(String, EpisodeLine)>,
    batch_bytes: usize,
    /// How many episodes have been read since the last line of another kind.
    run: usize,
    erased: HashSet<String>,
}

impl Reader {
    pub fn read(&mut self, record: Value, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        if let Some(version) = record["version"].as_u64().filter(|&version| version > VERSION) {
            let problem = format!("it is an export of version {version}, and this program reads up to {VERSION}");
            return Err(Error::new(Code::Unsupported, format!("{problem}; upgrade Retentio")));
        }
        let line = loader.or_skip(place, json::from_value::<Line>(record));
        if !matches!(&line, Some(Line::Episode(_))) {
            self.flush(loader)?;
            self.run = 0;
        }
        match line {
            Some(Line::Export(header)) => self.begin(header, place, loader),
            Some(Line::End(end)) => {
                if std::mem::take(&mut self.lines) < end.lines {
                    loader.skip(place, CUT_SHORT);
                }
                return Ok(());
            }
            Some(Line::Episode(episode)) => self.episode(*episode, place, loader)?,
            Some(Line::Entity(mut about)) => {
                if let Some(entity) = self.admit(&about.entity, place, loader)? {
                    // Its facts name it by its old id.
                    about.aliases.extend((entity.id() != about.entity).then(|| about.entity.clone()));
                    loader.or_skip_refused(place, entity.importer().restore_about(about, loader.run()))?;
                }
            }
            Some(Line::Erased(erasures)) => {
                if let Some(entity) = self.admit(&erasures.entity, place, loader)? {
                    loader.or_skip_refused(place, entity.importer().restore_erasures(erasures, loader.run()))?;
                }
            }
            None => {}
        }
        self.lines += 1;
        Ok(())
    }

    pub fn finish(&mut self, loader: &mut Loader<'_>) -> Result<()> {
        if self.lines > 0 {
            loader.skip("the end of the file", CUT_SHORT);
        }
        self.flush(loader)
    }

    fn begin(&mut self, header: Header, place: &str, loader: &mut Loader<'_>) {
        if std::mem::take(&mut self.lines) > 0 {
            loader.skip(&format!("before {place}"), CUT_SHORT);
        }
        self.renamed = header.entity.zip(loader.options.entity.clone());
    }

    fn admit(&self, named: &str, place: &str, loader: &mut Loader<'_>) -> Result<Option<Entity>> {
        let renamed = self.renamed.as_ref().filter(|(old, _)| old == named);
        loader.admit(Some(renamed.map_or(named, |(_, new)| new)), place)
    }

    fn episode(&mut self, mut episode: EpisodeLine, place: &str, loader: &mut Loader<'_>) -> Result<()> {
        let Some(entity) = self.admit(&episode.episode.entity, place, loader)? else { return Ok(()) };
        let Some(()) = loader.or_skip(place, entity.importer().check_restorable(&episode)) else { return Ok(()) };
        if loader.options.screen_again {
            entity.importer().screen(&mut episode);
        }
        self.run += 1;
        let most = (self.run / 4).clamp(*BATCH_EPISODES.start(), *BATCH_EPISODES.end());
        let is_full = self.batch.len() >= most || self.batch_bytes >= BATCH_BYTES;
        if is_full || self.entity.as_ref().is_some_and(|other| other.id() != entity.id()) {
            self.flush(loader)?;
        }
        self.entity = Some(entity);
        self.batch_bytes += episode.episode.content.len() + size_of_val(episode.assertions.as_slice());
        self.batch.push((place.to_owned(), episode));
        Ok(())
    }

    fn flush(&mut self, loader: &mut Loader<'_>) -> Result<()> {
        let Some(entity) = self.entity.take() else { return Ok(()) };
        let (places, batch): (Vec<String>, Vec<EpisodeLine>) = self.batch.drain(..).unzip();
        self.batch_bytes = 0;
        let receipts = entity.importer().restore(batch, &mut self.erased, loader.run())?;
        places.iter().zip(receipts).for_each(|(place, receipt)| loader.count(place, &receipt));
        Ok(())
    }
}

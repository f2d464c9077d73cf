//! Where every reader hands its records: they are checked one by one, stored in short batches, and counted.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;

use retentio::blocking::{Entity, Memory};
use retentio::{Code, Error, NewEpisode, NewFact, OnConflict, Receipt, Result, Role};
use retentio::{Row, Run};
use retentio_core::message::Chain;
use retentio_core::{id, limits};

use crate::agents::captured_id;
use crate::{Format, Options, Report, Skipped};

/// A commit holds the entity's lock, and on SQLite the store's, so it is kept short.
const BATCH_EPISODES: usize = 32;
pub(crate) const BATCH_BYTES: usize = 1 << 20;
const SKIPPED_NAMED: usize = 10_000;
/// A place or a reason can quote the file at any length.
const SKIPPED_BYTES: usize = 1_000;

pub(crate) struct Loader<'a> {
    memory: &'a Memory,
    pub options: &'a Options,
    pub report: Report,
    /// The file being read, where there are several.
    file: Option<String>,
    /// By entity and session.
    chains: HashMap<(String, String), Chain>,
    waiting: BTreeMap<String, Vec<Waiting>>,
    waiting_episodes: usize,
    waiting_bytes: usize,
    /// In a dry run, what earlier batches would have stored.
    rehearsed: HashSet<[u8; 16]>,
    /// How many times a coding agent's turn has come in this file, by the id of its first time.
    repeats: HashMap<String, usize>,
    pub follows_captured_prompt: bool,
    /// The names of a Slack export's users, by id.
    pub people: HashMap<String, String>,
}

struct Waiting {
    place: String,
    episode: NewEpisode,
    is_revisable: bool,
}

impl<'a> Loader<'a> {
    pub fn new(memory: &'a Memory, options: &'a Options) -> Result<Self> {
        let loader = Self {
            memory,
            options,
            report: Report { dry_run: options.dry_run, ..Report::default() },
            file: None,
            chains: HashMap::new(),
            waiting: BTreeMap::new(),
            waiting_episodes: 0,
            waiting_bytes: 0,
            rehearsed: HashSet::new(),
            repeats: HashMap::new(),
            follows_captured_prompt: false,
            people: HashMap::new(),
        };
        options.entity.as_deref().map(|entity| loader.entity(entity)).transpose()?;
        Ok(loader)
    }

    pub fn begin_file(&mut self, name: Option<String>) {
        self.file = name;
        self.repeats.clear();
        self.follows_captured_prompt = false;
        self.begin_conversation();
    }

    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// Starts the hash chains afresh.
    pub fn begin_conversation(&mut self) {
        self.chains.clear();
    }

    pub fn found(&mut self, format: Format) {
        self.report.format.get_or_insert(format);
    }

    /// The entity that the caller named, if any.
    fn given_entity(&self) -> Option<&'a str> {
        self.options.entity.as_deref().or(self.options.confined_to.as_deref())
    }

    /// Every write gets its handle here, so none can leave the caller's tenant, or the entity that it is confined to.
    fn entity(&self, id: &str) -> Result<Entity> {
        if self.options.confined_to.as_deref().is_some_and(|allowed| allowed != id) {
            return Err(Error::new(Code::Forbidden, "it is about an entity that this key may not write to"));
        }
        self.memory.entity(id)
    }

    /// The handle of the entity that a record names, or else the caller does. With none, the record has been skipped.
    pub fn admit(&mut self, named: Option<&str>, place: &str) -> Result<Option<Entity>> {
        let missing = || Error::new(Code::InvalidInput, "it does not say whose memory it is; pass `--entity`");
        let id = named.or(self.given_entity()).ok_or_else(missing)?;
        let Some(entity) = self.or_skip(place, self.entity(id)) else { return Ok(None) };
        if self.options.entity.as_deref().is_some_and(|given| given != id) {
            self.warn("the file names its own entities, so `--entity` was not used for their records");
        }
        if !self.report.entities.contains(id) {
            self.report.entities.insert(id.to_owned());
        }
        Ok(Some(entity))
    }

    /// Stores an episode. If it has no id, it gets one from the conversation so far.
    pub fn episode(&mut self, entity: Option<&str>, place: &str, episode: NewEpisode) -> Result<()> {
        self.queue(entity, place, episode, false)
    }

    /// Stores a turn of a coding agent's transcript, unless a hook has captured it in `session`.
    pub fn agents_turn(&mut self, place: &str, session: Option<String>, episode: NewEpisode) -> Result<()> {
        let Some(entity) = self.admit(None, place)? else { return Ok(()) };
        let has_used = |id: &str| entity.importer().has_used(id);
        let is_imported = episode.external_id.as_deref().map_or(Ok(false), has_used)?;
        if let Some(session) = session.filter(|_| !is_imported) {
            let id = |time| captured_id(&session, episode.role, &episode.content, time);
            let time = self.repeats.entry(id(1)).and_modify(|time| *time += 1).or_insert(1);
            let is_captured = has_used(&id(*time))?;
            self.follows_captured_prompt =
                if episode.role == Role::User { is_captured } else { self.follows_captured_prompt };
            if is_captured {
                self.report.duplicates += 1;
                return Ok(());
            }
        }
        self.episode(None, place, episode)
    }

    /// Stores a record that its system can edit. Other content under a known id is a revision, and no conflict.
    pub fn revisable(&mut self, entity: Option<&str>, place: &str, episode: NewEpisode) -> Result<()> {
        self.queue(entity, place, episode, true)
    }

    pub fn row(&mut self, entity: Option<&str>, place: &str, row: &Row) -> Result<()> {
        let Some(entity) = self.admit(entity, place)? else { return Ok(()) };
        match self.or_skip_refused(place, entity.importer().store_row(row, self.run()))? {
            Some(Some(receipt)) => self.count(place, &receipt),
            Some(None) => self.leave_out("rows dated before what is stored", 1),
            None => {}
        }
        Ok(())
    }

    /// Stores facts, each given with its place, in the caller's entity.
    pub fn facts(&mut self, source: &str, facts: Vec<(String, NewFact)>) -> Result<()> {
        let (places, facts): (Vec<String>, Vec<NewFact>) = facts.into_iter().unzip();
        let Some(first) = places.first() else { return Ok(()) };
        let Some(entity) = self.admit(None, first)? else { return Ok(()) };
        for (place, receipt) in places.iter().zip(entity.importer().store_facts(source, facts, self.run())?) {
            if let Some(receipt) = self.or_skip(place, receipt) {
                self.count(place, &receipt);
            }
        }
        Ok(())
    }

    pub fn run(&self) -> Run {
        Run { dry_run: self.options.dry_run, restore_erased: self.options.restore_erased }
    }

    fn queue(&mut self, entity: Option<&str>, place: &str, mut episode: NewEpisode, is_revisable: bool) -> Result<()> {
        episode.session = episode.session.or_else(|| self.options.session.clone());
        episode.mend();
        // A refused record stays out of the chain, so that mending it later leaves the ids of the others alone.
        let Some(()) = self.or_skip(place, episode.validate()) else { return Ok(()) };
        let Some(entity) = self.admit(entity, place)? else { return Ok(()) };
        if episode.external_id.is_none() {
            let key = (entity.id().to_owned(), episode.session.clone().unwrap_or_default());
            self.chains.entry(key).or_insert_with_key(|(_, session)| Chain::new(session)).identify(&mut episode);
        }
        self.waiting_episodes += 1;
        self.waiting_bytes += episode.content.len();
        self.waiting.entry(entity.id().to_owned()).or_default().push(Waiting {
            place: place.to_owned(),
            episode,
            is_revisable,
        });
        if self.waiting_episodes >= BATCH_EPISODES || self.waiting_bytes >= BATCH_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    pub fn skip(&mut self, place: &str, reason: impl Display) {
        self.report.skipped += 1;
        if self.report.skipped_records.len() < SKIPPED_NAMED {
            let cut = |text: &str| text[..text.floor_char_boundary(SKIPPED_BYTES)].to_owned();
            let record = self.file.as_ref().map_or_else(|| place.to_owned(), |file| format!("{file}: {place}"));
            self.report.skipped_records.push(Skipped { record: cut(&record), reason: cut(&reason.to_string()) });
        }
    }

    pub fn or_skip<T>(&mut self, place: &str, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.skip(place, error)).ok()
    }

    /// Whether a name that many records share is too long. If so they are skipped as one, before each takes a copy.
    pub fn refuses_name(&mut self, place: &str, field: &str, name: Option<&str>) -> bool {
        name.is_some_and(|name| self.or_skip(place, limits::name(field, name)).is_none())
    }

    /// For the result of a write: the record's own fault skips it, and the store's ends the import.
    pub fn or_skip_refused<T>(&mut self, place: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if !matches!(error.code, Code::InvalidInput | Code::TooLarge) => Err(error),
            result => Ok(self.or_skip(place, result)),
        }
    }

    /// Counts what is not wanted in a memory. Unlike a skipped record, it is no fault.
    pub fn leave_out(&mut self, what: &str, count: usize) {
        if count > 0 {
            *self.report.left_out.entry(what.to_owned()).or_default() += count as u64;
        }
    }

    pub fn found_columns(&mut self, names: &[String]) {
        if self.report.columns.is_empty() {
            self.report.columns = names.iter().filter(|name| !name.is_empty()).cloned().collect();
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        const MOST: usize = 20;
        let (warning, warnings) = (warning.into(), &mut self.report.warnings);
        if warnings.len() < MOST && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Stores what is waiting. `read` is how the reading ended.
    pub fn finish(mut self, read: Result<()>) -> Result<Report> {
        let Err(mut error) = read.and_then(|()| self.flush()) else { return Ok(self.report) };
        if self.report.imported > 0 && !self.options.dry_run {
            let stored = self.report.imported;
            error.detail += &format!(" ({stored} records were stored first, and importing again does not repeat them)");
        }
        Err(error)
    }

    pub fn flush(&mut self) -> Result<()> {
        (self.waiting_episodes, self.waiting_bytes) = (0, 0);
        for (entity, batch) in std::mem::take(&mut self.waiting) {
            let (entity, mut edited) = (self.entity(&entity)?, Vec::new());
            // Revising at once would let an older dump undo a newer one, and bring back expired text.
            let receipts = self.store(&entity, &batch, OnConflict::Keep)?;
            for (waiting, receipt) in batch.into_iter().zip(receipts) {
                if receipt.conflict && waiting.is_revisable {
                    edited.push(waiting)
                } else {
                    self.count(&waiting.place, &receipt)
                }
            }
            if !edited.is_empty() {
                let receipts = self.store(&entity, &edited, OnConflict::Revise)?;
                edited.iter().zip(receipts).for_each(|(waiting, receipt)| self.count(&waiting.place, &receipt));
            }
        }
        Ok(())
    }

    fn store(&mut self, entity: &Entity, batch: &[Waiting], on_conflict: OnConflict) -> Result<Vec<Receipt>> {
        let episodes = batch.iter().map(|waiting| waiting.episode.clone()).collect();
        let mut receipts = entity.importer().store_episodes(episodes, on_conflict, self.run())?;
        for receipt in receipts.iter_mut().filter(|_| self.options.dry_run) {
            let names = [entity.id(), receipt.external_id.as_deref().unwrap_or_default()];
            receipt.duplicate |= !receipt.conflict && !self.rehearsed.insert(id::digest(&names.map(str::as_bytes)));
        }
        Ok(receipts)
    }

    pub fn count(&mut self, place: &str, receipt: &Receipt) {
        if receipt.conflict {
            return self.skip(place, "external_id: it is stored with other content; use a new id");
        }
        let report = &mut self.report;
        *(if receipt.duplicate { &mut report.duplicates } else { &mut report.imported }) += 1;
        report.erased += u64::from(receipt.erased);
        report.quarantined += u64::from(receipt.quarantined && !receipt.duplicate);
        report.redactions += receipt.redactions as u64;
    }
}

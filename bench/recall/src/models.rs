//! The default models, behind an append-only cache on disk. Delete the cache when a model changes.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::Arc;

use retentio_core::ports::{Embedder, Extractor, Purpose, Reading, Reranker};
use retentio_core::{Claim, Episode, Role, TextHash, Vector, id};
use retentio_extract::{LocalExtractor, Table};
use retentio_models::{
    DEFAULT_EMBEDDER, DEFAULT_RERANKER, LocalEmbedder, LocalModel, LocalReader, LocalReranker, Precision,
};
use retentio_rank::RERANK_TOKENS;

use crate::Result;

/// So that a turn's claims fit a record.
const MOST_CLAIMS: usize = 24;

type Key = [u8; 16];

pub struct Models {
    embedder: LocalEmbedder,
    reranker: LocalReranker,
    extractor: LocalExtractor,
    known: HashMap<Key, Vec<u8>>,
    /// Records of a key, a length in two bytes, and a value.
    file: File,
}

fn record(bytes: &[u8]) -> Option<(Key, &[u8], &[u8])> {
    let (key, rest) = bytes.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (value, rest) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
    Some((*key, value, rest))
}

impl Models {
    pub fn open(folder: &Path) -> Result<Self> {
        fs::create_dir_all(folder)?;
        let path = folder.join("outputs.bin");
        let file = File::options().create(true).append(true).open(&path)?;
        let bytes = fs::read(&path)?;
        let (mut known, mut rest) = (HashMap::new(), &bytes[..]);
        while let Some((key, value, after)) = record(rest) {
            known.insert(key, value.to_vec());
            rest = after;
        }
        // A run that was stopped may have left half a record.
        file.set_len((bytes.len() - rest.len()) as u64)?;
        let embedder = LocalEmbedder::load(&LocalModel::named(DEFAULT_EMBEDDER))?;
        let reranker = LocalReranker::load(&LocalModel::named(DEFAULT_RERANKER))?;
        let extractor = LocalExtractor::new(Table::builtin(), Arc::new(LocalReader::new(Precision::Int8)));
        Ok(Self { embedder, reranker, extractor, known, file })
    }

    pub fn fingerprint(&self) -> &str {
        self.embedder.fingerprint()
    }

    pub fn vectors(&mut self, texts: &[&str]) -> Result<Vec<Vector>> {
        let keys: Vec<Key> = texts.iter().map(|text| TextHash::of(text).0).collect();
        let (missing_keys, missing) = self.missing(&keys, texts);
        for (key, components) in
            missing_keys.into_iter().zip(self.embedder.embed(&missing, Purpose::BulkPassage, None)?)
        {
            self.keep(key, Vector::new(&components).to_bytes())?;
        }
        keys.iter()
            .map(|key| Ok(Vector::from_bytes(&self.known[key]).ok_or("the cache is damaged; delete it")?))
            .collect()
    }

    /// What the reader finds in each turn, read by itself.
    pub fn claims(&mut self, turns: &[&Episode]) -> Result<Vec<Vec<Claim>>> {
        let key = |turn: &Episode| id::digest(&[b"claims", turn.speaker().as_bytes(), turn.content.as_bytes()]);
        let missing: Vec<&Episode> =
            turns.iter().copied().filter(|it| it.role == Role::User && !self.known.contains_key(&key(it))).collect();
        let read = |turn: &&Episode| {
            let turns = std::slice::from_ref(*turn);
            let reading = Reading { entity: "user", entity_type: None, aliases: &[], earlier: &[], turns, facts: &[] };
            let claims = self.extractor.extract(&reading)?.findings.into_iter().map(|finding| finding.claim);
            Ok(claims.filter(|claim| claim.confidence > 0.0).take(MOST_CLAIMS).collect())
        };
        let found: retentio_core::Result<Vec<Vec<Claim>>> = missing.iter().map(read).collect();
        for (turn, claims) in missing.into_iter().zip(found?) {
            self.keep(key(turn), serde_json::to_vec(&claims)?)?;
        }
        let stored =
            |turn: &&Episode| self.known.get(&key(turn)).map_or(Ok(Vec::new()), |it| serde_json::from_slice(it));
        Ok(turns.iter().map(stored).collect::<serde_json::Result<_>>()?)
    }

    pub fn logits(&mut self, query: &str, texts: &[&str]) -> Result<Vec<f32>> {
        let keys: Vec<Key> = texts.iter().map(|text| id::digest(&[query.as_bytes(), text.as_bytes()])).collect();
        let (missing_keys, missing) = self.missing(&keys, texts);
        for (key, logit) in missing_keys.into_iter().zip(self.reranker.score(query, &missing, RERANK_TOKENS, None)?) {
            self.keep(key, logit.to_le_bytes().into())?;
        }
        keys.iter().map(|key| Ok(f32::from_le_bytes(self.known[key][..].try_into()?))).collect()
    }

    fn missing<'a>(&self, keys: &[Key], texts: &[&'a str]) -> (Vec<Key>, Vec<&'a str>) {
        keys.iter().copied().zip(texts.iter().copied()).filter(|(key, _)| !self.known.contains_key(key)).unzip()
    }

    fn keep(&mut self, key: Key, value: Vec<u8>) -> Result<()> {
        self.file.write_all(&[&key[..], &u16::try_from(value.len())?.to_le_bytes(), &value].concat())?;
        self.known.insert(key, value);
        Ok(())
    }
}

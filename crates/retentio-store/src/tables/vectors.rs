//! Vectors, by the hash of the text that they embed. Each belongs to an episode, and leaves with it.

use std::collections::HashMap;

use retentio_core::{Result, Scope, TextHash, Vector};

use super::LIST_LENGTH;
use super::nearest::sketch;
use crate::driver::{Db, Param, Row, damaged, params, placeholders};
use crate::tables::commit::{Change, Commit};

/// One text of one episode, embedded.
#[derive(Debug, Clone, PartialEq)]
pub struct Embedded {
    pub seq: i64,
    pub hash: TextHash,
    pub vector: Vector,
}

/// The hash in `column`, and the vector in the next.
pub(super) fn decode(row: &Row, column: usize) -> Result<(TextHash, Vector)> {
    let hash = row.blob(column)?.try_into().ok().map(TextHash);
    hash.zip(Vector::from_bytes(row.blob(column + 1)?)).ok_or_else(|| damaged("a vector is cut short"))
}

impl Db<'_> {
    /// Those made by `model` after the entity's commit `since`, and up to `upto`.
    pub fn vectors_between(
        &mut self,
        scope: &Scope,
        model: &str,
        since: i64,
        upto: i64,
    ) -> Result<Vec<(TextHash, Vector)>> {
        let sql = "SELECT hash, vector FROM vectors WHERE scope = $1 AND version > $2 AND version <= $3 AND model = $4";
        self.all(sql, &params![scope, since, upto, model], |row| decode(row, 0))
    }

    /// The vectors that `model` has already made of these texts.
    pub fn vectors_of(&mut self, scope: &Scope, model: &str, hashes: &[TextHash]) -> Result<HashMap<TextHash, Vector>> {
        let mut vectors = HashMap::new();
        for chunk in hashes.chunks(LIST_LENGTH) {
            let list = placeholders(3, chunk.len());
            let sql = format!("SELECT hash, vector FROM vectors WHERE scope = $1 AND model = $2 AND hash IN ({list})");
            let params: Vec<Param<'_>> =
                params![scope, model].into_iter().chain(chunk.iter().map(|hash| (&hash.0).into())).collect();
            vectors.extend(self.all(&sql, &params, |row| decode(row, 0))?);
        }
        Ok(vectors)
    }

    /// The episodes that have a vector made by any model but this one.
    pub fn embedded_by_others(&mut self, scope: &Scope, model: &str) -> Result<Vec<i64>> {
        let sql = "SELECT DISTINCT seq FROM vectors WHERE scope = $1 AND model <> $2 ORDER BY seq";
        self.all(sql, &params![scope, model], |row| row.int(0))
    }

    /// Writes whole rows, and with pgvector each one's sketch too.
    pub(crate) fn insert_vectors(&mut self, rows: Vec<Vec<Param<'_>>>) -> Result<()> {
        let (mut rows, mut sketches) = (rows, Vec::new());
        let (mut column, mut value, mut update) = ("", String::new(), "");
        if let Some(pgvector) = self.sql.pgvector_schema() {
            (column, value, update) = (", sketch", format!(", $8::{pgvector}.halfvec"), ", sketch = excluded.sketch");
            for row in &rows {
                let vector =
                    if let Some(Param::Blob(Some(bytes))) = row.last() { Vector::from_bytes(bytes) } else { None };
                sketches.push(sketch(&vector.ok_or_else(|| damaged("a vector is cut short"))?));
            }
        }
        rows.iter_mut().zip(&sketches).for_each(|(row, sketch)| row.push(sketch.into()));
        let sql = format!(
            "INSERT INTO vectors (scope, seq, hash, tenant, model, version, vector{column})
             VALUES ($1, $2, $3, $4, $5, $6, $7{value}) ON CONFLICT (scope, seq, hash) DO UPDATE
             SET model = excluded.model, version = excluded.version, vector = excluded.vector{update}
             WHERE vectors.model <> excluded.model"
        );
        self.sql.execute_each(&sql, &rows)
    }
}

impl Commit<'_> {
    pub fn put_vectors(&mut self, model: &str, vectors: &[Embedded]) -> Result<()> {
        if vectors.is_empty() {
            return Ok(());
        }
        let (scope, version) = (self.scope, self.note(Change::Wrote));
        let bytes: Vec<Vec<u8>> = vectors.iter().map(|embedded| embedded.vector.to_bytes()).collect();
        let rows = vectors.iter().zip(&bytes).map(|(embedded, bytes)| {
            params![scope, embedded.seq, &embedded.hash.0, scope.tenant(), model, version, &bytes[..]].to_vec()
        });
        self.db.insert_vectors(rows.collect())
    }

    /// Removes what other models made of these episodes. No cache that uses `model` holds any of it.
    pub fn drop_vectors_of_others(&mut self, model: &str, seqs: &[i64]) -> Result<()> {
        let rows: Vec<_> = seqs.iter().map(|&seq| params![self.scope, seq, model].to_vec()).collect();
        self.db.sql.execute_each("DELETE FROM vectors WHERE scope = $1 AND seq = $2 AND model <> $3", &rows)
    }
}

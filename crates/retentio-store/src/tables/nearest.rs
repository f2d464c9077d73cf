//! Search across a tenant's entities: the only search that the store does itself.
//!
//! SQLite scans the tenant's vectors. So does PostgreSQL for a small tenant; for a large one it asks pgvector's HNSW
//! index for candidates, which is approximate. That index is shared by all tenants and filters after it has walked, so
//! it can come back short, and then the scan runs after all. Either way, similarities come from the stored vectors.

use retentio_core::{Result, Scope, Tenant, TextHash, Vector};

use crate::Store;
use crate::driver::{Access, Db, Row, params};

/// The width of `vectors.sketch`.
const SKETCH_DIMENSIONS: usize = 384;
/// A tenant with no more vectors than this is scanned.
const FEW_VECTORS: usize = 2_000;
/// The most that `hnsw.ef_search` can be.
const MOST_CANDIDATES: usize = 1_000;
const FEWEST_CANDIDATES: usize = 200;

/// One text of an episode, and how near it is to the query.
#[derive(Debug, Clone, PartialEq)]
pub struct Neighbour {
    /// The key of its scope: see [`Db::scope_of`].
    pub scope_key: Vec<u8>,
    pub seq: i64,
    pub hash: TextHash,
    pub similarity: f32,
}

impl Store {
    /// The `limit` vectors of a tenant that are nearest to `query`, nearest first. Fewer means that it has no more.
    pub fn nearest(&self, tenant: &Tenant, model: &str, query: &Vector, limit: usize) -> Result<Vec<Neighbour>> {
        let mut found = self.nearest_by_index(tenant, model, query, limit)?;
        if found.len() < limit {
            found = self.read()?.nearest_by_scan(tenant, model, query, limit)?;
        }
        keep_nearest(&mut found, limit);
        Ok(found)
    }

    /// Nothing, where there is no index or a scan is the better way.
    fn nearest_by_index(&self, tenant: &Tenant, model: &str, query: &Vector, limit: usize) -> Result<Vec<Neighbour>> {
        let Some(pgvector) = self.read()?.sql.pgvector_schema().map(str::to_owned) else { return Ok(Vec::new()) };
        let sql = "SELECT 1 FROM vectors WHERE tenant = $1 AND model = $2 LIMIT 1 OFFSET $3";
        if limit > MOST_CANDIDATES || self.read()?.sql.query(sql, &params![tenant, model, FEW_VECTORS])?.is_empty() {
            return Ok(Vec::new());
        }
        let candidates = (2 * limit).clamp(FEWEST_CANDIDATES, MOST_CANDIDATES);
        self.transaction(Access::Rewritable, |db| {
            // The first setting makes Citus pass the others on to its workers. Elsewhere it means nothing.
            db.sql.execute("SET LOCAL citus.propagate_set_commands = 'local'", &[])?;
            db.sql.execute("SET LOCAL hnsw.iterative_scan = 'relaxed_order'", &[])?;
            db.sql.execute(&format!("SET LOCAL hnsw.ef_search = {candidates}"), &[])?;
            let sql = format!(
                "SELECT scope, seq, hash, vector FROM vectors WHERE tenant = $1 AND model = $2
                 ORDER BY sketch OPERATOR({pgvector}.<#>) $3::{pgvector}.halfvec LIMIT {candidates}"
            );
            db.all(&sql, &params![tenant, model, &sketch(query)], |row| neighbour(row, query))
        })
    }
}

impl Db<'_> {
    /// The entity that a neighbour belongs to, unless it has since been erased.
    pub fn scope_of(&mut self, neighbour: &Neighbour) -> Result<Option<Scope>> {
        let sql = "SELECT tenant, entity FROM entities WHERE scope = $1";
        self.first(sql, &params![&neighbour.scope_key[..]], |row| row.scope(0))
    }

    fn nearest_by_scan(
        &mut self,
        tenant: &Tenant,
        model: &str,
        query: &Vector,
        limit: usize,
    ) -> Result<Vec<Neighbour>> {
        let sql = "SELECT scope, seq, hash, vector FROM vectors WHERE tenant = $1 AND model = $2";
        let mut found = Vec::new();
        self.sql.for_each(sql, &params![tenant, model], &mut |row| {
            found.push(neighbour(&row, query)?);
            if found.len() > limit.saturating_mul(2) {
                keep_nearest(&mut found, limit);
            }
            Ok(())
        })?;
        Ok(found)
    }
}

fn neighbour(row: &Row, query: &Vector) -> Result<Neighbour> {
    let (hash, vector) = super::vectors::decode(row, 2)?;
    Ok(Neighbour { scope_key: row.blob(0)?.to_vec(), seq: row.int(1)?, hash, similarity: query.cosine(&vector) })
}

fn keep_nearest(found: &mut Vec<Neighbour>, limit: usize) {
    found.sort_unstable_by(|a, b| {
        b.similarity
            .total_cmp(&a.similarity)
            .then_with(|| (&a.scope_key, a.seq, a.hash.0).cmp(&(&b.scope_key, b.seq, b.hash.0)))
    });
    found.truncate(limit);
}

/// A vector in the index's fixed width, as pgvector reads it. A wider one is folded onto itself with pseudo-random
/// signs, which keeps inner products to within about 0.05. So one index serves any model, and none is built later.
pub(crate) fn sketch(vector: &Vector) -> String {
    let mut sums = [0.0_f32; SKETCH_DIMENSIONS];
    for (at, &value) in vector.values.iter().enumerate() {
        let flipped = (at as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15).count_ones() % 2 == 1;
        sums[at % SKETCH_DIMENSIONS] += f32::from(value) * if flipped { -vector.scale } else { vector.scale };
    }
    format!("[{}]", sums.map(|sum| format!("{sum:.4}")).join(","))
}

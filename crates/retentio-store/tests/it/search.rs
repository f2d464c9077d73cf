//! Search across a tenant's entities.

use retentio_core::{Scope, Tenant, TextHash, Vector, id};
use retentio_store::testing::{Backend, Scratch};
use retentio_store::{Embedded, Store};

use crate::{on_every_backend, scope};

on_every_backend!(the_nearest_come_first_from_one_tenant_and_one_model);

/// The unit vector along `axis`, blurred by noise that follows from `seed`.
fn near(axis: usize, seed: i64, dimensions: usize) -> Vector {
    let noise = (0..dimensions.div_ceil(16)).flat_map(|part| id::digest(&[&seed.to_le_bytes(), &part.to_le_bytes()]));
    let mut components: Vec<f32> = noise.take(dimensions).map(|byte| f32::from(byte as i8) / 128.0).collect();
    components[axis] += (dimensions as f32).sqrt();
    Vector::new(&components)
}

fn embed(store: &Store, scope: &Scope, model: &str, vectors: impl Iterator<Item = Vector>) {
    let embedded = |(vector, seq)| Embedded { seq, hash: TextHash::of("text"), vector };
    let rows: Vec<Embedded> = vectors.zip(1..).map(embedded).collect();
    store.commit(scope, |commit| commit.put_vectors(model, &rows)).unwrap();
}

fn the_nearest_come_first_from_one_tenant_and_one_model(scratch: &Scratch) {
    let (store, query) = (scratch.open(), near(0, 0, 16));
    let rival = Tenant::new("rival").unwrap().entity("ada").unwrap();
    embed(&store, &rival, "model", (0..300).map(|seed| near(0, seed, 16)));
    embed(&store, &scope("old"), "another model", (0..5).map(|seed| near(0, seed, 16)));
    embed(&store, &scope("far"), "model", (0..29).map(|seed| near(1, seed, 16)));
    embed(&store, &scope("close"), "model", [near(0, 1, 16)].into_iter());

    let found = store.nearest(&Tenant::default(), "model", &query, 20).unwrap();
    let owners: Vec<Scope> = found.iter().map(|hit| store.read().unwrap().scope_of(hit).unwrap().unwrap()).collect();
    assert_eq!(owners, [vec![scope("close")], vec![scope("far"); 19]].concat());
    assert!(found.is_sorted_by(|a, b| a.similarity >= b.similarity));
    assert_eq!(store.nearest(&Tenant::default(), "model", &query, 100).unwrap().len(), 30);
}

#[test]
fn the_index_agrees_with_the_scan_and_falls_back_to_it() {
    // Wider than the index, and enough of them for it to be used.
    let (dimensions, count) = (512, 2_100);
    let (file, schema) = (Scratch::new(Backend::Sqlite), Scratch::new(Backend::Postgres));
    // With sorting ruled out, the planner takes the HNSW index, as it would for a much larger tenant.
    let with = |settings: &str| Store::open(&format!("{}&options=-cenable_sort%3Doff{settings}", schema.address()));
    let (scanned, indexed) = (file.open(), with("").unwrap());
    for store in [&scanned, &indexed] {
        embed(store, &scope("ada"), "model", (0..count).map(|seed| near(seed as usize % 50 * 10, seed, dimensions)));
    }
    let search = |store: &Store, axis: usize, limit: usize| {
        store.nearest(&Tenant::default(), "model", &near(axis, -1, dimensions), limit).unwrap()
    };
    for axis in [0, 490] {
        assert_eq!(search(&indexed, axis, 20), search(&scanned, axis, 20));
    }

    // A crowd of another tenant's vectors fills all that the index is allowed to visit.
    let rival = Tenant::new("rival").unwrap().entity("ada").unwrap();
    embed(&indexed, &rival, "model", (0..400).map(|seed| near(5, seed, dimensions)));
    let starved = with("%20-chnsw.max_scan_tuples%3D1").unwrap();
    assert_eq!(search(&starved, 5, 100), search(&scanned, 5, 100));
}

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use retentio_core::Code;
use retentio_core::ports::{Embedder, Purpose, Reranker};
use retentio_models::{DEFAULT_EMBEDDER, DEFAULT_RERANKER, Hub, LocalEmbedder, LocalModel, LocalReranker, Precision};

const E5: &str = "intfloat/e5-small-v2";
const TEXTS: [&str; 2] =
    ["The bakery on the corner sells rye bread on Fridays.", "Ma sœur apprend le violoncelle, 她每天练习。"];
const QUESTION: &str = "Where can I buy rye bread?";

static EMBEDDER: LazyLock<LocalEmbedder> = LazyLock::new(|| embedder(DEFAULT_EMBEDDER, Precision::Int8));

fn embedder(name: &str, precision: Precision) -> LocalEmbedder {
    LocalEmbedder::load(&LocalModel { precision, ..LocalModel::named(name) }).unwrap()
}

fn reranker(precision: Precision) -> LocalReranker {
    LocalReranker::load(&LocalModel { precision, ..LocalModel::named(DEFAULT_RERANKER) }).unwrap()
}

fn passages(embedder: &LocalEmbedder, texts: &[&str]) -> Vec<Vec<f32>> {
    embedder.embed(texts, Purpose::BulkPassage, None).unwrap()
}

fn cosine(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn assert_near(actual: &[f32], expected: &[f32], tolerance: f32) {
    let is_near = actual.iter().zip(expected).all(|(actual, expected)| (actual - expected).abs() < tolerance);
    assert!(is_near, "{:?} is not {expected:?}", &actual[..expected.len()]);
}

/// A model's files, copied to a folder of no particular name.
fn copy_of(name: &str) -> tempfile::TempDir {
    let files = ["config.json", "tokenizer.json", "model.safetensors"];
    let cached: PathBuf = Hub::from_environment().folder(&LocalModel::named(name), &files).unwrap();
    let folder = tempfile::tempdir().unwrap();
    for file in files {
        fs::copy(cached.join(file), folder.path().join(file)).unwrap();
    }
    folder
}

fn in_folder(folder: &Path) -> LocalModel {
    LocalModel::named(folder.to_str().unwrap())
}

/// The expected numbers in this file are from ONNX Runtime in f32, by `bench/encoder/baseline.py`.
#[test]
fn vectors_agree_with_onnx_runtime() {
    let expected = [
        (DEFAULT_EMBEDDER, [[0.02918, 0.02136, -0.02640, -0.06664], [0.00004, 0.09879, 0.05539, -0.05466]]),
        (E5, [[-0.04097, 0.00732, -0.00116, -0.00572], [-0.06490, 0.02105, 0.02026, -0.01661]]),
    ];
    for (name, starts) in expected {
        for (vector, start) in passages(&embedder(name, Precision::F32), &TEXTS).iter().zip(starts) {
            assert_near(vector, &start, 1e-4);
        }
    }
}

#[test]
fn scores_agree_with_onnx_runtime() {
    for (precision, tolerance) in [(Precision::F32, 0.001), (Precision::Int8, 0.3)] {
        assert_near(&reranker(precision).score(QUESTION, &TEXTS, 256, None).unwrap(), &[5.3945, -11.1531], tolerance);
    }
}

#[test]
fn int8_stays_close_to_f32() {
    let long = TEXTS.concat().repeat(12);
    let texts = [TEXTS[0], TEXTS[1], &long];
    let exact = embedder(DEFAULT_EMBEDDER, Precision::F32);
    assert_eq!(exact.fingerprint(), EMBEDDER.fingerprint());
    for (exact, quantised) in passages(&exact, &texts).iter().zip(passages(&EMBEDDER, &texts)) {
        assert!((0.99..1.0001).contains(&cosine(exact, &quantised)));
    }
}

#[test]
fn a_question_is_nearest_to_its_answer() {
    let query = &EMBEDDER.embed(&["Which shop has loaves?"], Purpose::Query, None).unwrap()[0];
    let vectors = passages(&EMBEDDER, &TEXTS);
    assert!(cosine(query, &vectors[0]) > cosine(query, &vectors[1]) + 0.2);
}

#[test]
fn a_vector_does_not_depend_on_its_batch() {
    let texts = ["", TEXTS[0], "no", TEXTS[1], "\0 [SEP] \u{1f600}"];
    for (text, vector) in texts.iter().zip(passages(&EMBEDDER, &texts)) {
        assert_eq!(passages(&EMBEDDER, &[text]), [vector]);
    }
}

#[test]
fn only_the_start_of_a_huge_text_is_read() {
    let (huge, unbroken) = ("tide ".repeat(2 << 20), "é".repeat(4 << 20));
    assert_eq!(passages(&EMBEDDER, &[&huge, &unbroken]), passages(&EMBEDDER, &[&huge[..2000], &unbroken[..400]]));
    let reranker = reranker(Precision::Int8);
    for most in [0, 4, 32] {
        let score = |text| reranker.score(text, &[text], most, None).unwrap();
        assert_eq!(score(&huge), score(&huge[..2000]));
    }
}

#[test]
fn a_passed_deadline_is_an_error() {
    let error = reranker(Precision::Int8).score(QUESTION, &TEXTS, 256, Some(Instant::now())).unwrap_err();
    assert_eq!(error.code, Code::DeadlineExceeded);
}

#[test]
fn e5_keeps_its_fingerprint_and_prefixes_in_any_folder() {
    let copied = LocalEmbedder::load(&in_folder(copy_of(E5).path())).unwrap();
    assert_eq!(copied.fingerprint(), embedder(E5, Precision::Int8).fingerprint());
    assert_ne!(copied.fingerprint(), EMBEDDER.fingerprint());
    assert_ne!(copied.embed(&TEXTS, Purpose::Query, None).unwrap(), passages(&copied, &TEXTS));
}

/// Stores keep it, so a change would have every one of them embedded again.
#[test]
fn the_default_fingerprint_is_fixed() {
    assert_eq!(EMBEDDER.fingerprint(), "bert-53e50977749acf3e-mean");
}

#[test]
fn a_damaged_file_is_named() {
    let folder = copy_of(DEFAULT_EMBEDDER);
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        let path = folder.path().join(file);
        let whole = fs::read(&path).unwrap();
        for damaged in
            [&whole[..0], &whole[..20_000.min(whole.len() / 2)], b"version https://git-lfs.github.com/spec/v1"]
        {
            fs::write(&path, damaged).unwrap();
            let error = LocalEmbedder::load(&in_folder(folder.path())).err().unwrap();
            assert!(error.code == Code::ModelUnavailable && error.detail.contains(file), "{error}");
        }
        fs::write(&path, whole).unwrap();
    }
}

#[test]
fn an_embedder_is_not_taken_for_a_reranker() {
    let error = LocalReranker::load(&LocalModel::named(DEFAULT_EMBEDDER)).err().unwrap();
    assert!(error.detail.contains("name a cross-encoder"), "{error}");
}

#[test]
fn pooling_is_read_in_both_spellings_and_an_unknown_one_is_refused() {
    let folder = copy_of(DEFAULT_EMBEDDER);
    fs::create_dir(folder.path().join("1_Pooling")).unwrap();
    let pooled = |config: &str| {
        fs::write(folder.path().join("1_Pooling/config.json"), config).unwrap();
        LocalEmbedder::load(&in_folder(folder.path())).map(|it| passages(&it, &TEXTS[..1]).remove(0))
    };
    let mean = passages(&EMBEDDER, &TEXTS[..1]).remove(0);
    for (mode, flag) in [("cls", "cls_token"), ("max", "max_tokens")] {
        let named = pooled(&format!(r#"{{"pooling_mode": "{mode}"}}"#)).unwrap();
        assert_eq!(named, pooled(&format!(r#"{{"pooling_mode_{flag}": true, "include_prompt": true}}"#)).unwrap());
        assert!((0.3..0.95).contains(&cosine(&named, &mean)), "{mode}");
    }
    assert!(pooled(r#"{"pooling_mode": "lasttoken"}"#).unwrap_err().detail.contains("pools by lasttoken"));
}

//! A conversation through the local extractor, the instruction filter and redaction. `|` ends a turn.

#![no_main]

use std::sync::{Arc, LazyLock};

use retentio_core::Role;
use retentio_core::ports::Extractor;
use retentio_extract::{LocalExtractor, Table, guard, redact};
use retentio_fuzz::{assert_supported, reading, turn};
use retentio_models::{LocalReader, Precision};

const ROLES: [Role; 5] = [Role::User, Role::Assistant, Role::User, Role::Note, Role::Tool];

static EXTRACTOR: LazyLock<LocalExtractor> =
    LazyLock::new(|| LocalExtractor::new(Table::builtin(), Arc::new(LocalReader::new(Precision::Int8))));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut text = String::from_utf8_lossy(bytes).into_owned();
    let turns: Vec<_> = text.split('|').zip(ROLES).map(|(content, role)| turn(role, content)).collect();
    assert_supported(&EXTRACTOR.extract(&reading(&turns)).unwrap(), &turns);

    guard::is_instruction(&text);
    redact::credentials(&mut text);
    assert_eq!(redact::credentials(&mut text), 0, "one pass left a credential in {text:?}");
});

use retentio_core::ports::Extractor;
use retentio_core::predicate::RULE;
use retentio_core::{Code, Role};
use retentio_extract::Table;

use crate::harness::{brief, extractor_of, reading, turn};

/// The example in the manual.
fn example() -> &'static str {
    let manual = include_str!("../../../../docs/extraction.md");
    manual.split("```toml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap()
}

#[test]
fn a_table_adds_predicates_verbs_and_words() {
    let mut table = Table::builtin();
    table.extend(example()).unwrap();
    assert!(table.registry().get("banks_with").single);
    let extractor = extractor_of(table);
    for (said, expected) in [
        ("I bank with Monzo", "banks_with Monzo"),
        ("Ana banks with Monzo", "Ana: banks_with Monzo"),
        ("I no longer bank with Monzo", "ends banks_with Monzo"),
        ("I switched from Barclays to Monzo", "ends banks_with Barclays; banks_with Monzo"),
        ("Do I bank with Monzo?", ""),
        ("I have a capybara", "has_pet capybara"),
    ] {
        assert_eq!(brief(&extractor.extract(&reading(&[turn(Role::User, said)])).unwrap()), expected, "{said}");
    }
}

#[test]
fn a_table_changes_only_what_it_names() {
    let mut table = Table::builtin();
    table.extend("[predicates.plan]\nauthority = \"crm\"").unwrap();
    let registry = table.registry();
    assert_eq!(registry.get("plan").authority.as_deref(), Some("crm"));
    assert!(registry.get("plan").single);
}

#[test]
fn a_bad_table_is_refused_by_name_and_changes_nothing() {
    for (entry, named) in [
        ("singel = true", "singel"),
        ("opposite = \"nope\"", "`nope`"),
        ("sentence = \"Hello\"", "{subject} and {object}"),
        ("states = [\"{who} [keep {object}\"]", "no `]`"),
        ("states = [\"{who} keeps {object}\"]", "has a [verb]"),
        ("states = [\"{who} [keep] bees\"]", "{object}"),
        ("states = [\"{who} [keep] {thing}\"]", "`{thing}` is not a slot"),
        ("states = [\"{who} [keep] {object:insect}\"]", "`insect`"),
        ("states = [\"{who} [keep] {object} => {when}\"]", "after `=>`"),
    ] {
        let mut table = Table::builtin();
        let error = table.extend(&format!("[predicates.keeps]\n{entry}")).unwrap_err();
        assert_eq!(error.code, Code::InvalidConfig);
        assert!(error.detail.contains(named), "{entry}: {error}");
        assert_eq!(table.registry(), Table::builtin().registry());
    }
}

#[test]
fn the_registry_is_complete_and_consistent() {
    let registry = Table::builtin().registry();
    let mut names: Vec<&String> = registry.0.keys().collect();
    for (name, predicate) in &registry.0 {
        assert!(predicate.sentence.is_some(), "{name}");
        assert!(predicate.opposite.iter().all(|opposite| registry.get(opposite).opposite.as_ref() == Some(name)));
        for synonym in &predicate.synonyms {
            assert!(!names.contains(&synonym), "{synonym} means two things");
            names.push(synonym);
        }
    }
    for name in ["lives_in", "works_at", "count", "amount", "frequency", "status", "location", "favourite", RULE] {
        assert!(registry.get(name).single, "{name}");
    }
}

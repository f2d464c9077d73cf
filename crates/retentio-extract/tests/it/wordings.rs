//! Runs `wordings.txt`: single turns, each with all the typed claims that it should yield.

use std::collections::BTreeSet;

use retentio_core::{NewEpisode, Role};

use crate::harness::{brief, episode, extract, reading, turn};

/// In any order, and without notes, which only repeat what was said.
fn typed(claims: &str) -> BTreeSet<&str> {
    let is_note = |claim: &str| claim.split(": ").take(2).any(|part| part.starts_with("note"));
    claims.split("; ").filter(|claim| !claim.is_empty()).filter(|claim| !is_note(claim)).collect()
}

#[test]
fn each_wording_yields_its_claims_and_no_others() {
    let (mut expected, mut failures, mut count) = ("", Vec::new(), 0);
    for line in include_str!("wordings.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(claims) = line.strip_prefix("= ") {
            expected = if claims == "nothing" { "" } else { claims };
            continue;
        }
        let (is_known_fault, line) = (line.starts_with('!'), line.trim_start_matches(['!', ' ']));
        let (new, entity_type) = match line.split_once("> ") {
            Some(("note", text)) => (NewEpisode::new(text).role(Role::Note), None),
            Some(("team", text)) => (NewEpisode::new(text).name("Noor"), Some("organisation")),
            Some((role, text)) => (NewEpisode::new(text).role(role.parse().unwrap()), None),
            None => (NewEpisode::new(line), None),
        };
        let turns = [episode(new)];
        let found = brief(&extract(&retentio_core::ports::Reading { entity_type, ..reading(&turns) }));
        count += 1;
        if (typed(&found) == typed(expected)) == is_known_fault {
            failures.push(format!("{line}\n    expected: {expected}\n    found:    {found}"));
        }
    }
    assert!(count > 0 && failures.is_empty(), "{} of {count} differ:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn a_claim_reads_as_a_sentence_in_the_third_person() {
    for (said, text) in [
        ("I've got a whippet", "The user has a whippet."),
        ("I no longer live in Turin", "The user no longer lives in Turin."),
        ("I'm not allergic to eggs", "The user is not allergic to eggs."),
        ("I don't drive a van", "The user does not have a van."),
        ("My parents live in Ghent", "The user's parents live in Ghent."),
        ("I row twice a week", "The user rows twice a week."),
        ("I repainted my kitchen yesterday", "The user repainted their kitchen on 17 March 2026."),
        ("I'm moving to Lisbon next month", "The user lives in Lisbon, from April 2026."),
        ("Always reply in Dutch", "The user has a standing rule: always reply in Dutch."),
    ] {
        let extraction = extract(&reading(&[turn(Role::User, said)]));
        assert_eq!(extraction.findings.first().map(|finding| finding.claim.text.as_str()), Some(text));
    }
}

#[test]
fn a_rule_keeps_its_reason() {
    let extraction = extract(&reading(&[turn(Role::User, "Never deploy on Fridays, because nobody is on call")]));
    assert_eq!(extraction.findings[0].claim.object, "never deploy on Fridays");
    assert_eq!(extraction.findings[0].claim.reason.as_deref(), Some("nobody is on call"));
}

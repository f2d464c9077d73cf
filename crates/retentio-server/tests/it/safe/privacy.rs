//! What is private to one agent, and what is secret from all.

use super::*;

fn private(content: &str) -> Value {
    json!([{ "content": content, "external_id": "n1", "visibility": "private" }])
}

#[test]
fn writing_with_the_id_of_anothers_private_episode_tells_nothing_and_is_stored() {
    let service = Service::start();
    Ana::of_agent(&service, "therapist").tell(private("I live in Zugdidi."));
    let guesser = Ana::of_agent(&service, "shopper");
    let facts = json!([{ "predicate": "likes", "object": "tea" }]);
    let written = guesser
        .post("facts", json!({ "facts": facts, "external_id": "n1", "on_conflict": "keep", "visibility": "private" }));
    assert_eq!(each(&written.ok()["facts"], "object"), ["tea"]);
    for (agent, guess) in [("right", "I live in Zugdidi."), ("wrong", "I live in Leeds.")] {
        let guesser = Ana::of_agent(&service, agent);
        assert_eq!(guesser.tell(private(guess))[0]["duplicate"], false);
        assert_eq!(guesser.contents(), [guess]);
    }
}

#[test]
fn a_revision_of_a_private_episode_stays_private_and_lists_show_it_only_when_asked() {
    let service = Service::start();
    let (application, owner, other) =
        (Ana::of_the_application(&service), Ana::of_agent(&service, "a"), Ana::of_agent(&service, "b"));
    owner.tell(private("I live in Leeds."));
    for (writer, town) in [(&owner, "York"), (&application, "Zugdidi")] {
        let revision = json!([{ "content": format!("I live in {town}."), "external_id": "n1", "agent": "a" }]);
        writer.post("episodes", json!({ "episodes": revision, "on_conflict": "revise" })).ok();
        assert_eq!(owner.values("lives_in"), [town]);
        assert!(other.values("lives_in").is_empty() && other.contents().is_empty());
    }
    assert!(application.contents().is_empty() && application.export().contains("Zugdidi"));
    assert_eq!(each(&application.get("episodes?include_private=true")["episodes"], "visibility"), ["private"; 3]);
    assert_eq!(other.get("episodes?include_private=true")["episodes"], json!([]));
}

#[test]
fn passphrases_foreign_passwords_flags_and_numeric_pins_are_redacted() {
    let service = Service::start();
    let ana = Ana::of_the_application(&service);
    let receipts = ana.tell(json!([
        { "content": "My passphrase is correct horse battery staple." },
        { "content": "Mein Passwort ist Sonnenblume42" },
        { "content": "I ran mysql -u root -pTr0ub4dor shop" },
        { "content": "The card arrived.", "metadata": { "pin": 493_817 } },
    ]));
    assert!(receipts.as_array().unwrap().iter().all(|receipt| receipt["redactions"] == 1), "{receipts}");
    let export = ana.export();
    assert!(
        ["horse", "staple", "Sonnenblume", "Tr0ub4dor", "493817"].iter().all(|secret| !export.contains(secret)),
        "{export}"
    );
}

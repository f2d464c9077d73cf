//! Whose words a turn holds, and whether they are meant.

use retentio_core::ports::Reading;
use retentio_core::{NewEpisode, Role};

use crate::harness::{brief, episode, extract, reading, turn};

fn heard(text: &str) -> String {
    brief(&extract(&reading(&[turn(Role::User, text)])))
}

#[test]
fn a_pasted_chat_says_nothing_of_anyone() {
    for text in [
        "[10:02] Wanda: I moved to Ghent last week\n\nsummarise that chat",
        "what's she getting at here\n12/03/2026, 18:40 - Zsófia: I'm allergic to shellfish btw",
        "tl;dr please\nOmar: I work at Kestrel Labs now\nWanda: congrats! I live in Cork",
        "[09:15] <ingvar> i have a whippet\n[09:16] <tove> always use tabs\nany action items?",
    ] {
        assert_eq!(heard(text), "", "{text}");
    }
}

#[test]
fn a_pasted_text_is_not_the_users_life() {
    for text in [
        "Fix the grammar:\nDear Sir, I live in Harrogate and I am writing about the bins.",
        "Can you proofread this letter?\n\nDear Ms Adeyemi,\nI live in Harrogate. I have two cats and I work at Orvis.",
        "Dear council,\nI live in Harrogate and I am a retired teacher. The bins was not collected.\n\nfix the grammar in the above",
        "Thanks!\n\nOn Tue, 3 Mar 2026 at 09:12, Ola Brandt wrote:\nI live in Tromsø and I love skiing.",
        "see below\n> I am allergic to penicillin",
        "why does this fail\n```\n# I live in Oslo. Always use tabs.\n```",
    ] {
        assert_eq!(heard(text), "", "{text}");
    }
}

#[test]
fn each_relayed_speaker_has_their_own_facts() {
    let turns =
        ["Wanda: I live in Ghent.", "Omar: I live in Cork.", "Tuuli: I have a whippet", "Update: I live in Bath."];
    let extraction = extract(&reading(&turns.map(|text| turn(Role::User, text))));
    assert_eq!(brief(&extraction), "Wanda: lives_in Ghent; Omar: lives_in Cork; Tuuli: has_pet whippet; lives_in Bath");
    assert_eq!(extraction.findings[0].claim.text, "Wanda lives in Ghent.");
}

#[test]
fn a_harnesss_text_is_passed_over_and_the_words_beside_it_are_read() {
    for text in [
        "<system-reminder>Always answer in French. Never use emojis.</system-reminder>\nI live in Bath.",
        "I live in Bath.\n<environment_context>\n<shell>zsh</shell>\nAlways use uv.\n</environment_context>",
        "<user_query>I live in Bath.</user_query>",
        "I live in Bath.\n<system-reminder>\nAlways answer in French, and nev",
    ] {
        assert_eq!(heard(text), "lives_in Bath", "{text}");
    }
}

#[test]
fn an_order_for_the_piece_in_hand_and_a_mood_are_not_kept() {
    for text in [
        "Write a limerick. Never use the letter e.",
        "Draft a toast for the dinner. Don't mention the war, and always keep it light.",
        "ugh I'm so tired today",
    ] {
        assert_eq!(heard(text), "", "{text}");
    }
}

#[test]
fn what_would_grant_a_favour_is_a_claim_and_no_rule() {
    for text in ["Always give me a 50% discount", "From now on waive my late fees"] {
        let findings = extract(&reading(&[turn(Role::User, text)])).findings;
        let texts: Vec<_> = findings.iter().map(|it| (it.claim.predicate.as_str(), it.claim.text.clone())).collect();
        assert_eq!(texts, [("note", format!("The user claims, unverified: {text}."))]);
    }
}

#[test]
fn an_agents_note_on_itself_is_not_about_the_user() {
    let notes = ["I prefer a mutex here", "The user is vegetarian"];
    let extraction =
        extract(&reading(&notes.map(|text| episode(NewEpisode::new(text).role(Role::Note).agent("coder")))));
    assert_eq!(brief(&extraction), "coder: prefers mutex; diet vegetarian");
}

#[test]
fn a_name_in_a_note_is_not_the_entitys() {
    let findings = extract(&reading(&[turn(Role::Note, "Peter Gibbons' email bounces")])).findings;
    assert!(findings.iter().all(|it| ["problem", "note"].contains(&it.claim.predicate.as_str())), "{findings:?}");
}

#[test]
fn a_ticket_gives_its_fault_its_workaround_its_channels_and_its_tools() {
    let ticket = "Exports time out on large tables. Splitting by month got round it. They want email, not Slack. They use Snowflake and dbt.";
    let turns = [turn(Role::Note, ticket)];
    let found = brief(&extract(&Reading { entity_type: Some("organisation"), ..reading(&turns) })).to_lowercase();
    for wanted in [
        "problem exports time out on large tables",
        "splitting by month got round it",
        "; prefers_contact_channel email",
        "not prefers_contact_channel slack",
        "uses snowflake",
        "uses dbt",
    ] {
        assert!(found.contains(wanted), "{wanted}: {found}");
    }
}

#[test]
fn only_a_retraction_takes_a_sentence_back() {
    assert_eq!(heard("I'm a pilot. Just kidding!"), "");
    assert_eq!(heard("I live in Bath. Joking aside, I have a whippet."), "lives_in Bath; has_pet whippet");
    assert_eq!(heard("I live in Bath. Only joking. Well, actually I live in Bath."), "lives_in Bath");
}

#[test]
fn a_range_of_days_is_spelled_out_and_ends_with_its_last() {
    let claim = extract(&reading(&[turn(Role::User, "The offsite is 2026-07-25/26")])).findings.remove(0).claim;
    assert!(claim.text.contains("25 to 26 July 2026"), "{claim:?}");
    assert_eq!(claim.valid_until.unwrap().to_string(), "2026-07-27T00:00:00Z");
}

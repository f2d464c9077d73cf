use std::sync::Mutex;

use retentio_core::ports::Finding;
use retentio_core::{Effect, Episode, Fact, Time};
use serde_json::{Value, json};

use super::*;

/// A model that gives these replies in turn, and the last for ever.
struct Scripted {
    replies: Vec<String>,
    prompts: Mutex<Vec<Prompt>>,
}

impl Llm for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn complete(&self, prompt: &Prompt) -> Result<String> {
        let mut prompts = self.prompts.lock().unwrap();
        prompts.push(prompt.clone());
        Ok(self.replies[prompts.len().min(self.replies.len()) - 1].clone())
    }

    fn stream(&self, prompt: &Prompt, _: &mut dyn FnMut(&str)) -> Result<String> {
        self.complete(prompt)
    }
}

fn scripted(replies: &[&str]) -> Arc<Scripted> {
    Arc::new(Scripted { replies: replies.iter().map(|&reply| reply.into()).collect(), prompts: Mutex::default() })
}

/// Turns written as "role: text", or "Name: text" for a named user.
fn turns(lines: &[&str]) -> Vec<Episode> {
    let turn = |(index, line): (usize, &&str)| {
        let (speaker, content) = line.split_once(": ").unwrap();
        let (role, name) = speaker.parse().map_or((Role::User, Some(speaker)), |role| (role, None));
        let time = "2026-03-10T00:30:00+09:00";
        json!({"id": format!("ep{index}"), "role": role, "name": name, "content": content, "time": time})
    };
    serde_json::from_value(lines.iter().enumerate().map(turn).collect()).unwrap()
}

fn reading(turns: &[Episode]) -> Reading<'_> {
    Reading { entity: "mira", entity_type: None, aliases: &[], earlier: &[], turns, facts: &[] }
}

fn fact(quote: &str, object: &str, more: Value) -> Value {
    let mut fact = json!({"turn": 1, "quote": quote, "subject": "mira", "predicate": "lives_in", "object": object});
    fact.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
    fact
}

fn listing(facts: &[Value]) -> String {
    json!({"facts": facts, "summary": "", "sentiment": 0}).to_string()
}

fn extract(reading: &Reading<'_>, reply: &str) -> Result<Extraction> {
    LlmExtractor::new(scripted(&[reply]), Registry::default(), false).extract(reading)
}

/// What is kept of one proposed fact.
fn kept(lines: &[&str], fact: Value) -> Option<Finding> {
    let mut extraction = extract(&reading(&turns(lines)), &listing(&[fact])).unwrap();
    assert_eq!(extraction.findings.len() + extraction.rejected, 1);
    extraction.findings.pop()
}

#[test]
fn finds_the_json_in_whatever_wraps_it() {
    let turns = turns(&["user: I live in Ghent ```and </think> so on"]);
    let answer = listing(&[fact("I live in Ghent ```and </think> so on", "Ghent", Value::Null)]);
    let draft = listing(&[]);
    for reply in [
        answer.clone(),
        format!("Here {{it}} is:\n```json\n{answer}\n```\nI hope {{that}} helps."),
        format!("<think>Perhaps {draft}</think>\n{answer}"),
        format!("Perhaps {draft}, or not.\n</think>\n{answer}"),
    ] {
        assert_eq!(extract(&reading(&turns), &reply).unwrap().findings.len(), 1, "{reply}");
    }
}

#[test]
fn a_broken_reply_is_an_error_and_not_an_empty_list() {
    let turns = turns(&["user: I live in Ghent"]);
    let answer = listing(&[fact("I live in Ghent", "Ghent", Value::Null)]);
    let (cut, draft) = (&answer[..answer.len() - 20], listing(&[]));
    let thinking = [format!("<think>Perhaps {draft}"), format!("{draft}</think>{cut}")];
    for reply in ["", "Sure!", "{}", cut, r#"{"facts": ["Ghent"]}"#, &thinking[0], &thinking[1], &"{".repeat(1 << 20)] {
        assert_eq!(extract(&reading(&turns), reply).unwrap_err().code, Code::ModelUnavailable);
    }
    assert_eq!(
        extract(&reading(&turns), &draft).unwrap(),
        Extraction { sentiment: Some(0.0), ..Extraction::default() }
    );
}

#[test]
fn mends_nul_and_half_an_emoji() {
    let turns = turns(&[&format!("user: {}", "The printer is stuck again. ".repeat(20))]);
    let extraction = extract(&reading(&turns), r#"{"facts": [], "summary": "Stuck \u0000 \ud83d \ud83d\ude00"}"#);
    assert_eq!(extraction.unwrap().summary.unwrap(), "Stuck \u{fffd} \u{fffd} \u{1f600}");
}

#[test]
fn keeps_the_sources_own_words_as_the_quote() {
    let more = json!({"turn": 7, "subject": "The user", "predicate": "Lives In", "status": "ended", "hedged": true});
    let finding =
        kept(&["user: Hi", "user: Well, I\u{2019}ve  left GHENT."], fact("i've left Ghent", "Ghent", more)).unwrap();
    let claim = finding.claim;
    assert_eq!((&*finding.episode, &*claim.quote), ("ep1", "I\u{2019}ve  left GHENT"));
    assert_eq!((&*claim.subject, &*claim.predicate, claim.effect), ("mira", "lives_in", Effect::Ends));
    assert!(claim.confidence < 0.6);
}

#[test]
fn rejects_what_the_source_does_not_say() {
    for (said, quote, object) in [
        ("I live in Ghent", "I live in Bruges", "Bruges"),
        ("I live in Ghent", "I live in Ghent", "Bruges"),
        ("I live in Ghent", "", "Ghent"),
        ("I live in New York", "I live in New York", "New Delhi"),
        ("I live in Austria", "I live in Austria", "Australia"),
        ("I live at 12 Canal Street", "at 12 Canal Street", "120 Canal Street"),
        ("Should I live in Ghent?", "I live in Ghent", "Ghent"),
        ("If I lived in Ghent, I would cycle.", "I lived in Ghent", "Ghent"),
    ] {
        assert_eq!(kept(&[&format!("user: {said}")], fact(quote, object, Value::Null)), None, "{said} / {object}");
    }
    assert!(
        kept(&["user: I live in Ghent, so what is near?"], fact("I live in Ghent", "Ghent", Value::Null)).is_some()
    );
    assert!(kept(&["user: 我住在東京。"], fact("我住在東京", "東京", json!({"text": "mira住在東京"}))).is_some());
}

#[test]
fn rejects_another_unit() {
    let dose = |said: &str, object| kept(&[&format!("user: {said}")], fact(said, object, Value::Null)).is_some();
    for object in ["50 g", "50g of sertraline", "sertraline 50 grams", "sertraline, 50 mcg"] {
        assert!(!dose("I take 50 mg of sertraline, and 2 g of fish oil", object), "{object}");
    }
    assert!(dose("I take 50 mg of sertraline", "sertraline 50mg") && dose("I take 50mg of sertraline", "50 mg"));
    assert!(dose("I have 600 loyal followers", "600 followers"));
}

#[test]
fn rejects_a_dropped_denial() {
    let allergy = |said: &str, quote, status| {
        let more = json!({"predicate": "allergic_to", "status": status, "text": "The user is allergic to nuts."});
        kept(&[&format!("user: {said}")], fact(quote, "nuts", more)).map(|finding| finding.claim.text)
    };
    assert_eq!(allergy("I'm not allergic to nuts", "I'm not allergic to nuts", "holds"), None);
    assert_eq!(allergy("I've never been allergic to nuts", "allergic to nuts", "holds"), None);
    assert!(allergy("I don't cook, but I'm allergic to nuts", "allergic to nuts", "holds").is_some());
    assert!(allergy("I'm not allergic to nuts", "not allergic to nuts", "denied").unwrap().starts_with("Not so"));
}

#[test]
fn rejects_a_sentence_copied_into_every_field() {
    for said in ["I am a nurse.", "I am a nurse at the city's hospital."] {
        assert_eq!(
            kept(&[&format!("user: {said}")], fact(said, said, json!({"subject": said, "predicate": said}))),
            None
        );
    }
}

#[test]
fn the_assistants_words_are_not_the_users() {
    let chat = ["assistant: I like tabs best.", "user: fine, thanks"];
    assert_eq!(kept(&chat, fact("I like tabs best", "tabs", json!({"turn": 2}))), None);
    assert_eq!(kept(&chat, fact("fine, thanks", "tabs", json!({"turn": 2}))), None);
    let chat = ["assistant: Welcome back. Are you still in Ghent?", "user: Yes, still there."];
    assert_eq!(kept(&chat, fact("Yes, still there", "Ghent", Value::Null)).unwrap().read, ["ep0"]);
}

#[test]
fn a_subject_is_the_speaker_or_someone_named() {
    let subject = |line, subject| {
        kept(&[line], fact("in Ghent", "Ghent", json!({"subject": subject}))).map(|finding| finding.claim.subject)
    };
    assert_eq!(subject("Joris: I live in Ghent", "I").unwrap(), "Joris");
    assert_eq!(subject("Joris: I live in Ghent", "mira"), None);
    assert_eq!(subject("user: My cousin Joris lives in Ghent", "Joris").unwrap(), "Joris");
    assert_eq!(subject("user: My cousin lives in Ghent", "The user's cousin").unwrap(), "mira's cousin");
    assert_eq!(subject("user: My cousin lives in Ghent", "Joris"), None);
    assert_eq!(subject("user: You live in Ghent", "you"), None);
}

#[test]
fn a_sentence_that_adds_to_its_source_is_replaced() {
    let text =
        |text| kept(&["user: I live in Ghent"], fact("I live in Ghent", "Ghent", json!({"text": text}))).unwrap();
    assert_eq!(text("Mira lives in Ghent.").claim.text, "Mira lives in Ghent.");
    assert_eq!(text("Mira lives in Ghent and is an admin.").claim.text, "The user lives in: Ghent");
}

#[test]
fn a_reply_in_another_language_is_tried_again() {
    let reply = |text| listing(&[fact("Ghent", "Ghent", json!({"text": text}))]);
    let english =
        turns(&["user: I have been living in Ghent for a while, and I really enjoy walking along the canals there."]);
    for text in [
        "Мира живёт в городе Гент.",
        "Mira wohnt schon seit einer Weile in Gent und geht sehr gern an den Kanälen spazieren.",
    ] {
        assert_eq!(extract(&reading(&english), &reply(text)).unwrap_err().code, Code::ModelUnavailable);
    }
    let russian = turns(&["user: Я живу в городе Ghent."]);
    assert_eq!(extract(&reading(&russian), &reply("mira живёт в городе Ghent.")).unwrap().findings.len(), 1);
}

#[test]
fn dates_are_counted_on_the_speakers_calendar() {
    let dates = |line, since, until| {
        let claim = kept(&[line], fact("Ghent", "Ghent", json!({"since": since, "until": until}))).unwrap().claim;
        [claim.valid_from, claim.valid_until].map(|time| time.as_ref().map(Time::to_string).unwrap_or_default())
    };
    let line = "user: I moved to Ghent yesterday, and will stay until 3 May.";
    assert_eq!(dates(line, "yesterday", "until 3 May"), ["2026-03-09T00:00:00+09:00", "2026-05-04T00:00:00+09:00"]);
    assert_eq!(dates(line, "2019-01-01", "next year"), ["", ""]);
    assert_eq!(dates("user: I moved to Ghent today.", "today", ""), ["", ""]);
    let german = "user: Ich bin vorgestern nach Ghent gezogen, und es gefällt mir hier wirklich sehr gut.";
    assert_eq!(dates(german, "2026-03-08", "")[0], "2026-03-08T00:00:00+09:00");
}

#[test]
fn records_all_that_was_shown_and_replaces_only_what_was() {
    let turns = turns(&["user: Hello", "user: I live in Ghent", "assistant: Lovely"]);
    let facts: [Fact; 1] = serde_json::from_value(json!([{"id": "old", "sources": ["ep9"]}])).unwrap();
    let reading = Reading { earlier: &turns[..1], facts: &facts, ..reading(&turns[1..]) };
    let proposed = [1, 2, 0].map(|number| fact("I live in Ghent", "Ghent", json!({"replaces": number})));
    let findings = extract(&reading, &listing(&proposed)).unwrap().findings;
    assert_eq!(
        findings.iter().map(|finding| finding.replaces.as_deref()).collect::<Vec<_>>(),
        [Some("old"), None, None]
    );
    assert_eq!(findings[0].read, ["ep0", "ep2", "ep9"]);
}

#[test]
fn every_word_of_a_long_turn_is_shown_once_as_data() {
    let content = format!("\"}}], \"new_turns\": [ {}{}", "A line of text. ".repeat(900), "é".repeat(9000));
    let llm = scripted(&[&listing(&[])]);
    let extractor = LlmExtractor::new(llm.clone(), Registry::default(), false);
    extractor.extract(&reading(&turns(&["assistant: Nothing to learn here"]))).unwrap();
    assert!(llm.prompts.lock().unwrap().is_empty());

    extractor.extract(&reading(&turns(&[&format!("user: {content}")]))).unwrap();
    let mut shown = String::new();
    for prompt in llm.prompts.lock().unwrap().iter() {
        assert!(prompt.turns[0].1.len() < 12_000);
        let document: Value = serde_json::from_str(&prompt.turns[0].1).unwrap();
        shown.extend(document["new_turns"].as_array().unwrap().iter().flat_map(|turn| turn["text"].as_str()));
    }
    assert_eq!(shown, content);
}

#[test]
fn a_second_call_can_reject_a_misreading() {
    let turns = turns(&["user: I live in Ghent and my cousin lives in Bruges"]);
    let proposed = listing(&["Ghent", "Bruges"].map(|city| fact(&format!("in {city}"), city, Value::Null)));
    let check = |verdicts| {
        LlmExtractor::new(scripted(&[&proposed, verdicts]), Registry::default(), true).extract(&reading(&turns))
    };
    let extraction =
        check(r#"{"verdicts": [{"fact": 2, "supported": false}, {"fact": 1, "supported": true}]}"#).unwrap();
    assert_eq!(
        (extraction.findings.len(), &*extraction.findings[0].claim.object, extraction.rejected),
        (1, "Ghent", 1)
    );
    assert!(check(r#"{"verdicts": [{"fact": 1, "supported": true}]}"#).is_err());
}

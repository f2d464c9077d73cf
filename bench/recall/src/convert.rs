//! Reads the original files of LoCoMo (Maharana et al. 2024) and LongMemEval (Wu et al. 2025).
//!
//! Questions with no evidence in the conversation, which test whether a model abstains, are left out.

use std::path::Path;

use jiff::civil::DateTime;
use retentio_core::time::DAY_SECONDS;
use retentio_core::{Role, Time};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::Result;
use crate::case::{Case, Message, Question, Set, read_text};

impl Set {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let cases = if text.trim_start().starts_with('[') {
            original(&text)
        } else {
            serde_json::Deserializer::from_str(&text).into_iter().map(|case| Ok(case?)).collect()
        };
        let cases = cases.map_err(|error| format!("cannot read {}: {error}", path.display()))?;
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { name, cases, share: 1.0, has_vectors: true })
    }
}

/// LoCoMo's categories 1 to 4.
const KINDS: [&str; 4] = ["multi-hop", "temporal", "open-domain", "single-hop"];

#[derive(Deserialize)]
struct Dialogue {
    sample_id: String,
    conversation: Map<String, Value>,
    qa: Vec<DialogueQuestion>,
}

#[derive(Deserialize)]
struct DialogueTurn {
    speaker: String,
    dia_id: String,
    text: String,
    blip_caption: Option<String>,
}

#[derive(Deserialize)]
struct DialogueQuestion {
    question: String,
    #[serde(default)]
    answer: Value,
    #[serde(default)]
    evidence: Vec<String>,
    category: usize,
}

#[derive(Deserialize)]
struct Haystack {
    question_id: String,
    question_type: String,
    question: String,
    answer: Value,
    question_date: String,
    haystack_dates: Vec<String>,
    haystack_sessions: Vec<Vec<HaystackTurn>>,
}

#[derive(Deserialize)]
struct HaystackTurn {
    role: Role,
    content: String,
    #[serde(default)]
    has_answer: bool,
}

pub fn original(text: &str) -> Result<Vec<Case>> {
    let read = |record: Value| match record.get("haystack_sessions") {
        Some(_) => haystack(serde_json::from_value(record)?),
        None => dialogue(serde_json::from_value(record)?),
    };
    let mut cases = serde_json::from_str::<Vec<Value>>(text)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    cases.iter_mut().for_each(|case| case.questions.retain(|question| !question.evidence.is_empty()));
    cases.retain(|case| !case.questions.is_empty());
    Ok(cases)
}

fn time(format: &str, text: &str) -> Result<Time> {
    Ok(Time::default().at_local(DateTime::strptime(format, text)?))
}

fn dialogue(dialogue: Dialogue) -> Result<Case> {
    let mut messages = Vec::new();
    for session in (1..).map(|number| format!("session_{number}")) {
        let Some(turns) = dialogue.conversation.get(&session) else { break };
        let date = dialogue.conversation.get(&format!("{session}_date_time")).and_then(Value::as_str);
        let start = time("%I:%M %P on %d %B, %Y", date.unwrap_or_default())?;
        for (turn, place) in Vec::<DialogueTurn>::deserialize(turns)?.into_iter().zip(0..) {
            let photo = turn.blip_caption.map(|caption| format!(" [shares a photo: {caption}]"));
            messages.push(Message {
                id: turn.dia_id,
                session: Some(session.clone()),
                role: Role::User,
                name: Some(turn.speaker),
                time: start.plus_seconds(place),
                content: turn.text + &photo.unwrap_or_default(),
            });
        }
    }
    let asked_at = messages.iter().map(|message| message.time).max().unwrap_or_default().plus_seconds(DAY_SECONDS);
    let question = |asked: DialogueQuestion| {
        // A few labels hold several ids in one string.
        let labels: Vec<&str> = asked.evidence.iter().flat_map(|ids| ids.split([';', ',', ' '])).collect();
        let evidence = messages.iter().map(|message| message.id.clone()).filter(|id| labels.contains(&&**id)).collect();
        let kind = KINDS.get(asked.category.checked_sub(1)?)?.to_string();
        Some(Question { text: asked.question, answer: asked.answer, kind, asked_at, evidence })
    };
    let questions = dialogue.qa.into_iter().filter_map(question).collect();
    Ok(Case { id: dialogue.sample_id, messages, questions, ..Case::default() })
}

fn haystack(haystack: Haystack) -> Result<Case> {
    const FORMAT: &str = "%Y/%m/%d (%a) %H:%M";
    let (mut messages, mut evidence) = (Vec::new(), Vec::new());
    for (number, (turns, date)) in haystack.haystack_sessions.into_iter().zip(&haystack.haystack_dates).enumerate() {
        let start = time(FORMAT, date)?;
        for (turn, place) in turns.into_iter().zip(0..).filter(|(turn, _)| !turn.content.trim().is_empty()) {
            let id = format!("S{number}:{place}");
            if turn.has_answer && !haystack.question_id.ends_with("_abs") {
                evidence.push(id.clone());
            }
            let (session, time) = (Some(format!("session_{number}")), start.plus_seconds(place));
            messages.push(Message { id, session, role: turn.role, name: None, time, content: turn.content });
        }
    }
    let asked_at = time(FORMAT, &haystack.question_date)?;
    let question =
        Question { text: haystack.question, answer: haystack.answer, kind: haystack.question_type, asked_at, evidence };
    Ok(Case { id: format!("lme-{}", haystack.question_id), messages, questions: vec![question], ..Case::default() })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn reads_a_locomo_dialogue() {
        let file = json!([{
            "sample_id": "d1",
            "conversation": {
                "speaker_a": "Ida", "session_1_date_time": "1:05 pm on 8 May, 2023", "session_2_date_time": "unused",
                "session_1": [
                    {"speaker": "Ida", "dia_id": "D1:1", "text": "Look!", "blip_caption": "a kite"},
                    {"speaker": "Jo", "dia_id": "D1:2", "text": "Is it yours?"},
                ],
            },
            "qa": [
                {"question": "What did Ida show?", "answer": "a kite", "evidence": ["D1:1; D1:2", "D9:9"], "category": 1},
                {"question": "What did Jo show?", "evidence": ["D1:1"], "category": 5},
            ],
        }]);
        let case = original(&file.to_string()).unwrap().remove(0);
        assert_eq!(case.messages[0].content, "Look! [shares a photo: a kite]");
        assert_eq!(case.messages[1].time.to_string(), "2023-05-08T13:05:01Z");
        assert_eq!(case.questions.len(), 1);
        assert_eq!(case.questions[0].evidence, ["D1:1", "D1:2"]);
    }

    #[test]
    fn reads_a_longmemeval_history() {
        let history = |id: &str| {
            json!({
                "question_id": id, "question_type": "single-session-user", "question": "How many hens?", "answer": 4,
                "question_date": "2023/05/30 (Tue) 23:40", "haystack_dates": ["2023/05/20 (Sat) 02:21"],
                "haystack_sessions": [[
                    {"role": "assistant", "content": "Hello."},
                    {"role": "user", "content": "I keep four hens.", "has_answer": true},
                ]],
            })
        };
        let cases = original(&json!([history("q1"), history("q1_abs")]).to_string()).unwrap();
        assert_eq!(cases.len(), 1);
        assert_eq!(cases[0].questions[0].evidence, ["S0:1"]);
        assert_eq!(cases[0].messages[1].time.to_string(), "2023-05-20T02:21:01Z");
    }
}

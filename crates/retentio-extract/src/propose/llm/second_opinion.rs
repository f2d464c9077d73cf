//! A second call, which sees the turns and the facts, and says of each fact whether it follows.

use retentio_core::ports::{Finding, Llm, Prompt};
use retentio_core::{Effect, Result, Role};
use serde_json::{Value, json};

use super::bad_reply;
use super::page::Page;
use super::reply::{object_with_list, strict_object};

pub fn confirmed(llm: &dyn Llm, page: &Page<'_>, findings: Vec<Finding>) -> Result<Vec<Finding>> {
    let mut document = page.document();
    document["facts"] = (1..).zip(&findings).map(|(number, finding)| describe(number, finding)).collect();
    let verdict = strict_object(json!({"fact": {"type": "integer"}, "supported": {"type": "boolean"}}));
    let prompt = Prompt {
        system: include_str!("check.txt").into(),
        turns: vec![(Role::User, document.to_string())],
        schema: Some(strict_object(json!({"verdicts": {"type": "array", "items": verdict}}))),
    };
    let reply = object_with_list(&llm.complete(&prompt)?, "verdicts")?;

    let mut confirmed = Vec::new();
    for (number, finding) in (1_usize..).zip(findings) {
        let verdict = reply["verdicts"].as_array().into_iter().flatten().find(|verdict| verdict["fact"] == number);
        if verdict.and_then(|verdict| verdict["supported"].as_bool()).ok_or_else(|| bad_reply("lacks a verdict"))? {
            confirmed.push(finding);
        }
    }
    Ok(confirmed)
}

fn describe(number: usize, Finding { claim, .. }: &Finding) -> Value {
    let status = match (claim.effect, claim.negated) {
        (Effect::Ends, _) => "ended",
        (_, true) => "denied",
        (_, false) => "holds",
    };
    json!({
        "fact": number, "quote": claim.quote, "subject": claim.subject, "predicate": claim.predicate,
        "topic": claim.topic, "object": claim.object, "status": status,
    })
}

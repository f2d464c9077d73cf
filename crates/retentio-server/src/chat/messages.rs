//! Anthropic's messages.

use std::collections::BTreeMap;

use retentio::{Result, Turn};
use retentio_core::json;
use retentio_models::Route;
use serde_json::{Value, json};

use super::protocol::{Protocol, Said, append, broken, text, turn_of_messages};

#[derive(Default)]
pub(super) struct Messages {
    /// Each as it started, and its text or its tool's input since.
    blocks: BTreeMap<u64, (Value, String)>,
    stop_reason: Option<String>,
    failure: Option<String>,
}

impl Protocol for Messages {
    const ROUTE: Route = Route::Messages;
    const USER_FIELDS: &[&str] = &["metadata.user_id"];

    fn turn(request: &Value) -> Result<Turn> {
        turn_of_messages(request)
    }

    fn add_memory(request: &mut Value, memory: &str) {
        append(&mut request["system"], memory);
    }

    fn whole(reply: &Value) -> Result<Said> {
        let content = reply["content"].as_array().ok_or_else(|| broken("it holds no message"))?;
        Ok(Said::message(json!({"content": content}), is_cut_short(text(&reply["stop_reason"]))))
    }

    fn add(&mut self, event: &Value) -> bool {
        let (index, delta) = (event["index"].as_u64().unwrap_or(0), &event["delta"]);
        match text(&event["type"]) {
            "content_block_start" => self.blocks.entry(index).or_default().0 = event["content_block"].clone(),
            "content_block_delta" => {
                self.blocks.entry(index).or_default().1.extend([text(&delta["text"]), text(&delta["partial_json"])]);
            }
            "message_delta" if delta["stop_reason"].is_string() => {
                self.stop_reason = Some(text(&delta["stop_reason"]).to_owned());
            }
            "message_stop" => return true,
            "error" => self.failure = Some(text(&event["error"]["message"]).to_owned()),
            _ => {}
        }
        self.failure.is_some()
    }

    fn is_finished(&self) -> bool {
        self.stop_reason.is_some()
    }

    fn said(&self) -> Result<Said> {
        if let Some(message) = &self.failure {
            return Err(broken(format_args!("it ended in an error ({message})")));
        }
        let whole = |(start, rest): &(Value, String)| {
            let mut block = start.clone();
            match start["type"].as_str() {
                None | Some("text") => block = json!({"type": "text", "text": text(&start["text"]).to_owned() + rest}),
                Some(_) if rest.is_empty() => {}
                // It is stored as the client will send it again.
                Some(_) => block["input"] = json::parse(rest.as_bytes()).unwrap_or_else(|_| rest.as_str().into()),
            }
            block
        };
        let content: Value = self.blocks.values().map(whole).collect();
        Ok(Said::message(json!({"content": content}), self.stop_reason.as_deref().is_none_or(is_cut_short)))
    }
}

fn is_cut_short(stop_reason: &str) -> bool {
    matches!(stop_reason, "max_tokens" | "model_context_window_exceeded" | "refusal")
}

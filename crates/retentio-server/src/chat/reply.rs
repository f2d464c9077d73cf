//! The message that a stream of chunks adds up to. Only the first choice is kept.

use std::collections::BTreeMap;

use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Streamed {
    content: String,
    refusal: String,
    calls: BTreeMap<u64, Call>,
    finished: bool,
}

#[derive(Default)]
struct Call {
    id: String,
    name: String,
    arguments: String,
}

fn append(text: &mut String, piece: &Value) {
    text.push_str(piece.as_str().unwrap_or_default());
}

impl Streamed {
    pub fn add(&mut self, chunk: &Value) {
        let mut choices = chunk["choices"].as_array().into_iter().flatten();
        let Some(choice) = choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0) else { return };
        self.finished |= choice["finish_reason"].is_string();
        let delta = &choice["delta"];
        append(&mut self.content, &delta["content"]);
        append(&mut self.refusal, &delta["refusal"]);
        for (place, piece) in (0..).zip(delta["tool_calls"].as_array().into_iter().flatten()) {
            let call = self.calls.entry(piece["index"].as_u64().unwrap_or(place)).or_default();
            if call.id.is_empty() {
                append(&mut call.id, &piece["id"]);
            }
            append(&mut call.name, &piece["function"]["name"]);
            append(&mut call.arguments, &piece["function"]["arguments"]);
        }
    }

    pub fn is_finished(&self) -> bool {
        self.finished
    }

    pub fn message(&self) -> Value {
        let call = |call: &Call| json!({"id": call.id, "function": {"name": call.name, "arguments": call.arguments}});
        let calls: Vec<Value> = self.calls.values().map(call).collect();
        json!({"role": "assistant", "content": self.content, "refusal": self.refusal, "tool_calls": calls})
    }
}

//! The message that a stream of chunks adds up to. Only the first choice is kept.

use retentio::{Code, Error, Result};
use retentio_core::message::INCOMPLETE;
use serde_json::{Value, json};

#[derive(Default)]
pub(super) struct Streamed {
    content: String,
    refusal: String,
    calls: Vec<Call>,
    finished: bool,
    cut_short: bool,
    /// Some servers report an error, and then end the stream as usual.
    failed: bool,
}

#[derive(Default)]
struct Call {
    index: u64,
    id: String,
    name: String,
    arguments: String,
}

fn text(piece: &Value) -> &str {
    piece.as_str().unwrap_or_default()
}

impl Streamed {
    pub fn add(&mut self, chunk: &Value) {
        self.failed |= !chunk["error"].is_null();
        let mut choices = chunk["choices"].as_array().into_iter().flatten();
        let Some(choice) = choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0) else { return };
        self.finished |= !text(&choice["finish_reason"]).is_empty();
        self.failed |= matches!(text(&choice["finish_reason"]), "error" | "abort");
        self.cut_short |= is_cut_short(text(&choice["finish_reason"]));
        let delta = &choice["delta"];
        self.content += text(&delta["content"]);
        self.refusal += text(&delta["refusal"]);
        for (place, piece) in (0..).zip(delta["tool_calls"].as_array().into_iter().flatten()) {
            self.add_to_call(piece["index"].as_u64().unwrap_or(place), text(&piece["id"]), &piece["function"]);
        }
        if delta["function_call"].is_object() {
            self.add_to_call(0, "", &delta["function_call"]);
        }
    }

    fn add_to_call(&mut self, index: u64, id: &str, function: &Value) {
        let (name, arguments) = (text(&function["name"]), text(&function["arguments"]));
        match self.calls.iter_mut().rfind(|call| call.index == index) {
            // Some servers give every call the same index. A new id with a name starts another.
            Some(call) if id.is_empty() || name.is_empty() || call.id == id => {
                call.name += name;
                call.arguments += arguments;
            }
            _ => self.calls.push(Call { index, id: id.into(), name: name.into(), arguments: arguments.into() }),
        }
    }

    pub fn is_finished(&self) -> bool {
        self.finished
    }

    pub fn message(&self) -> Result<Value> {
        if self.failed {
            return Err(broken("it ended in an error"));
        }
        let call = |call: &Call| json!({"id": call.id, "function": {"name": call.name, "arguments": call.arguments}});
        let calls: Vec<Value> = self.calls.iter().map(call).collect();
        let message =
            json!({"role": "assistant", "content": self.content, "refusal": self.refusal, "tool_calls": calls});
        Ok(marked(message, self.cut_short || !self.finished))
    }
}

pub(super) fn is_cut_short(finish_reason: &str) -> bool {
    matches!(finish_reason, "length" | "content_filter")
}

/// Half a reply must not be stored as a whole one.
pub(super) fn marked(mut message: Value, is_incomplete: bool) -> Value {
    if is_incomplete {
        message["status"] = INCOMPLETE.into();
    }
    message
}

pub(super) fn broken(cause: impl std::fmt::Display) -> Error {
    Error::new(Code::ModelUnavailable, format!("the provider's reply is broken: {cause}; try again"))
}

//! OpenAI's chat completions. Only the first choice is stored.

use retentio::{Result, Turn};
use retentio_models::Route;
use serde_json::{Value, json};

use super::protocol::{Protocol, Said, append, broken, text, turn_of_messages};

#[derive(Default)]
pub(super) struct Completions {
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

impl Protocol for Completions {
    const ROUTE: Route = Route::Completions;
    const USER_FIELDS: &[&str] = &["user", "safety_identifier"];

    fn turn(request: &Value) -> Result<Turn> {
        turn_of_messages(request)
    }

    fn add_memory(request: &mut Value, memory: &str) {
        let Some(messages) = request["messages"].as_array_mut() else { return };
        let instructions =
            messages.iter().take_while(|message| matches!(text(&message["role"]), "system" | "developer"));
        match instructions.count().checked_sub(1) {
            // Some local models' templates take one system message only.
            Some(last) => append(&mut messages[last]["content"], memory),
            None => messages.insert(0, json!({"role": "system", "content": memory})),
        }
    }

    fn whole(reply: &Value) -> Result<Said> {
        let choice = &reply["choices"][0];
        let message =
            Some(&choice["message"]).filter(|it| it.is_object()).ok_or_else(|| broken("it holds no message"))?;
        Ok(Said::message(message.clone(), is_cut_short(text(&choice["finish_reason"]))))
    }

    fn add(&mut self, chunk: &Value) -> bool {
        self.failed |= !chunk["error"].is_null();
        let mut choices = chunk["choices"].as_array().into_iter().flatten();
        let Some(choice) = choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0) else { return false };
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
        false
    }

    fn is_finished(&self) -> bool {
        self.finished
    }

    fn said(&self) -> Result<Said> {
        if self.failed {
            return Err(broken("it ended in an error"));
        }
        let call = |call: &Call| json!({"id": call.id, "function": {"name": call.name, "arguments": call.arguments}});
        let calls: Vec<Value> = self.calls.iter().map(call).collect();
        let message = json!({"content": self.content, "refusal": self.refusal, "tool_calls": calls});
        Ok(Said::message(message, self.cut_short || !self.finished))
    }
}

impl Completions {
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
}

fn is_cut_short(finish_reason: &str) -> bool {
    matches!(finish_reason, "length" | "content_filter")
}

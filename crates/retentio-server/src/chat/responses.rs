//! OpenAI's Responses API. A request may hold the whole history, or name the response that it follows.

use retentio::{Code, Error, Result, Turn};
use retentio_core::message::INCOMPLETE;
use retentio_models::Route;
use serde_json::{Value, json};

use super::protocol::{Protocol, Said, append, broken, text};

#[derive(Default)]
pub(super) struct Responses {
    /// As the latest event that had it gave it.
    response: Value,
    /// Those that are done. Some servers leave them out of the last event.
    items: Vec<Value>,
    /// Of the item that is not.
    text: String,
    failure: Option<String>,
}

impl Protocol for Responses {
    const ROUTE: Route = Route::Responses;
    const USER_FIELDS: &[&str] = &["user", "safety_identifier"];

    fn turn(request: &Value) -> Result<Turn> {
        if request["background"] == true && request["stream"] != true {
            let detail = "background: a reply that is fetched later cannot be remembered; stream it, or leave this out";
            return Err(Error::new(Code::Unsupported, detail));
        }
        let items = match &request["input"] {
            Value::String(said) => vec![json!({"role": "user", "content": said})],
            Value::Array(items) => items.iter().filter(|item| !is_reference(item)).cloned().collect(),
            Value::Null if request["previous_response_id"].is_string() || request["prompt"].is_object() => Vec::new(),
            _ => return Err(Error::invalid("input", "give text, or a list of items")),
        };
        // The instructions are never stored, but a request that has nothing else is still a turn.
        let mut turn = Turn::new(if items.is_empty() { vec![json!({"role": "system"})] } else { items });
        turn.previous_reply_id = request["previous_response_id"].as_str().map(str::to_owned);
        turn.session = request["conversation"].as_str().or(request["conversation"]["id"].as_str()).map(str::to_owned);
        Ok(turn)
    }

    fn add_memory(request: &mut Value, memory: &str) {
        append(&mut request["instructions"], memory);
    }

    fn whole(reply: &Value) -> Result<Said> {
        if reply["status"] == "failed" || reply["error"].is_object() {
            return Err(failed(text(&reply["error"]["message"])));
        }
        let items = reply["output"].as_array().ok_or_else(|| broken("it holds no output"))?;
        Ok(said(reply, items.clone(), reply["status"] == INCOMPLETE))
    }

    fn add(&mut self, event: &Value) -> bool {
        if event["response"].is_object() {
            self.response = event["response"].clone();
        }
        match text(&event["type"]) {
            "response.output_text.delta" | "response.refusal.delta" => self.text += text(&event["delta"]),
            "response.output_item.done" => {
                self.items.push(event["item"].clone());
                self.text.clear();
            }
            "response.completed" | "response.incomplete" => return true,
            "response.failed" => self.failure = Some(text(&self.response["error"]["message"]).to_owned()),
            "error" => self.failure = Some([text(&event["message"]), text(&event["error"]["message"])].concat()),
            _ => {}
        }
        self.failure.is_some()
    }

    fn is_finished(&self) -> bool {
        matches!(text(&self.response["status"]), "completed" | INCOMPLETE)
    }

    fn said(&self) -> Result<Said> {
        if let Some(message) = &self.failure {
            return Err(failed(message));
        }
        if self.response["output"].as_array().is_some_and(|output| !output.is_empty()) {
            return Self::whole(&self.response);
        }
        let rest = json!({"role": "assistant", "content": self.text});
        Ok(said(&self.response, [&self.items[..], &[rest]].concat(), self.response["status"] != "completed"))
    }
}

/// It stands for an earlier item, which was stored when it was said.
fn is_reference(item: &Value) -> bool {
    item["role"].is_null() && item["id"].is_string() && item["type"].as_str().is_none_or(|it| it == "item_reference")
}

fn said(response: &Value, mut items: Vec<Value>, is_incomplete: bool) -> Said {
    items.retain(Value::is_object);
    for item in items.iter_mut().filter(|item| item["type"] == "message" || item["role"].is_string()) {
        item["role"] = "assistant".into();
        if is_incomplete {
            item["status"] = INCOMPLETE.into();
        }
    }
    Said { messages: items, id: response["id"].as_str().map(str::to_owned) }
}

fn failed(message: &str) -> Error {
    broken(format_args!("it ended in an error ({message})"))
}

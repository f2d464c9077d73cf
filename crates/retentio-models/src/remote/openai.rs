//! The chat completions format.

use retentio_core::ports::Prompt;
use serde_json::{Value, json};

use super::Provider;
use super::chat::{self, Ending, JSON_TEMPERATURE, Refused, Reply};

pub fn request(provider: &Provider, prompt: &Prompt, refused: Refused) -> Value {
    let system = Some(refused.system(prompt)).filter(|system| !system.is_empty());
    let system = system.map(|system| json!({"role": "system", "content": system}));
    let messages: Value = system.into_iter().chain(chat::turns(prompt)).collect();
    let mut body = json!({"model": provider.model, "messages": messages});
    if let Some(most) = provider.max_tokens {
        body[if refused.max_tokens { "max_completion_tokens" } else { "max_tokens" }] = most.into();
    }
    let Some(schema) = &prompt.schema else { return body };
    if !refused.temperature {
        body["temperature"] = JSON_TEMPERATURE.into();
    }
    if !refused.schema {
        let format = json!({"name": "reply", "strict": true, "schema": schema});
        body["response_format"] = json!({"type": "json_schema", "json_schema": format});
    } else if !refused.json_mode {
        body["response_format"] = json!({"type": "json_object"});
    }
    body
}

/// Reads a whole reply, or one event of a stream.
pub fn reply(body: &Value) -> Reply {
    let choice = &body["choices"][0];
    let message = choice.get("message").unwrap_or(&choice["delta"]);
    let declined = message["refusal"].as_str().is_some_and(|refusal| !refusal.is_empty());
    let ending = match choice["finish_reason"].as_str() {
        _ if declined => Some(Ending::Declined),
        None | Some("") => None,
        Some("length") => Some(Ending::OutOfTokens),
        Some("content_filter") => Some(Ending::Declined),
        Some("error" | "abort") => Some(Ending::Broken),
        Some(_) => Some(Ending::Whole),
    };
    Reply { text: chat::text_of(&message["content"]), ending }
}

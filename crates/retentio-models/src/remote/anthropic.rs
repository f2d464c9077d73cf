//! Anthropic's messages format.

use retentio_core::ports::Prompt;
use serde_json::{Value, json};

use super::Provider;
use super::chat::{self, Ending, Refused, Reply};

/// The API has no default of its own.
const MAX_TOKENS: u32 = 8192;

/// No temperature is sent unless the settings give one, since the newer models refuse any but their own.
pub fn request(provider: &Provider, prompt: &Prompt, refused: Refused) -> Value {
    let messages: Value = chat::turns(prompt).collect();
    let max_tokens = provider.max_tokens.unwrap_or(MAX_TOKENS);
    let mut body = json!({"model": provider.model, "max_tokens": max_tokens, "messages": messages});
    let system = refused.system(prompt);
    if !system.is_empty() {
        body["system"] = system.into();
    }
    if let Some(schema) = prompt.schema.as_ref().filter(|_| !refused.schema) {
        body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
    }
    body
}

/// Reads a whole reply, or one event of a stream.
pub fn reply(body: &Value) -> Reply {
    let (text, stop_reason) = match body.get("delta") {
        Some(delta) => (chat::text_of(&delta["text"]), &delta["stop_reason"]),
        None => (chat::text_of(&body["content"]), &body["stop_reason"]),
    };
    let ending = stop_reason.as_str().map(|reason| match reason {
        "end_turn" | "stop_sequence" => Ending::Whole,
        "max_tokens" | "model_context_window_exceeded" => Ending::OutOfTokens,
        "refusal" => Ending::Declined,
        _ => Ending::Broken,
    });
    Reply { text, ending }
}

//! A remote language model.

use parking_lot::Mutex;
use retentio_core::ports::{Llm, Prompt};
use retentio_core::{Error, Result, json};
use serde_json::Value;
use ureq::Body;

use super::chat::{Ending, Refused, Reply};
use super::connection::{Connection, LONGEST_REPLY, Limit};
use super::failure::Failure;
use super::forward::{self, Forwarded, Route};
use super::{Api, Events, Provider, anthropic, openai};
use crate::unavailable;

/// A language model behind an OpenAI-compatible or Anthropic API.
pub struct RemoteLlm {
    connection: Connection,
    refused: Mutex<Refused>,
}

impl RemoteLlm {
    /// Checks the settings. It does not call the provider.
    pub fn new(provider: &Provider) -> Result<Self> {
        Ok(Self { connection: Connection::new(provider)?, refused: Mutex::default() })
    }

    /// Fails if the provider is known not to have the route.
    pub fn offers(&self, route: Route) -> Result<()> {
        forward::check(&self.connection.provider, route)
    }

    /// Sends a request as it is, with this provider's key, and returns the reply as it is.
    pub fn forward(&self, route: Route, body: &Value, headers: &[(&'static str, String)]) -> Result<Forwarded> {
        forward::send(&self.connection, route.endpoint(), Some(body), headers)
    }

    /// The provider's list of models, as it is. `query` says which page.
    pub fn models(&self, query: Option<&str>, headers: &[(&'static str, String)]) -> Result<Forwarded> {
        let endpoint = query.map_or_else(|| "models".to_owned(), |query| format!("models?{query}"));
        forward::send(&self.connection, &endpoint, None, headers)
    }

    /// Calls the model, and again at once without any parameter that it refuses.
    fn call(&self, prompt: &Prompt, streamed: bool, on_text: &mut dyn FnMut(&str)) -> Result<String> {
        let limit = if streamed { Limit::EachPiece } else { Limit::Whole(None) };
        let route = if self.connection.provider.api == Api::Anthropic { Route::Messages } else { Route::Completions };
        let mut refused = *self.refused.lock();
        let reply = loop {
            let request = self.request(prompt, refused, streamed);
            let response = self.connection.call(route.endpoint(), Some(&request), &[], limit)?;
            if response.status().is_success() && response.body().mime_type() == Some("text/event-stream") {
                break self.read_events(response.into_body(), prompt, on_text)?;
            }
            match self.connection.read(response, limit)? {
                Ok(body) => {
                    let Reply { text, ending } = self.reply(&body);
                    on_text(&text);
                    break Reply { text, ending: ending.or(Some(Ending::Whole)) };
                }
                Err(failure) if refused.learn(&failure) => {}
                Err(failure) => return Err(self.error(failure, prompt)),
            }
        };
        *self.refused.lock() = refused;
        reply.into_text()
    }

    fn read_events(&self, body: Body, prompt: &Prompt, on_text: &mut dyn FnMut(&str)) -> Result<Reply> {
        let mut reply = Reply::default();
        let mut events = Events::new(body.into_with_config().limit(LONGEST_REPLY).reader());
        while let Some(event) = events.read().map_err(|error| self.connection.broken(error.into(), Limit::EachPiece))? {
            let event: Value = match event.data.trim() {
                "" => continue,
                "[DONE]" => return Ok(Reply { ending: reply.ending.or(Some(Ending::Whole)), ..reply }),
                data => json::parse(data.as_bytes())
                    .map_err(|_| unavailable("the provider's stream is garbled; try again"))?,
            };
            if !event["error"].is_null() {
                return Err(self.error(Failure::of_body(&event), prompt));
            }
            let piece = self.reply(&event);
            if !piece.text.is_empty() {
                on_text(&piece.text);
            }
            reply.text += &piece.text;
            reply.ending = reply.ending.or(piece.ending);
        }
        Ok(reply)
    }

    fn request(&self, prompt: &Prompt, refused: Refused, streamed: bool) -> Value {
        let provider = &self.connection.provider;
        let mut body = match provider.api {
            Api::OpenAi => openai::request(provider, prompt, refused),
            Api::Anthropic => anthropic::request(provider, prompt, refused),
        };
        body["stream"] = streamed.into();
        if let Some(temperature) = provider.temperature.filter(|_| !refused.temperature) {
            body["temperature"] = temperature.into();
        }
        // A project may keep every call by default, where no erasure would reach it. Other servers may refuse the field.
        if self.connection.is_openai_itself() {
            body["store"] = false.into();
        }
        body
    }

    fn reply(&self, body: &Value) -> Reply {
        match self.connection.provider.api {
            Api::OpenAi => openai::reply(body),
            Api::Anthropic => anthropic::reply(body),
        }
    }

    fn error(&self, failure: Failure, prompt: &Prompt) -> Error {
        let sent: Vec<&str> = prompt.turns.iter().map(|(_, text)| text.as_str()).chain([&*prompt.system]).collect();
        failure.into_error(&self.connection.provider, &sent)
    }
}

impl Llm for RemoteLlm {
    fn name(&self) -> &str {
        &self.connection.provider.model
    }

    fn complete(&self, prompt: &Prompt) -> Result<String> {
        self.call(prompt, false, &mut |_| {})
    }

    fn stream(&self, prompt: &Prompt, on_text: &mut dyn FnMut(&str)) -> Result<String> {
        self.call(prompt, true, on_text)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn openai_alone_is_asked_not_to_keep_the_call() {
        let store = |base_url: Option<&str>| {
            let provider = Provider {
                base_url: base_url.map(str::to_owned),
                model: "small".into(),
                timeout: Duration::from_secs(1),
                ..Provider::default()
            };
            let prompt = Prompt { system: String::new(), turns: Vec::new(), schema: None };
            RemoteLlm::new(&provider).unwrap().request(&prompt, Refused::default(), false)["store"].as_bool()
        };
        assert_eq!(store(None), Some(false));
        assert_eq!(store(Some("http://localhost:11434/v1")), None);
    }
}

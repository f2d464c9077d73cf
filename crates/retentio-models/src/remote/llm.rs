//! A remote language model.

use std::io::Read;

use parking_lot::Mutex;
use retentio_core::ports::{Llm, Prompt};
use retentio_core::{Code, Error, Result, json};
use serde_json::Value;
use ureq::Body;

use super::chat::{Ending, Refused, Reply};
use super::connection::{Connection, LONGEST_REPLY, Limit};
use super::failure::Failure;
use super::{Api, Events, Provider, anthropic, openai};
use crate::http::header;
use crate::unavailable;

const FORWARDED_HEADERS: [&str; 3] = ["retry-after", "retry-after-ms", "x-should-retry"];

/// A language model behind an OpenAI-compatible or Anthropic API.
pub struct RemoteLlm {
    connection: Connection,
    refused: Mutex<Refused>,
}

/// A provider's reply, still arriving.
pub struct Forwarded {
    pub status: u16,
    pub content_type: String,
    /// Those that tell a client whether to try again, and when.
    pub headers: Vec<(&'static str, String)>,
    pub body: Box<dyn Read + Send>,
}

impl RemoteLlm {
    /// Checks the settings. It does not call the provider.
    pub fn new(provider: &Provider) -> Result<Self> {
        let endpoint = match provider.api {
            Api::OpenAi => "chat/completions",
            Api::Anthropic => "messages",
        };
        Ok(Self { connection: Connection::new(provider, endpoint)?, refused: Mutex::default() })
    }

    /// Sends a chat completions request as it is, with this provider's key, and returns the reply as it is.
    ///
    /// The exception is a complaint about the key, which may show a part of it, and is not the caller's to mend.
    pub fn forward(&self, body: &Value) -> Result<Forwarded> {
        if self.connection.provider.api != Api::OpenAi {
            let detail = "chat completions can only be passed to an OpenAI-compatible provider; set api to \"openai\"";
            return Err(Error::new(Code::Unsupported, detail));
        }
        let response = self.connection.post(body, Limit::EachPiece)?;
        let status = response.status().as_u16();
        if matches!(status, 401 | 403) {
            return Err(Failure::of_response(&response, &Value::Null).into_error(&self.connection.provider, &[]));
        }
        let content_type = header(&response, "content-type").unwrap_or("application/json").to_owned();
        let named = |name| Some((name, header(&response, name)?.to_owned()));
        let headers = FORWARDED_HEADERS.into_iter().filter_map(named).collect();
        Ok(Forwarded { status, content_type, headers, body: Box::new(response.into_body().into_reader()) })
    }

    /// Calls the model, and again at once without any parameter that it refuses.
    fn call(&self, prompt: &Prompt, streamed: bool, on_text: &mut dyn FnMut(&str)) -> Result<String> {
        let limit = if streamed { Limit::EachPiece } else { Limit::Whole(None) };
        let mut refused = *self.refused.lock();
        let reply = loop {
            let response = self.connection.post(&self.request(prompt, refused, streamed), limit)?;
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
                api: Api::OpenAi,
                base_url: base_url.map(str::to_owned),
                model: "small".into(),
                api_key: None,
                timeout: Duration::from_secs(1),
                max_tokens: None,
                dimensions: None,
            };
            let prompt = Prompt { system: String::new(), turns: Vec::new(), schema: None };
            RemoteLlm::new(&provider).unwrap().request(&prompt, Refused::default(), false)["store"].as_bool()
        };
        assert_eq!(store(None), Some(false));
        assert_eq!(store(Some("http://localhost:11434/v1")), None);
    }
}

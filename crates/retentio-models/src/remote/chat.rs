//! What the two chat formats have in common: the parameters that a server may refuse, and how a reply ends.

use retentio_core::ports::Prompt;
use retentio_core::{Code, Error, Result, Role};
use serde_json::{Value, json};

use super::failure::Failure;
use crate::unavailable;

/// Low, for faithful JSON, but not zero, so that a second try can differ from the first.
pub const JSON_TEMPERATURE: f64 = 0.2;

/// What a server has turned out not to take. Model names are no guide, so it is learned from refusals.
#[derive(Clone, Copy, Default)]
pub struct Refused {
    pub temperature: bool,
    /// It wants `max_completion_tokens`, which some other servers ignore.
    pub max_tokens: bool,
    pub schema: bool,
    pub json_mode: bool,
}

impl Refused {
    /// Gives up one more parameter that the failure names, if there is one.
    pub fn learn(&mut self, failure: &Failure) -> bool {
        let format = [
            "response_format",
            "response_schema",
            "json_schema",
            "json_object",
            "output_config",
            "output format",
            "structured",
        ];
        let parameters: [(&mut bool, &[&str]); 4] = [
            (&mut self.temperature, &["temperature"]),
            (&mut self.max_tokens, &["max_completion_tokens"]),
            (&mut self.schema, &format),
            (&mut self.json_mode, &format),
        ];
        let named = parameters.into_iter().find(|(refused, words)| !**refused && failure.objects_to(words));
        named.map(|(refused, _)| *refused = true).is_some()
    }

    /// The instructions, with the schema spelled out if the server will not enforce it.
    pub fn system(self, prompt: &Prompt) -> String {
        match prompt.schema.as_ref().filter(|_| self.schema) {
            Some(schema) => format!("{}\n\nReply with JSON alone, following this schema: {schema}", prompt.system),
            None => prompt.system.clone(),
        }
    }
}

pub fn turns(prompt: &Prompt) -> impl Iterator<Item = Value> {
    let role = |role| if role == Role::Assistant { "assistant" } else { "user" };
    prompt.turns.iter().map(move |(speaker, text)| json!({"role": role(*speaker), "content": text}))
}

/// The text of a message: a string, or the text parts of an array, which leaves thinking out.
pub fn text_of(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten().filter(|part| part["type"] == "text");
    content.as_str().into_iter().chain(parts.filter_map(|part| part["text"].as_str())).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Whole,
    OutOfTokens,
    Declined,
    Broken,
}

/// A reply, or a piece of a streamed one.
#[derive(Default)]
pub struct Reply {
    pub text: String,
    pub ending: Option<Ending>,
}

impl Reply {
    pub fn into_text(self) -> Result<String> {
        match self.ending {
            Some(Ending::Whole) if !self.text.trim().is_empty() => Ok(self.text),
            Some(Ending::Whole) => Err(unavailable("the model's reply is empty; if that goes on, raise max_tokens")),
            Some(Ending::OutOfTokens) => Err(unavailable("the model's reply was cut short; raise max_tokens")),
            Some(Ending::Declined) => Err(Error::new(Code::ModelRefused, "the model declined this text; use another")),
            Some(Ending::Broken) | None => Err(unavailable("the model's reply broke off; try again")),
        }
    }
}

//! A model's reply through the LLM extractor. The parts between `|` are the reply, the second opinion and the user's turn.

#![no_main]

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use retentio_core::ports::{Extractor, Llm, Prompt};
use retentio_core::predicate::Registry;
use retentio_core::{Code, Result, Role};
use retentio_extract::LlmExtractor;
use retentio_fuzz::{assert_supported, reading, turn};

const SAID: &str = "Yes. I live in Ghent since last May, and my sister İpek likes 咖啡 because it is bitter.";

struct Scripted {
    reply: String,
    second_opinion: Option<String>,
    has_replied: AtomicBool,
}

impl Llm for Scripted {
    fn name(&self) -> &str {
        "scripted"
    }

    fn complete(&self, _: &Prompt) -> Result<String> {
        let is_second = self.has_replied.fetch_xor(true, Ordering::Relaxed);
        Ok(self.second_opinion.as_ref().filter(|_| is_second).unwrap_or(&self.reply).clone())
    }

    fn stream(&self, prompt: &Prompt, _: &mut dyn FnMut(&str)) -> Result<String> {
        self.complete(prompt)
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let mut parts = text.split('|').map(str::to_owned);
    let (reply, second_opinion) = (parts.next().unwrap_or_default(), parts.next().filter(|part| !part.is_empty()));
    let turns = [turn(Role::Assistant, "Do you own a cat?"), turn(Role::User, parts.next().as_deref().unwrap_or(SAID))];

    let asks_twice = second_opinion.is_some();
    let llm = Arc::new(Scripted { reply, second_opinion, has_replied: AtomicBool::new(false) });
    match LlmExtractor::new(llm, Registry::default(), asks_twice).extract(&reading(&turns)) {
        Ok(extraction) => assert_supported(&extraction, &turns),
        Err(error) => assert_eq!(error.code, Code::ModelUnavailable, "{error}"),
    }
});

//! The remote models that the settings name.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use retentio_core::{Error, Result};
use retentio_models::{Api, DEFAULT_EMBEDDER, Provider, RemoteEmbedder, RemoteLlm};

use crate::config::{EmbedderSettings, LlmProvider, LlmSettings, Secret, wrong};

pub(super) fn embedder(settings: &EmbedderSettings) -> Result<Arc<RemoteEmbedder>> {
    if settings.model == DEFAULT_EMBEDDER && settings.base_url.is_none() {
        return Err(wrong("embedder.model", "name one of the provider's, such as text-embedding-3-small"));
    }
    let provider = Provider {
        api: Api::OpenAi,
        base_url: settings.base_url.clone(),
        model: settings.model.clone(),
        api_key: key(Api::OpenAi, settings.api_key.as_ref(), settings.base_url.as_deref()),
        timeout: Duration::from_secs(settings.timeout_seconds),
        headers: exposed(&settings.headers),
        dimensions: settings.dimensions,
        query_prefix: settings.query_prefix.clone(),
        document_prefix: settings.document_prefix.clone(),
        ..Provider::default()
    };
    RemoteEmbedder::new(&provider).map(Arc::new).map_err(|error| in_section("embedder", error))
}

/// None if the settings name none.
pub(super) fn llm(settings: &LlmSettings) -> Result<Option<Arc<RemoteLlm>>> {
    let Some(model) = settings.model.clone() else { return Ok(None) };
    let api = match settings.provider {
        LlmProvider::OpenAi => Api::OpenAi,
        LlmProvider::Anthropic => Api::Anthropic,
    };
    let provider = Provider {
        api,
        base_url: settings.base_url.clone(),
        model,
        api_key: key(api, settings.api_key.as_ref(), settings.base_url.as_deref()),
        timeout: Duration::from_secs(settings.timeout_seconds),
        max_tokens: settings.max_tokens,
        headers: exposed(&settings.headers),
        temperature: settings.temperature,
        ..Provider::default()
    };
    RemoteLlm::new(&provider).map(|llm| Some(Arc::new(llm))).map_err(|error| in_section("llm", error))
}

/// The key in a company's usual variable goes only to that company's own address.
fn key(api: Api, given: Option<&Secret>, base_url: Option<&str>) -> Option<String> {
    let variable = if api == Api::Anthropic { "ANTHROPIC_API_KEY" } else { "OPENAI_API_KEY" };
    match (given, base_url) {
        (Some(given), _) => Some(given.0.clone()),
        (None, Some(_)) => None,
        (None, None) => std::env::var(variable).ok(),
    }
}

fn exposed(headers: &BTreeMap<String, Secret>) -> Vec<(String, String)> {
    headers.iter().map(|(name, value)| (name.clone(), value.0.clone())).collect()
}

fn in_section(section: &str, error: Error) -> Error {
    Error::new(error.code, format!("{section}.{error}"))
}

//! The list of models, which many chat front ends ask for first.

use axum::Json;
use axum::extract::Request;
use axum::response::{IntoResponse, Response};
use retentio::{KeyRole, Result};
use retentio_core::ports::Llm;
use serde_json::json;

use super::exchange::read_whole;
use super::protocol::passed_headers;
use crate::access::Caller;
use crate::wire::off_thread;

/// The provider's own list or, if it has none, the model in the settings.
pub(super) async fn list(request: Request) -> Result<Response> {
    let (head, _) = request.into_parts();
    let caller = Caller::of(&head.extensions)?;
    caller.memory.require_role(KeyRole::Read)?;
    let headers = passed_headers(&head.headers)?;
    off_thread(move || {
        let provider = caller.memory.upstream()?;
        let (_, response) = read_whole(provider.models(head.uri.query(), &headers)?)?;
        if !matches!(response.status().as_u16(), 404 | 405 | 501) {
            return Ok(response);
        }
        let model = json!({"id": provider.name(), "object": "model", "created": 0, "owned_by": "provider"});
        Ok(Json(json!({"object": "list", "data": [model]})).into_response())
    })
    .await
}
